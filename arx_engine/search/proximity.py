"""Words that stand side by side in a query count for more in an entry that has them side by side too."""

from __future__ import annotations

import heapq
from itertools import pairwise

from arx_engine.cache import words
from arx_engine.cache.view import View
from arx_engine.search.scoring import K1, Scorer, Scores
from arx_engine.text import words as analysis

PAIR_WEIGHT = 0.2
_CANDIDATES = 50


def reward(view: View, scorer: Scorer, scores: Scores, tokens: list[str], telling: list[str]) -> None:
    """Raise the best of `scores`. Only they are read, and since none falls, the rest stay behind them."""
    terms = [analysis.stem(analysis.whole(token)) if token in telling else "" for token in tokens]
    pairs = {
        f" {first} {second} ": min(scorer.rarities[first], scorer.rarities[second])
        for first, second in pairwise(terms)
        if first in scorer.rarities and second in scorer.rarities
    }
    if not pairs:
        return
    # Entries that tie at the cut all stay out, so the order in which the index holds them decides nothing.
    cut = heapq.nlargest(_CANDIDATES + 1, scores.values())[-1] if len(scores) > _CANDIDATES else 0
    for number, sequence in words.sequences(view, [number for number, score in scores.items() if score > cut]):
        for pair, rarity in pairs.items():
            count = sequence.count(pair)
            scores[number] += PAIR_WEIGHT * rarity * count * (K1 + 1) / (count + K1)
