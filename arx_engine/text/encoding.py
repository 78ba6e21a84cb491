"""Bytes to text, however an editor saved them. The locale plays no part."""

import os
from collections.abc import Callable
from typing import NamedTuple

# With no limit to the candidates, short texts in Windows-1252 are often taken for something else.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "ascii", "cp1252", "cp932", "gb18030", "cp1251", "cp949")
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(1, 32)), b" " * 31)


class Decoded(NamedTuple):
    text: str
    encoding: str
    doubt: str | None
    """The end of a sentence, if the bytes are not Unicode, so that the text may not be what was typed."""


def decoded(data: bytes) -> Decoded:
    """Detect the encoding and decode, to a text with LF line ends and no byte order mark."""
    import chardet

    # chardet takes control characters for binary data.
    sample = data.translate(_CONTROLS_AS_SPACES)
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    # "Café" fits several encodings equally well, and has always been read as Windows-1252.
    best = max(guesses, key=lambda guess: (guess["confidence"], guess["encoding"] == "Windows-1252"))
    encoding = best["encoding"] or "utf-8"
    text, doubt = data.decode(encoding, "replace"), None
    if not encoding.lower().startswith(("utf", "ascii")):
        doubt = f"is not Unicode, so it was read as {encoding}, which may be wrong"
    elif "\ufffd" in text and text != data.decode(encoding, "ignore"):
        doubt = f"is not whole {encoding.upper()}, so a part of it could not be read"
    return Decoded(_with_line_feeds(text.lstrip("\ufeff")), encoding, doubt)


def skimmed(data: bytes) -> str:
    """Return a text to search in for ASCII or UTF-8, which spares a search that finds nothing the 80 ms of chardet."""
    return _with_line_feeds(data.replace(b"\0", b"").decode("utf-8-sig", "replace"))


def decode(data: bytes, warn: Callable[[str], None] | None = None) -> str:
    """Return only the text that `decoded` gives.

    `warn` is given the end of a sentence if the bytes had to be guessed at.
    """
    reading = decoded(data)
    if warn and reading.doubt:
        warn(reading.doubt)
    return reading.text


def _with_line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    lines = text.split("\n" if "\n" in text else "\r")
    return "\n".join(line.rstrip("\r") for line in lines)


def readable_name(name: str) -> str:
    """Return a file name as text, even if its bytes are not in the locale's encoding."""
    return name if name.isprintable() else decoded(os.fsencode(name)).text


def well_formed(text: str) -> str:
    """Join or replace the surrogates that an escape in JSON or YAML can produce, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
