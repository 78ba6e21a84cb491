"""Which files an entry governs, where its rules apply, and which rules a change ends.

What breaks a rule is in `kinds.py`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arx_engine.entry import EndedRule, Entry
from arx_engine.errors import InvalidInputError
from arx_engine.fields import SEVERITIES
from arx_engine.kinds import Forbids, Kind, NoEdit, parse_rule
from arx_engine.problem import UNREADABLE, Problem
from arx_engine.record import Record, lazy
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import places, spellings
from arx_engine.text.clean import clip
from arx_engine.text.globs import Patterns, Specificity, branches, overlap_test, specificity

EVERYWHERE = "."


# Paths


class Move(NamedTuple):
    """What became of the files of a path that matches nothing any more."""

    paths: Sequence[str]
    """Where they are now. There are none if they were deleted."""
    exact: Sequence[str]
    """The same, but with no file among them that came from elsewhere or was new."""
    seconds: int | None
    """When the last of them went, or None if that is not committed."""
    former: Sequence[str] = ()
    """The path itself, and each that its files have passed through since."""


Moves = Mapping[str, Move]
"""By each of the `stored_places` that has moved or gone."""
NO_MOVES: Moves = {}
Follow = Callable[[Iterable[Entry]], Moves]
"""Finds what became of the paths of some entries."""


def stored_places(entry: Entry) -> list[str]:
    """Return the parts of an entry's paths and exclusions that can each move by themselves."""
    return [place.removeprefix("!") for path in entry.record.paths for place in branches(path)]


def moved_places(entry: Entry, moves: Moves) -> dict[str, list[str]]:
    """Return each part of an entry's paths whose files have moved, with where the entry follows them."""
    found = {}
    for path in entry.record.paths if moves else ():
        mark = "!" if path.startswith("!") else ""
        # What lifts a rule must not come to cover more than it did.
        lifts = bool(mark) != (entry.type == "override")
        for place in branches(path):
            if (move := moves.get(place.removeprefix("!"))) and move.paths:
                found[place] = [mark + new for new in (move.exact if lifts else move.paths)]
    return found


def followed_paths(entry: Entry, moves: Moves) -> tuple[str, ...]:
    """Return an entry's paths, with new places for those that have moved."""
    moved = moved_places(entry, moves)
    found: list[str] = []
    for path in entry.record.paths:
        places = branches(path) if moved and not moved.keys().isdisjoint(branches(path)) else [path]
        found += (new for place in places for new in moved.get(place) or [place])
    return tuple(dict.fromkeys(found))


def last_move(entry: Entry, moves: Moves) -> Move | None:
    """If the files of all an entry's paths were deleted, return what took the last of them."""
    named = [moves.get(place) for path in entry.record.paths if not path.startswith("!") for place in branches(path)]
    deleted = [move for move in named if move and not move.paths]
    return max(deleted, key=lambda move: move.seconds or math.inf) if named and deleted == named else None


class Area(NamedTuple):
    """Some paths, less their exclusions."""

    paths: Sequence[str]
    excluded: Sequence[str]

    @classmethod
    def of(cls, paths: Iterable[str]) -> "Area":
        """With no paths, or only exclusions, it begins as the whole project."""
        listed = list(dict.fromkeys(paths))
        excluded = [path[1:] for path in listed if path.startswith("!") and path[1:].strip()]
        return cls([path for path in listed if not path.startswith("!")] or [EVERYWHERE], excluded)

    def holds(self, matching: set[str]) -> bool:
        """Tell whether a file is in it, given the patterns that match the file."""
        return not matching.isdisjoint(self.paths) and matching.isdisjoint(self.excluded)


def area_of(entry: Entry, moves: Moves) -> Area:
    """The old paths count too, since a change that moves files has both sides."""
    return Area.of((*entry.record.paths, *followed_paths(entry, moves)) if moves else entry.record.paths)


def patterns(root: Path, paths: Iterable[str]) -> Patterns:
    """Make patterns that follow the project's symbolic links."""
    return Patterns(paths, partial(places, root))


def governed(
    root: Path, entries: Iterable[Entry], files: Iterable[str], moves: Moves = NO_MOVES
) -> Iterator[tuple[Entry, str, str]]:
    """Yield each of these entries with a pattern of its own, and a file that the pattern governs."""
    owners: defaultdict[str, list[tuple[Entry, Area]]] = defaultdict(list)
    exclusions: list[str] = []
    for entry in (entry for entry in entries if entry.record.paths):
        area = area_of(entry, moves)
        exclusions += area.excluded
        for pattern in area.paths:
            owners[pattern].append((entry, area))
    tree = patterns(root, [*owners, *exclusions])
    for file in files if owners else ():
        matching = set(tree.governing(file))
        for pattern in matching:
            yield from ((entry, pattern, file) for entry, area in owners.get(pattern, ()) if area.holds(matching))


def governing(snapshot: Snapshot, paths: Iterable[str], moves: Moves = NO_MOVES) -> list[Entry]:
    """Return the entries of any state that govern one of these paths: the most specific first, then the newest."""
    files = [spelling for path in paths for spelling in spellings(snapshot.root, path)]
    return list(by_closeness(governed(snapshot.root, snapshot.entries, files, moves)))


def by_closeness(matches: Iterable[tuple[Entry, str, str]]) -> dict[Entry, Specificity]:
    """Rank what `governed` found: each entry with its most specific match, the closest first, then the newest."""
    closeness: dict[Entry, Specificity] = {}
    for entry, pattern, file in matches:
        closeness[entry] = max(specificity(pattern, file), closeness.get(entry, (False, 0, 0)))
    return dict(sorted(closeness.items(), key=lambda item: (item[1], item[0].place), reverse=True))


# Rules


def kinds_of(record: Record) -> dict[str, Kind]:
    """Return a record's rules, by the texts that it has for them."""
    return {text: Forbids(text) for text in record.forbids} | {text: parse_rule(text) for text in record.rules}


def faults(record: Record) -> Iterator[tuple[str, str]]:
    """Yield each of a record's rules that cannot be applied, with the cause."""
    for text in record.rules:
        kind = parse_rule(text)
        try:
            kind.validate()
        except ValueError as error:
            yield text, str(error)
        if isinstance(kind, NoEdit) and not record.paths:
            yield text, "no-edit needs paths, or no file could ever be changed"


def sound_kinds(record: Record) -> dict[str, Kind]:
    """Return those of a record's rules that can be applied."""
    unsound = dict(faults(record))
    return {text: kind for text, kind in kinds_of(record).items() if text not in unsound}


def refuse_faults(record: Record, known: Container[str] = ()) -> None:
    """Raise if a rule cannot be applied, unless it is `known` from an earlier version."""
    for text, cause in faults(record):
        if text not in known:
            raise InvalidInputError(_cannot_apply(text, cause))


def _cannot_apply(text: str, cause: str) -> str:
    return f"the rule '{clip(text, 80)}' cannot be applied: {cause}"


class Rule:
    """What an entry forbids, and where."""

    def __init__(self, entry: Entry, overrides: Sequence[Entry] = (), moves: Moves = NO_MOVES) -> None:
        """Each of `overrides` lifts the rule in its own paths, or without any everywhere."""
        self.entry = entry
        self.overrides = overrides
        self.severity = entry.record.severity or SEVERITIES[0]
        self._moves = moves

    @lazy
    def kinds(self) -> dict[str, Kind]:
        return kinds_of(self.entry.record)

    @lazy
    def area(self) -> Area:
        return area_of(self.entry, self._moves)

    @lazy
    def exceptions(self) -> list[Area]:
        return [area_of(override, self._moves) for override in self.overrides]


def fault_problems(snapshot: Snapshot) -> Iterator[Problem]:
    """Yield a problem for each rule in force that cannot be applied, as one typed by hand may be."""
    for rule in rules(snapshot):
        entry = rule.entry
        for text, cause in faults(entry.record):
            fix = f"correct it in the file, or remove it (arx revise {clip(entry.id, 80)} --drop RULE)"
            yield entry.copy.problem(rule.severity, UNREADABLE, _cannot_apply(text, cause), fix)


def rules(snapshot: Snapshot, moves: Moves = NO_MOVES) -> list[Rule]:
    """Return the rules in force, newest first."""
    return rules_of(reversed(snapshot.entries), moves)


def rules_of(entries: Iterable[Entry], moves: Moves = NO_MOVES) -> list[Rule]:
    """Return the rules of those entries that are in force."""
    ruling = (entry for entry in entries if (entry.record.forbids or entry.record.rules) and entry.in_force)
    return [Rule(entry, entry.follow("lifted_by"), moves) for entry in ruling]


class RulesByFile:
    """Tells which of some rules apply to a file."""

    def __init__(self, root: Path, rules: Sequence[Rule]) -> None:
        self._root = root
        self._rules = rules
        self._matching: dict[tuple[str, ...], set[str]] = {}
        self._applying: dict[frozenset[str], list[Rule]] = {}

    @lazy
    def _patterns(self) -> Patterns:
        areas = (area for rule in self._rules for area in (rule.area, *rule.exceptions))
        return patterns(self._root, (path for area in areas for path in (*area.paths, *area.excluded)))

    def matching(self, *names: str) -> set[str]:
        """Return the rules' patterns that match the file that has these names."""
        if names not in self._matching:
            self._matching[names] = {pattern for name in names for pattern in self._patterns.governing(name)}
        return self._matching[names]

    def is_lifted(self, rule: Rule, *names: str) -> bool:
        matching = self.matching(*names)
        return not matching.isdisjoint(rule.area.excluded) or any(area.holds(matching) for area in rule.exceptions)

    def applies(self, rule: Rule, *names: str) -> bool:
        return rule.area.holds(self.matching(*names)) and not self.is_lifted(rule, *names)

    def applying(self, *names: str) -> list[Rule]:
        matching = frozenset(self.matching(*names))
        if matching not in self._applying:
            self._applying[matching] = [rule for rule in self._rules if self.applies(rule, *names)]
        return self._applying[matching]


# Rules that end


def ended_rules(before: Snapshot, after: Snapshot, follow: Follow) -> tuple[EndedRule, ...]:
    return tuple(losses(reversed(rules(before)), rules(after), follow))


def losses(before: Iterable[Rule], after: Sequence[Rule], follow: Follow) -> Iterator[EndedRule]:
    """Yield what the rules `before` forbid in some file, and the rules `after` do not, or less gravely."""
    by_key: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in after:
        for kind in rule.kinds.values():
            by_key[kind.key].append(rule)
    unchanged = set(map(_as_written, after))
    for rule in before:
        if _as_written(rule) in unchanged:
            continue
        outcome = cache(partial(_outcome, rule, follow))
        outcomes = {text: outcome(*by_key[kind.key]) for text, kind in sound_kinds(rule.entry.record).items()}
        for wanted in ("ended", "narrowed", "softened"):
            if texts := tuple(text for text in outcomes if outcomes[text] == wanted):
                yield EndedRule(rule.entry, texts, in_part=wanted == "narrowed", softened=wanted == "softened")


def _as_written(rule: Rule) -> tuple[object, ...]:
    exceptions = frozenset(frozenset(override.paths) for override in rule.overrides)
    return (
        frozenset(rule.entry.forbids),
        frozenset(rule.entry.rules),
        frozenset(rule.entry.paths),
        rule.severity,
        exceptions,
    )


class _Reach(NamedTuple):
    paths: Sequence[str]
    exceptions: Sequence[Area]

    @classmethod
    def of(cls, rule: Rule, moves: Moves) -> "_Reach":
        own, *lifted = (Area.of(followed_paths(entry, moves)) for entry in (rule.entry, *rule.overrides))
        return cls(own.paths, [*(Area([path], []) for path in own.excluded), *lifted])

    def surely_lifted(self) -> Patterns:
        return Patterns(path for area in self.exceptions if not area.excluded for path in area.paths)


def _outcome(rule: Rule, follow: Follow, *successors: Rule) -> str:
    """Say whether a rule is "kept", "softened", "narrowed" or "ended", given those that now forbid the same."""
    moves = follow(entry for one in (rule, *successors) for entry in (one.entry, *one.overrides)) if successors else {}
    was = _Reach.of(rule, moves)
    lifted = was.surely_lifted()
    paths = [path for path in was.paths if not lifted.cover(path)]
    reaches = {successor: _Reach.of(successor, moves) for successor in successors}
    keepers = {successor: _keeps(reach, was, lifted) for successor, reach in reaches.items()}
    as_grave = [one for one in successors if SEVERITIES.index(one.severity) <= SEVERITIES.index(rule.severity)]
    for outcome, among in (("kept", as_grave), ("softened", successors)):
        if all(any(keepers[one](path) for one in among) for path in paths):
            return outcome
    is_near = overlap_test(paths)
    for reach in reaches.values():
        exceptions = reach.surely_lifted()
        if not all(map(exceptions.cover, paths)) and any(
            is_near(path) and not exceptions.cover(path) for path in reach.paths
        ):
            return "narrowed"
    return "ended"


def _keeps(now: _Reach, was: _Reach, lifted: Patterns) -> Callable[[str], bool]:
    """Return a function that tells whether a rule applies throughout a path, but for what was `lifted` already."""
    paths = Patterns(now.paths)
    excepted = (path for area in now.exceptions if area not in was.exceptions for path in area.paths)
    has_new_exception = overlap_test(path for path in excepted if not lifted.cover(path))
    return lambda path: paths.cover(path) and not has_new_exception(path)
