"""`arx changes`: how the journal differs between two states of the repository."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from arx_engine.areas import Follow
from arx_engine.entry import EndedRule, Entry, briefs, oldest_first, once
from arx_engine.errors import InvalidInputError
from arx_engine.fields import FIELDS, LINK_KEYS
from arx_engine.git.diffs import WORK_TREE
from arx_engine.git.journal_states import JournalFiles, following_projects, journal_at, related
from arx_engine.git.moves import follower
from arx_engine.git.objects import commit_id, merge_base, range_ends
from arx_engine.losses import ended_rules
from arx_engine.record import Record, merged
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Fork, Snapshot
from arx_engine.text.clean import present
from arx_engine.text.encoding import readable_name
from arx_engine.text.markdown import code, in_comment
from arx_engine.workspace import Workspace

Link = tuple[str, str, str]
"""A kind of link, the id that is linked to and the id that links."""


class Replaced(NamedTuple):
    entry: Entry
    by: tuple[Entry, ...]
    """The successors that the change gave it."""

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


def doubts_json(doubts: Iterable[Linked]) -> list[dict[str, Any]]:
    return [entry.brief() | {"fallen": briefs(fallen)} for entry, fallen in doubts]


class Changes(NamedTuple):
    """What a change did to the journal. Each list is oldest first."""

    revision: str
    """The git ref that it was compared with, as that was named."""
    added: tuple[Entry, ...] = ()
    superseded: tuple[Replaced, ...] = ()
    reversed: tuple[Replaced, ...] = ()
    edited: tuple[Edited, ...] = ()
    deleted: tuple[Entry, ...] = ()
    """As they stood before the change."""
    forks: tuple[Fork, ...] = ()
    in_doubt: tuple[Linked, ...] = ()
    """Like `forks`, only what the change brought."""
    ended_rules: tuple[EndedRule, ...] = ()

    @property
    def proposed(self) -> tuple[Linked, ...]:
        """Those of `added` that are open proposals."""
        proposals = (entry for entry in self.added if entry.type == "proposal" and entry.active and not entry.hidden)
        return tuple(Linked(entry, tuple(entry.follow("challenges"))) for entry in proposals)

    @property
    def revised(self) -> tuple[Edited, ...]:
        """Those of `added` that are the latest version of an older entry, with what differs from that."""
        added = set(self.added)
        found = []
        for entry in (entry for entry in self.added if not entry.hidden):
            old = next((version for version in reversed(entry.versions) if version not in added), None)
            # An accepted proposal counts as added.
            if old and (old.type == "proposal") == (entry.type == "proposal"):
                names = [field.name for field in entry.changed_fields(old)]
                found.append(Edited(entry, (*names, *_changed_extras(old.record, entry.record)), ()))
        return tuple(found)

    @property
    def latest(self) -> dict[str, Entry]:
        """By the id of each earlier version named here, the one that stands for it."""
        named = [*self.added, *(edit.entry for edit in self.edited)]
        for old, successors in self.superseded + self.reversed:
            named += (old, *successors)
        return {entry.id: entry.latest[-1] for entry in named if entry.hidden}

    @property
    def revisions(self) -> frozenset[tuple[str, str]]:
        """The old and new ids in `superseded` that are versions of one entry."""
        pairs = ((old, new) for old, successors in self.superseded for new in successors)
        return frozenset((old.id, new.id) for old, new in pairs if old.is_version_of(new))

    def to_json(self) -> dict[str, Any]:
        always = ("added", "superseded", "reversed", "edited", "deleted")
        if_any = {
            "forks": [fork.to_json() for fork in self.forks],
            "in_doubt": doubts_json(self.in_doubt),
            "ended_rules": [rule.to_json() for rule in self.ended_rules],
        }
        lists = {key: [item.to_json() for item in getattr(self, key)] for key in always}
        return lists | {key: items for key, items in if_any.items() if items}

    def to_markdown(self) -> str:
        """Write them for a pull request's description. An entry is shown as its latest revision."""
        parts = [f"### {heading}\n\n" + "\n".join(lines) for heading, lines in _sections(self).items() if lines]
        span = "in" if "..." in self.revision else "since"
        return "\n\n".join([f"## Decisions {span} {code(self.revision)}", *(parts or ["No changes."])]) + "\n"


def changes(workspace: Workspace, ref: str | None, base: str | None) -> Changes:
    root = workspace.root
    if ref is not None and base is None:
        old, new = range_ends(root, ref) or (commit_id(root, ref), WORK_TREE)
    elif base is not None and ref is None:
        old, new = merge_base(root, base), WORK_TREE
    else:
        raise InvalidInputError("name either a ref or a base")
    homes = workspace.homes()
    old_files = following_projects(homes, journal_at(homes, old, new), old, new).files
    new_files = related(homes, journal_at(homes, new))
    follow = follower(workspace, new)
    return workspace.read(
        lambda snapshot: Comparison(snapshot, old_files, new_files, follow).changes(ref or base or "")
    )


class Comparison:
    """Two states of the journal. It compares records and not files, so compaction and line ends are no change."""

    def __init__(self, snapshot: Snapshot, old_files: JournalFiles, new_files: JournalFiles, follow: Follow) -> None:
        """`new_files` are where the new state differs from `snapshot`, and `old_files` where the old differs again."""
        self.follow = follow
        self.after = after = with_files(snapshot, new_files)
        self.before = before = with_files(after, old_files, same_ids=True)
        ids = {id for id, _, _ in _copies_in(before, old_files) ^ _copies_in(after, old_files)}
        gone = (entry for entry in before.present(ids) if entry.id not in after.by_id)
        # To update or remove an included journal edits no history of ours.
        self.deleted = oldest_first(entry for entry in gone if not entry.home.is_included)
        self.added: list[Entry] = []
        self.edited: dict[str, tuple[Record, Record]] = {}
        """By id, what an entry's own copies said and now say, without what it inherits from an earlier version."""
        for entry in oldest_first(after.present(ids)):
            if entry.id not in before.by_id:
                self.added.append(entry)
            elif not (was := before.by_id[entry.id]).home.is_included:
                old, new = merged(was.copies), merged(entry.copies)
                if old != new or was.home.prefix != entry.home.prefix:
                    self.edited[entry.id] = old, new
        self.ids = {entry.id for entry in self.added + self.deleted}.union(self.edited)
        """Those of all three, and of the included entries that have changed or gone."""
        self.ids.update(entry.id for entry in before.present(ids) if entry.home.is_included)

    def changes(self, ref: str) -> Changes:
        if not self.ids:
            return Changes(ref)
        before, after = self.before, self.after
        old_links, links = _links_of(before, self.ids), _links_of(after, self.ids)
        # Junk ends nothing, and only its dismissal is news.
        junk = {entry.id for entry in after.dismissed if not entry.active}
        gained = {(kind, old, new) for kind, old, new in links - old_links if new not in junk}
        gained -= {
            link for link in gained if link[1] in junk and (link[1] not in before.by_id or after.by_id[link[1]].hidden)
        }
        edits = (_edit(after.by_id[id], was, now, old_links, links) for id, (was, now) in self.edited.items())
        return Changes(
            ref,
            added=tuple(once(entry for entry in self.added if not entry.dismissed)),
            superseded=_replaced(after, "supersedes", gained),
            reversed=_replaced(after, "reverses", gained),
            edited=tuple(edit for edit in edits if edit.fields),
            deleted=tuple(self.deleted),
            forks=new_forks(before, after),
            in_doubt=new_doubts(before, after),
            ended_rules=ended_rules(before, after, self.follow),
        )


def with_files(snapshot: Snapshot, files: JournalFiles, *, same_ids: bool = False) -> Snapshot:
    """Return the journal as it would read with these files in place of its own. With `same_ids`, the two compare."""
    if not files:
        return snapshot
    from arx_engine.storage.journal_files import read_files  # Most changes touch no entry.

    copies, problems = read_files(snapshot.homes, files)
    paths = {snapshot.homes.from_root(readable_name(file)) for file in files}
    copies += (copy for copy in snapshot.copies if copy.file not in files)
    problems += (problem for problem in snapshot.unread if problem.path not in paths)
    return Snapshot(snapshot.homes, copies, problems, like=snapshot if same_ids else None)


def _copies_in(snapshot: Snapshot, files: JournalFiles) -> set[tuple[str, str, str]]:
    """Return the id, the journal's folder and the content of each copy that is in these files."""
    copies = (copy for entry in (snapshot.entries if files else ()) for copy in entry.copies)
    return {(copy.id, copy.home.prefix, copy.content()) for copy in copies if copy.file in files}


def _stated_links(record: Record) -> dict[Link, tuple[str, str]]:
    """Return each link of a record, with the key and the id that state it."""
    return {
        ("reverses", record.id, id) if key == "reversed_by" else (key, id, record.id): (key, id)
        for key in LINK_KEYS
        for id in getattr(record, key)
        if id != record.id
    }


def _links_of(snapshot: Snapshot, ids: set[str]) -> set[Link]:
    """Return the links that lead from or to these entries, whichever end states them."""
    links = (link for entry in snapshot.linking for link in _stated_links(entry.record))
    return {link for link in links if not ids.isdisjoint(link[1:])}


def _replaced(after: Snapshot, wanted: str, links: set[Link]) -> tuple[Replaced, ...]:
    by: defaultdict[str, list[str]] = defaultdict(list)
    for kind, old, new in links:
        if kind == wanted:
            by[old].append(new)
    olds = oldest_first(after.present(by))
    return tuple(Replaced(old, tuple(oldest_first(after.present(by[old.id])))) for old in olds)


def _edit(entry: Entry, before: Record, now: Record, links_before: set[Link], links_now: set[Link]) -> Edited:
    lost = tuple(stated for link, stated in _stated_links(before).items() if link not in links_now)
    # The original tool reverses an entry by adding `reversed_by` to it, which is a reversal and not an edit.
    gained = [key for link, (key, _) in _stated_links(now).items() if link not in links_before and key != "reversed_by"]
    own = [field.name for field in FIELDS if not field.is_link and before.differs(now, field)]
    own += _changed_extras(before, now)
    return Edited(entry, tuple(dict.fromkeys([*own, *(key for key, _ in lost), *gained])), lost)


def _changed_extras(before: Record, now: Record) -> list[str]:
    return [key for key in {**before.extra, **now.extra} if before.extra.get(key) != now.extra.get(key)]


def new_forks(before: Snapshot | None, after: Snapshot) -> tuple[Fork, ...]:
    """Return the forks that are new, or have gained a side; without `before`, all. Oldest first."""
    known = {fork.entry.id: len(fork.ends) for fork in before.forks} if before else {}
    forks = (fork for fork in reversed(after.forks) if not fork.entry.home.is_included)
    return tuple(fork for fork in forks if len(fork.ends) > known.get(fork.entry.id, 0))


def new_doubts(before: Snapshot | None, after: Snapshot) -> tuple[Linked, ...]:
    """Return the entries in doubt, with the grounds that fell. A doubt that a revision carries over is not new."""
    doubted = [entry for entry in before.linking if entry.in_doubt] if before else []
    known = {(entry.first_id, ground.first_id) for entry in doubted for ground in entry.follow("fallen")}
    found = []
    ours = (entry for entry in after.linking if not entry.home.is_included)
    for entry in oldest_first(entry for entry in ours if entry.in_doubt and entry.is_open):
        if fallen := [ground for ground in entry.follow("fallen") if (entry.first_id, ground.first_id) not in known]:
            found.append(Linked(entry, tuple(fallen)))
    return tuple(found)


# As Markdown


def _sections(changes: Changes) -> dict[str, list[str]]:
    undone = _as_latest(changes.reversed, changes)
    proposed, revised = changes.proposed, changes.revised
    # Each entry is listed once: a tombstone, for one, beside what it undid.
    elsewhere = {entry for _, successors in undone for entry in successors if entry.type == "tombstone"}
    elsewhere.update((proposal.entry for proposal in proposed), (edit.entry for edit in revised))
    return {
        "Added": [f"- {as_markdown(entry)}" for entry in changes.added if not (entry.hidden or entry in elsewhere)],
        "Proposed": _linked_lines(proposed, "would replace"),
        "Revised": _edit_lines(edit for edit in revised if edit.entry.active and edit.entry.type != "proposal"),
        "Superseded": _linked_lines(_as_latest(changes.superseded, changes), "by"),
        "Reversed": _linked_lines(undone, "by"),
        "Edited": _edit_lines(changes.edited),
        "Deleted": [f"- {as_markdown(entry)}" for entry in changes.deleted],
        "Rules that end": _rule_lines(changes.ended_rules),
        "Forks": _linked_lines(changes.forks, "now"),
        "In doubt": _linked_lines(changes.in_doubt, "no longer holds"),
    }


def _as_latest(items: Iterable[Replaced], changes: Changes) -> list[Replaced]:
    """Put each entry's latest revision in its place, and drop the links from one version to the next."""
    latest, revisions = changes.latest, changes.revisions
    found: defaultdict[Entry, list[Entry]] = defaultdict(list)
    for old, successors in items:
        others = [new for new in successors if (old.id, new.id) not in revisions]
        if others or not successors:
            found[latest.get(old.id, old)] += (latest.get(new.id, new) for new in others)
    return [Replaced(old, tuple(dict.fromkeys(successors))) for old, successors in found.items()]


def _linked_lines(items: Iterable[tuple[Entry, Iterable[Entry]]], label: str) -> list[str]:
    lines = []
    for entry, others in items:
        lines.append(f"- {as_markdown(entry)}")
        lines += (f"  - {label}: {as_markdown(other)}" for other in others)
    return lines


def _edit_lines(edits: Iterable[Edited]) -> list[str]:
    lines = []
    for entry, fields, lost_links in edits:
        lines.append(f"- {as_markdown(entry)}")
        lines.append(f"  - changed: {', '.join(map(in_comment, fields))}" if fields else "  - still holds")
        lines += (f"  - lost link: {kind.replace('_', ' ')} {code(id)}" for kind, id in lost_links)
    return lines


def _rule_lines(rules: Iterable[EndedRule]) -> list[str]:
    lines = []
    for entry, texts, in_part, softened in rules:
        extent = ", in some files" if in_part else ", to a lower severity" if softened else ""
        lines.append(f"- {', '.join(map(code, texts))}{extent}")
        lines.append(f"  - was forbidden by: {as_markdown(entry)}")
    return lines


def as_markdown(entry: Entry) -> str:
    """Name an entry on one line."""
    facts = [in_comment(fact) for fact in (entry.type, entry.scope, entry.journal and f"from {entry.journal}") if fact]
    if entry.by_assistant:
        facts.append("by an assistant")
    return f"{in_comment(without_secrets(entry.title))} ({', '.join(facts)}, {code(entry.id)})"
