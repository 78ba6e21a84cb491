"""The files that setup writes whole: the skill, and the plugins for Pi and OpenCode.

Each ends with a checksum of the rest, by which any version of arx can tell whether a person has edited it. The
checksum comes last because a skill's front matter must come first.
"""

from hashlib import sha256
from importlib.resources import files

from arx_mcp.setup import pi_tool

_LABEL = "arx-mcp setup updates this file unless you edit it. Checksum:"
_MARKDOWN_COMMENT = "<!-- {} -->"
_JS_COMMENT = "// {}"
_DIGITS = 16

PLUGINS = files("arx_mcp.setup") / "plugins"


def skill_source() -> str:
    return (files("arx_mcp") / "skill" / "SKILL.md").read_text(encoding="utf-8")


def skill_text() -> str:
    """Return the skill, which teaches an assistant when and how to use the journal."""
    return _with_checksum(skill_source(), _MARKDOWN_COMMENT)


def plugin_source(client: str) -> str:
    source = (PLUGINS / f"{client}.js").read_text(encoding="utf-8")
    return pi_tool.with_table(source) if client == "pi" else source


def plugin_text(client: str) -> str:
    return _with_checksum(plugin_source(client), _JS_COMMENT)


def has_checksum(text: str) -> bool:
    return _LABEL in text


def matches_checksum(text: str) -> bool:
    """Return whether the text is as some version of arx generated it. Its lines must end in LF."""
    source = text.rpartition("\n\n")[0] + "\n"
    return any(text == _with_checksum(source, comment) for comment in (_MARKDOWN_COMMENT, _JS_COMMENT))


def _with_checksum(source: str, comment: str) -> str:
    # Projects commit this line. If its form changes, every file already written counts as edited.
    checksum = sha256(source.encode()).hexdigest()[:_DIGITS]
    last_line = comment.format(f"{_LABEL} {checksum}")
    return f"{source}\n{last_line}\n"
