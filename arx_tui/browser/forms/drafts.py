"""Keeps a form's text on disk as it is typed, so that it comes back after a closed terminal or a crash."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from arx_engine import drafts_folder


def _prefix(root: Path) -> str:
    return f"form-{crc32(os.fsencode(root.resolve())):08x}"


class DraftFile:
    """Locked while its form is open, so that a second browser leaves it alone."""

    def __init__(self, path: Path) -> None:
        from filelock import FileLock

        self.path = path
        self.content: dict[str, Any] = {}
        self._lock = FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)

    @classmethod
    def new(cls, root: Path) -> DraftFile:
        return cls(drafts_folder() / f"{_prefix(root)}-{time.time_ns()}.json")

    @classmethod
    def find_abandoned(cls, root: Path) -> DraftFile | None:
        """Return the latest of this project's drafts that no open browser holds."""
        for path in sorted(drafts_folder().glob(f"{_prefix(root)}-*.json"), reverse=True):
            draft = cls(path)
            with suppress(OSError, ValueError):
                draft._lock.acquire()
                draft.content = json.loads(path.read_bytes())
                return draft
        return None

    def write(self, content: dict[str, Any]) -> None:
        if content == self.content:
            return
        self.content = content
        # A form must work even where no draft can be kept.
        with suppress(OSError):
            if not self._lock.is_locked:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._lock.acquire()
            # Not `write_file`, which would wait for the disk at each keystroke.
            temporary = self.path.with_suffix(".new")
            temporary.write_text(json.dumps(content, indent=2), encoding="utf-8")
            temporary.replace(self.path)

    def remove(self) -> None:
        self.content = {}
        if self._lock.is_locked:
            with suppress(OSError):
                self.path.unlink(missing_ok=True)
                self.release()
                self.path.with_suffix(".lock").unlink()

    def release(self) -> None:
        self._lock.release()
