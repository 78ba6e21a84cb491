"""The main screen: the query, the list, and the panes about the entry under the cursor.

Jumps, filters and time travel all work by changing the visible query and the cursor, so there is no other state
to fall out of step.
"""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.widgets import Static

from arx_engine import (
    ArxError,
    Entry,
    InvalidInputError,
    UnknownEntryError,
    filter_values,
    with_filter,
)
from arx_tui.browser import keys
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.inbox import Item, key_of
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.journal import LineageGraph
from arx_tui.browser.keys import Key, key
from arx_tui.browser.loader import rows_of
from arx_tui.browser.screens.base import Shared
from arx_tui.browser.screens.entries import ViewOfEntries
from arx_tui.browser.text import local, long_date, named, quoted, sentence, styled
from arx_tui.browser.widgets import pages
from arx_tui.browser.widgets.dialogs import Choice, Finder, Option, Question, flow
from arx_tui.browser.widgets.search import EntryList, SearchBox, filter_value

if TYPE_CHECKING:
    from arx_engine import Overview

_POLL_SECONDS = 0.15
_ACTIONS_WHILE_TYPING = ("move", "page", "result", "open", "back_out", "change_pane", "switch_theme", "leave")
_QUERY_SYNTAX = '"phrase"  -word  type:  is:  scope:  path:  since:'
_LAST_KEYS = (key("help"), key("quit"))
_OFFERED_IN_THE_PAST = (key("earlier_day"), key("later_day"), key("back_out", "now"))


class MainScreen(ViewOfEntries):
    KEYS = (*ViewOfEntries.KEYS, *keys.FINDING, *keys.HISTORY, *keys.TYPING, *keys.SPARE_IN_THE_LIST)

    is_first = True
    entries: EntryList

    def __init__(self, shared: Shared, path: str | None) -> None:
        """With a `path`, the browser opens on the code there."""
        self.box = SearchBox(shared.watched)
        self._prompt = Static(styled(f" {next(iter(key('search').shown), '')} "), id="prompt")
        self._notes = Static(id="notes")
        super().__init__(shared, EntryList(shared.watched), Horizontal(self._prompt, self.box, self._notes, id="query"))
        self._first_path = path
        self._shown_notes: tuple[str, ...] = ()
        self._count_job = LatestJob(self)
        self._counted_for: tuple[str, str | None] | None = None
        self._polling = False
        self._last_read: str | None = None
        self._jumped_from: list[tuple[str, str]] = []
        """The query and the entry from which each jump was made."""

    # Starting, and watching the journal

    def on_mount(self) -> None:
        self.set_focus(self.entries)
        self.watched.changed.subscribe(self, lambda _: self._journal_changed(), immediate=True)
        self.shared.inbox.changed.subscribe(self, lambda _: self.show_keys(), immediate=True)
        self.set_interval(_POLL_SECONDS, self._tick)
        if self.watched.loader.first_rows:
            self._show_first_rows()
        else:
            self._count_job.run(self.watched.loader.wait, lambda _: self._show_first_rows())

    def _show_first_rows(self) -> None:
        if first_rows := self.watched.loader.first_rows:
            self.watched.token, results = first_rows
            self.entries.show_first_rows(results)
        self.call_after_refresh(self._start)

    @flow
    async def _start(self) -> None:
        """Do all that can wait until the first rows are painted. A journal with no entries opens on the inbox."""
        self._polling = True
        self.on_rows_moved()
        self.watched.poll()
        self.watched.count()
        if self._first_path is not None:
            await self.shared.show_code(self._first_path, first=True)
        elif self.watched.loader.first_rows and not self.entries.count:
            await self.shared.show_inbox(first=True)
        if draft := DraftFile.find_abandoned(self.journal.root):
            self.require_present()
            if written := await self.flows.reopen(draft):
                await self.shared.show_entry(written[-1].id)

    def _tick(self) -> None:
        if self._polling:
            self.watched.poll()
        elif self.watched.loader.progress is not None:
            self.status.refresh()

    def _journal_changed(self) -> None:
        if self.is_current or self.entries.cursor or self.box.value:
            self.entries.reload()
        else:
            self.entries.search("")  # Back from another view, the user finds the newest entry under the cursor.
        if not self.shared.writes.busy:  # The last of them reloads it.
            self.shared.inbox.reload()

    # Following the cursor

    def on_descendant_focus(self) -> None:
        self._prompt.set_class(self.focused is self.box, "-focused")

    def on_input_changed(self) -> None:
        self._search_as_typed()
        self.show_keys()

    def on_rows_moved(self) -> None:
        if not self._polling:
            return  # No other work may delay the painting of the first rows.
        if self._shown_notes != self.entries.notes:
            self._shown_notes = self.entries.notes
            self._notes.update(styled(" · ".join(map(sentence, self._shown_notes))))
        if entry := self.entries.selected:
            if entry.id != self._last_read and entry.id in self.watched.unseen:
                self.watched.mark_seen(entry.id)
                self.entries.refresh()
            self._last_read = entry.id
            self.detail.read(entry)
        elif not self.entries.count:
            is_new = not self.entries.shown_query.strip() and not self.box.value.strip()
            self.detail.show_other("", partial(pages.welcome_page, self.journal) if is_new else pages.blank_page)
        self._update_counts()

    def _update_counts(self) -> None:
        journal, as_of = self.journal, self.entries.as_of

        def show(counts: tuple[int, Overview]) -> None:
            self.entries.journal_total, overview = counts
            self.entries.retitle()
            self.status.show_past(self.entries.typed_as_of, overview)

        def count() -> tuple[int, Overview]:
            return rows_of(journal, "", limit=1, as_of=as_of).total, journal.overview(as_of=as_of)

        if self.watched.token and self._counted_for != (self.watched.token, as_of):
            self._counted_for = self.watched.token, as_of
            self._count_job.run(count, show)

    async def show_written(self, entries: Sequence[Entry]) -> None:
        entry = (entries[-1].effects.restored or entries)[-1]
        await self.jump(entry.id, remember=False)
        self.focus_pane(self.entries)

    # Answering

    def _waiting_as(self, entry: Entry, graph: LineageGraph) -> Item | None:
        """Return what an entry waits in the inbox as, if it does: itself, or a side of a fork."""
        if not entry.home.is_writable:
            return None
        if entry.unanswered or (entry.active and (entry.type == "proposal" or entry.in_doubt)):
            return entry
        return graph.fork_around(entry) or (entry if entry.id in self.shared.inbox.keys else None)

    async def items_to_answer(self) -> Sequence[Item]:
        items = []
        for entry in await self.chosen_entries():
            entry.require_writable()
            if self.shared.writes.is_answering(entry):
                raise ArxError(f"{quoted(entry)} has just been answered; {keys.shown('undo')} undoes that.")
            graph = await to_thread(self.watched.graph, entry.id, None)
            if (item := self._waiting_as(graph.by_id[entry.id], graph)) is None:
                raise ArxError(
                    f"{quoted(entry)} waits for no answer. The inbox ({keys.shown('review')}) has what does."
                )
            items.append(item)
        return list({key_of(item): item for item in items}.values())

    # Which keys apply

    def show_keys(self) -> None:
        if self.box.has_focus:
            completions = [one.partition(":")[2] or one for one in self.box.completions(self.box.value)]
            offered = [key("open", "to list"), key("back_out", "clear")]
            if completions:
                offered.append(key("next_pane", "complete"))
            self.key_bar.show(offered, note="  ".join(completions) or _QUERY_SYNTAX)
        elif self.entries.as_of:
            self.key_bar.show([*_OFFERED_IN_THE_PAST, *self._keys_for_moving(), *self._keys_for_reading()], _LAST_KEYS)
        else:
            self.key_bar.show(self._keys_for_list(), (*keys.VIEWS, *_LAST_KEYS))

    def _keys_for_list(self) -> list[Key]:
        if marked := list(self.entries.marked.values()):
            are_waiting = self.shared.inbox.keys.issuperset(self.entries.marked)
            writes = [key(name, f"{name} {len(marked):,}") for name in ("supersede", "reverse")]
            return [*(self.keys_for_answering(marked) if are_waiting else writes), key("back_out", "unmark")]
        details = self.detail.shown
        item = self._waiting_as(details.entry, details.graph) if details else None
        offered = [*self._keys_for_moving(), *self.keys_for_answering([] if item is None else [item])]
        offered += [key("next_unseen")] if self.watched.unseen else []
        offered += self.keys_for_writing() or self._keys_for_reading()
        offered += [key("files")] if details and (details.entry.paths or details.entry.rule_texts) else []
        return [*offered, key("add"), key("filter")]

    def _keys_for_moving(self) -> list[Key]:
        offered = [key("open", "go to")] if self.pane in (self.detail.lineage, self.detail.grounds) else []
        if self.has_class("-narrow"):
            offered.append(key("back_out", "list") if self.has_class("-reading") else key("open"))
        if self.pane is self.detail.page and len(self.detail.panes) > 1:
            offered.append(key("next_pane", str(self.detail.panes[1].id)))
        return offered + ([key("go_back")] if self._jumped_from else [])

    def _keys_for_reading(self) -> list[Key]:
        details = self.detail.shown
        if not details:
            return []
        applies = {
            "current": not details.entry.active,
            "difference": details.entry.predecessors,
            "follow_link": details.relations,
        }
        return [key(name) for name in applies if applies[name]]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.focused is self.box:
            return action in _ACTIONS_WHILE_TYPING
        if action == "result":
            return False
        return action != "step_day" or bool(self.entries.as_of)

    # Searching and filtering

    async def _search(self, query: str, select: str | None = None) -> None:
        self.box.set_query(query)
        self.entries.search(query, select)
        await self.entries.finished()

    def _search_as_typed(self) -> None:
        """Search once for each text. `Input.Changed` can arrive after the next key, whose move it must not undo."""
        if self.box.value != self.box.searched_for:
            self.box.searched_for = self.box.value
            self.entries.search(self.box.finished_query)

    async def _catch_up(self) -> None:
        """Wait for the list, since a quick typist is ahead of it."""
        if self.focused is self.box:
            self._search_as_typed()
            await self.entries.finished()

    async def _set_filter(self, name: str, value: str | None) -> None:
        await self._search(with_filter(self.box.value, name, value), self.entries.selected_id)

    @property
    def _only_as_of(self) -> str:
        """The query with everything taken out but its date."""
        return with_filter("", "as-of", self.entries.typed_as_of)

    def action_search(self) -> None:
        self.focus_pane(self.entries)
        self.set_focus(self.box)
        self.box.select_words()

    async def action_result(self, direction: int) -> None:
        await self._catch_up()
        self.entries.move(direction)

    async def action_move(self, lines: int) -> None:  # type: ignore[override]
        await self._catch_up()
        super().action_move(lines)

    async def action_page(self, direction: int) -> None:  # type: ignore[override]
        await self._catch_up()
        super().action_page(direction)

    def action_change_pane(self, direction: int) -> None:
        if self.focused is not self.box:
            super().action_change_pane(direction)
        elif not (direction > 0 and self.box.complete()):
            self.action_open()

    @flow
    async def action_open(self) -> None:
        if self.focused is self.box:
            self.focus_pane(self.entries)
            if self.box.value != self.entries.shown_query:
                await self._search(self.box.value)
        elif self.focused is self.detail.page:
            self.action_follow_link()
        elif self.focused not in (self.detail.lineage, self.detail.grounds):
            self.focus_pane(self.detail.page)
        elif entry := await self.entry_on_page():
            await self.jump(entry.id)

    @flow
    async def action_back_out(self) -> None:
        typing = self.focused is self.box
        backed_out = self.back_out()
        if self.box.value and (typing or not backed_out):
            # Leave the past only when nothing else is left of the query.
            has_more = with_filter(self.box.value, "as-of", None)
            await self._search(self._only_as_of if has_more else "", self.entries.selected_id)

    @flow
    async def action_only_holding(self) -> None:
        is_on = "holding" in filter_values(self.box.value.lower(), "is")
        await self._set_filter("is", None if is_on else "holding")

    @flow
    async def action_filter(self, typed: str) -> None:
        from arx_tui.browser.screens.filters import PICKED, picks

        overview = await to_thread(self.journal.overview, as_of=self.entries.as_of)
        options = list(picks(overview, self.box.value, self.entries.order))
        chosen = await self.runner.ask(Finder("Filter", options, typed=typed, slim=True))
        if chosen and chosen.name == "order":
            self.entries.order = chosen.value
            await self._search(self.box.value)
        elif chosen:
            query = self.box.value
            for name in [chosen.name] if chosen.name else PICKED:
                query = with_filter(query, name, chosen.value)
            await self._search(query, self.entries.selected_id)

    @flow
    async def action_match(self, direction: int) -> None:
        await self.detail.catch_up()
        await self.detail.page.finished()
        if not self.detail.page.go_to_match(direction):
            self.notify("Nothing in this entry matches the query.")

    # Jumping

    async def jump(self, id: str, *, remember: bool = True) -> None:
        """Put the cursor on an entry's row, dropping the query if that hides it."""
        query, entries = self.box.value, self.entries
        id = await to_thread(self.watched.row_for, id, entries.as_of)
        hits = await to_thread(rows_of, self.journal, entries.exact_query, limit=1, around=id)
        is_listed = any(hit.id == id for hit in hits)
        here = entries.selected_id
        if here and here != id and (remember or not is_listed):
            self._jumped_from.append((query, here))
        await self._search(entries.shown_query if is_listed else self._only_as_of, id)

    async def _jump_to_one_of(self, heading: str, entries: Sequence[Entry], if_none: str) -> None:
        if not entries:
            self.notify(if_none)
            return
        palette = self.entries.palette
        options = [(named(one, palette) + styled(f"  {long_date(one.decided)}", palette.muted), one) for one in entries]
        chosen = entries[0] if len(entries) == 1 else await self.runner.ask(Choice(heading, "", options))
        if chosen:
            await self.jump(chosen.id)

    @flow
    async def action_step(self, way: str) -> None:
        """Jump to one of the entry's "predecessors" or "successors"."""
        if entry := await self.entry_on_page():
            folded = (await to_thread(self.watched.graph, entry.id, self.entries.as_of)).folded
            others = folded.before(entry) if way == "predecessors" else folded.after(entry)
            await self._jump_to_one_of(way.capitalize(), others, f"This entry has no {way[:-1]}.")

    @flow
    async def action_current(self) -> None:
        if entry := await self.entry_on_page():
            if entry.active:
                self.notify("This entry is current.")
            elif all(entry in now.reason_for for now in entry.current) and entry.current:
                self.notify("This entry was undone, and nothing holds in its place.")
            else:
                await self._jump_to_one_of("Current entries", entry.current, "Nothing is current in its place.")

    @flow
    async def action_follow_link(self) -> None:
        entry = await self.entry_on_page()
        if not entry:
            return
        details = await to_thread(self.watched.details, entry.id, self.entries.as_of)
        direct = [relation for relation in details.relations if not relation.depth]
        options = [Option(named(one.entry, self.entries.palette), one.entry.id, one.label) for one in direct]
        if not options:
            self.notify("This entry has no grounds, and its body names no other entry.")
        elif len(options) == 1:
            await self.jump(options[0].value)
        elif id := await self.runner.ask(Finder("Links", options)):
            await self.jump(id)

    @flow
    async def action_go_back(self) -> None:
        if self._jumped_from:
            await self._search(*self._jumped_from.pop())

    @flow
    async def action_next_unseen(self) -> None:
        self.require_present()
        while self.watched.unseen:
            self.watched.mark_seen(id := next(reversed(self.watched.unseen)))
            with suppress(UnknownEntryError):  # It may have been deleted since.
                await self.jump(id)
                return
        self.notify("Nothing is new.")

    def action_forget_unseen(self) -> None:
        self.watched.mark_seen(*self.watched.unseen)
        self.entries.refresh()
        self.show_keys()

    # Time travel

    @flow
    async def action_time_travel(self) -> None:
        entry = self.entries.selected
        suggested = self.entries.typed_as_of or str(local(entry.decided if entry else self.journal.now()).date())
        question = "Show the journal as it stood at the end of this day. Leave it empty for the present."
        while (day := await self.runner.ask(Question("Time travel", question, suggested))) is not None:
            try:
                await to_thread(self.journal.overview, as_of=day)
            except InvalidInputError as error:
                question = f"{sentence(str(error).removeprefix('as-of: '))}."
                suggested = day
            else:
                await self._set_filter("as-of", day or None)
                return

    @flow
    async def action_step_day(self, direction: int) -> None:
        days = (await to_thread(self.journal.overview)).days
        reached = len((await to_thread(self.journal.overview, as_of=self.entries.as_of)).days)
        if 0 < reached + direction <= len(days):
            await self._search(with_filter(self.box.value, "as-of", str(days[reached + direction - 1])))
        elif direction < 0:
            self.notify("Nothing changed earlier.")
        else:
            self.notify(f"Nothing changed later; {keys.shown('back_out')} returns to now.")

    @flow
    async def action_add(self) -> None:
        self.require_present()
        await self.finish_write(self.flows.add(filter_value(self.box.value, "scope") or ""))
