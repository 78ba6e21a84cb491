"""Opens the journal and reads its first rows in a thread. It does not import Textual, which can load meanwhile."""

from __future__ import annotations

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arx_engine import ArxError, Journal, Results, TooOldError

PAGE = 100
"""How many rows the list asks for at a time."""

_MIN_FILES_FOR_PROGRESS = 1000


def rows_of(journal: Journal, query: str, **page: Any) -> Results:
    """Search as the list does: a tombstone is no row of its own."""
    return journal.search(query, snippets=False, fold_tombstones=True, **page)


class Loader:
    def __init__(
        self, root: Path, actor: str = "human", clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        # Reads never scan the files: `WatchedJournal.poll` does that for all of them.
        self.journal = Journal.open(
            root, actor=actor, clock=clock, watch=True, auto_refresh=False, progress=self._on_progress
        )
        self.progress: float | None = None
        """How far a long indexing run has got, from 0 to 1. Its thread sets this."""
        self.first_rows: tuple[str, Results] | None = None
        """The cache's token and the rows, once they have been read."""
        self.fatal_error: TooOldError | None = None
        """Why the journal can never be read on this system."""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read_first_rows, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def close(self) -> None:
        self._closing.set()
        self.wait()
        self.journal.close()

    def _read_first_rows(self) -> None:
        try:
            token = self.journal.refresh(quick=True)
            self.first_rows = token, rows_of(self.journal, "", limit=PAGE)
        except TooOldError as error:
            self.fatal_error = error
        except ArxError:
            pass  # The first poll comes a moment later. It finds any file edited in place, and reports any error.

    def stop_if_closing(self) -> None:
        """End a long job from within its thread."""
        if self._closing.is_set():
            raise ArxError("the browser is closing")

    def _on_progress(self, done: int, total: int) -> None:
        self.stop_if_closing()
        self.progress = done / total if done < total > _MIN_FILES_FOR_PROGRESS else None
