"""The tables of the index, and what is kept beside them.

`copies` has a row for each file and each archived record, whose `head` is JSON: its place, its number, and all its
fields but the body. `place` is the journal's folder from the top of the work tree, and `included` the name of a
journal that it keeps a copy of. `texts` has each distinct record once, so compaction changes nothing that is searched.
"""

import json
import os
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from sqlite3 import Connection
from typing import Any, NamedTuple, Self

from arx_engine.cache.stamps import ABSENT, unpack
from arx_engine.record import Copy, Record

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
CREATE TABLE marks (place BLOB PRIMARY KEY, names, stamps, trouble, folder_stamp, included_stamp, archive);
CREATE TABLE copies (place BLOB, name BLOB, line INT, included TEXT, number INT, head TEXT);
CREATE INDEX copies_by_file ON copies (place, name, line);
CREATE INDEX copies_by_journal ON copies (place, included);
CREATE INDEX copies_by_number ON copies (number);
CREATE TABLE problems (place BLOB, name BLOB, line INT, problem TEXT);
CREATE INDEX problems_by_file ON problems (place, name, line);
CREATE TABLE texts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, text_key INT, checksum BLOB, title TEXT, scope TEXT, body TEXT,
    UNIQUE (text_key, checksum)
);
CREATE TABLE postings (term TEXT, block INT, data BLOB, UNIQUE (term, block));
CREATE TABLE words (word TEXT PRIMARY KEY, term TEXT, uses INT) WITHOUT ROWID;
CREATE TABLE sequences (number INTEGER PRIMARY KEY, terms TEXT);
CREATE TABLE totals (entries INT, title_terms INT, bodies INT, body_terms INT);
INSERT INTO totals VALUES (0, 0, 0, 0)
"""

_ENGINE = os.path.dirname(os.path.dirname(__file__))


def pack_head(record: Record, number: int, name: str | None, line: int | None) -> str:
    """Write all that a snapshot needs of a copy. What every entry has goes by position, which is quicker to load."""
    rest = record.head()
    common = [rest.pop(key, None) for key in ("id", "type", "actor", "moment", "title", "scope")]
    derived = {"has_links": record.has_links, "label": record.label, "references": record.references}
    rest |= {key: value for key, value in (derived | {"name": name, "line": line}).items() if value}
    return json.dumps([number, record.text_key, *common, rest or None], separators=(",", ":"))


def stored_journals(db: Connection, place: str) -> list[str]:
    """Return "" for the journal at a place, and the name of each that it includes."""
    rows = db.execute("SELECT DISTINCT included FROM copies WHERE place = ? AND included > ''", (os.fsencode(place),))
    return ["", *(name for (name,) in rows)]


def load_copies(db: Connection, place: str, included: str, kind: type[Copy]) -> Iterator[Copy]:
    """Make a copy of each head of one journal. Every command pays for this loop."""
    for head in _heads(db, os.fsencode(place), included):
        copy = kind.__new__(kind)
        copy.number, copy.text_key, copy.id, copy.type, copy.actor, copy.moment, copy.title, copy.scope, rest = head
        if rest:
            for key, value in rest.items():
                setattr(copy, key, tuple(value) if type(value) is list else value)
        yield copy


def _heads(db: Connection, *journal: bytes | str) -> Iterator[list[Any]]:
    # Many rows parse as one text several times quicker than singly, and all at once would take twice the memory.
    rows = (
        "SELECT rowid AS at, head FROM copies WHERE place = ? AND included = ? AND rowid > ? ORDER BY rowid LIMIT 500"
    )
    sql = f"SELECT max(at), group_concat(head) FROM ({rows})"
    last, heads = db.execute(sql, (*journal, 0)).fetchone()
    while heads:
        yield from json.loads(f"[{heads}]")
        last, heads = db.execute(sql, (*journal, last)).fetchone()


def get_meta(db: Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: Connection, key: str, value: str | bytes) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


class Token(NamedTuple):
    """Names one state of the index."""

    build: str
    """Differs for each index that was built from nothing."""
    last_number: int
    """Whatever was stored later has a higher number."""
    salt: str

    def __str__(self) -> str:
        return f"{self.build}.{self.last_number}.{self.salt}"

    @classmethod
    def parse(cls, text: str) -> Self:
        build, last_number, salt = text.split(".")
        return cls(build, int(last_number), salt)


class ArchiveMark(NamedTuple):
    """How much of the archive has been read: whole lines only, so that a torn last line is read again."""

    stamp: int = ABSENT
    size: int = 0
    lines: int = 0
    digest: str = ""


class Marks(NamedTuple):
    """How one journal's files stood when they were indexed."""

    names: bytes | None = None
    stamps: bytes | None = None
    trouble: str | None = None
    folder_stamp: int | None = None
    included_stamp: int = ABSENT
    archive: str = "[]"

    @classmethod
    def of(cls, db: Connection, place: str) -> Self:
        row = db.execute("SELECT * FROM marks WHERE place = ?", (os.fsencode(place),)).fetchone()
        return cls(*row[1:]) if row else cls()

    def store(self, db: Connection, place: str) -> None:
        db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?, ?)", (os.fsencode(place), *self))

    def archive_mark(self) -> ArchiveMark:
        return ArchiveMark(*json.loads(self.archive))

    def file_stamps(self) -> dict[str, int]:
        return unpack(self.names, self.stamps)


@cache
def code_version(*more_folders: str) -> tuple[object, ...]:
    """Return a value that differs whenever the same files could be cached differently, with no number to remember."""
    names = ["fields.py", "limits.py", "problem.py", "record.py"]
    for folder in ("cache", "storage", "text", *more_folders):
        names += (f"{folder}/{name}" for name in sorted(os.listdir(f"{_ENGINE}/{folder}")) if name.endswith(".py"))
    checksum = 0
    for name in names:
        with open(f"{_ENGINE}/{name}", "rb", buffering=0) as source:
            checksum = zlib.crc32(source.read(), checksum)
    return checksum, sys.version_info[:2], sys.byteorder, _stemmer_size()


def _stemmer_size() -> int:
    """Tell one stemmer from another without loading it. It may be compiled or plain Python."""
    found = PathFinder.find_spec("Stemmer") or PathFinder.find_spec("snowballstemmer")
    if found is None or found.origin is None:
        return 0
    return os.path.getsize(found.origin.replace("__init__.py", "english_stemmer.py"))
