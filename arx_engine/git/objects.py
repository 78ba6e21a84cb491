"""Resolving refs to commits, and reading blobs."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git.commands import fields, git, lines, one_per_line
from arx_engine.storage.disk import small_file
from arx_engine.storage.folder import in_git_folder
from arx_engine.text.clean import clip


class Blob(NamedTuple):
    repository: Path
    id: str


def commit_id(root: Path, ref: str) -> str:
    name = ref.strip()
    # In two steps, because a ref such as `:/text` runs to the end of its line.
    for peeled in ("", "^{commit}"):
        name = _object_id(root, name + peeled) if name and name.isprintable() else ""
    if not name:
        prefix_and_head(root)  # Outside git, that is the cause to name.
        raise GitError(f"unknown commit '{clip(ref, 80)}'; name a branch, a tag or a commit")
    return name


def _object_id(root: Path, name: str) -> str:
    with suppress(GitError):
        # On standard input a ref can never be taken for an option.
        answer = lines(root, "cat-file", "--batch-check", stdin=os.fsencode(f"{name}\n"))[0].split()
        if answer[-1].isdigit():
            return answer[0]
    return ""


def is_uncommitted_file(root: Path, path: str) -> bool:
    """Tell whether a project is in git, and its last commit has no such file."""
    is_in_submodule = any(os.path.lexists(root / folder / ".git") for folder in Path(path).parents[:-1])
    return in_git_folder(root, "HEAD") is not None and not is_in_submodule and not _object_id(root, f"HEAD:./{path}")


def stashed(root: Path) -> list[str]:
    """Return the commits of the newest stash: its tracked files, and any untracked ones."""
    tracked = _object_id(root, "refs/stash")
    return list(filter(None, (tracked, tracked and _object_id(root, f"{tracked}^3"))))


def reflog_size(root: Path) -> int:
    """Return a mark that tells later entries of HEAD's reflog from earlier ones, even within one second."""
    file = in_git_folder(root, "logs/HEAD")
    return file.lstat().st_size if file else 0


def merge_base(root: Path, ref: str, other: str = "HEAD", merged: Sequence[str] = ()) -> str:
    """Return the commit at which two refs diverged, with which a pull request is compared.

    `merged` are commits that are about to be merged into `other`.
    """
    commits = commit_id(root, ref), commit_id(root, other), *merged
    try:
        return lines(root, "merge-base", *commits)[0]
    except GitError:
        raise GitError(
            f"'{clip(ref, 80)}' and '{clip(other, 80)}' have no commit in common;"
            " in a shallow clone, run `git fetch --unshallow` first"
        ) from None


def range_ends(root: Path, text: str) -> tuple[str, str] | None:
    """Return the merge base of `A...B`, and B. An empty side is HEAD. For any other text, return None."""
    start, dots, end = text.partition("...")
    if not dots or start.startswith(":/"):
        return None
    return merge_base(root, start or "HEAD", end or "HEAD"), commit_id(root, end or "HEAD")


class Headline(NamedTuple):
    id: str
    seconds: int
    subject: str


def headlines(root: Path, commits: str, most: int) -> list[Headline]:
    """List the commits of a range that concern the project, newest first."""
    within = [] if (root / ".git").exists() else ["."]
    rows = fields(root, "log", "-z", "--format=%H %at %s", f"-n{most}", commits, "--", *within)
    return [Headline(id, int(seconds or 0), subject) for id, seconds, subject in (row.split(" ", 2) for row in rows)]


def merge_heads(root: Path) -> list[str]:
    """Return the commits that are being merged into HEAD, if a merge is under way."""
    file = in_git_folder(root, "MERGE_HEAD")
    listed = os.fsdecode((file and small_file(file)) or b"").split()
    # A merge without conflicts writes no such file before its `pre-merge-commit` hook, but names them to it.
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return [id for id in listed or named if id.isalnum() and _object_id(root, id)]


def prefix_and_head(root: Path) -> tuple[str, str | None]:
    """Return the project's folder from the top of its repository, and the commit at HEAD if there is one."""
    try:
        prefix, *head = lines(root, "rev-parse", "--show-prefix", "--revs-only", "HEAD^{commit}")
    except GitError as error:
        raise GitError(f"cannot compare {root} with a commit: {error}") from None
    return prefix, head[0] if head else None


def contents(wanted: Iterable[Blob], *, may_fetch: bool = True) -> Mapping[Blob, bytes]:
    """Read blobs, with one request to each repository."""
    ids: defaultdict[Path, list[str]] = defaultdict(list)
    for blob in dict.fromkeys(wanted):
        ids[blob.repository].append(blob.id)
    return {
        Blob(repository, id): data
        for repository, listed in ids.items()
        for id, data in zip(listed, (blobs if may_fetch else local_blobs)(repository, listed), strict=True)
    }


def blobs(root: Path, ids: Sequence[str]) -> list[bytes]:
    """Read blobs. A partial clone fetches those that it lacks in one request."""
    try:
        return local_blobs(root, ids)
    except GitError:
        remote = _promisor_remote(root)
        if remote is None:
            raise
    # The request that git itself makes for a missing object.
    quietly = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
    fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *quietly, "--stdin", "--", remote)
    git(root, *fetch, stdin=one_per_line(ids), may_fetch=True)
    return local_blobs(root, ids)


def local_blobs(root: Path, ids: Sequence[str]) -> list[bytes]:
    """Read blobs without ever going to the network."""
    if not ids:
        return []
    output = io.BytesIO(git(root, "cat-file", "--batch", "--buffer", stdin=one_per_line(ids)))
    found = []
    for id in ids:
        size = output.readline().split()[-1]
        if not size.isdigit():
            raise GitError(f"the repository lacks the object {id}; fetch it, or run `git fsck`")
        found.append(output.read(int(size)))
        output.read(1)
    return found


def _promisor_remote(root: Path) -> str | None:
    """Return the remote from which a partial clone gets the objects that it left out."""
    with suppress(GitError):
        for row in lines(root, "config", "--bool", "--get-regexp", r"^remote\..*\.promisor$"):
            if row.endswith(" true"):
                return row.removeprefix("remote.").removesuffix(".promisor true")
    return None
