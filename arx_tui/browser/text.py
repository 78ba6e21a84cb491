"""Turns journal text into styled lines. None of it is markup, so nothing in an entry can act on the terminal."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Console
from rich.style import Style
from rich.text import Text

from arx_engine import Entry, one_line, printable
from arx_tui import gutter
from arx_tui.browser.themes import Palette

if TYPE_CHECKING:
    from arx_engine import Suggestion

_WORD = r"[^\W_\u3000-\u9fff]+|[^\W_]"
"""Chinese and Japanese wrap anywhere, so there each character is a word."""

Highlights = Callable[[str], Iterable[tuple[int, int]]]
"""Finds the start and end of each match of the query in a text."""

_QUOTED_CHARS = 50
_CONSOLE = Console(force_terminal=True)


def styled(text: str, style: Style | str = "") -> Text:
    """Return journal text as one styled line."""
    return Text.assemble((one_line(text), style))


def sentence(message: str) -> str:
    """Capitalise one of the engine's messages, which begin in lower case to follow "error:"."""
    return one_line(message[:1].upper() + message[1:])


def fitted(text: Text, width: int) -> Text:
    """Cut or pad text to exactly `width` cells, counting wide characters as two."""
    text = text.copy()
    text.truncate(max(1, width), overflow="ellipsis", pad=True)
    return text


def wrapped(text: Text, width: int, lead: Text | str = "", hanging: Text | str | None = None) -> list[Text]:
    """Wrap text to `width` cells. The first line begins with `lead`, the rest with `hanging` or as many spaces."""
    indent = lead.cell_len if isinstance(lead, Text) else len(lead)
    hanging = " " * indent if hanging is None else hanging
    lines = text.wrap(_CONSOLE, max(4, width - indent), overflow="fold", tab_size=4)
    for line in lines:
        line.rstrip()  # The space at a break would keep its underline.
    return [Text.assemble(hanging if at else lead, line) for at, line in enumerate(lines)]


def plain_lines(text: str, width: int) -> list[Text]:
    return wrapped(Text(printable(text)), width)


def and_more(left_out: int, palette: Palette) -> list[Text]:
    """Return the line that ends a shortened list, if anything was left out."""
    return [styled(f"and {left_out:,} more", palette.muted)] if left_out > 0 else []


def no_highlights(text: str) -> Iterable[tuple[int, int]]:
    return ()


def highlighted(text: Text, highlights: Highlights, palette: Palette) -> Text:
    for start, end in highlights(text.plain):
        text.stylize(palette.match, start, end)
    return text


def lines_with(quotation: str, lines: Sequence[Text]) -> range:
    """Find the lines that show a quotation. They differ from it in their marks, and show the addresses of links."""
    from difflib import SequenceMatcher

    wanted = re.findall(_WORD, quotation)
    words = [(word, at) for at, line in enumerate(lines) for word in re.findall(_WORD, line.plain)]
    common = SequenceMatcher(None, [word for word, _ in words], wanted, autojunk=False).find_longest_match()
    if common.size * 3 <= len(wanted):
        return range(0)
    quoted = words[max(0, common.a - common.b) :][: len(wanted)]
    return range(quoted[0][1], quoted[-1][1] + 1)


def progress_bar(share: float) -> str:
    done = round(share * 12)
    return f"{'━' * done}{'┄' * (12 - done)} {share:.0%}"


def choices_line(lead: str, choices: Iterable[str], chosen: str, palette: Palette) -> Text:
    """Draw a few words in a row, with the chosen one in brackets."""
    words = ((f"[{word}]", palette.key) if word == chosen else (f" {word} ", palette.muted) for word in choices)
    return Text.assemble((lead, palette.muted), *words)


def source_lines(lines: Mapping[int, str], marked: int, width: int, palette: Palette) -> list[Text]:
    """Draw some lines of a file with their numbers: one of them whole, and the rest fainter and cut to fit."""
    digits = len(str(max(lines, default=0)))
    drawn = []
    for number, line in lines.items():
        if number == marked:
            lead, hanging = (styled(f"{label:>{digits}} ▌ ", palette.key) for label in (number, ""))
            drawn += wrapped(styled(line), width, lead, hanging)
        else:
            drawn.append(fitted(styled(f"{number:{digits}} │ {line}", palette.muted), width))
    return drawn


# Dates


def _is_bare_day(when: datetime) -> bool:
    """Tell whether a date was given without a time, as an ADR's is. Local time could move it to the day before.

    The import adds microseconds, to keep the records of one day in order.
    """
    return when.time().replace(microsecond=0) == datetime.min.time()


def local(when: datetime) -> datetime:
    try:
        return when if _is_bare_day(when) else when.astimezone()
    except (OverflowError, OSError, ValueError):
        return when


def short_date(when: datetime, now: datetime) -> str:
    """Format a date in seven cells: the day if it is this year's, else the year and month."""
    there = local(when)
    return f"{there:%b %d} " if there.year == local(now).year else there.isoformat()[:7]


def long_date(when: datetime, *, time: bool = False) -> str:
    there = local(when)
    return f"{there.day} {there:%b %Y}" + (f", {there:%H:%M}" if time and not _is_bare_day(when) else "")


# Entries


def title_of(entry: Entry, style: Style | str = "") -> Text:
    return styled(entry.numbered_title[:300], style)


def quoted(item: Entry | Suggestion) -> str:
    """Name an entry or a suggestion in a message."""
    title = one_line(item.numbered_title if isinstance(item, Entry) else item.title)
    return f"“{title if len(title) <= _QUOTED_CHARS else title[: _QUOTED_CHARS - 1].rstrip() + '…'}”"


def glyph(entry: Entry) -> str:
    """An assumption has a sign of its own, since its title often reads as a decision would."""
    return "◐" if entry.type == "assumption" and entry.active else gutter.glyph(entry)


def sign_of(entry: Entry, palette: Palette) -> Text:
    return styled(f"{glyph(entry)} ", palette.of_state(entry))


def named(entry: Entry, palette: Palette) -> Text:
    """Return an entry's sign and title."""
    return Text.assemble((glyph(entry), palette.of_state(entry)), " ", title_of(entry))


def link_to(entry: Entry, palette: Palette) -> Text:
    return title_of(entry, palette.link_to(entry.id))


class Label(NamedTuple):
    """A few words at the right of a title."""

    words: str
    style: Style
    sign: str = ""
    """What it shrinks to when the title needs the room. A label with no sign is dropped."""


def labelled_title(title: Text, labels: Sequence[Label], width: int) -> Text:
    """Fit a title and its labels into exactly `width` cells, dropping and then shrinking labels as needed."""
    shown = [label.words for label in labels]

    def joined() -> Text:
        return Text().join(styled(f" {text}", label.style) for text, label in zip(shown, labels, strict=True) if text)

    dropped = [at for at, label in enumerate(labels) if not label.sign]
    shrunk = [at for at, label in enumerate(labels) if label.sign]
    for at in dropped + shrunk[::-1]:
        if title.cell_len + joined().cell_len < width:
            break
        shown[at] = labels[at].sign
    right = joined()
    return Text.assemble(fitted(title, width - right.cell_len), right)
