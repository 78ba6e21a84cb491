"""The text of a project's file, in the work tree or in a commit."""

import codecs
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from arx_engine.code.source import Source
from arx_engine.storage import disk
from arx_engine.text.encoding import decode, skimmed

if TYPE_CHECKING:
    from arx_engine.git.objects import Blob

Key = TypeVar("Key")

_FILES_A_REQUEST = 1000
# As far as git looks for a NUL before it takes a file for text.
_SNIFF_BYTES = 8000
# A larger file is sniffed before it is read.
_SMALL_BYTES = 1 << 20
_LARGEST_TEXT_BYTES = 512 << 20
_NOTEBOOK_OUTPUTS = r'(?ms)^( *+)"outputs": \[\r?$.*?(?:^\1\]|\Z)'
_NOTEBOOK_PROSE = r'(?ms)^( *+)"cell_type": "(?:markdown|raw)",\r?$.*?(?:^(?!\1)|\Z)'
_JSON_ESCAPE = r'(?:\\(?:["\\/nrt]|u[0-9a-fA-F]{4}))++'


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
        string = re.fullmatch(r'[ \t]*+"((?:[^"\\]|\\.)*+)",?\r?', line[0])
        # Without the line's ending, which changes as soon as another line follows it in its cell.
        return re.sub(_JSON_ESCAPE, unescaped, string[1].removesuffix("\\n") if string else line[0])

    for left_out in (_NOTEBOOK_OUTPUTS, _NOTEBOOK_PROSE):
        text = re.sub(left_out, lambda found: "\n" * found[0].count("\n"), text)
    return re.sub(r'(?m)^[ \t]*+["{\[].*', plain, text)


def source_of(root: Path, data: bytes, *names: str) -> Source:
    """Read a file's bytes. A binary file has no text."""
    text = "" if is_binary(data) else skimmed(data)
    # To guess an encoding takes longer than all the rest, and nearly all code is UTF-8.
    return Source(root, as_written(names[0], decode(data) if "\ufffd" in text else text), *names)


def read_source(root: Path, path: str) -> Source:
    return source_of(root, text_bytes(f"{root}{os.sep}{path}"), path)


def read_sides(
    sides: "Iterable[tuple[Key, Blob | str]]", *, may_fetch: bool = True
) -> Iterator[tuple[Key, bytes | OSError]]:
    """Read blobs and files of the work tree, a batch at a time."""
    from arx_engine.git.objects import contents

    remaining = iter(sides)
    while batch := list(islice(remaining, _FILES_A_REQUEST)):
        blobs = contents((side for _, side in batch if not isinstance(side, str)), may_fetch=may_fetch)
        for key, side in batch:
            try:
                yield key, text_bytes(side) if isinstance(side, str) else blobs[side]
            except OSError as error:
                yield key, error
