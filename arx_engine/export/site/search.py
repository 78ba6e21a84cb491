"""The data that a site's search box reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from arx_engine.export.site.body import Body
from arx_engine.export.site.items import Item
from arx_engine.export.site.pages import facts
from arx_engine.lineage import holding_instead
from arx_engine.text.clean import clip, json_text
from arx_engine.text.words import STOP_WORDS

_SEARCHED_FACTS = ("Paths", "Forbids", "Rules", "Id", "Other ids")


def search_data(bodies: Mapping[Item, Body]) -> Iterator[str]:
    places = {item: place for place, item in enumerate(bodies)}
    yield f"window.ARX_STOP_WORDS = {json_text(sorted(STOP_WORDS))};\n"
    yield "window.ARX_ENTRIES = [\n"
    for item, body in bodies.items():
        entry = item.entry
        # Only what its page shows, so that nothing is published by the search alone.
        names = [item.label, item.scope]
        names += (value for label, values in facts(item) if label in _SEARCHED_FACTS for value in values)
        found = {
            "title": item.title,
            "path": item.path,
            "gist": item.gist,
            "text": " ".join(body.text.split()),
            "names": " ".join(dict.fromkeys(filter(None, names))),
            "standing": item.style,
            "badges": item.badges,
            "byline": " · ".join(filter(None, (item.byline, item.scope))),
            "notes": [(label, others[0].short_title, others[0].path) for label, others in item.notes],
            "current": [places[now] for now in _in_its_place(item) if now in places],
            "state": "Holds" if item.standing.group == "holds" else item.word,
            "type": item.type_word,
            "scope": clip(item.top_scope, 60),
            "year": str(entry.decided.year),
        }
        yield json_text(found).replace("<", "\\u003c") + ",\n"
    yield "];\n"


def _in_its_place(item: Item) -> list[Item]:
    """Return what a search shows instead of an entry that no longer holds."""
    if item.entry.active:
        return []
    return item.named([*holding_instead(item.entry), *(end for end in item.entry.current if end.type == "proposal")])
