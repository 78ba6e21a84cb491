"""The entries that bring the journal into line with the records. No entry is ever edited."""

from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from itertools import count, pairwise
from operator import attrgetter
from os.path import isabs
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arx_engine import limits
from arx_engine.adr.files import Skipped
from arx_engine.adr.history import History, id_digits, is_imported
from arx_engine.adr.links import Links, Unresolved, not_linked
from arx_engine.adr.outline import plain
from arx_engine.adr.records import TYPES, Adr
from arx_engine.adr.vocabulary import OWN_FILE, vocabulary_of
from arx_engine.entry import EndedRule, oldest_first
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.fields import CARRIED, LINKS, RELATION_KEYS, WAITING
from arx_engine.git.history import FileDates, commit_date, file_dates
from arx_engine.git.objects import local_blobs
from arx_engine.git.work_tree import uncommitted
from arx_engine.graph import reachable
from arx_engine.record import Record, lazy, repeated
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import clip, present
from arx_engine.text.dates import parse_moment, to_datetime, to_moment, to_second
from arx_engine.text.encoding import decode
from arx_engine.text.markdown import escaped
from arx_engine.text.sources import EXTENSIONS, TOMBSTONE_SOURCE, record_number, source_file
from arx_engine.write.files import checked

ALONE = "imported_alone"
"""The key of a record whose file was named without its folder, so that `arx import` leaves the folder out."""

Dated = tuple[str, str]
"""A moment, and where it comes from."""


class Dependent(NamedTuple):
    """An entry that rests on, or amends, one that an import changed."""

    id: str
    title: str
    in_doubt: bool
    """Whether its ground has fallen, and was not only revised."""


class Imported(NamedTuple):
    """An entry that an import wrote."""

    source: str
    id: str
    type: str
    title: str
    date: str
    date_from: str
    """One of "record", "name" (of its file), "commit" and "file"."""
    change: str
    """One of "new", "revised" (the source changed), "linked" (repeated to carry a later link), "corrected" (the same
    text now gives another type or more scopes, as after a word is added to the vocabulary), "moved", "reinstated" and
    "reversed"."""
    status: str | None = None
    dependents: tuple[Dependent, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict() | {"dependents": [one._asdict() for one in self.dependents] or None})


class Linked(NamedTuple):
    """A link between two sources, which the new one's entry holds."""

    old: str
    new: str
    old_id: str
    new_id: str
    split: bool = False
    kind: str = "supersedes"
    """Or "challenges", "amends" or "rests_on"."""


class Dates:
    """The dates of the files below one folder, for records that state none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: dict[tuple[Path, str], Dated] = {}

    @lazy
    def _committed(self) -> dict[Path, FileDates]:
        return file_dates(self._folder, EXTENSIONS)

    def of_file(self, path: Path, which: Literal["first", "last", "touched"]) -> Dated:
        """Ask git, so that every clone agrees. Else take only the file's day, so that copies made on one day agree."""
        if (path, which) not in self._found:
            with suppress(GitError):
                if path in self._committed and (which == "first" or not uncommitted(path.parent, path.name)):
                    self._found[path, which] = to_moment(getattr(self._committed[path], which)), "commit"
        if (path, which) not in self._found:
            with disk.failing_as(f"read {path}"):
                day = commit_date(int(path.stat().st_mtime)).date()
            self._found[path, which] = parse_moment(str(day)), "file"
        return self._found[path, which]

    def of_ending(self, adr: Adr) -> Dated:
        """Find the commit that gave a record the status which ended it, if it had held before."""
        statement, source = adr.status.statement, adr.source
        if statement and adr.status.stage != "rejected" and not source.in_log and source.path in self._committed:
            versions = self._committed[source.path].versions
            word = plain(statement.text).casefold().partition(" ")[0]
            uses = source.text.casefold().count(word)
            with suppress(GitError):
                blobs = local_blobs(source.path.parent, [one.blob for one in versions]) if versions[1:] else ()
                lacking = [decode(blob).casefold().count(word) < uses for blob in blobs]
                gained = [one for one, was_lacking in zip(versions[1:], lacking, strict=False) if was_lacking]
                if gained:
                    return to_moment(gained[-1].date), "commit"
        return "", adr.date_from


class Plan:
    def __init__(
        self, snapshot: Snapshot, root: Path, actor: str, links: Links, histories: dict[Adr, History], dates: Dates
    ) -> None:
        self.snapshot = snapshot
        self.records: dict[str, Record] = {}
        """By id, in the order in which to write them, so that a next run builds on what a crash leaves."""
        self.report: list[Imported | Linked | Skipped | Unresolved | EndedRule] = []

        self._root = root
        self._actor = actor
        self._links = links
        self._histories = histories
        self._dates = dates
        self._dates_in = vocabulary_of(root).dates_in
        self._adr_of = {entry.id: adr for adr, history in histories.items() for entry in history.entries}
        self._latest = {adr: history.last.record for adr, history in histories.items() if history.entries}
        self._changed = {adr for adr in self._latest if _has_changed(adr, histories[adr])}
        self._ended = {adr for adr, history in histories.items() if history.ended}
        self._to_supersede: defaultdict[Adr, list[Adr]] = defaultdict(list)

    def add(self, adr: Adr, *, alone: bool) -> None:
        """Plan the entries for one record. All that it links to must have been added."""
        history = self._histories[adr]
        successors = self._unlinked_successors(adr)
        is_ending = bool(successors) or adr.status.ended
        comes_back = self._comes_back(adr)
        change = None
        try:
            if comes_back or not history.ended:
                draft = self._draft(adr, {ALONE: "true"} if alone else {})
                change = "reinstated" if comes_back else self._change(adr, draft, is_ending)
            if change:
                self._add_entry(adr, draft, change)
        except InvalidInputError as error:
            self.report.append(Skipped(adr.source.name, str(error)))
            return
        entry = self._latest[adr]
        if not change:
            origin = f" from {history.source}" if history.source != adr.source.name else ""
            state = f", and {history.last.state}" if history.ended else ""
            self.report.append(Skipped(adr.source.name, f"already imported{origin}{state}", entry.id))
        for new in successors:
            self._to_supersede[new].append(adr)
        if is_ending:
            self._ended.add(adr)
            if not successors and not history.ended:
                self._add_tombstone(adr)
        elif history.own_tombstone and not change and not self._links.successors[adr]:
            reason = "it no longer says that it has ended; to reinstate it, give it a status such as 'accepted'"
            self.report.append(Unresolved(adr.source.name, reason))
        if adr.status.is_unclear and not history.ended:
            outcome = "it waits as a proposal" if entry.type == "proposal" else f"{entry.id} stays a {entry.type}"
            reason = f"its status is not understood, so {outcome}; reword it, or add the word to {OWN_FILE}"
            self.report.append(Unresolved(adr.source.name, reason, adr.status.quote(200)))

    def _comes_back(self, adr: Adr) -> bool:
        """Tell whether a record that an import had ended now says otherwise, or has left its folder."""
        history = self._histories[adr]
        if not history.own_tombstone or adr.status.ended or self._links.successors[adr]:
            return False
        return bool(adr.status.stage) or (not adr.status.statement and _has_moved(adr, history))

    def _unlinked_successors(self, old: Adr) -> list[Adr]:
        """Return the successors whose link to `old` is still to be written, and report those where it cannot be."""
        history, stated = self._histories[old], self._links.successors[old]
        later = reachable([history.last], attrgetter("after")) if history.entries and stated else ()
        linked = {self._adr_of.get(entry.id) for entry in later}
        is_closed = history.ended and not history.own_tombstone
        is_split = is_closed and all(self._adr_of.get(entry.id) in stated for entry in history.last.after)
        found = []
        for new in (new for new in stated if new not in linked):
            theirs = self._histories[new]
            if theirs.ended and not self._comes_back(new):
                self._not_linked(old, new, f"{theirs.last.id} is {theirs.last.state}, and a link would revive it")
            elif new.status.is_unclear and all(entry.type == "proposal" for entry in theirs.live):
                self._not_linked(old, new, "the newer record's status is not understood, so it does not hold")
            elif is_closed and not is_split:
                entry = history.last
                self._not_linked(old, new, f"{entry.id} is already {entry.state}, and a link would make a fork")
            else:
                found.append(new)
        return found

    def _change(self, adr: Adr, draft: Record, is_ending: bool) -> str | None:
        """Say why a record needs an entry, if it does. One that was edited to say that it has ended needs none."""
        history, olds = self._histories[adr], self._to_supersede[adr]
        if not history.entries:
            return "new"
        entry = history.last.record
        if len(history.live) > 1 or (adr in self._changed and (olds or not is_ending)):
            return "revised"
        gains_a_link = any({*getattr(draft, key)} - {*getattr(entry, key)} for key in RELATION_KEYS)
        if olds or (gains_a_link and not is_ending):
            return "linked"
        gains_a_scope = {*draft.other_scopes} - {*history.last.scopes}
        if (draft.type != entry.type or gains_a_scope) and not is_ending:
            return "corrected"
        if not _has_moved(adr, history):
            return None
        # One that ends is still looked up by its number.
        is_renumbered = adr.number != record_number(history.source, entry.body)
        return "moved" if is_renumbered or not is_ending else None

    def _draft(self, adr: Adr, extra: dict[str, str]) -> Record:
        """Draft a record's next entry, with no date and no predecessors yet."""
        if self._histories[adr].entries:
            draft = self._revision(adr)
        else:
            body = adr.source.text
            draft = Record(type=adr.type, actor=self._actor, title=adr.title, scope=adr.scope, body=body, extra=extra)
        # What the old record names as its successor is no proposal.
        type = "decision" if draft.type == "proposal" and self._to_supersede[adr] else draft.type
        keys = {**draft.extra, "source": adr.source.name, "status": adr.status.word}
        is_waiting = adr.status.is_unclear and type == "proposal"
        keys[WAITING] = is_waiting and f"its status “{adr.status.quote(60)}” is not understood"
        relations = {key: self._relations(adr, key, getattr(draft, key), type) for key in RELATION_KEYS}
        draft = draft.having(other_scopes=_other_scopes(adr, self._histories[adr], draft.scope))
        return draft.having(type=type, extra={key: value for key, value in keys.items() if value}, **relations)

    def _revision(self, adr: Adr) -> Record:
        """Repeat a record's last entry with what the record now says, and with all that people have added."""
        history = self._histories[adr]
        entry, imported, earlier = history.last, history.last_imported, _earlier(history)
        is_changed = adr in self._changed
        # An import that left more of the heading in the title read the same title.
        has_same_title = adr.title == imported.title or adr.title in imported.title in adr.heading
        is_renamed = is_changed and not has_same_title
        # What was decided does not become a proposal again, and a type that a person chose stays.
        is_a_persons_version = entry is not imported and not is_changed
        keeps_type = not history.ended and (adr.type == "proposal" or is_a_persons_version)
        keeps_type |= entry.type not in ("decision", *TYPES.values())
        draft = repeated(entry.record, self._actor, "").having(
            type=entry.type if keeps_type else adr.type,
            title=adr.title if is_renamed else entry.title,
            scope=adr.scope if is_changed and _has_left_its_scope(adr, history) else entry.scope or adr.scope,
            body=adr.source.text if is_changed else entry.body,
            revises=[] if is_renamed else [one.id for one in earlier],
        )
        lists = (field.key for field in CARRIED if not field.is_link)
        return draft.adding(**{key: [item for one in earlier for item in getattr(one, key)] for key in lists})

    def _relations(self, adr: Adr, key: str, carried: tuple[str, ...], type: str) -> list[str]:
        """Return the links of one kind that a record states, but for those that people have added or dropped."""
        stated = [old for kind, old in self._links.relations[adr] if kind == key and old in self._latest]
        to_add = [old for old in stated if key != "challenges" or old not in self._ended]
        if key == "challenges" and type != "proposal":
            for old in to_add:
                self._not_linked(old, adr, f"the newer record is '{adr.status.word}' and the older does not confirm it")
            return []
        written = [(id, entry) for entry in self._histories[adr].entries for id in getattr(entry.record, key)]
        by_people = {id for id, entry in written if not is_imported(entry)}
        kept = [id for id in carried if id in by_people or self._adr_of.get(id) in (None, *stated)]
        linked_before = {self._adr_of.get(id) for id, _ in written}
        return kept + [self._latest[old].id for old in to_add if old not in linked_before]

    def _add_entry(self, adr: Adr, draft: Record, change: str) -> None:
        earlier, olds = _earlier(self._histories[adr]), self._to_supersede[adr]
        moment, date_from = self._date(adr, change)
        # Superseding the import's tombstone as well keeps the two lines from being a fork.
        tombstones = [tombstone for one in (*olds, adr) if (tombstone := self._histories[one].own_tombstone)]
        superseded = [*earlier, *(self._latest[old] for old in olds), *(one.record for one in tombstones)]
        split = any(len(self._links.successors[old]) > 1 for old in olds)
        draft = draft.having(moment=moment, supersedes=[one.id for one in superseded], split=split)
        record = self._add_record(adr, adr.source.text, draft, change, date_from)
        self._latest[adr] = record
        self._adr_of[record.id] = adr
        self._ended.discard(adr)
        for kind, old in [*(("supersedes", old) for old in olds), *self._links.relations[adr]]:
            id = self._latest[old].id if old in self._latest else ""
            if id in getattr(record, kind) and not any(id in getattr(one, kind) for one in earlier):
                self.report.append(Linked(old.source.name, adr.source.name, id, record.id, split and old in olds, kind))

    def _date(self, adr: Adr, change: str) -> Dated:
        history, olds = self._histories[adr], self._to_supersede[adr]
        # Records of one day are listed in the order of their numbers.
        moment, date_from = _later(adr.moment, adr.number.value if adr.number else 0), adr.date_from
        if history.entries:
            # It dates from the change that called for it, on whichever side of a link that was.
            sides = {*olds, *(old for _, old in self._links.relations[adr])} if change == "linked" else {adr}
            changes = [self._changed_at(side) for side in sides & self._changed]
            moment, date_from = max(changes + [(_later(one.moment), date_from) for one in _earlier(history)])
        # Dates stay as stated even if they run backwards: MADR's date is that of the last edit.
        same_day = [self._latest[old].moment for old in olds if self._latest[old].moment[:10] == moment[:10]]
        moment = max([moment, *map(_later, same_day)])
        if history.own_tombstone:
            moment = max(moment, _later(history.own_tombstone.moment))
        return moment, date_from

    def _changed_at(self, adr: Adr) -> Dated:
        """Return a date that a record has gained since its last import, or else that on which its file changed."""
        history = self._histories[adr]
        entry = history.last_imported
        before = {*self._dates_in(entry.body), *self._dates_in(entry.body, day_first=True)}
        gained = [moment for moment in {*adr.dates, adr.status.moment} - before if moment > entry.moment]
        if gained:
            return max(gained), "record"
        return self._dates.of_file(adr.source.path, "touched" if history.has_text(adr.source.text) else "last")

    def _add_tombstone(self, adr: Adr) -> None:
        entry, status, successors = self._latest[adr], adr.status, self._links.successors[adr]
        word = status.word or ""
        if status.stage == "superseded":
            word = f"superseded by '{successors[0].title}'" if successors else "superseded, successor not found"
        if status.moment:
            moment, date_from = status.moment, "record"
        else:
            moment, date_from = self._changed_at(adr) if adr in self._changed else self._dates.of_ending(adr)
        draft = Record(
            type="tombstone",
            actor=self._actor,
            moment=max(moment, _later(entry.moment)),
            title=clip(f"{word[:1].upper()}{word[1:]}: {adr.title}", limits.TITLE_CHARS),
            scope=entry.scope,
            body=f"{escaped(adr.source.name)} says:\n\n> {escaped(status.quote(1000) or word)}",
            reverses=[entry.id],
            extra={TOMBSTONE_SOURCE: adr.source.name},
        )
        self._add_record(adr, draft.body, draft, "reversed", date_from)

    def _add_record(self, adr: Adr, text: str, draft: Record, change: str, date_from: str) -> Record:
        source = adr.source.name
        ids = (f"{draft.type}-{draft.moment[:10]}-{id_digits(source, text, draft, attempt)}" for attempt in count())
        id = next(id for id in ids if id not in self.records and id not in self.snapshot.by_id)
        record = self.records[id] = checked(self._root, draft.having(id=id))
        dependents = {}
        for old in self.snapshot.present(record.supersedes + record.reverses):
            for one in oldest_first({one for link in LINKS if link.depends for one in old.follow(link.inverse)}):
                dependents[one.id] = Dependent(one.id, one.title, old.id not in record.revises)
        others = tuple(one for one in dependents.values() if one.id not in record.supersedes)
        date, status = to_second(to_datetime(record.moment)), record.extra_text("status")
        self.report.append(Imported(source, id, record.type, record.title, date, date_from, change, status, others))
        return record

    def _not_linked(self, old: Adr, new: Adr, why: str) -> None:
        self.report.append(Unresolved(old.source.name, not_linked(old, new, why)))


def _earlier(history: History) -> list[Record]:
    """Return what a record's next entry follows on from."""
    return [entry.record for entry in history.live or history.entries[-1:]]


def _other_scopes(adr: Adr, history: History, main: str | None) -> list[str]:
    """Return the further scopes that a record lists, but for those that people have dropped."""
    edits = ((old, new) for old, new in pairwise(history.entries) if not is_imported(new))
    dropped = {scope for old, new in edits for scope in old.scopes if scope not in new.scopes}
    return [scope for scope in adr.applies_to if scope != main and scope not in dropped]


def _has_left_its_scope(adr: Adr, history: History) -> bool:
    """Tell whether a row now gives other scopes than its entry's main one, which no person chose."""
    is_chosen = any(old.scope != new.scope for old, new in pairwise(history.entries) if not is_imported(new))
    return bool(adr.source.listing.scope and adr.scope) and history.last.scope not in adr.applies_to and not is_chosen


def _has_moved(adr: Adr, history: History) -> bool:
    # A folder outside the project has another path on each machine, which is no move.
    is_outside = isabs(adr.source.name) and isabs(history.source)
    return source_file(adr.source.name) != source_file(history.source) and not is_outside


def _has_changed(adr: Adr, history: History) -> bool:
    """Tell whether a record has another text, or another status by its folder, its heading or its log's table."""
    if not history.has_text(adr.source.text):
        return True
    is_accepted = history.last_imported.type in TYPES.values() and adr.type == "decision"
    is_refiled = adr.source.in_log or adr.source.name != history.source
    return is_refiled and bool(history.live) and (is_accepted or adr.status.ended)


def _later(moment: str, microseconds: int = 1) -> str:
    return to_moment(to_datetime(moment) + timedelta(microseconds=microseconds))
