"""All that a command prints passes through here, so that no journal text can act on a terminal or a CI log."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

import click

from arx_engine import Entry, one_line, printable

SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}

_STATE_COLOURS = {"active": "green", "superseded": "yellow", "reversed": "red"}
_MARK_WORDS = {"fork": "part of a fork"}
_MOST_MARKED = 20
# GitHub Actions acts on the first at the start of a line. It and Azure Pipelines act on the second anywhere.
_COMMAND_START = (
    r"(?im)^[^\S\n]*:(?=:(?:error|warning|notice|debug|(?:end)?group|echo|(?:add|set|save|stop|remove|internal)-[\w-]+)"
    r"(?: .*)?::)|##(?=(?:vso)?\[)"
)
_closed_pipes: set[int] = set()


@cache
def on_terminal() -> bool:
    return sys.stdout.isatty()


@cache
def _coloured() -> bool:
    return on_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, **style: Any) -> str:
    """Make a text safe, and colour it on a terminal. Only what this returns may go to `say_styled`."""
    if not (style and _coloured()):
        return printable(text)
    return click.style(printable(text), **style)


def say_styled(lines: Iterable[str]) -> None:
    say_exactly(_without_commands("".join(f"{line}\n" for line in lines)))


def _without_commands(text: str) -> str:
    """Break up, with a space, whatever a CI service would take for a command in its log."""
    if "::" not in text and "##" not in text:
        return text
    return re.sub(_COMMAND_START, r"\g<0> ", text)


def say_exactly(text: str) -> None:
    """Print a text that is already safe, such as our own commands to a CI service."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        # `| head` has what it wanted.
        _closed_pipes.add(sys.stdout.fileno())
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_closed_pipe(error: OSError) -> bool:
    # Windows calls it an invalid argument.
    return error.errno in (errno.EPIPE, errno.EINVAL)


def say(text: str) -> None:
    """Print plain text, and a line end."""
    say_styled([printable(text)])


def tell(text: str) -> None:
    """Print one line for the person on standard error, where it stays out of a script's way."""
    print(_without_commands(one_line(text)), file=sys.stderr)


def wrapped(text: str, indent: int, most_lines: int | None = None) -> list[str]:
    """Fit a text to the terminal, with every line indented."""
    # Only a terminal needs these.
    from shutil import get_terminal_size
    from textwrap import wrap

    width = max(32, get_terminal_size().columns - indent)
    lines = wrap(text, width, break_on_hyphens=False, max_lines=most_lines, placeholder=" …")
    return [" " * indent + line for line in lines]


def state_styled(text: str, entry: Entry) -> str:
    return styled(text, fg=_STATE_COLOURS[entry.state])


def standing_word(entry: Entry) -> str | None:
    """Return the standing of an entry that has ended, if it differs from the state: "resolved", "rejected"."""
    if entry.is_open:
        return None
    # Most commands print no standing, and start sooner without it.
    from arx_engine import standing

    word = standing(entry).word
    return None if word == entry.state else word


def entry_line(entry: Entry) -> str:
    """Format `[state] ID (type) - title` for `say_styled`."""
    name = one_line(f"{entry.id} ({entry.type}) -")
    if not on_terminal():
        return f"[{entry.state}] {name} {one_line(entry.title)}"
    state, title = state_styled(f"[{entry.state}]", entry), one_line(entry.numbered_title)
    line = f"{state} {styled(name, dim=True)} {styled(title, bold=entry.active)}"
    if marks := [mark for mark in (standing_word(entry), *entry.marks) if mark]:
        line += styled(f" ({', '.join(marks)})", fg="magenta")
    return line + styled(f" (from {one_line(entry.journal)})", fg="cyan") if entry.journal else line


def tell_marks(entries: Iterable[Entry]) -> None:
    """Name forks, doubts, amendments and other journals on standard error, since piped lines have no room for them."""
    if on_terminal() or _closed_pipes:
        return
    marked: dict[str, list[str]] = {}
    for entry in entries:
        for mark in (*entry.marks, *([f"from {entry.journal}"] if entry.journal else [])):
            marked.setdefault(mark, []).append(entry.id)
    for mark, ids in marked.items():
        more = f" and {len(ids) - _MOST_MARKED:,} more" if len(ids) > _MOST_MARKED else ""
        tell(f"note: {_MARK_WORDS.get(mark, mark)}: {', '.join(ids[:_MOST_MARKED])}{more}")


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"note: {note}")
