"""The lineage step of a search: what holds now takes the score of the best match that it replaced."""

from __future__ import annotations

from collections.abc import Iterable

from arx_engine.entry import Entry, newest_first
from arx_engine.search.scoring import Scores
from arx_engine.snapshot import Snapshot


class Heirs:
    """The active entries with a predecessor that matches better than they do."""

    def __init__(self, snapshot: Snapshot, own: Scores) -> None:
        self._by_number = by_number = snapshot.by_number
        self._own = own
        self._outdated = own.keys() & self.inactive(snapshot)
        # Most lines never part, so a score goes to the end of its line in one step, and only from there is it spread.
        line_ends = snapshot.remembered("line ends", lambda: _line_ends(snapshot))
        offered = Scores()
        for match in self._outdated:
            end, score = line_ends.get(match, match), own[match]
            if score > offered.get(end, 0):
                offered[end] = score
        parting = {number: offered.pop(number) for number in offered.keys() & self.inactive(snapshot)}
        best_first = sorted(parting, key=parting.__getitem__, reverse=True)
        for number, start in _spread(by_number[number] for number in best_first).items():
            if by_number[number].active:
                offered[number] = max(offered.get(number, 0), parting[start.copy.number])
        self.scores = {end: score for end, score in offered.items() if score > own.get(end, 0)}

    @staticmethod
    def inactive(snapshot: Snapshot) -> set[int]:
        return snapshot.remembered("inactive", lambda: {entry.copy.number for entry in snapshot.inactive})

    def routes(self, entries: Iterable[Entry]) -> dict[Entry, tuple[Entry, Entry | None]]:
        """Give each heir among `entries` the predecessor whose score it took, and what it reversed on the way."""
        heirs = [entry for entry in entries if entry.copy.number in self.scores]
        if not heirs:
            return {}
        least = min(self.scores[heir.copy.number] for heir in heirs)
        # Among equal matches the newest is named, whatever order the index holds them in.
        matches = newest_first(self._by_number[number] for number in self._outdated if self._own[number] >= least)
        reached_from = _spread(sorted(matches, key=lambda match: self._own[match.copy.number], reverse=True))
        routes = {}
        for heir in heirs:
            via = reached_from[heir.copy.number]
            undone = (old for old in newest_first(heir.follow("reverses")) if reached_from.get(old.copy.number) is via)
            routes[heir] = via, next(undone, None)
        return routes


def _spread(starts: Iterable[Entry]) -> dict[int, Entry]:
    """Give the number of each entry that `starts` lead to the first of them that does."""
    reached_from: dict[int, Entry] = {}
    for start in starts:
        pending = [start]
        while pending:
            entry = pending.pop()
            if entry.copy.number not in reached_from:
                reached_from[entry.copy.number] = start
                pending += entry.after
    return reached_from


def _line_ends(snapshot: Snapshot) -> dict[int, int]:
    """Find, for each entry with one successor, how far its line goes before it ends, parts or turns back in time."""
    ends: dict[int, int] = {}
    for entry in reversed(snapshot.inactive):
        if len(entry.after) == 1:
            successor = entry.after[0].copy.number
            ends[entry.copy.number] = ends.get(successor, successor)
    return ends
