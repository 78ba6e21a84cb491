"""How findings and notes name an entry. Journal text stands on one line, between quotation marks."""

from __future__ import annotations

from collections.abc import Sequence

from arx_engine.entry import Entry
from arx_engine.text.clean import clip
from arx_engine.text.secrets import without_secrets

_MOST_NAMED = 3


def quoted(text: str, width: int = 120) -> str:
    # With a closing mark of its own, the text could go on as if arx had said it.
    return "“" + clip(without_secrets(text), width).replace("“", '"').replace("”", '"') + "”"


def named(entry: Entry) -> str:
    return f"{clip(entry.id, 80)} {quoted(entry.title)}"


def all_named(entries: Sequence[Entry]) -> str:
    listed = ", ".join(map(named, entries[:_MOST_NAMED]))
    return f"{listed} and {len(entries) - _MOST_NAMED:,} more" if len(entries) > _MOST_NAMED else listed
