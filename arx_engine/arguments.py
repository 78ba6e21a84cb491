"""Arguments that must be one of a few words, or a count."""

from __future__ import annotations

from collections.abc import Sequence

from arx_engine.errors import InvalidInputError
from arx_engine.text.clean import clip

ORDERS = ("newest", "oldest", "changed", "title")
"""By the date of decision, either way; by the date of the latest revision; by title."""
CONDITIONS = ("doubt", "fork", "amended", "holding")
"""What the filter `is:` takes."""


def choice(name: str, value: str, valid: Sequence[str]) -> str:
    """`value` in its proper spelling, whatever its letter case and spacing."""
    word = "_".join(value.lower().replace("-", " ").split())
    if word not in valid:
        raise InvalidInputError(f"unknown {name} '{clip(value, 40)}'; use one of: {', '.join(valid)}")
    return word


def not_negative(name: str, value: int) -> int:
    if value < 0:
        raise InvalidInputError(f"{name} must be 0 or more, not {value}")
    return value
