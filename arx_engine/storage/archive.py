"""`archive.jsonl`: one compacted entry a line."""

import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from arx_engine import limits
from arx_engine.errors import StorageError, UnreadableError
from arx_engine.fields import FRONT_MATTER
from arx_engine.homes import Home
from arx_engine.problem import ARCHIVE_PATH, DAMAGE, Problem
from arx_engine.record import Copy, Record, merged, prevailing
from arx_engine.storage import disk, entry_file
from arx_engine.storage.folder import Folder
from arx_engine.storage.front_matter import Pair, proper_key
from arx_engine.storage.reader import RecordReader
from arx_engine.text.clean import present
from arx_engine.text.encoding import decode, decoded, well_formed

Stamp = tuple[int, int, int] | None

_CHUNK = 1 << 20
_START_BYTES = 16
_SAVED_ANEW = rb"\xff\xfe|\0*\xfe\xff|(?:\xef\xbb\xbf)?\s*(?:\[|\{\s*\n)"
_BETWEEN_RECORDS = re.compile(r"[][,\s]*")
_MOST_FALSE_STARTS = 50
_ALWAYS_KNOWN = ("scope", "supersedes", "reverses", "reversed_by", "paths", "split")
# Numbers stay as they were typed, like every value in front matter.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


class Archived(NamedTuple):
    record: Record
    raw: str | None
    json: str


class Line(NamedTuple):
    number: int
    data: bytes
    """With its line end, if it has one. Empty for a line that is over the limit."""
    entries: list[Archived]
    problems: list[Problem]


def by_line(file: BinaryIO) -> BinaryIO:
    """Return the archive with a record to a line. One that PowerShell or `jq` saved anew has to be read as a whole."""
    start = file.read(_START_BYTES)
    file.seek(0)
    if not re.match(_SAVED_ANEW, start):
        return file
    data = file.read()
    whole = decoded(data)
    return io.BytesIO(data if whole.doubt else _one_record_a_line(whole.text).encode())


def _one_record_a_line(text: str) -> str:
    """Turn a JSON array, or indented objects, into one object a line. Any other text stays as it is."""
    if not re.match(r"\s*(?:\[|\{\s*\n)", text):
        return text
    records, at = [], 0
    with suppress(ValueError, RecursionError):
        while (at := _BETWEEN_RECORDS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            value, end = _DECODER.raw_decode(text, at)
            if not isinstance(value, dict):
                return text
            records.append(re.sub(r"\n[ \t]*", "", text[at:end]) + "\n")
            at = end
        return "".join(records)
    return text


def lines(file: BinaryIO, first_number: int = 1, only: Container[int] | None = None) -> Iterator[Line]:
    """Read on from the file's position. Every whole record is found, even beside damage on its line."""
    for number, data in enumerate(iter(lambda: file.readline(limits.ARCHIVE_LINE_BYTES), b""), first_number):
        if len(data) < limits.ARCHIVE_LINE_BYTES or data.endswith(b"\n"):
            if only is None or number in only:
                yield _read_line(number, data)
            continue
        while (data := file.readline(_CHUNK)) and not data.endswith(b"\n"):
            pass
        problem = _damage(number, limits.ENTRY_TOO_LARGE)._replace(fix="shorten or remove the line")
        yield Line(number, b"", [], [problem])


def read(folder: Folder, only: Container[int] | None = None) -> Iterator[Line]:
    with disk.open_file(folder.archive) as file:
        yield from lines(by_line(file), only=only)


def _damage(number: int, cause: str) -> Problem:
    fix = "`arx doctor --fix` keeps every whole record and moves the rest to .arx/damaged/"
    return Problem("error", DAMAGE, ARCHIVE_PATH, f"not read: {cause}", number, fix=fix)


def _read_line(number: int, data: bytes) -> Line:
    reading = decoded(data)
    text = reading.text.strip("\ufeff \t\r\n")
    if text.endswith("}") and (start := text[:-1].rstrip()).endswith(","):
        text = start[:-1] + "}"  # The comma that removing the last key by hand leaves.
    line = Line(number, data, [], [])
    damage = None
    at = false_starts = 0
    while at < len(text) and false_starts < _MOST_FALSE_STARTS:
        try:
            value, end = _DECODER.raw_decode(text, at)
            # Behind a tear, an object may be only a value within the torn record.
            if not false_starts or (isinstance(value, dict) and {"id", "type", "date"} <= value.keys()):
                line.entries.append(_read_record(value, text[at:end], line))
            at = end
            while text[at : at + 1].isspace():
                at += 1
        except UnreadableError as error:
            damage, at = str(error), end
        except (ValueError, RecursionError):
            marker = text.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||"))
            damage = "a git conflict marker" if marker else "the line is torn, or is not JSON"
            # An append after a torn line leaves a whole record behind the damage.
            onward = re.compile(r'\{\s*"').search(text, at + 1)
            at, false_starts = onward.start() if onward else len(text), false_starts + 1
    if damage:
        line.problems.append(_damage(number, damage))
    elif reading.doubt:
        line.problems.append(entry_file.not_unicode(ARCHIVE_PATH, reading.doubt, number))
    return line


def _read_record(value: Any, source: str, line: Line) -> Archived:
    if not isinstance(value, dict):
        raise UnreadableError("the line is not a JSON object")
    if _too_deep(value):
        raise UnreadableError(limits.FRONT_MATTER_TOO_DEEP)
    if re.search(r"\\u[dD][89a-fA-F]", source):
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    body, raw = (_take_text(value, key) for key in ("content", "raw"))
    if len(body) > limits.ENTRY_BYTES:
        raise UnreadableError(limits.ENTRY_TOO_LARGE)
    pairs = [Pair(proper_key(key), item) for key, item in value.items()]
    record, problems = RecordReader(pairs, None, line.number).read(body)
    line.problems.extend(problems)
    if raw:
        with suppress(UnreadableError):
            record = _with_keys_of(entry_file.parse(raw, f"{record.id}.md")[0], record)
    return Archived(record, raw or None, source)


def _with_keys_of(raw: Record, record: Record) -> Record:
    """Add to a line's record the keys that an older arx did not know, and so kept only in `raw`."""
    newer = (field.key for field in FRONT_MATTER.values() if field.name not in _ALWAYS_KNOWN)
    unstated = {key: getattr(raw, key) for key in newer if not getattr(record, key)}
    record = record.having(**unstated, extra={**raw.extra, **record.extra})
    return record.adding(supersedes=record.revises)


def _take_text(value: dict[str, Any], wanted: str) -> str:
    key = wanted if wanted in value else next((key for key in value if key.strip().lower() == wanted), wanted)
    text = value.pop(key, None)
    if not isinstance(text, str | None):
        raise UnreadableError(f"its {wanted} is not text")
    return text or ""


def _too_deep(value: dict[str, Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(limits.FRONT_MATTER_DEPTH):
        items = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return False
    return True


def file_texts(entries: Iterable[Sequence[Copy]]) -> list[str]:
    """Return each entry's file, or its line's `raw`; where there is neither, the file that arx would write."""
    texts: list[str] = []
    archived: defaultdict[Home, dict[tuple[int, str], int]] = defaultdict(dict)
    folder_of = cache(Folder.of)
    for copies in ([copy.as_written for copy in copies] for copies in entries):
        copy = prevailing(copies)
        name = None if copy.home.is_included else copy.name
        reading = entry_file.read(folder_of(copy.home).journal, name) if name else None
        if copy.line:
            archived[copy.home][copy.line, copy.id] = len(texts)
        texts.append(decode(reading.data) if reading and reading.record else entry_file.render(merged(copies)))
    for home, wanted in archived.items():
        with suppress(OSError):
            for line in read(folder_of(home), only={number for number, _ in wanted}):
                for entry in line.entries:
                    if entry.raw and (line.number, entry.record.id) in wanted:
                        texts[wanted[line.number, entry.record.id]] = entry.raw
    return texts


def raw_text(record: Record, text: str) -> str | None:
    """Return a file's `text` if its record could not give it back. The style of quoting does not count."""
    unquoted = str.maketrans("", "", "'\"")
    same = not record.extra and entry_file.render(record).translate(unquoted) == text.translate(unquoted)
    return None if same else text


def line_for(record: Record, state: str, raw: str | None) -> bytes:
    return as_json(record.front_matter() | present(content=record.body, state=state, raw=raw)).encode() + b"\n"


def as_json(value: dict[str, Any]) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Some tools take the first three for line ends.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def recently_holds(folder: Folder, id: str) -> bool:
    """Tell whether the end of the archive, where today's entries would be, mentions `id`."""
    try:
        with disk.open_file(folder.archive) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _CHUNK))
            return id.encode() in file.read()
    except OSError:
        return False


def append(folder: Folder, new_lines: Iterable[bytes]) -> Stamp:
    """Add lines after the present bytes, all of them or none, so that no crash or reader meets a torn line."""

    def chunks() -> Iterator[bytes]:
        last = b"\n"
        with suppress(FileNotFoundError), disk.open_file(folder.archive) as file:
            old = by_line(file)
            while chunk := old.read(_CHUNK):
                yield (last := chunk)
        if not last.endswith(b"\n"):
            yield b"\n"
        yield from new_lines

    return rewrite(folder, chunks())


def rewrite(folder: Folder, chunks: Iterable[bytes]) -> Stamp:
    """Replace the archive with `chunks`, unless something that ignores our lock (git) changes it meanwhile."""
    before = stamp(folder.archive)
    with disk.staged(folder.path, chunks) as temporary:
        written = stamp(temporary)
        refuse_change(folder, before)
        disk.move_over(temporary, folder.archive)
    return written


def stamp(path: Path) -> Stamp:
    with suppress(FileNotFoundError):
        status = path.lstat()
        return status.st_size, status.st_mtime_ns, status.st_ino
    return None


def refuse_change(folder: Folder, expected: Stamp) -> None:
    if stamp(folder.archive) != expected:
        raise StorageError(f"another program changed {ARCHIVE_PATH} meanwhile; nothing is lost. Try again")
