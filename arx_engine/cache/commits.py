"""The cache of git's history: every commit read so far, and where each entry and file of one HEAD began."""

import json
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

SCHEMA = """
CREATE TABLE state (repository TEXT, head TEXT);
CREATE TABLE commits (id TEXT PRIMARY KEY, facts TEXT) WITHOUT ROWID;
CREATE TABLE origins (key TEXT PRIMARY KEY, origin TEXT) WITHOUT ROWID
"""


class KnownCommit(NamedTuple):
    """What provenance needs of a commit. None of it depends on the branch that it is seen from."""

    parents: list[str]
    author: str
    seconds: int
    pull_request: int | None
    """The number in its own message."""
    added: list[str]
    moved: list[tuple[str, str]]
    appeared: list[str]
    """Keys that are new here, though this commit may not be where they began."""
    edited: list[tuple[str, str]]
    """The key and the new blob of each file whose text it changed."""


class Origin(NamedTuple):
    commit: str
    author: str
    seconds: int
    pull_request: int | None
    edits: Sequence[tuple[str, Sequence[Any]]] = ()
    """For a file, the blob and the origin of each later text, oldest first."""


def known_commits(db: Connection, repository: str) -> dict[str, KnownCommit]:
    if not db.execute("SELECT 1 FROM state WHERE repository = ?", (repository,)).fetchone():
        return {}
    return {id: KnownCommit(*json.loads(facts)) for id, facts in db.execute("SELECT id, facts FROM commits")}


def stored_origins(db: Connection, repository: str, head: str, keys: Iterable[str]) -> dict[str, Origin] | None:
    """Return the origins of `keys`, or None if what is stored is for another state of the repository."""
    if not db.execute("SELECT 1 FROM state WHERE repository = ? AND head = ?", (repository, head)).fetchone():
        return None
    sql = "SELECT key, origin FROM origins WHERE key IN (SELECT value FROM json_each(?))"
    return {key: Origin(*json.loads(origin)) for key, origin in db.execute(sql, (json.dumps(list(keys)),))}


def store(
    db: Connection, repository: str, head: str, commits: Mapping[str, KnownCommit], origins: Mapping[str, Origin]
) -> None:
    """Add the new commits and replace the origins. `commits` must hold every ancestor of each of them."""
    if not db.execute("SELECT 1 FROM state WHERE repository = ?", (repository,)).fetchone():
        db.execute("DELETE FROM commits")
    stored = {id for (id,) in db.execute("SELECT id FROM commits")}
    new = sorted(commits.keys() - stored)
    db.executemany("INSERT INTO commits VALUES (?, ?)", ((id, json.dumps(commits[id])) for id in new))
    db.execute("DELETE FROM origins")
    db.executemany("INSERT INTO origins VALUES (?, ?)", ((key, json.dumps(origins[key])) for key in sorted(origins)))
    db.execute("DELETE FROM state")
    db.execute("INSERT INTO state VALUES (?, ?)", (repository, head))
