"""One run of a hook. Whatever the event or the journal, it ends soon and with status 0: 2 would be a refusal."""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from arx_mcp.clients import CLIENTS, Hooks, Json
from arx_mcp.hooks.event import Event

_PATIENCE_SECONDS = 5
_CAUSE_CHARS = 500


def run_hook(client: str) -> NoReturn:
    if client not in CLIENTS:
        sys.exit(f"error: there is no hook for {client!r}; the clients are {', '.join(CLIENTS)}")
    gc.disable()
    hooks = CLIENTS[client].hooks
    answer = _Run(hooks).finish() or hooks.answers.nothing
    if answer is not None:
        with suppress(OSError):
            print(json.dumps(answer), flush=True)
    os._exit(0)


class _Run(threading.Thread):
    """In a thread, so that a lock, a stalled disk or input that never ends can be walked away from."""

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(daemon=True)
        self._hooks = hooks
        self._event: Event | None = None
        self._outcome: Json | Exception | None = TimeoutError(f"no answer within {_PATIENCE_SECONDS} seconds")

    def finish(self) -> Json | None:
        self.start()
        self.join(_PATIENCE_SECONDS)
        outcome = self._outcome
        if not isinstance(outcome, Exception):
            return outcome
        cause = _cause(outcome)
        # Most clients only log this.
        with suppress(OSError):
            print(f"arx-mcp hook: skipped: {cause}", file=sys.stderr, flush=True)
        text = f"arx cannot check changes against the decision journal: {cause}"
        return self._event.warning(text) if self._event else None

    def run(self) -> None:
        try:
            self._outcome = self._answer()
        except Exception as error:
            self._outcome = error

    def _answer(self) -> Json | None:
        # Windows PowerShell puts a byte order mark before what it pipes.
        event = Event(self._hooks, json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")))
        if not event.concerns_arx:
            return None
        self._event = event
        from arx_mcp.hooks.answers import answer

        return answer(event)


def _cause(error: Exception) -> str:
    """Arx's own errors are written to be read. Any other needs its kind."""
    is_ours = type(error).__module__.startswith(("arx_engine.", "arx_mcp."))
    cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
    return "".join(letter if letter.isprintable() else " " for letter in cause[:_CAUSE_CHARS])
