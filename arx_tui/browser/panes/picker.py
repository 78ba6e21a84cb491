"""A one-line choice among a few words."""

from __future__ import annotations

from collections.abc import Mapping

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget

from arx_tui.browser.drawing.palette import palette_of
from arx_tui.browser.drawing.text import styled


class Picker(Widget, can_focus=True):
    """Arrows, space, a click or a first letter change the value."""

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
