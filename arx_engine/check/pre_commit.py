"""What the pre-commit framework wants checked. It names two revisions in the environment, or else only some files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.check.governing import path_inside
from arx_engine.errors import GitError
from arx_engine.git.diffs import NOTHING, STAGED, changed_files
from arx_engine.git.objects import merging, position, range_ends


class Request(NamedTuple):
    paths: Sequence[str] = ()
    staged: bool = False
    base: str | None = None
    whole: bool = False


def pre_commit_request(root: Path, files: Sequence[str]) -> Request:
    """`files` go from the working directory, which pre-commit makes the top of the repository.

    They never narrow a change, because pre-commit leaves out the files that were deleted.
    """
    top = Path.cwd()
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        return Request(base=_as_checked_out(top, f"{start}...{end}"))
    inside = {file: path for file in files if (path := path_inside(root, str(top / file)))}
    # During a merge it also names the files that differ only from the other parent.
    parents = [position(top)[1] or NOTHING, *merging(top)]
    if inside.keys() <= {file.path for parent in parents for file in changed_files(top, parent, STAGED)}:
        return Request(staged=True)
    return Request(list(inside.values()), whole=True)


def _as_checked_out(top: Path, commits: str) -> str:
    """If HEAD is the merge of those commits, as in CI, take the merge, which has the other branch's rules too."""
    with suppress(GitError):
        if range_ends(top, commits) == range_ends(top, "HEAD^1...HEAD^2"):
            return "HEAD^1...HEAD"
    return commits
