"""A write from end to end: draft its records, see what would follow, and store them under the writers' lock."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from arx_engine.entry import Entry, Whole
from arx_engine.record import Record
from arx_engine.snapshot import Snapshot
from arx_engine.text.dates import to_moment
from arx_engine.workspace import Workspace
from arx_engine.write.drafts import Drafter
from arx_engine.write.effects import effects_of, overreach
from arx_engine.write.files import create_with_free_id


def write(
    workspace: Workspace,
    draft: Callable[[Drafter], None],
    *,
    has_links: bool,
    actor: str | None = None,
    allow_stale: bool = False,
    allow_secret: bool = False,
    dry_run: bool = False,
) -> Entry:
    """Store what `draft` makes, and return the first new entry with its effects."""
    writer = workspace.actor if actor is None else actor

    @cache
    def plan(before: Snapshot) -> tuple[Snapshot, Drafter, Entry]:
        now = to_moment(workspace.clock())
        drafter = Drafter(before, writer, now, allow_stale=allow_stale, allow_secret=allow_secret)
        draft(drafter)
        return before, drafter, _outcome(workspace, before, drafter.records, drafter.notes)

    # With no link there is nothing to look up, so the size of the journal does not matter.
    nothing = Snapshot(workspace.root, [])

    def planned() -> tuple[Snapshot, Drafter, Entry]:
        return workspace.index.read(plan) if has_links else plan(nothing)

    # Once before the lock, so that a refusal creates nothing and others do not wait for the scan.
    if has_links:
        workspace.index.refresh(thorough=True)
    before, drafter, entry = planned()
    if dry_run:
        return entry
    with workspace.writing(catch_up=has_links):
        # And again if the journal has changed, so that two writers cannot both replace one entry unawares.
        before, drafter, entry = planned()
        written = [create_with_free_id(workspace.folder, record) for record in drafter.records]
    return entry if written == drafter.records else _outcome(workspace, before, written, drafter.notes)


def _outcome(workspace: Workspace, before: Snapshot, records: Sequence[Record], notes: Sequence[str]) -> Entry:
    after = before.adding(records)
    first, *others = after.present(record.id for record in records)
    effects = effects_of(before, after, records)
    warnings = overreach(before, [first, *others], effects.overturned, refuse=workspace.propose_only)
    effects = effects._replace(
        restorable=effects.restorable if first.record.reverses and not others else (),
        # Whatever a write adds to a tombstone is a revision that brings an entry back.
        restored=tuple(others) if first.type == "tombstone" else (),
        notes=(*effects.notes, *notes, *warnings),
    )
    return Whole.of(first, effects=effects)
