"""Bringing the index into line with the files, reading only what has changed."""

from __future__ import annotations

import json
import os
import time
from array import array
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from itertools import filterfalse
from sqlite3 import Connection
from typing import BinaryIO

from arx_engine.cache import stamps
from arx_engine.cache.postings import PostingsWriter
from arx_engine.cache.tables import ArchiveMark, Marks, Token, get_meta, pack_head, set_meta
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, UNREADABLE, Problem
from arx_engine.record import Record
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder

_Head = tuple[str, int, str]
"""The name of a copy's journal if that is an included one, the number of its text, and its JSON."""

# The names under which a problem with the journal folder itself, and all included copies, are kept. No file has them.
_FOLDER = "/"
_INCLUDED = "/included"
# Each step is taken for many files in a row, which is a third quicker than all steps for each in turn.
_AT_ONCE = 250


class Sync:
    """One update, inside one write transaction."""

    def __init__(self, db: Connection, progress: Callable[[int, int], None] | None) -> None:
        self._db = db
        self._progress = progress or (lambda done, total: None)
        self._postings = PostingsWriter(db)
        self._stored = 0
        self._released: set[int] = set()
        """The numbers of texts that have lost a copy, perhaps their last."""
        self._changed = False
        self._place = b""
        """That of the journal that is being read."""
        self._files_done = self._files_to_do = 0

    def run(self, folders: Mapping[str, Folder], listings: Mapping[str, stamps.Listing]) -> None:
        """Take in the journals in these folders, which come by their places."""
        marks = {place: Marks.of(self._db, place) for place in folders}
        changed = {place: _changed_names(marks[place], listings[place]) for place in folders}
        self._files_to_do = sum(map(len, changed.values()))
        for place, folder in folders.items():
            self._place, listing, old = os.fsencode(place), listings[place], marks[place]
            names, packed = self._read_files(folder, listing, changed[place])
            included = self._read_included(folder, old.included_stamp)
            archive = json.dumps(self._read_archive(folder, old.archive_mark()))
            Marks(names, packed, listing.trouble, listing.folder_stamp, included, archive).store(self._db, place)
        self._drop_unused_texts()
        self._postings.finish()
        if self._stored:
            self._progress(self._stored, self._stored)
        before = get_meta(self._db, "token")
        if self._changed or not before:
            build = Token.parse(before).build if before else os.urandom(6).hex()
            (last_number,) = self._db.execute("SELECT ifnull(max(number), 0) FROM texts").fetchone()
            set_meta(self._db, "token", str(Token(build, last_number, os.urandom(6).hex())))

    def _read_files(self, folder: Folder, listing: stamps.Listing, changed: list[str]) -> tuple[bytes, bytes]:
        """Return the names and the stamps to store."""
        now = dict(zip(listing.names, listing.stamps, strict=True))
        for start in range(0, len(changed), _AT_ONCE):
            self._progress(self._files_done + start, self._files_to_do)
            self._read_some(folder, changed[start : start + _AT_ONCE], now, listable=not listing.trouble)
        self._files_done += len(changed)
        self._replace_file(_FOLDER, None, [_unreadable(JOURNAL_PATH, listing.trouble)] if listing.trouble else [])
        return stamps.Listing(list(now), array("q", now.values())).packed()

    def _read_some(self, folder: Folder, names: list[str], now: dict[str, int], *, listable: bool) -> None:
        """Store what these files hold, and correct their stamps in `now`."""
        read_at = time.time_ns()
        journal = os.fspath(folder.journal)
        readings = [entry_file.read(journal, name) if listable else None for name in names]
        for name, reading in zip(names, readings, strict=True):
            if reading is None:
                self._replace_file(name, None, [])
                now.pop(name, None)
                continue
            self._replace_file(name, reading.record, reading.problems)
            if name not in now or not reading.status or not stamps.is_settled(reading.status, read_at):
                now[name] = stamps.UNSURE

    def _replace_file(self, name: str, record: Record | None, problems: list[Problem]) -> None:
        # A file that is named after its id, as nearly all are, is quicker to load without the name.
        heads = [self._head(record, name=None if name == f"{record.id}.md" else name)] if record else []
        self._replace(name, heads, problems)

    def _read_included(self, folder: Folder, known_stamp: int) -> int:
        """Read all the included copies if any has changed, which is seldom. Return the stamp to store."""
        stamp = stamps.stamp_of_all(folder.included)
        if known_stamp != stamp or stamp == stamps.UNSURE:
            from arx_engine.storage import included

            heads: list[_Head] = []
            problems: list[Problem] = []
            for file, copy in included.read_all(folder).items():
                heads += (self._head(record, file, included=name) for name, record in copy.records(file[:-3]))
                problems += copy.problems
            self._replace(_INCLUDED, heads, problems)
        return stamp

    def _replace(self, name: str, heads: list[_Head], problems: list[Problem]) -> None:
        key = os.fsencode(name)
        file = "WHERE place = ?1 AND name = ?2"
        sql = f"SELECT head FROM copies {file} UNION ALL SELECT problem FROM problems {file}"
        stored = {text for (text,) in self._db.execute(sql, (self._place, key))}
        if stored == {*(head for _, _, head in heads), *map(json.dumps, problems)}:
            return
        if stored:
            self._forget("name = ?", key)
        self._store(key, None, heads, problems)

    def _head(self, record: Record, name: str | None = None, line: int | None = None, included: str = "") -> _Head:
        """Store a record's text, unless its journal has it already."""
        checksum = sha256(self._place + f"\0{included}\0{record.content()}".encode()).digest()[:12]
        identity = record.text_key, checksum
        row = self._db.execute("SELECT number FROM texts WHERE text_key = ? AND checksum = ?", identity).fetchone()
        if row:
            number = row[0]
        else:
            texts = record.title, record.scope or "", record.body
            inserted = self._db.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", (*identity, *texts))
            number = inserted.lastrowid or 0
            self._postings.add(number, *texts)
        return included, number, pack_head(record, number, name, line)

    def _store(self, name: bytes | None, line: int | None, heads: Iterable[_Head], problems: list[Problem]) -> None:
        for head in heads:
            self._db.execute("INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?)", (self._place, name, line, *head))
            self._stored += 1
            self._changed = True
        for problem in problems:
            self._db.execute("INSERT INTO problems VALUES (?, ?, ?, ?)", (self._place, name, line, json.dumps(problem)))
            self._changed = True

    def _forget(self, where: str, value: bytes | int) -> None:
        where, values = f"WHERE place = ? AND {where}", (self._place, value)
        self._released.update(number for (number,) in self._db.execute(f"SELECT number FROM copies {where}", values))
        for table in ("copies", "problems"):
            self._changed |= self._db.execute(f"DELETE FROM {table} {where}", values).rowcount > 0

    def _drop_unused_texts(self) -> None:
        sql = "SELECT title, scope, body FROM texts LEFT JOIN copies USING (number) WHERE number = ? AND head IS NULL"
        for number in sorted(self._released):
            if texts := self._db.execute(sql, (number,)).fetchone():
                self._postings.remove(number, *texts)
                self._db.execute("DELETE FROM texts WHERE number = ?", (number,))

    def _read_archive(self, folder: Folder, mark: ArchiveMark) -> ArchiveMark:
        read_at = time.time_ns()
        if mark.stamp == (stamp := stamps.stamp_of(folder.archive)):
            return mark
        try:
            with disk.open_file(folder.archive) as file:
                status = os.fstat(file.fileno())
                mark = self._read_lines(archive.by_line(file), mark, status.st_size)
                mark = mark._replace(stamp=stamp if stamps.is_settled(status, read_at) else stamps.UNSURE)
        except OSError as error:
            self._forget("name IS NULL AND line > ?", -1)
            if isinstance(error, FileNotFoundError | NotADirectoryError):
                mark = ArchiveMark()
            else:
                self._store(None, 0, [], [_unreadable(ARCHIVE_PATH, disk.cause(error))])
                mark = ArchiveMark(stamp)
        return mark

    def _read_lines(self, file: BinaryIO, mark: ArchiveMark, length: int) -> ArchiveMark:
        """Read on from the mark, if all before it is as it was; else from the start."""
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
                self._progress(size, max(size, length))
            heads = [self._head(archived.record, line=line.number) for archived in line.entries]
            self._store(None, line.number, heads, line.problems)
            if line.data.endswith(b"\n") and line.number == lines + 1:
                digest.update(line.data)
                size, lines = size + len(line.data), line.number
        return ArchiveMark(stamps.UNSURE, size, lines, digest.hexdigest())


def _changed_names(marks: Marks, listing: stamps.Listing) -> list[str]:
    # The listing may be older than what another process has stored since. It only says where to look:
    # the text stored for each name is what a read finds now, and a stamp that is too old only costs another read.
    before = marks.file_stamps()
    changed = [name for name, stamp in zip(listing.names, listing.stamps, strict=True) if before.get(name) != stamp]
    changed += before.keys() - listing.names
    # By the day in the name, so that a snapshot finds the rows nearly in order.
    return sorted(filterfalse(entry_file.is_ignored, changed), key=lambda name: name.partition("-")[2])


def _unreadable(path: str, cause: str) -> Problem:
    return Problem("error", UNREADABLE, path, f"not read: {cause}", fix="put a readable one in its place")
