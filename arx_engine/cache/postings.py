"""The inverted index as it is stored: for each term, the entries that hold it and how often."""

from __future__ import annotations

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from arx_engine.cache.inversion import NUMBER, Inverter, Rows, Table, Text
from arx_engine.record import Record
from arx_engine.text.clean import without_data_uris
from arx_engine.text.words import chunks, sequence

# A term's postings are stored in blocks of entry numbers, so that one change rewrites little.
_BLOCK_BITS = 14
POSTING_BYTES = 8
_TEXTS_AT_ONCE = 500
_STORE: dict[Table, str] = {
    "sequences": "INSERT INTO sequences VALUES (?, ?)",
    "totals": "UPDATE totals SET entries = entries + ?, title_terms = title_terms + ?, bodies = bodies + ?,"
    " body_terms = body_terms + ?",
    "words": "INSERT INTO words VALUES (?, ?, ?3) ON CONFLICT (word) DO UPDATE SET uses = uses + ?3",
    "postings": "INSERT INTO postings VALUES (?, ?, ?)"
    " ON CONFLICT (term, block) DO UPDATE SET data = CAST(data || excluded.data AS BLOB)",
}

Invert = Callable[[list[Text], int | None], Iterator[Rows]]


class Totals(NamedTuple):
    entries: int = 0
    title_terms: int = 0
    bodies: int = 0
    body_terms: int = 0


def read(db: Connection, term: str) -> tuple[memoryview, memoryview]:
    """The numbers of the entries that hold `term`, and the code of each."""
    return _columns(b"".join(row[0] for row in db.execute("SELECT data FROM postings WHERE term = ?", (term,))))


def _columns(data: bytes) -> tuple[memoryview, memoryview]:
    halves = memoryview(data).cast("I")
    return (halves[::2], halves[1::2]) if sys.byteorder == "little" else (halves[1::2], halves[::2])


def totals(db: Connection) -> Totals:
    return Totals(*db.execute("SELECT entries, title_terms, bodies, body_terms FROM totals").fetchone())


class PostingsWriter:
    """Gathers changes to one block at a time, so give it entries in order of number, and `finish` at the end."""

    def __init__(self, db: Connection, invert: Invert | None = None) -> None:
        self._db = db
        self._invert = invert or Inverter().invert
        self._block: int | None = None
        self._texts: list[Text] = []
        self._removed: defaultdict[str, set[int]] = defaultdict(set)
        self._removed_words: Counter[str] = Counter()

    def add(self, number: int, record: Record) -> None:
        self._enter_block(number)
        self._texts.append((number, *_fields(record)))
        if len(self._texts) == _TEXTS_AT_ONCE:
            self._write_additions(None)

    def remove(self, number: int, record: Record) -> None:
        self._enter_block(number)
        title, scope, body = _fields(record)
        title_length, body_length = sequence(title).count(" "), sequence(body).count(" ")
        self._db.execute(_STORE["totals"], (-1, -title_length, -bool(body_length), -body_length))
        self._db.execute("DELETE FROM sequences WHERE number = ?", (number,))
        for chunk in chunks(f"{title} {scope} {body}"):
            self._removed_words.update(chunk.words)
            for term in chunk.terms:
                self._removed[term].add(number)

    def finish(self) -> None:
        if self._block is not None:
            self._write_removals()
            self._write_additions(self._block)
        self._block = None

    def _enter_block(self, number: int) -> None:
        if number >> _BLOCK_BITS != self._block:
            self.finish()
            self._block = number >> _BLOCK_BITS

    def _write_additions(self, ending_block: int | None) -> None:
        texts, self._texts = self._texts, []
        for table, rows in self._invert(texts, ending_block):
            self._db.executemany(_STORE[table], rows)

    def _write_removals(self) -> None:
        db, block = self._db, self._block
        for term, numbers in self._removed.items():
            (data,) = db.execute("SELECT data FROM postings WHERE term = ? AND block = ?", (term, block)).fetchone()
            db.execute("DELETE FROM postings WHERE term = ? AND block = ?", (term, block))
            if kept := array("Q", [posting for posting in array("Q", data) if posting & NUMBER not in numbers]):
                db.execute("INSERT INTO postings VALUES (?, ?, ?)", (term, block, kept))
        # Words are counted so that one that has left the journal is no longer offered for a prefix or a typo.
        db.executemany("UPDATE words SET uses = uses - ?2 WHERE word = ?1", self._removed_words.items())
        db.executemany("DELETE FROM words WHERE word = ? AND uses = 0", zip(self._removed_words))
        self._removed.clear()
        self._removed_words.clear()


def _fields(record: Record) -> tuple[str, str, str]:
    return record.title, record.scope or "", without_data_uris(record.body)
