"""An event from a client, and the answers that it can be given. This works even where the engine cannot be loaded."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from arx_mcp.clients import Duty, Hooks, Json, filled
from arx_mcp.hooks.conversation import Conversation, digest


def first(values: Json, keys: tuple[str, ...]) -> Any:
    return next((values[key] for key in keys if values.get(key) is not None), None)


class Event:
    def __init__(self, hooks: Hooks, values: Json) -> None:
        self.hooks = hooks.guest[1] if hooks.guest and hooks.guest[0] in values else hooks
        self.values = values
        unnamed = next((name for key, name in self.hooks.unnamed_events.items() if key in values), "")
        self.name: str = first(values, ("hook_event_name", "hookEventName")) or unnamed
        self.duty = self.hooks.events.get(self.name, Duty(0))
        session = first(values, ("conversation_id", "session_id", "sessionId"))
        # A subagent has its parent's session, and none of its context.
        self.conversation = Conversation(f"{session} {values.get('agent_id')}" if session else None)

    @property
    def concerns_arx(self) -> bool:
        """Some clients heed no matcher, and send the use of every tool."""
        if not self.duty:
            return False
        return self.duty is Duty.RESUME or self.values.get("tool_name") in self.hooks.tools_for(self.name)

    @property
    def folder(self) -> Path:
        # Cursor names none, and starts a project's hooks in the project.
        return Path(self.values.get("cwd") or "").absolute()

    def context(self, text: str) -> Json | None:
        return filled(self.hooks.answers.context, self.name, text) if text else None

    def refusal(self, reason: str) -> Json:
        return filled(self.hooks.answers.refusal, self.name, reason)

    def warning(self, text: str) -> Json | None:
        """Tell the user and the assistant, each once in a conversation, at the first event that can reach them."""
        answer: Json = {}
        if self.hooks.answers.notice and self.conversation.claim("user", [digest(text)]):
            answer |= filled(self.hooks.answers.notice, self.name, text)
        # Not every client shows a notice, and none does when it runs without a screen.
        if self.duty is not Duty.REFUSE and self.conversation.claim("assistant", [digest(text)]):
            answer |= filled(self.hooks.answers.context, self.name, f"{text}\nTell the user, if they cannot see it.")
        return answer or None
