"""Which project a server is for. Clients often start one outside the project, or move on without it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from arx_engine import ArxError, InvalidInputError, Journal, find_root

_HOW_TO_NAME_ONE = (
    'Ask the user to add "--root", "/path/to/project" to the arguments of this server in the client\'s'
    " configuration, or to set ARX_ROOT there, and to restart it."
)
_VARIABLE = re.compile(r"\$\{[^}]*\}")
_DRIVE = re.compile(r"/[A-Za-z]:")
_PROJECTS_NAMED = 5


def at_start(root: str | None) -> Path | None:
    """Return the project that the option or `ARX_ROOT` names, if either does."""
    if _is_unexpanded(os.environ.get("ARX_ROOT", "")):
        # The engine reads it too.
        del os.environ["ARX_ROOT"]
    if root and not _is_unexpanded(root):
        return Journal.open(root).root
    return find_root() if os.environ.get("ARX_ROOT") else None


def for_setup(root: str | None) -> Path:
    # In the home folder a client's project files are its settings for every project.
    project = at_start(root) or _around(os.curdir)
    if project is None:
        raise InvalidInputError("this folder is not a project; run setup inside one, or name it with --root")
    return project


def without_roots() -> Path | None:
    """Return the project, if no answer about the client's roots could change it."""
    project = _started_for()
    worktree = worktree_of(project) if project else None
    return None if worktree and worktree.has_others else project


def with_roots(uris: Sequence[str]) -> Path:
    roots = [root for root in map(_around, map(local_path, uris)) if root]
    project = _started_for()
    if project:
        return _in_entered_worktree(project, roots)
    working = _around(os.curdir)
    # In a workspace of several folders, a client starts each folder's server in that folder.
    roots.sort(key=lambda root: (root != working, not _has_journal(root)))
    folders = [folder for folder in (*roots, working) if folder]
    for folder in folders:
        if not _projects_below(folder):
            return folder
    raise InvalidInputError(_why_no_project(folders))


def local_path(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """Return the path of a `file:` URI."""
    # Before Python 3.14, `url2pathname` misreads `file:///c%3A/`, which VS Code sends.
    parts = urlsplit(uri)
    if parts.scheme != "file":
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if parts.netloc not in ("", "localhost"):
        return f"//{parts.netloc}{path}" if windows else None
    return path[1:] if windows and _DRIVE.match(path) else path


def _is_unexpanded(setting: str) -> bool:
    # Clients share configuration files, and do not expand a `${workspaceFolder}` that they do not know.
    return bool(_VARIABLE.search(setting)) and not os.path.exists(setting)


def _started_for() -> Path | None:
    working = _around(os.curdir)
    if working and _has_journal(working):
        return working
    named = _around(os.environ.get("CLAUDE_PROJECT_DIR"))
    return named if named and not _projects_below(named) else None


def _in_entered_worktree(project: Path, roots: Sequence[Path]) -> Path:
    """Find the same project in the worktree that the client has moved to, if it has."""
    own = worktree_of(project)
    worktrees = [worktree for worktree in map(worktree_of, roots) if worktree]
    if own is None or own in worktrees:
        return project
    for worktree in worktrees:
        if worktree.linked and worktree.repository == own.repository:
            same = worktree.top / project.relative_to(own.top)
            return same if same.is_dir() else worktree.top
    return project


def _around(folder: str | None) -> Path | None:
    """Find the project around a folder. `/` and the home folder never count as one."""
    if not folder:
        return None
    try:
        project = find_root(folder)
    except (ArxError, OSError, ValueError):
        return None
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return None if project in (project.parent, home) else project


def _has_journal(folder: Path) -> bool:
    return os.path.isdir(folder / ".arx")


def _is_project(folder: Path) -> bool:
    return _has_journal(folder) or os.path.lexists(folder / ".git")


def _projects_below(folder: Path) -> list[Path]:
    """List the projects in a folder that is not one itself. A journal there would belong to none of them."""
    return [] if _is_project(folder) else sorted(filter(_is_project, folder.glob("*")))


def _why_no_project(folders: Sequence[Path]) -> str:
    if not folders:
        return (
            "arx-mcp was started outside any project, and the client named none, so it cannot tell which journal is"
            f" meant. {_HOW_TO_NAME_ONE}"
        )
    names = ", ".join(project.name for project in _projects_below(folders[0])[:_PROJECTS_NAMED])
    return (
        f"{folders[0]} has no journal, but holds projects ({names}), so arx-mcp cannot tell which journal is meant."
        f" {_HOW_TO_NAME_ONE} For one journal over them all, the user can run `arx init` in that folder."
    )


class Worktree(NamedTuple):
    top: Path
    repository: Path
    """The git folder that all worktrees of one repository share."""
    linked: bool
    """Made by `git worktree add`, unlike a main checkout or a submodule."""

    @property
    def has_others(self) -> bool:
        return os.path.isdir(self.repository / "worktrees")


def worktree_of(path: Path) -> Worktree | None:
    """Find the nearest worktree at or above `path`, which need not exist."""
    # This reads git's files instead of running git, because every call asks.
    path = Path(os.path.realpath(path))
    for folder in (path, *path.parents):
        if os.path.exists(folder / ".git"):
            own = _folder_named_in(folder / ".git") or folder / ".git"
            shared = _folder_named_in(own / "commondir")
            return Worktree(folder, shared or own, linked=shared is not None)
    return None


def _folder_named_in(file: Path) -> Path | None:
    try:
        text = os.fsdecode(file.read_bytes())
        return Path(os.path.realpath(file.parent / text.removeprefix("gitdir:").strip()))
    except (OSError, ValueError):
        return None
