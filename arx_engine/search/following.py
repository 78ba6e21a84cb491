"""The lineage step: what holds now takes the score of the best match that it replaced."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from typing import TypeVar

from arx_engine.cache.view import View
from arx_engine.graph import breadth_first
from arx_engine.model.summary import Summary
from arx_engine.search.scoring import Scores

T = TypeVar("T")
Route = tuple[Summary, Summary | None]


class Heirs:
    """The active entries with a predecessor that matches better than they do."""

    def __init__(self, view: View, own: Scores) -> None:
        self._view, self._own = view, own
        self._outdated = own.keys() & view.graph.inactive
        # Most lines never part, so a score goes to the end of its line in one step, and only from there is it spread.
        line_end, offered = view.graph.line_ends.get, Scores()
        so_far, own_score = offered.get, own.get
        for match in self._outdated:
            end, score = line_end(match, match), own[match]
            if score > so_far(end, 0):
                offered[end] = score
        parting = sorted(offered.keys() & view.graph.inactive, key=offered.__getitem__, reverse=True)
        _, spread = _spread(view, parting, [offered.pop(entry) for entry in parting])
        offered.update({end: score for end, score in spread.items() if score > so_far(end, 0)})
        self.scores = {end: score for end, score in offered.items() if score > own_score(end, 0)}

    def routes(self, numbers: Iterable[int]) -> dict[int, Route]:
        """For each heir among `numbers`, the predecessor whose score it took, and what it reversed on the way there."""
        view, own = self._view, self._own
        heirs = [number for number in numbers if number in self.scores]
        if not heirs:
            return {}
        least = min(self.scores[heir] for heir in heirs)
        good_enough = [entry for entry in self._outdated if own[entry] >= least]
        # Among equal matches the newest is named, whatever order the index holds them in.
        matches = sorted(view.newest_first(good_enough), key=own.__getitem__, reverse=True)
        passed, ends = _spread(view, matches, matches)
        vias = view.summaries([ends[heir] for heir in heirs])
        found = {}
        for heir, via in zip(heirs, vias, strict=True):
            on_the_way = [old for old in view.before(heir) if passed.get(old) == ends[heir]]
            found[heir] = via, _undone(view, heir, on_the_way)
        return found


def takes_the_place_of(view: View, entry: int, matches: Container[int]) -> bool:
    """Whether `entry` holds now, and replaced any of `matches`, directly or not."""
    predecessors = view.graph.predecessors
    earlier = breadth_first(entry, lambda one: predecessors.get(one, ()))
    return entry not in view.graph.inactive and any(one in matches for one in earlier)


def _spread(view: View, starts: Iterable[int], values: Iterable[T]) -> tuple[dict[int, T], dict[int, T]]:
    """Give each entry the value of the first of the inactive `starts` that leads to it. The active ones come apart."""
    successors, inactive = view.graph.successors.get, view.graph.inactive
    passed: dict[int, T] = {}
    ends: dict[int, T] = {}
    for start, value in zip(starts, values, strict=True):
        if start in passed:
            continue
        passed[start], reached = value, [start]
        for entry in reached:
            for successor in successors(entry, ()):
                if successor not in inactive:
                    ends.setdefault(successor, value)
                elif successor not in passed:
                    passed[successor] = value
                    reached.append(successor)
    return passed, ends


def _undone(view: View, heir: int, predecessors: Sequence[int]) -> Summary | None:
    ended = [old for old in predecessors if view.graph.state(old) == "reversed"]
    if not ended:
        return None
    by_heir = view.entry(heir).reverses
    return next((old for old in view.summaries(view.newest_first(ended)) if old.id in by_heir), None)
