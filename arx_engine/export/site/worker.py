"""A second process for work on journal text that may never end, since only a process can be stopped from outside."""

from __future__ import annotations

import faulthandler
import os
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

T = TypeVar("T")

_MOST_OVERRUNS = 3
_MOST_BYTES = 1024**3
# Not `multiprocessing`, which would run the main script of a program that uses arx as a library once more.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class WorkError(Exception):
    """Says in a few words why there is no result."""


class Worker:
    """Starts its process when that is first needed, and again after a call has overrun."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._overruns: Counter[object] = Counter()

    def call(self, function: Callable[..., T], *arguments: object, seconds: float) -> T:
        """Call a module's function. One that has overrun a few times is given up, so that the waits cannot add up."""
        if self._overruns[function] >= _MOST_OVERRUNS:
            raise WorkError("too many others took too long")
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *filter(None, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TZ": "UTC"},
        )
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, arguments, seconds), self._process.stdin)
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            self._overruns[function] += 1
            raise WorkError(f"it needs more than {seconds:g} seconds, or too much memory") from None
        if error:
            raise WorkError(error)
        return cast(T, result)

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
        self._process = None


def serve() -> None:
    """Answer calls until the input ends."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    while True:
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        # This ends the process even in the middle of compiled code, and even if arx itself has been killed.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = (function(*arguments), "")
        except Exception as error:
            answer = (None, str(error).partition("\n")[0] or type(error).__name__)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()
