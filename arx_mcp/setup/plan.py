"""Which edits connect a client, and what they would make of each of its files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from arx_mcp.clients import Access, Client
from arx_mcp.setup import files
from arx_mcp.setup.edit import Edit, Kept
from arx_mcp.setup.servers import CodexPatience, JsonServer, TomlServer
from arx_mcp.setup.settings import HooksEdit, PermissionsEdit
from arx_mcp.setup.whole_files import PluginEdit, SkillEdit


class Change(NamedTuple):
    found: files.Found
    after: str
    kept: list[str]

    @property
    def is_needed(self) -> bool:
        return self.after != self.found.text


def edits_by_file(project: Path, client: Client, access: Access) -> dict[str, list[Edit]]:
    grouped: dict[str, list[Edit]] = {}
    for edit in edits(project, client, access):
        grouped.setdefault(edit.file, []).append(edit)
    return grouped


def edits_to_undo(project: Path, client: Client) -> dict[str, list[Edit]]:
    """Also in a file of servers that the client read until another came before it."""
    grouped = edits_by_file(project, client, Access.WRITE)
    if server := client.server:
        for file in server.files:
            if (project / file).exists():
                grouped.setdefault(file, [JsonServer(file, server, Access.WRITE)])
    return grouped


def edits(project: Path, client: Client, access: Access) -> Iterator[Edit]:
    if server := client.server:
        file = next((file for file in server.files if (project / file).exists()), server.files[0])
        if file.endswith(".toml"):
            yield CodexPatience(file)
            yield TomlServer(file, server, access)
        else:
            yield JsonServer(file, server, access)
    if client.hooks_file:
        yield HooksEdit(client, client.hooks_file)
    if client.permissions:
        yield PermissionsEdit(client.permissions)
    if client.plugin:
        yield PluginEdit(client, client.plugin, access)
    yield SkillEdit(client.skill)


def planned(project: Path, file: str, steps: Iterable[Callable[[str], str | Kept]]) -> Change:
    found = files.read(project, file)
    text = found.text
    kept = []
    for step in steps:
        result = step(text)
        if isinstance(result, Kept):
            kept.append(result.note)
            text = text if result.text is None else result.text
        else:
            text = result
    return Change(found, text, kept)
