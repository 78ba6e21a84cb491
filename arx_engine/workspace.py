"""What every feature works on: a project's files, their index, a clock and an actor."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from arx_engine.errors import StorageError
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder
from arx_engine.text.dates import moment_argument, to_datetime, to_moment

if TYPE_CHECKING:
    from arx_engine.cache.database import Database
    from arx_engine.cache.index import Index

T = TypeVar("T")
Progress = Callable[[int, int], None]


class Workspace:
    """The arguments are those of `Journal.open`."""

    def __init__(
        self,
        root: Path,
        *,
        actor: str,
        clock: Callable[[], datetime],
        watch: bool,
        auto_refresh: bool,
        progress: Progress | None,
        propose_only: bool,
    ) -> None:
        self.root = root
        self.folder = Folder(root)
        self.actor = actor
        self.clock = clock
        self.propose_only = propose_only
        self._watch = watch
        self._auto_refresh = auto_refresh
        self._progress = progress
        self._index: Index | None = None
        self._caches: dict[str, Database] = {}
        self._opening = threading.Lock()
        self._index_is_behind = False
        path = self.folder.path
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
            raise StorageError(f"{path} is a symbolic link out of the project, which arx never follows")

    def now(self) -> datetime:
        return to_datetime(to_moment(self.clock()))

    @property
    def index(self) -> Index:
        """Opened at its first use, which a write with no link never comes to."""
        with self._opening:
            if self._index is None:
                from arx_engine.cache.index import Index

                self._index = Index(self.folder, watch=self._watch, progress=self._progress)
            return self._index

    def cache(self, name: str, schema: str, version: object = "", folder: Path | None = None) -> Database:
        """Open a disposable database, by default beside the index. It outlives a rebuild of that."""
        from arx_engine.cache.database import Database

        with self._opening:
            if name not in self._caches:
                self._caches[name] = Database(folder or self.folder.cache, name, schema, version)
            return self._caches[name]

    def refresh(self, *, quick: bool = False) -> str:
        if quick:
            self.index.catch_up()
        else:
            self.index.refresh()
        return self.index.read(lambda snapshot: self.index.token)

    def read(self, ask: Callable[[Snapshot], T], as_of: str | date | None = None) -> T:
        """Answer from the journal as it is now, or as it was at a date."""
        moment = moment_argument("as-of", as_of, self.now(), end_of_day=True) if as_of else None
        is_behind, self._index_is_behind = self._index_is_behind, False
        if self._auto_refresh:
            self.index.refresh()
        elif is_behind:
            self.index.catch_up()
        return self.index.read(lambda snapshot: ask(snapshot.as_of(moment)))

    @contextmanager
    def writing(self, *, catch_up: bool = True) -> Iterator[None]:
        """Hold the writers' lock, with the index knowing of every file that other writers have made."""
        with self.folder.writing():
            if catch_up:
                self.index.catch_up()
            try:
                with self._index.own_write() if self._index else nullcontext():
                    yield
            finally:
                self._index_is_behind = True

    def close(self) -> None:
        for opened in (self._index, *self._caches.values()):
            if opened is not None:
                opened.close()
