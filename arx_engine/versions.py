"""Which entries are versions of one another, and which of them stands for the rest. Entries are numbers here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

from arx_engine.graph import LinkGraph, NewestFirst, breadth_first
from arx_engine.record import Record


class Texts(Protocol):
    """What the entries say."""

    def records(self, numbers: Sequence[int]) -> list[Record]: ...
    def number(self, id: str) -> int | None: ...
    def column(self, name: str, numbers: Iterable[int]) -> dict[int, Any]: ...


class Versions:
    def __init__(
        self,
        olds: Sequence[int],
        news: Sequence[int],
        lineage: LinkGraph,
        backward: Collection[int],
        newest_first: NewestFirst,
        texts: Texts,
    ) -> None:
        """`olds` and `news` are the two ends of each revision. Every circle of them has an entry in `backward`."""
        revisions = list(zip(olds, news, strict=True))
        self._graph = LinkGraph(olds, news, newest_first=newest_first)
        self._backward = backward
        self._texts = texts
        self._families = _families(revisions)
        if repeats := self._repeated_steps(lineage, newest_first):
            self._families = _families([*revisions, *repeats])
        self.involved = set(self._families)
        """The entries that have another version."""
        self.twins: dict[int, int] = {}
        """For a latest revision that another branch wrote too, the one that is shown."""
        self._twins_of: dict[int, list[int]] = {}
        firsts = {self.all_of(entry)[0] for entry in (*self._graph.parting, *(first for first, _ in repeats))}
        if not firsts:
            return
        members = {member for first in firsts for member in self.all_of(first)}
        # Whatever joins two branches of one entry is a revision of both.
        joins = [(old, new) for old in members for new in lineage.after(old) if self.are_one(old, new)]
        self._graph = LinkGraph.of_pairs([*revisions, *joins], newest_first)
        ends = newest_first(members - self._graph.inactive)
        alike: defaultdict[Hashable, list[int]] = defaultdict(list)
        for end, record in zip(ends, texts.records(ends), strict=True):
            successors = frozenset(map(self._first, lineage.after(end)))
            alike[self._first(end), self._wording(record, self._first), successors].append(end)
        self._twins_of = {shown: others for shown, *others in alike.values() if others}
        self.twins = {twin: shown for shown, others in self._twins_of.items() for twin in others}

    def _repeated_steps(self, lineage: LinkGraph, newest_first: NewestFirst) -> list[tuple[int, int]]:
        """Find the pairs of entries that end one entry with the same words, as the same step on two branches does."""
        if not lineage.parting:
            return []
        titles = self._texts.column("title", (new for old in lineage.parting for new in lineage.after(old)))
        starts = [
            old for old in lineage.parting if len({titles[new] for new in lineage.after(old)}) < len(lineage.after(old))
        ]
        reached = set(breadth_first(-1, lambda entry: starts if entry == -1 else lineage.after(entry))) - {-1}
        olds: defaultdict[int, list[int]] = defaultdict(list)
        for old in reached:
            for new in (new for new in lineage.after(old) if not self.are_one(old, new)):
                olds[new].append(old)
        earlier: dict[int, int] = {}

        def entry_of(entry: int) -> int:
            return earlier.get(self._first(entry), self._first(entry))

        # Oldest first, so that what a step links to is already known to be one entry.
        steps = newest_first(olds)[::-1] if olds else []
        seen: dict[Hashable, int] = {}
        pairs = []
        for new, record in zip(steps, self._texts.records(steps), strict=True):
            said = self._wording(record, entry_of), record.split, bool(record.reverses)
            same = seen.setdefault((frozenset(map(entry_of, olds[new])), said), new)
            if entry_of(same) != entry_of(new):
                earlier[self._first(new)] = entry_of(same)
                pairs.append((same, new))
        return pairs

    def _first(self, entry: int) -> int:
        return self.all_of(entry)[0]

    def _wording(self, record: Record, entry_of: Callable[[int], int]) -> Hashable:
        return record.wording(lambda id: entry_of(number) if (number := self._texts.number(id)) else id)

    @cached_property
    def hidden(self) -> set[int]:
        """The entries that another version stands for."""
        # Versions that revise each other in a circle have no latest one, and must not vanish.
        firsts = {self.all_of(entry)[0] for entry in self._backward}
        endless = {entry for first in firsts for entry in self.all_of(first) if not self._graph.current(entry)}
        return (self._graph.inactive - endless).union(self.twins)

    def all_of(self, entry: int) -> Sequence[int]:
        """Every version of `entry`, itself among them, in no order."""
        return self._families.get(entry) or (entry,)

    def are_one(self, entry: int, other: int) -> bool:
        return self.all_of(entry)[0] == self.all_of(other)[0]

    def latest(self, entry: int) -> Collection[int]:
        """Its latest revision, which may be itself; several if two branches revised it differently."""
        ends = self._graph.current(entry) or (entry,)
        return {self.twins.get(end, end) for end in ends} if self.twins else ends

    def with_twins(self, entry: int) -> list[int]:
        """`entry`, and then those that are the same entry again."""
        shown = self.twins.get(entry, entry)
        return list(dict.fromkeys([entry, shown, *self._twins_of.get(shown, ())]))


def _families(revisions: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    """For each version, the one list that all the versions of its entry share."""
    families: dict[int, list[int]] = {}
    for old, new in revisions:
        larger, smaller = families.setdefault(old, [old]), families.setdefault(new, [new])
        if larger is smaller:
            continue
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        larger += smaller
        for member in smaller:
            families[member] = larger
    return families
