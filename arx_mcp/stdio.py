"""Running the server on standard input and output."""

import errno
import signal
import sys
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import anyio
from anyio.abc import ObjectReceiveStream
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import RootModel, ValidationError

from arx_engine import ArxError
from arx_mcp import location
from arx_mcp.server import Journals, JournalServer

Answer = types.JSONRPCResponse | types.JSONRPCError

# Windows reports a closed pipe as an invalid argument.
_CLIENT_GONE = (errno.EPIPE, errno.EINVAL, errno.ECONNRESET)
# Longer than a write waits for the lock.
_LAST_ANSWERS_SECONDS = 30
_INVALID = types.JSONRPCError(
    jsonrpc="2.0", id=None, error=types.ErrorData(code=types.INVALID_REQUEST, message="Invalid request")
)


def serve(project: Path | None, *, read_only: bool, propose_only: bool = False) -> None:
    # As an exception, Ctrl-C would wait for the SDK's thread that reads input. A write is safe to kill at any point.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with closing(Journals(propose_only=propose_only)) as journals:
        _open_ahead(journals, project or location.without_roots())
        try:
            anyio.run(_run, JournalServer(journals, project, read_only=read_only).build())
        except* (OSError, anyio.BrokenResourceError) as failures:
            if failures.subgroup(_is_unexpected):
                raise
            # From 3.13, Python would complain of the answer that the SDK's own buffer still holds for the client.
            sys.unraisablehook = lambda unraisable: None


def _open_ahead(journals: Journals, project: Path | None) -> None:
    """Open the journal now, so that its entries are embedded by the first search.

    An error waits for a call, which can report it.
    """
    if project:
        with suppress(ArxError):
            journals.of(project)


def _is_unexpected(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno not in _CLIENT_GONE


async def _run(server: Server[object]) -> None:
    async with stdio_server() as (incoming, outgoing), incoming, outgoing:
        connection = Connection(incoming.receive, outgoing.send)
        await server.run(connection, connection, server.create_initialization_options())


@dataclass
class _Batch:
    unanswered: set[str] = field(default_factory=set)
    answers: list[Answer] = field(default_factory=list)


class Connection(ObjectReceiveStream[SessionMessage | Exception]):
    """Stands between the transport and the server, in both directions.

    The SDK drops the requests in hand when input ends, so a script that pipes in its calls would never learn
    whether its writes were made. And it ignores a batch, which protocol 2025-03-26 allows.
    """

    def __init__(
        self,
        receive: Callable[[], Awaitable[SessionMessage | Exception]],
        send: Callable[[SessionMessage], Awaitable[None]],
    ) -> None:
        self._receive = receive
        self._send = send
        self._unread: deque[SessionMessage | Exception] = deque()
        self._batches: list[_Batch] = []
        self._unanswered: set[str] = set()
        self._answered = anyio.Event()

    async def receive(self) -> SessionMessage | Exception:
        while not self._unread:
            await self._read_line()
        item = self._unread.popleft()
        match item:
            case SessionMessage(message=types.JSONRPCRequest(id=id)):
                self._unanswered.add(str(id))
            case SessionMessage(
                message=types.JSONRPCNotification(method="notifications/cancelled", params={"requestId": id})
            ):
                await self._finish(str(id))
        return item

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        if not isinstance(message, Answer):
            await self._send(item)
            return
        id = str(message.id)
        batch = next((batch for batch in self._batches if id in batch.unanswered), None)
        if batch:
            batch.answers.append(message)
        else:
            await self._send(item)
        await self._finish(id)

    async def aclose(self) -> None:
        """Leave the streams beneath to whoever opened them."""

    async def _read_line(self) -> None:
        try:
            item = await self._receive()
        except anyio.EndOfStream:
            with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
                while self._unanswered:
                    self._answered = anyio.Event()
                    await self._answered.wait()
            raise
        # The transport hands on a line that is no single message as the error, which holds what was parsed.
        refused = item.errors()[0]["input"] if isinstance(item, ValidationError) else None
        if refused == []:
            await self._send(SessionMessage(_INVALID))
        elif isinstance(refused, list):
            await self._unpack(refused)
        else:
            self._unread.append(item)

    async def _unpack(self, members: list[Any]) -> None:
        batch = _Batch()
        for member in members:
            try:
                message = types.jsonrpc_message_adapter.validate_python(member, by_name=False)
            except ValidationError:
                batch.answers.append(_INVALID)
                continue
            self._unread.append(SessionMessage(message))
            if isinstance(message, types.JSONRPCRequest):
                batch.unanswered.add(str(message.id))
        self._batches.append(batch)
        await self._send_whole_batches()

    async def _finish(self, id: str) -> None:
        for batch in self._batches:
            batch.unanswered.discard(id)
        await self._send_whole_batches()
        self._unanswered.discard(id)
        self._answered.set()

    async def _send_whole_batches(self) -> None:
        whole = [batch for batch in self._batches if not batch.unanswered]
        self._batches = [batch for batch in self._batches if batch.unanswered]
        for batch in whole:
            if batch.answers:
                # The transport writes any model as one line.
                answers = cast(types.JSONRPCMessage, RootModel[list[Answer]](batch.answers))
                await self._send(SessionMessage(answers))
