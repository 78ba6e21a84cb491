"""The tools that record entries. Their lists of links and texts come from the engine's declared fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from arx_engine import CARRIED, LINKS, TYPES, Entry, InvalidInputError, Journal, counted
from arx_mcp.clients import Json
from arx_mcp.tools import result_schemas
from arx_mcp.tools.parameters import Parameter, flag, text, texts
from arx_mcp.tools.tool import Call, Effect, Tool

_LINK_KEYS = {link.key for link in LINKS}
_BODY = text("Markdown: the reasons, the options rejected and why, and what would change the answer.")
_SPLIT = flag("True only if this entry is to stand beside another successor of the same entry, on purpose.")


def _carried(*, inheriting: bool = False) -> dict[str, Parameter]:
    parameters = {}
    for field in CARRIED:
        form = "A whole id, or a list." if field.key in _LINK_KEYS else "One, or a list."
        default = " By default those of the old entries." if inheriting and field.inherited else ""
        parameters[field.key] = texts(f"{field.help}. {form}{default}")
    return parameters


def _whole_ids(journal: Journal, given: Sequence[str]) -> list[str]:
    """A few hex digits that an assistant half remembers could name the wrong entry, and a write is for good."""
    ids = [journal.get(reference).id for reference in given]
    for reference, id in zip(given, ids, strict=True):
        if id.lower() not in reference.lower():
            raise InvalidInputError(f"a write takes whole ids, and '{reference}' is only part of one; is {id} meant?")
    return ids


def _links_in(journal: Journal, fields: Mapping[str, Any]) -> Json:
    return {key: _whole_ids(journal, ids) for key, ids in fields.items() if key in _LINK_KEYS}


def _title(name: str, value: str) -> str:
    """The engine would refuse it too, but as a "title", which is no argument of these tools."""
    if not value.strip():
        raise InvalidInputError(f"'{name}' is blank; give the entry's title, in one line")
    return value


def _same_subject(call: Call, title: str, fields: Mapping[str, Any], links: Json) -> Json:
    """Asked before the write, so that nothing can fail once an entry is written."""
    linked = [id for ids in links.values() for id in ids]
    about: dict[str, Any] = {"body": fields.get("body", ""), "paths": fields.get("paths", ()), "excluding": linked}
    similar, tried = call.journal.similar(title, **about), call.journal.tried(title, **about)
    call.reply.warn(*call.journal.meaning().notes)
    return {"similar": [entry.to_json() for entry in similar], "tried": [entry.to_json() for entry in tried]}


def _written(call: Call, entry: Entry, **lists: list[Json]) -> Json:
    effects = entry.effects
    call.reply.warn(*effects.notes)
    if effects.put_in_doubt:
        lists["put_in_doubt"] = [other.to_json() for other in effects.put_in_doubt]
        doubted = counted(len(effects.put_in_doubt), "entry", "entries")
        call.reply.warn(f"This puts {doubted} in doubt. Name them to the user, who decides whether they still hold.")
    if effects.ended_rules:
        lists["ended_rules"] = [rule.to_json() for rule in effects.ended_rules]
    if effects.restored:
        lists["restored"] = [other.to_json() for other in effects.restored]
    return {"id": entry.id} | call.reply.beside(lists)


def _add(call: Call, type: str, message: str, **fields: Any) -> Json:
    title = _title("message", message)
    links = _links_in(call.journal, fields)
    if links.get("supersedes") or links.get("reverses"):
        _refuse_to_overturn(call.journal.add(type, title, dry_run=True, **fields | links))
    same_subject = _same_subject(call, title, fields, links)
    return _written(call, call.journal.add(type, title, **fields | links), **same_subject)


def _refuse_to_overturn(draft: Entry) -> None:
    """A client does not ask the user before arx_add, as it does before a tool that is marked destructive."""
    for entry in (entry for entry in draft.effects.overturned if entry.id not in draft.amends):
        tool = "arx_reverse" if entry.id in draft.reverses else "arx_supersede"
        raise InvalidInputError(f"{entry.id} is a person's, which arx_add may not end; nothing was written. Use {tool}")


ADD = Tool(
    name="arx_add",
    title="Record an entry",
    description=(
        "Record something that a later reader could not work out from the code. Search first: if an entry covers the"
        " subject, use arx_revise, arx_supersede or arx_reverse instead. Name its grounds in `rests_on`, so that it is"
        " reviewed when one of them falls. In the result, `similar` lists active entries on the same subject, and"
        " `tried` reversed ones: read them before you go on."
    ),
    effect=Effect.ADDS,
    parameters={
        "type": text(
            "decision: a choice among alternatives. assumption: relied on but not verified. clarification: the answer"
            " to a question. blocker: stops progress. risk: a possible problem, accepted knowingly. override: goes"
            " against an earlier decision or advice. defer: put off. proposal: a suggestion, not in force until a"
            " person accepts it. tombstone: a removal (arx_reverse writes these).",
            required=True,
            among=TYPES,
        ),
        "message": text("The title: one short line that states the point by itself.", required=True),
        "scope": text("The area, such as storage or backend/auth. Reuse the journal's scopes."),
        "body": _BODY,
        "supersedes": texts(
            "The whole id, or ids, of active entries that this one replaces, if no person decided them."
        ),
        "reverses": texts("The whole id, or ids, of active entries that failed, if no person decided them."),
        **_carried(),
        "split": _SPLIT,
    },
    result=result_schemas.WRITTEN,
    run=_add,
)


def _revise(call: Call, id: str, message: str | None = None, body: str = "", **fields: Any) -> Json:
    title = None if message is None else _title("message", message)
    (old,) = _whole_ids(call.journal, [id])
    links = _links_in(call.journal, fields)
    # Some models send "" for each parameter that they do not need, which must not cost an entry its reasons.
    return _written(call, call.journal.revise(old, title, body=body or None, **fields | links))


REVISE = Tool(
    name="arx_revise",
    title="Correct an entry",
    description=(
        "Correct an active entry without changing what was decided: mend its wording, or add or drop a path, ground or"
        " rule. All that you do not give is kept, with the date of the decision, and a list that you give is added to"
        " the entry's own. The result has the id of the new version. For a different decision, use arx_supersede."
    ),
    effect=Effect.ENDS,
    parameters={
        "id": text("The whole id of the active entry to correct.", required=True),
        "message": text("The corrected title, in one line."),
        "type": text("The corrected type.", among=TYPES),
        "scope": text('The corrected scope; "" removes it.'),
        "body": text("Markdown that replaces the whole body."),
        **_carried(),
        "drop": texts("A path, id or forbidden text to remove from the entry's lists. One, or a list."),
    },
    result=result_schemas.WRITTEN,
    run=_revise,
)


def _supersede(call: Call, id: Sequence[str], message: str | None = None, **fields: Any) -> Json:
    title = None if message is None else _title("message", message)
    old = _whole_ids(call.journal, id)
    links = _links_in(call.journal, fields)
    same_subject = _same_subject(call, title, fields, links | {"supersedes": old}) if title else {}
    entry = call.journal.supersede(old, title, **fields | links)
    return _written(call, entry, **{key: found for key, found in same_subject.items() if found})


SUPERSEDE = Tool(
    name="arx_supersede",
    title="Replace an entry",
    description=(
        "Replace an active entry with a new decision, because needs changed or a better way was found. Also: resolve a"
        ' blocker, risk or deferral (type "clarification"), merge duplicates or close a fork (several ids), and'
        " reinstate what a tombstone undid (the tombstone's id). The old entry stays as history; its reasons, grounds"
        " and rules do not carry over. `put_in_doubt` in the result lists what rested on it."
    ),
    effect=Effect.ENDS,
    parameters={
        "id": texts("The whole id, or ids, of the active entries to replace.", required=True),
        "message": text(
            "The new title, in one line. Without it the old entry is repeated, to say that it still holds."
        ),
        "type": text("The new entry's type. By default the first old entry's.", among=TYPES),
        "scope": text("The new entry's scope. By default the first old entry's."),
        "body": _BODY,
        **_carried(inheriting=True),
        "split": _SPLIT,
    },
    result=result_schemas.WRITTEN,
    run=_supersede,
)


def _reverse(call: Call, id: str, reason: str, body: str = "", restore: bool = False) -> Json:
    title = _title("reason", reason)
    (old,) = _whole_ids(call.journal, [id])
    return _written(call, call.journal.reverse(old, title, body=body, restore=restore))


REVERSE = Tool(
    name="arx_reverse",
    title="Undo an entry",
    description=(
        "Undo an active entry because it failed or was a mistake, so that nobody tries it again. This writes a"
        " tombstone and returns its id. The old entry stays as history. `put_in_doubt` in the result lists what rested"
        " on it."
    ),
    effect=Effect.ENDS,
    parameters={
        "id": text("The whole id of the active entry to undo.", required=True),
        "reason": text("Why it failed, in one line. This is the tombstone's title.", required=True),
        "body": text("Markdown: the evidence, and what would have to change before another try."),
        "restore": flag("Also bring back what the entry had replaced. Otherwise nothing holds in its place."),
    },
    result=result_schemas.WRITTEN,
    run=_reverse,
)
