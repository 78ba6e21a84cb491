"""The records that each kind of write makes, given the journal as it stands."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from os.path import lexists
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.areas import EVERYWHERE, Follow, followed_paths, moved_places
from arx_engine.arguments import Values, choice
from arx_engine.describe import where_moved
from arx_engine.entry import Entry
from arx_engine.errors import ArxError, InvalidInputError, ProtectedError
from arx_engine.fields import (
    CARRIED,
    DEPENDING_KEYS,
    DISMISSED,
    EVIDENCE,
    FIELDS,
    LIST_KEYS,
    PERSON,
    RELATION_KEYS,
    RESOLVABLE,
    TYPES,
    WAITING,
    is_person,
)
from arx_engine.graph import reachable
from arx_engine.kinds import parse_rule
from arx_engine.lineage import holding_instead, is_rolled_back, restorable
from arx_engine.record import Record, as_revision, repeated, revised
from arx_engine.rules import faults, refuse_faults
from arx_engine.secrets import refuse_secrets, with_allowance, without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import stored_path
from arx_engine.text.clean import clip
from arx_engine.text.dates import day_ahead, to_datetime
from arx_engine.write.files import checked


class StaleEntryError(ArxError):
    """The entry to link to no longer holds; `entry.current` is what holds now."""

    entry: Entry

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        now = ", ".join(f'{now.id} ("{clip(now.title, 80)}")' for now in entry.current[:5])
        if len(entry.current) > 5:
            now += f" and {len(entry.current) - 5} more"
        outcome = f"current: {now}" if now else "nothing is current"
        super().__init__(f"{entry.id} is already {entry.state}; {outcome}")


class Defaults(NamedTuple):
    """What an entry takes from those that it supersedes, unless it says otherwise."""

    type: str
    title: str
    scope: str | None
    body: str
    paths: tuple[str, ...]


class Drafter:
    """Each public method drafts one kind of write. The first of `records` is the one that the caller gets back."""

    def __init__(
        self, snapshot: Snapshot, actor: str, moment: str, follow: Follow, *, allow_stale: bool, allow_secret: bool
    ) -> None:
        self.records: list[Record] = []
        self.notes: list[str] = []
        self.home = snapshot.home
        """The journal that they go to: a nested one, if they end its entries."""
        self._snapshot = snapshot
        self._actor = actor
        self._moment = moment
        self._follow = follow
        self._allow_stale = allow_stale
        self._allow_secret = allow_secret

    def add(self, values: Values, supersedes: Sequence[str] = (), reverses: Sequence[str] = ()) -> None:
        find_all, split = self._snapshot.find_all, values.get("split", False)
        draft = self._blank(
            supersedes=self._ids_to_end(find_all(supersedes), split),
            reverses=self._ids_to_end(find_all(reverses), split),
        )
        self._finish(draft, values)

    def supersede(self, ids: Sequence[str], values: Values) -> None:
        """With a title, replace the entries. Without one, reinstate what a tombstone undid, or else confirm them."""
        olds, split = self._snapshot.find_all(ids), values["split"]
        inherited = defaults(olds)
        are_of_one_fork = any(set(fork.ends).issuperset(olds) for fork in self._snapshot.forks)
        chooses_a_side = are_of_one_fork and any(old.type != "tombstone" for old in olds)
        if "title" in values:
            draft = self._replacement(olds, inherited, split)
        elif olds[0].type == "tombstone" and not chooses_a_side:
            draft = self._reinstatement(olds, inherited, split)
        else:
            draft = self._revision(olds, split)
            if len(olds) == 1 and not split:
                draft = self._confirmed(draft, olds[0])
            elif not are_of_one_fork:
                draft = draft.having(paths=inherited.paths)
            if "type" in values and choice("type", values["type"], TYPES) == "tombstone":
                draft = draft.having(revises=())
        if "paths" in values:
            draft = draft.having(paths=())
        record = self._finish(draft, values)
        if "title" in values:
            self._note_left_behind(record)
        self._restore_after_choice(record, olds)

    def revise(self, id: str, values: Values, drop: Sequence[str]) -> None:
        old = self._snapshot.find(id)
        draft = self._revision([old])
        for value in drop:
            draft = self._dropping(draft, value)
        record = self._finish(draft, values)
        adopts = record.actor == PERSON != old.actor
        if record.wording() == old.record.wording() and record.extra == old.extra and not adopts:
            raise InvalidInputError(f"nothing would change in {old.id}; to say that it still holds, confirm it")

    def confirm(self, id: str, values: Values) -> None:
        old = self._snapshot.find(id)
        self._finish(self._confirmed(self._revision([old]), old), values)

    def resolve(self, id: str, title: str | None, body: str) -> None:
        old = self._snapshot.find(id)
        title = _title_about("Resolved", old) if title is None else title
        draft = self._blank(supersedes=self._ids_to_end([old]), **_inherited([old]))
        self._finish(draft, {"type": "clarification", "title": title, "body": body})
        if old.type not in RESOLVABLE:
            self.notes.append(f"{old.id} is not a blocker, risk or deferral, but the clarification now replaces it")

    def reverse(self, id: str, reason: str | None, body: str, *, restore: bool) -> None:
        old = self._snapshot.find(id)
        if reason is None:
            reason = _title_about("Rejected" if old.type == "proposal" else "Reversed", old)
        draft = self._blank(reverses=self._ids_to_end([old]), scope=old.scope)
        self._finish(draft, {"type": "tombstone", "title": reason, "body": body})
        replaced = restorable(old.with_twins())
        if restore and not replaced:
            raise InvalidInputError(
                f"there is nothing to restore: {old.id} replaced no entry, or another still holds in that entry's place"
            )
        for entry in replaced:
            if restore:
                self._finish(self._next_version(entry))
            else:
                self.notes.append(
                    f'nothing holds now in place of {entry.id} ("{clip(entry.title, 80)}"), which it had replaced;'
                    f" to restore it, confirm {entry.id}"
                )

    def reject(self, id: str, reason: str | None, body: str, *, restore: bool) -> None:
        old = self._snapshot.find(id)
        if old.type != "proposal":
            raise InvalidInputError(f"{old.id} is of the type {old.type}; only a proposal can be rejected")
        self.reverse(id, reason, body, restore=restore)

    def add_undone(self, values: Values, tombstone: Values) -> None:
        """Record what was tried, together with the tombstone that says why it was undone."""
        tried = self._finish(self._blank(), values)
        self._finish(self._blank(type="tombstone", reverses=[tried.id]), tombstone)

    def accept(self, id: str, type: str | None, reason: str) -> None:
        """Make a proposal a decision, or an assistant's entry a person's."""
        old = self._snapshot.find(id)
        old.require_writable()
        if old.dismissed:
            tombstone = old.current[0].id if old.current else "its tombstone"
            raise InvalidInputError(f"{old.id} was dismissed; to take that back, supersede {tombstone}")
        if old.type == "proposal":
            draft = self._decision(old, type)
        elif old.record.actor == PERSON:
            raise InvalidInputError(
                f"{old.id} is a person's {old.type}; only a proposal, a suggestion or an assistant's entry is accepted"
            )
        elif not old.active:
            raise InvalidInputError(f"there is nothing to accept: {StaleEntryError(old)}")
        else:
            refuse_assistant(self._actor, "accept an assistant's entry")
            draft = self._revision([old])
        self._finish(draft, {"body": with_reason(draft.body, reason), "type": type or draft.type})

    def dismiss(self, id: str) -> None:
        """Clear away the versions of an entry that an assistant wrote last. What they ended then holds again."""
        old = self._snapshot.find(id)
        refuse_assistant(self._actor, "dismiss an entry")
        self._write_beside([old])
        if old.record.actor == PERSON:
            way = "reject" if old.type == "proposal" else "supersede" if old.type == "tombstone" else "reverse"
            raise InvalidInputError(f"{old.id} is a person's, and only an assistant's entry is dismissed; {way} it")
        if not old.active:
            outcome = f"{old.id} was dismissed before" if old.dismissed else StaleEntryError(old)
            raise InvalidInputError(f"there is nothing to dismiss: {outcome}")
        junk = reachable(
            [*old.with_twins(), *_restored_with(old)],
            lambda new: [version for version in new.follow("revises") if version.record.actor != PERSON],
        )
        ids = [entry.id for entry in junk if entry.record.actor != PERSON]
        draft = self._blank(reverses=ids, scope=old.scope, extra={DISMISSED: "true"})
        self._finish(draft, {"type": "tombstone", "title": _title_about("Dismissed", old)})

    def close_fork(self, ends: Sequence[str], keep: str | None, reason: str) -> None:
        if keep is not None:
            sides = [self._snapshot.find_all([keep, *ends])]
        else:
            entries = self._snapshot.find_all(ends)
            if len(entries) < 2 or any(entry.type == "tombstone" for entry in entries):
                raise InvalidInputError("a split needs two or more live entries; with a tombstone, choose a side")
            self._refuse_stale(entries)
            sides = [[entry] for entry in reversed(entries[1:])]
        for olds in sides:
            draft = self._revision(olds)
            body = f"{draft.body}\n\n{reason}" if reason.strip() else draft.body
            self._restore_after_choice(self._finish(draft, {"body": body, "split": keep is None}), olds)

    # Where a draft starts from

    def _blank(self, **values: object) -> Record:
        return Record(actor=self._actor, moment=self._moment, **values)

    def _replacement(self, olds: Sequence[Entry], inherited: Defaults, split: bool) -> Record:
        draft = self._blank(type=inherited.type, supersedes=self._ids_to_end(olds, split), **_inherited(olds))
        return _with_other_sides(draft, olds)

    def _reinstatement(self, olds: Sequence[Entry], inherited: Defaults, split: bool) -> Record:
        draft = repeated(_behind_tombstone(olds[0]).record, self._actor, self._moment)
        return draft.having(type=inherited.type, paths=inherited.paths, supersedes=self._ids_to_end(olds, split))

    def _next_version(self, old: Entry) -> Record:
        draft = revised(old.record, self._actor, self._moment)
        if draft.type in TYPES:
            return draft
        self.notes.append(f"arx does not write the type '{clip(old.type, 40)}'; unless one is given, it is a decision")
        return draft.having(type="decision")

    def _revision(self, olds: Sequence[Entry], split: bool = False) -> Record:
        """Draft the next version of the first of `olds`, which supersedes them all."""
        restores = len(olds) == 1 and is_rolled_back(olds[0])
        draft = self._next_version(olds[0]).having(supersedes=self._ids_to_end(olds, split or restores))
        return _with_other_sides(draft, olds)

    def _decision(self, proposal: Entry, type: str | None) -> Record:
        if not proposal.active:
            raise InvalidInputError(f"there is no open proposal to accept: {StaleEntryError(proposal)}")
        challenged = self._snapshot.find_all(proposal.challenges)
        draft = self._revision([proposal])
        draft = draft.having(
            scope=draft.scope or next((old.scope for old in challenged if old.scope), None),
            paths=draft.paths or [path for old in challenged for path in old.paths],
            challenges=(),
            extra={key: value for key, value in draft.extra.items() if key not in ("status", WAITING)},
        )
        draft = draft.adding(supersedes=self._ids_to_end(challenged))
        type = choice("type", type or "decision", TYPES)
        if type in ("proposal", "tombstone"):
            raise InvalidInputError(f"a proposal cannot be accepted as a {type}")
        return draft.having(type=type)

    def _restore_after_choice(self, chosen: Record, olds: Sequence[Entry]) -> None:
        """Bring back what only the losing sides of a fork had replaced, if a tombstone wins."""
        winner, *losers = olds
        if chosen.type == winner.type == "tombstone":
            for old in restorable([twin for loser in losers for twin in loser.with_twins()]):
                if winner not in old.current:
                    self._finish(self._next_version(old))

    # What it links to

    def _write_beside(self, olds: Sequence[Entry]) -> None:
        """Choose the journal of some entries that are to be ended, or challenged."""
        for old in olds:
            old.require_writable()
            if old.home != olds[0].home or self.home not in (self._snapshot.home, old.home):
                raise InvalidInputError("these entries are in different journals; end those of each by themselves")
            self.home = old.home

    def _refuse_stale(self, olds: Iterable[Entry]) -> None:
        for old in olds:
            if not (old.active or self._allow_stale):
                raise StaleEntryError(old)

    def _ids_to_end(self, olds: Sequence[Entry], even_stale: bool = False) -> list[str]:
        """Return the ids for a link that ends these entries, and so also their twins from other branches."""
        self._write_beside(olds)
        if not even_stale:
            self._refuse_stale(olds)
        twins = (twin for old in olds for twin in old.with_twins())
        return list(dict.fromkeys(entry.id for entry in (*olds, *twins)))

    def _is_among(self, entry: Entry, ids: Iterable[str]) -> bool:
        """Tell whether one of these ids names a version of `entry`."""
        return any(map(entry.is_version_of, self._snapshot.present(ids)))

    def _with_relation(self, draft: Record, key: str, target: Entry) -> Record:
        if self._is_among(target, draft.revises):
            raise InvalidInputError(f"{key}: {target.id} is this entry itself")
        if self._is_among(target, draft.supersedes + draft.reverses):
            raise InvalidInputError(f"{key}: {target.id} is the entry that this one ends; choose one of the two")
        if not self.home.may_link_to(target.home):
            raise InvalidInputError(
                f"{key}: {target.id} is in {target.home.name}, which {self.home.name} does not read"
            )
        if self._is_among(target, getattr(draft, key)):
            return draft
        if target.has_fallen and not self._allow_stale:
            raise StaleEntryError(target)
        return draft.adding(**{key: [target.id]})

    def _without_own_ends(self, draft: Record) -> Record:
        """Drop the carried links to entries that the draft ends, which would put it in doubt at once."""
        ended = {version.id for old in self._snapshot.present(draft.supersedes) for version in old.versions}
        return draft.having(**{key: [id for id in getattr(draft, key) if id not in ended] for key in RELATION_KEYS})

    def _confirmed(self, draft: Record, old: Entry) -> Record:
        """Settle what brought an entry to the review: fallen grounds, moved files, and a review date that has come."""
        moves = self._follow([old])
        if moved := moved_places(old, moves):
            self.notes.append(f"{where_moved(moved)}, and this revision has the new paths")
        review_by = draft.review_by if draft.review_by > self._moment[:10] else None
        return self._without_doubt(draft).having(paths=followed_paths(old, moves), review_by=review_by)

    def _without_doubt(self, draft: Record) -> Record:
        """Point each fallen ground at what holds in its place, or drop it if nothing does."""

        def standing(id: str) -> list[str]:
            ground = self._snapshot.by_id.get(id)
            return [now.id for now in holding_instead(ground)] if ground and ground.has_fallen else [id]

        pointed = {key: [now for id in getattr(draft, key) for now in standing(id)] for key in DEPENDING_KEYS}
        return draft.having(**dict.fromkeys(pointed)).adding(**pointed)

    def _dropping(self, draft: Record, value: str) -> Record:
        spellings = {value, value.strip(), str(parse_rule(value))}
        with suppress(ArxError):
            path = self._path_in_home(value).rstrip("/")
            spellings |= {path, f"{path}/"}
        with suppress(ArxError):
            spellings.update(version.id for version in self._snapshot.find(value).versions)
        lists = {field.key: getattr(draft, field.key) for field in CARRIED}
        if all(map(spellings.isdisjoint, lists.values())):
            has = ", ".join(clip(item, 60) for items in lists.values() for item in items[:10])
            raise InvalidInputError(
                f"cannot drop '{clip(value, 80)}', which is no path, rule or link of {draft.revises[0]}"
                + (f"; it has: {has}" if has else "")
            )
        return draft.having(**{key: [item for item in items if item not in spellings] for key, items in lists.items()})

    # The last step of every write

    def _finish(self, draft: Record, values: Values | None = None) -> Record:
        """Add what the caller gave to a draft, check it, and make it a record of this write."""
        values = dict(values or {})
        refuse_secrets(_texts_in(values), self._actor, allowed=self._allow_secret, old=draft.texts())
        if "body" in values and draft.extra_text(EVIDENCE) and not is_person(self._actor):
            _refuse_new_quotations(draft, values["body"])
        if values.get("review_by"):
            values["review_by"] = day_ahead(values["review_by"], to_datetime(self._moment))
        if "type" in values:
            values["type"] = choice("type", values["type"], TYPES)
            _refuse_change_of_kind(draft, values["type"])
        relations = {key: values.pop(key, ()) for key in RELATION_KEYS}
        lists = {key: values.pop(key, ()) for key in LIST_KEYS}
        self._write_beside(_to_challenge(self._snapshot.find_all(relations["challenges"])))
        self._write_beside(self._snapshot.present(draft.supersedes + draft.reverses))
        lists["paths"] = list(map(self._path_in_home, lists["paths"]))
        if values.get("scope", draft.scope) != draft.scope and not draft.revises:
            draft = draft.having(other_scopes=())  # They were inherited together with the scope that it gives up.
        draft = self._without_own_ends(draft).having(**values).adding(**lists)
        if relations["challenges"] and draft.type != "proposal":
            raise InvalidInputError(f"only a proposal challenges an entry; a {draft.type} supersedes or amends it")
        for key, ids in relations.items():
            for target in self._snapshot.find_all(ids):
                draft = self._with_relation(draft, key, target)
        record = checked(Path(self.home.root), with_allowance(draft, allowed=self._allow_secret))
        olds = self._snapshot.present(record.supersedes)
        refuse_faults(record, known=[text for old in olds for text, _ in faults(old.record)])
        if not record.revises:
            # It would read as a revision of an entry that it repeats, and so had better say so.
            record = as_revision(record, [old.record for old in olds])
            record = record.having(revises=record.revises[:1])
        _refuse_unfit_ends(record, olds + self._snapshot.present(record.reverses))
        self.records.append(record)
        return record

    def _path_in_home(self, path: str) -> str:
        """Spell a path for a nested journal. It may be given from the root, or as that journal has it."""
        path = stored_path(self._snapshot.root, path)
        mark = "!" * path.startswith("!")
        inner = path[len(mark) :]
        if self.home.path and f"{inner}/".startswith(self.home.path):
            return mark + (inner[len(self.home.path) :] or EVERYWHERE)
        first = inner.partition("/")[0]
        if lexists(self._snapshot.root / first) and not lexists(Path(self.home.root, first)):
            raise InvalidInputError(f"the path {clip(inner, 200)} is outside {self.home.path}, whose entry this is")
        return path

    def _note_left_behind(self, record: Record) -> None:
        for superseded in self._snapshot.present(record.supersedes):
            old = _behind_tombstone(superseded).record
            is_reinstated = superseded.type == "tombstone"
            left = ["reasons"] if old.body and not record.body and old.type != "tombstone" else []
            if rules := [text for text in old.rule_texts if text not in record.rule_texts]:
                # Those that were in force until now are named among the write's effects.
                left.append(f"rules ({clip(', '.join(rules), 200)})" if is_reinstated else "rules")
            left += (f"`{key}` links" for key in RELATION_KEYS if getattr(old, key) and not getattr(record, key))
            if left and old.id not in record.revises:
                way = "revise an entry instead of superseding it"
                if is_reinstated:
                    way = "reinstate an entry without a message, and then revise it"
                self.notes.append(f"the {' and '.join(left)} of {old.id} were left behind; to keep them, {way}")


def with_reason(body: str, reason: str) -> str:
    """Add to a body why a person accepts it."""
    return f"{body}\n\nAccepted: {reason.strip()}" if reason.strip() else body


def refuse_assistant(actor: str, deed: str) -> None:
    if not is_person(actor):
        raise ProtectedError(f"only a person can {deed}; tell the user")


def _to_challenge(entries: list[Entry]) -> list[Entry]:
    for entry in entries:
        if not entry.home.is_writable:
            raise InvalidInputError(
                f"{clip(entry.id, 80)} belongs to the journal {entry.home.name}; propose to replace it"
                f" {entry.home.way_to_change}. To propose an exception here, let the proposal amend it instead"
            )
    return entries


def _restored_with(tombstone: Entry) -> list[Entry]:
    """Return the revisions with which the same write brought back what a reversed entry had replaced."""
    replaced = (old for undone in tombstone.follow("reverses") for version in undone.versions for old in version.before)
    return [new for old in replaced for new in old.follow("revised_by") if new.moment == tombstone.moment]


def defaults(olds: Sequence[Entry]) -> Defaults:
    if not olds:
        raise InvalidInputError("name at least one entry to supersede")
    first = _behind_tombstone(olds[0])
    type = first.type if first.type in TYPES and first.type != "tombstone" else "decision"
    return Defaults(type, first.title, first.scope, first.body, _inherited(olds)["paths"])


def _inherited(olds: Sequence[Entry]) -> Values:
    """Return what a new entry takes from those that it supersedes: a value from the first, and lists from all."""
    models = [_behind_tombstone(old) for old in olds]
    values = {}
    for field in (field for field in FIELDS if field.inherited):
        each = [getattr(model, field.key) for model in models]
        values[field.key] = tuple(dict.fromkeys(item for items in each for item in items)) if field.many else each[0]
    return values


def _behind_tombstone(entry: Entry) -> Entry:
    """Return the entry that a tombstone undid, which superseding the tombstone reinstates; else the entry itself."""
    ancestors = reachable([entry], lambda new: [*new.follow("reverses"), *new.follow("supersedes")])
    return next((old for old in ancestors if old.type != "tombstone"), entry)


def _title_about(verb: str, old: Entry) -> str:
    return clip(f"{verb}: {without_secrets(old.title)}", limits.TITLE_CHARS)


def _texts_in(values: Values) -> list[str]:
    items = (item for value in values.values() for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str)]


def _with_other_sides(draft: Record, olds: Sequence[Entry]) -> Record:
    """Keep the paths, rules and links of each side, where two branches revised one entry."""
    sides = [old for old in olds if old.active and old.is_version_of(olds[0])]
    if not sides[1:]:
        return draft
    kept = [field.key for field in CARRIED if field.key != "challenges" or draft.type == "proposal"]
    alike = [side.record for side in sides if (side.type == "proposal") == (draft.type == "proposal")]
    for side in alike:
        draft = draft.adding(**{key: getattr(side, key) for key in kept})
    # A side that dropped the paths of its rules made them apply everywhere.
    had_paths = any(version.paths for version in sides[0].versions if not version.active)
    return draft.having(paths=()) if had_paths and any(side.rule_texts and not side.paths for side in alike) else draft


def _refuse_new_quotations(draft: Record, body: str) -> None:
    """What stands under evidence was checked against it when the entry was written."""
    from arx_engine.text.markdown import quoted_lines

    for line in set(quoted_lines(body)).difference(quoted_lines(draft.body)):
        raise InvalidInputError(
            f"this entry has evidence, and a revision cannot add the quotation “{clip(line, 120)}”;"
            " write your own words without `>`, or add a new entry with that evidence"
        )


def _refuse_change_of_kind(draft: Record, type: str) -> None:
    if not draft.revises or draft.type == type:
        return
    if draft.type == "proposal":
        way = "a person accepts it"
    elif draft.type == "tombstone":
        way = "supersede it to reinstate what it undid"
    elif type == "proposal":
        way = "propose a new entry that challenges it"
    elif type == "tombstone":
        way = "reverse it"
    else:
        return
    raise InvalidInputError(f"a revision cannot turn the {draft.type} {draft.revises[0]} into a {type}; {way}")


def _refuse_unfit_ends(record: Record, olds: Iterable[Entry]) -> None:
    for old in olds:
        if old.id in record.reverses and old.type == "tombstone" and DISMISSED not in record.extra:
            raise InvalidInputError(
                f"{old.id} is a tombstone, which cannot be reversed; supersede it to reinstate what it undid"
            )
        if old.id in record.reverses and old.id in record.supersedes:
            raise InvalidInputError(f"one entry cannot both supersede and reverse {old.id}; choose one")
        if record.type == "proposal" and old.type != "proposal":
            way = "propose it anew" if old.type == "tombstone" else "let it challenge that entry"
            raise InvalidInputError(f"a proposal can end only another proposal, which {old.id} is not; {way} instead")
