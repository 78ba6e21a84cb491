"""Entries in the journal's own order, a page at a time."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeVar, overload

from arx_engine.arguments import choice, not_negative
from arx_engine.entry import Entry, briefs, last_decided_first
from arx_engine.search.filters import Filters, filter_notes, passing, prepared, wants_dismissed
from arx_engine.search.query import Filter, asks_for
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import present
from arx_engine.workspace import Workspace

T = TypeVar("T", bound=Entry, covariant=True)

ORDERS = ("newest", "oldest", "changed", "title")
"""By the date of decision, either way; by the date of the latest revision; by title."""


class Listed(Entry):
    """An entry as a row of a list. It has a `current` only if it is inactive, and its JSON is short."""

    @classmethod
    def of(cls, entry: Entry, **changes: Any) -> Self:
        return super().of(entry, **{"current": () if entry.active else entry.current, **changes})

    def to_json(self) -> dict[str, Any]:
        return self.brief() | present(current=None if self.active else briefs(self.current))


class Page(Sequence[T]):
    """A sequence of entries that knows its place among `total` matches."""

    entries: tuple[T, ...]
    total: int
    offset: int
    notes: tuple[str, ...]
    """What the person should know beside the entries, a sentence each."""

    def __init__(self, entries: Iterable[T], total: int, offset: int, *, notes: Iterable[str] = ()) -> None:
        self.entries = tuple(entries)
        self.total = total
        self.offset = offset
        self.notes = tuple(notes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.entries}, total={self.total}, offset={self.offset})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Page):
            return NotImplemented
        return (self.entries, self.notes, self.to_json()) == (other.entries, other.notes, other.to_json())

    @property
    def next_offset(self) -> int | None:
        end = self.offset + len(self.entries)
        return end if end < self.total else None

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self.entries[index]

    def to_json(self) -> dict[str, Any]:
        entries = [entry.to_json() for entry in self.entries]
        return present(entries=entries, total=self.total, next_offset=self.next_offset)


class Window(NamedTuple):
    """The part of the results that is wanted."""

    limit: int
    offset: int
    around: str | None
    """An id: if it is among the results, the page of `limit` that holds it is given instead."""

    @classmethod
    def of(cls, limit: int, offset: int, around: str | None = None) -> Self:
        return cls(not_negative("limit", limit), not_negative("offset", offset), around)

    def cut(self, snapshot: Snapshot, order: Sequence[Entry]) -> tuple[Sequence[Entry], int]:
        """Return the page, and where it starts."""
        start = self.offset
        if self.limit and self.around in snapshot.by_id:
            ids = [entry.id for entry in order]
            wanted = self.around if self.around in ids else snapshot.by_id[self.around].latest[-1].id
            start = ids.index(wanted) // self.limit * self.limit if wanted in ids else start
        return order[start : start + self.limit if self.limit else None], start


def list_entries(workspace: Workspace, arguments: Filters, limit: int, offset: int) -> Page[Listed]:
    window = Window.of(limit, offset)
    filters, as_of = prepared(workspace, arguments)

    def answer(snapshot: Snapshot) -> Page[Listed]:
        order = passing(snapshot, filters)
        if by_closeness := next((one.governing for one in filters if one.governing and not one.negated), ()):
            order = list(filter(set(order).__contains__, snapshot.present(by_closeness)))
        entries, start = window.cut(snapshot, order)
        notes = () if order else filter_notes(snapshot, filters)
        return Page(map(Listed.of, entries), len(order), start, notes=notes)

    return workspace.read(answer, as_of)


def wants_every_version(filters: Sequence[Filter]) -> bool:
    return asks_for(filters, "state", "superseded")


def wants_tombstones(filters: Sequence[Filter]) -> bool:
    """Tell whether filters name that type, or ask what was written lately or by whom: a reversal is part of that."""
    if wants_dismissed(filters) or any(one.name in ("since", "actor", "id") and not one.negated for one in filters):
        return True
    return asks_for(filters, "type", "tombstone")


def shown(snapshot: Snapshot, filters: Sequence[Filter], order: str) -> Sequence[Entry]:
    """Return the entries that pass, each as its latest revision, unless the filters ask for what was superseded."""
    order = choice("order", order, ORDERS)

    def arrange() -> list[Entry]:
        every_version = wants_every_version(filters)
        entries = [entry for entry in passing(snapshot, filters) if every_version or not entry.hidden]
        if order != "changed":
            entries = last_decided_first(entries)
        if order == "title":
            entries.sort(key=lambda entry: entry.record.title.casefold())
        return entries[::-1] if order == "oldest" else entries

    return snapshot.remembered((order, *filters), arrange)
