"""What git's own folder shows, without running git."""

from __future__ import annotations

import os
import time
from pathlib import Path

from arx_engine.storage.disk import small_file

_PATIENCE_SECONDS = 2


def in_git_folder(root: Path, name: str) -> Path | None:
    """Return the file of this name in the git folder of the work tree around `root`, if there is one."""
    root = root.resolve()
    for parent in (root, *root.parents):
        if os.path.lexists(parent / ".git"):
            # In a linked worktree it is a file that names the folder.
            pointer = os.fsdecode(small_file(parent / ".git") or b".git")
            path = parent / pointer.removeprefix("gitdir:").strip() / name
            return path if os.path.lexists(path) else None
    return None


def wait_for_git(root: Path) -> None:
    """Until git has finished rewriting the work tree, for which it locks its index; but not for ever."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while in_git_folder(root, "index.lock") and time.monotonic() < deadline:
        time.sleep(0.01)
