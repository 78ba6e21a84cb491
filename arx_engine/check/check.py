"""`arx check`: which change is meant, by the options, by pre-commit or by a merge under way."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from arx_engine.background import in_background
from arx_engine.check.diff import Diff, change_in, submodule_around, whole_project
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.git.diffs import (
    NOTHING,
    STAGED,
    changed_files,
    inside,
)
from arx_engine.git.objects import merge_base, merge_heads, prefix_and_head, range_ends
from arx_engine.storage.root import path_inside, project_path
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.check.findings import Finding
    from arx_engine.check.report import Check


def check(
    workspace: Workspace,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    whole: bool = False,
    tried: str | None = None,
    revising: str | None = None,
    start: Path | None,
) -> Check:
    if sum((staged, base is not None, whole)) > 1:
        raise InvalidInputError("staged, base and all exclude each other")
    folder, homes = workspace.folder, workspace.homes()
    repository = submodule_around(folder.root, start) or folder.root
    within = [] if tried is not None else [project_path(folder.root, path) for path in paths]
    whole = whole or (tried is not None and not staged and base is None)
    # Git takes about as long as loading the checks and the journal, so the two go on side by side.
    wait_for_diff = in_background(
        lambda: whole_project(homes) if whole else change_in(homes, repository, staged=staged, base=base)
    )
    from arx_engine.check.findings import HISTORY_EDITED
    from arx_engine.check.judge import judge, try_rule

    workspace.refresh()

    def report_on(diff: Diff, within: Sequence[str] = ()) -> Check:
        if workspace.meet(file.path for file in inside(diff.files, homes.own.prefix)):
            workspace.refresh(quick=True)
        snapshot = workspace.index.read(lambda snapshot: snapshot)
        if tried is not None:
            return try_rule(snapshot, diff, tried, paths, revising)
        return judge(workspace, snapshot, diff, within)

    def since(commit: str) -> Sequence[Finding]:
        return report_on(change_in(homes, repository, staged=staged, parent=commit)).findings

    found = report_on(wait_for_diff(), within)
    parents = [] if whole or base is not None else merge_heads(repository)
    if not parents:
        return found
    # A merge brings only what none of its parents had.
    others = [since(parent) for parent in parents]
    common = set.intersection(*(set(map(_place, findings)) for findings in others))
    kept = [one for one in found.findings if _place(one) in common]
    # But it can lose an entry that only one parent had. What a parent itself dropped is gone since the merge base too.
    lost = [one for one in set(found.findings).union(*others) if one.kind == HISTORY_EDITED]
    if lost and not within:
        known = {one.id for one in (*kept, *since(merge_base(repository, parents[0])))}
        kept += sorted((one for one in lost if one.id not in known), key=str)
    return found._replace(findings=tuple(kept))


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.id, finding.path, finding.line


def check_for_pre_commit(workspace: Workspace, files: Sequence[str], start: Path | None) -> Check:
    """Check what the pre-commit framework asks for: it names two refs in the environment, or else only some files.

    `files` go from the working directory, which it makes the top of the repository.
    They never narrow a change, because pre-commit leaves out the files that were deleted.
    """
    top = Path.cwd()
    from_ref, to_ref = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if from_ref and to_ref:
        return check(workspace, base=_as_checked_out(top, f"{from_ref}...{to_ref}"), start=start)
    named = {file: path for file in files if (path := path_inside(workspace.root, str(top / file)))}
    # During a merge it also names the files that differ only from the other parent.
    parents = [prefix_and_head(top)[1] or NOTHING, *merge_heads(top)]
    if named.keys() <= {file.path for parent in parents for file in changed_files(top, parent, STAGED)}:
        return check(workspace, staged=True, start=start)
    return check(workspace, list(named.values()), whole=True, start=start)


def _as_checked_out(top: Path, commits: str) -> str:
    """If HEAD is the merge of those commits, as in CI, take the merge, which has the other branch's rules too."""
    with suppress(GitError):
        if range_ends(top, commits) == range_ends(top, "HEAD^1...HEAD^2"):
            return "HEAD^1...HEAD"
    return commits
