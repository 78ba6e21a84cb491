"""`arx export`: the journal as a document, as data, or as a graph."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from arx_engine.arguments import choice
from arx_engine.entry import Entry
from arx_engine.export.decision_log import decision_log
from arx_engine.export.mermaid import mermaid
from arx_engine.export.published import Published, publish
from arx_engine.record import Record
from arx_engine.search.filters import Filters
from arx_engine.storage import entry_file
from arx_engine.storage.archive import file_texts
from arx_engine.storage.folder import Folder
from arx_engine.text.clean import json_text
from arx_engine.workspace import Workspace


def export(workspace: Workspace, filters: Filters, format: str) -> str:
    """The text ends with a line end."""
    writers: dict[str, Callable[[Published], str]] = {
        "markdown": decision_log,
        "json": partial(_json, workspace.folder),
        "mermaid": mermaid,
    }
    format = choice("format", format, list(writers))
    return publish(workspace, filters, writers[format], every_version=format != "markdown")


def _json(folder: Folder, published: Published) -> str:
    entries = published.entries(keep_ids=True)
    rows = zip(published.shown, file_texts(folder, (entry.copies for entry in published.shown)), strict=True)
    # An entry to a line keeps two exports easy to compare.
    lines = ",\n".join(json_text(_with_raw(entries[entry], entry.record, raw)) for entry, raw in rows)
    return f'{{"entries": [\n{lines}\n]}}\n'


def _with_raw(entry: Entry, record: Record, raw: str) -> dict[str, Any]:
    if (entry.title, entry.body) != (record.title, record.body):
        texts = {"type": entry.type, "title": entry.title, "body": entry.body, "extra": dict(entry.extra)}
        raw = entry_file.render(record.having(**texts))
    # A stand-in has no state, and nothing else but its id.
    current = [end.brief() if end.state else {"id": end.id} for end in entry.current]
    return entry.to_json() | {"current": current, "raw": raw}
