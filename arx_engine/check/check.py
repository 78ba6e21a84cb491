"""`arx check`: working out from the arguments and from git what is to be checked."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arx_engine.check.findings import HISTORY_EDITED, Finding
from arx_engine.check.texts import path_inside
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.git import work_tree
from arx_engine.git.diffs import (
    NOTHING,
    STAGED,
    WORK_TREE,
    ChangedFile,
    Diff,
    changed_files,
    journal_at,
    journal_before,
    journal_paths,
)
from arx_engine.git.objects import merge_base, merging, position, range_ends
from arx_engine.storage.folder import Folder, work_trees
from arx_engine.storage.root import project_path, superprojects
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.check.report import Check


def check(
    workspace: Workspace, paths: Sequence[str], *, staged: bool, base: str | None, whole: bool, start: Path | None
) -> "Check":
    if sum((staged, base is not None, whole)) > 1:
        raise InvalidInputError("staged, base and all exclude each other")
    folder = workspace.folder
    repository = _submodule_around(folder.root, start) or folder.root
    within = [project_path(folder.root, path) for path in paths]
    # Git takes about as long as reading the journal and importing the checks, so the two go on side by side.
    wait_for_diff = _in_background(
        lambda: _whole_project(folder) if whole else _change(folder, repository, staged=staged, base=base)
    )
    workspace.refresh()
    from arx_engine.check.report import report

    def report_on(diff: Diff, within: Sequence[str] = ()) -> "Check":
        return workspace.index.read(lambda snapshot: report(snapshot, folder, diff, within))

    def since(commit: str) -> Sequence[Finding]:
        return report_on(_change(folder, repository, staged=staged, parent=commit)).findings

    found = report_on(wait_for_diff(), within)
    parents = [] if whole or base is not None else merging(repository)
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


def _submodule_around(root: Path, start: Path | None) -> Path | None:
    """Return the submodule of the project in which `start` lies, if any."""
    top = next(work_trees(start), None) if start else None
    if top and root.resolve() in superprojects(top):
        return root / top.relative_to(root.resolve())
    return None


def _change(folder: Folder, root: Path, *, staged: bool, base: str | None = None, parent: str | None = None) -> Diff:
    """Ask git for the change in `root`, which is the project or a submodule of it.

    Without `base`, it is compared with `parent`, or else with HEAD.
    """
    try:
        prefix, head = position(root)
    except GitError as error:
        raise GitError(f"{error}; `arx check --all` needs no git") from None
    if base is None:
        old, new = parent or head or NOTHING, STAGED if staged else WORK_TREE
    else:
        old, new = range_ends(root, base) or (merge_base(root, base, "HEAD", merging(root)), WORK_TREE)
    files = changed_files(root, old, new)
    if root != folder.root:
        place = root.relative_to(folder.root).as_posix()
        return Diff([file._replace(path=f"{place}/{file.path}") for file in files], {}, {}, base or "HEAD", "")
    if prefix and not files and work_tree.is_ignored(root, ".") and not work_tree.is_tracked(root, "."):
        raise GitError(f"the repository around {root} ignores it; `arx check --all` needs no git")
    old_journal, new_journal = journal_before(folder, files), journal_at(folder, new)
    # A journal that git knows nothing of is not being committed, but its rules still hold.
    if new_journal and not old_journal and not any(work_tree.is_tracked(root, path) for path in journal_paths(folder)):
        new_journal = {}
    return Diff(files, old_journal, new_journal, base or "HEAD", prefix)


def _whole_project(folder: Folder) -> Diff:
    """List every file as new. The journal is compared with HEAD, so that edits to its history are seen."""
    try:
        prefix, head = position(folder.root)
    except GitError:
        prefix, head = "", None
    root = f"{folder.root}{os.sep}"
    files = [ChangedFile(path, None, root + path) for path in work_tree.project_files(folder.root)]
    return Diff(files, journal_at(folder, head) if head else {}, {}, None, prefix)


def _in_background(work: Callable[[], Diff]) -> Callable[[], Diff]:
    """Start `work`, and return a function that waits for it. `concurrent.futures` loads too slowly for this."""
    outcome: list[Diff | Exception] = []

    def run() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    def result() -> Diff:
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return result


# The pre-commit framework, which names two refs in the environment, or else only some files


class Request(NamedTuple):
    paths: Sequence[str] = ()
    staged: bool = False
    base: str | None = None
    whole: bool = False


def pre_commit_request(root: Path, files: Sequence[str]) -> Request:
    """Work out what pre-commit wants checked.

    `files` go from the working directory, which it makes the top of the repository.
    They never narrow a change, because pre-commit leaves out the files that were deleted.
    """
    top = Path.cwd()
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        return Request(base=_as_checked_out(top, f"{start}...{end}"))
    inside = {file: path for file in files if (path := path_inside(root, str(top / file)))}
    # During a merge it also names the files that differ only from the other parent.
    parents = [position(top)[1] or NOTHING, *merging(top)]
    if inside.keys() <= {file.path for parent in parents for file in changed_files(top, parent, STAGED)}:
        return Request(staged=True)
    return Request(list(inside.values()), whole=True)


def _as_checked_out(top: Path, commits: str) -> str:
    """If HEAD is the merge of those commits, as in CI, take the merge, which has the other branch's rules too."""
    with suppress(GitError):
        if range_ends(top, commits) == range_ends(top, "HEAD^1...HEAD^2"):
            return "HEAD^1...HEAD"
    return commits
