"""What each form begins with. This reads the journal, and so runs in a thread."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from arx_engine import ArxError, Entry, Journal, UnknownEntryError
from arx_tui.browser.panes.links_field import LINK_LABELS, Link
from arx_tui.browser.screens.writing_form import Draft

WHOLE_ENTRY_VERBS = ("add", "propose", "revise", "supersede")


def draft_for(journal: Journal, verb: str, heading: str, old: Sequence[Entry]) -> Draft:
    ids = [entry.id for entry in old]
    if verb == "propose":
        links = [Link("challenges", entry.id, entry.title) for entry in old]
        return Draft(verb, heading, type="proposal", scope=(old[0].scope or "") if old else "", links=links)
    draft = Draft(verb, heading, old)
    if verb == "revise":
        return _with_all_of(journal, old[0], draft)
    if verb in ("add", "split"):
        return draft
    if verb == "choose":
        with suppress(ArxError):  # Saving says why.
            draft = draft._replace(effects=journal.close_fork(ids, keep=ids[0], dry_run=True).effects)
        return draft
    draft = draft._replace(effects=journal.preview(ids))
    if verb == "resolve":
        return draft._replace(effects=draft.effects._replace(restorable=()))
    if verb != "supersede":
        return draft
    if old[0].type == "tombstone" and old[0].reverses:
        with suppress(UnknownEntryError):
            draft = _with_all_of(journal, journal.get(old[0].reverses[0]), draft)
    given = journal.defaults(ids)
    split = not all(entry.active for entry in old)
    return draft._replace(type=given.type, title=given.title, scope=given.scope or "", paths=given.paths, split=split)


def _with_all_of(journal: Journal, entry: Entry, draft: Draft) -> Draft:
    def title_of(id: str) -> str:
        try:
            return journal.get(id).title
        except UnknownEntryError:
            return f"{id}, which is not in the journal"

    links = [Link(kind, id, title_of(id), id in entry.fallen) for kind in LINK_LABELS for id in getattr(entry, kind)]
    return draft._replace(
        type=entry.type,
        title=entry.title,
        scope=entry.scope or "",
        body=entry.body,
        paths=entry.paths,
        forbids=entry.forbids,
        links=links,
    )
