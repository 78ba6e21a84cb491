"""The inbox: all that needs a person, with two keys that answer it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual.widgets import Static

from arx_engine import Entry, Fork, Problem, Suggestion, counted
from arx_tui.browser import keys, standing, terminal
from arx_tui.browser.inbox import SUGGESTED, Inbox, Item, key_of, names_of
from arx_tui.browser.keys import key
from arx_tui.browser.screens.base import Shared
from arx_tui.browser.screens.entries import ViewOfEntries
from arx_tui.browser.text import Label, fitted, labelled_title, named, progress_bar, sentence, styled
from arx_tui.browser.widgets import pages
from arx_tui.browser.widgets.dialogs import Finder, Option, flow
from arx_tui.browser.widgets.pane import EntryRows

_PROGRESS_SECONDS = 0.2
_KIND_LABELS = {"instruction": "ruling", "path": "paths"}


class InboxList(EntryRows[Item]):
    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self._inbox: Inbox = shared.inbox
        self._now = shared.watched.journal.now()
        self._rows: list[Item | None] = []
        """None stands for a heading."""
        self._headings: list[str] = []
        """The heading of each row's section."""
        self._passed: dict[str, int] = {}
        """The suggestions that the cursor has reached, in their order, which one found later must not upset."""
        self.wanted: set[str] = set()
        """The names of items that are about to come back. The cursor goes to the first that does."""

    @property
    def selected(self) -> Item | None:
        return self._rows[self.cursor] if self._rows else None

    def key_of(self, item: Item) -> str:
        return key_of(item)

    @property
    def subject(self) -> Entry | None:
        return self.selected.entry if isinstance(self.selected, Fork) else super().subject

    @property
    def heading(self) -> str:
        return f"Inbox · {self._inbox.count:,}"

    async def finished(self) -> None:
        await self._inbox.finished()

    def reload(self) -> None:
        """Keep the cursor on its item. Once that has been answered, the next takes its place."""
        self._note_passed()
        later, earlier = self._rows[self.cursor :], self._rows[: self.cursor][::-1]
        nearest = (key_of(item) for item in (*later, *earlier) if item is not None)
        self._rows, self._headings = [], []
        for heading, items in self._inbox.sections:
            if heading == SUGGESTED:
                items = sorted(items, key=lambda item: self._passed.get(key_of(item), len(self._passed)))
            self._rows += [None, *items]
            self._headings += [heading] * (len(items) + 1)
        placed = [(at, item) for at, item in enumerate(self._rows) if item is not None]
        places = {key_of(item): at for at, item in placed}
        back = [at for at, item in placed if self.wanted.intersection(names_of(item))]
        cursor = back[0] if back else next((places[key] for key in nearest if key in places), 1)
        self.wanted = set() if back else self.wanted
        self.marked = {key: item for key, item in self.marked.items() if key in places}
        self.when_empty = _when_empty() if self._inbox.is_complete else "Looking through the repository…"
        self.set_rows(len(self._rows), cursor)
        self.moved()

    def options(self) -> list[Option[str]]:
        rows = zip(self._rows, self._headings, strict=True)
        return [Option(_title_of(item), key_of(item), heading) for item, heading in rows if item is not None]

    def go_to(self, key: str) -> None:
        places = (at for at, item in enumerate(self._rows) if item is not None and key_of(item) == key)
        self.move_to(next(places, self.cursor))

    def _note_passed(self) -> None:
        for item in self._rows[: self.cursor + 1]:
            if isinstance(item, Suggestion):
                self._passed.setdefault(item.key, len(self._passed))

    def move_to(self, index: int) -> None:
        self.wanted = set()
        index = max(1, min(index, self.count - 1))
        if self._rows and self._rows[index] is None:
            index += 1 if index > self.cursor else -1
        super().move_to(index)

    def row(self, index: int, width: int) -> Text:
        item, heading, palette = self._rows[index], self._headings[index], self.frame.palette
        if item is None:
            return fitted(styled(heading, palette.key), width)
        left = Text(" ") + self.mark_of(item)
        right = Text(" ")
        if isinstance(item, Suggestion):
            name = Text.assemble(("+ ", palette.proposal), styled(item.title))
            labels = [Label(_KIND_LABELS.get(item.kind, item.kind), palette.muted)]
            labels = [Label("rule", palette.bad, "rule"), *labels] if item.rules else labels
        elif isinstance(item, Problem):
            style = palette.of_severity[item.severity]
            name = Text.assemble(("! ", style), styled(item.path.rpartition("/")[2]))
            labels = [Label(item.kind, style, item.kind)]
        elif isinstance(item, Fork):
            name = named(item.entry, palette)
            labels = [Label(f"{len(item.ends)} current", palette.fork)]
        else:
            name = named(item, palette)
            days = (self._now - item.date).days
            right = styled(f" {counted(days, 'day') if days > 0 else 'today':>8} ", palette.muted)
            # A label need not repeat its section's heading.
            labels = standing.list_labels(item, width, palette) + standing.journal_labels(item, palette)
            labels = [label for label in labels if label.words.lstrip("! ") not in heading.lower()]
            labels = standing.with_assistant_label(labels, item, palette)
        return Text.assemble(left, labelled_title(name, labels, width - left.cell_len - right.cell_len), right)


def _title_of(item: Item) -> str:
    if isinstance(item, Problem):
        return item.path
    return item.entry.title if isinstance(item, Fork) else item.title


def _when_empty() -> str:
    return (
        "The inbox is empty: nothing is suggested, and nothing needs a person."
        f"\n\n{keys.shown('back_out')} shows the entries, and {keys.shown('code')} the code."
    )


class InboxScreen(ViewOfEntries):
    KEYS = (*ViewOfEntries.KEYS, key("review", runs="close"), key("search"))

    entries: InboxList

    def __init__(self, shared: Shared) -> None:
        self._summary = Static(id="summary")
        super().__init__(shared, InboxList(shared), self._summary)
        self._said = ""

    def on_mount(self) -> None:
        self.set_focus(self.entries)
        self.shared.inbox.changed.subscribe(self, lambda _: self._reload(), immediate=True)
        self.set_interval(_PROGRESS_SECONDS, self._summarise)
        self._reload()

    def _reload(self) -> None:
        self.entries.reload()
        self._summarise()

    def say(self, message: str) -> None:
        self._said = message
        self._summarise()

    def _summarise(self) -> None:
        """Say what the last key did; before that, what was found."""
        inbox, palette = self.shared.inbox, self.entries.palette
        found = inbox.suggestions.found if inbox.suggestions else ""
        parts = [styled(self._said) if self._said else styled(f"Found {found}.", palette.strong) if found else Text()]
        if not inbox.is_complete:
            looking = "Looking…" if inbox.progress is None else f"Reading the history {progress_bar(inbox.progress)}"
            parts.append(styled(looking, palette.caution))
        elif inbox.suggestions and not self._said:
            parts += (styled(f"{sentence(note)}.", palette.muted) for note in inbox.suggestions.notes)
        line = Text(" ").join(filter(None, parts))
        if line != self._summary.content:
            self._summary.update(line)

    def on_rows_moved(self) -> None:
        item, review = self.entries.selected, self.shared.inbox.review
        if entry := self.entries.subject:
            cause = review.cause(entry) if review and item is entry else None
            self.detail.remark = entry.id, cause or ""
            self.detail.read(entry)
        elif isinstance(item, Suggestion):
            self.detail.show_other(item.short_place, partial(pages.suggestion_page, self.journal, item), item)
        elif isinstance(item, Problem):
            self.detail.show_other(item.severity, partial(pages.problem_page, item), item)
        else:
            overview = self.watched.overview
            is_new = self.shared.inbox.is_complete and not (overview and overview.total)
            self.detail.show_other("", partial(pages.welcome_page, self.journal) if is_new else pages.blank_page)
        self.show_keys()

    def show_keys(self) -> None:
        item = self.entries.selected
        offered = self.keys_for_answering(self.entries.chosen)
        if isinstance(item, Suggestion | Problem):
            offered.append(key("revise", "edit"))
        elif isinstance(item, Entry):
            offered += self.keys_for_writing()[:1]
        offered += [key("undo")] if self.shared.writes.steps else []
        if item is None:
            offered += [key("add"), key("code")]
        else:
            offered.append(key("mark"))
            is_entry = self.entries.subject and not self.page_is_small
            offered.append(key("open", "go to" if is_entry else "read"))
        self.key_bar.show(offered, self.last_keys)

    async def items_to_answer(self) -> Sequence[Item]:
        await self.entries.finished()
        return self.entries.chosen

    @flow
    async def action_open(self) -> None:
        entry = await self.entry_on_page()
        if entry and not self.page_is_small:
            await self.shared.show_entry(entry.id)
        else:
            self.focus_pane(self.detail.page)

    @flow
    async def action_write(self, name: str) -> None:
        item = self.entries.selected
        if name != "revise" or not isinstance(item, Problem | Suggestion):
            super().action_write(name)
        elif isinstance(item, Problem):
            terminal.edit_project_file(self.app, self.journal.root, item.path, item.line)
        elif item.kind == "records":
            await self.shared.show_code(item.source)
        else:
            await self.flows.edit_suggestion(item)

    @flow
    async def action_search(self) -> None:
        await self.entries.finished()
        if key := await self.runner.ask(Finder("Find in the inbox", self.entries.options())):
            self.entries.go_to(key)

    @flow
    async def action_add(self) -> None:
        if (written := await self.flows.add()) and not self.entries.count:
            await self.shared.show_entry(written[0].id)

    def action_undo(self) -> None:
        self.entries.wanted = {name for step in self.shared.writes.steps[-1:] for name in step.names}
        super().action_undo()
