"""State, current entries, forks and order, computed from links alone.

Entries are plain numbers here. Nothing recurses, since a chain may be 10,000 long, and nothing assumes
that the links are free of cycles.
"""

from __future__ import annotations

import heapq
from collections import Counter, deque
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import TypeVar

from arx_engine import limits

T = TypeVar("T")
Neighbours = Callable[[int], Sequence[int]]
NewestFirst = Callable[[Collection[int]], list[int]]


class LinkGraph:
    def __init__(
        self,
        olds: Sequence[int],
        news: Sequence[int],
        reversed: Collection[int] = (),
        tombstones: Container[int] = (),
        splits: Container[int] = (),
        newest_first: NewestFirst = sorted,
    ) -> None:
        """The two ends of each link that ends an entry. A link may be repeated, but joins two different entries."""
        # Every start pays for this, and nearly every entry has one successor, so only the others go through a loop.
        self.successors: dict[int, tuple[int, ...]] = dict(zip(olds, zip(news), strict=True))
        self.parting: list[int] = []
        """The entries that have several successors."""
        if len(self.successors) < len(olds):
            self._gather_successors(olds, news)
        self.reversed = set(reversed)
        self.inactive = self.reversed.union(self.successors)
        self.twins: Mapping[int, int] = {}
        """For an entry that another one repeats on a line of its own, that other one. The two make no fork."""
        self._newest_first = newest_first
        self._tombstones = tombstones
        self._splits = splits
        self._current: dict[int, frozenset[int]] = {}
        self._unsplit_current: dict[int, frozenset[int]] = {}

    def _gather_successors(self, olds: Sequence[int], news: Sequence[int]) -> None:
        repeated: dict[int, dict[int, None]] = {old: {} for old, count in Counter(olds).items() if count > 1}
        for old, new in compress(zip(olds, news, strict=True), map(repeated.__contains__, olds)):
            repeated[old][new] = None
        self.successors.update({old: tuple(successors) for old, successors in repeated.items()})
        self.parting = [old for old, successors in repeated.items() if len(successors) > 1]

    @classmethod
    def of_pairs(cls, links: Collection[tuple[int, int]], newest_first: NewestFirst = sorted) -> LinkGraph:
        return cls([old for old, _ in links], [new for _, new in links], newest_first=newest_first)

    @cached_property
    def predecessors(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for old, successors in self.successors.items():
            for new in successors:
                found.setdefault(new, []).append(old)
        return found

    @cached_property
    def line_ends(self) -> dict[int, int]:
        """For each entry with one successor, how far its line goes before it ends, parts or runs in a circle."""
        ends = {old: successors[0] for old, successors in self.successors.items() if len(successors) == 1}
        unfinished = list(ends)
        # Each round doubles the distance covered.
        for _ in range(len(ends).bit_length()):
            unfinished = [old for old in unfinished if ends[old] in ends]
            for old in unfinished:
                ends[old] = ends.get(ends[old], ends[old])
        return ends

    def after(self, entry: int) -> Sequence[int]:
        return self.successors.get(entry, ())

    def state(self, entry: int) -> str:
        if entry not in self.inactive:
            return "active"
        return "reversed" if entry in self.reversed else "superseded"

    def current(self, entry: int) -> frozenset[int]:
        """The active entries reached by following successors: the entry itself if it is active."""
        if entry not in self.inactive:
            return frozenset((entry,))
        return self._active_reached(entry, self.after, self._current)

    def neighbours(self, entry: int) -> Sequence[int]:
        return (*self.after(entry), *self.predecessors.get(entry, ()))

    def family(self, entry: int) -> set[int]:
        return set(breadth_first(entry, self.neighbours))

    def fork_ends(self, entry: int) -> frozenset[int]:
        """The current entries that disagree, or nothing if `entry` is not a fork."""
        outcomes: set[frozenset[int]] = set()
        ends: set[int] = set()
        for successor in self.after(entry):
            if successor in self._splits:
                continue
            line = self._active_reached(successor, self._after_unsplit, self._unsplit_current)
            if self.twins:
                line = frozenset(self.twins.get(end, end) for end in line)
            live = frozenset(end for end in line if end not in self._tombstones)
            # A tombstone on the entry itself counts as the outcome "nothing"; one further on withdraws the line.
            if live or (line and successor in self._tombstones):
                outcomes.add(live)
                ends.update(live or line)
        return frozenset(ends) if len(outcomes) > 1 else frozenset()

    @cached_property
    def forks(self) -> dict[int, frozenset[int]]:
        return {entry: ends for entry in self.parting if (ends := self.fork_ends(entry))}

    @cached_property
    def forked(self) -> set[int]:
        """The entries at which lines part, and the ends that disagree."""
        return set(self.forks).union(*self.forks.values())

    def cycles(self, starts: Iterable[int]) -> Iterator[list[int]]:
        """Each group of entries, reachable from `starts`, whose links go round in a circle."""
        seen: set[int] = set()
        for start in starts:
            for group in _components(start, self.after, seen):
                seen.update(group)
                if len(group) > 1:
                    yield group

    def _after_unsplit(self, entry: int) -> list[int]:
        return [successor for successor in self.after(entry) if successor not in self._splits]

    def _active_reached(self, start: int, after: Neighbours, known: dict[int, frozenset[int]]) -> frozenset[int]:
        if start in known:
            return known[start]
        # Most entries have one successor, which is active.
        successors = after(start)
        if len(successors) == 1 and successors[0] not in self.inactive:
            return known.setdefault(start, frozenset(successors))
        for group in _components(start, after, known):
            onward = [known[successor] for entry in group for successor in after(entry) if successor in known]
            if group[0] not in self.inactive:
                reached = frozenset(group)
            else:
                # Sharing one set along a chain keeps a long chain linear.
                reached = onward[0] if len(onward) == 1 else frozenset().union(*onward)
            if len(reached) > limits.CURRENT_ENTRIES:
                # Without a limit, a chain with a side branch at every step would cost its length squared.
                reached = frozenset(self._newest_first(reached)[: limits.CURRENT_ENTRIES])
            known.update(dict.fromkeys(group, reached))
        return known[start]


def predecessors_first(entries: Sequence[int], after: Neighbours) -> list[int]:
    """`entries` in their given order, except that none comes before one of its predecessors."""
    place = {entry: number for number, entry in enumerate(entries)}
    onward = [[place[successor] for successor in after(entry) if successor in place] for entry in entries]
    waiting = [0] * len(entries)
    for successors in onward:
        for successor in successors:
            waiting[successor] += 1
    ready = [number for number, count in enumerate(waiting) if not count]
    done: dict[int, None] = {}
    unplaced = (number for number in range(len(entries)) if number not in done)
    while len(done) < len(entries):
        # With nothing ready the rest hang on a cycle, which is entered at its earliest entry.
        number = heapq.heappop(ready) if ready else next(unplaced)
        done[number] = None
        for successor in onward[number]:
            waiting[successor] -= 1
            if not waiting[successor] and successor not in done:
                heapq.heappush(ready, successor)
    return [entries[number] for number in done]


def breadth_first(start: T, neighbours: Callable[[T], Iterable[T]]) -> Iterator[T]:
    seen, pending = {start}, deque([start])
    while pending:
        entry = pending.popleft()
        yield entry
        fresh = [other for other in neighbours(entry) if other not in seen]
        seen.update(fresh)
        pending.extend(fresh)


def _components(start: int, after: Neighbours, finished: Container[int]) -> Iterator[list[int]]:
    """Tarjan's strongly connected components, successors first. The caller adds each to `finished`."""
    if start in finished:
        return
    order, low = {start: 0}, {start: 0}
    open_entries = [start]
    path = [(start, iter(after(start)))]
    while path:
        entry, successors = path[-1]
        for successor in successors:
            if successor in finished:
                continue
            if successor not in order:
                order[successor] = low[successor] = len(order)
                open_entries.append(successor)
                path.append((successor, iter(after(successor))))
                break
            low[entry] = min(low[entry], order[successor])
        else:
            path.pop()
            if path:
                low[path[-1][0]] = min(low[path[-1][0]], low[entry])
            if low[entry] == order[entry]:
                group = [open_entries.pop()]
                while group[-1] != entry:
                    group.append(open_entries.pop())
                yield group
