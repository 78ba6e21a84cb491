"""Checking what a caller passes: one of a few words, a count, or one text or many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from arx_engine.errors import InvalidInputError
from arx_engine.text.clean import clip

OneOrMany = str | Iterable[str]


def as_list(given: OneOrMany | None) -> list[str]:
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
