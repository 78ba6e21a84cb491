"""The texts to import: the files of a folder, and the sections of a log such as DECISIONS.md."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.adr.outline import BLOCKS, BOLD_END, as_markdown, plain, with_plain_headings, words
from arx_engine.adr.vocabulary import SECTIONS, Vocabulary, key_of
from arx_engine.code.roles import is_instruction_file
from arx_engine.secrets import secrets_in, without_secrets
from arx_engine.storage import disk
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decoded, readable_name
from arx_engine.text.sources import (
    EXTENSIONS,
    Number,
    bare_path,
    heading_anchor,
    heading_number,
    record_number,
    source_file,
)

# What shows that a heading begins a record: "3." or a field right below it; a date; "D-7".
_NUMBERED, _DATED, _NAMED = 1, 2, 3


@dataclass
class Source:
    path: Path
    name: str  # as an entry's `source` gives it
    inner: str  # its path from the imported folder
    text: str
    groups: tuple[str, ...] = ()  # in a log, the headings above its own
    listed_status: str = ""  # in a log, what its table of contents says
    secrets: tuple[str, ...] = ()  # the kinds of credential that were taken out of the file
    doubt: str | None = None  # the end of a sentence, if its encoding was guessed

    @property
    def suffix(self) -> str:
        return self.path.suffix[1:].lower().replace("asciidoc", "adoc")

    @cached_property
    def in_log(self) -> bool:
        return self.name != source_file(self.name)

    @cached_property
    def number(self) -> Number | None:
        return record_number(self.name, self.text)

    @cached_property
    def page(self) -> str:
        """The name of its file, or the anchor of its heading."""
        return self.name.rpartition("#")[2] if self.in_log else bare_path(self.inner).rpartition("/")[2]


class Skipped(NamedTuple):
    source: str
    reason: str
    id: str | None = None
    """The entry that already stands for it."""


class _Heading(NamedTuple):
    text: str
    level: int
    line: int
    mark: int
    number: Number | None
    is_part: bool  # whether it names a part of a record, as "Context" does
    has_text: bool


def source_name(root: Path, path: Path) -> str:
    """Name a path in the same way on every system, wherever the project was cloned."""
    shown = path.relative_to(root) if path.is_relative_to(root) else path
    return unicodedata.normalize("NFC", readable_name(shown.as_posix()))


def _source(path: Path, name: str, inner: str, data: bytes) -> Source:
    """Read a file as an import does, without its credentials."""
    reading = decoded(data)
    # Windows-1252 is what nearly every file that is not Unicode is, and a note for each would go unread.
    text, doubt = tidy_body(reading.text), None if reading.encoding == "Windows-1252" else reading.doubt
    kinds = tuple(dict.fromkeys(secret.kind for secret in secrets_in(text)))
    return Source(path, name, inner, without_secrets(text) if kinds else text, secrets=kinds, doubt=doubt)


def sources(root: Path, start: Path, is_private: Callable[[Path], bool]) -> Iterator[Source | Skipped]:
    """Yield every file at or below `start`, and every folder that is not entered. Both paths must be resolved."""
    pending, folder = [start], start if start.is_dir() else start.parent
    while pending:
        path = pending.pop()
        name = source_name(root, path)
        try:
            disk.refuse_link(path)
            if path != start and (path.name.startswith(".") or path.name == "node_modules"):
                yield Skipped(name, "it is hidden, or belongs to a tool")
            elif is_private(path):
                yield Skipped(name, "git ignores it; name it to import it")
            elif path.is_dir():
                pending += sorted(path.iterdir(), key=lambda child: child.name, reverse=True)
            elif is_instruction_file(name):
                yield Skipped(name, "instruction files are not imported; `arx suggest` offers their rulings one by one")
            elif path.suffix[1:].lower() not in EXTENSIONS:
                yield Skipped(name, "it is not Markdown, reStructuredText, AsciiDoc or plain text")
            else:
                file = _source(path, name, source_name(folder, path), disk.read_file(path, limits.ENTRY_BYTES)[0])
                trouble = "it is not text" if "\0" in file.text else "" if file.text else "it is empty"
                yield Skipped(name, trouble) if trouble else file
        except OSError as error:
            is_large = isinstance(error, disk.TooLargeError)
            yield Skipped(name, "it is over the limit of 4 MiB" if is_large else disk.cause(error))


def is_changelog(file: Source, vocabulary: Vocabulary) -> bool:
    """Tell whether a file's name or its first line calls it one. A record about the changelog has a number."""
    names = vocabulary.subject(file.page), file.text.partition("\n")[0]
    is_numbered = re.match(r"(?i)(?:adr)?[\W_]*\d", file.page)
    is_log = file.in_log or "log" in vocabulary.kinds(file.page)
    return any("changelog" in vocabulary.kinds(name) for name in names) and not (is_numbered or is_log)


def sections(file: Source, vocabulary: Vocabulary, *, expected: bool) -> list[Source]:
    """Return the records in a log, and none for any other file. A file that was named alone is `expected` to be one."""
    named_log = vocabulary.mentions(file.page, "log") and not vocabulary.mentions(file.page, "guide")
    is_one_file = record_number(file.name, "") or (re.match(r"\d{4}", file.page) and not named_log)
    if is_one_file or is_changelog(file, vocabulary):
        return []
    headings, lines = list(_headings(file, vocabulary)), file.text.split("\n")
    found: list[tuple[int, Source]] = []
    above: list[_Heading] = []
    anchors: Counter[str] = Counter()
    parts, end, listed = 0, 0, {}
    for at, heading in enumerate(headings):
        anchor = heading_anchor(heading.text)
        anchors[anchor] += 1
        if heading.line < end:
            continue
        above = [one for one in above if one.level < heading.level]
        below = list(takewhile(partial(_belongs, heading), headings[at + 1 : at + 500]))
        if not _is_record(heading, above, below, vocabulary):
            above.append(heading)
            parts += "decision" in vocabulary.kinds(heading.text)
            continue
        if not found:
            listed = _listed_statuses(lines[: heading.line], vocabulary)
        end = next((one.line for one in headings[at + 1 + len(below) :][:1]), len(lines))
        own = lines[heading.line : end]
        # A rule or an anchor before the next heading comes and goes with that one.
        while re.fullmatch(r"[-=*_~ ]*|<a [^<>]*>(?:</a>)?|<!--.*-->|\[\[.*\]\]", own[-1]):
            own.pop()
        anchor = f"#{anchor}-{anchors[anchor] - 1}".removesuffix("-0")
        groups = tuple(one.text for one in above if one.level > 1)
        id = re.match(r"\W*(\D{0,20}(\d+))", heading.text) if heading.mark == _NAMED else None
        status = listed.get(id[1]) or listed.get(id[2], "") if id else ""
        source = Source(file.path, file.name + anchor, file.inner + anchor, "\n".join(own), groups, status)
        is_change = heading.mark == _DATED and any("history" in vocabulary.kinds(group) for group in groups)
        found.append((_NUMBERED if is_change else heading.mark, source))
    has_ids = sum(mark == _NAMED for mark, _ in found) > 1
    is_one_record = parts > 1 or (record_number("", file.text) and not has_ids)
    is_log = vocabulary.is_a(file.page, "log") or (not is_one_record and (expected or named_log or has_ids))
    # Beside ids, "1. Purpose" is a chapter, and a date below "Changelog" is a change to the log.
    return [source for mark, source in found if is_log and (mark > _NUMBERED or not has_ids)]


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


def _headings(file: Source, vocabulary: Vocabulary) -> Iterator[_Heading]:
    tokens = BLOCKS.parse(with_plain_headings(file.text, file.suffix)[1])
    for at, token in enumerate(tokens):
        # A rule right below a paragraph makes a heading of it, which its writer did not mean.
        if token.type != "heading_open" or token.level or not token.map:
            continue
        if token.markup == "-" and re.search(r"\n|\*\*|\.$", tokens[at + 1].content):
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
        mark = _NAMED if is_named else _DATED if is_dated else _NUMBERED if is_numbered and token.tag != "h1" else 0
        yield _Heading(text, int(token.tag[1]), token.map[0], 0 if is_part else mark, number, is_part, bool(first))


def _belongs(top: _Heading, heading: _Heading) -> bool:
    """Tell whether a heading stands within the section of `top`."""
    # People are careless with levels: the next id ends a record, and a "Context" at its own level does not.
    one, other = (top.number, heading.number) if top.mark == heading.mark == _NAMED else (None, None)
    if one and other and one.series == other.series and one.value != other.value:
        return False
    return heading.level > top.level or (heading.is_part and heading.level == top.level and not top.has_text)


def _is_record(heading: _Heading, above: list[_Heading], below: list[_Heading], vocabulary: Vocabulary) -> bool:
    def is_day(one: _Heading) -> bool:
        return one.mark == _DATED and not key_of(vocabulary.date.sub("", one.text))

    # A date alone heads a day, whose own headings are the records.
    if above and is_day(above[-1]) and not heading.is_part:
        return True
    if is_day(heading) and below and not any(one.is_part and one.level == below[0].level for one in below):
        return False
    is_example = any(one.level > 1 and vocabulary.mentions(one.text, "options") for one in above)
    strongest = max((one.mark for one in below), default=0)
    if heading.mark == _NAMED:
        return strongest < _NAMED or heading.has_text or below[0].is_part
    is_group = strongest == _NAMED or (strongest >= heading.mark and not heading.has_text)
    # "1. Storage" above "Decision: ..." is a chapter.
    is_chapter = heading.mark == _NUMBERED and below and all(one.mark and ":" in one.text for one in below)
    return bool(heading.mark) and not (is_group or is_chapter or is_example)
