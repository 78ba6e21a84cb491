"""Which rules were lifted by editing or deleting an entry, where a new entry should have done it."""

from __future__ import annotations

from collections.abc import Iterator

from arx_engine.cache.rules import rules
from arx_engine.cache.variant import variant
from arx_engine.cache.view import View
from arx_engine.check.change_report import Changes
from arx_engine.check.comparison import Comparison
from arx_engine.fields import REVERSED_BY
from arx_engine.git.past_journal import JournalFiles
from arx_engine.graph import breadth_first
from arx_engine.model.rules import losses
from arx_engine.record import Record
from arx_engine.storage import entry_file


def lifted_by_hand(comparison: Comparison, changes: Changes) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Return, by the id of each entry that is to blame, the id of a rule's entry and the texts that it let in."""
    suspects = {edit.entry.id: edit.fields for edit in changes.edited}
    suspects |= {entry.id: ("id",) for entry in changes.deleted}
    # `changes` takes this for the original tool's way to reverse an entry, but it may name any entry.
    was, now = comparison.records_before, comparison.records_after
    suspects |= {id: (REVERSED_BY,) for id in was.keys() & now.keys() if now[id].reversed_by != was[id].reversed_by}
    if not suspects or not (comparison.before.column("forbids") or comparison.after.column("forbids")):
        return {}
    added: JournalFiles = {
        f"added-{at}.md": entry_file.render(one).encode() for at, one in enumerate(_added(comparison))
    }
    blamed: dict[str, tuple[str, tuple[str, ...]]] = {}
    # The journal as it would be if the change had only added entries.
    with variant(comparison.before, added) as honest:
        for loss in losses(rules(honest.view), rules(comparison.after)):
            holder = honest.view.column("id", [loss.rule.number])[loss.rule.number]
            near = suspects.keys() & {*_bearing_on(honest.view, holder), *_bearing_on(comparison.after, holder)}
            # A new wording lifts a rule only by hiding that one entry repeats another.
            likely = [id for id in near if not {"title", "body"}.issuperset(suspects[id])]
            blamed |= dict.fromkeys(likely or near, (holder, loss.texts))
    return blamed


def _added(comparison: Comparison) -> Iterator[Record]:
    was, now = comparison.records_before, comparison.records_after
    # The original tool reverses an entry by editing it.
    undoes = {new: old for old in now.keys() & was.keys() for new in now[old].reversed_by}
    for id in now.keys() - was.keys():
        yield now[id].adding({"reverses": [undoes[id]]}) if id in undoes else now[id]


def _bearing_on(view: View, id: str) -> set[str]:
    """Return the ids in the lineage of an entry, and in the lineages of its amendments."""

    def neighbours(number: int) -> list[int]:
        amendments = view.relations.stated(["amends"], "old", [number])
        return [*view.graph.neighbours(number), *(source for _, source, _ in amendments)]

    start = view.number(id)
    return set(view.column("id", breadth_first(start, neighbours)).values()) if start else set()
