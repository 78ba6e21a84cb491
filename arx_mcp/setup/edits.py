"""The edits that connect a client: its server, hooks, allowed tools, plugin and skill.

Each changes only what setup wrote. What a person has added or adjusted is kept.
"""

import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from arx_mcp.clients import PROGRAM, SERVER_NAME, Access, Client, Duty, HooksFile, Json, Permissions, Server
from arx_mcp.setup import files, generated
from arx_mcp.setup.files import UnsafeEditError
from arx_mcp.setup.jsonc import Document, Keys
from arx_mcp.tools import TOOLS


class Kept(NamedTuple):
    """The result of an edit where the file has a person's own version, which stays."""

    note: str
    text: str | None = None
    """The file's new text, if the rest of the edit could be made."""


class Edit(ABC):
    """A change to one file. The methods take its text, empty if there is no file, and return the new text."""

    file: str

    @abstractmethod
    def install(self, text: str) -> str | Kept: ...

    @abstractmethod
    def remove(self, text: str) -> str | Kept: ...

    def by_hand(self) -> str:
        """Tell a person how to make the edit where setup cannot."""
        return f"Merge this into it by hand:\n\n{self.install('')}"


class Choices(NamedTuple):
    """What the user asked of setup. What is not asked for stays as an earlier run left it."""

    access: Access = Access.WRITE
    stop_hook: bool | None = None


def edits_for(project: Path, client: Client, choices: Choices | None = None) -> Iterator[Edit]:
    access, stop_hook = choices or Choices()
    if server := client.server:
        file = next((file for file in server.files if (project / file).exists()), server.files[0])
        if file.endswith(".toml"):
            yield CodexStartupWait(file)
            yield TomlServer(file, server, access)
        else:
            yield JsonServer(file, server, access)
    if client.hooks_file:
        yield HooksEdit(client, client.hooks_file, stop_hook)
    if client.permissions:
        yield PermissionsEdit(client.permissions)
    if client.plugin:
        yield PluginEdit(client, client.plugin, access, stop_hook)
    yield SkillEdit(client.skill)


def is_read_only(project: Path, client: Client) -> bool:
    """Tell whether the project's set-up lets the client only read the journal."""
    for edit in edits_for(project, client):
        with suppress(UnsafeEditError, OSError):
            if isinstance(edit, ServerEdit) and "--read-only" in str(edit.entry(files.read(project, edit.file).text)):
                return True
            if isinstance(edit, PluginEdit) and _access_line(Access.READ) in files.read(project, edit.file).text:
                return True
    return False


def setup_command(client: Client, access: Access) -> str:
    return " ".join([PROGRAM, "setup", client.name, *access.flags])


# The server

_OWN_SETTINGS = Kept(f'its server "{SERVER_NAME}" has settings of its own')


class ServerEdit(Edit):
    def __init__(self, file: str, server: Server, access: Access) -> None:
        self.file = file
        self._server = server
        self._access = access

    @abstractmethod
    def entry(self, text: str) -> Any:
        """Return the file's settings for the arx server, if it has any."""

    @abstractmethod
    def _add_entry(self, text: str, entry: Json) -> str: ...

    @abstractmethod
    def _remove_entry(self, text: str) -> str: ...

    def install(self, text: str) -> str | Kept:
        theirs = self.entry(text)
        ours = self._server.entry(self._access.flags)
        if theirs is None:
            return self._add_entry(text, ours)
        access = self._access_of(theirs)
        if access is not None:
            # A later run without the flag must not lift a limit.
            return text if access >= self._access else self._add_entry(self._remove_entry(text), ours)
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
        return _OWN_SETTINGS if self._access_of(theirs) is None else self._remove_entry(text)

    def _access_of(self, entry: object) -> Access | None:
        """Return the access that the entry gives, or None if it is not as setup writes it."""
        return next((access for access in Access if entry == self._server.entry(access.flags)), None)


class JsonServer(ServerEdit):
    def entry(self, text: str) -> Any:
        return Document(text).get((self._server.key, SERVER_NAME))

    def _add_entry(self, text: str, entry: Json) -> str:
        return Document(text).add((self._server.key, SERVER_NAME), entry)

    def _remove_entry(self, text: str) -> str:
        return Document(text).remove((self._server.key, SERVER_NAME))


class TomlServer(ServerEdit):
    """Edits the text itself where it can, since tomlkit moves comments along with the table above them."""

    def entry(self, text: str) -> Any:
        return self._servers(text).get(SERVER_NAME)

    def _add_entry(self, text: str, entry: Json) -> str:
        def appended() -> str:
            if not text or text.endswith("\n\n"):
                return text + self._table(entry)
            return text.removesuffix("\n") + "\n\n" + self._table(entry)

        def inserted() -> str:
            # If the servers are an inline table, TOML allows no later table to add to it.
            document: Any = tomlkit.parse(text)
            inline = tomlkit.inline_table()
            inline.update(entry)
            document[self._server.key][SERVER_NAME] = inline
            return tomlkit.dumps(document)

        return self._first_correct(self._servers(text) | {SERVER_NAME: entry}, text, appended, inserted)

    def _remove_entry(self, text: str) -> str:
        servers = self._servers(text)
        table = self._table(servers.pop(SERVER_NAME))

        def cut() -> str:
            return re.sub(rf"(?m)(^\n)?^{re.escape(table)}", "", text)

        def deleted() -> str:
            document: Any = tomlkit.parse(text)
            del document[self._server.key][SERVER_NAME]
            return tomlkit.dumps(document)

        return self._first_correct(servers, text, cut, deleted)

    def _first_correct(self, servers: Json, text: str, *attempts: Callable[[], str]) -> str:
        """Return the result of the first attempt that gives these servers and changes nothing else."""
        key = self._server.key
        for attempt in attempts:
            with suppress(ValueError, TOMLKitError):
                edited = attempt()
                if {key: {}} | tomllib.loads(edited) == _parse_toml(text) | {key: servers}:
                    return edited
        raise UnsafeEditError(f'its "{key}" cannot be edited without changing something else')

    def _table(self, entry: Json) -> str:
        return tomlkit.dumps({self._server.key: {SERVER_NAME: entry}})

    def _servers(self, text: str) -> Json:
        servers = _parse_toml(text).get(self._server.key, {})
        if not isinstance(servers, dict):
            raise UnsafeEditError(f'its "{self._server.key}" is not a table')
        return servers


class CodexStartupWait(Edit):
    """Makes Codex wait for the server: its first request lacks the tools of one that takes over a second to start.

    Marking the server `required` would fix that too, but would lock out a teammate who has no arx.
    """

    _KEY = "mcp_optional_startup_grace_ms"
    _LINE = f"{_KEY} = 10000  # Gives the arx server time to start.\n"

    def __init__(self, file: str) -> None:
        self.file = file

    def install(self, text: str) -> str:
        if self._KEY in _parse_toml(text):
            return text
        # Above every table, but below a `#:schema` line, which editors look for at the top.
        return re.sub(r"\A(#:.*\n)*", lambda head: head[0] + self._LINE, text)

    def remove(self, text: str) -> str:
        return text.replace(self._LINE, "", 1)


def _parse_toml(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnsafeEditError(f"it is not valid TOML ({error})") from None


# The hooks and the allowed tools

# A command that does the work of an arx hook, however a person has written it.
_ANY_ARX_HOOK = re.compile(r"\barx[-_]mcp\b.*\bhook\b|\barx\b.*\bresume\b.*--print")
# An event's item, which is a handler or a group of them, is at the keys ("hooks", event, position).
_ITEM_DEPTH = 3


class HooksEdit(Edit):
    def __init__(self, client: Client, layout: HooksFile, stop_hook: bool | None) -> None:
        self._stop_hook = stop_hook
        self.file = layout.file
        self._hooks = client.hooks
        self._layout = layout
        self._command = client.hook_command
        if not layout.here_document:
            # Most clients treat the status of a missing or older arx-mcp as a refusal. Windows PowerShell has no `||`.
            self._command += " ; exit 0"

    def install(self, text: str) -> str | Kept:
        if self._layout.version and Document(text).get(["version"]) is None:
            text = Document(text).add(["version"], self._layout.version)
        adjusted = []
        left_out = [] if self.has_stop_hook(text) else self._hooks.events_for_the_stop
        for event in self._hooks.events:
            commands = _arx_commands(text, event)
            if event in left_out:
                text = self._remove_at(text, event)
            elif not commands:
                text = Document(text).add(("hooks", event), [self._item(event)])
            elif self._command not in commands.values():
                adjusted.append(event)
            elif self._lacks_shells(text, event):
                text = Document(self._remove_at(text, event)).add(("hooks", event), [self._item(event)])
        if adjusted:
            return Kept(
                f"it has an arx hook of its own at {', '.join(adjusted)};"
                f" unless you meant that, change the command to `{self._command}`",
                text,
            )
        return text

    def remove(self, text: str) -> str | Kept:
        for event in self._hooks.events:
            text = self._remove_at(text, event)
        if self._layout.version and Document(text).get([]) == {"version": self._layout.version}:
            return Document(text).remove(["version"])
        if any(_arx_commands(text, event) for event in self._hooks.events):
            return Kept("it has an arx hook of its own", text)
        return text

    def _remove_at(self, text: str, event: str) -> str:
        # From the last, so that the positions of the others stay valid.
        for keys, command in reversed(_arx_commands(text, event).items()):
            if command == self._command:
                text = _remove_handler(text, keys)
        return text

    def has_stop_hook(self, text: str) -> bool:
        """Tell whether it is wanted. A file that hooks commands but not the stop has had it left out on purpose."""
        if self._stop_hook is not None:
            return self._stop_hook
        shell_event = next(event for event, duty in self._hooks.events.items() if Duty.REFUSE_COMMAND in duty)
        is_set_up = self._command in _arx_commands(text, shell_event).values() and not self._lacks_shells(
            text, shell_event
        )
        return not is_set_up or bool(_arx_commands(text, self._hooks.stop_event or ""))

    def _lacks_shells(self, text: str, event: str) -> bool:
        """Tell whether the event's hook is only for files, as arx 0.2 set it up."""
        for_files = "|".join(tool for tool in self._hooks.tools_for(event) if tool not in self._hooks.shells)
        matchers = [Document(text).get((*keys[:_ITEM_DEPTH], "matcher")) for keys in _arx_commands(text, event)]
        return matchers == [for_files] != [self._item(event).get("matcher")]

    def command_at(self, text: str, event: str) -> str | None:
        """Return what the client runs at this event, or would once set up. Return None if a person has adjusted it."""
        commands = _arx_commands(text, event)
        if not commands:
            return self._command
        our_matcher = self._item(event).get("matcher")
        for keys, command in commands.items():
            matcher = Document(text).get((*keys[:_ITEM_DEPTH], "matcher"))
            if command == self._command and matcher in (None, our_matcher):
                return command
        return None

    def _item(self, event: str) -> Json:
        tools = self._hooks.tools_for(event)
        matcher = {"matcher": "|".join(tools)} if tools else {}
        handler = {"type": "command", "command": self._command}
        return matcher | ({"hooks": [handler]} if self._layout.grouped else handler)


def _arx_commands(text: str, event: str) -> dict[Keys, str]:
    """Return each arx command that the event runs, by the keys of its handler."""
    document = Document(text)
    commands: dict[Keys, str] = {}
    for item in document.item_keys(("hooks", event)):
        for handler in (item, *document.item_keys((*item, "hooks"))):
            command = document.get((*handler, "command"))
            if isinstance(command, str) and _ANY_ARX_HOOK.search(command):
                commands[handler] = command
    return commands


def _remove_handler(text: str, keys: Keys) -> str:
    """Remove the handler, and its group if that holds no other."""
    document = Document(text)
    is_alone_in_group = len(keys) > _ITEM_DEPTH and len(document.get(keys[:-1])) == 1
    return document.remove(keys[:_ITEM_DEPTH] if is_alone_in_group else keys)


class PermissionsEdit(Edit):
    """Lets the tools that only read run without a prompt. Those that write are left to the user's own settings."""

    def __init__(self, permissions: Permissions) -> None:
        self.file = permissions.file
        self._keys = permissions.keys
        self._names = [permissions.prefix + name for name, tool in TOOLS.items() if tool.reads]

    def install(self, text: str) -> str:
        document = Document(text)
        listed = [document.get(keys) for keys in document.item_keys(self._keys)]
        missing = [name for name in self._names if name not in listed]
        return document.add(self._keys, missing) if missing else text

    def remove(self, text: str) -> str:
        before = Document(text)
        for keys in reversed(before.item_keys(self._keys)):
            if before.get(keys) in self._names:
                text = Document(text).remove(keys)
        return text


# The generated files


class SkillEdit(Edit):
    def __init__(self, file: str) -> None:
        self.file = file

    def install(self, text: str) -> str | Kept:
        if _is_unedited(text, generated.skill_source()):
            return generated.skill_text()
        return Kept(f"{_why_kept(text)}; `{PROGRAM} skill > {self.file}` replaces it")

    def remove(self, text: str) -> str | Kept:
        return "" if _is_unedited(text, generated.skill_source()) else Kept(_why_kept(text))

    def by_hand(self) -> str:
        return f"Save what `{PROGRAM} skill` prints as that file."


_STOP_LINE = "const CHECKS_AT_STOP = true;"
_NO_STOP_LINE = "const CHECKS_AT_STOP = false;"


class PluginEdit(Edit):
    """Pi's plugin has a line for its access and one for the stop. The checksum is of their first values."""

    def __init__(self, client: Client, file: str, access: Access, stop_hook: bool | None) -> None:
        self.file = file
        self._stop_hook = stop_hook
        self._client = client
        self._access = access

    def install(self, text: str) -> str | Kept:
        found = next((access for access in Access if _access_line(access) in text), None)
        # A later run without the flag must not lift a limit.
        access = max(found or Access.WRITE, self._access)
        if self._is_unedited(text):
            plugin = generated.plugin_text(self._client.name)
            plugin = plugin if self.has_stop_hook(text) else plugin.replace(_STOP_LINE, _NO_STOP_LINE)
            return plugin.replace(_access_line(Access.WRITE), _access_line(access))
        if found is not None and found < access:
            raise UnsafeEditError(f"{_why_kept(text)}, and does not say {_access_line(access)}")
        return Kept(f"{_why_kept(text)}; to replace it, delete it and run `{setup_command(self._client, access)}`")

    def remove(self, text: str) -> str | Kept:
        return "" if self._is_unedited(text) else Kept(_why_kept(text))

    def by_hand(self) -> str:
        return f"Copy {generated.PLUGINS / f'{self._client.name}.js'} to that place."

    def command_at(self, text: str, event: str) -> str | None:
        """Return what the plugin runs at any event, or None if a person has edited it."""
        return self._client.hook_command if self._is_unedited(text) else None

    def has_stop_hook(self, text: str) -> bool:
        return _NO_STOP_LINE not in text if self._stop_hook is None else self._stop_hook

    def _is_unedited(self, text: str) -> bool:
        text = text.replace(_NO_STOP_LINE, _STOP_LINE)
        for access in Access:
            text = text.replace(_access_line(access), _access_line(Access.WRITE))
        return _is_unedited(text, generated.plugin_source(self._client.name))


def _access_line(access: Access) -> str:
    return f'const ACCESS = "{access.name.lower()}";'


def _is_unedited(text: str, source: str) -> bool:
    """Return whether replacing the text loses nobody's work. A copy of the source has no checksum."""
    return not text.strip() or text == source or generated.matches_checksum(text)


def _why_kept(text: str) -> str:
    if generated.has_checksum(text):
        return "it was edited"
    return "it was edited or comes from an older arx"
