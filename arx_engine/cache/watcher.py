"""Hearing of edits in place, which leave the folder's own stamp as it was."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from arx_engine.cache import stamps

# Without a working watcher, the files are scanned this often instead.
_POLL_SECONDS = 0.4
# On a network folder a watch can begin well and then stay silent.
RESCAN_SECONDS = 30.0
# In a flood of events the system may drop some.
_MOST_NAMES = 1000


class Watcher:
    def __init__(self, folders: Callable[[], Iterable[Path]]) -> None:
        self._folders = folders
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._listening = False
        self._asked_at = 0.0
        self._hearing = threading.Lock()
        self._heard: set[str] | None = None

    def changed_names(self) -> set[str] | None:
        """Return the names of the files that changed since the last call, or None if any may have."""
        if self._thread is None:
            self._thread = threading.Thread(target=self._listen, name="arx-watcher", daemon=True)
            self._thread.start()
            # The interpreter aborts if it exits while this thread is in native code.
            atexit.register(self.close)
        if not self._listening and time.monotonic() - self._asked_at >= _POLL_SECONDS:
            self._asked_at = time.monotonic()
            self._hear(None)
        with self._hearing:
            heard, self._heard = self._heard, set()
        return heard

    def _hear(self, names: set[str] | None) -> None:
        with self._hearing:
            too_many = names is None or self._heard is None or len(self._heard) + len(names) > _MOST_NAMES
            self._heard = None if too_many else {*(self._heard or ()), *(names or ())}

    def close(self) -> None:
        self._closed.set()
        if self._thread is not None:
            self._thread.join()
            atexit.unregister(self.close)

    def _listen(self) -> None:
        while not self._closed.is_set():
            # There may be no folder yet, or the system may be out of watches.
            with suppress(OSError, RuntimeError):
                self._watch_until_replaced()
            self._listening = False
            self._closed.wait(_POLL_SECONDS)

    def _inodes(self) -> dict[Path, int]:
        return {folder: folder.lstat().st_ino for folder in self._folders() if folder.exists()}

    def _watch_until_replaced(self) -> None:
        from watchfiles import watch

        if not (inodes := self._inodes()):
            return
        last_scan, scanned_at = None, time.monotonic()
        options: dict[str, Any] = {"debounce": 100, "step": 20, "rust_timeout": 100, "yield_on_timeout": True}
        for changes in watch(*inodes, watch_filter=None, recursive=False, stop_event=self._closed, **options):
            paths = [Path(path) for _, path in changes]
            # An edit made before the watch began was heard by nobody.
            self._hear({path.name for path in paths} if self._listening else None)
            self._listening = True
            # A checkout can replace a folder, and the watch stays on the old one.
            if self._inodes() != inodes or not inodes.keys().isdisjoint(paths):
                return
            if time.monotonic() - scanned_at > RESCAN_SECONDS:
                scan = sum(sum(stamps.scan(folder).stamps) for folder in inodes)
                if scan != last_scan:
                    self._hear(None)
                last_scan, scanned_at = scan, time.monotonic()
