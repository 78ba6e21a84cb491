"""Moving old inactive entries from their files to the archive, in an order that no crash can spoil."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from arx_engine import limits
from arx_engine.arguments import not_negative
from arx_engine.cache.entry_rows import DUPLICATE
from arx_engine.cache.problems import DANGLING, all_problems
from arx_engine.cache.view import View
from arx_engine.errors import GitError
from arx_engine.git import work_tree
from arx_engine.model.reports import Compaction
from arx_engine.model.summary import Summary
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, NOT_UNICODE, place_path
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder, wait_for_git
from arx_engine.storage.reader import DOUBTFUL
from arx_engine.text.dates import days_before
from arx_engine.text.encoding import decode
from arx_engine.workspace import Workspace

_KEEPS_ITS_FILE = (DOUBTFUL, NOT_UNICODE, DUPLICATE, DANGLING, "cycle")


class Move(NamedTuple):
    entry: Summary
    files: dict[str, str]
    """Each file that holds the entry, with a digest of what the index has for it."""
    lines: list[int]
    """Where the archive holds it already."""


class Plan(NamedTuple):
    moves: list[Move]
    in_files: int
    too_recent: int
    in_doubt: int
    uncommitted: int

    def outcome(self, moved: list[Summary] | None = None) -> Compaction:
        moved = [move.entry for move in self.moves] if moved is None else moved
        held = self.in_doubt + len(self.moves) - len(moved)
        return Compaction(tuple(moved), self.in_files - len(moved), self.too_recent, held, self.uncommitted)


def compact(workspace: Workspace, older_than: int, *, dry_run: bool) -> Compaction:
    folder, index = workspace.folder, workspace.index
    cutoff = days_before(workspace.now(), older_than) if not_negative("older_than", older_than) else None
    index.refresh(thorough=True)
    plan = _committed_part(folder, index.read(lambda view: _plan(view, cutoff)))
    if dry_run or not plan.moves:
        return plan.outcome()
    with workspace.writing():
        return _carry_out(folder, _committed_part(folder, index.read(lambda view: _plan(view, cutoff))))


def _plan(view: View, cutoff: str | None) -> Plan:
    """What would move: inactive entries dated before `cutoff`, or without one all of them."""
    in_files = view.having("archived", False)
    inactive = view.graph.inactive.intersection(in_files)
    old = inactive.intersection(view.dated(before=cutoff)) if cutoff else inactive
    doubted = {problem.id for problem in all_problems(view) if problem.kind in _KEEPS_ITS_FILE}
    order = view.newest_first(old)[::-1]
    moves = {number: Move(entry, {}, []) for number, entry in zip(order, view.summaries(order), strict=True)}
    for number, (record, name, line) in view.stored_copies(old):
        if name is None:
            moves[number].lines.append(line or 0)
        else:
            moves[number].files[name] = _digest(record.substance().encode())
    sure = [move for move in moves.values() if move.entry.id not in doubted]
    return Plan(sure, len(in_files), len(inactive) - len(old), len(old) - len(sure), 0)


def _committed_part(folder: Folder, plan: Plan) -> Plan:
    """Git throws away changes to an archive that it tracks, so there a file must be in a commit before it goes."""
    try:
        if not (plan.moves and work_tree.may_overwrite(folder.root, ARCHIVE_PATH)):
            return plan
        uncommitted = work_tree.uncommitted(folder.root, JOURNAL_PATH)
    except GitError as error:
        if not folder.archive.exists():
            return plan
        raise GitError(f"nothing was compacted, because git cannot say which entries are committed: {error}") from None
    moves = [move for move in plan.moves if uncommitted.isdisjoint(map(place_path, move.files))]
    return plan._replace(moves=moves, uncommitted=len(plan.moves) - len(moves))


def _carry_out(folder: Folder, plan: Plan) -> Compaction:
    """The caller holds the lock. Each line is durable before its file goes, so a re-run only finishes the job."""
    read: dict[str, dict[str, bytes]] = {}
    with disk.failing_as(f"write {ARCHIVE_PATH}"):
        stamp = archive.stamp(folder.archive)
        lines = _new_lines(folder, plan.moves, read)
        if (first := next(lines, None)) is not None:
            stamp = archive.append(folder, chain([first], lines))
        elif read:
            # The lines are from a run that was cut short, perhaps before it synced them.
            disk.sync_folder(folder.path)
        # Git knows nothing of our lock. A checkout or a merge that is under way will take the new lines away.
        wait_for_git(folder.root)
        archive.refuse_change(folder, stamp)
    with disk.failing_as(
        f"remove archived files from {folder.journal}; nothing is lost, and a re-run finishes the job"
    ):
        moved = [move.entry for move in plan.moves if move.entry.id in read and _remove(folder, read[move.entry.id])]
        disk.sync_folder(folder.journal)
        # A stash or a reset does so even if it begins later.
        wait_for_git(folder.root)
        if archive.stamp(folder.archive) != stamp:
            _put_back(folder, (read[entry.id] for entry in moved))
            archive.refuse_change(folder, stamp)
    return plan.outcome(moved)


def _put_back(folder: Folder, removed: Iterable[dict[str, bytes]]) -> None:
    disk.make_folder(folder.journal)
    for files in removed:
        for name, data in files.items():
            with suppress(FileExistsError):
                disk.create(folder.journal / name, data, folder.path)


def _new_lines(folder: Folder, moves: list[Move], read: dict[str, dict[str, bytes]]) -> Iterator[bytes]:
    """The lines that the archive lacks. Notes in `read` the files that they were made from."""
    present = _lines_for(folder, moves)
    for move in moves:
        readings = {name: entry_file.read(folder.journal, name) for name in sorted(move.files)}
        lines, files = {}, {}
        for name, reading in readings.items():
            if not (reading and reading.record) or _digest(reading.record.substance().encode()) != move.files[name]:
                break  # It has been edited or removed since the plan was made.
            raw = archive.raw_text(reading.record, decode(reading.data))
            lines[archive.line_for(reading.record, "", raw)] = archive.line_for(reading.record, move.entry.state, raw)
            files[name] = reading.data
        else:
            if all(len(line) < limits.ARCHIVE_LINE_BYTES for line in lines.values()):
                read[move.entry.id] = files
                yield from (line for stateless, line in lines.items() if stateless not in present)


def _lines_for(folder: Folder, moves: list[Move]) -> set[bytes]:
    """The lines, without their state, that the archive already has for these entries."""
    wanted = {move.entry.id for move in moves if move.lines}
    if not wanted:
        return set()
    found = (entry for line in archive.read(folder) for entry in line.entries)
    return {archive.line_for(entry.record, "", entry.raw) for entry in found if entry.record.id in wanted}


def _remove(folder: Folder, files: dict[str, bytes]) -> bool:
    """Delete an entry's files, unless one has been edited since its line was made."""
    for name, data in files.items():
        reading = entry_file.read(folder.journal, name)
        if reading and reading.data != data:
            return False
        (folder.journal / name).unlink(missing_ok=True)
    return True


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
