"""The links that end nothing, followed to their targets' latest revisions, and the doubt that comes of them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arx_engine.cache.schema import IN_LIST
from arx_engine.fields import DEPENDING_KEYS

if TYPE_CHECKING:
    from arx_engine.cache.view import View

# To look up more entries than this one by one costs more than reading every link.
_MANY = 2000


class Relation(NamedTuple):
    kind: str
    source: int
    target: int
    fallen: bool
    """Whether no revision of the entry that was linked to is active."""


class Relations:
    def __init__(self, view: View) -> None:
        self._view = view
        self._inactive = view.graph.inactive
        self._versions = view.versions

    def has_fallen(self, number: int) -> bool:
        return number in self._inactive and self._inactive.issuperset(self._versions.latest(number))

    def leaving(self, kinds: Sequence[str], sources: Collection[int] | None = None) -> list[Relation]:
        """The links of `sources`, or of every entry, in the order in which each states them."""
        return self._followed(self.stated(kinds, "new", sources))

    def arriving(self, kinds: Sequence[str], targets: Collection[int]) -> list[Relation]:
        """The links by which active entries reach `targets`, the oldest source first."""
        wanted = {self._versions.twins.get(target, target) for target in targets}
        found = self._followed(self.stated(kinds, "old", self._every_version(targets)))
        return self._from_active([relation for relation in found if relation.target in wanted])

    def mentioning(self, targets: Collection[int]) -> list[Relation]:
        """As `arriving`, for an id in a body or a link to the source of an imported record."""
        rows = self._view.among(
            "SELECT 'mentions', owner, e.number FROM entries e CROSS JOIN mentions ON target IN (e.id, e.source)"
            f" CROSS JOIN entries n ON n.number = owner WHERE e.number {IN_LIST} AND n.moment <= ?",
            self._every_version(targets),
            self._view.until,
        )
        return self._from_active(self._followed(rows))

    def mentioned(self, sources: Collection[int]) -> list[Relation]:
        """As `leaving`, for mentions."""
        rows = self._view.among(
            "SELECT 'mentions', owner, e.number FROM mentions CROSS JOIN entries e"
            f" ON e.id = target OR e.source = target WHERE owner {IN_LIST} AND e.moment <= ? ORDER BY e.moment, e.id",
            sources,
            self._view.until,
        )
        return self._followed(rows)

    def in_doubt(self, among: Collection[int] | None = None) -> set[int]:
        return {
            source
            for _, source, target in self.stated(DEPENDING_KEYS, "new", among)
            if source not in self._inactive and self.has_fallen(target) and not self._versions.are_one(source, target)
        }

    def amended(self, among: Collection[int] | None = None) -> set[int]:
        """The entries that one in force amends."""
        targets = None if among is None or len(among) > _MANY else self._every_version(among)
        found = self._followed(self.stated(["amends"], "old", targets))
        holding = set(self._view.in_force(relation.source for relation in found)) if found else ()
        return {relation.target for relation in found if relation.source in holding and not relation.fallen}

    def _every_version(self, numbers: Collection[int]) -> set[int]:
        firsts = {self._versions.all_of(number)[0] for number in self._versions.involved.intersection(numbers)}
        return set(numbers).union(*map(self._versions.all_of, firsts))

    def stated(self, kinds: Sequence[str], end: str, numbers: Collection[int] | None) -> list[tuple[str, int, int]]:
        """Each (kind, source, target) as written, whose `end` ("old" or "new") is among `numbers`; perhaps more."""
        sql = (
            "SELECT kind, new, old FROM links CROSS JOIN entries o ON o.number = old"
            f" CROSS JOIN entries n ON n.number = new WHERE kind {IN_LIST} AND o.moment <= ?2 AND n.moment <= ?2"
        )
        values = [self._view.until]
        if numbers is not None and len(numbers) <= _MANY:
            sql += f" AND {end} {IN_LIST}"
            values.append(json.dumps(list(numbers)))
        return self._view.among(f"{sql} ORDER BY links.rowid", kinds, *values).fetchall()

    def _followed(self, stated: Iterable[tuple[str, int, int]]) -> list[Relation]:
        found: dict[Relation, None] = {}
        for kind, source, target in stated:
            if self._versions.are_one(source, target):
                continue
            ends = self._versions.latest(target)
            for end in self._view.newest_first(ends)[::-1]:
                found[Relation(kind, source, end, self._inactive.issuperset(ends))] = None
        return list(found)

    def _from_active(self, relations: list[Relation]) -> list[Relation]:
        by_source: defaultdict[int, list[Relation]] = defaultdict(list)
        for relation in relations:
            if relation.source not in self._inactive and relation.source not in self._versions.twins:
                by_source[relation.source].append(relation)
        return [relation for source in self._view.newest_first(by_source)[::-1] for relation in by_source[source]]
