"""`included/NAME.md`: the pinned copy of another journal.

It is one file, so that an update replaces it whole or not at all. Each entry's file stands in it under a heading,
indented, so that a diff reads like one of the files themselves, and a web page shows them as plain text.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.errors import UnreadableError
from arx_engine.problem import INCLUDED_PATH, UNREADABLE, Problem
from arx_engine.record import Record
from arx_engine.storage import disk, entry_file, front_matter
from arx_engine.storage.folder import Folder
from arx_engine.text.clean import one_line
from arx_engine.text.encoding import decode, readable_name

NAME = r"[a-z0-9][a-z0-9_-]{0,39}"

_INDENT = "    "
_NOTICE = "`arx include` wrote this copy of another journal. To change an entry, change it there."
_CONFLICT_MARKER = r"(?m)^(?:<{7}|={7}|>{7}|\|{7}).*\n"
_PART = rf"(?m)^# +({NAME}(?:/{NAME})*+) *$"

Parts = Mapping[str, Sequence[Record]]
"""The entries of the source under "", and those of each journal that it includes under that one's name."""


class Pin(NamedTuple):
    source: str = ""
    """A git URL, or a folder."""
    ref: str = ""
    commit: str = ""
    """The one that was copied, if it came through git."""


class Included(NamedTuple):
    pin: Pin
    parts: Parts
    problems: Sequence[Problem] = ()

    def records(self, name: str) -> Iterator[tuple[str, Record]]:
        """Yield each entry with the name of its journal, given that of the copy."""
        for part, records in self.parts.items():
            yield from ((f"{name}/{part}".rstrip("/"), record) for record in records)


def name_of(file: str) -> str | None:
    """Return the name under which a file in `included/` is included, if it is such a copy."""
    found = re.fullmatch(rf"({NAME})\.md", file)
    return found[1] if found else None


def render(pin: Pin, parts: Parts) -> bytes:
    lines = []
    for part, records in sorted(parts.items()):
        lines += [f"# {part}", ""] if part else []
        for record in sorted(records, key=lambda record: (record.moment, record.id)):
            file = entry_file.render(record).split("\n")
            lines += [f"## {entry_file.scalar(one_line(record.id))}", "", *(line and _INDENT + line for line in file)]
    text = "\n".join(lines)
    facts = pin._asdict() | {"checksum": _checksum(_sections(text))}
    head = "".join(f"{key}: {entry_file.scalar(value)}\n" for key, value in facts.items() if value)
    return f"---\n{head}---\n\n{_NOTICE}\n\n{text}".rstrip("\n").encode() + b"\n"


def read_all(folder: Folder) -> dict[str, Included]:
    """Read each file in `included/`, by its name. Trouble is reported, not raised."""
    try:
        disk.refuse_link(folder.included)
        files = sorted(filterfalse(entry_file.is_ignored, os.listdir(folder.included)))
    except FileNotFoundError:
        return {}
    except OSError as error:
        return {"": _unread("", error)}
    return {file: _read(folder.included / file) for file in files}


def _read(path: Path) -> Included:
    try:
        return read_bytes(disk.read_file(path, limits.INCLUDED_BYTES)[0], path.name)
    except OSError as error:
        return _unread(path.name, error)


def _unread(file: str, error: OSError) -> Included:
    return Included(Pin(), {}, [_problem(file, f"not read: {disk.cause(error)}")])


def read_bytes(data: bytes, file: str) -> Included:
    if not name_of(file):
        message = "not read: arx gives no copy such a name"
        return Included(Pin(), {}, [_problem(file, message)._replace(fix="rename it, or move it out of included/")])
    pin = Pin()
    parts: dict[str, list[Record]] = {}
    try:
        # Where two branches have updated it, its source can still be read, and a third update settles it.
        whole, markers = re.subn(_CONFLICT_MARKER, "", decode(data))
        pairs, text, _ = front_matter.split(whole)
        facts = {pair.key: pair.value for pair in pairs if isinstance(pair.value, str)}
        pin = Pin(*(facts.get(key, "") for key in Pin._fields))
        sections = list(_sections(text))
        for part, entry in sections:
            parts.setdefault(part, []).append(entry_file.parse(entry, "")[0])
    except UnreadableError as error:
        return Included(pin, parts, [_problem(file, f"not read: {error}")])
    is_intact = not markers and facts.get("checksum") == _checksum(sections)
    return Included(pin, parts, [] if is_intact else [_problem(file, "it was edited, or merged with another copy")])


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name of the part and the text of each entry."""
    pieces = re.split(_PART, text.replace("\r\n", "\n"))
    for part, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        for entry in re.split(r"(?m)^## .*", piece)[1:]:
            yield part, re.sub(rf"(?m)^{_INDENT}", "", entry).strip("\n") + "\n"


def _checksum(sections: Iterable[tuple[str, str]]) -> str:
    """Leave out white space, which git and formatters may change."""
    words = " ".join(f"{part} {' '.join(text.split())}" for part, text in sections)
    return sha256(words.encode(errors="replace")).hexdigest()[:16]


def _problem(file: str, message: str) -> Problem:
    fix = "restore it with git, or with `arx include --update`"
    return Problem("error", UNREADABLE, f"{INCLUDED_PATH}/{readable_name(file)}", message, fix=fix)
