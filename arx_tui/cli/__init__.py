"""The `arx` command. It loads only the module of the command that is run, and never Textual for a plain one."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from contextlib import closing, suppress
from typing import NoReturn


def main() -> None:
    _run(sys.argv[1:], "arx")


def browse() -> None:
    _run(["browse", *sys.argv[1:]], "arx")


def _run(arguments: list[str], name: str) -> None:
    # Loading modules and indexing make many objects and next to no garbage; looking for it takes a tenth of a run.
    gc.disable()
    from arx_engine import ArxError
    from arx_tui.cli.output import is_closed_pipe, tell

    for name_of_stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, name_of_stream) is None:  # It was closed before we began.
            setattr(sys, name_of_stream, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _browse() if _is_for_the_browser(arguments) else _command(arguments, name)
        sys.stdout.flush()
    except ArxError as error:
        cause, *choices = str(error).split("\n  ")
        tell(f"error: {cause}")
        for choice in choices:
            tell(f"  {choice}")
        status = 1
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        # Standard output is gone or full.
        status = 0 if is_closed_pipe(error) else 1
        if status:
            tell(f"error: {error}")
    _exit(status)


def _is_for_the_browser(arguments: list[str]) -> bool:
    """With nothing to parse, its start need not wait for click to load."""
    if arguments not in ([], ["browse"]) or "_ARX_COMPLETE" in os.environ:
        return False
    from arx_tui.browser.launch import has_terminal

    return has_terminal()


def _browse() -> NoReturn:
    from arx_tui.browser.launch import open_browser
    from arx_tui.cli.session import Session

    with closing(Session(None)) as session:
        open_browser(session.journal.root, session.actor)


def _command(arguments: list[str], name: str) -> int:
    import click

    from arx_tui.cli.app import arx
    from arx_tui.cli.output import tell

    try:
        return arx.main(arguments, name, standalone_mode=False, windows_expand_args=False) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else name
        tell(f"error: {error.format_message()}")
        tell(f"Try '{command} --help'.")
        return 2
    except click.ClickException as error:
        tell(f"error: {error}")
        return 1
    except click.Abort:
        return 130


def _exit(status: int) -> NoReturn:
    """As `sys.exit`, without taking every module apart, which is a twentieth of a short command."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
