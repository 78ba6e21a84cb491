"""Entries as the text of a file, which the index does not keep."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from arx_engine.cache.view import View
from arx_engine.record import merged, prevailing
from arx_engine.storage import archive, entry_file
from arx_engine.storage.folder import Folder
from arx_engine.text.encoding import decode


def file_texts(view: View, folder: Folder, numbers: Sequence[int]) -> list[str]:
    """Each entry's file, or its archive line's `raw`; where there is neither, the file that arx would write."""
    texts: list[str] = []
    with_raw: dict[tuple[int, str], int] = {}
    for number in numbers:
        copies = view.copies(number)
        record, name, line = prevailing(copies)
        reading = entry_file.read(folder.journal, name) if name else None
        if line:
            with_raw[line, record.id] = len(texts)
        texts.append(decode(reading.data) if reading and reading.record else entry_file.render(merged(copies)))
    if with_raw:
        with suppress(OSError):
            for found in archive.read(folder, only={line for line, _ in with_raw}):
                for entry in found.entries:
                    if entry.raw and (found.number, entry.record.id) in with_raw:
                        texts[with_raw[found.number, entry.record.id]] = entry.raw
    return texts
