"""The review: everything that needs a person, with the keys to deal with it."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Awaitable, Callable, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from arx_engine import Entry, Fork, Journal, Problem, Review, counted, one_line
from arx_tui.browser import keys, standing, terminal
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import key
from arx_tui.browser.screens.base import EntryScreen
from arx_tui.browser.text import Label, fitted, labelled_title, named, styled
from arx_tui.browser.widgets.details import EntryView
from arx_tui.browser.widgets.dialogs import FlowRunner, flow
from arx_tui.browser.widgets.pane import EntryRows

Item = Fork | Entry | Problem

_NOTHING_TO_REVIEW = (
    "Nothing needs a person: no forks, doubts, open proposals, blockers or problems,"
    " no moved files, nothing old or due, and nothing from assistants to answer."
)


class ReviewList(EntryRows):
    when_empty = _NOTHING_TO_REVIEW

    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal
        self._now = journal.now()
        self._rows: list[Item | None] = []
        """None stands for a heading."""
        self._headings: list[str] = []
        """The heading of each row's section."""
        self._review: Review | None = None

    @property
    def item(self) -> Item | None:
        return self._rows[self.cursor] if self._rows else None

    @property
    def selected(self) -> Entry | None:
        return self.item if isinstance(self.item, Entry) else None

    @property
    def subject(self) -> Entry | None:
        return self.item.entry if isinstance(self.item, Fork) else self.selected

    @property
    def reason(self) -> str | None:
        """Why the entry under the cursor is here, where its page does not say."""
        return "\n".join(self._review.reasons(self.selected)) if self._review and self.selected else None

    @property
    def heading(self) -> str:
        return f"Review · {sum(row is not None for row in self._rows):,}"

    def reload(self) -> None:
        self.job.run(self._journal.review, self._show)

    def _show(self, review: Review) -> None:
        before = self.item
        self._review, self._rows, self._headings = review, [], []
        for section, items in review.sections():
            self._rows += [None, *items]
            self._headings += [section.heading] * (len(items) + 1)
        # When an item has been dealt with, the next one takes its place under the cursor.
        cursor = min(self.cursor, len(self._rows) - 1)
        if before is not None and before in self._rows:
            cursor = self._rows.index(before)
        if self._rows and self._rows[cursor] is None:
            cursor += 1
        self.set_rows(len(self._rows), cursor)
        self.moved()

    def move_to(self, index: int) -> None:
        index = max(1, min(index, self.count - 1))
        if self._rows and self._rows[index] is None:
            index += 1 if index > self.cursor else -1
        super().move_to(index)

    def row(self, index: int, width: int) -> Text:
        item, heading, palette = self._rows[index], self._headings[index], self.frame.palette
        if item is None:
            return fitted(styled(heading, palette.key), width)
        left = Text(" ") + self.mark_of(item if isinstance(item, Entry) else None)
        right = Text(" ")
        if isinstance(item, Problem):
            style = palette.bad if item.severity == "error" else palette.caution
            name = Text.assemble(("! ", style), styled(item.path.rpartition("/")[2]))
            labels = [Label(item.kind, style, item.kind)]
        elif isinstance(item, Fork):
            name = named(item.entry, palette)
            labels = [Label(f"{len(item.ends)} current", palette.fork)]
        else:
            name = named(item, palette)
            days = (self._now - item.date).days
            right = styled(f" {counted(days, 'day') if days > 0 else 'today':>8} ", palette.muted)
            # A label need not repeat its section's heading.
            labels = standing.list_labels(item, width, palette)
            labels = [label for label in labels if label.words.lstrip("! ") not in heading.lower()]
            labels = standing.with_assistant_label(labels, item, palette)
        return Text.assemble(left, labelled_title(name, labels, width - left.cell_len - right.cell_len), right)


class ReviewScreen(EntryScreen):
    KEYS = (*EntryScreen.KEYS, *keys.REVIEW, key("review", "close", runs="leave"))

    entries: ReviewList

    def __init__(self, watched: WatchedJournal, runner: FlowRunner, jump: Callable[[str], Awaitable[None]]) -> None:
        """`jump` puts the main screen's cursor on an entry."""
        super().__init__(watched, runner, ReviewList(watched.journal))
        self._jump = jump

    def compose(self) -> ComposeResult:
        yield Container(self.entries, self.detail, id="panes")
        yield self.key_bar

    def on_mount(self) -> None:
        self.set_focus(self.entries)
        self.watched.changed.subscribe(self, lambda _: self.entries.reload(), immediate=True)
        self.entries.reload()

    async def show_written(self, entries: Sequence[Entry]) -> None:
        what = f"“{one_line(entries[0].title[:80])}”" if len(entries) == 1 else f"{len(entries):,} entries"
        self.notify(f"Recorded {what}.")
        await self.entries.finished()

    def on_rows_moved(self) -> None:
        item, palette = self.entries.item, self.entries.palette
        if isinstance(item, Problem):
            place = styled(item.path + (f", line {item.line}" if item.line else ""), palette.strong)
            fix = Text.assemble(("To fix it: ", palette.good), styled(item.fix or ""))
            self.detail.show_text(item.severity, Text("\n\n").join((place, styled(item.message), fix)))
        elif self.entries.subject:
            self.detail.remark = (self.entries.subject.id, self.entries.reason)
            self.detail.read(self.entries.subject)
        else:
            self.detail.show_text("Entry", Text())
        self.show_keys()

    def show_keys(self) -> None:
        item = self.entries.item
        offered = self.keys_for_marked()
        open_key = key("open", "read" if self._page_is_small else "go to")
        if isinstance(item, Problem):
            offered += [key("revise", "edit file"), key("fix")]
        elif isinstance(item, Fork):
            offered += [key("close_fork"), open_key]
        elif item:
            if item.type not in ("proposal", "tombstone") and not item.unanswered:
                offered.append(key("still_holds"))
            offered += [*self.keys_for_writing(), key("mark"), open_key]
        self.key_bar.show(offered, [key("help")] if self.entries.marked else [key("help"), key("back_out")])

    @property
    def _page_is_small(self) -> bool:
        return self.has_class("-narrow") and self.pane is self.entries

    @flow
    async def action_open(self) -> None:
        if isinstance(self.entries.item, Problem):
            self.action_write("revise")
        elif self._page_is_small:
            self.focus_pane(self.detail.page)
        elif entry := await self.entry_on_page():
            await self._jump(entry.id)
            self.action_leave()

    @flow
    async def on_entry_view_followed(self, event: EntryView.Followed) -> None:
        await self._jump(event.id)
        self.action_leave()

    @flow
    async def action_write(self, name: str) -> None:
        item = self.entries.item
        if name == "revise" and isinstance(item, Problem):
            terminal.edit_project_file(self.app, self.journal.root, item.path)
        else:
            super().action_write(name)

    @flow
    async def action_fix(self) -> None:
        fixed = (await to_thread(self.journal.doctor, fix=True)).fixed
        if_none = f"Nothing here can be fixed automatically; {keys.shown('revise')} opens the file."
        self.notify("\n".join(fixed) or if_none)
        await self.watched.catch_up()

    def action_back_out(self) -> None:
        if not self.back_out():
            self.action_leave()

    def action_leave(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()
