"""Entry ids: `{type}-{YYYY-MM-DD}-{6 hex digits}`, though any other text is kept as an id too."""

from __future__ import annotations

import os
import re

ID_PATTERN = r"[a-z]+-\d{4}-\d\d-\d\d-[0-9a-f]{6}"
"""A regular expression, with no groups, for the ids that arx writes."""

_STANDARD = re.compile(rf"(?<![a-z]){ID_PATTERN}", re.IGNORECASE | re.ASCII)
SHORT_ID_DIGITS = 4


def new_id(type: str, moment: str) -> str:
    return f"{type}-{moment[:10]}-{os.urandom(3).hex()}"


def canonical_id(text: str) -> str:
    """Put a standard id in lower case. An id of another shape stays as it is."""
    return text.lower() if _STANDARD.fullmatch(text) else text


def referenced_id(text: str) -> str:
    """Return the id meant by `id`, `id.md`, `[[id]]`, `[[id|label]]`, `[label](id.md)` or `journal/id.md`."""
    text = text.strip()
    if _STANDARD.fullmatch(text):
        return text.lower()
    if link := re.fullmatch(r"\[[^\]]*\]\(<?([^()>]+)>?\)|\[\[([^\]|#]++)[^\]]*+\]\]|`([^`]+)`", text):
        text = (link[1] or link[2] or link[3]).strip()
    if text.lower().endswith(".md"):
        text = re.split(r"[/\\]", text[:-3])[-1]
    name = text.rpartition("/")[2]
    return canonical_id(name if _STANDARD.fullmatch(name) else text)


def standard_ids(text: str) -> list[str]:
    # This search is ten times quicker than the whole pattern, and most texts hold no id.
    if not re.search(r"-\d{4}-\d\d-\d\d-", text):
        return []
    return [found[0].lower() for found in _STANDARD.finditer(text)]


def hex_part(id: str) -> str | None:
    return id[-6:] if _STANDARD.fullmatch(id) else None


def type_part(id: str) -> str | None:
    return id.partition("-")[0] if _STANDARD.fullmatch(id) else None


def day_part(id: str) -> str | None:
    found = re.search(r"\d{4}-\d\d-\d\d", id)
    return found[0] if found else None


def is_short_id(text: str) -> bool:
    return SHORT_ID_DIGITS <= len(text) <= 6 and not text.lower().strip("0123456789abcdef")
