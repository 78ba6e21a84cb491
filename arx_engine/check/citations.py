"""Finding the lines of a file that cite an entry which no longer holds."""

import re
from collections.abc import Iterator
from functools import cache

from arx_engine.check.findings import Finding, all_named, once_a_line, quoted
from arx_engine.check.texts import written_ids
from arx_engine.code.literals import TextFinder, offsets
from arx_engine.code.source import Source
from arx_engine.entry import Entry
from arx_engine.homes import Home
from arx_engine.lineage import holding_instead
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip, folded
from arx_engine.text.ids import hex_part
from arx_engine.text.sources import CITATION


class CitationChecker:
    """Finds citations of entries that no longer hold, by id or as "ADR-12"."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.inactive = snapshot.inactive
        self._has_numbers = any(entry.record.label for entry in self.inactive)
        self._by_unusual_id = {
            folded(entry.written_id): entry.written_id
            for entry in self.inactive
            if _is_unusual_id(entry.written_id) and entry.has_fallen
        }
        self._unusual_ids = TextFinder(self._by_unusual_id)
        self._message = cache(_stale_message)
        self._fallen = cache(self._find_fallen)

    def findings(self, file: Source) -> list[Finding]:
        """Make one finding for each entry on each line."""
        if not self.inactive:
            return []
        return once_a_line(
            Finding("warning", "stale-citation", entry.id, self._message(entry, citation), file.path, line)
            for line, citation in self._citations(file)
            if (entry := self._fallen(citation, self._snapshot.home_around(file.path)))
        )

    def _citations(self, file: Source) -> Iterator[tuple[int, str]]:
        for text in self._unusual_ids.candidates(file.folded):
            yield from ((file.folded_line_at(at), self._by_unusual_id[text]) for at in offsets(file.folded, text))
        yield from ((file.folded_line_at(at), id) for at, id in written_ids(file.folded))
        if self._has_numbers and "adr" in file.folded:
            yield from ((file.line_at(found.start()), found[0]) for found in re.finditer(CITATION, file.text))

    def _find_fallen(self, citation: str, home: Home) -> Entry | None:
        """Return the cited entry if it has fallen. Where a number fits several records, all must have."""
        found = self._snapshot.cited(citation, home)
        return found[0] if found and all(entry.has_fallen for entry in found) else None


def _is_unusual_id(id: str) -> bool:
    """Tell whether an id lacks the usual shape, yet cannot be mistaken for a plain word or number."""
    return not hex_part(id) and "-" in id and any(digit in id for digit in "0123456789")


def _stale_message(entry: Entry, citation: str) -> str:
    if holding := holding_instead(entry):
        instead = f"in its place: {all_named(holding)}"
    else:
        instead = "nothing holds in its place" + (f", see {all_named(entry.current)}" if entry.current else "")
    return f"{clip(citation, 80)} {quoted(entry.title)} no longer holds; {instead}"
