"""A write from end to end: draft its records, see what would follow, and store them under the writers' lock."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from arx_engine.entry import Entry, FullEntry
from arx_engine.record import Record
from arx_engine.snapshot import Snapshot
from arx_engine.text.dates import to_moment
from arx_engine.workspace import Workspace
from arx_engine.write.drafts import Drafter
from arx_engine.write.effects import assistant_warnings, effects_of
from arx_engine.write.files import create_with_free_id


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

    def write(self, draft: Callable[[Drafter], None], *, has_links: bool = True) -> Entry:
        """Store what `draft` makes, and return the first new entry with its effects."""
        workspace = self.workspace
        plan_against = cache(partial(self._plan, draft))
        # With no link there is nothing to look up, so the size of the journal does not matter.
        nothing = Snapshot(workspace.root, [])

        def planned() -> _Plan:
            return workspace.index.read(plan_against) if has_links else plan_against(nothing)

        # Once before the lock, so that a refusal creates nothing and others do not wait for the scan.
        if has_links:
            workspace.index.refresh(thorough=True)
        plan = planned()
        if self.dry_run:
            return plan.entry
        with workspace.writing(catch_up=has_links):
            # And again if the journal has changed, so that two writers cannot both replace one entry unawares.
            before, drafter, entry = planned()
            written = [create_with_free_id(workspace.folder, record) for record in drafter.records]
        return entry if written == drafter.records else self._outcome(before, written, drafter.notes)

    def _plan(self, draft: Callable[[Drafter], None], before: Snapshot) -> _Plan:
        now = to_moment(self.workspace.clock())
        drafter = Drafter(before, self.actor, now, allow_stale=self.allow_stale, allow_secret=self.allow_secret)
        draft(drafter)
        return _Plan(before, drafter, self._outcome(before, drafter.records, drafter.notes))

    def _outcome(self, before: Snapshot, records: Sequence[Record], notes: Sequence[str]) -> Entry:
        after = before.adding(records)
        first, *others = after.present(record.id for record in records)
        effects = effects_of(before, after, records)
        warnings = assistant_warnings(before, [first, *others], effects.overturned, refuse=self.workspace.propose_only)
        effects = effects._replace(
            restorable=effects.restorable if first.record.reverses and not others else (),
            # Whatever a write adds to a tombstone is a revision that brings an entry back.
            restored=tuple(others) if first.type == "tombstone" else (),
            notes=(*effects.notes, *notes, *warnings),
        )
        return FullEntry.of(first, effects=effects)
