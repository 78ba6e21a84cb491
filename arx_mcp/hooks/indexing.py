"""Opening a journal without keeping the client waiting: a long spell of indexing goes to a process of its own."""

from __future__ import annotations

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from arx_engine import ArxError, Journal
from arx_mcp.hooks.conversation import cache_file

# Of processor time, so that a busy machine does not make a small journal look large.
_LONGEST_SECONDS = 0.8
_SAMPLE_SECONDS = 0.05
_PATIENCE_SECONDS = 2
# By then a marker is taken to be left from a process that was killed.
_MARKER_SECONDS = 120


class StillIndexingError(Exception):
    """The journal cannot answer yet."""


def open_indexed(project: Path) -> Journal:
    with suppress(OSError):
        if abs(time.time() - _marker(project).stat().st_mtime) < _MARKER_SECONDS:
            raise StillIndexingError
    pace = _Pace()
    journal = Journal.open(project, auto_refresh=False, progress=pace.check, meaning=False)
    refreshed = threading.Event()

    def refresh() -> None:
        with suppress(StillIndexingError, ArxError):
            journal.refresh()
            refreshed.set()

    # In a thread, because it may be waiting for another process that is indexing.
    thread = threading.Thread(target=refresh, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    if pace.began:
        thread.join(_PATIENCE_SECONDS)
    if not refreshed.is_set():
        _index_in_background(project)
        raise StillIndexingError
    return journal


class _Pace:
    """Stops indexing as soon as it is clear that the rest would take too long."""

    def __init__(self) -> None:
        self.began = False
        self._first: tuple[float, int] | None = None

    def check(self, done: int, total: int) -> None:
        self.began = True
        if not done:
            return
        # The first files also pay for loading the decoder, and so say little of the pace.
        self._first = self._first or (time.process_time(), done)
        spent, since = time.process_time() - self._first[0], done - self._first[1]
        if spent > _SAMPLE_SECONDS and since > 0 and spent * (total - done) / since > _LONGEST_SECONDS:
            raise StillIndexingError


def _marker(project: Path) -> Path:
    return cache_file(f"indexing {project}")


def _index_in_background(project: Path) -> None:
    from subprocess import DEVNULL, Popen

    with suppress(OSError):
        _marker(project).parent.mkdir(parents=True, exist_ok=True)
        _marker(project).touch()
    # Without -P, Python would import from the working directory, which may be a stranger's repository.
    command = [sys.executable, "-P", "-m", __name__, str(project)]
    Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _index(project: Path) -> None:
    try:
        with Journal.open(project, meaning=False) as journal:
            journal.refresh()
    finally:
        _marker(project).unlink(missing_ok=True)


if __name__ == "__main__":
    _index(Path(sys.argv[1]))
