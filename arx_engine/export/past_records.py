"""Imported records whose files changed after the date that is published.

A record is dated as it dates itself, but an import takes the text and the status that it has on the day of the import.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from arx_engine.cache.view import View
from arx_engine.entry import Entry
from arx_engine.fields import WAITING
from arx_engine.git.past_files import PastFiles
from arx_engine.model.summary import Summary
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decode
from arx_engine.text.secrets import without_secrets
from arx_engine.text.sources import TOMBSTONE_SOURCE, source_file

if TYPE_CHECKING:
    from arx_engine.adr.records import Adr

_LEFT_OUT = "*The text and status of this record are left out, because its file changed after this date.*"


class ChangedRecords:
    def __init__(self, view: View, past: PastFiles | None) -> None:
        files = {number: source_file(source) for number, source in view.column("source").items()} if past else {}
        changed = set(filter(past.has_changed, set(files.values()))) if past else set()
        contents = past.contents(changed) if past else {}
        texts = {file: without_secrets(tidy_body(decode(data))) for file, data in contents.items()}
        words = {file: " ".join(text.split()) for file, text in texts.items()}
        suspects = [number for number, file in files.items() if file in changed]
        # An entry may have been imported before its file changed, and a log changes with each record that it gains.
        self.numbers = {
            number
            for number, record in zip(suspects, view.records(suspects), strict=True)
            if " ".join(without_secrets(record.body).split()) not in words.get(files[number], "")
        }
        reversers = [number for found in view.reversers(self.numbers).values() for number in found]
        self.tombstones = {
            number: record.id
            for number, record in zip(reversers, view.records(reversers), strict=True)
            if record.extra_text(TOMBSTONE_SOURCE)
        }
        """Those that an import wrote for them, which quote their status."""
        self._then = _read(view, texts) if self.numbers else {}

    def as_it_stood(self, entry: Entry) -> Entry:
        """Return a changed record without its text, and with the title and the standing that its file had then."""
        extra = {key: value for key, value in entry.extra.items() if key not in ("status", WAITING)}
        entry = replace(entry, body=_LEFT_OUT, status=None, extra=extra, mentions=())
        then = self._then.get(entry.source or "")
        if not then:
            return entry
        # A record that a person has accepted or retyped in the journal stays so.
        entry = replace(entry, title=then.title, type=entry.type if entry.revised else then.type)
        is_ended_by_import = set(self.tombstones.values()).issuperset(entry.successors)
        if entry.active or then.status.ended or not is_ended_by_import:
            return entry
        entry = replace(entry, state="active", reversed_by=())
        return replace(entry, current=(Summary(**{key: getattr(entry, key) for key in Summary.__annotations__}),))


def _read(view: View, texts: dict[str, str]) -> dict[str, Adr]:
    from arx_engine.adr.files import Source
    from arx_engine.adr.reading import read
    from arx_engine.adr.vocabulary import vocabulary_of

    files = [Source(view.root / name, name, name, text) for name, text in texts.items()]
    records, _ = read(files, vocabulary_of(view.root), set(view.column("source").values()))
    return {record.source.name: record for record in records}
