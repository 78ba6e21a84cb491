"""Entries in the journal's own order, a page at a time."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from arx_engine.arguments import ORDERS, choice, not_negative
from arx_engine.cache.decided import by_decided, with_versions
from arx_engine.cache.rules import governing
from arx_engine.cache.view import View
from arx_engine.model.results import Filters, Listed, Page
from arx_engine.search.filters import filter_notes, passing, prepared
from arx_engine.search.query import Filter, values_of
from arx_engine.workspace import Workspace


class Window(NamedTuple):
    """The part of the results that is wanted."""

    limit: int = 0
    offset: int = 0
    around: str | None = None
    """An id: if it is among the results, the page of `limit` that holds it is given instead."""

    def start(self, view: View, order: Sequence[int]) -> int:
        number = view.number(self.around) if self.around and self.limit else None
        if number and number not in order:
            number = max(view.versions.latest(number))
        return order.index(number) // self.limit * self.limit if number in order else self.offset

    def cut(self, view: View, order: Sequence[int]) -> tuple[Sequence[int], int]:
        start = self.start(view, order) if self.around else self.offset
        return order[start : start + self.limit if self.limit else None], start


def listed(view: View, filters: Sequence[Filter]) -> Sequence[int]:
    """The entries that pass, newest first."""
    if not filters:
        return view.order
    return view.remembered(tuple(filters), lambda: list(passing(view, filters, view.order)))


def hidden(view: View, filters: Sequence[Filter]) -> Collection[int]:
    """The versions that another stands for, unless the filters ask for what was superseded."""
    wants_history = any(value.strip().lower() == "superseded" for value in values_of(filters, "state"))
    return () if wants_history else view.versions.hidden


def shown(view: View, filters: Sequence[Filter], order: str = ORDERS[0]) -> Sequence[int]:
    """The entries that pass, each once, as its latest revision."""
    order = choice("order", order, ORDERS)

    def arrange() -> list[int]:
        left_out = hidden(view, filters)
        numbers = view.order if order == "changed" else by_decided(view)
        numbers = list(filterfalse(left_out.__contains__, passing(view, filters, numbers)))
        if order == "title":
            titles = view.column("title")
            numbers.sort(key=lambda number: titles[number].casefold())
        return numbers[::-1] if order == "oldest" else numbers

    return view.remembered((order, *filters), arrange)


def first_shown(view: View, count: int) -> tuple[Sequence[int], int]:
    """At least the first `count` of all that are `shown`, and how many there are. It spares putting all in order."""
    left_out = view.versions.hidden
    # Twice as many, since some are hidden, and a revision moves down to its first version.
    first = [number for number in with_versions(view, view.newest(2 * count)) if number not in left_out]
    return first if len(first) >= count else shown(view, ()), view.count() - len(left_out)


def list_entries(workspace: Workspace, filters: Filters, limit: int, offset: int) -> Page[Listed]:
    window = Window(not_negative("limit", limit), not_negative("offset", offset))
    conditions, as_of = prepared(workspace, filters)
    return workspace.read(lambda view: list_page(view, conditions, window), as_of)


def list_page(view: View, filters: Sequence[Filter], window: Window) -> Page[Listed]:
    order = listed(view, filters)
    if paths := values_of(filters, "path"):
        order = sorted(order, key=governing(view, *paths).__getitem__, reverse=True)
    numbers, offset = window.cut(view, order)
    notes = () if order else tuple(filter_notes(view, filters))
    return Page(tuple(Listed(**fields) for fields in listed_fields(view, numbers)), len(order), offset, notes=notes)


def listed_fields(view: View, numbers: Sequence[int]) -> list[dict[str, Any]]:
    outdated = list(view.graph.inactive.intersection(numbers))
    currents = dict(zip(outdated, view.currents(outdated), strict=True))
    rows = view.summary_fields(numbers)
    for number, fields in zip(numbers, rows, strict=True):
        fields["current"] = currents.get(number, ())
    return rows
