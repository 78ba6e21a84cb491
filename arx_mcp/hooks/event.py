"""An event from a client: what it asks for, how to answer it, and what its conversation has been told already.

This does not import the engine, so that a hook can still report that the engine failed to load.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from arx_mcp.clients import CLIENTS, EVENT, TEXT, Client, Duty, Json

_KEPT_SECONDS = 30 * 24 * 3600


class Event:
    def __init__(self, client: Client, values: Json, *, is_read_only: bool = False) -> None:
        hooks = client.hooks
        if hooks.guest and hooks.guest[0] in values:
            hooks = hooks.guest[1]
        self.hooks = hooks
        self.clients = [client, *(other for other in CLIENTS.values() if other.hooks is hooks and other is not client)]
        """The client whose hook this is, and any other that may be running it."""
        self.is_read_only = is_read_only
        self.values = values
        implied_name = next((name for key, name in hooks.unnamed_events.items() if key in values), "")
        self.name: str = first_value(values, ("hook_event_name", "hookEventName")) or implied_name
        self.duty = hooks.events.get(self.name, Duty(0))
        self.session = session = first_value(values, ("conversation_id", "session_id", "sessionId"))
        # A subagent has its parent's session, and none of its context.
        self.conversation = Conversation(f"{session} {values.get('agent_id')}" if session else None)
        self.lasting_memory = Conversation(f"lasting {session}" if session else None)

    @property
    def concerns_arx(self) -> bool:
        if not self.duty:
            return False
        # Some clients ignore matchers, and send an event for every tool.
        tools = self.hooks.tools_for(self.name)
        return not tools or self.values.get("tool_name") in tools

    @property
    def runs_a_command(self) -> bool:
        return self.duty is Duty.REFUSE_COMMAND or self.values.get("tool_name") in self.hooks.shells

    @property
    def follows_a_stop(self) -> bool:
        """Whether the assistant went on only because a hook said so, or was interrupted. It is then left to stop."""
        was_sent_back = self.values.get("stop_hook_active") or self.values.get("loop_count")
        return bool(was_sent_back) or self.values.get("status") in ("aborted", "error")

    @property
    def folder(self) -> Path:
        # Cursor sends no `cwd`, but starts a project's hooks in the project.
        return Path(self.values.get("cwd") or "").absolute()

    def context(self, text: str) -> Json | None:
        """Return the answer that adds the text, if there is any, to the assistant's context."""
        return self._fill(self.hooks.answers.context, text) if text else None

    def refusal(self, reason: str) -> Json:
        return self._fill(self.hooks.answers.refusal, reason)

    def go_on(self, reason: str) -> Json | None:
        return self._fill(self.hooks.answers.go_on, reason) if reason else None

    def warning(self, text: str) -> Json | None:
        """Warn the user and the assistant, each once in a conversation, at the first event that can reach them."""
        templates = self.hooks.answers
        answer: Json = {}
        if templates.notice and self.conversation.claim("user", [digest(text)]):
            answer |= self._fill(templates.notice, text)
        # Not every client shows a notice, and none does when it runs without a screen.
        if self.duty & (Duty.RESUME | Duty.REMIND) and self.conversation.claim("assistant", [digest(text)]):
            answer |= self._fill(templates.context, f"{text}\nTell the user, if they cannot see it.")
        return answer or None

    def _fill(self, template: Json, text: str) -> Json:
        placeholders = {EVENT: self.name, TEXT: text}
        return {
            key: self._fill(value, text) if isinstance(value, dict) else placeholders.get(value, value)
            for key, value in template.items()
        }


def first_value(values: Json, keys: tuple[str, ...]) -> Any:
    """Return the value of the first of the keys that has one. Each client spells a key in its own way."""
    return next((values[key] for key in keys if values.get(key) is not None), None)


class Conversation:
    """What a conversation has been told. Each hook is a new process, so this is kept in the user's cache.

    Without a name, or without a cache that can be written, it remembers nothing and is told things again.
    """

    def __init__(self, name: str | None) -> None:
        self._file = cache_file(name) if name else Path(os.devnull)
        self._hook_id = os.urandom(8).hex()

    def forget(self) -> None:
        with suppress(OSError):
            self._file.write_bytes(b"")

    def told(self, topic: Path | str) -> set[str]:
        """Return the items of that project or topic that another hook claimed first."""
        return {item for item, hook_id in self.claimed(topic).items() if hook_id != self._hook_id}

    def claimed(self, topic: Path | str) -> dict[str, str]:
        """Return all its items, each with the hook that claimed it first."""
        first_claims: dict[str, str] = {}
        with suppress(OSError):
            for line in self._file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    hook_id, about, items = json.loads(line)
                    if about == str(topic):
                        first_claims = dict.fromkeys(items, hook_id) | first_claims
        return first_claims

    def claim(self, topic: Path | str, items: Iterable[str]) -> bool:
        """Record that this hook tells these items. Return False if another was first: hooks run in parallel."""
        claimed = list(items)
        line = json.dumps([self._hook_id, str(topic), claimed]) + "\n"
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as file:
                file.write(line.encode())
        return self.told(topic).isdisjoint(claimed)


def cache_file(key: str) -> Path:
    # Importing platformdirs would take a tenth of a hook's time.
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(cache, "arx", "hooks", digest(key))


def digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def delete_old_cache_files() -> None:
    with suppress(OSError):
        for file in list(os.scandir(cache_file("").parent)):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(file)
