"""Dialogs, and the runner of *flows*: coroutines that ask the user things in dialogs, one after another."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Protocol, TypeVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from arx_engine import ArxError
from arx_tui.browser import keys
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.keys import Key, key
from arx_tui.browser.text import fitted, sentence, styled
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.pane import Document, Draw, Pane, Rows, ScrollActions

T = TypeVar("T")
P = ParamSpec("P")

_MAX_WAIT_SECONDS = 3.0
# For a dialog in which nothing is typed.
_CLOSING_KEYS = (key("cancel"), key("quit", runs="cancel"))


class FlowRunner:
    """Runs flows, and holds each key back until the one before has had its effect.

    A quick typist, or a paste, sends `s` and a new title in one burst. Without the wait, the title's letters
    would be taken for commands.
    """

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._running = 0
        self._dialogs: list[Dialog[Any]] = []
        self._waiting_for_user = asyncio.Event()
        self._waiting_for_user.set()

    @property
    def busy(self) -> bool:
        return not self._waiting_for_user.is_set()

    def start(self, flow: Callable[[], Awaitable[object]]) -> None:
        async def run() -> None:
            try:
                await flow()
            except ArxError as error:
                self._app.notify(str(error), severity="error")
            finally:
                self._count(-1)

        self._count(1)
        self._app.run_worker(run, group="flows")  # type: ignore[arg-type]

    async def ask(self, dialog: Dialog[T]) -> T | None:
        """Show a dialog from within a flow, and return its answer, or None if the user backed out."""
        answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def answered(value: T | None) -> None:
            self._count(1)
            self._dialogs.remove(dialog)
            answer.set_result(value)

        dialog.runner, dialog.when_answered = self, answered
        self._dialogs.append(dialog)
        self._app.clear_notifications()  # They would cover the dialog.
        await self._app.push_screen(dialog)
        self._count(-1)
        return await answer

    async def handle_key_now(self, event: events.Key) -> bool:
        """Handle a key that would otherwise act after the next letter, as a field's backspace does."""
        if self._dialogs and self._dialogs[-1].handle_key_now(event):
            return True
        field = self._app.focused
        if event.is_printable or field is None or not field.check_consume_key("a", "a"):
            return False
        active = self._app.active_bindings.get(event.key)
        return bool(active and active.node is field and await self._app.run_action(active.binding.action, field))

    async def wait(self) -> None:
        """Wait until flows have gone as far as they can, and the keys so far have been typed into their field."""
        with suppress(TimeoutError):
            if self.busy:
                await asyncio.wait_for(self._waiting_for_user.wait(), _MAX_WAIT_SECONDS)
            typed = asyncio.Event()
            focused = self._app.focused if self._app.screen_stack else None
            if focused and focused.call_later(typed.set):
                await asyncio.wait_for(typed.wait(), 0.5)

    def _count(self, change: int) -> None:
        self._running += change
        if self._running:
            self._waiting_for_user.clear()
        else:
            self._waiting_for_user.set()


class _HasRunner(Protocol):
    runner: FlowRunner


_Owner = TypeVar("_Owner", bound=_HasRunner)


def flow(method: Callable[Concatenate[_Owner, P], Awaitable[object]]) -> Callable[Concatenate[_Owner, P], None]:
    """Make a call of an async method start it as a flow, and return at once."""

    @wraps(method)
    def start(self: _Owner, /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.runner.start(lambda: method(self, *args, **kwargs))

    return start


class Dialog(ScrollActions, ModalScreen[None], Generic[T]):
    """A framed box that answers with a T. Show it with `FlowRunner.ask`."""

    AUTO_FOCUS = ""
    CSS_PATH = Path(__file__).with_name("dialogs.tcss")
    KEYS: Sequence[Key] = ()

    runner: FlowRunner
    when_answered: Callable[[T | None], None] | None = None

    def __init__(self, heading: str, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._bindings = keys.bindings(self.KEYS)
        self.heading = heading

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = styled(self.heading)
            yield from self.contents()

    def on_mount(self) -> None:
        self.set_first_focus()

    def set_first_focus(self) -> None:
        self.set_focus(next(iter(self.focus_chain), None))

    @property
    def pane(self) -> Pane:
        return self.query_one(Pane)

    @property
    def has_unsaved_text(self) -> bool:
        """Whether closing would lose something that the user typed."""
        return False

    def discard_draft(self) -> None:
        """Remove any copy of the typed text that is kept on disk."""

    def handle_key_now(self, event: events.Key) -> bool:
        """Handle a letter that opens another dialog, which must be there before the next letter arrives."""
        return False

    def answer(self, value: T | None) -> None:
        self.discard_draft()
        if self.when_answered:
            answered, self.when_answered = self.when_answered, None
            self.app.pop_screen()
            answered(value)

    def action_cancel(self) -> None:
        self.answer(None)


class Reader(Dialog[None]):
    """One long page."""

    KEYS: Sequence[Key] = (*_CLOSING_KEYS, *keys.SCROLLING)

    def __init__(self, heading: str, draw: Draw, offered: Sequence[Key] = ()) -> None:
        super().__init__(heading)
        self.document = Document(draw)
        self._offered = offered

    def contents(self) -> ComposeResult:
        yield self.document
        yield KeyBar(*self._offered, key("cancel", "close"))


class Question(Dialog[str]):
    """A question with a one-line answer."""

    KEYS = (key("choose", "go"), key("cancel"))

    def __init__(self, heading: str, question: str, suggested: str) -> None:
        super().__init__(heading)
        self._question = question
        self._input = Input(suggested, compact=True)

    def contents(self) -> ComposeResult:
        yield Static(styled(self._question), classes="question")
        yield self._input
        yield KeyBar(*self.KEYS)

    def action_choose(self) -> None:
        self.answer(self._input.value.strip())


class Option(NamedTuple, Generic[T]):
    label: Text | str
    value: T
    note: str = ""
    """Shown at the right."""


class Options(Rows, Generic[T]):
    """The rows of a `Choice` or a `Finder`."""

    def __init__(self, *, numbered: bool = False) -> None:
        super().__init__(id="options")
        self._options: Sequence[Option[T]] = ()
        self._numbered = numbered

    @property
    def selected(self) -> Option[T] | None:
        return self._options[self.cursor] if self._options else None

    @property
    def takes_keys(self) -> bool:
        return True

    def show(self, options: Sequence[Option[T]], cursor: int = 0) -> None:
        self._options = options
        self.set_rows(len(options), cursor)
        self.moved()

    def row(self, index: int, width: int) -> Text:
        option, palette = self._options[index], self.frame.palette
        number = Text()
        if self._numbered:
            number = styled(f"{index + 1} " if index < 9 else "  ", palette.key)
        label = styled(option.label) if isinstance(option.label, str) else option.label
        note = styled(f"  {option.note} " if option.note else "", palette.muted)
        return Text.assemble(number, fitted(label, width - number.cell_len - note.cell_len), note)


class Choice(Dialog[T]):
    """A few numbered options, each a label and a value."""

    _NUMBERS = tuple(Key("", str(number), "", "", f"choose({number - 1})") for number in range(1, 10))
    KEYS = (key("choose"), *_CLOSING_KEYS, *keys.SCROLLING, *_NUMBERS)

    def __init__(
        self,
        heading: str,
        question: Text | str,
        options: Sequence[tuple[Text | str, T]],
        preview: Callable[[T], Draw] | None = None,
    ) -> None:
        super().__init__(heading, classes="-previewing" if preview else None)
        self._preview = preview
        self._question = styled(question) if isinstance(question, str) else question
        self._options = [Option(label, value) for label, value in options]
        self._rows: Options[T] = Options(numbered=True)

    def contents(self) -> ComposeResult:
        if self._question:
            yield Static(self._question, classes="question")
        yield self._rows
        if self._preview:
            yield Document(self._preview(self._options[0].value), id="preview")
        yield KeyBar(key("choose"), key("cancel"))

    def on_mount(self) -> None:
        self._rows.show(self._options)

    def on_rows_moved(self) -> None:
        if self._preview:
            self.query_one(Document).show(self._preview(self._options[self._rows.cursor].value))

    def action_choose(self, index: int | None = None) -> None:
        index = self._rows.cursor if index is None else index
        if index < len(self._options):
            self.answer(self._options[index].value)

    def on_rows_chosen(self) -> None:
        self.action_choose()


async def ask_to_discard(runner: FlowRunner) -> bool:
    options = [("Keep editing", False), ("Discard it", True)]
    return bool(await runner.ask(Choice("Not saved", "What you typed has not been saved.", options)))


class Finder(Dialog[T]):
    """A list that narrows as the user types. `options` is the whole list, or a search that runs in a thread."""

    KEYS = (*keys.TYPING, *keys.DIALOG, *map(key, ("down", "up", "page_down", "page_up")))

    def __init__(
        self,
        heading: str,
        options: Sequence[Option[T]] | Callable[[str], Sequence[Option[T]]],
        *,
        start_at: T | None = None,
        typed: str = "",
        on_cursor: Callable[[T], object] | None = None,
        slim: bool = False,
    ) -> None:
        super().__init__(heading, classes="-slim" if slim else None)
        self.key_bar = KeyBar(key("choose"), key("cancel"))
        self._box = Input(typed, "type to search", compact=True, select_on_focus=False)
        self._rows: Options[T] = Options()
        self._rows.can_focus = False
        self._find = options if callable(options) else partial(matching, options)
        self._start_at = start_at
        self._on_cursor = on_cursor
        self._job = LatestJob(self)
        self._searched: str | None = None

    def contents(self) -> ComposeResult:
        yield Horizontal(Label("/ "), self._box, classes="filter")
        yield self._rows
        yield self.key_bar

    def on_mount(self) -> None:
        self._search()

    def on_input_changed(self) -> None:
        self._search()

    def _search(self) -> None:
        typed = self._box.value
        if typed != self._searched:
            self._searched = typed
            self._job.run(partial(self._find, typed), partial(self._show, typed), self._show_error)

    def _show(self, typed: str, options: Sequence[Option[T]]) -> None:
        values = [] if typed else [option.value for option in options]
        self._rows.when_empty = "Nothing matches."
        self._rows.show(options, values.index(self._start_at) if self._start_at in values else 0)

    def _show_error(self, error: ArxError) -> None:
        self._rows.when_empty = f"{sentence(str(error))}."
        self._rows.show(())

    def on_rows_moved(self) -> None:
        if self._on_cursor and self._rows.selected and self.when_answered:
            self._on_cursor(self._rows.selected.value)

    async def _catch_up(self) -> None:
        """Wait for the list, since a quick typist is ahead of it."""
        self._search()
        await self._job.finished()

    async def action_result(self, direction: int) -> None:
        await self._catch_up()
        self._rows.move(direction)

    async def action_move(self, lines: int) -> None:  # type: ignore[override]
        await self.action_result(lines)

    async def action_next_field(self, direction: int) -> None:
        await self.action_result(direction)

    async def action_choose(self) -> None:
        await self._catch_up()
        if self._rows.selected:
            self.answer(self._rows.selected.value)

    async def on_rows_chosen(self) -> None:
        await self.action_choose()


def matching(options: Sequence[Option[T]], typed: str) -> list[Option[T]]:
    """Return the options that contain every typed word, first those that begin with what was typed."""
    words = typed.casefold().split()
    found = [one for one in options if all(word in f"{one.label} {one.note}".casefold() for word in words)]
    return sorted(found, key=lambda one: not str(one.label).lstrip().casefold().startswith(typed.casefold()))
