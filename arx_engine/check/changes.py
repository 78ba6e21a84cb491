"""How the journal differs from a git revision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arx_engine.cache import lineage
from arx_engine.cache.rules import ended_rules, rules
from arx_engine.cache.variant import Link, links_of
from arx_engine.cache.view import View
from arx_engine.check.change_report import Changes, Edited, Linked, Replaced
from arx_engine.check.comparison import Comparison, compared
from arx_engine.entry import Fork
from arx_engine.errors import InvalidInputError
from arx_engine.fields import CARRIED, DEPENDING_KEYS, LINK_KEYS, REVERSED_BY, TEXT_LISTS
from arx_engine.git.diffs import WORK_TREE
from arx_engine.git.objects import commit_id, parting_commit, range_ends
from arx_engine.git.past_journal import files_at
from arx_engine.model.summary import Summary
from arx_engine.record import Record
from arx_engine.workspace import Workspace

_TEXT = ("type", "title", "scope", "body")
_OWN = ("moment", "type", "actor", "title", "scope", "body", "split", *(field.key for field in TEXT_LISTS))


def changes(workspace: Workspace, revision: str | None, base: str | None) -> Changes:
    if (revision is None) == (base is None):
        raise InvalidInputError("name either a revision or a base")
    folder = workspace.folder
    if base is not None:
        old, new = parting_commit(folder.root, base), WORK_TREE
    elif ends := range_ends(folder.root, revision or ""):
        old, new = ends
    else:
        old, new = commit_id(folder.root, revision or ""), WORK_TREE
    old_files, new_files = files_at(folder, old, new), files_at(folder, new)

    def answer(view: View) -> Changes:
        with compared(view, old_files, new_files) as comparison:
            return described(comparison, base or revision or "")

    return workspace.read(answer)


def described(comparison: Comparison, revision: str) -> Changes:
    if not comparison.ids:
        return Changes(revision, (), (), (), (), ())
    before, after = comparison.before, comparison.after
    was, now = comparison.records_before, comparison.records_after
    links_before, links_now = links_of(before, comparison.ids), links_of(after, comparison.ids)
    new_links = links_now - links_before
    numbers = _numbers(after, {*now, *(id for _, *ends in new_links for id in ends)})
    summaries = dict(zip(numbers, after.summaries(list(numbers.values())), strict=True))
    added = [id for id in now if id not in was]
    edits = (_edit(summaries[id], was[id], now[id], links_before, links_now) for id in now if id in was)
    hidden = [id for id in numbers if numbers[id] in after.versions.hidden]
    latest = after.summaries([after.newest_first(after.versions.latest(numbers[id]))[0] for id in hidden])
    shown = [numbers[id] for id in added if numbers[id] not in after.versions.hidden]
    successions = [(old, new) for kind, old, new in new_links if kind == "supersedes" and {old, new} <= numbers.keys()]
    return Changes(
        revision,
        added=tuple(summaries[id] for id in added),
        superseded=_replaced(summaries, "supersedes", new_links),
        reversed=_replaced(summaries, "reverses", new_links),
        edited=tuple(edit for edit in edits if edit.fields),
        deleted=tuple(before.summaries(list(_numbers(before, was.keys() - now.keys()).values()))),
        forks=new_forks(before, after),
        in_doubt=new_doubts(before, after),
        revised=tuple(_revised(after, shown, {numbers[id] for id in added})),
        proposed=_proposed(after, shown),
        latest=dict(zip(hidden, latest, strict=True)),
        ended_rules=ended_rules(before, rules(before), rules(after)),
        revisions=frozenset(pair for pair in successions if after.versions.are_one(*map(numbers.__getitem__, pair))),
    )


def _numbers(view: View, ids: Iterable[str]) -> dict[str, int]:
    """Oldest first."""
    numbers = view.newest_first(view.having("id", *ids))[::-1]
    found = view.column("id", numbers)
    return {found[number]: number for number in numbers}


def _replaced(summaries: dict[str, Summary], wanted: str, links: set[Link]) -> tuple[Replaced, ...]:
    place = {id: at for at, id in enumerate(summaries)}
    pairs = [(old, new) for kind, old, new in links if kind == wanted and old in summaries]
    by: defaultdict[str, list[Summary]] = defaultdict(list)
    for old, new in sorted(pairs, key=lambda pair: (place[pair[0]], place.get(pair[1], -1))):
        by[old] += [summaries[new]] if new in summaries else []
    return tuple(Replaced(summaries[old], tuple(successors)) for old, successors in by.items())


def _stated_links(record: Record) -> dict[Link, tuple[str, str]]:
    """Each link of a record, with the key and the id that state it."""
    return {
        ("reverses", record.id, id) if key == REVERSED_BY else (key, id, record.id): (key, id)
        for key in LINK_KEYS
        for id in getattr(record, key)
        if id != record.id
    }


def _differing(before: Record, now: Record, keys: Iterable[str]) -> list[str]:
    fields = ["date" if key == "moment" else key for key in keys if _value(before, key) != _value(now, key)]
    extra_before, extra_now = before.extra or {}, now.extra or {}
    return fields + [key for key in extra_before | extra_now if extra_before.get(key) != extra_now.get(key)]


def _value(record: Record, key: str) -> object:
    value = getattr(record, key)
    return frozenset(value) if isinstance(value, list | tuple) else value


def _edit(entry: Summary, before: Record, now: Record, links_before: set[Link], links_now: set[Link]) -> Edited:
    lost = tuple(stated for link, stated in _stated_links(before).items() if link not in links_now)
    # The original tool reverses an entry by adding `reversed_by` to it, which is a reversal and not an edit.
    gained = [key for link, (key, _) in _stated_links(now).items() if link not in links_before and key != REVERSED_BY]
    fields = dict.fromkeys([*_differing(before, now, _OWN), *(key for key, _ in lost), *gained])
    return Edited(entry, tuple(fields), lost)


def _revised(view: View, numbers: list[int], added: set[int]) -> Iterator[Edited]:
    """Those of `numbers` that had a version before, with what differs from it. To accept a proposal is to add."""
    for number in numbers:
        earlier = view.newest_first(set(view.versions.all_of(number)) - added)
        if earlier:
            before, now = view.records([earlier[0], number])
            if (before.type == "proposal") == (now.type == "proposal"):
                fields = _differing(before, now, (*_TEXT, *(field.key for field in CARRIED)))
                yield Edited(view.summaries([number])[0], tuple(fields), ())


def _proposed(view: View, numbers: list[int]) -> tuple[Linked, ...]:
    open_ones = [number for number in numbers if number in view.links.proposals and number not in view.graph.inactive]
    challenged: dict[int, list[int]] = {number: [] for number in open_ones}
    for relation in view.relations.leaving(["challenges"], open_ones):
        challenged[relation.source].append(relation.target)
    return _linked(view, challenged)


def _linked(view: View, targets: dict[int, list[int]]) -> tuple[Linked, ...]:
    numbers = view.newest_first(set(targets).union(*targets.values()))[::-1]
    summaries = dict(zip(numbers, view.summaries(numbers), strict=True))
    return tuple(
        Linked(summaries[number], tuple(summaries[target] for target in targets[number]))
        for number in numbers
        if number in targets
    )


def new_forks(before: View | None, after: View) -> tuple[Fork, ...]:
    """The forks that are new, or have gained a side; without `before`, all. Oldest first."""
    known = {fork.entry.id: len(fork.ends) for fork in lineage.forks(before)} if before else {}
    return tuple(fork for fork in reversed(lineage.forks(after)) if len(fork.ends) > known.get(fork.entry.id, 0))


def new_doubts(before: View | None, after: View) -> tuple[Linked, ...]:
    """The entries in doubt, with the grounds that fell. A doubt that a revision carries over is not new."""
    known = set(_doubts(before).values()) if before else set()
    fallen: defaultdict[int, list[int]] = defaultdict(list)
    for (number, ground), first_ids in _doubts(after).items():
        if first_ids not in known and number not in after.versions.twins:
            fallen[number].append(ground)
    return _linked(after, fallen)


def _doubts(view: View) -> dict[tuple[int, int], tuple[str, ...]]:
    """Each entry and fallen ground, with the ids of their first versions."""
    doubted = view.relations.in_doubt()
    relations = view.relations.leaving(DEPENDING_KEYS, doubted) if doubted else []
    pairs = [
        (relation.source, relation.target) for relation in relations if relation.fallen and relation.source in doubted
    ]
    first = {number: view.newest_first(view.versions.all_of(number))[-1] for pair in pairs for number in pair}
    ids = view.column("id", first.values())
    return {pair: tuple(ids[first[number]] for number in pair) for pair in pairs}
