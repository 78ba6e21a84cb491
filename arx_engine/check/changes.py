"""How the journal differs from a git revision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from arx_engine.check.change_report import Changes, Edited, Linked, Replaced
from arx_engine.check.comparison import Comparison
from arx_engine.entry import Entry, oldest_first
from arx_engine.errors import InvalidInputError
from arx_engine.fields import FIELDS, LINK_KEYS, Field
from arx_engine.git.diffs import WORK_TREE, journal_at
from arx_engine.git.objects import commit_id, merge_base, range_ends
from arx_engine.record import Record
from arx_engine.rules import ended_rules
from arx_engine.snapshot import Fork, Snapshot
from arx_engine.workspace import Workspace

Link = tuple[str, str, str]
"""A kind of link, the id that is linked to and the id that links."""


def changes(workspace: Workspace, revision: str | None, base: str | None) -> Changes:
    if (revision is None) == (base is None):
        raise InvalidInputError("name either a revision or a base")
    folder = workspace.folder
    if base is not None:
        old, new = merge_base(folder.root, base), WORK_TREE
    elif ends := range_ends(folder.root, revision or ""):
        old, new = ends
    else:
        old, new = commit_id(folder.root, revision or ""), WORK_TREE
    old_files, new_files = journal_at(folder, old, new), journal_at(folder, new)

    return workspace.read(lambda now: described(Comparison(now, old_files, new_files), base or revision or ""))


def described(comparison: Comparison, revision: str) -> Changes:
    if not comparison.ids:
        return Changes(revision, (), (), (), (), ())
    before, after = comparison.before, comparison.after
    was, now = comparison.records_before, comparison.records_after
    links_before, links_now = _links_of(before, comparison.ids), _links_of(after, comparison.ids)
    new_links = links_now - links_before
    touched = after.present({*now, *(id for _, *ends in new_links for id in ends)})
    added = after.present(id for id in now if id not in was)
    shown = [entry for entry in added if not entry.hidden]
    edits = (_edit(after.by_id[id], was[id], now[id], links_before, links_now) for id in now if id in was)
    proposals = (entry for entry in shown if entry.active and entry.type == "proposal")
    pairs = (after.present(ids) for kind, *ids in new_links if kind == "supersedes")
    successions = (pair for pair in pairs if len(pair) == 2)
    return Changes(
        revision,
        added=tuple(added),
        superseded=_replaced(after, "supersedes", new_links),
        reversed=_replaced(after, "reverses", new_links),
        edited=tuple(edit for edit in edits if edit.fields),
        deleted=tuple(before.present(id for id in was if id not in now)),
        forks=new_forks(before, after),
        in_doubt=new_doubts(before, after),
        revised=tuple(_revised(shown, set(added))),
        proposed=tuple(Linked(entry, tuple(entry.follow("challenges"))) for entry in proposals),
        latest={entry.id: entry.latest[-1] for entry in touched if entry.hidden},
        ended_rules=ended_rules(before, after),
        revisions=frozenset((old.id, new.id) for old, new in successions if old.is_version_of(new)),
    )


def _stated_links(record: Record) -> dict[Link, tuple[str, str]]:
    """Return each link of a record, with the key and the id that state it."""
    return {
        ("reverses", record.id, id) if key == "reversed_by" else (key, id, record.id): (key, id)
        for key in LINK_KEYS
        for id in getattr(record, key)
        if id != record.id
    }


def _links_of(snapshot: Snapshot, ids: Iterable[str]) -> set[Link]:
    """Return the links that lead from or to these entries, whichever end states them."""
    wanted = set(ids)
    links = (link for entry in snapshot.linking for link in _stated_links(entry.record))
    return {link for link in links if not wanted.isdisjoint(link[1:])}


def _replaced(after: Snapshot, wanted: str, links: set[Link]) -> tuple[Replaced, ...]:
    by: defaultdict[str, list[str]] = defaultdict(list)
    for kind, old, new in links:
        if kind == wanted:
            by[old].append(new)
    olds = oldest_first(after.present(by))
    return tuple(Replaced(old, tuple(oldest_first(after.present(by[old.id])))) for old in olds)


def _differing(before: Record, now: Record, fields: Iterable[Field[Any]]) -> list[str]:
    def value(record: Record, field: Field[Any]) -> object:
        return frozenset(getattr(record, field.key)) if field.many else getattr(record, field.key)

    names = [field.name for field in fields if value(before, field) != value(now, field)]
    return names + [key for key in {**before.extra, **now.extra} if before.extra.get(key) != now.extra.get(key)]


def _edit(entry: Entry, before: Record, now: Record, links_before: set[Link], links_now: set[Link]) -> Edited:
    lost = tuple(stated for link, stated in _stated_links(before).items() if link not in links_now)
    # The original tool reverses an entry by adding `reversed_by` to it, which is a reversal and not an edit.
    gained = [key for link, (key, _) in _stated_links(now).items() if link not in links_before and key != "reversed_by"]
    own = _differing(before, now, (field for field in FIELDS if not field.is_link))
    return Edited(entry, tuple(dict.fromkeys([*own, *(key for key, _ in lost), *gained])), lost)


def _revised(entries: Iterable[Entry], added: set[Entry]) -> Iterator[Edited]:
    """Yield those that had a version before, with what differs from it. To accept a proposal is to add."""
    for entry in entries:
        old = next((version for version in reversed(entry.versions) if version not in added), None)
        if old and (old.type == "proposal") == (entry.type == "proposal"):
            carried = (field for field in FIELDS if field.carried)
            yield Edited(entry, tuple(_differing(old.record, entry.record, carried)), ())


def new_forks(before: Snapshot | None, after: Snapshot) -> tuple[Fork, ...]:
    """Return the forks that are new, or have gained a side; without `before`, all. Oldest first."""
    known = {fork.entry.id: len(fork.ends) for fork in before.forks} if before else {}
    return tuple(fork for fork in reversed(after.forks) if len(fork.ends) > known.get(fork.entry.id, 0))


def new_doubts(before: Snapshot | None, after: Snapshot) -> tuple[Linked, ...]:
    """Return the entries in doubt, with the grounds that fell. A doubt that a revision carries over is not new."""
    doubted = [entry for entry in before.linking if entry.in_doubt] if before else []
    known = {(entry.first_id, ground.first_id) for entry in doubted for ground in entry.follow("fallen")}
    found = []
    for entry in oldest_first(entry for entry in after.linking if entry.in_doubt and entry.is_open):
        if fallen := [ground for ground in entry.follow("fallen") if (entry.first_id, ground.first_id) not in known]:
            found.append(Linked(entry, tuple(fallen)))
    return tuple(found)
