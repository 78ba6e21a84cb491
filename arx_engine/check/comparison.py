"""Two states of the journal side by side. Readings are compared, so compaction and line ends are no change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from arx_engine.cache.view import View
from arx_engine.git.past_journal import JournalFiles
from arx_engine.record import Copy, Record, merged


class Comparison:
    def __init__(self, before: View, after: View, ids: Collection[str] = ()) -> None:
        """Only the entries of `ids` may differ."""
        self.before, self.after = before, after
        self.records_before, self.records_after = _stated(before, ids), _stated(after, ids)
        self.ids = [id for id in ids if self.records_before.get(id) != self.records_after.get(id)]


@contextmanager
def compared(view: View, old_files: JournalFiles, new_files: JournalFiles) -> Iterator[Comparison]:
    """`new_files` tell the new state from the work tree, and `old_files` the old state from the new."""
    if not (old_files or new_files):
        yield Comparison(view, view)
        return
    from arx_engine.cache.variant import variant

    with variant(view, new_files | old_files) as before, variant(view, new_files) as after:
        yield Comparison(before.view, after.view, before.differing | after.differing)


def _stated(view: View, ids: Collection[str]) -> dict[str, Record]:
    """What each entry's own copies say, without what it inherits from an earlier version. Oldest first."""
    numbers = view.newest_first(view.having("id", *ids))[::-1] if ids else []
    copies: defaultdict[int, list[Copy]] = defaultdict(list)
    for number, copy in view.stored_copies(numbers):
        copies[number].append(copy)
    records = (merged(copies[number]) for number in numbers)
    return {record.id: record for record in records}
