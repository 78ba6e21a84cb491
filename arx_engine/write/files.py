"""What a draft must be to be stored, and the one way that an entry's file is made."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from arx_engine import limits
from arx_engine.arguments import choice
from arx_engine.errors import InvalidInputError
from arx_engine.fields import FIELDS, LINK_KEYS, TYPES, Field
from arx_engine.kinds import parse_rule
from arx_engine.record import Record
from arx_engine.storage import archive, disk, entry_file
from arx_engine.storage.folder import Folder
from arx_engine.storage.root import stored_path
from arx_engine.text import ids
from arx_engine.text.clean import clip, tidy_body
from arx_engine.text.globs import MOST_ALTERNATIVES, has_too_many_alternatives


def checked(root: Path, draft: Record) -> Record:
    """Return `draft` as it will be stored, with an id. Raise if it cannot be stored."""
    record = draft.having(**{field.key: _checked_value(field, getattr(draft, field.key)) for field in FIELDS})
    if not record.title:
        raise InvalidInputError("the title is blank")
    if len(record.title) > limits.TITLE_CHARS:
        raise InvalidInputError(f"the title is over the limit of {limits.TITLE_CHARS:,} characters; use the body")
    if not record.actor:
        raise InvalidInputError("the actor is blank")
    for text in record.rule_texts:
        if not text.strip() or len(text.splitlines()) > 1:
            raise InvalidInputError(f"a rule is text on one line, which '{clip(text, 60)}' is not")
    type = choice("type", record.type, TYPES)
    record = record.having(
        id=record.id or ids.new_id(type, record.moment),
        type=type,
        actor=record.actor.strip().lower(),
        body=tidy_body(draft.body),
        paths=tuple(dict.fromkeys(stored_path(root, path) for path in record.paths)),
        forbids=tuple(dict.fromkeys(text.strip() for text in record.forbids)),
        rules=tuple(dict.fromkeys(str(parse_rule(text)) for text in record.rules)),
    )
    for path in record.paths:
        if has_too_many_alternatives(path):
            raise InvalidInputError(f"the braces of {clip(path, 80)} give over the limit of {MOST_ALTERNATIVES} paths")
    if len(entry_file.render(record.having(body="")).encode()) > limits.FRONT_MATTER_BYTES:
        raise InvalidInputError(limits.FRONT_MATTER_TOO_LARGE)
    if len(entry_file.render(record).encode()) > limits.ENTRY_BYTES:
        raise InvalidInputError(limits.ENTRY_TOO_LARGE)
    for id in (id for key in LINK_KEYS for id in getattr(record, key)):
        if not (ids.hex_part(id) or _reads_back(id, record)):
            raise InvalidInputError(f"a link to '{id}' would not read back as that id; give that entry a plainer `id:`")
    return record


def _checked_value(field: Field[Any], value: Any) -> Any:
    """Return a value as it would read from a file, where a blank text is none."""
    if not isinstance(value, str | tuple):
        return value
    try:
        (value if isinstance(value, str) else "".join(value)).encode()
    except UnicodeEncodeError:
        raise InvalidInputError(f"the {field.name} is not valid Unicode text") from None
    if isinstance(value, tuple):
        return value
    try:
        return field.parse(value) if value.strip() else None
    except ValueError as error:
        raise InvalidInputError(f"the {field.name} '{clip(value, 60)}' {error}; {field.advice}") from None


def _reads_back(id: str, record: Record) -> bool:
    """Try a link to a hand-made id, which can look like something else: `a.md`, `none`, or two ids."""
    linking = Record(id=record.id, type=record.type, moment=record.moment, title="link", supersedes=[id])
    return entry_file.parse(entry_file.render(linking), "")[0].supersedes == (id,)


def as_file(folder: Folder, record: Record) -> tuple[Path, bytes]:
    return folder.journal / f"{record.id}.md", entry_file.render(record).encode()


def create_file(folder: Folder, record: Record) -> None:
    """Write a checked record under its own id. The caller holds the lock."""
    disk.create(*as_file(folder, record), folder.path)


def create_with_free_id(folder: Folder, record: Record) -> Record:
    with disk.failing_as(f"write the entry in {folder.journal}"):
        while True:
            if not archive.recently_holds(folder, record.id):
                with suppress(FileExistsError):
                    create_file(folder, record)
                    return record
            record = record.having(id=ids.new_id(record.type, record.moment))
