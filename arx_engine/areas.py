"""Which files an entry governs: its paths, less its exclusions, and where their files have moved."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arx_engine.entry import Entry
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import places, spellings
from arx_engine.text.globs import Patterns, Specificity, branches, specificity

EVERYWHERE = "."


class Move(NamedTuple):
    """What became of the files of a path that matches nothing any more."""

    paths: Sequence[str]
    """Where they are now. There are none if they were deleted."""
    exact: Sequence[str]
    """The same, but with no file among them that came from elsewhere or was new."""
    seconds: int | None
    """When the last of them went, or None if that is not committed."""
    former: Sequence[str] = ()
    """The path itself, and each that its files have passed through since."""


Moves = Mapping[str, Move]
"""By each of the `stored_places` that has moved or gone."""
NO_MOVES: Moves = {}
Follow = Callable[[Iterable[Entry]], Moves]
"""Finds what became of the paths of some entries."""


def stored_places(entry: Entry) -> list[str]:
    """Return the parts of an entry's paths and exclusions that can each move by themselves."""
    return [place.removeprefix("!") for path in entry.record.paths for place in branches(path)]


def moved_places(entry: Entry, moves: Moves) -> dict[str, list[str]]:
    """Return each part of an entry's paths whose files have moved, with where the entry follows them."""
    found = {}
    for path in entry.record.paths if moves else ():
        mark = "!" if path.startswith("!") else ""
        # What lifts a rule must not come to cover more than it did.
        lifts = bool(mark) != (entry.type == "override")
        for place in branches(path):
            if (move := moves.get(place.removeprefix("!"))) and move.paths:
                found[place] = [mark + new for new in (move.exact if lifts else move.paths)]
    return found


def followed_paths(entry: Entry, moves: Moves) -> tuple[str, ...]:
    """Return an entry's paths, with new places for those that have moved."""
    moved = moved_places(entry, moves)
    found: list[str] = []
    for path in entry.record.paths:
        places = branches(path) if moved and not moved.keys().isdisjoint(branches(path)) else [path]
        found += (new for place in places for new in moved.get(place) or [place])
    return tuple(dict.fromkeys(found))


def last_move(entry: Entry, moves: Moves) -> Move | None:
    """If the files of all an entry's paths were deleted, return what took the last of them."""
    named = [moves.get(place) for path in entry.record.paths if not path.startswith("!") for place in branches(path)]
    deleted = [move for move in named if move and not move.paths]
    return max(deleted, key=lambda move: move.seconds or math.inf) if named and deleted == named else None


class Area(NamedTuple):
    """Some paths, less their exclusions."""

    paths: Sequence[str]
    excluded: Sequence[str]

    @classmethod
    def of(cls, paths: Iterable[str]) -> "Area":
        """With no paths, or only exclusions, it begins as the whole project."""
        listed = list(dict.fromkeys(paths))
        excluded = [path[1:] for path in listed if path.startswith("!") and path[1:].strip()]
        return cls([path for path in listed if not path.startswith("!")] or [EVERYWHERE], excluded)

    def holds(self, matching: set[str]) -> bool:
        """Tell whether a file is in it, given the patterns that match the file."""
        return not matching.isdisjoint(self.paths) and matching.isdisjoint(self.excluded)


def area_of(entry: Entry, moves: Moves) -> Area:
    """The old paths count too, since a change that moves files has both sides."""
    return Area.of((*entry.record.paths, *followed_paths(entry, moves)) if moves else entry.record.paths)


def patterns(root: Path, paths: Iterable[str]) -> Patterns:
    """Make patterns that follow the project's symbolic links."""
    return Patterns(paths, partial(places, root))


def governed(
    root: Path, entries: Iterable[Entry], files: Iterable[str], moves: Moves = NO_MOVES
) -> Iterator[tuple[Entry, str, str]]:
    """Yield each of these entries with a pattern of its own, and a file that the pattern governs."""
    owners: defaultdict[str, list[tuple[Entry, Area]]] = defaultdict(list)
    exclusions: list[str] = []
    for entry in (entry for entry in entries if entry.record.paths):
        area = area_of(entry, moves)
        exclusions += area.excluded
        for pattern in area.paths:
            owners[pattern].append((entry, area))
    tree = patterns(root, [*owners, *exclusions])
    for file in files if owners else ():
        matching = set(tree.governing(file))
        for pattern in matching:
            yield from ((entry, pattern, file) for entry, area in owners.get(pattern, ()) if area.holds(matching))


def governing(snapshot: Snapshot, paths: Iterable[str], moves: Moves = NO_MOVES) -> list[Entry]:
    """Return the entries of any state that govern one of these paths: the most specific first, then the newest."""
    files = [spelling for path in paths for spelling in spellings(snapshot.root, path)]
    return list(by_closeness(governed(snapshot.root, snapshot.listed, files, moves)))


def by_closeness(matches: Iterable[tuple[Entry, str, str]]) -> dict[Entry, Specificity]:
    """Rank what `governed` found: each entry with its most specific match, the closest first, then the newest."""
    closeness: dict[Entry, Specificity] = {}
    for entry, pattern, file in matches:
        closeness[entry] = max(specificity(pattern, file), closeness.get(entry, (False, 0, 0)))
    return dict(sorted(closeness.items(), key=lambda item: (item[1], item[0].place), reverse=True))
