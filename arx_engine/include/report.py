"""What `arx include` tells: how each copy stands, and what a change to it means here."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arx_engine.areas import NO_MOVES
from arx_engine.check.changes import Linked, doubts_json, new_doubts
from arx_engine.entry import EndedRule, Entry, briefs
from arx_engine.losses import ended_rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage.included import Pin
from arx_engine.text.clean import clip, counted, one_line, present

_MOST_LISTED = 20
_HEADLINES = {
    "kept": "{name}: {entries} from {source}",
    "included": "Included {name}: {entries} from {source}",
    "updated": "Updated {name}: {entries} from {source}",
    "current": "{name} is up to date with {source}",
    "behind": "{name} is behind {source}",
    "removed": "Removed {name}, which had {entries}",
}


class Inclusion(NamedTuple):
    name: str
    outcome: str
    """ "kept" where it was only listed; else "included", "updated", "current", "behind", "removed" or "failed"."""
    pin: Pin
    entries: int
    added: Sequence[Entry] = ()
    new_rules: Sequence[EndedRule] = ()
    """Those that apply to more files, or more gravely, than before."""
    ended: Sequence[Entry] = ()
    """What held, and no longer does or has gone from the source."""
    ended_rules: Sequence[EndedRule] = ()
    in_doubt: Sequence[Linked] = ()
    """The entries of ours that it puts in doubt."""
    broken: Sequence[Entry] = ()
    """The entries of ours that link to one that has gone."""
    notes: Sequence[str] = ()
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        lists = {
            "added": briefs(self.added),
            "new_rules": [rule.to_json() for rule in self.new_rules],
            "ended": briefs(self.ended),
            "ended_rules": [rule.to_json() for rule in self.ended_rules],
            "in_doubt": doubts_json(self.in_doubt),
            "broken": briefs(self.broken),
        }
        facts = {"name": self.name, "outcome": self.outcome, "entries": self.entries} | present(error=self.error)
        return facts | {key: value for key, value in (self.pin._asdict() | lists).items() if value}

    def lines(self) -> Iterator[str]:
        ref, commit = self.pin.ref, self.pin.commit
        at = ref if ref and commit.startswith(ref) else " ".join(filter(None, (ref, commit[:7])))
        source = clip(self.pin.source, 200) + (f" ({clip(at, 100)})" if at else "")
        yield _HEADLINES[self.outcome].format(
            name=self.name, source=source, entries=counted(self.entries, "entry", "entries")
        )
        with_rules = {rule.entry.id for rule in self.new_rules}
        sections = {
            "New rules": list(map(_rule_line, self.new_rules)),
            "New entries": [_named(entry) for entry in self.added if entry.id not in with_rules],
            "Ended": list(map(_ended_line, self.ended)),
            "Rules that no longer apply": list(map(_rule_line, self.ended_rules)),
            "Now in doubt here; see `arx review`": list(map(_doubt_line, self.in_doubt)),
            "Linked to an entry that has gone; drop the link with `arx revise`": list(map(_named, self.broken)),
        }
        for heading, items in sections.items():
            yield from [f"{heading}:"] if items else []
            yield from (f"  {one_line(item)}" for item in items[:_MOST_LISTED])
            yield from [f"  and {len(items) - _MOST_LISTED:,} more"] if items[_MOST_LISTED:] else []


class Inclusions(NamedTuple):
    copies: Sequence[Inclusion]

    @property
    def notes(self) -> list[str]:
        return [f"{copy.name}: {note}" for copy in self.copies for note in copy.notes]

    @property
    def errors(self) -> list[str]:
        return [f"{copy.name} is as it was: {copy.error}" for copy in self.copies if copy.error]

    @property
    def failed(self) -> bool:
        """Whether a copy could not be updated, or a check found it behind."""
        return any(copy.outcome in ("failed", "behind") for copy in self.copies)

    def to_json(self) -> dict[str, Any]:
        return {"included": [copy.to_json() for copy in self.copies]}

    def to_text(self) -> str:
        lines = [line for copy in self.copies if not copy.error for line in copy.lines()]
        return "\n".join(lines if self.copies else ["This journal includes no other."])


def compared(inclusion: Inclusion, before: Snapshot, after: Snapshot) -> Inclusion:
    """Add the differences between two states of the journal."""

    def holding(snapshot: Snapshot) -> dict[str, Entry]:
        return {one.first_id: one for one in snapshot.entries if one.home.is_included and one.in_force}

    was, now = holding(before), holding(after)
    ended = [after.by_id.get(entry.id, entry).latest[-1] for id, entry in was.items() if id not in now]
    known_gaps = {(entry.id, id) for entry, id in before.missing_links}
    broken = (entry for entry, id in after.missing_links if entry.is_open and (entry.id, id) not in known_gaps)
    return inclusion._replace(
        # The first time, that would be all of them.
        added=[entry for id, entry in now.items() if id not in was] if inclusion.outcome != "included" else (),
        new_rules=ended_rules(after, before, lambda entries: NO_MOVES),
        ended=ended if inclusion.outcome != "removed" else (),
        ended_rules=ended_rules(before, after, lambda entries: NO_MOVES),
        in_doubt=new_doubts(before, after),
        broken=list(dict.fromkeys(broken)),
    )


def _named(entry: Entry) -> str:
    return f"{clip(entry.id, 80)} - {clip(entry.title, 120)}"


def _rule_line(rule: EndedRule) -> str:
    texts = [text if text in rule.entry.rules else f"forbids {text}" for text in rule.texts]
    extent = " (in some files)" if rule.in_part else " (a change of severity)" if rule.softened else ""
    return f"{clip(', '.join(texts), 200)}{extent}: {_named(rule.entry)}"


def _ended_line(entry: Entry) -> str:
    if entry.active:
        return f"{_named(entry)} (gone from the source)"
    return f"{_named(entry)} ({': '.join([entry.state, *(clip(now.title, 80) for now in entry.current[-1:])])})"


def _doubt_line(doubt: Linked) -> str:
    return f"{_named(doubt.entry)} (depends on: {'; '.join(clip(one.title, 80) for one in doubt.targets[:3])})"
