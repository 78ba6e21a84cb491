"""From the index's rows to the summaries and entries that callers see."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from arx_engine.cache.schema import IN_LIST
from arx_engine.fields import DEPENDING_KEYS, LINKS, RELATION_KEYS, TEXT_LISTS
from arx_engine.model.summary import PERSON, Revised
from arx_engine.text.dates import to_datetime, to_timestamp

if TYPE_CHECKING:
    from arx_engine.cache.view import View
    from arx_engine.entry import Entry

_Linked = defaultdict[int, defaultdict[str, dict[str, None]]]
"""For each entry, the ids under each of its attributes."""

_INVERSE = {link.key: link.inverse for link in LINKS} | {"mentions": "mentioned_by"}


def summary_fields(view: View, numbers: Sequence[int]) -> list[dict[str, Any]]:
    """The arguments of each entry's `Summary`."""
    if not numbers:
        return []
    state = view.graph.state
    rows = view.among(
        f"SELECT number, id, type, title, scope, moment, actor, archived, status FROM entries WHERE number {IN_LIST}",
        numbers,
    )
    found = {
        number: {
            "id": id,
            "type": type,
            "state": state(number),
            "title": title,
            "scope": scope,
            "date": to_datetime(moment),
            "actor": actor,
            "archived": bool(archived),
            "status": status,
        }
        for number, id, type, title, scope, moment, actor, archived, status in rows
    }
    for number, revised in _revised(view, found).items():
        found[number]["revised"] = revised
    relations = view.relations
    marked = {"fork": view.graph.forked, "in doubt": relations.in_doubt(found), "amended": relations.amended(found)}
    for mark, members in marked.items():
        for number in members.intersection(found):
            found[number]["marks"] = (*found[number].get("marks", ()), mark)
    return [found[number] for number in numbers]


def _revised(view: View, numbers: Collection[int]) -> dict[int, Revised]:
    versions = view.versions
    firsts = {number: versions.all_of(number)[0] for number in versions.involved.intersection(numbers)}
    if not firsts:
        return {}
    families = {first: versions.all_of(first) for first in firsts.values()}
    sql = f"SELECT number, type = 'proposal', moment, actor FROM entries WHERE number {IN_LIST}"
    rows = {row[0]: row[1:] for row in view.among(sql, set().union(*families.values()))}
    found = {}
    for first, family in families.items():
        _, decided, _ = min(rows[number] for number in family)
        found[first] = Revised(to_datetime(decided), any(rows[number][2] == PERSON for number in family))
    return {number: found[first] for number, first in firsts.items()}


def entries(view: View, numbers: Sequence[int]) -> list[Entry]:
    from arx_engine.entry import Entry

    linked: _Linked = defaultdict(lambda: defaultdict(dict))
    _add_stated_links(view, numbers, linked)
    _add_relations(view, numbers, linked)
    rows = zip(numbers, summary_fields(view, numbers), view.records(numbers), view.currents(numbers), strict=True)
    found = []
    for number, fields, record, current in rows:
        lists: dict[str, Any] = {key: tuple(ids) for key, ids in linked[number].items()}
        lists |= {field.key: tuple(getattr(record, field.key)) for field in TEXT_LISTS}
        if not record.forbids:
            lists.pop("lifted_by", None)
        found.append(
            Entry(
                **fields,
                **lists,
                body=record.body,
                timestamp=to_timestamp(record.moment),
                current=current,
                split=record.split,
                extra=record.extra or {},
            )
        )
    return found


def _add_stated_links(view: View, numbers: Sequence[int], linked: _Linked) -> None:
    """The links that end an entry, and those to an entry that is absent, as neither kind follows revisions."""
    sql = (
        "SELECT {near}, kind, id, moment IS NULL FROM links CROSS JOIN entries ON number = {far}"
        f" WHERE {{near}} {IN_LIST} AND ifnull(moment, '') <= ? ORDER BY {{order}}"
    )
    # An entry's own links keep the order in which it states them; the others go by date.
    stated_order = "owner != new, iif(owner = new, links.rowid, 0), moment, id"
    for number, kind, id, absent in view.among(
        sql.format(near="new", far="old", order=stated_order), numbers, view.until
    ):
        if absent or kind not in RELATION_KEYS:
            linked[number][kind][id] = None
    for number, kind, id, _ in view.among(sql.format(near="old", far="new", order="moment, id"), numbers, view.until):
        if kind not in RELATION_KEYS:
            linked[number][_INVERSE[kind]][id] = None


def _add_relations(view: View, numbers: Sequence[int], linked: _Linked) -> None:
    relations = view.relations
    leaving = relations.leaving(RELATION_KEYS, numbers) + relations.mentioned(numbers)
    arriving = relations.arriving(RELATION_KEYS, numbers) + relations.mentioning(numbers)
    if not (leaving or arriving):
        return
    others = {relation.target for relation in leaving} | {relation.source for relation in arriving}
    ids, types = view.column("id", others), view.column("type", others)
    for kind, source, target, fallen in leaving:
        linked[source][kind][ids[target]] = None
        if fallen and kind in DEPENDING_KEYS:
            linked[source]["fallen"][ids[target]] = None
    for kind, source, target, _ in arriving:
        for twin in view.versions.with_twins(target):
            linked[twin][_INVERSE[kind]][ids[source]] = None
            if kind == "amends" and types[source] == "override":
                linked[twin]["lifted_by"][ids[source]] = None
