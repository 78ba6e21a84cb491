"""Walking links. Nothing recurses, since a chain may be 10,000 long, and links may go round in a circle."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from arx_engine import limits

T = TypeVar("T")


class LineEnds(Generic[T]):
    """Finds where the lines from a node end, and remembers the answer for each node on the way."""

    def __init__(self, after: Callable[[T], Sequence[T]], is_end: Callable[[T], bool], age: Callable[[T], int]) -> None:
        self._after = after
        self._is_end = is_end
        self._age = age
        self._known: dict[T, tuple[T, ...]] = {}

    def of(self, start: T) -> tuple[T, ...]:
        """Return the ends that `start` leads to, oldest first."""
        known = self._known
        for group in components(start, self._after, known):
            onward = [known[new] for node in group for new in self._after(node) if new in known]
            if self._is_end(group[0]):
                ends = tuple(group)
            elif len(onward) == 1:
                ends = onward[0]
            else:
                # Without a limit, a chain with a side branch at every step would cost its length squared.
                ends = tuple(sorted(set().union(*onward), key=self._age)[-limits.CURRENT_ENTRIES :])
            known.update(dict.fromkeys(group, ends))
        return known[start]


def predecessors_first(nodes: Sequence[T], after: Callable[[T], Iterable[T]]) -> list[T]:
    """Keep the order of `nodes`, except that none comes before one of its predecessors."""
    place = {node: at for at, node in enumerate(nodes)}
    onward = [[place[new] for new in after(node) if new in place] for node in nodes]
    waiting = [0] * len(nodes)
    for successors in onward:
        for successor in successors:
            waiting[successor] += 1
    ready = [at for at, count in enumerate(waiting) if not count]
    done: dict[int, None] = {}
    unplaced = (at for at in range(len(nodes)) if at not in done)
    while len(done) < len(nodes):
        # With nothing ready the rest hang on a circle, which is entered at its earliest node.
        at = heapq.heappop(ready) if ready else next(unplaced)
        done[at] = None
        for successor in onward[at]:
            waiting[successor] -= 1
            if not waiting[successor] and successor not in done:
                heapq.heappush(ready, successor)
    return [nodes[at] for at in done]


def reachable(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Yield `starts` and all that they lead to, the nearest first."""
    pending = deque(dict.fromkeys(starts))
    seen = set(pending)
    while pending:
        node = pending.popleft()
        yield node
        for other in neighbours(node):
            if other not in seen:
                seen.add(other)
                pending.append(other)


def circles(starts: Iterable[T], after: Callable[[T], Sequence[T]]) -> Iterator[list[T]]:
    """Yield each group of nodes, reachable from `starts`, whose links go round in a circle."""
    seen: set[T] = set()
    for start in starts:
        for group in components(start, after, seen):
            seen.update(group)
            if len(group) > 1:
                yield group


def components(start: T, after: Callable[[T], Sequence[T]], finished: Container[T]) -> Iterator[list[T]]:
    """Yield Tarjan's strongly connected components, successors first. The caller adds each to `finished`."""
    if start in finished:
        return
    order, low = {start: 0}, {start: 0}
    open_nodes = [start]
    path = [(start, iter(after(start)))]
    while path:
        node, successors = path[-1]
        for successor in successors:
            if successor in finished:
                continue
            if successor not in order:
                order[successor] = low[successor] = len(order)
                open_nodes.append(successor)
                path.append((successor, iter(after(successor))))
                break
            low[node] = min(low[node], order[successor])
        else:
            path.pop()
            if path:
                parent = path[-1][0]
                low[parent] = min(low[parent], low[node])
            if low[node] == order[node]:
                group = [open_nodes.pop()]
                while group[-1] is not node:
                    group.append(open_nodes.pop())
                yield group
