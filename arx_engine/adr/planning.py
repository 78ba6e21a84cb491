"""The entries that bring the journal into line with the records. None is ever edited."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from os.path import isabs

from arx_engine import limits
from arx_engine.adr.formats import plain
from arx_engine.adr.known import History, digits, is_imported
from arx_engine.adr.pairing import Pairing, not_linked
from arx_engine.adr.records import TYPES, Adr
from arx_engine.adr.report import Dependent, Imported, Linked, Skipped, Unresolved
from arx_engine.adr.vocabulary import OWN_FILE, vocabulary_of
from arx_engine.entry import EndedRule, oldest_first
from arx_engine.errors import InvalidInputError
from arx_engine.fields import LINKS, RELATION_KEYS, WAITING
from arx_engine.graph import reachable
from arx_engine.record import Record, repeated
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip
from arx_engine.text.dates import to_datetime, to_moment, to_second
from arx_engine.text.markdown import escaped
from arx_engine.text.sources import TOMBSTONE_SOURCE, record_number, source_file
from arx_engine.workspace import Workspace
from arx_engine.write import files as writing

ALONE = "imported_alone"  # marks a record whose file was named without its folder, which is then no known source
Dated = tuple[str, str]  # a moment, and where it comes from


class Plan:
    def __init__(
        self,
        snapshot: Snapshot,
        workspace: Workspace,
        pairing: Pairing,
        histories: dict[Adr, History],
        changed_on: Callable[[Adr], Dated],
        ended_on: Callable[[Adr], Dated],
    ) -> None:
        self.records: list[Record] = []  # in the order to write them, so that a next run builds on what a crash leaves
        self.report: list[Imported | Linked | Skipped | Unresolved | EndedRule] = []
        self._snapshot, self._workspace, self._pairing, self._histories = snapshot, workspace, pairing, histories
        self._changed_on, self._ended_on = changed_on, ended_on
        self._dates_in = vocabulary_of(workspace.root).dates_in
        self._adr_of = {version.id: adr for adr, history in histories.items() for version in history.versions}
        self._latest = {adr: (one.live or one.versions)[-1] for adr, one in histories.items() if one.versions}
        self._changed = {adr for adr in self._latest if _has_changed(adr, histories[adr])}
        self._ended = {adr for adr, history in histories.items() if history.ended}
        self._waiting: defaultdict[Adr, list[Adr]] = defaultdict(list)  # what each record is still to supersede
        self._taken: set[str] = set()

    def take(self, adr: Adr, *, alone: bool) -> None:
        history, successors = self._histories[adr], self._successors(adr)
        ending = bool(successors) or adr.status.ended
        try:
            change = None
            comes_back = self._comes_back(adr)
            if not history.ended or comes_back or self._was_superseded_by_mistake(adr):
                draft = self._draft(adr, history, {ALONE: "true"} if alone else {})
                change = "reinstated" if comes_back else self._change(adr, history, draft, ending)
            if change:
                self._write_record(adr, draft, change)
        except InvalidInputError as error:
            self.report.append(Skipped(adr.source.name, str(error)))
            return
        entry = self._latest[adr]
        if not change:
            origin = f" from {history.source}" if history.source != adr.source.name else ""
            state = f", and {self._state(entry)}" if history.ended else ""
            self.report.append(Skipped(adr.source.name, f"already imported{origin}{state}", entry.id))
        for new in successors:
            self._waiting[new].append(adr)
        if ending and not successors and not history.ended:
            self._write_ending(adr, entry)
        elif not (ending or change or self._pairing.successors[adr]) and self._own_tombstone(adr):
            reason = "it no longer says that it has ended; to reinstate it, give it a status such as 'accepted'"
            self.report.append(Unresolved(adr.source.name, reason))
        if adr.status.is_unclear and adr.status.statement and not history.ended:
            outcome = "it waits as a proposal" if entry.type == "proposal" else f"{entry.id} stays a {entry.type}"
            reason = f"its status is not understood, so {outcome}; reword it, or add the word to {OWN_FILE}"
            self.report.append(Unresolved(adr.source.name, reason, _said(adr, 200)))
        self._ended |= {adr} if ending else set()

    def dismiss(self, history: History, reason: str) -> None:
        """An earlier import took for a record what is none."""
        for entry in filter(is_imported, history.live):
            body = escaped(f"{history.source}: {reason}.")
            title = f"Not a record of its own: {entry.title}"
            self._write_tombstone(history.source, entry, title, body, ("", "record"))

    def _comes_back(self, adr: Adr) -> bool:
        """Tell whether a record that the import itself had ended now says otherwise, or has left its folder."""
        is_refiled = not adr.status.statement and _has_moved(adr, self._histories[adr])
        is_open = not (adr.status.ended or self._pairing.successors[adr]) and bool(adr.status.stage or is_refiled)
        return is_open and bool(self._own_tombstone(adr))

    def _successors(self, old: Adr) -> list[Adr]:
        """Those whose link to `old` is still to be written, and can be."""
        found, stated, entry = [], self._pairing.successors[old], self._latest.get(old)
        later = reachable([self._snapshot.find(entry.id)], lambda one: one.after) if entry and stated else ()
        reached = {self._adr_of.get(one.id) for one in later}
        for new in (new for new in stated if new not in reached):
            beside = entry and all(self._adr_of.get(one.id) in stated for one in self._after(entry))
            if self._histories[new].ended and not self._comes_back(new):
                ended = self._latest[new]
                self._not_linked(old, new, f"{ended.id} is {self._state(ended)}, and a link would revive it")
            elif new.status.is_unclear and all(one.type == "proposal" for one in self._histories[new].live):
                self._not_linked(old, new, "the newer record's status is not understood, so it does not hold")
            elif entry and old in self._ended and not beside and not self._own_tombstone(old):
                self._not_linked(old, new, f"{entry.id} is already {self._state(entry)}, and a link would make a fork")
            else:
                found.append(new)
        return found

    def _change(self, adr: Adr, history: History, draft: Record, ending: bool) -> str | None:
        """Why the record needs an entry, if it does. One that was edited to say that it has ended needs none."""
        if not history.live:
            return "corrected" if history.versions else "new"
        entry = history.live[-1]
        if history.live[1:] or (adr in self._changed and (self._waiting[adr] or not ending)):
            return "revised"
        gains_a_link = any({*getattr(draft, key)} - {*getattr(entry, key)} for key in RELATION_KEYS)
        if self._waiting[adr] or (gains_a_link and not ending):
            return "linked"
        is_misread = (draft.title, draft.type) != (entry.title, entry.type) or self._is_misdated(adr)
        if is_misread and not ending:
            return "corrected"
        # One that ends is still looked up by its number.
        is_renumbered = adr.number != record_number(history.source, entry.body)
        return "moved" if _has_moved(adr, history) and (is_renumbered or not ending) else None

    def _draft(self, adr: Adr, history: History, extra: dict[str, str]) -> Record:
        """The record's next entry, with all that people have added to the last one."""
        earlier, actor = history.live or history.versions[-1:], self._workspace.actor
        draft = Record(type=adr.type, actor=actor, title=adr.title, scope=adr.scope, body=adr.source.text, extra=extra)
        if earlier:
            entry, imported = earlier[-1], history.last_imported
            # An import that left more of the heading in the title read the same title.
            is_same = adr.title == imported.title or (adr.title in imported.title and imported.title in adr.heading)
            has_number = is_same and any(map(str.isdigit, imported.title.partition(adr.title)[0]))
            is_renamed = adr in self._changed and not is_same
            # What was decided does not become a proposal again, and a type that a person chose stays.
            keeps_type = (draft.type == "proposal" and not history.ended) or entry.type not in (
                "decision",
                *TYPES.values(),
            )
            is_a_persons_version = entry is not imported and adr not in self._changed and not history.ended
            draft = repeated(entry, actor, "").having(
                type=entry.type if keeps_type or is_a_persons_version else draft.type,
                title=adr.title if is_renamed or (has_number and entry.title == imported.title) else entry.title,
                scope=entry.scope or adr.scope,
                body=adr.source.text if adr in self._changed else entry.body,
                revises=[] if is_renamed else [one.id for one in earlier],
            )
            added = {key: [item for one in earlier for item in getattr(one, key)] for key in ("paths", "forbids")}
            draft = draft.adding(**added)
        # What the old record names as its successor is no proposal.
        type = "decision" if draft.type == "proposal" and self._waiting[adr] else draft.type
        keys = {**draft.extra, "source": adr.source.name, "status": adr.status.word}
        is_waiting = adr.status.is_unclear and type == "proposal"
        keys[WAITING] = is_waiting and f"its status “{_said(adr, 60)}” is not understood"
        draft = draft.having(type=type, extra={key: one for key, one in keys.items() if one})
        return draft.having(**{key: self._links(key, adr, history, draft) for key in RELATION_KEYS})

    def _links(self, key: str, adr: Adr, history: History, draft: Record) -> list[str]:
        """The links of one kind that the record states, but for what people have added or dropped."""
        stated = [old for kind, old in self._pairing.relations[adr] if kind == key and old in self._latest]
        if key == "challenges" and draft.type != "proposal":
            for old in (old for old in stated if old not in self._ended):
                self._not_linked(old, adr, f"the newer record is '{adr.status.word}' and the older does not confirm it")
            return []
        linking = [one for one in history.versions if getattr(one, key)]
        by_people = {id for one in linking if not is_imported(one) for id in getattr(one, key)}
        kept = [id for id in getattr(draft, key) if id in by_people or self._adr_of.get(id) in (None, *stated)]
        settled = {self._adr_of.get(id) for one in linking for id in getattr(one, key)}
        added = [old for old in stated if old not in settled and (key != "challenges" or old not in self._ended)]
        return [*kept, *(self._latest[old].id for old in added)]

    def _write_record(self, adr: Adr, draft: Record, change: str) -> None:
        history, older, relations = self._histories[adr], self._waiting[adr], self._pairing.relations[adr]
        earlier, olds = history.live or history.versions[-1:], [self._latest[old] for old in older]
        # Records of one day are listed in the order of their numbers.
        moment, date_from = _later(adr.moment, adr.number.value if adr.number else 0), adr.date_from
        if earlier and not (change == "corrected" and self._is_misdated(adr)):
            # It dates from the change that called for it, on whichever side of a link that was.
            sides = {*older, *(old for _, old in relations)} if change == "linked" else {adr}
            changes = [self._changed_at(side) for side in sides & self._changed]
            moment, date_from = max([*changes, *((_later(entry.moment), date_from) for entry in earlier)])
        # Dates stay as stated even if they run backwards: MADR's date is that of the last edit.
        moment = max([moment, *(_later(old.moment) for old in olds if old.moment[:10] == moment[:10])])
        # Superseding the import's tombstone as well keeps the two lines from being a fork.
        tombstones = [id for old in (*older, adr) for id in self._own_tombstone(old)]
        links = [*(entry.id for entry in (*earlier, *olds)), *tombstones]
        if change == "reinstated":
            moment = max(moment, *(_later(tombstone.moment) for tombstone in self._after(earlier[-1])))
        # An entry that comes back stands beside the one that wrongly superseded it.
        split = (history.ended and change != "reinstated") or any(self._pairing.successors[old][1:] for old in older)
        draft = draft.having(moment=moment, supersedes=links, split=split)
        record = self._add(adr.source.name, adr.source.text, draft, change, date_from)
        self._latest[adr], self._adr_of[record.id] = record, adr
        self._ended.discard(adr)
        for kind, old in [*(("supersedes", old) for old in older), *relations]:
            id = self._latest[old].id if old in self._latest else ""
            if id in getattr(record, kind) and not any(id in getattr(entry, kind) for entry in earlier):
                is_split = split and old in older
                self.report.append(Linked(old.source.name, adr.source.name, id, record.id, is_split, kind))

    def _changed_at(self, adr: Adr) -> Dated:
        """A date that the record has gained since its last import, or else that on which its file changed."""
        entry = self._histories[adr].last_imported
        before = {*self._dates_in(entry.body), *self._dates_in(entry.body, day_first=True)}
        gained = [moment for moment in {*adr.dates, adr.status.moment} - before if moment > entry.moment]
        return (max(gained), "record") if gained else self._changed_on(adr)

    def _is_misdated(self, adr: Adr) -> bool:
        """Whether an earlier import could not read the date that the record gives."""
        day = min(version.moment for version in self._histories[adr].versions)[:10]
        is_late = bool(adr.dates) and day > adr.moment[:10] and adr not in self._changed
        return is_late and day not in {moment[:10] for moment in (*adr.dates, *self._dates_in(adr.source.text))}

    def _was_superseded_by_mistake(self, adr: Adr) -> bool:
        """Whether an earlier import took an amendment for a supersession, in texts that have not changed since."""
        after = [self._adr_of.get(one.id) if is_imported(one) else None for one in self._after(self._latest[adr])]
        amending = [new for new in after if new and ("amends", adr) in self._pairing.relations[new]]
        holds = not adr.status.ended and not self._pairing.successors[adr]
        return holds and bool(after) and amending == after and self._changed.isdisjoint([adr, *amending])

    def _after(self, entry: Record) -> list[Record]:
        return [new.record for old in self._snapshot.present([entry.id]) for new in old.after]

    def _state(self, entry: Record) -> str:
        return self._snapshot.find(entry.id).state

    def _own_tombstone(self, adr: Adr) -> list[str]:
        """The id of the import's tombstone, if nothing else has happened to the record's entry."""
        after = self._after(self._latest[adr]) if self._histories[adr].ended else []
        return [one.id for one in after if not after[1:] and one.extra_text(TOMBSTONE_SOURCE) and not self._after(one)]

    def _write_ending(self, adr: Adr, entry: Record) -> None:
        status, successors, word = adr.status, self._pairing.successors[adr], adr.status.word or ""
        if status.stage == "superseded":
            word = f"superseded by '{successors[0].title}'" if successors else "superseded, successor not found"
        title = f"{word[:1].upper()}{word[1:]}: {adr.title}"
        body = f"{escaped(adr.source.name)} says:\n\n> {escaped(_said(adr, 1000) or word)}"
        if status.moment:
            dated = status.moment, "record"
        else:
            dated = self._changed_at(adr) if adr in self._changed else self._ended_on(adr)
        self._write_tombstone(adr.source.name, entry, title, body, dated)

    def _write_tombstone(self, source: str, entry: Record, title: str, body: str, dated: Dated) -> None:
        moment, title = max(dated[0], _later(entry.moment)), clip(title, limits.TITLE_CHARS)
        draft = Record(
            type="tombstone",
            actor=self._workspace.actor,
            moment=moment,
            title=title,
            scope=entry.scope,
            body=body,
            reverses=[entry.id],
        )
        self._add(source, body, draft.having(extra={TOMBSTONE_SOURCE: source}), "reversed", dated[1])

    def _add(self, source: str, text: str, draft: Record, change: str, date_from: str) -> Record:
        ids = (f"{draft.type}-{draft.moment[:10]}-{digits(source, text, draft, at)}" for at in count())
        id = next(id for id in ids if id not in self._taken and id not in self._snapshot.by_id)
        record = writing.checked(self._workspace.root, draft.having(id=id))
        self._taken.add(id)
        self.records.append(record)
        dependents = {}
        for old in self._snapshot.present(record.supersedes + record.reverses):
            for one in oldest_first({one for link in LINKS if link.depends for one in old.follow(link.inverse)}):
                dependents[one.id] = Dependent(one.id, one.title, old.id not in record.revises)
        date, status = to_second(to_datetime(record.moment)), record.extra_text("status")
        others = tuple(one for one in dependents.values() if one.id not in record.supersedes)
        self.report.append(Imported(source, id, record.type, record.title, date, date_from, change, status, others))
        return record

    def _not_linked(self, old: Adr, new: Adr, why: str) -> None:
        self.report.append(Unresolved(old.source.name, not_linked(old, new, why)))


def _said(adr: Adr, width: int) -> str:
    """Return the words in which a record gives its status."""
    return clip(plain(adr.status.statement.text), width) if adr.status.statement else ""


def _has_moved(adr: Adr, history: History) -> bool:
    """A folder outside the project has another path on each machine, which is no move."""
    return source_file(adr.source.name) != source_file(history.source) and not (
        isabs(adr.source.name) and isabs(history.source)
    )


def _has_changed(adr: Adr, history: History) -> bool:
    """Its text; or its standing, by a move to another folder or heading, or by its row in a log's table."""
    if not history.holds(adr.source.text):
        return True
    is_accepted = history.last_imported.type in TYPES.values() and adr.type == "decision"
    is_refiled = adr.source.in_log or adr.source.name != history.source
    return is_refiled and bool(history.live) and (is_accepted or adr.status.ended)


def _later(moment: str, microseconds: int = 1) -> str:
    return to_moment(to_datetime(moment) + timedelta(microseconds=microseconds))
