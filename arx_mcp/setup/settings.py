"""The hooks and the allowed tools in a client's JSON settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from arx_mcp.clients import Client, HooksFile, Json, Permissions
from arx_mcp.setup.edit import Edit, Kept
from arx_mcp.setup.jsonc import Document, Keys
from arx_mcp.tools import TOOLS
from arx_mcp.tools.tool import Effect

# Before there was `arx-mcp hook`. Its time stamp made a new copy each time that a conversation was continued.
_FORMER_COMMAND = "arx resume --print"
_ANY_FORM = re.compile(r"\barx[-_]mcp\b.*\bhook\b|\barx\b.*\bresume\b.*--print")


class HooksEdit(Edit):
    def __init__(self, client: Client, layout: HooksFile) -> None:
        self.file = layout.file
        self._hooks = client.hooks
        self._layout = layout
        # Most clients take the status of a missing or older arx-mcp for a refusal. Windows PowerShell has no `||`.
        self._guarded = f"{client.hook_command} ; exit 0"
        self._command = client.hook_command if layout.here_document else self._guarded
        self._written_by_setup = {self._command, self._guarded, _FORMER_COMMAND}

    def install(self, text: str) -> str:
        if self._layout.version and Document(text).get(["version"]) is None:
            text = Document(text).adding(["version"], self._layout.version)
        text = self._without(text, {_FORMER_COMMAND}).replace(f'"{self._guarded}"', f'"{self._command}"')
        for event in self._hooks.events:
            if not self._is_hooked(text, event):
                text = Document(text).adding(("hooks", event), [self._item(event)])
        return text

    def remove(self, text: str) -> str | Kept:
        left = self._without(text, self._written_by_setup)
        if self._layout.version and Document(left).get([]) == {"version": self._layout.version}:
            return Document(left).without(["version"])
        if any(self._is_hooked(left, event) for event in self._hooks.events):
            return Kept("it has an arx hook of its own", left)
        return left

    def command_at(self, text: str, event: str) -> str | None:
        """Return what the client runs at this event, or would once set up. None if a person has adjusted it."""
        if not self._is_hooked(text, event):
            return self._command
        document, matchers = Document(text), (None, self._item(event).get("matcher"))
        for keys, command in _commands(document, event):
            if command in self._written_by_setup and document.get((*keys[:3], "matcher")) in matchers:
                return command
        return None

    def _is_hooked(self, text: str, event: str) -> bool:
        return any(_ANY_FORM.search(command) for _, command in _commands(Document(text), event))

    def _item(self, event: str) -> Json:
        tools = self._hooks.tools_for(event)
        matcher = {"matcher": "|".join(tools)} if tools else {}
        handler = {"type": "command", "command": self._command}
        return matcher | ({"hooks": [handler]} if self._layout.grouped else handler)

    def _without(self, text: str, unwanted: set[str]) -> str:
        for event in self._hooks.events:
            # From the last, so that the places of the others stay true.
            for keys, command in reversed(list(_commands(Document(text), event))):
                if command in unwanted:
                    is_alone_in_group = len(keys) > 3 and len(Document(text).get(keys[:-1])) == 1
                    text = Document(text).without(keys[:3] if is_alone_in_group else keys)
        return text


def _commands(document: Document, event: str) -> Iterator[tuple[Keys, str]]:
    """Each command that the event runs, with the place of its handler."""
    for item in _places(document, ("hooks", event)):
        for handler in (item, *_places(document, (*item, "hooks"))):
            command = document.get((*handler, "command"))
            if isinstance(command, str):
                yield handler, command


def _places(document: Document, keys: Keys) -> list[Keys]:
    return [(*keys, at) for at in range(len(_items(document, keys)))]


def _items(document: Document, keys: Keys) -> list[Any]:
    items = document.get(keys)
    return items if isinstance(items, list) else []


class PermissionsEdit(Edit):
    """Tools that write are left to the user's own settings."""

    def __init__(self, permissions: Permissions) -> None:
        self.file = permissions.file
        self._keys = permissions.keys
        self._replaces_users = permissions.replaces_users
        self._names = [permissions.prefix + tool.name for tool in TOOLS if tool.effect is Effect.READS]

    def install(self, text: str) -> str:
        document = Document(text)
        listed = _items(document, self._keys)
        if self._replaces_users:
            # A list that has other tools too is the project's own choice.
            return self.remove(text) if all(name in self._names for name in listed) else text
        missing = [name for name in self._names if name not in listed]
        return document.adding(self._keys, missing) if missing else text

    def remove(self, text: str) -> str:
        for at, name in reversed(list(enumerate(_items(Document(text), self._keys)))):
            if name in self._names:
                text = Document(text).without((*self._keys, at))
        return text
