"""The entries that a query names outright: by id, by hex part, or by the number of an imported record."""

from __future__ import annotations

from collections.abc import Sequence

from arx_engine.cache.finding import by_record_number
from arx_engine.cache.view import View
from arx_engine.text import ids

_MOST_NUMBERS = 4


class Named:
    def __init__(self, view: View, words: Sequence[str]) -> None:
        self.entries: set[int] = set()
        self.records: set[int] = set()
        """Those of `entries` that were named as "ADR 24" is."""
        self.words: list[str] = []
        """The words that name them."""
        bare = [word.strip(".,;:()?!'\"") for word in words]
        for word in bare:
            number = view.number(ids.referenced_id(word))
            self._add([] if number is None else [number], [word])
            # Beside other words, "2026" or "face" is a word and not the start of a hex part.
            if ids.is_short_id(word) and (len(word) == 6 or len(words) == 1):
                self._add(view.by_hex(word), [word])
        numeric = [at for at, word in enumerate(bare) if any(map(str.isdigit, word)) and word not in self.words]
        for end in numeric[:_MOST_NUMBERS]:
            # The longest first, since "API ADR 3" is only one of the records that "ADR 3" may mean.
            for start in range(max(0, end - 2), end + 1):
                citation = bare[start : end + 1]
                if found := by_record_number(view, " ".join(citation)):
                    self._add(found, citation)
                    self.records.update(found)
                    break

    def _add(self, found: Sequence[int], words: Sequence[str]) -> None:
        if found:
            self.entries.update(found)
            self.words += words
