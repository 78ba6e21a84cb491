"""The records of a log that have no heading of their own: rows, list items, stamped lines and "Decision" blocks."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import filterfalse, takewhile
from typing import Literal

from markdown_it.token import Token

from arx_engine.adr.leads import BULLET, Line, headline, is_placeholder, parsed_line
from arx_engine.adr.rows import DIVIDER, rows_of
from arx_engine.adr.sections import NUMBERED, Heading, holds_examples
from arx_engine.adr.vocabulary import FIELDS, LINK_KINDS, SECTIONS, STAGES, Vocabulary, key_of

# A block is what stands below a heading that is only "Decision", with its "Rationale" and other parts.
Form = Literal["row", "bullet", "paragraph", "block"]

_MOST_LINES_IN_A_CELL = 50
_RULE = re.compile(r"(?:- )?([-*_])(?: ?\1){2,}+\s*$")
_BOLD_STATEMENT = re.compile(r"\*\*[^\s*]++ [^*]+(?:\.\*\*|\*\*\.)")


@dataclass
class Item:
    line: int
    form: Form
    above: tuple[Heading, ...]
    follows: int  # the last line before it that is not blank
    lines: list[str] = field(default_factory=list)
    lead: str = ""  # what was decided, in Markdown
    id: str = ""
    date: str = ""
    scope: str = ""
    level: int = 0  # a heading of this level or a lesser one is part of it
    is_plain: bool = False  # whether it has nothing but a bullet to mark it
    has_decision: bool = False  # under that name
    has_reason: bool = False  # in a column
    stands_apart: bool = False  # whether it would not read as the text of the heading above it

    @property
    def is_named(self) -> bool:
        """Whether it has an id such as "D-7" or "007", and is not only counted."""
        return self.id[:1] not in "123456789"

    @property
    def has_time(self) -> bool:
        return ":" in self.date

    @property
    def is_note(self) -> bool:
        """Whether it is such a line as a memory bank has at its top, to say when the file was changed."""
        return self.has_time and self.form == "paragraph" and not self.above[1:] and self.lines[0][:1].isdigit()

    @cached_property
    def title(self) -> str:
        return headline(self.lead)


class ItemReader:
    def __init__(self, lines: list[str], markdown: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        """Take a file's lines, the same lines as Markdown without comments, and the tokens of that."""
        self._lines = lines
        self._vocabulary = vocabulary
        self._is_a = vocabulary.is_a
        self._parsed = partial(parsed_line, vocabulary=vocabulary)
        self._visible = markdown.split("\n")
        for start, end in (token.map for token in tokens if token.type == "fence" and token.map):
            self._visible[start:end] = [""] * (end - start)
        bullets = [line[bullet.end() :] for line in self._visible if (bullet := BULLET.match(line))]
        statements = sum(bool(_BOLD_STATEMENT.match(text)) for text in bullets)
        # Bullets under a topic are most often remarks, unless the log's habit is to open them with a bold sentence.
        self._lists_by_topic = statements > 2 and statements * 3 > len(bullets)
        self._headings: dict[int, Heading] = {}
        self._items: list[Item] = []
        self._open: Item | None = None  # the item that the next line may continue
        self._part = ""  # the last heading within that item
        self._above: tuple[Heading, ...] = ()
        self._previous = -1  # the last line that was not blank
        self._introduction = ""  # the last that was not in a list
        self._by_time: dict[str, Item] = {}  # the items since the last "Decision" heading

    def read(self, headings: Sequence[Heading], sections: Container[int]) -> list[Item]:
        """Return the items, given the lines at which `sections` begin."""
        self._headings = {heading.line: heading for heading in headings}
        at = 0
        while at < len(self._lines):
            line, end = self._line(at), at + 1
            if at in self._headings:
                self._read_heading(self._headings[at], begins_section=at in sections)
            elif _RULE.match(line):
                # A template at the top is often closed only by a rule.
                self._open, self._above = None, tuple(filterfalse(self._holds_no_records, self._above))
            elif DIVIDER.match(self._line(end)) and not (self._open and self._open.has_decision):
                end = self._read_table(at)
            elif line[:2].strip() or (self._open and not self._open.lead):
                self._read_line(at)
            if line[:1].strip() and not BULLET.match(line):
                self._introduction = line
            if self._open:
                self._open.lines.append(self._without_bullet(at, self._open))
            if line.strip():
                self._previous = end - 1
            at = end
        return [item for item in self._items if self._is_record(item)]

    def _line(self, at: int) -> str:
        return self._visible[at] if 0 <= at < len(self._visible) else ""

    def _next_line(self, at: int) -> str:
        return next((line for line in self._visible[at + 1 : at + 4] if line.strip()), "")

    def _without_bullet(self, at: int, item: Item) -> str:
        bullet = BULLET.match(self._lines[item.line]) if item.form == "bullet" else None
        line, indent = self._lines[at], bullet.end() if bullet else 0
        return line[indent:] if at == item.line else line[:indent].lstrip(" ") + line[indent:]

    def _begin(self, at: int, form: Form) -> Item:
        level = max([2, *(one.level for one in self._above)]) + 1
        self._open, self._part = Item(at, form, self._above, self._previous, level=level), ""
        self._items.append(self._open)
        return self._open

    def _read_heading(self, heading: Heading, *, begins_section: bool) -> None:
        item = self._open
        above = tuple(one for one in self._above if one.level < heading.level)
        if heading.level > 1 and self._is_a(heading.text, "verdict") and not begins_section:
            # A stamped line right above the heading is the block's title.
            is_announced = item and item.form == "paragraph" and item.line == self._previous and not item.is_note
            if not (item and is_announced) or self._parsed(self._next_line(heading.line)).date:
                self._above, self._by_time = above, {}
                item = self._begin(heading.line, "block")
                item.date = "".join(self._vocabulary.date.findall(heading.text)[:1])
                item.stands_apart = bool(_RULE.match(self._line(self._previous)))
            item.level, item.has_decision = heading.level, True
        elif item and not begins_section and self._is_part(heading, item):
            self._part = heading.text
        else:
            self._open, self._above, self._by_time = None, (*above, heading), {}

    def _is_part(self, heading: Heading, item: Item) -> bool:
        is_group = heading.mark > NUMBERED or self._is_a(self._vocabulary.subject(heading.text), *STAGES, "changelog")
        takes_parts = bool(item.lead and (item.form != "bullet" or self._by_time))
        return takes_parts and not is_group and (heading.is_part or heading.level >= item.level)

    def _read_table(self, start: int) -> int:
        """Read a table, and return the line at which to go on. Rows are often added below a blank line."""
        rows: dict[int, str] = {}
        at, has_end_bars = start + 2, self._line(start).rstrip().endswith("|")
        while at < len(self._lines) and at not in self._headings and not DIVIDER.match(self._line(at + 1)):
            line, last = self._line(at), next(reversed(rows), None)
            # An assistant may write several lines into a cell, and close the row only after them.
            is_open = last is not None and has_end_bars and not rows[last].rstrip("~ \t").endswith("|")
            if line.lstrip("~ \t").startswith("|") or ("|" in line and self._line(at - 1).strip() and not is_open):
                rows[at] = self._lines[at]
            elif last is not None and is_open and self._closes_a_row(at):
                rows[last] += f"<br>{self._lines[at]}"
            elif line.strip():
                break
            at += 1
        found = rows_of(self._line(start), list(rows.values()), self._vocabulary)
        if not found:
            return start + 1
        for place, row in zip(rows, found, strict=True):
            self._items.append(Item(place, "row", self._above, self._previous, **row._asdict()))
        self._open = None
        return at

    def _closes_a_row(self, at: int) -> bool:
        """Tell whether a bar ends this line or one soon after it, before another row begins."""
        lines = takewhile(lambda line: not line.startswith(("|", "#")), self._visible[at : at + _MOST_LINES_IN_A_CELL])
        return any(line.rstrip().endswith("|") for line in lines)

    def _read_line(self, at: int) -> None:
        line, item = self._parsed(self._line(at)), self._open
        if line.bullet and self._above and self._above[-1].is_day:
            # Under a day, a ticked box is what was settled on it.
            line = self._parsed(re.sub(r"\[[xX]\] ", "", self._line(at), count=1))
        # A date field begins a record where the decision follows it.
        awaits_a_date = item and item.has_decision and not item.date
        if self._is_a(line.label, "date") and not awaits_a_date and self._parsed(self._next_line(at)).is_decision:
            line = line._replace(date=line.value, text="")
        if not (line.is_marked or re.search(r"\w", line.text)):
            return
        if self._part and line.date in self._by_time and (line.bullet or self._previous in self._headings):
            self._return_to(self._by_time[line.date])
            return
        if not (item and self._continues(item, line, at)):
            if not (line.is_marked or self._is_listed_decision(line)):
                self._open = None
                return
            item = self._begin(at, "bullet" if line.bullet else "paragraph")
            item.id, item.is_plain = line.id or line.place, not line.is_marked
            item.stands_apart = not line.bullet and self._previous not in self._headings
            item.scope = self._topic() if item.is_plain else ""
        self._take_in(item, line, at)

    def _take_in(self, item: Item, line: Line, at: int) -> None:
        """Give an item what a line of it says, if it lacks that."""
        if not item.lead:
            item.id, item.date = item.id or line.id, item.date or line.date
            wrapped = takewhile(self._is_wrapped, [] if item.has_time else self._visible[at + 1 : at + 4])
            text = line.value if line.text and self._is_a(line.label, "verdict", "title") else line.text
            item.lead = text and " ".join([text, *map(str.strip, wrapped)])
        elif item.form == "block":
            item.date = item.date or line.date
        item.has_decision |= line.is_decision
        if item.has_time and (item.form == "block" or self._by_time):
            self._by_time.setdefault(item.date, item)

    def _return_to(self, item: Item) -> None:
        """Go on with an earlier item. A log may list its decisions, and then their reasons by the same stamps."""
        if not any(line.startswith("#") and self._part in line for line in item.lines):
            item.lines += ["", f"## {self._part}", ""]
        self._open = item

    def _is_wrapped(self, text: str) -> bool:
        """Tell whether a line goes on with the sentence above it."""
        line = self._parsed(text)
        return bool(re.match(r"\s*+[^-#|>_]", text)) and not (line.bullet or line.is_marked or line.label)

    def _continues(self, item: Item, line: Line, at: int) -> bool:
        """Tell whether a line at the margin is part of the open item."""
        if not line.is_marked:
            is_field = self._is_a(line.label, *SECTIONS, *FIELDS, *LINK_KINDS, "reason")
            is_wrapped = not line.bullet and self._previous == at - 1
            return item.form != "bullet" or bool(self._part) or is_field or is_wrapped
        if not (line.id or line.date):
            return not (item.has_decision or item.is_plain) or item.form == "block" or item.has_time
        if not item.lead:
            return item.form == "block" or not (item.id or item.date)
        if self._part and self._previous in self._headings:
            return True
        is_last = not self._next_line(at) or _RULE.match(self._next_line(at))
        if item.form == "block" and is_last and not (item.date or line.bullet):
            return True  # The stamp signs the block.
        # Within a longer record, bullets with a day or an id are its history, or name other records.
        return line.bullet and ":" not in line.date and item.form != "bullet"

    def _is_listed_decision(self, line: Line) -> bool:
        """Tell whether a bullet with no date or id stands in a list of decisions."""
        is_remark = self._is_a(line.label, *SECTIONS, *FIELDS) or self._introduction.rstrip("* ").endswith(":")
        if not line.bullet or is_remark or len(key_of(line.text).split()) < 2:
            return False
        if not self._above or (line.text.startswith("**") and self._topic()):
            return True
        # Right below the title of a file with other headings, a list is more often the rules for keeping it.
        heading = self._above[-1]
        is_the_place = heading.level > 1 or len(self._headings) == 1
        return heading.is_day or (is_the_place and self._vocabulary.mentions(heading.text, "log"))

    def _topic(self) -> str:
        """Return the topic that the heading right above this list names, in a log that is kept by topic."""
        if not (self._lists_by_topic and self._above and self._introduction.startswith("##")):
            return ""
        heading = self._above[-1]
        is_topic = not (heading.is_part or heading.mark or self._vocabulary.mentions(heading.text, "log"))
        return re.split(r" [-–—(]|:", heading.text)[0] if is_topic else ""

    def _is_record(self, item: Item) -> bool:
        if item.has_time and item.form == "paragraph":
            if self._vocabulary.mentions(item.title, "upkeep") or (item.is_note and len(self._headings) > 1):
                return False
            # It was added at the end of the file, so a lesser heading above it is another record's.
            item.above = tuple(one for one in item.above if one.level < 3)
        is_set_aside = any(map(self._holds_no_records, item.above))
        return not (is_set_aside or is_placeholder(item.title, [item.id, item.date, item.lead], self._vocabulary))

    def _holds_no_records(self, heading: Heading) -> bool:
        mentions = partial(self._vocabulary.mentions, heading.text)
        is_other_list = self._is_a(heading.text, "history", "changelog", "guide", "links") and not mentions("record")
        return holds_examples(heading, self._vocabulary) or (heading.level > 1 and (is_other_list or mentions("aside")))
