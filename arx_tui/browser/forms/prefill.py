"""What a form begins with."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from arx_engine import ArxError, Effects, Entry, Journal, Suggestion
from arx_tui.browser.forms.form import LINK_LABELS, Link


class Prefill(NamedTuple):
    verb: str
    heading: str
    old: Sequence[Entry] = ()
    """The entries that the write ends."""
    type: str = "decision"
    title: str = ""
    scope: str = ""
    body: str = ""
    paths: Sequence[str] = ()
    forbids: Sequence[str] = ()
    rules: Sequence[str] = ()
    severity: str = ""
    review_by: str = ""
    links: Sequence[Link] = ()
    split: bool = False
    effects: Effects = Effects()
    suggestion: Suggestion | None = None
    """The one that saving accepts."""
    more_paths: Sequence[str] = ()
    """Those that the form adds to `paths`."""


def prefill(journal: Journal, verb: str, heading: str, old: Sequence[Entry]) -> Prefill:
    """Work out what a form begins with. This reads the journal, so call it in a thread."""
    ids = [entry.id for entry in old]
    if verb == "propose":
        links = [Link("challenges", entry.id, entry.title) for entry in old]
        return Prefill(verb, heading, type="proposal", scope=(old[0].scope or "") if old else "", links=links)
    start = Prefill(verb, heading, old)
    if verb == "revise":
        return _copied_from(old[0], start)
    if verb in ("add", "split"):
        return start
    if verb == "choose":
        with suppress(ArxError):  # Saving will show the error.
            start = start._replace(effects=journal.close_fork(ids, keep=ids[0], dry_run=True).effects)
        return start
    start = start._replace(effects=journal.preview(ids))
    if verb == "resolve":
        return start._replace(effects=start.effects._replace(restorable=()))
    if verb != "supersede":
        return start
    if old[0].type == "tombstone" and (undone := old[0].follow("reverses")):
        start = _copied_from(undone[0], start)
    given = journal.defaults(ids)
    split = not all(entry.active for entry in old)
    return start._replace(type=given.type, title=given.title, scope=given.scope or "", paths=given.paths, split=split)


def from_suggestion(journal: Journal, suggestion: Suggestion) -> Prefill:
    """Do the same for a suggestion that is to be edited before it is accepted."""
    if suggestion.kind == "path":
        start = prefill(journal, "revise", "Give it paths", [journal.get(suggestion.source)])
        return start._replace(more_paths=suggestion.paths, suggestion=suggestion)
    start = Prefill("add", "Edit and accept", body=suggestion.body, suggestion=suggestion)
    if suggestion.kind == "revert":
        return start._replace(verb="revert", heading=f"Tried and undone: {suggestion.point}", title=suggestion.reason)
    return start._replace(title=suggestion.title, paths=suggestion.paths, rules=suggestion.rules)


def _copied_from(entry: Entry, start: Prefill) -> Prefill:
    def link(kind: str, id: str) -> Link:
        return Link(kind, id, titles.get(id, f"{id}, which is not in the journal"), id in entry.fallen)

    titles = {other.id: other.title for kind in LINK_LABELS for other in entry.follow(kind)}
    links = [link(kind, id) for kind in LINK_LABELS for id in getattr(entry, kind)]
    return start._replace(
        type=entry.type,
        title=entry.title,
        scope=entry.scope or "",
        body=entry.body,
        paths=entry.paths,
        forbids=entry.forbids,
        rules=entry.rules,
        severity=entry.severity,
        review_by=entry.review_by,
        links=links,
    )
