"""Imported records whose files changed after the date that is published.

A record is dated as it dates itself, but an import takes the text and the status that it has on the day of the import.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from arx_engine.entry import Entry
from arx_engine.fields import WAITING
from arx_engine.git.history import PastFiles
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decode
from arx_engine.text.secrets import without_secrets
from arx_engine.text.sources import TOMBSTONE_SOURCE, source_file

if TYPE_CHECKING:
    from arx_engine.adr.records import Adr

_LEFT_OUT = "*The text and status of this record are left out, because its file changed after this date.*"


class ChangedRecords:
    def __init__(self, snapshot: Snapshot, past: PastFiles | None) -> None:
        files = {entry: source_file(entry.source or "") for entry in snapshot.imported} if past else {}
        changed = set(filter(past.has_changed, set(files.values()))) if past else set()
        contents = past.contents(changed) if past else {}
        texts = {file: without_secrets(tidy_body(decode(data))) for file, data in contents.items()}
        words = {file: " ".join(text.split()) for file, text in texts.items()}
        suspects = [entry for entry, file in files.items() if file in changed]
        # An entry may have been imported before its file changed, and a log changes with each record that it gains.
        self.entries = {
            entry
            for entry in suspects
            if " ".join(without_secrets(entry.body).split()) not in words.get(files[entry], "")
        }
        reversers = (new for entry in self.entries for new in entry.follow("reversed_by"))
        self.tombstones = {new.id for new in reversers if new.record.extra_text(TOMBSTONE_SOURCE)}
        """Those that an import wrote for them, which quote their status."""
        self._then = _read(snapshot, texts) if self.entries else {}

    def as_it_stood(self, entry: Entry) -> Entry:
        """Return a changed record without its text, and with the title and the standing that its file had then."""
        extra = {key: value for key, value in entry.extra.items() if key not in ("status", WAITING)}
        entry = entry.having(body=_LEFT_OUT, status=None, extra=extra, mentions=())
        then = self._then.get(entry.source or "")
        if not then:
            return entry
        # A record that a person has accepted or retyped in the journal stays so.
        entry = entry.having(title=then.title, type=entry.type if entry.revised else then.type)
        is_ended_by_import = self.tombstones.issuperset(entry.successors)
        if entry.active or then.status.ended or not is_ended_by_import:
            return entry
        entry = entry.having(state="active", reversed_by=())
        return entry.having(current=(entry,))


def _read(snapshot: Snapshot, texts: dict[str, str]) -> dict[str, Adr]:
    from arx_engine.adr.records import read_texts

    records = read_texts(snapshot.root, texts, {entry.source or "" for entry in snapshot.imported})
    return {record.source.name: record for record in records}
