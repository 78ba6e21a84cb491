"""Panes that draw only the lines in view: rows with a cursor, and a document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from arx_engine import Entry
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.text import Highlights, no_highlights, styled, wrapped
from arx_tui.browser.themes import Palette, palette_of

T = TypeVar("T")

WIDE = 100
"""From this many columns, panes stand side by side."""


class Frame(NamedTuple):
    """The values that drawing a line needs. They are read once a paint, since Textual walks up the tree for each."""

    style: Style
    palette: Palette
    width: int
    columns: int
    top: int


class Pane(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False

    _heading = _drawn_heading = ""
    frame: Frame

    def set_heading(self, heading: str) -> None:
        # A border without corners leaves no space around its title.
        text = styled(f" {heading} " if heading and self.app.size.width < WIDE else heading)
        self._heading = heading
        if text.plain != self._drawn_heading:
            self._drawn_heading, self.border_title = text.plain, text

    def on_resize(self) -> None:
        if self._heading:
            self.set_heading(self._heading)

    @property
    def palette(self) -> Palette:
        return palette_of(self.app)

    @property
    def top(self) -> int:
        return self.scroll_offset.y

    def set_length(self, lines: int) -> None:
        self.virtual_size = Size(0, lines)
        self.refresh()

    def watch_show_vertical_scrollbar(self, shown: bool) -> None:
        # Textual does not move a hidden scrollbar, which would come back where it had been.
        if shown:
            self.vertical_scrollbar.position = self.scroll_y

    def put_top(self, line: int) -> None:
        self.scroll_to(y=max(0, line), animate=False, immediate=True, force=True)

    def move(self, lines: int) -> None:
        self.put_top(self.top + lines)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.frame = Frame(
            self.rich_style, self.palette, self.size.width, self.scrollable_content_region.width, self.top
        )
        return super().render_lines(crop)

    def strip(self, text: Text, over: Style | None = None) -> Strip:
        base, width = self.frame.style + over, self.frame.width
        if not text:
            return Strip.blank(width, base)
        segments = Segment.apply_style(text.render(self.app.console), base)
        return Strip(segments).adjust_cell_length(width, base)


class ScrollActions:
    """The actions of `keys.SCROLLING`, for a screen that says which `pane` they move."""

    @property
    def pane(self) -> Pane:
        raise NotImplementedError

    def action_move(self, lines: int) -> None:
        self.pane.move(lines)

    def action_page(self, direction: int) -> None:
        self.pane.move(direction * max(1, self.pane.size.height - 1))

    def action_half_page(self, direction: int) -> None:
        self.pane.move(direction * max(1, self.pane.size.height // 2))

    def action_edge(self, direction: int) -> None:
        self.pane.move(direction * self.pane.virtual_size.height)


class Rows(Pane):
    """Rows with a cursor. A subclass draws each in `row`."""

    class Moved(Message):
        """The cursor has moved, or the rows have changed."""

    class Chosen(Message):
        """A row was double-clicked."""

    cursor = 0
    count = 0
    when_empty = ""
    shows_cursor_unfocused = True

    @property
    def takes_keys(self) -> bool:
        """Whether the keys move this pane's cursor."""
        return self.has_focus

    def row(self, index: int, width: int) -> Text:
        raise NotImplementedError

    def set_rows(self, count: int, cursor: int, top: int | None = None) -> None:
        self.count = count
        self.set_length(count)
        self.cursor = max(0, min(cursor, count - 1))
        if top is None:
            self._scroll_to_cursor()
        else:
            self.put_top(top)

    def move(self, lines: int) -> None:
        self.move_to(self.cursor + lines)

    def move_to(self, index: int) -> None:
        before, self.cursor = self.cursor, max(0, min(index, self.count - 1))
        self._scroll_to_cursor()
        if self.cursor != before:
            self.refresh_line(before)
            self.refresh_line(self.cursor)
            self.moved()

    def moved(self) -> None:
        self.post_message(self.Moved())

    def _scroll_to_cursor(self) -> None:
        height = self.size.height
        if height:
            margin = min(2, (height - 1) // 2)
            self.put_top(min(max(self.top, self.cursor + margin + 1 - height), self.cursor - margin))

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self.top + offset.y < self.count:
            self.move_to(self.top + offset.y)
            if event.chain == 2:
                self.post_message(self.Chosen())

    def render_line(self, y: int) -> Strip:
        index, palette, width = self.frame.top + y, self.frame.palette, self.frame.columns - 1
        if not self.count:
            lines = [Text(), *wrapped(Text.assemble((self.when_empty, palette.muted)), width, "  ")]
            return self.strip(lines[y] if y < len(lines) else Text())
        if index >= self.count:
            return self.strip(Text())
        row = self.row(index, width)
        if index != self.cursor or not (self.takes_keys or self.shows_cursor_unfocused):
            return self.strip(Text.assemble(" ", row))
        if not palette.shades:
            return self.strip(Text(f"▌{row.plain}"), palette.cursor if self.takes_keys else palette.strong)
        bar = ("▌", palette.key if self.takes_keys else palette.muted)
        return self.strip(Text.assemble(bar, row), palette.cursor if self.takes_keys else palette.raised)


class EntryRows(Rows, Generic[T]):
    """A view's main list. Its items can be marked, to act on several at once."""

    def __init__(self) -> None:
        super().__init__(id="entries")
        self.marked: dict[str, T] = {}
        self.as_of: str | None = None
        """The moment that the rows show, during time travel."""
        self.highlights: Highlights = no_highlights
        self.job = LatestJob(self)

    @property
    def selected(self) -> T | None:
        raise NotImplementedError

    def key_of(self, item: T) -> str:
        """Return what an item is known by, when the rows have been read again."""
        raise NotImplementedError

    @property
    def chosen(self) -> list[T]:
        """The marked items, or else the one under the cursor."""
        return list(self.marked.values()) or ([] if self.selected is None else [self.selected])

    @property
    def subject(self) -> Entry | None:
        """The entry that the other panes are about."""
        return self.selected if isinstance(self.selected, Entry) else None

    @property
    def heading(self) -> str:
        raise NotImplementedError

    async def finished(self) -> None:
        """Wait until the rows have been read."""
        await self.job.finished()

    def retitle(self) -> None:
        self.set_heading(f"{self.heading} · {len(self.marked)} marked" if self.marked else self.heading)

    def moved(self) -> None:
        self.retitle()
        super().moved()

    def toggle_mark(self) -> None:
        item = self.selected
        if item is not None and self.marked.pop(self.key_of(item), None) is None:
            self.marked[self.key_of(item)] = item
        self.refresh()
        self.move(1)
        self.moved()

    def clear_marks(self) -> None:
        self.marked.clear()
        self.refresh()
        self.moved()

    def mark_of(self, item: T) -> Text:
        if self.marked and self.key_of(item) in self.marked:
            return styled("✓ ", self.frame.palette.key)
        return Text("  " if self.marked else "")


Draw = Callable[[int, Palette], Sequence[Text]]


class Document(Pane):
    """Lines that are drawn in a thread, and again whenever the width or the theme changes."""

    def __init__(self, draw: Draw | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Text] = ()
        self._draw = draw
        self._draw_rest: Draw | None = None
        self._drawn_for: tuple[int, Palette] | None = None
        self._from_top = False
        self._job, self._slow_job = LatestJob(self), LatestJob(self)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        if self._drawn_for != (self.size.width, self.palette):
            self._redraw()

    def show(self, draw: Draw, *, then_all: Draw | None = None, from_top: bool = True) -> None:
        """Show what `draw` returns. For a long text that may be only the start, and `then_all` draws the whole."""
        self._draw, self._draw_rest = draw, then_all
        self._from_top |= from_top
        self._redraw()

    async def finished(self) -> None:
        """Wait until all the lines have been drawn."""
        await self._job.finished()
        await self._slow_job.finished()

    def _redraw(self) -> None:
        self._drawn_for = None
        if not (self._draw and self.size.width):
            return
        self._drawn_for = self.size.width, self.palette
        # One cell of margin on the left, and one on the right for the scrollbar, whether or not it comes.
        width = self.outer_size.width - self.styles.gutter.width - 3
        palette, draw, rest = self.palette, self._draw, self._draw_rest
        if rest and self.top and not self._from_top:
            draw, rest = rest, None

        def drawn(lines: Sequence[Text]) -> None:
            self.show_lines(lines)
            if rest:
                self._slow_job.run(lambda: rest(width, palette), self.show_lines)

        self._slow_job.cancel()
        self._job.run(lambda: draw(width, palette), drawn)

    def show_lines(self, lines: Sequence[Text]) -> None:
        self.lines = lines
        self.set_length(len(lines))
        if self._from_top:
            self._from_top = False
            self.put_top(0)

    def line_at(self, index: int) -> Text:
        return Text.assemble(" ", self.lines[index])

    def render_line(self, y: int) -> Strip:
        index = self.frame.top + y
        return self.strip(self.line_at(index) if index < len(self.lines) else Text())
