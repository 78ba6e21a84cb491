"""Checking the arguments of a tool call.

Only the JSON type is checked. The engine judges values, which is why an enum's words pass in any letter case.
Some clients send a list, a number or a flag as the text of its JSON, so that is read too.
"""

import json
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from arx_engine import InvalidInputError, Parameter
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


def checked(tool: str, parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> Json:
    """Return the arguments to call a tool with."""
    arguments = {}
    for name, value in given.items():
        if name not in parameters:
            raise InvalidInputError(_unknown(tool, name, list(parameters)))
        if not _is_absent(parameters[name], value):
            arguments[name], expected = _read(parameters[name], value)
            if arguments[name] is None:
                raise InvalidInputError(f"'{name}' must be {expected}, not {as_text(value)[:80]}")
    for name, parameter in parameters.items():
        if parameter.required and name not in arguments:
            raise InvalidInputError(f"{tool} needs '{name}'. {parameter.tool_help}".strip())
    return arguments


def _unknown(tool: str, name: str, known: Sequence[str]) -> str:
    name = name[:80]
    close = get_close_matches(_ALSO_CALLED.get(name, name.lower()), known, n=1, cutoff=0.7)
    guess = f" (did you mean '{close[0]}'?)" if close else ""
    return f"{tool} has no argument '{name}'{guess}; it takes {', '.join(known) or 'none'}"


def _is_absent(parameter: Parameter, value: Any) -> bool:
    # Some models fill every parameter, and send "" for those that they do not need.
    if value == "":
        return bool(parameter.choices) or parameter.kind in ("count", "flag")
    return value is None


def _read(parameter: Parameter, value: Any) -> tuple[Any, str]:
    """Return the value as the tool takes it, or None if its type is wrong, and what was expected."""
    if parameter.kind == "count":
        return _count(value), "a whole number, 0 or more"
    if parameter.kind == "flag":
        return _flag(value), "true or false"
    if parameter.many:
        return _texts(value), "a string or a list of strings"
    return value if isinstance(value, str) else None, "a string"


def _count(value: Any) -> int | None:
    value = _parsed(value)
    whole = type(value) is int or (type(value) is float and value.is_integer())
    return int(value) if whole and value >= 0 else None


def _flag(value: Any) -> bool | None:
    value = _parsed(value.lower() if isinstance(value, str) else value)
    return value if isinstance(value, bool) else None


def _texts(value: Any) -> list[str] | None:
    if isinstance(value, str):
        value = [value] if value else []
    match value:
        case [str(only)] if _LIST_AS_TEXT.fullmatch(only):
            value = _parsed(only)
    return value if isinstance(value, list) and all(isinstance(item, str) for item in value) else None


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None
