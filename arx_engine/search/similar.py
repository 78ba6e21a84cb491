"""Entries on the same subject as a new one, so that a writer neither repeats a decision nor retries a failure.

Each sign of a common subject gives a *likeness*, scaled so that 1 is just enough.
"""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arx_engine import limits
from arx_engine.cache import words
from arx_engine.cache.view import View
from arx_engine.model.results import Listed
from arx_engine.model.summary import Summary
from arx_engine.search.listing import listed_fields
from arx_engine.search.scoring import Scorer, Scores, summed
from arx_engine.text import words as analysis
from arx_engine.text.globs import Patterns, tidy_path
from arx_engine.text.prose import passages
from arx_engine.text.words import STOP_WORDS

if TYPE_CHECKING:
    from arx_engine.meaning.embedder import Embedder

MOST_NAMED = 3
_CANDIDATES = 30
_QUERY_TERMS = 16
_TITLE_WEIGHT = 3
# What is just enough: the share of two titles that is common, and the cosine of two texts' terms.
_TITLE_OVERLAP = 0.4
_TEXT_OVERLAP = 0.3
# The same for closeness in meaning. Long texts of one project are close whatever their subject.
_TITLE_CLOSENESS = 0.385
_LONG_TEXT_CLOSENESS, _LONG_TEXT_CHARS = 0.62, 1000
_SHARED_FILES_FACTOR = 1.3
# Any decision's title might hold these; they say nothing of its subject.
_EMPTY_WORDS = STOP_WORDS | set(
    """add adopt allow always assume avoid back decision defer drop keep make move never new one over per prefer
    remove replace risk stop switch two until""".split()
)


class Subject(NamedTuple):
    title: str
    body: str
    paths: Sequence[str]
    excluding: Sequence[str]
    """Ids that are not to be named."""

    @classmethod
    def of(cls, title: str, body: str, paths: str | Iterable[str], excluding: Iterable[str]) -> Subject:
        title, body = (text.encode(errors="replace").decode() for text in (title[: limits.TITLE_CHARS], body))
        return cls(title, body, [paths] if isinstance(paths, str) else list(paths), list(excluding))


def similar(view: View, subject: Subject, embedder: Embedder) -> list[Summary]:
    """Active entries, the most alike first."""
    left_out = view.graph.inactive.union(view.links.tombstones)
    return view.summaries(_most_alike(view, subject, embedder, None, left_out)[:MOST_NAMED])


def tried(view: View, subject: Subject, embedder: Embedder) -> list[Listed]:
    """Reversed entries that have not been reinstated, the most alike first."""
    undone = view.graph.reversed
    if not undone:
        return []
    found = (Listed(**fields) for fields in listed_fields(view, _most_alike(view, subject, embedder, undone, set())))
    return [
        entry
        for entry in found
        if not any(now.title == entry.title and now.type != "tombstone" for now in entry.current)
    ][:MOST_NAMED]


def _most_alike(
    view: View, subject: Subject, embedder: Embedder, among: set[int] | None, left_out: set[int]
) -> list[int]:
    left_out = left_out.union(view.versions.hidden, view.having("id", *subject.excluding))
    title = subject.title

    def is_eligible(number: int) -> bool:
        return number not in left_out and (among is None or number in among)

    terms = _Terms(view, title, subject.body)
    matches = terms.matches()
    sharing, sharing_closely = _sharing_files(view, subject.paths)
    by_match = sorted(filter(is_eligible, matches), key=matches.__getitem__, reverse=True)
    candidates = {*by_match[:_CANDIDATES], *view.newest_first(list(filter(is_eligible, sharing)))[:_CANDIDATES]}
    likeness = terms.likeness(candidates)

    by_meaning = [(embedder.closeness(view, title), _TITLE_CLOSENESS)] if title.strip() else []
    if length := sum(map(len, passages(subject.body))):
        share = min(1, length / _LONG_TEXT_CHARS)
        enough = _TITLE_CLOSENESS + share**0.5 * (_LONG_TEXT_CLOSENESS - _TITLE_CLOSENESS)
        by_meaning.append((embedder.closeness(view, title, subject.body), enough))
    for closeness, enough in by_meaning:
        if closeness is not None:
            from arx_engine.search.fusion import nearest

            for number in nearest(closeness, among, left_out):
                likeness[number] = max(likeness.get(number, 0), float(closeness[number]) / enough)

    for number in sharing & likeness.keys():
        likeness[number] *= _SHARED_FILES_FACTOR
    # A file that many entries govern is no one subject.
    if len(closely := list(filter(is_eligible, sharing_closely))) <= MOST_NAMED:
        likeness.update({number: max(1, likeness.get(number, 0)) for number in closely})
    alike = view.newest_first([number for number, value in likeness.items() if value >= 1])
    return sorted(alike, key=likeness.__getitem__, reverse=True)


def _sharing_files(view: View, paths: Iterable[str]) -> tuple[set[int], set[int]]:
    """The entries whose paths overlap with `paths`, and those that give the same one, unless it is a top folder."""
    ours = {tidy_path(path).rstrip("/") for path in paths}
    our_tree = Patterns(ours)
    overlapping, same = set(), set()
    for number, stored in view.column("paths").items() if ours else ():
        theirs = {path.rstrip("/") for path in json.loads(stored)}
        if any(map(our_tree.govern, theirs)) or any(map(Patterns(theirs).govern, ours)):
            overlapping.add(number)
        if any("/" in fixed.rstrip("/") or "." in fixed[1:] for fixed in (one.split("*")[0] for one in ours & theirs)):
            same.add(number)
    return overlapping, same


class _Terms:
    """Likeness by the words that two entries have in common."""

    def __init__(self, view: View, title: str, body: str) -> None:
        self._view = view
        self._scorer = Scorer(view)
        self._empty = set(map(analysis.stem, _EMPTY_WORDS))
        self._holders: dict[str, int] = {}
        self._title, self._text = self._read(title, body)

    def matches(self) -> Scores:
        weightiest = sorted((term for term in self._text if self._holders[term]), key=self._text.__getitem__)
        return summed([self._scorer.term(term) for term in weightiest[-_QUERY_TERMS:]])

    def likeness(self, numbers: Collection[int]) -> Scores:
        found = {}
        for number, record in zip(numbers, self._view.records(list(numbers)), strict=True):
            title, text = self._read(record.title, record.body)
            found[number] = max(_cosine(self._title, title) / _TITLE_OVERLAP, _cosine(self._text, text) / _TEXT_OVERLAP)
            # Two bare titles are judged as titles, where a rare word counts for no more than another.
            if len(text) == len(title) and len(self._text) == len(self._title):
                found[number] = _cosine(self._title, title) / _TITLE_OVERLAP
        return found

    def _read(self, title: str, body: str) -> tuple[dict[str, float], dict[str, float]]:
        """The weight of each telling term in the title, and in the title and the body together."""
        in_title = self._telling(title[: limits.TITLE_CHARS])
        counts = Counter(in_title * _TITLE_WEIGHT + self._telling(" ".join(passages(body))))
        self._holders.update(words.holder_counts(self._view, counts.keys() - self._holders.keys()))
        common = max(10, self._scorer.totals.entries // 8)
        return (
            {term: 0.55 if self._holders[term] > common or term.isdigit() else 1.0 for term in in_title},
            {term: (1 + math.log(count)) * self._rarity(term) for term, count in counts.items()},
        )

    def _rarity(self, term: str) -> float:
        # In a journal of a few entries no word is known to be common.
        return math.log((self._scorer.totals.entries + 20) / (self._holders[term] + 1))

    def _telling(self, text: str) -> list[str]:
        return [term for term in analysis.sequence(text).split() if term not in self._empty]


def _cosine(ours: dict[str, float], theirs: dict[str, float]) -> float:
    shared = math.fsum(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())
    return shared and shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
