"""The note on a change that swaps a dependency or reverts something, and records nothing."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from arx_engine.check.diff import Diff
from arx_engine.check.findings import Finding, quoted
from arx_engine.evidence.change import in_uncommitted, own_manifests, read_edits
from arx_engine.evidence.commits import suggestions_in
from arx_engine.evidence.known import still_open
from arx_engine.evidence.manifests import packages_of, with_scopes
from arx_engine.evidence.messages import plain_subject
from arx_engine.evidence.reverts import revert_of
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.git.diffs import STAGED, WORK_TREE, changed_files
from arx_engine.git.history import Commit
from arx_engine.storage.disk import small_file
from arx_engine.storage.folder import FOLDER_NAME, in_git_folder
from arx_engine.workspace import Workspace

_MOST_NOTES = 5


def unrecorded(workspace: Workspace, diff: Diff) -> Iterator[Finding]:
    root = workspace.root
    found = [*_in_commits(root, diff), *_not_committed(root, diff)]
    edits = read_edits(root, own_manifests(diff.files))
    dropped = {id for edit in edits for id in with_scopes(packages_of(edit.old)) - with_scopes(packages_of(edit.new))}
    # A later commit of the change may have taken a swap back.
    made = {one.key: one for one in found if one.kind == "revert" or (one.packages[1:] and one.packages[0] in dropped)}
    open_ones = workspace.index.read(lambda snapshot: still_open(workspace, snapshot, made.values()))
    for one in open_ones[:_MOST_NOTES]:
        deed = f"decides {quoted(one.title)}" if one.packages else f"undoes {quoted(one.point)}"
        paths = [one.source] if one.packages else [*one.paths, *(file.path for file in diff.files), FOLDER_NAME]
        way = f"arx accept {one.key}" if one.packages or one.reason else "arx add decision MESSAGE --body REASON"
        message = f"this change {deed}, and records nothing. If that is worth keeping, record it ({way})"
        yield Finding("note", "unrecorded", None, message, paths[0])


def _in_commits(root: Path, diff: Diff) -> Iterator[Suggestion]:
    subjects = {plain_subject(commit.subject) for commit in diff.commits}
    for _, one in suggestions_in(root, [commit.id for commit in diff.commits]):
        # To take back a commit of the same branch without a word is only tidying.
        if one.kind != "revert" or one.reason or one.point.lower() not in map(str.lower, subjects):
            yield one


def _not_committed(root: Path, diff: Diff) -> Sequence[Suggestion]:
    if diff.new not in (WORK_TREE, STAGED):
        return []
    found = in_uncommitted(root, changed_files(root, "HEAD", diff.new) if diff.commits else diff.files)
    prepared = in_git_folder(root, "REVERT_HEAD") and in_git_folder(root, "MERGE_MSG")
    revert = prepared and revert_of(Commit("", 0, [], "", os.fsdecode(small_file(prepared) or b""), []))
    return [*found, revert._replace(reason="")] if revert else found
