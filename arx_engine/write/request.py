"""What a caller asks to have written."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from arx_engine.arguments import choice
from arx_engine.errors import InvalidInputError
from arx_engine.fields import CARRIED, TEXT_LISTS
from arx_engine.model.summary import TYPES
from arx_engine.record import Record

OneOrMany = str | Iterable[str]


class Lists(TypedDict, total=False):
    """The keyword arguments of a write for rules and for the links that end nothing."""

    forbids: OneOrMany | None
    rests_on: OneOrMany | None
    amends: OneOrMany | None
    challenges: OneOrMany | None


class Given(NamedTuple):
    """The fields that were given. None is not given, and `scope=""` is no scope."""

    type: str | None = None
    title: str | None = None
    scope: str | None = None
    body: str | None = None
    lists: Mapping[str, list[str]] = {}
    split: bool = False

    def texts(self) -> dict[str, str]:
        texts = {"title": self.title, "scope": self.scope, "body": self.body}
        if self.type is not None:
            texts["type"] = choice("type", self.type, TYPES)
        return {key: text for key, text in texts.items() if text is not None}

    def all_texts(self) -> list[str]:
        lists = (text for texts in self.lists.values() for text in texts)
        return list(filter(None, (self.type, self.title, self.scope, self.body, *lists)))


class Defaults(NamedTuple):
    """What an entry takes from those that it supersedes, unless it says otherwise."""

    type: str
    title: str
    scope: str | None
    body: str
    paths: tuple[str, ...]


def with_given(draft: Record, given: Given) -> Record:
    """`draft` with all that was given but links, which must be looked up."""
    draft = draft.having(given.texts())._replace(split=given.split)
    if given.lists.get("challenges") and draft.type != "proposal":
        raise InvalidInputError(f"only a proposal challenges an entry; a {draft.type} supersedes or amends it")
    return draft.adding({field.key: given.lists.get(field.key, ()) for field in TEXT_LISTS})


def as_list(given: OneOrMany | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def as_lists(paths: OneOrMany | None, others: Lists) -> dict[str, list[str]]:
    if unknown := others.keys() - {field.key for field in CARRIED}:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    given: dict[str, Any] = {"paths": paths, **others}
    return {key: as_list(value) for key, value in given.items() if value is not None}
