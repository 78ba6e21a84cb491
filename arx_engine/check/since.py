"""The rules that were broken in this work tree since a baseline, for the hook at which an assistant stops.

A finding counts if it was written here, in a commit or not, and if it is new since the baseline. The first leaves out
what came by a pull or a checkout. The second leaves out what was there before, and what was fixed again.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arx_engine.check.baseline import Baseline, checksums
from arx_engine.check.breaches import RuleChecker
from arx_engine.check.files import FileChecker
from arx_engine.check.findings import FORBIDDEN, WAIVER, Finding
from arx_engine.code.source import Source
from arx_engine.git.diffs import NOTHING, WORK_TREE, ChangedFile, changed_files
from arx_engine.git.history import own_commits
from arx_engine.git.moves import followed_rules
from arx_engine.git.objects import checked_out_from_branches, prefix_and_head
from arx_engine.git.work_tree import is_taking_in_commits
from arx_engine.kinds import Edit
from arx_engine.snapshot import Snapshot
from arx_engine.workspace import Workspace


class NewFinding(NamedTuple):
    key: str
    """Stays the same while lines come and go around it."""
    finding: Finding


def check_since(workspace: Workspace, baseline: Baseline) -> list[NewFinding]:
    return workspace.read(lambda snapshot: _since(workspace, snapshot, baseline))


def _since(workspace: Workspace, snapshot: Snapshot, baseline: Baseline) -> list[NewFinding]:
    root, start = snapshot.root, baseline.head or NOTHING
    rules = RuleChecker(snapshot, followed_rules(workspace, snapshot, afresh=True), start)
    if not rules.rules:
        return []
    files = FileChecker(snapshot, rules, citations=False)

    def edits_in(change: Sequence[ChangedFile], paths: Iterable[str] | None = None) -> Iterator[Edit]:
        chosen = change if paths is None else [file for file in change if file.path in paths or not file.new]
        return (edit for batch in files.suspect_edits(chosen, change) for edit in batch)

    steps = [(parent or NOTHING, commit) for parent, commit in own_commits(root, baseline.seconds)]
    if not is_taking_in_commits(root):
        steps.append((prefix_and_head(root)[1] or NOTHING, WORK_TREE))
    changes = {step: changed_files(root, *step) for step in steps}
    written = dict(found for change in changes.values() for found in _keyed(rules, list(edits_in(change))))
    paths = {finding.path or "" for finding in written.values()}.difference(baseline.unread)
    if not paths:
        return []
    paths -= checked_out_from_branches(root, paths)
    overall = changes.get((start, WORK_TREE)) or changed_files(root, start, WORK_TREE)
    vanished = [sum for path, sums in baseline.lines.items() if not (root / path).exists() for sum in sums]
    edits = (_from_baseline(edit, baseline, vanished) for edit in edits_in(overall, paths))
    standing = _keyed(rules, [edit for edit in edits if edit.old or edit.new])
    return [NewFinding(key, finding) for key, finding in standing if key in written and finding.path in paths]


def _keyed(rules: RuleChecker, edits: Sequence[Edit]) -> Iterator[tuple[str, Finding]]:
    news = {edit.new.path: edit.new for edit in edits if edit.new}
    for finding in rules.findings(edits):
        if finding.kind == WAIVER or (finding.kind == FORBIDDEN and finding.severity != "note"):
            line = news[finding.path].lines[finding.line - 1] if finding.path and finding.line else ""
            entry = next(rule.entry for rule in rules.rules if rule.entry.id == finding.id)
            yield f"{finding.kind} {entry.first_id} {finding.path} {checksums([line.strip()])[0]}", finding


def _from_baseline(edit: Edit, baseline: Baseline, vanished: Sequence[int]) -> Edit:
    """Give a file the old text that it had at the baseline, as far as those lines are known from either side.

    A file that is new may have been moved from an uncommitted one, whose lines are among those that `vanished`.
    """
    was = edit.old or edit.file
    sums = baseline.lines.get(was.path, None if edit.old else vanished)
    if sums is None:
        return edit
    lines = [line for side in (edit.old, edit.new) if side for line in side.lines]
    known = dict(zip(checksums(lines), lines, strict=True))
    old = Source(was.root, "\n".join(known.get(sum, "") for sum in sums), *was.names)
    # What is new to git has nothing to guard, so its old text serves only to tell which lines are added.
    return Edit(old if sums else None, edit.new, is_new=edit.old is None)
