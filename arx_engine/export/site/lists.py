"""The front page, and the pages that list entries: by scope, by month, and what needs a person."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from arx_engine.export.site.contents import Contents
from arx_engine.export.site.item import Item, day, month
from arx_engine.export.site.names import page_path
from arx_engine.export.site.writer import ROWS_ON_A_PAGE, Section, Writer
from arx_engine.record import scope_key
from arx_engine.text.clean import clip, counted
from arx_engine.text.dates import to_datetime

_MOST_SCOPES = 50
_LATELY = 7


class _Scope(NamedTuple):
    name: str
    heading: str
    items: list[Item]
    holding: list[Item]

    @property
    def anchor(self) -> str:
        return self.name.replace("/", "-")


def needing_a_person(contents: Contents) -> list[Section]:
    """Nothing here depends on today's date, unlike `arx review`, so that a journal always gives the same site."""
    active = [item for item in contents.items if item.entry.active]
    one_end_each = {next((end for end in ends if end.path), None) for ends in contents.forks}
    sections = [
        Section(
            "proposed",
            "Proposals",
            [item for item in active if item.entry.type == "proposal"],
            "These do not hold until someone accepts them.",
        ),
        Section(
            "doubt",
            "In doubt",
            [item for item in active if item.entry.in_doubt],
            "These still hold, but something that they relied on does not. Someone should confirm or replace them.",
        ),
        Section(
            "fork",
            "Forks",
            [item for item in active if item in one_end_each],
            "One entry was replaced in ways that disagree. Someone should choose, or merge them.",
        ),
        Section(
            "blocked",
            "Blockers",
            [item for item in active if item.entry.type == "blocker"],
            "These stop work until they are resolved.",
        ),
    ]
    return [section for section in sections if section.items]


def write_lists(writer: Writer, contents: Contents, review: Sequence[Section]) -> None:
    by_date = sorted(contents.items, key=lambda item: item.entry.decided, reverse=True)
    scopes = _scopes(by_date)
    for scope in scopes:
        _write_scope(writer, scope)
    _write_front(writer, contents, [scope for scope in scopes if scope.holding], review)
    months = groupby(by_date, lambda item: (item.entry.decided.isoformat()[:7], month(item.entry.decided)))
    writer.list(
        "lists/timeline",
        [Section(anchor, heading, list(items)) for (anchor, heading), items in months],
        heading="Timeline",
        summary=f"{_entries(by_date)} by the date of decision, newest first, with those that no longer hold.",
        tab="timeline",
    )
    summary = "What is waiting for someone to decide." if review else "No proposal, doubt, fork or blocker is open."
    writer.list("lists/review", review, heading="Needs a person", summary=summary, tab="review")


def _scopes(by_date: Sequence[Item]) -> list[_Scope]:
    """By the first part of each scope, in the order of the alphabet. In each, decisions come first."""
    groups: defaultdict[str, list[Item]] = defaultdict(list)
    for item in by_date:
        groups[scope_key(item.top_scope)].append(item)
    scopes = []
    for key in sorted(groups, key=lambda key: (key == "/", key)):
        items = groups[key]
        heading = clip(items[0].top_scope, 60) or ("Other" if len(groups) > 1 else "All entries")
        holding = sorted((item for item in items if item.entry.in_force), key=lambda one: one.entry.type != "decision")
        scopes.append(_Scope(items[0].scope_name, heading, items, holding))
    return scopes


def _write_scope(writer: Writer, scope: _Scope) -> None:
    def standing(word: str) -> list[Item]:
        return [item for item in scope.items if item.standing == word and item.entry.type != "tombstone"]

    sections = [
        Section("holds", "What holds", scope.holding),
        Section("proposed", "Proposed", standing("proposed"), "These do not hold until someone accepts them."),
        Section("reversed", "Reversed or rejected", standing("reversed"), "Worth reading before trying one again."),
        Section("superseded", "Superseded", standing("superseded")),
    ]
    writer.list(scope.name, sections, heading=scope.heading, summary=f"{_hold(len(scope.holding))} in this scope.")


def _write_front(writer: Writer, contents: Contents, scopes: Sequence[_Scope], review: Sequence[Section]) -> None:
    """All that holds if it fits on a page, and otherwise the latest of each scope."""
    total = sum(len(scope.holding) for scope in scopes)
    shown = scopes[:_MOST_SCOPES]
    each = ROWS_ON_A_PAGE
    while sum(min(each, len(scope.holding)) for scope in shown) > ROWS_ON_A_PAGE:
        each -= 1
    summary = _hold(total) + (f", in {len(scopes):,} scopes." if len(scopes) > 1 else ".")
    if len(shown) < len(scopes):
        sections = [Section(scope.anchor, scope.heading, scope.holding) for scope in scopes]
        writer.list("lists/holding", sections, heading="All that holds", summary=summary)
    writer.page(
        "index.html",
        "front",
        heading="",
        summary=summary,
        as_of=contents.as_of and day(to_datetime(contents.as_of)),
        scopes=[_on_front(scope, each) for scope in shown],
        more_scopes=len(shown) < len(scopes) and counted(len(scopes) - len(shown), "more scope"),
        review=review,
        lately=contents.items[:_LATELY],
    )


def _on_front(scope: _Scope, most: int) -> dict[str, object]:
    ended = sum(not item.entry.active and item.entry.type != "tombstone" for item in scope.items)
    if len(scope.holding) > most:
        more = f"All {len(scope.holding):,} that hold"
    else:
        more = counted(ended, "entry that no longer holds", "entries that no longer hold") if ended else ""
    return {
        "anchor": scope.anchor,
        "heading": scope.heading,
        "path": page_path(scope.name),
        "rows": scope.holding[:most],
        "total": f"{len(scope.holding):,}",
        "more": more,
    }


def _entries(items: Sequence[Item]) -> str:
    return counted(len(items), "entry", "entries")


def _hold(number: int) -> str:
    return counted(number, "entry holds", "entries hold") if number else "Nothing holds"
