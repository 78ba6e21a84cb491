"""Install, remove or check a client's set-up, one file at a time, and tell the user about each.

Each of the three returns whether it succeeded. A file that cannot be edited does not stop the rest.
"""

import difflib
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from arx_engine import printable
from arx_mcp.clients import CLIENTS, PROGRAM, Access, Client
from arx_mcp.setup import files
from arx_mcp.setup.edits import Choices, Edit, JsonServer, Kept, edits_for, setup_command
from arx_mcp.setup.files import UnsafeEditError
from arx_mcp.setup.probes import NOT_ON_PATH, NoAnswerError, probes

_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def install(project: Path, client: Client, choices: Choices, *, dry_run: bool) -> bool:
    _say(f"Project: {project}")
    complete = True
    for file, edits in _edits_by_file(project, client, choices).items():
        try:
            _apply(project, file, _plan_install(project, file, edits), dry_run)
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
    for file, edits in _edits_to_undo(project, client).items():
        sharers = [other.name for other in _other_clients(client) if _still_needs(project, other, file)]
        if sharers:
            _say(f"Kept {file}: it is also for {', '.join(sharers)}")
            continue
        try:
            _apply(project, file, _plan_removal(project, file, edits), dry_run)
        except (UnsafeEditError, OSError) as error:
            _fail(f"{file} was left alone", error)
            complete = False
    return complete


def check(project: Path, client: Client, choices: Choices) -> bool:
    _say(f"Project: {project}")
    works = current = True
    for file, edits in _edits_by_file(project, client, choices).items():
        try:
            change = _plan_install(project, file, edits)
            if change.is_needed:
                _say(f"{'Out of date' if _is_set_up(project, file, edits) else 'Not set up'}: {file}")
                current = False
            elif change.kept:
                _say(f"Adjusted: {file}: {'; '.join(change.kept)}")
            else:
                _say(f"Current: {file}")
        except (UnsafeEditError, OSError) as error:
            _fail(file, error)
            works = False
    for probe in probes(project, client):
        try:
            _say(probe())
        except NoAnswerError as error:
            _say(f"error: {error}", err=True)
            works = False
    if not current:
        _say(f"error: run `{setup_command(client, choices.access)}` to fix the files", err=True)
    return works and current


def _edits_by_file(project: Path, client: Client, choices: Choices | None = None) -> dict[str, list[Edit]]:
    grouped: dict[str, list[Edit]] = {}
    for edit in edits_for(project, client, choices):
        grouped.setdefault(edit.file, []).append(edit)
    return grouped


def _edits_to_undo(project: Path, client: Client) -> dict[str, list[Edit]]:
    grouped = _edits_by_file(project, client)
    # The server may be in a file that the client read until one that it prefers was created.
    if server := client.server:
        for file in server.files:
            if (project / file).exists():
                grouped.setdefault(file, [JsonServer(file, server, Access.WRITE)])
    return grouped


class _Change(NamedTuple):
    before: files.Contents
    after: str
    kept: list[str]
    """A note on each thing that is left as a person made it."""

    @property
    def is_needed(self) -> bool:
        return self.after != self.before.text


def _plan(project: Path, file: str, steps: list[Callable[[str], str | Kept]]) -> _Change:
    before = files.read(project, file)
    text = before.text
    kept = []
    for step in steps:
        result = step(text)
        if isinstance(result, Kept):
            kept.append(result.note)
            text = text if result.text is None else result.text
        else:
            text = result
    return _Change(before, text, kept)


def _plan_install(project: Path, file: str, edits: list[Edit]) -> _Change:
    return _plan(project, file, [edit.install for edit in edits])


def _plan_removal(project: Path, file: str, edits: list[Edit]) -> _Change:
    return _plan(project, file, [edit.remove for edit in reversed(edits)])


def _is_set_up(project: Path, file: str, edits: list[Edit]) -> bool:
    change = _plan_removal(project, file, edits)
    return change.is_needed or bool(change.kept)


def _still_needs(project: Path, client: Client, shared: str) -> bool:
    """Return whether the client uses that file and is set up, judging by the files that only it uses."""
    own = _edits_by_file(project, client)
    if shared not in own:
        return False
    files_of_others = {edit.file for other in _other_clients(client) for edit in edits_for(project, other)}
    for file in own.keys() - files_of_others:
        with suppress(UnsafeEditError, OSError):
            if _is_set_up(project, file, own[file]):
                return True
    return False


def _other_clients(client: Client) -> list[Client]:
    return [other for other in CLIENTS.values() if other != client]


def _apply(project: Path, file: str, change: _Change, dry_run: bool) -> None:
    if change.is_needed:
        files.refuse_read_only(project / file)
        verb = "update" if change.before.exists else "create"
        if "".join(change.after.split()) in ("", "{}"):
            verb = "delete"
        if dry_run:
            _say(f"Would {verb} {file}{_preview(file, change)}")
        else:
            if verb == "delete":
                files.delete(project, file)
            else:
                files.write(project / file, change.before, change.after)
            _say(f"{_DONE[verb]} {file}")
    elif not change.before.exists:
        _say(f"There is no {file}")
    elif not change.kept:
        _say(f"Unchanged {file}")
    for note in change.kept:
        _say(f"Kept {file}: {note}")


def _preview(file: str, change: _Change) -> str:
    """Return the lines that would change, unless the whole file is generated."""
    if file.endswith((".md", ".js")):
        return ""
    lines = difflib.unified_diff(change.before.text.splitlines(), change.after.splitlines(), n=0, lineterm="")
    return "".join(f"\n  {line}" for line in list(lines)[2:] if not line.startswith("@@"))


def _fail(what: str, error: Exception) -> None:
    _say(f"error: {what}: {error.strerror if isinstance(error, OSError) else error}", err=True)


def _say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)
