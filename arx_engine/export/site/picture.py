"""The layout of an entry's picture: its grounds above, its lineage, and what stands on it below.

It is one column of cards, so that it reads the same on a phone. Links that end an entry run down the middle or
the left, and the others down the right.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate, islice
from typing import NamedTuple

from arx_engine.export.published import STAND_IN
from arx_engine.export.site.items import Item
from arx_engine.fields import LINKS, RELATIONS
from arx_engine.graph import reachable

WIDTH = 340

_ENDING = [link for link in LINKS if link.ends]
_MOST_IN_LINEAGE = 8
_MOST_IN_GROUP = 5
_LANE = 9
_LINE = 18
_MOST_LINES = 3


@dataclass(eq=False)
class Card:
    item: Item
    heading: str = ""
    """Stands above the first card of a group."""
    lines: list[str] = field(default_factory=list)
    y: int = 0
    height: int = 0


class Arrow(NamedTuple):
    path: str
    is_ending: bool
    label: str = ""
    label_y: int = 0


class Picture(NamedTuple):
    cards: list[Card]
    arrows: list[Arrow]
    left: int
    right: int
    height: int
    is_partial: bool


class _Link(NamedTuple):
    """Between the places of two cards."""

    upper: int
    lower: int
    label: str
    is_ending: bool


def picture(item: Item) -> Picture | None:
    """Lay out an entry's picture. An entry without links has none."""
    if not item.links:
        return None
    lineage, is_partial = _nearest(item, _in_lineage, _MOST_IN_LINEAGE)
    lineage = sorted({item, *lineage, *_current(item)}, key=lambda one: one.entry.place)
    above: list[tuple[str, list[Item]]] = []
    below: list[tuple[str, list[Item]]] = []
    for kind in RELATIONS:
        for name, label, groups in ((kind.key, kind.label, above), (kind.inverse, kind.inverse_label, below)):
            found, is_cut = _nearest(item, partial(Item.linked, name=name), _MOST_IN_GROUP)
            is_partial |= is_cut
            groups.append((label.capitalize(), found[::-1] if groups is above else found))
    own_heading = "History" if len(lineage) > 1 else "This entry"
    cards: dict[Item, Card] = {}
    for heading, group in (*above, (own_heading, lineage), *below):
        fresh = [one for one in group if one not in cards and (group is lineage or one not in lineage)]
        cards |= {one: Card(one, heading if one is fresh[0] else "") for one in fresh}
    if len(cards) == 1:
        return None
    return _laid_out(list(cards.values()), list(_links(item, list(cards))), is_partial)


def _drawn(items: Iterable[Item]) -> Iterator[Item]:
    """Leave out what is not published, which has no date and so no place in the picture."""
    return (one for one in items if one.entry is not STAND_IN)


def _current(item: Item) -> list[Item]:
    return list(islice(_drawn(map(item.contents.item, item.entry.current)), 3))


def _in_lineage(item: Item) -> Iterator[Item]:
    for kind in _ENDING:
        yield from item.linked(kind.inverse)
        yield from item.linked(kind.key)


def _nearest(item: Item, neighbours: Callable[[Item], Iterable[Item]], most: int) -> tuple[list[Item], bool]:
    """Return up to `most` other entries, and whether there are more."""
    reached = reachable([item], lambda one: dict.fromkeys(islice(_drawn(neighbours(one)), most + 2)))
    found = list(islice(reached, 1, most + 2))
    return found[:most], len(found) > most


def _links(item: Item, shown: list[Item]) -> Iterator[_Link]:
    joined = set()
    for lower, new in enumerate(shown):
        for kind in LINKS:
            for upper, old in enumerate(shown if kind.key in new.links else ()):
                if old in new.links[kind.key] and (upper, lower) not in joined:
                    joined.add((upper, lower))
                    yield _Link(upper, lower, kind.inverse_label.lower(), bool(kind.ends))
    reached = {lower for _, lower in joined}
    for end in _current(item):
        place = shown.index(end)
        before = [at for at, one in enumerate(shown[:place]) if end in _current(one)]
        if before and place not in reached:
            yield _Link(before[-1], place, "leads later to", True)


def _laid_out(cards: list[Card], links: list[_Link], is_partial: bool) -> Picture:
    straight = {link.lower: link for link in links if link.lower == link.upper + 1 and link.is_ending}
    around = [link for link in links if straight.get(link.lower) is not link]
    lanes = _lanes(around)
    left = _margin([lanes[link] for link in around if link.is_ending])
    right = WIDTH - _margin([lanes[link] for link in around if not link.is_ending])
    y = -8
    for place, card in enumerate(cards):
        card.lines = _wrapped(card.item.title, right - left - 22)
        card.y = y + (36 if card.heading else 30 if place in straight else 10)
        card.height = 32 + _LINE * len(card.lines)
        y = card.y + card.height
    arrows = []
    for link in straight.values():
        top, bottom = cards[link.upper].y + cards[link.upper].height, cards[link.lower].y
        arrows.append(Arrow(f"M{left + 20} {top}V{bottom - 2}", True, link.label, top + 19))
    for link in around:
        edge, outward = (left, -1) if link.is_ending else (right, 1)
        start = cards[link.upper].y + cards[link.upper].height - 16
        end = cards[link.lower].y + 16
        lane = edge + outward * (14 + _LANE * lanes[link])
        arrows.append(Arrow(f"M{edge} {start}H{lane}V{end}H{edge + outward * 2}", link.is_ending))
    return Picture(cards, arrows, left, right, y + 2, is_partial)


def _lanes(links: list[_Link]) -> dict[_Link, int]:
    """Give short links the lanes nearest the cards. Links share a lane if they do not meet, or share an end."""
    lanes: dict[_Link, int] = {}
    for link in sorted(links, key=lambda link: abs(link.lower - link.upper)):
        taken = {lane for other, lane in lanes.items() if _clash(link, other)}
        lanes[link] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def _clash(one: _Link, other: _Link) -> bool:
    if one.is_ending != other.is_ending or one.upper == other.upper or one.lower == other.lower:
        return False
    return min(one[:2]) < max(other[:2]) and min(other[:2]) < max(one[:2])


def _margin(lanes: list[int]) -> int:
    return min(16 + _LANE * max(lanes), 70) if lanes else 2


def _wrapped(title: str, width: int) -> list[str]:
    """Wrap a title, which SVG does not do. The reader's font is unknown, so assume a wide one."""
    lines: list[str] = []
    while title and len(lines) < _MOST_LINES:
        fitting = bisect(list(accumulate(map(_character_width, title[:100]))), width)
        space = title.rfind(" ", 0, fitting + 1)
        end = space if fitting < len(title) and space > 0 else fitting
        lines.append(title[:end])
        title = title[end:].lstrip()
    return [*lines[:-1], lines[-1][:-1] + "…"] if title else lines


@cache
def _character_width(character: str) -> float:
    if character in " ijlftrI.,:;'!|()/-":
        return 5
    if character in "mwMW@%&#…—" or character >= "\u2e80":
        return 14
    return 10 if character.isupper() else 8.4
