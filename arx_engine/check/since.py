"""The rules that were broken in this work tree since a baseline, for the hook at which an assistant stops.

A finding counts if it was written here, in a commit or not, and if it is new since the baseline. The first leaves out
what came by a pull or a checkout. The second leaves out what was there before, and what was fixed again.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

from arx_engine.check.baseline import Baseline, Status, checksums
from arx_engine.check.breaches import RuleChecker
from arx_engine.check.files import FileChecker
from arx_engine.check.findings import FORBIDDEN, WAIVER, Finding, from_root
from arx_engine.code.source import Source
from arx_engine.git.diffs import NOTHING, WORK_TREE, ChangedFile, below, changed_files
from arx_engine.git.moves import followed_rules
from arx_engine.git.reflog import OwnChange, copied_from, own_changes
from arx_engine.kinds import Edit
from arx_engine.rules import Rule
from arx_engine.snapshot import Snapshot
from arx_engine.workspace import Workspace

_MOST_PATHSPECS = 100

Findings = dict[str, Finding]
"""By their keys."""


class NewFinding(NamedTuple):
    key: str
    """Stays the same while lines come and go around it."""
    finding: Finding


def check_since(workspace: Workspace, baseline: Baseline, now: Status) -> list[NewFinding]:
    root, homes = workspace.root, workspace.index.homes
    changes = own_changes(root, now.head, baseline.seconds, baseline.reflog_bytes)
    if not (now.changed or changes[1:]):
        return []

    @cache
    def changed(old: str, new: str) -> list[ChangedFile]:
        # Git has just looked at every file, and need not do so again.
        is_known = (old, new) == (now.head, WORK_TREE) and 0 < len(now.changed) <= _MOST_PATHSPECS
        return below(changed_files(root, old, new, now.changed if is_known else ()), homes.own.prefix)

    commits = changes[:-1] if changes[1:] and workspace.nested() else []
    committed = (file.path for commit in commits for file in changed(commit.old, commit.new))
    workspace.meet([*now.changed, *map(homes.from_root, committed)])

    def answer(snapshot: Snapshot) -> list[NewFinding]:
        rules = followed_rules(workspace, snapshot, afresh=True)
        found = _Since(snapshot, rules, baseline, changed).findings(changes) if rules else {}
        return list(map(NewFinding, found, from_root(snapshot, found.values())))

    return workspace.read(answer)


class _Since:
    """All its paths go from the top."""

    def __init__(
        self,
        snapshot: Snapshot,
        rules: Sequence[Rule],
        baseline: Baseline,
        changed: Callable[[str, str], list[ChangedFile]],
    ) -> None:
        from_top = snapshot.homes.from_top
        self._snapshot = snapshot
        self._root = snapshot.top
        self._baseline = baseline._replace(
            lines={from_top(path): sums for path, sums in baseline.lines.items()},
            unread=list(map(from_top, baseline.unread)),
        )
        self._start = baseline.head or NOTHING
        self._rules = RuleChecker(snapshot, rules, self._start)
        self._files = FileChecker(snapshot, self._rules, citations=False)
        self._changed = changed

    def findings(self, changes: Sequence[OwnChange]) -> Findings:
        written: Findings = {}
        for change in changes:
            written |= self._written_in(change)
        if not (paths := _paths(written).difference(self._baseline.unread)):
            return {}
        lines = self._baseline.lines
        vanished = [sum for path in lines if not (self._root / path).exists() for sum in lines[path]]
        edits = [self._from_baseline(edit, vanished) for edit in self._edits(self._start, WORK_TREE, paths)]
        standing = self._keyed([edit for edit in edits if edit.old or edit.new])
        return {key: one for key, one in standing.items() if key in written and one.path in paths}

    def _written_in(self, change: OwnChange) -> Findings:
        """Find what a change breaks, and did not take from another commit."""
        found = self._keyed(self._edits(change.old, change.new))
        if not found:
            return {}
        sources = {*change.sources, *self._baseline.stashed, *copied_from(self._root, change, _paths(found))}
        for source in sources - {change.old}:
            also_new = self._keyed(self._edits(source, change.new, _paths(found)))
            # A commit that lacks a guarded file says nothing of who changed it.
            lacking = {file.path for file in self._changed(source, change.new) if not file.old}
            found = {
                key: one for key, one in found.items() if key in also_new or (one.path in lacking and not one.line)
            }
        return found

    def _edits(self, old: str, new: str, paths: Collection[str] | None = None) -> list[Edit]:
        change = self._changed(old, new)
        # A file that is gone may be what one of the others was moved from.
        chosen = [file for file in change if paths is None or file.path in paths or not file.new]
        return [edit for batch in self._files.suspect_edits(chosen, change) for edit in batch]

    def _keyed(self, edits: Sequence[Edit]) -> Findings:
        news = {edit.new.path: edit.new for edit in edits if edit.new}
        found: Findings = {}
        for one in self._rules.findings(edits) if edits else ():
            if one.kind == WAIVER or (one.kind == FORBIDDEN and one.severity != "note"):
                line = "".join(news[one.path].lines[one.line - 1].split()) if one.path and one.line else ""
                first_id = self._snapshot.by_id[one.id or ""].first_id
                found.setdefault(f"{one.kind} {first_id} {one.path} {checksums([line])[0]}", one)
        return found

    def _from_baseline(self, edit: Edit, vanished: Sequence[int]) -> Edit:
        """Give a file the old text that it had at the baseline, as far as those lines are known from either side.

        A file that is new may have been moved from an uncommitted one, whose lines are among those that `vanished`.
        """
        was = edit.old or edit.file
        sums = self._baseline.lines.get(was.path, None if edit.old else vanished)
        if sums is None:
            return edit
        lines = [line for side in (edit.old, edit.new) if side for line in side.lines]
        known = dict(zip(checksums(lines), lines, strict=True))
        old = Source(was.root, "\n".join(known.get(sum, "") for sum in sums), *was.names)
        # What is new to git has nothing to guard, so its old text serves only to tell which lines are added.
        return Edit(old if sums else None, edit.new, is_new=edit.old is None)


def _paths(findings: Findings) -> set[str]:
    return {finding.path or "" for finding in findings.values()}
