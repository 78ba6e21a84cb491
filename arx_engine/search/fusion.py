"""Keyword scores and closeness in meaning as one score. Only a search by meaning imports this, and numpy."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from arx_engine.meaning.model import Vector
from arx_engine.meaning.vectors import Closeness
from arx_engine.search.matching import Matcher
from arx_engine.search.scoring import Scores

LEAST_CLOSENESS = 0.15
_LEAST_CLOSENESS_TO_A_NAME = 0.3
_PASSAGE_WEIGHT = 0.6
_HANDICAP = 0.02
"""For the logarithm of an entry's passages: the more it has, the closer one of them comes by chance."""
# One word is a name to look up, and says little to a model. In a long question, matching words say more.
_WEIGHT_OF_ONE_WORD, _WEIGHT_OF_A_FEW, _WEIGHT_OF_MANY = 0.6, 0.25, 0.35
_MANY_WORDS = 7
_RARE_NAME_BONUS = 0.3
_ASSUMED_CLOSENESS = 0.5
"""Of the best keyword match while it has no vector. The others are assumed to be less close in proportion."""
_CANDIDATES = 30
_LEADERS = 3
_AGREEMENT_WEIGHT = 0.6


def blended(closeness: Closeness) -> Vector:
    """Rate each entry by its closest passage, and by what it is about as a whole."""
    best = closeness.best - _HANDICAP * np.log(np.maximum(closeness.counts, 1), dtype=np.float32)
    blend: Vector = _PASSAGE_WEIGHT * np.maximum(best, 0) + (1 - _PASSAGE_WEIGHT) * closeness.whole
    return blend


def fused(keywords: Scores, closeness: Vector, nearest: Iterable[int], matcher: Matcher) -> Scores:
    """Score the entries of `keywords` and `nearest`."""
    is_one_word, is_long = matcher.content_words == 1, matcher.content_words >= _MANY_WORDS
    weight = _WEIGHT_OF_ONE_WORD if is_one_word else _WEIGHT_OF_MANY if is_long else _WEIGHT_OF_A_FEW
    scores: Scores = {}
    if keywords:
        shares = np.fromiter(keywords.values(), float, len(keywords))
        # A question is often put in other words than its answer. Then even its best match of words is chance.
        shares /= max(shares.max(), 0 if is_one_word else matcher.good_score())
        close = closeness[np.fromiter(keywords, np.intp, len(keywords))]
        close = np.where(np.isnan(close), _ASSUMED_CLOSENESS * shares, close)
        scores = dict(zip(keywords, (weight * shares + (1 - weight) * close).tolist(), strict=True))
    for number in nearest:
        scores.setdefault(number, (1 - weight) * float(closeness[number]))
    # A long question is not about each name that it holds.
    if not is_long:
        for number in scores.keys() & matcher.rare_name_holders():
            scores[number] += _RARE_NAME_BONUS
    return scores


def agreement(closeness: Closeness, best_first: Sequence[int]) -> list[float]:
    """Rate the best matches by how much they mean of what sets the first few apart from the rest."""
    vectors = np.array([closeness.vector_of(number) for number in best_first])
    found = vectors @ (vectors[:_LEADERS].mean(axis=0) - vectors.mean(axis=0))
    gains: list[float] = (_AGREEMENT_WEIGHT * (found - found.min())).tolist()
    return gains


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
