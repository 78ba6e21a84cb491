"""What a draft must be to be stored, and the one way that an entry's file is made."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from arx_engine import limits
from arx_engine.arguments import choice
from arx_engine.errors import InvalidInputError
from arx_engine.fields import LINK_KEYS, TEXT_LISTS
from arx_engine.model.summary import TYPES
from arx_engine.record import Record
from arx_engine.storage import disk
from arx_engine.storage.folder import Folder
from arx_engine.storage.root import project_path
from arx_engine.text import ids
from arx_engine.text.clean import clip, tidy_body


def checked(root: Path, draft: Record) -> Record:
    """`draft` as it will be stored. Raises if it cannot be."""
    from arx_engine.storage import entry_file

    for name in ("title", "scope", "body", "actor", *(field.key for field in TEXT_LISTS)):
        try:
            "".join(getattr(draft, name) or "").encode()
        except UnicodeEncodeError:
            raise InvalidInputError(f"the {name} is not valid Unicode text") from None
    if not draft.title.strip():
        raise InvalidInputError("the title is blank")
    if len(draft.title) > limits.TITLE_CHARS:
        raise InvalidInputError(f"the title is over the limit of {limits.TITLE_CHARS:,} characters; use the body")
    if not draft.actor.strip():
        raise InvalidInputError("the actor is blank")
    for text in draft.forbids:
        if not text.strip() or len(text.splitlines()) > 1:
            raise InvalidInputError(f"a rule is text on one line, which '{clip(text, 60)}' is not")
    type = choice("type", draft.type, TYPES)
    record = draft._replace(
        id=draft.id or ids.new_id(type, draft.moment),
        type=type,
        actor=draft.actor.strip().lower(),
        scope=draft.scope if draft.scope and draft.scope.strip() else None,
        body=tidy_body(draft.body),
        paths=tuple(dict.fromkeys(project_path(root, path) for path in draft.paths)),
        forbids=tuple(dict.fromkeys(text.strip() for text in draft.forbids)),
    )
    if len(entry_file.render(record._replace(body="")).encode()) > limits.FRONT_MATTER_BYTES:
        raise InvalidInputError(limits.FRONT_MATTER_TOO_LARGE)
    if len(entry_file.render(record).encode()) > limits.ENTRY_BYTES:
        raise InvalidInputError(limits.ENTRY_TOO_LARGE)
    for id in (id for key in LINK_KEYS for id in getattr(record, key)):
        if ids.hex_part(id):
            continue
        # A hand-made id can look like something else: `a.md`, `none`, or two ids.
        link = entry_file.render(Record(record.id, type, "", record.moment, "link", supersedes=[id]))
        if entry_file.parse(link, "")[0].supersedes != (id,):
            raise InvalidInputError(f"a link to '{id}' would not read back as that id; give that entry a plainer `id:`")
    return record


def create_file(folder: Folder, record: Record) -> None:
    """Write a checked record under its own id. The caller holds the lock."""
    from arx_engine.storage import entry_file

    disk.create(folder.journal / f"{record.id}.md", entry_file.render(record).encode(), folder.path)


def create_with_free_id(folder: Folder, record: Record) -> Record:
    from arx_engine.storage import archive

    with disk.failing_as(f"write the entry in {folder.journal}"):
        while True:
            if not archive.recently_holds(folder, record.id):
                with suppress(FileExistsError):
                    create_file(folder, record)
                    return record
            record = record._replace(id=ids.new_id(record.type, record.moment))
