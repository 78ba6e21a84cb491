"""From the keys of a file or an archive line to a record: defaults, tolerance, and what is left in doubt."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from arx_engine.errors import UnreadableError
from arx_engine.fields import FRONT_MATTER, LINK_KEYS, LIST_KEYS, PERSON, TYPES, Date, Field
from arx_engine.problem import DOUBTFUL, NO_EFFECT, Problem, place_path
from arx_engine.record import Record
from arx_engine.storage.front_matter import KNOWN_KEYS, NULLS, Pair
from arx_engine.text import ids
from arx_engine.text.clean import clip, tidy_body
from arx_engine.text.dates import EPOCH, DateError, parse_moment

_LINK_LIKE = r"(?i)super[sc]e[de]*s?(?:[-_ ]?by)?|reversed?|replace[sd](?:[-_ ]?by)?|reversedby|rest(?:s?on|_on)|revise"


class RecordReader:
    """Reads one copy. `name` is its file's name, or None for the archive line `line`."""

    def __init__(self, pairs: Iterable[Pair], name: str | None, line: int | None = None) -> None:
        self._name = name
        self._line = line
        self._known: dict[str, Pair] = {}
        self._lists: dict[str, list[Any]] = {}
        self._extra: dict[str, Any] = {}
        self._problems: list[Problem] = []
        for pair in pairs:
            self._take(pair)

    def read(self, body: str) -> tuple[Record, list[Problem]]:
        id = ids.canonical_id(self._text("id").strip() or (self._name or "").rpartition(".")[0])
        if not id:
            raise UnreadableError("the record has no id")
        body = tidy_body(body)
        values: dict[str, Any] = {
            "id": id,
            "type": self._type(id),
            "actor": self._text("actor").strip().lower() or PERSON,
            "moment": self._moment(id),
            "title": self._title(id, body),
        }
        for name in self._known:
            field = FRONT_MATTER.get(name)
            if field and field.key not in values:
                values[field.key] = self._list(name) if field.many else self._value(field)
        record = Record(**values, body=body, extra=self._extra)
        if record.revises:
            record = record.adding(supersedes=record.revises)
        return record, [problem._replace(id=id) for problem in self._problems]

    def warn(self, message: str, fix: str, line: int | None = None, kind: str = DOUBTFUL) -> None:
        self._problems.append(Problem("warning", kind, place_path(self._name), message, self._line or line, fix=fix))

    def _take(self, pair: Pair) -> None:
        key = pair.key
        if key in LIST_KEYS:
            self._lists.setdefault(key, []).append(pair.value)
            self._known[key] = pair
            return
        if key in KNOWN_KEYS:
            earlier = self._known[key].value if key in self._known else pair.value
            self._known[key] = pair
        else:
            earlier = self._extra.get(key, pair.value)
            self._extra[key] = pair.value
            if pair.value and re.fullmatch(_LINK_LIKE, key):
                self.warn(
                    f"the key '{key}' is not a link, {NO_EFFECT}",
                    "put `supersedes:` or `reverses:` in the newer entry",
                    pair.line,
                )
            elif (meant := _meant_key(key)) and not re.match(r"\d{4}-\d\d|$", str(pair.value or "")):
                self.warn(f"the key '{key}' is not '{meant}', {NO_EFFECT}", f"write `{meant}:`", pair.line)
            if isinstance(pair.value, dict) and (nested := pair.value.keys() & LIST_KEYS):
                message = f"'{min(nested)}' is indented under '{clip(key, 40)}', {NO_EFFECT}"
                self.warn(message, "remove the spaces before it", pair.line)
        if earlier != pair.value:
            self.warn(f"'{clip(key, 40)}' is given twice; the last one counts", "remove one of the two", pair.line)

    def _line_of(self, key: str) -> int | None:
        return self._known[key].line if key in self._known else None

    def _text(self, key: str) -> str:
        pair = self._known.get(key)
        if pair is None or pair.value is None:
            return ""
        if isinstance(pair.value, str):
            return pair.value
        if isinstance(pair.value, bool):
            return json.dumps(pair.value)
        self.warn(f"'{key}' should be one line of text, not a list or a map", "write it on one line", pair.line)
        return ", ".join(_flattened(pair.value))

    def _type(self, id: str) -> str:
        type = self._text("type").strip().lower() or ids.type_part(id) or ""
        if not type:
            type = id.partition("-")[0].lower()
            if type not in TYPES:
                self.warn("it has no type, and its id names none; read as a decision", "add a `type:` line")
                return "decision"
        if type not in TYPES:
            fix = f"use one of: {', '.join(TYPES)}"
            self.warn(f"unknown type '{clip(type, 40)}'", fix, self._line_of("type"), "unknown-type")
        return type

    def _moment(self, id: str) -> str:
        text = self._text("date").strip()
        trouble = None
        if text:
            try:
                return parse_moment(text)
            except DateError as error:
                trouble = f"the date '{clip(text, 60)}' {error}"
        try:
            moment = parse_moment(ids.day_part(id) or ids.day_part(self._name or "") or "")
            outcome = f"the id's day, {moment[:10]}, is used"
        except DateError:
            moment, outcome = EPOCH, "the id holds no day, so it is listed as the oldest"
            trouble = trouble or "it has no date"
        if trouble:
            self.warn(f"{trouble}; {outcome}", Date.advice, self._line_of("date"))
        return moment

    def _title(self, id: str, body: str) -> str:
        title = self._text("title")
        if title.strip():
            return title
        if first := re.sub(r"^#{1,6}\s+", "", body.partition("\n")[0].strip()):
            return first
        self.warn("it has neither a title nor a body; its id is shown", "add a `title:` line")
        return id

    def _list(self, key: str) -> tuple[str, ...]:
        if key in LINK_KEYS:
            return self._links(key)
        if key == "paths":
            return self._paths()
        return tuple(dict.fromkeys(text for text in _flattened(self._lists[key]) if text.strip()))

    def _links(self, key: str) -> tuple[str, ...]:
        found: list[str] = []
        for text in _flattened(self._lists[key]):
            # A remark may follow an id: "a #was b", "a (the old one)".
            text = re.sub(r"(?<=[0-9a-fA-F]{6}) (?:#.*|\([a-zA-Z][^()]*\))$", "", text.strip(" ,;"))
            # "a, b" and "[[a]] [[b]]" are lists too.
            several = ids.standard_ids(text)
            found += several if len(set(several)) > 1 else [ids.referenced_id(text)]
        return tuple(dict.fromkeys(id for id in found if id.lower() not in (*NULLS, "none", "n/a", "-")))

    def _paths(self) -> tuple[str, ...]:
        paths: list[str] = []
        for value in self._lists["paths"]:
            if isinstance(value, str):
                # One line may hold several, with or without the brackets that YAML would not accept around a glob.
                listed = re.fullmatch(r"\[([^\[\]]*)\]", value)
                separator = ("," if listed else ", ") + r"(?![^{}]{0,200}+\})"
                value = [path.strip(" '\"") for path in re.split(separator, listed[1] if listed else value)]
            paths += (path for path in _flattened(value) if path.strip())
        return tuple(dict.fromkeys(paths))

    def _value(self, field: Field[Any]) -> Any:
        text = self._text(field.name)
        try:
            return field.parse(text) if text.strip() else None
        except ValueError as error:
            message = f"the {field.name} '{clip(text, 60)}' {error}"
            # A risk may have "severity: high", which is then a key of the team's own.
            if field.key != "severity" or self._lists.keys() & {"forbids", "rules"}:
                self.warn(message, field.advice, self._line_of(field.name))
            self._extra[field.name] = self._known[field.name].value
            return None


@lru_cache(maxsize=1000)
def _meant_key(key: str) -> str | None:
    """Return the known key of which this one is a slip: `forbid`, `forbidden`, `pahts`; but not `data` or `status`."""
    from difflib import SequenceMatcher

    typed = re.sub("[- ]", "_", key[:40].lower())
    if typed in ("rule", "no_import", "no_command", "no_pattern", "no_edit"):
        return "rules"
    # Some keys lie too near to ordinary ones, such as `roles` and `reviewed_by`.
    if typed.startswith("review"):
        return None
    for known in sorted(KNOWN_KEYS - {"id", "state", "rules", "severity"}):
        is_form = known == "forbids" and typed.startswith("forbid")
        is_near = typed[:1] == known[0] and SequenceMatcher(None, typed, known).ratio() >= 0.8
        if is_form or is_near or sorted(typed) == sorted(known):
            return known
    return None


def _flattened(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, list | dict):
            pending += reversed(list(item.values()) if isinstance(item, dict) else item)
