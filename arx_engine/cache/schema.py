"""The index's tables, and how values are kept in them."""

from __future__ import annotations

import json
import os
import sys
import zlib
from functools import cache
from sqlite3 import Connection
from typing import Any

import snowballstemmer

from arx_engine.fields import TEXT_LISTS
from arx_engine.record import Record
from arx_engine.text.encoding import readable_name

TEXT_COLUMNS = ", ".join(field.key for field in TEXT_LISTS)
"""Each holds a JSON list, or NULL for an empty one."""
MARKED = "(type = 'tombstone' OR type = 'proposal' OR split)"
"""The few entries that nearly every answer must know of. A query finds them by repeating this condition."""
END_OF_TIME = "~"
"""Sorts after every moment."""
IN_LIST = "IN (SELECT value FROM json_each(?))"

SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
CREATE TABLE copies (copy INTEGER PRIMARY KEY, number INT, name BLOB, line INT, gone INT DEFAULT 0, record TEXT);
CREATE INDEX copies_by_number ON copies (number);
CREATE INDEX copies_by_place ON copies (name, line);
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, moment TEXT, type TEXT, split INT, archived INT, copy INT,
    actor TEXT, scope TEXT, scope_key TEXT, hex TEXT, status TEXT, source TEXT, label TEXT, changed INT,
    {TEXT_COLUMNS}, title TEXT,
    reading TEXT -- The record, where other copies or an older version add to its own copy.
);
CREATE INDEX entries_in_order ON entries (moment, id) WHERE moment NOT NULL;
CREATE INDEX entries_by_source ON entries (source) WHERE source NOT NULL;
CREATE INDEX entries_marked ON entries (type, split) WHERE {MARKED};
CREATE TABLE links (owner INT, old INT, new INT, kind TEXT);
CREATE INDEX links_by_owner ON links (owner);
CREATE INDEX links_by_old ON links (old);
CREATE INDEX links_by_new ON links (new);
CREATE TABLE mentions (target TEXT, owner INT, PRIMARY KEY (target, owner)) WITHOUT ROWID;
CREATE INDEX mentions_by_owner ON mentions (owner);
CREATE TABLE problems (name BLOB, line INT, number INT, problem TEXT);
CREATE INDEX problems_by_place ON problems (name, line);
CREATE UNIQUE INDEX problems_by_number ON problems (number, problem) WHERE number NOT NULL;
CREATE TABLE postings (term TEXT, block INT, data BLOB, UNIQUE (term, block));
CREATE TABLE words (word TEXT PRIMARY KEY, term TEXT, uses INT) WITHOUT ROWID;
CREATE TABLE sequences (number INTEGER PRIMARY KEY, terms TEXT);
CREATE TABLE totals (entries INT, title_terms INT, bodies INT, body_terms INT);
INSERT INTO totals VALUES (0, 0, 0, 0)
"""


def get_meta(db: Connection, key: str) -> Any:
    """A value kept beside the tables, or None."""
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: Connection, key: str, value: str | bytes) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def stored_record(text: str) -> Record:
    return Record(*json.loads(text))


def stored_name(name: bytes | None) -> str | None:
    return None if name is None else readable_name(os.fsdecode(name))


@cache
def code_version() -> tuple[object, ...]:
    """Differs whenever the same files could be indexed differently, with no number for anyone to remember."""
    checksum = 0
    for package in ("", "model", "text", "storage", "cache"):
        folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), package)
        for name in sorted(name for name in os.listdir(folder) if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as source:
                checksum = zlib.crc32(source.read(), checksum)
    # The stemmer may be compiled or plain Python, and only one of those states its version.
    stemmer = sys.modules[type(snowballstemmer.stemmer("english")).__module__]
    return checksum, sys.version_info[:2], sys.byteorder, os.path.getsize(stemmer.__file__ or "")
