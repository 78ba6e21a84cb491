"""What all forms share, and the fields that they are made of."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.containers import Horizontal
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea
from textual.widgets import Label as FieldLabel

from arx_engine import LINKS, ArxError, Journal, SecretError, one_line
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.text import Label, labelled_title, sentence, styled
from arx_tui.browser.themes import palette_of
from arx_tui.browser.widgets.dialogs import Choice, Dialog, ask_to_discard, flow
from arx_tui.browser.widgets.pane import Rows
from arx_tui.browser.widgets.search import Completer

T = TypeVar("T")

LINK_LABELS = {kind.key: kind.label.lower() for kind in LINKS if not kind.ends}


class Form(Dialog[T]):
    """A dialog that never loses typed text: Esc asks first, a failed save keeps it open, and a draft is on disk."""

    def __init__(self, heading: str, journal: Journal, draft: DraftFile | None = None) -> None:
        super().__init__(heading)
        self.journal = journal
        self.purpose: dict[str, Any] = {}
        """What the draft must hold for this form to be opened again."""
        self.error_line = Static(classes="error")
        self.allow_secret = False
        self._draft = draft or DraftFile.new(journal.root)
        self._saving = False

    async def save(self) -> None:
        """Write to the journal, and answer. An ArxError is shown in the form."""
        raise NotImplementedError

    def show_error(self, message: str) -> None:
        self.error_line.update(styled(sentence(self.journal.with_titles(message))))
        self.error_line.display = bool(message)

    def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            self.runner.start(self._save_or_show_error)

    async def _save_or_show_error(self) -> None:
        try:
            await self.save()
        except SecretError as secret:
            if not self.allow_secret and await self._ask_to_allow(secret):
                self.allow_secret = True
                await self._save_or_show_error()
            else:
                self.show_error(f"Not saved: the text holds {secret.kind}")
        except ArxError as error:
            self.show_error(f"Not saved: {error}")
        finally:
            self._saving = self.allow_secret = False

    async def _ask_to_allow(self, secret: SecretError) -> bool | None:
        """Ask whether to save what looks like a credential. The answer holds for this one save."""
        question = f"The text holds what looks like {secret.kind}. Once it is committed, git keeps it for ever."
        options = [("Go back to my text", False), ("It is no secret: save it", True)]
        return await self.runner.ask(Choice("A secret?", question, options))

    @flow
    async def action_cancel(self) -> None:
        if not self._saving and (not self.has_unsaved_text or await ask_to_discard(self.runner)):
            self.answer(None)

    def action_next_field(self, direction: int) -> None:
        (self.focus_next if direction > 0 else self.focus_previous)()

    def on_descendant_focus(self) -> None:
        for label in self.query(".field Label"):
            label.set_class(self.focused in label.siblings, "-focused")

    # The draft

    def _fields(self) -> list[tuple[str, Widget, str]]:
        """Return each field's id, its widget, and the attribute that holds its value."""
        fields = self.query(".field > *")
        return [(field.id, field, "text" if isinstance(field, TextArea) else "value") for field in fields if field.id]

    def on_mount(self) -> None:
        saved = self._draft.content.get("fields", {})
        for id, field, attribute in self._fields():
            if id in saved:
                setattr(field, attribute, saved[id])
        if saved:
            self.show_error("this was not saved when the browser last closed")

    def save_draft(self, **more: str) -> None:
        if not self.when_answered:
            return
        if self.has_unsaved_text or more:
            values = {id: getattr(field, attribute) for id, field, attribute in self._fields()}
            self._draft.write({**self.purpose, "fields": values, **more})
        else:
            self.discard_draft()

    def discard_draft(self) -> None:
        self._draft.remove()

    def on_input_changed(self) -> None:
        self.save_draft()

    def on_text_area_changed(self) -> None:
        self.save_draft()

    def on_unmount(self) -> None:
        self._draft.release()


def labelled(label: str, field: Widget) -> Horizontal:
    return Horizontal(FieldLabel(label), field, classes="field", id=f"{field.id}-field")


class Picker(Widget, can_focus=True):
    """A one-line choice among a few words. Arrows, space, a click or a first letter change the value."""

    ALLOW_SELECT = False

    class Changed(Message):
        pass

    def __init__(self, meanings: Mapping[str, str], value: str, *, id: str) -> None:
        super().__init__(id=id)
        self._meanings = meanings
        self.value = value if value in meanings else next(iter(meanings))

    def _step(self, direction: int, letter: str = "") -> None:
        words = list(self._meanings)
        at = words.index(self.value)
        around = (words[(at + direction * steps) % len(words)] for steps in range(1, len(words) + 1))
        self.value = next((word for word in around if word.startswith(letter)), self.value)
        self.refresh()
        self.post_message(self.Changed())

    def on_key(self, event: events.Key) -> None:
        if event.key in ("left", "up", "right", "down", "space"):
            self._step(-1 if event.key in ("left", "up") else 1)
        elif event.is_printable and event.character:
            self._step(1, event.character.lower())
        else:
            return
        event.stop()

    def on_click(self, event: events.Click) -> None:
        self._step(-1 if event.x < 2 else 1)

    def render(self) -> Text:
        palette = palette_of(self.app)
        arrows = palette.key if self.has_focus else palette.muted
        value = styled(self.value, "bold reverse" if palette.plain and self.has_focus else "")
        meaning = (f"  {self._meanings[self.value]}", palette.muted)
        return Text.assemble(("◂ ", arrows), value, (" ▸", arrows), meaning, no_wrap=True, overflow="ellipsis")


class PathsInput(Input):
    """One line of paths, separated by commas, which completes the last from the project's files.

    A path that holds a comma outside braces stands in double quotes.
    """

    def __init__(self, root: Path, values: Sequence[str], placeholder: str, *, id: str) -> None:
        self._first_values = list(values)
        self._first_text = one_line(", ".join(map(self._typed, values)))
        super().__init__(self._first_text, placeholder, compact=True, select_on_focus=False, id=id)
        self.suggester = Completer(self.completed)
        self._root = root

    @property
    def values(self) -> list[str]:
        if self.value == self._first_text:
            # Left alone, they keep their exact text, which one line may not be able to hold.
            return self._first_values
        return [cell.strip() for cell in self._cells(one_line(self.value)[:100_000]) if cell.strip()]

    def _cells(self, line: str) -> list[str]:
        hidden = re.sub(r"\{[^{}]*\}", lambda braces: braces[0].replace(",", "\x1f"), line)
        return [cell.replace("\x1f", ",") for cell in next(csv.reader([hidden], skipinitialspace=True), [])]

    def _typed(self, value: str) -> str:
        needs_quotes = self._cells(one_line(value)) != [one_line(value)]
        return '"' + value.replace('"', '""') + '"' if needs_quotes else value

    def completions(self, line: str) -> list[str]:
        """Return the names that the last part of the line's last path could become. A folder's ends in a slash."""
        folder, begun = _split_last_path(line)
        try:
            with os.scandir(self._root / folder) as found:
                names = [one.name + "/" if one.is_dir() else one.name for one in found if one.name.startswith(begun)]
        except (OSError, ValueError):
            return []
        return sorted(name for name in names if name.isprintable() and (begun or not name.startswith(".")))

    def completed(self, line: str) -> str | None:
        """Complete the line. Return None once a name is whole, so that Tab can move on to the next field."""
        _, begun = _split_last_path(line)
        names = self.completions(line)
        if not (begun and names) or begun in names:
            return None
        return line + names[0].removeprefix(begun)


def _split_last_path(line: str) -> tuple[str, str]:
    folder, _, name = line.rpartition(",")[2].lstrip(" !").rpartition("/")
    return folder, name


class ListField(Rows, Generic[T]):
    """A few items, one a line. The last line adds one, which the form asks for in a dialog."""

    ITEM: Callable[..., T]
    FIRST_ADVICE: str
    shows_cursor_unfocused = False

    class Changed(Message):
        pass

    def __init__(self, items: Sequence[T], *, id: str) -> None:
        super().__init__(id=id)
        self._items = list(items)

    def on_mount(self) -> None:
        self._show()

    @property
    def value(self) -> list[T]:
        return self._items

    @value.setter
    def value(self, items: Iterable[Any]) -> None:
        # A draft file gives each item back as a list.
        self._items = list(dict.fromkeys(type(self).ITEM(*item) for item in items))
        self._show()
        self.post_message(self.Changed())

    @property
    def selected(self) -> T | None:
        return self._items[self.cursor] if self.cursor < len(self._items) else None

    def item_row(self, item: T, width: int) -> Text:
        raise NotImplementedError

    def _show(self) -> None:
        self.set_rows(len(self._items) + 1, len(self._items))

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down"):
            self.move(-1 if event.key == "up" else 1)
        elif event.key in ("backspace", "delete"):
            unwanted = min(self.cursor, len(self._items) - 1)
            self.value = [item for at, item in enumerate(self._items) if at != unwanted]
        else:
            return
        event.stop()

    def row(self, index: int, width: int) -> Text:
        if index < len(self._items):
            return self.item_row(self._items[index], width)
        advice = "type to add another; backspace removes one" if self._items else self.FIRST_ADVICE
        return styled(advice, self.frame.palette.muted)


class Link(NamedTuple):
    kind: str
    id: str
    title: str
    fallen: bool = False


class LinksField(ListField[Link]):
    ITEM = Link
    FIRST_ADVICE = "type to search for what it rests on, or amends"

    def ids(self, kind: str) -> list[str]:
        return [link.id for link in self.value if link.kind == kind]

    def item_row(self, item: Link, width: int) -> Text:
        palette = self.frame.palette
        text = Text.assemble((f"{LINK_LABELS[item.kind]} ", palette.code), styled(item.title[:300]))
        return labelled_title(text, [Label("fallen", palette.bad, "fallen")] if item.fallen else [], width - 1)
