"""`arx redact`: taking a text out of all that arx has stored."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine.errors import InvalidInputError, ProtectedError, StorageError
from arx_engine.fields import is_person
from arx_engine.git.nested import nested_journals
from arx_engine.git.work_tree import shared_cache
from arx_engine.record import Record
from arx_engine.secrets import REDACTED
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.disk import drafts_folder
from arx_engine.storage.folder import Folder, place_in_work_tree, wait_for_git
from arx_engine.text.encoding import decode, decoded
from arx_engine.text.sources import source_file
from arx_engine.workspace import Workspace

_SHORTEST = 8
_TITLE_LINES = r"(?im)^title[ \t]*:[^\r\n]*(?:\r?\n[ \t]+[^\r\n]*)*"


class Redaction(NamedTuple):
    changed: tuple[str, ...]
    """The files, from the project's root or else whole."""
    remaining: tuple[str, ...]
    """Files that hold the text where arx does not edit: a key such as `scope`, a record's source, another's journal."""

    @property
    def notes(self) -> list[str]:
        notes = [f"{path} still holds the text, where arx does not edit; remove it by hand" for path in self.remaining]
        return [
            *notes,
            "git's history still holds the text if it was ever committed, as do other branches, clones and any site"
            " or export. If it is a credential, revoke it",
        ]

    def to_json(self) -> dict[str, Any]:
        return {"changed": list(self.changed), "remaining": list(self.remaining)}


def redact(workspace: Workspace, text: str, write_resume: Callable[[], object]) -> Redaction:
    """Replace each file whole, and the caches last, so that running it again finishes an interrupted run."""
    text = text.strip()
    if not is_person(workspace.actor):
        raise ProtectedError("only a person can redact; ask the user to run `arx redact`")
    if len(text) < _SHORTEST or text in REDACTED:
        raise InvalidInputError(f"the text to redact needs {_SHORTEST} characters or more, and is not '{REDACTED}'")
    folder, redactor = workspace.folder, _Redactor(text)
    nested = [Folder(folder.root / one) for one in workspace.nested()]
    ours = [one for one in (folder, *nested) if one.path.is_dir()]
    if not ours:
        raise InvalidInputError(f"there is no journal in {folder.root}")
    others = _other_journals(workspace)
    changed, remaining = [], []
    with disk.failing_as("redact (running it again goes on from there)"):
        for one in ours:
            with one.writing():
                wait_for_git(one.root)
                for path, edit in _files(one, redactor):
                    before, after = _edit(path, edit, one)
                    changed += [path] if after != before else []
                    remaining += [path] if redactor.is_in(after) else []
        # A journal's cache and its resume text hold the entries of those above and below it too.
        for cache in filter(None, [*(one.cache for one in (*ours, *others)), shared_cache(folder.root)]):
            _delete_caches(cache)
        # The text is not looked for whole, because a gist may have cut it short.
        stale = [one.resume for one in (*ours, *others) if text.split()[0][:_SHORTEST] in decode(_bytes(one.resume))]
        for path in stale:
            path.unlink()
    if folder.resume in stale:
        write_resume()
    above = [Folder.of(home) for home in workspace.homes().all if home.is_above]
    untouched = [path for one in above for path in (*_listed(one.journal), one.archive)]
    untouched += (path for one in (*ours, *above) for path in _listed(one.included))
    remaining += (path for path in (*untouched, *_sources(workspace)) if redactor.is_in(_bytes(path)))
    return Redaction(*(tuple(_named(folder, path) for path in paths) for paths in (changed + stale, remaining)))


def _other_journals(workspace: Workspace) -> list[Folder]:
    """Return the journals of the work tree that are above the root, or beside it."""
    top, place = place_in_work_tree(workspace.root)
    places = ["", *nested_journals(top)] if top else []
    return [Folder(top / one) for one in places if top and not one.startswith(place) and Folder.is_in(top, one)]


def _sources(workspace: Workspace) -> list[Path]:
    """Return the files of the imported records. A clone may name any, so only those in the project count."""
    names = workspace.read(lambda snapshot: {source_file(entry.source or "") for entry in snapshot.imported})
    paths = (workspace.root / name for name in sorted(names) if "\0" not in name)
    return [path for path in paths if path.resolve().is_relative_to(workspace.root.resolve())]


def _named(folder: Folder, path: Path) -> str:
    return (path.relative_to(folder.root) if path.is_relative_to(folder.root) else path).as_posix()


def _files(folder: Folder, redactor: _Redactor) -> Iterator[tuple[Path, Callable[[bytes], bytes]]]:
    """Yield each file that may hold the text, with the way to take it out."""
    for path in _listed(folder.journal):
        yield path, partial(redactor.in_entry, path.name)
    yield folder.archive, redactor.in_archive
    yield folder.checkpoint, redactor.in_checkpoint
    for path in (*_listed(folder.damaged), *_listed(drafts_folder())):
        yield path, redactor.anywhere


def _listed(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and not folder.is_symlink() else []


def _bytes(path: Path) -> bytes:
    """Read a file. What is no plain file holds no text of ours."""
    if os.path.islink(path) or not os.path.isfile(path):
        return b""
    with suppress(FileNotFoundError), disk.open_file(path) as file:
        return file.read()
    return b""


def _edit(path: Path, edit: Callable[[bytes], bytes], folder: Folder) -> tuple[bytes, bytes]:
    """Replace a file, unless git, which ignores our lock, changes it meanwhile. Return its bytes before and after."""
    stamp, before = archive.stamp(path), _bytes(path)
    after = before and edit(before)
    if after != before:
        with disk.staged(folder.path if path.is_relative_to(folder.path) else path.parent, [after]) as temporary:
            if archive.stamp(path) != stamp:
                raise StorageError(f"another program changed {path} meanwhile; nothing is lost. Try again")
            disk.move_over(temporary, path)
    return before, after


def _delete_caches(cache: Path) -> None:
    """Delete them whole, since an updated database would keep the text in its free pages."""
    for path in _listed(cache):
        if path.suffix != ".lock" and path.name != ".gitignore" and not path.is_dir():
            try:
                path.unlink(missing_ok=True)
            except PermissionError:
                # Windows deletes no file that a browser or a server has open, but lets it be emptied.
                disk.refuse_link(path)
                os.truncate(path, 0)


class _Redactor:
    def __init__(self, text: str) -> None:
        # A line may have been wrapped, indented or quoted between any two words.
        self._as_read = re.compile(r"\s[\s>]*?".join(map(re.escape, text.split())))
        self._spelt = re.compile(r"(?:[\s>]|\\++[nrt])+?".join(map(_spellings, text.split())))

    def is_in(self, data: bytes) -> bool:
        return bool(data and self._spelt.search(decode(data)))

    def anywhere(self, data: bytes) -> bytes:
        """Replace the text wherever it stands, in a file that cannot be parsed."""
        return _in_own_encoding(data, lambda text: self._spelt.sub(REDACTED, text))

    def in_entry(self, name: str, data: bytes) -> bytes:
        record = None if entry_file.is_ignored(name) else entry_file.read_bytes(data, name).record
        if record is None:
            return self.anywhere(data)
        wanted = self._record(record)
        edits = (_in_own_encoding(data, edit) for edit in self._edits(record, wanted))
        found = (one for one in edits if (record if one == data else entry_file.read_bytes(one, name).record) == wanted)
        return next(found, data if record == wanted else entry_file.render(wanted).encode())

    def _record(self, record: Record) -> Record:
        return record.having(title=self._plain(record.title), body=self._plain(record.body))

    def _plain(self, text: str) -> str:
        return self._as_read.sub(REDACTED, text)

    def _edits(self, record: Record, wanted: Record) -> Iterator[Callable[[str], str]]:
        """Yield ways to edit a file that keep its comments and layout, the most thorough first."""

        def with_title(text: str) -> str:
            line = f"title: {entry_file.scalar(wanted.title)}"
            return text if wanted.title == record.title else re.sub(_TITLE_LINES, lambda _: line, text, count=1)

        def in_body(text: str) -> str:
            head = re.match(r"(?s).*?---.*?\n---", text)
            end = head.end() if head else 0
            return with_title(text[:end]) + self._spelt.sub(REDACTED, text[end:])

        yield lambda text: with_title(self._spelt.sub(REDACTED, text))
        yield in_body

    def in_archive(self, data: bytes) -> bytes:
        lines = list(archive.by_line(io.BytesIO(data)))
        edited = [_in_own_encoding(line, self._line) for line in lines]
        return data if edited == lines else b"".join(edited)

    def _line(self, text: str) -> str:
        """Edit each whole record by its keys, and whatever is torn around them anywhere."""
        parts: list[str] = []
        for entry in (one for line in archive.lines(io.BytesIO(text.encode(errors="replace"))) for one in line.entries):
            before, found, rest = text.partition(entry.json)
            if found:
                parts += self._spelt.sub(REDACTED, before), self._archived(entry)
                text = rest
        return "".join(parts) + self._spelt.sub(REDACTED, text)

    def _archived(self, entry: archive.Archived) -> str:
        def edited(key: str, text: str) -> str:
            if key == "raw":
                return self.in_entry(f"{entry.record.id}.md", text.encode(errors="replace")).decode()
            return self._plain(text) if key in ("title", "content") else text

        return _with_values(entry.json, edited)

    def in_checkpoint(self, data: bytes) -> bytes:
        def edited(key: str, text: str) -> str:
            return self._plain(text) if key == "note" else text

        with suppress(ValueError, AttributeError, RecursionError):
            return _in_own_encoding(data, lambda text: _with_values(text, edited))
        return self.anywhere(data)


def _spellings(word: str) -> str:
    """Return a pattern for a word as it is, in YAML, in JSON, and in the archive's `raw`: YAML within JSON."""
    forms = {word, word.replace("'", "''"), *(json.dumps(word, ensure_ascii=escape)[1:-1] for escape in (False, True))}
    forms |= {json.dumps(form, ensure_ascii=False)[1:-1] for form in forms}
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})"


def _with_values(json_object: str, edit: Callable[[str, str], str]) -> str:
    """Return a JSON object with its texts edited. `edit` is given each key, in lower case, and its text."""
    old: dict[str, Any] = json.loads(json_object, strict=False)
    new = {key: edit(key.strip().lower(), value) if isinstance(value, str) else value for key, value in old.items()}
    return json_object if new == old else archive.as_json(new)


def _in_own_encoding(data: bytes, edit: Callable[[str], str]) -> bytes:
    """Edit bytes as text, keeping their encoding and line ends, since a guess at the encoding may be wrong."""
    encoding = decoded(data).encoding
    errors = "replace" if encoding.lower().startswith(("utf-16", "utf-32")) else "surrogateescape"
    text = data.decode(encoding, errors)
    edited = edit(text)
    return data if edited == text else edited.encode(encoding, errors)
