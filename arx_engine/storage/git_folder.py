"""What git's own folder shows, without running git."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path

from arx_engine.storage.disk import small_file

_PATIENCE_SECONDS = 2


def work_trees(folder: Path) -> Iterator[Path]:
    """Yield the top of each git work tree that holds `folder`, the nearest first."""
    return (top for top in (folder, *folder.parents) if os.path.lexists(top / ".git"))


def in_git_folder(root: Path, name: str) -> Path | None:
    """Return the file of this name in the git folder of the work tree around `root`, if there is one."""
    top = next(work_trees(root.resolve()), None)
    if top is None:
        return None
    # In a linked worktree it is a file that names the folder.
    pointer = os.fsdecode(small_file(top / ".git") or b".git")
    path = top / pointer.removeprefix("gitdir:").strip() / name
    return path if os.path.lexists(path) else None


def wait_for_git(root: Path) -> None:
    """Until git has finished rewriting the work tree, for which it locks its index; but not for ever."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while in_git_folder(root, "index.lock") and time.monotonic() < deadline:
        time.sleep(0.01)
