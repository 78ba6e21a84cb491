"""The words that records use: a data file for each language, and the project's own additions.

Each list in those files is a kind of word, such as "accepted" or "supersedes". All other code asks only for kinds,
and so knows no language.
"""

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

ENDED = ("rejected", "deprecated", "superseded")
STAGES = ("amended", "proposed", "deferred", "accepted", *ENDED, "reinstated")
"""The kinds of status. Each overrules those before it."""
LINK_KINDS = ("supersedes", "may_supersede", "superseded_by", "amends", "amended_by", "rests_on")
LINK_VERBS = (*LINK_KINDS, "superseded", "deprecated", "amended")
"""The kinds of word that can link one record to another."""
FIELDS = ("status", "date", "title", "applies_to", "category", "tags")
SECTIONS = ("header", "decision", "prose", "history", "links", "options", "status", "date")

UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where each character is a word
LETTER = rf"[^\W\d_{UNSPACED}]"

_MOST_PHRASES = 300  # in one list of the project's own
_WORD = re.compile(rf"{LETTER}+|[{UNSPACED}§〜~]")
# Keeps what `_WORD` finds, in lower case, and is several times quicker.
_ASCII_LETTERS = bytes(byte if chr(byte).isalpha() else 32 for byte in range(256)).lower()
_NEXT_LANGUAGE = re.compile(r"[/(（|、]")  # in "Status / Statut"

Kinds = frozenset[str]


def _words(text: str) -> list[str]:
    if text.isascii() and "~" not in text:
        return text.encode().translate(_ASCII_LETTERS).decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=20_000)
def key_of(text: str) -> str:
    """Spell a text as phrases are compared: its words in lower case, without numbers or punctuation."""
    return " ".join(_words(text[:200]))


class Vocabulary:
    def __init__(self, built_in: list[dict[str, Any]], own: dict[str, Any]) -> None:
        self.phrases: dict[str, Kinds] = {}
        """The kinds of each phrase that may stand in a sentence."""
        self.endings: dict[str, dict[str, str]] = defaultdict(dict)
        """For a phrase in two parts, such as "被 … 取代": its kind, by its ending and then by its beginning."""
        self._names: dict[str, Kinds] = {}  # of labels, headings and files
        self._months: dict[str, int] = {}
        for tables in (*built_in, own):
            self._add_tables(tables, is_own=tables is own)
        _add_unaccented(self.phrases)
        _add_unaccented(self._names)

        self.beginnings = _beginnings(self.phrases)
        self._name_beginnings = _beginnings(self._names)
        self._by_longest_word: defaultdict[str, list[tuple[list[str], Kinds]]] = defaultdict(list)
        for key, kinds in (*self.phrases.items(), *self._names.items()):
            words = key.split()
            self._by_longest_word[max(words, key=len)].append((words, kinds.union(self.endings.get(key, {}).values())))
        self.date = re.compile(_date_pattern("|".join(self._months)))
        # Records repeat the same few labels and headings.
        self.kinds = lru_cache(maxsize=20_000)(self._kinds)

    def _add_tables(self, tables: dict[str, Any], *, is_own: bool) -> None:
        for table, lists in tables.items():
            for kind, phrases in lists.items():
                for place, phrase in enumerate(phrases):
                    for parts in product(*_choices(phrase)):
                        self._add(table, kind, place, "".join(parts), is_own=is_own)

    def _add(self, table: str, kind: str, place: int, phrase: str, *, is_own: bool) -> None:
        beginning, gap, ending = phrase.rpartition("…")
        key = key_of(ending)
        if not key:
            return
        if kind == "months":
            self._months[key] = place % 12 + 1
        elif table not in ("status", "links", "words"):
            self._names[key] = self._names.get(key, Kinds()) | {kind}
        elif gap:
            self.endings[key][key_of(beginning)] = kind
            self.phrases.setdefault(key, Kinds())
        elif is_own and table == "status":
            # The project's meaning of a status replaces the usual one.
            self.phrases[key] = Kinds({kind})
        else:
            self.phrases[key] = self.phrases.get(key, Kinds()) | {kind}

    def _kinds(self, name: str) -> Kinds:
        """Look up a label, a heading or a file's name as a whole. It may be given in two languages."""
        as_phrase = self.phrases.get(key_of(name), Kinds())
        for part in (name, *_NEXT_LANGUAGE.split(name[:100])[:2]):
            if as_name := self._names.get(key_of(part)):
                return as_name | as_phrase
        return as_phrase

    def is_a(self, name: str, *kinds: str) -> bool:
        """Tell whether a name as a whole is of any of these kinds."""
        return not self.kinds(name).isdisjoint(kinds)

    def mentions(self, text: str, kind: str) -> bool:
        """Tell whether a name of that kind, of up to seven words, stands anywhere in `text`."""
        words = key_of(text).split()
        for start in range(len(words)):
            for end in range(start + 1, start + 8):
                key = " ".join(words[start:end])
                if key not in self._name_beginnings:
                    break
                if kind in self._names.get(key, ()):
                    return True
        return False

    def kinds_within(self, text: str) -> Kinds:
        """Return the kinds of all phrases and names whose words a text has, in any order. It is quick."""
        present = set(_words(text))
        phrases = (phrase for word in self._by_longest_word.keys() & present for phrase in self._by_longest_word[word])
        return Kinds().union(*(kinds for words, kinds in phrases if present.issuperset(words)))

    def subject(self, name: str) -> str:
        """Return the words of a name without those that mean a record: "rejected" for "Rejected-ADRs"."""
        return " ".join(word for word in key_of(name).split() if not self.is_a(word, "record"))

    def dates_in(self, text: str, *, day_first: bool = False) -> list[str]:
        """Return the moments that can be read in `text`."""
        moments = []
        for typed in self.date.findall(text):
            with suppress(DateError):
                moments.append(parse_moment(self._year_first(typed, day_first)))
        return [moment for moment in moments if "1970" < moment < "2200"]  # 0001 or 1900 is a placeholder

    def _year_first(self, typed: str, day_first: bool) -> str:
        """Respell a date for `parse_moment`. A month alone is its first day, and dots put the day first."""
        numbers = re.findall(r"\d+", typed)
        months = [self._months[word] for word in key_of(typed).split() if word in self._months]
        if months:
            day, year = sorted(["1", *numbers][-2:], key=len)
            return f"{year}-{months[0]}-{day}"
        if len(numbers) == 2 or "年" in typed:
            return "-".join([*numbers, "1"][:3])
        if len(numbers[0]) < 3 and ("." in typed or (day_first and int(numbers[1]) <= 12)):
            return "-".join(reversed(numbers))
        return typed


def _date_pattern(month_names: str) -> str:
    month = rf"(?:{month_names})\.?"
    day = r"\d\d?(?:st|nd|rd|th|er|º|\.)?"
    time = r"[t ]\d\d:\d\d(?::[\d.]+)?(?: ?z\b| ?[-+]\d\d:?\d\d)?"
    forms = (
        rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?(?:{time})?",  # 2024-03-11
        r"\d{4} ?年 ?\d\d? ?月(?: ?\d\d? ?日)?",
        r"\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{4}",  # 11.3.2024
        r"(?:19|20)\d\d(?:[01]\d[0-3]\d|-[01]\d)(?![-\w])",  # 20240311, 2024-03
        rf"\d{{4}}[-/ ]{month}[-/ ]\d\d?",  # 2024-Mar-11
        rf"(?:{day}(?: of| de)?[-/ ]*)?{month}(?: de| ?,|[-/ ]*{day},?)?[-/ ]+\d{{4}}",  # 11 March 2024
    )
    return rf"(?i:(?<![a-z\d/.])(?:{'|'.join(forms)})(?!\d))"


def _choices(phrase: str) -> list[list[str]]:
    """Split "accepté(|e)", which stands for "accepté" and "acceptée". Nothing else in a phrase is a pattern."""
    return [part.split("|") for part in re.split(r"[()]", phrase)]


def _add_unaccented(known: dict[str, Kinds]) -> None:
    """Add each phrase without its accents, unless that is another phrase: "remplace" is not "remplacé"."""
    for key in [key for key in known if not key.isascii()]:
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", key))
        known.setdefault(unicodedata.normalize("NFC", unaccented), known[key])


def _beginnings(known: dict[str, Kinds]) -> set[str]:
    """Return the first word of each phrase, its first two words, and so on."""
    return {key.rsplit(" ", dropped)[0] for key in known for dropped in range(key.count(" ") + 1)}


def vocabulary_of(root: Path) -> Vocabulary:
    path = root / OWN_FILE
    with disk.failing_as(f"read {path}"):
        own = decode(disk.read_file(path, 100_000)[0]) if path.exists() else ""
    return _extended(own)


@lru_cache(maxsize=2)
def _extended(own: str) -> Vocabulary:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    built_in = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    try:
        tables = tomllib.loads(own)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInputError(f"{OWN_FILE} is not TOML: {error}") from None
    _check_own(tables, built_in)
    return Vocabulary(built_in, tables)


def _check_own(tables: dict[str, Any], built_in: list[dict[str, Any]]) -> None:
    for table, lists in tables.items():
        kinds = dict.fromkeys(kind for language in built_in for kind in language.get(table, ()))
        if not kinds or not isinstance(lists, dict):
            known = "], [".join(built_in[0])
            raise InvalidInputError(f"{OWN_FILE}: '{table}' is not one of the tables [{known}]")
        for kind, phrases in lists.items():
            if kind not in kinds:
                raise InvalidInputError(f"{OWN_FILE}: [{table}] has no list '{kind}'; use {', '.join(kinds)}")
            if not isinstance(phrases, list) or not all(isinstance(one, str) and len(one) < 200 for one in phrases):
                raise InvalidInputError(f'{OWN_FILE}: {kind} must be a list of short phrases, such as ["a", "b"]')
            if sum(prod(map(len, _choices(phrase))) for phrase in phrases) > _MOST_PHRASES:
                raise InvalidInputError(f"{OWN_FILE}: {kind} stands for over the limit of {_MOST_PHRASES} phrases")
