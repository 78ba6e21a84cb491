"""Taking back a write that nothing else knows of yet, by deleting the files that it made."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path

from arx_engine.errors import InvalidInputError
from arx_engine.fields import LINK_KEYS
from arx_engine.git.work_tree import staged_or_committed
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.storage.folder import FOLDER_NAME, Folder
from arx_engine.text.clean import clip
from arx_engine.workspace import Workspace


def undo(workspace: Workspace, files: Mapping[Path, bytes]) -> None:
    """Delete all of these files or none. They come in the order in which they were made, each with its bytes."""
    for path in files:
        if path.parent.parent.name != FOLDER_NAME:
            raise InvalidInputError(f"no write to a journal makes {path}")
    roots = sorted({path.parents[2] for path in files})
    with ExitStack() as locks:
        for root in roots:
            locks.enter_context(workspace.writing(Folder(root)))
            if not staged_or_committed(root / FOLDER_NAME).isdisjoint(path.resolve() for path in files):
                raise InvalidInputError("it is staged or committed, and so cannot be undone")
        for path, written in files.items():
            _refuse_changed(path, written)
        workspace.index.read(lambda snapshot: _refuse_linked(snapshot, files))
        # Last to first, so that a crash leaves no link to an entry that is gone.
        for path in reversed(list(files)):
            with disk.failing_as(f"delete {path}"):
                path.unlink()
                disk.sync_folder(path.parent)


def _refuse_changed(path: Path, written: bytes) -> None:
    try:
        is_same = disk.read_file(path, len(written))[0] == written
    except OSError:
        is_same = False
    if not is_same:
        raise InvalidInputError(f"{path.name} has been edited, moved or deleted since, and so cannot be undone")


def _refuse_linked(snapshot: Snapshot, files: Collection[Path]) -> None:
    names = {path.name for path in files}
    ids = {entry.id for entry in snapshot.entries if entry.copy.name in names}
    for entry in snapshot.entries:
        if entry.id not in ids and any(not ids.isdisjoint(getattr(entry.record, key)) for key in LINK_KEYS):
            raise InvalidInputError(f"{clip(entry.id, 80)} links to it now, and so it cannot be undone")
