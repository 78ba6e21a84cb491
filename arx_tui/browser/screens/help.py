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
    KEYS = (*Reader.KEYS, key("help", runs="cancel"), key("search"), key("choose"))

    def __init__(self) -> None:
        super().__init__("Help", partial(_page, ""))
        self._box = Input(placeholder="filter", compact=True)

    def contents(self) -> ComposeResult:
        yield Horizontal(Label("/ "), self._box, classes="filter")
        yield self.document
        yield KeyBar(key("search", "filter"), key("down"), key("up"), key("cancel", "close"))

    def set_first_focus(self) -> None:
        self.set_focus(self.document)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._box or action not in ("half_page", "edge")

    def action_search(self) -> None:
        self.set_focus(self._box)

    def action_choose(self) -> None:
        self.set_focus(self.document)

    def on_input_changed(self) -> None:
        self.document.show(partial(_page, self._box.value))

    def action_cancel(self) -> None:
        if self.focused is self._box and self._box.value:
            self._box.value = ""
            self.set_focus(self.document)
        else:
            super().action_cancel()


def _groups(typed: str) -> dict[str, list[tuple[str, str]]]:
    """Return the rows that match, by group. A row is keys and a meaning; its label, name and group match too."""
    rows = [
        (group, "  ".join(one.shown), one.meaning, f"{one.label} {one.name}")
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


def _page(typed: str, width: int, palette: Palette) -> list[Text]:
    column_width = width // 2 - 1 if width >= _MIN_WIDTH_FOR_TWO_COLUMNS and not typed else width
    blocks = []
    for name, rows in _groups(typed).items():
        block = [styled(name, palette.strong)]
        for shown, meaning in rows:
            block += wrapped(Text(meaning), column_width, styled(f"  {shown:15} ", palette.key))
        blocks.append([*block, Text()])
    lines = [line for block in blocks for line in block]
    if column_width == width:
        return lines or [styled("Nothing matches.", palette.muted)]
    left: list[Text] = []
    while len(left) + len(blocks[0]) // 2 < len(lines) / 2:
        left += blocks.pop(0)
    pairs = zip_longest(left, lines[len(left) :], fillvalue=Text())
    return [Text.assemble(fitted(one, column_width + 2), other) for one, other in pairs]
