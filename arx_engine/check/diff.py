"""Asking git for the change that `arx check` looks at."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arx_engine.code.roles import is_manifest
from arx_engine.errors import GitError
from arx_engine.git import work_tree
from arx_engine.git.diffs import NOTHING, STAGED, WORK_TREE, ChangedFile, all_as_new, below, changed_files
from arx_engine.git.journal_states import (
    JournalFiles,
    following_projects,
    journal_at,
    journal_before,
    without_untracked,
)
from arx_engine.git.objects import Headline, headlines, merge_base, merge_heads, prefix_and_head, range_ends
from arx_engine.homes import Homes
from arx_engine.storage.folder import work_trees
from arx_engine.storage.root import superprojects

_MOST_COMMITS = 500


class Diff(NamedTuple):
    """A change to a project: its files, and the journal on either side."""

    files: list[ChangedFile]
    """From the top. Those outside the root are not checked, but one of the others may have been moved from there."""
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
    removed: Sequence[str] = ()
    """The subprojects that it removes, with their journals."""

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


def change_in(homes: Homes, root: Path, *, staged: bool, base: str | None = None, parent: str | None = None) -> Diff:
    """Ask git for the change to the project, or to `root` if that is a submodule of it.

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
    if root != homes.root:
        folder = homes.from_top(root.relative_to(homes.root).as_posix())
        return Diff(below(changed_files(root, old, new), f"{folder}/"), {}, {}, base or "HEAD", "")
    files = changed_files(homes.top, old, new)
    is_unseen = prefix and not any(homes.own.holds(file.path) for file in files)
    if is_unseen and work_tree.is_ignored(root, ".") and not work_tree.is_tracked(root, "."):
        raise GitError(f"the repository around {root} ignores it; `arx check --all` needs no git")
    old_journal = journal_before(homes, files)
    new_journal = without_untracked(homes, journal_at(homes, new), old_journal)
    tip = head if new == WORK_TREE else new
    commits = headlines(root, f"{old}..{tip}", _MOST_COMMITS) if base is not None and tip != old else []
    old_journal, removed = following_projects(homes, old_journal, old, new)
    return Diff(files, old_journal, new_journal, base or "HEAD", prefix, old, new, commits, removed)


def whole_project(homes: Homes) -> Diff:
    """List every file as new. The journal is compared with HEAD, so that edits to its history are seen."""
    try:
        prefix, head = prefix_and_head(homes.root)
    except GitError:
        prefix, head = "", None
    old_journal, removed = following_projects(
        homes, journal_at(homes, head) if head else {}, head or NOTHING, WORK_TREE
    )
    return Diff(below(all_as_new(homes.root), homes.own.prefix), old_journal, {}, None, prefix, removed=removed)
