"""Finding many literal texts in many files: in any letter case and normal form, and not inside a longer word."""

from __future__ import annotations

import codecs
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from arx_engine.storage import disk
from arx_engine.text import ids

# As far as git looks for a NUL before it takes a file for text.
_SNIFF_BYTES = 8000
_LARGEST_TEXT_BYTES = 512 << 20
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_WORDS_APART = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SLICE = 1 << 20
_FEW_TEXTS = 8
_OUTPUTS = r'(?ms)^( *+)"outputs": \[\r?$.*?(?:^\1\]|\Z)'
_JSON_ESCAPE = r'(?:\\(?:["\\/nrt]|u[0-9a-fA-F]{4}))++'
# Thai, Lao, Korean, Chinese and Japanese, in which one word may touch the next.
_UNSPACED = (range(0x0E00, 0x0F00), range(0x1100, 0x1200), range(0x2E80, 0x110000))


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFF_BYTES] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def text_bytes(path: str, limit: int = _LARGEST_TEXT_BYTES) -> bytes:
    """Read a text file. A binary one, a link, a folder or nothing at all gives no bytes."""
    try:
        data = disk.read_file(path, min(limit, _SLICE))[0]
        return b"" if is_binary(data) else data
    except disk.TooLargeError:
        with disk.open_file(Path(path)) as file:
            return b"" if is_binary(file.read(_SNIFF_BYTES)) else disk.read_file(path, limit)[0]
    except OSError:
        if os.path.islink(path) or not os.path.isfile(path):
            return b""
        raise


def as_written(path: str, text: str) -> str:
    """Return a file's text as its author sees it, line for line. A notebook holds its code as JSON strings."""
    if not path.lower().endswith(".ipynb"):
        return text

    def unescaped(found: re.Match[str]) -> str:
        characters: str = json.loads(f'"{found[0]}"')
        return characters.replace("\n", " ").replace("\r", " ")

    def plain(line: re.Match[str]) -> str:
        # Without its end, which differs once another line follows it in its cell.
        return re.sub(_JSON_ESCAPE, unescaped, re.sub(r'(?:\\n)?",?\r?$', '"', line[0]))

    without_outputs = re.sub(_OUTPUTS, lambda found: "\n" * found[0].count("\n"), text)
    return re.sub(r'(?m)^[ \t]*+["{\[].*', plain, without_outputs)


def written_ids(content: str) -> Iterator[tuple[int, str]]:
    """Each id of the usual shape in `content`, which is `folded`, with its offset."""
    # A pattern that begins with a fixed character is many times quicker than the whole one.
    for found in re.finditer(r"-\d{4}-\d\d-\d\d-[0-9a-f]{6}(?![^\W_])", content):
        for id in ids.standard_ids(content[max(0, found.start() - 20) : found.end()])[-1:]:
            yield found.start(), id


class Texts:
    """Each text is filed under its rarest word, so a file costs one pass over its words however many there are."""

    def __init__(self, texts: Iterable[str]) -> None:
        """`texts` are `folded`."""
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

    def places(self, content: str, wanted: Callable[[str], object]) -> Iterator[tuple[int, str]]:
        """Each wanted text in `content`, which is `folded`, with its offset; once for each line."""
        for text in self._candidates(content):
            at = content.find(text)
            if at < 0 or not wanted(text):
                continue
            while at >= 0:
                end = at + len(text)
                if _joins(content, at) or _joins(content, end):
                    at = content.find(text, at + 1)
                else:
                    yield at, text
                    line_end = content.find("\n", end)
                    at = content.find(text, line_end + 1) if line_end >= 0 else -1

    def _candidates(self, content: str) -> list[str]:
        found: set[bytes] = set()
        start = 0
        while self._filed and start < len(content):
            end = content.find("\n", start + _SLICE) + 1 or len(content)
            found.update(self._filed.intersection(_words(content[start:end])))
            start = end
        return self._always + [text for word in found for text in self._by_word[word]]


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_WORDS_APART).split()


def _joins(content: str, at: int) -> bool:
    """Whether one word goes on across this offset."""
    return 0 < at < len(content) and _is_in_word(content[at - 1]) and _is_in_word(content[at])


def _is_in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    return unicodedata.category(character)[0] in "LMN" and not any(ord(character) in script for script in _UNSPACED)
