"""Telling which deleted file a new one was moved from, by the lines that they share."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

Lines = Sequence[str]

_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 50


def moved_files(deleted: Mapping[str, Lines], created: Mapping[str, Lines]) -> dict[str, str]:
    """Return the deleted file that each created one was moved from. As in git, they must be half alike.

    Git itself sees no move to a file that is still untracked. Of equally likely files, the first in `created` moved.
    """
    found = same_files(*({path: "\n".join(lines) for path, lines in side.items()} for side in (deleted, created)))
    taken = set(found.values())
    old_lines = {path: _distinct_lines(lines) for path, lines in deleted.items() if path not in taken}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for path, held in old_lines.items():
        for line in held:
            holders[line].append(path)
    pairs = []
    for rank, (path, lines) in enumerate(created.items()):
        held = set() if path in found else _distinct_lines(lines)
        for old_path in _candidates(held, holders):
            likeness = len(held & old_lines[old_path]) / max(len(held), len(old_lines[old_path]))
            if likeness >= _LEAST_LIKENESS:
                renamed = posixpath.basename(path) != posixpath.basename(old_path)
                pairs.append((-likeness, renamed, rank, path, old_path))
    for *_, path, old_path in sorted(pairs):
        if path not in found and old_path in old_lines:
            del old_lines[old_path]
            found[path] = old_path
    return found


def same_files(deleted: Mapping[str, str], created: Mapping[str, str]) -> dict[str, str]:
    """Pair the files that kept their name and their content, as nearly all do when a folder moves."""
    olds: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for path, content in reversed(list(deleted.items())):
        if content.strip():
            olds[posixpath.basename(path), content].append(path)
    keys = ((path, (posixpath.basename(path), content)) for path, content in created.items())
    return {path: olds[key].pop() for path, key in keys if olds.get(key)}


def _distinct_lines(lines: Lines) -> set[str]:
    return {line.strip() for line in lines} - {""}


def _candidates(held: Collection[str], holders: Mapping[str, list[str]]) -> set[str]:
    """Return the files that share the rarest lines, so that moving a large folder does not compare every pair."""
    found: set[str] = set()
    for line in sorted((line for line in held if line in holders), key=lambda line: (len(holders[line]), line)):
        if found and len(found) + len(holders[line]) > _MOST_COMPARED:
            break
        found.update(holders[line])
    return found
