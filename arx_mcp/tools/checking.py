"""The tool that checks a change against the journal."""

from __future__ import annotations

from collections.abc import Sequence

from arx_mcp.clients import Json
from arx_mcp.tools import result_schemas
from arx_mcp.tools.parameters import flag, paging, text, texts
from arx_mcp.tools.tool import Call, Effect, Tool


def _check(
    call: Call,
    paths: Sequence[str] = (),
    staged: bool = False,
    base: str | None = None,
    all: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> Json:
    check = call.journal.check(paths, staged=staged, base=base or None, all=all)
    call.reply.warn(*check.notes)
    result = check.to_json()
    if limit is None:
        result |= call.reply.beside({"governing": result["governing"]})
    return call.reply.window(result, "findings", limit, offset)


CHECK = Tool(
    name="arx_check",
    title="Check a change against the journal",
    description=(
        "Call this before you finish or commit. It compares the work tree with HEAD, and gives `governing`, the"
        " entries in force over the changed files, and `findings`: forbidden text, citations of overturned decisions,"
        " new forks and doubts. Mend each error in the code, never by ending the entry; tell the user of the rest."
    ),
    effect=Effect.READS,
    parameters={
        "paths": texts("Check only these files or folders."),
        "staged": flag("Check what would be committed."),
        "base": text("Check all since the branch parted from this git revision, such as main, commits included."),
        "all": flag("Check every line of every file, changed or not. This works without git too."),
        **paging("all findings"),
    },
    result=result_schemas.CHECK,
    run=_check,
)
