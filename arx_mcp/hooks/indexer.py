"""Open a journal without keeping the client waiting: if indexing would take long, a background process does it."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from arx_engine import ArxError, Journal
from arx_mcp.hooks.event import cache_file

# These two are CPU time, so that a busy machine does not make a small journal look large.
_LONGEST_SECONDS = 0.8
_SAMPLE_SECONDS = 0.05
_WAIT_SECONDS = 2
# An older marker is assumed to be left from a process that was killed.
_MARKER_SECONDS = 120


class StillIndexingError(ArxError):
    def __init__(self) -> None:
        super().__init__("the journal is being indexed, which takes a moment")


def open_indexed(project: Path) -> Journal:
    """Open the journal with its index current. Raise StillIndexingError, or the error that made indexing fail."""
    failure = None
    marker = _marker(project)
    with suppress(OSError):
        if abs(time.time() - marker.stat().st_mtime) < _MARKER_SECONDS:
            failure = marker.read_text(encoding="utf-8")
            if not failure:
                raise StillIndexingError

    def give_up() -> NoReturn:
        if failure:
            raise ArxError(failure)
        _index_in_background(project)
        raise StillIndexingError

    return _open_quickly(project, give_up)


def _open_quickly(project: Path, give_up: Callable[[], NoReturn]) -> Journal:
    """A later question may bring in a nested journal, whose indexing is given up in the same way."""
    pace = _Pace(give_up)
    journal = Journal.open(project, auto_refresh=False, progress=pace.check, meaning=False, nested=False)
    errors: list[Exception] = []

    def refresh() -> None:
        try:
            journal.refresh()
        except Exception as error:
            errors.append(error)

    # In a thread, because it may be waiting for another process that is indexing.
    thread = threading.Thread(target=refresh, daemon=True)
    thread.start()
    thread.join(_WAIT_SECONDS)
    if pace.began:
        thread.join(_WAIT_SECONDS)
    if thread.is_alive():
        give_up()
    if errors:
        raise errors[0]
    return journal


class _Pace:
    """Stops indexing as soon as it is clear that the rest would take too long."""

    def __init__(self, give_up: Callable[[], NoReturn]) -> None:
        self._give_up = give_up
        self.began = False
        self._first: tuple[float, int] | None = None

    def check(self, done: int, total: int) -> None:
        self.began = True
        self._first = self._first if done else None
        if not done:
            return
        # The first files also pay for loading the decoder, and so say little of the pace.
        self._first = self._first or (time.process_time(), done)
        first_time, first_done = self._first
        seconds = time.process_time() - first_time
        files = done - first_done
        if seconds <= _SAMPLE_SECONDS or files <= 0:
            return
        if seconds / files * (total - done) > _LONGEST_SECONDS:
            self._give_up()


def _marker(project: Path) -> Path:
    """Return the file that is empty while a process indexes the project, and holds the cause if that failed."""
    return cache_file(f"indexing {project}")


def _index_in_background(project: Path) -> None:
    from subprocess import DEVNULL, Popen  # Slow to import, and rarely needed.

    with suppress(OSError):
        _marker(project).parent.mkdir(parents=True, exist_ok=True)
        _marker(project).write_bytes(b"")
    # Without -P, Python would import from the working directory, which may be a stranger's repository.
    command = [sys.executable, "-P", "-m", __name__, str(project)]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _index(project: Path) -> None:
    def give_up() -> NoReturn:
        raise StillIndexingError

    try:
        for nested in (False, True):
            with Journal.open(project, meaning=False, nested=nested) as journal:
                journal.refresh()
        # An index that could not be saved has to be built all over again.
        with Journal.open(project, progress=_Pace(give_up).check, meaning=False, nested=False) as journal:
            journal.refresh()
    except StillIndexingError:
        failure = f"its index cannot be saved in {project / '.arx/.cache'}, and it is too large to read at every hook"
    except Exception as error:
        failure = str(error) or repr(error)
    else:
        _marker(project).unlink(missing_ok=True)
        return
    _marker(project).write_text(failure, encoding="utf-8", errors="replace")


if __name__ == "__main__":
    _index(Path(sys.argv[1]))
