"""The rules in force, and the files to which each applies. What breaks a rule is in `kinds.py`."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from arx_engine.areas import NO_MOVES, Area, AreaMatcher, Matching, Moves, area_of
from arx_engine.entry import Entry
from arx_engine.errors import InvalidInputError
from arx_engine.fields import SEVERITIES
from arx_engine.kinds import Forbids, Kind, NoEdit, parse_rule
from arx_engine.problem import UNREADABLE, Problem
from arx_engine.record import Record, lazy
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip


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
        """Each of `overrides` lifts the rule in its own paths, or without any in the whole folder of its journal."""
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
            fix = (
                fix
                if entry.home.is_writable
                else f"correct it in the journal {entry.home.name}, {entry.home.way_to_change}"
            )
            yield entry.copy.problem(rule.severity, UNREADABLE, _cannot_apply(text, cause), fix)


def rules(snapshot: Snapshot, moves: Moves = NO_MOVES) -> list[Rule]:
    """Return the rules in force, newest first."""
    return rules_of(reversed(snapshot.entries), moves)


def rules_of(entries: Iterable[Entry], moves: Moves = NO_MOVES) -> list[Rule]:
    """Return the rules of those entries that are in force."""
    ruling = (entry for entry in entries if (entry.record.forbids or entry.record.rules) and entry.in_force)
    return [Rule(entry, entry.follow("lifted_by"), moves) for entry in ruling]


class RulesByFile:
    """Tells which of some rules apply to a file, whose names go from the top."""

    def __init__(self, top: Path, rules: Sequence[Rule]) -> None:
        self._top = top
        self._rules = rules
        self._matching: dict[tuple[str, ...], Matching] = {}
        self._applying: dict[frozenset[tuple[str, str]], list[Rule]] = {}

    @lazy
    def _matcher(self) -> AreaMatcher:
        return AreaMatcher(self._top, (area for rule in self._rules for area in (rule.area, *rule.exceptions)))

    def matching(self, *names: str) -> Matching:
        if names not in self._matching:
            self._matching[names] = self._matcher.matching(*names)
        return self._matching[names]

    def is_lifted(self, rule: Rule, *names: str) -> bool:
        matching = self.matching(*names)
        return rule.area.excludes(matching) or any(area.holds(matching) for area in rule.exceptions)

    def applies(self, rule: Rule, *names: str) -> bool:
        return rule.area.holds(self.matching(*names)) and not self.is_lifted(rule, *names)

    def applying(self, *names: str) -> list[Rule]:
        key = frozenset((prefix, pattern) for prefix, found in self.matching(*names).items() for pattern in found)
        if key not in self._applying:
            self._applying[key] = [rule for rule in self._rules if self.applies(rule, *names)]
        return self._applying[key]


def rules_without_paths(snapshot: Snapshot, entries: Iterable[Entry], moves: Moves) -> RulesByFile:
    """An entry that has a rule and no paths governs every file in which the rule applies."""
    return RulesByFile(snapshot.top, rules_of((entry for entry in entries if not entry.record.paths), moves))
