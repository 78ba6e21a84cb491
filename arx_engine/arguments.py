"""Checking what a caller passes: one of a few words, a count, one text or many, and the fields of a write."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from arx_engine.errors import InvalidInputError
from arx_engine.fields import FIELDS, LIST_KEYS
from arx_engine.text.clean import clip

T = TypeVar("T")

OneOrMany = str | Iterable[str]
Values = dict[str, Any]
"""The fields that a caller gave, by their keys. `scope=""` is no scope, and a list that is empty is still given."""


def as_list(given: str | Iterable[T] | None) -> list[str | T]:
    return [given] if isinstance(given, str) else list(given or ())


def choice(name: str, value: str, valid: Sequence[str]) -> str:
    """Return `value` in its proper spelling, whatever its letter case and spacing."""
    word = "_".join(value.lower().replace("-", " ").split())
    if word not in valid:
        raise InvalidInputError(f"unknown {name} '{clip(value, 40)}'; use one of: {', '.join(valid)}")
    return word


def not_negative(name: str, value: int) -> int:
    if value < 0:
        raise InvalidInputError(f"{name} must be 0 or more, not {value}")
    return value


def given_values(keywords: Mapping[str, Any], **named: Any) -> Values:
    """Gather the fields of a write from its open `keywords` and those that it names. None is not given."""
    if unknown := keywords.keys() - {field.key for field in FIELDS if field.given}:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    values = {key: value for key, value in {**named, **keywords}.items() if value is not None}
    return values | {key: as_list(value) for key, value in values.items() if key in LIST_KEYS}
