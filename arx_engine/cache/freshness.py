"""Whether the index still agrees with the files, judged by their stamps alone."""

import json
from sqlite3 import Connection, DatabaseError
from typing import NamedTuple

from arx_engine.cache import stamps
from arx_engine.cache.schema import TEXT_COLUMNS, get_meta
from arx_engine.storage.folder import Folder

# Entries' numbers depend on the order in which they came, so these go by id.
_CONTENTS = (
    "SELECT id, moment, type, split, archived, actor, scope, scope_key, hex, status, source, label, title,"
    f" {TEXT_COLUMNS}, reading, record FROM entries JOIN copies USING (copy)",
    "SELECT o.id, n.id, kind FROM links JOIN entries o ON o.number = old JOIN entries n ON n.number = new",
    "SELECT problem FROM problems",
)


class ArchiveMark(NamedTuple):
    """How much of the archive has been read: whole lines only, so that a torn last line is read again."""

    stamp: int = stamps.ABSENT
    size: int = 0
    lines: int = 0
    digest: str = ""


def archive_mark(db: Connection) -> ArchiveMark:
    return ArchiveMark(*json.loads(get_meta(db, "archive") or "[]"))


def is_current(db: Connection, folder: Folder, listing: stamps.Listing) -> bool:
    # The archive is looked at after the files, since compaction writes a line before it deletes a file.
    return (
        (get_meta(db, "names"), get_meta(db, "stamps")) == listing.packed()
        and get_meta(db, "trouble") == (listing.trouble or "")
        and get_meta(db, "folder") == str(listing.folder_stamp)
        and archive_mark(db).stamp == stamps.stamp_of(folder.archive)
    )


def has_the_same_files(db: Connection, folder: Folder) -> bool:
    """Whether no file has come or gone, and the archive is as it was. A file may still have been edited."""
    same_names = get_meta(db, "folder") == str(stamps.stamp_of(folder.journal))
    return same_names and archive_mark(db).stamp == stamps.stamp_of(folder.archive)


def stored_stamps(db: Connection) -> dict[str, int]:
    return stamps.unpack(get_meta(db, "names"), get_meta(db, "stamps"))


def fingerprint(db: Connection) -> tuple[object, object]:
    """Which files were indexed, and what was made of them. Two sound indexes of the same files agree on both."""
    files = stored_stamps(db), archive_mark(db)
    try:
        sums = [sum(hash(repr(row)) for row in db.execute(query)) for query in _CONTENTS]
        return files, (sums, db.execute("PRAGMA integrity_check").fetchall())
    except DatabaseError:
        return files, None
