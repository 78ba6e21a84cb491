"""The tools for where work stands: the resume text and the checkpoint."""

from __future__ import annotations

from arx_engine import RESUME_BUDGET, STATUSES
from arx_mcp.clients import Json
from arx_mcp.sizing import resume_within
from arx_mcp.tools import result_schemas
from arx_mcp.tools.parameters import count, text
from arx_mcp.tools.tool import Call, Effect, Tool


def _resume(call: Call, budget: int | None = None, about: str | None = None) -> Json:
    if about:
        call.reply.warn(*call.journal.meaning().notes)
    if budget is not None:
        return {"markdown": call.journal.resume(budget=budget, about=about)}
    return {"markdown": resume_within(call.reply.room_beside({}), call.journal, about=about)}


RESUME = Tool(
    name="arx_resume",
    title="Catch up on the project",
    description=(
        "Call this at the start of work. It gives the checkpoint, open blockers and forks, the decisions in force with"
        " the gist of their reasons, open proposals, what is in doubt, and what was tried and undone."
    ),
    effect=Effect.READS,
    parameters={
        "budget": count(f"The most characters of markdown; 0 is all. Without it, up to {RESUME_BUDGET:,}."),
        "about": text("A few words on your task. Entries on that topic come first."),
    },
    result=result_schemas.RESUME,
    run=_resume,
)


def _show(call: Call) -> Json:
    checkpoint = call.journal.checkpoint()
    return checkpoint.to_json() if checkpoint else {"exists": False}


CHECKPOINT_SHOW = Tool(
    name="arx_checkpoint_show",
    title="Read the checkpoint",
    description="Read which task is under way. If `is_stale`, confirm with the user before you take it up.",
    effect=Effect.READS,
    parameters={},
    result=result_schemas.CHECKPOINT,
    run=_show,
    uses_entries=False,
)


def _set(call: Call, task_id: str, status: str = "in_progress", note: str | None = None) -> Json:
    return call.journal.set_checkpoint(task_id, status, note=note).to_json()


CHECKPOINT_SET = Tool(
    name="arx_checkpoint_set",
    title="Set the checkpoint",
    description=(
        "Say which task is under way, when you begin, pause or finish a long one. There is one checkpoint, and this"
        " replaces it; `replaced` names another task that it held. Setting the same task again keeps its start time."
    ),
    effect=Effect.SETS,
    parameters={
        "task_id": text("A short name for the task, or its ticket number.", required=True),
        "status": text("Where the task stands. By default in_progress.", among=STATUSES),
        "note": text("A sentence or two for whoever takes over: what is done, and what comes next."),
    },
    result=result_schemas.CHECKPOINT_SET,
    run=_set,
    uses_entries=False,
)


def _clear(call: Call) -> Json:
    call.journal.clear_checkpoint()
    return {"success": True, "message": "Checkpoint cleared successfully"}


CHECKPOINT_CLEAR = Tool(
    name="arx_checkpoint_clear",
    title="Clear the checkpoint",
    description="Remove the checkpoint, when there is no task to come back to. Entries are not touched.",
    effect=Effect.REMOVES,
    parameters={},
    result=result_schemas.CLEARED,
    run=_clear,
    uses_entries=False,
)
