"""Which rules a change to the journal ends, narrows or softens."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from arx_engine.areas import Area, Follow, Moves, followed_paths
from arx_engine.entry import EndedRule
from arx_engine.fields import SEVERITIES
from arx_engine.rules import Rule, rules, sound_kinds
from arx_engine.snapshot import Snapshot
from arx_engine.text.globs import Patterns, overlap_test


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
    exceptions = frozenset((override.home.prefix, frozenset(override.paths)) for override in rule.overrides)
    return (
        frozenset(rule.entry.forbids),
        frozenset(rule.entry.rules),
        frozenset(rule.entry.paths),
        rule.entry.home.prefix,
        rule.severity,
        exceptions,
    )


class _Reach(NamedTuple):
    paths: Sequence[str]
    exceptions: Sequence[Area]

    @classmethod
    def of(cls, rule: Rule, moves: Moves) -> "_Reach":
        entries = (rule.entry, *rule.overrides)
        own, *lifted = (Area.of(followed_paths(entry, moves), entry.home.prefix).from_top() for entry in entries)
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
