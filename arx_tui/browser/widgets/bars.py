"""The status bar at the top, and the key bar at the bottom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

from arx_engine import Checkpoint, counted
from arx_tui.browser import standing
from arx_tui.browser.inbox import Inbox
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import Key
from arx_tui.browser.text import fitted, progress_bar, styled
from arx_tui.browser.themes import Palette, palette_of

if TYPE_CHECKING:
    from arx_engine import Overview

_MOST_KEYS = 8


class StatusBar(Widget):
    """The top line: the project, its counts, what waits and its checkpoint; or the date, during time travel."""

    def __init__(self, watched: WatchedJournal, inbox: Inbox) -> None:
        super().__init__()
        self._watched = watched
        self._inbox = inbox
        self._past: tuple[str, Overview] | None = None

    def on_mount(self) -> None:
        self._watched.status_changed.subscribe(self, lambda _: self.refresh(), immediate=True)

    def show_past(self, as_of: str | None, overview: Overview) -> None:
        self._past = (as_of, overview) if as_of else None
        self.set_class(bool(as_of), "-past")
        self.refresh()

    def render(self) -> Text:
        palette, width = palette_of(self.app), self.size.width
        dot = styled(" · ", palette.muted)
        if self._past:
            day, then = self._past
            counts = dot.join([*standing.counts(then, palette, brief=width < 100), *standing.troubles(then, palette)])
            line = fitted(styled(f" AS OF {day} · read-only    {counts.plain}"), width)
            line.stylize("bold reverse" if palette.plain else "bold")
            return line
        name = styled(self._watched.journal.root.name[:28], palette.strong)
        for brief, with_task in ((False, True), (True, True), (True, False)):
            left = Text.assemble((" arx", palette.key), "  ", name, "   ", dot.join(self._counts(palette, brief=brief)))
            right = self._checkpoint(palette) if with_task else Text()
            if left.cell_len + right.cell_len < width:
                break
        return fitted(left, width - right.cell_len) + right

    def _counts(self, palette: Palette, *, brief: bool) -> Iterator[Text]:
        watched, inbox, overview = self._watched, self._inbox, self._watched.overview
        if overview and overview.total:
            yield from standing.counts(overview, palette, brief=brief)
        if inbox.count:
            waiting = styled(f"{inbox.count:,} waiting", palette.proposal)
            troubles = standing.troubles(overview, palette) if overview and not brief else []
            yield Text.assemble(waiting, ": ", Text(", ").join(troubles)) if troubles else waiting
        elif inbox.is_complete:
            yield styled("nothing waiting", palette.muted)
        if watched.problems:
            yield styled(counted(watched.problems, "problem"), palette.bad)
        if watched.unseen:
            yield styled(f"{len(watched.unseen):,} new", palette.key)
        if (progress := watched.loader.progress) is not None:
            yield styled(f"indexing {progress_bar(progress)}", palette.caution)
        elif not watched.checked:
            yield styled("checking files…", palette.muted)

    def _checkpoint(self, palette: Palette) -> Text:
        checkpoint = self._watched.checkpoint
        if not isinstance(checkpoint, Checkpoint):
            return styled("checkpoint unreadable ", palette.bad) if checkpoint else Text()
        status = checkpoint.status[:12].replace("_", " ")
        if checkpoint.is_stale:
            status += ", stale"
        task = styled(checkpoint.task_id)
        task.truncate(24, overflow="ellipsis")
        note = styled(f" ({status}) ", palette.caution if checkpoint.is_stale else palette.muted)
        return Text.assemble(("task: ", palette.muted), task, note)


class KeyBar(Widget):
    """The bottom line: the first few keys that apply now. Each can be clicked."""

    ALLOW_SELECT = False

    def __init__(self, *offered: Key) -> None:
        super().__init__()
        self._shown: tuple[Sequence[Key], Sequence[Key], str] = offered, (), ""

    def show(self, offered: Sequence[Key], always: Sequence[Key] = (), note: str = "") -> None:
        """Show as many of `offered` as leave room for `always`, and then the note."""
        if self._shown != (offered, always, note):
            self._shown = offered, always, note
            self.refresh()

    def render(self) -> Text:
        palette = palette_of(self.app)

        def draw(key: Key) -> Text:
            if not key.shown:
                return Text()
            text = Text.assemble(" ", (key.shown[0], palette.key), " ", (key.label, palette.muted), " ")
            text.stylize(Style(meta={"action": key.action}))
            return text

        offered, always, note = self._shown
        line = Text(no_wrap=True, overflow="ellipsis")
        tail = Text().join(map(draw, always))
        # An action that is offered twice stands where it was first offered.
        first_offers: dict[str, Key] = {}
        for key in offered:
            if key.shown:
                first_offers.setdefault(key.action, key)
        for text in map(draw, list(first_offers.values())[: _MOST_KEYS - len(always)]):
            if line.cell_len + text.cell_len + tail.cell_len > self.size.width:
                break
            line.append(text)
        return line.append(tail).append(styled(f"  {note}" if note else "", palette.code))

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.app.call_later(self.app.run_action, action, self.screen)
