"""Opens a body in the user's editor. The file survives any failure, of the editor or of the terminal."""

from __future__ import annotations

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import which
from tempfile import mkstemp
from typing import NamedTuple

import click

from arx_engine import ArxError, StorageError, decode, drafts_folder, printable

# Nobody reads a text and leaves it in less time than this.
_AT_ONCE_SECONDS = 1.5
_USUAL_EDITORS = ("notepad",) if os.name == "nt" else ("sensible-editor", "vim", "nano", "vi")
# How to name a line to the editors that do not take vi's `+12`.
_AT_A_LINE = {
    **dict.fromkeys("code code-insiders codium cursor windsurf".split(), "--goto {file}:{line}"),
    **dict.fromkeys("subl zed hx helix".split(), "{file}:{line}"),
    **dict.fromkeys("idea pycharm webstorm goland kate mate".split(), "--line {line} {file}"),
    **dict.fromkeys("notepad open xdg-open".split(), "{file}"),
    "notepad++": "-n{line} {file}",
}


class Edit(NamedTuple):
    text: str
    failure: str
    warning: str


def write_draft(text: str) -> Path:
    """Put `text` in a new file of the drafts folder, or failing that of the temporary folder."""
    try:
        drafts_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = mkstemp(".md", "arx-body-", drafts_folder())
    except OSError:
        descriptor, name = mkstemp(".md", "arx-body-")
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        file.write(text + "\n" if text and not text.endswith("\n") else text)
    return Path(name)


@contextmanager
def edited(text: str) -> Iterator[str]:
    """Edit a body for a command. The file stays until the block has recorded the text; any failure names it."""
    left = [file for file in drafts_folder().glob("arx-body-*") if file.stat().st_size]
    if left:
        _warn(f"text from an earlier edit is still kept in {max(left, key=os.path.getmtime)}; use it or delete it")
    file = write_draft(text)
    edit = edit_draft(file)
    if edit.warning:
        _warn(edit.warning)
    is_kept = edit.text.strip() not in ("", text.strip())
    try:
        if edit.failure:
            raise ArxError(edit.failure)
        yield edit.text
        is_kept = False
    finally:
        if is_kept:
            print(printable(f"The body that you wrote is kept in {file}"), file=sys.stderr)
        elif not edit.warning:
            file.unlink(missing_ok=True)


def edit_draft(file: Path) -> Edit:
    """Run the editor on a file from `write_draft`. After a warning, keep the file: it may hold more."""
    before, began = read_draft(file), time.monotonic()
    failure = ""
    try:
        edit_file(file)
    except ArxError as error:
        failure = str(error)
    warnings: list[str] = []
    after = read_draft(file, lambda problem: warnings.append(f"what the editor saved {problem}. It stays in {file}"))
    if not failure and after == before and time.monotonic() - began < _AT_ONCE_SECONDS:
        warnings.append(
            "the editor returned at once, with nothing written. If it opens a window, have it wait,"
            f' as in EDITOR="code --wait". What you save there stays in {file}'
        )
    return Edit(after, failure, " ".join(warnings))


def read_draft(file: Path, warn: Callable[[str], None] | None = None) -> str:
    try:
        return decode(file.read_bytes(), warn)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise StorageError(f"cannot read {file}: {error.strerror}") from error


def edit_file(file: Path, line: int | None = None) -> None:
    named = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    try:
        words = editor_words(named) or [next(filter(which, _USUAL_EDITORS), _USUAL_EDITORS[-1])]
        place = _AT_A_LINE.get(Path(words[0]).stem.lower(), "+{line} {file}") if line else "{file}"
        *options, filename = (word.format(file=file, line=line) for word in place.split())
        click.edit(filename=filename, editor=shlex.join([*words, *options]))
    except (click.ClickException, ValueError) as error:
        raise ArxError(f"the editor ($VISUAL or $EDITOR) failed or did not start: {error}") from None


def editor_words(named: str, *, windows: bool = os.name == "nt") -> list[str]:
    """Split a command into the program and its options. Its path may hold unquoted spaces, backslashes or `'`."""

    def found(program: str) -> str | None:
        return which(os.path.expanduser(os.path.expandvars(program)))

    def split(line: str) -> list[str]:
        lexer = shlex.shlex(line, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        if windows:
            lexer.escape, lexer.quotes = "", '"'
        return [os.path.expanduser(word) for word in lexer]

    pieces = named.split(" ")
    for count in range(len(pieces), 0, -1):
        program = found(" ".join(pieces[:count]))
        if program:
            return [program, *split(" ".join(pieces[count:]))]
    words = split(named)
    return [found(words[0]) or words[0], *words[1:]] if words else []


def _warn(message: str) -> None:
    print(printable(f"warning: {message}"), file=sys.stderr)
