"""Reading English prose: its sentences, its words, and patterns that are written as lists of phrases."""

import re
from itertools import pairwise

_SENTENCE_END = r"""(?x)
    `[^`]*+`  # Nothing in code ends one.
  | (?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\.\.) (?P<end>[.!?][*_"”)]{0,3}) [ ]
"""


def any_of(phrases: str) -> str:
    """Make a pattern for whole phrases, which commas part. A `*` stands for the rest of a word, and `'` for `’` too."""
    listed = (" ".join(phrase.split()) for phrase in phrases.split(","))
    return rf"\b(?:{'|'.join(listed)})(?!\w)".replace("*", r"\w*").replace("'", "['’]")


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


BECAUSE = any_of("because, since, so that, due to, otherwise, to avoid, to prevent, to keep")


def bare_words(text: str) -> str:
    """Reduce a text to its words, so that case, markup, punctuation and line breaks make no difference."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def sentences(text: str) -> list[str]:
    """Split a paragraph into sentences, each on one line."""
    text = " ".join(text.split())
    cuts = [0, *(found.end() for found in re.finditer(_SENTENCE_END, text) if found["end"]), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]
