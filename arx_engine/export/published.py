"""What a site or an export may hold. Every format takes its entries from here, so none can show what was left out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

from arx_engine import limits
from arx_engine.cache.view import View
from arx_engine.entry import Entry
from arx_engine.errors import InvalidInputError
from arx_engine.export.past_records import ChangedRecords
from arx_engine.export.references import with_references_replaced
from arx_engine.git.past_files import PastFiles
from arx_engine.model.results import Filters
from arx_engine.model.summary import TYPES, Summary
from arx_engine.search.filters import filter_notes, given_filters, passing, prepared
from arx_engine.search.listing import listed
from arx_engine.search.query import Filter, choices_in
from arx_engine.text import ids
from arx_engine.text.clean import clip
from arx_engine.text.dates import to_datetime
from arx_engine.text.sources import TOMBSTONE_SOURCE, bare_path, linked_source, record_number
from arx_engine.workspace import Workspace

T = TypeVar("T")

NOT_PUBLISHED = "an entry that is not published"
STAND_IN = Entry(
    id=NOT_PUBLISHED,
    type="",
    state="",
    title=NOT_PUBLISHED,
    scope=None,
    date=datetime.fromtimestamp(0, UTC),
    actor="",
    archived=False,
    status=None,
    body="",
    timestamp="",
    current=(),
    split=False,
    extra={},
)
"""Takes the place of every entry that is left out, so that nothing tells one from another."""

# These say where an entry belongs, which a revision can change. The other filters judge each version by itself.
_PLACING = ("scope", "type", "path", "status")


def publish(workspace: Workspace, filters: Filters, write: Callable[[Published], T], *, every_version: bool) -> T:
    """Call `write` with what passes the filters. A blank value is an error, as is a name that no entry has."""
    for name, value in given_filters(filters):
        if not all(map(str.strip, choices_in(name, str(value)))):
            raise InvalidInputError(f"the filter '{name}' is empty; give it a value, or leave it out")
    conditions, as_of = prepared(workspace, filters)

    def read(view: View) -> T:
        if notes := filter_notes(view, conditions):
            raise InvalidInputError("; ".join(notes))
        past = PastFiles(workspace.root, to_datetime(as_of)) if as_of else None
        return write(Published(view, conditions, past, every_version=every_version))

    return workspace.read(read, as_of)


class Published:
    def __init__(self, view: View, filters: Sequence[Filter], past: PastFiles | None, *, every_version: bool) -> None:
        self.view = view
        self.past = past
        self.is_partial = bool(filters or past)
        self.changed = ChangedRecords(view, past)
        versions = view.versions
        allowed = set(passing(view, [one for one in filters if one.name in _PLACING], view.order))
        allowed -= self.changed.tombstones.keys()
        allowed -= {number for number in versions.hidden if not allowed.issuperset(versions.latest(number))}
        wanted = allowed if every_version else allowed - versions.hidden
        self.numbers = [number for number in listed(view, filters) if number in wanted]
        """Those that are shown, newest first."""
        shown = set(self.numbers)
        self.named = shown.union(
            number for number in allowed & versions.hidden if not shown.isdisjoint(versions.latest(number))
        )
        """Those, and the earlier versions of them that may be named."""

    def entries(self, *, keep_ids: bool = False) -> dict[int, Entry]:
        """Read all that may be named, oldest first, with `STAND_IN` wherever one leads to an entry that is left out.

        With `keep_ids` the stand-in has the id of that entry.
        """

        def name(id: str) -> str:
            return id if keep_ids or id in self._named_ids else NOT_PUBLISHED

        numbers = self.view.newest_first(self.named)[::-1]
        entries = dict(zip(numbers, self.view.entries(numbers), strict=True))
        if not self.is_partial:
            return entries
        entries |= {number: self.changed.as_it_stood(entries[number]) for number in self.changed.numbers & self.named}
        by_id = {entry.id: self._with_own_text(entry, name) for entry in entries.values()}
        intact = {entry.id for entry in entries.values() if entry.body == by_id[entry.id].body}
        for entry in entries.values():
            if TOMBSTONE_SOURCE in entry.extra and not intact.issuperset(entry.reverses):
                by_id[entry.id] = _without_quotation(by_id[entry.id])
        return {number: _with_own_links(by_id[entry.id], by_id, name) for number, entry in entries.items()}

    def _with_own_text(self, entry: Entry, name: Callable[[str], str]) -> Entry:
        def replacement(address: str) -> str | None:
            id = self._left_out_at(address, entry.source)
            return id and name(id)

        def own(text: str) -> str:
            return with_references_replaced(text, replacement)

        title = entry.title
        verb, _, quoted = title.partition(": ")
        if quoted and entry.type in ("tombstone", "clarification"):
            # Without a reason, its title repeats that of the entry that it ended: "Reversed: Use a queue".
            for id in (id for id in entry.predecessors if id in self._left_out):
                if clip(self._titles[self._left_out[id]], limits.TITLE_CHARS).startswith(quoted.rstrip("…")):
                    title = f"{verb}: {name(id)}"
        return replace(entry, title=own(title), body=own(entry.body), paths=tuple(map(own, entry.paths)))

    def _left_out_at(self, address: str, source: str | None) -> str | None:
        """Return the id of the entry that an address leads to, if that is left out."""
        address = unquote(address)
        for id in ids.standard_ids(address):
            # It need not be in the view: it may be later than the date that is published.
            if id in self._left_out or (id not in self._named_ids and ids.type_part(id) in TYPES):
                return id
        found = linked_source(address, source, self._sources) if self._sources else None
        return self._sources[found] if found else self._short_names.get(ids.referenced_id(address.partition("#")[0]))

    @cached_property
    def _short_names(self) -> dict[str, str]:
        """The ids that are left out, by themselves, by their hex parts and by the names of their records' files."""
        pages = {bare_path(source).rpartition("/")[2]: id for source, id in self._sources.items() if id}
        shown = {bare_path(source).rpartition("/")[2] for source, id in self._sources.items() if not id}
        names = {page: id for page, id in pages.items() if page not in shown and record_number(page, "")}
        return names | {name: id for id in self._left_out for name in (id, ids.hex_part(id) or id)}

    @cached_property
    def _named_ids(self) -> set[str]:
        return set(self.view.column("id", self.named).values())

    @cached_property
    def _left_out(self) -> dict[str, int]:
        return {id: number for number, id in self.view.column("id").items() if number not in self.named}

    @cached_property
    def _titles(self) -> dict[int, str]:
        return self.view.column("title")

    @cached_property
    def _sources(self) -> dict[str, str | None]:
        """The source of each imported record, with the id of an entry if all that it has are left out."""
        sources = self.view.column("source")
        left_out = {sources[number]: id for id, number in self._left_out.items() if number in sources}
        return left_out | {source: None for number, source in sources.items() if number in self.named}


def _without_quotation(tombstone: Entry) -> Entry:
    """An import's tombstone quotes its record's status, with the labels of any links in that as plain words."""
    extra = {key: value for key, value in tombstone.extra.items() if key != TOMBSTONE_SOURCE}
    title = re.sub(r"^(Superseded) by '.*?': ", r"\1: ", tombstone.title)
    return replace(tombstone, title=title, body="", extra=extra)


def _with_own_links(entry: Entry, named: Mapping[str, Entry], name: Callable[[str], str]) -> Entry:
    def names(ids: Iterable[str]) -> tuple[str, ...]:
        # The stand-in comes last, since its place among the others would tell its date.
        return tuple(sorted(dict.fromkeys(map(name, ids)), key=NOT_PUBLISHED.__eq__))

    def summary(id: str) -> Summary:
        return replace(ends[id], title=named[id].title, type=named[id].type, status=named[id].status)

    ends = {end.id: end for end in entry.current}
    current = tuple(summary(id) if id in named else replace(STAND_IN, id=id) for id in names(ends))
    links: dict[str, Any] = {
        key: names(getattr(entry, key)) for key in (*entry.links, "mentions", "fallen", "lifted_by")
    }
    return replace(entry, current=current, **links)
