"""The cache of what became of the journal's paths, which spares most commands and hooks a call to git."""

import json
from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

SCHEMA = "CREATE TABLE paths (facts TEXT)"


class KnownPath(NamedTuple):
    witnesses: Sequence[str]
    """Files that show where it leads. Once one is gone, it must be looked into again."""
    stamp: int | None
    """That of git's index, if the answer holds only until that changes."""
    move: Sequence[Any] | None


def known_paths(db: Connection) -> dict[str, KnownPath]:
    row = db.execute("SELECT facts FROM paths").fetchone()
    return {path: KnownPath(*facts) for path, facts in json.loads(row[0]).items()} if row else {}


def store(db: Connection, known: Mapping[str, KnownPath]) -> None:
    db.execute("DELETE FROM paths")
    db.execute("INSERT INTO paths VALUES (?)", (json.dumps(known),))
