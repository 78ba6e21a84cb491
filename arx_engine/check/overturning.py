"""Where an assistant has ended, revised or overridden a person's entry, and no person has taken that up."""

from __future__ import annotations

from typing import NamedTuple

from arx_engine.entry import Entry
from arx_engine.fields import PERSON
from arx_engine.graph import reachable
from arx_engine.rules import Rule, losses
from arx_engine.snapshot import Snapshot


class Overturn(NamedTuple):
    entry: Entry
    target: Entry
    verb: str
    weakened: tuple[str, ...]
    """The forbidden texts that are now allowed somewhere."""


def overturns(snapshot: Snapshot) -> list[Overturn]:
    """Find them all, oldest first."""
    acting = [entry for entry in snapshot.entries if entry.before or _is_override(entry)]
    if all(entry.actor == PERSON for entry in acting):
        return []
    # Whoever revises, supersedes or reverses an entry has seen it, and what it did.
    seen = set(reachable((entry for entry in acting if entry.actor == PERSON), lambda entry: entry.before))
    unseen = [entry for entry in acting if entry not in seen]
    pairs = [(new, old) for new in unseen for old in new.before]
    # A split beside a tombstone brings back what that undid, without ending it.
    pairs += [(new, one) for new, old in pairs if new.split for one in old.follow("reversed_by") if one is not new]
    pairs += [(new, old) for new in filter(_is_override, unseen) for old in new.follow("amends") if not old.has_fallen]
    return [_overturn(entry, target) for entry, target in dict.fromkeys(pairs) if target.protected]


def _is_override(entry: Entry) -> bool:
    return entry.type == "override" and entry.in_force


def _overturn(entry: Entry, target: Entry) -> Overturn:
    if target.id in entry.predecessors:
        verb = "reverses" if target.id in entry.reverses else "revises" if target.id in entry.revises else "supersedes"
        lost = losses([Rule(target)], [Rule(heir) for heir in entry.current if heir.in_force])
    else:
        verb = "overrides" if target.id in entry.amends else "goes against"
        lost = losses([Rule(target, _granted(entry, target))], [Rule(target, [entry])])
    return Overturn(entry, target, verb, tuple(text for loss in lost for text in loss.texts))


def _granted(override: Entry, target: Entry) -> list[Entry]:
    """Return a person's own version of an override, if that made an exception to the target's rules."""
    by_people = [version for version in override.versions if version.actor == PERSON]
    return [last for last in by_people[-1:] if last.type == "override" and target.id in last.amends]
