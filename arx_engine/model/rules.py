"""A rule in force, and which rules a change to the journal ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from arx_engine.text.clean import folded
from arx_engine.text.globs import Patterns, overlap_test


class Rule(NamedTuple):
    number: int
    """The entry in force that gives its reason."""
    texts: Sequence[str]
    paths: Sequence[str]
    """With none it applies to every file."""
    exceptions: dict[int, Sequence[str]]
    """The paths of each override that lifts it. With none it is lifted everywhere."""

    @property
    def everywhere(self) -> Sequence[str]:
        return self.paths or ["."]

    @property
    def excepted(self) -> list[str]:
        return [path for paths in self.exceptions.values() for path in paths or ["."]]


class Loss(NamedTuple):
    rule: Rule
    texts: tuple[str, ...]
    """Those of its texts that are now allowed somewhere."""
    in_part: bool
    """Whether they are still forbidden somewhere else."""


def losses(before: Iterable[Rule], after: Sequence[Rule]) -> Iterator[Loss]:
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
                yield Loss(rule, texts, in_part=wanted == "narrowed")


def _reach(rule: Rule) -> tuple[frozenset[str], ...]:
    return frozenset(rule.texts), frozenset(rule.paths), frozenset(rule.excepted)


def _outcome(rule: Rule, heirs: Sequence[Rule]) -> str:
    """Say whether a text is "kept", "narrowed" or "ended", given the rules that now forbid it."""
    lifted = Patterns(rule.excepted)
    paths = [path for path in rule.everywhere if not lifted.cover(path)]
    keepers = [_keeps(heir, lifted) for heir in heirs]
    if all(any(keeps(path) for keeps in keepers) for path in paths):
        return "kept"
    is_near = overlap_test(paths)
    for heir in heirs:
        exceptions = Patterns(heir.excepted)
        if not all(map(exceptions.cover, paths)) and any(
            is_near(path) and not exceptions.cover(path) for path in heir.everywhere
        ):
            return "narrowed"
    return "ended"


def _keeps(heir: Rule, lifted: Patterns) -> Callable[[str], bool]:
    """Return a function that tells whether `heir` applies throughout a path, but for what was `lifted` already."""
    paths = Patterns(heir.everywhere)
    has_new_exception = overlap_test(path for path in heir.excepted if not lifted.cover(path))
    return lambda path: paths.cover(path) and not has_new_exception(path)
