"""The page of one entry."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from arx_engine.entry import Entry
from arx_engine.export.bodies import people_named
from arx_engine.export.site.body import Body
from arx_engine.export.site.item import Item, day
from arx_engine.export.site.names import page_path
from arx_engine.export.site.picture import WIDTH, picture
from arx_engine.export.site.writer import Pages, Section, Writer
from arx_engine.fields import CARRIED, LINKS, PERSON
from arx_engine.text.clean import clip

_MOST_VALUES = 25
_LONG_BODY_HEADINGS = 4
_OPENING_CHARS = 400
_DECLARED_KEYS = {key for kind in LINKS for key in (kind.key, kind.inverse)}


class Banner(NamedTuple):
    style: str
    headline: str
    lists: list[tuple[str, list[Item]]]


def write_entry(writer: Writer, item: Item, body: Body) -> None:
    linked = [(key, label) for key, label in item.link_labels.items() if not _is_said_elsewhere(item, key)]
    all_links = f"{item.name}.links"
    if any(len(others) > _MOST_VALUES for others in item.links.values()):
        sections = [Section(key, label, [one for one in item.links[key] if one.path]) for key, label in linked]
        writer.list(all_links, sections, heading=item.title, summary="The entries that are linked with this one.")
    is_long = len(body.headings) >= _LONG_BODY_HEADINGS
    values: dict[str, Any] = {
        "item": item,
        "heading": item.short_title,
        "title": clip(item.entry.title, 1000),
        "who_and_when": _who_and_when(item),
        "banners": list(_banners(item)),
        "picture": picture(item),
        "picture_width": WIDTH,
        "headings": body.headings if is_long else [],
        "in_short": is_long and body.gist[:40] not in body.text[:_OPENING_CHARS] and body.gist,
        "linked": [
            (label, list(islice(item.links[key], _MOST_VALUES)), max(len(item.links[key]) - _MOST_VALUES, 0))
            for key, label in linked
        ],
        "all_links": page_path(all_links),
        "people": {role: clip(names, 500) for role, names in people_named(item.entry).items()},
        "facts": list(facts(item)),
        "versions": _versions(item),
    }
    for number, html in enumerate(body.pages, 1):
        pages = Pages(item.name, number, len(body.pages))
        writer.page(page_path(item.name, number), "entry", html=html, pages=pages, **values)


def _is_said_elsewhere(item: Item, key: str) -> bool:
    """Whether these links only repeat declared ones, as a mention of the entry that was superseded does."""
    declared = [others for other_key, others in item.links.items() if other_key in _DECLARED_KEYS]
    return key not in _DECLARED_KEYS and all(any(one in others for others in declared) for one in item.links[key])


def _banners(item: Item) -> Iterator[Banner]:
    def banner(style: str, headline: str, *lists: tuple[str, list[Item]]) -> Banner:
        return Banner(style, headline, [(label, others) for label, others in lists if others])

    if not item.entry.active:
        holding = [one for one in item.now if one.entry.in_force]
        proposed = [one for one in item.now if one.entry.type == "proposal"]
        unknown = [one for one in item.now if not one.is_published]
        if item.entry.type == "proposal":
            headline = f"This proposal was {item.word.lower()}."
        elif holding or any(not one.is_published for one in item.current):
            headline = "This no longer holds."
        else:
            headline = "This no longer holds, and nothing holds in its place."
        why = "Why:" if "reversed_by" in item.links else "What replaced it was undone:"
        lists = ("What holds now:", holding), ("Proposed now:", proposed), ("See:", unknown), (why, item.reasons)
        yield banner(item.standing, headline, *lists)
        return
    if item.entry.type == "proposal":
        headline = "This is a proposal. It does not hold until someone accepts it."
        yield banner("proposed", headline, ("It would replace:", item.first("challenges")))
    if item.entry.type == "tombstone" and "reverses" in item.links:
        yield banner("reversal", "This records why something was undone.", ("It ended:", item.first("reverses")))
    if item.rivals:
        yield banner("fork", "The journal has forked here, and needs a person.", ("This disagrees with:", item.rivals))
    if item.entry.in_doubt:
        fallen = item.first("fallen")
        now = list(dict.fromkeys(one for ground in fallen for one in ground.now if one is not item))
        reasons = list(dict.fromkeys(one for ground in fallen for one in ground.reasons))
        causes = ("It relied on:", fallen), ("In place of that now:", now), ("Why that fell:", reasons)
        yield banner("doubt", "This is in doubt: something that it relied on no longer holds.", *causes)
    if item.entry.amended:
        amending = [one for one in item.first("amended_by") if one.entry.in_force]
        yield banner("amended", "This holds, with changes or exceptions.", ("See:", amending))
    if "challenged_by" in item.links:
        yield banner("proposed", "A proposal would replace this.", ("See:", item.first("challenged_by")))


def _who_and_when(item: Item) -> str:
    version = item.deciding_version
    verb = {"decision": "Decided", "proposal": "Proposed"}.get(version.type, "Recorded")
    parts = [item.label and clip(item.label, 30), f"{verb} {_written(item, version)}"]
    if version is not item.entry:
        parts.append(f"Last revised {day(item.entry.date)}")
    return " · ".join(filter(None, parts))


def _written(item: Item, version: Entry) -> str:
    written = item.provenances.get(version.id)
    text = day(version.date)
    if version.actor != PERSON:
        text += " by an assistant" + (", committed" if written else "")
    if written:
        text += f" by {clip(written.author, 60)}"
    if written and written.pull_request:
        text += f" in pull request #{written.pull_request}"
    return text


def facts(item: Item) -> Iterator[tuple[str, list[str]]]:
    entry = item.entry
    for fact in item.facts:
        if not fact.are_ids:
            rest = len(fact.values) - _MOST_VALUES
            values = [clip(value, 200) for value in fact.values[:_MOST_VALUES]]
            yield fact.label, [*values, f"… and {rest:,} more"] if rest > 0 else values
    if entry.status:
        yield "Status", [clip(entry.status, 200)]
    written = item.provenances.get(item.deciding_version.id)
    if written:
        yield "Commit", [written.commit[:12]]
    yield "Id", [clip(entry.id, 200)]
    if others := [clip(version.id, 200) for version in item.versions if version is not entry]:
        yield "Other ids", others[-_MOST_VALUES:]


def _versions(item: Item) -> list[str]:
    """The latest versions, oldest first, each with what it changed."""
    if len(item.versions) == 1:
        return []
    recent = item.versions[-_MOST_VALUES - 1 :]
    by_id = {version.id: version for version in recent}
    lines = []
    for version in recent:
        before = next((by_id[id] for id in version.revises if id in by_id), None)
        if before:
            what = _change(before, version)
        elif not version.revises:
            what = "Proposed" if version.type == "proposal" else "First written"
        else:
            what = "Revised"
        lines.append(f"{what}, {_written(item, version)}")
    return lines


def _change(before: Entry, after: Entry) -> str:
    if before.type == "proposal" != after.type:
        return "Accepted"
    names = {"title": "title", "body": "text", "type": "type", "scope": "scope"}
    names |= {field.key: f"“{field.label.lower()}”" for field in CARRIED}
    changed = [name for key, name in names.items() if getattr(before, key) != getattr(after, key)]
    return f"Changed {', '.join(changed)}" if changed else "Confirmed"
