"""The tools that find and read entries."""

from __future__ import annotations

from typing import Unpack

from arx_engine import STATES, TYPES, Filters
from arx_mcp.clients import Json
from arx_mcp.sizing import fitting_text
from arx_mcp.tools import result_schemas
from arx_mcp.tools.parameters import count, flag, paging, text
from arx_mcp.tools.tool import Call, Effect, Tool

_LIST_LIMIT = 100
_SEARCH_LIMIT = 20
_CONTENT_CHARS = 30_000

_ID = text("The entry's id, or four or more digits of its hex part.", required=True)
_FILTERS = {
    "type": text("Only entries of this type.", among=TYPES),
    "state": text("Only entries in this state. Those that hold are active.", among=STATES),
    "scope": text("Only this scope and those below it: backend covers backend/auth."),
    "as_of": text("Answer as the journal stood at this date or time, such as 2026-03-01."),
}


def _search(
    call: Call, query: str, limit: int | None = None, offset: int = 0, exact: bool = False, **filters: Unpack[Filters]
) -> Json:
    most = _SEARCH_LIMIT if limit is None else limit
    results = call.journal.search(query, limit=most, offset=offset, exact=exact, **filters)
    call.reply.warn(*results.notes)
    return call.reply.page(results.to_json(), offset) if limit is None else results.to_json()


SEARCH = Tool(
    name="arx_search",
    title="Search the journal",
    description=(
        "Find what was decided, assumed or tried on a subject. Call it before you choose an approach and before you"
        " record anything. The best matches come first, and an overturned entry comes behind the one that holds in"
        " its place, even if that shares no word with the query. Act only on active entries; a proposal is not in"
        " force. `unmatched` lists words that no entry has, and a hit marked `by_meaning` has no word of the query."
    ),
    effect=Effect.READS,
    parameters={
        "query": text(
            'Words (any may match; more rank higher), "a phrase", -word, and the filters type: state: scope: actor:'
            " author: status: path: since: until: as-of: is:doubt is:fork is:amended. A plain question works too."
            " Filters alone list the newest first.",
            required=True,
        ),
        **_FILTERS,
        **paging(_SEARCH_LIMIT),
        "exact": flag("Return only entries that match themselves, and mend no typos."),
    },
    result=result_schemas.SEARCH,
    run=_search,
)


def _list(call: Call, limit: int | None = None, offset: int = 0, **filters: Unpack[Filters]) -> Json:
    most = _LIST_LIMIT if limit is None else limit
    page = call.journal.list(limit=most, offset=offset, **filters)
    call.reply.warn(*page.notes)
    result = page.to_json()
    path = filters.get("path")
    if path and not offset and not filters.get("as_of"):
        why = call.journal.why(path)
        call.reply.warn(*why.notes)
        if why.related:
            result |= call.reply.beside({"related": [entry.to_json() for entry in why.related]})
    return call.reply.page(result, offset) if limit is None else result


LIST = Tool(
    name="arx_list",
    title="List entries",
    description=(
        'List entries, newest first. Before you edit a file, pass its `path` and state "active" to learn which'
        " decisions govern it; `related` adds some that may. An inactive entry comes with `current`, what holds in its"
        " place."
    ),
    effect=Effect.READS,
    parameters={
        **_FILTERS,
        "path": text(
            "Only entries that govern this file or folder (absolute, or relative to the project root), the most"
            " specific first."
        ),
        **paging(_LIST_LIMIT),
    },
    result=result_schemas.LIST,
    run=_list,
)


def _show(call: Call, id: str, offset: int = 0, max_chars: int | None = None) -> Json:
    entry = call.journal.get(id)
    result = entry.to_json()
    result.pop("content", None)
    provenance = call.journal.provenance(entry.id)
    if provenance:
        result["provenance"] = provenance.to_json()
    if entry.in_doubt:
        call.reply.warn(f"It is in doubt, because it depends on what no longer holds: {', '.join(entry.fallen)}.")
    content = entry.body[offset:]
    if max_chars is None:
        result = call.reply.bounded(result)
        content = fitting_text(content[:_CONTENT_CHARS], call.reply.room_beside(result))
    elif max_chars:
        content = content[:max_chars]
    if content:
        result["content"] = content
    elif offset:
        call.reply.warn(f"The offset is past the end of the content, which has {len(entry.body):,} characters.")
    if (end := offset + len(content)) < len(entry.body):
        result["next_offset"] = end
        call.reply.warn(f"The content is cut at character {end:,} of {len(entry.body):,}. Pass offset {end} for more.")
    return result


SHOW = Tool(
    name="arx_show",
    title="Read an entry",
    description=(
        "Read one entry in full: its reasons (`content`), its links and grounds, the text that it `forbids`, who"
        " committed it, and `current`, what holds now. If its state is not active, follow `current` instead."
    ),
    effect=Effect.READS,
    parameters={
        "id": _ID,
        "offset": count("Where in the content to begin: the next_offset of the call before."),
        "max_chars": count("The most characters of content to return; 0 is all. Without it, what fits in a page."),
    },
    result=result_schemas.ENTRY,
    run=_show,
)


def _lineage(call: Call, id: str, limit: int | None = None, offset: int = 0) -> Json:
    whole = call.journal.lineage(id).to_json()
    if limit is None:
        whole |= call.reply.bounded({"current": whole["current"]})
    return call.reply.window(whole, "entries", limit, offset)


LINEAGE = Tool(
    name="arx_lineage",
    title="Trace an entry's history",
    description=(
        "Trace how a decision came to be: every entry linked to this one, oldest first, with `current`, what holds"
        " now. A long history comes in pages, each with `total` and `current`."
    ),
    effect=Effect.READS,
    parameters={"id": _ID, **paging("all")},
    result=result_schemas.LINEAGE,
    run=_lineage,
)
