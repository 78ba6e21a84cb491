"""What `.gitattributes` said of some files at a commit."""

import os
from collections.abc import Sequence
from pathlib import Path

from arx_engine import limits
from arx_engine.errors import GitError, TooOldError
from arx_engine.git.commands import fields, git
from arx_engine.storage import disk

_MARKS = ("linguist-generated", "linguist-vendored", "gitlab-generated")
_UNDISTURBED = ("-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "-c", "core.attributesFile=/dev/null")


def has_marks(folder: Path) -> bool:
    """Tell whether a folder's own attributes use one of the marks. This needs no git, and most use none."""
    try:
        data = disk.read_file(folder / ".gitattributes", limits.ENTRY_BYTES)[0]
    except OSError:
        return False
    return any(mark.encode() in data for mark in _MARKS)


def generated_or_vendored(root: Path, commit: str, paths: Sequence[str]) -> set[str]:
    """Return those of `paths` that were marked so. They need not have existed, and outside git there are none."""
    from tempfile import TemporaryDirectory  # Slow to load.

    stdin = os.fsencode("".join(f"{path}\0" for path in paths))
    # `check-attr --source` needs git 2.40, so the commit is read into an index of its own.
    with TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        try:
            git(root, *_UNDISTURBED, "read-tree", commit, environment=index)
            asked = ("check-attr", "--cached", "--stdin", "-z", *_MARKS)
            rows = fields(root, *_UNDISTURBED, *asked, stdin=stdin, environment=index, may_fetch=True)
        except (GitError, TooOldError):
            return set()
    return {path for path, value in zip(rows[::3], rows[2::3], strict=True) if value in ("set", "true")}
