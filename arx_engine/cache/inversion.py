"""From the texts of entries to the rows of the inverted index. It touches no database, so it can run elsewhere.

A posting is 64 bits: the entry's number below, and above it a *code* that packs all that BM25F needs of that
entry. Codes repeat, so a search scores each distinct code once and never visits an entry's row.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from arx_engine.text.words import Chunk, analyse, plain_word, stem

Text = tuple[int, str, str, str]
"""An entry's number, title, scope and body."""
Table = Literal["sequences", "totals", "words", "postings"]
Rows = tuple[Table, list[tuple[Any, ...]]]

_MOST_CHUNKS_KEPT = 100_000
_TERMS_AT_ONCE = 250
_sequence = attrgetter("sequence")

# The fields of a code: where each begins, and the most that it holds, at which its count stops.
_MOST_IN_BODY = 0xFF
_BODY_LENGTH_AT, _LONGEST_BODY = 8, 0xFFFF
_IN_TITLE_AT, _MOST_IN_TITLE = 24, 3
_TITLE_LENGTH_AT, _LONGEST_TITLE = 26, 31
_IN_SCOPE_AT = 31
_CODE_AT = 32
NUMBER = (1 << _CODE_AT) - 1
_ONCE_IN_BODY = 1 << _CODE_AT
_ONCE_IN_TITLE = 1 << (_CODE_AT + _IN_TITLE_AT)
_IN_SCOPE = 1 << (_CODE_AT + _IN_SCOPE_AT)


class Counts(NamedTuple):
    in_body: int
    body_length: int
    in_title: int
    title_length: int
    in_scope: int


def unpack(code: int) -> Counts:
    return Counts(
        code & _MOST_IN_BODY,
        code >> _BODY_LENGTH_AT & _LONGEST_BODY,
        code >> _IN_TITLE_AT & _MOST_IN_TITLE,
        code >> _TITLE_LENGTH_AT & _LONGEST_TITLE,
        code >> _IN_SCOPE_AT,
    )


class _Uses(list[int]):
    """A posting for each use of one word, or of one chunk of several, that counts that use alone."""

    __slots__ = ("sequence",)
    sequence: str


class _Vocabulary(dict[str, _Uses]):
    """From a chunk of text to its uses. `Word`, `word` and `word.` share theirs."""

    def __init__(self) -> None:
        self.words: dict[str, _Uses] = {}
        self.compounds: list[tuple[_Uses, Chunk]] = []

    def __missing__(self, text: str) -> _Uses:
        if word := plain_word(text):
            self[text] = uses = self.of_word(word)
            return uses
        chunk = analyse(text)
        self[text] = uses = _Uses()
        uses.sequence = chunk.sequence
        self.compounds.append((uses, chunk))
        return uses

    def of_word(self, word: str) -> _Uses:
        uses = self.words.get(word)
        if uses is None:
            self.words[word] = uses = _Uses()
            uses.sequence = f"{stem(word)} "
        return uses


class Inverter:
    """A word of an entry costs one lookup and one append; its terms are worked out and counted once for a block."""

    def __init__(self) -> None:
        self._vocabulary = _Vocabulary()

    def invert(self, texts: list[Text], ending_block: int | None) -> Iterator[Rows]:
        """The rows that are due. Words and postings wait for the last texts of their block."""
        yield from self._add(texts)
        if ending_block is not None:
            yield from self._end(ending_block)

    def _add(self, texts: list[Text]) -> Iterator[Rows]:
        find = self._vocabulary.__getitem__
        sequences = []
        title_terms = bodies = body_terms = 0
        for number, *fields in texts:
            title, scope, body = (list(map(find, field.split())) for field in fields)
            in_title, in_body = "".join(map(_sequence, title)), "".join(map(_sequence, body))
            sequences.append((number, f" {in_title}| {''.join(map(_sequence, scope))}| {in_body}"))
            title_length, body_length = in_title.count(" "), in_body.count(" ")
            title_terms += title_length
            bodies += bool(body_length)
            body_terms += body_length
            entry = min(body_length, _LONGEST_BODY) << (_CODE_AT + _BODY_LENGTH_AT) | number
            titled = min(title_length, _LONGEST_TITLE) << (_CODE_AT + _TITLE_LENGTH_AT) | _ONCE_IN_TITLE
            for field, posting in ((body, entry | _ONCE_IN_BODY), (title, entry | titled), (scope, entry | _IN_SCOPE)):
                for uses in field:
                    uses.append(posting)
        yield "sequences", sequences
        yield "totals", [(len(texts), title_terms, bodies, body_terms)]

    def _end(self, block: int) -> Iterator[Rows]:
        vocabulary = self._vocabulary
        for uses, chunk in vocabulary.compounds:
            for word in chunk.words if uses else ():
                vocabulary.of_word(word).extend(uses)
            uses.clear()
        by_term: dict[str, list[int]] = {}
        words = []
        for word in sorted(vocabulary.words):
            if uses := vocabulary.words[word]:
                term = uses.sequence[:-1]
                words.append((word, term, len(uses)))
                if by_term.setdefault(term, uses) is not uses:
                    by_term[term] += uses
        yield "words", words
        terms = list(by_term)
        for start in range(0, len(terms), _TERMS_AT_ONCE):
            some = terms[start : start + _TERMS_AT_ONCE]
            yield "postings", [(term, block, _packed(by_term[term]).tobytes()) for term in some]
        for uses in vocabulary.words.values():
            uses.clear()
        if len(vocabulary) > _MOST_CHUNKS_KEPT:
            self._vocabulary = _Vocabulary()


def _packed(uses: list[int]) -> array[int]:
    """One posting for each entry that uses a term."""
    # Most terms are rare, and used once by each of their entries.
    if len(uses) < 100 and len({use & NUMBER for use in uses}) == len(uses):
        return array("Q", uses)
    merged: dict[int, int] = {}
    for use, count in Counter(uses).items():
        if count > 1:
            if use & _ONCE_IN_BODY:
                use += (min(count, _MOST_IN_BODY) - 1) * _ONCE_IN_BODY
            elif use & _ONCE_IN_TITLE:
                use += (min(count, _MOST_IN_TITLE) - 1) * _ONCE_IN_TITLE
        number = use & NUMBER
        merged[number] = merged[number] | use if number in merged else use
    return array("Q", list(merged.values()))
