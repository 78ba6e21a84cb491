"""An entry: a record in its journal, pointing at the entries that it is linked with."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from arx_engine.errors import InvalidInputError
from arx_engine.fields import DETAILS, EVIDENCE, FIELDS, LINKS, PERSON, WAITING, Field, Fields
from arx_engine.graph import LineEnds, reachable
from arx_engine.homes import Home
from arx_engine.record import Copy, Record, lazy
from arx_engine.text.clean import clip, present
from arx_engine.text.dates import to_datetime, to_second, to_timestamp

T = TypeVar("T")

_LINK_LABELS = {link.key: link.label for link in LINKS} | {link.inverse: link.inverse_label for link in LINKS}
_ENDING = {link.key: link for link in LINKS if link.ends}
_ENDED_BY = {link.inverse: link for link in LINKS if link.ends}
_ARRIVING = {"mentioned_by", *(link.inverse for link in LINKS)}

by_age = attrgetter("place")


class Fact(NamedTuple):
    key: str
    label: str
    values: tuple[str, ...]
    are_ids: bool = False


class _LinkedIds:
    """An attribute that gives the ids of what `Entry.follow` finds under its name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, entry: "Entry", owner: type) -> tuple[str, ...]:
        return self if entry is None else entry.linked_ids(self._name)


class Entry(Fields):
    """One entry of a `Snapshot`, which sets its pointers. After that it never changes.

    It has an attribute for each field. Those of links are ids, and `follow` gives the entries themselves. Where a
    link ends nothing, both lead to its target's latest revision; `record` has the links as they were written.
    """

    superseded_by = _LinkedIds()
    revised_by = _LinkedIds()
    challenged_by = _LinkedIds()
    supports = _LinkedIds()
    amended_by = _LinkedIds()
    mentions = _LinkedIds()
    """The entries whose id its body holds, or to whose source it links."""
    mentioned_by = _LinkedIds()
    fallen = _LinkedIds()
    """Those of its grounds, and of the entries that it amends, of which no revision is active."""
    lifted_by = _LinkedIds()
    """The overrides that make exceptions to its rules."""

    place: int
    """In the journal's order, from 0 for the oldest."""
    state: str
    fork = False
    """Whether lines part here, or this is one of the current entries that disagree."""
    hidden = False
    """Whether another version is shown instead of it."""
    dismissed = False
    """Whether it is an assistant's junk that a person has cleared away, or the tombstone that did so."""
    twin_of: "Entry | None" = None
    """Where two branches wrote the same latest revision, the one that is shown instead of this."""
    repeats: "Entry | None" = None
    """If it is included and a nearer journal has the same entry, that one. Each still governs its own folder."""
    twins: "Sequence[Entry]" = ()
    """Those that it is shown instead of."""
    related: "dict[str, list[Entry]]" = {}
    """The entries at the other end of its links that end nothing, in both directions."""
    missing: frozenset[str] = frozenset()
    """The ids that it links to, and that are not in the journal."""
    line_ends: "LineEnds[Entry]"
    revision_ends: "LineEnds[Entry] | None" = None

    def __init__(self, copy: Copy) -> None:
        # What every entry has is set here: to add an attribute later costs an instance a dictionary of its own.
        self.id = copy.id
        self.first_id = copy.id
        """The id of its first version, which all its versions share."""
        self.type = copy.type
        self.moment = copy.moment
        self.place = 0
        self.state = "active"
        self.copy = copy
        """The copy whose text counts."""
        self.record: Record = copy
        """What it reads as: that copy, with the links of all others and what an unmarked revision inherits."""
        self.before: list[Entry] = []
        """The entries that it supersedes or reverses."""
        self.after: list[Entry] = []
        """The entries that supersede or reverse it, oldest first."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id} ({self.state}) {self.title!r}>"

    def __hash__(self) -> int:
        return hash(self.id)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Entry)
            and self.id == other.id
            and (self is other or self._comparison_key() == other._comparison_key())
        )

    def _comparison_key(self) -> object:
        return self.record, self.brief(), self.links, self.archived, [now.id for now in self.current]

    @lazy
    def _original(self) -> "Entry":
        """The one in the snapshot, of which this may be a clone."""
        return self

    @classmethod
    def of(cls, entry: "Entry", **changes: Any) -> Self:
        """Clone an entry as one of this class."""
        shown = cls.__new__(cls)
        vars(shown).update(vars(entry), _original=entry._original, **changes)
        return shown

    def having(self, **changes: Any) -> Self:
        """Return it with other values to show. The entries that it points at are as they were."""
        return self.of(self, **changes)

    # What it says

    def value_of(self, field: Field[T]) -> T:
        value: Any = self.linked_ids(field.key) if field.is_link else getattr(self.record, field.key)
        return value  # type: ignore[no-any-return]

    @property
    def scopes(self) -> tuple[str, ...]:
        """All its scopes, the main one first."""
        record = self.record
        if not record.other_scopes:
            return (record.scope,) if record.scope else ()
        return tuple(dict.fromkeys(filter(None, (record.scope, *record.other_scopes))))

    def changed_fields(self, version: "Entry") -> list[Field[Any]]:
        """Return the fields that differ from an earlier version. A link that only follows a revision is no change."""
        return [field for field in FIELDS if field.carried and self.differs(version, field)]

    @lazy
    def copies(self) -> Sequence[Copy]:
        return (self.copy,)

    @property
    def home(self) -> Home:
        return self.copy.home

    @property
    def journal(self) -> str | None:
        """The name of the journal that it is from, unless that is the one that was opened."""
        return None if self.copy.home.is_own else self.copy.home.name

    @property
    def as_shown(self) -> "Entry":
        return self.repeats or self

    def require_writable(self) -> None:
        """Raise if it is inherited or included, and so cannot be revised or ended from here."""
        if not self.home.is_writable:
            raise InvalidInputError(
                f"{clip(self.id, 80)} belongs to the journal {self.home.name}, and cannot be changed from here;"
                f" do that {self.home.way_to_change}. Here, an entry can amend it, and an override lift its rules"
            )

    @property
    def written_id(self) -> str:
        """The id in its file. `id` has its journal's name before that, if a nearer journal has the same."""
        return self.copy.as_written.id

    @property
    def extra(self) -> Mapping[str, Any]:
        """The keys that are not arx's own. This is a new dictionary, so that no change to it can reach a file."""
        return dict(self.record.extra)

    @lazy
    def date(self) -> datetime:
        return to_datetime(self.moment)

    @property
    def timestamp(self) -> str:
        return to_timestamp(self.moment)

    @property
    def archived(self) -> bool:
        return self.copy.line is not None

    @lazy
    def status(self) -> str | None:
        """What an imported record says of itself, such as "accepted". It has no bearing on `state`."""
        return self.record.extra_text("status")

    @property
    def source(self) -> str | None:
        """The file that it was imported from."""
        return self.record.extra_text("source")

    @property
    def adr_number(self) -> str | None:
        """What people call an imported record, such as "ADR-24"."""
        return self.record.label if self.source else None

    @property
    def numbered_title(self) -> str:
        return f"{self.adr_number} {self.title}" if self.adr_number else self.title

    @property
    def source_here(self) -> str | None:
        """The same from the root. The source of an included entry is in another repository."""
        return self.home.path + self.source if self.source and not self.home.is_included else None

    @property
    def evidence(self) -> str | None:
        """The commit that it was taken from, or the file, which may have "@" and a commit after it."""
        return self.record.extra_text(EVIDENCE)

    @property
    def waiting_because(self) -> str | None:
        """Why an import made a proposal of a record that does not call itself one."""
        reason = self.record.extra.get(WAITING)
        return reason if self.type == "proposal" and isinstance(reason, str) else None

    # Its links

    def follow(self, name: str) -> "Sequence[Entry]":
        """Return the entries at the other end of a kind of link, such as "rests_on" or "supports"."""
        if name in _ENDING:
            return [old for old in self.before if self._ends(old, name)]
        if name in _ENDED_BY:
            return [new for new in self.after if new._ends(self, _ENDED_BY[name].key)]
        if name == "lifted_by":
            return [new for new in self.follow("amended_by") if new.type == "override" and self.record.rule_texts]
        return (self.twin_of if self.twin_of and name in _ARRIVING else self).related.get(name, ())

    def _ends(self, old: "Entry", key: str) -> bool:
        return old.id in getattr(self.record, key) or (key == "reverses" and self.id in old.record.reversed_by)

    def linked_ids(self, name: str) -> tuple[str, ...]:
        found = [entry.id for entry in self.follow(name)]
        if not self.missing:
            return tuple(found)
        stated = getattr(self.record, name, ())
        listed = self.missing.union(found) if name in _ENDING else self.missing
        return tuple(dict.fromkeys([*(id for id in stated if id in listed), *found]))

    @property
    def links(self) -> dict[str, list[str]]:
        return {name: list(getattr(self, name)) for name in (*_LINK_LABELS, "mentioned_by")}

    @property
    def predecessors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.supersedes + self.reverses))

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.reversed_by + self.superseded_by))

    @lazy
    def current(self) -> "tuple[Entry, ...]":
        """What holds in its place, oldest first: the entry itself while it is active."""
        return (self._original,) if self.active else self.line_ends.of(self._original)

    # Its versions

    @lazy
    def versions(self) -> "Sequence[Entry]":
        """Every version of it, itself among them, oldest first."""
        return (self,)

    @lazy
    def deciding(self) -> "Entry":
        """The first version that was not a proposal; failing that, the first."""
        return self

    @lazy
    def by_assistant(self) -> bool:
        """Whether no version of it is by a person."""
        return self.record.actor != PERSON

    @property
    def revised(self) -> bool:
        """Whether it has other versions."""
        return len(self.versions) > 1

    def is_version_of(self, other: "Entry") -> bool:
        return self.first_id == other.first_id

    @lazy
    def latest(self) -> "Sequence[Entry]":
        """Its latest revision, which may be itself; several, oldest first, if branches revised it differently."""
        if not self.revision_ends:
            return (self,)
        ends = self.revision_ends.of(self._original)
        return oldest_first({end.twin_of or end for end in ends}) or (self,)

    def with_twins(self) -> "list[Entry]":
        """Return it, and then the entries that are the same revision again."""
        shown = self.twin_of or self
        return list(dict.fromkeys([self, shown, *shown.twins]))

    @property
    def decided(self) -> datetime:
        return self.deciding.date

    # Its standing

    @property
    def active(self) -> bool:
        return self.state == "active"

    @property
    def is_open(self) -> bool:
        """Whether it is active, and no twin is shown instead of it."""
        return self.state == "active" and not self.twin_of

    @property
    def in_force(self) -> bool:
        return self.is_open and self.type not in ("tombstone", "proposal")

    @property
    def has_fallen(self) -> bool:
        """Whether no revision of it is active."""
        return not self.active and not any(end.active for end in self.latest)

    @property
    def in_doubt(self) -> bool:
        return self.active and "fallen" in self.related

    @property
    def amended(self) -> bool:
        return any(new.in_force for new in self.related.get("amended_by", ())) and not self.has_fallen

    @property
    def undone(self) -> bool:
        """Whether it was reversed, and has not been reinstated: nothing but tombstones follows its tombstone."""
        if self.state != "reversed" or self.dismissed:
            return False
        tombstones = (new for new in self.follow("reversed_by") if new.type == "tombstone")
        return all(later.type == "tombstone" for later in reachable(tombstones, attrgetter("after")))

    @property
    def undone_by(self) -> "Entry | None":
        """The entry that last reversed it, if that is present; a tombstone in its latest wording."""
        last = next(reversed(self.follow("reversed_by")), None)
        return (last.current or [last])[-1] if last and last.type == "tombstone" else last

    @property
    def reason_for(self) -> "list[Entry]":
        """If it is a tombstone, the entries that any version of it undid, unless they are earlier versions."""
        versions = self.versions if self.type == "tombstone" else ()
        return list(dict.fromkeys(old for one in versions for old in one.follow("reverses") if not old.hidden))

    @property
    def protected(self) -> bool:
        """Whether it is a person's, and a decision, an override, a reversal or the home of a rule."""
        is_weighty = self.type in ("decision", "override", "tombstone") or bool(self.rule_texts or self.reverses)
        return is_weighty and not self.by_assistant

    @property
    def unanswered(self) -> bool:
        """Whether an assistant wrote this version, and no person has accepted or dismissed it."""
        return self.active and self.record.actor != PERSON

    @property
    def marks(self) -> tuple[str, ...]:
        marks = {"fork": self.fork, "in doubt": self.in_doubt, "amended": self.amended}
        return tuple(mark for mark, applies in marks.items() if applies)

    @lazy
    def effects(self) -> "Effects":
        """What its write brought about. They are filled in only on the entry that a write returns."""
        return Effects()

    # How it is shown

    def facts(self) -> list[Fact]:
        """Return the links and details that it has, in the order in which to show them."""
        labels = _LINK_LABELS | {"fallen": "Fallen", "lifted_by": "Lifted By", "mentioned_by": "Mentioned By"}
        # The original tool's two come first.
        names = dict.fromkeys(("supersedes", "reversed_by", *labels))
        facts = [Fact(name, labels[name], getattr(self, name), are_ids=True) for name in names]
        if not self.active:
            facts.append(Fact("current", "Current", tuple(now.id for now in self.current), are_ids=True))
        for field, value in self._details():
            facts.append(Fact(field.key, field.label, tuple(value) if field.many else (str(value),)))
        others = (("source", "Source", self.source), (EVIDENCE, "Evidence", self.evidence))
        for key, label, text in (
            *others,
            (WAITING, "Waits", self.waiting_because),
            ("journal", "Journal", self.journal),
        ):
            facts.append(Fact(key, label, (text,) if text else ()))
        return [fact for fact in facts if fact.values]

    def _details(self) -> list[tuple[Field[Any], Any]]:
        return [(field, field.written(value)) for field in DETAILS if (value := getattr(self, field.key))]

    def brief(self) -> dict[str, Any]:
        """Return the JSON that names it in a list."""
        return present(
            id=self.id,
            type=self.type,
            state=self.state,
            title=self.title,
            scope=self.scope,
            date=to_second(self.date),
            actor=self.actor,
            status=self.status,
            in_doubt=self.in_doubt or None,
            fork=self.fork or None,
            journal=self.journal,
        )

    def to_json(self) -> dict[str, Any]:
        return self.brief()

    def written_json(self) -> dict[str, Any]:
        """Return the JSON with which a write answers."""
        effects = {
            "put_in_doubt": briefs(self.effects.put_in_doubt),
            "restored": briefs(self.effects.restored),
            "ended_rules": [rule.to_json() for rule in self.effects.ended_rules],
        }
        folder = present(journal=self.effects.folder and str(self.effects.folder))
        return {"id": self.id} | folder | {key: found for key, found in effects.items() if found}


class EndedRule(NamedTuple):
    """Rules of an entry that a change to the journal takes off some file."""

    entry: Entry
    texts: tuple[str, ...]
    in_part: bool
    """Whether they still apply to other files."""
    softened: bool = False
    """Whether they apply as before, but with a lower severity."""

    def __str__(self) -> str:
        entry = f'{clip(self.entry.id, 80)} ("{clip(self.entry.title, 80)}")'
        outcome = "no longer apply to some of their files" if self.in_part else "no longer apply"
        outcome = "have a lower severity now" if self.softened else outcome
        return f"the rules ({clip(', '.join(self.texts), 300)}) of {entry} {outcome}"

    def to_json(self) -> dict[str, Any]:
        return present(
            id=self.entry.id,
            title=self.entry.title,
            forbids=[text for text in self.texts if text in self.entry.forbids],
            rules=[text for text in self.texts if text in self.entry.rules] or None,
            in_part=self.in_part,
            softened=self.softened or None,
        )


class Effects(NamedTuple):
    """What a write does to other entries, beside ending those that it links to."""

    put_in_doubt: tuple[Entry, ...] = ()
    restorable: tuple[Entry, ...] = ()
    """What a reversed entry had replaced, and in whose place nothing holds."""
    restored: tuple[Entry, ...] = ()
    """The revisions that brought those back, or what holds again after a dismissal."""
    notes: tuple[str, ...] = ()
    """What else the writer should know, a sentence each. The rules that end are among them."""
    ended_rules: tuple[EndedRule, ...] = ()
    overturned: tuple[Entry, ...] = ()
    """The protected entries that it ends, revises or overrides."""
    folder: Path | None = None
    """The `.arx` that it was written to, if there are others that it could have gone to."""
    files: Mapping[Path, bytes] = {}
    """The files that it made, for `Journal.undo`."""


class FullEntry(Entry):
    """An entry that was asked for in full. It keeps its body though the file changes, and its JSON has everything."""

    @classmethod
    def of(cls, entry: Entry, **changes: Any) -> Self:
        return super().of(entry, **{"body": entry.body, **changes})

    def to_json(self) -> dict[str, Any]:
        return self.brief() | present(
            content=self.body or None,
            decided=None if self.type == "proposal" else to_second(self.decided),
            supersedes=next(iter(self.supersedes), None),
            reversed_by=next(iter(self.reversed_by), None),
            reverses=next(iter(self.reverses), None),
            links=self.links,
            current=briefs(self.current),
            timestamp=self.timestamp,
            archived=self.archived,
            **{field.name: value for field, value in self._details()},
            split=self.split or None,
            evidence=self.evidence,
            dismissed=self.dismissed or None,
            extra=self.extra or None,
        )


Summary = Entry
"""An entry of which a caller wants no more than its heading."""


def briefs(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    return [entry.brief() for entry in entries]


def once(entries: Iterable[Entry]) -> list[Entry]:
    """Keep one of the entries that repeat each other: the one that they repeat, or else the first."""
    listed = list(entries)
    kept = {entry.id: entry for entry in listed if not entry.repeats}
    return [entry for entry in listed if kept.setdefault(entry.as_shown.id, entry) is entry]


def oldest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=by_age)


def newest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=by_age, reverse=True)


def last_decided_first(newest: Iterable[Entry]) -> list[Entry]:
    """Sort entries that come newest first, so that a revision stands where its entry was decided."""
    return sorted(newest, key=lambda entry: entry.deciding.place if entry.revision_ends else entry.place, reverse=True)
