"""Which entries govern which files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from arx_engine.cache.rules import governed, governing
from arx_engine.cache.view import View
from arx_engine.check.report import Governing
from arx_engine.errors import InvalidInputError
from arx_engine.storage.folder import FOLDER_NAME
from arx_engine.storage.root import project_path
from arx_engine.text.globs import comparable
from arx_engine.text.secrets import without_secrets


def is_in_a_journal(path: str) -> bool:
    """In this project's `.arx/`, or in that of a project within it."""
    return f"/{FOLDER_NAME}/" in f"/{path}"


def path_inside(root: Path, path: str) -> str | None:
    """`path` from the root, or None if it is not in the project."""
    try:
        return project_path(root, path)
    except InvalidInputError:
        return None


def source_files(view: View) -> dict[str, str]:
    """The files of the imported records, as the journal spells them, by their `comparable` paths."""
    sources = view.column("source").values()
    if not sources:
        return {}
    from arx_engine.text.sources import source_file

    return {comparable(name): name for name in map(source_file, sources)}


def closest_first(view: View, paths: Sequence[str]) -> list[int]:
    """The entries of any state that govern one of `paths`: the most specific first, and then the newest."""
    closeness = governing(view, *paths)
    return sorted(view.newest_first(closeness), key=closeness.__getitem__, reverse=True)


def governing_files(view: View, files: Iterable[str]) -> tuple[Governing, ...]:
    """Each entry in force that governs some of many files, newest first."""
    found: defaultdict[int, set[str]] = defaultdict(set)
    for number, _, file in governed(view, view.in_force(view.column("paths")), files):
        found[number].add(file)
    numbers = view.newest_first(found)
    # A check is printed where others read it, in a log or a comment.
    entries = (replace(entry, title=without_secrets(entry.title)) for entry in view.summaries(numbers))
    return tuple(map(Governing, entries, (tuple(sorted(found[number])) for number in numbers)))
