"""Finding the project whose journal is meant, and the place of a path in it."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from arx_engine.errors import InvalidInputError
from arx_engine.storage.disk import failing_as, small_file
from arx_engine.storage.folder import FOLDER_NAME, Folder, place_in_work_tree, work_trees

if TYPE_CHECKING:
    from arx_engine.text.globs import Steps


def named_root(path: str | os.PathLike[str], source: str = "the root") -> Path:
    """Return the project's folder, given either that or its `.arx`."""
    folder = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.isdir(folder):
        raise InvalidInputError(
            f"{source} {folder} {'is not a folder' if os.path.exists(folder) else 'does not exist'}"
        )
    return folder.parent if folder.name == FOLDER_NAME else folder


def find_root(start: str | os.PathLike[str] | None = None) -> Path:
    """Find the project: `ARX_ROOT`, else the nearest journal above `start`, else the top of the work tree.

    A submodule without a journal belongs to the project that holds it, if that has one.
    """
    if setting := os.environ.get("ARX_ROOT"):
        return named_root(setting, "ARX_ROOT")
    with failing_as("find the working directory"):
        here = named_root(os.getcwd() if start is None else start).resolve()
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for folder in (here, *here.parents):
        if folder == home != here:
            break
        if os.path.isdir(folder / FOLDER_NAME):
            return folder
        if os.path.lexists(folder / ".git"):
            return next(superprojects(folder), folder)
    return here


def journals_above(root: Path) -> tuple[str, list[str]]:
    """Return `root` from the top of its work tree, and the folders with a journal that lie between the two."""
    top, place = place_in_work_tree(root)
    steps = place.split("/")[:-1]
    above: list[str] = []
    for length in reversed(range(len(steps))) if top else ():
        folder = Path(top or "", *steps[:length])
        if str(folder) == os.path.realpath(os.path.expanduser("~")):
            break
        if os.path.isdir(folder / FOLDER_NAME):
            Folder(folder).refuse_link_out()
            above.append("".join(f"{step}/" for step in steps[:length]))
    return place, above


def journals_holding(root: Path, paths: Iterable[str]) -> set[str]:
    """Return the folders below `root` that have a journal and hold one of these paths, each with a final `/`."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and f"{path}/" not in folders:
            folders.add(f"{path}/")
    return {folder for folder in folders if Folder.is_in(root, folder)}


def superprojects(folder: Path) -> Iterator[Path]:
    """Yield the projects with a journal that hold `folder`'s work tree as a submodule, the nearest first."""
    for inner, outer in pairwise(work_trees(folder)):
        listed = os.fsdecode(small_file(outer / ".gitmodules") or b"").splitlines()
        paths = {
            value.strip(' \t"/') for key, _, value in (line.partition("=") for line in listed) if key.strip() == "path"
        }
        if inner.relative_to(outer).as_posix() not in paths:
            return
        yield from (one for one in inner.parents if one.is_relative_to(outer) and os.path.isdir(one / FOLDER_NAME))


def spellings(root: Path, path: str) -> list[str]:
    """Return a path from the root, and where it really lies if a link leads elsewhere in the project."""
    return list(dict.fromkeys(filter(None, (path, _real_path(root, path)))))


def places(root: Path, folder: Steps, names: Iterable[str] | None) -> Iterator[tuple[str, Steps]]:
    """Yield each folder or link in `folder`, or each among `names`, with where in the project it leads."""
    start = os.path.join(root, *folder, "")
    with suppress(OSError):
        if names is None:
            names = [one.name for one in os.scandir(start) if one.is_symlink() or one.is_dir()]
        for name in names:
            with suppress(OSError, ValueError):
                mode = os.lstat(start + name).st_mode if name != ".." else 0
                if stat.S_ISDIR(mode):
                    yield name, (*folder, name)
                elif stat.S_ISLNK(mode) and (real := _real_path(root, "/".join((*folder, name)))):
                    yield name, Path(real).parts


def _real_path(root: Path, path: str) -> str | None:
    real, top = Path(os.path.realpath(root / path)), os.path.realpath(root)
    return real.relative_to(top).as_posix() if real.is_relative_to(top) else None


def path_inside(root: Path, path: str) -> str | None:
    """Return a path from the root, or None if it is not in the project."""
    try:
        return project_path(root, path)
    except InvalidInputError:
        return None


def stored_path(root: Path, path: str) -> str:
    """Spell one of an entry's paths, which may be an exclusion."""
    path = path.strip()
    return "!" + project_path(root, path[1:]) if path.startswith("!") else project_path(root, path)


def project_path(root: Path, path: str) -> str:
    """Spell a path as it is stored: relative to the root. Refuse one that lies outside the project."""
    from arx_engine.text.globs import tidy_path

    if not path.strip():
        raise InvalidInputError("a path is blank")
    if "\0" in path:
        raise InvalidInputError("a path holds a NUL character")
    tidy = tidy_path(path)
    if os.path.isabs(tidy):
        for base, full in ((root, Path(tidy)), (root.resolve(), Path(os.path.realpath(tidy)))):
            if full.is_relative_to(base):
                return tidy_path(full.relative_to(base).as_posix() + ("/" if tidy.endswith("/") else ""))
    elif tidy.split("/")[0] != "..":
        return tidy
    raise InvalidInputError(f"the path {path} is outside the project {root}")
