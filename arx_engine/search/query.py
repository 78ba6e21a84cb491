"""The query language. No text is a syntax error: whatever is not an operator is words."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from arx_engine import limits
from arx_engine.errors import InvalidInputError

FILTER_NAMES = (
    "type",
    "state",
    "scope",
    "actor",
    "path",
    "since",
    "until",
    "as-of",
    "is",
    "status",
    "author",
    "journal",
)
DATE_FILTERS = ("since", "until", "as-of")

# Each use of these narrows the list, where each use of another offers one more choice.
_NARROWING = ("is", *DATE_FILTERS)
_PART = rf"""(?ix)(?P<minus>-(?=[^\s-]))?(?:
    (?P<name>{"|".join(FILTER_NAMES)}|as_of):(?!:)(?:"(?P<quoted>(?:[^"]|"")*)"?|(?P<value>\S*))
  | ["“](?P<phrase>[^"“”]*)["”]
  | (?P<word>\S+)
)"""


class Filter(NamedTuple):
    name: str
    values: tuple[str, ...]
    """Any of them may hold."""
    negated: bool = False
    unknown: tuple[str, ...] = ()
    """In a filter that was made from the names of authors, those who wrote no entry."""
    governing: tuple[str, ...] = ()
    """In a filter of paths, the ids of the entries that govern them, the most specific first."""


class Query(NamedTuple):
    words: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        if len(text) > limits.QUERY_CHARS:
            raise InvalidInputError(f"the query is over the limit of {limits.QUERY_CHARS:,} characters")
        words, phrases, excluded = [], [], []
        uses = []
        for part in re.finditer(_PART, text.encode(errors="replace").decode()):
            if name := _name(part):
                uses.append((name, part["value"] or (part["quoted"] or "").replace('""', '"'), bool(part["minus"])))
            elif part["minus"]:
                excluded.append(part["word"] or part["phrase"])
            elif part["word"]:
                words.append(part["word"])
            else:
                phrases.append(part["phrase"])
        return cls(tuple(words), tuple(phrases), tuple(excluded), gathered(uses))


def gathered(uses: Iterable[tuple[str, str, bool]]) -> tuple[Filter, ...]:
    """Add up the uses of each filter. A use is a name, its text, and whether it is negated."""
    values: dict[tuple[str, bool, int], list[str]] = {}
    for place, (name, text, negated) in enumerate(uses):
        group = values.setdefault((name, negated, place if name in _NARROWING else 0), [])
        group += filter(str.strip, choices_in(name, text))
    return tuple(Filter(name, tuple(found), negated) for (name, negated, _), found in values.items() if found)


def choices_in(name: str, text: str) -> list[str]:
    return text.split(",") if name in ("type", "state", "actor", "is", "journal") else [text]


def values_of(filters: Iterable[Filter], name: str) -> tuple[str, ...]:
    return tuple(value for one in filters if one.name == name and not one.negated for value in one.values)


def asks_for(filters: Iterable[Filter], name: str, word: str) -> bool:
    return any(value.strip().lower() == word for value in values_of(filters, name))


def filter_values(query: str, name: str) -> tuple[str, ...]:
    """Return what the text `query` gives for the filter `name`."""
    return values_of(Query.parse(query[: limits.QUERY_CHARS]).filters, name)


def with_filter(query: str, name: str, value: str | None) -> str:
    """Return the text `query` with the filter `name` set to `value`, or removed."""
    parts = [part for part in re.finditer(_PART, query) if _name(part) != name]
    if value is None:
        return " ".join(part[0] for part in parts)
    rest = " ".join(map(_closed, parts))
    if re.search(r'[\s"]', value):
        value = '"' + value.replace('"', '""') + '"'
    return f"{rest} {name}:{value}".lstrip()


def _closed(part: re.Match[str]) -> str:
    """Return a part of a query without an open quotation, which would swallow what comes after it."""
    if part["quoted"] is not None and part.end("quoted") == part.end():
        return part[0] + '"'
    return re.sub('^(-?)["“]+', r"\1", part[0]) if part["word"] else part[0]


def _name(part: re.Match[str]) -> str | None:
    return part["name"].lower().replace("_", "-") if part["name"] else None
