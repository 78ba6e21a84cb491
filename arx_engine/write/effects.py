"""What a write does to the rest of the journal, found by comparing the journal before it and after it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from arx_engine.areas import Follow
from arx_engine.entry import Effects, Entry, oldest_first
from arx_engine.errors import ProtectedError
from arx_engine.fields import LINKS, PERSON
from arx_engine.homes import Home
from arx_engine.lineage import restorable
from arx_engine.losses import ended_rules, losses
from arx_engine.record import Record
from arx_engine.rules import Rule
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip


def effects_of(before: Snapshot, after: Snapshot, records: Sequence[Record], follow: Follow) -> Effects:
    """Work out what follows from these records, which `after` has and `before` has not."""
    ended = _with_twins(before, (id for record in records for id in record.supersedes + record.reverses))
    revised = {old.first_id for record in records for old in before.present(record.revises)}
    lost = ended_rules(before, after, follow)
    return Effects(
        put_in_doubt=tuple(_put_in_doubt(ended, after)),
        restorable=tuple(restorable({old for old in ended if old.first_id not in revised})),
        notes=tuple(map(str, lost)),
        ended_rules=lost,
        overturned=tuple(entry for entry in _overturned(before, records, ended) if entry.protected),
    )


def preview(snapshot: Snapshot, entries: Iterable[Entry], follow: Follow) -> Effects:
    """Work out what would follow from ending these entries, with nothing in their place."""
    ids: defaultdict[Home, list[str]] = defaultdict(list)
    for entry in entries:
        entry.require_writable()
        ids[entry.home] += (twin.id for twin in entry.with_twins())
    records = {home: Record(id=f" {home.name}", type="tombstone", moment="~", reverses=ids[home]) for home in ids}
    after = snapshot
    for home, record in records.items():
        after = after.adding([record], home)
    return effects_of(snapshot, after, list(records.values()), follow)


def _with_twins(snapshot: Snapshot, ids: Iterable[str]) -> set[Entry]:
    return {twin for entry in snapshot.present(ids) for twin in entry.with_twins()}


def _put_in_doubt(ended: Iterable[Entry], after: Snapshot) -> list[Entry]:
    """Return the entries of `after` that depend on one that has fallen only now, oldest first."""
    fallen = (old for old in ended if old.active and after.by_id[old.id].has_fallen)
    dependents = {entry.id for old in fallen for link in LINKS if link.depends for entry in old.follow(link.inverse)}
    return oldest_first(entry for entry in after.present(dependents) if entry.in_doubt)


def _overturned(snapshot: Snapshot, records: Sequence[Record], ended: Collection[Entry]) -> list[Entry]:
    """Return what the records end or override, and the tombstones of whatever they bring back."""
    found = set(ended)
    for record in records:
        if record.type == "override":
            found.update(end for amended in snapshot.present(record.amends) for end in amended.latest)
        for old in _with_twins(snapshot, record.supersedes):
            if any(version.state == "reversed" for version in old.versions):
                found.update(now for now in old.current if now.type == "tombstone")
    return oldest_first({entry.twin_of or entry for entry in found})


def assistant_warnings(
    before: Snapshot, written: Sequence[Entry], protected: Sequence[Entry], follow: Follow, *, refuse: bool
) -> list[str]:
    """Return what an assistant must tell the user if its write does what is a person's to do, or `refuse` it."""
    first = written[0]
    if first.actor == PERSON:
        return []
    notes = []
    settled = ", ".join(old.id for old in first.follow("supersedes") if old.type == "proposal")
    if settled and first.type != "proposal":
        if refuse:
            raise ProtectedError(
                f"{settled} is a proposal, which only a person can accept; revise it, or supersede it with a proposal"
            )
        notes.append(f"Tell the user that you have settled a proposal, which is for a person to do: {settled}.")
    if protected:
        id, title = protected[0].id, clip(protected[0].title, 80)
        if refuse:
            key = "challenges" if protected[0].home.is_writable else "amends"
            link = "that names it" if protected[0].type == "tombstone" else f"with `{key}: {id}`"
            raise ProtectedError(
                f'{id} ("{title}") is a person\'s, and may not be ended, revised or overridden here; '
                f"record a proposal {link} instead, and tell the user, who can accept it"
            )
        ids = ", ".join(entry.id for entry in protected)
        notes.append(f"Tell the user that you have changed what a person decided: {ids}.")
    if refuse and any(_brings_a_rule(before, entry, follow) for entry in written):
        raise ProtectedError("only a proposal can be given a rule here; it applies once a person accepts that")
    return notes


def _brings_a_rule(before: Snapshot, entry: Entry, follow: Follow) -> bool:
    """Tell whether an entry forbids something in some file where those that it replaces do not."""
    had = [Rule(old) for old in before.present(entry.record.supersedes) if old.in_force]
    return entry.type != "proposal" and any(losses([Rule(entry)], had, follow))
