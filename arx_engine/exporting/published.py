"""What a site or an export may hold. Every format takes its entries from here, so none can show what was left out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import unquote

from arx_engine.exporting.references import with_references_replaced
from arx_engine.git.past_files import PastFiles
from arx_engine.index.view import View
from arx_engine.model import ids, limits
from arx_engine.model.dates import to_datetime
from arx_engine.model.entry import Entry
from arx_engine.model.errors import InvalidInputError
from arx_engine.model.results import Filters
from arx_engine.model.secrets import without_secrets
from arx_engine.model.sources import TOMBSTONE_SOURCE, linked_source, source_file
from arx_engine.model.summary import Summary
from arx_engine.model.text import clip
from arx_engine.search.filters import filter_notes, given_filters, passing, prepared
from arx_engine.search.listing import listed
from arx_engine.search.query import Filter, choices_in
from arx_engine.storage.text import decode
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

_CHANGED_SINCE = "*The text and status of this record are left out, because its file changed after this date.*"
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
        self.changed = self._changed_records(past) if past else set()
        """The imported records whose text is later than the date that is published."""
        versions = view.versions
        allowed = set(passing(view, [one for one in filters if one.name in _PLACING], view.order))
        allowed -= self._their_tombstones(self.changed)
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
        entries |= {number: _without_text(entries[number]) for number in self.changed & self.named}
        by_id = {entry.id: self._with_own_text(entry, name) for entry in entries.values()}
        return {number: _with_own_links(by_id[entry.id], by_id, name) for number, entry in entries.items()}

    def _with_own_text(self, entry: Entry, name: Callable[[str], str]) -> Entry:
        def replacement(address: str) -> str | None:
            id = self._left_out_at(address, entry.source)
            return id and name(id)

        title, extra = entry.title, entry.extra
        verb, _, quoted = title.partition(": ")
        if quoted and entry.type in ("tombstone", "clarification"):
            # Without a reason, its title repeats that of the entry that it ended: "Reversed: Use a queue".
            for id in (id for id in entry.predecessors if id in self._left_out):
                if clip(self._titles[self._left_out[id]], limits.TITLE_CHARS).startswith(quoted.rstrip("…")):
                    title, extra = f"{verb}: {name(id)}", _without(extra, TOMBSTONE_SOURCE)
        title, body = (with_references_replaced(text, replacement) for text in (title, entry.body))
        return replace(entry, title=title, body=body, extra=extra)

    def _left_out_at(self, address: str, source: str | None) -> str | None:
        """Return the id of the entry that an address leads to, if that is left out."""
        for id in ids.standard_ids(unquote(address)):
            # It need not be in the view: it may be later than the date that is published.
            if id not in self._named_ids:
                return id
        id = ids.referenced_id(unquote(address).partition("#")[0])
        if id in self._left_out:
            return id
        return self._sources.get(linked_source(address, source, self._sources) or "") if self._sources else None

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

    def _changed_records(self, past: PastFiles) -> set[int]:
        files = {number: source_file(source) for number, source in self.view.column("source").items()}
        changed = set(filter(past.has_changed, set(files.values())))
        # An entry may have been imported before its file changed, and a log changes with each record that it gains.
        texts = {file: " ".join(without_secrets(decode(data)).split()) for file, data in past.contents(changed).items()}
        numbers = [number for number, file in files.items() if file in changed]
        return {
            number
            for number, record in zip(numbers, self.view.records(numbers), strict=True)
            if " ".join(without_secrets(record.body).split()) not in texts.get(files[number], "")
        }

    def _their_tombstones(self, records: set[int]) -> set[int]:
        """Return the tombstones that an import wrote for these records, which quote their status."""
        numbers = [number for found in self.view.reversers(records).values() for number in found]
        pairs = zip(numbers, self.view.records(numbers), strict=True)
        return {number for number, record in pairs if record.extra_text(TOMBSTONE_SOURCE)}


def _with_own_links(entry: Entry, named: Mapping[str, Entry], name: Callable[[str], str]) -> Entry:
    def names(ids: Iterable[str]) -> tuple[str, ...]:
        # The stand-in comes last, since its place among the others would tell its date.
        return tuple(sorted(dict.fromkeys(map(name, ids)), key=NOT_PUBLISHED.__eq__))

    def summary(id: str) -> Summary:
        return replace(ends[id], title=named[id].title, status=named[id].status)

    ends = {end.id: end for end in entry.current}
    current = tuple(summary(id) if id in named else replace(STAND_IN, id=id) for id in names(ends))
    links: dict[str, Any] = {
        key: names(getattr(entry, key)) for key in (*entry.links, "mentions", "fallen", "lifted_by")
    }
    return replace(entry, current=current, **links)


def _without_text(entry: Entry) -> Entry:
    return replace(entry, body=_CHANGED_SINCE, status=None, extra=_without(entry.extra, "status"), mentions=())


def _without(extra: Mapping[str, Any], unwanted: str) -> dict[str, Any]:
    return {key: value for key, value in extra.items() if key != unwanted}
