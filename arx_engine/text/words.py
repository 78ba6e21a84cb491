"""Text to search terms, the same way for entries and for queries.

A *word* is folded (no case, no accents); a *term* is a word's stem. A *token* is what stands between
spaces and sentence punctuation, such as `src/db.py`, `getUserById` or `C++`.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from threading import get_ident
from typing import Any, Literal, NamedTuple

LONGEST_WORD = 80
_MOST_ENDINGS = 4
_MOST_KEPT = 10_000

# Scripts written without spaces (Thai, kana, Han, Hangul) and emoji: each character is a word.
UNSPACED = (
    "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U0001f300-\U0001faff\U00020000-\U0003134f"
)
# Combining accents and the vowel signs of Indic scripts, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"}) | dict.fromkeys(
    range(0x300, 0x370)
)
# The stemmer handles endings; these forms change within.
_FORMS = """
    analysis analyses, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    child children, choose chose chosen, criterion criteria, draw drew drawn, fall fell fallen, find found,
    forget forgot forgotten, freeze froze frozen, give gave given, go goes went gone, grow grew grown,
    hide hid hidden, hold held, index indices, keep kept, know knew known, lose lost, make made, matrix matrices,
    mouse mice, override overrode overridden, pay paid, person people, rebuild rebuilt, rewrite rewrote rewritten,
    run ran, schema schemata, sell sold, send sent, spend spent, take took taken, think thought, throw threw thrown,
    undo undid undone, write wrote written
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}


class Chunk(NamedTuple):
    """What a run of text without spaces gives the index."""

    sequence: str
    """Its terms in order, each followed by a space, for phrases."""
    terms: tuple[str, ...]
    """Those, and the wholes and parts of its compound tokens."""
    words: tuple[str, ...]


@cache
def token_pattern(ascii_only: bool) -> re.Pattern[str]:
    # The large classes take milliseconds to compile, which most commands can be spared.
    letters = r"[a-zA-Z0-9]+" if ascii_only else rf"(?:(?![{UNSPACED}])(?:[^\W_]|[{_MARKS}]))+"
    spaced = rf"{letters}(?:(?:[-./\\'’]|_+|::){letters})*(?:(?<=[a-zA-Z])(?:\+\+|#(?!\w)))?"
    return re.compile(spaced if ascii_only else rf"{spaced}|[{UNSPACED}]+")


def tokens(text: str) -> list[str]:
    if text.isascii():
        return [text] if text.isalnum() else token_pattern(True).findall(text)
    return token_pattern(False).findall(_normal("NFKC", text))


def _normal(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Normalise a slice at a time, since ordering a run of combining marks takes quadratic time."""
    if len(text) <= 100:
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, part) for part in re.findall(r"(?s).{1,100}\W{0,8}", text))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and re.match(f"[{UNSPACED}]", token) is not None


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _normal("NFC", _normal("NFKD", text).casefold().translate(PLAIN_LETTERS))


@lru_cache(maxsize=16)
def _stemmer(thread: int) -> Any:
    """Make a stemmer for one thread, since it holds state."""
    import snowballstemmer

    stemmer = snowballstemmer.stemmer("english")
    stemmer.maxCacheSize = 0
    return stemmer


def stem(word: str) -> str:
    if len(word) < 3 or not word.isascii():
        return word
    stemmed: str = _stemmer(get_ident()).stemWord(IRREGULAR.get(word, word))
    return stemmed


def pieces(token: str) -> list[str]:
    """Split a token at its punctuation, but not at an apostrophe. Letter case stays."""
    if is_unspaced(token):
        return list(token)
    if token.isalnum():
        return [token]
    return re.split(r"[-./\\_:]+", re.sub(r"['’](?:[sS]$)?", "", token))


@lru_cache(maxsize=_MOST_KEPT)
def humps(piece: str) -> list[str]:
    """Split camel case: `getHTTPUser2` gives get, HTTP, User and 2."""
    if piece.isalpha() and (piece.islower() or piece.istitle() or piece.isupper()):
        return [piece]
    return re.split(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d)|(?<=[A-Za-z]{2})(?=\+\+|#)",
        piece,
    )


@lru_cache(maxsize=_MOST_KEPT)
def whole(token: str) -> str:
    """Make one word of a token, the same for `user_id`, `userId` and `user-id`. Numbers keep a mark between them."""
    return fold("".join(pieces(re.sub(r"(?<=\d)[-./_](?=\d)", "·", token))))


def pairs(token: str) -> list[str]:
    return [first + second for first, second in pairwise(token)]


def plain_word(chunk: str) -> str | None:
    """Return a chunk in lower case if it is one ordinary word, as nearly all are."""
    bare = chunk.strip(".,;:!?()")
    if bare.isascii() and bare.isalpha() and (bare.islower() or bare.istitle()) and len(bare) <= LONGEST_WORD:
        return bare.lower()
    return None


def analyse(chunk: str) -> Chunk:
    if word := plain_word(chunk):
        term = stem(word)
        return Chunk(f"{term} ", (term,), (word,))
    in_order: list[str] = []
    others: list[str] = []
    for token in tokens(chunk):
        split = pieces(token)
        words = [word for word in map(fold, split) if word]
        in_order += words
        known = {"", *words}
        others += (word for word in dict.fromkeys(_other_words(token, split)) if word not in known)
    words = [word for word in in_order + others if len(word) <= LONGEST_WORD]
    terms = tuple(map(stem, words))
    ordered = sum(len(word) <= LONGEST_WORD for word in in_order)
    return Chunk("".join(f"{term} " for term in terms[:ordered]), terms, tuple(words))


def _other_words(token: str, split: list[str]) -> Iterator[str]:
    if is_unspaced(token):
        yield from pairs(token)
        return
    for piece in split:
        if len(piece) <= LONGEST_WORD:
            yield from map(fold, humps(piece))
    for name in re.split(r"[-/\\.:]+", token):
        yield from _endings(name)
    if len(split) > 1:
        yield whole(token)
        # The names within a path or a dotted name: db.py in src/db.py, user_id in row.user_id.
        for separators in (r"[/\\]", r"[/\\.:]+"):
            yield from map(whole, re.split(separators, token))


@lru_cache(maxsize=_MOST_KEPT)
def _endings(name: str) -> list[str]:
    """Return `userbyid` and `byid` for `getUserById`, so that a prefix search finds any run of its parts."""
    if len(name) > LONGEST_WORD:
        return []
    parts = [fold(hump) for piece in name.split("_") for hump in humps(piece)]
    return ["".join(parts[at:]) for at in range(1, min(len(parts) - 1, _MOST_ENDINGS + 1))]


class _Chunks(dict[str, Chunk]):
    """Analysis is slow and text repeats itself, so results are kept, up to a bound on memory."""

    def __missing__(self, chunk: str) -> Chunk:
        if len(self) > 60_000:
            self.clear()
        analysed = analyse(chunk)
        if len(chunk) < 200:
            self[chunk] = analysed
        return analysed


chunk_of = _Chunks().__getitem__


def chunks(text: str) -> list[Chunk]:
    return list(map(chunk_of, text.split()))


def sequence(text: str) -> str:
    return "".join(chunk.sequence for chunk in chunks(text))


_GRAMMAR = """
    a about above across after again against all almost along already also although am among an and another any
    anybody anymore anyone anything anyway are arent around as at be because been before being between both but by
    can cannot cant could couldnt did didnt do does doesnt doing done dont during each eg either else especially etc
    even ever every for from had hadnt has hasnt have havent having he her here him his how however i ie if im in
    instead into is isnt it its itself ive just let many may me might more most much must my neither no nor not now
    of on only onto or other others our ours ourselves rather really she should shouldnt since so some somebody
    someone something still such than that the their them themselves then there therefore these they theyre this
    those though through thus to too toward towards upon us very via was wasnt we were werent weve what whatever
    when where whether which while who whom whose why will with within without wont would wouldnt yet you your youre
"""
_ASKING = """
    choose chose chosen concerning deal dealing deals decide decided describe described describes describing discuss
    discussed discusses discussing explain find get got happen happened happens interested know like looking need
    needed needs particular particularly pertaining pick picked please reason reasons regarding tell use used uses
    using want wanted
"""
STOP_WORDS = frozenset((_GRAMMAR + _ASKING).split())
"""Indexed like any word, but left out of a query that has better ones."""
