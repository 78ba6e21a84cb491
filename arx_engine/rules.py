"""What a rule is, which entries and rules apply to a file, and which rules a change ends.

Rules are matched against text in `check/lines.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from arx_engine.entry import EndedRule, Entry
from arx_engine.record import lazy
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import places, spellings
from arx_engine.text.clean import folded
from arx_engine.text.globs import Patterns, Specificity, overlap_test, specificity


def patterns(root: Path, paths: Iterable[str]) -> Patterns:
    """Make patterns that follow the project's symbolic links."""
    return Patterns(paths, partial(places, root))


def governed(root: Path, entries: Iterable[Entry], files: Iterable[str]) -> Iterator[tuple[Entry, str, str]]:
    """Yield each of these entries with a pattern of its own, and a file that the pattern governs."""
    owners: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for pattern in entry.record.paths:
            owners[pattern].append(entry)
    tree = patterns(root, owners)
    for file in files if owners else ():
        for pattern in tree.governing(file):
            yield from ((entry, pattern, file) for entry in owners[pattern])


def governing(snapshot: Snapshot, paths: Iterable[str]) -> list[Entry]:
    """Return the entries of any state that govern one of these paths: the most specific first, then the newest."""
    closeness: dict[Entry, Specificity] = {}
    files = [spelling for path in paths for spelling in spellings(snapshot.root, path)]
    for entry, pattern, file in governed(snapshot.root, snapshot.entries, files):
        closeness[entry] = max(specificity(pattern, file), closeness.get(entry, (False, 0, 0)))
    return sorted(closeness, key=lambda entry: (closeness[entry], entry.place), reverse=True)


class Rule(NamedTuple):
    """What an entry forbids, and where."""

    entry: Entry
    overrides: Sequence[Entry] = ()
    """Each lifts the rule in its own paths, or without any everywhere."""

    @property
    def texts(self) -> Sequence[str]:
        return self.entry.forbids

    @property
    def paths(self) -> Sequence[str]:
        return self.entry.paths or ["."]

    @property
    def excepted(self) -> list[str]:
        return [path for override in self.overrides for path in override.paths or ["."]]


def rules(snapshot: Snapshot) -> list[Rule]:
    """Return the rules in force, newest first."""
    return rules_of(reversed(snapshot.entries))


def rules_of(entries: Iterable[Entry]) -> list[Rule]:
    """Return the rules of those entries that are in force."""
    return [Rule(entry, entry.follow("lifted_by")) for entry in entries if entry.record.forbids and entry.in_force]


class RulesByFile:
    """Tells which of some rules apply to a file."""

    def __init__(self, root: Path, rules: Sequence[Rule]) -> None:
        self._root = root
        self._rules = rules
        self._matching: dict[tuple[str, ...], set[str]] = {}

    @lazy
    def _patterns(self) -> Patterns:
        return patterns(self._root, (path for rule in self._rules for path in (*rule.paths, *rule.excepted)))

    def applies(self, rule: Rule, *names: str) -> bool:
        """Tell whether a rule applies to the file that has these names."""
        if names not in self._matching:
            self._matching[names] = {pattern for name in names for pattern in self._patterns.governing(name)}
        matching = self._matching[names]
        return not matching.isdisjoint(rule.paths) and matching.isdisjoint(rule.excepted)

    def applying(self, *names: str) -> list[Rule]:
        return [rule for rule in self._rules if self.applies(rule, *names)]


def ended_rules(before: Snapshot, after: Snapshot) -> tuple[EndedRule, ...]:
    return tuple(losses(reversed(rules(before)), rules(after)))


def losses(before: Iterable[Rule], after: Sequence[Rule]) -> Iterator[EndedRule]:
    """Yield what the rules `before` forbid in some file and the rules `after` do not."""
    by_text: defaultdict[str, list[int]] = defaultdict(list)
    for place, rule in enumerate(after):
        for text in rule.texts:
            by_text[folded(text)].append(place)
    unchanged = set(map(_reach, after))
    for rule in before:
        if _reach(rule) in unchanged:
            continue
        outcome = cache(lambda places, rule=rule: _outcome(rule, [after[place] for place in places]))
        outcomes = {text: outcome(tuple(by_text[folded(text)])) for text in rule.texts}
        for wanted in ("ended", "narrowed"):
            if texts := tuple(text for text in outcomes if outcomes[text] == wanted):
                yield EndedRule(rule.entry, texts, in_part=wanted == "narrowed")


def _reach(rule: Rule) -> tuple[frozenset[str], ...]:
    return frozenset(rule.texts), frozenset(rule.paths), frozenset(rule.excepted)


def _outcome(rule: Rule, successors: Sequence[Rule]) -> str:
    """Say whether a text is "kept", "narrowed" or "ended", given the rules that now forbid it."""
    lifted = Patterns(rule.excepted)
    paths = [path for path in rule.paths if not lifted.cover(path)]
    keepers = [_keeps(successor, lifted) for successor in successors]
    if all(any(keeps(path) for keeps in keepers) for path in paths):
        return "kept"
    is_near = overlap_test(paths)
    for successor in successors:
        exceptions = Patterns(successor.excepted)
        if not all(map(exceptions.cover, paths)) and any(
            is_near(path) and not exceptions.cover(path) for path in successor.paths
        ):
            return "narrowed"
    return "ended"


def _keeps(successor: Rule, lifted: Patterns) -> Callable[[str], bool]:
    """Return a function that tells whether `successor` applies throughout a path, but for what was `lifted` already."""
    paths = Patterns(successor.paths)
    has_new_exception = overlap_test(path for path in successor.excepted if not lifted.cover(path))
    return lambda path: paths.cover(path) and not has_new_exception(path)
