"""A write from end to end: drafted and checked under the writers' lock, stored, and read back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from arx_engine.entry import Effects, Entry
from arx_engine.fields import LIST_KEYS, RELATION_KEYS
from arx_engine.record import Record
from arx_engine.text.dates import to_moment, to_timestamp
from arx_engine.write.files import checked, create_with_free_id
from arx_engine.write.request import Given, with_given
from arx_engine.write.secrecy import refuse_secrets, with_allowance

if TYPE_CHECKING:
    from arx_engine.cache.view import View
    from arx_engine.workspace import Workspace
    from arx_engine.write.drafting import Drafter


class Writer:
    def __init__(
        self,
        workspace: Workspace,
        actor: str | None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> None:
        self._workspace = workspace
        self._actor = workspace.actor if actor is None else actor
        self._allow_stale = allow_stale
        self._allow_secret = allow_secret
        self._dry_run = dry_run

    def add(self, given: Given, supersedes: list[str], reverses: list[str]) -> Entry:
        workspace = self._workspace
        refuse_secrets(given.all_texts(), self._actor, allowed=self._allow_secret)
        blank = Record("", "", self._actor, to_moment(workspace.clock()), "")
        record = checked(
            workspace.root, with_allowance(with_given(blank, given), self._actor, allowed=self._allow_secret)
        )
        has_links = supersedes or reverses or any(map(given.lists.get, RELATION_KEYS))
        if has_links or self._dry_run or (record.forbids and workspace.propose_only):
            return self.write(lambda drafter: drafter.add(given, supersedes, reverses))
        # With no link there is nothing to look up, so the size of the journal does not matter.
        with workspace.writing(catch_up=False):
            return _as_entry(create_with_free_id(workspace.folder, record))

    def write(self, draft: Callable[[Drafter], None]) -> Entry:
        workspace, index = self._workspace, self._workspace.index
        if self._dry_run:
            drafts, effects = workspace.read(lambda view: self._drafted(view, draft))
            return replace(
                _as_entry(drafts[0]), effects=effects._replace(restored=tuple(map(_as_entry, _restored(drafts))))
            )
        # Once before the lock, so that a refusal creates nothing and others do not wait for the scan;
        # and again under it, so that two writers cannot both replace one entry unawares.
        index.refresh(thorough=True)
        index.read(lambda view: self._drafted(view, draft))
        with workspace.writing():
            drafts, effects = index.read(lambda view: self._drafted(view, draft))
            written = [create_with_free_id(workspace.folder, record) for record in drafts]
        index.catch_up()
        return index.read(lambda view: _read_back(view, written, effects))

    def _drafted(self, view: View, draft: Callable[[Drafter], None]) -> tuple[list[Record], Effects]:
        from arx_engine.write import linking
        from arx_engine.write.drafting import Drafter
        from arx_engine.write.effects import effects_of

        workspace, now = self._workspace, to_moment(self._workspace.clock())
        drafter = Drafter(view, self._actor, now, allow_stale=self._allow_stale, allow_secret=self._allow_secret)
        draft(drafter)
        records = drafter.records
        for record in records:
            linking.refuse_unfit_ends(view, record)
        effects = effects_of(view, records)
        overreach = linking.overreach(view, records, effects.overturned, propose_only=workspace.propose_only)
        return records, effects._replace(
            restorable=effects.restorable if records[0].reverses and len(records) == 1 else (),
            notes=(*effects.notes, *drafter.notes, *overreach),
        )


def _restored(records: list[Record]) -> list[Record]:
    """Whatever a write adds to a tombstone is a revision that brings an entry back."""
    return records[1:] if records[0].type == "tombstone" else []


def _read_back(view: View, written: list[Record], effects: Effects) -> Entry:
    """The first entry of a write, with the others that it touched as they now stand."""
    from arx_engine.write.linking import present_numbers

    def read(record: Record) -> Entry:
        # Git may have taken a file away already.
        return view.entry(number) if (number := view.number(record.id)) else _as_entry(record)

    first, restored = read(written[0]), tuple(read(record).current[0] for record in _restored(written))
    doubted = view.summaries(present_numbers(view, (entry.id for entry in effects.put_in_doubt)))
    return replace(first, effects=effects._replace(restored=restored, put_in_doubt=tuple(doubted)))


def _as_entry(record: Record) -> Entry:
    """What a record that was just written reads as, without the cost of asking the index."""
    summary = record.summary("active")
    lists: dict[str, Any] = {key: tuple(getattr(record, key)) for key in LIST_KEYS}
    return Entry(
        **vars(summary),
        **lists,
        body=record.body,
        timestamp=to_timestamp(record.moment),
        current=(summary,),
        split=record.split,
        extra=record.extra or {},
    )
