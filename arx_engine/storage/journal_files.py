"""Reading a journal's files from their bytes, as git or another folder has them."""

import io
from collections.abc import Iterator, Mapping

from arx_engine.homes import Homes
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, Problem
from arx_engine.record import Copy
from arx_engine.storage import archive, entry_file, included
from arx_engine.storage.folder import split_journal_file


def read_files(homes: Homes, files: Mapping[str, bytes]) -> tuple[list[Copy], list[Problem]]:
    """Read files by their paths from the top. One without bytes is absent."""
    copies, problems = [], []
    for path, data in files.items():
        if data and (split := split_journal_file(path)):
            for one in _read(homes, *split, data):
                if isinstance(one, Copy):
                    copies.append(one)
                else:
                    problems.append(one.within(homes.at(split[0]).path))
    return copies, problems


def _read(homes: Homes, prefix: str, inner: str, data: bytes) -> Iterator[Copy | Problem]:
    home, (folder, _, name) = homes.at(prefix), inner.rpartition("/")
    if inner == ARCHIVE_PATH:
        for line in archive.lines(archive.by_line(io.BytesIO(data))):
            yield from (Copy.of(archived.record, home, line=line.number) for archived in line.entries)
            yield from line.problems
    elif entry_file.is_ignored(name):
        return
    elif folder == JOURNAL_PATH:
        reading = entry_file.read_bytes(data, name)
        yield from [Copy.of(reading.record, home, name)] if reading.record else ()
        yield from reading.problems
    else:
        copy = included.read_bytes(data, name)
        for journal, record in copy.records(name.removesuffix(".md")):
            yield Copy.of(record, homes.at(prefix, journal), name)
        yield from copy.problems
