"""The entries that each kind of write makes, given the journal as it stands."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from arx_engine import limits
from arx_engine.cache.view import View
from arx_engine.errors import ArxError, InvalidInputError, StaleEntryError
from arx_engine.fields import CARRIED, RELATION_KEYS, WAITING
from arx_engine.model.summary import PERSON, RESOLVABLE, TYPES
from arx_engine.record import Record, as_revision, repeated, revised
from arx_engine.storage.root import project_path
from arx_engine.text.clean import clip
from arx_engine.text.secrets import without_secrets
from arx_engine.write import effects, linking
from arx_engine.write.files import checked
from arx_engine.write.request import Given, with_given
from arx_engine.write.secrecy import refuse_secrets, with_allowance


class Drafter:
    """Each public method drafts one kind of write. The first of `records` is the one that the caller gets back."""

    def __init__(self, view: View, actor: str, moment: str, *, allow_stale: bool, allow_secret: bool) -> None:
        self.records: list[Record] = []
        self.notes: list[str] = []
        self._view = view
        self._actor = actor
        self._moment = moment
        self._allow_stale = allow_stale
        self._allow_secret = allow_secret

    def add(self, given: Given, supersedes: Sequence[str], reverses: Sequence[str]) -> None:
        links = {"supersedes": supersedes, "reverses": reverses}
        ending = {key: self._to_end(linking.numbers_of(self._view, ids), given.split) for key, ids in links.items()}
        self._finish(self._blank().having(ending), given)

    def supersede(self, ids: Sequence[str], given: Given) -> None:
        view = self._view
        numbers = linking.numbers_of(view, ids)
        inherited = linking.defaults(view, numbers)
        chooses_a_side = not view.links.tombstones.issuperset(numbers) and self._are_sides_of_a_fork(numbers)
        if given.title is not None:
            draft = self._blank()._replace(type=inherited.type, scope=inherited.scope, paths=inherited.paths)
            draft = self._with_other_sides(draft._replace(supersedes=self._to_end(numbers, given.split)), numbers)
        elif numbers[0] in view.links.tombstones and not chooses_a_side:
            draft = repeated(linking.undone_by(view, numbers[0]), self._actor, self._moment)
            draft = draft._replace(type=inherited.type, paths=inherited.paths)
            draft = draft._replace(supersedes=self._to_end(numbers, given.split))
        else:
            draft = self._revision(numbers, given.split)
            if len(numbers) == 1 and not given.split:
                draft = linking.without_doubt(view, draft)
            elif not self._are_sides_of_a_fork(numbers):
                draft = draft._replace(paths=inherited.paths)
            if given.texts().get("type") == "tombstone":
                draft = draft._replace(revises=())
        if "paths" in given.lists:
            draft = draft._replace(paths=())
        record = self._finish(draft, given)
        if given.title is not None:
            self._note_left_behind(record)
        self._restore_after_choice(record, numbers)

    def revise(self, id: str, given: Given, drop: Sequence[str]) -> None:
        number = self._view.find(id)
        draft = self._revision([number])
        for value in drop:
            draft = self._dropping(draft, value)
        record = self._finish(draft, given)
        old = self._view.records([number])[0]
        adopts = record.actor == PERSON != old.actor
        if record.wording() == old.wording() and record.extra == old.extra and not adopts:
            raise InvalidInputError(f"nothing would change in {old.id}; to say that it still holds, confirm it")

    def confirm(self, id: str) -> None:
        self._finish(linking.without_doubt(self._view, self._revision([self._view.find(id)])))

    def resolve(self, id: str, title: str | None, body: str) -> None:
        number = self._view.find(id)
        old = self._view.records([number])[0]
        inherited = linking.defaults(self._view, [number])
        if title is None:
            title = clip(f"Resolved: {without_secrets(old.title)}", limits.TITLE_CHARS)
        draft = self._blank()._replace(scope=inherited.scope, paths=inherited.paths, supersedes=self._to_end([number]))
        self._finish(draft, Given("clarification", title, body=body))
        if old.type not in RESOLVABLE:
            self.notes.append(f"{old.id} is no blocker, risk or deferral, but the clarification now replaces it")

    def reverse(self, id: str, reason: str | None, body: str, *, restore: bool) -> None:
        view = self._view
        number = view.find(id)
        old = view.records([number])[0]
        if reason is None:
            verb = "Rejected" if old.type == "proposal" else "Reversed"
            reason = clip(f"{verb}: {without_secrets(old.title)}", limits.TITLE_CHARS)
        self._finish(
            self._blank()._replace(reverses=self._to_end([number])), Given("tombstone", reason, old.scope, body)
        )
        replaced = effects.restorable(view, view.versions.with_twins(number))
        if restore and not replaced:
            raise InvalidInputError(
                f"there is nothing to restore: {old.id} replaced no entry, or another still holds in that entry's place"
            )
        for record in view.records(replaced):
            if restore:
                self._finish(self._known_type(revised(record, self._actor, self._moment)))
            else:
                self.notes.append(
                    f'nothing holds now in place of {record.id} ("{clip(record.title, 80)}"), which it had replaced;'
                    f" to restore it, confirm {record.id}"
                )

    def reject(self, id: str, reason: str | None, body: str, *, restore: bool) -> None:
        self._proposal(id, "rejected")
        self.reverse(id, reason, body, restore=restore)

    def accept(self, id: str, type: str | None) -> None:
        view = self._view
        number = self._proposal(id, "accepted")
        if number in view.graph.inactive:
            raise InvalidInputError(f"it is no open proposal: {StaleEntryError(view.entry(number))}")
        challenged = linking.numbers_of(view, view.entry(number).challenges)
        draft = self._revision([number])
        replaced = view.records(challenged)
        draft = draft._replace(
            scope=draft.scope or next((old.scope for old in replaced if old.scope), None),
            paths=draft.paths or [path for old in replaced for path in old.paths],
            challenges=(),
            extra={key: value for key, value in (draft.extra or {}).items() if key not in ("status", WAITING)} or None,
        )
        draft = draft.adding({"supersedes": self._to_end(challenged)}).having(Given(type or "decision").texts())
        if draft.type in ("proposal", "tombstone"):
            raise InvalidInputError(f"a proposal cannot be accepted as a {draft.type}")
        self._finish(draft, accepting=True)

    def close_fork(self, ends: Sequence[str], keep: str | None, reason: str) -> None:
        view = self._view
        if keep is not None:
            sides = [linking.numbers_of(view, [keep, *ends])]
        else:
            numbers = linking.numbers_of(view, ends)
            if len(numbers) < 2 or not view.links.tombstones.isdisjoint(numbers):
                raise InvalidInputError("a split needs two or more live entries; with a tombstone, choose a side")
            self._to_end(numbers)
            sides = [[number] for number in reversed(numbers[1:])]
        for numbers in sides:
            draft = self._revision(numbers)
            body = f"{draft.body}\n\n{reason}" if reason.strip() else None
            self._restore_after_choice(self._finish(draft, Given(body=body, split=keep is None)), numbers)

    def _blank(self) -> Record:
        return Record("", "", self._actor, self._moment, "")

    def _to_end(self, numbers: Sequence[int], split: bool = False) -> list[str]:
        return linking.to_end(self._view, numbers, allow_stale=self._allow_stale or split)

    def _revision(self, numbers: Sequence[int], split: bool = False) -> Record:
        """The next version of the first of `numbers`, which supersedes them all."""
        restores = len(numbers) == 1 and effects.is_rolled_back(self._view, numbers[0])
        draft = revised(self._view.records(numbers[:1])[0], self._actor, self._moment)
        draft = self._known_type(draft)._replace(supersedes=self._to_end(numbers, split or restores))
        return self._with_other_sides(draft, numbers)

    def _with_other_sides(self, draft: Record, numbers: Sequence[int]) -> Record:
        """Where two branches revised one entry, keep the paths, rules and links that each of them has."""
        view = self._view
        sides = [one for one in numbers if view.versions.are_one(one, numbers[0]) and one not in view.graph.inactive]
        if not sides[1:]:
            return draft
        kept = [field.key for field in CARRIED if field.key != "challenges" or draft.type == "proposal"]
        alike = [side for side in view.records(sides) if (side.type == "proposal") == (draft.type == "proposal")]
        for side in alike:
            draft = draft.adding({key: getattr(side, key) for key in kept})
        # A side that dropped the paths of its rules made them apply everywhere.
        had_paths = view.column("paths", view.graph.inactive.intersection(view.versions.all_of(sides[0])))
        return draft._replace(paths=()) if had_paths and any(one.forbids and not one.paths for one in alike) else draft

    def _restore_after_choice(self, chosen: Record, numbers: Sequence[int]) -> None:
        """If a tombstone wins a fork, bring back what only the other sides had replaced."""
        view = self._view
        if chosen.type != "tombstone" or numbers[0] not in view.links.tombstones:
            return
        losers = [twin for number in numbers[1:] for twin in view.versions.with_twins(number)]
        replaced = [old for old in effects.restorable(view, losers) if numbers[0] not in view.graph.current(old)]
        for record in view.records(replaced):
            self._finish(self._known_type(revised(record, self._actor, self._moment)))

    def _known_type(self, draft: Record) -> Record:
        if draft.type in TYPES:
            return draft
        self.notes.append(
            f"arx does not write the type '{clip(draft.type, 40)}'; unless one is given, it is a decision"
        )
        return draft._replace(type="decision")

    def _are_sides_of_a_fork(self, numbers: Sequence[int]) -> bool:
        return any(ends.issuperset(numbers) for ends in self._view.graph.forks.values())

    def _proposal(self, id: str, verb: str) -> int:
        number = self._view.find(id)
        if number not in self._view.links.proposals:
            entry = self._view.entry(number)
            raise InvalidInputError(f"{entry.id} is of the type {entry.type}; only a proposal can be {verb}")
        return number

    def _dropping(self, draft: Record, value: str) -> Record:
        view, spellings = self._view, {value, value.strip()}
        with suppress(ArxError):
            path = project_path(view.root, value).rstrip("/")
            spellings |= {path, f"{path}/"}
        with suppress(ArxError):
            spellings.update(linking.ids_of(view, view.versions.all_of(view.find(value))))
        kept = {field.key: [one for one in getattr(draft, field.key) if one not in spellings] for field in CARRIED}
        if all(len(items) == len(getattr(draft, key)) for key, items in kept.items()):
            has = ", ".join(clip(one, 60) for field in CARRIED for one in getattr(draft, field.key)[:10])
            raise InvalidInputError(
                f"cannot drop '{clip(value, 80)}', which is no path, rule or link of {draft.revises[0]}"
                + (f"; it has: {has}" if has else "")
            )
        return draft.having(kept)

    def _finish(self, draft: Record, given: Given | None = None, *, accepting: bool = False) -> Record:
        view, given = self._view, given or Given()
        old_type = draft.type
        refuse_secrets(given.all_texts(), self._actor, allowed=self._allow_secret, old=draft.texts())
        draft = with_given(linking.without_own_ends(view, draft), given)
        if draft.revises and not accepting:
            _refuse_change_of_kind(old_type, draft)
        relations = {key: ids for key, ids in given.lists.items() if key in RELATION_KEYS}
        draft = linking.with_relations(view, draft, relations, allow_stale=self._allow_stale)
        record = checked(view.root, with_allowance(draft, self._actor, allowed=self._allow_secret))
        if not record.revises:
            # It would read as a revision of an entry that it repeats, and so had better say so.
            said = as_revision(record, view.records(linking.present_numbers(view, record.supersedes)))
            record = said._replace(revises=said.revises[:1])
        self.records.append(record)
        return record

    def _note_left_behind(self, record: Record) -> None:
        view = self._view
        for number in linking.present_numbers(view, record.supersedes):
            old = linking.undone_by(view, number)
            is_reinstated = number in view.links.tombstones
            left = ["reasons"] if old.body and not record.body and old.type != "tombstone" else []
            if rules := [text for text in old.forbids if text not in record.forbids]:
                # Those that were in force until now are named among the write's effects.
                left.append(f"rules ({clip(', '.join(rules), 200)})" if is_reinstated else "rules")
            left += (f"`{key}` links" for key in RELATION_KEYS if getattr(old, key) and not getattr(record, key))
            if left and old.id not in record.revises:
                way = (
                    "reinstate an entry without a message, and then revise it"
                    if is_reinstated
                    else "revise an entry instead of superseding it"
                )
                self.notes.append(f"the {' and '.join(left)} of {old.id} were left behind; to keep them, {way}")


def _refuse_change_of_kind(old_type: str, draft: Record) -> None:
    if old_type == draft.type:
        return
    if old_type == "proposal":
        way = "a person accepts it"
    elif old_type == "tombstone":
        way = "supersede it to reinstate what it undid"
    elif draft.type == "proposal":
        way = "propose a new entry that challenges it"
    elif draft.type == "tombstone":
        way = "reverse it"
    else:
        return
    raise InvalidInputError(f"a revision cannot turn the {old_type} {draft.revises[0]} into a {draft.type}; {way}")
