"""The project's files as the journal sees them: what governs each, and where much is done that nothing governs."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.areas import EVERYWHERE, Area, governed
from arx_engine.cache.stamps import stamp_of
from arx_engine.code.roles import is_foreign, is_in_a_test_folder, is_lock_file, is_prose
from arx_engine.entry import Entry, once
from arx_engine.git.contents import read_source
from arx_engine.git.history import recent_changes
from arx_engine.git.moves import find_moves
from arx_engine.git.work_tree import head_and_changes, project_files
from arx_engine.rules import rules_without_paths
from arx_engine.secrets import without_secrets
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.text.clean import clip
from arx_engine.workspace import Workspace

Coverage = Mapping[str, Sequence[Entry]]
"""Files from the root, each with the entries that govern it."""

_RECENT_COMMITS = 1000
_FEWEST_COMMITS = 3
_MOST_FOLDERS = 30
_LINE_CHARS = 200


class WorkState(NamedTuple):
    """It differs whenever a file does that git does not ignore."""

    head: str | None
    changed: Mapping[str, int]
    """The files that differ from `head`, each with a stamp that changes when it is saved."""


def own_files(root: Path) -> list[str]:
    return [path for path in project_files(root) if not is_in_a_journal(path)]


def work_state(root: Path) -> WorkState:
    head, changed = head_and_changes(root)
    return WorkState(head, {path: stamp_of(root / path) for path in changed if not is_in_a_journal(path)})


def coverage(workspace: Workspace, files: Sequence[str], id: str | None) -> Coverage:
    """Find for each file the entries that `arx why` lists; or only that with this id, whatever its state."""
    snapshot = workspace.snapshot()
    entries = [snapshot.find(id)] if id else [entry for entry in snapshot.entries if entry.in_force]
    moves = find_moves(workspace, snapshot.placed)
    found: dict[str, dict[Entry, None]] = {snapshot.homes.from_top(file): {} for file in files}
    for entry, _, file in governed(snapshot.top, entries, found, moves):
        found[file][entry] = None
    everywhere = rules_without_paths(snapshot, entries, moves)
    listed = ([*found[file], *(rule.entry for rule in everywhere.applying(file))] for file in found)
    return dict(zip(files, map(once, listed) if snapshot.has_repeats else listed, strict=True))


def busy_folders(root: Path, governing: Coverage) -> dict[str, int]:
    """Count the recent commits to the code of each folder in which no entry names a file. The busiest come first."""

    def names_files(entry: Entry) -> bool:
        return Area.of(entry.paths).paths != [EVERYWHERE]

    covered = {posixpath.dirname(file) for file, entries in governing.items() if any(map(names_files, entries))}
    others = (is_prose, is_lock_file, is_foreign, is_in_a_test_folder)
    code = {file for file in governing if not any(is_other(file) for is_other in others)}
    counts: Counter[str] = Counter()
    for files in recent_changes(root, _RECENT_COMMITS):
        counts.update(sorted({posixpath.dirname(file) for file in files if file in code} - covered - {""}))
    return {f"{folder}/": count for folder, count in counts.most_common(_MOST_FOLDERS) if count >= _FEWEST_COMMITS}


def excerpt(root: Path, path: str, line: int, around: int) -> dict[int, str]:
    """Return a line of a file and those around it, by number. A file that cannot be read has none."""
    with suppress(OSError):
        # A folder on the way may be a link out of the project.
        if (root / path).resolve().is_relative_to(root.resolve()):
            lines = read_source(root, path).lines
            last = len(lines) - (not lines[-1])
            numbers = range(max(1, line - around), min(last, line + around) + 1)
            return {number: _shortened(lines[number - 1]) for number in numbers}
    return {}


def _shortened(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    return indent[:_LINE_CHARS].expandtabs(4) + clip(without_secrets(line[: 10 * _LINE_CHARS]), _LINE_CHARS)
