"""The words that records use: a data file for each language, and the project's own additions."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from arx_engine.errors import InvalidInputError
from arx_engine.storage import disk
from arx_engine.text.dates import DateError, parse_moment
from arx_engine.text.encoding import decode

OWN_FILE = ".arx/vocabulary.toml"
_MOST_PHRASES = 300  # in one list of the project's own
UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where each character is a word
LETTER = rf"[^\W\d_{UNSPACED}]"


@lru_cache(maxsize=20_000)
def key_of(text: str) -> str:
    """Text as phrases are compared: its words in lower case, without numbers or punctuation."""
    return " ".join(re.findall(rf"{LETTER}+|[{UNSPACED}§〜~]", unicodedata.normalize("NFKC", text[:200]).lower()))


class Vocabulary:
    """A phrase's kinds are the names of the lists that hold it."""

    def __init__(self, files: list[dict[str, Any]]) -> None:
        self.phrases: dict[str, set[str]] = defaultdict(set)  # what sentences are made of
        self.endings: dict[str, dict[str, str]] = defaultdict(dict)  # for "被 … 取代": the kind, by how it begins
        self._names: dict[str, set[str]] = defaultdict(set)
        self._months: dict[str, int] = {}
        for table, lists in (item for tables in files for item in tables.items()):
            for kind, phrases in lists.items():
                for place, phrase in enumerate(phrases):
                    for parts in product(*_choices(phrase)):
                        self._add(table, kind, place, "".join(parts), is_own=lists is files[-1].get("status"))
        for known in (self.phrases, self._names):
            for key, kinds in list(known.items()):
                # People leave accents out, but "remplace" is not "remplacé".
                unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", key))
                known.setdefault(unicodedata.normalize("NFC", unaccented), kinds)
        self.beginnings = {key[: gap.start()] for key in self.phrases for gap in re.finditer(" |$", key)}
        month, day = rf"(?:{'|'.join(self._months)})\.?", r"\d\d?(?:st|nd|rd|th|er|º|\.)?"
        self.date = re.compile(
            r"(?i:(?<![a-z\d/.])(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?:[t ]\d\d:\d\d(?::[\d.]+)?(?: ?z\b| ?[-+]\d\d:?\d\d)?)?"
            r"|\d{4} ?年 ?\d\d? ?月(?: ?\d\d? ?日)?|\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{4}"
            rf"|(?:19|20)\d\d(?:[01]\d[0-3]\d|-[01]\d)(?![-\w])|\d{{4}}[-/ ]{month}[-/ ]\d\d?"
            rf"|(?:{day}(?: of| de)?[-/ ]*)?{month}(?: de| ?,|[-/ ]*{day},?)?[-/ ]+\d{{4}})(?!\d))"
        )

    def _add(self, table: str, kind: str, place: int, phrase: str, *, is_own: bool) -> None:
        beginning, gap, ending = phrase.rpartition("…")
        key = key_of(ending)
        if key and kind == "months":
            self._months[key] = place % 12 + 1
        elif key and table not in ("status", "links", "words"):
            self._names[key].add(kind)
        elif key and gap:
            self.endings[key][key_of(beginning)] = kind
            self.phrases.setdefault(key, set())
        elif key:
            # The project's meaning of a status replaces the usual one.
            self.phrases[key] = {kind} if is_own else self.phrases[key] | {kind}

    def kinds(self, name: str) -> set[str]:
        """What a label, a heading or a file's name is as a whole. It may be given in two languages."""
        keys = [key_of(part) for part in (name, *re.split(r"[/(（|、]", name[:100])[:2])]
        return next((self._names[key] for key in keys if key in self._names), set()) | self.phrases.get(keys[0], set())

    def subject(self, name: str) -> str:
        """Return the words of a name without those that mean a record: "rejected" for "Rejected-ADRs"."""
        return " ".join(word for word in key_of(name).split() if "record" not in self.kinds(word))

    def mentions(self, text: str, kind: str) -> bool:
        """Whether a name of that kind stands anywhere in `text`."""
        words = key_of(text).split()
        spans = (words[start : start + size] for start in range(len(words)) for size in range(1, 8))
        return any(kind in self._names.get(" ".join(span), ()) for span in spans)

    def dates_in(self, text: str, *, day_first: bool = False) -> list[str]:
        """The moments that can be read in `text`. A month alone is its first day, and dots put the day first."""
        moments = []
        for typed in self.date.findall(text):
            numbers = re.findall(r"\d+", typed)
            if months := [self._months[word] for word in key_of(typed).split() if word in self._months]:
                day, year = sorted(["1", *numbers][-2:], key=len)
                typed = f"{year}-{months[0]}-{day}"
            elif len(numbers) == 2 or "年" in typed:
                typed = "-".join([*numbers, "1"][:3])
            elif len(numbers[0]) < 3 and ("." in typed or (day_first and int(numbers[1]) <= 12)):
                typed = "-".join(reversed(numbers))
            with suppress(DateError):
                moments.append(parse_moment(typed))
        return [moment for moment in moments if "1970" < moment < "2200"]  # 0001 or 1900 is a placeholder


def _choices(phrase: str) -> list[list[str]]:
    """Split "accepté(|e)", which stands for "accepté" and "acceptée". Nothing else in a phrase is a pattern."""
    return [part.split("|") for part in re.split(r"[()]", phrase)]


def vocabulary_of(root: Path) -> Vocabulary:
    path = root / OWN_FILE
    with disk.failing_as(f"read {path}"):
        return _extended(decode(disk.read_file(path, 100_000)[0]) if path.exists() else "")


@lru_cache(maxsize=2)
def _extended(own: str) -> Vocabulary:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    built_in = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    try:
        tables = tomllib.loads(own)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInputError(f"{OWN_FILE} is not TOML: {error}") from None
    for table, lists in tables.items():
        kinds = dict.fromkeys(kind for language in built_in for kind in language.get(table, ()))
        if not kinds or not isinstance(lists, dict):
            raise InvalidInputError(f"{OWN_FILE}: '{table}' is not one of the tables [{'], ['.join(built_in[0])}]")
        for kind, phrases in lists.items():
            if kind not in kinds:
                raise InvalidInputError(f"{OWN_FILE}: [{table}] has no list '{kind}'; use {', '.join(kinds)}")
            if not isinstance(phrases, list) or not all(isinstance(one, str) and len(one) < 200 for one in phrases):
                raise InvalidInputError(f'{OWN_FILE}: {kind} must be a list of short phrases, such as ["a", "b"]')
            if sum(prod(map(len, _choices(phrase))) for phrase in phrases) > _MOST_PHRASES:
                raise InvalidInputError(f"{OWN_FILE}: {kind} stands for over the limit of {_MOST_PHRASES} phrases")
    return Vocabulary([*built_in, tables])
