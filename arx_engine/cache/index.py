"""The index: a cache of what the files say, from which a `Snapshot` loads without reading them.

It is fresh when asked, safe across threads, and never the cause of a failure.
"""

from __future__ import annotations

import gc
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection, DatabaseError
from typing import TypeVar

from arx_engine.cache import stamps
from arx_engine.cache.database import Database
from arx_engine.cache.tables import SCHEMA, Token, archive_mark, code_version, get_meta, load_copies, stored_stamps
from arx_engine.cache.watcher import Watcher
from arx_engine.errors import StorageError
from arx_engine.problem import Problem
from arx_engine.record import Copy, lazy
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder, in_git_folder

T = TypeVar("T")

_MOST_TRIES = 10
_LARGE_JOURNAL = 20_000
# Numbers depend on the order in which texts came, so they are left out.
_CONTENTS = (
    "SELECT json_remove(head, '$[0]'), title, scope, body FROM copies LEFT JOIN texts USING (number)",
    "SELECT problem FROM problems",
)


class Index:
    def __init__(self, folder: Folder, *, watch: bool, progress: Callable[[int, int], None] | None) -> None:
        self._folder = folder
        self._watcher = Watcher(folder.journal) if watch else None
        self._progress = progress
        self._database = Database(folder.cache, "index", SCHEMA, code_version())
        self._refreshing = threading.RLock()
        self._must_scan = False
        self._suspects: set[str] = set()
        """Files that the watcher heard of."""
        self._expected_folder_stamp = stamps.UNSURE
        """The folder's stamp at the last look, moved on by our own writes."""
        self._snapshot: Snapshot | None = None
        self.token = ""
        """Names the state of the index from which the snapshot was loaded."""

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._database.close()

    # Reading

    def read(self, ask: Callable[[Snapshot], T]) -> T:
        """Answer from the journal as the index has it, which stays as it is until `ask` returns."""
        return self.query(lambda db: ask(self._load(db)))

    def query(self, ask: Callable[[Connection], T]) -> T:
        """Answer from the tables, filling them first if they are empty. Within `read` they match the snapshot."""
        for _ in range(_MOST_TRIES):
            if answers := self._database.read(lambda db: [ask(db)] if get_meta(db, "token") else []):
                return answers[0]
            self._update(stamps.scan(self._folder.journal))
        raise StorageError(f"cannot read the journal in {self._folder.path}: its index keeps failing")

    def changed_since(self, token: str) -> list[str]:
        """Return the ids of the entries that came or were edited after that state, oldest first."""

        def changed(snapshot: Snapshot) -> list[str]:
            if not token.startswith(f"{Token.parse(self.token).build}."):
                return []
            last_number = Token.parse(token).last_number
            return [entry.id for entry in snapshot.entries if entry.copy.number > last_number]

        return self.read(changed)

    def _load(self, db: Connection) -> Snapshot:
        token = get_meta(db, "token")
        if self._snapshot is None or token != self.token:
            self._drop_snapshot()
            problems = [Problem(*json.loads(text)) for (text,) in db.execute("SELECT problem FROM problems")]
            self._snapshot = Snapshot(self._folder.root, self._load_copies(db), problems)
            self.token = token
        return self._snapshot

    def _drop_snapshot(self) -> None:
        """Free the old snapshot before the next loads. Its entries point at each other, so it needs a collection."""
        is_large = self._snapshot is not None and len(self._snapshot.entries) > _LARGE_JOURNAL
        self._snapshot = None
        if is_large:
            gc.collect()

    def _load_copies(self, db: Connection) -> list[Copy]:
        fetch_body = self._fetch_body

        class Cached(Copy):
            has_links = False
            label = None
            references: Sequence[str] = ()

            @lazy
            def name(self) -> str | None:
                return None if self.line else f"{self.id}.md"

            @lazy
            def body(self) -> str:
                return fetch_body(self)

        return list(load_copies(db, Cached))

    def _fetch_body(self, copy: Copy) -> str:
        sql = "SELECT body FROM texts WHERE text_key = ?"
        row = self.query(lambda db: db.execute(sql, (copy.text_key,)).fetchone())
        if row is None:
            raise StorageError(f"the file of {copy.id} has changed since it was read; get the entry again")
        return str(row[0])

    # Keeping up with the files

    def refresh(self, *, thorough: bool = False) -> None:
        """Take in whatever has changed. With a watcher, and unless `thorough`, a quiet journal is not scanned."""
        with self._refreshing:
            heard = self._watcher.changed_names() if self._watcher else None
            self._must_scan |= heard is None or thorough
            self._suspects.update(heard or ())
            self.catch_up()

    def catch_up(self) -> None:
        """Take in files that have come or gone, and the archive. Edits in place may wait for `refresh`."""
        with self._refreshing:
            journal = self._folder.journal
            folder_stamp = stamps.stamp_of(journal)
            if self._must_scan or self._suspects or not self._database.read(self._has_the_same_files):
                is_as_expected = self._watcher and folder_stamp == self._expected_folder_stamp and not self._must_scan
                known = self._database.read(stored_stamps) if is_as_expected else {}
                # The scan is the slow part, and other threads may go on reading during it.
                self._update(stamps.rescan(journal, known, self._suspects) if known else stamps.scan(journal))
            self._must_scan = False
            self._suspects = set()
            self._expected_folder_stamp = folder_stamp

    @contextmanager
    def own_write(self) -> Iterator[None]:
        """Let files come or go without costing a watched journal a look at all the others."""
        before, git_before = stamps.stamp_of(self._folder.journal), self._git_stamp()
        yield
        after = stamps.stamp_of(self._folder.journal)
        # Git ignores our lock, and may meanwhile have swapped a file for one that another branch has redacted.
        if before == self._expected_folder_stamp and git_before == self._git_stamp() != stamps.UNSURE:
            self._expected_folder_stamp = after

    def rebuild(self) -> bool:
        """Index the files from nothing, and tell whether the old index was wrong about files that had not changed."""
        self.refresh(thorough=True)
        files, contents = self._database.read(_fingerprint)
        self._database.discard()
        self.refresh(thorough=True)
        files_now, contents_now = self._database.read(_fingerprint)
        return files == files_now and contents != contents_now

    def _git_stamp(self) -> int:
        """Return a stamp that changes whenever git changes the work tree, and is unsure while it does."""
        if in_git_folder(self._folder.root, "index.lock"):
            return stamps.UNSURE
        index = in_git_folder(self._folder.root, "index")
        return stamps.stamp_of(index) if index else stamps.ABSENT

    def _has_the_same_files(self, db: Connection) -> bool:
        """Tell whether no file has come or gone, and the archive is as it was. A file may still have been edited."""
        has_same_names = get_meta(db, "folder") == str(stamps.stamp_of(self._folder.journal))
        return has_same_names and archive_mark(db).stamp == stamps.stamp_of(self._folder.archive)

    def _is_current(self, db: Connection, listing: stamps.Listing) -> bool:
        # The archive is looked at after the files, since compaction writes a line before it deletes a file.
        return (
            (get_meta(db, "names"), get_meta(db, "stamps")) == listing.packed()
            and get_meta(db, "trouble") == (listing.trouble or "")
            and get_meta(db, "folder") == str(listing.folder_stamp)
            and archive_mark(db).stamp == stamps.stamp_of(self._folder.archive)
        )

    def _update(self, listing: stamps.Listing) -> None:
        if not self._database.read(lambda db: self._is_current(db, listing)):
            from arx_engine.cache.sync import Sync  # It brings all the readers, which most runs do not need.

            self._database.write(lambda db: Sync(db, self._folder, self._progress).run(listing))


def _fingerprint(db: Connection) -> tuple[object, object]:
    """Return which files were indexed, and what was made of them. Two sound indexes agree on both."""
    files = stored_stamps(db), archive_mark(db)
    try:
        sums = [sum(map(hash, db.execute(query))) for query in _CONTENTS]
        return files, (sums, db.execute("PRAGMA integrity_check").fetchall())
    except DatabaseError:
        return files, None
