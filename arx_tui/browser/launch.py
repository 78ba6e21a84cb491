"""From a command to the running browser."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import NoReturn

from arx_engine import ArxError


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_browser(root: Path, actor: str) -> NoReturn:
    if not has_terminal():
        raise ArxError("the browser needs a terminal; try `arx list` or `arx --help`")
    if not sys.stderr.isatty():
        # Textual draws on standard error, so with that sent elsewhere the browser would run unseen.
        os.dup2(sys.stdout.fileno(), 2)
    from arx_tui.browser.opening import Opening

    opening = Opening(root, actor)
    # A keystroke is answered in two or three frames, so their length is most of the wait. Idle, there are none.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    from arx_tui.browser.app import Browser
    from arx_tui.browser.terminal import exit_when_closed

    if opening.refusal:
        raise opening.refusal
    exit_when_closed()
    browser = Browser(opening)
    browser.run()
    sys.exit(browser.return_code or 0)
