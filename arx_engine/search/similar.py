"""Entries on the same subject as a new one, so that a writer neither repeats a decision nor retries a failure.

Each sign of a common subject gives a *likeness*, scaled so that 1 is just enough.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable

from arx_engine import limits
from arx_engine.cache.postings import Postings
from arx_engine.entry import Entry, newest_first
from arx_engine.meaning.embedder import Embedder
from arx_engine.search.listing import Listed
from arx_engine.search.scoring import Scorer, Scores, summed
from arx_engine.snapshot import Snapshot
from arx_engine.text.globs import Patterns, tidy_path, within_folder
from arx_engine.text.prose import opening
from arx_engine.text.words import STOP_WORDS, sequence, stem
from arx_engine.workspace import Workspace

MOST_NAMED = 3
_CANDIDATES = 30
_QUERY_TERMS = 16
_TITLE_WEIGHT = 3
# What is just enough: the share of two titles that is common, and the cosine of two texts' terms.
_TITLE_OVERLAP = 0.4
_TEXT_OVERLAP = 0.3
# The same for closeness in meaning. Long texts of one project are close whatever their subject.
_TITLE_CLOSENESS = 0.385
_LONG_TEXT_CLOSENESS = 0.62
_LONG_TEXT_CHARS = 1000
_SHARED_FILES_FACTOR = 1.3
# Any decision's title might hold these; they say nothing of its subject.
_EMPTY_WORDS = STOP_WORDS | set(
    """add adopt allow always assume avoid back decision defer drop keep make move never new one over per prefer
    remove replace risk stop switch two until""".split()
)


def most_alike(
    workspace: Workspace,
    embedder: Embedder,
    is_wanted: Callable[[Entry], bool],
    title: str,
    body: str,
    paths: Iterable[str],
    excluding: Iterable[str],
) -> list[Listed]:
    """Find up to three wanted entries on the subject of a title, a body and paths, the most alike first."""
    title, body = (text.encode(errors="replace").decode() for text in (title[: limits.TITLE_CHARS], body))

    def answer(snapshot: Snapshot) -> list[Listed]:
        by_number = snapshot.by_number
        eligible = {
            number for number, entry in by_number.items() if is_wanted(entry) and not (entry.hidden or entry.repeats)
        }
        eligible.difference_update(entry.copy.number for entry in snapshot.present(excluding))
        if not eligible:
            return []
        terms = _Terms(workspace.index.query(Postings), title, body)
        matches = terms.matches()
        best = heapq.nlargest(_CANDIDATES, filter(eligible.__contains__, matches), key=matches.__getitem__)
        likeness = {number: terms.likeness(by_number[number]) for number in best}
        for number, value in _by_meaning(embedder, title, body, eligible):
            likeness[number] = max(likeness.get(number, 0), value)
        named = (tidy_path(path) for path in paths if not path.startswith("!"))
        ours = {within_folder(snapshot.home.prefix, path).rstrip("/") for path in named}

        def weight(entry: Entry) -> float:
            # One file holds many subjects, so sharing it only puts first what is alike anyway.
            return likeness[entry.copy.number] * (_SHARED_FILES_FACTOR if ours and _shares_files(entry, ours) else 1)

        alike = newest_first(by_number[number] for number, value in likeness.items() if value >= 1)
        return [Listed.of(entry) for entry in sorted(alike, key=weight, reverse=True)[:MOST_NAMED]]

    return workspace.read(answer)


def _by_meaning(embedder: Embedder, title: str, body: str, among: set[int]) -> Iterable[tuple[int, float]]:
    """Yield the likeness of the entries that are nearest to the title, and to the whole text."""
    measures = [(embedder.closeness(title), _TITLE_CLOSENESS)] if title.strip() else []
    if length := sum(map(len, opening(body))):
        share = min(1, length / _LONG_TEXT_CHARS)
        enough = _TITLE_CLOSENESS + share**0.5 * (_LONG_TEXT_CLOSENESS - _TITLE_CLOSENESS)
        measures.append((embedder.closeness(title, body), enough))
    for closeness, enough in measures:
        if closeness is not None:
            from arx_engine.search.fusion import nearest

            whole = closeness.whole
            yield from ((number, float(whole[number]) / enough) for number in nearest(whole, among))


def _shares_files(entry: Entry, ours: set[str]) -> bool:
    theirs = {within_folder(entry.home.prefix, path).rstrip("/") for path in entry.paths}
    return any(map(Patterns(ours).govern, theirs)) or any(map(Patterns(theirs).govern, ours))


class _Terms:
    """Likeness by the words that two entries have in common."""

    def __init__(self, postings: Postings, title: str, body: str) -> None:
        self._postings = postings
        self._scorer = Scorer(postings)
        self._empty = set(map(stem, _EMPTY_WORDS))
        self._holders: dict[str, int] = {}
        self._title, self._text = self._read(title, body)

    def matches(self) -> Scores:
        weightiest = sorted((term for term in self._text if self._holders[term]), key=self._text.__getitem__)
        return summed([self._scorer.term(term) for term in weightiest[-_QUERY_TERMS:]])

    def likeness(self, entry: Entry) -> float:
        title, text = self._read(entry.title, entry.body)
        by_title = _cosine(self._title, title) / _TITLE_OVERLAP
        # Two bare titles are judged as titles, where a rare word counts for no more than another.
        if len(text) == len(title) and len(self._text) == len(self._title):
            return by_title
        return max(by_title, _cosine(self._text, text) / _TEXT_OVERLAP)

    def _read(self, title: str, body: str) -> tuple[dict[str, float], dict[str, float]]:
        """Weigh each term in the title, and in the title and the body together."""
        in_title = self._content_terms(title[: limits.TITLE_CHARS])
        counts = Counter(in_title * _TITLE_WEIGHT + self._content_terms(" ".join(opening(body))))
        self._holders.update(self._postings.holder_counts(counts.keys() - self._holders.keys()))
        common = max(10, self._scorer.totals.entries // 8)
        return (
            {term: 0.55 if self._holders[term] > common or term.isdigit() else 1.0 for term in in_title},
            {term: (1 + math.log(count)) * self._rarity(term) for term, count in counts.items()},
        )

    def _rarity(self, term: str) -> float:
        # In a journal of a few entries no word is known to be common.
        return math.log((self._scorer.totals.entries + 20) / (self._holders[term] + 1))

    def _content_terms(self, text: str) -> list[str]:
        return [term for term in sequence(text).split() if term not in self._empty]


def _cosine(ours: dict[str, float], theirs: dict[str, float]) -> float:
    shared = math.fsum(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())
    return shared and shared / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
