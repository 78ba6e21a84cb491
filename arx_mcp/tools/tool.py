"""What a tool is, and what every call has in common."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from arx_engine import InvalidInputError, Journal, one_line
from arx_mcp.clients import PAGE_BYTES, Json
from arx_mcp.sizing import Reply
from arx_mcp.tools import parameters
from arx_mcp.tools.parameters import Parameter
from arx_mcp.worktrees import worktree_of

_PROBLEMS_NAMED = 5
_PATH_PARAMETERS = {"path", "paths"}

_log = logging.getLogger(__name__)


class Effect(Enum):
    READS = auto()
    ADDS = auto()
    SETS = auto()
    ENDS = auto()
    """Ends an entry. Nothing is lost, but what holds changes, so a client should ask as for a deletion."""
    REMOVES = auto()


class Call(NamedTuple):
    journal: Journal
    reply: Reply


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    title: str
    description: str
    effect: Effect
    parameters: Mapping[str, Parameter]
    result: Json
    run: Callable[..., Json]
    """Takes a `Call`, then the arguments by name."""
    uses_entries: bool = True

    def listed(self) -> Json:
        """The tool as `tools/list` gives it."""
        return {
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "inputSchema": parameters.schema_of(self.parameters),
            "outputSchema": self.result,
            "annotations": {
                "readOnlyHint": self.effect is Effect.READS,
                "destructiveHint": self.effect in (Effect.ENDS, Effect.REMOVES),
                "idempotentHint": self.effect not in (Effect.ADDS, Effect.ENDS),
                "openWorldHint": False,
            },
        }

    def checked(self, given: Mapping[str, Any]) -> Json:
        return parameters.checked(self.name, self.parameters, given)

    def call(self, journal: Journal, arguments: Json, page_bytes: int = PAGE_BYTES) -> Json:
        call = Call(journal, Reply(page_bytes))
        for name in _PATH_PARAMETERS & arguments.keys():
            _refuse_other_worktrees(journal, arguments[name])
        # First, so that a page can allow for the warnings, and nothing can fail once a write is done.
        if self.uses_entries:
            _warn_of_problems(call)
        existed = journal.exists
        result = self.run(call, **arguments)
        if self.effect is not Effect.READS:
            result["journal"] = str(journal.root / ".arx")
            if journal.exists and not existed:
                created = one_line(f"Created a journal in {result['journal']}")
                _log.warning(created)
                call.reply.warn(f"{created}. Tell the user, in case another project was meant.")
        return result | {"warnings": call.reply.warnings} if call.reply.warnings else result


def _refuse_other_worktrees(journal: Journal, paths: str | list[str]) -> None:
    """Clients make worktrees inside the project, where a file would pass for one of the project's own."""
    own = worktree_of(journal.root)
    for path in [paths] if isinstance(paths, str) else paths:
        # The engine has its own words for a path with a NUL in it.
        other = None if "\0" in path else worktree_of(journal.root / path)
        if own and other and other != own and other.repository == own.repository:
            raise InvalidInputError(
                f"{path} is in the worktree {other.top}, but this server uses the journal of {journal.root}."
                " For that worktree's journal, run the `arx` command there, with `--actor system` on writes."
                " For this one, give the path from the top of the project, as it is in any worktree."
            )


def _warn_of_problems(call: Call) -> None:
    problems = call.journal.problems()
    for problem in problems[:_PROBLEMS_NAMED]:
        call.reply.warn(str(problem))
    if len(problems) > _PROBLEMS_NAMED:
        call.reply.warn(f"The journal has {len(problems):,} problems in all; `arx doctor` lists them.")
