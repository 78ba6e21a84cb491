"""What the three views share: a list beside the panes about its item, and the ways among them."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget

from arx_engine import ArxError, Entry
from arx_tui.browser import keys, settings
from arx_tui.browser.inbox import Inbox
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import Key, key
from arx_tui.browser.themes import THEMES
from arx_tui.browser.widgets.bars import KeyBar, StatusBar
from arx_tui.browser.widgets.details import DetailPanes, EntryView
from arx_tui.browser.widgets.dialogs import Choice, Finder, FlowRunner, Option, flow
from arx_tui.browser.widgets.pane import WIDE, EntryRows, Pane, ScrollActions
from arx_tui.browser.writes import Writes

if TYPE_CHECKING:
    from arx_tui.browser.forms.flows import Flows

_TALL = 36


class Shared(Protocol):
    """What the application keeps for its views, and the ways from one to another."""

    watched: WatchedJournal
    runner: FlowRunner
    inbox: Inbox
    writes: Writes

    async def show_entry(self, id: str) -> None: ...

    async def show_inbox(self, *, first: bool = False) -> None: ...

    async def show_code(self, path: str | None = None, entry: Entry | None = None, *, first: bool = False) -> None: ...


class View(ScrollActions, Screen[None]):
    """The forms, the help and the difference are imported when first wanted, which keeps the start quick."""

    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (_TALL, "-tall")]
    KEYS: Sequence[Key] = (*keys.SCROLLING, *keys.PANES, *keys.VIEWS, *keys.GENERAL, *map(key, ("add", "undo", "mark")))

    is_first = False
    """Whether the browser opened on this view, so that to close it is to quit."""

    def __init__(self, shared: Shared, entries: EntryRows[Any], second_line: Widget) -> None:
        super().__init__()
        # A key that a view gives another action comes later in its list.
        self._keys = {one.name: one for one in self.KEYS}
        self._bindings = keys.bindings(self._keys.values())
        # Setting these now saves styling the first paint twice.
        width, height = self.app.size
        self.add_class("-wide" if width >= WIDE else "-narrow", "-tall" if height >= _TALL else "-short")
        self.shared = shared
        self.watched = shared.watched
        self.journal = shared.watched.journal
        self.runner = shared.runner
        self.entries = entries
        self.status = StatusBar(shared.watched, shared.inbox)
        self.detail = DetailPanes(shared.watched, entries)
        self.key_bar = KeyBar()
        self._second_line = second_line

    def compose(self) -> ComposeResult:
        yield self.status
        yield self._second_line
        yield Container(self.entries, self.detail, id="panes")
        yield self.key_bar

    # What each view supplies

    def show_keys(self) -> None:
        raise NotImplementedError

    def action_open(self) -> None:
        raise NotImplementedError

    def say(self, message: str) -> None:
        """Tell what a key has done."""
        if message:
            self.notify(message)

    async def show_written(self, entries: Sequence[Entry]) -> None:
        """Follow a form's write. Most views only see the journal change."""

    # Following the cursor and the focus

    def on_detail_panes_shown(self) -> None:
        self.show_keys()

    def on_descendant_focus(self) -> None:
        self._arrange(self.pane)
        self.detail.follow_focus()
        self.show_keys()

    def on_resize(self) -> None:
        self.call_after_refresh(self.detail.retitle)

    def on_rows_chosen(self) -> None:
        self.action_open()

    @flow
    async def on_entry_view_followed(self, event: EntryView.Followed) -> None:
        await self.shared.show_entry(event.id)

    # Moving among the panes and the views

    @property
    def pane(self) -> Pane:
        return self.focused if isinstance(self.focused, Pane) else self.entries

    @property
    def page_is_small(self) -> bool:
        return self.has_class("-narrow") and self.pane is self.entries

    def focus_pane(self, pane: Pane) -> None:
        self._arrange(pane)
        self.set_focus(pane, scroll_visible=False)

    def _arrange(self, pane: Pane) -> None:
        """Lay the screen out for `pane`. Do this before focusing it, since a hidden pane cannot take the focus."""
        zoomed = self.has_class("-zoomed")
        self.set_class(pane is not self.entries, "-reading")
        for other in (self.entries, self.detail.page, self.detail.lineage, self.detail.grounds):
            other.set_class(zoomed and other is not pane, "-aside")
        self.detail.set_class(zoomed and pane is self.entries, "-aside")
        self.detail.retitle()

    @flow
    async def action_change_pane(self, direction: int) -> None:
        await self.detail.catch_up()
        panes = [self.entries, *self.detail.panes]
        at = panes.index(self.focused) + direction if self.focused in panes else 0
        self.focus_pane(panes[at % len(panes)])

    def action_scroll_entry(self, direction: int) -> None:
        self.detail.page.move(direction * 3)

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        self._arrange(self.pane)

    def back_out(self) -> bool:
        """Undo the zoom, else return to the list, else clear the marks. Return whether anything changed."""
        if self.has_class("-zoomed"):
            self.action_zoom()
        elif self.focused is not self.entries:
            self.focus_pane(self.entries)
        elif self.entries.marked:
            self.entries.clear_marks()
        else:
            return False
        return True

    def action_back_out(self) -> None:
        if not self.back_out():
            self.action_close()

    def action_close(self) -> None:
        self.is_first = False
        if self.app.screen is self:
            self.app.pop_screen()

    async def action_leave(self) -> None:
        if self.is_first:
            await self.app.action_quit()
        else:
            self.action_close()

    @property
    def last_keys(self) -> list[Key]:
        """Those that end the key bar of a view that lies over the entries."""
        back = "unmark" if self.entries.marked else "entries" if self.is_first else "back"
        return [key("back_out", back), key("help"), *[key("quit")] * self.is_first]

    @flow
    async def action_review(self) -> None:
        self.require_present()
        await self.shared.show_inbox()

    @flow
    async def action_code(self) -> None:
        self.require_present()
        await self.shared.show_code()

    # Writing

    @property
    def flows(self) -> Flows:
        from arx_tui.browser.forms.flows import Flows

        return Flows(self.app, self.watched, self.runner, self.shared.writes)

    def action_mark(self) -> None:
        self.entries.toggle_mark()

    async def finish_write(self, write: Awaitable[Sequence[Entry]]) -> None:
        if written := await write:
            self.entries.clear_marks()
            await self.show_written(written)

    def require_present(self) -> None:
        if self.entries.as_of:
            raise ArxError(f"The past is read-only. Press {keys.shown('back_out')} to return to the present.")

    @flow
    async def action_undo(self) -> None:
        self.require_present()
        if not self.shared.writes.steps:
            raise ArxError("There is nothing to undo: that is only for the answers and forms of this run.")
        step = self.shared.writes.steps[-1]
        question = f"{step.said}. To undo that deletes what you typed."
        if not step.has_typed_text or await self.runner.ask(Choice("Undo", question, [("Undo it", True)])):
            self.shared.writes.undo()

    # General

    @flow
    async def action_help(self) -> None:
        from arx_tui.browser.screens.help import Help

        await self.runner.ask(Help())

    @flow
    async def action_commands(self) -> None:
        self.focus_pane(self.pane)
        left_out = (*keys.SCROLLING, *keys.TYPING, key("commands"))
        options = []
        for one in (self._keys[name] for name in keys.BY_NAME if name in self._keys):
            if one not in left_out and self.check_action(one.action.partition("(")[0], ()):
                is_named = all(word in one.meaning.lower() for word in one.label.split())
                label = one.meaning if is_named else f"{one.meaning} ({one.label})"
                options.append(Option(label, one.action, "  ".join(one.shown)))
        if action := await self.runner.ask(Finder("Commands", options)):
            await self.app.run_action(action, self)

    @flow
    async def action_switch_theme(self) -> None:
        self.app.theme = "light" if self.app.current_theme.dark else "dark"
        await to_thread(settings.save_theme, self.app.theme)

    @flow
    async def action_pick_theme(self) -> None:
        def preview(name: str) -> None:
            self.app.theme = name

        before = self.app.theme
        options = [Option(name, name, "dark" if theme.dark else "light") for name, theme in THEMES.items()]
        chosen = await self.runner.ask(Finder("Theme", options, start_at=before, on_cursor=preview, slim=True))
        self.app.theme = chosen or before
        if chosen:
            await to_thread(settings.save_theme, chosen)
