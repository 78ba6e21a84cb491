"""Following an entry's links further than one step: its lineage, its grounds, and what holds instead of it."""

from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from arx_engine.entry import Entry, FullEntry, briefs, oldest_first
from arx_engine.graph import predecessors_first, reachable
from arx_engine.snapshot import Fork, Snapshot


class Lineage(NamedTuple):
    """Every entry linked to one entry, however distantly, oldest first and never before its predecessors."""

    entries: tuple[Entry, ...]
    current: tuple[Entry, ...]
    """The current entries of the entry that was asked about."""
    forks: tuple[Fork, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "entries": [entry.brief() | {"links": entry.links} for entry in self.entries],
            "current": briefs(self.current),
        }


class Ground(NamedTuple):
    """A line of a tree of grounds."""

    entry: Entry
    depth: int
    """From 0, for an entry that is linked directly."""
    fallen: bool


class Grounds(NamedTuple):
    """Two trees, each in reading order. An entry stands once in a tree, as near the top as it can."""

    rests_on: tuple[Ground, ...]
    supports: tuple[Ground, ...]


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Sort oldest first, but no entry before one of its predecessors."""
    return predecessors_first(oldest_first(entries), attrgetter("after"))


def lineage(snapshot: Snapshot, entry: Entry) -> Lineage:
    family = set(reachable([entry], lambda one: one.after + one.before))
    forks = (fork for fork in snapshot.forks if fork.entry in family)
    return Lineage(tuple(map(FullEntry.of, in_order(family))), entry.current, tuple(forks))


def history(entry: Entry) -> list[Entry]:
    return [FullEntry.of(version) for version in in_order(entry.versions)]


def grounds(entry: Entry) -> Grounds:
    return Grounds(_tree(entry, "rests_on"), _tree(entry.twin_of or entry, "supports"))


def _tree(root: Entry, link: str) -> tuple[Ground, ...]:
    children: dict[Entry, list[Entry]] = {root: []}
    for parent in reachable([root], lambda entry: entry.follow(link)):
        for child in parent.follow(link):
            if child not in children:
                children[child] = []
                children[parent].append(child)
    lines = []
    pending = [(child, 0) for child in reversed(children[root])]
    while pending:
        entry, depth = pending.pop()
        lines.append(Ground(entry, depth, entry.has_fallen))
        pending += ((child, depth + 1) for child in reversed(children[entry]))
    return tuple(lines)


def holding_instead(entry: Entry) -> list[Entry]:
    """Return what is in force in place of an entry, oldest first. After a roll-back, that is what was restored."""
    lines, seen = {entry}, {entry}
    while lines:
        ends = {end for line in lines for end in line.current}
        if holding := [end for end in ends if end.in_force]:
            return oldest_first(holding)
        undone = [old for tombstone in ends for old in tombstone.before]
        # The other side of a split is about something else.
        lines = {old for old in _replaced_by(undone) - seen if not _was_split(old)}
        seen |= lines
    return []


def restorable(reversed_now: Collection[Entry]) -> list[Entry]:
    """Return what these entries had replaced, if nothing else holds in its place; oldest first."""
    return oldest_first(old for old in _replaced_by(reversed_now) if is_rolled_back(old, reversed_now))


def is_rolled_back(entry: Entry, reversed_now: Collection[Entry] = ()) -> bool:
    """Tell whether an entry was superseded, and all that replaced it has been reversed."""
    if entry.state != "superseded" or entry.type == "tombstone" or entry.hidden:
        return False
    return all(end.type == "tombstone" or end in reversed_now for end in entry.current)


def _was_split(old: Entry) -> bool:
    return any(version.split for new in old.after if not new.is_version_of(old) for version in new.versions)


def _replaced_by(entries: Iterable[Entry]) -> set[Entry]:
    """Return what any version of these entries ended."""
    own = {version for entry in entries for version in entry.versions}
    return {old for version in own for old in version.before if not old.twin_of} - own
