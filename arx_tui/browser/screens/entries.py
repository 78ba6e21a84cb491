"""The keys that act on an entry, which the main view and the inbox share."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Sequence

from arx_engine import RESOLVABLE, ArxError, Entry
from arx_tui.browser import keys, terminal
from arx_tui.browser.inbox import Item
from arx_tui.browser.keys import Key, key
from arx_tui.browser.replies import replies
from arx_tui.browser.screens.base import View
from arx_tui.browser.text import quoted
from arx_tui.browser.widgets.dialogs import flow

# These writes act on all the marked entries. The others act on the entry on the page.
_WRITES_ON_MARKED = ("propose", "supersede", "reverse", "resolve")


class ViewOfEntries(View):
    """The list and the inbox, in which the page is mostly an entry's."""

    KEYS = (*View.KEYS, *keys.ANSWERS, *keys.ON_AN_ENTRY, *keys.JOURNAL, *keys.SPARE_ANYWHERE)

    async def items_to_answer(self) -> Sequence[Item]:
        raise NotImplementedError

    async def entry_on_page(self) -> Entry | None:
        await self.entries.finished()
        if self.pane is self.entries:
            return self.entries.subject
        await self.detail.catch_up()
        return self.detail.previewed or self.entries.subject

    async def chosen_entries(self) -> list[Entry]:
        """Return the marked entries, or else the one on the page."""
        if self.entries.marked:
            return [item for item in self.entries.marked.values() if isinstance(item, Entry)]
        entry = await self.entry_on_page()
        return [entry] if entry else []

    # Writing

    @flow
    async def action_answer(self, yes: bool) -> None:
        self.require_present()
        items = await self.items_to_answer()
        if items and await self.flows.answer(items, yes):
            self.entries.clear_marks()

    @flow
    async def action_still_holds(self) -> None:
        self.require_present()
        await self.flows.still_holds(*(entry.id for entry in await self.chosen_entries()))
        self.entries.clear_marks()

    @flow
    async def action_write(self, name: str) -> None:
        """Run the method of `Flows` with this name on the marked entries, or on the entry on the page."""
        entries = await self.chosen_entries() if name in _WRITES_ON_MARKED else [await self.entry_on_page()]
        ids = [entry.id for entry in entries if entry]
        if ids or (name == "propose" and not self.entries.count):
            self.require_present()
            await self.finish_write(getattr(self.flows, name)(*ids))

    @flow
    async def action_on_journal(self, name: str) -> None:
        """Run the method of `Flows` with this name, which records no entry."""
        self.require_present()
        await getattr(self.flows, name)()
        await self.watched.catch_up()

    def keys_for_answering(self, items: Sequence[Item]) -> list[Key]:
        """Name the two keys by what they would do to these items."""
        offered = []
        for name, each in zip(("accept", "dismiss"), zip(*map(replies, items), strict=True), strict=False):
            if labels := {reply.label for reply in each if reply}:
                label = name if len(labels) > 1 else labels.pop()
                offered.append(key(name, f"{label} {len(items):,}" if self.entries.marked else label))
        return offered

    def keys_for_writing(self) -> list[Key]:
        """Return the other writes that suit the entry on the page, the most useful first."""
        details = self.detail.shown
        if not (details and details.entry.home.is_writable):
            return []
        entry = details.entry
        if any(now.type == "tombstone" for now in entry.current):
            return [key("reinstate")]
        if not entry.active:
            return []
        revising = key("edit_source") if entry.source and not entry.journal else key("revise")
        if entry.type == "proposal":
            return [revising]
        return [revising, key("resolve") if entry.type in RESOLVABLE else key("supersede")]

    # Reading

    @flow
    async def action_files(self) -> None:
        self.require_present()
        if entry := await self.entry_on_page():
            if not (entry.paths or entry.rule_texts):
                advice = f"In the code ({keys.shown('code')}), {keys.shown('add')} attaches a path."
                raise ArxError(f"{quoted(entry)} governs no files. {advice}")
            await self.shared.show_code(entry=entry)

    def action_as_typed(self) -> None:
        self.detail.toggle_as_typed()

    @flow
    async def action_difference(self) -> None:
        from arx_tui.browser.screens.difference import Difference

        entry = await self.entry_on_page()
        if not entry:
            return
        details = await to_thread(self.watched.details, entry.id, self.entries.as_of)
        versions = [version for version in details.versions if version.place <= details.entry.place]
        pairs = [(old, new) for new in reversed(versions) for old in details.graph.with_bodies(new.before)]
        if pairs:
            await self.runner.ask(Difference(pairs))
        else:
            self.notify("This entry has no earlier version or predecessor to compare it with.")

    @flow
    async def action_copy_id(self) -> None:
        if entry := await self.entry_on_page():
            terminal.copy(self.app, entry.id, f"the id of {quoted(entry)}")

    @flow
    async def action_copy(self) -> None:
        if entry := await self.entry_on_page():
            terminal.copy(self.app, await to_thread(self.journal.markdown, entry.id), "the entry as markdown")
