"""The suggestions that the work of one conversation holds, for the hook at which an assistant stops."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from arx_engine.check.baseline import Baseline, Status, checksums
from arx_engine.code.packages import Package
from arx_engine.code.roles import is_foreign, is_instruction_file
from arx_engine.evidence.change import in_uncommitted, read_edits
from arx_engine.evidence.commits import suggestions_in
from arx_engine.evidence.known import still_open
from arx_engine.evidence.rulings import FIRM
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.git.contents import read_source
from arx_engine.git.diffs import WORK_TREE, ChangedFile, changed_files
from arx_engine.git.reflog import own_changes
from arx_engine.suggest.repository import Repository
from arx_engine.workspace import Workspace


def suggest_since(workspace: Workspace, baseline: Baseline, now: Status) -> list[Suggestion]:
    """Find those that were written in this work tree since a baseline, and not pulled. The best come first."""
    root = workspace.root
    changes = own_changes(root, now.head, baseline.seconds, baseline.reflog_bytes)
    files = [changed_files(root, change.old, change.new) for change in changes]
    found = [
        one if one.packages else one._replace(source=commit)
        for commit, one in suggestions_in(root, [change.new for change in changes if change.new != WORK_TREE])
        if one.is_plain
    ]
    found += in_uncommitted(root, files[-1])
    found += (one for changed in files for one in new_rulings(root, changed))
    if any(one.packages for one in found):
        today = Repository(workspace).manifests
        found = [one for one in found if not one.packages or today.standing(one)]
    new = {one.key: one for one in found if not _was_there(root, baseline, one)}
    return workspace.read(lambda snapshot: still_open(workspace, snapshot, new.values())) if new else []


def new_rulings(root: Path, files: Sequence[ChangedFile]) -> Iterator[Suggestion]:
    """Yield the firm rulings that a change adds to instruction files. To move one to another file adds none."""
    changed = [file for file in files if is_instruction_file(file.path) and not is_foreign(file.path)]
    if changed:
        from arx_engine.evidence.instructions import rulings_in  # Its parser is slow to load, and seldom needed.

        edits = read_edits(root, changed)
        known = {one.title for edit in edits if edit.old for one in rulings_in(edit.old)}
        rulings = (one for edit in edits if edit.new for one in rulings_in(edit.new))
        yield from (one for one in rulings if one.weight >= FIRM and one.title not in known)


def _was_there(root: Path, baseline: Baseline, suggestion: Suggestion) -> bool:
    """Tell whether it stood in a file that was uncommitted when the conversation began."""
    if suggestion.source not in baseline.lines:
        return suggestion.source in baseline.unread
    lines = read_source(root, suggestion.source).lines
    if suggestion.line:
        telling = lines[suggestion.line - 1 : suggestion.line]
    else:
        telling = [line for line in lines if suggestion.packages[-1] in Package(line, "").identity]
    return bool(telling) and set(baseline.lines[suggestion.source]).issuperset(checksums(telling))
