"""`arx why`: what governs some files, what may, and what did until it was undone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from arx_engine.areas import governing
from arx_engine.arguments import choice
from arx_engine.cache.postings import Postings
from arx_engine.check.findings import all_named, named, quoted
from arx_engine.check.related import related
from arx_engine.entry import Entry, briefs, newest_first, once
from arx_engine.errors import InvalidInputError
from arx_engine.fields import STATES
from arx_engine.git.moves import moves_around
from arx_engine.lineage import holding_instead, restorable
from arx_engine.rules import rules_without_paths
from arx_engine.search.listing import Listed, Page
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import project_path
from arx_engine.workspace import Workspace

_MOST_NOTES = 3


class Why(Page[Listed]):
    """The entries that govern some files, and apart from them those that may."""

    def __init__(self, governing: Sequence[Entry], related: Sequence[Entry], notes: Sequence[str]) -> None:
        super().__init__(map(Listed.of, governing), len(governing), 0, notes=notes)
        self.related = tuple(map(Listed.of, related))

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"related": briefs(self.related)}


def why(workspace: Workspace, paths: Sequence[str], state: str) -> Why:
    if not paths:
        raise InvalidInputError("name at least one path")
    paths = [project_path(workspace.root, path) for path in paths]
    state = choice("state", state, (*STATES, "all"))
    workspace.meet(f"{path}/" for path in paths)

    def answer(snapshot: Snapshot) -> Why:
        moves = moves_around(workspace, snapshot, paths)
        entries = governing(snapshot, paths, moves)
        everywhere = rules_without_paths(snapshot, snapshot.entries, moves)
        files = map(snapshot.homes.from_top, paths)
        entries += newest_first({rule.entry for file in files for rule in everywhere.applying(file)})
        entries = once(entries)
        notes = list(_rolled_back(entries))
        if state == "active":
            shown = [entry for entry in entries if entry.in_force]
            if proposals := [entry for entry in entries if entry.active and entry.type == "proposal"]:
                notes.append(f"Proposed, and not in force: {all_named(proposals)}.")
        else:
            shown = [entry for entry in entries if state in ("all", entry.state)]
        others = related(snapshot, workspace.index.query(Postings), paths, set(entries))
        return Why(shown, others, notes)

    return workspace.read(answer)


def _rolled_back(entries: Sequence[Entry]) -> Iterator[str]:
    """Yield a note for each lineage that ends in a tombstone, unless what it had replaced governs again."""
    undone_by: dict[Entry, Entry] = {}
    governs = set(entries)
    for entry in newest_first(entry for entry in entries if not entry.active and entry.type != "proposal"):
        if not any(now.in_force for now in entry.current) and governs.isdisjoint(holding_instead(entry)):
            undone_by |= {end: entry for end in entry.current if end not in undone_by}
    for tombstone in newest_first(undone_by)[:_MOST_NOTES]:
        entry = undone_by[tombstone]
        restored = holding_instead(entry)
        now = f"in its place, for other files: {all_named(restored)}" if restored else "nothing holds in its place"
        text = f"{named(entry)} governed this, but was rolled back ({quoted(tombstone.title)}); {now}."
        earlier = restorable([entry])
        yield f"{text} It had replaced {all_named(earlier)}, which did not come back." if earlier else text
