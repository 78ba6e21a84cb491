"""The journal as one Markdown document: entries by scope, each with what it replaced."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from arx_engine.entry import Entry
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
    view, numbers = published.view, published.numbers
    histories, entries = _histories(published), published.entries()
    titles = {entry.id: entry.title for entry in entries.values()}
    by_scope: defaultdict[str, list[int]] = defaultdict(list)
    proposals = []
    for number in sorted(histories, key=lambda number: entries[number].decided, reverse=True):
        if entries[number].active and entries[number].type == "proposal":
            proposals.append(number)
        else:
            by_scope[scope_key(entries[number].scope or "")].append(number)
    scopes = [by_scope[key] for key in sorted(by_scope, key=lambda key: (key == "/", key))]
    chapters = [(escaped(entries[group[0]].scope or "No scope"), group) for group in scopes]
    active = sum(entries[number].active for number in numbers) - len(proposals)
    counts = [counted(len(numbers), "entry", "entries"), f"{active:,} active"]
    if proposals:
        chapters.append(("Open proposals, which do not hold", proposals))
        counts.append(f"{len(proposals):,} proposed")
    if view.as_of:
        counts.append(f"as of {view.as_of[:10]}")
    parts = ["# Decision log", f"{', '.join(counts)}."]
    told: set[int] = set()
    cut_off = {view.versions.all_of(number)[0] for number in entries if NOT_PUBLISHED in entries[number].predecessors}
    for heading, group in chapters:
        parts.append(f"## {heading}")
        for number in group:
            parts += _section(entries[number], titles)
            history: list[str] = []
            for earlier in histories[number]:
                history += _in_history(entries[earlier], titles, is_told=earlier in told)
                told.add(earlier)
            if not cut_off.isdisjoint(view.versions.all_of(one)[0] for one in (number, *histories[number])):
                history.append(f"- {NOT_PUBLISHED}")
            parts += ["History:", *history] if history else []
    return "\n\n".join(parts) + "\n"


def _histories(published: Published) -> dict[int, list[int]]:
    """The entries that get a section, each with its predecessors but not its own or their earlier versions.

    Where histories meet, one goes on and the others stop, so that the log grows no faster than the journal.
    """
    view, numbers = published.view, published.numbers
    predecessors = view.graph.predecessors

    def ancestors(starts: Sequence[int], passed: set[int]) -> set[int]:
        found: set[int] = set()
        pending = list(starts)
        while pending:
            fresh = published.named.intersection(predecessors.get(pending.pop(), ()))
            found |= fresh
            pending += fresh - passed
            passed |= fresh
        return found

    earlier = ancestors(numbers, set())
    passed: set[int] = set()
    histories = {number: ancestors([number], passed) for number in numbers if number not in earlier}
    for number in numbers:
        # Entries whose links go round in a circle have no last one.
        if number not in passed and number not in histories:
            histories[number] = ancestors([number], passed) - {number}
    hidden = view.versions.hidden
    return {number: view.newest_first(histories[number] - hidden) for number in numbers if number in histories}


def _section(entry: Entry, titles: Mapping[str, str]) -> Iterator[str]:
    yield f"### {escaped(entry.title)}"
    yield _summary(entry)
    yield from _facts(entry, titles)
    if entry.body:
        yield _quoted(entry, "")


def _in_history(entry: Entry, titles: Mapping[str, str], *, is_told: bool) -> Iterator[str]:
    yield f"- {escaped(entry.title)} ({_summary(entry)})"
    if not is_told:
        yield from (f"  {line}" for line in _facts(replace(entry, current=()), titles))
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
