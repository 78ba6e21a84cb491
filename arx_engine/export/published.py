"""What a site or an export may hold. Every format takes its entries from here, so none can show what was left out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from arx_engine import limits
from arx_engine.entry import Entry, Whole, oldest_first
from arx_engine.errors import InvalidInputError
from arx_engine.export.past_records import ChangedRecords
from arx_engine.export.references import with_references_replaced
from arx_engine.fields import TYPES
from arx_engine.git.history import PastFiles
from arx_engine.record import Copy
from arx_engine.search.filters import Filters, filter_notes, given_filters, passing, prepared
from arx_engine.search.query import Filter, choices_in
from arx_engine.snapshot import Snapshot
from arx_engine.text import ids
from arx_engine.text.clean import clip
from arx_engine.text.dates import EPOCH, to_datetime
from arx_engine.text.sources import TOMBSTONE_SOURCE, bare_path, linked_source, record_number
from arx_engine.workspace import Workspace

T = TypeVar("T")

NOT_PUBLISHED = "an entry that is not published"
_NOTHING_KNOWN = Copy(id=NOT_PUBLISHED, title=NOT_PUBLISHED, moment=EPOCH)
STAND_IN = Snapshot(Path(), [_NOTHING_KNOWN]).entries[0].having(state="", current=())
"""Takes the place of every entry that is left out, so that nothing tells one from another."""

# These say where an entry belongs, which a revision can change. The other filters judge each version by itself.
_PLACING = ("scope", "type", "path", "status")


def publish(workspace: Workspace, filters: Filters, write: Callable[[Published], T], *, every_version: bool) -> T:
    """Call `write` with what passes the filters. A blank value is an error, as is a name that no entry has."""
    for name, value in given_filters(filters):
        if not all(map(str.strip, choices_in(name, str(value)))):
            raise InvalidInputError(f"the filter '{name}' is empty; give it a value, or leave it out")
    conditions, as_of = prepared(workspace, filters)

    def read(snapshot: Snapshot) -> T:
        if notes := filter_notes(snapshot, conditions):
            raise InvalidInputError("; ".join(notes))
        past = PastFiles(workspace.root, to_datetime(as_of)) if as_of else None
        return write(Published(snapshot, conditions, past, every_version=every_version))

    return workspace.read(read, as_of)


class Published:
    def __init__(
        self, snapshot: Snapshot, filters: Sequence[Filter], past: PastFiles | None, *, every_version: bool
    ) -> None:
        self.snapshot = snapshot
        self.past = past
        self.is_partial = bool(filters or past)
        self.changed = ChangedRecords(snapshot, past)
        placed = passing(snapshot, [one for one in filters if one.name in _PLACING])
        allowed = {entry for entry in placed if entry.id not in self.changed.tombstones}
        allowed -= {entry for entry in allowed if entry.hidden and not allowed.issuperset(entry.latest)}
        wanted = (entry for entry in passing(snapshot, filters) if every_version or not entry.hidden)
        self.shown = [entry for entry in wanted if entry in allowed]
        """Newest first, and as the journal has them. `entries` gives what may be published of each."""
        shown = set(self.shown)
        self.named = shown.union(entry for entry in allowed if entry.hidden and not shown.isdisjoint(entry.latest))
        """Those, and the earlier versions of them that may be named."""

    def entries(self, *, keep_ids: bool = False) -> dict[Entry, Entry]:
        """Read all that may be named, oldest first, with `STAND_IN` wherever one leads to an entry that is left out.

        With `keep_ids` the stand-in has the id of that entry.
        """

        def name(id: str) -> str:
            return id if keep_ids or id in self._named_ids else NOT_PUBLISHED

        entries: dict[Entry, Entry] = {entry: Whole.of(entry) for entry in oldest_first(self.named)}
        if not self.is_partial:
            return entries
        entries |= {entry: self.changed.as_it_stood(entries[entry]) for entry in self.changed.entries & self.named}
        by_id = {entry.id: self._with_own_text(entry, name) for entry in entries.values()}
        intact = {entry.id for entry in entries.values() if entry.body == by_id[entry.id].body}
        for entry in entries.values():
            if TOMBSTONE_SOURCE in entry.extra and not intact.issuperset(entry.reverses):
                by_id[entry.id] = _without_quotation(by_id[entry.id])
        return {entry: _with_own_links(by_id[entry.id], by_id, name) for entry in entries}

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
                if clip(self._left_out[id].title, limits.TITLE_CHARS).startswith(quoted.rstrip("…")):
                    title = f"{verb}: {name(id)}"
        return entry.having(title=own(title), body=own(entry.body), paths=tuple(map(own, entry.paths)))

    def _left_out_at(self, address: str, source: str | None) -> str | None:
        """Return the id of the entry that an address leads to, if that is left out."""
        address = unquote(address)
        for id in ids.standard_ids(address):
            # It need not be in the snapshot: it may be later than the date that is published.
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
        return {entry.id for entry in self.named}

    @cached_property
    def _left_out(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.snapshot.entries if entry.id not in self._named_ids}

    @cached_property
    def _sources(self) -> dict[str, str | None]:
        """The source of each imported record, with the id of an entry if all that it has are left out."""
        left_out = {entry.source: id for id, entry in self._left_out.items() if entry.source}
        return left_out | {entry.source: None for entry in self.named if entry.source}


def _without_quotation(tombstone: Entry) -> Entry:
    """An import's tombstone quotes its record's status, with the labels of any links in that as plain words."""
    extra = {key: value for key, value in tombstone.extra.items() if key != TOMBSTONE_SOURCE}
    title = re.sub(r"^(Superseded) by '.*?': ", r"\1: ", tombstone.title)
    return tombstone.having(title=title, body="", extra=extra)


def _with_own_links(entry: Entry, named: Mapping[str, Entry], name: Callable[[str], str]) -> Entry:
    def names(ids: Iterable[str]) -> tuple[str, ...]:
        # The stand-in comes last, since its place among the others would tell its date.
        return tuple(sorted(dict.fromkeys(map(name, ids)), key=NOT_PUBLISHED.__eq__))

    def summary(id: str) -> Entry:
        return ends[id].having(title=named[id].title, type=named[id].type, status=named[id].status)

    ends = {end.id: end for end in entry.current}
    current = tuple(summary(id) if id in named else STAND_IN.having(id=id) for id in names(ends))
    links: dict[str, Any] = {
        key: names(getattr(entry, key)) for key in (*entry.links, "mentions", "fallen", "lifted_by")
    }
    return entry.having(current=current, **links)
