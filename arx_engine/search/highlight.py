"""Where a search's terms stand in a text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set

from arx_engine.text import words


def highlights(text: str, terms: Set[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each match in `text`, in order, given a search's `terms`."""
    if not terms:
        return
    for run in re.finditer(r"\S+", text):
        if not terms.isdisjoint(words.chunk_of(run[0]).terms):
            for token in words.token_pattern(run[0].isascii()).finditer(run[0]):
                offset = run.start() + token.start()
                yield from ((offset + start, offset + end) for start, end in _within(token[0], terms))


def _within(token: str, terms: Set[str]) -> Iterator[tuple[int, int]]:
    if words.is_unspaced(token):
        for at in range(len(token)):
            if not terms.isdisjoint((token[at], token[at : at + 2], token[max(0, at - 1) : at + 1])):
                yield at, at + 1
        return
    if terms.isdisjoint(words.chunk_of(token).terms):
        return
    parts = [
        piece.span()
        for piece in re.finditer(r"[^-./\\_:]+", token)
        if not terms.isdisjoint(words.chunk_of(piece[0]).terms)
    ]
    yield from parts if parts and words.stem(words.whole(token)) not in terms else [(0, len(token))]
