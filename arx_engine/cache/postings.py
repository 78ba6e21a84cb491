"""The inverted index: for each term, the texts that hold it and how often.

A posting is 64 bits: a text's number below, and above it a *code* that packs all that BM25F needs of that text.
Codes repeat, so a search scores each distinct code once, and never reads a text.
"""

import json
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from sqlite3 import Connection
from typing import NamedTuple, Self

from arx_engine.text.clean import without_data_uris
from arx_engine.text.words import Chunk, analyse, chunks, plain_word, sequence, stem

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_AFTER_ALL = "\U0010ffff"
_POSTING_BYTES = 8
# A term's postings are stored in blocks of numbers, so that one change rewrites little.
_BLOCK_BITS = 14
_MOST_CHUNKS_KEPT = 100_000

# The parts of a code: where each begins, and the most that it holds, at which its count stops.
_MOST_IN_BODY = 0xFF
_BODY_LENGTH_AT, _LONGEST_BODY = 8, 0xFFFF
_IN_TITLE_AT, _MOST_IN_TITLE = 24, 3
_TITLE_LENGTH_AT, _LONGEST_TITLE = 26, 31
_IN_SCOPE_AT = 31
_CODE_AT = 32
_NUMBER = (1 << _CODE_AT) - 1
_ONCE_IN_BODY = 1 << _CODE_AT
_ONCE_IN_TITLE = 1 << (_CODE_AT + _IN_TITLE_AT)
_IN_SCOPE = 1 << (_CODE_AT + _IN_SCOPE_AT)


class Counts(NamedTuple):
    in_body: int
    body_length: int
    in_title: int
    title_length: int
    in_scope: int

    @classmethod
    def of(cls, code: int) -> Self:
        return cls(
            code & _MOST_IN_BODY,
            code >> _BODY_LENGTH_AT & _LONGEST_BODY,
            code >> _IN_TITLE_AT & _MOST_IN_TITLE,
            code >> _TITLE_LENGTH_AT & _LONGEST_TITLE,
            code >> _IN_SCOPE_AT,
        )


class Totals(NamedTuple):
    entries: int
    title_terms: int
    bodies: int
    body_terms: int


class Postings:
    """Answers within one read of the index. `Snapshot.by_number` has the entry for each number."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.totals = Totals(*db.execute("SELECT * FROM totals").fetchone())

    def of(self, term: str) -> tuple[memoryview, memoryview]:
        """Return the numbers of the texts that hold `term`, and the code of each."""
        rows = self._db.execute("SELECT data FROM postings WHERE term = ?", (term,))
        halves = memoryview(b"".join(data for (data,) in rows)).cast("I")
        return (halves[::2], halves[1::2]) if sys.byteorder == "little" else (halves[1::2], halves[::2])

    def holder_counts(self, terms: Iterable[str]) -> dict[str, int]:
        sql = "SELECT value, (SELECT ifnull(sum(length(data)), 0) FROM postings WHERE term = value) FROM json_each(?)"
        return {term: size // _POSTING_BYTES for term, size in self._db.execute(sql, (_listed(terms),))}

    def holding_terms(self, terms: str) -> list[int]:
        """Return the texts that hold these terms side by side, and whole: -java leaves JavaScript in."""
        lists = sorted((self.of(term)[0] for term in set(terms.split())), key=len)
        if not lists:
            return []
        sql = f"SELECT number FROM sequences WHERE number {_IN_LIST} AND instr(terms, ?)"
        rows = self._db.execute(sql, (_listed(set(lists[0]).intersection(*lists)), f" {terms}"))
        return [number for (number,) in rows]

    def sequences(self, numbers: Iterable[int]) -> list[tuple[int, str]]:
        """Return each text's terms in order, with a space before and after each."""
        sql = f"SELECT number, terms FROM sequences WHERE number {_IN_LIST}"
        return self._db.execute(sql, (_listed(numbers),)).fetchall()

    def completions(self, prefix: str) -> list[str]:
        """Return the terms of the words that begin with `prefix`."""
        sql = "SELECT DISTINCT term FROM words WHERE word >= ? AND word < ?"
        return [term for (term,) in self._db.execute(sql, (prefix, prefix + _AFTER_ALL))]

    def most_used(self, words: Iterable[str]) -> str | None:
        sql = f"SELECT word FROM words WHERE word {_IN_LIST} ORDER BY uses DESC, word LIMIT 1"
        row = self._db.execute(sql, (_listed(words),)).fetchone()
        return row[0] if row else None

    def most_used_prefix(self, prefixes: Iterable[str]) -> str | None:
        sql = (
            "SELECT value FROM json_each(?) CROSS JOIN words WHERE word >= value AND word < value || ?"
            " ORDER BY uses DESC, length(value) DESC, value LIMIT 1"
        )
        row = self._db.execute(sql, (_listed(prefixes), _AFTER_ALL)).fetchone()
        return row[0] if row else None


def _listed(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


class _Uses(list[int]):
    """A posting for each use of one word, or of one chunk of several, that counts that use alone."""

    __slots__ = ("sequence",)
    sequence: str


class _Vocabulary(dict[str, _Uses]):
    """From a chunk of text to its uses. `Word`, `word` and `word.` share theirs."""

    def __init__(self) -> None:
        self.words: dict[str, _Uses] = {}
        self.compounds: list[tuple[_Uses, Chunk]] = []

    def __missing__(self, text: str) -> _Uses:
        if word := plain_word(text):
            self[text] = uses = self.of_word(word)
            return uses
        chunk = analyse(text)
        self[text] = uses = _Uses()
        uses.sequence = chunk.sequence
        self.compounds.append((uses, chunk))
        return uses

    def of_word(self, word: str) -> _Uses:
        uses = self.words.get(word)
        if uses is None:
            self.words[word] = uses = _Uses()
            uses.sequence = f"{stem(word)} "
        return uses


_sequence = attrgetter("sequence")


class PostingsWriter:
    """Gathers changes to one block at a time, so give it texts in order of number, and `finish` at the end.

    A word of a text costs one lookup and one append; its terms are worked out and counted once for a block.
    """

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._block: int | None = None
        self._vocabulary = _Vocabulary()
        self._removed: defaultdict[str, set[int]] = defaultdict(set)
        self._removed_words: Counter[str] = Counter()

    def add(self, number: int, title: str, scope: str, body: str) -> None:
        self._enter_block(number)
        find = self._vocabulary.__getitem__
        parts = [list(map(find, text.split())) for text in (title, scope, without_data_uris(body))]
        in_title, in_scope, in_body = ("".join(map(_sequence, part)) for part in parts)
        self._db.execute("INSERT INTO sequences VALUES (?, ?)", (number, f" {in_title}| {in_scope}| {in_body}"))
        title_length, body_length = in_title.count(" "), in_body.count(" ")
        self._count(1, title_length, body_length)
        text = min(body_length, _LONGEST_BODY) << (_CODE_AT + _BODY_LENGTH_AT) | number
        titled = min(title_length, _LONGEST_TITLE) << (_CODE_AT + _TITLE_LENGTH_AT) | _ONCE_IN_TITLE
        for part, posting in zip(parts, (text | titled, text | _IN_SCOPE, text | _ONCE_IN_BODY), strict=True):
            for uses in part:
                uses.append(posting)

    def remove(self, number: int, title: str, scope: str, body: str) -> None:
        self._enter_block(number)
        body = without_data_uris(body)
        self._db.execute("DELETE FROM sequences WHERE number = ?", (number,))
        self._count(-1, sequence(title).count(" "), sequence(body).count(" "))
        for chunk in chunks(f"{title} {scope} {body}"):
            self._removed_words.update(chunk.words)
            for term in chunk.terms:
                self._removed[term].add(number)

    def finish(self) -> None:
        if self._block is not None:
            self._write_additions()
            self._write_removals()
        self._block = None

    def _enter_block(self, number: int) -> None:
        if number >> _BLOCK_BITS != self._block:
            self.finish()
            self._block = number >> _BLOCK_BITS

    def _count(self, sign: int, title_length: int, body_length: int) -> None:
        self._db.execute(
            "UPDATE totals SET entries = entries + ?, title_terms = title_terms + ?, bodies = bodies + ?,"
            " body_terms = body_terms + ?",
            (sign, sign * title_length, sign * bool(body_length), sign * body_length),
        )

    def _write_additions(self) -> None:
        vocabulary = self._vocabulary
        for uses, chunk in vocabulary.compounds:
            for word in chunk.words if uses else ():
                vocabulary.of_word(word).extend(uses)
            uses.clear()
        by_term: defaultdict[str, list[int]] = defaultdict(list)
        words = []
        for word, uses in sorted(vocabulary.words.items()):
            if uses:
                term = uses.sequence[:-1]
                words.append((word, term, len(uses)))
                by_term[term] += uses
                uses.clear()
        self._db.executemany(
            "INSERT INTO words VALUES (?, ?, ?3) ON CONFLICT (word) DO UPDATE SET uses = uses + ?3", words
        )
        self._db.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)"
            " ON CONFLICT (term, block) DO UPDATE SET data = CAST(data || excluded.data AS BLOB)",
            ((term, self._block, _packed(uses)) for term, uses in by_term.items()),
        )
        if len(vocabulary) > _MOST_CHUNKS_KEPT:
            self._vocabulary = _Vocabulary()

    def _write_removals(self) -> None:
        db, block = self._db, self._block
        for term, numbers in self._removed.items():
            (data,) = db.execute("SELECT data FROM postings WHERE term = ? AND block = ?", (term, block)).fetchone()
            db.execute("DELETE FROM postings WHERE term = ? AND block = ?", (term, block))
            if kept := array("Q", [posting for posting in array("Q", data) if posting & _NUMBER not in numbers]):
                db.execute("INSERT INTO postings VALUES (?, ?, ?)", (term, block, kept))
        # Words are counted so that one that has left the journal is no longer offered for a prefix or a typo.
        db.executemany("UPDATE words SET uses = uses - ?2 WHERE word = ?1", self._removed_words.items())
        db.executemany("DELETE FROM words WHERE word = ? AND uses = 0", zip(self._removed_words))
        self._removed.clear()
        self._removed_words.clear()


def _packed(uses: list[int]) -> "array[int]":
    """Make one posting for each text that uses a term."""
    # Most terms are rare, and used once by each of their texts.
    if len(uses) < 100 and len({use & _NUMBER for use in uses}) == len(uses):
        return array("Q", uses)
    merged: dict[int, int] = {}
    for use, count in Counter(uses).items():
        if count > 1:
            if use & _ONCE_IN_BODY:
                use += (min(count, _MOST_IN_BODY) - 1) * _ONCE_IN_BODY
            elif use & _ONCE_IN_TITLE:
                use += (min(count, _MOST_IN_TITLE) - 1) * _ONCE_IN_TITLE
        number = use & _NUMBER
        merged[number] = merged[number] | use if number in merged else use
    return array("Q", list(merged.values()))
