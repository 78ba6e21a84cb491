"""Telling what was written in this work tree from what git brought into it."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git.commands import lines
from arx_engine.git.diffs import NOTHING, WORK_TREE
from arx_engine.storage.disk import open_file, small_file
from arx_engine.storage.folder import in_git_folder

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "SQUASH_MSG")
_MOST_ENTRIES = 200
_MOST_VISITED = 10
_MOST_COMPARED = 100


class OwnChange(NamedTuple):
    """A commit that was made here, or what is uncommitted."""

    old: str
    new: str
    sources: Sequence[str]
    """The commits from which it may have taken lines: those that it merges, and those checked out before it."""


def own_changes(root: Path, head: str | None, seconds: int, reflog_bytes: int) -> list[OwnChange]:
    """List them since a moment, at which the reflog had that size. The oldest come first."""
    most = min(_MOST_ENTRIES, _entries_after(root, reflog_bytes))
    reflog = ("log", "--walk-reflogs", f"-n{most}", "--date=unix", "--format=%gd %H %P%x01%gs", "HEAD", "--")
    found = []
    visited: list[str] = []
    for row in reversed(lines(root, *reflog) if head and most else []):
        entry = re.match(r"HEAD@\{(\d+)\} (\w+) (\w*) ?([\w ]*)\x01(commit\b|revert\b)?", row)
        if entry and int(entry[1]) >= seconds:
            if entry[5]:
                found.append(OwnChange(entry[3] or NOTHING, entry[2], [*entry[4].split(), *visited[-_MOST_VISITED:]]))
            else:
                visited.append(entry[2])
    return [*found, OwnChange(head or NOTHING, WORK_TREE, [*_being_merged(root), *visited[-_MOST_VISITED:]])]


def _entries_after(root: Path, size: int) -> int:
    """Count the entries that the reflog has gained. If it is kept in no file, or was pruned, that may be any."""
    file = in_git_folder(root, "logs/HEAD")
    if file is None or file.lstat().st_size < size:
        return _MOST_ENTRIES
    with open_file(file) as reflog:
        reflog.seek(size)
        return reflog.read().count(b"\n")


def _being_merged(root: Path) -> list[str]:
    texts = (small_file(file) or b"" for name in _UNDER_WAY if (file := in_git_folder(root, name)))
    return [id.decode() for text in texts for id in re.findall(rb"(?m)^(?:commit )?([0-9a-f]{40,64})$", text)[:1]]


def copied_from(root: Path, change: OwnChange, paths: Collection[str]) -> set[str]:
    """Find the branches and recent commits that have a file just as a change has staged or committed it.

    `git checkout COMMIT FILE` and a squashed merge leave no other trace.
    """
    is_committed = change.new != WORK_TREE
    newest = ("--sort=-committerdate", f"--count={_MOST_COMPARED}", "--format=%(objectname)")
    not_own = ("--no-contains", change.new) if is_committed else ()
    found = set()
    with suppress(GitError):
        commits = lines(root, "for-each-ref", *newest, *not_own, "refs/heads", "refs/remotes")
        commits += lines(root, "rev-list", "-n20", change.old, "--") if change.old != NOTHING else ()
        sides = (change.new if is_committed else "", change.old, *commits)
        names = sorted(path for path in paths if path.isprintable())[:_MOST_COMPARED]
        asked = os.fsencode("".join(f"{side}:./{path}\n" for path in names for side in sides))
        ids = lines(root, "cat-file", "--batch-check=%(objectname)", stdin=asked)
        for start in range(0, len(ids), len(sides)):
            new, old, *others = ids[start : start + len(sides)]
            if new != old and new in others:
                found.add(commits[others.index(new)])
    return found
