"""The files that a tool call names, and the text that it would give them. Clients differ only in spelling."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import arx_engine
from arx_mcp.clients import Json
from arx_mcp.hooks.event import Event, first_value

_PATH = ("file_path", "filePath", "notebook_path", "path")
_WHOLE_TEXT = ("content", "contents", "code", "file_text")
_OLD_TEXT = ("old_string", "oldString", "oldText", "old_str")
_NEW_TEXT = ("new_string", "newString", "newText", "new_str")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_SEVERAL = ("edits", "replacements")
_PATCH = ("command", "patchText", "input", "patch")
_CELL_TEXT = ("new_source", "newCode")
_CELL_ACTION = ("edit_mode", "editType")
_CELL_ID = ("cell_id", "cellId")

_COMMAND = ("command", "cmd")
_FOLDER = ("workdir", "dir_path", "directory", "cwd")

_PATCH_HEADING = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?"


class Replacement(NamedTuple):
    old: str | None
    """None stands for all that the file holds."""
    new: str
    everywhere: bool = False


class FileUse(NamedTuple):
    path: Path
    replacements: list[Replacement]
    moved_from: Path | None = None
    deletes: bool = False

    def texts(self, read: Callable[[bytes], str]) -> tuple[str, str]:
        """Return the file's text before and after the call."""
        source = self.moved_from or self.path
        before = after = read(source.read_bytes()) if source.is_file() else ""
        for old, new, everywhere in self.replacements:
            if old is None:
                after = new
            elif old and old in after:
                after = after.replace(old, new, -1 if everywhere else 1)
            else:
                # Clients tolerate wrong spacing and quotes, so the edit may still be made.
                before = f"{before}\n{old}" if before else old
                after = f"{after}\n{new}" if after else new
        return before, after


def files_used(event: Event) -> list[FileUse]:
    """Return the files that the call reads or changes. A file that is only read has no replacements."""
    arguments = event.values["tool_input"]
    if isinstance(arguments, str):
        arguments = {"patch": arguments}
    if not first_value(arguments, _PATH + _SEVERAL):
        uses = list(_files_in_patch(_text(arguments, _PATCH) or "", event.folder))
        # A patch may delete a file only to write it anew.
        written = {use.path for use in uses if not use.deletes}
        return [use for use in uses if not (use.deletes and use.path in written)]
    replacements: dict[Path, list[Replacement]] = {}
    for edit in first_value(arguments, _SEVERAL) or [arguments]:
        name = first_value(edit, _PATH) or first_value(arguments, _PATH)
        if not name:
            continue
        if event.hooks.guesses_paths:
            name = _guess_path(event.folder, name, must_exist=bool(first_value(edit, _OLD_TEXT)))
        path = _absolute_path(event.folder, name)
        replacements.setdefault(path, []).extend(_replacements(edit, path))
    return [FileUse(path, made) for path, made in replacements.items()]


def command_run(event: Event) -> tuple[str, Path]:
    """Return the command line of a shell's call, and the folder in which it begins."""
    arguments = event.values.get("tool_input") or event.values
    command = first_value(arguments, _COMMAND) or ""
    if isinstance(command, list):
        from shlex import join

        command = join(command)
    return command, event.folder / (first_value(arguments, _FOLDER) or "")


def _text(values: Json, keys: tuple[str, ...]) -> str | None:
    text = first_value(values, keys)
    if isinstance(text, list):
        text = "\n".join(text)
    return text.replace("\r\n", "\n") if isinstance(text, str) else None


def _replacements(edit: Json, path: Path) -> Iterator[Replacement]:
    whole = _text(edit, _WHOLE_TEXT)
    new = _text(edit, _NEW_TEXT)
    cell = _text(edit, _CELL_TEXT)
    if new is not None:
        yield Replacement(_text(edit, _OLD_TEXT) or "", new, bool(first_value(edit, _EVERYWHERE)))
    elif whole is not None:
        yield Replacement(None, whole)
    elif edit.get("cell_type") == "markdown":
        return
    elif cell is not None and (action := first_value(edit, _CELL_ACTION)) != "delete":
        yield Replacement("" if action == "insert" else _cell_source(path, first_value(edit, _CELL_ID)), cell)


def _cell_source(notebook: Path, id: str | None) -> str:
    """Return the cell's text. VS Code's ids are not in the file, so there it may be any of the cells."""
    cells = []
    with suppress(OSError, ValueError):  # A new notebook may not be saved yet.
        cells = json.loads(notebook.read_bytes())["cells"]
    named = [cell for number, cell in enumerate(cells) if id in (cell.get("id"), f"cell-{number}")]
    return "\n".join("".join(cell["source"]) for cell in named or cells)


def _files_in_patch(patch: str, folder: Path) -> Iterator[FileUse]:
    """Yield the files of a patch in the format that OpenAI's models write."""
    pieces = re.split(_PATCH_HEADING, patch)[1:]
    for at in range(0, len(pieces), 4):
        action, name, new_name, body = pieces[at : at + 4]
        path = _absolute_path(folder, name.strip())
        if action == "Add":
            replacements = [Replacement(None, _hunk_lines(body, "+"))]
        elif action == "Delete":
            replacements = [Replacement(None, "")]
        else:
            hunks = re.split(r"(?m)^@@.*\n", body)
            replacements = [Replacement(_hunk_lines(hunk, " -"), _hunk_lines(hunk, " +")) for hunk in hunks if hunk]
        if new_name:
            yield FileUse(_absolute_path(folder, new_name.strip()), replacements, moved_from=path)
        else:
            yield FileUse(path, replacements, deletes=action == "Delete")


def _hunk_lines(hunk: str, marks: str) -> str:
    """Return the lines that begin with one of the marks, without it. An empty line always counts."""
    lines = hunk.rstrip("\n").split("\n")
    return "\n".join(line[1:] for line in lines if line[:1] in marks)


def _guess_path(folder: Path, name: str, *, must_exist: bool) -> str:
    """Return the file that the client will take this name for."""
    if name.startswith("@") and not (folder / Path(name).parts[0]).exists():
        name = name[1:].lstrip("/\\")
    if not must_exist or Path(name).is_absolute() or (folder / name).exists():
        return name
    ending = name.replace("\\", "/")
    files = arx_engine.project_files(folder)  # Looked up only now, since it loads the code for git.
    found = [file for file in files if file.endswith(ending) and Path(file).name == Path(ending).name]
    # The client searches level by level and stops early, so it finds the shallowest.
    return min(found, key=lambda file: file.count("/"), default=name)


def _absolute_path(folder: Path, name: str) -> Path:
    """Return the path with its symbolic links kept, since a rule may govern the file by that name."""
    path = folder / os.path.expanduser(name)
    return Path(os.path.realpath(path)) if ".." in path.parts else path
