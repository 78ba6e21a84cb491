"""What the browser asks of the terminal: copying text, and handing over to an editor."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from arx_engine import ArxError
from arx_tui.browser.jobs import in_daemon_thread
from arx_tui.editing import edit_file

T = TypeVar("T")


def copy(app: App[Any], text: str, what: str) -> None:
    """Copy through the terminal, which never confirms, and to the system's clipboard, which can be read back."""

    async def report() -> None:
        # Over SSH, this system's clipboard is not the user's.
        if "SSH_CONNECTION" not in os.environ and await in_daemon_thread(lambda: _copy_to_system(text)):
            app.notify(f"Copied {what}.")
        else:
            advice = "tmux needs “set -g set-clipboard on”" if "TMUX" in os.environ else "not every terminal does"
            app.notify(f"Asked the terminal to copy {what}. It may not have: {advice}.", timeout=6)

    app.copy_to_clipboard(text)
    app.run_worker(report, group="clipboard")  # type: ignore[arg-type]


def _copy_to_system(text: str) -> bool:
    import pyperclip

    try:
        pyperclip.copy(text)
        return pyperclip.paste().split() == text.split()
    except (pyperclip.PyperclipException, OSError, UnicodeError):
        return False


def edit_project_file(app: App[Any], root: Path, path: str, line: int | None = None) -> None:
    """Edit a file that the journal names. That is not trusted, so refuse one outside the project or in `.git`."""
    root = root.resolve()
    file = root / path
    in_git = ".git" in path.lower().replace("\\", "/").split("/")
    if in_git or not (file.is_relative_to(root) and os.path.isfile(file) and file.resolve() == file):
        raise ArxError(f"{path} is not a file of this project that can be edited here.")
    run_suspended(app, lambda: edit_file(file, line))


def run_suspended(app: App[Any], run: Callable[[], T]) -> T:
    """Give the terminal to `run`, and take it back afterwards."""
    with ExitStack() as stack:
        with suppress(SuspendNotSupported):
            stack.enter_context(app.suspend())
        # Ctrl+C is for the editor. Unlike an ignored signal, a handled one still reaches it.
        previous_handler = signal.signal(signal.SIGINT, lambda *_: None)
        stack.callback(signal.signal, signal.SIGINT, previous_handler)
        # Caught inside, because Textual takes the terminal back only if the block ends normally.
        try:
            return run()
        except (ArxError, OSError) as error:
            failure = error
    raise ArxError(str(failure))
