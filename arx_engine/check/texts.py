"""The project's files as checks see them: which files count, and what text they hold."""

import codecs
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from arx_engine.errors import InvalidInputError
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.storage.folder import FOLDER_NAME
from arx_engine.storage.root import project_path
from arx_engine.text import ids
from arx_engine.text.globs import comparable
from arx_engine.text.sources import source_file

Lines = Sequence[str]

# As far as git looks for a NUL before it takes a file for text.
_SNIFF_BYTES = 8000
# A larger file is sniffed before it is read.
_SMALL_BYTES = 1 << 20
_LARGEST_TEXT_BYTES = 512 << 20
_NOTEBOOK_OUTPUTS = r'(?ms)^( *+)"outputs": \[\r?$.*?(?:^\1\]|\Z)'
_JSON_ESCAPE = r'(?:\\(?:["\\/nrt]|u[0-9a-fA-F]{4}))++'


def is_in_a_journal(path: str) -> bool:
    """Tell whether a path is in this project's `.arx/`, or in that of a project within it."""
    return f"/{FOLDER_NAME}/" in f"/{path}"


def path_inside(root: Path, path: str) -> str | None:
    """Return a path from the root, or None if it is not in the project."""
    try:
        return project_path(root, path)
    except InvalidInputError:
        return None


def source_files(snapshot: Snapshot) -> dict[str, str]:
    """Return the files of the imported records as the journal spells them, by their `comparable` paths."""
    return {comparable(name): name for name in (source_file(entry.source or "") for entry in snapshot.imported)}


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:_SNIFF_BYTES] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def text_bytes(path: str, limit: int = _LARGEST_TEXT_BYTES) -> bytes:
    """Read a text file. A binary one, a link, a folder or nothing at all gives no bytes."""
    try:
        data = disk.read_file(path, min(limit, _SMALL_BYTES))[0]
        return b"" if is_binary(data) else data
    except disk.TooLargeError:
        with disk.open_file(Path(path)) as file:
            return b"" if is_binary(file.read(_SNIFF_BYTES)) else disk.read_file(path, limit)[0]
    except OSError:
        if os.path.islink(path) or not os.path.isfile(path):
            return b""
        raise


def as_written(path: str, text: str) -> str:
    """Return a file's text as its author sees it, line for line. A notebook holds its code as JSON strings."""
    if not path.lower().endswith(".ipynb"):
        return text

    def unescaped(found: re.Match[str]) -> str:
        characters: str = json.loads(f'"{found[0]}"')
        return characters.replace("\n", " ").replace("\r", " ")

    def plain(line: re.Match[str]) -> str:
        # Drop the line's ending, which changes as soon as another line follows it in its cell.
        return re.sub(_JSON_ESCAPE, unescaped, re.sub(r'(?:\\n)?",?\r?$', '"', line[0]))

    without_outputs = re.sub(_NOTEBOOK_OUTPUTS, lambda found: "\n" * found[0].count("\n"), text)
    return re.sub(r'(?m)^[ \t]*+["{\[].*', plain, without_outputs)


def lines_of(text: str) -> Lines:
    """Split a text as git and editors do: only a line feed ends a line."""
    return text.replace("\r\n", "\n").split("\n")


def written_ids(content: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each id of the usual shape in `content`, which is `folded`."""
    # A pattern that begins with a fixed character is many times quicker than the whole one.
    for found in re.finditer(r"-\d{4}-\d\d-\d\d-[0-9a-f]{6}(?![^\W_])", content):
        for id in ids.standard_ids(content[max(0, found.start() - 20) : found.end()])[-1:]:
            yield found.start(), id
