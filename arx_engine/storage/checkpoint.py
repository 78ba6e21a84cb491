"""`checkpoint.json`: where work stands."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from arx_engine import limits
from arx_engine.arguments import choice
from arx_engine.errors import InvalidInputError, StorageError, UnreadableError
from arx_engine.storage import disk
from arx_engine.storage.folder import Folder
from arx_engine.text.clean import clip, present
from arx_engine.text.dates import DateError, parse_moment, to_datetime, to_moment, to_second, to_timestamp
from arx_engine.text.encoding import decode, well_formed

STATUSES = ("in_progress", "paused", "completed", "failed")
STALE_AFTER = timedelta(hours=72)
CHECKPOINT_PATH = ".arx/checkpoint.json"


class Checkpoint(NamedTuple):
    version: str
    task_id: str
    status: str
    started_at: datetime
    last_activity: datetime
    is_stale: bool
    """Whether the last activity is more than 72 hours old."""
    note: str | None = None
    """A few words for whoever takes over."""
    replaced: str | None = None
    """On the checkpoint that was just set: the other task that it took the place of."""

    def to_json(self) -> dict[str, Any]:
        dates = {"started_at": to_second(self.started_at), "last_activity": to_second(self.last_activity)}
        return {"exists": True, **present(**self._asdict()), **dates}


def read(folder: Folder, now: datetime) -> Checkpoint | None:
    try:
        return parse(disk.read_file(folder.checkpoint, limits.CHECKPOINT_BYTES)[0], now)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, UnreadableError) as error:
        cause = disk.cause(error) if isinstance(error, OSError) else error
        raise StorageError(f"cannot read {CHECKPOINT_PATH}: {cause}; set the checkpoint again, or clear it") from error


def parse(data: bytes, now: datetime) -> Checkpoint:
    try:
        value = json.loads(data, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        from arx_engine.storage import safe_yaml

        # JSON as typed by hand, with a final comma, single quotes or another encoding, is still YAML.
        text = decode(data)
        value = safe_yaml.load(text) if text.lstrip().startswith("{") else None
        if value is None:
            raise UnreadableError(f"it is not JSON ({error})") from None
    if not isinstance(value, dict):
        raise UnreadableError("it is not a JSON object")
    given = {
        "".join(filter(str.isalpha, key.lower())): well_formed(item)
        for key, item in value.items()
        if isinstance(item, str) and item.strip()
    }
    if "taskid" not in given:
        raise UnreadableError("it has no task_id")
    dates = list(_dates(given))
    if not dates:
        raise UnreadableError("it has neither started_at nor last_activity")
    status = given.get("status", STATUSES[0])
    with suppress(InvalidInputError):
        status = choice("status", status, STATUSES)
    stale = to_datetime(to_moment(now)) - dates[-1] > STALE_AFTER
    version, task_id = given.get("version", "1").strip(), given["taskid"].strip()
    return Checkpoint(version, task_id, status, dates[0], dates[-1], stale, given.get("note"))


def _dates(given: dict[str, str]) -> Iterator[datetime]:
    for key in ("started_at", "last_activity"):
        if text := given.get(key.replace("_", "")):
            try:
                yield to_datetime(parse_moment(text.strip()))
            except DateError as error:
                raise UnreadableError(f"its {key} '{clip(text, 60)}' {error}") from None


def write(folder: Folder, task_id: str, status: str, note: str | None, now: datetime) -> Checkpoint:
    """Store the checkpoint. The same task keeps its start, and its note unless a new one is given."""
    task_id, status = task_id.strip(), choice("status", status, STATUSES)
    if not task_id:
        raise InvalidInputError("the task id is blank")
    if len(task_id) > limits.TITLE_CHARS:
        raise InvalidInputError(f"the task id is over the limit of {limits.TITLE_CHARS:,} characters")
    if note and len(note) > limits.NOTE_CHARS:
        raise InvalidInputError(f"the note is over the limit of {limits.NOTE_CHARS:,} characters; record an entry")
    with folder.writing(), disk.failing_as(f"write {CHECKPOINT_PATH}"):
        try:
            before = read(folder, now)
        except StorageError:
            before = None
            set_aside(folder)
        same = before if before and before.task_id == task_id else None
        if note is None and same:
            note = same.note
        value = present(
            version="1",
            task_id=task_id,
            status=status,
            started_at=to_timestamp(to_moment(same.started_at if same else now)),
            last_activity=to_timestamp(to_moment(now)),
            note=(note or "").strip() or None,
        )
        data = (json.dumps(value, indent=2) + "\n").encode()
        disk.write_file(folder.checkpoint, data, folder.path)
    return parse(data, now)._replace(replaced=before.task_id if before and not same else None)


def set_aside(folder: Folder) -> None:
    """Keep a copy of an unreadable checkpoint before it is overwritten or removed."""
    folder.set_aside(folder.checkpoint.name, disk.read_file(folder.checkpoint, limits.ENTRY_BYTES)[0])


def clear(folder: Folder) -> None:
    if folder.checkpoint.is_symlink() or folder.checkpoint.exists():
        with folder.writing(), disk.failing_as(f"remove {CHECKPOINT_PATH}"):
            folder.checkpoint.unlink(missing_ok=True)
            disk.sync_folder(folder.path)
