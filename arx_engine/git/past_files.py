"""What git shows of a project's files at a past moment."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from arx_engine.errors import GitError
from arx_engine.git.diffs import WORK_TREE, changed_files
from arx_engine.git.history import FileDates, FileVersion, file_dates
from arx_engine.git.objects import blobs, position


class PastFiles:
    """Paths go from the project's root. Outside git, and before a first commit, nothing has changed."""

    def __init__(self, root: Path, moment: datetime) -> None:
        self._root = root.resolve()
        self._moment = moment
        self._by_extension: dict[str, dict[Path, FileDates]] = {}

    def has_changed(self, path: str) -> bool:
        """Tell whether a file was edited or added after the moment."""
        with suppress(OSError):
            if path in self._uncommitted and (self._root / path).lstat().st_mtime > self._moment.timestamp():
                return True
        return any(version.date > self._moment for version in self._versions(path))

    def contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return what each file held at the moment, for those that existed."""
        ids = {path: one.blob for path in paths for one in self._versions(path) if one.date <= self._moment}
        return dict(zip(ids, blobs(self._root, list(ids.values())), strict=True))

    def _versions(self, path: str) -> tuple[FileVersion, ...]:
        extension = posixpath.splitext(path)[1][1:].lower()
        if extension not in self._by_extension:
            self._by_extension[extension] = file_dates(self._root, [extension]) if extension.isalnum() else {}
        dates = self._by_extension[extension].get(self._root / path)
        return dates.versions if dates else ()

    @cached_property
    def _uncommitted(self) -> set[str]:
        with suppress(GitError):
            if head := position(self._root)[1]:
                return {file.path for file in changed_files(self._root, head, WORK_TREE)}
        return set()
