"""Where an assistant has ended, revised or overridden a person's entry, and no person has taken that up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from arx_engine.cache.view import View
from arx_engine.entry import Entry
from arx_engine.graph import breadth_first
from arx_engine.model.rules import Rule, losses
from arx_engine.model.summary import PERSON


class Overturn(NamedTuple):
    entry: Entry
    target: Entry
    verb: str
    weakened: tuple[str, ...]
    """The forbidden texts that are now allowed somewhere."""


def overturns(view: View) -> list[Overturn]:
    """Oldest first."""
    graph = view.graph
    persons = set(view.having("actor", PERSON))
    acting = {new for successors in graph.successors.values() for new in successors}
    holding_overrides = set(view.in_force(view.having("type", "override")))
    acting |= holding_overrides
    if acting <= persons:
        return []
    # Whoever revises, supersedes or reverses an entry has seen it, and what it did.
    seen = set(breadth_first(-1, lambda number: persons if number == -1 else graph.predecessors.get(number, ())))
    unseen = view.newest_first(acting - seen)[::-1]
    pairs = [(number, old) for number in unseen for old in graph.predecessors.get(number, ())]
    # A split beside a tombstone brings back what that undid, without ending it.
    splits = set(view.having("split", 1))
    pairs += [(new, one) for new, old in pairs if new in splits for one in view.reversers([old])[old] if one != new]
    overrides = holding_overrides.intersection(unseen)
    amendments = [(one.source, one.target) for one in view.relations.leaving(["amends"], overrides) if not one.fallen]
    pairs += [pair for pair in amendments if pair[0] in overrides]
    pairs = [(number, target) for number, target in pairs if not persons.isdisjoint(view.versions.all_of(target))]
    numbers = list({number for pair in pairs for number in pair})
    entries = dict(zip(numbers, view.entries(numbers), strict=True))
    return [_overturn(view, entries, *pair) for pair in dict.fromkeys(pairs) if entries[pair[1]].protected]


def _overturn(view: View, entries: dict[int, Entry], number: int, target_number: int) -> Overturn:
    entry, target = entries[number], entries[target_number]
    rule = Rule(target_number, target.forbids, target.paths, {})
    if target.id in entry.predecessors:
        verb = "reverses" if target.id in entry.reverses else "revises" if target.id in entry.revises else "supersedes"
        heirs = view.records(view.in_force(view.graph.current(number))) if target.forbids else []
        lost = losses([rule], [Rule(0, heir.forbids, heir.paths, {}) for heir in heirs])
    else:
        verb = "overrides" if target.id in entry.amends else "goes against"
        granted = rule._replace(exceptions=_granted(view, number, target))
        lost = losses([granted], [rule._replace(exceptions={number: entry.paths})])
    return Overturn(entry, target, verb, tuple(text for loss in lost for text in loss.texts))


def _granted(view: View, override: int, target: Entry) -> dict[int, Sequence[str]]:
    """Return the exception that a person's own version of an override made, if any."""
    versions = view.newest_first(view.versions.all_of(override))
    by_person = next((one for one in view.entries(versions) if one.actor == PERSON), None)
    is_granted = by_person and by_person.type == "override" and target.id in by_person.amends
    return {override: by_person.paths} if by_person and is_granted else {}
