"""Finding the places where a text points at another entry, to put other words there."""

from __future__ import annotations

import re
from collections.abc import Callable

_DEFINITION = r"(?m)^ {0,3}\[([^\]\n]{1,200})\]:\s{0,20}<?([^\s<>]{1,500}).*\n?"
# The last group that matches is the link's address, or the name of its definition.
_LINK = r"""(?xs)
    \[\[ ([^\[\]|]{1,500}+) [^\[\]]{0,500}+ \]\]                                              # [[id|label]]
  | !?\[ (?:[^\[\]]|\[[^\[\]]{0,99}+\]){0,500}+ \]\( \s{0,9}<? ([^\s()<>]{1,500}+) [^()]{0,500}+ \)  # Markdown
  | \[ [^\[\]]{0,500}+ \]\[ ([^\[\]]{1,200}+) \] | \[ ([^\[\]]{1,200}+) \] (?:\[\])?        # by definition
  | <a\s [^<>]{0,200}? href=["']? ([^\s"'<>]{1,500}+) [^<>]{0,500}+ > .{0,500}? </a>        # HTML
  | ` [^`<>]{0,500}+ < ([^\s<>]{1,500}+) >`_*                                               # reStructuredText
  | \b(?:link|xref): ([^\s\[]{1,500}+) \[ [^\]]{0,500}+ \]                                  # AsciiDoc
"""
# An id or a path, which an ordinary word is not.
_NAME = r"(?a)(?<![\w./-])(?=\w*+[-./]++\w|[a-zA-Z]*+[\d_])[\w./:#%~+-]++"


def with_references_replaced(text: str, replacement: Callable[[str], str | None]) -> str:
    """Replace each link, label and all, and each bare id or path for which `replacement` gives a text."""
    defined: dict[str, str] = {}

    def definition(found: re.Match[str]) -> str:
        if (words := replacement(found[2])) is None:
            return found[0]
        defined[found[1].casefold()] = words
        return ""

    def link(found: re.Match[str]) -> str:
        target = found[found.lastindex or 0]
        return (defined.get(target.casefold()) if found.lastindex in (3, 4) else replacement(target)) or found[0]

    def name(found: re.Match[str]) -> str:
        bare = found[0].rstrip(".:#-")
        return (replacement(bare) or bare) + found[0][len(bare) :]

    return re.sub(_NAME, name, re.sub(_LINK, link, re.sub(_DEFINITION, definition, text)))
