"""Cutting a log such as DECISIONS.md into records: its sections, the rows of its tables and the items of its lists."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter

from arx_engine.adr.files import Listing, Source
from arx_engine.adr.items import Item, ItemReader
from arx_engine.adr.leads import BULLET
from arx_engine.adr.outline import BLOCKS, BOLD_END, plain, with_plain_headings, words
from arx_engine.adr.sections import DATED, NAMED, NUMBERED, Heading, Section, headings_in, numbered_anchor, sections_in
from arx_engine.adr.vocabulary import Vocabulary
from arx_engine.text.sources import heading_number, record_number


def is_changelog(file: Source, vocabulary: Vocabulary) -> bool:
    """Tell whether a file's name or its first line calls it one. A record about the changelog has a number."""
    names = vocabulary.subject(file.page), file.text.partition("\n")[0]
    is_numbered = re.match(r"(?i)(?:adr)?[\W_]*\d", file.page)
    is_log = file.in_log or "log" in vocabulary.kinds(file.page)
    return any("changelog" in vocabulary.kinds(name) for name in names) and not (is_numbered or is_log)


def records_in(file: Source, vocabulary: Vocabulary, known: Container[str], *, expected: bool) -> list[Source]:
    """Return the records in a log, and none for any other file. A file that was named alone is `expected` to be one.

    `known` are the sources that the journal has. What it has as one record is not cut into several.
    """
    named_log = vocabulary.mentions(file.page, "log") and not vocabulary.mentions(file.page, "guide")
    is_one_file = record_number(file.name, "") or (re.match(r"\d{4}", file.page) and not named_log)
    if is_one_file or is_changelog(file, vocabulary):
        return []
    lines, markdown = file.text.split("\n"), with_plain_headings(file.text, file.suffix)[1]
    tokens = BLOCKS.parse(markdown)
    headings = list(headings_in(tokens, vocabulary))
    sections, parts = sections_in(headings, len(lines), vocabulary)
    has_ids = sum(section.heading.mark == NAMED for section in sections) > 1
    is_one_record = parts > 1 or (record_number("", file.text) and not has_ids)
    if not vocabulary.is_a(file.page, "log") and (is_one_record or not (expected or named_log or has_ids)):
        return []
    items: list[Item] = []
    if expected or named_log:
        items = ItemReader(lines, markdown, tokens, vocabulary).read(headings, {one.heading.line for one in sections})
        if not named_log:
            items = [item for item in items if any(vocabulary.mentions(one.text, "log") for one in item.above)]
        sections, items = _settle(sections, items, {one for one in sections if file.name + one.anchor in known})
    if vocabulary.is_a(file.page, "log") and not items and file.name not in known:
        sections = _with_plain_sections(sections, headings, lines, vocabulary)
    items = [] if file.name in known else items
    return [*_section_sources(file, sections, vocabulary), *_item_sources(file, items, sections)]


def _settle(sections: list[Section], items: list[Item], known: Container[Section]) -> tuple[list[Section], list[Item]]:
    """Return the sections and the items that are records. An item within a section that is one is part of its text."""
    records, inner, outer, done = [], [], [], 0
    for section in sections:
        start, end = (bisect_left(items, at, key=attrgetter("line")) for at in (section.heading.line, section.end))
        outer += items[done:start]
        within, done = items[start:end], end
        if within and section not in known and _is_group(section.heading, within):
            inner += within
        else:
            added = _added_below(section.heading, within)
            records.append(section._replace(end=added[0].line) if added else section)
            inner += added
    outer += items[done:]
    if any(item.is_named for item in inner):
        records = [section for section in records if section.heading.mark != NUMBERED or section in known]
    if records or inner or not all(item.is_plain for item in outer):
        # Beside other records, plain bullets are remarks on them. An older log may go before the first heading, though.
        outer = [item for item in outer if not (item.is_plain and (item.above or records))]
    return records, sorted(inner + _not_summaries(outer, records), key=attrgetter("line"))


def _with_plain_sections(
    sections: list[Section], headings: list[Heading], lines: list[str], vocabulary: Vocabulary
) -> list[Section]:
    """In a log that marks hardly any heading, take each second-level one that a paragraph follows for a record."""

    def opens_with_prose(heading: Heading) -> bool:
        following = next(filter(str.strip, lines[heading.line + 1 : heading.line + 4]), "")
        return bool(re.match(r"\w|\*\*", following)) and not (BULLET.match(following) or following.endswith(":"))

    chapters = [one for one in headings if one.level == 2]
    plain = {one for one in chapters if not vocabulary.kinds(one.text) and opens_with_prose(one)}
    if len(plain) < max(3, 2 * len(chapters) / 3, 2 * len(sections)):
        return sections
    marked = [one._replace(mark=one.mark or NUMBERED) if one in plain else one for one in headings]
    return sections_in(marked, len(lines), vocabulary)[0]


def _not_summaries(items: list[Item], sections: list[Section]) -> list[Item]:
    """Leave out the items that only sum up the sections, as a table of contents does."""
    numbers = {section.heading.number.value for section in sections if section.heading.number}
    are_too_many = not sections or len(items) > 2 * len(sections) + 3

    def is_further(item: Item) -> bool:
        number = heading_number(item.id)
        is_full_row = item.has_reason and item.is_named and (bool(numbers) or len(items) > len(sections))
        return item.has_time or ((are_too_many or is_full_row) and not (number and number.value in numbers))

    return list(filter(is_further, items))


def _is_group(heading: Heading, items: list[Item]) -> bool:
    """Tell whether a section is only a heading above the items in it."""
    first, is_list = items[0], len(items) > 1
    if heading.mark == NAMED:
        return False
    if first.follows != heading.line:
        return is_list and first.form == "row" and first.is_named
    if heading.is_day:
        return is_list or first.form in ("row", "bullet")
    is_own_stamp = first.form != "bullet" and first.has_time and heading.mark == DATED
    return is_list and not is_own_stamp and all(one.form == "row" or one.date or one.is_named for one in items[:2])


def _added_below(heading: Heading, items: list[Item]) -> list[Item]:
    """Return the stamped items that an assistant added at the end of the file, below whatever section came last."""
    stamped = [item for item in items if item.has_time and item.stands_apart and item.date not in heading.text]
    is_signature = heading.mark != DATED and sum(bool(line.strip(" -")) for item in stamped for line in item.lines) == 1
    if is_signature or not stamped:
        return []
    return [item for item in items if item.has_time and item.line >= stamped[0].line]


def _section_sources(file: Source, sections: Sequence[Section], vocabulary: Vocabulary) -> Iterator[Source]:
    lines = file.text.split("\n")
    listed = _listed_statuses(lines[: sections[0].heading.line], vocabulary) if sections else {}
    for heading, end, anchor, groups in sections:
        id = re.match(r"\W*(\D{0,20}(\d+))", heading.text) if heading.mark == NAMED else None
        status = listed.get(id[1]) or listed.get(id[2], "") if id else ""
        text = _trimmed(lines[heading.line : end])
        yield Source(file.path, file.name + anchor, file.inner + anchor, text, groups, Listing(status=status))


def _item_sources(file: Source, items: Sequence[Item], sections: Sequence[Section]) -> Iterator[Source]:
    anchors = Counter(section.anchor[1:] for section in sections)
    for item in items:
        # An id outlasts a change of wording. A place in a numbered list does not.
        anchor = numbered_anchor(item.id if item.is_named else f"{item.date[:10]} {item.title}".strip(), anchors)
        text = _trimmed([f"**ID:** {item.id}", "", *item.lines] if item.id else item.lines)
        groups = tuple(heading.text for heading in item.above if heading.level > 1)
        listing = Listing(item.title, item.date, scope=item.scope)
        yield Source(file.path, file.name + anchor, file.inner + anchor, text, groups, listing)


def _trimmed(lines: list[str]) -> str:
    """Join a record's lines. A rule or an anchor before the next record comes and goes with that one."""
    while lines[1:2] and re.fullmatch(r"[-=*_~ ]*|<a [^<>]*>(?:</a>)?|<!--.*-->|\[\[.*\]\]", lines[-1]):
        lines.pop()
    return "\n".join(lines)


def _listed_statuses(lines: list[str], vocabulary: Vocabulary) -> dict[str, str]:
    """Return the status column of a table, by each row's id. A row that is only counted, as "1", is left out."""
    listed, column = {}, 0
    for line in lines:
        cells = [words(cell).replace(BOLD_END, "") for cell in line.strip(" |").split("|")[:20]]
        labelled = (at for at, cell in enumerate(cells) if vocabulary.is_a(cell, "status", "state"))
        column = (column or next(labelled, 0)) if cells[1:] else 0
        if 0 < column < len(cells) and not re.match(r"[1-9]", cells[0]):
            listed[plain(cells[0])] = cells[column].strip()
    return listed
