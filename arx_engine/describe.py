"""What a reader is told of an entry's standing, and of the review.

The command line, the browser, the site, the exports and the resume text all take these words, and only style them.
Nothing here reads the clock, and only `compared_fields` and `what_changed` read a body.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arx_engine.entry import Entry
from arx_engine.fields import FIELDS, LINKS, RESOLVABLE, Field
from arx_engine.lineage import holding_instead
from arx_engine.text.clean import clip
from arx_engine.text.ids import ID_PATTERN

AGEING_DAYS = 30
"""How old an assumption, risk or deferral is before the review asks whether it still holds."""
DOUBT_REASON = "it depends on what no longer holds"

_MOST_GROUNDS_EXPLAINED = 6
_UNSETTLED = "Rely on neither side until a person chooses one, or merges them."
_LINEAGE_LINKS = {name for link in LINKS if link.ends for name in (link.key, link.inverse)}
_FIELD_NOUNS = {"body": "reasons", "rests_on": "grounds", "forbids": "rules", "review_by": "review date"}
_COMMANDS_WITH_IDS = "accept|add|confirm|dismiss|lineage|propose|reject|resolve|reverse|revise|show|supersede"
# A command or a quotation, which is passed over; or an id, with the title that may follow it already.
_ID_IN_A_MESSAGE = (
    rf"""\barx (?:{_COMMANDS_WITH_IDS}) [^()`]*|“[^”]*”"""
    rf"""|(?<![\w/-])(?P<id>(?:[\w./-]+:)?{ID_PATTERN})(?![\w/]|\.\w)(?: “[^”]*”| \(".{{0,200}}?"\))?"""
)
_REVISION_LINKS = {"supersedes": "revises", "superseded_by": "revised_by"}


# The word for an entry, and the counts


class Standing(NamedTuple):
    word: str
    group: str
    """Entries are counted, listed and coloured by this."""


HOLDS = Standing("holds", "holds")
OPEN = Standing("open", "holds")
PROPOSED = Standing("proposed", "proposed")
REVERSAL = Standing("reversal", "reversal")
REJECTION = Standing("rejection", "reversal")
SUPERSEDED = Standing("superseded", "superseded")
RESOLVED = Standing("resolved", "superseded")
REVERSED = Standing("reversed", "reversed")
REJECTED = Standing("rejected", "reversed")
DISMISSED = Standing("dismissed", "reversed")
DISMISSAL = Standing("dismissal", "reversal")
EARLIER = Standing("earlier version", "earlier")
UNKNOWN = Standing("", "")
"""That of the stand-in for an entry that is not published, which has no state."""


def standing(entry: Entry) -> Standing:
    if entry.hidden:
        return EARLIER
    if entry.dismissed:
        return DISMISSAL if entry.active else DISMISSED
    if entry.state == "reversed":
        return REJECTED if entry.type == "proposal" else REVERSED
    if entry.state == "superseded":
        is_resolved = entry.type in RESOLVABLE and any(new.type == "clarification" for new in entry.after)
        return RESOLVED if is_resolved else SUPERSEDED
    if entry.type == "proposal":
        return PROPOSED
    if entry.type == "tombstone":
        return REJECTION if any(old.type == "proposal" for old in _reversed_with(entry)) else REVERSAL
    if entry.type in RESOLVABLE:
        return OPEN
    return HOLDS if entry.state else UNKNOWN


def _reversed_with(tombstone: Entry) -> list[Entry]:
    return [old for version in tombstone.versions for old in version.follow("reverses")]


def tally(entries: Iterable[Entry]) -> Counter[str]:
    """Count entries by the group of their standing."""
    return Counter(standing(entry).group for entry in entries)


def count_of(group: str, number: int) -> str:
    """Word one of those counts: "39 hold", "1 proposed"."""
    return f"{number:,} {'hold' if group == 'holds' and number != 1 else group}"


# What to know before relying on an entry


class Named(NamedTuple):
    """Other entries, under a label such as "Would replace"."""

    label: str
    entries: Sequence[Entry]


class Notice(NamedTuple):
    kind: str
    """The group of a standing, or "fork", "doubt", "challenged" or "amended"."""
    headline: str
    named: Sequence[Named]
    background: Sequence[Named] = ()
    """More of the same, for a page that has room."""

    def lines(self) -> Iterator[Named]:
        """Yield `named` with labels that need no headline, and that run on into the entries."""
        for label, entries in self.named:
            if self.kind in _LEADS:
                label = f"{_LEADS[self.kind]}: {label.lower()}"
            elif self.kind in ("superseded", "reversed", "earlier"):
                label += ":"
            yield Named(label, entries)


_LEADS = {"fork": "Fork", "doubt": "In doubt"}


def notices(entry: Entry, rivals: Sequence[Entry] = ()) -> Iterator[Notice]:
    """Say what replaced an entry, or what puts it in question. `rivals` are the other ends of its fork."""
    if not entry.active:
        yield _ended(entry)
        return
    if rivals:
        yield Notice("fork", f"This is one side of a conflict. {_UNSETTLED}", _named({"Disagrees with": rivals}))
    if entry.type == "proposal":
        headline = "This is a proposal. It does not hold until someone accepts it."
        yield Notice("proposed", headline, _named({"Would replace": entry.follow("challenges")}))
    if entry.type == "tombstone" and not entry.dismissed and (undone := _reversed_with(entry)):
        yield Notice("reversal", "This records why something was undone.", (), _named({"Reverses": undone}))
    if entry.in_doubt:
        yield _doubt(entry)
    if challengers := entry.follow("challenged_by"):
        yield Notice("challenged", "A proposal would replace this.", _named({"Challenged by": challengers}))
    if entry.amended:
        amendments = [new for new in entry.follow("amended_by") if new.in_force or standing(new) is UNKNOWN]
        yield Notice("amended", "This holds, with changes or exceptions.", _named({"Amended by": amendments}))


def _named(by_label: dict[str, Sequence[Entry]]) -> list[Named]:
    return [Named(label, entries) for label, entries in by_label.items() if entries]


def _ended(entry: Entry) -> Notice:
    holding = holding_instead(entry)
    proposed = [end for end in entry.current if end.type == "proposal"]
    unknown = [end for end in entry.current if standing(end) is UNKNOWN]
    word, group = standing(entry)
    is_forked = entry.fork or sum(end.fork for end in entry.current) > 1
    if entry.hidden:
        headline = "This is an earlier version."
    elif entry.dismissed:
        return Notice(group, "An assistant wrote this, and a person dismissed it. It says nothing of the project.", ())
    elif entry.type == "proposal":
        headline = f"This proposal was {word}."
    elif is_forked:
        headline = f"This no longer holds, and what replaced it is in conflict. {_UNSETTLED}"
    elif holding or unknown:
        headline = "This no longer holds."
    else:
        headline = "This no longer holds, and nothing holds in its place."
    is_reversed = entry.state == "reversed"
    # The reason comes first: under what holds now, it would read as being about that.
    named = {
        "Undone because" if is_reversed else "What replaced it was undone": _reasons(entry, holding),
        "In conflict" if is_forked else "What holds now": holding,
        "Proposed now": proposed,
        "See": [] if is_reversed else unknown,
    }
    return Notice(group, headline, _named(named))


def _reasons(entry: Entry, holding: Sequence[Entry]) -> Sequence[Entry]:
    """Return what reversed an entry; or else, if nothing stands in its place, what reversed its successors."""
    if entry.state == "reversed":
        reversers = dict.fromkeys(last for new in entry.follow("reversed_by") for last in new.latest)
        return [new for new in reversers if new not in holding]
    return entry.current if not holding and all(end.type == "tombstone" for end in entry.current) else ()


def _doubt(entry: Entry) -> Notice:
    fallen = entry.follow("fallen")
    instead: list[Entry] = []
    reasons: list[Entry] = []
    for ground in fallen[:_MOST_GROUNDS_EXPLAINED]:
        holding = holding_instead(ground)
        instead += (now for now in holding if not now.is_version_of(entry))
        reasons += _reasons(ground, holding)
    background = _named({"That was undone because": reasons, "In place of that now": instead})
    return Notice("doubt", f"This is in doubt: {DOUBT_REASON}.", _named({"Depends on": fallen}), background)


# Messages


def with_titles(message: str, by_id: Mapping[str, Entry]) -> str:
    """Name entries by their titles. An id stays in a command, in a file's name, and where it is not known."""

    def titled(found: re.Match[str]) -> str:
        entry = by_id.get(found["id"] or "")
        return f"“{clip(entry.numbered_title, 100)}”" if entry else found[0]

    return re.sub(_ID_IN_A_MESSAGE, titled, message)


# Versions


def compared_fields(entry: Entry) -> dict[str, str]:
    """Return as text the fields that may differ between two versions, under the names that a reader sees."""
    compared: dict[str, str] = {}
    for field in (field for field in FIELDS if field.carried):
        value = getattr(entry, field.key)
        # `forbids` and `rules` have one name.
        texts = [compared.get(_noun(field)), *(value if field.many else [value])]
        compared[_noun(field)] = ", ".join(filter(None, texts))
    return compared | {"status": entry.status or ""}


def _noun(field: Field[Any]) -> str:
    return _FIELD_NOUNS.get(field.key) or field.label.lower()


def what_changed(old: Entry | None, new: Entry) -> str:
    """Say in a few words what a version did. The first has no `old`."""
    if old is None:
        return "proposed" if new.type == "proposal" else "recorded"
    if old.type == "proposal" != new.type:
        return "accepted"
    changed = list(dict.fromkeys(map(_noun, new.changed_fields(old))))
    if (old.status or "") != (new.status or ""):
        changed.append("status")
    return f"changed {', '.join(changed)}" if changed else "confirmed"


def linked_once(entry: Entry, name: str) -> Sequence[Entry]:
    """Follow a kind of link. A revision is written under `supersedes` too, but here it is only a revision."""
    if name in _REVISION_LINKS and (revisions := {other.id for other in entry.follow(_REVISION_LINKS[name])}):
        return [other for other in entry.follow(name) if other.id not in revisions]
    return entry.follow(name)


class Folded:
    """Entries as a reader counts them: each is shown as its latest revision.

    A version at which lines part stays, since the latest revision was not ended by what ended that one.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        """Fold these entries, which must include all their versions."""
        by_id = {entry.id: entry for entry in entries}
        self._shown: dict[str, Entry] = {}
        for entry in reversed(entries):
            # Revisions may go round in a circle.
            passed: set[str] = set()
            while entry.id not in self._shown and entry.id not in passed:
                passed.add(entry.id)
                entry = by_id.get(_next_version(entry).id, entry)
            self._shown |= dict.fromkeys(passed, self._shown.get(entry.id, entry))
        self.entries = [entry for entry in entries if self._shown[entry.id] is entry]
        """Those that are shown, in the order given."""
        self._versions: dict[str, list[Entry]] = {}
        for entry in entries:
            self._versions.setdefault(self._shown[entry.id].id, []).append(entry)

    def shown_for(self, entry: Entry) -> Entry:
        return self._shown.get(entry.id, entry)

    def versions_in(self, entry: Entry) -> Sequence[Entry]:
        """Return the versions that are shown as one with this entry."""
        return self._versions.get(self.shown_for(entry).id, [entry])

    def follow(self, entry: Entry, name: str) -> list[Entry]:
        """Follow a kind of link. A shown entry has the lineage of all its versions, and the other links of the last."""
        versions = self.versions_in(entry) if name in _LINEAGE_LINKS else [entry]
        return self.others(entry, (other for version in versions for other in linked_once(version, name)))

    def before(self, entry: Entry) -> list[Entry]:
        return self.others(entry, (old for version in self.versions_in(entry) for old in version.before))

    def after(self, entry: Entry) -> list[Entry]:
        return self.others(entry, (new for version in self.versions_in(entry) for new in version.after))

    def others(self, entry: Entry, linked: Iterable[Entry]) -> list[Entry]:
        """Return what is shown for the `linked` entries, each once, but not what is shown for `entry`."""
        shown = {one.id: one for one in map(self.shown_for, linked)}
        shown.pop(self.shown_for(entry).id, None)
        return list(shown.values())


def _next_version(entry: Entry) -> Entry:
    """Return the version that an entry is folded into, or else the entry itself."""
    if entry.twin_of:
        return entry.twin_of
    if not entry.hidden or len(entry.latest) > 1 or not all(map(entry.is_version_of, entry.after)):
        return entry
    return entry.after[0] if len(entry.after) == 1 else entry.latest[0]


# The review


def where_moved(moved: Mapping[str, Sequence[str]]) -> str:
    """Say where the files of an entry's paths have gone, given the new paths by the old."""
    each = (
        f"{old.removeprefix('!')} to {', '.join(new.removeprefix('!') for new in news)}" for old, news in moved.items()
    )
    return f"its files were moved from {clip('; '.join(each), 300)}"


class ReviewSection(NamedTuple):
    key: str
    """The attribute of `Review` that has its items."""
    heading: str
    meaning: str
    commands: str
    """How to deal with it on the command line."""


FORKS = ReviewSection(
    "forks",
    "Forks",
    "One entry was replaced in ways that disagree. Someone should choose, or merge them.",
    "choose a side with `arx supersede KEEP OTHER`, or merge with -m",
)
DOUBTS = ReviewSection(
    "doubts",
    "In doubt",
    "These still hold, but something that they depend on does not. Someone should confirm or replace them.",
    "`arx confirm`, `supersede` or `reverse` each",
)
PROPOSALS = ReviewSection(
    "proposals",
    "Open proposals",
    "These do not hold until someone accepts them.",
    "`arx accept` or `reject` each",
)
BLOCKERS = ReviewSection(
    "blockers",
    "Open blockers",
    "These stop work until they are resolved.",
    "`arx resolve` each when it is lifted",
)
REVIEW_SECTIONS = (
    FORKS,
    DOUBTS,
    PROPOSALS,
    BLOCKERS,
    ReviewSection("moved", "Files have moved", "", "`arx confirm` stores the new paths"),
    ReviewSection("gone", "Files are gone", "", "`arx reverse` each, `revise` its paths, or `confirm` it"),
    ReviewSection(
        "due", "Due for review", "", "`arx confirm` those that still hold, with `--review-by` for the next time"
    ),
    ReviewSection("ageing", f"Older than {AGEING_DAYS} days", "", "`arx confirm` those that still hold"),
    ReviewSection("by_assistants", "By assistants", "", "`arx accept` or `dismiss` each"),
    ReviewSection("problems", "Problems", "", "`arx doctor` says how to fix them"),
)
"""In the order in which they are shown. A site has the first four, which do not depend on the day or the files."""
