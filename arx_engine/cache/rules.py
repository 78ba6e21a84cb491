"""What applies to a file: the entries that govern it, what they forbid, and with which exceptions."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from arx_engine.cache.view import View
from arx_engine.model.rules import Rule, losses
from arx_engine.storage.root import places, spellings
from arx_engine.text.globs import Patterns, Specificity, specificity

if TYPE_CHECKING:
    from arx_engine.entry import EndedRule


def patterns(view: View, paths: Iterable[str]) -> Patterns:
    """Make patterns that follow the project's symbolic links."""
    return Patterns(paths, partial(places, view.root))


def governed(view: View, numbers: Iterable[int] | None, files: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """Yield each of these entries, or of all, with a pattern of its own and a file that the pattern governs."""
    owners: defaultdict[str, list[int]] = defaultdict(list)
    for number, stored in view.column("paths", numbers).items():
        for pattern in json.loads(stored):
            owners[pattern].append(number)
    tree = patterns(view, owners)
    for file in files if owners else ():
        yield from ((number, pattern, file) for pattern in tree.governing(file) for number in owners[pattern])


def governing(view: View, *paths: str) -> dict[int, Specificity]:
    """The entries of any state whose `paths` take in one of these, and how closely."""
    closeness: dict[int, Specificity] = {}
    files = [one for path in paths for one in spellings(view.root, path)]
    for number, pattern, path in governed(view, None, files):
        closeness[number] = max(specificity(pattern, path), closeness.get(number, (False, 0, 0)))
    return closeness


def rules(view: View) -> list[Rule]:
    """Newest first."""
    forbidding = view.column("forbids")
    if not forbidding:
        return []
    numbers = view.newest_first(view.in_force(forbidding))
    amendments = view.relations.arriving(["amends"], numbers)
    amending = [relation.source for relation in amendments]
    types = view.column("type", amending)
    paths = {number: json.loads(text) for number, text in view.column("paths", numbers + amending).items()}
    found = {number: Rule(number, json.loads(forbidding[number]), paths.get(number, []), {}) for number in numbers}
    for _, source, target, _ in amendments:
        if types[source] == "override":
            found[target].exceptions[source] = paths.get(source, [])
    return list(found.values())


def ended_rules(view: View, before: Sequence[Rule], after: Sequence[Rule]) -> tuple[EndedRule, ...]:
    """Name what `before`, which are the rules of `view`, forbid in some file and `after` do not."""
    from arx_engine.entry import EndedRule

    lost = list(losses(reversed(before), after))
    entries = view.summaries([loss.rule.number for loss in lost])
    return tuple(EndedRule(entry, loss.texts, loss.in_part) for entry, loss in zip(entries, lost, strict=True))


class RulesByFile:
    """Tells which of the rules in force apply to a file."""

    def __init__(self, view: View) -> None:
        self.all = rules(view)
        self._paths = {rule.number: patterns(view, rule.everywhere) for rule in self.all}
        self._exceptions = {rule.number: patterns(view, rule.excepted) for rule in self.all if rule.exceptions}

    def applies(self, rule: Rule, *spellings: str) -> bool:
        """`spellings` are names of one file."""
        exceptions = self._exceptions.get(rule.number)
        is_excepted = exceptions and any(map(exceptions.govern, spellings))
        return not is_excepted and any(map(self._paths[rule.number].govern, spellings))
