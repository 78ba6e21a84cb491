"""The form that shows what compaction would move, and then moves it."""

from __future__ import annotations

from asyncio import to_thread
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from arx_engine import COMPACT_DAYS, Compaction, Journal, counted
from arx_tui.browser.forms.form import Form
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.keys import key
from arx_tui.browser.text import and_more, fitted, long_date, named, styled, wrapped
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.pane import Document

_MAX_LISTED = 500


class CompactForm(Form[Compaction]):
    _OFFERED = (key("choose", "compact", runs="save"), key("cancel"))
    KEYS = (*_OFFERED, *map(key, ("save", "down", "up", "page_down", "page_up")))

    def __init__(self, journal: Journal) -> None:
        super().__init__("Compact", journal)
        self._days = Input(str(COMPACT_DAYS), restrict=r"[0-9]{0,5}", compact=True, id="days")
        self._plan = Document(id="plan")
        self._plan.can_focus = False
        self._job = LatestJob(self)

    @property
    def _older_than(self) -> int:
        return int(self._days.value or COMPACT_DAYS)

    def contents(self) -> ComposeResult:
        yield Horizontal(Label("Move inactive entries older than "), self._days, Label(" days"), classes="sentence")
        yield self._plan
        yield self.error_line
        yield KeyBar(*self._OFFERED)

    def on_input_changed(self) -> None:
        dry_run = partial(self.journal.compact, self._older_than, dry_run=True)
        self._job.run(dry_run, lambda plan: self._plan.show(partial(_draw_plan, plan)))

    async def save(self) -> None:
        self.answer(await to_thread(self.journal.compact, self._older_than))


def _draw_plan(plan: Compaction, width: int, palette: Palette) -> list[Text]:
    summary = "Nothing would move."
    if plan.moved:
        count = counted(len(plan.moved), "entry", "entries")
        summary = f"{count} would move to the archive, still to be read and found."
    lines = wrapped(styled(summary, palette.strong), width)
    for note in plan.notes:
        lines += wrapped(styled(f"{note}.", palette.muted), width)
    lines.append(Text())
    for entry in plan.moved[:_MAX_LISTED]:
        lines.append(fitted(named(entry, palette), width - 12) + styled(f"{long_date(entry.date):>12}", palette.muted))
    return lines + and_more(len(plan.moved) - _MAX_LISTED, palette)
