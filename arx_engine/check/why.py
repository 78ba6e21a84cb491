"""`arx why`: what governs some files, what may, and what did until it was undone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arx_engine.arguments import choice
from arx_engine.cache.view import View
from arx_engine.check.governing import closest_first
from arx_engine.check.related import related
from arx_engine.check.wording import all_named, named, quoted
from arx_engine.errors import InvalidInputError
from arx_engine.model.results import Listed, Page
from arx_engine.model.summary import STATES, Summary
from arx_engine.search.listing import listed_fields
from arx_engine.storage.root import project_path
from arx_engine.workspace import Workspace
from arx_engine.write.effects import holding_instead, restorable

_MOST_NOTES = 3


@dataclass(frozen=True)
class Why(Page[Listed]):
    """The entries that govern some files, and apart from them those that may."""

    related: tuple[Summary, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"related": [entry.to_json() for entry in self.related]}


def why(workspace: Workspace, paths: Sequence[str], state: str) -> Why:
    if not paths:
        raise InvalidInputError("name at least one path")
    paths = [project_path(workspace.root, path) for path in paths]
    state = choice("state", state, (*STATES, "all"))
    return workspace.read(lambda view: _why(view, workspace.root, paths, state))


def _why(view: View, root: Path, paths: Sequence[str], state: str) -> Why:
    numbers = closest_first(view, paths)
    if state == "active":
        shown = view.in_force(numbers)
    else:
        shown = [number for number in numbers if state in ("all", view.graph.state(number))]
    notes = list(_rolled_back(view, numbers))
    proposals = [number for number in numbers if number in view.links.proposals and number not in view.graph.inactive]
    if proposals and state == "active":
        notes.append(f"Proposed, and not in force: {all_named(view.summaries(proposals))}.")
    return Why(
        tuple(Listed(**fields) for fields in listed_fields(view, shown)),
        total=len(shown),
        offset=0,
        related=tuple(view.summaries(related(view, root, paths, set(numbers)))),
        notes=tuple(notes),
    )


def _rolled_back(view: View, numbers: Sequence[int]) -> Iterator[str]:
    """A sentence for each line of entries that ends in a tombstone, unless what it had replaced governs again."""
    graph, governing = view.graph, set(numbers)
    ended = [number for number in numbers if number in graph.inactive and number not in view.links.proposals]
    tombstones: dict[int, int] = {}
    for number in view.newest_first(ended):
        if not view.in_force(graph.current(number)) and governing.isdisjoint(holding_instead(view, number)):
            tombstones |= {end: number for end in graph.current(number) if end not in tombstones}
    for tombstone in view.newest_first(tombstones)[:_MOST_NOTES]:
        undone = tombstones[tombstone]
        entry, reason = view.summaries([undone, tombstone])
        restored = view.summaries(holding_instead(view, undone))
        now = f"in its place, for other files: {all_named(restored)}" if restored else "nothing holds in its place"
        text = f"{named(entry)} governed this, but was rolled back ({quoted(reason.title)}); {now}."
        earlier = view.summaries(restorable(view, [undone]))
        yield f"{text} It had replaced {all_named(earlier)}, which did not come back." if earlier else text
