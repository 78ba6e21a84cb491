"""Bringing the index into line with the files, reading only what has changed."""

from __future__ import annotations

import json
import os
import time
from array import array
from collections.abc import Callable, Iterable
from hashlib import sha256
from sqlite3 import Connection
from typing import BinaryIO

from arx_engine.cache import stamps
from arx_engine.cache.postings import PostingsWriter
from arx_engine.cache.tables import ArchiveMark, Token, archive_mark, get_meta, pack_head, set_meta, stored_stamps
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, UNREADABLE, Problem
from arx_engine.record import Record
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder

# The name under which a problem with the journal folder itself is kept; no file can have it.
_FOLDER = "/"
# Each step is taken for many files in a row, which is a third quicker than all steps for each in turn.
_AT_ONCE = 250


class Sync:
    """One update, inside one write transaction."""

    def __init__(self, db: Connection, folder: Folder, progress: Callable[[int, int], None] | None) -> None:
        self._db = db
        self._folder = folder
        self._progress = progress or (lambda done, total: None)
        self._postings = PostingsWriter(db)
        self._stored = 0
        self._released: set[int] = set()
        """The numbers of texts that have lost a copy, perhaps their last."""
        self._changed = False

    def run(self, listing: stamps.Listing) -> None:
        self._read_files(listing)
        self._read_archive()
        self._drop_unused_texts()
        self._postings.finish()
        if self._stored:
            self._progress(self._stored, self._stored)
        before = get_meta(self._db, "token")
        if self._changed or not before:
            build = Token.parse(before).build if before else os.urandom(6).hex()
            (last_number,) = self._db.execute("SELECT ifnull(max(number), 0) FROM texts").fetchone()
            set_meta(self._db, "token", str(Token(build, last_number, os.urandom(6).hex())))

    def _read_files(self, listing: stamps.Listing) -> None:
        # The listing may be older than what another process has stored since. It only says where to look:
        # the text stored for each name is what a read finds now, and a stamp that is too old only costs another read.
        before = stored_stamps(self._db)
        now = dict(zip(listing.names, listing.stamps, strict=True))
        changed = [name for name, stamp in now.items() if before.get(name) != stamp]
        changed += before.keys() - now.keys()
        changed = [name for name in changed if not entry_file.is_ignored(name)]
        # By the day in the name, so that a snapshot finds the rows nearly in order.
        changed.sort(key=lambda name: name.partition("-")[2])
        for done in range(0, len(changed), _AT_ONCE):
            self._progress(done, len(changed))
            self._read_some(changed[done : done + _AT_ONCE], now, listable=not listing.trouble)
        names, packed = stamps.Listing(list(now), array("q", now.values())).packed()
        set_meta(self._db, "names", names)
        set_meta(self._db, "stamps", packed)
        set_meta(self._db, "folder", str(listing.folder_stamp))
        set_meta(self._db, "trouble", listing.trouble or "")
        self._replace_file(_FOLDER, None, [_unreadable(JOURNAL_PATH, listing.trouble)] if listing.trouble else [])

    def _read_some(self, names: list[str], now: dict[str, int], *, listable: bool) -> None:
        """Store what these files hold, and correct their stamps in `now`."""
        read_at = time.time_ns()
        folder = os.fspath(self._folder.journal)
        readings = [entry_file.read(folder, name) if listable else None for name in names]
        for name, reading in zip(names, readings, strict=True):
            if reading is None:
                self._replace_file(name, None, [])
                now.pop(name, None)
                continue
            self._replace_file(name, reading.record, reading.problems)
            if name not in now or not reading.status or not stamps.is_settled(reading.status, read_at):
                now[name] = stamps.UNSURE

    def _replace_file(self, name: str, record: Record | None, problems: list[Problem]) -> None:
        key = os.fsencode(name)
        # A file that is named after its id, as nearly all are, is quicker to load without the name.
        heads = [self._head(record, name=None if name == f"{record.id}.md" else name)] if record else []
        sql = "SELECT head FROM copies WHERE name = ?1 UNION ALL SELECT problem FROM problems WHERE name = ?1"
        stored = {text for (text,) in self._db.execute(sql, (key,))}
        if stored == {*(head for _, head in heads), *map(json.dumps, problems)}:
            return
        if stored:
            self._forget("name = ?", key)
        self._store(key, None, heads, problems)

    def _head(self, record: Record, name: str | None = None, line: int | None = None) -> tuple[int, str]:
        """Store a record's text, unless it is there. Return its number, and the JSON for its copy in this place."""
        identity = record.text_key, sha256(record.content().encode()).digest()[:12]
        row = self._db.execute("SELECT number FROM texts WHERE text_key = ? AND checksum = ?", identity).fetchone()
        if row:
            number = row[0]
        else:
            texts = record.title, record.scope or "", record.body
            inserted = self._db.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?)", (*identity, *texts))
            number = inserted.lastrowid or 0
            self._postings.add(number, *texts)
        return number, pack_head(record, number, name, line)

    def _store(
        self, name: bytes | None, line: int | None, heads: Iterable[tuple[int, str]], problems: list[Problem]
    ) -> None:
        for number, head in heads:
            self._db.execute("INSERT INTO copies VALUES (?, ?, ?, ?)", (name, line, number, head))
            self._stored += 1
            self._changed = True
        for problem in problems:
            self._db.execute("INSERT INTO problems VALUES (?, ?, ?)", (name, line, json.dumps(problem)))
            self._changed = True

    def _forget(self, where: str, value: bytes | int) -> None:
        self._released.update(
            number for (number,) in self._db.execute(f"SELECT number FROM copies WHERE {where}", (value,))
        )
        for table in ("copies", "problems"):
            self._changed |= self._db.execute(f"DELETE FROM {table} WHERE {where}", (value,)).rowcount > 0

    def _drop_unused_texts(self) -> None:
        sql = "SELECT title, scope, body FROM texts LEFT JOIN copies USING (number) WHERE number = ? AND head IS NULL"
        for number in sorted(self._released):
            if texts := self._db.execute(sql, (number,)).fetchone():
                self._postings.remove(number, *texts)
                self._db.execute("DELETE FROM texts WHERE number = ?", (number,))

    def _read_archive(self) -> None:
        mark = archive_mark(self._db)
        read_at = time.time_ns()
        if mark.stamp == (stamp := stamps.stamp_of(self._folder.archive)):
            return
        try:
            with disk.open_file(self._folder.archive) as file:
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
        set_meta(self._db, "archive", json.dumps(mark))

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


def _unreadable(path: str, cause: str) -> Problem:
    return Problem("error", UNREADABLE, path, f"not read: {cause}", fix="put a readable one in its place")
