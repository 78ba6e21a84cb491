"""The cache of vectors, a database of its own for each model. Vectors are kept under the key of their text."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection

SCHEMA = "CREATE TABLE vectors (key INTEGER UNIQUE, data BLOB)"

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_SPARE_VECTORS = 2000


def read(db: Connection, keys: Collection[int], size: int) -> dict[int, bytes]:
    """Return the vectors of each text, one after the other and each of `size` bytes."""
    sql = f"SELECT key, data FROM vectors WHERE key {_IN_LIST} AND typeof(data) = 'blob' AND length(data) % ? = 0"
    return dict(db.execute(sql, (json.dumps(list(keys)), size)))


def store(db: Connection, vectors: Iterable[tuple[int, bytes]], used: Collection[int]) -> None:
    """Add vectors, and drop the oldest of those that are not `used`. Some stay, for a branch that may come back."""
    db.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors)
    (count,) = db.execute("SELECT count(*) FROM vectors").fetchone()
    if count > len(used) + 2 * _SPARE_VECTORS:
        unused = f"SELECT rowid FROM vectors WHERE key NOT {_IN_LIST} ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM vectors WHERE rowid IN ({unused})", (json.dumps(list(used)), _SPARE_VECTORS))
