"""Two states of the journal side by side. Readings are compared, so compaction and line ends are no change."""

from __future__ import annotations

import io
from collections.abc import Iterator

from arx_engine.entry import oldest_first
from arx_engine.git.diffs import JournalFiles
from arx_engine.problem import Problem, place_path
from arx_engine.record import Copy, Record, merged
from arx_engine.snapshot import Snapshot
from arx_engine.text.encoding import readable_name


class Comparison:
    def __init__(self, snapshot: Snapshot, old_files: JournalFiles, new_files: JournalFiles) -> None:
        """`new_files` tell the new state from the work tree, and `old_files` the old state from the new."""
        self.after = _with_files(snapshot, new_files)
        self.before = _with_files(self.after, old_files)
        sides = (self.before.copies, self.after.copies)
        was, now = ({(copy.id, copy.content()) for copy in side if copy.name in old_files} for side in sides)
        ids = {id for id, _ in was ^ now}
        self.records_before, self.records_after = _stated(self.before, ids), _stated(self.after, ids)
        self.ids = [id for id in ids if self.records_before.get(id) != self.records_after.get(id)]
        """Those of the entries that came, went or were edited."""


def _stated(snapshot: Snapshot, ids: set[str]) -> dict[str, Record]:
    """Return what each entry's own copies say, without what it inherits from an earlier version. Oldest first."""
    return {entry.id: merged(entry.copies) for entry in oldest_first(snapshot.present(ids))}


def _with_files(snapshot: Snapshot, files: JournalFiles) -> Snapshot:
    """Return the journal as it would read with these files in place of its own."""
    if not files:
        return snapshot
    paths = {place_path(name and readable_name(name)) for name in files}
    copies = [copy for copy in snapshot.copies if copy.name not in files]
    problems = [problem for problem in snapshot.unread if problem.path not in paths]
    for name, data in files.items():
        found = list(_read(name, data)) if data else []
        copies += (one for one in found if isinstance(one, Copy))
        problems += (one for one in found if isinstance(one, Problem))
    return Snapshot(snapshot.root, copies, problems)


def _read(name: str | None, data: bytes) -> Iterator[Copy | Problem]:
    from arx_engine.storage import archive, entry_file  # Most changes touch no entry.

    if name is None:
        for line in archive.lines(archive.by_line(io.BytesIO(data))):
            yield from (Copy.of(archived.record, line=line.number) for archived in line.entries)
            yield from line.problems
    elif not entry_file.is_ignored(name):
        reading = entry_file.read_bytes(data, name)
        yield from [Copy.of(reading.record, name)] if reading.record else ()
        yield from reading.problems
