"""The project's files as checks see them: which files count, and which entries they name."""

import posixpath
import re
from collections.abc import Callable, Iterator

from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.text import ids
from arx_engine.text.globs import comparable
from arx_engine.text.sources import EXTENSIONS, leading_number, source_file


def source_files(snapshot: Snapshot) -> dict[str, str]:
    """Return the files of the imported records as the journal spells them, by their `comparable` paths."""
    return {comparable(name): name for name in (source_file(entry.source or "") for entry in snapshot.imported)}


def exemption_test(snapshot: Snapshot) -> Callable[[str], bool]:
    """Return a function that tells whether a file is never checked: it is part of a journal, or a decision record.

    A record was imported, or is a numbered document beside a numbered one that was. Paths go from the top.
    """
    importers = (home for home in snapshot.records if not home.is_included)
    sources = {comparable(home.prefix) + path for home in importers for path in source_files(snapshot.seen_from(home))}
    folders = {posixpath.dirname(path) for path in sources if _is_numbered_document(path)}

    def is_exempt(path: str) -> bool:
        if is_in_a_journal(path):
            return True
        if not sources:
            return False
        path = comparable(path)
        return path in sources or (posixpath.dirname(path) in folders and _is_numbered_document(path))

    return is_exempt


def _is_numbered_document(path: str) -> bool:
    name = posixpath.basename(path)
    return name.lower().endswith(EXTENSIONS) and (name[:1].isdigit() or leading_number(name)[0] is not None)


def written_ids(content: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each id of the usual shape in `content`, which is `folded`."""
    # A pattern that begins with a fixed character is many times quicker than the whole one.
    for found in re.finditer(r"-\d{4}-\d\d-\d\d-[0-9a-f]{6}(?![^\W_])", content):
        for id in ids.standard_ids(content[max(0, found.start() - 20) : found.end()])[-1:]:
            yield found.start(), id
