"""Running git so that neither the caller's environment, the user's settings nor the repository changes an answer."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from arx_engine.errors import GitError, TooOldError

# A git hook exports the first of these for its own repository and folder, which need not be ours.
_DROPPED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS"),
    *("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF"),
)
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# A partial clone would go to the network once for each object that it lacks. Old versions of git do not know the
# first of these, and the second leaves them no way to get there.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_MAY_FETCH = {"GIT_NO_LAZY_FETCH": "0"}
_OLDEST = (2, 31)

_SETTINGS = (
    # A clone can carry a bare repository as plain files, with settings that name a program to run.
    "safe.bareRepository=explicit",
    "core.fsmonitor=",
    "core.quotePath=false",
    "color.ui=false",
    "diff.autoRefreshIndex=true",
    "diff.orderFile=/dev/null",
    "diff.relative=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "mailmap.blob=",
    "mailmap.file=",
    "status.showUntrackedFiles=normal",
)


def git(
    where: Path, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] = {}, may_fetch: bool = False
) -> bytes:
    """Run a git command in `where`, and return its output.

    `may_fetch` is for a command that asks for all the objects that it lacks in one request, as a diff does.
    """
    program = git_program()
    _refuse_old_git(program)
    _refuse_bare_repository(where)
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = {**(_MAY_FETCH if may_fetch else _NO_FETCH), **environment}
    return _run([program, "-C", str(where), *settings, *arguments], stdin, environment)


def lines(where: Path, *arguments: str, stdin: bytes = b"") -> list[str]:
    return os.fsdecode(git(where, *arguments, stdin=stdin)).split("\n")[:-1]


def fields(
    where: Path, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] = {}, may_fetch: bool = False
) -> list[str]:
    """Run a command that was given `-z`, and split its output."""
    output = git(where, *arguments, stdin=stdin, environment=environment, may_fetch=may_fetch)
    return os.fsdecode(output).split("\0")[:-1]


def readable(output: str) -> str:
    """Make some of git's output fit to show or store: bytes that are no UTF-8 become U+FFFD."""
    return os.fsencode(output).decode(errors="replace")


def one_per_line(names: Iterable[str]) -> bytes:
    """Make the standard input of a command that reads refs or ids."""
    return "".join(f"{name}\n" for name in names).encode()


def literal(path: str) -> str:
    """Return a pathspec in which no character is special."""
    return f":(literal){path}"


def _run(command: list[str], stdin: bytes, environment: Mapping[str, str]) -> bytes:
    """Run git with a standard input of its own, since ours may carry a protocol."""
    import subprocess  # Slow to load, and most commands and hooks never run git.

    inherited = {name: value for name, value in os.environ.items() if name not in _DROPPED}
    try:
        done = subprocess.run(
            command, input=stdin, env={**inherited, **_ENVIRONMENT, **environment}, capture_output=True, check=False
        )
    except (OSError, ValueError) as error:
        raise GitError(f"cannot run git: {error}") from error
    if done.returncode:
        raise GitError(_cause(done.stderr.decode(errors="replace")))
    return done.stdout


@cache
def _refuse_old_git(program: str) -> None:
    found = re.search(r"(\d+)\.(\d+)", os.fsdecode(_run([program, "version"], b"", {})))
    if found and (int(found[1]), int(found[2])) < _OLDEST:
        raise TooOldError(f"arx needs git {_OLDEST[0]}.{_OLDEST[1]} or later, and {program} is {found[0]}")


def _refuse_bare_repository(where: Path) -> None:
    """Stand in for `safe.bareRepository`, which git ignores before 2.38."""
    start = Path(os.path.realpath(where))
    for folder in (start, *start.parents):
        if os.path.lexists(folder / ".git"):
            return
        if os.path.lexists(folder / "HEAD") and any(os.path.lexists(folder / name) for name in ("refs", "commondir")):
            raise GitError(f"{folder} is a bare repository, which arx does not enter")


def git_program() -> str:
    """Find git on the PATH. Windows would look in the working directory first, where a clone could put a git.exe."""
    for folder in os.get_exec_path():
        path = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise GitError("cannot run git: it is not installed, or not on the PATH")


def _cause(stderr: str) -> str:
    """Pick the line that says why git failed."""
    reported = stderr.strip().split("\n")
    fatal = [line for line in reported if line.startswith("fatal: ")]
    return (fatal or reported)[0].removeprefix("fatal: ")
