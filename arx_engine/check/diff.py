"""Asking git for the change that `arx check` looks at."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arx_engine.code.roles import is_manifest
from arx_engine.errors import GitError
from arx_engine.git import work_tree
from arx_engine.git.diffs import (
    NOTHING,
    STAGED,
    WORK_TREE,
    ChangedFile,
    JournalFiles,
    all_as_new,
    changed_files,
    journal_at,
    journal_before,
    journal_paths,
)
from arx_engine.git.objects import Headline, headlines, merge_base, merge_heads, prefix_and_head, range_ends
from arx_engine.storage.folder import Folder, work_trees
from arx_engine.storage.root import superprojects

_MOST_COMMITS = 500


class Diff(NamedTuple):
    """A change to a project: its files, and the journal on either side."""

    files: list[ChangedFile]
    old_journal: JournalFiles
    """Where the journal before the change differs from the one after it."""
    new_journal: JournalFiles
    """Where the journal after the change differs from the work tree's."""
    base: str | None
    """What it is compared with, as it was named. None for the whole project."""
    prefix: str
    """The project's folder, from the top of its repository."""
    old: str | None = None
    new: str = WORK_TREE
    """The states of the project that are compared. The first is HEAD unless it is given."""
    commits: Sequence[Headline] = ()
    """The newest of those that it is made of."""

    @property
    def may_decide(self) -> bool:
        """Whether it could swap a dependency or revert something. Most changes are spared a closer look."""
        has_revert = any("revert" in commit.subject.lower() for commit in self.commits)
        return has_revert or any(file.old and is_manifest(file.path) for file in self.files)


def submodule_around(root: Path, start: Path | None) -> Path | None:
    """Return the submodule of the project in which `start` lies, if any."""
    top = next(work_trees(start), None) if start else None
    if top and root.resolve() in superprojects(top):
        return root / top.relative_to(root.resolve())
    return None


def change_in(folder: Folder, root: Path, *, staged: bool, base: str | None = None, parent: str | None = None) -> Diff:
    """Ask git for the change in `root`, which is the project or a submodule of it.

    Without `base`, it is compared with `parent`, or else with HEAD.
    """
    try:
        prefix, head = prefix_and_head(root)
    except GitError as error:
        raise GitError(f"{error}; `arx check --all` needs no git") from None
    if base is None:
        old, new = parent or head or NOTHING, STAGED if staged else WORK_TREE
    else:
        old, new = range_ends(root, base) or (merge_base(root, base, "HEAD", merge_heads(root)), WORK_TREE)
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
    tip = head if new == WORK_TREE else new
    commits = headlines(root, f"{old}..{tip}", _MOST_COMMITS) if base is not None and tip != old else []
    return Diff(files, old_journal, new_journal, base or "HEAD", prefix, old, new, commits)


def whole_project(folder: Folder) -> Diff:
    """List every file as new. The journal is compared with HEAD, so that edits to its history are seen."""
    try:
        prefix, head = prefix_and_head(folder.root)
    except GitError:
        prefix, head = "", None
    return Diff(all_as_new(folder.root), journal_at(folder, head) if head else {}, {}, None, prefix)
