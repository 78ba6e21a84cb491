"""The project's files as a tree, with each finding as a row below its file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text

from arx_engine import Finding, Journal, counted
from arx_tui.browser.survey import ROOT, Survey, Tree, is_folder, way_to
from arx_tui.browser.text import fitted, styled
from arx_tui.browser.widgets.pages import headline
from arx_tui.browser.widgets.pane import EntryRows

_SIGNS = {"error": "✕", "warning": "!", "note": "·"}
_MAX_INDENT = 12


class Row(NamedTuple):
    path: str
    name: str
    depth: int
    finding: Finding | None = None


class FileTree(EntryRows[Row]):
    when_empty = "Reading the files…"

    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self.survey = Survey(Tree((), None), "")
        self.subject_name = "Code"
        self.opened = {ROOT}
        """The folders whose contents are shown, and the files whose findings are."""
        self._journal = journal
        self._rows: list[Row] = []

    @property
    def selected(self) -> Row | None:
        return self._rows[self.cursor] if self._rows else None

    def key_of(self, item: Row) -> str:
        return item.path

    @property
    def heading(self) -> str:
        return f"{self.subject_name} · {counted(self.survey.tree.file_count, 'file')}"

    def show(self, survey: Survey) -> None:
        self.survey = survey
        self._lay_out(self.selected)

    def clear(self) -> None:
        self.opened, self._rows, self.survey = {ROOT}, [], Survey(Tree((), None), "")
        self.marked.clear()
        self.set_rows(0, 0)

    def go_to(self, path: str, finding: Finding | None = None) -> None:
        """Open the way to a path, and put the cursor on it, or on the nearest folder that is shown."""
        self.opened.update(way_to(path))
        self._lay_out(Row(path, "", 0, finding))

    def can_open(self, row: Row) -> bool:
        return not row.finding and (is_folder(row.path) or row.path in self.survey.tree.findings)

    def fold(self, *, opened: bool) -> None:
        """Open or close what is under the cursor. If it is so already, go to its first child, or to its parent."""
        row = self.selected
        if not row:
            return
        if self.can_open(row) and row.path != ROOT and opened != (row.path in self.opened):
            self.opened ^= {row.path}
            self._lay_out(row)
        elif not opened:
            self.move_to(next((at for at in range(self.cursor, 0, -1) if self._rows[at].depth < row.depth), 0))
        elif self.can_open(row):
            self.move(1)

    def _lay_out(self, keep: Row | None) -> None:
        self._rows = list(self._walk()) if self.survey.tree.files or self.survey.tree.findings else []
        places = {(row.path, row.finding): at for at, row in enumerate(self._rows)}
        wanted = [(keep.path, keep.finding), *((path, None) for path in way_to(keep.path))] if keep else []
        self.set_rows(len(self._rows), next((places[one] for one in wanted if one in places), 0))
        self.moved()

    def _walk(self) -> Iterator[Row]:
        tree = self.survey.tree
        pending = [Row(ROOT, "./", 0)]
        while pending:
            yield (row := pending.pop())
            if row.path not in self.opened:
                continue
            if not is_folder(row.path):
                in_order = sorted(tree.findings.get(row.path, ()), key=lambda finding: finding.line or 0)
                yield from (Row(row.path, "", row.depth + 1, finding) for finding in in_order)
            for path in reversed(tree.children.get(row.path, ())):
                # A folder that holds only another shares its row.
                while len(inside := tree.children.get(path, [])) == 1 and is_folder(inside[0]):
                    path = inside[0]
                pending.append(Row(path, path.removeprefix(row.path), row.depth + 1))

    def row(self, index: int, width: int) -> Text:
        row, palette = self._rows[index], self.frame.palette
        left = self.mark_of(row) if not row.finding else Text("  " if self.marked else "")
        left.append("  " * min(max(row.depth - 1, 0), _MAX_INDENT))
        if finding := row.finding:
            sign = f"{_SIGNS[finding.severity]} {f'{finding.line} ' if finding.line else ''}"
            left.append(sign, palette.of_severity[finding.severity])
            return fitted(left + styled(headline(self._journal, finding), palette.muted), width)
        if row.path != ROOT:
            left.append(("▾ " if row.path in self.opened else "▸ ") if self.can_open(row) else "  ", palette.muted)
        left.append(styled(row.name, palette.strong if is_folder(row.path) else ""))
        if row.path in self.survey.changed:
            left.append(" changed", palette.caution)
        right = self._counts(row.path)
        return fitted(left, width - right.cell_len) + right

    def _counts(self, path: str) -> Text:
        """Draw a path's commits, its findings by severity, and how many entries name it."""
        survey, palette = self.survey, self.frame.palette
        counts = Text(" ")
        if path in survey.commits:
            counts.append(f"{counted(survey.commits[path], 'commit')} ", palette.muted)
        for severity, count in Counter(finding.severity for finding in survey.tree.findings.get(path, ())).items():
            counts.append(f"{_SIGNS[severity]} {count:,} ", palette.of_severity[severity])
        # A rule without paths would add one to every row, and so is counted only in the summary.
        named = sum(bool(entry.paths) for entry in survey.tree.entries(path) or ())
        return counts + styled(f"{f'● {named:,}' if named else '':>5} ", palette.good)
