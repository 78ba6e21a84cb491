"""From the copies of an id to its one entry: its row, its links and its postings."""

from __future__ import annotations

import json
from collections.abc import Callable, Container, Iterator, Sequence
from operator import attrgetter
from sqlite3 import Connection

from arx_engine.cache import link_columns
from arx_engine.cache.postings import PostingsWriter
from arx_engine.cache.schema import IN_LIST, TEXT_COLUMNS, stored_name, stored_record
from arx_engine.fields import LINK_KEYS, REVERSED_BY, TEXT_LISTS
from arx_engine.graph import predecessors_first
from arx_engine.problem import Problem, place_path
from arx_engine.record import Copy, Record, as_revision, merged, prevailing, scope_key
from arx_engine.text import ids

DUPLICATE = "differing-duplicate"

_COLUMNS = (
    "number, id, moment, type, split, archived, copy, actor, scope, scope_key, hex, status, source, label, changed,"
    f" {TEXT_COLUMNS}, title, reading"
)
_STORE_ROW = f"REPLACE INTO entries ({_COLUMNS}) VALUES (?{', ?' * _COLUMNS.count(',')})"
_LINKS_OF = attrgetter(*LINK_KEYS)


class Numbers(dict[str, int]):
    """The number that stands for each id in the index. An id that is only linked to has one too."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._last_stored: int = db.execute("SELECT ifnull(max(number), 0) FROM entries").fetchone()[0]
        self.without_row: dict[int, str] = {}
        """New numbers. Their rows are written once, whole, which is far quicker than letting them grow."""
        self._last = self._last_stored

    def __missing__(self, id: str) -> int:
        row = self._last_stored and self._db.execute("SELECT number FROM entries WHERE id = ?", (id,)).fetchone()
        if not row:
            self._last += 1
            self.without_row[self._last] = id
        self[id] = number = row[0] if row else self._last
        return int(number)


def store_new_entries(
    db: Connection, arrivals: Sequence[tuple[int, int, Copy]], serial: int, numbers: Numbers, postings: PostingsWriter
) -> None:
    """Store ids that the index has never heard of, from the number, key and copy of each, without reading them back."""
    for number, _, copy in arrivals:
        del numbers.without_row[number]
        postings.add(number, copy.record)
    for number, key, copy in arrivals:
        _store_entry(db, number, copy.record, copy, key, serial, numbers)


def update_entries(
    db: Connection,
    touched: Sequence[int],
    numbers: Numbers,
    serial: int,
    progress: Callable[[int], None],
    stored: Container[int] = (),
) -> None:
    """Of the `touched` entries, those that are `stored` have had their own rows written already."""
    postings = PostingsWriter(db)
    for done, number in enumerate(number for number in touched if number not in stored):
        if not done % 256:
            progress(done)
        _update_entry(db, number, numbers, serial, postings)
    postings.finish()
    db.executemany("INSERT INTO entries (number, id) VALUES (?, ?)", numbers.without_row.items())
    _read_as_revisions(db, touched, numbers)
    if touched:
        link_columns.store(db)


def _update_entry(db: Connection, number: int, numbers: Numbers, serial: int, postings: PostingsWriter) -> None:
    rows = db.execute("SELECT copy, name, line, gone, record FROM copies WHERE number = ?", (number,)).fetchall()
    keys = [row[0] for row in rows if not row[3]]
    copies = [Copy(stored_record(row[4]), stored_name(row[1]), row[2]) for row in rows if not row[3]]
    before, changed = None, serial
    if numbers.without_row.pop(number, None) is None:
        key, changed = db.execute("SELECT copy, changed FROM entries WHERE number = ?", (number,)).fetchone()
        before = next((stored_record(row[4]) for row in rows if row[0] == key), None)
    record = merged(copies) if copies else None
    if before is None or _searchable(before) != _searchable(record):
        if before:
            postings.remove(number, before)
        if record:
            postings.add(number, record)
    if before:
        db.execute("DELETE FROM copies WHERE number = ? AND gone", (number,))
        _forget_links(db, number)
        db.execute("DELETE FROM problems WHERE number = ?", (number,))
    if record is None:
        db.execute("REPLACE INTO entries (number, id) SELECT number, id FROM entries WHERE number = ?", (number,))
        return
    winner = prevailing(copies)
    changed = changed if before == winner.record else serial
    _store_entry(db, number, record, winner, keys[copies.index(winner)], changed, numbers)
    for problem in _differing(winner, copies):
        _store_problem(db, number, problem)


def _searchable(record: Record | None) -> tuple[str, str | None, str] | None:
    return record and (record.title, record.scope, record.body)


def _store_entry(
    db: Connection, number: int, record: Record, winner: Copy, key: int, changed: int, numbers: Numbers
) -> None:
    """Write the row, the links and the mentions of an entry that reads as `record`."""
    source = record.extra_text("source")
    texts = [getattr(record, field.key) for field in TEXT_LISTS]
    row = (
        *(number, record.id, record.moment, record.type, int(record.split), int(winner.name is None), key),
        *(record.actor, record.scope, scope_key(record.scope or ""), ids.hex_part(record.id)),
        *(record.extra_text("status"), source, _label(source, record.body), changed),
        *[json.dumps(items) if items else None for items in texts],
        *(record.title, None if record is winner.record else json.dumps(record)),
    )
    db.execute(_STORE_ROW, row)
    for kind, linked in zip(LINK_KEYS, _LINKS_OF(record), strict=True):
        for id in linked:
            if id == record.id:
                _store_self_link(db, number, winner)
                continue
            other = numbers[id]
            link = (number, other, "reverses") if kind == REVERSED_BY else (other, number, kind)
            db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (number, *link))
    for target in _mentioned(record.body, source):
        db.execute("INSERT OR IGNORE INTO mentions VALUES (?, ?)", (target, number))


def _forget_links(db: Connection, number: int) -> None:
    db.execute("DELETE FROM links WHERE owner = ?", (number,))
    db.execute("DELETE FROM mentions WHERE owner = ?", (number,))


def _label(source: str | None, body: str) -> str | None:
    if not source:
        return None
    from arx_engine.text.sources import record_label

    return record_label(source, body)


def _mentioned(body: str, source: str | None) -> list[str]:
    """The ids in a body, and the sources that its links may lead to."""
    found = ids.standard_ids(body) if "-" in body else []
    if "](" in body or "]:" in body:
        from arx_engine.text.sources import link_candidates, link_targets

        found += (candidate for target in link_targets(body) for candidate in link_candidates(target, source))
    return found


def _read_as_revisions(db: Connection, touched: Sequence[int], numbers: Numbers) -> None:
    """Store as revisions the entries that repeat a predecessor, and undo that where they no longer do."""
    may_repeat = "kind = 'supersedes' AND (o.title = n.title OR n.reading NOT NULL)"
    joined = "links CROSS JOIN entries o ON o.number = old CROSS JOIN entries n ON n.number = new"
    rows = db.execute(
        f"WITH RECURSIVE affected (number) AS (SELECT new FROM {joined} WHERE {may_repeat}"
        f" AND (old {IN_LIST} OR new {IN_LIST})"
        f" UNION SELECT new FROM affected CROSS JOIN {joined} WHERE old = affected.number AND {may_repeat})"
        " SELECT e.number, old FROM affected CROSS JOIN entries e USING (number) CROSS JOIN links ON new = e.number"
        " WHERE kind = 'supersedes' ORDER BY moment, id",
        [json.dumps(touched)] * 2,
    ).fetchall()
    successors: dict[int, list[int]] = {}
    for number, old in rows:
        successors.setdefault(old, []).append(number)
    affected = list(dict.fromkeys(number for number, _ in rows))
    for number in predecessors_first(affected, lambda old: successors.get(old, ())):
        _read_as_revision(db, number, numbers)


def _read_as_revision(db: Connection, number: int, numbers: Numbers) -> None:
    rows = db.execute("SELECT record, name, line FROM copies WHERE number = ?", (number,))
    copies = [Copy(stored_record(record), stored_name(name), line) for record, name, line in rows]
    own = merged(copies)
    sql = f"SELECT ifnull(reading, record) FROM entries JOIN copies USING (copy) WHERE id {IN_LIST} ORDER BY id"
    superseded = [stored_record(text) for (text,) in db.execute(sql, (json.dumps(own.supersedes),))]
    key, changed = db.execute("SELECT copy, changed FROM entries WHERE number = ?", (number,)).fetchone()
    _forget_links(db, number)
    _store_entry(db, number, as_revision(own, superseded), prevailing(copies), key, changed, numbers)


def _store_self_link(db: Connection, number: int, winner: Copy) -> None:
    id = winner.record.id
    message = f"{id} links to itself, which is ignored"
    problem = Problem("warning", "self-link", place_path(winner.name), message, winner.line, id, "remove the link")
    _store_problem(db, number, problem)


def _store_problem(db: Connection, number: int, problem: Problem) -> None:
    db.execute("INSERT OR IGNORE INTO problems VALUES (NULL, NULL, ?, ?)", (number, json.dumps(problem)))


def _differing(winner: Copy, copies: list[Copy]) -> Iterator[Problem]:
    record = winner.record
    for copy in copies:
        if copy is not winner and copy.record.substance() != winner.record.substance():
            shown = place_path(winner.name) + (f":{winner.line}" if winner.line else "")
            message = f"this copy of {record.id} differs from the one that is shown, in {shown}"
            fix = "remove the copy that is wrong, or give one a new id"
            yield Problem("warning", DUPLICATE, place_path(copy.name), message, copy.line, record.id, fix)
