"""A disposable SQLite file, as a rule in `.arx/.cache`, which is opened only if arx itself left it as it is.

A cloned repository can bring any database along, and a rollback journal that makes SQLite delete another file. So
after each commit the writer puts a *seal* beside the file: its inode and the time of its last change, which no clone
or copy can reproduce, with its place and the version of the code that filled it. A file that does not match its seal
is deleted unopened. That also covers a writer that was killed halfway.
"""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from arx_engine.errors import StorageError, TooOldError
from arx_engine.storage import disk

T = TypeVar("T")

# With its mtime set far back, even a write within the same tick of the clock breaks the seal.
_SEALED_MTIME_NS = 1_000_000_000 * 10**9
_BUSY_SECONDS = 45
_OLDEST_SQLITE = (3, 34)
_SIDE_FILES = ("-journal", "-wal", "-shm")
_PRAGMAS = (
    "page_size = 16384",
    "journal_mode = MEMORY",
    "synchronous = NORMAL",
    "trusted_schema = OFF",
    "cache_size = -16000",
)
_REFUSALS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN)
# Bytes that rotted on the disk come out of SQLite as values that make no sense.
_DAMAGE = (sqlite3.Error, OSError, ValueError, LookupError, TypeError, AttributeError)


class Database:
    """Threads and processes may share it. Where the disk refuses, it lives in memory."""

    def __init__(self, folder: Path, name: str, schema: str, version: object = "") -> None:
        """Name a database and its `schema`, which is SQL. A change to that or to `version` empties it.

        The `folder` is created, but never the one above it.
        """
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            oldest = ".".join(map(str, _OLDEST_SQLITE))
            raise TooOldError(
                f"arx needs SQLite {oldest} or later, and this Python has {sqlite3.sqlite_version}; install arx with"
                " another Python, such as uv's own (`uv tool install --managed-python`)"
            )
        self._folder = folder
        self._path = f"{folder}{os.sep}{name}.sqlite"
        self._seal_path = folder / f"{name}.seal"
        self._lock_path = folder / f"{name}.lock"
        self._schema = schema
        self._identity = ascii((version, os.path.realpath(folder.parent), schema))
        self._using = threading.RLock()
        self._db: Connection | None = None
        self._inode: int | None = None  # None while it is in memory
        self._memory_only = False

    def read(self, ask: Callable[[Connection], T]) -> T:
        """Ask within one transaction. After damage the database starts empty, and `ask` is called again."""
        return self._with_retries(self._reading, ask)

    def write(self, change: Callable[[Connection], T]) -> T:
        """Run `change` in one transaction, as `read` does, and commit unless it raises."""
        return self._with_retries(self._writing, change)

    def discard(self) -> None:
        with self._using:
            self.close()
            with suppress(OSError):
                disk.refuse_link(self._folder)
                self._seal_path.unlink()

    def close(self) -> None:
        with self._using:
            if self._db is not None:
                self._db.close()
            self._db = self._inode = None

    def _with_retries(
        self, transaction: Callable[[], AbstractContextManager[Connection]], work: Callable[[Connection], T]
    ) -> T:
        with self._using:
            if self._db is not None and self._db.in_transaction:
                return work(self._db)
            for last_try in (False, False, True):
                try:
                    with transaction() as db:
                        return work(db)
                except _DAMAGE as error:
                    self._recover(error)
                    self._memory_only |= last_try
            try:
                with transaction() as db:
                    return work(db)
            except (sqlite3.Error, OSError) as error:
                raise StorageError(f"cannot read the journal in {self._folder.parent}: {error}") from error

    def _recover(self, error: Exception) -> None:
        """Start afresh: on disk if the file was at fault, in memory if the disk is."""
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        was_removed = isinstance(error, FileNotFoundError) or (self._inode is not None and not self._is_in_place())
        if was_removed:
            self.close()
        elif isinstance(error, OSError) or primary_code in _REFUSALS:
            self.close()
            self._memory_only = True
        else:
            self.discard()

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        db = self._begin_on_disk() if self._is_on_disk() else self._begin(self._in_memory())
        try:
            yield db
        finally:
            db.rollback()

    def _begin_on_disk(self) -> Connection:
        if self.is_sealed():
            db = self._begin(self._connected())
            # Now no writer can change the file, but one may have done so since the first look.
            if self.is_sealed() and self._is_in_place():
                return db
            db.rollback()
        with self._locked():
            return self._begin(self._sealed_or_new())

    def _begin(self, db: Connection) -> Connection:
        db.execute("BEGIN")
        db.execute("PRAGMA schema_version").fetchone()  # SQLite takes its lock at the first read.
        return db

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        if not self._is_on_disk():
            with self._in_memory() as db:
                yield self._begin(db)
            return
        with self._locked():
            with self._sealed_or_new() as db:
                yield self._begin(db)
            self._seal()

    def _is_on_disk(self) -> bool:
        return not self._memory_only and self._folder.parent.is_dir()

    def _in_memory(self) -> Connection:
        if self._db is not None and self._inode is None:
            return self._db
        db = self._connect(":memory:", None)
        db.executescript(self._schema)
        return db

    def _connected(self) -> Connection:
        if self._db is not None and self._is_in_place():
            return self._db
        return self._connect(self._path, os.lstat(self._path).st_ino)

    def _connect(self, path: str, inode: int | None) -> Connection:
        self.close()
        self._db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        self._inode = inode
        for pragma in _PRAGMAS:
            self._db.execute(f"PRAGMA {pragma}")
        return self._db

    def _sealed_or_new(self) -> Connection:
        """Open the sealed file, or else a new one in its place. The caller holds the lock."""
        if self.is_sealed():
            return self._connected()
        self.close()
        for ending in (*_SIDE_FILES, ""):
            with suppress(FileNotFoundError):
                os.unlink(self._path + ending)
        open(self._path, "xb").close()
        db = self._connected()
        db.executescript(f"BEGIN; {self._schema}; COMMIT")
        self._seal()
        return db

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        cache = self._folder
        disk.refuse_link(cache)
        cache.mkdir(exist_ok=True)
        disk.refuse_link(self._lock_path)
        with FileLock(self._lock_path).acquire(timeout=_BUSY_SECONDS, poll_interval=0.005):
            if disk.small_file(cache / ".gitignore") != b"*\n":
                disk.write_disposable(cache / ".gitignore", b"*\n")
            yield

    def _is_in_place(self) -> bool:
        try:
            return os.lstat(self._path).st_ino == self._inode
        except OSError:
            return False

    def is_sealed(self) -> bool:
        if os.path.islink(self._folder) or any(os.path.lexists(self._path + end) for end in _SIDE_FILES):
            return False
        try:
            return disk.small_file(self._seal_path) == self._expected_seal()
        except OSError:
            return False

    def _seal(self) -> None:
        if self._is_in_place():
            os.utime(self._path, ns=(_SEALED_MTIME_NS, _SEALED_MTIME_NS))
            disk.write_disposable(self._seal_path, self._expected_seal())

    def _expected_seal(self) -> bytes:
        status = os.lstat(self._path)
        facts = (status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size)
        return f"{facts} {self._identity}".encode()
