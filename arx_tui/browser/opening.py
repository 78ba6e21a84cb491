"""Opening the journal for the browser. This needs no Textual, so the first rows can be read while that loads."""

from __future__ import annotations

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from arx_engine import ArxError, Journal, Results, TooOldError

PAGE = 100
"""How many rows the list asks for at a time."""

_LEAST_WORK_SHOWN = 1000


class _ClosingError(ArxError):
    pass


class Opening:
    def __init__(
        self, root: Path, actor: str = "human", clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        # Reads never scan the files, which `WatchedJournal.poll` does for all of them.
        self.journal = Journal.open(
            root, actor=actor, clock=clock, watch=True, auto_refresh=False, progress=self._progressed
        )
        self.progress: float | None = None
        """How far a long indexing has got. Set from its thread."""
        self.first_rows: tuple[str, Results] | None = None
        """With their revision, once they have been read."""
        self.refusal: TooOldError | None = None
        """Why the journal can never be read on this system."""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read_first_rows, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self.journal.close()

    def wait(self) -> None:
        self._thread.join()

    def _read_first_rows(self) -> None:
        try:
            self.first_rows = self.journal.refresh(quick=True), self.journal.search("", limit=PAGE, snippets=False)
        except TooOldError as error:
            self.refusal = error
        except ArxError:
            pass  # The first poll comes a moment later. It finds any file edited in place, and reports any error.

    def _progressed(self, done: int, total: int) -> None:
        if self._closing.is_set():
            raise _ClosingError("the browser is closing")
        self.progress = done / total if done < total > _LEAST_WORK_SHOWN else None
