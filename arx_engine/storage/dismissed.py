"""The suggestions that a person has dismissed.

Each is an empty file that is named after its key, so that no two branches can conflict, whatever merges them.
"""

import os
from contextlib import suppress
from pathlib import Path

from arx_engine.storage import disk
from arx_engine.storage.folder import Folder


def dismissed_keys(folder: Folder) -> set[str]:
    with disk.failing_as(f"read {folder.dismissed}"):
        return set(os.listdir(folder.dismissed)) if folder.dismissed.is_dir() else set()


def add_dismissed(folder: Folder, key: str) -> dict[Path, bytes]:
    """Return the file that was made, if it was not there."""
    with folder.writing(), disk.failing_as(f"write in {folder.dismissed}"), suppress(FileExistsError):
        disk.make_folder(folder.dismissed)
        disk.create(folder.dismissed / key, b"", folder.path)
        return {folder.dismissed / key: b""}
    return {}
