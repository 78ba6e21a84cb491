"""Finding the places where a text points at another entry, to put other words there."""

from __future__ import annotations

import re
from collections.abc import Callable

_DEFINITION = r"(?m)^ {0,3}\[([^\]\n]{1,200})\]:\s{0,20}<?([^\s<>]{1,500}).*\n?"
# The last group that matches is the link's address, or the name of its definition.
_LINK = r"""(?xs)
    # [[id|label]]
    \[\[ ([^\[\]|]{1,500}+) [^\[\]]{0,500}+ \]\]
    # [label](address "title")
  | !?\[ (?:[^\[\]]|\[[^\[\]]{0,99}+\]){0,500}+ \]
    \( \s{0,9} (?: <([^<>\n]{1,500}+)> | ([^\s()<>]{1,500}+) ) (?:[^()]|\([^()]{0,99}+\)){0,500}+ \)
    # [label][definition] and [definition]
  | \[ [^\[\]]{0,500}+ \]\[ (?P<long>[^\[\]]{1,200}+) \] | \[ (?P<short>[^\[\]]{1,200}+) \] (?:\[\])?
    # HTML, reStructuredText and AsciiDoc
  | <a\s [^<>]{0,200}? href=["']? ([^\s"'<>]{1,500}+) [^<>]{0,500}+ > .{0,500}? </a>
  | ` [^`<>]{0,500}+ < ([^\s<>]{1,500}+) >`_*
  | \b(?:link|xref): ([^\s\[]{1,500}+) \[ [^\]]{0,500}+ \]
"""
# An id or a path, which an ordinary word is not.
_NAME = r"(?a)(?<![\w./-])(?=\w*+[-./]++\w|[a-zA-Z]*+[\d_])[\w./:#%~+-]++"


def with_references_replaced(text: str, replacement: Callable[[str], str | None]) -> str:
    """Replace each link, label and all, and each bare id or path for which `replacement` gives a text."""
    defined: dict[str, str] = {}

    def definition(found: re.Match[str]) -> str:
        if (words := replacement(found[2])) is None:
            return found[0]
        defined[_name_of(found[1])] = words
        return ""

    def link(found: re.Match[str]) -> str:
        target = found[found.lastindex or 0]
        return (defined.get(_name_of(target)) if found.lastgroup else replacement(target)) or found[0]

    def name(found: re.Match[str]) -> str:
        bare = found[0].rstrip(".:#-")
        return (replacement(bare) or bare) + found[0][len(bare) :]

    return re.sub(_NAME, name, re.sub(_LINK, link, re.sub(_DEFINITION, definition, text)))


def _name_of(definition: str) -> str:
    return " ".join(definition.casefold().split())
