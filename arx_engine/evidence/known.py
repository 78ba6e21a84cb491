"""Leaving out the suggestions that a person has answered, and those that the journal says already."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

from arx_engine.areas import Area
from arx_engine.cache.postings import Postings
from arx_engine.entry import Entry
from arx_engine.evidence.suggestion import Suggestion, is_commit
from arx_engine.fields import SUGGESTION
from arx_engine.kinds import parse_rule
from arx_engine.record import lazy
from arx_engine.rules import kinds_of
from arx_engine.snapshot import Snapshot
from arx_engine.storage.dismissed import dismissed_keys
from arx_engine.storage.folder import Folder
from arx_engine.text.globs import Patterns
from arx_engine.text.words import STOP_WORDS, sequence, stem
from arx_engine.workspace import Workspace

_FORBIDS = r"(?i)\b(?:never|not|no|avoid|without|forbid\w*|ban(?:ned)?)\b|n['’]t\b"
_EMPTY_WORDS = STOP_WORDS | set("always avoid instead must never only prefer rather should use".split())
_SHARE_IN_COMMON = 0.6
_FEWEST_TERMS_IN_A_BODY = 4
_MOST_COMPARED = 50


def still_open(workspace: Workspace, snapshot: Snapshot, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Keep the open ones, the best first. Call this within a read of the journal."""
    return sorted(filter(Known(workspace, snapshot).is_open, suggestions), key=lambda one: -one.weight)


class Known:
    """What one journal has to say of suggestions."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._postings = workspace.index.query(Postings)
        folders = (Folder.of(home) for home in snapshot.homes.all)
        self.dismissed = {key for folder in folders for key in dismissed_keys(folder)}
        made = (entry for entry in reversed(snapshot.entries) if entry.record.extra and not entry.revises)
        made = (entry for entry in made if not entry.home.is_included)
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
        if suggestion.rules and all(self._has_rule(text, suggestion) for text in suggestion.rules):
            return True
        return bool(suggestion.packages and self._has_packages(suggestion.packages)) or self._has_point(suggestion)

    @lazy
    def _drafted_from(self) -> set[str]:
        """The commits from which somebody has written an entry in their own words."""
        entries = (
            entry for entry in self._snapshot.listed if entry.record.extra and SUGGESTION not in entry.record.extra
        )
        return {entry.evidence for entry in entries if entry.evidence and is_commit(entry.evidence)}

    @lazy
    def _rules(self) -> dict[str, list[Entry]]:
        found: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in (entry for entry in self._snapshot.listed if entry.record.rule_texts):
            for kind in kinds_of(entry.record).values():
                found[f"no-import {kind.value}" if kind.name == "forbids" else kind.key].append(entry)
                found[kind.key].append(entry)
        return found

    def _has_rule(self, text: str, suggestion: Suggestion) -> bool:
        """A rule against a package settles its swap, wherever it applies. A ruling may be for other files."""
        entries = self._rules.get(parse_rule(text).key, ())
        areas = [Patterns(Area.of(entry.paths, entry.home.prefix).from_top().paths) for entry in entries]
        wanted = () if suggestion.packages else Area.of(suggestion.paths, self._snapshot.home.prefix).from_top().paths
        return any(all(map(area.cover, wanted)) for area in areas)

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

    def _has_point(self, suggestion: Suggestion) -> bool:
        """Tell whether an entry's title has nearly the same words and the same sense, or its body the very phrase."""
        title, point = suggestion.point, Point.of(suggestion.point)
        terms = point.terms
        if len(terms) >= _FEWEST_TERMS_IN_A_BODY and any(
            not entry.evidence for entry in self._holding(sequence(title))
        ):
            return True
        counts = self._postings.holder_counts(terms)
        rarest = sorted(filter(counts.__getitem__, terms), key=counts.__getitem__)[:2]
        entries = set().union(*(self._holding(f"{term} ") for term in rarest))
        # An entry that was made of a ruling for some files says nothing of the same ruling for others.
        entries = {one for one in entries if not (one.evidence and one.paths) or list(one.paths) == suggestion.paths}
        return any(
            point.repeats(Point.of(one.title)) or point.repeats(Point.of(one.title.partition(": ")[2]))
            for one in entries
        )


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
    """Of a ruling and another suggestion that make one point, keep the first, unless it is for fewer files."""
    by_term: defaultdict[str, list[tuple[Point, Suggestion]]] = defaultdict(list)
    for one in suggestions:
        point = Point.of(one.point)
        rarest = sorted((term for term in point.terms if by_term[term]), key=lambda term: len(by_term[term]))[:2]
        earlier = (
            other for term in rarest for theirs, other in by_term[term][:_MOST_COMPARED] if point.repeats(theirs)
        )
        if not any("instruction" in (one.kind, other.kind) and other.paths in ([], one.paths) for other in earlier):
            yield one
            for term in point.terms:
                by_term[term].append((point, one))


@cache
def _empty_terms() -> set[str]:
    return set(map(stem, _EMPTY_WORDS))
