"""A record's text as a list of statements, whatever its format and layout.

Keys, `Label: value` lines, table rows and labelled sections all come out alike. Each statement has a zone, which says
how much it counts. This is only for reading a record: its body is stored as it was written.
"""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from arx_engine.adr.vocabulary import ENDED, FIELDS, LINK_KINDS, LINK_VERBS, SECTIONS, STAGES, Kinds, Vocabulary, key_of
from arx_engine.errors import UnreadableError
from arx_engine.storage import safe_yaml
from arx_engine.text.clean import without_data_uris

# `words` leaves these private characters where markup matters. A record's own are removed first.
LINK_START, LINK_TARGET, LINK_END, LINE_BREAK, BOLD_END = _MARKS = "\ue000\ue001\ue002\ue003\ue004"
_IN_LINK = f"([^{LINK_START}-{LINK_END}]*)"
LINK = re.compile(f"{LINK_START}{_IN_LINK}{LINK_TARGET}{_IN_LINK}{LINK_END}")
"""Finds a link's label and its target."""
DIGIT_OR_LINK = re.compile(rf"[\d{LINK_START}]")

BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")

_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_INLINE_MARKUP = re.compile(r"[\\`*_~\[<&\r\0]|\n[ \t]| \n")
_INLINE_SIGNS = {"softbreak": "\n", "hardbreak": LINE_BREAK, "strong_close": BOLD_END}
_REWRITES = tomllib.loads(Path(__file__).with_name("formats.toml").read_text(encoding="utf-8"))
# Typographic hyphens, spaces and colons, and what cannot be seen.
_PLAINER = dict(zip("\u2010\u2011\u2212\xa0\u202f\uff1a", "---  :", strict=True))
_PLAINER |= dict.fromkeys(f"\u200b\ufe0f{_MARKS}", "")
_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+)[ \t]*\n((?=.{0,500}?\w *[:=]).*?)\n(?:\1|\.\.\.)[ \t]*(?=\n|$)")
_RST_HEADING = r"(?m)^([-=~^*#+\"']{3,} *\n)?([^\w\n]*\w.*)\n([-=~^*#+\"'])\3{2,} *$"
_BADGE = r"(?i)/badge/(?:adr|status|state|decision)(?:[_ ]status)?[-/]((?:[^-/?]|--)+)|label=status&message=([^&]+)"

# What stands between two headings, if it reads the same on its own: it has no code block, heading or link definition.
_SECTION_TEXT = re.compile(r"(?m)^(#{1,6} [^|\n]*\n)((?:(?!#{1,6} ).*\n?)+)")
_NOT_SELF_CONTAINED = re.compile(r"```|~~~|\]:|\r|#(?<![^\s>]#)#*(?!\S)|\n[ \t>]*(?:-+|=+)[ \t]*(?:\n|\Z)")
_CODE_BLOCK = re.compile(r"(?m)^(`{3,}+)[^`\n]*$(?:\n(?! {0,3}\1`*[ \t]*$).*)*+(?:\n.*)?")
_SET_ASIDE = f"{LINK_END}{LINK_START}"  # stands in for such a text, with its number

_LABEL = r"[^\W\d_](?:[^\W\d]|[ ()（）/&'’-]){0,30}?"
_LABELLED = re.compile(rf"[^\w{LINK_START}\[{{<“\"`]*({_LABEL})[\s*]*:(?!//)[\s*]*")
_BOLD_LABEL = re.compile(rf"(?m)^([^\w\n]{{0,9}}{_LABEL})[.。]?{BOLD_END}(?!\s*:)")
_NEXT_FIELD = re.compile(rf"(?:\s[|·•—–/-]|[|｜　.;,]|(?<=\d))\s*(?=({_LABEL}) ?:)")
_WORD_GAP = re.compile(r"[-_]|(?<=[a-z])(?=[A-Z])")  # in "superseded_by" and "supersededBy"
_CAMEL_CASE = re.compile(r"[A-Z](?<=[a-z].)")
_DATED_LINE = re.compile(r"\d{4}-\d\d-\d\d\W+[A-Z]")
_NAMES_A_RECORD = re.compile(rf"(?i){LINK_START}|\badr\W{{0,2}}\d|^\W*(?:0\d|[a-z]+-\d)")


# Each format as plain Markdown


def with_plain_headings(text: str, suffix: str) -> tuple[dict[str, Any], str]:
    """Return the keys of the front matter, and the rest, line for line, with Markdown's headings and no comments."""
    # Nothing that is looked for is this far into a line, and parsing such a line can take minutes.
    text = "\n".join([line[:3000] for line in without_data_uris(text).split("\n")])
    for character, plainer in _PLAINER.items():
        text = text.replace(character, plainer)
    text = re.sub(r"(?s)<(?<!`<)!--(?:(?!<!--).)*?-->", _blank_lines, text)
    keys: dict[str, Any] = {}
    if found := _FRONT_MATTER.match(text):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            keys = tomllib.loads(found[2]) if found[1] == "+++" else _yaml_keys(found[2])
        text = _blank_lines(found) + text[found.end() :]
    if suffix == "rst":
        text = _with_rst_headings(text)
    elif suffix == "adoc":
        text = re.sub(r"(?m)^={1,6}(?= )", lambda signs: "#" * len(signs[0]), text)
    return keys, text


def _blank_lines(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _with_rst_headings(text: str) -> str:
    levels: dict[str, int] = {}  # Each style of underline is one level below the last new one.

    def heading(found: re.Match[str]) -> str:
        overline = "\n" if found[1] else ""
        level = levels.setdefault(overline + found[3], len(levels) + 1)
        return f"{overline}{'#' * min(level, 6)} {found[2].strip()}\n"

    return re.sub(_RST_HEADING, heading, text)


def _yaml_keys(text: str) -> dict[str, Any]:
    """Read front matter key by key, since a line such as `status: superseded by [a](b)` is seldom valid YAML."""
    # A heading that strayed into the front matter is a comment to YAML, and may be the only title.
    keys: dict[str, Any] = {"title": re.findall(r"^\s*# (.+)\n\n", text)}
    for block in re.split(r"\n(?=[^\s#-])", text):
        found = re.match(r"(?s)\s*[\"']?([\w -]{1,40}?)[\"']?[ \t]*:(.*)", block)
        if not found:
            continue
        key, value = found.groups()
        keys[key] = uncommented = re.sub(r"(?m)(?:^|[ \t])#(?: .*|\w*\|.*)?$", "", value).strip()
        is_plain = "\n" not in value.rstrip() and uncommented[:1].isalnum()
        if not is_plain and not uncommented.startswith(("{", "[[")):
            with suppress(UnreadableError, TypeError, KeyError):
                keys[key] = safe_yaml.load(f"key: {value}")["key"]
    return keys


def as_markdown(text: str, suffix: str = "") -> str:
    """Apply the rewrites of `formats.toml`."""
    for pattern, replacement, *marks in (*_REWRITES.get(suffix, ()), *_REWRITES["all"]):
        if not marks or any(mark in text for mark in marks):
            text = re.sub(f"(?mi){pattern}", replacement, text)
    return text


def _without_code(markdown: str) -> str:
    """Put a rule in place of each code block, unless some are nested, so that only the parser can tell their ends."""
    stripped = _CODE_BLOCK.sub("***", markdown) if "```" in markdown else markdown
    return markdown if "```" in stripped or "~~~" in stripped or "\r" in markdown else stripped


# Markdown as the words that a reader sees


def words(markdown: str, references: dict[str, Any] | None = None) -> str:
    """Render inline Markdown as text with marks. What is struck through no longer holds, and is left out."""
    markdown = markdown[:3000]
    if not _INLINE_MARKUP.search(markdown):
        return markdown
    parts: list[str] = []
    opened: list[tuple[int, Token]] = []
    for token in _INLINE.parseInline(markdown, references)[0].children or ():
        if token.type in ("link_open", "s_open"):
            opened.append((len(parts), token))
        elif token.type in ("link_close", "s_close") and opened:
            start, opening = opened.pop()
            parts[start:] = [_link("".join(parts[start:]), opening)] if token.type == "link_close" else []
        elif token.type == "image" and (badge := re.search(_BADGE, unquote(str(token.attrs["src"])))):
            parts.append(f" Status: {badge[1] or badge[2]} ".replace("--", "-").replace("_", " "))
        elif token.type == "code_inline" and " " in token.content:
            parts.append(f"`{token.content}`")  # A phrase is being quoted, while a word is only being set off.
        else:
            parts.append(_INLINE_SIGNS.get(token.type, token.content))
    return "".join(parts)


def _link(text: str, opening: Token) -> str:
    label = plain(text)
    if label.startswith("Status: "):
        return label  # A badge is often a link to the index, which says nothing.
    target = unquote(str(opening.attrs.get("href", "")))
    return f"{LINK_START}{label}{LINK_TARGET}{target}{LINK_END}"


def plain(text: str) -> str:
    """Put what `words` returned on one line, without marks, and with each link as its label."""
    if LINK_START in text:
        text = LINK.sub(r"\1", text)
    text = text.replace(LINE_BREAK, " ").replace(BOLD_END, "").replace("`", "")
    return " ".join(text.split())


# The statements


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


class _Section(NamedTuple):
    level: int
    zone: Zone
    label: str = ""  # of all that stands in it, as below "## Date"


class Outline:
    def __init__(self, text: str, suffix: str, vocabulary: Vocabulary, *, title_first: bool, skim: bool) -> None:
        """Read a text. With `title_first`, its first heading is its title, whatever that says.

        With `skim`, prose that can give no status, date or link is left out, since parsing it is most of the work.
        """
        self.titles: list[str] = []
        """Whatever could be the title, the likeliest first."""
        self.names: list[str] = []
        """The other headings, and the labels."""
        self.statements: list[Statement] = []

        self._vocabulary = vocabulary
        self._is_a = vocabulary.is_a
        self._title_first = title_first
        self._references: dict[str, Any] = {}  # the parser's, for links such as `[ADR 3][3]`
        self._sections = [_Section(0, Zone.HEADER)]  # those that are open, the innermost last
        self._in_prose = False
        self._quoted = False
        self._leads = [""]  # for each open list, what applies to every item, such as "Supersedes:"
        self._last = ""  # the last statement
        self._waiting = ""  # a label whose value is the next paragraph
        self._aside: dict[str, str] = {}  # the texts of sections, by what stands in for them
        self._skipped: list[tuple[_Section, str]] = []

        keys, rest = with_plain_headings(text, suffix)
        self._read_key("", keys)
        markdown = as_markdown(rest, suffix)
        if skim:
            markdown = _SECTION_TEXT.sub(self._set_aside, _without_code(markdown))
        tokens = BLOCKS.parse(markdown, self._references)
        # A record may be called "Metadata", but then that is its first and only main heading, and no key is its title.
        levels = [token.tag for token in tokens if token.type == "heading_open"]
        if levels[:1] == ["h1"] and levels.count("h1") == 1 and not self.values("title"):
            self._title_first = True
        self._read_blocks(tokens)
        self.titles[1:1] = self.values("title")

    def read_skipped(self) -> None:
        """Add the statements and names of the prose that skimming left out."""
        while self._skipped:
            section, text = self._skipped.pop()
            self._sections = [section]
            self._last = self._waiting = ""
            self._read_blocks(BLOCKS.parse(text))

    def values(self, field: str) -> list[str]:
        return [statement.text for statement in self.statements if statement.field == field]

    def _words(self, markdown: str) -> str:
        return words(markdown, self._references)

    def _set_aside(self, section: re.Match[str]) -> str:
        heading, text = section.groups()
        if len(text) < 100 or _NOT_SELF_CONTAINED.search(text):
            return section[0]
        stand_in = f"{_SET_ASIDE}{len(self._aside)}"
        self._aside[stand_in] = text
        return f"{heading}{stand_in}\n"

    def _read_section(self, text: str) -> None:
        section = self._sections[-1]
        if self._may_matter(text, section):
            self._read_blocks(BLOCKS.parse(text))
        else:
            self._skipped.append((section, text))

    def _may_matter(self, text: str, section: _Section) -> bool:
        """Tell from its words alone whether a section could give the record a status, a date or a link."""
        if section.label or section.zone not in PROSE:
            return section.zone is not Zone.OPTIONS
        kinds = self._vocabulary.kinds_within(_CAMEL_CASE.sub(r" \g<0>", text) if ":" in text or "|" in text else text)
        if section.zone is Zone.SUMMARY and ("status" in kinds or "badge" in text):
            return True
        is_history_table = "history" in kinds and "|" in text
        return is_history_table or bool(kinds.intersection(LINK_VERBS) and re.search(r"[\d\[<]", text))

    def _read_key(self, key: str, value: Any) -> None:
        if isinstance(value, list):
            for item in value:
                self._read_key(key, item)
        elif isinstance(value, dict) and "target" in value:
            self._read_key(str(value.get("kind") or value.get("type") or key), value["target"])
        elif isinstance(value, dict):
            if not key or self._is_a(key, "header", "links", "record"):
                for inner in value:
                    self._read_key(inner, value[inner])
        elif str(value).lower() == "true" and key in ENDED:
            self._add("status", key)
        else:
            self._add(key, words(as_markdown(str(value))))
        self._in_prose = False

    def _read_blocks(self, tokens: Sequence[Token]) -> None:
        rows: list[list[str]] = []
        for previous, token in pairwise([*tokens[:1], *tokens]):
            match token.type:
                case "inline" if previous.type == "heading_open":
                    self._read_heading(token.content, int(previous.tag[1]))
                case "inline" if previous.type in ("th_open", "td_open"):
                    rows[-1].append(self._words(token.content).replace(BOLD_END, "").strip())
                case "inline" if token.content in self._aside:
                    self._read_section(self._aside[token.content])
                case "inline":
                    self._read_paragraph(self._words(token.content))
                case "tr_open":
                    rows.append([])
                case "table_close":
                    self._read_table(rows)
                    rows = []
                case "blockquote_open" | "blockquote_close":
                    self._quoted = token.nesting > 0
                    self._waiting = self._last if self._last.endswith(":") else ""
                case "bullet_list_open" | "ordered_list_open":
                    has_lead = len(self._leads) > 1 or self._last.endswith(":")
                    self._leads.append(self._last[-300:] if has_lead else "")
                case "bullet_list_close" | "ordered_list_close":
                    self._leads.pop()
                    self._last = ""
                case "list_item_open" | "list_item_close":
                    self._waiting = ""

    def _read_heading(self, markdown: str, level: int) -> None:
        text = self._words(markdown.replace("~~", "")).replace(BOLD_END, "").strip()
        label = labelled(text)[0]
        kinds = Kinds() if text[:1] in "[{<" else self._vocabulary.kinds(plain(text))
        # "Date: 2024-03-11" is a field; at the top of a section, "Decided: Use queues" is a title.
        is_verdict = self._title_first and self._is_a(label, *STAGES)
        is_field = self._is_a(label, "status", "date") and not is_verdict
        states_a_link = not label and _NAMES_A_RECORD.search(text) and self._opens_a_statement(text)
        states_an_end = kinds & {"superseded", "deprecated"} and not self._in_prose
        is_notice = bool(states_a_link or states_an_end)
        is_title = not is_field and self._is_title(level, kinds, is_notice)

        self._sections = [section for section in self._sections if section.level < level]
        self._last = self._waiting = ""
        parent = self._sections[-1].zone
        is_step = parent is Zone.STATUS and self._opens_a_statement(text)
        if is_title:
            title, _, rest = text.partition("\n")
            self.titles.append(title)
            self._read_paragraph(rest)
        elif is_step or (parent in DECLARING and (is_field or is_notice or "\n" in text)):
            # A rule right below `Status: accepted` makes a heading of it, and of the lines above it.
            self._sections.append(_Section(level, Zone.HEADER if is_field or "\n" in text else Zone.STATUS))
            self._read_paragraph(self._words(markdown))
        else:
            self.names.append(plain(text))
            zone = self._zone_below(text, kinds, parent)
            self._in_prose |= zone in PROSE
            is_label = self._is_label(text) and "related" not in kinds
            self._sections.append(_Section(level, zone, text if is_label else ""))

    def _is_title(self, level: int, kinds: Kinds, is_notice: bool) -> bool:
        if len(self._sections) > 1 or kinds & {"status", "title"}:
            return False
        if self._title_first and not self.titles:
            return True
        if is_notice or kinds.intersection((*SECTIONS, *STAGES, *LINK_KINDS)):
            return False
        # Below "# ADR 4", or with no main heading, a lesser one is the title.
        return level == 1 or all(key_of(title) in ("adr", "decision", "") for title in self.titles)

    def _zone_below(self, heading: str, kinds: Kinds, parent: Zone) -> Zone:
        if parent is Zone.OPTIONS or self._vocabulary.mentions(heading, "options") or _NAMES_A_RECORD.search(heading):
            return Zone.OPTIONS
        if parent is Zone.DETAIL:
            return Zone.DETAIL
        # Once the prose has begun, "State" is as likely to be a program's.
        if "status" in kinds or ("state" in kinds and "prose" not in kinds and not self._in_prose):
            return Zone.STATUS
        if "history" in kinds:
            return Zone.HISTORY
        # Among the prose, "Colours (decided 2024-03-11)" is a topic, and no date field in two languages.
        is_field = self._is_a(heading.partition("(")[0] if self._in_prose else heading, "date", "title")
        if is_field or ("header" in kinds and not self._in_prose):
            return Zone.HEADER
        if "links" in kinds or self._is_label(heading):
            return Zone.LINKS if self._in_prose or "links" in kinds else Zone.HEADER
        return Zone.SUMMARY if kinds & {"decision", "prose"} else Zone.DETAIL

    def _read_paragraph(self, text: str) -> None:
        for part in self._split_paragraph(text):
            before = self._waiting or self._leads[-1]
            # A field that was left empty does not take in the next one.
            was_left_empty = self._waiting.endswith(":") and self._is_label(labelled(part)[0])
            stands_alone = not before or was_left_empty or self._is_a(before, "header")
            self._last = part if stands_alone else f"{before} {part}".strip()
            label, value = labelled(self._last)
            is_about_another = len(self._leads) > 1 and _NAMES_A_RECORD.match(part)
            goes_on = is_about_another or (not value and self._is_label(label))
            self._waiting = self._last[-300:] if goes_on else ""
            self._add(label, value)

    def _split_paragraph(self, text: str) -> list[str]:
        """Join the lines of a paragraph into one statement, until a label, a status or a link begins another."""
        if BOLD_END in text:
            for bold in _BOLD_LABEL.finditer(text):
                if self._is_a(bold[1], *SECTIONS) and not self._is_a(bold[1], *STAGES):
                    text = text.replace(bold[0], f"{bold[1]}:")
            text = text.replace(BOLD_END, "")
        if ":" in text:
            text = _NEXT_FIELD.sub(self._break_before_field, text.replace("\n:", ":"))
        text, *lines = text.split("\n")
        for line in lines:
            text += (LINE_BREAK if self._opens_a_statement(line) else " ") + line
        return [part for part in map(str.strip, text.split(LINE_BREAK)) if part]

    def _break_before_field(self, gap: re.Match[str]) -> str:
        # In "durch ADR 7 ersetzt: ..." the word before the colon ends a phrase, and is no label.
        ends_a_phrase = not gap[0].strip(" ") and key_of(gap[1]) in self._vocabulary.endings
        is_in_code = re.search(r"\{[^{}]*$", gap.string[max(gap.start() - 200, 0) : gap.start()])
        return LINE_BREAK if self._is_label(gap[1]) and not (ends_a_phrase or is_in_code) else gap[0]

    def _read_table(self, rows: list[list[str]]) -> None:
        zone = self._sections[-1].zone
        top, *body = rows
        labels_on_top = [self._is_label(cell) for cell in top]
        # "Accepted" can label a date, but at the side it is more often a status.
        has_labels_at_side = any(self._is_label(row[0]) and not self._is_a(row[0], *STAGES) for row in body)
        is_history = zone is Zone.HISTORY or any(self._is_a(cell, "history") for cell in top)
        has_a_field_a_row = len(top) > 1 and (has_labels_at_side or labels_on_top == [True, False] or not body)
        has_a_field_a_column = any(labels_on_top) and len(body) == 1 and LINK_START not in body[0][0]
        if has_a_field_a_row and not is_history:
            for label, value, *_ in rows:
                for line in value.split(LINE_BREAK):
                    self._add(label.rstrip(": "), line)
        elif has_a_field_a_column and zone in DECLARING and not is_history:
            for label, value in zip(top, body[0], strict=True):
                self._add(label.rstrip(": "), value)
        else:
            is_history |= zone is Zone.HEADER and self._is_a(top[0], "date")
            if zone not in (Zone.STATUS, Zone.OPTIONS):
                zone = Zone.HISTORY if is_history else Zone.OPTIONS
            field = "status" if zone is Zone.STATUS else ""
            self.statements += (Statement(zone, " | ".join(row), field) for row in body)

    def _add(self, label: str, value: str) -> None:
        section = self._sections[-1]
        if section.label and not self._is_label(label):
            value = f"{label}: {value}" if label else value
            label = section.label
        label = _WORD_GAP.sub(" ", label)
        self.names.append(label)
        kinds = self._label_kinds(label, value)
        if section.zone is Zone.HEADER and kinds & {"decision", "accepted"} and self._is_dated_ending(value):
            # "Decision: ~~We use queues.~~ Superseded 2024-03-11"
            label, kinds = "", Kinds()
        # In a status, "Accepted: 2024-03-11" is more than a date.
        is_step = section.zone is Zone.STATUS and kinds.intersection(STAGES)
        field = next((one for one in FIELDS if one in kinds), "") if kinds and not is_step else ""
        zone = self._zone_of(label, kinds, field)
        if section.zone in DECLARING and zone is Zone.SUMMARY:
            self._in_prose = True
        if zone not in DECLARING:
            field = ""
        if value.strip():
            text = value if field or not label else f"{label}: {value}"
            text = " ".join(text.replace(BOLD_END, "").split())
            if zone is Zone.STATUS:
                field = field or "status"
            self.statements.append(Statement(zone, text, field, self._quoted))

    def _label_kinds(self, label: str, value: str) -> Kinds:
        """Look up a label, of which some mean different things before different values."""
        kinds = self._vocabulary.kinds(label)
        if "state" in kinds and not self._in_prose and not ("date" in kinds and value[:1].isdigit()):
            return Kinds({"status"})
        if "date" in kinds and len(value) > 30 and not self._vocabulary.date.search(value[:40]):
            return Kinds({"prose"})  # "Decided: we use queues"
        if "occasion" in kinds and not self._vocabulary.date.search(value):
            return Kinds()  # "When: milestone 2"
        return kinds

    def _zone_of(self, label: str, kinds: Kinds, field: str) -> Zone:
        """Return the zone of a statement, which is its section's unless its label says otherwise."""
        level, zone, _ = self._sections[-1]
        if field == "status" and zone not in (Zone.STATUS, Zone.OPTIONS):
            # Among the prose, a second status is that of an option or a task.
            is_own = not self._in_prose or (zone is not Zone.DETAIL and not self.values("status"))
            return Zone.STATUS if is_own else Zone.OPTIONS
        if zone in DECLARING and not field:
            if "rejected" in kinds or self._vocabulary.mentions(label, "options"):
                return Zone.OPTIONS
            if kinds & {"decision", "prose"}:
                return Zone.SUMMARY
            if not level and len(self.statements) > 40:
                return Zone.DETAIL  # Without headings, the header would never end.
        if zone is Zone.SUMMARY and not self._quoted and self._is_label(label):
            return Zone.LINKS
        return zone

    def _is_label(self, text: str) -> bool:
        """Tell whether a text names a field or a link, as "Date", "Supersedes" and "Partly replaced by" do."""
        if not text or len(text) > 40 or DIGIT_OR_LINK.search(text):
            return False
        if self._is_a(text, *FIELDS, *LINK_KINDS, "state", "related"):
            return True
        *_, verb, last = "", "", *key_of(text).split()
        return self._is_a(last, "by") and self._is_a(verb, "amended", *ENDED)

    def _is_dated_ending(self, text: str) -> bool:
        word, _, rest = text.strip().partition(" ")
        return self._is_a(word, "superseded") and bool(self._vocabulary.date.match(rest))

    def _opens_a_statement(self, line: str) -> bool:
        if labelled(line)[0] or _DATED_LINE.match(line):
            return True
        if line[:1].islower() or line[:1] in f"{LINK_START}(":
            return False
        opening = key_of(line[:60]).split()
        phrases = (self._vocabulary.phrases.get(" ".join(opening[:size]), ()) for size in range(1, 6))
        return not Kinds().union(*phrases).isdisjoint((*STAGES, *LINK_KINDS, "related", "partly"))


def labelled(text: str) -> tuple[str, str]:
    """Split `Label: value`. "ADR 3: ..." begins with a reference, and has no label."""
    found = _LABELLED.match(text) if ":" in text else None
    return (found[1], text[found.end() :]) if found else ("", text)
