"""Which lines of a file are new. Line ends, the encoding, and a move of the line or the file make none."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

Lines = Sequence[str]

_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 50


def lines_of(text: str) -> Lines:
    """Numbered as git and editors number them: only a line feed ends a line."""
    return text.replace("\r\n", "\n").split("\n")


def added(old: Lines, new: Lines, numbers: Iterable[int]) -> set[int]:
    """Those of the lines of `new`, counted from 1, that `old` does not account for."""
    equal: defaultdict[str, list[int]] = defaultdict(list)
    for number in sorted(set(numbers)):
        equal[new[number - 1]].append(number)
    old_numbers = [number for number, line in enumerate(old, 1) if line in equal]
    had = Counter(old[number - 1] for number in old_numbers)
    old_neighbours = {pair for number in old_numbers for pair in _neighbours(old, number)}
    found = set()
    for line, same in equal.items():
        # Of equal lines, the new ones are those whose neighbours changed.
        same.sort(key=lambda number: -len(old_neighbours.intersection(_neighbours(new, number))))
        found.update(same[had[line] :])
    return found


def _neighbours(lines: Lines, number: int) -> list[tuple[str, ...]]:
    return list(pairwise(lines[max(0, number - 2) : number + 1]))


def moves(gone: Mapping[str, Lines], come: Mapping[str, Lines]) -> dict[str, str]:
    """For each file that came by a move, the file that went. As in git, they must be half alike.

    Git itself sees no move to a file that is still untracked. Of equally likely files, the first in `come` moved.
    """
    kinds = {path: _telling(lines) for path, lines in gone.items()}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for path, held in kinds.items():
        for line in held:
            holders[line].append(path)
    pairs = []
    for rank, (path, lines) in enumerate(come.items()):
        held = _telling(lines)
        for old_path in _candidates(held, holders):
            likeness = len(held & kinds[old_path]) / max(len(held), len(kinds[old_path]))
            if likeness >= _LEAST_LIKENESS:
                renamed = posixpath.basename(path) != posixpath.basename(old_path)
                pairs.append((-likeness, renamed, rank, path, old_path))
    found: dict[str, str] = {}
    for *_, path, old_path in sorted(pairs):
        if path not in found and old_path in kinds:
            del kinds[old_path]
            found[path] = old_path
    return found


def _telling(lines: Lines) -> set[str]:
    return {line.strip() for line in lines} - {""}


def _candidates(held: Collection[str], holders: Mapping[str, list[str]]) -> set[str]:
    """The files that share the rarest lines, so that moving a large folder does not compare every pair."""
    found: set[str] = set()
    for line in sorted((line for line in held if line in holders), key=lambda line: (len(holders[line]), line)):
        if found and len(found) + len(holders[line]) > _MOST_COMPARED:
            break
        found.update(holders[line])
    return found
