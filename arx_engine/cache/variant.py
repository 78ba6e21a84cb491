"""The journal as it would read with other files: a temporary copy of the index, updated by the index's own rules."""

import io
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from arx_engine.cache.entry_rows import Numbers, update_entries
from arx_engine.cache.view import IN_LIST, View
from arx_engine.problem import Problem
from arx_engine.record import Record
from arx_engine.storage import archive, entry_file

Link = tuple[str, str, str]
"""A kind, the id that is linked to and the id that links."""


class Variant(NamedTuple):
    view: View
    differing: set[str]
    """The ids of which a copy came or went."""


@contextmanager
def variant(view: View, files: Mapping[str | None, bytes]) -> Iterator[Variant]:
    """`view` with these files in place of its own. The archive has no name, and an absent file is empty."""
    if not files:
        yield Variant(view, set())
        return
    with closing(sqlite3.connect("")) as db:
        view.db.backup(db)
        numbers = Numbers(db)
        differing = {id for name, data in files.items() for id in _replace(db, numbers, name, data)}
        update_entries(db, sorted(numbers[id] for id in differing), numbers, 0, lambda done: None)
        db.commit()  # Or else a variant of this one would wait for ever.
        yield Variant(View(view.root, db, view.revision, {}, None), differing)


def _replace(db: sqlite3.Connection, numbers: Numbers, name: str | None, data: bytes) -> set[str]:
    stored_name = None if name is None else os.fsencode(name)
    records, problems = _read(name, data)
    db.execute("DELETE FROM problems WHERE name IS ? AND number IS NULL", (stored_name,))
    db.executemany(
        "INSERT INTO problems VALUES (?, ?, NULL, ?)", ((stored_name, one.line, json.dumps(one)) for one in problems)
    )
    wanted = {json.dumps(record): (record.id, line) for record, line in records}
    sql = "SELECT c.copy, id, record FROM copies c JOIN entries USING (number) WHERE name IS ?"
    stored = db.execute(sql, (stored_name,)).fetchall()
    differing = set()
    for copy, id, text in stored:
        if text not in wanted:
            db.execute("UPDATE copies SET gone = 1 WHERE copy = ?", (copy,))
            differing.add(id)
    for text in wanted.keys() - {text for _, _, text in stored}:
        id, line = wanted[text]
        sql = "INSERT INTO copies (number, name, line, record) VALUES (?, ?, ?, ?)"
        db.execute(sql, (numbers[id], stored_name, line, text))
        differing.add(id)
    return differing


def _read(name: str | None, data: bytes) -> tuple[list[tuple[Record, int | None]], list[Problem]]:
    """Return the records of a file, each with its line in the archive, and the problems."""
    if not data or entry_file.is_ignored(name or ""):
        return [], []
    if name is None:
        lines = list(archive.lines(archive.by_line(io.BytesIO(data))))
        problems = [problem for line in lines for problem in line.problems]
        return [(archived.record, line.number) for line in lines for archived in line.entries], problems
    reading = entry_file.read_bytes(data, name)
    return [(reading.record, None)] if reading.record else [], reading.problems


def links_of(view: View, ids: Iterable[str]) -> set[Link]:
    """The links that lead from or to these entries, by id, since two variants may number an entry differently."""
    sql = (
        "SELECT kind, o.id, n.id FROM links JOIN entries o ON o.number = old JOIN entries n ON n.number = new"
        f" WHERE {{}}.id {IN_LIST}"
    )
    listed = list(ids)
    return {*view.among(sql.format("o"), listed), *view.among(sql.format("n"), listed)}
