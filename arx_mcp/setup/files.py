"""Read, replace and delete a project's files. A cloned repository is not trusted, so no symbolic link is followed."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine import write_file

_MAX_BYTES = 4 * 1024 * 1024
_BOM = "\ufeff"


class UnsafeEditError(Exception):
    """The reason why setup leaves a file for a person to edit."""


class Contents(NamedTuple):
    """A file's text, with LF line ends and no byte order mark. Writing restores both as they were."""

    exists: bool
    text: str = ""
    bom: str = ""
    line_end: str = "\n"


def read(project: Path, name: str) -> Contents:
    path = project
    for step in name.split("/"):
        path /= step
        if path.is_symlink():
            raise UnsafeEditError(f"{path.relative_to(project).as_posix()} is a symbolic link")
        if not path.exists():
            return Contents(exists=False)
        if path != project / name and not path.is_dir():
            raise UnsafeEditError(f"{path.relative_to(project).as_posix()} is not a folder")
    if not path.is_file():
        raise UnsafeEditError("it is not a regular file")
    if path.stat().st_size > _MAX_BYTES:
        raise UnsafeEditError("it is over 4 MiB")
    try:
        # No guessing: whatever setup does not change must be written back byte for byte.
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise UnsafeEditError("it is not UTF-8") from None
    bom = _BOM if text.startswith(_BOM) else ""
    line_end = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
    return Contents(True, text.removeprefix(bom).replace(line_end, "\n"), bom, line_end)


def refuse_read_only(path: Path) -> None:
    # Replacing a file would succeed without permission to write to it.
    if path.exists() and not os.access(path, os.W_OK):
        raise UnsafeEditError("it is read-only")


def write(path: Path, before: Contents, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, (before.bom + text.replace("\n", before.line_end)).encode())


def delete(project: Path, name: str) -> None:
    """Delete the file, and the folders that held nothing else."""
    (project / name).unlink()
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (project / folder).rmdir()
