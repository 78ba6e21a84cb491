"""How the browser styles the engine's description: the counts, a row's labels, and the notices above a page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.style import Style
from rich.text import Text

from arx_engine import Entry, Notice, Overview, count_of, counted, notices, standing
from arx_tui.browser.journal import Details
from arx_tui.browser.text import Label, and_more, link_to, long_date, styled, title_of
from arx_tui.browser.themes import Palette

SIGNS = {
    "●": "It holds now",
    "◐": "An assumption: relied on, but not verified",
    "◇": "Proposed: it does not hold until it is accepted",
    "○": "Superseded: a later entry replaced it",
    "✕": "Reversed: it failed, or was a mistake",
    "■": "In a lineage, the reason for a reversal",
    "+": "Suggested: not in the journal until it is accepted",
    "!": "In doubt: one of its grounds no longer holds",
    "±": "Amended: another entry changes a part of it",
    "✦": "Recorded by an assistant",
    "@": "From an inherited, nested or included journal",
    "↳": "Found through an entry that it replaced",
    "≈": "Found by meaning, not by its words",
}
USUAL_STATUSES = (None, "accepted", "approved", "proposed")
MAX_NAMED = 3

# Without their type, these would be misread as decisions. The others have a sign while they hold, or state a fact.
_TYPES_ALWAYS_SHOWN = ("blocker", "risk", "defer", "override")
# In a narrower row, even those give way to the title.
_MIN_WIDTH_FOR_TYPE = 48
_MAX_JOURNAL_CHARS = 16

Bar = tuple[Style, Text]
"""A line above a page: the colour of the bar at its left, and its text."""


def ended_as(entry: Entry) -> str:
    """Return the word that completes "It was ..." for an entry that a write can no longer act on."""
    return "revised" if entry.hidden else standing(entry).word


def counts(overview: Overview, palette: Palette, *, brief: bool) -> list[Text]:
    """Count the journal's entries by standing, for the status bar."""
    styles = {"holds": palette.good} | ({} if brief else {"superseded": palette.muted, "reversed": palette.muted})
    shown = (group for group in styles if group == "holds" or overview.standings[group])
    return [styled(count_of(group, overview.standings[group]), styles[group]) for group in shown]


def troubles(overview: Overview, palette: Palette) -> list[Text]:
    forks = [styled(counted(overview.forks, "fork"), palette.fork)] if overview.forks else []
    return forks + ([styled(f"{overview.doubts:,} in doubt", palette.caution)] if overview.doubts else [])


# Labels of a row


def warning_labels(entry: Entry, palette: Palette) -> list[Label]:
    labels = []
    if entry.in_doubt:
        labels.append(Label("! in doubt", palette.caution + palette.strong, "!"))
    if entry.fork and entry.active:
        labels.append(Label("fork", palette.fork, "fork"))
    if entry.amended and entry.active:
        labels.append(Label("± amended", palette.fork, "±"))
    return labels


def journal_labels(entry: Entry, palette: Palette) -> list[Label]:
    name = entry.home.short_name.removesuffix("/.").rpartition("/")[2]
    return [Label(f"@{name[:_MAX_JOURNAL_CHARS]}", palette.code, "@")] if entry.journal else []


def list_labels(entry: Entry, width: int, palette: Palette) -> list[Label]:
    """Label an entry's warnings, status and type. A decision, the usual type, is not labelled as one."""
    labels = warning_labels(entry, palette)
    if entry.active and entry.status not in USUAL_STATUSES:
        if entry.type == "proposal":
            # A status such as "draft" says more than the type would.
            return [*labels, Label(entry.status or "", palette.proposal)]
        labels.append(Label(entry.status or "", palette.caution))
    if entry.type != "decision":
        stays = width >= _MIN_WIDTH_FOR_TYPE and entry.active and entry.type in _TYPES_ALWAYS_SHOWN
        stays = stays or (entry.type == "assumption" and (width >= _MIN_WIDTH_FOR_TYPE or not entry.active))
        labels.append(Label(entry.type[:13], palette.of_type(entry), entry.type[:13] if stays else ""))
    return labels


def with_assistant_label(labels: list[Label], entry: Entry, palette: Palette) -> list[Label]:
    """Add the column for the assistant's sign. A title may run into it if it is blank and no label stays."""
    sign = "✦" if entry.by_assistant else " "
    stays = entry.by_assistant or any(label.sign for label in labels)
    return [*labels, Label(sign, palette.muted, sign if stays else "")]


def lineage_labels(entry: Entry, details: Details, palette: Palette) -> list[Label]:
    """Label one row in the lineage of `details.entry`."""
    if entry.id in details.graph.forks:
        return [Label("fork", palette.fork, "fork")]
    word, group = standing(entry)
    if group == "holds":
        style = palette.good if any(now.id == entry.id for now in details.entry.current) else palette.muted
        return [Label(f"{word} · split" if entry.split else word, style)]
    # Most rows are superseded, which their sign says.
    if word != "superseded":
        return [Label(word, palette.bad if group == "reversed" else palette.muted)]
    if len(details.graph.folded.before(entry)) > 1:
        return [Label("merge", palette.muted)]
    return [Label("archived", palette.muted)] if entry.archived else []


# Notices above an entry's page


def notice_bars(details: Details, palette: Palette) -> Iterator[Bar]:
    """Say what a reader must know first: what replaced the entry, or what puts it in question."""
    entry, folded = details.entry, details.graph.folded
    yield from _successors(details, palette)
    # The lines above have named its successors, and the page names the overrides of its rules.
    told = map(folded.shown_for, entry.after) if entry.after else entry.follow("lifted_by")
    told_ids = {other.id for other in told}
    fork = details.graph.fork_around(entry)
    rivals = [end for end in fork.ends if end.id != entry.id] if fork else []
    for notice in notices(entry, rivals):
        for label, others in notice.lines():
            if rest := [other for other in others if folded.shown_for(other).id not in told_ids]:
                yield from naming(_style_of(notice, rest[0], palette), f"{label} ", rest, palette)
    if not entry.current and not entry.reversed_by:
        yield palette.bad, styled("Nothing is current: the links form a cycle.", palette.bad)


def _style_of(notice: Notice, named: Entry, palette: Palette) -> Style:
    if notice.kind == "doubt":
        return palette.caution
    if notice.kind in ("fork", "amended"):
        return palette.fork
    if notice.kind == "proposed":
        return palette.proposal
    return palette.bad if named.type == "tombstone" else palette.of_state(named)


def naming(style: Style, label: str, entries: Sequence[Entry], palette: Palette) -> Iterator[Bar]:
    """Give a line that links to each of the first few entries. Any `{}` in the label takes that entry's date."""
    for other in entries[:MAX_NAMED]:
        yield style, styled(label.format(long_date(other.decided)), style) + link_to(other, palette)
    for line in and_more(len(entries) - MAX_NAMED, palette):
        yield style, line


def _successors(details: Details, palette: Palette) -> Iterator[Bar]:
    entry, graph = details.entry, details.graph
    for id in entry.reversed_by:
        if id in entry.missing:
            yield palette.bad, styled(f"Reversed by {id}, which is not in the journal", palette.bad)

    word = standing(entry).word.capitalize()
    reversers = entry.follow("reversed_by")
    label = "Reversed {}: " if entry.hidden else f"{word} {{}}: "
    for tombstone in details.tombstones[:MAX_NAMED]:
        reason = title_of(tombstone, palette.strong)
        yield palette.bad, styled(label.format(long_date(tombstone.decided)), palette.bad) + reason
    yield from naming(palette.bad, label, [new for new in reversers if new.type != "tombstone"], palette)

    successors = [graph.folded.shown_for(new) for new in entry.follow("superseded_by")]
    if entry.hidden:
        yield from naming(palette.caution, f"{word} of ", successors, palette)
    else:
        yield from naming(palette.caution, f"{'Superseded' if reversers else word} {{}} by ", successors, palette)
