"""The place in a body that answers a query best, by its words and its meaning."""

from __future__ import annotations

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter

from arx_engine.search.highlight import highlights
from arx_engine.text import words
from arx_engine.text.clean import clip
from arx_engine.text.prose import prose

SNIPPET_CHARS = 200
_PASSAGE_CHARS = 600
_MATCHES_WITHIN = 110
_SURELY_SHOWN = 160
_LEAD = 60
_MOST_USES = 30
"""Of one word, no more are looked at."""
_WORD_CHARS = 40
_SENTENCE_ENDS = ("\n\n", "\n- ", "\n* ", "\n#", "\n|", ". ", ".\n", "? ", "! ", "。")
# Each choice begins with a fixed character, which lets the search skip plain text quickly.
# `2**10`, `src/**/*.py`, `a === b` and `calls[0](x)` are no markup.
_MARKUP = r"""(?x)
    `(?P<code>[^`\n]++)`
  | \[ (?<![\w\])]\[) (?P<label>[^\[\]\n]*+) \]\([^()\n]*+\) | !\[[^\[\]\n]*+\]\([^()\n]*+\)
  | \*\* (?<![\w/*]\*\*) (?P<bold>[^\s/*][^*\n]*+) \*\*
  | \n\#++[ ]++(?P<heading>.*) | \n[ \t]*+(?:```.*|~~~.*|>[ ]|[-=|][-=|: ]{2,}+(?!.))
  | <!--(?s:.*?)(?:-->|\Z)
"""
_END_OF_A_LINK = r"^([^\[\]]*+)\]\([^()\n]*+\)"


class Quoter:
    def __init__(self, shares: Mapping[str, float], phrases: Iterable[str]) -> None:
        """Take each term that was looked for, with its share of the query."""
        self._shares = shares
        self._phrases = list(filter(None, map(words.sequence, phrases)))
        # One beginning stands for all that begin with it.
        self._beginnings: list[str] = []
        for beginning in sorted(map(_beginning, filter(None, shares))):
            if not (self._beginnings and beginning.startswith(self._beginnings[-1])):
                self._beginnings.append(beginning)

    def are_all_in(self, title: str, count: int) -> bool:
        """Tell whether a title has the phrases, and `count` of the terms."""
        has_phrases = all(phrase in words.sequence(title) for phrase in self._phrases)
        return has_phrases and len({term for _, term in self._matches(title)}) >= max(1, count)

    def quote(self, body: str, closeness: Sequence[tuple[int, float]]) -> str:
        """Quote the best place, given the start and the closeness of each passage that has a vector."""
        text = prose(body)
        if len(text) <= SNIPPET_CHARS:
            return clip(_plain(text), SNIPPET_CHARS)
        if span := next(self._phrases_in(text), None):
            return _excerpt(text, *span)
        matches = sorted(self._matches(text))
        if not (matches or closeness):
            # Such as a word with an accent, or in an irregular form.
            at, _ = next(highlights(text, self._shares.keys()), (0, 0))
            return _excerpt(text, at, at)
        score, first, last = max(self._rated(matches, closeness), key=itemgetter(0), default=(-1, 0, 0))
        if closeness and (closest := max(closeness, key=itemgetter(1)))[1] > score:
            # No word says which of its sentences matched, so it is quoted whole.
            end = next((start for start, _ in closeness if start > closest[0]), len(text))
            return clip(_plain(text[closest[0] : min(end, closest[0] + 2 * _PASSAGE_CHARS)]), _PASSAGE_CHARS)
        return _excerpt(text, first, last)

    def _phrases_in(self, text: str) -> Iterator[tuple[int, int]]:
        for phrase in self._phrases:
            for found in re.finditer(re.escape(_beginning(phrase.partition(" ")[0])), text, re.IGNORECASE):
                if words.sequence(text[found.start() : found.end() + 2 * len(phrase) + _WORD_CHARS]).startswith(phrase):
                    yield found.start(), found.start() + min(len(phrase), _MATCHES_WITHIN)

    def _rated(
        self, matches: list[tuple[int, str]], closeness: Sequence[tuple[int, float]]
    ) -> Iterator[tuple[float, int, int]]:
        """Rate each match with those that follow it closely, and yield that with the first and the last place."""
        # A word that is all over the body says less of any one place.
        weights = {
            term: self._shares[term] * uses**-0.25 for term, uses in Counter(term for _, term in matches).items()
        }
        for index, (at, _) in enumerate(matches):
            near = {term: place for place, term in reversed(matches[index : bisect(matches, (at + _MATCHES_WITHIN,))])}
            passage = bisect(closeness, (at, math.inf))
            close = closeness[passage - 1][1] if passage else 0
            yield close + math.fsum(map(weights.__getitem__, near)), at, max(near.values())

    def _matches(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the place and the term of each match. Only words with a term's beginning are analysed."""
        # The one letter whose lower case is longer would move all places after it.
        lower = text.replace("İ", "I").lower().replace("\n", " ") + " "
        for beginning in self._beginnings:
            at = -1
            for _ in range(_MOST_USES):
                if (at := lower.find(beginning, at + 1)) < 0:
                    break
                start = max(lower.rfind(" ", 0, at) + 1, at - _WORD_CHARS)
                for term in words.chunk_of(text[start : min(lower.find(" ", at), at + _WORD_CHARS)]).terms:
                    if term in self._shares and term.startswith(beginning):
                        yield at, term


def _beginning(term: str) -> str:
    """Return how the words of a stem begin, which is as the stem does but for its last letter."""
    return term[:-1] if len(term) > 3 else term


def _excerpt(text: str, first: int, last: int) -> str:
    """Quote from the start of the sentence at `first`, or from within it if `last` would not be reached."""
    earliest = max(0, last - _SURELY_SHOWN)
    found = ((text.rfind(end, earliest, first + 2), len(end.rstrip("#|"))) for end in _SENTENCE_ENDS)
    starts = [at + length for at, length in found if at >= 0]
    is_cut = bool(earliest) and not starts
    start = text.find(" ", max(earliest, first - _LEAD), first) + 1 or first if is_cut else max(starts, default=0)
    return "…" * is_cut + clip(_plain(text[start : start + 4 * SNIPPET_CHARS]), SNIPPET_CHARS)


def _plain(markdown: str) -> str:
    text = "\n" + re.sub(_END_OF_A_LINK, r"\1", markdown)
    return " ".join(re.sub(_MARKUP, _words_of, text).split()).removeprefix("* ").removeprefix("- ")


def _words_of(markup: re.Match[str]) -> str:
    if heading := re.sub(_MARKUP, _words_of, markup["heading"] or "").strip("#: "):
        return f" {heading}{':' * heading[-1].isalnum()}"
    return markup[0] if markup["code"] else re.sub(_MARKUP, _words_of, markup["label"] or markup["bold"] or " ")
