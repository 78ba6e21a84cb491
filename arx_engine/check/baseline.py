"""A work tree as it was when a conversation began.

It holds a checksum for each line of an uncommitted file, and no text, so that it is safe to keep. Taking one reads
no entry, so that it works while the journal is being indexed.
"""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from arx_engine.code.roles import is_instruction_file, is_manifest
from arx_engine.git.objects import reflog_size, stashed
from arx_engine.git.work_tree import head_and_changes

_LARGEST_FILE_BYTES = 1 << 20
_MOST_BYTES = 8 << 20


class Status(NamedTuple):
    """The commit at HEAD, and the files that differ from it."""

    head: str | None
    changed: Sequence[str]

    def inside(self, folder: str) -> "Status":
        """Return the same for a folder of the project, which is empty or ends in `/`."""
        return self._replace(changed=_inside(self.changed, folder))


def _inside(paths: Iterable[str], folder: str) -> list[str]:
    return [path[len(folder) :] for path in paths if path.startswith(folder)]


def take_status(root: Path) -> Status:
    return Status(*head_and_changes(root))


class Baseline(NamedTuple):
    """All plain values, so that it can be kept as JSON."""

    seconds: int
    head: str | None
    lines: dict[str, list[int]]
    """The checksums of each file that differed from `head`. A deleted file has none."""
    unread: list[str]
    """Other such files, which were too large or too many. Nothing is ever said of them."""
    stashed: list[str]
    """The commits of the newest stash."""
    reflog_bytes: int = 0

    def inside(self, folder: str) -> "Baseline":
        lines = {path: self.lines[folder + path] for path in _inside(self.lines, folder)}
        return self._replace(lines=lines, unread=_inside(self.unread, folder))

    def may_have_decided(self, now: Status) -> bool:
        """Tell whether the work since could hold a suggestion. Most is spared loading the code that finds them."""
        return now.head != self.head or any(is_manifest(path) or is_instruction_file(path) for path in now.changed)


def checksums(lines: Iterable[str]) -> list[int]:
    return [crc32(line.encode(errors="replace")) for line in lines]


def take_baseline(root: Path) -> Baseline:
    seconds = int(time.time())
    head, changed = head_and_changes(root)
    lines: dict[str, list[int]] = {}
    unread = []
    room = _MOST_BYTES
    for path in changed:
        try:
            size = os.lstat(root / path).st_size
            if size > min(room, _LARGEST_FILE_BYTES):
                unread.append(path)
                continue
            room -= size
            lines[path] = checksums(_lines_of(root, path))
        except FileNotFoundError:
            lines[path] = []
        except OSError:
            unread.append(path)
    return Baseline(seconds, head, lines, unread, stashed(root), reflog_size(root))


def _lines_of(root: Path, path: str) -> Sequence[str]:
    from arx_engine.git.contents import read_source  # Most conversations begin with a clean work tree.

    return read_source(root, path).lines
