"""What a caller passes to a write."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

from arx_engine.arguments import OneOrMany, as_list
from arx_engine.fields import FIELDS

Values = dict[str, Any]
"""The fields that a caller gave, by their keys. `scope=""` is no scope, and a list that is empty is still given."""


class Options(TypedDict, total=False):
    """The keyword arguments of every write."""

    actor: str | None
    allow_stale: bool
    """Link to an entry that no longer holds, instead of raising `StaleEntryError`."""
    allow_secret: bool
    """Let a person record what is plainly a credential, instead of raising `SecretError`."""
    dry_run: bool


class Arguments(Options, total=False):
    """Those, and the types of the fields that are marked as `given`."""

    scope: str | None
    body: str | None
    paths: OneOrMany | None
    forbids: OneOrMany | None
    rests_on: OneOrMany | None
    amends: OneOrMany | None
    challenges: OneOrMany | None


class Defaults(NamedTuple):
    """What an entry takes from those that it supersedes, unless it says otherwise."""

    type: str
    title: str
    scope: str | None
    body: str
    paths: tuple[str, ...]


def part_arguments(arguments: Mapping[str, Any], **named: Any) -> tuple[Values, Options]:
    """Part the fields that were given, with those that are `named`, from the options. None is not given."""
    options: Any = dict(arguments)
    values = {key: value for key, value in named.items() if value is not None}
    for field in FIELDS:
        if field.given and (value := options.pop(field.key, None)) is not None:
            values[field.key] = as_list(value) if field.many else value
    return values, options
