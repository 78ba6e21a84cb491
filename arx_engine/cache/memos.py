"""The cache of what was worked out from a repository's commits and files, as JSON under a name."""

import json
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

SCHEMA = "CREATE TABLE memos (topic TEXT, name TEXT, value TEXT, PRIMARY KEY (topic, name)) WITHOUT ROWID"


def known(db: Connection, topic: str) -> dict[str, Any]:
    rows = db.execute("SELECT name, value FROM memos WHERE topic = ?", (topic,))
    return {name: json.loads(value) if value else None for name, value in rows}


def store(db: Connection, topic: str, values: Mapping[str, Any]) -> None:
    rows = ((topic, name, None if value is None else json.dumps(value)) for name, value in values.items())
    db.executemany("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", rows)
