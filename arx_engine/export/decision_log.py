"""The journal as one Markdown document: entries by scope, each with what it replaced."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from arx_engine.entry import Entry, newest_first
from arx_engine.export.bodies import published_body
from arx_engine.export.published import NOT_PUBLISHED, Published
from arx_engine.export.safe_markdown import prefixed, safe_markdown
from arx_engine.fields import LINKS
from arx_engine.record import scope_key
from arx_engine.text.clean import counted
from arx_engine.text.markdown import code, escaped
from arx_engine.text.sources import source_file

# The history under an entry tells these.
_LINEAGE_KEYS = {key for link in LINKS if link.ends for key in (link.key, link.inverse)}
_LABELS = {"current": "Now", "fallen": "In doubt, since this has fallen"}


def decision_log(published: Published) -> str:
    """An entry that leads to another that is published is told in that one's history, and so only once."""
    histories, entries = _histories(published), published.entries()
    titles = {entry.id: entry.title for entry in entries.values()}
    by_scope: defaultdict[str, list[Entry]] = defaultdict(list)
    proposals = []
    for entry in sorted(histories, key=lambda entry: entries[entry].decided, reverse=True):
        if entries[entry].active and entries[entry].type == "proposal":
            proposals.append(entry)
        else:
            by_scope[scope_key(entries[entry].scope or "")].append(entry)
    scopes = [by_scope[key] for key in sorted(by_scope, key=lambda key: (key == "/", key))]
    chapters = [(escaped(entries[group[0]].scope or "No scope"), group) for group in scopes]
    active = sum(entries[entry].active for entry in published.shown) - len(proposals)
    counts = [counted(len(published.shown), "entry", "entries"), f"{active:,} active"]
    if proposals:
        chapters.append(("Open proposals, which do not hold", proposals))
        counts.append(f"{len(proposals):,} proposed")
    if published.snapshot.until:
        counts.append(f"as of {published.snapshot.until[:10]}")
    parts = ["# Decision log", f"{', '.join(counts)}."]
    told: set[Entry] = set()
    cut_off = {entry.first_id for entry in entries if NOT_PUBLISHED in entries[entry].predecessors}
    for heading, group in chapters:
        parts.append(f"## {heading}")
        for entry in group:
            parts += _section(entries[entry], titles)
            history: list[str] = []
            for earlier in histories[entry]:
                history += _in_history(entries[earlier], titles, is_told=earlier in told)
                told.add(earlier)
            if not cut_off.isdisjoint(one.first_id for one in (entry, *histories[entry])):
                history.append(f"- {NOT_PUBLISHED}")
            parts += ["History:", *history] if history else []
    return "\n\n".join(parts) + "\n"


def _histories(published: Published) -> dict[Entry, list[Entry]]:
    """The entries that get a section, each with its predecessors but not its own or their earlier versions.

    Where histories meet, one goes on and the others stop, so that the log grows no faster than the journal.
    """
    shown = published.shown

    def ancestors(starts: Sequence[Entry], passed: set[Entry]) -> set[Entry]:
        found: set[Entry] = set()
        pending = list(starts)
        while pending:
            fresh = published.named.intersection(pending.pop().before)
            found |= fresh
            pending += newest_first(fresh - passed)
            passed |= fresh
        return found

    earlier = ancestors(shown, set())
    passed: set[Entry] = set()
    histories = {entry: ancestors([entry], passed) for entry in shown if entry not in earlier}
    for entry in shown:
        # Entries whose links go round in a circle have no last one.
        if entry not in passed and entry not in histories:
            histories[entry] = ancestors([entry], passed) - {entry}
    return {
        entry: newest_first(old for old in histories[entry] if not old.hidden) for entry in shown if entry in histories
    }


def _section(entry: Entry, titles: Mapping[str, str]) -> Iterator[str]:
    yield f"### {escaped(entry.title)}"
    yield _summary(entry)
    yield from _facts(entry, titles)
    if entry.body:
        yield _quoted(entry, "")


def _in_history(entry: Entry, titles: Mapping[str, str], *, is_told: bool) -> Iterator[str]:
    yield f"- {escaped(entry.title)} ({_summary(entry)})"
    if not is_told:
        yield from (f"  {line}" for line in _facts(entry.having(current=()), titles))
        if entry.body:
            yield _quoted(entry, "  ")


def _summary(entry: Entry) -> str:
    decided, date = entry.decided.date().isoformat(), entry.date.date().isoformat()
    status = entry.status and entry.status != entry.state and f"status: {entry.status}"
    scope = entry.type == "proposal" and entry.scope and f"scope: {entry.scope}"
    revised = date != decided and f"revised {date}"
    words = (decided, entry.type, entry.state, *entry.marks, status, scope, entry.actor, revised)
    return " · ".join([*(escaped(word) for word in words if word), code(entry.id)])


def _facts(entry: Entry, titles: Mapping[str, str]) -> Iterator[str]:
    def named(id: str) -> str:
        if id in titles:
            return f"{escaped(titles[id])} ({code(id)})"
        return id if id == NOT_PUBLISHED else code(id)

    for fact in entry.facts():
        if fact.key not in _LINEAGE_KEYS:
            values = "; ".join(map(named, fact.values)) if fact.are_ids else ", ".join(map(code, fact.values))
            yield f"{_LABELS.get(fact.key) or fact.label.capitalize()}: {values}"


def _quoted(entry: Entry, indent: str) -> str:
    """In a quotation, a body's headings and any fence left open cannot take over the log."""
    folder = posixpath.dirname(source_file(entry.source or ""))
    return prefixed(safe_markdown(published_body(entry), folder), f"{indent}> ", f"{indent}> ")
