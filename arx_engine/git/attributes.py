"""What `.gitattributes` said of some files at a commit."""

import os
from collections.abc import Sequence
from pathlib import Path

from arx_engine.errors import GitError, TooOldError
from arx_engine.git.commands import fields, git

_MARKS = ("linguist-generated", "linguist-vendored", "gitlab-generated")
_UNDISTURBED = ("-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "-c", "core.attributesFile=/dev/null")


def marks_any_file(root: Path, commit: str) -> bool:
    """Tell whether a commit's attributes have one of the marks at all. Most have none, and this is quick."""
    patterns = (word for mark in _MARKS for word in ("-e", mark))
    try:
        git(
            root,
            "grep",
            "-qF",
            "--no-textconv",
            *patterns,
            commit,
            "--",
            ":(top,glob)**/.gitattributes",
            may_fetch=True,
        )
    except (GitError, TooOldError):
        return False
    return True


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
