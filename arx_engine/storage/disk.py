"""Reading that never follows a link, and writing that is whole and on disk before it returns."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arx_engine.errors import StorageError

SCRATCH_PREFIX = ".tmp-"

_NOFOLLOW = getattr(os, "O_NOFOLLOW", 0)
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | _NOFOLLOW | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SMALL_FILE_BYTES = 64 * 1024
_LINK = "it is a symbolic link, which arx never follows"


class TooLargeError(OSError):
    pass


def cause(error: OSError) -> str:
    return error.strerror or str(error)


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    """Turn the system's errors into one that says what could not be done, and why."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot {action}: {cause(error)}") from error


def refuse_link(path: Path | str) -> None:
    if os.path.islink(path):
        raise OSError(errno.ELOOP, _LINK)


def _open(path: Path | str) -> tuple[int, os.stat_result]:
    if not _NOFOLLOW:
        refuse_link(path)
    try:
        descriptor = os.open(path, _READ)
    except OSError:
        refuse_link(path)
        raise
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        kind = "a folder, which arx does not look into" if stat.S_ISDIR(status.st_mode) else "not a regular file"
        raise OSError(errno.EINVAL, f"it is {kind}")
    return descriptor, status


def open_file(path: Path) -> BinaryIO:
    return os.fdopen(_open(path)[0], "rb")


def read_file(path: Path | str, limit: int) -> tuple[bytes, os.stat_result]:
    """Return a regular file's bytes, and its status from before they were read."""
    descriptor, status = _open(path)
    try:
        data = b""
        if status.st_size <= limit:
            data = os.read(descriptor, status.st_size + 1)
            # Any other length means that the file is changing, or that the read was cut short.
            while status.st_size != len(data) <= limit and (more := os.read(descriptor, 1 << 16)):
                data += more
        if max(status.st_size, len(data)) > limit:
            raise TooLargeError(errno.EFBIG, f"it is over the limit of {limit // 1024} KiB")
        return data, status
    finally:
        os.close(descriptor)


def small_file(path: Path) -> bytes | None:
    """Return the bytes of a small file, or None if it is missing or cannot be read."""
    try:
        return read_file(path, _SMALL_FILE_BYTES)[0]
    except OSError:
        return None


def write_disposable(path: Path, data: bytes) -> None:
    """Write a file of the cache, never through a link. A crash may leave it torn."""
    path.unlink(missing_ok=True)
    with path.open("xb") as file:
        file.write(data)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There fsync leaves the bytes in the drive's own cache. Network folders do not offer more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Make a folder's list of names durable, where the system offers that (Windows does not)."""
    if not hasattr(os, "O_DIRECTORY"):
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _sync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    refuse_link(folder)
    if not folder.is_dir():
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


@contextmanager
def staged(scratch: Path, chunks: Iterable[bytes]) -> Iterator[Path]:
    """Write and sync a temporary file in the folder `scratch`, and remove it afterwards unless it was moved."""
    path = scratch / f"{SCRATCH_PREFIX}{os.urandom(8).hex()}"
    try:
        with path.open("xb") as file:
            file.writelines(chunks)
            file.flush()
            _sync(file.fileno())
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def create(path: Path, data: bytes, scratch: Path) -> None:
    """Make a new file appear whole or not at all. Raises FileExistsError rather than overwrite."""
    with staged(scratch, [data]) as temporary:
        try:
            os.link(temporary, path)
        except OSError:
            # Some file systems have no hard links. There the writers' lock keeps the name free.
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, "the file exists") from None
            os.rename(temporary, path)
    try:
        sync_folder(path.parent)
    except OSError:
        # The caller will report a failure, and a retry must not find a first copy.
        with suppress(OSError):
            path.unlink()
        raise


def move_over(temporary: Path, path: Path) -> None:
    """Put a staged file in the place of `path`, with its permissions."""
    refuse_link(path)
    with suppress(FileNotFoundError):
        os.chmod(temporary, stat.S_IMODE(path.stat().st_mode))
    for tries_left in range(20, -1, -1):
        try:
            os.replace(temporary, path)
            break
        except PermissionError:
            # Windows refuses for as long as a reader has the file open.
            if os.name != "nt" or not tries_left:
                raise
            time.sleep(0.1)
    sync_folder(path.parent)


def write_file(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """Replace or create a file, whole or not at all, keeping its permissions. Refuses a symbolic link."""
    with staged(scratch or path.parent, [data]) as temporary:
        move_over(temporary, path)


def state_folder() -> Path:
    """Return a folder of the user's own, outside any project."""
    from platformdirs import user_state_path

    chosen = os.environ.get("XDG_STATE_HOME")
    return Path(chosen) / "arx" if chosen else user_state_path("arx", appauthor=False)


def drafts_folder() -> Path:
    """Return where to keep a draft, so that it is never committed."""
    return state_folder() / "drafts"
