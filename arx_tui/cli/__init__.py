"""The `arx` command's entry points. A plain command never loads Textual."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn


def main() -> None:
    _run(sys.argv[1:])


def browse() -> None:
    _run(["browse", *sys.argv[1:]])


def _run(arguments: list[str]) -> NoReturn:
    # Loading modules and indexing make many objects and almost no garbage. Looking for it takes a
    # tenth of a run, so this comes before the import.
    gc.disable()
    _prepare_streams()
    try:
        from arx_tui.cli.app import run

        status = run(arguments)
    except KeyboardInterrupt:
        status = 130
    _exit(status)


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed before we began.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _exit(status: int) -> NoReturn:
    """Exit without unloading every module, which takes a twentieth of a short command."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
