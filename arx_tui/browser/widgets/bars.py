"""The status bar, the key bar, and the welcome text that replaces the panes in an empty journal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

from arx_engine import Checkpoint, counted
from arx_tui.browser import keys, standing
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import Key
from arx_tui.browser.text import fitted, styled
from arx_tui.browser.themes import Palette, palette_of

if TYPE_CHECKING:
    from arx_engine import Journal, Overview


class StatusBar(Widget):
    """The top line: the project, its counts and its checkpoint; or the date, during time travel."""

    def __init__(self, watched: WatchedJournal) -> None:
        super().__init__()
        self._watched = watched
        self._overview: Overview | None = None
        self._problems = 0
        self._as_of: str | None = None

    def show(self, overview: Overview, problems: int, as_of: str | None) -> None:
        self._overview, self._problems, self._as_of = overview, problems, as_of
        self.set_class(bool(as_of), "-past")
        self.refresh()

    def render(self) -> Text:
        palette, width = palette_of(self.app), self.size.width
        if self._as_of:
            counts = self._counts(palette, brief=width < 100).plain
            line = fitted(styled(f" AS OF {self._as_of} · read-only    {counts}"), width)
            line.stylize("bold reverse" if palette.plain else "bold")
            return line
        name = styled(self._watched.journal.root.name[:28], palette.strong)
        for brief, with_task in ((False, True), (True, True), (True, False)):
            left = Text.assemble((" arx", palette.key), "  ", name, "   ", self._counts(palette, brief=brief))
            right = self._checkpoint(palette) if with_task else Text()
            if left.cell_len + right.cell_len < width:
                break
        return fitted(left, width - right.cell_len) + right

    def _counts(self, palette: Palette, *, brief: bool) -> Text:
        watched, overview = self._watched, self._overview
        parts = standing.counts(overview, palette, brief=brief) if overview and overview.total else []
        if self._problems:
            parts.append(styled(counted(self._problems, "problem"), palette.bad))
        if watched.unseen:
            parts.append(styled(f"{len(watched.unseen):,} new", palette.key))
        progress = watched.loader.progress
        if progress is not None:
            done = round(progress * 12)
            parts.append(styled(f"indexing {'━' * done}{'┄' * (12 - done)} {progress:.0%}", palette.caution))
        elif not watched.checked:
            parts.append(styled("checking files…", palette.muted))
        return styled(" · ", palette.muted).join(parts)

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
    """The bottom line: the keys that apply now, as many as fit. Each can be clicked."""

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
            first_offers.setdefault(key.action, key)
        for text in map(draw, first_offers.values()):
            if line.cell_len + text.cell_len + tail.cell_len > self.size.width:
                break
            line.append(text)
        return line.append(tail).append(styled(f"  {note}" if note else "", palette.code))

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.app.call_later(self.app.run_action, action, self.screen)


class Welcome(Widget):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal
        self._problems = 0

    def show(self, problems: int) -> None:
        self._problems = problems
        self.refresh()

    def render(self) -> Text:
        palette, name = palette_of(self.app), self._journal.root.name
        heading = f"{name} has no journal yet."
        if self._journal.exists:
            heading = f"The journal of {name} has no entries yet."
        ways_to_begin = [
            (keys.shown("add"), "record the first decision, here and now"),
            ("arx import docs/adr", "bring in a folder of decision records"),
            ("arx-mcp setup CLIENT", "let an AI assistant read and record"),
            ("arx demo", "look around a sample journal first"),
        ]
        lines = [
            styled(heading, palette.strong),
            Text(),
            Text("arx keeps decisions and their reasons in .arx/, beside the code,"),
            Text("and shows what holds now, and why."),
            Text(),
            *(Text.assemble((f"{way:22}", palette.key), (meaning, palette.muted)) for way, meaning in ways_to_begin),
        ]
        if self._problems:
            advice = f"{counted(self._problems, 'file')} could not be read: press {keys.shown('review')} to see why."
            lines += [Text(), styled(advice, palette.bad)]
        margin = " " * ((self.size.width - max(line.cell_len for line in lines)) // 2)
        return Text("\n").join(Text.assemble(margin, line) for line in lines)
