"""What the main screen and the review share: a list beside the panes about its entry, and the keys that act on it."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING

from textual.screen import Screen

from arx_engine import RESOLVABLE, ArxError, Entry
from arx_tui.browser import keys, settings, terminal
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.keys import Key, key
from arx_tui.browser.themes import THEMES
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.details import DetailPanes
from arx_tui.browser.widgets.dialogs import Finder, FlowRunner, Option, flow
from arx_tui.browser.widgets.pane import WIDE, EntryRows, Pane, ScrollActions

if TYPE_CHECKING:
    from arx_tui.browser.forms.flows import Flows

_TALL = 36
# These writes act on all the marked entries. The others act on the entry on the page.
_WRITES_ON_MARKED = ("propose", "accept", "dismiss", "supersede", "reverse", "resolve", "still_holds")


class EntryScreen(ScrollActions, Screen[None]):
    """The forms, the help and the difference are imported when first wanted, which keeps the start quick."""

    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (_TALL, "-tall")]
    KEYS: Sequence[Key] = (*keys.SCROLLING, *keys.PANES, *keys.ON_AN_ENTRY, key("propose"), *keys.GENERAL)

    def __init__(self, watched: WatchedJournal, runner: FlowRunner, entries: EntryRows) -> None:
        super().__init__()
        self._bindings = keys.bindings(self.KEYS)
        # Setting these now saves styling the first paint twice.
        width, height = self.app.size
        self.add_class("-wide" if width >= WIDE else "-narrow", "-tall" if height >= _TALL else "-short")
        self.watched = watched
        self.journal = watched.journal
        self.runner = runner
        self.entries = entries
        self.detail = DetailPanes(watched, entries)
        self.key_bar = KeyBar()

    # What each screen supplies

    def show_keys(self) -> None:
        raise NotImplementedError

    def action_open(self) -> None:
        raise NotImplementedError

    async def show_written(self, entries: Sequence[Entry]) -> None:
        raise NotImplementedError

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

    async def entry_on_page(self) -> Entry | None:
        await self.entries.finished()
        if self.pane is self.entries:
            return self.entries.subject
        await self.detail.catch_up()
        return self.detail.previewed or self.entries.subject

    # Moving among the panes

    @property
    def pane(self) -> Pane:
        return self.focused if isinstance(self.focused, Pane) else self.entries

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

    # Writing

    @property
    def flows(self) -> Flows:
        from arx_tui.browser.forms.flows import Flows

        return Flows(self.app, self.watched, self.runner)

    def action_mark(self) -> None:
        self.entries.toggle_mark()

    @flow
    async def action_write(self, name: str) -> None:
        """Run the method of `Flows` with this name on the marked entries, or on the entry on the page."""
        if name == "propose" and not self.entries.count:
            ids = []
        elif name in _WRITES_ON_MARKED and self.entries.marked:
            ids = list(self.entries.marked)
        elif entry := await self.entry_on_page():
            ids = [entry.id]
        else:
            return
        self.require_present()
        await self.finish_write(getattr(self.flows, name)(*ids))

    async def finish_write(self, write: Awaitable[Sequence[Entry]]) -> None:
        if written := await write:
            restored = [other for entry in written for other in entry.effects.restored]
            self.entries.clear_marks()
            await self.watched.catch_up(*(entry.id for entry in [*written, *restored]))
            await self.show_written(written)
            self.flows.report_effects(written)

    def require_present(self) -> None:
        if self.entries.as_of:
            raise ArxError(f"The past is read-only. Press {keys.shown('back_out')} to return to the present.")

    def keys_for_marked(self) -> list[Key]:
        marked = self.entries.marked.values()
        if not marked:
            return []
        if all(entry.type == "proposal" for entry in marked):
            offered = [key("accept"), key("reverse", "reject")]
        elif all(entry.unanswered for entry in marked):
            offered = [key("accept"), key("dismiss")]
        elif all(entry.type in RESOLVABLE for entry in marked):
            offered = [key("resolve"), key("still_holds"), key("reverse")]
        else:
            offered = [key("still_holds"), key("supersede"), key("reverse")]
        return [*(key(one.name, f"{one.label} {len(marked)}") for one in offered), key("back_out", "unmark")]

    def keys_for_writing(self) -> list[Key]:
        """Return the writes that suit the entry on the page, the most useful first."""
        details = self.detail.shown
        if not (details and details.entry.home.is_writable):
            return []
        entry = details.entry
        offered = [key("close_fork")] if details.graph.fork_around(entry) else []
        if any(now.type == "tombstone" for now in entry.current):
            return [*offered, key("reinstate")]
        if not entry.active:
            return offered
        revising = [key("edit_source"), key("revise")] if entry.source and not entry.journal else [key("revise")]
        dismissing = [key("dismiss")] if entry.unanswered else []
        if entry.type == "proposal":
            return [*offered, key("accept"), key("reverse", "reject"), *dismissing, *revising]
        if entry.unanswered:
            offered += [key("accept"), *dismissing]
        if entry.in_doubt:
            offered.append(key("still_holds"))
        if entry.type in RESOLVABLE:
            offered.append(key("resolve"))
        return [*offered, *revising, key("supersede"), key("reverse")]

    # Reading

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
            terminal.copy(self.app, entry.id, entry.id)

    @flow
    async def action_copy(self) -> None:
        if entry := await self.entry_on_page():
            terminal.copy(self.app, await to_thread(self.journal.markdown, entry.id), "the entry as markdown")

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
        for one in keys.BY_NAME.values():
            if one in self.KEYS and one not in left_out and self.check_action(one.action.partition("(")[0], ()):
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
