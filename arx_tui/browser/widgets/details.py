"""The three panes about one entry: its page, its lineage and its grounds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.style import Style
from rich.text import Text
from textual import events
from textual.containers import Vertical
from textual.message import Message

from arx_engine import ID_PATTERN, Entry, Hit, counted
from arx_tui.browser import standing
from arx_tui.browser.jobs import LatestJob, ignore
from arx_tui.browser.journal import Details, Relation, WatchedJournal
from arx_tui.browser.text import (
    Highlights,
    Label,
    glyph,
    highlighted,
    labelled_title,
    lines_with,
    local,
    no_highlights,
    sign_of,
    title_of,
)
from arx_tui.browser.widgets.entry_page import EntryPage
from arx_tui.browser.widgets.pane import Document, Draw, EntryRows, Pane, Rows
from arx_tui.gutter import NODE

if TYPE_CHECKING:
    from arx_engine import Provenance, Waiver

# Of a longer body this much is drawn at once, and the rest if the cursor stays.
_FIRST_CHARS = 5000
_LINES_ABOVE_PASSAGE = 3
# Deeper levels of a tree share the last indentation, or a long chain would run off the screen.
_MAX_DEPTH = 6


class DetailPanes(Vertical):
    """Shows the list's entry. While the cursor moves in the lineage or the grounds, the page previews that row."""

    class Shown(Message):
        """The page is about another entry."""

    def __init__(self, watched: WatchedJournal, entries: EntryRows[Any]) -> None:
        self.page = EntryView(id="entry")
        self.lineage = LineageView(watched.journal.now().year)
        self.grounds = GroundsView()
        super().__init__(self.page, self.lineage, self.grounds, id="detail")
        self.previewed: Entry | None = None
        """The entry on the page, while that is not the list's."""
        self.remark: tuple[str, str] = ("", "")
        """An id, and why that entry is in the inbox."""
        self._watched = watched
        self._entries = entries
        self._subject: Entry | None = None
        self._other: object = None
        self._details: Details | None = None
        self._as_of: str | None = None
        self._highlights: Highlights = no_highlights
        self._passage = ""
        self._as_typed = False
        self._provenance: tuple[str, Provenance | None] = ("", None)
        self._read_job = LatestJob(self)
        self._preview_job = LatestJob(self)
        # The pause keeps git from being started for entries that the cursor only passes.
        self._git_job = LatestJob(self, pause=0.08)
        self._waivers_job = LatestJob(self, pause=0.08)
        self._waivers: tuple[str, Sequence[Waiver]] = ("", ())
        self._alike_job = LatestJob(self, pause=0.03)
        self._alike: tuple[str, Sequence[Entry]] = ("", ())

    @property
    def shown(self) -> Details | None:
        return self.page.shown.details if self.page.shown else None

    @property
    def panes(self) -> list[Pane]:
        """The panes that have something to show."""
        return [pane for pane in (self.page, self.lineage, self.grounds) if not pane.has_class("-unused")]

    def read(self, entry: Entry) -> None:
        as_of, highlights = self._entries.as_of, self._entries.highlights
        self._other = None

        def find() -> tuple[Details, str]:
            return self._watched.details(entry.id, as_of), entry.find_passage() if isinstance(entry, Hit) else ""

        def show(found: tuple[Details, str]) -> None:
            details, self._passage = found
            if not self._details or self._details.entry.id != entry.id:
                self.previewed = None
            self._subject, self._as_of, self._highlights = entry, as_of, highlights
            self._show_links(details)
            self._preview(self.previewed)

        # An entry that has just been deleted cannot be read; the list is about to drop it.
        self._read_job.run(find, show, ignore)

    def show_other(self, title: str, draw: Draw, about: object = None) -> None:
        """Show a page that is no entry's. It stays where it was scrolled to, if it is `about` the same thing again."""
        from_top = about is None or about != self._other
        self._other = about
        self._read_job.cancel()
        self._preview_job.cancel()
        self._subject = self.previewed = None
        self._show_links(None)
        self.page.show_other(title, draw, from_top=from_top)
        self.post_message(self.Shown())

    async def catch_up(self) -> None:
        """Wait until the panes show the list's entry, since a quick typist gets ahead of them."""
        await self._entries.finished()
        entry = self._entries.subject
        if entry and (self._subject, self._highlights) != (entry, self._entries.highlights):
            self.read(entry)
        await self._read_job.finished()
        self.follow_focus()
        await self._preview_job.finished()

    def follow_focus(self) -> None:
        focused, details = self.screen.focused, self._details
        if focused is self.page:
            return
        target = None
        if not isinstance(focused, LineageView | GroundsView):
            self.lineage.return_to_entry()
        elif details and focused.selected:
            row_of = details.graph.row_of
            if row_of(focused.selected) != row_of(details.entry):
                target = focused.selected
        if target != self.previewed:
            self._preview(target)

    def on_rows_moved(self, event: Rows.Moved) -> None:
        event.stop()
        self.follow_focus()

    def toggle_as_typed(self) -> None:
        self._as_typed = not self._as_typed
        if self.shown:
            self._show_page(self.shown)

    def retitle(self) -> None:
        if not self.shown:
            return
        parts = [self.shown.entry.id]
        if self.page.shown and self.page.shown.passage and not self.shown.entry.active:
            # The notice that says so may be scrolled away.
            parts.append(standing.ended_as(self.shown.entry))
        if self._as_typed:
            parts.append("as typed")
        if self.screen.has_class("-narrow", "-short") and self.screen.focused not in (self.lineage, self.grounds):
            parts += [f"{pane.id} {pane.count:,}" for pane in (self.lineage, self.grounds) if pane in self.panes]
        self.page.set_heading(" · ".join(parts))

    def _show_links(self, details: Details | None) -> None:
        focused = self.screen.focused
        self._details = details
        self.lineage.show(details)
        self.grounds.show(details)
        if focused in (self.lineage, self.grounds) and focused not in self.panes:
            self.screen.set_focus(self.page, scroll_visible=False)

    def _preview(self, entry: Entry | None) -> None:
        self.previewed = entry
        if entry:
            self._preview_job.run(partial(self._watched.details, entry.id, self._as_of), self._show_page, ignore)
        elif self._details:
            self._preview_job.cancel()
            self._show_page(self._details)

    def _show_page(self, details: Details) -> None:
        id, subject = details.entry.id, self._subject
        hit = subject if isinstance(subject, Hit) and subject.id == id else None
        remark = self.remark[1] if self.remark[0] == id else None
        waivers = self._waivers[1] if self._waivers[0] == id else ()
        alike = self._alike[1] if self._alike[0] == id else ()
        passage = self._passage if hit else ""
        page = EntryPage(details, hit, passage, as_typed=self._as_typed, waivers=waivers, remark=remark, alike=alike)
        known_for, known = self._provenance
        page = page._replace(provenance=known) if known_for == id else page._replace(awaits_provenance=bool(known))
        self.page.show_page(page, self._highlights)
        self.retitle()
        self.post_message(self.Shown())
        show = partial(self._show_provenance, id)
        self._git_job.run(partial(self._watched.journal.provenance, id), show, lambda error: show(None))
        if details.entry.rule_texts and not self._as_of:
            self._waivers_job.run(partial(self._watched.journal.waivers, id), partial(self._show_waivers, id), ignore)
        if self.remark[0] == id and details.entry.unanswered and details.entry.type != "tombstone":
            find = partial(self._watched.journal.on_its_subject, details.entry)
            self._alike_job.run(find, partial(self._show_alike, id), ignore)

    def _show_waivers(self, id: str, waivers: Sequence[Waiver]) -> None:
        self._waivers = id, tuple(waivers)
        self._amend_page(id, waivers=tuple(waivers))

    def _show_alike(self, id: str, alike: Sequence[Entry]) -> None:
        self._alike = id, tuple(alike)
        self._amend_page(id, alike=tuple(alike))

    def _show_provenance(self, id: str, provenance: Provenance | None) -> None:
        self._provenance = id, provenance
        self._amend_page(id, provenance=provenance, awaits_provenance=False)

    def _amend_page(self, id: str, **found: Any) -> None:
        """Add what came later to an entry's page, if that is still shown."""
        page = self.page.shown
        if page and page.details.entry.id == id and any(getattr(page, name) != found[name] for name in found):
            self.page.show_page(page._replace(**found), self._highlights)


class EntryView(Document):
    """An entry's page, with matches highlighted and ids as links."""

    class Followed(Message):
        def __init__(self, id: str) -> None:
            super().__init__()
            self.id = id

    shown: EntryPage | None = None
    _highlights: Highlights = staticmethod(no_highlights)
    _last_match = -1
    _sought = ""
    _passage_lines = range(0)
    _is_seeking = False
    """Whether the passage has yet to be scrolled to. A long body is drawn in two steps."""

    @property
    def entry(self) -> Entry | None:
        return self.shown.details.entry if self.shown else None

    def show_page(self, page: EntryPage, highlights: Highlights) -> None:
        entry = page.details.entry
        is_other = self.entry is None or self.entry.id != entry.id
        # The page stays where it is when a search is cleared.
        if is_other or (page.hit and page.hit.score):
            is_other, self._sought = is_other or page.passage != self._sought, page.passage
        self.shown, self._highlights = page, highlights
        if is_other:
            self._last_match, self._is_seeking = -1, True
        if len(entry.body) > _FIRST_CHARS:
            self.show(partial(page.lines, max_chars=_FIRST_CHARS), then_all=page.lines, from_top=is_other)
        else:
            self.show(page.lines, from_top=is_other)

    def show_other(self, title: str, draw: Draw, *, from_top: bool) -> None:
        self.shown, self._highlights = None, no_highlights
        self.set_heading(title)
        self.show(draw, from_top=from_top)

    def show_lines(self, lines: Sequence[Text]) -> None:
        super().show_lines(lines)
        # In a page that is all in view, there is nothing to point out.
        passage = self.shown.passage if self.shown and len(lines) > self.size.height else ""
        self._passage_lines = found = lines_with(passage, lines) if passage else range(0)
        if found and self._is_seeking:
            self._is_seeking = False
            if not self.top and found.stop > self.size.height:
                self.put_top(found.start - _LINES_ABOVE_PASSAGE)

    def go_to_match(self, direction: int) -> bool:
        """Scroll to the next line with a match, or the previous, wrapping at the ends. Return whether there is one."""
        matches = [at for at, line in enumerate(self.lines) if any(self._highlights(line.plain))]
        if not matches:
            return False
        in_view = self.top <= self._last_match < self.top + self.size.height
        here = self._last_match if in_view else self.top
        if direction > 0:
            self._last_match = next((at for at in matches if at > here), matches[0])
        else:
            self._last_match = next((at for at in reversed(matches) if at < here), matches[-1])
        self.put_top(self._last_match - 1)
        return True

    def line_at(self, index: int) -> Text:
        margin = ("▎", self.frame.palette.code) if index in self._passage_lines else " "
        line = Text.assemble(margin, self.lines[index])
        if self.shown:
            line.highlight_regex(rf"\b{ID_PATTERN}\b", self.frame.palette.link_to)
        return highlighted(line, self._highlights, self.frame.palette)

    def on_click(self, event: events.Click) -> None:
        if id := event.style.meta.get("entry"):
            self.post_message(self.Followed(id))


class LineageView(Rows):
    """An entry's lineage, as a graph."""

    def __init__(self, this_year: int) -> None:
        super().__init__(id="lineage", classes="-unused")
        self._this_year = this_year
        self._details: Details | None = None
        self._with_years = False

    @property
    def selected(self) -> Entry | None:
        return self._details.graph.rows[self.cursor] if self._details else None

    def show(self, details: Details | None) -> None:
        """Show a lineage with the cursor on its entry. If the same entry is shown again, the cursor stays."""
        is_same = details and self._details and details.entry.id == self._details.entry.id
        selected = self.selected if is_same else None
        self._details = details
        self.set_class(not details or len(details.graph.rows) < 2, "-unused")
        if not details:
            self.set_rows(0, 0)
            return
        graph = details.graph
        self._with_years = any(local(entry.decided).year != self._this_year for entry in graph.rows)
        forks = f" · {counted(len(graph.forks), 'open fork')}" if graph.forks else ""
        self.set_heading(f"Lineage · {len(graph.rows):,}{forks}")
        at = selected if selected and selected.id in graph.by_id else details.entry
        self.set_rows(len(graph.rows), graph.row_of(at))

    def return_to_entry(self) -> None:
        if self._details:
            self.move_to(self._details.graph.row_of(self._details.entry))

    def row(self, index: int, width: int) -> Text:
        assert self._details
        graph, palette = self._details.graph, self.frame.palette
        entry = graph.rows[index]
        before, _, after = graph.gutters[index].partition(NODE)
        day = local(entry.decided)
        left = Text.assemble(
            (before, palette.muted),
            (glyph(entry), palette.of_state(entry)),
            (after, palette.muted),
            (f" {day.date()}  " if self._with_years else f" {day:%b %d}  ", palette.muted),
        )
        is_shown = index == graph.row_of(self._details.entry)
        title = title_of(entry, palette.of_title(entry) + Style(bold=is_shown))
        labels = standing.lineage_labels(entry, self._details, palette)
        return left + labelled_title(title, labels, width - left.cell_len - 1)


class GroundsView(Rows):
    """What an entry rests on and all that rests on it, as trees, and then its other links."""

    shows_cursor_unfocused = False

    def __init__(self) -> None:
        super().__init__(id="grounds", classes="-unused")
        self._entry_id = ""
        self._relations: Sequence[Relation] = ()
        self._branches: list[str] = []
        self._label_width = 0

    @property
    def selected(self) -> Entry | None:
        return self._relations[self.cursor].entry if self._relations else None

    def show(self, details: Details | None) -> None:
        id = details.entry.id if details else ""
        cursor = self.cursor if id == self._entry_id else 0
        self._entry_id = id
        self._relations = relations = details.relations if details else ()
        self._branches = branches([min(relation.depth, _MAX_DEPTH) for relation in relations])
        self._label_width = max((len(relation.label) for relation in relations), default=0)
        self.set_class(not relations, "-unused")
        fallen = sum(relation.fallen and relation.label != "supports" for relation in relations)
        self.set_heading(f"Grounds · {len(relations):,}" + (f" · {fallen:,} fallen" if fallen else ""))
        self.set_rows(len(relations), cursor)

    def row(self, index: int, width: int) -> Text:
        label, entry, _, is_fallen = self._relations[index]
        palette = self.frame.palette
        if index > self.frame.top and self._relations[index - 1].label == label:
            label = ""
        tree = f"{label:{self._label_width}}  {self._branches[index]}"
        left = Text.assemble((tree, palette.muted), sign_of(entry, palette))
        labels = standing.warning_labels(entry, palette)
        if is_fallen:
            labels.insert(0, Label("fallen", palette.bad + palette.strong, "fallen"))
        return left + labelled_title(title_of(entry, palette.of_title(entry)), labels, width - left.cell_len - 1)


def branches(depths: Sequence[int]) -> list[str]:
    """Draw the lines of a tree, for rows in which each parent stands before its children."""
    drawn = []
    has_later_row = [False] * (_MAX_DEPTH + 1)
    for depth in reversed(depths):
        lines = ["│ " if has_later_row[level] else "  " for level in range(1, depth)]
        if depth:
            lines.append("├ " if has_later_row[depth] else "╰ ")
        drawn.append("".join(lines))
        has_later_row[depth:] = [True] + [False] * (_MAX_DEPTH - depth)
    return drawn[::-1]
