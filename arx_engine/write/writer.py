"""A write from end to end: draft its records, see what would follow, and store them under the writers' lock."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arx_engine.areas import Follow, Moves
from arx_engine.entry import Entry, FullEntry
from arx_engine.errors import ArxError
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder
from arx_engine.text.dates import to_moment
from arx_engine.workspace import Workspace
from arx_engine.write.drafts import Drafter
from arx_engine.write.effects import assistant_warnings, effects_of
from arx_engine.write.files import as_file, create_with_free_id


class _Plan(NamedTuple):
    before: Snapshot
    drafter: Drafter
    entry: Entry


class Writer(NamedTuple):
    workspace: Workspace
    actor: str
    allow_stale: bool
    allow_secret: bool
    dry_run: bool
    try_rules: Callable[[Snapshot, Entry, Follow], Iterable[str]]
    """Says how the project stands with the rules of an entry that was saved."""

    def write(self, draft: Callable[[Drafter], None], *, needs_journal: bool = True) -> Entry:
        """Store what `draft` makes, and return the first new entry with its effects."""
        workspace = self.workspace
        plan_against = cache(partial(self._plan, draft))
        # With no link there is nothing to look up, so the size of the journal does not matter.
        nothing = None if needs_journal else Snapshot(workspace.homes(), [])

        def planned() -> _Plan:
            return plan_against(nothing) if nothing else workspace.index.read(plan_against)

        # Once before the lock, so that a refusal creates nothing and others do not wait for the scan.
        if needs_journal:
            workspace.index.refresh(thorough=True)
        plan = planned()
        if self.dry_run:
            return plan.entry
        home = plan.drafter.home
        folder = Folder.of(home)
        with workspace.writing(folder, catch_up=needs_journal):
            # And again if the journal has changed, so that two writers cannot both replace one entry unawares.
            before, drafter, entry = planned()
            stored = [before.as_stored(record, home) for record in drafter.records]
            created = [create_with_free_id(folder, record) for record in stored]
        ids = [record.id for record in created]
        if ids != [record.id for record in stored]:
            drafter.records = [record.having(id=id) for record, id in zip(drafter.records, ids, strict=True)]
            entry = self._outcome(before, drafter)
        notes = (*entry.effects.notes, *self._notes_on_project(before, entry))
        effects = entry.effects._replace(notes=notes, files=dict(as_file(folder, record) for record in created))
        if before.homes.all[1:]:
            where = f"recorded in the journal {home.name} ({folder.path})"
            effects = effects._replace(notes=(where, *effects.notes), folder=folder.path)
        return entry.having(effects=effects)

    def _notes_on_project(self, snapshot: Snapshot, entry: Entry) -> Iterator[str]:
        """Say which of an entry's paths match nothing, and how many places break its rules."""
        try:
            if entry.paths:
                from arx_engine.git.unmatched import notes_on_paths

                yield from notes_on_paths(Path(entry.home.root), entry, self._follow)
            if entry.rule_texts:
                yield from self.try_rules(snapshot, entry, self._follow)
        except ArxError as error:
            yield f"the entry is saved, but it could not be tried on the project: {error}"

    def _follow(self, entries: Iterable[Entry]) -> Moves:
        from arx_engine.git.moves import find_moves  # Most writes need no git.

        return find_moves(self.workspace, entries, afresh=True)

    def _plan(self, draft: Callable[[Drafter], None], before: Snapshot) -> _Plan:
        now = to_moment(self.workspace.clock())
        drafter = Drafter(
            before, self.actor, now, self._follow, allow_stale=self.allow_stale, allow_secret=self.allow_secret
        )
        draft(drafter)
        return _Plan(before, drafter, self._outcome(before, drafter))

    def _outcome(self, before: Snapshot, drafter: Drafter) -> Entry:
        records = drafter.records
        after = before.adding(records, drafter.home)
        first, *others = after.present(record.id for record in records)
        effects = effects_of(before, after, records, self._follow)
        warnings = assistant_warnings(
            before, [first, *others], effects.overturned, self._follow, refuse=self.workspace.propose_only
        )
        # Whatever a write adds to a tombstone is a revision that brings an entry back. A dismissal needs none.
        restored = others if first.type == "tombstone" else []
        if first.dismissed:
            restored = [entry for entry in after.present(old.id for old in before.inactive) if entry.is_open]
        effects = effects._replace(
            restorable=effects.restorable if first.record.reverses and not (others or first.dismissed) else (),
            restored=tuple(restored),
            notes=(*effects.notes, *drafter.notes, *warnings),
        )
        return FullEntry.of(first, effects=effects)
