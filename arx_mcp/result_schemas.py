"""The tools' output schemas.

Clients check results against them, so `type` and `status` are not enums: a file may hold any word.
"""

from arx_engine import FIELDS, LINKS, STATES, Operation
from arx_mcp.clients import Json

_TEXT = {"type": "string"}
_COUNT = {"type": "integer"}
_FLAG = {"type": "boolean"}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _object(always: Json, **sometimes: Json) -> Json:
    return {"type": "object", "properties": always | sometimes, "required": list(always)}


def _result(always: Json, **sometimes: Json) -> Json:
    return _object(always, **sometimes, warnings=_list(_TEXT))


def _written(always: Json, **sometimes: Json) -> Json:
    journal = _TEXT | {"description": "The folder of the journal that was used."}
    return _result(always | {"journal": journal}, **sometimes)


def _summary(always: Json | None = None, **sometimes: Json) -> Json:
    state = _TEXT | {"enum": list(STATES)}
    basics: Json = {"id": _TEXT, "type": _TEXT, "state": state, "title": _TEXT, "date": _TEXT, "actor": _TEXT}
    marks: Json = {"scope": _TEXT, "status": _TEXT, "in_doubt": _FLAG, "fork": _FLAG, "journal": _TEXT}
    return _object(basics | (always or {}), **marks, **sometimes)


def _summaries(description: str, **sometimes: Json) -> Json:
    return _list(_summary(**sometimes)) | {"description": description}


_TEXTS = _list(_TEXT)
_CURRENT = _summaries("What holds now. Several entries mean a fork or a split.")
_LINK_NAMES = [*(link.key for link in LINKS), *(link.inverse for link in LINKS), "mentioned_by"]
_LINKS = _object(dict.fromkeys(_LINK_NAMES, _TEXTS))
_NEXT = _COUNT | {"description": "Present while more remains: pass it as offset."}
_HIT = _summary(
    {"score": {"type": "number"}},
    snippet=_TEXT,
    current=_CURRENT,
    via=_summary() | {"description": "The predecessor that matched, if this entry is here in its place."},
    undid=_summary() | {"description": "What this entry reversed."},
    by_meaning=_FLAG,
)
_FINDING = _object(dict.fromkeys(("severity", "kind", "message"), _TEXT), id=_TEXT, path=_TEXT, line=_COUNT)
_WITH_FILES = _list(_summary({"files": _TEXTS}))
_SUGGESTION = _object(
    dict.fromkeys(("key", "kind", "title", "body", "source"), _TEXT) | {"paths": _TEXTS, "rules": _TEXTS}
)
_CHECKPOINT: Json = dict.fromkeys(("version", "task_id", "status", "started_at", "last_activity", "note"), _TEXT)
_NEW_ENTRY = _written(
    {"id": _TEXT},
    similar=_summaries("Active entries on the same subject."),
    tried=_summaries("Reversed entries on the same subject. The title in `current` says why.", current=_CURRENT),
    put_in_doubt=_summaries("The entries that depend on what this write ended."),
    ended_rules=_list(
        _object({"id": _TEXT, "title": _TEXT, "forbids": _TEXTS, "in_part": _FLAG}, rules=_TEXTS, softened=_FLAG)
    ),
    restored=_summaries("The entries that hold again."),
)
_SCHEMAS = {
    "list": _result(
        {"entries": _list(_summary(current=_CURRENT)), "total": _COUNT},
        next_offset=_NEXT,
        related=_summaries("Entries in force that do not name the path: rules for all files, and what may concern it."),
    ),
    "search": _result(
        {"entries": _list(_HIT), "total": _COUNT},
        next_offset=_NEXT,
        corrections={"type": "object", "additionalProperties": _TEXT, "description": "Each typo, with its correction."},
        unmatched=_TEXTS | {"description": "The words of the query that no entry has."},
    ),
    "show": _summary(
        {"links": _LINKS, "current": _CURRENT, "timestamp": _TEXT, "archived": _FLAG},
        **{field.name: _TEXTS for field in FIELDS if field.many and not field.is_link},
        severity=_TEXT,
        review_by=_TEXT,
        waivers=_list(_object({"path": _TEXT, "line": _COUNT, "reason": _TEXT})),
        evidence=_TEXT,
        dismissed=_FLAG,
        content=_TEXT,
        decided=_TEXT,
        supersedes=_TEXT,
        reverses=_TEXT,
        reversed_by=_TEXT,
        split=_FLAG,
        extra={"type": "object"},
        provenance=_object({"author": _TEXT, "commit": _TEXT, "date": _TEXT}, pull_request=_COUNT),
        next_offset=_NEXT,
        warnings=_TEXTS,
    ),
    "lineage": _result(
        {"entries": _list(_summary({"links": _LINKS})), "current": _CURRENT}, total=_COUNT, next_offset=_NEXT
    ),
    "check": _result(
        {"findings": _list(_FINDING), "governing": _WITH_FILES}, related=_WITH_FILES, total=_COUNT, next_offset=_NEXT
    ),
    "suggest": _result({"suggestions": _list(_SUGGESTION), "total": _COUNT}, next_offset=_NEXT),
    "resume": _result({"markdown": _TEXT}),
    "compact": _written({"moved": _COUNT, "remaining": _COUNT}),
    "checkpoint show": _result({"exists": _FLAG}, **_CHECKPOINT, is_stale=_FLAG),
    "checkpoint set": _written({"exists": _FLAG}, **_CHECKPOINT, is_stale=_FLAG, replaced=_TEXT),
    "checkpoint clear": _written({"success": _FLAG, "message": _TEXT}),
}


def result_schema(operation: Operation) -> Json:
    """Return the schema of an operation's result. Without one of its own, any object passes."""
    return _NEW_ENTRY if operation.writes_entry else _SCHEMAS.get(operation.name, _result({}))
