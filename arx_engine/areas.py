"""Which files an entry governs: its paths, less its exclusions, and where their files have moved."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arx_engine.entry import Entry, once
from arx_engine.homes import Home
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import places, spellings
from arx_engine.text.globs import Patterns, Specificity, branches, specificity, within_folder

EVERYWHERE = "."

_NOTHING: frozenset[str] = frozenset()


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


Moves = Mapping[tuple[Home, str], Move]
"""By its journal, each of the `stored_places` that has moved or gone."""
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
            if (move := moves.get((entry.home, place.removeprefix("!")))) and move.paths:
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
    paths = (path for path in entry.record.paths if not path.startswith("!"))
    named = [moves.get((entry.home, place)) for path in paths for place in branches(path)]
    deleted = [move for move in named if move and not move.paths]
    return max(deleted, key=lambda move: move.seconds or math.inf) if named and deleted == named else None


Matching = Mapping[str, Set[str]]
"""The patterns that match one file, by the prefix of the journal whose they are."""


class Area(NamedTuple):
    """Some paths, less their exclusions, within the folder of a journal."""

    paths: Sequence[str]
    excluded: Sequence[str]
    prefix: str = ""

    @classmethod
    def of(cls, paths: Iterable[str], prefix: str = "") -> "Area":
        """With no paths, or only exclusions, it begins as the whole folder."""
        listed = list(dict.fromkeys(paths))
        excluded = [path[1:] for path in listed if path.startswith("!") and path[1:].strip()]
        return cls([path for path in listed if not path.startswith("!")] or [EVERYWHERE], excluded, prefix)

    def matched(self, matching: Matching) -> Set[str]:
        """Return those of its paths that match a file."""
        return matching.get(self.prefix, _NOTHING) & set(self.paths)

    def excludes(self, matching: Matching) -> bool:
        return not matching.get(self.prefix, _NOTHING).isdisjoint(self.excluded)

    def holds(self, matching: Matching) -> bool:
        return not matching.get(self.prefix, _NOTHING).isdisjoint(self.paths) and not self.excludes(matching)

    def from_top(self) -> "Area":
        """Respell its paths, to compare them with those of another journal."""
        paths, excluded = ([within_folder(self.prefix, path) for path in one] for one in (self.paths, self.excluded))
        return Area(paths, excluded)


def area_of(entry: Entry, moves: Moves) -> Area:
    """The old paths count too, since a change that moves files has both sides."""
    paths = entry.record.paths
    return Area.of((*paths, *followed_paths(entry, moves)) if moves else paths, entry.home.prefix)


def patterns(root: Path, paths: Iterable[str]) -> Patterns:
    """Make patterns that follow the project's symbolic links."""
    return Patterns(paths, partial(places, root))


class AreaMatcher:
    """Matches files against many areas. A journal's paths never reach out of its folder, even through a link."""

    def __init__(self, top: Path, areas: Iterable[Area]) -> None:
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        for area in areas:
            self._paths[area.prefix] += (*area.paths, *area.excluded)
        self._patterns = cache(lambda prefix: patterns(top / prefix, self._paths[prefix]))

    def matching(self, *names: str) -> Matching:
        """Find the patterns that match the file that has these names, which go from the top."""
        found: dict[str, set[str]] = {}
        for name in names:
            as_folder = f"{name}/"
            for prefix in filter(as_folder.startswith, self._paths):
                found.setdefault(prefix, set()).update(self._patterns(prefix).governing(name[len(prefix) :]))
        return found


def governed(
    top: Path, entries: Iterable[Entry], files: Iterable[str], moves: Moves = NO_MOVES
) -> Iterator[tuple[Entry, str, str]]:
    """Yield each of these entries with a pattern of its own, and a file from the top that the pattern governs."""
    areas = [(entry, area_of(entry, moves)) for entry in entries if entry.record.paths]
    owners: defaultdict[tuple[str, str], list[tuple[Entry, Area]]] = defaultdict(list)
    for entry, area in areas:
        for pattern in area.paths:
            owners[area.prefix, pattern].append((entry, area))
    matcher = AreaMatcher(top, (area for _, area in areas))
    for file in files if owners else ():
        matching = matcher.matching(file)
        for key in ((prefix, pattern) for prefix, found in matching.items() for pattern in found):
            yield from ((entry, key[1], file) for entry, area in owners.get(key, ()) if area.holds(matching))


def names_from_top(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Return each of some paths from the root, and where it really lies, as rules see them."""
    return [name for path in paths for name in spellings(snapshot.top, snapshot.homes.from_top(path))]


def around(entries: Iterable[Entry], files: Collection[str]) -> list[Entry]:
    """Keep the entries of the journals that are above one of these paths from the top."""
    is_above = cache(lambda home: any(map(home.holds, files)))
    return [entry for entry in entries if is_above(entry.home)]


def governing(snapshot: Snapshot, paths: Iterable[str], moves: Moves = NO_MOVES) -> list[Entry]:
    """Return the entries of any state that govern one of these paths: the most specific first, then the newest."""
    return once(by_closeness(governed(snapshot.top, snapshot.listed, names_from_top(snapshot, paths), moves)))


def by_closeness(matches: Iterable[tuple[Entry, str, str]]) -> dict[Entry, Specificity]:
    """Rank what `governed` found: each entry with its most specific match, the closest first, then the newest."""
    closeness: dict[Entry, Specificity] = {}
    for entry, pattern, file in matches:
        is_the_file, fixed_steps, rest = specificity(pattern, file[len(entry.home.prefix) :])
        found = is_the_file, fixed_steps + entry.home.depth, rest
        closeness[entry] = max(found, closeness.get(entry, found))
    return dict(sorted(closeness.items(), key=lambda item: (item[1], item[0].place), reverse=True))
