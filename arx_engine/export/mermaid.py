"""The entries and their links as a Mermaid flowchart, oldest on the left."""

from __future__ import annotations

import re

from arx_engine.entry import Entry
from arx_engine.export.published import NOT_PUBLISHED, Published
from arx_engine.fields import LINKS
from arx_engine.text.clean import clip

_TITLE_CHARS = 120
_STYLES = (
    "classDef active stroke:#2e7d32,stroke-width:2px",
    "classDef superseded stroke:#9e9e9e,stroke-dasharray:4",
    "classDef reversed stroke:#c62828,stroke-dasharray:4",
    "classDef proposed stroke:#6a4fc0,stroke-width:2px,stroke-dasharray:4",
    "classDef doubt stroke:#e08a00,stroke-width:3px",
)
_SHAPES = {"tombstone": "([%s])", "proposal": "{{%s}}"}
_ARROWS = {"superseded": "-->", "reversed": "-.->", "": "-.-o"}


def mermaid(published: Published) -> str:
    entries = list(map(published.entries().__getitem__, published.shown[::-1]))
    # An id may be any text, so nodes are named by their place.
    names = {entry.id: f"n{place}" for place, entry in enumerate(entries, 1)}
    lines = [_node(names[entry.id], entry) for entry in entries]
    for entry in entries:
        name = names[entry.id]
        # Each version has the same grounds, which are drawn once.
        for link in (link for link in LINKS if link.ends or not entry.hidden):
            arrow = f"{_ARROWS[link.ends]}|{link.inverse_label.lower()}|"
            olds, news = _linked(entry, link.key), _linked(entry, link.inverse)
            lines += (f"{names[old]} {arrow} {name}" for old in olds if old in names)
            # A node for each such link, since one for all would join entries that have nothing in common.
            if NOT_PUBLISHED in olds:
                lines.append(f'x{len(lines)}["{NOT_PUBLISHED}"] {arrow} {name}')
            if NOT_PUBLISHED in news:
                lines.append(f'{name} {arrow} x{len(lines)}["{NOT_PUBLISHED}"]')
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in (*lines, *_STYLES))


def _linked(entry: Entry, key: str) -> list[str]:
    """A revision is written under `supersedes` too, but gets one arrow."""
    revisions = {"supersedes": entry.revises, "superseded_by": entry.revised_by}.get(key, ())
    return [id for id in getattr(entry, key) if id not in revisions]


def _node(name: str, entry: Entry) -> str:
    label = "<br>".join(map(_text, (entry.title, entry.id, *entry.marks)))
    style = entry.state
    if entry.in_doubt:
        style = "doubt"
    elif entry.active and entry.type == "proposal":
        style = "proposed"
    shape = _SHAPES.get(entry.type, "[%s]") % f'"{label}"'
    return f"{name}{shape}:::{style}"


def _text(text: str) -> str:
    """Mermaid reads HTML, Markdown and directives in a label, but not in a character code."""
    # It looks for formulas, icons, `\n` and its own codes even after decoding, so an invisible joiner breaks those up.
    text = re.sub(r"\$(?=\$)|\\(?=n)|ﬂ(?=°)|¶(?=ß)|:(?=fa-)", "\\g<0>\u2060", clip(text, _TITLE_CHARS))
    unsafe = r"[^\w ,.?'/()\x80-\U0010ffff-]|_|^-|(?<=\d)[.)](?= )|(?<=direction) |(?<=www)\."
    return re.sub(unsafe, lambda found: f"#{ord(found[0])};", text)
