"""File names in the site. An id or a scope may be any text, so neither is used as a path."""

from __future__ import annotations

import hashlib
import re

from arx_engine.text.ids import ID_PATTERN

_LONGEST_ID = 60


def entry_name(id: str) -> str:
    """The id itself where arx could have written it, so that people can tell an entry's address."""
    if len(id) <= _LONGEST_ID and re.fullmatch(ID_PATTERN, id, re.ASCII):
        return id
    return safe_name(id)


def safe_name(text: str) -> str:
    """A name that every file system takes, that has no dot, and that differs for different texts."""
    words = "-".join(re.findall("[a-z0-9]+", text[:40].lower()))
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{words}-{digest}".lstrip("-")


def page_path(name: str, page: int = 1) -> str:
    """`name` has its folder. What is too long for one page goes on in further ones."""
    return f"{name}.html" if page == 1 else f"{name}.{page}.html"
