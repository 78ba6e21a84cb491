"""Which entries belong in the resume text, under which heading, and which of them first."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from arx_engine.cache.decided import by_decided
from arx_engine.cache.view import View

_UNDONE_TYPES = ("decision", "override", "assumption", "proposal")
# How far back to look for entries of other scopes than the busiest.
_SPREAD_WINDOW = 400


class Section(NamedTuple):
    heading: str
    noun: str
    share: int
    """Its claim on the budget, against the others'."""
    types: tuple[str, ...] = ()
    numbers: Sequence[int] = ()


FORKS = Section("Forks: the journal disagrees with itself; ask before relying on either side", "forks", 2)
UNDONE = Section("Tried and undone: do not try again without new reasons", "undone", 3)
_PROPOSALS = Section("Open proposals: not in force until a person accepts them", "proposals", 2, ("proposal",))
_BLOCKERS = Section("Open blockers", "blockers", 3, ("blocker",))
_ACTIVE = (
    Section("Decisions and overrides in force", "decisions and overrides", 8, ("decision", "override")),
    Section("Assumptions", "assumptions", 2, ("assumption",)),
    Section("Risks", "risks", 2, ("risk",)),
    Section("Deferred", "deferrals", 1, ("defer",)),
    Section("Clarifications and other notes", "clarifications and notes", 1, ("clarification",)),
)


def sections(view: View, relevant: Sequence[int]) -> list[Section]:
    """Every section with its entries, best first. `relevant` are the entries on the topic, if there is one."""
    graph = view.graph
    place = {number: place for place, number in enumerate(relevant)}
    by_type = {type: section for section in (_BLOCKERS, *_ACTIVE, _PROPOSALS) for type in section.types}
    members: dict[Section, list[int]] = {section: [] for section in by_type.values()}
    types = view.column("type")
    left_out = graph.inactive.union(view.links.tombstones, view.versions.twins)
    for number in by_decided(view):
        if number not in left_out:
            members[by_type.get(types[number], _ACTIVE[-1])].append(number)
    ranked = {section: _spread(view, numbers) for section, numbers in members.items()}
    ranked[FORKS] = view.newest_first(graph.forks)
    ranked[UNDONE] = _undone(view)
    for fork, ends in graph.forks.items():
        if places := [place[number] for number in (fork, *ends) if number in place]:
            place[fork] = min(places)
    return [
        section._replace(numbers=sorted(ranked[section], key=lambda number: place.get(number, len(relevant))))
        for section in (_BLOCKERS, FORKS, *_ACTIVE, _PROPOSALS, UNDONE)
        if ranked[section]
    ]


def _spread(view: View, newest_first: list[int]) -> list[int]:
    """The newest of each scope in turn, so that one busy week does not push out the rest of the project."""
    window = newest_first[:_SPREAD_WINDOW]
    scopes = view.column("scope_key", window)
    groups: dict[str, list[int]] = {}
    for number in window:
        groups.setdefault(scopes[number].partition("/")[0], []).append(number)
    return [number for number in chain(*zip_longest(*groups.values())) if number] + newest_first[_SPREAD_WINDOW:]


def why_undone(view: View, number: int) -> list[int]:
    """The entry that last reversed it, if that is present; a tombstone in its latest wording."""
    why = view.reversers([number])[number][-1:]
    if why and why[0] in view.links.tombstones:
        return view.newest_first(view.graph.current(why[0]))[:1]
    return why


def _undone(view: View) -> list[int]:
    """Reversed and not reinstated, the most recently undone first."""
    graph = view.graph
    tombstones = view.links.tombstones
    reinstated = {stone for stone in tombstones if not tombstones.issuperset(graph.after(stone))}
    pending = list(reinstated)
    while pending:
        # A tombstone that was only reworded is reinstated with its last wording.
        earlier = tombstones.intersection(view.before(pending.pop())) - reinstated
        reinstated |= earlier
        pending += earlier
    tried = graph.reversed.intersection(view.having("type", *_UNDONE_TYPES)) - view.versions.hidden
    undone_by = {
        old: news[-1] if news else old for old, news in view.reversers(tried).items() if reinstated.isdisjoint(news)
    }
    place = {number: place for place, number in enumerate(view.newest_first(set(undone_by.values())))}
    return sorted(view.newest_first(undone_by), key=lambda old: place[undone_by[old]])
