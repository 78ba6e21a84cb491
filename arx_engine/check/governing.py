"""Which entries govern which files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from arx_engine.check.report import Governing
from arx_engine.entry import Entry, newest_first
from arx_engine.errors import InvalidInputError
from arx_engine.rules import governed
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import FOLDER_NAME
from arx_engine.storage.root import project_path
from arx_engine.text.globs import comparable
from arx_engine.text.secrets import without_secrets
from arx_engine.text.sources import source_file


def is_in_a_journal(path: str) -> bool:
    """In this project's `.arx/`, or in that of a project within it."""
    return f"/{FOLDER_NAME}/" in f"/{path}"


def path_inside(root: Path, path: str) -> str | None:
    """`path` from the root, or None if it is not in the project."""
    try:
        return project_path(root, path)
    except InvalidInputError:
        return None


def source_files(snapshot: Snapshot) -> dict[str, str]:
    """The files of the imported records, as the journal spells them, by their `comparable` paths."""
    return {comparable(name): name for name in (source_file(entry.source or "") for entry in snapshot.imported)}


def governing_files(snapshot: Snapshot, files: Iterable[str]) -> tuple[Governing, ...]:
    """Each entry in force that governs some of many files, newest first."""
    found: defaultdict[Entry, set[str]] = defaultdict(set)
    in_force = (entry for entry in snapshot.entries if entry.record.paths and entry.in_force)
    for entry, _, file in governed(snapshot.root, in_force, files):
        found[entry].add(file)
    # A check is printed where others read it, in a log or a comment.
    return tuple(
        Governing(entry.having(title=without_secrets(entry.title)), tuple(sorted(found[entry])))
        for entry in newest_first(found)
    )
