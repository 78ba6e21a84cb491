"""Paths that match nothing in the project, and what to do about each."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from arx_engine.areas import Follow, patterns, stored_places
from arx_engine.entry import Entry
from arx_engine.git import work_tree
from arx_engine.text.clean import clip


def unmatched(root: Path, paths: Iterable[str]) -> set[str]:
    """Return those of these paths that name nothing and match no file."""
    missing = {path for path in paths if not os.path.lexists(root / path.replace("\0", "").lstrip("/"))}
    if not missing:
        return missing
    tree = patterns(root, missing)
    missing -= {pattern for file in work_tree.project_files(root) for pattern in tree.governing(file)}
    unseen = tuple(f"{path}/" for path in work_tree.absent_submodules(root)) if missing else ()
    return {pattern for pattern in missing if not pattern.startswith(unseen)}


def notes_on_paths(root: Path, entry: Entry, follow: Follow) -> Iterator[str]:
    """Tell the writer of an entry which of its new paths match nothing."""
    known = {place for old in entry.before for place in stored_places(old)}
    for path in sorted(unmatched(root, set(stored_places(entry)) - known)):
        advice = ""
        if "," in path and "{" not in path:
            advice = "; give each path by itself, or use braces, as in {src,lib}/"
        elif (move := follow([entry]).get((entry.home, path))) and move.paths:
            advice = f"; its files were moved to {clip(', '.join(move.paths), 200)}, and the entry follows them"
        yield f"the path {clip(path, 200)} matches nothing{advice}"
