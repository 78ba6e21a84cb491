"""Which entries pass the filters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import TypedDict

from arx_engine.arguments import choice
from arx_engine.entry import Entry, once
from arx_engine.errors import InvalidInputError
from arx_engine.fields import STATES, TYPES
from arx_engine.record import scope_key
from arx_engine.search.query import DATE_FILTERS, Filter, asks_for, gathered, values_of
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import project_path
from arx_engine.text.clean import clip
from arx_engine.text.dates import moment_argument
from arx_engine.workspace import Workspace

Words = str | Sequence[str] | None
Dates = str | date | Sequence[str | date] | None
Test = Callable[[Entry], bool]

_CONDITIONS: dict[str, Test] = {
    "doubt": lambda entry: entry.in_doubt,
    "fork": lambda entry: entry.fork,
    "amended": lambda entry: entry.amended,
    "holding": lambda entry: entry.in_force,
    "dismissed": lambda entry: entry.dismissed,
}
CONDITIONS = tuple(_CONDITIONS)
"""What the filter `is:` takes."""


class Filters(TypedDict, total=False):
    """Keyword arguments that narrow a list, a search or an export. A date may be text, a `date` or a `datetime`.

    A list of values counts as the same filter repeated in a query.
    """

    type: Words
    state: Words
    scope: Words
    actor: Words
    path: Words
    since: Dates
    until: Dates
    as_of: Dates
    status: Words
    author: Words
    is_: Words
    journal: Words


def prepared(
    workspace: Workspace, arguments: Filters, from_query: Sequence[Filter] = ()
) -> tuple[list[Filter], str | None]:
    """Return all filters with their values as entries have them, and the as-of moment."""

    def moment(name: str, value: str | date) -> str:
        return moment_argument(name, value, workspace.now(), end_of_day=name != "since")

    uses = [(name, one if isinstance(one, str) else moment(name, one), False) for name, one in given_filters(arguments)]
    filters = []
    for name, given, negated, *_ in (*gathered(uses), *from_query):
        values = [value.encode(errors="replace").decode() for value in given]
        if name == "as-of" and negated:
            raise InvalidInputError("as-of cannot be negated; for later entries use since:")
        if name in DATE_FILTERS:
            values = [moment(name, value) for value in given]
        elif name == "path":
            filters.append(_governing(workspace, values)._replace(negated=negated))
            continue
        elif name == "author":
            filters.append(_written_by(workspace, values)._replace(negated=negated))
            continue
        filters.append(Filter(name, tuple(values), negated))
    return [one for one in filters if one.name != "as-of"], min(values_of(filters, "as-of"), default=None)


def _governing(workspace: Workspace, given: Sequence[str]) -> Filter:
    from arx_engine.areas import governing
    from arx_engine.git.moves import moves_around  # Most queries name no path.

    paths = tuple(project_path(workspace.root, path) for path in given)
    workspace.meet(f"{path}/" for path in paths)
    entries = workspace.read(lambda snapshot: governing(snapshot, paths, moves_around(workspace, snapshot, paths)))
    return Filter("path", paths, governing=tuple(entry.id for entry in entries))


def given_filters(arguments: Filters) -> Iterator[tuple[str, str | date]]:
    """Yield each value of each filter, with the filter's name as a query spells it."""
    for name, given in arguments.items():
        if name not in Filters.__annotations__:
            raise TypeError(f"unknown filter '{name}'")
        for value in given if isinstance(given, list | tuple | set) else [given]:
            if isinstance(value, str | date):
                yield name.rstrip("_").replace("_", "-"), value


def _written_by(workspace: Workspace, names: Sequence[str]) -> Filter:
    """Make a filter of the ids of the entries whose author, by git, has one of these in their name."""
    from arx_engine.git.provenance import provenances

    found = workspace.read(lambda snapshot: provenances(workspace, snapshot.entries))
    written = {name: [id for id in found if name.strip().casefold() in found[id].author.casefold()] for name in names}
    ids = tuple(id for name in names for id in written[name])
    return Filter("id", ids, unknown=tuple(name for name in names if not written[name]))


def passing(snapshot: Snapshot, filters: Sequence[Filter]) -> Sequence[Entry]:
    """Return the entries that pass every filter, newest first."""

    def select() -> list[Entry]:
        entries = (snapshot.entries if wants_dismissed(filters) else snapshot.listed)[::-1]
        for one in filters:
            holds = _test(snapshot, one.name, one.governing if one.name == "path" else one.values)
            entries = [entry for entry in entries if holds(entry) != one.negated]
        return once(entries) if snapshot.has_repeats else entries

    return snapshot.remembered(("passing", *filters), select)


def wants_dismissed(filters: Sequence[Filter]) -> bool:
    return asks_for(filters, "is", "dismissed")


def _test(snapshot: Snapshot, name: str, values: Sequence[str]) -> Test:
    """Make a test of whether an entry fits any of a filter's values."""
    words = {value.strip().lower() for value in values}
    match name:
        case "id" | "path":
            ids = set(values)
            return lambda entry: entry.id in ids
        case "type":
            # A type that we would not write is still a fair filter if some file has it.
            known = {entry.type for entry in snapshot.entries}
            types = {word if word in known else choice("type", word, TYPES) for word in words}
            return lambda entry: entry.type in types
        case "state":
            states = {choice("state", value, STATES) for value in values}
            return lambda entry: entry.state in states
        case "actor":
            return lambda entry: entry.record.actor in words
        case "status":
            return lambda entry: entry.status is not None and entry.status.strip().lower() in words
        case "scope":
            prefixes, key_of = tuple(map(scope_key, values)), cache(scope_key)
            return lambda entry: any(key_of(scope).startswith(prefixes) for scope in entry.scopes or ("",))
        case "journal":
            homes = {home for home in snapshot.journals if any(map(home.is_named, values))}
            return lambda entry: entry.home in homes
        case "since":
            first = min(values)
            return lambda entry: entry.moment >= first
        case "until":
            last = max(values)
            return lambda entry: entry.moment <= last
    conditions = [_CONDITIONS[choice("condition", word, CONDITIONS)] for word in words]
    return lambda entry: any(holds(entry) for holds in conditions)


def filter_notes(snapshot: Snapshot, filters: Sequence[Filter]) -> list[str]:
    """Return a sentence for each scope, actor, status, journal or author that no entry has."""
    notes = []
    for name in ("scope", "actor", "status"):
        for value in values_of(filters, name):
            if not passing(snapshot, [Filter(name, (value,))]):
                notes.append(f"no entry has the {name} '{clip(value, 60)}'{_hint(snapshot, name, value)}")
    for value in values_of(filters, "journal"):
        if not any(home.is_named(value) for home in (*snapshot.journals, *snapshot.homes.all)):
            known = clip(", ".join(dict.fromkeys(home.short_name for home in snapshot.journals)), 200)
            notes.append(f"there is no journal '{clip(value, 60)}' to read from here; there is: {known}")
    for name in (name for one in filters if not one.negated for name in one.unknown):
        notes.append(f"git names no such author as '{clip(name, 60)}'; an entry has an author once it is committed")
    return notes


def _hint(snapshot: Snapshot, name: str, value: str) -> str:
    from difflib import get_close_matches

    each = (entry.scopes if name == "scope" else [getattr(entry, name)] for entry in snapshot.entries)
    counts = Counter(sorted(text for texts in each for text in texts if text))
    known = {text.casefold(): text for text, _ in counts.most_common()}
    typed = value.strip().casefold()
    near = [text for text in known if typed in text] + get_close_matches(typed, known)
    named = ", ".join(clip(known[text], 40) for text in list(dict.fromkeys(near or known))[:3])
    return f"; {'nearest' if near else 'most used'}: {named}" if named else ""
