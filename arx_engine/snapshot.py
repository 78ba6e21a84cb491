"""The journal at one moment, in memory: entries that point at each other, and all that follows from their links.

The files as they are, an earlier date, a git commit and the outcome of a write are each a `Snapshot` of other copies.
The entries of inherited, nested and included journals are only more copies.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from arx_engine.entry import Entry, briefs, by_age, newest_first, oldest_first, once
from arx_engine.errors import UnknownEntryError
from arx_engine.fields import DISMISSED, PERSON, RELATIONS
from arx_engine.graph import LineEnds, circles, predecessors_first
from arx_engine.homes import Home, Homes, nearest_first
from arx_engine.problem import CYCLE, DANGLING, DUPLICATE, INCLUDED_PATH, NOT_UNICODE, Problem, by_place
from arx_engine.record import Copy, Record, as_revision, lazy, merged, prevailing
from arx_engine.text import ids, sources
from arx_engine.text.clean import clip
from arx_engine.versions import join_acceptances, link_versions

if TYPE_CHECKING:
    from arx_engine.joining import Joined

T = TypeVar("T")

_MOST_REMEMBERED = 24
_after = attrgetter("after")
_home_of = attrgetter("home")
_is_active = attrgetter("active")


class Fork(NamedTuple):
    """An entry whose successors lead to different current entries, the `ends`."""

    entry: Entry
    ends: tuple[Entry, ...]

    def to_json(self) -> dict[str, Any]:
        return self.entry.brief() | {"ends": briefs(self.ends)}


class Snapshot:
    def __init__(
        self,
        homes: Homes,
        copies: Sequence[Copy],
        unread: Sequence[Problem] = (),
        until: str | None = None,
        like: "Snapshot | None" = None,
    ) -> None:
        """Link these copies. `unread` are the problems met in reading them; entries after `until` are left out.

        An entry that is also in the snapshot `like` has the same id here, whatever journals have come or gone.
        """
        self.homes = homes
        self.home = homes.own
        self.root = homes.root
        self.top = homes.top
        self.copies = copies
        self.unread = unread
        self.until = until
        self.journals = nearest_first({homes.own, *map(_home_of, copies)}, homes.own)
        """Its own, and each other that has entries."""
        self._joined = self._join(like) if self.journals[1:] or (like and like.journals[1:]) else None
        copies = self._joined.copies if self._joined else copies
        self.by_id = {copy.id: Entry(copy) for copy in copies}
        self._duplicated = self._merge_copies(copies)
        self._later = {id for id, entry in self.by_id.items() if entry.moment > until} if until else set()
        for id in self._later:
            del self.by_id[id]
        self.entries = sorted(self.by_id.values(), key=attrgetter("moment", "id"))
        """Oldest first, and among those of one moment none before its predecessors."""
        join_acceptances(self.entries)
        self.linking = [entry for entry in self.entries if entry.record.has_links]
        """Those that state a link."""
        self.dismissed = self._find_dismissed()
        """An assistant's junk and the tombstones that cleared it away, which only their ids and a filter find."""
        self._broken: list[tuple[Entry, str]] = []
        self._backward: list[Entry] = []
        """The entries that are dated no earlier than a successor. Every circle has one."""
        self._remembered: dict[Hashable, Any] = {}
        self._past: Snapshot | None = None

        branch_points = self._link_lineages()
        self._put_in_order()
        link_versions(self._find_revisions(), branch_points, self._backward, self.by_id)
        self._link_relations()
        self.forks = _find_forks(branch_points)
        """The open forks, newest first."""
        self.has_repeats = self._mark_repeats() if any(home.is_included for home in self.journals) else False

    def as_of(self, moment: str | None) -> "Snapshot":
        if moment is None:
            return self
        if self._past is None or self._past.until != moment:
            self._past = Snapshot(self.homes, self.copies, self.unread, moment)
        return self._past

    def adding(self, records: Iterable[Record], home: Home | None = None) -> "Snapshot":
        """Return the journal as it would be with a file for each of these, by default in its own folder."""
        home = home or self.home
        added = [Copy.of(self.as_stored(record, home), home, f"{record.id}.md") for record in records]
        return Snapshot(self.homes, [*self.copies, *added], self.unread)

    def as_stored(self, record: Record, home: Home) -> Record:
        """Return a new record with its links as a file in that journal must have them."""
        return self._joined.as_stored(record, home) if self._joined else record

    def seen_from(self, home: Home) -> "Snapshot":
        """Return the same entries, with the `root` and the `imported` records of another journal."""
        view = Snapshot.__new__(Snapshot)
        vars(view).update(vars(self), home=home, root=Path(home.root), records=self.records)
        return view

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, which is kept for as long as it is among the last few that were asked for."""
        value: T = self._remembered.pop(key) if key in self._remembered else compute()
        self._remembered[key] = value
        if len(self._remembered) > _MOST_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        return value

    # Finding entries

    def present(self, ids: Iterable[str]) -> list[Entry]:
        """Return the entries that these whole ids name, of which some may name none."""
        return [self.by_id[id] for id in ids if id in self.by_id]

    def find(self, reference: str) -> Entry:
        """Find the entry that a person means by an id, four or more digits of its hex part, or "ADR 24"."""
        reference = reference.encode(errors="replace").decode()
        id = ids.referenced_id(reference)
        found = self.present([reference, id])[:1] or self._with_full_name(reference)
        if not found and ids.is_short_id(id):
            found = self.with_digits(id, at_start=True) or self.with_digits(id, at_start=False)
        found = found or self.with_adr_number(reference)
        if len(found := once(found)) == 1:
            return found[0]
        if not found:
            raise UnknownEntryError(f"no entry has the id '{clip(reference, 80)}'")
        listed = "".join(f"\n  {entry.id} - {clip(entry.title, 60)}" for entry in newest_first(found)[:20])
        raise UnknownEntryError(f"'{id}' is ambiguous; it could be any of {len(found)} entries:{listed}")

    def _with_full_name(self, reference: str) -> list[Entry]:
        """Find an entry as `NAME:ID`, whether or not another journal has that id too."""
        name, _, id = reference.partition(":")
        return (
            [entry for entry in self._by_written_id.get(id, ()) if name in (entry.home.name, entry.home.full_name)][:1]
            if id
            else []
        )

    def find_all(self, references: Iterable[str]) -> list[Entry]:
        return list(dict.fromkeys(map(self.find, references)))

    def with_digits(self, digits: str, *, at_start: bool) -> list[Entry]:
        """Return the entries whose hex part holds these digits."""
        digits = digits.lower()
        holding = (entry for id, entry in self.by_id.items() if digits in id)
        places = {entry: (ids.hex_part(entry.written_id) or "").find(digits) for entry in holding}
        return [entry for entry, place in places.items() if place == 0 or (place > 0 and not at_start)]

    def cited(self, citation: str, home: Home) -> list[Entry]:
        """Return what a file in a journal's folder means by an id or "ADR 24". The nearest that has it counts."""
        homes = [one for one in nearest_first(self.journals, home) if home.lies_in(one)]
        entries = self._by_written_id.get(citation, ())
        named = [entry for one in homes for entry in entries if entry.home == one]
        return named[:1] or self._numbered(citation, [one for one in homes if not one.is_included])

    def home_around(self, file: str) -> Home:
        """Return the nearest journal above a path from the top."""
        around = (home for home in self.journals if home.holds(file) and not home.is_included)
        return max(around, key=lambda home: len(home.prefix), default=self.homes.at(""))

    def with_adr_number(self, citation: str) -> list[Entry]:
        """Return the latest entry of each imported record that "ADR 24" may mean. Other text means none."""
        around = [home for home in self.journals if self.home.lies_in(home)]
        return self._numbered(citation, around) or [
            entry for home in self.journals if home not in around for entry in self._numbered(citation, [home])
        ]

    def _numbered(self, citation: str, homes: Sequence[Home]) -> list[Entry]:
        """Look for a record's number in the first of these journals that has it."""
        if not (self.records and sources.is_citation(citation)):
            return []
        labels = (
            {one.id: label for one in self.records.get(home, ()) if (label := one.record.label)} for home in homes
        )
        named = self.present(next(filter(None, (list(sources.numbered(citation, one)) for one in labels)), ()))
        # A record that was renumbered leaves its number to another, and one that was moved has had two sources.
        found = {entry for entry in named if not entry.hidden} or set(named)
        latest = [entry for entry in oldest_first(found) if found.isdisjoint(entry.after)]
        return list({entry.source: entry for entry in sorted(latest, key=_is_active)}.values())

    @lazy
    def listed(self) -> list[Entry]:
        """All that are not dismissed, oldest first."""
        return [entry for entry in self.entries if not entry.dismissed] if self.dismissed else self.entries

    @lazy
    def inactive(self) -> list[Entry]:
        """Those that were superseded or reversed, oldest first."""
        return [entry for entry in self.entries if entry.state != "active"]

    @lazy
    def placed(self) -> list[Entry]:
        """The active entries that have paths, oldest first."""
        return [entry for entry in self.entries if entry.record.paths and entry.state == "active"]

    @lazy
    def records(self) -> dict[Home, list[Entry]]:
        """Each journal's entries that have a source, oldest first."""
        found: dict[Home, list[Entry]] = {}
        for entry in (entry for entry in self.entries if entry.record.extra and entry.source):
            found.setdefault(entry.home, []).append(entry)
        return found

    @property
    def sources_here(self) -> set[str]:
        """The source of each imported record of every journal, from the root."""
        return {entry.source_here or "" for entries in self.records.values() for entry in entries}

    @property
    def imported(self) -> list[Entry]:
        """Those of its own."""
        return self.records.get(self.home, [])

    @lazy
    def _by_written_id(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.written_id, []).append(entry)
        return found

    @lazy
    def by_number(self) -> dict[int, Entry]:
        """By the numbers under which the cache has their texts."""
        return {entry.copy.number: entry for entry in self.entries}

    # What is wrong

    @lazy
    def all_problems(self) -> list[Problem]:
        found = (*self._differing_copies(), *self._broken_links(), *self._circles())
        # Only the source of an included journal can fix its links.
        ours = (problem for problem in found if INCLUDED_PATH not in problem.path)
        return sorted({*self.unread, *(self._joined.problems if self._joined else ()), *ours}, key=by_place)

    @property
    def problems(self) -> list[Problem]:
        """What every reader is warned of. A file that is not Unicode mostly reads well, and is left to the doctor."""
        return [problem for problem in self.all_problems if problem.kind != NOT_UNICODE]

    @property
    def missing_links(self) -> list[tuple[Entry, str]]:
        """Each entry that links to an id that is not in the journal, with that id."""
        # An entry may depend on one in a journal that is not read: beside ours, or not checked out.
        return [
            (entry, id)
            for entry, id in self._broken
            if id != entry.id and not entry.home.is_included
            if (entry.home.is_writable and not self.homes.lacks_some)
            or id not in entry.record.rests_on + entry.record.amends
        ]

    def _differing_copies(self) -> Iterator[Problem]:
        for entry in self._duplicated:
            shown = entry.copy.path + (f":{entry.copy.line}" if entry.copy.line else "")
            message = f"this copy of {entry.id} differs from the one that is shown, in {shown}"
            fix = "remove the copy that is wrong, or give one a new id"
            for copy in entry.copies:
                if copy.substance() != entry.copy.substance():
                    yield copy.problem("warning", DUPLICATE, message, fix)

    def _broken_links(self) -> Iterator[Problem]:
        for entry, id in self._broken:
            if id == entry.id:
                message = f"{id} links to itself, which is ignored"
                yield entry.copy.problem("warning", "self-link", message, "remove the link")
        for entry, id in self.missing_links:
            yield dangling_link(entry, id, "restore that entry or correct the id; `arx doctor` looks in git")

    def _circles(self) -> Iterator[Problem]:
        for group in map(oldest_first, circles(self._backward, _after)):
            named = ", ".join(entry.id for entry in group[:5]) + (" and more" if group[5:] else "")
            fix = "remove the link that points to a newer entry"
            yield group[0].copy.problem("error", CYCLE, f"the links of {named} form a cycle", fix)

    # Linking, in the order in which it is done

    def _join(self, like: "Snapshot | None") -> "Joined":
        from arx_engine.joining import Joined  # Most projects have one journal.

        reserved = {(entry.home, entry.written_id): entry.id for entry in like.entries} if like else {}
        return Joined(self.copies, self.home, reserved)

    def _merge_copies(self, every_copy: Sequence[Copy]) -> list[Entry]:
        """Make one entry of each id that has several copies, and return those entries."""
        others: defaultdict[str, list[Copy]] = defaultdict(list)
        for copy in every_copy if len(every_copy) > len(self.by_id) else ():
            if copy is not self.by_id[copy.id].copy:
                others[copy.id].append(copy)
        for id, copies in others.items():
            copies.append(self.by_id[id].copy)
            self.by_id[id] = entry = Entry(prevailing(copies))
            entry.copies = copies
            entry.record = merged(copies)
        return self.present(others)

    def _find_dismissed(self) -> list[Entry]:
        """Mark what a person has cleared away. If anything has been built on it since, it is only reversed."""
        groups = []
        for tombstone in (entry for entry in self.linking if entry.type == "tombstone" and entry.record.extra):
            junk = self.present(tombstone.record.reverses)
            is_marked = tombstone.record.extra_text(DISMISSED) == "true" and tombstone.record.actor == PERSON
            if is_marked and all(entry.record.actor != PERSON for entry in junk):
                groups.append({entry.id for entry in (tombstone, *junk)})
        ids: set[str] = set()
        while ids != (ids := set().union(*groups)):
            others = (entry.record for entry in self.linking if entry.id not in ids)
            built_on = {id for record in others for id in record.supersedes}
            groups = [group for group in groups if group.isdisjoint(built_on)]
        dismissed = self.present(ids)
        for entry in dismissed:
            entry.dismissed = True
        return dismissed

    def _targets(self, entry: Entry, ids: Iterable[str]) -> list[Entry]:
        """Return the entries that `entry` links to by these ids, and note the ids that lead nowhere."""
        found = []
        for id in ids:
            target = self.by_id.get(id)
            if target is not None and target is not entry:
                found.append(target)
            elif id not in self._later:
                self._broken.append((entry, id))
                entry.missing |= {id} - {entry.id}
        return found

    def _link_lineages(self) -> list[Entry]:
        """Point each entry at those that it ends, and give them their state. Return those with several successors."""
        line_ends: LineEnds[Entry] = LineEnds(_after, _is_active, by_age)
        branch_points = []

        def end(old: Entry, state: str) -> None:
            old.line_ends = line_ends
            if old.state != "reversed":
                old.state = state

        def link(old: Entry, new: Entry) -> None:
            new.before.append(old)
            old.after.append(new)
            if len(old.after) == 2:
                branch_points.append(old)
            if old.moment >= new.moment:
                self._backward.append(old)

        for new in self.linking:
            record = new.record
            stated = dict.fromkeys(record.supersedes + record.reverses) if record.reverses else record.supersedes
            for old in self._targets(new, stated):
                # What junk had ended holds again.
                if old.dismissed or not new.dismissed:
                    end(old, "reversed" if old.id in record.reverses else "superseded")
                    link(old, new)
        for old in self.linking:
            if old.record.reversed_by:
                for new in self._targets(old, old.record.reversed_by):
                    end(old, "reversed")
                    if new not in old.after:
                        link(old, new)
                # It counts even when the entry that it names is absent.
                if old.missing.intersection(old.record.reversed_by):
                    end(old, "reversed")
                old.after.sort(key=attrgetter("moment", "id"))
        return branch_points

    def _put_in_order(self) -> None:
        """Put predecessors first among entries of one moment, and give each entry its place."""
        if tied := {entry.moment for entry in self._backward}:
            groups = (list(group) for _, group in groupby(self.entries, attrgetter("moment")))
            ordered = (predecessors_first(group, _after) if group[0].moment in tied else group for group in groups)
            self.entries = [entry for group in ordered for entry in group]
        for place, entry in enumerate(self.entries):
            entry.place = place

    def _find_revisions(self) -> list[tuple[Entry, Entry]]:
        """Return the old and the new entry of each revision, which may only repeat the old without saying so."""
        repeating = [new for new in self.linking for old in new.before if old.record.title == new.record.title]
        for new in predecessors_first(repeating, _after) if self._backward else repeating:
            if len(new.record.revises) < len(new.record.supersedes):
                olds = self.present(sorted(new.record.supersedes))
                new.record = as_revision(new.record, [old.record for old in olds])
        revising = (new for new in self.linking if new.record.revises)
        return [(old, new) for new in revising for old in new.before if old.id in new.record.revises]

    def _link_relations(self) -> None:
        for entry in self.linking:
            fallen: list[Entry] = []
            for link in RELATIONS:
                if stated := getattr(entry.record, link.key):
                    targets = self._targets(entry, stated)
                    _relate(entry, targets, link.key, link.inverse)
                    fallen += (target for target in targets if link.depends and target.has_fallen)
            if fallen:
                _relate(entry, fallen, "fallen")
        mentioning = [entry for entry in self.entries if entry.copy.references]
        by_source: defaultdict[tuple[Home, str | None], list[Entry]] = defaultdict(list)
        for entry in chain(*self.records.values()) if mentioning else ():
            by_source[entry.home, entry.source].append(entry)
        for entry in mentioning:
            references = entry.record.references
            named = [other for other in self.present(references) if entry.home.may_link_to(other.home)]
            named += (found for source in references for found in by_source.get((entry.home, source), ()))
            _relate(entry, oldest_first(named), "mentions", "mentioned_by")

    def _mark_repeats(self) -> bool:
        """Find the included entries that a nearer journal has too, in the same state. Tell whether there are any."""
        distance = {home: at for at, home in enumerate(self.journals)}
        firsts: dict[Hashable, Entry] = {}
        found = False
        for same in (same for same in self._by_written_id.values() if same[1:]):
            for entry in sorted(same, key=lambda entry: distance[entry.home]):
                record = entry.record
                key = entry.written_id, entry.state, entry.moment, entry.copy.text_key, record.paths, record.rule_texts
                if (first := firsts.setdefault(key, entry)) is not entry and entry.home.is_included:
                    entry.repeats, found = first, True
        return found


def _relate(entry: Entry, targets: Iterable[Entry], name: str, inverse: str | None = None) -> None:
    """Link an entry to the latest revisions of its targets. They point back at it for as long as it is active."""
    ends = {end.id: end for target in targets if not target.is_version_of(entry) for end in target.latest}
    for end in ends.values():
        _point(entry, name, end)
        if inverse and entry.is_open:
            _point(end, inverse, entry)


def _point(entry: Entry, name: str, other: Entry) -> None:
    if not entry.related:
        entry.related = {}  # Until now it has shared the empty one of its class.
    entry.related.setdefault(name, []).append(other)


def _find_forks(branch_points: Iterable[Entry]) -> list[Fork]:
    def unsplit(old: Entry) -> list[Entry]:
        return [new for new in old.after if not new.split]

    line_ends: LineEnds[Entry] = LineEnds(unsplit, _is_active, by_age)
    forks = []
    for entry in newest_first(branch_points):
        outcomes: set[frozenset[Entry]] = set()
        ends: set[Entry] = set()
        for successor in unsplit(entry):
            line = {end.twin_of or end for end in line_ends.of(successor)}
            live = frozenset(end for end in line if end.type != "tombstone")
            # A tombstone on the entry itself counts as the outcome "nothing"; one further on withdraws the line.
            if live or (line and successor.type == "tombstone"):
                outcomes.add(live)
                ends.update(live or line)
        if len(outcomes) > 1:
            forks.append(Fork(entry, tuple(oldest_first(ends))))
            for member in (entry, *ends):
                member.fork = True
    return forks


def dangling_link(entry: Entry, id: str, fix: str) -> Problem:
    return entry.copy.problem("error", DANGLING, f"it links to {clip(id, 120)}, which is not in the journal", fix)
