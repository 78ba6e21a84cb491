"""The `.arx/` folder: where things are, what a first write creates, and the writers' lock."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from arx_engine.errors import InvalidInputError, StorageError
from arx_engine.problem import ARCHIVE_PATH, INCLUDED_PATH, JOURNAL_PATH
from arx_engine.storage import disk
from arx_engine.storage.disk import small_file

if TYPE_CHECKING:
    from arx_engine.homes import Home

FOLDER_NAME = ".arx"
ANY_JOURNAL = f":(glob)**/{FOLDER_NAME}/**"
"""A pathspec for the files of all the journals below a folder."""
SITE_MARK = ".arx-site"
"""The file by which a folder is known as a site that arx wrote."""
LOCK_SECONDS = 20.0
CREATED_JOURNALS = "arx/new-journals"
"""In the git folder, the list by which a nested journal is found until git tracks it."""

GIT_RULES = {
    ".gitattributes": ("archive.jsonl merge=union", "journal/*.md merge=binary"),
    ".gitignore": ("checkpoint.json", "resume-prompt.md", ".lock", f"{disk.SCRATCH_PREFIX}*"),
}


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.path = root / FOLDER_NAME
        self.journal = self.path / "journal"
        self.archive = self.path / "archive.jsonl"
        self.checkpoint = self.path / "checkpoint.json"
        self.resume = self.path / "resume-prompt.md"
        self.cache = self.path / ".cache"
        self.damaged = self.path / "damaged"
        self.dismissed = self.path / "dismissed"
        self.included = self.path / "included"

    @classmethod
    def of(cls, home: Home) -> Folder:
        return cls(Path(home.root))

    @staticmethod
    def is_in(root: Path, folder: str) -> bool:
        """Tell whether a folder below `root` has a journal that belongs to the same work tree, and is no link."""
        path = f"{root}{os.sep}{folder}"
        if not os.path.isdir(path + FOLDER_NAME) or os.path.islink(path + FOLDER_NAME):
            return False
        return not any(os.path.islink(step) or os.path.lexists(f"{step}/.git") for step in _steps(root, folder))

    def refuse_link_out(self) -> None:
        if self.path.is_symlink() and not Path(os.path.realpath(self.path)).is_relative_to(self.root.resolve()):
            raise StorageError(f"{self.path} is a symbolic link out of the project, which arx never follows")

    def may_be_sparse(self) -> bool:
        """Tell whether the repository has had a sparse checkout. Every reader asks this, so it does not run git."""
        return in_git_folder(self.root, "info/sparse-checkout") is not None

    @contextmanager
    def writing(self) -> Iterator[list[Path]]:
        """Hold the lock, creating whatever is missing of the journal. Yields what was created."""
        from filelock import FileLock, Timeout

        lock_path = self.path / ".lock"
        patience = _lock_seconds()
        lock = FileLock(lock_path)
        created = []
        with disk.failing_as(f"create {self.path}"):
            if not self.path.is_dir():
                wait_for_git(self.root)
                disk.make_folder(self.path)
                created.append(self.path)
                self._note_creation()
        with disk.failing_as(f"lock {lock_path}"):
            disk.refuse_link(lock_path)
            try:
                lock.acquire(timeout=patience, poll_interval=0.01)
            except Timeout:
                raise StorageError(
                    f"another arx process has held the lock {lock_path} for {patience:g} seconds; nothing was"
                    " written. Try again when it has finished, or set ARX_LOCK_TIMEOUT to wait longer"
                ) from None
        try:
            yield created + self._complete()
        finally:
            lock.release()

    def _note_creation(self) -> None:
        top, place = place_in_work_tree(self.root)
        if top and place and (own := git_folder(top)):
            with suppress(OSError):
                (own / CREATED_JOURNALS).parent.mkdir(exist_ok=True)
                with (own / CREATED_JOURNALS).open("ab") as file:
                    file.write(os.fsencode(f"{place}\0"))

    def _complete(self) -> list[Path]:
        created = []
        with disk.failing_as(f"write in {self.path}"):
            present = os.listdir(self.path)
            if not {self.journal.name, *GIT_RULES}.issubset(present):
                # A checkout may remove these and make them again, and it stops halfway if it finds one made for it.
                wait_for_git(self.root)
                present = os.listdir(self.path)
            for name in present:
                if name.startswith(disk.SCRATCH_PREFIX):
                    # Only a writer that was killed leaves one, and none is running: we hold the lock.
                    with suppress(OSError):
                        (self.path / name).unlink()
            for name, rules in GIT_RULES.items():
                if name not in present:
                    disk.create(self.path / name, "".join(f"{rule}\n" for rule in rules).encode(), self.path)
                    created.append(self.path / name)
        with disk.failing_as(f"write in {self.journal}"):
            disk.make_folder(self.journal)
        return created if self.journal.name in present else [*created, self.journal]

    def set_aside(self, name: str, data: bytes) -> Path:
        """Keep damaged bytes where a person can find them. The same bytes are kept once."""
        from hashlib import sha256

        path = self.damaged / f"{name}.{sha256(data).hexdigest()[:12]}.txt"
        disk.make_folder(self.damaged)
        disk.write_file(path, data, self.path)
        return path


def _lock_seconds() -> float:
    setting = os.environ.get("ARX_LOCK_TIMEOUT")
    try:
        return max(0.0, float(setting)) if setting else LOCK_SECONDS
    except ValueError:
        raise InvalidInputError(f"ARX_LOCK_TIMEOUT must be a number of seconds, not '{setting}'") from None


_PATIENCE_SECONDS = 2
_MERGE_START_SECONDS = 0.5


def is_in_a_journal(path: str) -> bool:
    """Tell whether a path is in this project's `.arx/`, or in that of a project within it."""
    return f"/{FOLDER_NAME}/" in f"/{path}"


def project_of(path: str) -> str:
    """Return the folder whose `.arx/` holds a file. It is empty or ends in `/`."""
    above = f"/{path}".partition(f"/{FOLDER_NAME}/")[0]
    return f"{above}/"[1:]


def split_journal_file(path: str) -> tuple[str, str] | None:
    """If a file holds entries, return the folder of its project, with a final `/`, and its path from there."""
    if not is_in_a_journal(path):
        return None
    folder = project_of(path)
    inner = path.removeprefix(folder)
    holds_entries = inner == ARCHIVE_PATH or inner.rpartition("/")[0] in (JOURNAL_PATH, INCLUDED_PATH)
    return (folder, inner) if holds_entries else None


def is_in_a_submodule(root: Path, folder: str) -> bool:
    """Tell whether a folder below `root` belongs to another work tree."""
    return any(os.path.lexists(f"{step}/.git") for step in _steps(root, folder))


def _steps(root: Path, folder: str) -> list[str]:
    """Return each folder on the way from `root` down to `folder`."""
    return list(accumulate(filter(None, folder.split("/")), os.path.join, initial=str(root)))[1:]


def place_in_work_tree(root: Path) -> tuple[Path | None, str]:
    """Return the top of the work tree around `root`, and the folder from there, which is empty or ends in `/`."""
    real = root.resolve()
    top = next(work_trees(real), None)
    return top, "".join(f"{step}/" for step in real.parts[len(top.parts) :]) if top else ""


def git_folder(top: Path) -> Path | None:
    """Return the git folder of the work tree at `top`. In a linked worktree, `.git` is a file that names it."""
    pointer = os.fsdecode(small_file(top / ".git") or b".git")
    path = top / pointer.removeprefix("gitdir:").strip()
    return path if os.path.isfile(path / "HEAD") else None


def work_trees(folder: Path) -> Iterator[Path]:
    """Yield the top of each git work tree that holds `folder`, the nearest first."""
    return (top for top in (folder, *folder.parents) if os.path.lexists(top / ".git"))


def in_git_folder(root: Path, name: str) -> Path | None:
    """Return the file of this name in the git folder of the work tree around `root`, if there is one."""
    top = next(work_trees(root.resolve()), None)
    own = git_folder(top) if top else None
    return own / name if own and os.path.lexists(own / name) else None


def wait_for_git(root: Path) -> None:
    """Wait a short while for git to finish rewriting the work tree, during which it locks its index."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while in_git_folder(root, "index.lock") and time.monotonic() < deadline:
        time.sleep(0.01)


def wait_for_merge(root: Path) -> None:
    """Wait as `wait_for_git` does, and also for a merge that has only just begun.

    A merge writes ORIG_HEAD, looks at the work tree, and only later takes the lock and overwrites what it saw.
    """
    with suppress(OSError):
        if marker := in_git_folder(root, "ORIG_HEAD"):
            age = time.time() - marker.lstat().st_mtime
            time.sleep(max(0, _MERGE_START_SECONDS - abs(age)))
    wait_for_git(root)
