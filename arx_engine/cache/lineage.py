"""What the links say: families, versions, forks and grounds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from arx_engine.cache.view import View
from arx_engine.entry import Entry, Fork, Ground, Grounds, Lineage
from arx_engine.graph import predecessors_first


def lineage(view: View, number: int) -> Lineage:
    family = view.graph.family(number)
    order = predecessors_first(view.newest_first(family)[::-1], view.graph.after)
    return Lineage(tuple(view.entries(order)), view.currents([number])[0], tuple(forks(view, order)))


def forks(view: View, among: Iterable[int] | None = None) -> list[Fork]:
    """The open forks, newest first."""
    graph = view.graph
    ends = graph.forks if among is None else {number: found for number in among if (found := graph.fork_ends(number))}
    order = view.newest_first(ends)
    involved = view.newest_first(set(ends).union(*ends.values()))[::-1]
    summaries, place = view.summaries(involved), {number: at for at, number in enumerate(involved)}
    return [
        Fork(summaries[place[number]], tuple(summaries[at] for at in sorted(place[end] for end in ends[number])))
        for number in order
    ]


def history(view: View, number: int) -> list[Entry]:
    """Every version of an entry, oldest first."""
    versions = view.newest_first(view.versions.all_of(number))[::-1]
    return view.entries(predecessors_first(versions, view.graph.after))


def grounds(view: View, number: int) -> Grounds:
    relations = view.relations

    def below(level: Collection[int]) -> list[tuple[int, int]]:
        return [(relation.source, relation.target) for relation in relations.leaving(["rests_on"], level)]

    def above(level: Collection[int]) -> list[tuple[int, int]]:
        return [(relation.target, relation.source) for relation in relations.arriving(["rests_on"], level)]

    return Grounds(_tree(view, number, below), _tree(view, view.versions.twins.get(number, number), above))


def _tree(view: View, root: int, step: Callable[[Collection[int]], list[tuple[int, int]]]) -> tuple[Ground, ...]:
    """`step` gives the (parent, child) pairs below a level of the tree."""
    children: dict[int, list[int]] = {root: []}
    level = {root}
    while level:
        pairs = [(parent, child) for parent, child in step(level) if parent in level]
        level = set()
        for parent, child in pairs:
            if child not in children:
                children[child] = []
                children[parent].append(child)
                level.add(child)
    depths: dict[int, int] = {}
    pending = [(child, 0) for child in reversed(children[root])]
    while pending:
        number, depth = pending.pop()
        depths[number] = depth
        pending += ((child, depth + 1) for child in reversed(children[number]))
    fallen = map(view.relations.has_fallen, depths)
    return tuple(map(Ground, view.summaries(list(depths)), depths.values(), fallen))
