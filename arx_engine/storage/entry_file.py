"""One entry as a markdown file: which names are entries, and reading and writing the text."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from arx_engine import limits
from arx_engine.errors import UnreadableError
from arx_engine.fields import FRONT_MATTER, Date, Day
from arx_engine.problem import NOT_UNICODE, UNREADABLE, Problem, place_path
from arx_engine.record import Record
from arx_engine.storage import disk, front_matter
from arx_engine.storage.front_matter import Pair
from arx_engine.storage.reader import RecordReader
from arx_engine.text.encoding import decoded, readable_name

_NOT_ENTRIES = ("readme", "readme.md", "readme.txt", "thumbs.db", "desktop.ini", "4913")
_BACKUP_ENDINGS = tuple("~ # .bak .swp .swo .orig .rej .tmp .backup .old .save ___".split())
_MOST_BLOCKS = 5
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")


class FileReading(NamedTuple):
    record: Record | None
    problems: list[Problem]
    data: bytes = b""
    status: os.stat_result | None = None
    """Absent where the system would not let the file be read."""


def is_ignored(name: str) -> bool:
    """Tell whether a name is that of a dot file, a backup or a README, which is neither an entry nor a problem."""
    name = name.lower()
    return name.startswith((".", "~$")) or name.endswith(_BACKUP_ENDINGS) or name in _NOT_ENTRIES


def read(folder: str | os.PathLike[str], name: str) -> FileReading | None:
    """Read `name` in the journal folder, or return None if it has gone. Trouble is reported, not raised."""
    try:
        data, status = disk.read_file(f"{folder}{os.sep}{name}", limits.ENTRY_BYTES)
    except FileNotFoundError:
        return None
    except disk.TooLargeError:
        error = UnreadableError(limits.ENTRY_TOO_LARGE, fix="shorten it, or move it out of journal/")
    except OSError as failure:
        error = UnreadableError(disk.cause(failure), fix="put a readable file in its place, or move it out of journal/")
    else:
        return read_bytes(data, name, status)
    return FileReading(None, [_unreadable(readable_name(name), error)])


def read_bytes(data: bytes, name: str, status: os.stat_result | None = None) -> FileReading:
    name, doubt = readable_name(name), None
    try:
        if not name.lower().endswith((".md", ".markdown")):
            raise UnreadableError("its name does not end in .md", fix="rename it, or move it out of journal/")
        if len(data) > limits.ENTRY_BYTES:
            raise UnreadableError(limits.ENTRY_TOO_LARGE)
        text, _, doubt = decoded(data)
        record, problems = parse(text, name)
    except UnreadableError as error:
        problem = _unreadable(name, error)
        return FileReading(
            None, [problem._replace(message=f"{problem.message}; it {doubt}") if doubt else problem], data, status
        )
    if doubt:
        problems.append(not_unicode(place_path(name), doubt)._replace(id=record.id))
    return FileReading(record, problems, data, status)


def not_unicode(path: str, doubt: str, line: int | None = None) -> Problem:
    return Problem("warning", NOT_UNICODE, path, f"it {doubt}", line, fix="save it as UTF-8")


def _unreadable(name: str, error: UnreadableError) -> Problem:
    fix = error.fix or "correct the file, or move it out of journal/"
    return Problem("error", UNREADABLE, place_path(name), f"not read: {error}", error.line, fix=fix)


def parse(text: str, name: str) -> tuple[Record, list[Problem]]:
    pairs, body, doubts = front_matter.split(text)
    if inner := _block_beneath(pairs, body, name.rpartition(".")[0]):
        pairs, body = pairs + inner[0], inner[1]
    reader = RecordReader(pairs, name)
    for doubt in doubts:
        reader.warn(*doubt)
    return reader.read(body)


def _block_beneath(pairs: list[Pair], body: str, id: str) -> tuple[list[Pair], str] | None:
    """Find the entry's own front matter and body, where another tool has put a block or a heading above them.

    Beneath a block with the entry's id, a second one is part of the body, as in an imported record.
    `id` is the one that the file is named after, which tells its block wherever that stands.
    """
    outer_ids = _ids(pairs)
    may_be_lower = id not in outer_ids and id in body
    is_next = bool(re.match(r"\s*---", body))
    found: list[Pair] = []
    with suppress(UnreadableError):
        for _ in range(_MOST_BLOCKS if may_be_lower else is_next):
            inner, body, _doubts = front_matter.split(body)
            is_ours = any(pair.key in front_matter.KNOWN_KEYS for pair in inner)
            is_second = is_next and is_ours and outer_ids in ([], _ids(inner))
            found += inner
            if is_second or (may_be_lower and _ids(inner) == [id]):
                return found, body
            is_next = False
    return None


def _ids(pairs: list[Pair]) -> list[Any]:
    return [pair.value for pair in pairs if pair.key == "id"]


def render(record: Record) -> str:
    """Write the text of a file that reads back as `record`, here and in any YAML parser."""
    head = "\n".join(["---", *_key_lines(record), "---\n"])
    return f"{head}\n{record.body}\n" if record.body else head


def _key_lines(record: Record) -> Iterator[str]:
    own = record.front_matter()
    for key, value in own.items():
        if isinstance(value, list):
            yield _listed(key, value)
        else:
            yield f"{key}: {value if isinstance(FRONT_MATTER[key], Date | Day) else _any_value(value)}"
    for key, value in record.extra.items():
        # A value that could not be read is kept until a sound one takes its place.
        if key not in own:
            yield f"{scalar(key)}: {_any_value(value)}"


def _listed(key: str, items: Sequence[str]) -> str:
    return "\n".join([f"{key}:", *(f"  - {scalar(item)}" for item in items)])


def _any_value(value: Any) -> str:
    return scalar(value) if isinstance(value, str) else json.dumps(value)


def scalar(text: str) -> str:
    """Write a YAML value, in quotes unless every parser would read it as this text."""
    if not text.isprintable():
        return '"' + "".join(map(_escaped, text)) + '"'
    if text[:1].isalpha() and text.lower() not in _YAML_WORDS and not re.search(r": | #|[: ]$", text):
        return text
    return "'" + text.replace("'", "''") + "'"


def _escaped(character: str) -> str:
    if character in '"\\\n\t':
        return json.dumps(character)[1:-1]
    if character.isprintable():
        return character
    return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"
