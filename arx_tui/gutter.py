"""Draws a lineage as `git log --graph` would: flat along a chain, branching only at forks and merges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from arx_engine import Entry, standing

NODE = "*"
"""Stands in a gutter where the entry's glyph goes."""
MOST_LANES = 7
GLYPHS = {"holds": "●", "proposed": "◇", "reversal": "■", "superseded": "○", "earlier": "○", "reversed": "✕"}
"""By the group of an entry's standing, which they show without colour."""

# Lines into an entry that merges more than this many are gathered early, or each would need its own lane.
_WIDE_MERGE = 3
# How to draw a line from above, by whether it goes on downward, to the left and to the right.
_JOINS = {
    (True, True, True): "┼",
    (True, True, False): "┤",
    (True, False, True): "├",
    (False, True, True): "┴",
    (False, True, False): "╯",
    (False, False, True): "╰",
}


def glyph(entry: Entry) -> str:
    # An earlier version can be reversed too, where one branch undid what another revised.
    return GLYPHS["reversed" if entry.state == "reversed" else standing(entry).group]


def gutters(
    entries: Sequence[Entry],
    before: Callable[[Entry], Sequence[Entry]] = attrgetter("before"),
    after: Callable[[Entry], Sequence[Entry]] = attrgetter("after"),
) -> list[str]:
    """Draw one gutter for each entry, all of one width. Predecessors must come first."""
    place = {entry.id: row for row, entry in enumerate(entries)}

    @cache
    def is_wide_merge(row: int) -> bool:
        return len(before(entries[row])) > _WIDE_MERGE

    # A lane runs down from an entry until the last of its successors, which are kept here, has been drawn.
    lanes: list[set[int]] = []
    rows = []
    for row, entry in enumerate(entries):
        above = [bool(lane) for lane in lanes]
        joined = [at for at, lane in enumerate(lanes) if row in lane]
        for at in joined:
            lanes[at].remove(row)
        column = next((at for at in joined if not lanes[at]), None)
        if column is None:
            first = joined[0] if joined else 0
            column = next((at for at in range(first, len(lanes)) if not above[at]), len(lanes))
        # All lanes that are not drawn share one, or a wide lineage would cost its width for each row.
        column = min(column, MOST_LANES)
        if column == len(lanes):
            lanes.append(set())
            above.append(False)
        onward = {place[new.id] for new in after(entry) if place.get(new.id, row) > row}
        if len(onward) == 1 and onward in lanes and is_wide_merge(min(onward)):
            joined.append(lanes.index(onward))
        else:
            lanes[column] |= onward
        rows.append(_draw_row(column, joined, above, [bool(lane) for lane in lanes]))
        while lanes and not lanes[-1]:
            lanes.pop()
    width = max(map(len, rows), default=0)
    return [row.ljust(width) for row in rows]


def _draw_row(column: int, joined: list[int], above: list[bool], below: list[bool]) -> str:
    left, right = min([column, *joined]), max([column, *joined])
    cells = []
    for at in range(min(len(above), MOST_LANES)):
        if at == column:
            cell = NODE
        elif at in joined:
            cell = _JOINS[below[at], at > left, at < right]
        else:
            cell = "│" if above[at] else "─" if left < at < right else " "
        cells.append(cell + ("─" if left <= at < right else " "))
    if len(above) > MOST_LANES:
        cells.append(NODE if column >= MOST_LANES else "┊")
    return "".join(cells).rstrip()
