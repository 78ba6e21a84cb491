"""Journal text made fit for one line, or for a terminal."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import Any

FRONT_MATTER_PATTERN = r"\A(?P<fence>---|\+\+\+)\n(?s:.*?)\n(?P=fence)(?=\n|\Z)"

_PICTURES = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"} | {0x7F: 0x2421}
_BIDI = (0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = _PICTURES | dict.fromkeys((*range(0x80, 0xA0), *_BIDI, 0x2028, 0x2029, *range(0xD800, 0xE000)), 0xFFFD)
_UNSAFE_IN_JSON = f"[\x7f-\x9f{''.join(map(chr, _BIDI))}\u2028\u2029\ud800-\udfff]|(?<=#)#(?=(?i:vso)?\\[)"


def printable(text: str) -> str:
    """Replace each character that a terminal would act on with a visible one, keeping the length.

    Tabs and line feeds stay.
    """
    return text if text.isprintable() else text.translate(_VISIBLE)


def one_line(text: str) -> str:
    """Join a text's lines into one printable line."""
    if text.isprintable():
        return text
    return printable(" ".join(filter(None, map(str.strip, text.splitlines()))).replace("\t", " "))


def clip(text: str, width: int) -> str:
    """Shorten a text to one line of at most `width` characters, at a word where one ends late enough."""
    text = one_line(text[: width * 4]).strip()
    if len(text) <= width:
        return text
    head = text[: width - 1]
    space = head.rfind(" ")
    return (head[:space] if space > width * 0.7 else head).rstrip(" ,;:") + "…"


def without_data_uris(text: str) -> str:
    """Shorten `data:` URIs, of which real ADRs hold hundreds of kilobytes."""
    if "data:" not in text:
        return text
    return re.sub(r"\bdata:[\w.+-]{1,40}/[\w.+-]{1,60}[;,][^\s)\"'>]{20,}", "data:…", text)


def split_front_matter(body: str) -> tuple[str, str]:
    """Return the front matter that an imported record keeps in its body, if it has any, and the rest."""
    found = body.startswith(("---", "+++")) and re.match(FRONT_MATTER_PATTERN, body)
    return (found[0], body[found.end() :].lstrip("\n")) if found else ("", body)


def folded(text: str) -> str:
    """Fold case and Unicode forms, so that texts can be compared. Lines stay as they are."""
    if text.isascii():
        return text.lower()
    # In slices, since the cost of normalising grows with the square of a run of combining marks.
    slices = (text[at : at + 1000] for at in range(0, len(text), 1000))
    return "".join(unicodedata.normalize("NFD", part) for part in slices).casefold()


def tidy_body(text: str) -> str:
    """Return a body as it is stored: with LF line ends, and no blank lines before or after it."""
    if "\r" in text:
        text = "\n".join(line.rstrip("\r") for line in text.split("\n"))
    start, end = len(text) - len(text.lstrip(" \t\n")), len(text.rstrip(" \t\n"))
    if start >= end:
        return ""
    line_end = text.find("\n", end)
    return text[text.rfind("\n", 0, start) + 1 : line_end if line_end >= 0 else None]


def present(**values: Any) -> dict[str, Any]:
    """Leave out the values that are None, as every JSON shape does."""
    return {key: value for key, value in values.items() if value is not None}


def json_text(value: Any, indent: int | None = None) -> str:
    """Write JSON, and escape whatever a terminal or a CI log would act on."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub(_UNSAFE_IN_JSON, lambda found: f"\\u{ord(found[0]):04x}", text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
