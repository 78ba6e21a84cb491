"""The tool that archives old entries."""

from __future__ import annotations

from arx_engine import COMPACT_DAYS
from arx_mcp.clients import Json
from arx_mcp.tools import result_schemas
from arx_mcp.tools.parameters import count, flag
from arx_mcp.tools.tool import Call, Effect, Tool


def _compact(call: Call, older_than: int = COMPACT_DAYS, dry_run: bool = False) -> Json:
    outcome = call.journal.compact(older_than, dry_run=dry_run)
    call.reply.warn(*outcome.notes)
    return outcome.to_json()


COMPACT = Tool(
    name="arx_compact",
    title="Archive old inactive entries",
    description=(
        "Move old superseded and reversed entries from their files into the archive, where they can still be found"
        " and read. It changes many files in git: do it only when the user asks, and on the main branch."
    ),
    effect=Effect.REMOVES,
    parameters={
        "older_than": count(f"Move only entries older than this many days; 0 is all. Without it, {COMPACT_DAYS}."),
        "dry_run": flag("Count what would move, and change nothing."),
    },
    result=result_schemas.COMPACTED,
    run=_compact,
)
