"""The application, which connects the journal, the themes and the screens."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import get_character_cell_size
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter
from textual.reactive import Reactive
from textual.theme import Theme

from arx_engine import Entry, printable
from arx_tui.browser import keys, settings
from arx_tui.browser.inbox import Inbox
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.loader import Loader
from arx_tui.browser.screens.base import View
from arx_tui.browser.screens.main import MainScreen
from arx_tui.browser.themes import THEMES
from arx_tui.browser.widgets.dialogs import Dialog, FlowRunner, ask_to_discard, flow
from arx_tui.browser.writes import Writes

if TYPE_CHECKING:
    from arx_tui.browser.screens.code import CodeScreen

_MAX_CHARS_PER_CELL = 4


class _Printable(LineFilter):
    """Cleans all that reaches the terminal, including what Textual's own widgets draw, such as pasted text."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [self._clean(segment) for segment in segments]

    def _clean(self, segment: Segment) -> Segment:
        text = segment.text
        # Rich takes quadratic time to split a heap of combining marks, so they are left out.
        if len(text) > 100 and len(text) > _MAX_CHARS_PER_CELL * segment.cell_length:
            text = "".join(filter(get_character_cell_size, text))
        elif text.isprintable():
            return segment
        return Segment(printable(text), segment.style)


class Browser(App[None]):
    TITLE = "arx"
    CSS_PATH = "browser.tcss"
    NOTIFICATION_TIMEOUT = 3
    ENABLE_COMMAND_PALETTE = False

    # Setting the usual theme before App is set up saves reading the styles twice at start.
    theme = Reactive(THEMES["dark"].name)

    _PRINTABLE = _Printable()
    _quitting = False
    _takes_keys = True

    def __init__(self, loader: Loader, path: str | None = None) -> None:
        """With a `path`, the browser opens on the code there."""
        super().__init__()
        self._first_path = path
        self._code: CodeScreen | None = None
        self.watched = WatchedJournal(self, loader)
        self.runner = FlowRunner(self)
        self.inbox = Inbox(self, self.watched)
        self.writes = Writes(self, self.watched, self.inbox, self._say)
        for name in ("dark", "light"):
            self.register_theme(THEMES[name])
        self._settings = settings.apply_settings(THEMES)
        self._bindings = keys.bindings(keys.ANYWHERE)
        self.theme = self._settings.theme
        self.animation_level = "none"

    def get_theme(self, theme_name: str) -> Theme | None:
        return THEMES.get(theme_name) or super().get_theme(theme_name)

    def get_default_screen(self) -> MainScreen:
        self._main = MainScreen(self, self._first_path)
        return self._main

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), self._PRINTABLE]

    def notify(self, message: str, **options: Any) -> None:
        """Show a notification as plain text, never as markup, since it may quote the journal."""
        options["markup"] = False
        super().notify(self.watched.journal.with_titles(message), **options)

    def _say(self, message: str) -> None:
        next(screen for screen in reversed(self.screen_stack) if isinstance(screen, View)).say(message)

    # The views. The other two lie over the main one, and are imported when first wanted.

    async def show_entry(self, id: str) -> None:
        await self._main.jump(id)
        await self._return_to(self._main)

    async def show_inbox(self, *, first: bool = False) -> None:
        from arx_tui.browser.screens.inbox import InboxScreen

        opened = (screen for screen in self.screen_stack if isinstance(screen, InboxScreen))
        await self._show(next(opened, None) or InboxScreen(self), first=first)
        if self.watched.checked:
            self.inbox.reload()  # The repository may have changed where the journal has not.

    async def show_code(self, path: str | None = None, entry: Entry | None = None, *, first: bool = False) -> None:
        from arx_tui.browser.screens.code import CodeScreen

        if not self._code:
            # It is kept, so that it opens again where it was left.
            self._code = CodeScreen(self)
            self.install_screen(self._code, "code")
        await self._show(self._code, first=first)
        self._code.begin(path, entry)

    async def _show(self, view: View, *, first: bool) -> None:
        if view in self.screen_stack:
            await self._return_to(view)
        else:
            view.is_first = first
            await self.push_screen(view)

    async def _return_to(self, view: View) -> None:
        while self.screen is not view:
            await self.pop_screen()

    # Starting and stopping

    def on_ready(self) -> None:
        if self._settings.problems:
            lines = [str(settings.config_file()), *self._settings.problems[:8]]
            self.notify(printable("\n".join(lines)), severity="warning", timeout=12)
        # The command line turns garbage collection off to start quickly, but the browser stays open for days.
        if not gc.isenabled():
            # These two move all that was loaded to the oldest generation, without the pause of a collection.
            gc.freeze()
            gc.unfreeze()
            gc.enable()

    def on_unmount(self) -> None:
        self.watched.loader.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if self._takes_keys:
                await self.runner.wait()
            if not self._takes_keys:
                return
            if isinstance(event, events.Key) and self.screen_stack and await self.runner.handle_key_now(event):
                return
        await super().on_event(event)

    async def action_quit(self) -> None:
        if not self._quitting:
            self._quitting = True
            self._confirm_and_quit()

    @flow
    async def _confirm_and_quit(self) -> None:
        forms = [screen for screen in self.screen_stack if isinstance(screen, Dialog) and screen.has_unsaved_text]
        if not forms or await ask_to_discard(self.runner):
            for form in forms:
                form.discard_draft()
            self._takes_keys = False
            if self.writes.busy:
                self._say("Writing your last answers before quitting…")
            await self.writes.finished()
            # A refusal may have come too late to be read on the screen.
            self.exit(message=Text(printable("\n".join(self.writes.unwritten.values()))) or None)
        self._quitting = False
