"""The files that a tool call names, and the text that it would give them. Clients differ only in spelling."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arx_mcp.hooks.dialects import Json

_PATH = ("file_path", "filePath", "notebook_path", "path")
_WHOLE_TEXT = ("content", "contents", "code")
_OLD_TEXT = ("old_string", "oldString", "oldText")
_NEW_TEXT = ("new_string", "newString", "newText")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_SEVERAL = ("edits", "replacements")
_PATCH = ("command", "patchText", "input")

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

    def texts(self, read: Callable[[bytes], str]) -> tuple[str, str]:
        """The file's text before and after the call."""
        source = self.moved_from or self.path
        before = after = read(source.read_bytes()) if source.is_file() else ""
        for old, new, everywhere in self.replacements:
            if old is None:
                after = new
            elif old and old in after:
                after = after.replace(old, new, -1 if everywhere else 1)
            else:
                # Clients forgive wrong spacing and quotes, so the edit may be made all the same.
                before = f"{before}\n{old}" if before else old
                after = f"{after}\n{new}" if after else new
        return before, after


def files_used(tool: str, arguments: Json, folder: Path) -> list[FileUse]:
    """Relative paths start from `folder`."""
    if tool == "apply_patch":
        return list(_patched(_text(arguments, _PATCH) or "", folder))
    replacements: dict[Path, list[Replacement]] = {}
    for edit in first(arguments, _SEVERAL) or [arguments]:
        name = first(edit, _PATH) or first(arguments, _PATH)
        if name:
            path = _whole_path(folder, name)
            replacements.setdefault(path, []).extend(_replacements(edit, path))
    return [FileUse(path, made) for path, made in replacements.items()]


def first(values: Json, keys: tuple[str, ...]) -> Any:
    return next((values[key] for key in keys if values.get(key) is not None), None)


def _text(values: Json, keys: tuple[str, ...]) -> str | None:
    text = first(values, keys)
    return text.replace("\r\n", "\n") if isinstance(text, str) else None


def _replacements(edit: Json, path: Path) -> Iterator[Replacement]:
    whole = _text(edit, _WHOLE_TEXT)
    new = _text(edit, _NEW_TEXT)
    cell = _text(edit, ("new_source",))
    if new is not None:
        yield Replacement(_text(edit, _OLD_TEXT) or "", new, bool(first(edit, _EVERYWHERE)))
    elif whole is not None:
        yield Replacement(None, whole)
    elif cell is not None and edit.get("edit_mode") != "delete":
        yield Replacement(_replaced_cell(edit, path), cell)


def _replaced_cell(edit: Json, notebook: Path) -> str:
    if edit.get("edit_mode") == "insert":
        return ""
    for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"]):
        if edit.get("cell_id") in (cell.get("id"), f"cell-{number}"):
            return "".join(cell["source"])
    return ""


def _patched(patch: str, folder: Path) -> Iterator[FileUse]:
    """The files of a patch in the form that OpenAI's models write."""
    pieces = re.split(_PATCH_HEADING, patch)[1:]
    for at in range(0, len(pieces), 4):
        action, name, new_name, body = pieces[at : at + 4]
        path = _whole_path(folder, name.strip())
        if action == "Add":
            replacements = [Replacement(None, _side(body, "+"))]
        else:
            hunks = re.split(r"(?m)^@@.*\n", body)
            replacements = [Replacement(_side(hunk, " -"), _side(hunk, " +")) for hunk in hunks if hunk]
        if new_name:
            yield FileUse(_whole_path(folder, new_name.strip()), replacements, moved_from=path)
        else:
            yield FileUse(path, replacements)


def _side(hunk: str, marks: str) -> str:
    """The lines with one of those marks. An empty line is on both sides."""
    lines = hunk.rstrip("\n").split("\n")
    return "\n".join(line[1:] for line in lines if line[:1] in marks)


def _whole_path(folder: Path, name: str) -> Path:
    """Keep any link in it, since a rule may govern the file by that name."""
    path = folder / os.path.expanduser(name)
    return Path(os.path.realpath(path)) if ".." in path.parts else path
