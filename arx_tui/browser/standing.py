"""How the browser words an entry's standing: its state, its labels, the notices above it, and the counts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text

from arx_engine import Summary, counted, one_line
from arx_tui.browser.journal import Details
from arx_tui.browser.text import Label, and_more, link_to, long_date, styled
from arx_tui.browser.themes import Palette

if TYPE_CHECKING:
    from arx_engine import Entry, Overview

SIGNS = {
    "●": "Active: it holds now",
    "◇": "An open proposal: not in force",
    "○": "Superseded: a later entry replaced it",
    "✕": "Reversed: it failed, or was a mistake",
    "■": "A tombstone: the reason for a reversal",
    "!": "In doubt: one of its grounds has fallen",
    "±": "Amended: another entry changes a part of it",
    "✦": "Recorded by an assistant",
    "↳": "Found through an entry that it replaced",
    "≈": "Found by meaning, not by its words",
}
USUAL_STATUSES = (None, "accepted", "approved", "proposed")
MAX_NAMED = 3

# Without their type, these would be misread as decisions. The other types have a sign, or state a fact.
_TYPES_ALWAYS_SHOWN = ("blocker", "risk", "defer", "override")
# In a narrower row, even those give way to the title.
_MIN_WIDTH_FOR_TYPE = 48

Notice = tuple[Style, Text]
"""The colour of the bar at its left, and its text."""


def state_name(entry: Entry) -> str:
    if entry.revised_by:
        return "revised"
    if entry.type == "proposal":
        return {"active": "open", "reversed": "rejected"}.get(entry.state, entry.state)
    return entry.state


def counts(overview: Overview, palette: Palette, *, brief: bool) -> list[Text]:
    """Count the journal's entries by standing, for the status bar."""
    parts = [styled(f"{overview.active - overview.proposals:,} active", palette.good)]
    if not brief:
        ended = {"superseded": overview.superseded - overview.revisions, "reversed": overview.reversed}
        parts += [styled(f"{count:,} {state}", palette.muted) for state, count in ended.items() if count]
    if overview.forks:
        parts.append(styled(counted(overview.forks, "fork"), palette.fork))
    if overview.doubts:
        parts.append(styled(f"{overview.doubts:,} in doubt", palette.caution))
    if overview.proposals:
        parts.append(styled(f"{overview.proposals:,} proposed", palette.proposal))
    return parts


# Labels of a row


def warning_labels(entry: Summary, palette: Palette) -> list[Label]:
    labels = []
    if entry.in_doubt:
        labels.append(Label("! in doubt", palette.caution + palette.strong, "!"))
    if entry.fork and entry.active:
        labels.append(Label("fork", palette.fork, "fork"))
    if entry.amended and entry.active:
        labels.append(Label("± amended", palette.fork, "±"))
    return labels


def list_labels(entry: Summary, width: int, palette: Palette) -> list[Label]:
    """Label an entry's warnings, status and type. A decision, the usual type, is not labelled as one."""
    labels = warning_labels(entry, palette)
    if entry.active and entry.status not in USUAL_STATUSES:
        if entry.type == "proposal":
            # A status such as "draft" says more than the type would.
            return [*labels, Label(entry.status or "", palette.proposal)]
        labels.append(Label(entry.status or "", palette.caution))
    if entry.type != "decision":
        stays = width >= _MIN_WIDTH_FOR_TYPE and entry.active and entry.type in _TYPES_ALWAYS_SHOWN
        labels.append(Label(entry.type[:13], palette.of_type(entry), entry.type[:13] if stays else ""))
    return labels


def with_assistant_label(labels: list[Label], entry: Summary, palette: Palette) -> list[Label]:
    """Add the column for the assistant's sign. A title may run into it if it is blank and no label stays."""
    sign = "✦" if entry.by_assistant else " "
    stays = entry.by_assistant or any(label.sign for label in labels)
    return [*labels, Label(sign, palette.muted, sign if stays else "")]


def lineage_labels(entry: Entry, details: Details, palette: Palette) -> list[Label]:
    """Label one row in the lineage of `details.entry`."""
    if entry.id in details.graph.forks:
        return [Label("fork", palette.fork, "fork")]
    if entry.type in ("tombstone", "proposal"):
        return [Label(entry.type, palette.muted)]
    if entry.active:
        style = palette.good if any(now.id == entry.id for now in details.entry.current) else palette.muted
        return [Label("current · split" if entry.split else "current", style)]
    if entry.state == "reversed":
        return [Label("reversed", palette.bad)]
    if entry.revised_by:
        return [Label("revised", palette.muted)]
    if len(details.graph.neighbours(entry.id, "predecessors")) > 1:
        return [Label("merge", palette.muted)]
    return [Label("archived", palette.muted)] if entry.archived else []


# Notices above an entry's page


def notices(details: Details, width: int, palette: Palette) -> list[Notice]:
    """Say what a reader must know first: what replaced the entry, and what puts it in question."""
    found = list(_replacements(details, width, palette))
    if details.entry.active:
        found += _objections(details, palette)
    return found


def naming(style: Style, label: str, entries: Sequence[Summary], palette: Palette) -> Iterator[Notice]:
    """Give a notice that links to each of the first few entries. Any `{}` in the label takes that entry's date."""
    for other in entries[:MAX_NAMED]:
        yield style, styled(label.format(long_date(other.decided)), style) + link_to(other, palette)
    for line in and_more(len(entries) - MAX_NAMED, palette):
        yield style, line


def _replacements(details: Details, width: int, palette: Palette) -> Iterator[Notice]:
    entry, graph = details.entry, details.graph
    for id in entry.reversed_by:
        if id not in graph.by_id:
            yield palette.bad, styled(f"Reversed by {id}, which is not in the journal", palette.bad)

    reversers = graph.entries(entry.reversed_by)
    label = "Rejected {}: " if entry.type == "proposal" else "Reversed {}: "
    yield from naming(palette.bad, label, reversers, palette)
    if reversers and reversers[0].body:
        reason = one_line(reversers[0].body.partition("\n\n")[0][:1000]).replace("**", "")
        yield palette.bad, styled(shorten(reason, max(40, 2 * width - 12), placeholder="…"), palette.muted)

    successors = [graph.rows[graph.row_of[other.id]] for other in graph.entries(entry.superseded_by)]
    label = "An earlier version of " if entry.revised_by else "Superseded {} by "
    yield from naming(palette.caution, label, successors, palette)

    named = {entry.id, *entry.successors, *(other.id for other in successors)}
    further = [now for now in entry.current if now.id not in named]
    yield from naming(palette.good, "Now: ", [now for now in further if now.type != "tombstone"], palette)
    yield from naming(palette.bad, "Then undone: ", [now for now in further if now.type == "tombstone"], palette)
    if not entry.current and not entry.reversed_by:
        yield palette.bad, styled("Nothing is current: the links form a cycle.", palette.bad)


def _objections(details: Details, palette: Palette) -> Iterator[Notice]:
    entry = details.entry
    if fork := details.graph.fork_around(entry.id):
        rivals = [end for end in fork.ends if end.id != entry.id]
        yield from naming(palette.fork, "Fork: also current is ", rivals, palette)
    yield from naming(palette.caution, "In doubt, since this has fallen: ", details.entries(entry.fallen), palette)
    if entry.type == "proposal":
        yield from naming(palette.proposal, "Proposed in place of ", details.entries(entry.challenges), palette)
    yield from naming(palette.proposal, "Challenged by ", details.entries(entry.challenged_by), palette)
    amendments = [other for other in details.entries(entry.amended_by) if other.id not in entry.lifted_by]
    yield from naming(palette.fork, "Amended by ", amendments, palette)
