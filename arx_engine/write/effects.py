"""What a write does to the rest of the journal. Every kind of write, and the import, asks here."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from arx_engine.cache.rules import ended_rules, rules
from arx_engine.cache.view import View
from arx_engine.entry import Effects
from arx_engine.fields import DEPENDING_KEYS
from arx_engine.model.rules import Rule
from arx_engine.model.summary import NEVER_IN_FORCE
from arx_engine.record import Record


def effects_of(view: View, records: Sequence[Record]) -> Effects:
    """Work out what would follow from adding these records to the journal."""
    ended = _twins(view, (id for record in records for id in (*record.supersedes, *record.reverses)))
    revised = {view.versions.all_of(old)[0] for old in _twins(view, (id for one in records for id in one.revises))}
    fallen = {number for number in ended if view.versions.all_of(number)[0] not in revised}
    before = rules(view)
    lost = ended_rules(view, before, list(_rules_after(view, before, records, ended))) if before else ()
    overturned = [number for number in _gone_against(view, records, ended) if view.entry(number).protected]
    return Effects(
        put_in_doubt=tuple(view.summaries(put_in_doubt(view, fallen))),
        restorable=tuple(view.summaries(restorable(view, fallen))),
        notes=tuple(map(str, lost)),
        ended_rules=lost,
        overturned=tuple(view.summaries(overturned)),
    )


def preview(view: View, numbers: Collection[int]) -> Effects:
    """Work out what would follow from ending these entries, with nothing in their place."""
    return effects_of(view, [Record("", "tombstone", "", "", "", reverses=list(view.column("id", numbers).values()))])


def _twins(view: View, ids: Iterable[str]) -> set[int]:
    return {twin for number in view.having("id", *ids) for twin in view.versions.with_twins(number)}


def _gone_against(view: View, records: Sequence[Record], ended: Collection[int]) -> list[int]:
    """Return what the records end or override, and the tombstones of whatever they bring back."""
    overridden = _twins(view, (id for record in records if record.type == "override" for id in record.amends))
    numbers = {*ended, *(end for number in overridden for end in view.versions.latest(number))}
    for number in _twins(view, (id for record in records for id in record.supersedes)):
        if view.graph.reversed.intersection(view.versions.all_of(number)):
            numbers |= view.graph.current(number) & view.links.tombstones
    return view.newest_first({view.versions.twins.get(number, number) for number in numbers})[::-1]


def _rules_after(view: View, before: Sequence[Rule], records: Sequence[Record], ended: set[int]) -> Iterator[Rule]:
    """Yield the rules that would be in force. A record has no number yet, and so gets one below zero."""
    new = {record.id: -place for place, record in enumerate(records, 1)}
    first_version: dict[str, int] = {}

    def entry_of(id: str) -> int:
        """Give the same number for every version of an entry."""
        return first_version.get(id) or view.versions.all_of(view.number(id) or 0)[0]

    for record in records:
        first_version[record.id] = entry_of(record.revises[0]) if record.revises else new[record.id]
    gone = {id for record in records for id in (*record.supersedes, *record.reverses)}
    holding = {new[one.id]: one for one in records if one.type not in NEVER_IN_FORCE and one.id not in gone}
    staying = [number for number in view.in_force(view.having("type", "override")) if number not in ended]
    exceptions: dict[int, dict[int, Sequence[str]]] = {}
    for number, record in (holding | dict(zip(staying, view.records(staying), strict=True))).items():
        for id in record.amends if record.type == "override" else ():
            exceptions.setdefault(entry_of(id), {})[number] = record.paths
    for rule in before:
        if rule.number not in ended:
            yield rule._replace(exceptions=exceptions.get(view.versions.all_of(rule.number)[0], {}))
    for number, record in holding.items():
        if record.forbids:
            yield Rule(number, record.forbids, record.paths, exceptions.get(entry_of(record.id), {}))


def put_in_doubt(view: View, ended: Collection[int]) -> list[int]:
    """The active entries that depend on one of which no revision is left once `ended` are gone, oldest first."""
    inactive, versions = view.graph.inactive, view.versions
    falling = [number for number in ended if number not in inactive]
    dependents = {relation.source for relation in view.relations.arriving(DEPENDING_KEYS, falling)}.difference(ended)
    doubted = set()
    for _, source, target in view.relations.stated(DEPENDING_KEYS, "new", dependents):
        standing = set(versions.latest(target)) - inactive
        if source in dependents and standing and standing.issubset(ended):
            doubted.add(source)
    return view.newest_first(doubted)[::-1]


def restorable(view: View, reversed_now: Collection[int]) -> list[int]:
    """What these entries had replaced, if nothing else holds in its place; oldest first."""
    replaced = _replaced_by(view, reversed_now)
    return view.newest_first([old for old in replaced if is_rolled_back(view, old, reversed_now)])[::-1]


def holding_instead(view: View, number: int) -> list[int]:
    """What is in force in place of an entry, oldest first. After a roll-back, that is what was restored."""
    graph = view.graph
    lines, seen = {number}, {number}
    while lines:
        ends = {end for line in lines for end in graph.current(line)}
        if holding := view.in_force(ends):
            return view.newest_first(holding)[::-1]
        undone = [old for tombstone in ends for old in view.before(tombstone)]
        # The other side of a split is about something else.
        lines = {old for old in _replaced_by(view, undone) - seen if not _is_split(view, old)}
        seen |= lines
    return []


def _is_split(view: View, number: int) -> bool:
    others = (new for new in view.graph.after(number) if not view.versions.are_one(number, new))
    return any(not view.links.splits.isdisjoint(view.versions.all_of(new)) for new in others)


def _replaced_by(view: View, numbers: Collection[int]) -> set[int]:
    """What any version of these entries ended."""
    own = {version for number in numbers for version in view.versions.all_of(number)}
    return {old for version in own for old in view.before(version)} - own - view.versions.twins.keys()


def is_rolled_back(view: View, number: int, reversed_now: Collection[int] = ()) -> bool:
    """Whether an entry was superseded, and all that replaced it has been reversed."""
    graph, tombstones = view.graph, view.links.tombstones
    if graph.state(number) != "superseded" or number in tombstones or number in view.versions.hidden:
        return False
    return all(end in tombstones or end in reversed_now for end in graph.current(number))
