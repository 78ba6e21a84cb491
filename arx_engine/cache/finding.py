"""Which entry a person means by an id, a few of its digits, or the number of an imported record."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arx_engine.errors import UnknownEntryError
from arx_engine.text import ids
from arx_engine.text.clean import clip

if TYPE_CHECKING:
    from arx_engine.cache.view import View


def find(view: View, reference: str, *, short: bool) -> int:
    reference = reference.encode(errors="replace").decode()
    id = ids.referenced_id(reference)
    found = view.where("id IN (?, ?)", reference, id)[:1]
    if not found and short and ids.is_short_id(id):
        found = view.by_hex(id) or view.where("instr(hex, ?)", id.lower())
    if not found and short:
        found = by_record_number(view, reference)
    if len(found) == 1:
        return found[0]
    if not found:
        raise UnknownEntryError(f"no entry has the id '{clip(reference, 80)}'")
    candidates = view.summaries(view.newest_first(found)[:20])
    listed = "".join(f"\n  {entry.id} - {clip(entry.title, 60)}" for entry in candidates)
    raise UnknownEntryError(f"'{id}' is ambiguous; it could be any of {len(found)} entries:{listed}")


def by_record_number(view: View, citation: str) -> list[int]:
    """The latest entry of each imported record that "ADR 24" may mean. Other text means none."""
    from arx_engine.text.sources import is_citation, numbered

    if not is_citation(citation):
        return []
    found = set(numbered(citation, view.column("label")))
    # A record that was renumbered leaves its number to another, and one that was moved has had two sources.
    found = found - view.versions.hidden or found
    latest = [number for number in view.newest_first(found) if found.isdisjoint(view.graph.after(number))]
    latest.sort(key=view.graph.inactive.__contains__)
    sources = view.column("source", latest)
    return list({sources[number]: number for number in reversed(latest)}.values())
