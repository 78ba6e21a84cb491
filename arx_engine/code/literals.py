"""Finding literal texts, but not inside a longer word. They and the content must both be `folded`."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_WORDS_APART = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SLICE = 1 << 20
_FEW_TEXTS = 8
# Thai, Lao, Korean, Chinese and Japanese, in which one word may touch the next.
_UNSPACED = (range(0x0E00, 0x0F00), range(0x1100, 0x1200), range(0x2E80, 0x110000))


class TextFinder:
    """Each text is filed under its rarest word, so a file costs one pass over its words however many there are."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = {text: _words(text) for text in texts if text.strip()}
        uses = Counter(word for listed in words.values() for word in listed)
        self._by_word: dict[bytes, list[str]] = {}
        self._always: list[str] = []
        for text, listed in words.items():
            if listed and len(words) > _FEW_TEXTS:
                rarest = min(listed, key=lambda word: (uses[word], -len(word)))
                self._by_word.setdefault(rarest, []).append(text)
            else:
                self._always.append(text)
        self._filed = frozenset(self._by_word)

    def candidates(self, content: str) -> list[str]:
        """Return the texts that `content` may hold. `offsets` tells for sure."""
        found: set[bytes] = set()
        start = 0
        while self._filed and start < len(content):
            end = content.find("\n", start + _SLICE) + 1 or len(content)
            found.update(self._filed.intersection(_words(content[start:end])))
            start = end
        filed = [text for word in found for text in self._by_word[word]]
        return [text for text in self._always + filed if text in content]


def offsets(content: str, text: str) -> Iterator[int]:
    at = content.find(text)
    while at >= 0:
        if not (_joins(content, at) or _joins(content, at + len(text))):
            yield at
        at = content.find(text, at + 1)


def lines_holding(content: str, fragment: str) -> Iterator[int]:
    """Yield the numbers of the lines that hold a text, even inside a word."""
    line, start = 1, 0
    while (at := content.find(fragment, start)) >= 0:
        line += content.count("\n", start, at)
        yield line
        line, start = line + 1, content.find("\n", at) + 1
        if not start:
            return


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_WORDS_APART).split()


def _joins(content: str, at: int) -> bool:
    """Tell whether one word goes on across this offset."""
    return 0 < at < len(content) and _is_in_word(content[at - 1]) and _is_in_word(content[at])


def _is_in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    return unicodedata.category(character)[0] in "LMN" and not any(ord(character) in script for script in _UNSPACED)
