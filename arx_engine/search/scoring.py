"""BM25F: each field is normalised by its own length, and the weighted sum saturates once."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

from arx_engine.cache.postings import Counts, Postings, Totals
from arx_engine.text.words import STOP_WORDS, stem

Scores = dict[int, float]
"""By the numbers of the postings. A common word has thousands, so they become entries only for a page."""

K1 = 1.8
B = 0.75
TITLE_WEIGHT = 3.0
SCOPE_WEIGHT = 2.0
# Keeps a word that is in every entry of a large journal from printing as 0.000.
LEAST_RARITY = 0.01
PREFIX_WEIGHT = 0.7
PAIR_WEIGHT = 0.2
_CANDIDATES_FOR_PAIRS = 50
LEADERS = 5
_OPENING_TERMS = 200
_AGREEMENT_WEIGHT = 4.0
_MOST_AGREEMENT = 0.3


def rarity(holders: int, totals: Totals) -> float:
    return max(LEAST_RARITY, math.log(1 + (totals.entries - holders + 0.5) / (holders + 0.5)))


def strength(counts: Counts, totals: Totals) -> float:
    """Rate how strongly an entry is about a term."""
    title_mean = totals.title_terms / max(1, totals.entries) or 1
    body_mean = totals.body_terms / max(1, totals.bodies) or 1
    frequency = (
        TITLE_WEIGHT * counts.in_title / (1 - B + B * counts.title_length / title_mean)
        + SCOPE_WEIGHT * counts.in_scope
        # A body of three words is not thereby more about each of them than a title is.
        + counts.in_body / max(0.6, 1 - B + B * counts.body_length / body_mean)
    )
    return (K1 + 1) * frequency / (K1 + frequency)


@lru_cache(maxsize=1 << 14)
def _strength_of(code: int, totals: Totals) -> float:
    return strength(Counts.of(code), totals)


class _Strengths(dict[int, float]):
    """From a posting's code to its strength, times `weight`."""

    def __init__(self, totals: Totals, weight: float) -> None:
        self._totals = totals
        self._weight = weight

    def __missing__(self, code: int) -> float:
        self[code] = found = self._weight * _strength_of(code, self._totals)
        return found


class Scorer:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings
        self.totals = postings.totals
        self.rarities: dict[str, float] = {}
        """Of the terms that were scored and that some entry has."""

    def rarity(self, holders: int) -> float:
        return rarity(holders, self.totals)

    def term(self, term: str) -> Scores:
        numbers, codes = self._postings.of(term)
        if not numbers:
            return {}
        self.rarities[term] = self.rarity(len(numbers))
        strengths = _Strengths(self.totals, self.rarities[term])
        return dict(zip(numbers, map(strengths.__getitem__, codes), strict=True))

    def either(self, term: str, others: Iterable[str], weight: float) -> Scores:
        """Score `term`, or failing that the best of `others`, which count as one term and at `weight`."""
        exact = self.term(term)
        lists = [self._postings.of(other) for other in others]
        if not lists:
            return exact
        holders = set(exact).union(*(numbers for numbers, _ in lists))
        strengths = _Strengths(self.totals, self.rarity(len(holders)) * (weight if exact else 1))
        scores: Scores = {}
        for numbers, codes in lists:
            for number, score in zip(numbers, map(strengths.__getitem__, codes), strict=True):
                if score > scores.get(number, 0):
                    scores[number] = score
        return scores | exact

    def reward_pairs(self, scores: Scores, terms: Sequence[str]) -> None:
        """Raise the entries in which two of `terms` stand side by side, as they do in the query.

        Only the best are read, and since no score falls, the rest stay behind them.
        """
        pairs = {
            f" {first} {second} ": min(self.rarities[first], self.rarities[second])
            for first, second in pairwise(terms)
            if first in self.rarities and second in self.rarities
        }
        if not pairs:
            return
        for number, sequence in self._postings.sequences(best_of(scores, _CANDIDATES_FOR_PAIRS)):
            for pair, weight in pairs.items():
                count = sequence.count(pair)
                scores[number] += PAIR_WEIGHT * weight * count * (K1 + 1) / (count + K1)


def best_of(scores: Scores, count: int) -> list[int]:
    """Return at most `count` of the best, in any order. Ties at the cut stay out, so the index's order is no factor."""
    best = heapq.nlargest(count + 1, scores.values())
    cut = best[-1] if len(best) > count else 0
    return [number for number, score in scores.items() if score > cut]


def agreement(postings: Postings, best_first: Sequence[int]) -> list[float]:
    """Rate the best matches by the words that they share with the first few, as a part of the best score.

    A word counts for less the more of these matches have it.
    """
    sequences = dict(postings.sequences(best_first))
    openings = [{*sequences[number].split(" ", _OPENING_TERMS)[:-1]} - _stop_terms() for number in best_first]
    holders, most = Counter(chain.from_iterable(openings)), len(openings) + 1
    rarities = [math.log(most / max(1, count), most) for count in range(most)]
    weights = [max(1, len(opening)) ** -0.5 for opening in openings]
    pooled: Counter[str] = Counter()
    for leader, weight in zip(openings[:LEADERS], weights, strict=False):
        pooled.update(dict.fromkeys(leader, weight))
    gains = []
    for place, (opening, weight) in enumerate(zip(openings, weights, strict=True)):
        # A leader does not vouch for itself.
        others, own = (LEADERS - 1, weight) if place < LEADERS else (LEADERS, 0)
        shared = math.fsum([(pooled[term] - own) * rarities[holders[term]] for term in pooled.keys() & opening])
        gains.append(min(_MOST_AGREEMENT, _AGREEMENT_WEIGHT * shared * weight / others))
    return gains


@cache
def _stop_terms() -> set[str]:
    """Return the terms of the stop words, and what stands between the terms of a sequence."""
    return {*map(stem, STOP_WORDS), "", "|"}


def summed(parts: list[Scores]) -> Scores:
    """Add up the scores of each entry. The largest of `parts` is used up."""
    parts = sorted(parts, key=len, reverse=True)
    total = parts[0] if parts else {}
    so_far = total.get
    for part in parts[1:]:
        for number, score in part.items():
            total[number] = so_far(number, 0.0) + score
    return total
