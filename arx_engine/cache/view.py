"""The journal as it stands in the index, now or as of a moment. Entries are known by number here."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from sqlite3 import Connection, Cursor
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from arx_engine.cache import entries, finding, link_columns, postings
from arx_engine.cache.relations import Relations
from arx_engine.cache.schema import END_OF_TIME, IN_LIST, MARKED, stored_name, stored_record
from arx_engine.fields import ENDING_KEYS
from arx_engine.graph import LinkGraph, predecessors_first
from arx_engine.model.summary import Summary
from arx_engine.record import Copy, Record
from arx_engine.versions import Versions

if TYPE_CHECKING:
    from arx_engine.entry import Entry

__all__ = ["IN_LIST", "View"]

T = TypeVar("T")

_MOST_REMEMBERED = 24


class _Links(NamedTuple):
    graph: LinkGraph
    versions: Versions
    tombstones: set[int]
    proposals: set[int]
    splits: set[int]
    backward: list[int]
    dangling: bool


class _ByDate:
    """Sorts a few entries at a time, newest first, however often it is asked."""

    def __init__(self, view: View) -> None:
        self._view = view

    def __call__(self, numbers: Collection[int]) -> list[int]:
        return sorted(numbers, key=self._places.__getitem__, reverse=True)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {number: place for place, number in enumerate(self._view.by_date())}


class View:
    def __init__(self, root: Path, db: Connection, revision: str, derived: dict[Any, Any], as_of: str | None) -> None:
        self.root = root
        self.db = db
        self.revision = revision
        self.as_of = as_of
        self.until = as_of or END_OF_TIME
        self._derived = derived

    def remembered(self, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, kept until the journal changes or it falls out of use."""
        key = key, self.as_of
        value: T = self._derived.pop(key) if key in self._derived else compute()
        self._derived[key] = value
        if len(self._derived) > _MOST_REMEMBERED:
            del self._derived[next(iter(self._derived))]
        return value

    def among(self, sql: str, numbers: Iterable[int | str], *more: object) -> Cursor:
        """Run `sql`, whose first parameter is the `IN_LIST`."""
        return self.db.execute(sql, (json.dumps(list(numbers)), *more))

    def where(self, condition: str, *values: object) -> list[int]:
        return self._numbers(f"SELECT number FROM entries WHERE +moment <= ? AND ({condition})", self.until, *values)

    def having(self, column: str, *values: str | int) -> list[int]:
        """The entries whose `column` is one of `values`."""
        return self.where(f"{column} {IN_LIST}", json.dumps(values))

    def dated(self, *, since: str = "", before: str = END_OF_TIME) -> list[int]:
        return self.where("moment >= ? AND moment < ?", since, before)

    def in_scope(self, key: str) -> list[int]:
        return self.where("instr(scope_key, ?) = 1", key)

    def counts(self, column: str) -> dict[Any, int]:
        """How many entries have each value of a column."""
        sql = f"SELECT {column}, count(*) FROM entries WHERE {column} NOT NULL AND +moment <= ? GROUP BY 1"
        return dict(self.db.execute(sql, (self.until,)))

    def first_moment(self, since: str) -> str | None:
        sql = "SELECT min(moment) FROM entries WHERE moment >= ? AND moment <= ?"
        moment: str | None = self.db.execute(sql, (since, self.until)).fetchone()[0]
        return moment

    def column(self, name: str, numbers: Iterable[int] | None = None) -> dict[int, Any]:
        """The value in one column for each entry, or each of `numbers`, that has one."""
        sql = f"SELECT number, {name} FROM entries WHERE {name} NOT NULL AND +moment <= ?"
        if numbers is None:
            return dict(self.db.execute(sql, (self.until,)))
        return dict(self.db.execute(f"{sql} AND number {IN_LIST}", (self.until, json.dumps(list(numbers)))))

    def _numbers(self, sql: str, *values: object) -> list[int]:
        # As one value: fetching row by row is slower, and far slower while another thread wants the interpreter.
        numbers: list[int] = json.loads(
            self.db.execute(f"SELECT json_group_array(number) FROM ({sql})", values).fetchone()[0]
        )
        return numbers

    # Links

    @cached_property
    def links(self) -> _Links:
        return self.remembered("links", self._load_links)

    @property
    def graph(self) -> LinkGraph:
        return self.links.graph

    @property
    def versions(self) -> Versions:
        return self.links.versions

    @property
    def relations(self) -> Relations:
        return Relations(self)

    def in_force(self, among: Iterable[int] | None = None) -> list[int]:
        """Those that hold, in the same order, or all newest first: no tombstones or proposals, and twins once."""
        links = self.links
        others = self.remembered(
            "not in force", lambda: links.graph.inactive.union(links.tombstones, links.proposals, links.versions.twins)
        )
        return [number for number in (self.order if among is None else among) if number not in others]

    def before(self, number: int) -> list[int]:
        """The direct predecessors of one entry, by id. Cheaper than `graph.predecessors` for a few."""
        sql = (
            f"SELECT old FROM links CROSS JOIN entries ON number = old WHERE kind {IN_LIST}"
            " AND new = ? AND moment <= ? ORDER BY id"
        )
        return list(dict.fromkeys(old for (old,) in self.among(sql, ENDING_KEYS, number, self.until)))

    def reversers(self, numbers: Collection[int]) -> dict[int, list[int]]:
        """For each of `numbers`, the entries that reverse it, oldest first."""
        found: dict[int, list[int]] = {number: [] for number in numbers}
        sql = (
            f"SELECT old, new FROM links JOIN entries ON number = new WHERE old {IN_LIST}"
            " AND kind = 'reverses' AND moment <= ? ORDER BY moment, id"
        )
        for old, new in self.among(sql, numbers, self.until):
            found[old].append(new)
        return found

    def _load_links(self) -> _Links:
        columns = link_columns.load(self.db, self.as_of)
        marked = f"SELECT number FROM entries WHERE {MARKED} AND +moment <= ? AND "
        tombstones, proposals, splits = (
            set(self._numbers(marked + mark, self.until))
            for mark in ("type = 'tombstone'", "type = 'proposal'", "split")
        )
        by_date = _ByDate(self)
        graph = LinkGraph(columns.olds, columns.news, columns.reversed, tombstones, splits, by_date)
        versions = Versions(columns.revised, columns.revisions, graph, columns.backward, by_date, self)
        graph.twins = versions.twins
        return _Links(graph, versions, tombstones, proposals, splits, columns.backward, bool(columns.dangling))

    # Order

    @property
    def order(self) -> list[int]:
        """Every entry, newest first."""
        return self.remembered("order", self._load_order)

    def newest(self, count: int) -> list[int]:
        """The beginning of `order`."""
        if self._ties():
            return self.order[:count]
        sql = "SELECT number FROM entries WHERE moment <= ? ORDER BY moment DESC, id DESC LIMIT ?"
        return self._numbers(sql, self.until, min(count, sys.maxsize))

    def count(self) -> int:
        return len(self.order) if self.as_of else postings.totals(self.db).entries

    def by_date(self) -> list[int]:
        return self._numbers("SELECT number FROM entries WHERE moment <= ? ORDER BY moment, id", self.until)

    def _load_order(self) -> list[int]:
        order = self.by_date()
        if ties := self._ties():
            places = [place for place, number in enumerate(order) if number in ties]
            for place, number in zip(places, ties, strict=True):
                order[place] = number
        return order[::-1]

    def _ties(self) -> dict[int, None]:
        """The entries of each moment at which date and id alone might put a successor first, oldest first."""

        def load() -> dict[int, None]:
            rows = self.among(
                "SELECT moment, number FROM entries WHERE moment IN"
                f" (SELECT moment FROM entries WHERE number {IN_LIST}) ORDER BY moment, id",
                self.links.backward,
            )
            groups = ([number for _, number in group] for _, group in groupby(rows, lambda row: row[0]))
            return dict.fromkeys(number for group in groups for number in predecessors_first(group, self.graph.after))

        return self.remembered("ties", load) if self.links.backward else {}

    def newest_first(self, numbers: Collection[int]) -> list[int]:
        if len(numbers) < 2:
            return list(numbers)
        if len(numbers) > 2000 or not self._ties().keys().isdisjoint(numbers):
            return list(filter(set(numbers).__contains__, self.order))
        rows = self.among(f"SELECT number FROM entries WHERE number {IN_LIST} ORDER BY moment DESC, id DESC", numbers)
        return [number for (number,) in rows]

    # Ids

    def number(self, id: str) -> int | None:
        return next(iter(self.where("id = ?", id)), None)

    def by_hex(self, digits: str) -> list[int]:
        """The entries whose hex part begins with `digits`."""
        return self.where("hex >= ? AND hex < ?", digits.lower(), digits.lower() + "g")

    def find(self, reference: str, *, short: bool = True) -> int:
        """The entry that a whole id names; or, if `short`, four digits of its hex part or a record's number."""
        return finding.find(self, reference, short=short)

    # Entries

    def summary_fields(self, numbers: Sequence[int]) -> list[dict[str, Any]]:
        return entries.summary_fields(self, numbers)

    def summaries(self, numbers: Sequence[int]) -> list[Summary]:
        return [Summary(**fields) for fields in self.summary_fields(numbers)]

    def currents(self, numbers: Iterable[int]) -> list[tuple[Summary, ...]]:
        """The current entries of each of `numbers`, oldest first."""
        sets = list(map(self.graph.current, numbers))
        distinct = set(sets)
        order = self.newest_first(frozenset().union(*distinct))[::-1]
        summaries, place = self.summaries(order), {number: place for place, number in enumerate(order)}
        ready = {ends: tuple(summaries[at] for at in sorted(place[end] for end in ends)) for ends in distinct}
        return [ready[ends] for ends in sets]

    def records(self, numbers: Sequence[int]) -> list[Record]:
        """What each reads as: its prevailing copy, with the links of all and what an unmarked revision inherits."""
        sql = (
            f"SELECT e.number, ifnull(reading, record) FROM entries e JOIN copies USING (copy) WHERE e.number {IN_LIST}"
        )
        found = dict(self.among(sql, numbers))
        return [stored_record(found[number]) for number in numbers]

    def copies(self, number: int) -> list[Copy]:
        rows = self.db.execute("SELECT record, name, line FROM copies WHERE number = ?", (number,))
        return [Copy(stored_record(record), stored_name(name), line) for record, name, line in rows]

    def stored_copies(self, numbers: Iterable[int]) -> list[tuple[int, Copy]]:
        """Each copy of these entries, with its file's name as the system has it."""
        rows = self.among(f"SELECT number, record, name, line FROM copies WHERE number {IN_LIST}", numbers)
        return [
            (number, Copy(stored_record(record), name and os.fsdecode(name), line))
            for number, record, name, line in rows
        ]

    def misnamed_files(self) -> list[str]:
        """Return the files in `journal/` that are not named after the id that they hold."""
        sql = (
            "SELECT name FROM copies JOIN entries USING (number) WHERE CAST(name AS TEXT) != id || '.md' ORDER BY name"
        )
        return [os.fsdecode(name) for (name,) in self.db.execute(sql)]

    def entry(self, number: int) -> Entry:
        return self.entries([number])[0]

    def entries(self, numbers: Sequence[int]) -> list[Entry]:
        return entries.entries(self, numbers)
