"""The MCP tools: each is an operation of the engine, with paging and the checks that an assistant needs.

Nothing here imports the MCP SDK.
"""

import logging
from collections.abc import Iterator, Sequence

from arx_engine import (
    DOUBT_REASON,
    Entry,
    InvalidInputError,
    Journal,
    Operation,
    Parameter,
    assistant_operations,
    counted,
    one_line,
    same_subject,
)
from arx_mcp.clients import PAGE_BYTES, Json
from arx_mcp.location import worktree_of
from arx_mcp.result_schemas import result_schema
from arx_mcp.sizing import Reply, fitting_text, resume_within

_PROBLEMS_NAMED = 5
_LIST_LIMIT = 100
_SEARCH_LIMIT = 20
_CONTENT_CHARS = 30_000

_log = logging.getLogger(__name__)


class Tool:
    """Calls an operation, and gives its result as JSON. A subclass adds what only the server needs."""

    own_parameters: Sequence[Parameter] = ()
    """These join the operation's, or replace those of the same name."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.name = "arx_" + operation.name.replace(" ", "_")
        self.reads = operation.effect == "reads"
        self.parameters = {one.tool_name: one for one in (*operation.parameters, *self.own_parameters)}
        self.result = result_schema(operation)

    def listed(self) -> Json:
        """Describe the tool as `tools/list` gives it."""
        properties = {name: parameter.schema() for name, parameter in self.parameters.items()}
        schema: Json = {"type": "object", "properties": properties, "additionalProperties": False}
        if required := [name for name, parameter in self.parameters.items() if parameter.required]:
            schema["required"] = required
        return {
            "name": self.name,
            "title": self.operation.tool_title,
            "description": self.operation.tool_help,
            "inputSchema": schema,
            "outputSchema": self.result,
            "annotations": {
                "readOnlyHint": self.reads,
                # Ending an entry loses nothing, but changes what holds, so a client should ask first.
                "destructiveHint": self.operation.effect in ("ends", "removes"),
                "idempotentHint": not self.operation.writes_entry,
                "openWorldHint": False,
            },
        }

    def call(self, journal: Journal, given: Json, page_bytes: int = PAGE_BYTES) -> Json:
        reply = Reply(page_bytes)
        for name, value in given.items():
            if self.parameters[name].kind == "path":
                _refuse_other_worktrees(journal, value)
        # First, so that a page can allow for the warnings, and nothing can fail once a write is done.
        if self.operation.uses_entries:
            _warn_of_problems(journal, reply)
        existed = journal.exists
        result = self.run(journal, reply, {self.parameters[name].name: value for name, value in given.items()})
        if not self.reads:
            result.setdefault("journal", str(journal.root / ".arx"))
            if journal.exists and not existed:
                created = one_line(f"Created a journal in {result['journal']}")
                _log.warning(created)
                reply.warn(f"{created}. Tell the user, in case another project was meant.")
        return result | {"warnings": reply.warnings} if reply.warnings else result

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        result = self.operation.call(journal, **arguments)
        reply.warn(*getattr(result, "notes", ()))
        return self.operation.to_json(result)


def _refuse_other_worktrees(journal: Journal, paths: str | list[str]) -> None:
    # Clients make worktrees inside the project, where a file would pass for one of the project's own.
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


def _warn_of_problems(journal: Journal, reply: Reply) -> None:
    problems = journal.problems()
    reply.warn(*map(str, problems[:_PROBLEMS_NAMED]))
    if len(problems) > _PROBLEMS_NAMED:
        reply.warn(f"The journal has {len(problems):,} problems in all; `arx doctor` lists them.")


# Reading. Without a `limit`, a result is cut to fit the client's page.


def _count(name: str) -> Parameter:
    return Parameter(name, tool_help="", kind="count")


_PAGING = [_count("limit"), _count("offset")]


class _Search(Tool):
    own_parameters = _PAGING

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        result = super().run(journal, reply, {"limit": _SEARCH_LIMIT} | arguments)
        return result if "limit" in arguments else reply.page(result, arguments.get("offset", 0))


class _List(Tool):
    own_parameters = [Parameter("path", tool_help="", kind="path"), *_PAGING]

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        result = super().run(journal, reply, {"limit": _LIST_LIMIT} | arguments)
        offset = arguments.get("offset", 0)
        if arguments.get("path") and not offset and not arguments.get("as_of"):
            why = journal.why(arguments["path"])
            reply.warn(*why.notes)
            # The rules that apply everywhere do not pass the filter, having no paths.
            if related := [*(entry for entry in why if not entry.paths), *why.related]:
                result |= reply.beside({"related": [entry.to_json() for entry in related]})
        return result if "limit" in arguments else reply.page(result, offset)


class _Show(Tool):
    own_parameters = [_count("offset"), _count("max_chars")]

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        offset, max_chars = arguments.get("offset", 0), arguments.get("max_chars")
        shown = self.operation.call(journal, id=arguments["id"])
        entry, result = shown.entry, self.operation.to_json(shown)
        result.pop("content", None)
        if entry.in_doubt:
            reply.warn(f"It is in doubt, because {DOUBT_REASON}: {', '.join(entry.fallen)}.")
        content, length = entry.body[offset:], len(entry.body)
        if max_chars is None:
            result = reply.bounded(result)
            content = fitting_text(content[:_CONTENT_CHARS], reply.room_beside(result))
        elif max_chars:
            content = content[:max_chars]
        if content:
            result["content"] = content
        elif offset:
            reply.warn(f"The offset is past the end of the content, which has {length:,} characters.")
        if (end := offset + len(content)) < length:
            result["next_offset"] = end
            reply.warn(f"The content is cut at character {end:,} of {length:,}. Pass offset {end} for more.")
        return result


class _Lineage(Tool):
    own_parameters = _PAGING

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        limit, offset = arguments.pop("limit", None), arguments.pop("offset", 0)
        result = super().run(journal, reply, arguments)
        if limit is None:
            result |= reply.bounded({"current": result["current"]})
        return reply.window(result, "entries", limit, offset)


class _Check(Tool):
    own_parameters = _PAGING

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        limit, offset = arguments.pop("limit", None), arguments.pop("offset", 0)
        result = super().run(journal, reply, arguments | {"base": arguments.get("base") or None})
        if limit is None:
            result |= reply.beside({key: result[key] for key in ("governing", "related") if key in result})
        return reply.window(result, "findings", limit, offset)


class _Suggest(Tool):
    own_parameters = _PAGING

    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        result, offset = super().run(journal, reply, arguments), arguments.get("offset", 0)
        if (end := offset + len(result["suggestions"])) < result["total"]:
            result["next_offset"] = end
        return result if "limit" in arguments else reply.page(result, offset, "suggestions")


class _Resume(Tool):
    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        if arguments.get("about"):
            reply.warn(*journal.meaning().notes)
        if "budget" in arguments:
            return super().run(journal, reply, arguments)
        return self.operation.to_json(resume_within(reply.room_beside({}), journal, **arguments))


# Writing


class _Write(Tool):
    def run(self, journal: Journal, reply: Reply, arguments: Json) -> Json:
        linked = []
        for name, parameter in self.parameters.items():
            value = arguments.get(parameter.name)
            # The engine would refuse it too, but as a "title", which is no argument of these tools.
            if name in ("message", "reason") and value is not None and not value.strip():
                raise InvalidInputError(f"'{name}' is blank; give the entry's title, in one line")
            if parameter.kind == "id" and value is not None:
                ids = [_whole_id(journal, id) for id in (value if parameter.many else [value])]
                arguments[parameter.name] = ids if parameter.many else ids[0]
                linked += ids
        others = self.prepare(journal, reply, arguments, linked)
        entry: Entry = self.operation.call(journal, **arguments)
        reply.warn(*entry.effects.notes)
        if entry.effects.put_in_doubt:
            doubted = counted(len(entry.effects.put_in_doubt), "entry", "entries")
            reply.warn(f"This puts {doubted} in doubt. Name them to the user, who decides whether they still hold.")
        lists = others | self.operation.to_json(entry)
        facts = {key: lists.pop(key) for key in ("id", "journal") if key in lists}
        return facts | reply.beside(lists)

    def prepare(self, journal: Journal, reply: Reply, arguments: Json, linked: list[str]) -> Json:
        """Do all that might fail before the entry is written, and return any lists to add to the result."""
        return {}


def _whole_id(journal: Journal, reference: str) -> str:
    # A few hex digits that an assistant half remembers could name the wrong entry, and a write is for good.
    id = journal.get(reference).id
    if id.lower() not in reference.lower():
        raise InvalidInputError(f"a write takes whole ids, and '{reference}' is only part of one; is {id} meant?")
    return id


def _same_subject(journal: Journal, reply: Reply, arguments: Json, linked: list[str]) -> Json:
    body, paths = arguments.get("body", ""), arguments.get("paths", ())
    found = same_subject(journal, arguments["title"], body, paths, linked)
    reply.warn(*journal.meaning().notes)
    return {key: [entry.to_json() for entry in entries] for key, entries in found.items()}


class _Add(_Write):
    def prepare(self, journal: Journal, reply: Reply, arguments: Json, linked: list[str]) -> Json:
        if arguments.get("supersedes") or arguments.get("reverses"):
            _refuse_to_overturn(self.operation.call(journal, **arguments, dry_run=True))
        return _same_subject(journal, reply, arguments, linked)


def _refuse_to_overturn(draft: Entry) -> None:
    # A client does not ask the user before arx_add, as it does before a tool that is marked destructive.
    for entry in draft.effects.overturned:
        if entry.id not in draft.amends:
            tool = "arx_reverse" if entry.id in draft.reverses else "arx_supersede"
            raise InvalidInputError(
                f"{entry.id} is a person's, which arx_add may not end; nothing was written. Use {tool}"
            )


class _Revise(_Write):
    def prepare(self, journal: Journal, reply: Reply, arguments: Json, linked: list[str]) -> Json:
        # Some models send "" for each parameter that they do not need, which must not erase the body.
        arguments["body"] = arguments.get("body") or None
        return {}


class _Supersede(_Write):
    def prepare(self, journal: Journal, reply: Reply, arguments: Json, linked: list[str]) -> Json:
        found = _same_subject(journal, reply, arguments, linked) if "title" in arguments else {}
        return {key: entries for key, entries in found.items() if entries}


# In the order in which an assistant needs them. The other tools follow, and need no class of their own.
_CLASSES: dict[str, type[Tool]] = {
    "resume": _Resume,
    "search": _Search,
    "list": _List,
    "show": _Show,
    "lineage": _Lineage,
    "check": _Check,
    "suggest": _Suggest,
    "add": _Add,
    "revise": _Revise,
    "supersede": _Supersede,
    "reverse": _Write,
    "compact": Tool,
}


def _tools() -> Iterator[Tool]:
    operations = {operation.name: operation for operation in assistant_operations() if operation.tool_help}
    for name, tool_class in _CLASSES.items():
        yield tool_class(operations.pop(name))
    for operation in operations.values():
        yield _Write(operation) if operation.writes_entry else Tool(operation)


TOOLS = {tool.name: tool for tool in _tools()}
