"""A record as a list of statements. Keys, `Label: value` lines, table rows and labelled sections come out alike."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it.token import Token

from arx_engine.adr import formats
from arx_engine.adr.formats import BOLD_END, LINE_BREAK, plain, words
from arx_engine.adr.vocabulary import Vocabulary, key_of

ENDED = ("rejected", "deprecated", "superseded")
STAGES = ("amended", "proposed", "deferred", "accepted", *ENDED, "reinstated")  # each overrules those before it
LINK_KINDS = ("supersedes", "may_supersede", "superseded_by", "amends", "amended_by", "rests_on")
FIELDS = ("status", "date", "title", "applies_to", "category", "tags")
SECTIONS = {"header", "decision", "prose", "history", "links", "options", "status", "date"}

_LABEL = r"[^\W\d_](?:[^\W\d]|[ ()（）/&'’-]){0,30}?"
_LABELLED = re.compile(rf"(?s)(?:[^\w\ue000\[{{<“\"`]*({_LABEL})[\s*]*:(?!//)[\s*]*)?(.*)")
_BOLD_LABEL = re.compile(rf"(?m)^([^\w\n]{{0,9}}{_LABEL})[.。]?{BOLD_END}(?!\s*:)")
_NEXT_FIELD = re.compile(rf"(?:\s[|·•—–/-]|[|｜　.;,]|(?<=\d))\s*(?=({_LABEL}) ?:)")
_NAMES_A_RECORD = re.compile(r"(?i)\ue000|\badr\W{0,2}\d|^\W*(?:0\d|[a-z]+-\d)")


class Zone(Enum):
    STATUS = auto()
    HEADER = auto()  # front matter, and whatever comes before the first section of prose
    HISTORY = auto()
    LINKS = auto()
    SUMMARY = auto()  # prose about the whole record: its context, decision or consequences
    DETAIL = auto()  # prose about one topic
    OPTIONS = auto()  # alternatives, examples and other records, whose fate is not this record's


DECLARING = (Zone.STATUS, Zone.HEADER)
PROSE = (Zone.SUMMARY, Zone.DETAIL)


class Statement(NamedTuple):
    zone: Zone
    text: str
    field: str = ""  # one of `FIELDS`, if `text` is its value
    quoted: bool = False


class Outline:
    def __init__(self, text: str, suffix: str, vocabulary: Vocabulary, *, title_first: bool) -> None:
        self.titles: list[str] = []  # whatever could be the title, the likeliest first
        self.names: list[str] = []  # the other headings, and the labels
        self.statements: list[Statement] = []
        self._vocabulary, self._kinds, self._title_first = vocabulary, vocabulary.kinds, title_first
        self._sections = [(0, Zone.HEADER, "")]  # level, zone, and the label of what stands below "## Date"
        self._in_prose = self._quoted = False
        self._leads = [""]  # "Supersedes:" above a list applies to every item
        self._last = self._waiting = ""  # the last statement, and a label whose value is the next paragraph
        self._references: dict[str, Any] = {}
        keys, rest = formats.with_plain_headings(text, suffix)
        self._read_key("", keys)
        self._read_blocks(formats.BLOCKS.parse(formats.as_markdown(rest, suffix), self._references))
        self.titles[1:1] = self.values("title")

    def values(self, field: str) -> list[str]:
        return [statement.text for statement in self.statements if statement.field == field]

    def _read_key(self, key: str, value: Any) -> None:
        if isinstance(value, list):
            for item in value:
                self._read_key(key, item)
        elif isinstance(value, dict) and "target" in value:
            self._read_key(str(value.get("kind") or value.get("type") or key), value["target"])
        elif isinstance(value, dict):
            for inner in value if not key or self._kinds(key) & {"header", "links", "record"} else ():
                self._read_key(inner, value[inner])
        elif str(value).lower() == "true" and key in ENDED:
            self._add("status", key)
        else:
            self._add(key, words(formats.as_markdown(str(value))))
        self._in_prose = False

    def _read_blocks(self, tokens: Sequence[Token]) -> None:
        rows: list[list[str]] = []
        # A record may be called "Metadata", but then that is its first and only main heading, and no key is its title.
        levels = [token.tag for token in tokens if token.type == "heading_open"]
        self._title_first |= levels[:1] == ["h1"] and levels.count("h1") == 1 and not self.values("title")
        for within, token in pairwise([*tokens[:1], *tokens]):
            if token.type == "inline" and within.type == "heading_open":
                self._read_heading(token.content, int(within.tag[1]))
            elif token.type == "inline" and within.type in ("th_open", "td_open"):
                rows[-1].append(words(token.content, self._references).replace(BOLD_END, "").strip())
            elif token.type == "inline":
                self._read_paragraph(words(token.content, self._references))
            elif token.type == "tr_open":
                rows.append([])
            elif token.type == "table_close":
                self._read_table(rows)
                rows = []
            elif token.type.startswith("blockquote"):
                self._quoted, self._waiting = token.nesting > 0, self._last if self._last.endswith(":") else ""
            elif token.type.endswith("_list_open"):
                self._leads.append(self._last[-300:] if self._leads[1:] or self._last.endswith(":") else "")
            elif token.type.endswith("_list_close"):
                self._last, self._leads = "", self._leads[:-1]
            elif token.type.startswith("list_item"):
                self._waiting = ""

    def _read_heading(self, markdown: str, level: int) -> None:
        text = words(markdown.replace("~~", ""), self._references).replace(BOLD_END, "").strip()
        label, kinds = _labelled(text)[0], self._kinds(plain(text)) if text[:1] not in "[{<" else set()
        # "Date: 2024-03-11" is a field; at the top of a section, "Decided: Use queues" is a title.
        is_verdict = self._title_first and self._kinds(label) & {*STAGES}
        is_field = self._kinds(label) & {"status", "date"} and not is_verdict
        is_notice = bool(not label and self._opens_a_statement(text) and _NAMES_A_RECORD.search(text))
        is_notice |= bool(kinds & {"superseded", "deprecated"}) and not self._in_prose
        # Below "# ADR 4", or with no main heading, a lesser one is the title.
        untitled = level == 1 or all(key_of(title) in ("adr", "decision", "") for title in self.titles)
        is_known = is_notice or kinds.intersection((*SECTIONS, *STAGES, *LINK_KINDS))
        is_title = (self._title_first and not self.titles) or (untitled and not is_known)
        is_title = is_title and not self._sections[1:] and not is_field and not kinds & {"status", "title"}
        self._sections = [section for section in self._sections if section[0] < level]
        parent, self._last, self._waiting = self._sections[-1][1], "", ""
        is_step = parent is Zone.STATUS and self._opens_a_statement(text)
        if is_title:
            self.titles.append(text.partition("\n")[0])
            self._read_paragraph(text.partition("\n")[2])
        elif is_step or (parent in DECLARING and (is_field or is_notice or "\n" in text)):
            # A rule right below `Status: accepted` makes a heading of it, and of the lines above it.
            self._sections.append((level, Zone.HEADER if is_field or "\n" in text else Zone.STATUS, ""))
            self._read_paragraph(words(markdown, self._references))
        else:
            self.names.append(plain(text))
            zone = self._zone(text, kinds, parent)
            self._in_prose |= zone in PROSE
            self._sections.append((level, zone, text if self._is_label(text) and "related" not in kinds else ""))

    def _zone(self, heading: str, kinds: set[str], parent: Zone) -> Zone:
        is_own = parent is not Zone.DETAIL
        if parent is Zone.OPTIONS or self._vocabulary.mentions(heading, "options") or _NAMES_A_RECORD.search(heading):
            return Zone.OPTIONS
        # Once the prose has begun, "State" is as likely to be a program's.
        if is_own and ("status" in kinds or ("state" in kinds and "prose" not in kinds and not self._in_prose)):
            return Zone.STATUS
        if is_own and "history" in kinds:
            return Zone.HISTORY
        if is_own and ("date" in kinds or ("header" in kinds and not self._in_prose) or "title" in kinds):
            return Zone.HEADER
        if is_own and ("links" in kinds or self._is_label(heading)):
            return Zone.LINKS if self._in_prose or "links" in kinds else Zone.HEADER
        return Zone.SUMMARY if is_own and kinds & {"decision", "prose"} else Zone.DETAIL

    def _read_paragraph(self, text: str) -> None:
        """Its lines are one statement, until a label, a status or a link begins another."""
        for bold in _BOLD_LABEL.finditer(text):
            if self._kinds(bold[1]) & SECTIONS and not self._kinds(bold[1]) & {*STAGES}:
                text = text.replace(bold[0], f"{bold[1]}:")
        text = text.replace(BOLD_END, "").replace("\n:", ":")
        text = _NEXT_FIELD.sub(lambda gap: LINE_BREAK if self._begins_a_field(gap) else gap[0], text)
        lines = (f"{LINE_BREAK if self._opens_a_statement(line) else ' '}{line}" for line in text.split("\n"))
        for part in filter(None, map(str.strip, "".join(lines).split(LINE_BREAK))):
            before = self._waiting or self._leads[-1]
            # A field that was left empty does not take in the next one.
            is_empty_field = before == self._waiting and before.endswith(":") and self._is_label(_labelled(part)[0])
            self._last = part if is_empty_field or "header" in self._kinds(before) else f"{before} {part}".strip()
            label, value = _labelled(self._last)
            is_about_another = self._leads[1:] and _NAMES_A_RECORD.match(part)
            self._waiting = self._last[-300:] if (self._is_label(label) and not value) or is_about_another else ""
            self._add(label, value)

    def _read_table(self, rows: list[list[str]]) -> None:
        zone, top = self._sections[-1][1], [self._is_label(cell) for cell in rows[0]]
        is_history = zone is Zone.HISTORY or any("history" in self._kinds(cell) for cell in rows[0])
        # "Accepted" can label a date, but at the side it is more often a status.
        at_side = any(self._is_label(row[0]) and not self._kinds(row[0]) & {*STAGES} for row in rows[1:])
        if top[1:] and not is_history and (at_side or top == [True, False] or not rows[1:]):
            for label, line in ((row[0], line) for row in rows for line in row[1].split(LINE_BREAK)):
                self._add(label.rstrip(": "), line)
        elif zone in DECLARING and any(top) and len(rows) == 2 and not is_history and "\ue000" not in rows[1][0]:
            for label, value in zip(*rows, strict=True):
                self._add(label.rstrip(": "), value)
        else:
            is_history |= zone is Zone.HEADER and "date" in self._kinds(rows[0][0])
            zone = zone if zone in (Zone.STATUS, Zone.OPTIONS) else Zone.HISTORY if is_history else Zone.OPTIONS
            field = "status" if zone is Zone.STATUS else ""
            self.statements += (Statement(zone, " | ".join(row), field) for row in rows[1:])

    def _add(self, label: str, value: str) -> None:
        level, zone, heading = self._sections[-1]
        if heading and not self._is_label(label):
            label, value = heading, f"{label}: {value}" if label else value
        label = re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", label)
        self.names.append(label)
        kinds = self._kinds(label)
        if "state" in kinds and not self._in_prose and not ("date" in kinds and value[:1].isdigit()):
            kinds = {"status"}
        if "date" in kinds and len(value) > 30 and not self._vocabulary.date.search(value[:40]):
            kinds = {"prose"}  # "Decided: we use queues"
        if kinds & {"decision", "accepted"} and zone is Zone.HEADER and self._is_dated_ending(value):
            label, kinds = "", set()  # "Decision: ~~We use queues.~~ Superseded 2024-03-11"
        # In a status, "Accepted: 2024-03-11" is more than a date.
        field = next((one for one in FIELDS if one in kinds and not (zone is Zone.STATUS and kinds & {*STAGES})), "")
        if field == "status" and zone not in (Zone.STATUS, Zone.OPTIONS):
            # Among the prose, a second status is that of an option or a task.
            is_own = not self._in_prose or (zone is not Zone.DETAIL and not self.values("status"))
            zone = Zone.STATUS if is_own else Zone.OPTIONS
        elif zone in DECLARING and not field and ("rejected" in kinds or self._vocabulary.mentions(label, "options")):
            zone = Zone.OPTIONS
        elif zone in DECLARING and not field and kinds & {"decision", "prose"}:
            zone, self._in_prose = Zone.SUMMARY, True
        elif not level and not field and len(self.statements) > 40:
            zone = Zone.DETAIL  # Without headings, the header would never end.
        elif zone is Zone.SUMMARY and not self._quoted and self._is_label(label):
            zone = Zone.LINKS
        field = field if zone in DECLARING else ""
        text = " ".join((value if field or not label else f"{label}: {value}").replace(BOLD_END, "").split())
        field = field or ("status" if zone is Zone.STATUS else "")
        if value.strip():
            self.statements.append(Statement(zone, text, field, self._quoted))

    def _is_label(self, text: str) -> bool:
        """Whether it names a field or a link, as "Date", "Supersedes" and "Partly replaced by" do."""
        if not text or len(text) > 40 or re.search("[\\d\ue000]", text):
            return False
        *_, verb, last = map(self._kinds, ["", "", *key_of(text).split()])
        is_passive = "by" in last and verb & {"amended", *ENDED}
        return bool(is_passive or self._kinds(text).intersection((*FIELDS, *LINK_KINDS, "state", "related")))

    def _begins_a_field(self, gap: re.Match[str]) -> bool:
        """In "durch ADR 7 ersetzt: ..." the word before the colon ends a phrase, and is no label."""
        ends_a_phrase = not gap[0].strip(" ") and key_of(gap[1]) in self._vocabulary.endings
        return self._is_label(gap[1]) and not ends_a_phrase

    def _is_dated_ending(self, text: str) -> bool:
        word, _, rest = text.strip().partition(" ")
        return "superseded" in self._kinds(word) and bool(self._vocabulary.date.match(rest))

    def _opens_a_statement(self, line: str) -> bool:
        opening = key_of(line[:60]).split()
        kinds = (self._vocabulary.phrases.get(" ".join(opening[:size]), set()) for size in range(1, 6))
        is_verb = any(known.intersection((*STAGES, *LINK_KINDS, "related", "partly")) for known in kinds)
        goes_on = line[:1].islower() or line[:1] in "\ue000("
        return bool(_labelled(line)[0] or re.match(r"\d{4}-\d\d-\d\d\W+[A-Z]", line)) or (is_verb and not goes_on)


def _labelled(text: str) -> tuple[str, str]:
    """The label and the value of `Label: value`. "ADR 3: ..." begins with a reference, and has none."""
    label, value = _LABELLED.findall(text)[0]
    return label, value
