"""Shows what changed from one entry to the next, word by word."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby

from rich.style import Style
from rich.text import Text

from arx_engine import Entry, compared_fields, one_line, printable, without_data_uris
from arx_tui.browser.keys import key
from arx_tui.browser.text import long_date, styled, wrapped
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.dialogs import Reader

Change = tuple[str, str]
"""A kind ("kept", "removed" or "added") and a piece of text."""

# Matching is quadratic, so past these a rewritten text is shown as removed and added whole.
_MAX_LINES = 3000
_MAX_WORDS = 6000
# Below this share of common words, a text was rewritten, and its stray "the"s are not worth matching.
_MIN_SIMILARITY = 0.35
# A shorter run of common words between two changes is chance, and reads better as a part of them.
_MIN_KEPT_WORDS = 3
_CONTEXT_LINES = 4
_WORD = re.compile(r"\s*(?:[\w'’]+|\S)|\s+")


class Difference(Reader):
    """A page for each pair of an old entry and a new one, the latest change first."""

    KEYS = (*Reader.KEYS, *map(key, ("next_field", "previous_field")), key("difference", runs="cancel"))

    def __init__(self, pairs: Sequence[tuple[Entry, Entry]]) -> None:
        self._pages = [partial(_draw_page, old, new) for old, new in pairs]
        self._at = 0
        offered = [key("next_field", "earlier change")] if len(pairs) > 1 else []
        super().__init__(self._heading(), self._pages[0], offered)

    def _heading(self) -> str:
        return f"What changed · {self._at + 1} of {len(self._pages)}" if len(self._pages) > 1 else "What changed"

    def action_next_field(self, direction: int) -> None:
        self._at = (self._at + direction) % len(self._pages)
        self.query_one(".dialog").border_title = self._heading()
        self.document.show(self._pages[self._at])


def changes(old: str, new: str) -> Iterator[Change]:
    """Compare two texts by lines, and then by words within each block of lines that differs."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    same = _same_at_start(before, after)
    yield "kept", "".join(before[:same])
    before, after = before[same:], after[same:]
    same = _same_at_start(before[::-1], after[::-1])
    ending = before[len(before) - same :]
    before, after = before[: len(before) - same], after[: len(after) - same]
    if max(len(before), len(after)) > _MAX_LINES:
        yield from _rewritten("".join(before), "".join(after))
    else:
        yield from _line_changes(before, after)
    yield "kept", "".join(ending)


def _same_at_start(before: list[str], after: list[str]) -> int:
    different = (at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    return next(different, min(len(before), len(after)))


def _line_changes(before: list[str], after: list[str]) -> Iterator[Change]:
    words_left = _MAX_WORDS
    for kind, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        old, new = "".join(before[a:b]), "".join(after[c:d])
        if kind == "equal":
            yield "kept", old
            continue
        old_words, new_words = _WORD.findall(old), _WORD.findall(new)
        words_left -= len(old_words) + len(new_words)
        yield from _word_changes(old_words, new_words) if words_left >= 0 else _rewritten(old, new)


def _rewritten(old: str, new: str) -> Iterator[Change]:
    yield "removed", old
    if old and new and not old.endswith("\n"):
        yield "kept", "\n"
    yield "added", new


def _word_changes(before: list[str], after: list[str]) -> Iterator[Change]:
    matcher = SequenceMatcher(None, list(map(str.strip, before)), list(map(str.strip, after)))
    if matcher.ratio() < _MIN_SIMILARITY:
        yield from _rewritten("".join(before), "".join(after))
        return
    old_at = new_at = 0
    for a, b, size in matcher.get_matching_blocks():
        is_at_an_end = a == b == 0 or (a + size, b + size) == (len(before), len(after))
        if size >= _MIN_KEPT_WORDS or is_at_an_end:
            if (a, b) != (old_at, new_at):
                yield from (("removed", "".join(before[old_at:a])), ("added", "".join(after[new_at:b])))
            yield "kept", "".join(after[b : b + size])
            old_at, new_at = a + size, b + size


def _listed_changes(old: str, new: str) -> list[Change]:
    """Compare two comma-separated lists, item by item."""
    before, after = old.split(", "), new.split(", ")
    found = [("removed", item) for item in before if item not in after]
    found += [("kept" if item in before else "added", item) for item in after]
    found = [(kind, item) for kind, item in found if item]
    return [(kind, f" {item}" if at else item) for at, (kind, item) in enumerate(found)]


def _marked(found: Iterable[Change], palette: Palette) -> Text:
    styles = {"removed": palette.bad + Style(strike=not palette.plain), "added": palette.good}
    signs = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
    text, last = Text(), "kept"
    for kind, words in found:
        if kind == "kept" or not words.strip():
            text.append(words)
        else:
            opening, closing = signs[kind] if palette.plain else ("", "")
            space = words[: len(words) - len(words.lstrip())]
            if not space and last == "removed" and not text.plain.endswith("\n"):
                space = " "
            text.append(space)
            text.append(opening + words.strip() + closing, styles[kind] + Style(bold=len(words) < 80))
            text.append(words[len(words.rstrip()) :])
        last = kind if words else last
    return text


def _draw_page(old: Entry, new: Entry, width: int, palette: Palette) -> list[Text]:
    lines = []
    for label, style, entry in (("old  ", palette.bad, old), ("new  ", palette.good, new)):
        about = styled(f"{long_date(entry.date)} · {entry.actor} · {entry.id}", palette.muted)
        lines += wrapped(about, width, styled(label, style))
    title = _marked(changes(one_line(old.title), one_line(new.title)), palette)
    lines += Text(), *wrapped(title, width)
    before, after = compared_fields(old), compared_fields(new)
    for name in before:
        if name not in ("title", "reasons") and before[name] != after[name]:
            change = _marked(_listed_changes(one_line(before[name]), one_line(after[name])), palette)
            lines += wrapped(change, width, styled(f"{name:7} ", palette.muted))
    if old.body == new.body:
        note = "The reasons are unchanged." if new.body else "Neither has a body."
        return [*lines, Text(), styled(note, palette.muted)]
    bodies = (printable(without_data_uris(f"{entry.body}\n")) if entry.body else "" for entry in (old, new))
    return [*lines, Text(), *_folded(wrapped(_marked(changes(*bodies), palette), width), palette)]


def _folded(lines: list[Text], palette: Palette) -> Iterator[Text]:
    """Keep only the lines near a change, so that one at the end of a long text is seen at once."""
    changed = [at for at, line in enumerate(lines) if line.spans]
    near = {at + step for at in changed for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    for is_near, numbers in groupby(range(len(lines)), near.__contains__):
        run = [lines[at] for at in numbers]
        if is_near or len(run) <= _CONTEXT_LINES:
            yield from run
        else:
            yield styled(f"⋯ {len(run):,} lines unchanged", palette.muted)
