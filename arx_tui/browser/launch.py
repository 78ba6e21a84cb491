"""Starts the browser in the user's terminal."""

from __future__ import annotations

import os
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from arx_engine import ArxError
from arx_tui.browser.loader import Loader

_CHECK_SECONDS = 0.25
_HUNG_UP = 129


def open_browser(root: Path, actor: str, path: str | None = None) -> NoReturn:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ArxError("the browser needs a terminal; try `arx list` or `arx --help`")
    if not sys.stderr.isatty():
        # Textual draws on standard error, so with that sent elsewhere the browser would run unseen.
        os.dup2(sys.stdout.fileno(), 2)
    loader = Loader(root, actor)
    # A keystroke is answered in two or three frames, so their length is most of the wait. Idle, there are none.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    # While a check runs in a thread, each step of a keystroke waits this long for its turn. The default is 5 ms.
    sys.setswitchinterval(0.0005)
    from arx_tui.browser.app import Browser  # Textual loads while the loader reads the first rows.

    if loader.fatal_error:
        raise loader.fatal_error
    threading.Thread(target=_exit_when_terminal_closes, name="arx-terminal", daemon=True).start()
    browser = Browser(loader, path)
    browser.run()
    sys.exit(browser.return_code or 0)


def _exit_when_terminal_closes() -> None:
    """End the process even if no hang-up signal comes, or Textual would read the closed terminal for ever.

    Textual cannot shut down without a terminal either. No text is lost, since forms save theirs as it is typed.
    """
    while os.isatty(0):
        time.sleep(_CHECK_SECONDS)
    os._exit(_HUNG_UP)
