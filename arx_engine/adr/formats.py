"""Each format as plain Markdown, and Markdown as the words that a reader sees. A body is never stored so."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from arx_engine.errors import UnreadableError
from arx_engine.storage import safe_yaml
from arx_engine.text.clean import without_data_uris

LINK = re.compile("\ue000([^\ue000-\ue002]*)\ue001([^\ue000-\ue002]*)\ue002")  # a label and a target, from `words`
LINE_BREAK = "\ue003"
BOLD_END = "\ue004"
BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")

_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_REWRITES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+)[ \t]*\n((?=.{0,500}?\w *[:=]).*?)\n(?:\1|\.\.\.)[ \t]*(?=\n|$)")
_BADGE = r"(?i)/badge/(?:adr|status|state|decision)(?:[_ ]status)?[-/]((?:[^-/?]|--)+)|label=status&message=([^&]+)"
# Typographic hyphens, spaces and colons, and the characters that have a meaning here.
_PLAINER = str.maketrans("\u2010\u2011\u2212\xa0\u202f\uff1a", "---  :", "\u200b\ufe0f\ue000\ue001\ue002\ue003\ue004")


def with_plain_headings(text: str, suffix: str) -> tuple[dict[str, Any], str]:
    """The keys of the front matter, and the rest, line for line, with Markdown's headings and no comments."""
    # Nothing that is looked for is this far into a line, and parsing such a line can take minutes.
    text = re.sub(r"(?m)^(.{3000}).+", r"\1", without_data_uris(text)).translate(_PLAINER)
    text = re.sub(r"(?s)(?<!`)<!--(?:(?!<!--).)*?-->", lambda found: "\n" * found[0].count("\n"), text)
    keys: dict[str, Any] = {}
    if found := _FRONT_MATTER.match(text):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            keys = tomllib.loads(found[2]) if found[1] == "+++" else _yaml_keys(found[2])
        text = "\n" * found[0].count("\n") + text[found.end() :]
    levels: dict[str, int] = {}

    def rst_heading(found: re.Match[str]) -> str:
        over = "\n" if found[1] else ""
        return f"{over}{'#' * min(levels.setdefault(over + found[3], len(levels) + 1), 6)} {found[2].strip()}\n"

    if suffix == "rst":
        text = re.sub(r"(?m)^([-=~^*#+\"']{3,} *\n)?([^\w\n]*\w.*)\n([-=~^*#+\"'])\3{2,} *$", rst_heading, text)
    elif suffix == "adoc":
        text = re.sub(r"(?m)^={1,6}(?= )", lambda found: "#" * len(found[0]), text)
    return keys, text


def _yaml_keys(text: str) -> dict[str, Any]:
    """Key by key, since a line such as `status: superseded by [a](b)` is seldom valid YAML."""
    # A heading that strayed into the front matter is a comment to YAML, and may be the only title.
    keys: dict[str, Any] = {"title": re.findall(r"^\s*# (.+)\n\n", text)}
    for block in re.split(r"\n(?=[^\s#-])", text):
        if entry := re.match(r"(?s)\s*[\"']?([\w -]{1,40}?)[\"']?[ \t]*:(.*)", block):
            keys[entry[1]] = typed = re.sub(r"(?m)(?:^|[ \t])#(?: .*)?$", "", entry[2]).strip()
            if not typed.startswith(("{", "[[")) and ("\n" in entry[2].rstrip() or not typed[:1].isalnum()):
                with suppress(UnreadableError, TypeError, KeyError):
                    keys[entry[1]] = safe_yaml.load(f"key: {entry[2]}")["key"]
    return keys


def as_markdown(text: str, suffix: str = "") -> str:
    for pattern, replacement in (*_REWRITES.get(suffix, ()), *_REWRITES["all"]):
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE | re.IGNORECASE)
    return text


def words(markdown: str, references: dict[str, Any] | None = None) -> str:
    """Inline Markdown, with each link as `LINK` finds it. What is struck through no longer holds, and is left out."""
    signs = {"softbreak": "\n", "hardbreak": LINE_BREAK, "strong_close": BOLD_END}
    parts: list[str] = []
    opened: list[tuple[int, Token]] = []
    for token in _INLINE.parseInline(markdown[:3000], references)[0].children or ():
        if token.type in ("link_open", "s_open"):
            opened.append((len(parts), token))
        elif token.type in ("link_close", "s_close") and opened:
            start, opening = opened.pop()
            label, target = plain("".join(parts[start:])), unquote(str(opening.attrs.get("href", "")))
            # A badge is often a link to the index, which says nothing.
            link = label if label.startswith("Status: ") else f"\ue000{label}\ue001{target}\ue002"
            parts[start:] = [link] if token.type == "link_close" else []
        elif token.type == "image" and (badge := re.search(_BADGE, unquote(str(token.attrs["src"])))):
            parts.append(f" Status: {badge[1] or badge[2]} ".replace("--", "-").replace("_", " "))
        elif token.type == "code_inline" and " " in token.content:
            parts.append(f"`{token.content}`")  # A phrase is being quoted, while a word is only being set off.
        else:
            parts.append(signs.get(token.type, token.content))
    return "".join(parts)


def plain(text: str) -> str:
    """The text that `words` gave, on one line, with each link as its label."""
    return " ".join(LINK.sub(r"\1", text).replace(LINE_BREAK, " ").replace(BOLD_END, "").replace("`", "").split())
