"""How the journal differs from a git revision."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from arx_engine.entry import EndedRule, Entry, briefs
from arx_engine.snapshot import Fork
from arx_engine.text.clean import present
from arx_engine.text.markdown import code, in_comment
from arx_engine.text.secrets import without_secrets


class Replaced(NamedTuple):
    entry: Entry
    by: tuple[Entry, ...]
    """The successors that it did not have at the revision."""

    def to_json(self) -> dict[str, Any]:
        return self.entry.brief() | {"by": briefs(self.by)}


class Edited(NamedTuple):
    entry: Entry
    fields: tuple[str, ...]
    lost_links: tuple[tuple[str, str], ...]
    """The kind and the id of each link that it no longer states."""

    def to_json(self) -> dict[str, Any]:
        lost = [{"kind": kind, "id": id} for kind, id in self.lost_links]
        return self.entry.brief() | present(fields=list(self.fields), lost_links=lost or None)


class Linked(NamedTuple):
    """An entry in doubt with its fallen grounds, or a proposal with what it challenges."""

    entry: Entry
    targets: tuple[Entry, ...]


class Changes(NamedTuple):
    """Each list is oldest first."""

    revision: str
    added: tuple[Entry, ...]
    superseded: tuple[Replaced, ...]
    reversed: tuple[Replaced, ...]
    edited: tuple[Edited, ...]
    deleted: tuple[Entry, ...]
    """As they stood at the revision."""
    forks: tuple[Fork, ...] = ()
    in_doubt: tuple[Linked, ...] = ()
    """Like `forks`, only what the change brought."""
    revised: tuple[Edited, ...] = ()
    """Those of `added` that are the latest version of an older entry, with what differs."""
    proposed: tuple[Linked, ...] = ()
    """Those of `added` that are open proposals."""
    latest: Mapping[str, Entry] = {}
    """By the id of each earlier version named here, the one that stands for it."""
    revisions: frozenset[tuple[str, str]] = frozenset()
    """The old and new ids of those successions that lead from one version of an entry to another."""
    ended_rules: tuple[EndedRule, ...] = ()

    def to_json(self) -> dict[str, Any]:
        def listed(items: Iterable[Entry | Replaced | Edited | Fork | EndedRule]) -> list[dict[str, Any]]:
            return [item.to_json() for item in items]

        lists = {key: listed(getattr(self, key)) for key in ("added", "superseded", "reversed", "edited", "deleted")}
        doubts = [entry.brief() | {"fallen": listed(fallen)} for entry, fallen in self.in_doubt]
        others = {"forks": listed(self.forks), "in_doubt": doubts, "ended_rules": listed(self.ended_rules)}
        return lists | {key: found for key, found in others.items() if found}

    def to_markdown(self) -> str:
        """For a pull request's description. An entry is shown as its latest revision."""
        return _markdown(self)


def _markdown(changes: Changes) -> str:
    superseded, undone = (_as_latest(items, changes) for items in (changes.superseded, changes.reversed))
    # A tombstone is told once, beside what it undid.
    told = {entry.id for replaced in undone for entry in replaced.by if entry.type == "tombstone"}
    proposed = {one.entry.id for one in changes.proposed}
    told.update(changes.latest, proposed, (edit.entry.id for edit in changes.revised))
    revised = [edit for edit in changes.revised if edit.entry.active and edit.entry.id not in proposed]
    sections = {
        "Added": [f"- {named(entry)}" for entry in changes.added if entry.id not in told],
        "Proposed": list(_linked(changes.proposed, "would replace")),
        "Revised": list(_edited(revised)),
        "Superseded": list(_linked(superseded, "by")),
        "Reversed": list(_linked(undone, "by")),
        "Edited": list(_edited(changes.edited)),
        "Deleted": [f"- {named(entry)}" for entry in changes.deleted],
        "Rules that end": list(_ended(changes.ended_rules)),
        "Forks": list(_linked(changes.forks, "now")),
        "In doubt": list(_linked(changes.in_doubt, "no longer holds")),
    }
    parts = [f"### {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
    span = "in" if "..." in changes.revision else "since"
    return "\n\n".join([f"## Decisions {span} {code(changes.revision)}", *(parts or ["No changes."])]) + "\n"


def named(entry: Entry) -> str:
    """An entry as Markdown, on one line."""
    facts = [in_comment(fact) for fact in (entry.type, entry.scope) if fact]
    if entry.by_assistant:
        facts.append("by an assistant")
    return f"{in_comment(without_secrets(entry.title))} ({', '.join(facts)}, {code(entry.id)})"


def _as_latest(items: Iterable[Replaced], changes: Changes) -> list[Replaced]:
    """Without the links from one version of an entry to the next."""
    found: dict[Entry, dict[Entry, None]] = {}
    for entry, successors in items:
        others = [one for one in successors if (entry.id, one.id) not in changes.revisions]
        if others or not successors:
            by = found.setdefault(changes.latest.get(entry.id, entry), {})
            by.update(dict.fromkeys(changes.latest.get(one.id, one) for one in others))
    return [Replaced(entry, tuple(successors)) for entry, successors in found.items()]


def _linked(items: Iterable[Replaced | Linked | Fork], label: str) -> Iterator[str]:
    for entry, others in items:
        yield f"- {named(entry)}"
        yield from (f"  - {label}: {named(other)}" for other in others)


def _ended(rules: Iterable[EndedRule]) -> Iterator[str]:
    for entry, texts, in_part in rules:
        yield f"- {', '.join(map(code, texts))}{', in some files' if in_part else ''}"
        yield f"  - was forbidden by: {named(entry)}"


def _edited(items: Iterable[Edited]) -> Iterator[str]:
    for entry, fields, lost_links in items:
        yield f"- {named(entry)}"
        yield f"  - changed: {', '.join(map(in_comment, fields))}" if fields else "  - still holds"
        yield from (f"  - lost link: {kind.replace('_', ' ')} {code(id)}" for kind, id in lost_links)
