"""Telling whether a file has changed without reading it.

Every stamp comes from `lstat`: on Windows, `fstat` gives another ctime for the same file.
"""

import os
import time
from array import array
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.storage.disk import refuse_link

UNSURE = 0
"""Stored for a file that must be read again next time. No real stamp equals it."""
ABSENT = 1

_REAL = 0b10  # Set in every real stamp, which keeps it apart from those two.
_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_100_000_000


class Listing(NamedTuple):
    """Every name in `journal/`, in the system's order, and its stamp."""

    names: list[str]
    stamps: array  # type: ignore[type-arg]  # It takes no argument before Python 3.12.
    trouble: str | None = None
    """Why the folder could not be listed."""
    folder_stamp: int = UNSURE

    def packed(self) -> tuple[bytes, bytes]:
        return os.fsencode("/".join(self.names)), self.stamps.tobytes()


def unpack(names: bytes | None, stamps: bytes | None) -> dict[str, int]:
    return dict(zip(os.fsdecode(names).split("/"), array("q", stamps), strict=True)) if names and stamps else {}


def stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) | _REAL


def stamp_of(path: Path | str) -> int:
    try:
        return stamp(os.lstat(path))
    except OSError:
        return ABSENT


def is_settled(status: os.stat_result, read_at: int) -> bool:
    """Tell whether a file's stamp will show its next change, given the time at which we began to read it.

    A file changed within one tick of the file system's clock could change again and keep its stamp.
    """
    tick = _FINE_TICK_NS if status.st_ctime_ns % 10**9 else _COARSE_TICK_NS
    latest = time.time_ns() + tick
    return not (read_at - tick < status.st_ctime_ns < latest or read_at - tick < status.st_mtime_ns < latest)


def scan(folder: Path) -> Listing:
    return _stamped(folder, _names(folder))


def stamp_of_all(folder: Path) -> int:
    """Return one stamp for all the files in a small folder."""
    read_at = time.time_ns()
    try:
        statuses = [folder.lstat()]
        statuses += [] if folder.is_symlink() else [os.lstat(folder / name) for name in sorted(os.listdir(folder))]
    except OSError:
        return stamp_of(folder)
    is_sure = all(is_settled(status, read_at) for status in statuses)
    return hash(tuple(map(stamp, statuses))) | _REAL if is_sure else UNSURE


def rescan(folder: Path, known: Mapping[str, int], suspects: Container[str]) -> Listing:
    """List the folder again, and reuse the `known` stamp of each file that is not among the `suspects`."""
    listing = _names(folder)
    for name in listing.names:
        stored = known.get(name, UNSURE)
        listing.stamps.append(stamp_of(folder / name) if stored == UNSURE or name in suspects else stored)
    return listing


def _names(folder: Path) -> Listing:
    """List the folder, without stamps yet."""
    read_at = time.time_ns()
    folder_stamp = ABSENT
    try:
        status = folder.lstat()
        folder_stamp = stamp(status) if is_settled(status, read_at) else UNSURE
        refuse_link(folder)
        return Listing(os.listdir(folder), array("q"), None, folder_stamp)
    except FileNotFoundError:
        return Listing([], array("q"), None, ABSENT)
    except OSError as error:
        return Listing([], array("q"), error.strerror, folder_stamp)


def _stamped(folder: Path, listing: Listing) -> Listing:
    if listing.names and os.stat in os.supports_dir_fd:
        # Every command pays for this loop, so `stamp` is written out in it, and no path is walked twice.
        with suppress(OSError):
            descriptor, lstat = os.open(folder, os.O_RDONLY), os.lstat
            try:
                found = (lstat(name, dir_fd=descriptor) for name in listing.names)
                stamps = (hash((s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)) | _REAL for s in found)
                return listing._replace(stamps=array("q", stamps))
            finally:
                os.close(descriptor)
    return listing._replace(stamps=array("q", (stamp_of(f"{folder}{os.sep}{name}") for name in listing.names)))
