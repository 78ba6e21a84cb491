"""The index: a cache of what the files say, from which a `Snapshot` loads without reading them.

It is fresh when asked, safe across threads, and never the cause of a failure.
"""

from __future__ import annotations

import gc
import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from sqlite3 import Connection, DatabaseError
from typing import TypeVar

from arx_engine.cache import stamps
from arx_engine.cache.database import Database
from arx_engine.cache.tables import SCHEMA, Marks, Token, code_version, get_meta, load_copies, stored_journals
from arx_engine.cache.watcher import Watcher
from arx_engine.errors import StorageError
from arx_engine.homes import Homes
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
    def __init__(
        self, find_homes: Callable[[], Homes], *, watch: bool, progress: Callable[[int, int], None] | None
    ) -> None:
        self._find_homes = find_homes
        self._progress = progress
        self._use(find_homes())
        self._watcher = Watcher(lambda: [folder.journal for folder in self._folders.values()]) if watch else None
        self._refreshing = threading.RLock()
        self._reading = threading.RLock()
        self._must_scan = False
        self._suspects: set[str] = set()
        """The names of the files that the watcher heard of."""
        self._snapshot: Snapshot | None = None
        self.token = ""
        """Names the state of the index from which the snapshot was loaded."""

    def _use(self, homes: Homes) -> None:
        """Take the index of these journals. Those of a line have the one that the innermost has when it is opened."""
        self.homes = homes
        self._has_own = Folder(homes.root).path.is_dir()
        # The root may have no journal, and is then left out if others have.
        places = [place for place in homes.indexed if self._has_own or place != homes.place] or [homes.place]
        self._folders = {place: Folder.of(homes.at_place(place)) for place in places if place in homes.places}
        is_a_line = all(map(places[-1].startswith, places))
        keeper = homes.at_place(places[-1] if is_a_line else homes.place if self._has_own else places[0])
        name = "index" if is_a_line else f"nested-{homes.place.count('/')}"
        self._database = Database(Folder.of(keeper).cache, name, SCHEMA, (code_version(), places))
        self._expected_folder_stamps: dict[str, int] = {}
        """Each folder's stamp at the last look, moved on by our own writes."""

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
        with self._reading:
            for _ in range(_MOST_TRIES):
                if answers := self._database.read(lambda db: [ask(db)] if get_meta(db, "token") else []):
                    return answers[0]
                self._update({place: stamps.scan(folder.journal) for place, folder in self._folders.items()})
        raise StorageError(f"cannot read the journal in {Folder(self.homes.root).path}: its index keeps failing")

    @property
    def last_read(self) -> Snapshot | None:
        """The journal as it was last loaded, for a caller that must not wait."""
        return self._snapshot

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
            problems = [
                Problem(*json.loads(text)).within(self.homes.at_place(os.fsdecode(place)).path)
                for place, text in db.execute("SELECT place, problem FROM problems")
                if os.fsdecode(place) in self._folders
            ]
            journals = ((place, name) for place in self._folders for name in stored_journals(db, place))
            copies = [copy for journal in journals for copy in self._load_copies(db, *journal)]
            self._snapshot = Snapshot(self.homes, copies, problems)
            self.token = token
        return self._snapshot

    def _drop_snapshot(self) -> None:
        """Free the old snapshot before the next loads. Its entries point at each other, so it needs a collection."""
        is_large = self._snapshot is not None and len(self._snapshot.entries) > _LARGE_JOURNAL
        self._snapshot = None
        if is_large:
            gc.collect()

    def _load_copies(self, db: Connection, place: str, included: str) -> Iterator[Copy]:
        fetch_body = self._fetch_body

        class Cached(Copy):
            home = self.homes.at_place(place, included)
            has_links = False
            label = None
            references: Sequence[str] = ()

            @lazy
            def name(self) -> str | None:
                return None if self.line else f"{self.id}.md"

            @lazy
            def body(self) -> str:
                return fetch_body(self)

        return load_copies(db, place, included, Cached)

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
        """Take in files and journals that have come or gone, and the archive. Edits in place may wait for `refresh`."""
        with self._refreshing:
            self._follow(self._find_homes())
            folder_stamps = self._folder_stamps()
            if self._must_scan or self._suspects or not self._database.read(self._has_the_same_files):
                # The scan is the slow part, and other threads may go on reading during it.
                self._update({place: self._listing(place, stamp) for place, stamp in folder_stamps.items()})
            self._must_scan = False
            self._suspects = set()
            self._expected_folder_stamps = folder_stamps

    def _follow(self, homes: Homes) -> None:
        known = self.homes
        is_same = (homes.places, homes.indexed, homes.lacks_some) == (known.places, known.indexed, known.lacks_some)
        if not is_same or (homes.places[1:] and Folder(homes.root).path.is_dir() != self._has_own):
            with self._reading:
                self._database.close()
                self._use(homes)
                self._snapshot = None
                self._must_scan = True

    def _folder_stamps(self) -> dict[str, int]:
        return {place: stamps.stamp_of(folder.journal) for place, folder in self._folders.items()}

    def _listing(self, place: str, folder_stamp: int) -> stamps.Listing:
        journal = self._folders[place].journal
        is_as_expected = self._watcher and folder_stamp == self._expected_folder_stamps.get(place)
        if is_as_expected and not self._must_scan:
            known = self._database.read(lambda db: Marks.of(db, place)).file_stamps()
            if known:
                return stamps.rescan(journal, known, self._suspects)
        return stamps.scan(journal)

    @contextmanager
    def own_write(self) -> Iterator[None]:
        """Let files come or go without costing a watched journal a look at all the others."""
        before, git_before = self._folder_stamps(), self._git_stamp()
        yield
        after = self._folder_stamps()
        # Git ignores our lock, and may meanwhile have swapped a file for one that another branch has redacted.
        is_only_ours = sum(after.get(place) != stamp for place, stamp in before.items()) <= 1
        if is_only_ours and before == self._expected_folder_stamps and git_before == self._git_stamp() != stamps.UNSURE:
            self._expected_folder_stamps = after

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
        if in_git_folder(self.homes.root, "index.lock"):
            return stamps.UNSURE
        index = in_git_folder(self.homes.root, "index")
        return stamps.stamp_of(index) if index else stamps.ABSENT

    def _has_the_same_files(self, db: Connection) -> bool:
        """Tell whether no file has come or gone, and the rest is as it was. An entry may still have been edited."""
        for place, folder in self._folders.items():
            marks = Marks.of(db, place)
            if marks.folder_stamp != stamps.stamp_of(folder.journal) or not _has_the_same_rest(marks, folder):
                return False
        return True

    def _is_current(self, db: Connection, listings: Mapping[str, stamps.Listing]) -> bool:
        # The archive is looked at after the files, since compaction writes a line before it deletes a file.
        for place, listing in listings.items():
            marks = Marks.of(db, place)
            has_same_files = marks[:4] == (*listing.packed(), listing.trouble, listing.folder_stamp)
            if not (has_same_files and _has_the_same_rest(marks, self._folders[place])):
                return False
        return True

    def _update(self, listings: Mapping[str, stamps.Listing]) -> None:
        if not self._database.read(lambda db: self._is_current(db, listings)):
            from arx_engine.cache.sync import Sync  # It brings all the readers, which most runs do not need.

            self._database.write(lambda db: Sync(db, self._progress).run(self._folders, listings))


def _has_the_same_rest(marks: Marks, folder: Folder) -> bool:
    has_same_archive = marks.archive_mark().stamp == stamps.stamp_of(folder.archive)
    return has_same_archive and stamps.UNSURE != marks.included_stamp == stamps.stamp_of_all(folder.included)


def _fingerprint(db: Connection) -> tuple[object, object]:
    """Return which files were indexed, and what was made of them. Two sound indexes agree on both."""
    marks = {place: Marks(*rest) for place, *rest in db.execute("SELECT * FROM marks")}
    files = {place: (one.file_stamps(), one.included_stamp, one.archive) for place, one in marks.items()}
    try:
        sums = [sum(map(hash, db.execute(query))) for query in _CONTENTS]
        return files, (sums, db.execute("PRAGMA integrity_check").fetchall())
    except DatabaseError:
        return files, None
