"""The tables of the vector cache, which is a database of its own for each model.

A vector is kept under the *key* of its text. Which key an entry has is remembered with the entry's *stamp*, which
differs whenever its text may, so that a command need not read every entry to find the vectors.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from sqlite3 import Connection

from arx_engine.cache.view import IN_LIST, View

SCHEMA = """
CREATE TABLE vectors (key INTEGER UNIQUE, data BLOB);
CREATE TABLE keys (number INTEGER PRIMARY KEY, build TEXT, stamp INT, key INT)
"""
_SPARE_VECTORS = 2000


def stamps(view: View) -> dict[int, int]:
    """The stamp of every entry, whatever moment the view is of. They hold within one build of the index."""
    sql = "SELECT json_group_array(number), json_group_array(changed) FROM entries WHERE moment NOT NULL"
    numbers, serials = map(json.loads, view.db.execute(sql).fetchone())
    return dict(zip(numbers, serials, strict=True))


def known_keys(db: Connection, build: str, stamped: Mapping[int, int]) -> dict[int, int]:
    sql = f"SELECT number, stamp, key FROM keys WHERE number {IN_LIST} AND build = ?"
    rows = db.execute(sql, (json.dumps(list(stamped)), build))
    return {number: key for number, stamp, key in rows if stamp == stamped[number]}


def store_keys(db: Connection, build: str, stamped: Mapping[int, int], keys: Mapping[int, int]) -> None:
    rows = ((number, build, stamped[number], key) for number, key in keys.items())
    db.executemany("REPLACE INTO keys VALUES (?, ?, ?, ?)", rows)


def prune(db: Connection, build: str) -> None:
    """Drop the oldest vectors that no entry has. Some are kept, for a branch that may be checked out again."""
    db.execute("DELETE FROM keys WHERE build != ?", (build,))
    unused = "SELECT rowid FROM vectors WHERE key NOT IN (SELECT key FROM keys) ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM vectors WHERE rowid IN ({unused})", (_SPARE_VECTORS,))


def read(db: Connection, keys: Collection[int], size: int) -> dict[int, bytes]:
    sql = f"SELECT key, data FROM vectors WHERE key {IN_LIST} AND typeof(data) = 'blob' AND length(data) = ?"
    return dict(db.execute(sql, (json.dumps(list(keys)), size)))


def store(db: Connection, vectors: Iterable[tuple[int, bytes]]) -> None:
    db.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors)
