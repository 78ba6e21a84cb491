"""The view of the code: the project's files, the entries that govern them, and what breaks a rule."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from textual.widgets import Static

from arx_engine import ArxError, Entry, WorkState
from arx_tui.browser import keys, terminal
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.keys import key
from arx_tui.browser.screens.base import Shared, View
from arx_tui.browser.survey import ROOT, Showing, Survey, Tree, is_folder, survey, way_to, work_state
from arx_tui.browser.text import named, quoted, sentence, styled
from arx_tui.browser.widgets import pages
from arx_tui.browser.widgets.dialogs import Choice, Finder, Option, flow, matching
from arx_tui.browser.widgets.files import FileTree, Row

_POLL_SECONDS = 0.7
# A tree of no more files than this opens whole.
_FEW_FILES = 200
_SHOWINGS: dict[Showing, tuple[str, str]] = {
    "all": ("Code", "All files"),
    "changed": ("Changed", "Only what is changed, as arx check sees it"),
    "busy": ("Ungoverned", "Only busy folders that nothing governs"),
}


def _worth_opening(tree: Tree) -> set[str]:
    return {*(tree.files if len(tree.files) <= _FEW_FILES else ()), *tree.findings}


class CodeScreen(View):
    KEYS = (
        *View.KEYS,
        key("code", runs="close"),
        key("add", "attach"),
        key("revise", "edit", runs="edit"),
        key("filter", "show", runs="pick_showing"),
        key("earlier_day", "close", runs="fold(False)"),
        key("later_day", "open", runs="fold(True)"),
        *map(key, ("search", "follow_link")),
    )

    entries: FileTree

    def __init__(self, shared: Shared) -> None:
        self._summary = Static(id="summary")
        super().__init__(shared, FileTree(shared.watched.journal), self._summary)
        self._showing: Showing = "all"
        self._entry: Entry | None = None
        self._wanted: str | None = None
        """The path to go to once the files are known."""
        self._is_complete = False
        self._surveyed: tuple[WorkState | None, str] | None = None
        """The work tree and the journal's token at the last survey."""
        self._state_job = LatestJob(self)

    def on_mount(self) -> None:
        self.set_focus(self.entries)
        self.set_interval(_POLL_SECONDS, self._poll)
        self.watched.changed.subscribe(self, lambda _: self._poll(), immediate=True)

    def begin(self, path: str | None, entry: Entry | None) -> None:
        """Show a path, or one entry's files. With neither, go on where the user left off."""
        self._wanted = path
        if path is not None or entry or self._entry or not self._surveyed:
            self._start_over("all", entry)
        else:
            self._poll()

    # Keeping up with the files and the journal

    def _start_over(self, showing: Showing, entry: Entry | None = None) -> None:
        self._showing, self._entry, self._is_complete = showing, entry, False
        self.entries.clear()
        self.entries.subject_name = quoted(entry) if entry else _SHOWINGS[showing][0]
        self.entries.when_empty = FileTree.when_empty
        self.entries.moved()
        self._summary.update("")
        self._survey()

    def _survey(self, state: WorkState | None = None) -> None:
        self._surveyed = state, self.watched.token
        steps = survey(self.journal, self._showing, self._entry)
        self.entries.job.run_in_steps(steps, partial(self._show, self.watched.token), self._show_error)

    def _poll(self) -> None:
        def compare(state: WorkState | None) -> None:
            if (state, self.watched.token) != self._surveyed and not self.entries.job.busy:
                self._survey(state)

        if self.is_current and not (self.entries.job.busy or self._state_job.busy):
            self._state_job.run(partial(work_state, self.journal), compare)

    def _show(self, token: str, step: tuple[Survey, bool]) -> None:
        found, is_last = step
        if self._is_complete and not is_last:
            return  # What is on the screen says more, until the new survey is whole.
        tree, before = found.tree, self.entries.survey.tree
        is_narrowed = self._showing == "changed" or self._entry is not None
        if is_narrowed:
            news = _worth_opening(tree) - _worth_opening(before)
            self.entries.opened.update(above for path in news for above in way_to(path))
        is_untouched = not (self._is_complete or self.entries.cursor)
        self._is_complete = is_last
        self._surveyed = found.state, token
        self._summary.update(styled(found.summary), layout=False)
        self.entries.when_empty = "Nothing has changed." if self._showing == "changed" else found.summary
        self.entries.show(found)
        if self._wanted is not None:
            wanted, self._wanted = self._wanted.strip("/"), None
            self.entries.go_to(f"{wanted}/" if f"{wanted}/" in tree.children else wanted)
        elif is_narrowed and is_untouched and (findings := tree.findings.get(ROOT)):
            self.entries.go_to(findings[0].path or ROOT, findings[0])

    def _show_error(self, error: ArxError) -> None:
        self.entries.when_empty = f"{sentence(self.journal.with_titles(str(error)))}."
        self._summary.update(styled(self.entries.when_empty, self.entries.palette.bad), layout=False)
        self.entries.refresh()

    # Following the cursor

    def on_rows_moved(self) -> None:
        row, tree = self.entries.selected, self.entries.survey.tree
        if not row:
            self.detail.show_other("", pages.blank_page)
        elif row.finding:
            self.detail.show_other(row.finding.place, partial(pages.finding_page, self.journal, row.finding), row)
        else:
            draw = partial(pages.path_page, self.journal, tree.closest_first(row.path), tree.findings.get(row.path, ()))
            self.detail.show_other(row.path or row.name, draw, row)

    def show_keys(self) -> None:
        row, marked = self.entries.selected, self.entries.marked
        offered = []
        if row and is_folder(row.path) and row.path != ROOT:
            offered.append(key("open", "close" if row.path in self.entries.opened else "open"))
        if row and not is_folder(row.path):
            offered.append(self._keys["revise"])
        if row and self._entries_of(row):
            offered.append(key("follow_link", "go to entry"))
        if row:
            offered.append(key("add", f"attach {len(marked):,}" if marked else "attach"))
        offered += [self._keys["filter"], key("search", "find"), key("review")]
        self.key_bar.show(offered, self.last_keys)

    def _entries_of(self, row: Row) -> list[Entry]:
        entries = self.entries.survey.tree.closest_first(row.path) or []
        return [entry for entry in entries if row.finding and entry.id == row.finding.id] or entries

    # Keys

    def action_fold(self, opened: bool) -> None:
        self.entries.fold(opened=opened)

    def action_open(self) -> None:
        row = self.entries.selected
        if self.pane is not self.entries:
            self.action_follow_link()
        elif row and row.path != ROOT and self.entries.can_open(row):
            self.entries.fold(opened=row.path not in self.entries.opened)
        else:
            self.focus_pane(self.detail.page)

    @flow
    async def action_follow_link(self) -> None:
        def options(entries: Sequence[Entry]) -> list[Option[str]]:
            return [Option(named(entry, palette), entry.id, entry.type) for entry in entries]

        row, palette = self.entries.selected, self.entries.palette
        if self.entries.survey.tree.entries(ROOT) is None:
            # A quick typist is ahead of the survey, and what they type next is meant for the dialog.
            path = self._wanted or (row.path if row else "") or "."
            finder = Finder("Go to", lambda typed: matching(options(self.journal.why(path)), typed))
        elif not (row and (entries := self._entries_of(row))):
            raise ArxError(f"Nothing governs this. Press {keys.shown('add')} to attach it to an entry.")
        elif not entries[1:]:
            await self.shared.show_entry(entries[0].id)
            return
        else:
            finder = Finder("Go to", options(entries))
        if id := await self.runner.ask(finder):
            await self.shared.show_entry(id)

    @flow
    async def action_edit(self) -> None:
        row = self.entries.selected
        if row and not is_folder(row.path):
            finding = row.finding or next(iter(self.entries.survey.tree.findings.get(row.path, ())), None)
            terminal.edit_project_file(self.app, self.journal.root, row.path, finding.line if finding else None)
            self._poll()

    @flow
    async def action_add(self) -> None:
        # An entry's path that begins with ! is an exclusion.
        if paths := [re.sub("^!", "?", row.path) or "." for row in self.entries.chosen]:
            await self.finish_write(self.flows.attach(paths))

    @flow
    async def action_search(self) -> None:
        def find(typed: str) -> list[Option[str]]:
            files = self.entries.survey.tree.files if self.entries.count else self.journal.files()
            return matching([Option(path, path) for path in files], typed)

        if path := await self.runner.ask(Finder("Find a file", find)):
            self._wanted = None if self.entries.count else path
            self.entries.go_to(path)

    @flow
    async def action_pick_showing(self) -> None:
        options = [(meaning, showing) for showing, (_, meaning) in _SHOWINGS.items()]
        if showing := await self.runner.ask(Choice("Show", "", options)):
            row = self.entries.selected
            self._wanted = row.path if row and showing == "all" else None
            self._start_over(showing)
