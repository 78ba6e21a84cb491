"""What a site holds, read from the index in one go."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arx_engine.entry import Entry
from arx_engine.export.published import STAND_IN, Published
from arx_engine.export.site.item import MOST_NAMED, Item
from arx_engine.export.site.names import page_path
from arx_engine.fields import LINKS
from arx_engine.git.provenance import Provenance

# A revision is written under `supersedes` too, so it comes first, to be the one that counts.
ENDING = sorted((kind for kind in LINKS if kind.ends), key=lambda kind: kind.key != "revises")
LASTING = [kind for kind in LINKS if not kind.ends]

_ENDING_KEYS = {key for kind in ENDING for key in (kind.key, kind.inverse)}


class Contents:
    def __init__(self, published: Published, provenances: Mapping[str, Provenance]) -> None:
        chosen = set(published.shown)
        entries = published.entries()
        order = list(entries)
        stands_for = _standing_for(order)
        items = {
            stored: Item(entries[stored], place, stored.record.label)
            for place, stored in enumerate(order)
            if stands_for[stored] == stored
        }
        self.as_of = published.snapshot.until
        self._stand_in = stand_in = Item(STAND_IN, -1, None)
        self._by_id = {entries[stored].id: items.get(stands_for[stored], stand_in) for stored in order}
        self._by_id[STAND_IN.id] = stand_in
        self._latest: dict[str, list[Item]] = {}
        families: defaultdict[str, list[Entry]] = defaultdict(list)
        written: defaultdict[str, dict[str, Provenance]] = defaultdict(dict)
        for stored, entry in entries.items():
            family = stored.first_id
            families[family].append(entry)
            if entry.id in provenances:
                written[family][entry.id] = provenances[entry.id]
            self._latest[entry.id] = sorted((items.get(end, stand_in) for end in stored.latest), key=_place)
            self._link(entry)
        for stored, item in items.items():
            family = stored.first_id
            item.versions, item.provenances = families[family], written[family]
            item.is_earlier = stored.hidden
            item.current = [self._by_id[end.id] for end in item.entry.current[:MOST_NAMED]]
            if stored in chosen:
                item.path = page_path(item.name)
        self.items = [item for item in reversed(items.values()) if item.path]
        """Those that have a page, the last written first."""
        self.revised = {
            entry.id: pages
            for stored, entry in entries.items()
            if stored.hidden and (pages := [one for one in self._latest[entry.id] if one.path])
        }
        """For each earlier version, the latest ones that have a page."""
        for item in items.values():
            if item.entry.id in self.revised:
                item.path = page_path(item.name)
        sides = (
            {items.get(stands_for.get(end, end), stand_in) for end in ends} for _, ends in published.snapshot.forks
        )
        self.forks = [self._fork(list(ends)) for ends in sides]
        # A record keeps its file when its title changes, which makes a new entry of it.
        sourced = [item for item in reversed(self.items) if item.entry.source]
        sourced.sort(key=lambda item: item.entry.type != "tombstone")
        self.by_source = {str(item.entry.source): item for item in sourced}

    def latest(self, id: str) -> Item | None:
        return self._latest[id][-1] if id in self._latest else None

    def _link(self, entry: Entry) -> None:
        """An item has the lineage of all the versions that it stands for, and the other links of the last."""
        item = self._by_id[entry.id]
        if item is self._stand_in:
            return
        revisions = {*entry.revises, *entry.revised_by}
        for fact in item.facts if entry is item.entry else entry.facts():
            if not fact.are_ids or fact.key == "current" or (entry is not item.entry and fact.key not in _ENDING_KEYS):
                continue
            for id in fact.values:
                other = self._by_id.get(id, item)
                if other is not item and not (id in revisions and fact.key in ("supersedes", "superseded_by")):
                    item.links.setdefault(fact.key, {})[other] = None
                    item.link_labels[fact.key] = fact.label.capitalize()

    def _fork(self, ends: list[Item]) -> list[Item]:
        ends.sort(key=_place, reverse=True)
        for end in (end for end in ends if end is not self._stand_in):
            others = (other for other in ends[: MOST_NAMED + 1] if other is not end)
            end.rivals = sorted({*end.rivals, *others}, key=_place, reverse=True)[:MOST_NAMED]
        return ends


def _place(item: Item) -> int:
    return item.place


def _standing_for(order: Sequence[Entry]) -> dict[Entry, Entry]:
    """Each entry's latest revision, but never past a version at which lines part: that one stands for itself."""

    def next_version(stored: Entry) -> Entry | None:
        if stored.twin_of:
            return stored.twin_of
        if not stored.hidden:
            return None
        successors = stored.after
        if len(stored.latest) > 1 or not all(stored.is_version_of(one) for one in successors):
            return None
        return successors[0] if len(successors) == 1 else next(iter(stored.latest))

    stands_for: dict[Entry, Entry] = {}
    for stored in reversed(order):
        passed: dict[Entry, None] = {}
        while stored not in stands_for and stored not in passed:
            passed[stored] = None
            following = next_version(stored)
            stored = stored if following is None else following
        stands_for |= dict.fromkeys(passed, stands_for.get(stored, stored))
    return stands_for
