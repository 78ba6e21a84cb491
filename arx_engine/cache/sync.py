"""Bringing the index's copies into line with the files, reading only what has changed."""

from __future__ import annotations

import json
import os
import time
from array import array
from collections.abc import Callable, Container, Iterable
from sqlite3 import Connection
from typing import BinaryIO

from arx_engine.cache import stamps
from arx_engine.cache.entry_rows import Numbers, store_new_entries, update_entries
from arx_engine.cache.freshness import ArchiveMark, archive_mark, stored_stamps
from arx_engine.cache.postings import Invert, PostingsWriter
from arx_engine.cache.revision import Revision
from arx_engine.cache.schema import get_meta, set_meta, stored_name
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, UNREADABLE, Problem
from arx_engine.record import Copy, Record
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder

# The name under which a problem with the journal folder itself is kept; no file can have it.
_FOLDER = b"/"
# Each step is taken for many entries in a row, which is a third quicker than all steps for each in turn.
_AT_ONCE = 250


class Sync:
    """One update, inside one write transaction."""

    def __init__(
        self, db: Connection, folder: Folder, progress: Callable[[int, int], None] | None, invert: Invert | None
    ) -> None:
        self._db = db
        self._folder = folder
        self._progress = progress or (lambda done, total: None)
        self._previous = get_meta(db, "revision")
        self._revision = Revision.after(self._previous)
        self._numbers = Numbers(db)
        self._postings = PostingsWriter(db, invert)
        self._arrivals: list[tuple[int, int, Copy]] = []
        """The number, key and copy of ids that the index had never heard of, until their rows are written."""
        self._touched: set[int] = set()
        self._stored: set[int] = set()
        """Touched entries that were stored as they came, and have had no other copy since."""
        self._changed = False

    def run(self, listing: stamps.Listing) -> None:
        self._read_files(listing)
        self._read_archive()
        self._store_arrivals()
        self._postings.finish()
        total = len(self._touched)
        update_entries(
            self._db,
            sorted(self._touched),
            self._numbers,
            self._revision.serial,
            lambda done: self._progress(len(self._stored) + done, total),
            self._stored,
        )
        if total:
            self._progress(total, total)
        if self._changed or self._previous is None:
            set_meta(self._db, "revision", str(self._revision))

    def _read_files(self, listing: stamps.Listing) -> None:
        # The listing may be older than what another process has stored since. It only says where to look:
        # the text stored for each name is what a read finds now, and a stamp that is too old only costs another read.
        before = stored_stamps(self._db)
        now = dict(zip(listing.names, listing.stamps, strict=True))
        doubtful = [name for name, stamp in now.items() if before.get(name) != stamp]
        doubtful += before.keys() - now.keys()
        # By the day in the name, so that rows go into the index near their neighbours.
        doubtful.sort(key=lambda name: name.partition("-")[2])
        doubtful = [name for name in doubtful if not entry_file.is_ignored(name)]
        for done in range(0, len(doubtful), _AT_ONCE):
            self._progress(done, len(doubtful))
            self._read_some(doubtful[done : done + _AT_ONCE], before, now, listable=not listing.trouble)
        names, packed = stamps.Listing(list(now), array("q", now.values())).packed()
        set_meta(self._db, "names", names)
        set_meta(self._db, "stamps", packed)
        set_meta(self._db, "folder", str(listing.folder_stamp))
        set_meta(self._db, "trouble", listing.trouble or "")
        self._replace(
            _FOLDER, None, [_unreadable(JOURNAL_PATH, listing.trouble)] if listing.trouble else [], known=True
        )

    def _read_some(self, names: list[str], known: Container[str], now: dict[str, int], *, listable: bool) -> None:
        """Store what these files hold, and correct their stamps in `now`."""
        read_at = time.time_ns()
        folder = os.fspath(self._folder.journal)
        readings = [entry_file.read(folder, name) if listable else None for name in names]
        for name, reading in zip(names, readings, strict=True):
            if reading is None:
                self._replace(os.fsencode(name), None, [], known=name in known)
                now.pop(name, None)
                continue
            self._replace(os.fsencode(name), reading.record, reading.problems, known=name in known)
            if name not in now or not reading.status or not stamps.is_at_rest(reading.status, read_at):
                now[name] = stamps.UNSURE
        self._store_arrivals()

    def _replace(self, name: bytes, record: Record | None, problems: list[Problem], *, known: bool) -> None:
        records = [record] if record else []
        if known:
            stored = self._db.execute(
                "SELECT record FROM copies WHERE name = ?1 UNION ALL SELECT problem FROM problems WHERE name = ?1",
                (name,),
            )
            if sorted(text for (text,) in stored) == sorted(json.dumps(item) for item in (*records, *problems)):
                return
            self._forget("name = ?", name)
        self._store(name, None, records, problems)

    def _forget(self, where: str, value: bytes | int) -> None:
        # Copies are only marked here, because their text is needed to take it out of the postings.
        gone = self._db.execute(f"SELECT number FROM copies WHERE {where}", (value,)).fetchall()
        self._db.execute(f"UPDATE copies SET gone = 1 WHERE {where}", (value,))
        for (number,) in gone:
            self._touched.add(number)
            self._stored.discard(number)
        mended = self._db.execute(f"DELETE FROM problems WHERE {where}", (value,)).rowcount
        self._changed |= bool(gone or mended)

    def _store(self, name: bytes | None, line: int | None, records: Iterable[Record], problems: list[Problem]) -> None:
        for record in records:
            is_unheard_of = record.id not in self._numbers
            number = self._numbers[record.id]
            sql = "INSERT INTO copies (number, name, line, record) VALUES (?, ?, ?, ?)"
            key = self._db.execute(sql, (number, name, line, json.dumps(record))).lastrowid or 0
            if is_unheard_of and number in self._numbers.without_row:
                self._arrivals.append((number, key, Copy(record, stored_name(name), line)))
                self._stored.add(number)
            else:
                self._stored.discard(number)
            self._touched.add(number)
            self._changed = True
        for problem in problems:
            self._db.execute("INSERT INTO problems VALUES (?, ?, NULL, ?)", (name, line, json.dumps(problem)))
            self._changed = True

    def _store_arrivals(self) -> None:
        store_new_entries(self._db, self._arrivals, self._revision.serial, self._numbers, self._postings)
        self._arrivals.clear()

    def _read_archive(self) -> None:
        mark = archive_mark(self._db)
        read_at = time.time_ns()
        if mark.stamp == (stamp := stamps.stamp_of(self._folder.archive)):
            return
        try:
            with disk.open_file(self._folder.archive) as file:
                status = os.fstat(file.fileno())
                mark = self._read_lines(archive.by_line(file), mark, status.st_size)
                mark = mark._replace(stamp=stamp if stamps.is_at_rest(status, read_at) else stamps.UNSURE)
        except OSError as error:
            self._forget("name IS NULL AND line > ?", -1)
            if isinstance(error, FileNotFoundError | NotADirectoryError):
                mark = ArchiveMark()
            else:
                self._store(None, 0, [], [_unreadable(ARCHIVE_PATH, disk.cause(error))])
                mark = ArchiveMark(stamp)
        set_meta(self._db, "archive", json.dumps(mark))

    def _read_lines(self, file: BinaryIO, mark: ArchiveMark, length: int) -> ArchiveMark:
        from hashlib import sha256

        digest, left = sha256(), mark.size
        while chunk := file.read(min(left, 1 << 20)):
            digest.update(chunk)
            left -= len(chunk)
        if digest.hexdigest() != mark.digest:
            digest, mark = sha256(), ArchiveMark()
            file.seek(0)
        self._forget("name IS NULL AND line > ?", mark.lines or -1)
        size, lines = mark.size, mark.lines
        for line in archive.lines(file, mark.lines + 1):
            if not line.number % _AT_ONCE:
                self._store_arrivals()
                self._progress(size, max(size, length))
            self._store(None, line.number, (entry.record for entry in line.entries), line.problems)
            if line.data.endswith(b"\n") and line.number == lines + 1:
                digest.update(line.data)
                size, lines = size + len(line.data), line.number
        return ArchiveMark(stamps.UNSURE, size, lines, digest.hexdigest())


def _unreadable(path: str, cause: str) -> Problem:
    return Problem("error", UNREADABLE, path, f"not read: {cause}", fix="put a readable one in its place")
