"""A whole entry as callers see it, its lineage and its grounds, and their JSON shapes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arx_engine.fields import LINKS, TEXT_LISTS, WAITING
from arx_engine.model.summary import Summary, present, to_second
from arx_engine.text.clean import clip


class EndedRule(NamedTuple):
    """Texts that an entry forbade, and that a change to the journal lets into some file."""

    entry: Summary
    texts: tuple[str, ...]
    in_part: bool
    """Whether they are still forbidden in other files."""

    def __str__(self) -> str:
        entry = f'{clip(self.entry.id, 80)} ("{clip(self.entry.title, 80)}")'
        outcome = "no longer apply to some of their files" if self.in_part else "no longer apply"
        return f"the rules ({clip(', '.join(self.texts), 300)}) of {entry} {outcome}"

    def to_json(self) -> dict[str, Any]:
        return {"id": self.entry.id, "title": self.entry.title, "forbids": list(self.texts), "in_part": self.in_part}


class Effects(NamedTuple):
    """What a write does to other entries, beside ending those that it links to."""

    put_in_doubt: tuple[Summary, ...] = ()
    restorable: tuple[Summary, ...] = ()
    """What a reversed entry had replaced, and in whose place nothing holds."""
    restored: tuple[Summary, ...] = ()
    """The revisions that brought those back."""
    notes: tuple[str, ...] = ()
    """What else the writer should know, a sentence each. The rules that end are among them."""
    ended_rules: tuple[EndedRule, ...] = ()
    overturned: tuple[Summary, ...] = ()
    """The protected entries that it ends, revises or overrides."""


class Fact(NamedTuple):
    key: str
    label: str
    values: tuple[str, ...]
    are_ids: bool = False


@dataclass(frozen=True, kw_only=True)
class Entry(Summary):
    """A whole entry. Links are ids; those that end nothing lead to their target's latest revision."""

    body: str
    timestamp: str
    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()
    reverses: tuple[str, ...] = ()
    reversed_by: tuple[str, ...] = ()
    revises: tuple[str, ...] = ()
    revised_by: tuple[str, ...] = ()
    challenges: tuple[str, ...] = ()
    challenged_by: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    supports: tuple[str, ...] = ()
    amends: tuple[str, ...] = ()
    amended_by: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    """The entries whose id its body holds, or to whose source it links."""
    mentioned_by: tuple[str, ...] = ()
    fallen: tuple[str, ...] = ()
    """Those of its grounds, and of the entries that it amends, of which no revision is active."""
    lifted_by: tuple[str, ...] = ()
    """The overrides that make exceptions to its rules."""
    current: tuple[Summary, ...]
    """What holds in its place, oldest first: the entry itself while it is active."""
    paths: tuple[str, ...] = ()
    forbids: tuple[str, ...] = ()
    split: bool
    extra: Mapping[str, Any]
    effects: Effects = field(default=Effects(), compare=False)
    """Filled in on the entry that a write returns."""

    @property
    def predecessors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.supersedes + self.reverses))

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.reversed_by + self.superseded_by))

    @property
    def source(self) -> str | None:
        """The file that it was imported from."""
        source = self.extra.get("source")
        return source if source and isinstance(source, str) else None

    @property
    def waiting_because(self) -> str | None:
        """Why an import made a proposal of a record that does not call itself one."""
        reason = self.extra.get(WAITING)
        return reason if self.type == "proposal" and isinstance(reason, str) else None

    @property
    def protected(self) -> bool:
        """Whether it is a person's, and a decision, an override, a reversal or the home of a rule."""
        is_weighty = self.type in ("decision", "override", "tombstone") or bool(self.forbids or self.reverses)
        return is_weighty and not self.by_assistant

    @property
    def links(self) -> dict[str, list[str]]:
        keys = (*(link.key for link in LINKS), *(link.inverse for link in LINKS), "mentioned_by")
        return {key: list(getattr(self, key)) for key in keys}

    def facts(self) -> list[Fact]:
        """The links and lists that it has, in the order in which to show them."""
        labels = {link.key: link.label for link in LINKS} | {link.inverse: link.inverse_label for link in LINKS}
        labels |= {"fallen": "Fallen", "lifted_by": "Lifted By", "mentioned_by": "Mentioned By"}
        # The original tool's two come first.
        keys = dict.fromkeys(("supersedes", "reversed_by", *labels))
        facts = [Fact(key, labels[key], getattr(self, key), are_ids=True) for key in keys]
        if not self.active:
            facts.append(Fact("current", "Current", tuple(entry.id for entry in self.current), are_ids=True))
        facts += (Fact(one.key, one.label, getattr(self, one.key)) for one in TEXT_LISTS)
        facts.append(Fact("source", "Source", (self.source,) if self.source else ()))
        facts.append(Fact(WAITING, "Waits", (self.waiting_because,) if self.waiting_because else ()))
        return [fact for fact in facts if fact.values]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | present(
            content=self.body or None,
            decided=None if self.type == "proposal" else to_second(self.decided),
            supersedes=next(iter(self.supersedes), None),
            reversed_by=next(iter(self.reversed_by), None),
            reverses=next(iter(self.reverses), None),
            links=self.links,
            current=[entry.to_json() for entry in self.current],
            timestamp=self.timestamp,
            archived=self.archived,
            **{one.key: list(getattr(self, one.key)) or None for one in TEXT_LISTS},
            split=self.split or None,
            extra=dict(self.extra) or None,
        )


class Fork(NamedTuple):
    """An entry whose successors lead to different current entries, the `ends`."""

    entry: Summary
    ends: tuple[Summary, ...]

    def to_json(self) -> dict[str, Any]:
        return self.entry.to_json() | {"ends": [end.to_json() for end in self.ends]}


class Lineage(NamedTuple):
    """Every entry linked to one entry, however distantly, oldest first and never before its predecessors."""

    entries: tuple[Entry, ...]
    current: tuple[Summary, ...]
    """The current entries of the entry that was asked about."""
    forks: tuple[Fork, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "entries": [Summary.to_json(entry) | {"links": entry.links} for entry in self.entries],
            "current": [entry.to_json() for entry in self.current],
        }


class Ground(NamedTuple):
    """A line of a tree of grounds."""

    entry: Summary
    depth: int
    """From 0, for an entry that is linked directly."""
    fallen: bool


class Grounds(NamedTuple):
    """Two trees, each in reading order. An entry stands once in a tree, as near the top as it can."""

    rests_on: tuple[Ground, ...]
    supports: tuple[Ground, ...]
