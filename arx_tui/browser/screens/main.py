"""The main screen: the query, the list, and the panes about the entry under the cursor.

Jumps, filters and time travel all work by changing the visible query and the cursor, so there is no other state
to fall out of step.
"""

from __future__ import annotations

from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widgets import Static

from arx_engine import ORDERS, STATES, TYPES, Entry, InvalidInputError, UnknownEntryError, filter_values, with_filter
from arx_tui.browser import keys
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import Key, key
from arx_tui.browser.screens.base import EntryScreen
from arx_tui.browser.text import local, long_date, named, sentence, styled
from arx_tui.browser.widgets.bars import StatusBar, Welcome
from arx_tui.browser.widgets.details import EntryView
from arx_tui.browser.widgets.dialogs import Choice, Finder, FlowRunner, Option, Question, flow
from arx_tui.browser.widgets.search import ORDER_NAMES, EntryList, SearchBox, filter_value

if TYPE_CHECKING:
    from arx_engine import Overview

_POLL_SECONDS = 0.15
_ACTIONS_WHILE_TYPING = ("move", "page", "result", "open", "back_out", "change_pane", "switch_theme", "leave")
_QUERY_SYNTAX = '"phrase"  -word  type:  is:  scope:  path:  since:'
_OFFERED_ALWAYS = (key("help"), key("quit"))
_OFFERED_IN_THE_PAST = (key("earlier_day"), key("later_day"), key("back_out", "now"))
_OFFERED_IN_THE_PRESENT = (
    *map(key, ("add", "review", "propose")),
    *map(key, ("only_holding", "pick_scope", "time_travel", "search", "pick_order")),
    *map(key, ("resume", "compact")),
)


class MainScreen(EntryScreen):
    KEYS = tuple(dict.fromkeys((*EntryScreen.KEYS, *keys.FINDING, *keys.HISTORY, *keys.JOURNAL, *keys.TYPING)))

    entries: EntryList

    def __init__(self, watched: WatchedJournal, runner: FlowRunner) -> None:
        super().__init__(watched, runner, EntryList(watched))
        self.box = SearchBox()
        self.status = StatusBar(watched)
        self._prompt = Static(styled(f" {next(iter(key('search').shown), '')} "), id="prompt")
        self._notes = Static(id="notes")
        self._shown_notes: tuple[str, ...] = ()
        self._count_job = LatestJob(self)
        self._counted_for: tuple[str, str | None] | None = None
        self._polling = False
        self._progress: float | None = None
        self._last_read: str | None = None
        self._jumped_from: list[tuple[str, str]] = []
        """The query and the entry from which each jump was made."""

    def compose(self) -> ComposeResult:
        yield self.status
        yield Horizontal(self._prompt, self.box, self._notes, id="query")
        yield Container(self.entries, self.detail, id="panes")
        yield Welcome(self.journal)
        yield self.key_bar

    # Starting, and watching the journal

    def on_mount(self) -> None:
        self.set_focus(self.entries)
        self.watched.changed.subscribe(self, self._journal_changed, immediate=True)
        self.set_interval(_POLL_SECONDS, self._tick)
        if self.watched.loader.first_rows:
            self._show_first_rows()
        else:
            self._count_job.run(self.watched.loader.wait, lambda _: self._show_first_rows())

    def _show_first_rows(self) -> None:
        if first_rows := self.watched.loader.first_rows:
            self.watched.token, results = first_rows
            self.entries.show_first_rows(results)
        self.call_after_refresh(self._start_polling)

    def _start_polling(self) -> None:
        self._polling = True
        self.on_rows_moved()
        self.watched.poll()
        if draft := DraftFile.find_abandoned(self.journal.root):
            self._reopen_form(draft)

    @flow
    async def _reopen_form(self, draft: DraftFile) -> None:
        self.require_present()
        await self.finish_write(self.flows.reopen(draft))

    def _tick(self) -> None:
        if self._polling:
            self.watched.poll()
        if self._progress != self.watched.loader.progress:
            self._progress = self.watched.loader.progress
            self.status.refresh()

    def _journal_changed(self, _: None) -> None:
        self.entries.reload()
        self.status.refresh()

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
                del self.watched.unseen[entry.id]
                self.status.refresh()
                self.entries.refresh()
            self._last_read = entry.id
            self.detail.read(entry)
        elif not self.entries.count:
            self.detail.show_text("Entry", Text())
        self._update_counts()

    def _update_counts(self) -> None:
        journal, as_of = self.journal, self.entries.as_of

        def count() -> tuple[Overview, Overview, int]:
            return journal.overview(), journal.overview(as_of=as_of), len(journal.problems())

        def show(counts: tuple[Overview, Overview, int]) -> None:
            now, then, problems = counts
            self.box.overview = now
            self.entries.journal_total = then.total - then.revisions
            self.entries.retitle()
            self.status.show(then, problems, self.entries.typed_as_of)
            self.set_class(not now.total, "-empty")
            self.query_one(Welcome).show(problems)
            self.show_keys()

        if self.watched.token and self._counted_for != (self.watched.token, as_of):
            self._counted_for = self.watched.token, as_of
            self._count_job.run(count, show)

    async def show_written(self, entries: Sequence[Entry]) -> None:
        entry = (entries[-1].effects.restored or entries)[-1]
        self.remove_class("-empty")
        await self._jump(entry.id, remember=False)
        self.focus_pane(self.entries)

    # Which keys apply

    def show_keys(self) -> None:
        if self.box.has_focus:
            completions = [one.partition(":")[2] or one for one in self.box.completions(self.box.value)]
            offered = [key("open", "to list"), key("back_out", "clear")]
            if completions:
                offered.append(key("next_pane", "complete"))
            self.key_bar.show(offered, note="  ".join(completions) or _QUERY_SYNTAX)
        elif self.has_class("-empty"):
            self.key_bar.show([key("add"), key("checkpoint")], _OFFERED_ALWAYS)
        else:
            self.key_bar.show(self._keys_for_list(), _OFFERED_ALWAYS)

    def _keys_for_list(self) -> list[Key]:
        offered = self.keys_for_marked()
        if self.pane in (self.detail.lineage, self.detail.grounds):
            offered.append(key("open", "go to"))
        if self.has_class("-narrow"):
            offered.append(key("back_out", "list") if self.has_class("-reading") else key("open"))
        if self.pane is self.detail.page and len(self.detail.panes) > 1:
            offered.append(key("next_pane", str(self.detail.panes[1].id)))
        if self.watched.unseen and not self.entries.as_of:
            offered.append(key("next_unseen"))
        if self._jumped_from:
            offered.append(key("go_back"))
        if self.entries.as_of:
            return [*_OFFERED_IN_THE_PAST, *offered, *self._keys_for_reading(), key("search")]
        return [*offered, *self.keys_for_writing(), *self._keys_for_reading(), *_OFFERED_IN_THE_PRESENT]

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
        if action in ("time_travel", "pick_scope", "pick_order", "only_holding", "cycle"):
            return not self.has_class("-empty")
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
        if not self.has_class("-empty"):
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
            await self._jump(entry.id)

    @flow
    async def action_back_out(self) -> None:
        typing = self.focused is self.box
        backed_out = self.back_out()
        if self.box.value and (typing or not backed_out):
            # Leave the past only when nothing else is left of the query.
            has_more = with_filter(self.box.value, "as-of", None)
            await self._search(self._only_as_of if has_more else "", self.entries.selected_id)

    @flow
    async def action_cycle(self, name: str) -> None:
        values = [*(STATES if name == "state" else TYPES), None]
        now = filter_value(self.box.value.lower(), name)
        await self._set_filter(name, values[(values.index(now) + 1) % len(values) if now in values else 0])

    @flow
    async def action_only_holding(self) -> None:
        is_on = "holding" in filter_values(self.box.value.lower(), "is")
        await self._set_filter("is", None if is_on else "holding")

    @flow
    async def action_pick_scope(self) -> None:
        overview = await to_thread(self.journal.overview, as_of=self.entries.as_of)
        counts: Counter[str] = Counter()
        for scope, count in overview.scopes.items():
            # A scope's filter takes in the scopes beneath it.
            parts = scope.split("/")
            counts.update({"/".join(parts[:length]): count for length in range(1, len(parts) + 1)})
        options = [Option("All scopes", "", f"{overview.total - overview.revisions:,}")]
        options += [Option(scope, scope, f"{counts[scope]:,}") for scope in sorted(counts, key=str.casefold) if scope]
        # Start at this entry's scope, or at "All scopes" if the list is filtered by one already.
        entry = self.entries.selected
        start_at = entry.scope if entry and not filter_values(self.box.value, "scope") else ""
        chosen = await self.runner.ask(Finder("Scope", options, start_at=start_at, slim=True))
        if chosen is not None:
            await self._set_filter("scope", chosen or None)

    @flow
    async def action_pick_order(self) -> None:
        options = [("Best match first; with no words, newest", "")]
        options += [(ORDER_NAMES[order].capitalize(), order) for order in ORDERS]
        chosen = await self.runner.ask(Choice("Order", "", options))
        if chosen is not None:
            self.entries.order = chosen or None
            await self._search(self.box.value)

    @flow
    async def action_match(self, direction: int) -> None:
        await self.detail.catch_up()
        await self.detail.page.finished()
        if not self.detail.page.go_to_match(direction):
            self.notify("Nothing in this entry matches the query.")

    # Jumping

    async def _jump(self, id: str, *, remember: bool = True) -> None:
        """Put the cursor on an entry's latest revision, dropping the query if that hides it."""
        query, entries = self.box.value, self.entries
        id = (await to_thread(self.journal.history, id, as_of=entries.as_of))[-1].id
        hits = await to_thread(self.journal.search, entries.exact_query, limit=1, around=id, snippets=False)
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
            await self._jump(chosen.id)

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
            await self._jump(options[0].value)
        elif id := await self.runner.ask(Finder("Links", options)):
            await self._jump(id)

    @flow
    async def on_entry_view_followed(self, event: EntryView.Followed) -> None:
        await self._jump(event.id)

    @flow
    async def action_go_back(self) -> None:
        if self._jumped_from:
            await self._search(*self._jumped_from.pop())

    @flow
    async def action_next_unseen(self) -> None:
        self.require_present()
        while self.watched.unseen:
            id, _ = self.watched.unseen.popitem()
            self.status.refresh()
            with suppress(UnknownEntryError):  # It may have been deleted since.
                await self._jump(id)
                return
        self.notify("Nothing is new.")

    def action_forget_unseen(self) -> None:
        self.watched.unseen.clear()
        self.status.refresh()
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

    # The whole journal

    @flow
    async def action_add(self) -> None:
        self.require_present()
        await self.finish_write(self.flows.add(filter_value(self.box.value, "scope") or ""))

    @flow
    async def action_review(self) -> None:
        from arx_tui.browser.screens.review import ReviewScreen

        self.require_present()
        review = ReviewScreen(self.watched, self.runner, self._jump)
        await self.app.push_screen(review)
        await review.entries.finished()
        await self.watched.catch_up()

    @flow
    async def action_on_journal(self, name: str) -> None:
        """Run the method of `Flows` with this name, which records no entry."""
        self.require_present()
        await getattr(self.flows, name)()
        await self.watched.catch_up()

    def action_leave(self) -> None:
        self.app.exit()
