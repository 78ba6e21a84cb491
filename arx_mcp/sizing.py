"""Keeping a result within what a client will pass on to its model, and saying what that cost.

Sizes are bytes of UTF-8, which is what the strictest clients count.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arx_engine import RESUME_BUDGET, Journal, one_line
from arx_mcp.clients import CLIENTS, PAGE_BYTES, Json

# Kept free for `next_offset` and for the warnings that say what was cut.
_NOTICE_BYTES = 800
_WARNING_BYTES = 400
_PART_BYTES = 8000
# The most characters in a text and items in a list, from the loosest to the tightest. No title that arx wrote is cut
# by the first, and any entry fits in a few thousand bytes by the last.
_BOUNDS = ((1000, 50), (200, 10), (80, 3), (40, 1))
# No object within a result has more keys than this, but for `extra`, which has whatever the file has.
_FIXED_KEYS = 16

_SHORTENED = "Very long texts (they end in …) or lists were shortened; arx_show with max_chars 0 gives an entry whole."


def page_bytes_for(name: str) -> int:
    sizes = (size for client in CLIENTS.values() for part, size in client.page_bytes.items() if part in name.lower())
    return min(sizes, default=PAGE_BYTES)


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def size_of(value: object) -> int:
    return len(as_text(value).encode(errors="replace"))


def fitting_text(text: str, room: int) -> str:
    """Return the start of `text` that takes at most `room` bytes as JSON."""
    while size_of(text) > room and len(text) > 1:
        text = text[: max(1, len(text) * room // size_of(text))]
    return text


def resume_within(room: int, journal: Journal, *, about: str | None = None, timestamp: bool = True) -> str:
    """Return a resume text that takes at most `room` bytes as JSON."""
    budget = min(RESUME_BUDGET, room)
    while True:
        markdown = journal.resume(budget=budget, about=about, timestamp=timestamp)
        if size_of(markdown) <= room:
            return markdown
        # The budget counts characters, and in most scripts each takes several bytes.
        budget = len(markdown) * room // size_of(markdown)


class Reply:
    """The room and the warnings of one result."""

    def __init__(self, page_bytes: int = PAGE_BYTES) -> None:
        self.page_bytes = page_bytes
        self.warnings: list[str] = []

    def warn(self, *messages: str) -> None:
        for whole in map(one_line, messages):
            start = fitting_text(whole, _WARNING_BYTES)
            warning = whole if start == whole else start + "…"
            if warning not in self.warnings:
                self.warnings.append(warning)

    def room_beside(self, result: Json) -> int:
        """Count the bytes of the page that are still free."""
        return self.page_bytes - _NOTICE_BYTES - size_of(result) - size_of(self.warnings)

    def bounded(self, part: Json) -> Json:
        """Shorten an entry's fields if they would take an unfair share of the page."""
        share = min(_PART_BYTES, self.page_bytes // 3)
        shorter = part
        for chars, items in _BOUNDS:
            if size_of(shorter) <= share:
                break
            self.warn(_SHORTENED)
            shorter = {key: _shortened(value, chars, items) for key, value in part.items()}
        return shorter

    def fitting(self, entries: Iterable[Json], room: int) -> list[Json]:
        """Take as many of the first entries as fit, and at least one, so that paging advances."""
        kept: list[Json] = []
        for entry in map(self.bounded, entries):
            room -= size_of(entry) + 1
            if room < 0 and kept:
                break
            kept.append(entry)
        return kept

    def beside(self, lists: Mapping[str, Sequence[Json]]) -> Json:
        """Cut the lists that go with a result's main part to half of the free room in all."""
        share = self.room_beside({}) // 2 // max(1, sum(map(bool, lists.values())))
        kept = {key: self.fitting(entries, share) for key, entries in lists.items()}
        for key, entries in lists.items():
            if len(kept[key]) < len(entries):
                self.warn(f"`{key}` has only the first {len(kept[key]):,} of {len(entries):,}.")
        return kept

    def window(self, whole: Json, key: str, limit: int | None, offset: int) -> Json:
        """Take a page of the list under `key`. `total` is added only where that is not the whole list."""
        total = len(whole[key])
        end = offset + limit if limit else total
        result = whole | {key: whole[key][offset:end], "total": total}
        if end < total:
            result["next_offset"] = end
        if limit is None:
            result = self.page(result, offset, key)
        if not offset and "next_offset" not in result:
            del result["total"]
        return result

    def page(self, result: Json, offset: int, key: str = "entries") -> Json:
        """End the list under `key` early if it would overfill the page."""
        kept = self.fitting(result[key], self.room_beside(result | {key: []}))
        if len(kept) == len(result[key]):
            return result | {key: kept}
        end = offset + len(kept)
        self.warn(
            f"This page ends early to stay under {self.page_bytes:,} bytes: it has {key} {offset + 1:,} to {end:,}"
            f" of {result['total']:,}. Pass offset {end} for more."
        )
        return result | {key: kept, "next_offset": end}


def _shortened(value: Any, chars: int, items: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= chars else value[: chars - 1] + "…"
    if isinstance(value, list):
        return [_shortened(item, chars, items) for item in value[:items]]
    if isinstance(value, dict):
        pairs = list(value.items())[: max(items, _FIXED_KEYS)]
        return {key[:chars]: _shortened(item, chars, items) for key, item in pairs}
    return value
