"""Which entries are versions of one another, and which of them stands for the rest.

Two branches may each take the same step, and git then merges both files. So entries that end the same entries with
the same words are versions too, and latest revisions that say the same are *twins*, of which one is shown. Entries that
two branches made from one suggestion are versions as well.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter

from arx_engine.entry import Entry, by_age, newest_first, oldest_first
from arx_engine.fields import PERSON, SUGGESTION
from arx_engine.graph import LineEnds, reachable

Pair = tuple[Entry, Entry]


def join_acceptances(entries: Sequence[Entry]) -> None:
    """Where branches each made an entry of one suggestion, let one of these read as a revision of the other."""
    alike: defaultdict[Hashable, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.record.extra):
        record = entry.record
        if (key := record.extra_text(SUGGESTION)) and not record.supersedes:
            alike[entry.home, key, record.type, record.title].append(entry)
    groups = [group for group in alike.values() if group[1:]]
    ended = {id for entry in entries for id in entry.record.supersedes + entry.record.reverses} if groups else set()
    for group in groups:
        # One that its branch went on to change comes last, so that the change holds.
        for old, new in pairwise(sorted(group, key=lambda entry: entry.id in ended)):
            new.record = new.record.adding(supersedes=[old.id], revises=[old.id])


def link_versions(
    revisions: Sequence[Pair], branch_points: Sequence[Entry], backward: Iterable[Entry], by_id: Mapping[str, Entry]
) -> None:
    """Set each entry's versions, given the old and the new entry of every revision.

    `branch_points` are the entries with several successors. Every circle of links has an entry in `backward`.
    """
    families = _join(revisions)
    repeats = _repeated_steps(branch_points, by_id)
    if repeats:
        families = _join([*revisions, *repeats])
    later: dict[str, list[Entry]] = {}
    for old, new in revisions:
        later.setdefault(old.id, []).append(new)
    branched = {by_id[id].first_id for id, news in later.items() if news[1:]}
    branched.update(first.first_id for first, _ in repeats)
    for first_id in branched:
        family = by_id[first_id].versions
        # Whatever joins two branches of one entry is a revision of both.
        later.update({old.id: [new for new in old.after if new.is_version_of(old)] for old in family})
        _find_twins([version for version in family if not later[version.id]], by_id)
    ends: LineEnds[Entry] = LineEnds(lambda old: later.get(old.id, ()), lambda old: not later.get(old.id), by_age)
    for family in families:
        deciding = next((version for version in family if version.type != "proposal"), family[0])
        by_assistant = all(version.record.actor != PERSON for version in family)
        for version in family:
            version.revision_ends = ends
            version.deciding = deciding
            version.by_assistant = by_assistant
            version.hidden = bool(later.get(version.id) or version.twin_of)
    # Versions that revise each other in a circle have no latest one, and must not vanish.
    for first_id in {entry.first_id for entry in backward if entry.revised}:
        for version in by_id[first_id].versions:
            version.hidden &= bool(ends.of(version))


def _join(pairs: Iterable[Pair]) -> list[list[Entry]]:
    """Give the entries that these pairs connect one list of versions, and return the lists."""
    families: dict[str, list[Entry]] = {}
    for old, new in pairs:
        larger, smaller = families.setdefault(old.id, [old]), families.setdefault(new.id, [new])
        if larger is smaller:
            continue
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        larger += smaller
        for version in smaller:
            families[version.id] = larger
    distinct = [family for id, family in families.items() if family[0].id == id]
    for family in distinct:
        family.sort(key=by_age)
        for version in family:
            version.versions = family
            version.first_id = family[0].id
    return distinct


def _repeated_steps(branch_points: Iterable[Entry], by_id: Mapping[str, Entry]) -> list[Pair]:
    """Find the pairs of entries that end the same entries with the same words."""
    starts = [old for old in branch_points if len({new.title for new in old.after}) < len(old.after)]
    ended: defaultdict[Entry, list[Entry]] = defaultdict(list)
    for old in reachable(starts, attrgetter("after")):
        for new in old.after:
            if not new.is_version_of(old):
                ended[new].append(old)
    same_as: dict[str, str] = {}

    def name(entry: Entry) -> str:
        return same_as.get(entry.first_id, entry.first_id)

    first_to_say: dict[Hashable, Entry] = {}
    pairs = []
    # Oldest first, so that what a step links to is already known to be one entry.
    for new in oldest_first(ended):
        step = frozenset(map(name, ended[new])), _wording(new, name, by_id), new.split, bool(new.record.reverses)
        first = first_to_say.setdefault(step, new)
        if name(first) != name(new):
            same_as[new.first_id] = name(first)
            pairs.append((first, new))
    return pairs


def _find_twins(latest: Iterable[Entry], by_id: Mapping[str, Entry]) -> None:
    name = attrgetter("first_id")
    alike: defaultdict[Hashable, list[Entry]] = defaultdict(list)
    for version in newest_first(latest):
        alike[_wording(version, name, by_id), frozenset(map(name, version.after))].append(version)
    for shown, *twins in alike.values():
        shown.twins = twins
        for twin in twins:
            twin.twin_of = shown


def _wording(entry: Entry, name: Callable[[Entry], str], by_id: Mapping[str, Entry]) -> Hashable:
    return entry.record.wording(lambda id: name(by_id[id]) if id in by_id else id)
