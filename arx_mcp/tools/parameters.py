"""A tool's parameters: one declaration gives both the schema that a client sees and the check of a call.

Only the JSON type is checked. The engine judges values, which is why an enum's words pass in any letter case.
Some clients send a list, a number or a flag as the text of its JSON, so that is read too.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from arx_engine import InvalidInputError
from arx_mcp.clients import Json
from arx_mcp.sizing import as_text

# What other parts of arx call a thing, for an assistant that reaches for that word.
_ALSO_CALLED = {
    "title": "message",
    "content": "body",
    "message": "reason",
    "ids": "id",
    "q": "query",
    "grounds": "rests_on",
}
# Unlike the path `[id]/page.tsx`, this can only be meant as a list.
_LIST_AS_TEXT = re.compile(r"""\s*\[\s*(["'].*)?\]\s*""", re.DOTALL)


class Parameter(NamedTuple):
    schema: Json
    expected: str
    read: Callable[[Any], Any]
    """Gives the value as the tool takes it, or None if it is of the wrong type."""
    required: bool = False


def text(description: str, *, required: bool = False, among: Sequence[str] = ()) -> Parameter:
    schema: Json = {"type": "string", "description": description} | ({"enum": list(among)} if among else {})
    return Parameter(schema, "a string", lambda value: value if isinstance(value, str) else None, required)


def texts(description: str, *, required: bool = False) -> Parameter:
    def read(value: Any) -> list[str] | None:
        if isinstance(value, str):
            # Some models fill every parameter, and send "" for those that they do not need.
            value = [value] if value else []
        match value:
            case [str(only)] if _LIST_AS_TEXT.fullmatch(only):
                value = _parsed(only)
        return value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None

    either = [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]
    return Parameter({"anyOf": either, "description": description}, "a string or a list of strings", read, required)


def count(description: str) -> Parameter:
    def read(value: Any) -> int | None:
        value = _parsed(value)
        whole = type(value) is int or (type(value) is float and value.is_integer())
        return int(value) if whole and value >= 0 else None

    return Parameter({"type": "integer", "minimum": 0, "description": description}, "a whole number, 0 or more", read)


def flag(description: str) -> Parameter:
    def read(value: Any) -> bool | None:
        value = _parsed(value.lower() if isinstance(value, str) else value)
        return value if isinstance(value, bool) else None

    return Parameter({"type": "boolean", "description": description}, "true or false", read)


def paging(default: object) -> dict[str, Parameter]:
    return {
        "limit": count(f"The most to return; 0 is all. Without it, {default}, or as many as fit in a page."),
        "offset": count("How many to skip: the next_offset of the page before."),
    }


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def schema_of(parameters: Mapping[str, Parameter]) -> Json:
    required = [name for name, parameter in parameters.items() if parameter.required]
    properties = {name: parameter.schema for name, parameter in parameters.items()}
    schema: Json = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def checked(tool: str, parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> Json:
    """The arguments to call with."""
    arguments = {}
    for name, value in given.items():
        if name not in parameters:
            raise InvalidInputError(_unknown(tool, name, list(parameters)))
        if not _is_absent(parameters[name], value):
            arguments[name] = parameters[name].read(value)
            if arguments[name] is None:
                raise InvalidInputError(f"'{name}' must be {parameters[name].expected}, not {as_text(value)[:80]}")
    for name, parameter in parameters.items():
        if parameter.required and name not in arguments:
            raise InvalidInputError(f"{tool} needs '{name}'. {parameter.schema['description']}")
    return arguments


def _is_absent(parameter: Parameter, value: Any) -> bool:
    """Some models fill every parameter, and send "" where no text can be meant."""
    is_no_text = "enum" in parameter.schema or parameter.schema.get("type") in ("integer", "boolean")
    return value is None or (value == "" and is_no_text)


def _unknown(tool: str, name: str, known: Sequence[str]) -> str:
    name = name[:80]
    close = get_close_matches(_ALSO_CALLED.get(name, name.lower()), known, n=1, cutoff=0.7)
    guess = f" (did you mean '{close[0]}'?)" if close else ""
    return f"{tool} has no argument '{name}'{guess}; it takes {', '.join(known) or 'none'}"
