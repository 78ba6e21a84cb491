"""The MCP server: its tools, resources and prompts, and the journals that it keeps open.

This is the SDK's low-level server, because its high-level one drops unknown arguments in silence (a misspelt
`supersedes` would lose its link) and passes every result through a model of its own.
"""

import logging
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from arx_engine import (
    ArxError,
    GitError,
    InvalidInputError,
    Journal,
    ProtectedError,
    StaleEntryError,
    StorageError,
    UnknownEntryError,
    printable,
)
from arx_mcp import instructions, location
from arx_mcp.arguments import checked
from arx_mcp.sizing import as_text, page_bytes_for
from arx_mcp.tools import TOOLS

T = TypeVar("T")
Context = ServerRequestContext[object]
Listing = types.PaginatedRequestParams | None

# Since protocol 2026-07-28 a missing resource is an invalid parameter instead.
_RESOURCE_NOT_FOUND = -32002
_ROOTS_REQUEST = "roots"
_ROOTS_SECONDS = 10
_CAUSE_CHARS = 3000
_ENTRY_PREFIX = "arx://entry/"

_RESUME = types.Resource(
    uri="arx://resume",
    name="resume",
    title="Where work stands",
    description="The checkpoint, what holds in this project, and what was tried and undone.",
    mime_type="text/markdown",
)
_ENTRY = types.ResourceTemplate(
    uri_template=_ENTRY_PREFIX + "{id}",
    name="entry",
    title="A journal entry",
    description="One entry as arx_show gives it, with its state and what holds in its place.",
    mime_type="application/json",
)

_log = logging.getLogger(__name__)


class Journals:
    """One open journal for each project, kept for its warm cache and its watcher.

    Use this from the event loop only. The journals themselves may go to any thread.
    """

    def __init__(self, *, propose_only: bool) -> None:
        self.propose_only = propose_only
        self._open: dict[Path, Journal] = {}

    def of(self, project: Path) -> Journal:
        if project not in self._open:
            journal = Journal.open(project, actor="system", watch=True, propose_only=self.propose_only)
            journal.embed_in_background()
            self._open[project] = journal
        return self._open[project]

    def close(self) -> None:
        for journal in self._open.values():
            journal.close()


class JournalServer:
    """Answers the MCP methods. Without a `project`, each call looks for the one that is meant."""

    def __init__(self, journals: Journals, project: Path | None, *, read_only: bool) -> None:
        self._journals = journals
        self._project = project
        self._read_only = read_only
        self._offered = [name for name, tool in TOOLS.items() if tool.operation.access == "read" or not read_only]

    def build(self) -> Server[object]:
        return Server(
            "arx",
            version=version("arx-journal"),
            title="arx decision journal",
            instructions=instructions.standing(read_only=self._read_only, propose_only=self._journals.propose_only),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_resource_templates,
            on_read_resource=self._read_resource,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
        )

    async def _with_journal(
        self, context: Context, params: types.InputResponseRequestParams, work: Callable[[Journal], T]
    ) -> T | types.InputRequiredResult:
        project = self._project or location.without_roots()
        if project is None:
            roots = await _client_roots(context, params)
            if isinstance(roots, types.InputRequiredResult):
                return roots
            project = location.with_roots(roots)
        # On a thread, so that a write that waits for the lock holds up neither reads nor pings.
        return await to_thread.run_sync(work, self._journals.of(project))

    async def _list_tools(self, context: Context, params: Listing) -> types.ListToolsResult:
        tools = [types.Tool.model_validate(TOOLS[name].listed()) for name in self._offered]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in TOOLS:
            message = f"there is no tool '{params.name[:80]}'; use one of: {', '.join(self._offered)}"
            raise MCPError(types.INVALID_PARAMS, message)
        tool = TOOLS[params.name]
        page_bytes = _page_bytes(context)
        try:
            if tool.name not in self._offered:
                raise InvalidInputError(
                    f"{tool.name} writes, and this server was started with --read-only; tell the user"
                )
            arguments = checked(tool.name, tool.parameters, params.arguments or {})
            result = await self._with_journal(
                context, params, lambda journal: tool.call(journal, arguments, page_bytes)
            )
        except Exception as error:
            if not isinstance(error, ArxError):
                _log.exception("%s failed", params.name)
            return types.CallToolResult(content=[types.TextContent(text=_with_advice(error))], is_error=True)
        if isinstance(result, types.InputRequiredResult):
            return result
        return types.CallToolResult(content=[types.TextContent(text=as_text(result))], structured_content=result)

    async def _list_resources(self, context: Context, params: Listing) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_RESUME])

    async def _list_resource_templates(self, context: Context, params: Listing) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[_ENTRY])

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult | types.InputRequiredResult:
        try:
            return await self._with_journal(context, params, lambda journal: _resource(journal, params.uri))
        except UnknownEntryError as error:
            modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
            code = types.INVALID_PARAMS if modern else _RESOURCE_NOT_FOUND
            raise MCPError(code, _with_advice(error), {"uri": params.uri}) from None
        except InvalidInputError as error:
            raise MCPError(types.INVALID_PARAMS, _with_advice(error)) from None
        except ArxError as error:
            raise MCPError(types.INTERNAL_ERROR, _with_advice(error)) from None

    async def _list_prompts(self, context: Context, params: Listing) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[] if self._read_only else instructions.PROMPTS)

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if self._read_only:
            raise MCPError(types.INVALID_PARAMS, "this server was started with --read-only, and offers no prompt")
        return instructions.prompt(params.name, params.arguments or {})


def _page_bytes(context: Context) -> int:
    greeting = context.session.client_params
    return page_bytes_for(greeting.client_info.name if greeting else "")


async def _client_roots(
    context: ServerRequestContext[object], params: types.InputResponseRequestParams
) -> list[str] | types.InputRequiredResult:
    """Return the URIs of the client's roots, or a result that has it repeat its request with them.

    It is asked on every call: a client may open another project at any time, and need not say so.
    """
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return []
    answer: object
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if params.input_responses is None:
            return types.InputRequiredResult(input_requests={_ROOTS_REQUEST: types.ListRootsRequest()})
        answer = params.input_responses.get(_ROOTS_REQUEST)
    else:
        try:
            question = types.ListRootsRequest()
            answer = await context.session.send_request(question, types.ListRootsResult, _ROOTS_SECONDS)
        except (MCPError, ValidationError):
            return []
    return [str(root.uri) for root in answer.roots] if isinstance(answer, types.ListRootsResult) else []


def _resource(journal: Journal, uri: str) -> types.ReadResourceResult:
    if uri == _RESUME.uri:
        text, mime_type = journal.resume(), _RESUME.mime_type
    elif uri.startswith(_ENTRY_PREFIX):
        # Not the entry's file, which cannot say that it has been overturned.
        entry = TOOLS["arx_show"].call(journal, {"id": unquote(uri.removeprefix(_ENTRY_PREFIX))})
        text, mime_type = as_text(entry), _ENTRY.mime_type
    else:
        raise UnknownEntryError(f"there is no resource '{uri[:200]}'; use {_RESUME.uri} or {_ENTRY.uri_template}")
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, text=text, mime_type=mime_type)])


def _with_advice(error: Exception) -> str:
    """Word an error so that an assistant knows what to do next."""
    cause = str(error) if isinstance(error, ArxError) else f"arx failed unexpectedly: {error!r}"
    return "\n".join(filter(None, (printable(cause[:_CAUSE_CHARS]), _advice(error))))


def _advice(error: Exception) -> str | None:
    if isinstance(error, StaleEntryError):
        return (
            "Nothing was written. Read the current entry with arx_show, and use its id if your change still applies."
            " Only to stand beside it on purpose, pass split: true to arx_supersede or arx_add."
        )
    if isinstance(error, ProtectedError):
        return 'Nothing was written. To propose, call arx_add with type "proposal", and the reasons in `body`.'
    if isinstance(error, GitError):
        return "With all: true, arx_check needs no git."
    if isinstance(error, UnknownEntryError):
        return "Find the entry with arx_search or arx_list, and pass its whole id."
    if isinstance(error, StorageError):
        return "If you cannot remove the cause, tell the user; `arx doctor` checks the journal's files."
    if not isinstance(error, ArxError):
        return "This is a fault in arx. Tell the user; the server's log has the details."
    return None
