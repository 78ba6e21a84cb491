"""Which files differ between two states of a project, and their contents on either side.

Git is asked only for names and blobs, never for a patch: attributes, drivers and settings all change a patch.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git.commands import fields, lines, literal
from arx_engine.git.objects import SUBMODULE_MODE, blobs

WORK_TREE = "work tree"
STAGED = "staged"
NOTHING = "nothing"
"""What a first commit is compared with. Any other state is the id of a commit."""

_DIFF = ("diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none")
# Held to literal paths alone, a diff of a commit with a work tree of 20,000 files takes git twenty times as long.
_NO_FILE = ":(glob)**/.git"


class Blob(NamedTuple):
    repository: Path
    id: str


class ChangedFile(NamedTuple):
    """A move is one file that went and one that came. A side that is no plain file has no content."""

    path: str
    old: Blob | None
    new: Blob | str | None
    """In the work tree, its absolute path."""
    untracked: bool = False


def changed_files(
    root: Path, old: str, new: str, within: Sequence[str] = (), *, ignored: bool = False
) -> list[ChangedFile]:
    """By path, in submodules too. The work tree includes untracked files, and with `ignored` those that git ignores."""
    pathspecs = list(map(literal, within))
    environment = _index_of_this_commit(root) if STAGED in (old, new) else {}
    limits = [*pathspecs, _NO_FILE] if within and new == WORK_TREE else pathspecs
    output = fields(root, *_DIFF, *_sides(root, old, new), "--", *limits, environment=environment, may_fetch=True)
    files: dict[str, ChangedFile] = {}
    for facts, path in zip(output[::2], output[1::2], strict=True):
        old_mode, mode, old_id, id, _ = facts.lstrip(":").split()
        now = f"{root}{os.sep}{path}" if new == WORK_TREE else Blob(root, id)
        files[path] = ChangedFile(
            path, Blob(root, old_id) if _is_file(old_mode) else None, now if _is_file(mode) else None
        )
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


def _is_file(mode: str) -> bool:
    return mode.startswith("100")


def _sides(root: Path, old: str, new: str) -> list[str]:
    if old == STAGED:
        return []
    if old == NOTHING:
        old = lines(root, "hash-object", "-t", "tree", "--stdin")[0]
    return {WORK_TREE: [old], STAGED: ["--cached", old]}.get(new, [old, new])


def _in_submodule(root: Path, folder: str, old: str, new: str) -> dict[str, ChangedFile]:
    """Nothing if it is not checked out, or lacks one of the commits."""
    if os.path.lexists(root / folder / ".git"):
        with suppress(GitError):
            inner = [file._replace(path=f"{folder}/{file.path}") for file in changed_files(root / folder, old, new)]
            return {file.path: file for file in inner}
    return {}


def _index_of_this_commit(root: Path) -> dict[str, str]:
    """`git commit -a` and `git commit FILE` stage into another index, which they name to their hooks."""
    named = os.environ.get("GIT_INDEX_FILE", "")
    if os.path.isabs(named):
        git_folder = lines(root, "rev-parse", "--absolute-git-dir")[0]
        if os.path.realpath(os.path.dirname(named)) == os.path.realpath(git_folder):
            return {"GIT_INDEX_FILE": named}
    return {}


def contents(wanted: Iterable[Blob]) -> Mapping[Blob, bytes]:
    """With one request to each repository."""
    ids: defaultdict[Path, list[str]] = defaultdict(list)
    for blob in dict.fromkeys(wanted):
        ids[blob.repository].append(blob.id)
    return {
        Blob(repository, id): data
        for repository, listed in ids.items()
        for id, data in zip(listed, blobs(repository, listed), strict=True)
    }
