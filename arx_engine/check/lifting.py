"""Which rules were lifted by editing or deleting an entry, where a new entry should have done it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from arx_engine.check.change_report import Changes
from arx_engine.check.comparison import Comparison
from arx_engine.entry import Entry
from arx_engine.graph import reachable
from arx_engine.record import Record
from arx_engine.rules import losses, rules
from arx_engine.snapshot import Snapshot


def lifted_by_hand(comparison: Comparison, changes: Changes) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Return, by the id of each entry that is to blame, the id of a rule's entry and the texts that it let in."""
    suspects = {edit.entry.id: edit.fields for edit in changes.edited}
    suspects |= {entry.id: ("id",) for entry in changes.deleted}
    # `changes` takes this for the original tool's way to reverse an entry, but it may name any entry.
    was, now = comparison.records_before, comparison.records_after
    suspects |= {id: ("reversed_by",) for id in was.keys() & now.keys() if now[id].reversed_by != was[id].reversed_by}
    if not suspects:
        return {}
    blamed: dict[str, tuple[str, tuple[str, ...]]] = {}
    # The journal as it would be if the change had only added entries.
    honest = comparison.before.adding(_added(comparison))
    for loss in losses(rules(honest), rules(comparison.after)):
        holder = loss.entry.id
        near = suspects.keys() & {*_bearing_on(honest, holder), *_bearing_on(comparison.after, holder)}
        # A new wording lifts a rule only by hiding that one entry repeats another.
        likely = [id for id in near if not {"title", "body"}.issuperset(suspects[id])]
        blamed |= dict.fromkeys(likely or near, (holder, loss.texts))
    return blamed


def _added(comparison: Comparison) -> Iterator[Record]:
    was, now = comparison.records_before, comparison.records_after
    # The original tool reverses an entry by editing it.
    undoes = {new: old for old in now.keys() & was.keys() for new in now[old].reversed_by}
    for id in now.keys() - was.keys():
        yield now[id].adding(reverses=[undoes[id]]) if id in undoes else now[id]


def _bearing_on(snapshot: Snapshot, id: str) -> set[str]:
    """Return the ids in the lineage of an entry, and in the lineages of its amendments."""
    amending: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in snapshot.linking:
        for amended in entry.record.amends:
            amending[amended].append(entry)
    found = reachable(snapshot.present([id]), lambda entry: entry.after + entry.before + amending[entry.id])
    return {entry.id for entry in found}
