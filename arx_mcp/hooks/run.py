"""One run of a hook. Whatever the event or the journal, it ends soon and with status 0: 2 would be a refusal."""

import json
import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from arx_mcp.clients import CLIENTS, Client, Duty, Json
from arx_mcp.hooks.event import Event
from arx_mcp.hooks.memory import note_prompt

_TIMEOUT_SECONDS = 5
_CAUSE_CHARS = 500


def run_hook(client: str, *, read_only: bool = False) -> NoReturn:
    """Answer the client's event on standard input, and exit."""
    if client not in CLIENTS:
        sys.exit(f"error: there is no hook for {client!r}; the clients are {', '.join(CLIENTS)}")
    _Run(CLIENTS[client], read_only).start()


class _Run:
    def __init__(self, client: Client, read_only: bool) -> None:
        self._client = client
        self._read_only = read_only
        self._event: Event | None = None
        # Never released: only the first to finish, the work or its timer, may answer.
        self._finished = threading.Lock()

    def start(self) -> NoReturn:
        # A lock, a stalled disk or input that never ends must not keep the client waiting.
        timeout = TimeoutError(f"no answer within {_TIMEOUT_SECONDS} seconds")
        timer = threading.Timer(_TIMEOUT_SECONDS, self._finish, [timeout])
        timer.daemon = True
        timer.start()
        try:
            answer = self._answer()
        except Exception as error:
            self._finish(error)
        self._finish(answer)

    def _answer(self) -> Json | None:
        # Windows PowerShell puts a byte order mark before what it pipes.
        text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
        event = Event(self._client, json.loads(text), is_read_only=self._read_only)
        if not event.concerns_arx:
            return None
        self._event = event
        if event.duty is Duty.PROMPT:
            note_prompt(event)
            return event.hooks.answers.prompt_passes
        # Imported here, so that an engine that cannot be loaded is reported like any other failure.
        from arx_mcp.hooks.answers import answer

        return answer(event)

    def _finish(self, outcome: Json | Exception | None) -> NoReturn:
        self._finished.acquire()
        answer = self._report(outcome) if isinstance(outcome, Exception) else outcome
        answer = answer or self._client.hooks.answers.nothing
        if answer is not None:
            with suppress(OSError):
                print(json.dumps(answer), flush=True)
        os._exit(0)

    def _report(self, error: Exception) -> Json | None:
        """Print the error, and return it as a warning too, since most clients only log standard error."""
        cause = _describe(error)
        with suppress(OSError):
            print(f"arx-mcp hook: skipped: {cause}", file=sys.stderr, flush=True)
        if self._event is None:
            return None
        return self._event.warning(f"arx cannot check changes against the decision journal: {cause}")


def _describe(error: Exception) -> str:
    """Return the error as one line. Arx's own errors are written for users; any other needs its type."""
    is_ours = type(error).__module__.startswith(("arx_engine.", "arx_mcp."))
    cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
    return "".join(letter if letter.isprintable() else " " for letter in cause[:_CAUSE_CHARS])
