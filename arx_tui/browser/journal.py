"""The journal as the browser reads it: what has changed in it, and the details of one entry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from textual.dom import DOMNode
from textual.signal import Signal

from arx_engine import ArxError, Checkpoint, Entry, Folded, Fork, Lineage, StorageError, UnknownEntryError
from arx_tui.browser.jobs import LatestJob, ignore
from arx_tui.browser.loader import Loader
from arx_tui.gutter import gutters

if TYPE_CHECKING:
    from arx_engine import Overview

# The links that the grounds pane lists after its two trees, in this order.
_FLAT_LINKS = ("amends", "amended_by", "challenges", "challenged_by", "mentions", "mentioned_by")
_MAX_LINKS_OF_A_KIND = 200


class _Changes(NamedTuple):
    token: str
    rows: Mapping[str, str]
    """The id of each entry that changed, with that of the row that shows it."""
    gone: Sequence[str]
    """The unseen entries that are no longer in the journal."""
    checkpoint: Checkpoint | str | None


class WatchedJournal:
    """Polls the journal, publishes `changed`, and remembers which changed entries the user has not seen."""

    def __init__(self, owner: DOMNode, loader: Loader) -> None:
        self.loader = loader
        self.journal = loader.journal
        self.changed: Signal[None] = Signal(owner, "journal-changed")
        self.status_changed: Signal[None] = Signal(owner, "status-changed")
        """Published when anything that the status bar shows may have changed."""
        self.overview: Overview | None = None
        self.problems = 0
        self.token = ""
        """The cache's token, which changes whenever the journal does."""
        self.checked = False
        """Whether every file has been looked at since the start."""
        self.checkpoint: Checkpoint | str | None = None
        """The checkpoint, or the reason why it cannot be read."""
        self.unseen: dict[str, None] = {}
        self._own_writes: set[str] = set()
        self._job, self._count_job = LatestJob(owner), LatestJob(owner)
        self._progress: float | None = None
        self._graph: tuple[tuple[str, str | None], LineageGraph] | None = None
        self._last_error = ""

    def poll(self) -> None:
        if not self._job.busy:
            self._job.run(self._read_changes, self._apply, self._report)
        if self._progress != self.loader.progress:
            self._progress = self.loader.progress
            self.status_changed.publish(None)

    def count(self) -> None:
        def show(counts: tuple[Overview, int]) -> None:
            self.overview, self.problems = counts
            self.status_changed.publish(None)

        self._count_job.run(lambda: (self.journal.overview(), len(self.journal.problems())), show, ignore)

    def mark_seen(self, *ids: str) -> None:
        for id in ids:
            self.unseen.pop(id, None)
        self.status_changed.publish(None)

    async def catch_up(self, *written: str) -> None:
        """Read the journal again after our own write, without marking the `written` entries as new."""
        self._own_writes.update(written)
        self.mark_seen(*written)
        self._job.run(self._read_changes, self._apply, self._report)
        await self._job.finished()

    def _read_changes(self) -> _Changes:
        known = self.token
        token = self.journal.refresh()
        ids = self.journal.changed_since(known) if self.checked and token != known else ()
        rows = {id: self.row_for(id) if id.startswith("tombstone") else id for id in ids}
        gone = [id for id in list(self.unseen) if not self._exists(id)] if token != known else []
        try:
            return _Changes(token, rows, gone, self.journal.checkpoint())
        except StorageError as error:
            return _Changes(token, rows, gone, str(error))

    def _exists(self, id: str) -> bool:
        with suppress(UnknownEntryError):
            return bool(self.journal.get(id))
        return False

    def _apply(self, changes: _Changes) -> None:
        for id in changes.gone:
            self.unseen.pop(id, None)
        self.unseen.update((row, None) for id, row in changes.rows.items() if id not in self._own_writes)
        self._own_writes.difference_update(changes.rows)
        if not self.checked or (changes.token, changes.checkpoint) != (self.token, self.checkpoint):
            self.token, self.checkpoint, self.checked = changes.token, changes.checkpoint, True
            self.count()
            self.changed.publish(None)
            self.journal.embed_in_background()

    def _report(self, error: ArxError) -> None:
        if str(error) != self._last_error:
            self._last_error = str(error)
            self._job.notify_error(error)

    # These are slow, so call them in a thread.

    def row_for(self, id: str, as_of: str | None = None) -> str:
        """Return the id under which the list shows an entry: its latest revision, or what a tombstone undid."""
        latest = self.journal.history(id, as_of=as_of)[-1]
        return next(iter(latest.reason_for), latest).id

    def graph(self, id: str, as_of: str | None) -> LineageGraph:
        """Return an entry's lineage. The last one is cached, since the cursor often moves within it."""
        key, cached = (self.token, as_of), self._graph
        if not cached or cached[0] != key or id not in cached[1].by_id:
            self._graph = cached = key, LineageGraph(self.journal.lineage(id, as_of=as_of))
        return cached[1]

    def details(self, id: str, as_of: str | None) -> Details:
        graph = self.graph(id, as_of)
        entry = graph.by_id[id]
        relations = []
        if entry.rests_on or entry.supports:
            grounds = self.journal.grounds(id, as_of=as_of)
            for label, tree in (("rests on", grounds.rests_on), ("supports", grounds.supports)):
                relations += [Relation(label, one.entry, one.depth - tree[0].depth, one.fallen) for one in tree]
        for kind in _FLAT_LINKS:
            others = entry.follow(kind)[:_MAX_LINKS_OF_A_KIND]
            if kind.startswith("mention"):
                # Leave out a mention of what the lineage, or a link of another kind, already shows.
                shown = graph.by_id.keys() | {one.entry.id for one in relations if not one.depth}
                others = [other for other in others if other.id not in shown]
            for one in others:
                is_fallen = kind == "amends" and one.has_fallen
                relations.append(Relation(kind.replace("_", " "), one, 0, is_fallen))
        return Details(entry, graph, relations)


class Relation(NamedTuple):
    """A row of the grounds pane."""

    label: str
    entry: Entry
    depth: int
    fallen: bool


class Details(NamedTuple):
    """All that the page, the lineage and the grounds show of one entry."""

    entry: Entry
    graph: LineageGraph
    relations: Sequence[Relation]

    @property
    def versions(self) -> list[Entry]:
        """Oldest first."""
        return self.graph.with_bodies(self.entry.versions)

    @property
    def tombstones(self) -> list[Entry]:
        """Those that undid the entry, each in its latest wording."""
        reversers = (new for new in self.entry.follow("reversed_by") if new.type == "tombstone")
        return self.graph.with_bodies(list(dict.fromkeys(map(self.graph.folded.shown_for, reversers))))


class LineageGraph:
    """A lineage as the screen shows it, where an entry and its revisions share one row."""

    def __init__(self, lineage: Lineage) -> None:
        self.by_id = {entry.id: entry for entry in lineage.entries}
        self.forks = {fork.entry.id: fork for fork in lineage.forks}
        self.folded = Folded(lineage.entries)
        self.rows = self.folded.entries
        self.gutters = gutters(self.rows, self.folded.before, self.folded.after)
        self._row_numbers = {entry.id: row for row, entry in enumerate(self.rows)}

    def row_of(self, entry: Entry) -> int:
        """Return the number of an entry's row, or -1 if it is not in this lineage."""
        return self._row_numbers.get(self.folded.shown_for(entry).id, -1)

    def with_bodies(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return these entries as the lineage has read them. A linked entry's own body would wait for the cache."""
        return [self.by_id[entry.id] for entry in entries]

    def fork_around(self, entry: Entry) -> Fork | None:
        """Return the open fork at this entry, or else the latest fork that it is an end of."""
        ending_here = (fork for fork in self.forks.values() if any(end.id == entry.id for end in fork.ends))
        return self.forks.get(entry.id) or next(ending_here, None)
