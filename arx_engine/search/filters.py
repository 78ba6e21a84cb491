"""Which entries pass the filters."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from arx_engine.arguments import CONDITIONS, choice
from arx_engine.cache.rules import governing
from arx_engine.cache.view import View
from arx_engine.errors import InvalidInputError
from arx_engine.model.results import Filters
from arx_engine.model.summary import STATES, TYPES
from arx_engine.record import scope_key
from arx_engine.search.query import DATE_FILTERS, Filter, gathered, values_of
from arx_engine.storage.root import project_path
from arx_engine.text.clean import clip
from arx_engine.text.dates import moment_argument
from arx_engine.workspace import Workspace


def prepared(
    workspace: Workspace, arguments: Filters, from_query: Sequence[Filter] = ()
) -> tuple[list[Filter], str | None]:
    """All filters with their values in stored form, and the as-of moment."""

    def moment(name: str, value: str | date) -> str:
        return moment_argument(name, value, workspace.now(), end_of_day=name != "since")

    uses = [(name, one if isinstance(one, str) else moment(name, one), False) for name, one in given_filters(arguments)]
    filters = []
    for name, given, negated, _ in (*gathered(uses), *from_query):
        values = [value.encode(errors="replace").decode() for value in given]
        if name == "as-of" and negated:
            raise InvalidInputError("as-of cannot be negated; for later entries use since:")
        if name in DATE_FILTERS:
            values = [moment(name, value) for value in given]
        elif name == "path":
            values = [project_path(workspace.root, value) for value in values]
        elif name == "author":
            filters.append(_written_by(workspace, values)._replace(negated=negated))
            continue
        filters.append(Filter(name, tuple(values), negated))
    return [one for one in filters if one.name != "as-of"], min(values_of(filters, "as-of"), default=None)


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

    def find(view: View) -> Filter:
        authors = {number: one.author.casefold() for number, one in provenances(workspace, view).items()}
        written = {name: [one for one in authors if name.strip().casefold() in authors[one]] for name in names}
        ids = view.column("id", set().union(*written.values()))
        return Filter("id", tuple(ids.values()), unknown=tuple(name for name in names if not written[name]))

    return workspace.read(find)


def passing(view: View, filters: Sequence[Filter], numbers: Collection[int]) -> Collection[int]:
    """Those of `numbers` that pass every filter, in the same order."""
    for one in filters:
        members, inside = _members(view, one)
        keep = inside != one.negated
        numbers = [number for number in numbers if (number in members) is keep]
    return numbers


def filter_notes(view: View, filters: Sequence[Filter]) -> list[str]:
    """Return a sentence for each scope, actor or status that no entry has."""
    from difflib import get_close_matches

    notes = []
    for name in ("scope", "actor", "status"):
        for value in values_of(filters, name):
            if _selected(view, Filter(name, (value,))):
                continue
            counts = view.counts(name)
            known = {text.casefold(): text for text in sorted(counts, key=counts.__getitem__, reverse=True)}
            typed = value.strip().casefold()
            near = [text for text in known if typed in text] + get_close_matches(typed, known)
            named = ", ".join(clip(known[text], 40) for text in list(dict.fromkeys(near or known))[:3])
            hint = f"; {'nearest' if near else 'most used'}: {named}" if named else ""
            notes.append(f"no entry has the {name} '{clip(value, 60)}'{hint}")
    for name in (name for one in filters if not one.negated for name in one.unknown):
        notes.append(f"git names no such author as '{clip(name, 60)}'; an entry has an author once it is committed")
    return notes


def _members(view: View, one: Filter) -> tuple[Collection[int], bool]:
    """A set of entries, and whether the filter holds inside it or outside it."""
    if one.name != "state":
        return view.remembered((one.name, one.values), lambda: _selected(view, one)), True
    states, graph = {choice("state", value, STATES) for value in one.values}, view.graph
    if states == {"active"}:
        return graph.inactive, False
    wanted = "active" not in states
    return {number for number in graph.inactive if (graph.state(number) in states) is wanted}, wanted


def _selected(view: View, one: Filter) -> set[int]:
    if one.name == "id":
        return set(view.having("id", *one.values))
    return set().union(*(_having(view, one.name, value) for value in one.values))


def _having(view: View, name: str, value: str) -> Collection[int]:
    word = value.strip().lower()
    match name:
        case "type":
            # A type that we would not write is still a fair filter if some file has it.
            return view.having("type", word) or view.having("type", choice("type", word, TYPES))
        case "actor":
            return view.having("actor", word)
        case "status":
            return [number for number, status in view.column("status").items() if status.strip().lower() == word]
        case "scope":
            return view.in_scope(scope_key(value))
        case "path":
            return governing(view, value)
        case "since":
            return view.dated(since=value)
        case "until":
            return view.dated(before=f"{value}~")
    match choice("condition", word, CONDITIONS):
        case "doubt":
            return view.relations.in_doubt()
        case "fork":
            return view.graph.forked
        case "amended":
            return view.relations.amended()
    return view.in_force()
