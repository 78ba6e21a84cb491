"""The server's entry in a client's configuration, as JSON or as TOML."""

from __future__ import annotations

import re
import tomllib
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from arx_mcp.clients import PROGRAM, SERVER_NAME, Access, Json, Server
from arx_mcp.setup.edit import Edit, Kept, UnsafeEditError
from arx_mcp.setup.jsonc import Document

_OWN_SETTINGS = Kept(f'its server "{SERVER_NAME}" has settings of its own')


class ServerEdit(Edit):
    def __init__(self, file: str, server: Server, access: Access) -> None:
        self.file = file
        self._server = server
        self._access = access

    @abstractmethod
    def entry(self, text: str) -> Any:
        """What the file has under our name, if anything."""

    @abstractmethod
    def _adding(self, text: str, entry: Json) -> str: ...

    @abstractmethod
    def _without(self, text: str) -> str: ...

    def install(self, text: str) -> str | Kept:
        theirs = self.entry(text)
        ours = self._server.entry(self._access.flags)
        if theirs is None:
            return self._adding(text, ours)
        access = self._access_of(theirs)
        if access is not None:
            # A later run without the flag must not lift a limit.
            return text if access >= self._access else self._adding(self._without(text), ours)
        if not re.search(r"arx[-_]mcp", str(theirs)):
            raise UnsafeEditError(f'its server "{SERVER_NAME}" does not run {PROGRAM}')
        for flag in self._access.flags:
            if flag not in str(theirs):
                raise UnsafeEditError(f'its server "{SERVER_NAME}" is set up already, without {flag}')
        return _OWN_SETTINGS

    def remove(self, text: str) -> str | Kept:
        theirs = self.entry(text)
        if theirs is None:
            return text
        return _OWN_SETTINGS if self._access_of(theirs) is None else self._without(text)

    def _access_of(self, entry: object) -> Access | None:
        """None unless the entry is as setup writes it."""
        return next((access for access in Access if entry == self._server.entry(access.flags)), None)


class JsonServer(ServerEdit):
    def entry(self, text: str) -> Any:
        return Document(text).get((self._server.key, SERVER_NAME))

    def _adding(self, text: str, entry: Json) -> str:
        return Document(text).adding((self._server.key, SERVER_NAME), entry)

    def _without(self, text: str) -> str:
        return Document(text).without((self._server.key, SERVER_NAME))


class TomlServer(ServerEdit):
    """Works on the text where it can, since tomlkit moves comments along with the table above them."""

    def entry(self, text: str) -> Any:
        return self._servers(text).get(SERVER_NAME)

    def _adding(self, text: str, entry: Json) -> str:
        def appended() -> str:
            gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
            return text + gap + self._table(entry)

        def inserted() -> str:
            """An inline table cannot be added to from below."""
            document: Any = tomlkit.parse(text)
            inline = tomlkit.inline_table()
            inline.update(entry)
            document[self._server.key][SERVER_NAME] = inline
            return tomlkit.dumps(document)

        return self._first_that_gives(self._servers(text) | {SERVER_NAME: entry}, text, appended, inserted)

    def _without(self, text: str) -> str:
        servers = self._servers(text)
        table = self._table(servers.pop(SERVER_NAME))

        def cut() -> str:
            return re.sub(rf"(?m)(^\n)?^{re.escape(table)}", "", text)

        def deleted() -> str:
            document: Any = tomlkit.parse(text)
            del document[self._server.key][SERVER_NAME]
            return tomlkit.dumps(document)

        return self._first_that_gives(servers, text, cut, deleted)

    def _first_that_gives(self, servers: Json, text: str, *attempts: Callable[[], str]) -> str:
        key = self._server.key
        for attempt in attempts:
            with suppress(ValueError, TOMLKitError):
                edited = attempt()
                if {key: {}} | tomllib.loads(edited) == _parsed(text) | {key: servers}:
                    return edited
        raise UnsafeEditError(f'its "{key}" cannot be edited without changing something else')

    def _table(self, entry: Json) -> str:
        return tomlkit.dumps({self._server.key: {SERVER_NAME: entry}})

    def _servers(self, text: str) -> Json:
        servers = _parsed(text).get(self._server.key, {})
        if not isinstance(servers, dict):
            raise UnsafeEditError(f'its "{self._server.key}" is not a table')
        return servers


class CodexPatience(Edit):
    """Codex sends its first request without the tools of a server that takes over a second to start.

    Marking the server `required` would cure that too, and lock out a teammate who has no arx.
    """

    _KEY = "mcp_optional_startup_grace_ms"
    _LINE = f"{_KEY} = 10000  # Gives the arx server time to start.\n"

    def __init__(self, file: str) -> None:
        self.file = file

    def install(self, text: str) -> str:
        if self._KEY in _parsed(text):
            return text
        # Above every table, but below a `#:schema` line, which editors look for at the top.
        return re.sub(r"\A(#:.*\n)*", lambda head: head[0] + self._LINE, text)

    def remove(self, text: str) -> str:
        return text.replace(self._LINE, "", 1)


def _parsed(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnsafeEditError(f"it is not valid TOML ({error})") from None
