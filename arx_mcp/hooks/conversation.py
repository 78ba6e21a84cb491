"""What a conversation has been told already. Each hook is a new process, so this is kept in the user's cache."""

from __future__ import annotations

import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_KEPT_SECONDS = 30 * 24 * 3600


def cache_file(key: str) -> Path:
    # Importing platformdirs would take a tenth of a hook's time.
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(cache, "arx", "hooks", digest(key))


def digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def delete_old_files() -> None:
    with suppress(OSError):
        for file in list(os.scandir(cache_file("").parent)):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(file)


class Conversation:
    """One without a name, or without a cache that can be written, remembers nothing and is told things again."""

    def __init__(self, name: str | None) -> None:
        self._file = cache_file(name) if name else Path(os.devnull)
        self._writer = os.urandom(8).hex()

    def forget(self) -> None:
        with suppress(OSError):
            self._file.write_bytes(b"")

    def told(self, topic: Path | str) -> set[str]:
        """What other hooks have said on that project or topic, or were the first to claim."""
        writers: dict[str, str] = {}
        with suppress(OSError):
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    writer, about, items = json.loads(line)
                    if about == str(topic):
                        writers = dict.fromkeys(items, writer) | writers
        return {item for item, writer in writers.items() if writer != self._writer}

    def claim(self, topic: Path | str, items: Iterable[str]) -> bool:
        """Note that these are being said. False if another hook got to one first: clients run them side by side."""
        claimed = list(items)
        line = json.dumps([self._writer, str(topic), claimed]) + "\n"
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as file:
                file.write(line.encode())
        return self.told(topic).isdisjoint(claimed)
