"""The headings of a log, and which of them begin a record."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from markdown_it.token import Token

from arx_engine.adr.outline import as_markdown, plain, words
from arx_engine.adr.vocabulary import SECTIONS, Vocabulary, key_of
from arx_engine.text.sources import Number, heading_anchor, heading_number

# What shows that a heading begins a record: "3." or a field right below it; a date; "D-7".
NUMBERED, DATED, NAMED = 1, 2, 3


class Heading(NamedTuple):
    text: str
    level: int
    line: int
    mark: int
    number: Number | None
    is_part: bool  # whether it names a part of a record, as "Context" does
    is_day: bool  # whether it is only a date
    has_text: bool


class Section(NamedTuple):
    heading: Heading
    end: int  # the line after its last
    anchor: str
    groups: tuple[str, ...]  # the headings above its own


def sections_in(headings: Sequence[Heading], length: int, vocabulary: Vocabulary) -> tuple[list[Section], int]:
    """Return the sections that may be records, and how many headings such as "Context" stand outside them."""
    found: list[Section] = []
    above: list[Heading] = []
    anchors: Counter[str] = Counter()
    parts = 0
    for at, heading in enumerate(headings):
        anchor = numbered_anchor(heading.text, anchors)
        if found and heading.line < found[-1].end:
            continue
        above = [one for one in above if one.level < heading.level]
        below = list(takewhile(partial(_belongs, heading), headings[at + 1 : at + 500]))
        # A log's title may hold something like an id, as "B1 exam" does. A record's has "Decision" or "Status" below.
        is_title = heading.level == 1 and bool(below) and all(one.level > 1 for one in headings if one is not heading)
        is_title &= not any(one.level == 2 and vocabulary.is_a(one.text, "decision", "status") for one in below)
        if is_title or not _is_record(heading, above, below, vocabulary):
            above.append(heading)
            parts += "decision" in vocabulary.kinds(heading.text)
            continue
        after = at + 1 + len(below)
        end = headings[after].line if after < len(headings) else length
        found.append(Section(heading, end, anchor, tuple(one.text for one in above if one.level > 1)))
    has_ids = sum(section.heading.mark == NAMED for section in found) > 1
    return [section for section in found if not (has_ids and _is_chapter(section, vocabulary))], parts


def numbered_anchor(text: str, earlier: Counter[str]) -> str:
    """Return the anchor of a heading, with a number if it is among the `earlier` ones, and count it there."""
    anchor = heading_anchor(text)
    earlier[anchor] += 1
    return f"#{anchor}-{earlier[anchor] - 1}".removesuffix("-0")


def _is_chapter(section: Section, vocabulary: Vocabulary) -> bool:
    """Tell whether a section is no record beside those with ids: "1. Purpose", or a date below "Changelog"."""
    if section.heading.mark == DATED:
        return any("history" in vocabulary.kinds(group) for group in section.groups)
    return section.heading.mark != NAMED


def headings_in(tokens: Sequence[Token], vocabulary: Vocabulary) -> Iterator[Heading]:
    for at, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        # A rule right below a paragraph makes a heading of it, which its writer did not mean.
        if token.markup == "-" and re.search(r"\n|\*\*|\.$|^\[[^\]]{8,12}\d:\d\d[^\]]*\] - ", tokens[at + 1].content):
            continue
        text = plain(words(as_markdown(tokens[at + 1].content).replace("~~", "")))
        following = takewhile(lambda one: one.type != "heading_open", tokens[at + 3 : at + 9])
        first = next((one.content for one in following if one.content), "")
        undated = vocabulary.date.sub("", text)
        number = heading_number(undated)
        is_named = bool(number) and not re.match(r"\W*[1-9]", undated)
        is_part = vocabulary.is_a(undated, *SECTIONS) and not is_named
        labels = vocabulary.kinds(first.partition(":")[0]) | vocabulary.kinds(undated.partition(":")[0])
        lettered = re.match(r"(.+?)(?: [A-Z]{1,2}|[一二三四五六七八九十]+)[:.、 ]", undated)  # "Decision B: ..."
        is_lettered = lettered and vocabulary.kinds(lettered[1]) >= {"record", "decision"}
        is_numbered = number or is_lettered or re.match(r"\d+\.\d", undated) or labels & {"status", "date", "decision"}
        is_dated = undated != text and (token.tag != "h1" or vocabulary.date.match(text.lstrip("[")))
        mark = NAMED if is_named else DATED if is_dated else NUMBERED if is_numbered and token.tag != "h1" else 0
        mark = 0 if is_part else mark
        is_date_field = not first and undated.rstrip().endswith(":")  # "Written on: 2024-03-11"
        is_day = mark == DATED and (is_date_field or not key_of(undated))
        yield Heading(text, int(token.tag[1]), token.map[0], mark, number, is_part, is_day, bool(first))


def _belongs(top: Heading, heading: Heading) -> bool:
    """Tell whether a heading stands within the section of `top`."""
    # People are careless with levels: the next id ends a record, and a "Context" at its own level does not.
    one, other = (top.number, heading.number) if top.mark == heading.mark == NAMED else (None, None)
    if one and other and one.series == other.series and one.value != other.value:
        return False
    return heading.level > top.level or (heading.is_part and heading.level == top.level and not top.has_text)


def _is_record(heading: Heading, above: list[Heading], below: list[Heading], vocabulary: Vocabulary) -> bool:
    if heading.mark < DATED and vocabulary.is_a(heading.text.partition(":")[0], "example", "aside"):
        return False
    if heading.mark < DATED and not heading.number and vocabulary.is_a(heading.text, "log"):
        return False
    # A date alone heads a day, whose own headings are the records.
    if above and above[-1].is_day and not heading.is_part:
        return True
    has_parts = any(one.is_part and one.level == below[0].level for one in below)
    if heading.is_day and not has_parts and (below or not heading.has_text):
        return False
    is_example = any(holds_examples(one, vocabulary) for one in above)
    is_step = heading.mark == NUMBERED and any(vocabulary.is_a(one.text, "steps") for one in above)
    strongest = max((one.mark for one in below), default=0)
    if heading.mark == NAMED:
        return strongest < NAMED or heading.has_text or below[0].is_part
    is_group = strongest == NAMED or (strongest >= heading.mark and not heading.has_text)
    # "1. Storage" above "Decision: ..." is a chapter.
    is_chapter = heading.mark == NUMBERED and below and all(one.mark and ":" in one.text for one in below)
    return bool(heading.mark) and not (is_group or is_chapter or is_example or is_step)


def holds_examples(heading: Heading, vocabulary: Vocabulary) -> bool:
    """Tell whether what stands below a heading is a template, an example or an option."""
    is_blank_date = re.match(r"\W*YYYY", heading.text) and not heading.has_text
    return heading.level > 1 and bool(is_blank_date or vocabulary.mentions(heading.text, "options"))
