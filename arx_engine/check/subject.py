"""What a check looks at, as git tells it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git import work_tree
from arx_engine.git.diffs import (
    NOTHING,
    STAGED,
    WORK_TREE,
    ChangedFile,
    JournalFiles,
    changed_files,
    journal_at,
    journal_before,
    journal_paths,
)
from arx_engine.git.objects import merge_base, merging, position, range_ends
from arx_engine.storage.folder import Folder


class Subject(NamedTuple):
    files: list[ChangedFile]
    old_journal: JournalFiles
    """Where the journal before the change differs from the one after it."""
    new_journal: JournalFiles
    """Where the journal after the change differs from the work tree's."""
    base: str | None
    """What it is compared with, as it was named. None for the whole project."""
    prefix: str
    """The project's folder, from the top of its repository."""


def a_change(folder: Folder, root: Path, *, staged: bool, base: str | None, parent: str | None = None) -> Subject:
    """Take the change in `root`, which is the project or a submodule of it.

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
        return Subject([file._replace(path=f"{place}/{file.path}") for file in files], {}, {}, base or "HEAD", "")
    if prefix and not files and work_tree.is_ignored(root, ".") and not work_tree.is_tracked(root, "."):
        raise GitError(f"the repository around {root} ignores it; `arx check --all` needs no git")
    old_journal, new_journal = journal_before(folder, files), journal_at(folder, new)
    # A journal that git knows nothing of is not being committed, but its rules still hold.
    if new_journal and not old_journal and not any(work_tree.is_tracked(root, path) for path in journal_paths(folder)):
        new_journal = {}
    return Subject(files, old_journal, new_journal, base or "HEAD", prefix)


def the_whole_project(folder: Folder) -> Subject:
    """Only an edit to the journal's history needs a second state to be seen, and that is HEAD."""
    try:
        prefix, head = position(folder.root)
    except GitError:
        prefix, head = "", None
    root = f"{folder.root}{os.sep}"
    files = [ChangedFile(path, None, root + path) for path in work_tree.project_files(folder.root)]
    return Subject(files, journal_at(folder, head) if head else {}, {}, None, prefix)
