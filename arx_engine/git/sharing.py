"""Settings of git under which a team would silently not share its journal."""

from __future__ import annotations

import time

from arx_engine.fields import TYPES
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, NOT_CHECKED_OUT, Problem
from arx_engine.storage.folder import FOLDER_NAME, Folder, in_git_folder


def unshared(folder: Folder) -> list[Problem]:
    return [*left_out_of_checkout(folder), *ignored_by_git(folder)]


def left_out_of_checkout(folder: Folder) -> list[Problem]:
    """Every reader asks this, so git is run only in a repository that has had a sparse checkout."""
    if not in_git_folder(folder.root, "info/sparse-checkout"):
        return []
    from arx_engine.git import work_tree

    if not work_tree.is_sparse_without(folder.root, FOLDER_NAME):
        return []
    message = "a sparse checkout leaves the journal's entries out"
    return [Problem("error", NOT_CHECKED_OUT, FOLDER_NAME, message, fix=f"git sparse-checkout add {FOLDER_NAME}")]


def ignored_by_git(folder: Folder) -> list[Problem]:
    from arx_engine.git import work_tree

    today = time.strftime("%Y-%m-%d", time.gmtime())
    samples = [*(f"{JOURNAL_PATH}/{type}-{today}-000000.md" for type in TYPES), ARCHIVE_PATH]
    ignored = work_tree.ignored(folder.root, samples) if folder.path.is_dir() else []
    if not ignored:
        return []
    path = ARCHIVE_PATH if ignored == [ARCHIVE_PATH] else JOURNAL_PATH
    message = "git ignores it, or part of it, which is then never committed"
    fix = f"remove the rule that `git check-ignore -v {ignored[0]}` names"
    return [Problem("warning", "ignored-by-git", path, message, fix=fix)]
