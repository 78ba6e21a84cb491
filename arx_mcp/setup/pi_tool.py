"""The table in Pi's plugin, made from the engine's operations. Each action of Pi's one tool runs a command.

Setup fills the table in afresh. The Pi package runs `plugins/pi.js` as it is committed, so before a release update
that copy with `python -m arx_mcp.setup.pi_tool`.
"""

import json
from pathlib import Path

from arx_engine import Operation, Parameter, assistant_operations
from arx_mcp.clients import Json

_START, _END = "// <table>\n", "// </table>\n"

# The tool's description is in every prompt, so it goes without what is seldom needed.
_LEFT_OUT = {"supersedes", "reverses", "split", "restore", "dry_run", "exact", "as_of", "budget"}
_LEFT_OUT_OF = {
    "add": {"challenges"},
    "revise": {"challenges"},
    "supersede": {"challenges"},
    "propose": {"amends"},
    "check": {"paths", "staged", "base", "all"},
}
# The actions share one set of parameters, so these need words that fit them all.
_SHARED_HELP = {
    "id": "An entry's id. To supersede several, part them with spaces",
    "type": "decision, assumption, clarification, blocker, risk, override or defer",
    "paths": "Files, folders or globs, from the working directory",
    "limit": "By default 20",
}


def with_table(plugin: str) -> str:
    """Return the plugin's source with the current table in it."""
    actions: Json = {}
    options: Json = {}
    schemas: Json = {}
    for operation in assistant_operations():
        parameters = _parameters(operation)
        actions[operation.name.replace(" ", "_")] = {
            "level": operation.access,
            "needs": [one.tool_name for one in parameters if one.positional],
            "takes": [one.tool_name for one in parameters if not one.positional],
        }
        for one in parameters:
            if not one.positional and one.options[-1] != f"--{one.tool_name}":
                options[one.tool_name] = one.options[-1]
        # A parameter is described where it first has a description.
        schemas |= {
            one.tool_name: _schema(one) for one in parameters if "description" not in schemas.get(one.tool_name, ())
        }
    table = _constant("ACTIONS", actions) + _constant("OPTIONS", options) + _constant("PARAMETERS", schemas)
    return plugin.partition(_START)[0] + _START + table + _END + plugin.partition(_END)[2]


def _parameters(operation: Operation) -> list[Parameter]:
    left_out = _LEFT_OUT | _LEFT_OUT_OF.get(operation.name, set())
    return [parameter for parameter in operation.parameters if parameter.name not in left_out]


def _schema(parameter: Parameter) -> Json:
    """Describe a parameter briefly, and with one plain type."""
    own = ": ".join(filter(None, [(parameter.tool_help or "").removesuffix("."), ", ".join(parameter.choices)]))
    described = {"description": help} if (help := _SHARED_HELP.get(parameter.tool_name, own)) else {}
    if parameter.many and parameter.tool_name != "id":
        return {"type": "array", "items": {"type": "string"}, **described}
    return {"type": parameter.schema().get("type", "string"), **described}


def _constant(name: str, values: Json) -> str:
    rows = "".join(f"  {key}: {json.dumps(value)},\n" for key, value in values.items())
    return f"const {name} = {{\n{rows}}};\n"


if __name__ == "__main__":
    committed = Path(__file__).parent / "plugins/pi.js"
    committed.write_text(with_table(committed.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
