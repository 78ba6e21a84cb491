"""Journal text as Markdown that shows that text, and the quotations in a body."""

from __future__ import annotations

import re

from arx_engine.text.clean import one_line

_INLINE_SYNTAX = re.compile(r"[\\`*\[\]>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<!#)#(?=#*+\s*+$)")
# "@types/node", "#12", "owner/repo#12", "GH-12", GitLab's "!12", and the address of an issue.
_REFERENCE = r"(?<![\w./@#!:-])((?=[\w./@#!:-]*?(?:@\w|[#!]\d|\b(?i:gh)-\d|://|\bwww\.))[\w./@#!:-]*\w)"


def quoted_lines(text: str) -> list[str]:
    """Return the lines of a text's quotations, without their marks."""
    return re.findall(r"(?m)^[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?>[ \t>]*+(.+)", text)


def escaped(text: str) -> str:
    """Escape a text to one line in which nothing is markup."""
    return escaped_start(escaped_inline(one_line(text).strip()))


def in_comment(text: str) -> str:
    """Escape a text for a code host's comment. What would notify a user or link an issue is set as code."""
    parts = re.split(_REFERENCE, one_line(text).strip())
    return escaped_start("".join(code(part) if at % 2 else escaped_inline(part) for at, part in enumerate(parts)))


def escaped_inline(text: str) -> str:
    # Not `\<`: GitHub would take the backslash into a web address that stands before it, and leave a tag.
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text).replace("<", "&lt;")


def escaped_start(line: str) -> str:
    """Escape the start of a line, so that it opens no list or heading."""
    return re.sub(r"^(\d+(?=[.)])|(?=[-+#=]))", r"\1\\", line)


def code(text: str) -> str:
    text = one_line(text) or " "
    fence = backticks(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def backticks(text: str, at_least: int) -> str:
    """Return a run of backticks that nothing in `text` can close."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
