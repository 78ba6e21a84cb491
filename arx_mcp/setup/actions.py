"""Installing, checking and removing a client's set-up, one file at a time, and telling the user of each.

Each returns whether all went well. A file that cannot be dealt with does not stop the rest.
"""

from __future__ import annotations

import difflib
import shutil
from contextlib import suppress
from pathlib import Path

import click

from arx_engine import printable
from arx_mcp.clients import CLIENTS, PROGRAM, Access, Client
from arx_mcp.setup import files
from arx_mcp.setup.edit import Edit, UnsafeEditError
from arx_mcp.setup.plan import Change, edits_by_file, edits_to_undo, planned
from arx_mcp.setup.probes import NOT_ON_PATH, NoAnswerError, probes

_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def install(project: Path, client: Client, access: Access, *, dry_run: bool) -> bool:
    _say(f"Project: {project}")
    complete = True
    for file, edits in edits_by_file(project, client, access).items():
        try:
            _make(project, file, _installing(project, file, edits), dry_run)
        except (UnsafeEditError, OSError) as error:
            _fail(f"{file} was left alone", error)
            for edit in edits:
                _say(f"{file}: {edit.by_hand()}")
            complete = False
    if not shutil.which(PROGRAM):
        _say(f"warning: {PROGRAM} {NOT_ON_PATH}", err=True)
    if complete and not dry_run:
        _say(client.next_step)
    return complete


def remove(project: Path, client: Client, *, dry_run: bool) -> bool:
    _say(f"Project: {project}")
    complete = True
    for file, edits in edits_to_undo(project, client).items():
        if sharers := [other.name for other in CLIENTS.values() if other != client and _uses(project, other, file)]:
            _say(f"Kept {file}: it is also for {', '.join(sharers)}")
            continue
        try:
            _make(project, file, _removing(project, file, edits), dry_run)
        except (UnsafeEditError, OSError) as error:
            _fail(f"{file} was left alone", error)
            complete = False
    return complete


def check(project: Path, client: Client, access: Access) -> bool:
    _say(f"Project: {project}")
    sound = current = True
    for file, edits in edits_by_file(project, client, access).items():
        try:
            change = _installing(project, file, edits)
            if change.is_needed:
                _say(f"{'Out of date' if _has_ours(project, file, edits) else 'Not set up'}: {file}")
                current = False
            else:
                _say(f"Adjusted: {file}: {'; '.join(change.kept)}" if change.kept else f"Current: {file}")
        except (UnsafeEditError, OSError) as error:
            _fail(file, error)
            sound = False
    for probe in probes(project, client):
        try:
            _say(probe())
        except NoAnswerError as error:
            _say(f"error: {error}", err=True)
            sound = False
    if not current:
        _say(f"error: run `{' '.join([PROGRAM, 'setup', client.name, *access.flags])}` to mend the files", err=True)
    return sound and current


def _installing(project: Path, file: str, edits: list[Edit]) -> Change:
    return planned(project, file, [edit.install for edit in edits])


def _removing(project: Path, file: str, edits: list[Edit]) -> Change:
    return planned(project, file, [edit.remove for edit in reversed(edits)])


def _has_ours(project: Path, file: str, edits: list[Edit]) -> bool:
    change = _removing(project, file, edits)
    return change.is_needed or bool(change.kept)


def _uses(project: Path, client: Client, shared: str) -> bool:
    """Whether the client needs that file, and is set up, as the files that no other client has show."""
    own = edits_by_file(project, client, Access.WRITE)
    if shared not in own:
        return False
    others = [other for other in CLIENTS.values() if other != client]
    for file in own.keys() - {file for other in others for file in edits_by_file(project, other, Access.WRITE)}:
        with suppress(UnsafeEditError, OSError):
            if _has_ours(project, file, own[file]):
                return True
    return False


def _make(project: Path, file: str, change: Change, dry_run: bool) -> None:
    if change.is_needed:
        files.refuse_read_only(project / file)
        verb = "update" if change.found.exists else "create"
        if "".join(change.after.split()) in ("", "{}"):
            verb = "delete"
        if dry_run:
            _say(f"Would {verb} {file}{_preview(file, change)}")
        else:
            if verb == "delete":
                files.delete(project, file)
            else:
                files.write(project / file, change.found, change.after)
            _say(f"{_DONE[verb]} {file}")
    elif change.found.exists and not change.kept:
        _say(f"Unchanged {file}")
    elif not change.found.exists:
        _say(f"There is no {file}")
    for note in change.kept:
        _say(f"Kept {file}: {note}")


def _preview(file: str, change: Change) -> str:
    """The lines that change in a file that is shared with the user's own settings."""
    if file.endswith((".md", ".js")):
        return ""
    lines = difflib.unified_diff(change.found.text.splitlines(), change.after.splitlines(), n=0, lineterm="")
    return "".join(f"\n  {line}" for line in list(lines)[2:] if not line.startswith("@@"))


def _fail(what: str, error: Exception) -> None:
    _say(f"error: {what}: {error.strerror if isinstance(error, OSError) else error}", err=True)


def _say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)
