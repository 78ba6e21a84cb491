"""The journal at a glance, and what in it needs a person."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from operator import attrgetter
from typing import Any, NamedTuple

from arx_engine.areas import NO_MOVES, Moves, followed_paths, last_move, moved_places
from arx_engine.describe import AGEING_DAYS, REVIEW_SECTIONS, ReviewSection, tally, where_moved
from arx_engine.entry import Entry, FullEntry, briefs, newest_first, once
from arx_engine.problem import Problem
from arx_engine.rules import fault_problems
from arx_engine.snapshot import Fork, Snapshot
from arx_engine.text.clean import clip, present
from arx_engine.text.dates import days_before, to_datetime, to_moment
from arx_engine.workspace import Workspace

_MOST_COMPARED = 50
_AGEING = ("assumption", "risk", "defer")


class Overview(NamedTuple):
    """The first three count every version by its state, as the filter `state` does."""

    active: int
    superseded: int
    reversed: int
    forks: int
    scopes: Mapping[str, int]
    """Each scope with its number of entries, revisions not counted, the most used first."""
    actors: tuple[str, ...]
    days: tuple[date, ...]
    """The local days on which entries are dated, in order."""
    doubts: int
    standings: Counter[str]
    """The counts to show a reader, by `Standing.group`."""
    journals: Mapping[str, int] = {}
    """If there are several, the name of each with its number of entries."""
    types: Mapping[str, int] = {}

    @property
    def total(self) -> int:
        return self.active + self.superseded + self.reversed

    @property
    def revisions(self) -> int:
        """How many of the `total` are versions that a later one stands for."""
        return self.standings["earlier"]

    @property
    def proposals(self) -> int:
        return self.standings["proposed"]


def overview(snapshot: Snapshot) -> Overview:
    entries = once(snapshot.listed) if snapshot.has_repeats else snapshot.listed
    ours, forks = _ours_to_settle(snapshot)
    states = Counter(entry.state for entry in entries)
    shown = [entry for entry in entries if not entry.hidden]
    scopes = Counter(scope for entry in shown for scope in entry.scopes)
    return Overview(
        active=states["active"],
        superseded=states["superseded"],
        reversed=states["reversed"],
        forks=len(forks),
        scopes=dict(sorted(scopes.items(), key=_most_used_first)),
        actors=tuple(sorted({entry.record.actor for entry in entries})),
        days=_local_days([entry.moment for entry in entries]),
        doubts=sum(entry.in_doubt and not entry.hidden for entry in ours if entry.related),
        standings=tally(entries),
        journals=Counter(entry.home.name for entry in shown) if snapshot.journals[1:] else {},
        types=Counter(entry.type for entry in shown),
    )


def _most_used_first(item: tuple[str, int]) -> tuple[int, str]:
    return -item[1], item[0]


def _local_days(moments: Sequence[str]) -> tuple[date, ...]:
    """Find the local days of moments that are in order, with one step for each day and not for each entry."""
    days, at = set(), 0
    while at < len(moments):
        moment = moments[at]
        day, after = date.fromisoformat(moment[:10]), moment[:10] + "~"
        if moment[11:19] == "00:00:00":
            # A date that was given without a time is that day everywhere.
            after = moment[:19] + "~"
        else:
            # Local time has no place for the ends of the calendar, nor on Windows for the days before 1970.
            with suppress(OverflowError, OSError, ValueError):
                local = to_datetime(moment).astimezone().date()
                next_day = to_moment(datetime.combine(local + timedelta(days=1), time()).astimezone())
                day, after = local, min(next_day, after)
        days.add(day)
        at = bisect_left(moments, after, at + 1)
    return tuple(sorted(days))


class Review(NamedTuple):
    """What needs a person. An entry stands under the first of doubts, proposals and the rest that fits it."""

    forks: tuple[Fork, ...]
    blockers: tuple[Entry, ...]
    ageing: tuple[Entry, ...]
    """Active assumptions, risks and deferrals older than `AGEING_DAYS` that have no review date, oldest first."""
    by_assistants: tuple[Entry, ...]
    """Active entries whose actor is not `human`, which no person has accepted or dismissed. Newest first."""
    problems: tuple[Problem, ...]
    doubts: tuple[Entry, ...]
    proposals: tuple[Entry, ...]
    moved: tuple[Entry, ...] = ()
    gone: tuple[Entry, ...] = ()
    """Those whose files were all deleted, and that have not been confirmed since."""
    due: tuple[Entry, ...] = ()
    """Those whose review date has come, the earliest first."""
    moves: Moves = NO_MOVES
    similar: Mapping[str, Sequence[Entry]] = {}
    """By id, for the newest of what assistants wrote: the entries on the same subject, active or undone."""

    def reasons(self, entry: Entry) -> list[str]:
        """Say what a person should know beside an entry, to answer it."""
        ended = entry.before if entry.unanswered else ()
        beside = [("revises" if old.id in entry.revises else "ends", old) for old in ended]
        for other in self.similar.get(entry.id, ()):
            beside.append(("tried and undone:" if other.undone else "on the same subject:", other))
        named = (f"{lead} {other.id} - {clip(other.title, 120)}" for lead, other in beside)
        return [*filter(None, [self.cause(entry)]), *named]

    def cause(self, entry: Entry) -> str | None:
        """Say what became of an entry's files, or since when it is due."""
        if moved := moved_places(entry, self.moves):
            return where_moved(moved)
        if _is_gone(entry, self.moves):
            return f"all files of {clip(', '.join(entry.paths), 200)} were deleted"
        return f"to be reviewed by {entry.review_by}" if entry in self.due else None

    def sections(self) -> list[tuple[ReviewSection, Sequence[Entry | Fork | Problem]]]:
        """Return the sections that have anything, each with its items, in the order in which to show them."""
        return [(section, items) for section in REVIEW_SECTIONS if (items := getattr(self, section.key))]

    def to_json(self) -> dict[str, Any]:
        def similar(entry: Entry) -> dict[str, Any]:
            return present(similar=briefs(self.similar.get(entry.id, ())) or None)

        return {
            "forks": [fork.to_json() for fork in self.forks],
            "blockers": briefs(self.blockers),
            "ageing": briefs(self.ageing),
            "by_assistants": [entry.brief() | similar(entry) for entry in self.by_assistants],
            "problems": [problem.to_json() for problem in self.problems],
            "doubts": [entry.brief() | {"fallen": list(entry.fallen)} for entry in self.doubts],
            "proposals": [
                entry.brief() | present(reason=entry.waiting_because) | similar(entry) for entry in self.proposals
            ],
            "moved": [entry.brief() | {"paths": list(followed_paths(entry, self.moves))} for entry in self.moved],
            "gone": [entry.brief() | {"paths": list(entry.paths)} for entry in self.gone],
            "due": [entry.brief() | {"review_by": entry.review_by} for entry in self.due],
        }


def review_entries(
    entries: Sequence[Entry],
    forks: Sequence[Fork],
    problems: Sequence[Problem] = (),
    now: datetime | None = None,
    moves: Moves = NO_MOVES,
) -> Review:
    """Sort out entries that come oldest first. Without `now`, the sections that depend on the day stay empty."""
    unplaced = {entry.id: entry for entry in reversed(entries) if entry.is_open}

    def take(fits: Callable[[Entry], bool]) -> tuple[Entry, ...]:
        return tuple(unplaced.pop(entry.id) for entry in list(filter(fits, unplaced.values())))

    doubts = tuple(map(FullEntry.of, take(lambda entry: entry.in_doubt)))
    proposals = tuple(map(FullEntry.of, take(lambda entry: entry.type == "proposal")))
    blockers = take(lambda entry: entry.type == "blocker")
    moved = take(lambda entry: entry.in_force and bool(moved_places(entry, moves))) if moves else ()
    gone = take(lambda entry: entry.in_force and _is_gone(entry, moves)) if moves else ()
    due: tuple[Entry, ...] = ()
    ageing: tuple[Entry, ...] = ()
    by_assistants: tuple[Entry, ...] = ()
    if now:
        old, today = days_before(now, AGEING_DAYS), to_moment(now)[:10]
        due = tuple(sorted(take(lambda entry: "" < entry.record.review_by <= today), key=attrgetter("review_by")))
        by_assistants = take(lambda entry: entry.unanswered)
        ageing = take(lambda entry: entry.type in _AGEING and entry.moment < old and not entry.review_by)[::-1]
    return Review(
        tuple(forks), blockers, ageing, by_assistants, tuple(problems), doubts, proposals, moved, gone, due, moves
    )


def _ours_to_settle(snapshot: Snapshot) -> tuple[Sequence[Entry], Sequence[Fork]]:
    """Leave out what can be changed only in another journal."""
    if all(home.is_writable for home in snapshot.journals):
        return snapshot.listed, snapshot.forks
    forks = [fork for fork in snapshot.forks if fork.entry.home.is_writable]
    return [entry for entry in snapshot.listed if entry.home.is_writable], forks


def _is_gone(entry: Entry, moves: Moves) -> bool:
    last = last_move(entry, moves)
    if last is None or last.seconds is None:
        return last is not None
    is_confirmation = any(not entry.changed_fields(old) for old in entry.follow("revises"))
    return not (is_confirmation and entry.date.timestamp() >= last.seconds)


def review(workspace: Workspace, same_subject: Callable[[Entry], Sequence[Entry]] | None) -> Review:
    from arx_engine.git.moves import find_moves  # The overview, which every start of the browser needs, does without.

    snapshot = workspace.snapshot()
    entries, forks = _ours_to_settle(snapshot)
    moves = find_moves(workspace, [entry for entry in snapshot.placed if entry.home.is_writable], afresh=True)
    found = review_entries(entries, forks, [*snapshot.problems, *fault_problems(snapshot)], workspace.now(), moves)
    if not same_subject:
        return found
    waiting = newest_first(entry for entry in (*found.proposals, *found.by_assistants) if entry.unanswered)
    compared = [entry for entry in waiting if entry.type != "tombstone"][:_MOST_COMPARED]
    return found._replace(similar={entry.id: same_subject(entry) for entry in compared})
