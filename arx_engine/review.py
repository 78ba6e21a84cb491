"""The journal at a glance, and what in it needs a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from arx_engine.cache import lineage
from arx_engine.cache.problems import reading_problems
from arx_engine.cache.view import View
from arx_engine.model.reports import AGEING_DAYS, Overview, Review
from arx_engine.model.summary import PERSON, Summary
from arx_engine.text.dates import days_before, to_datetime, to_moment

RECENT_DAYS = 7


def overview(view: View) -> Overview:
    graph, actors = view.graph, view.counts("actor")
    hidden = view.versions.hidden
    scopes = Counter(view.counts("scope")) - Counter(view.column("scope", hidden).values())
    return Overview(
        active=sum(actors.values()) - len(graph.inactive),
        superseded=len(graph.inactive) - len(graph.reversed),
        reversed=len(graph.reversed),
        forks=len(graph.forks),
        scopes=dict(scopes.most_common()),
        actors=tuple(sorted(actors)),
        days=_days(view),
        revisions=len(hidden),
        doubts=len(view.relations.in_doubt() - view.versions.twins.keys()),
        proposals=len(view.links.proposals - graph.inactive - view.versions.twins.keys()),
    )


def _days(view: View) -> tuple[date, ...]:
    """One step of the index for each day, not for each entry."""
    days, since = [], ""
    while moment := view.first_moment(since):
        day, since = date.fromisoformat(moment[:10]), moment[:10] + "~"
        # Local time has no place for the first and last days of the calendar, nor on Windows for those before 1970.
        with suppress(OverflowError, OSError, ValueError):
            local = to_datetime(moment).astimezone().date()
            next_day = to_moment(datetime.combine(local + timedelta(days=1), time()).astimezone())
            # A date that was given without a time is that day everywhere.
            if moment[11:19] == "00:00:00":
                since = moment[:19] + "~"
            else:
                day, since = local, max(moment + "~", min(next_day, since))
        days.append(day)
    return tuple(sorted(set(days)))


def review(view: View, now: datetime) -> Review:
    placed = view.graph.inactive.union(view.versions.twins)

    def unplaced(numbers: Iterable[int]) -> list[int]:
        found = view.newest_first(set(numbers) - placed)
        placed.update(found)
        return found

    def summaries(numbers: Iterable[int]) -> tuple[Summary, ...]:
        return tuple(view.summaries(unplaced(numbers)))

    old = set(view.dated(before=days_before(now, AGEING_DAYS)))
    recent = set(view.dated(since=days_before(now, RECENT_DAYS)))
    return Review(
        forks=tuple(lineage.forks(view)),
        doubts=tuple(view.entries(unplaced(view.relations.in_doubt()))),
        proposals=tuple(view.entries(unplaced(view.links.proposals))),
        blockers=summaries(view.having("type", "blocker")),
        ageing=summaries(old.intersection(view.having("type", "assumption", "risk", "defer")))[::-1],
        by_assistants=summaries(recent.difference(view.having("actor", PERSON))),
        problems=tuple(reading_problems(view)),
    )
