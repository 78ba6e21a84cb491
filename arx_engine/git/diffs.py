"""Which files differ between two states of a project: commits, what is staged, or the work tree.

Git is asked only for names and blobs, never for a patch: attributes, drivers and settings all change a patch.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git.commands import fields, lines, literal
from arx_engine.git.objects import Blob
from arx_engine.git.work_tree import SUBMODULE_MODE, project_files

WORK_TREE = "work tree"
STAGED = "staged"
NOTHING = "nothing"
"""What a first commit is compared with. Any other state is the id of a commit."""

_DIFF = ("diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none")
# Matches nothing. With only literal paths, git takes twenty times as long to diff a work tree of 20,000 files.
_NO_FILE = ":(glob)**/.git"


class ChangedFile(NamedTuple):
    """A move appears as a deleted file and an added one. A side that is not a plain file is None."""

    path: str
    old: Blob | None
    new: Blob | str | None
    """In the work tree, its absolute path."""
    untracked: bool = False


def changed_files(
    root: Path, old: str, new: str, within: Sequence[str] = (), *, ignored: bool = False, tracked_glob: str = _NO_FILE
) -> list[ChangedFile]:
    """List the files that differ, in submodules too, sorted by path.

    The work tree includes untracked files, and with `ignored` those that git ignores. Beside `within`,
    `tracked_glob` names more of the files that git tracks.
    """
    pathspecs = list(map(literal, within))
    environment = _index_of_this_commit(root) if STAGED in (old, new) else {}
    limits = [*pathspecs, tracked_glob] if within else []
    output = fields(root, *_DIFF, *_sides(root, old, new), "--", *limits, environment=environment, may_fetch=True)
    files: dict[str, ChangedFile] = {}
    for facts, path in zip(output[::2], output[1::2], strict=True):
        old_mode, mode, old_id, id, _ = facts.lstrip(":").split()
        before = Blob(root, old_id) if _is_file(old_mode) else None
        after = f"{root}{os.sep}{path}" if new == WORK_TREE else Blob(root, id)
        files[path] = ChangedFile(path, before, after if _is_file(mode) else None)
        if mode == SUBMODULE_MODE:
            was = old_id if old_mode == SUBMODULE_MODE else NOTHING
            files.update(_in_submodule(root, path, was, WORK_TREE if new == WORK_TREE else id))
    if new == WORK_TREE:
        unwanted = () if ignored else ("--exclude-standard",)
        for path in fields(root, "ls-files", "-z", "--others", *unwanted, "--", *pathspecs, environment=environment):
            if not path.endswith("/"):  # That is another repository, such as a nested worktree.
                was_there = files[path].old if path in files else None
                files[path] = ChangedFile(path, was_there, f"{root}{os.sep}{path}", untracked=True)
    return [files[path] for path in sorted(files)]


def files_at(root: Path, state: str) -> dict[str, Blob | str]:
    """List the plain files of a state, each with its blob or, in the work tree, its absolute path."""
    if state == WORK_TREE:
        top = f"{root}{os.sep}"
        return {path: top + path for path in project_files(root)}
    return {file.path: file.new for file in changed_files(root, NOTHING, state) if file.new}


def all_as_new(root: Path) -> list[ChangedFile]:
    """List the work tree as a change that adds every file."""
    return [ChangedFile(path, None, new) for path, new in files_at(root, WORK_TREE).items()]


def below(files: Iterable[ChangedFile], folder: str) -> list[ChangedFile]:
    """Give the files of a folder, which is empty or ends in `/`, their paths from outside it."""
    return [file._replace(path=folder + file.path) for file in files] if folder else list(files)


def inside(files: Iterable[ChangedFile], folder: str) -> list[ChangedFile]:
    """Keep the files in such a folder, with their paths from there."""
    if not folder:
        return list(files)
    return [file._replace(path=file.path[len(folder) :]) for file in files if file.path.startswith(folder)]


def _is_file(mode: str) -> bool:
    return mode.startswith("100")


def _sides(root: Path, old: str, new: str) -> list[str]:
    """Return the arguments that make `git diff` compare two states."""
    if old == STAGED:
        return []
    if old == NOTHING:
        old = lines(root, "hash-object", "-t", "tree", "--stdin")[0]
    return {WORK_TREE: [old], STAGED: ["--cached", old]}.get(new, [old, new])


def _in_submodule(root: Path, folder: str, old: str, new: str) -> dict[str, ChangedFile]:
    """List the changed files of a submodule; none if it is not checked out, or lacks one of the commits."""
    if os.path.lexists(root / folder / ".git"):
        with suppress(GitError):
            return {file.path: file for file in below(changed_files(root / folder, old, new), f"{folder}/")}
    return {}


def _index_of_this_commit(root: Path) -> dict[str, str]:
    """Return the environment that selects the index being committed.

    `git commit -a` and `git commit FILE` stage into another index, which they name to their hooks.
    """
    named = os.environ.get("GIT_INDEX_FILE", "")
    if os.path.isabs(named):
        git_folder = lines(root, "rev-parse", "--absolute-git-dir")[0]
        if os.path.realpath(os.path.dirname(named)) == os.path.realpath(git_folder):
            return {"GIT_INDEX_FILE": named}
    return {}
