"""Fetching some files from another repository, with the user's own git settings and credentials."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import limits
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.git.commands import fields, git
from arx_engine.git.objects import commit_id, local_blobs

_FETCH = ("-c", "core.hooksPath=/dev/null", "fetch", "-q", "--no-tags", "--no-auto-gc", "--recurse-submodules=no")
_EVERYTHING = ("+refs/heads/*:refs/remotes/source/*", "+refs/tags/*:refs/tags/*")
_SILENT_SECONDS = "60"


def fetch_files(
    url: str, ref: str, folder: str, transports: Sequence[str], most_bytes: int
) -> tuple[str, dict[str, bytes]]:
    """Return the commit at `ref`, by default HEAD, and the plain files in one folder. Nothing is checked out."""
    with TemporaryDirectory(prefix="arx-fetch-", ignore_cleanup_errors=True) as scratch:
        repository = Path(scratch)
        git(repository, "init", "-q", "--template=")
        commit = _fetch(repository, url, ref or "HEAD", _environment(transports))
        rows = [row.split(maxsplit=4) for row in fields(repository, "ls-tree", "-r", "-z", "-l", commit, "--", folder)]
        files = {path: (id, int(size)) for mode, _, id, size, path in rows if mode.startswith("100")}
        if sum(size for _, size in files.values()) > most_bytes:
            raise InvalidInputError(limits.INCLUDED_TOO_LARGE)
        return commit, dict(zip(files, local_blobs(repository, [id for id, _ in files.values()]), strict=True))


def _fetch(repository: Path, url: str, ref: str, environment: dict[str, str]) -> str:
    def fetch(*arguments: str) -> None:
        git(repository, *_FETCH, *arguments, environment=environment, may_fetch=True)

    try:
        fetch("--depth=1", "--", url, ref)
    except GitError as error:
        # A server may give no commit by its id, and a plain web server no shallow history.
        if re.fullmatch("[0-9a-f]{7,64}", ref):
            fetch("--", url, *_EVERYTHING)
            return commit_id(repository, ref)
        if "shallow" not in str(error):
            raise
        fetch("--", url, ref)
    return commit_id(repository, "FETCH_HEAD")


def _environment(transports: Sequence[str]) -> dict[str, str]:
    """Allow only these transports, give up on a silent server, and let git ask a person for a password."""
    allowed = os.environ.get("GIT_ALLOW_PROTOCOL", ":".join(transports)).split(":")
    defaults = {
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": _SILENT_SECONDS,
        "GIT_TERMINAL_PROMPT": "1" if sys.stdin and sys.stdin.isatty() else "0",
    }
    settings = {name: os.environ.get(name, value) for name, value in defaults.items()}
    return settings | {"GIT_ALLOW_PROTOCOL": ":".join(one for one in transports if one in allowed) or "none"}
