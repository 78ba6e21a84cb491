"""The entries of a site, each with its address and the pieces of text that its rows and its page share."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path

from arx_engine.describe import HOLDS, OPEN, Folded, Notice, notices, standing
from arx_engine.entry import Entry, Fact, newest_first, oldest_first
from arx_engine.export.bodies import folder_of_links
from arx_engine.export.published import STAND_IN, Published
from arx_engine.git.provenance import Provenance
from arx_engine.git.web import web_repository
from arx_engine.record import scope_key
from arx_engine.storage.folder import place_in_work_tree
from arx_engine.text.clean import clip
from arx_engine.text.ids import ID_PATTERN

MOST_NAMED = 6
"""No row or banner names more entries than this."""

_LONGEST_ID = 60
_MONTHS = "January February March April May June July August September October November December".split()
_TYPE_WORDS = {"defer": "Deferral", "tombstone": "Reversal"}


class Contents:
    def __init__(self, published: Published, root: Path) -> None:
        self.is_left_out = published.is_left_out
        self.web = web_repository(root)
        self._place = place_in_work_tree(root)[1]
        self.folded = Folded(published.entries)
        self.provenances: Mapping[str, Provenance] = published.provenances()
        self._entries = {entry.id: entry for entry in published.entries}
        self._items = {entry.id: Item(entry, self) for entry in (*self.folded.entries, STAND_IN)}
        self.items = [self.item(entry) for entry in published.shown]
        """Those that have a page, the last written first."""
        for item in self.items:
            item.path = page_path(item.name)

        self.revised: dict[str, list[Item]] = {}
        """For the id of each earlier version, the latest ones that have a page. Its address leads to them."""
        for entry in published.entries:
            if entry.hidden and (latest := [item for item in self.items_for(oldest_first(entry.latest)) if item.path]):
                self.revised[entry.id] = latest
        for id in self.revised.keys() & self._items.keys():
            self._items[id].path = page_path(self._items[id].name)

        self.rivals: dict[str, list[Entry]] = {}
        """For the id of each end of a fork, the newest of the other ends."""
        for fork in published.forks:
            newest = newest_first(fork.ends)[: MOST_NAMED + 1]
            for end in fork.ends:
                self.rivals.setdefault(end.id, []).extend(other for other in newest if other is not end)

        # A record keeps its file when its title changes, which makes a new entry of it.
        sourced = [item for item in reversed(self.items) if item.entry.source]
        sourced.sort(key=lambda item: item.entry.type != "tombstone")
        self.by_source = {str(item.entry.source): item for item in sourced}

    def item(self, entry: Entry) -> Item:
        return self._items[self.folded.shown_for(entry).id]

    def items_for(self, entries: Iterable[Entry]) -> list[Item]:
        return list(dict.fromkeys(map(self.item, entries)))

    def latest(self, id: str) -> Item | None:
        """Find the latest revision of the entry with this id, if there is one."""
        return self.item(newest_first(self._entries[id].latest)[0]) if id in self._entries else None

    def path_in_repository(self, entry: Entry, written: str) -> str | None:
        """Return the file that a link in an entry names, from the top of the work tree, unless it lies elsewhere."""
        # As on a code host, "/" is the top of the repository.
        path = posixpath.join(self._place, folder_of_links(entry), written.replace("\\", "/"))
        path = posixpath.normpath(path.lstrip("/"))
        return None if entry.home.is_included or path.partition("/")[0] == ".." else path


class Item:
    """An entry on the site, once for all its versions."""

    def __init__(self, entry: Entry, contents: Contents) -> None:
        self.entry = entry
        self.contents = contents
        self.name = f"entries/{entry_name(entry.id)}"
        self.path: str | None = None
        """Its page, if it has one."""
        self.title = clip(entry.title, 200)
        self.short_title = clip(self.title, 100)
        self.label = clip(entry.record.label or "", 30)
        self.scope = clip(entry.scope or "", 60)
        self.top_scope = top_of(entry.scope or "")
        self.type_word = _TYPE_WORDS.get(entry.type) or clip(entry.type, 20).capitalize()
        self.standing = standing(entry)
        self.word = self.standing.word.capitalize()
        self.style = "blocked" if self.standing is OPEN and entry.type == "blocker" else self.standing.group
        """The class that gives it its colour."""
        self.gist = ""
        """Set once its body has been rendered."""

    @cached_property
    def scope_name(self) -> str:
        return f"scopes/{safe_name(scope_key(self.top_scope))}"

    @cached_property
    def facts(self) -> list[Fact]:
        """Kept, since they are slow to gather, and both its page and the search need them."""
        return self.entry.facts()

    @cached_property
    def links(self) -> dict[str, dict[Item, None]]:
        """The other items that it is linked with, by the kind of link."""
        folded = self.contents.folded
        names = dict.fromkeys(name for version in folded.versions_in(self.entry) for name in version.related)
        linked = {name: folded.follow(self.entry, name) for name in names}
        return {name: dict.fromkeys(map(self.contents.item, others)) for name, others in linked.items() if others}

    def linked(self, name: str) -> Iterable[Item]:
        return self.links.get(name, ())

    @cached_property
    def notices(self) -> list[Notice]:
        return list(notices(self.entry, self.contents.rivals.get(self.entry.id, ())))

    def named(self, entries: Sequence[Entry]) -> list[Item]:
        """Return the items for as many of these entries as a row or a banner names."""
        return [item for item in self.contents.items_for(entries[:MOST_NAMED]) if item is not self]

    @cached_property
    def notes(self) -> list[tuple[str, list[Item]]]:
        """The two things that a row most needs to say of other entries."""
        return list(islice(((label, others) for label, others in self._all_notes() if others), 2))

    def _all_notes(self) -> Iterator[tuple[str, list[Item]]]:
        def first(name: str) -> list[Item]:
            return [one for one in islice(self.linked(name), MOST_NAMED) if one not in self.linked("fallen")]

        for notice in self.notices:
            yield from ((label, self.named(entries)) for label, entries in notice.named)
        if self.entry.active and self.links:
            yield "Reverses", first("reverses")
            yield "Amends", first("amends")
            replaced = [old for old in first("supersedes") if old.entry.type != "tombstone" and not old.entry.hidden]
            yield "Resolves" if self.entry.type == "clarification" else "Instead of", replaced
            yield "Rests on", first("rests_on")

    @cached_property
    def all_badges(self) -> list[tuple[str, str]]:
        """Each is a class and a word."""
        badges = [(self.style, self.word)]
        if self.entry.active:
            badges += ((mark.removeprefix("in "), mark.capitalize()) for mark in self.entry.marks)
        if self.standing.group not in ("proposed", "reversal"):
            badges.append(("blocked" if self.style == "blocked" else "plain", self.type_word))
        status = clip(self.entry.status or "", 30).capitalize()
        # A record can be in force and yet call itself a draft or an experiment.
        if self.entry.in_force and status not in ("", "Accepted", "Approved", "Active"):
            badges.append(("plain", status))
        return badges

    @cached_property
    def badges(self) -> list[tuple[str, str]]:
        """Those for a row, where it goes without saying that an entry holds and is a decision."""
        return [badge for badge in self.all_badges if badge[1].lower() not in (HOLDS.word, OPEN.word, "decision")]

    @cached_property
    def caption(self) -> str:
        words = [word for _, word in self.all_badges if word not in ("Decision", "Amended")]
        return " · ".join([*words[:2], day(self.entry.decided)])

    @cached_property
    def byline(self) -> str:
        written = self.contents.provenances.get(self.entry.deciding.id)
        who = "by an assistant" if self.entry.by_assistant else written and clip(written.author, 40)
        return " · ".join(filter(None, (self.label, day(self.entry.decided), who)))

    @property
    def last_change(self) -> str:
        entry = self.entry
        if entry is not entry.deciding:
            what = "Revised"
        elif entry.versions[0].type == "proposal" != entry.type:
            what = "Accepted"
        else:
            what = self.word if self.standing.group in ("proposed", "reversal") else self.type_word
        return " · ".join([day(entry.date), what] + ([] if entry.active else [f"since {self.standing.word}"]))


def top_of(scope: str) -> str:
    return scope.strip().strip("/").partition("/")[0]


# Dates, in English whatever the locale


def month(when: datetime) -> str:
    return f"{_MONTHS[when.month - 1]} {when.year}"


def day(when: datetime) -> str:
    return f"{when.day} {_MONTHS[when.month - 1][:3]} {when.year}"


# File names. An id or a scope may be any text, so neither is used as a path.


def entry_name(id: str) -> str:
    """Keep an id that arx could have written, so that people can tell an entry's address."""
    if len(id) <= _LONGEST_ID and re.fullmatch(ID_PATTERN, id, re.ASCII):
        return id
    return safe_name(id)


def safe_name(text: str) -> str:
    """Make a name that every file system takes, that has no dot, and that differs for different texts."""
    words = "-".join(re.findall("[a-z0-9]+", text[:40].lower()))
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{words}-{digest}".lstrip("-")


def page_path(name: str, page: int = 1) -> str:
    """Return the file of one page of a list or a long body. `name` includes the folder."""
    return f"{name}.html" if page == 1 else f"{name}.{page}.html"
