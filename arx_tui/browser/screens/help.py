"""The help: the keys as they are bound, the signs and the query language, with a filter."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from arx_tui.browser import keys
from arx_tui.browser.keys import key
from arx_tui.browser.standing import SIGNS
from arx_tui.browser.text import fitted, styled, wrapped
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.dialogs import Reader

_QUERY = {
    "words": "Any may match; more rank higher",
    '"a b"  -word': "A phrase; without this word",
    "type:  state:": "Also scope: path: actor: author: status: journal:",
    "is:": "holding, doubt, fork or amended",
    "since:  until:": "And as-of:, each with a date such as 2026-03 or 2w",
}
_MIN_WIDTH_FOR_TWO_COLUMNS = 120


class Help(Reader):
    """Its first page has the keys to learn first, and its second has all."""

    KEYS = (*Reader.KEYS, key("help", runs="cancel"), *map(key, ("search", "choose", "next_field")))

    def __init__(self) -> None:
        super().__init__("Help", _first_page)
        self.add_class("-first")
        self._box = Input(placeholder="find a key", compact=True)
        self._key_bar = KeyBar()
        self._show_keys()

    def contents(self) -> ComposeResult:
        yield Horizontal(Label("/ "), self._box, classes="filter")
        yield self.document
        yield self._key_bar

    def set_first_focus(self) -> None:
        self.set_focus(self.document)

    def _show_keys(self) -> None:
        other_page = "all keys, signs and queries" if self.has_class("-first") else "first page"
        self._key_bar.show([key("next_field", other_page), key("search", "find"), key("cancel", "close")])

    def _show_page(self, *, first: bool) -> None:
        self.set_class(first, "-first")
        self.document.show(_first_page if first else partial(_page, self._box.value))
        self._show_keys()

    def action_next_field(self, direction: int) -> None:
        self._show_page(first=not self.has_class("-first"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._box or action not in ("half_page", "edge")

    def action_search(self) -> None:
        self.set_focus(self._box)

    def action_choose(self) -> None:
        self.set_focus(self.document)

    def on_input_changed(self) -> None:
        if self._box.value or not self.has_class("-first"):
            self._show_page(first=False)

    def action_cancel(self) -> None:
        if self.focused is self._box and self._box.value:
            self._box.value = ""
            self.set_focus(self.document)
        else:
            super().action_cancel()


def _groups(typed: str) -> dict[str, list[tuple[str, str]]]:
    """Return the rows that match, by group. A row is keys and a meaning; its label, name and group match too."""
    rows = [
        (group, "  ".join(one.shown or key("commands").shown[:1]), one.meaning, f"{one.label} {one.name}")
        for group, members in keys.GROUPS.items()
        for one in members
    ]
    rows += [("Signs", sign, meaning, "") for sign, meaning in SIGNS.items()]
    rows += [("In a query", syntax, meaning, "") for syntax, meaning in _QUERY.items()]
    groups: dict[str, list[tuple[str, str]]] = {}
    for group, shown, meaning, other in rows:
        text = f"{group} {shown} {meaning} {other}".casefold()
        if all(word in text for word in typed.casefold().split()):
            groups.setdefault(group, []).append((shown, meaning))
    return groups


def _row(shown: str, meaning: str, width: int, palette: Palette) -> list[Text]:
    return wrapped(Text(meaning), width, styled(f"  {shown:15} ", palette.key))


def _first_page(width: int, palette: Palette) -> list[Text]:
    rows = (_row("  ".join(one.shown), one.meaning, width, palette) for one in map(key, keys.FIRST_TO_LEARN))
    return [Text(), *(line for row in rows for line in row)]


def _page(typed: str, width: int, palette: Palette) -> list[Text]:
    column_width = width // 2 - 1 if width >= _MIN_WIDTH_FOR_TWO_COLUMNS and not typed else width
    blocks = []
    for name, rows in _groups(typed).items():
        block = [styled(name, palette.strong)]
        for shown, meaning in rows:
            block += _row(shown, meaning, column_width, palette)
        blocks.append([*block, Text()])
    lines = [line for block in blocks for line in block]
    if column_width == width:
        return lines or [styled("Nothing matches.", palette.muted)]
    left: list[Text] = []
    while len(left) + len(blocks[0]) // 2 < len(lines) / 2:
        left += blocks.pop(0)
    pairs = zip_longest(left, lines[len(left) :], fillvalue=Text())
    return [Text.assemble(fitted(one, column_width + 2), other) for one, other in pairs]
