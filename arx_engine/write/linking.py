"""What a new entry may link to."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from arx_engine.cache.view import View
from arx_engine.errors import InvalidInputError, ProtectedError, StaleEntryError
from arx_engine.fields import DEPENDING_KEYS, RELATION_KEYS
from arx_engine.model.rules import Rule, losses
from arx_engine.model.summary import PERSON, TYPES, Summary
from arx_engine.record import Record
from arx_engine.text.clean import clip
from arx_engine.write.effects import holding_instead
from arx_engine.write.request import Defaults


def numbers_of(view: View, references: Iterable[str]) -> list[int]:
    return list(dict.fromkeys(map(view.find, references)))


def present_numbers(view: View, ids: Iterable[str]) -> list[int]:
    """For the ids in a stored link, of which some may name no entry."""
    return [number for id in ids if (number := view.number(id))]


def ids_of(view: View, numbers: Sequence[int]) -> list[str]:
    ids = view.column("id", numbers)
    return [ids[number] for number in numbers]


def to_end(view: View, numbers: Sequence[int], *, allow_stale: bool) -> list[str]:
    """The ids for a link that ends these entries, and so also their twins from other branches."""
    for number in numbers:
        if number in view.graph.inactive and not allow_stale:
            raise StaleEntryError(view.entry(number))
    with_twins = (twin for number in numbers for twin in view.versions.with_twins(number))
    return ids_of(view, list(dict.fromkeys([*numbers, *with_twins])))


def with_relations(view: View, draft: Record, lists: dict[str, list[str]], *, allow_stale: bool) -> Record:
    """`draft` with the links in `lists` that end nothing, but for those that it has under another version's id."""
    ended = present_numbers(view, (*draft.supersedes, *draft.reverses))
    for key in RELATION_KEYS:
        for number in numbers_of(view, lists.get(key, ())):
            target = view.entry(number)
            if any(view.versions.are_one(number, old) for old in present_numbers(view, draft.revises)):
                raise InvalidInputError(f"{key}: {target.id} is this entry itself")
            if any(view.versions.are_one(number, old) for old in ended):
                raise InvalidInputError(f"{key}: {target.id} is the entry that this one ends; choose one of the two")
            if any(view.versions.are_one(number, had) for had in present_numbers(view, getattr(draft, key))):
                continue
            if view.relations.has_fallen(number) and not allow_stale:
                raise StaleEntryError(target)
            draft = draft.adding({key: [target.id]})
    return draft


def without_own_ends(view: View, draft: Record) -> Record:
    """`draft` without the carried links to entries that it ends, which would put it in doubt at once."""
    ended = present_numbers(view, draft.supersedes)

    def is_ended(id: str) -> bool:
        return any(view.versions.are_one(number, old) for number in present_numbers(view, [id]) for old in ended)

    return draft.having({key: [id for id in getattr(draft, key) if not is_ended(id)] for key in RELATION_KEYS})


def without_doubt(view: View, draft: Record) -> Record:
    """`draft` with each fallen ground pointed at what holds in its place, or dropped if nothing does."""

    def standing(id: str) -> list[str]:
        number = view.number(id)
        if not (number and view.relations.has_fallen(number)):
            return [id]
        return ids_of(view, holding_instead(view, number))

    pointed = {key: dict.fromkeys(now for id in getattr(draft, key) for now in standing(id)) for key in DEPENDING_KEYS}
    return draft.having({key: tuple(ids) for key, ids in pointed.items()})


def undone_by(view: View, number: int) -> Record:
    """For a tombstone its nearest ancestor that is none, since to supersede a tombstone reinstates that."""
    pending, seen = deque(view.entries([number])), {number}
    while pending:
        entry = pending.popleft()
        if entry.type != "tombstone":
            return view.records([view.find(entry.id)])[0]
        fresh = [old for old in present_numbers(view, (*entry.reverses, *entry.supersedes)) if old not in seen]
        seen.update(fresh)
        pending += view.entries(fresh)
    return view.records([number])[0]


def defaults(view: View, numbers: Sequence[int]) -> Defaults:
    if not numbers:
        raise InvalidInputError("name at least one entry to supersede")
    models = [undone_by(view, number) for number in numbers]
    first = models[0]
    type = first.type if first.type in TYPES and first.type != "tombstone" else "decision"
    paths = tuple(dict.fromkeys(path for model in models for path in model.paths))
    return Defaults(type, first.title, first.scope, first.body, paths)


def refuse_unfit_ends(view: View, draft: Record) -> None:
    for old in view.entries(present_numbers(view, (*draft.supersedes, *draft.reverses))):
        if old.id in draft.reverses and old.type == "tombstone":
            raise InvalidInputError(
                f"{old.id} is a tombstone, which cannot be reversed; supersede it to reinstate what it undid"
            )
        if old.id in draft.reverses and old.id in draft.supersedes:
            raise InvalidInputError(f"one entry cannot both supersede and reverse {old.id}; choose one")
        if draft.type == "proposal" and old.type != "proposal":
            way = "propose it anew" if old.type == "tombstone" else "let it challenge that entry"
            raise InvalidInputError(f"a proposal can end only another proposal, which {old.id} is not; {way} instead")


def overreach(view: View, records: Sequence[Record], protected: Sequence[Summary], *, propose_only: bool) -> list[str]:
    """What an assistant must tell the user of a write that does a person's part. `propose_only` refuses instead."""
    draft = records[0]
    if draft.actor == PERSON:
        return []
    notes = []
    settled = [number for number in present_numbers(view, draft.supersedes) if number in view.links.proposals]
    if settled and draft.type != "proposal":
        ids = ", ".join(ids_of(view, settled))
        if propose_only:
            raise ProtectedError(
                f"{ids} is a proposal, which only a person can accept; revise it, or supersede it with a proposal"
            )
        notes.append(f"Tell the user that you have settled a proposal, which is for a person to do: {ids}.")
    if protected:
        id, title = protected[0].id, clip(protected[0].title, 80)
        if propose_only:
            link = "that names it" if protected[0].type == "tombstone" else f"with `challenges: {id}`"
            raise ProtectedError(
                f'{id} ("{title}") is a person\'s, and may not be ended, revised or overridden here; '
                f"record a proposal {link} instead, and tell the user, who can accept it"
            )
        ids = ", ".join(entry.id for entry in protected)
        notes.append(f"Tell the user that you have changed what a person decided: {ids}.")
    if propose_only and any(_brings_a_rule(view, record) for record in records):
        raise ProtectedError("only a proposal can be given a rule here; it applies once a person accepts that")
    return notes


def _brings_a_rule(view: View, draft: Record) -> bool:
    """Tell whether a draft forbids a text in some file where the entries that it replaces do not."""
    if draft.type == "proposal":
        return False
    olds = view.records(view.in_force(present_numbers(view, draft.supersedes)))
    had = [Rule(0, old.forbids, old.paths, {}) for old in olds]
    return any(losses([Rule(0, draft.forbids, draft.paths, {})], had))
