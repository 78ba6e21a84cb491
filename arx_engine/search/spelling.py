"""The word of the journal that a mistyped one may have meant."""

from __future__ import annotations

from functools import cache

from arx_engine.cache.postings import Postings


def corrected(postings: Postings, word: str, *, as_prefix: bool) -> str | None:
    """Return the most used word that is one dropped, added, changed or swapped letter from `word`.

    A word of the English language is taken as meant: "paged" is no slip for "paved".
    """
    if not (4 <= len(word) <= 30 and word.isalpha()):
        return None
    near = _one_typo_away(word)
    meant = postings.most_used(near)
    if not meant and as_prefix and len(word) > 5:
        meant = postings.most_used_prefix(near)
    return meant if meant and not is_english(word) else None


def is_english(word: str) -> bool:
    return f'"{word}":'.encode() in _english_words()


@cache
def _english_words() -> bytes:
    """Return a JSON object with the words as keys. Searching its text takes a tenth of the time of loading it."""
    from gzip import decompress
    from pkgutil import get_data

    return decompress(get_data("spellchecker", "resources/en.json.gz") or b"")


def _one_typo_away(word: str) -> set[str]:
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word}
    near: set[str] = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        near.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
    return near - {word}
