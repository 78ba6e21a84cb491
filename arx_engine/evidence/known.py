"""Leaving out the suggestions that a person has answered, and those that the journal says already."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

from arx_engine.cache.postings import Postings
from arx_engine.entry import Entry
from arx_engine.evidence.suggestion import Suggestion, is_commit
from arx_engine.fields import SUGGESTION
from arx_engine.kinds import parse_rule
from arx_engine.record import lazy
from arx_engine.rules import kinds_of
from arx_engine.snapshot import Snapshot
from arx_engine.storage.dismissed import dismissed_keys
from arx_engine.text.words import STOP_WORDS, sequence, stem
from arx_engine.workspace import Workspace

_FORBIDS = r"(?i)\b(?:never|not|no|avoid|without|forbid\w*|ban(?:ned)?)\b|n['’]t\b"
_EMPTY_WORDS = STOP_WORDS | set("always avoid instead must never only prefer rather should use".split())
_SHARE_IN_COMMON = 0.6
_FEWEST_TERMS_IN_A_BODY = 4


def still_open(workspace: Workspace, snapshot: Snapshot, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Keep the open ones, the best first. Call this within a read of the journal."""
    return sorted(filter(Known(workspace, snapshot).is_open, suggestions), key=lambda one: -one.weight)


class Known:
    """What one journal has to say of suggestions."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._postings = workspace.index.query(Postings)
        self.dismissed = dismissed_keys(workspace.folder)
        made = (entry for entry in reversed(snapshot.entries) if entry.record.extra and not entry.revises)
        self.accepted = {key: entry for entry in made if (key := entry.record.extra_text(SUGGESTION))}
        """By key, the first entry that was made of each suggestion."""

    def is_open(self, suggestion: Suggestion) -> bool:
        if suggestion.key in self.dismissed or suggestion.key in self.accepted:
            return False
        return suggestion.kind in ("records", "path") or not (self._snapshot.entries and self._is_said(suggestion))

    def _is_said(self, suggestion: Suggestion) -> bool:
        """An entry that has ended counts too: the team has moved on from what it says."""
        if suggestion.source in self._drafted_from:
            return True
        if suggestion.rules and all(parse_rule(text).key in self._rules for text in suggestion.rules):
            return True
        if suggestion.packages:
            return self._has_packages(suggestion.packages)
        return self._has_point(suggestion.point)

    @lazy
    def _drafted_from(self) -> set[str]:
        """The commits from which somebody has written an entry in their own words."""
        entries = (
            entry for entry in self._snapshot.listed if entry.record.extra and SUGGESTION not in entry.record.extra
        )
        return {entry.evidence for entry in entries if entry.evidence and is_commit(entry.evidence)}

    @lazy
    def _rules(self) -> set[str]:
        kinds = [
            kind
            for entry in self._snapshot.listed
            if entry.record.rule_texts
            for kind in kinds_of(entry.record).values()
        ]
        return {kind.key for kind in kinds} | {f"no-import {kind.value}" for kind in kinds if kind.name == "forbids"}

    def _holding(self, terms: str) -> set[Entry]:
        entries = map(self._snapshot.by_number.get, self._postings.holding_terms(terms))
        return {entry for entry in entries if entry and not entry.dismissed}

    def _has_packages(self, packages: Sequence[str]) -> bool:
        """Tell whether a title names the package that was chosen or dropped, or an entry weighs the two."""
        *others, last = (sequence(package.rpartition("/")[2]) for package in packages)
        entries = {entry for entry in self._holding(last) if not entry.evidence}
        if any(f" {last}" in f" {sequence(entry.title)}" for entry in entries):
            return True
        return any(entries & self._holding(other) for other in others if other != last)

    def _has_point(self, title: str) -> bool:
        """Tell whether an entry's title has nearly the same words and the same sense, or its body the very phrase."""
        point = Point.of(title)
        terms = point.terms
        if len(terms) >= _FEWEST_TERMS_IN_A_BODY and any(
            not entry.evidence for entry in self._holding(sequence(title))
        ):
            return True
        counts = self._postings.holder_counts(terms)
        rarest = sorted(filter(counts.__getitem__, terms), key=counts.__getitem__)[:2]
        entries = set().union(*(self._holding(f"{term} ") for term in rarest))
        return any(point.repeats(Point.of(entry.title)) for entry in entries)


class Point(NamedTuple):
    """What a title says, whatever its order of words."""

    terms: frozenset[str]
    forbids: bool

    @classmethod
    def of(cls, title: str) -> Self:
        return cls(frozenset(sequence(title).split()) - _empty_terms(), re.search(_FORBIDS, title) is not None)

    def repeats(self, other: "Point") -> bool:
        """Tell whether one of the two only adds a few words to the other. A word that differs makes another point."""
        shorter, longer = sorted((self.terms, other.terms), key=len)
        is_within = bool(shorter) and shorter <= longer and len(shorter) >= _SHARE_IN_COMMON * len(longer)
        return is_within and self.forbids == other.forbids


def without_repeats(suggestions: Iterable[Suggestion]) -> Iterator[Suggestion]:
    """Leave out each ruling that an earlier one states too, for the same files or for all."""
    by_term: defaultdict[str, list[tuple[Point, Sequence[str]]]] = defaultdict(list)
    for one in suggestions:
        point = Point.of(one.point) if one.kind == "instruction" else Point(frozenset(), False)
        rarest = sorted(point.terms, key=lambda term: (not by_term[term], len(by_term[term])))[:2]
        if not any(
            point.repeats(other) and paths in ([], one.paths) for term in rarest for other, paths in by_term[term]
        ):
            yield one
            for term in point.terms:
                by_term[term].append((point, one.paths))


@cache
def _empty_terms() -> set[str]:
    return set(map(stem, _EMPTY_WORDS))
