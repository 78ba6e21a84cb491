"""Finding an entry that holds, to link to it or to give it paths."""

from __future__ import annotations

from collections.abc import Container, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from arx_engine import Entry, Journal
from arx_tui.browser.forms.form import LINK_LABELS
from arx_tui.browser.keys import key
from arx_tui.browser.text import choices_line, named
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.dialogs import Finder, Option

_MAX_OPTIONS = 50


def find_holding(journal: Journal, typed: str) -> Sequence[Entry]:
    return journal.search(f"{typed} is:holding", limit=_MAX_OPTIONS, snippets=False)


class LinkFinder(Finder[Entry]):
    """Searches for an entry to link to. Tab changes the kind of link."""

    def __init__(
        self, journal: Journal, palette: Palette, kinds: Sequence[str], left_out: Container[str], typed: str
    ) -> None:
        def find(typed: str) -> list[Option[Entry]]:
            hits = find_holding(journal, typed)
            return [Option(named(hit, palette), hit, hit.type) for hit in hits if hit.id not in left_out]

        super().__init__("Link to an entry that holds", find, typed=typed)
        self.kind = kinds[0]
        self._kinds = kinds
        self._palette = palette
        self._sentence = Static(self._kinds_line(), classes="sentence")
        self.key_bar.show((key("choose", "link"), key("next_field", "kind of link"), key("cancel")))

    def contents(self) -> ComposeResult:
        yield self._sentence
        yield from super().contents()

    def _kinds_line(self) -> Text:
        labels = [LINK_LABELS[kind] for kind in self._kinds]
        return choices_line("This entry ", labels, LINK_LABELS[self.kind], self._palette)

    async def action_next_field(self, direction: int) -> None:
        self.kind = self._kinds[(self._kinds.index(self.kind) + direction) % len(self._kinds)]
        self._sentence.update(self._kinds_line())
