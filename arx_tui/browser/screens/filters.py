"""What the one picker offers: each state, type, scope and journal that would narrow the list, and each order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from arx_engine import ORDERS, STATES, Overview, filter_values
from arx_tui.browser.widgets.dialogs import Option
from arx_tui.browser.widgets.search import ORDER_NAMES

PICKED = ("is", "state", "type", "scope", "journal")
"""The filters that the picker sets."""


class Pick(NamedTuple):
    name: str
    """A filter, or "order". If it is empty, all of those filters are cleared."""
    value: str | None = None


def picks(overview: Overview, query: str, order: str | None) -> Iterator[Option[Pick]]:
    """Picking one that is in use takes it off again."""

    def option(name: str, value: str, note: str) -> Option[Pick]:
        is_on = value == order if name == "order" else value.lower() in filter_values(query.lower(), name)
        return Option(f"{name}:{value}", Pick(name, None if is_on else value), f"✓ {note}" if is_on else note)

    if any(filter_values(query, name) for name in PICKED):
        yield Option("no filters", Pick(""))
    yield option("is", "holding", "only what holds")
    yield from (option("state", state, "") for state in STATES)
    for name, counts in (
        ("type", overview.types),
        ("scope", _with_parents(overview.scopes)),
        ("journal", overview.journals),
    ):
        yield from (option(name, value, f"{counts[value]:,}") for value in sorted(counts, key=str.casefold) if value)
    yield from (option("order", one, ORDER_NAMES[one]) for one in ORDERS)


def _with_parents(scopes: Mapping[str, int]) -> Counter[str]:
    """A scope's filter takes in the scopes beneath it."""
    counts: Counter[str] = Counter()
    for scope, count in scopes.items():
        parts = scope.split("/")
        counts.update({"/".join(parts[:length]): count for length in range(1, len(parts) + 1)})
    return counts
