"""Moving old inactive entries from their files to the archive, in an order that no crash can spoil."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from arx_engine import limits
from arx_engine.arguments import not_negative
from arx_engine.entry import Entry
from arx_engine.errors import GitError
from arx_engine.git import work_tree
from arx_engine.problem import ARCHIVE_PATH, CYCLE, DANGLING, DOUBTFUL, DUPLICATE, JOURNAL_PATH, NOT_UNICODE, place_path
from arx_engine.record import Copy
from arx_engine.snapshot import Snapshot
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder, wait_for_git, wait_for_merge
from arx_engine.text.clean import counted
from arx_engine.text.dates import days_before
from arx_engine.text.encoding import decode
from arx_engine.workspace import Workspace

_KEEPS_ITS_FILE = (DOUBTFUL, NOT_UNICODE, DUPLICATE, DANGLING, CYCLE)


class Compaction(NamedTuple):
    moved: tuple[Entry, ...]
    remaining: int
    """Entries still in `journal/`."""
    too_recent: int
    in_doubt: int
    """Old inactive entries that stay, because a file has a problem or was edited meanwhile."""
    uncommitted: int = 0
    """Old inactive entries that stay until git has their files as they stand."""

    @property
    def notes(self) -> list[str]:
        """Why inactive entries stay, a sentence for each reason."""
        reasons = {
            "too recent to move; an age of 0 days moves them": self.too_recent,
            "left in place, because a file has a problem or just changed; see `arx doctor`": self.in_doubt,
            "not committed yet; commit first, or `git stash` and `git reset` could destroy them": self.uncommitted,
        }
        return [
            f"{counted(count, 'inactive entry is', 'inactive entries are')} {reason}"
            for reason, count in reasons.items()
            if count
        ]

    def to_json(self) -> dict[str, int]:
        return {"moved": len(self.moved), "remaining": self.remaining}


def compact(workspace: Workspace, older_than: int, *, dry_run: bool) -> Compaction:
    folder, index = workspace.folder, workspace.index
    cutoff = days_before(workspace.now(), older_than) if not_negative("older_than", older_than) else None

    def planned() -> Compaction:
        return _committed_part(folder, index.read(lambda snapshot: _plan(snapshot, cutoff)))

    index.refresh(thorough=True)
    plan = planned()
    if dry_run or not plan.moved:
        return plan
    with workspace.writing():
        return _carry_out(folder, planned())


def _plan(snapshot: Snapshot, cutoff: str | None) -> Compaction:
    """Say what would move: inactive entries dated before `cutoff`, or without one all of them."""
    in_files = [entry for entry in snapshot.entries if entry.home.is_own and not entry.archived]
    inactive = [entry for entry in in_files if not entry.active]
    old = [entry for entry in inactive if cutoff is None or entry.moment < cutoff]
    doubted = {problem.id for problem in snapshot.all_problems if problem.kind in _KEEPS_ITS_FILE}
    moved = tuple(entry for entry in old if entry.id not in doubted)
    return Compaction(moved, len(in_files) - len(moved), len(inactive) - len(old), len(old) - len(moved))


def _files(entry: Entry) -> dict[str, Copy]:
    return {copy.name: copy.as_written for copy in entry.copies if copy.name}


def _committed_part(folder: Folder, plan: Compaction) -> Compaction:
    """Hold back files that are in no commit, where git tracks the archive and could throw its changes away."""
    try:
        if not (plan.moved and work_tree.may_overwrite(folder.root, ARCHIVE_PATH)):
            return plan
        uncommitted = work_tree.uncommitted(folder.root, JOURNAL_PATH)
    except GitError as error:
        if not folder.archive.exists():
            return plan
        raise GitError(f"nothing was compacted, because git cannot say which entries are committed: {error}") from None
    moved = tuple(entry for entry in plan.moved if uncommitted.isdisjoint(map(place_path, _files(entry))))
    held = len(plan.moved) - len(moved)
    return plan._replace(moved=moved, remaining=plan.remaining + held, uncommitted=held)


def _carry_out(folder: Folder, plan: Compaction) -> Compaction:
    """Move the entries, under the lock. Each line is durable before its file goes, so a re-run finishes the job."""
    read: dict[str, dict[str, bytes]] = {}
    with disk.failing_as(f"write {ARCHIVE_PATH}"):
        stamp = archive.stamp(folder.archive)
        lines = _new_lines(folder, plan.moved, read)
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
        moved = tuple(entry for entry in plan.moved if entry.id in read and _remove(folder, read[entry.id]))
        disk.sync_folder(folder.journal)
        # A stash or a reset does so even if it begins later.
        wait_for_merge(folder.root)
        if archive.stamp(folder.archive) != stamp:
            _put_back(folder, (read[entry.id] for entry in moved))
            archive.refuse_change(folder, stamp)
    held = len(plan.moved) - len(moved)
    return plan._replace(moved=moved, remaining=plan.remaining + held, in_doubt=plan.in_doubt + held)


def _put_back(folder: Folder, removed: Iterable[dict[str, bytes]]) -> None:
    disk.make_folder(folder.journal)
    for files in removed:
        for name, data in files.items():
            with suppress(FileExistsError):
                disk.create(folder.journal / name, data, folder.path)


def _new_lines(folder: Folder, entries: Sequence[Entry], read: dict[str, dict[str, bytes]]) -> Iterator[bytes]:
    """Yield the lines that the archive lacks, and note in `read` the files that they were made from."""
    present = _lines_for(folder, entries)
    for entry in entries:
        lines, files = {}, {}
        for name, copy in sorted(_files(entry).items()):
            reading = entry_file.read(folder.journal, name)
            if not (reading and reading.record) or reading.record != copy:
                break  # It has been edited or removed since the plan was made.
            raw = archive.raw_text(reading.record, decode(reading.data))
            lines[archive.line_for(reading.record, "", raw)] = archive.line_for(reading.record, entry.state, raw)
            files[name] = reading.data
        else:
            if all(len(line) < limits.ARCHIVE_LINE_BYTES for line in lines.values()):
                read[entry.id] = files
                yield from (line for stateless, line in lines.items() if stateless not in present)


def _lines_for(folder: Folder, entries: Sequence[Entry]) -> set[bytes]:
    """Return the lines, without their state, that the archive already has for these entries."""
    wanted = {entry.id for entry in entries if any(copy.line for copy in entry.copies)}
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
