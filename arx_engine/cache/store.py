"""The index as the engine uses it: fresh when asked, safe across threads, and never the cause of a failure."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from sqlite3 import Connection
from typing import Any, TypeVar

from arx_engine.cache import freshness, stamps
from arx_engine.cache.database import Database
from arx_engine.cache.schema import SCHEMA, code_version, get_meta
from arx_engine.cache.view import View
from arx_engine.errors import StorageError
from arx_engine.storage.folder import Folder, in_git_folder

T = TypeVar("T")


class Index:
    def __init__(
        self, folder: Folder, *, watch: bool = False, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._folder = folder
        self._progress = progress
        self._database = Database(folder, "index", SCHEMA, code_version())
        self._refreshing = threading.RLock()
        self._derived: dict[Any, Any] = {}
        self._derived_from: tuple[Connection, str] | None = None
        self._must_scan = False
        self._suspects: set[str] = set()
        """Files that the watcher heard of."""
        self._explained_stamp = stamps.UNSURE
        """The folder's stamp at the last look, moved on by our own writes."""
        self._watcher = None
        if watch:
            from arx_engine.cache.watcher import Watcher

            self._watcher = Watcher(folder.journal)

    def refresh(self, *, thorough: bool = False) -> None:
        """Take in whatever has changed. With a watcher, and unless `thorough`, a quiet journal is not scanned."""
        with self._refreshing:
            heard = self._watcher.take_news() if self._watcher else None
            self._must_scan |= heard is None or thorough
            self._suspects.update(heard or ())
            self.catch_up()

    def catch_up(self) -> None:
        """Take in files that have come or gone, and the archive. Edits in place may wait for `refresh`."""
        with self._refreshing:
            journal = self._folder.journal
            folder_stamp = stamps.stamp_of(journal)
            if self._must_scan or self._suspects or not self._database.read(self._has_the_same_files):
                is_explained = self._watcher and folder_stamp == self._explained_stamp and not self._must_scan
                known = self._database.read(freshness.stored_stamps) if is_explained else {}
                # The scan is the slow part, and other threads may go on reading during it.
                self._update(stamps.rescan(journal, known, self._suspects) if known else stamps.scan(journal))
            self._must_scan, self._suspects, self._explained_stamp = False, set(), folder_stamp

    @contextmanager
    def own_write(self) -> Iterator[None]:
        """Files that come or go within this need not cost a watched journal a look at all the others."""
        before, git_before = stamps.stamp_of(self._folder.journal), self._git_stamp()
        yield
        after = stamps.stamp_of(self._folder.journal)
        # Git ignores our lock, and may meanwhile have swapped a file for one that another branch has redacted.
        if before == self._explained_stamp and git_before == self._git_stamp() != stamps.UNSURE:
            self._explained_stamp = after

    def _git_stamp(self) -> int:
        """Return a stamp that changes whenever git changes the work tree, and is unsure while it does."""
        if in_git_folder(self._folder.root, "index.lock"):
            return stamps.UNSURE
        index = in_git_folder(self._folder.root, "index")
        return stamps.stamp_of(index) if index else stamps.ABSENT

    def read(self, ask: Callable[[View], T], as_of: str | None = None) -> T:
        """Answer from one consistent state of the index, building it first if there is none."""

        def answer(db: Connection) -> list[T]:
            revision = get_meta(db, "revision")
            if (db, revision) != self._derived_from:
                self._derived_from, self._derived = (db, revision), {}
            return [ask(View(self._folder.root, db, revision, self._derived, as_of))] if revision else []

        failures = 0
        while not (answers := self._database.read(answer)):
            failures += 1
            if failures > 10:
                raise StorageError(f"cannot read the journal in {self._folder.path}: its index keeps failing")
            self._update(stamps.scan(self._folder.journal))
        return answers[0]

    def rebuild(self) -> bool:
        """Index the files from nothing. Returns whether the old index was wrong about files that had not changed."""
        self.refresh(thorough=True)
        files, contents = self._database.read(freshness.fingerprint)
        self._database.discard()
        self.refresh(thorough=True)
        files_now, contents_now = self._database.read(freshness.fingerprint)
        return files == files_now and contents != contents_now

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._database.close()

    def _has_the_same_files(self, db: Connection) -> bool:
        return freshness.has_the_same_files(db, self._folder)

    def _update(self, listing: stamps.Listing) -> None:
        if self._database.read(lambda db: freshness.is_current(db, self._folder, listing)):
            return
        from arx_engine.cache.second_core import SecondCore, SecondCoreError
        from arx_engine.cache.sync import Sync

        def on_two_cores(db: Connection) -> None:
            with closing(SecondCore()) as second:
                Sync(db, self._folder, self._progress, second.invert).run(listing)

        try:
            self._database.write(on_two_cores)
        except SecondCoreError:
            self._database.write(lambda db: Sync(db, self._folder, self._progress, None).run(listing))
