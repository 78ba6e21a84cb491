"""Keyword scores and closeness in meaning as one score. Only a search by meaning imports this, and numpy."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import numpy as np

from arx_engine.meaning.model import Vector
from arx_engine.search.scoring import Scores

LEAST_CLOSENESS = 0.15
_LEAST_CLOSENESS_TO_A_NAME = 0.3
# By the number of words, stop words aside. One is a name to look up, and says little to a model. A short question is
# mostly put in other words than its answer. In a long one, many words that match are good evidence again.
_KEYWORD_WEIGHTS = (0.6, 0.25, 0.17, 0.17, 0.17, 0.2, 0.25)
_RARE_NAME_BONUS = 0.3
_ASSUMED_CLOSENESS = 0.5
"""Of the best keyword match while it has no vector. The others are assumed to be less close in proportion."""
_CANDIDATES = 30


def fused(keywords: Scores, closeness: Vector, nearest: Iterable[int], words: int, rare: Iterable[int]) -> Scores:
    """Score the entries of `keywords` and `nearest`, given the number of `words` and who has a `rare` name."""
    weight = _KEYWORD_WEIGHTS[min(words, len(_KEYWORD_WEIGHTS)) - 1]
    scores: Scores = {}
    if keywords:
        shares = np.fromiter(keywords.values(), float, len(keywords))
        shares /= shares.max()
        close = closeness[np.fromiter(keywords, np.intp, len(keywords))]
        close = np.where(np.isnan(close), _ASSUMED_CLOSENESS * shares, close)
        scores = dict(zip(keywords, (weight * shares + (1 - weight) * close).tolist(), strict=True))
    for number in nearest:
        scores.setdefault(number, (1 - weight) * float(closeness[number]))
    # A long question is not about each name that it holds.
    if words < len(_KEYWORD_WEIGHTS):
        for number in scores.keys() & rare:
            scores[number] += _RARE_NAME_BONUS
    return scores


def for_a_name(closeness: Vector) -> Vector:
    """Ignore a slight closeness, since a model reads a name that it does not know by its syllables."""
    return np.where(closeness < _LEAST_CLOSENESS_TO_A_NAME, 0, closeness)


def nearest(closeness: Vector, among: Collection[int] | None, *left_out: Collection[int]) -> list[int]:
    """Return the closest few of the entries `among`, or of all."""
    eligible = closeness >= LEAST_CLOSENESS
    if among is not None:
        inside = np.zeros_like(eligible)
        inside[np.fromiter(among, np.intp, len(among))] = True
        eligible &= inside
    for numbers in left_out:
        eligible[np.fromiter(numbers, np.intp, len(numbers))] = False
    found = np.flatnonzero(eligible)
    if len(found) > _CANDIDATES:
        found = found[np.argpartition(closeness[found], -_CANDIDATES)[-_CANDIDATES:]]
    return [int(number) for number in found]
