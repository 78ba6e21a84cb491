"""An entry as the site shows it: once for all its versions, and in words for people who do not use arx."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import islice

from arx_engine.entry import Entry
from arx_engine.export.published import STAND_IN
from arx_engine.export.site.names import entry_name, page_path, safe_name
from arx_engine.fields import PERSON, RESOLVABLE
from arx_engine.git.provenance import Provenance
from arx_engine.record import scope_key
from arx_engine.text.clean import clip

MOST_NAMED = 6
"""No row or banner names more entries than this, so that it need not be told of more."""

_MONTHS = "January February March April May June July August September October November December".split()
_TYPE_WORDS = {"defer": "Deferral", "tombstone": "Reversal"}
_MARK_STYLES = {"fork": "fork", "in doubt": "doubt", "amended": "amended"}


def month(when: datetime) -> str:
    """In English, whatever the locale."""
    return f"{_MONTHS[when.month - 1]} {when.year}"


def day(when: datetime) -> str:
    return f"{when.day} {_MONTHS[when.month - 1][:3]} {when.year}"


class Item:
    def __init__(self, entry: Entry, place: int, label: str | None) -> None:
        self.entry = entry
        self.facts = entry.facts()
        self.place = place
        """Greater for later entries."""
        self.label = label
        """The number of an imported record."""
        self.name = f"entries/{entry_name(entry.id)}"
        self.path: str | None = None
        """Its page, if it has one."""
        self.is_published = entry is not STAND_IN
        self.title = clip(entry.title, 200)
        self.short_title = clip(self.title, 100)
        self.day = day(entry.decided)
        self.scope = clip(entry.scope or "", 60)
        self.gist = ""
        self.is_earlier = False
        """An earlier version, which is shown only because lines part at it."""
        self.versions = [entry]
        self.provenances: dict[str, Provenance] = {}
        self.links: dict[str, dict[Item, None]] = {}
        """By the keys of `Entry.facts`."""
        self.link_labels: dict[str, str] = {}
        self.current: list[Item] = []
        self.rivals: list[Item] = []
        """The other ends of its fork."""

    def linked(self, key: str) -> Iterable[Item]:
        return self.links.get(key, ())

    def first(self, key: str) -> list[Item]:
        return list(islice(self.linked(key), MOST_NAMED))

    @cached_property
    def top_scope(self) -> str:
        return (self.entry.scope or "").strip().strip("/").partition("/")[0]

    @cached_property
    def scope_name(self) -> str:
        return f"scopes/{safe_name(scope_key(self.top_scope))}"

    @property
    def scope_path(self) -> str | None:
        return page_path(self.scope_name) if self.top_scope else None

    @cached_property
    def type_word(self) -> str:
        return _TYPE_WORDS.get(self.entry.type) or clip(self.entry.type, 20).capitalize()

    @cached_property
    def standing(self) -> str:
        """Also the class that gives it its colour."""
        if self.is_earlier:
            return "earlier"
        if not self.entry.active:
            return self.entry.state
        return {"proposal": "proposed", "tombstone": "reversal", "blocker": "blocked"}.get(self.entry.type, "holds")

    @cached_property
    def word(self) -> str:
        """Its standing, for a reader."""
        if self.standing == "reversed" and self.entry.type == "proposal":
            return "Rejected"
        is_clarified = any(later.entry.type == "clarification" for later in self.first("superseded_by"))
        if self.standing == "superseded" and self.entry.type in RESOLVABLE and is_clarified:
            return "Resolved"
        if self.entry.active and self.entry.type in RESOLVABLE:
            return "Open"
        if self.standing == "reversal" and any(old.entry.type == "proposal" for old in self.first("reverses")):
            return "Rejection"
        return "Earlier version" if self.is_earlier else self.standing.capitalize()

    @cached_property
    def all_badges(self) -> list[tuple[str, str]]:
        """Each with its class."""
        badges = [(self.standing, self.word)]
        if self.entry.active:
            badges += ((_MARK_STYLES[mark], mark.capitalize()) for mark in self.entry.marks)
        if self.standing not in ("proposed", "reversal"):
            badges.append(("blocked" if self.standing == "blocked" else "plain", self.type_word))
        status = clip(self.entry.status or "", 30).capitalize()
        # A record can be in force and yet call itself a draft or an experiment.
        if self.entry.in_force and status not in ("", "Accepted", "Approved", "Active"):
            badges.append(("plain", status))
        return badges

    @cached_property
    def badges(self) -> list[tuple[str, str]]:
        """Without what goes without saying in a list."""
        return [badge for badge in self.all_badges if badge[1] not in ("Holds", "Open", "Decision")]

    @cached_property
    def caption(self) -> str:
        words = [word for _, word in self.all_badges if word not in ("Decision", "Amended")]
        return " · ".join([*words[:2], self.day])

    @cached_property
    def byline(self) -> str:
        written = self.provenances.get(self.deciding_version.id)
        who = "by an assistant" if self.entry.by_assistant else written and clip(written.author, 40)
        return " · ".join(filter(None, (self.label and clip(self.label, 30), self.day, who)))

    @cached_property
    def deciding_version(self) -> Entry:
        """If that version is not published, only its date is known."""
        entry = self.entry
        found = next((one for one in self.versions if one.date == entry.decided), None)
        return found or entry.having(id="", date=entry.decided, actor=entry.actor if entry.by_assistant else PERSON)

    @property
    def last_change(self) -> str:
        if self.entry is not self.deciding_version:
            what = "Revised"
        elif self.versions[0].type == "proposal" != self.entry.type:
            what = "Accepted"
        else:
            what = self.word if self.standing in ("proposed", "reversal") else self.type_word
        return " · ".join([day(self.entry.date), what] + ([] if self.entry.active else [f"since {self.word.lower()}"]))

    @cached_property
    def now(self) -> list[Item]:
        """What stands in its place: a successor, or else what it had replaced and was brought back."""
        if self.entry.active:
            return []
        successors = [one for one in self.current if one.entry.type != "tombstone"]
        if "reversed_by" in self.links:
            successors = [one for one in successors if one.is_published]
        if successors or self.entry.split:
            return successors
        others = (one for old in self.first("supersedes") for one in old.current)
        return list(dict.fromkeys(one for one in others if one.entry.in_force and not one.entry.split))

    @cached_property
    def reasons(self) -> list[Item]:
        """The tombstones that undid it, or else what had replaced it if nothing stands in its place."""
        if self.entry.active or "reversed_by" in self.links or self.now:
            return [one for one in self.first("reversed_by") if one not in self.now]
        return self.current

    @cached_property
    def notes(self) -> list[tuple[str, list[Item]]]:
        """The two things that a row most needs to say of other entries."""
        return list(islice(((label, others) for label, others in self._all_notes() if others), 2))

    def _all_notes(self) -> Iterator[tuple[str, list[Item]]]:
        if not self.entry.active:
            yield "Now", self.now
            yield "Undone because", self.reasons
            return
        yield "Disagrees with", self.rivals
        yield "Would replace", self.first("challenges")
        yield "Relied on what no longer holds", self.first("fallen")
        yield "Challenged by", self.first("challenged_by")
        yield "Amended by", self.first("amended_by")
        yield "Reverses", self.first("reverses")
        yield "Amends", [one for one in self.first("amends") if one not in self.linked("fallen")]
        replaced = [one for one in self.first("supersedes") if one.entry.type != "tombstone" and not one.is_earlier]
        yield "Resolves" if self.entry.type == "clarification" else "Instead of", replaced
        yield "Rests on", [one for one in self.first("rests_on") if one not in self.linked("fallen")]
