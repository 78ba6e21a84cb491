"""Inverting text in a second process, while this one goes on reading entries.

Threads would take turns, and `multiprocessing` would run the caller's own script again.
"""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, TYPE_CHECKING, cast

from arx_engine.cache.inversion import Inverter, Rows, Text

if TYPE_CHECKING:
    from subprocess import Popen

# It imports from where we do, and so never from the project that it is started in.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


class SecondCoreError(Exception):
    """The process did not start, or did not finish."""


class SecondCore:
    """Inverts as `Inverter` does. The process starts only for texts that do not all come at once."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None
        self._owes_rows = False

    def invert(self, texts: list[Text], ending_block: int | None) -> Iterator[Rows]:
        if self._process is None and ending_block is not None:
            yield from Inverter().invert(texts, ending_block)
            return
        try:
            self._process = self._process or _start()
            requests, replies = cast("tuple[IO[bytes], IO[bytes]]", (self._process.stdin, self._process.stdout))
            earlier = list(_received(replies)) if self._owes_rows else []
            _send((texts, ending_block), requests)
            self._owes_rows = ending_block is None
            yield from earlier
            if not self._owes_rows:
                yield from _received(replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise SecondCoreError from error

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()


def _start() -> Popen[bytes]:
    from subprocess import DEVNULL, PIPE, Popen

    command = [sys.executable or "", "-S", "-P", "-c", _PROGRAM, *sys.path, _OUR_FOLDER]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _received(pipe: IO[bytes]) -> Iterator[Rows]:
    while rows := pickle.load(pipe):
        yield rows


def serve() -> None:
    """Runs until it is killed, or its input ends."""
    import gc

    gc.disable()
    inverter = Inverter()
    while True:
        for rows in inverter.invert(*pickle.load(sys.stdin.buffer)):
            _send(rows, sys.stdout.buffer)
        _send(None, sys.stdout.buffer)
