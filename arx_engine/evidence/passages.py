"""The paragraphs, items and rows of a Markdown text, each with the headings and the lead-in under which it stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arx_engine.adr.outline import BLOCKS
from arx_engine.evidence.wording import any_of, sentences

_SENTENCE_CHARS = 600
_UNSAID = r"(?s)<!--.*?(?:-->|\Z)|(?<!~)~~(?!~)(?:[^~\n]|\n(?!\n)){1,1000}+~~"
# As in <code_style>, but not HTML or a component.
_SECTION_TAG = r"(?m)^<(?!/?(?:details>|div>|p>|br>|[A-Z][a-z]))(?:/[\w-]+|([\w-]+))>[ \t\r]*$"
_MARKUP = r"""(?x)
    (`[^`]*+`)                                  # Code stays as it is.
  | !?\[([^\]]{0,200}+)\]\([^)]{0,500}+\)       # Of a link, the label stays.
  | \*\* | (?<![\w*])[*_]++(?=\w) | (?<=[\w.])[*_]++(?![\w*])
"""
_ALERT = r"(?i)^(?:[^\w`\[(\"'@.#]|\[[ x]\]|\[!\w+\])*+(?:(?:important|critical|note|warning|remember|rule)[:!] *)?"
_SHOUTED = r"`[^`]*+`|" + any_of("ALWAYS, NEVER, PREFER, AVOID, ONLY, MUST, DO, NOT, DON'T, FORBIDDEN, SHOULD, USE")


class List(NamedTuple):
    line: int
    lead: str
    """What introduces it: the item above, the paragraph before, or else the heading."""
    is_numbered: bool = False
    is_nested: bool = False


class Passage(NamedTuple):
    text: str
    """As it was typed."""
    line: int
    headings: tuple[str, ...]
    """Those above it by their levels, so that the first is the title. A level that has none is empty."""
    in_list: List | None = None
    is_row: bool = False

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def lead(self) -> str:
        return self.in_list.lead if self.in_list else ""

    @property
    def plain(self) -> str:
        return _plain(self.text)

    @property
    def sentences(self) -> list[str]:
        """Of a row, only those of its first cell, since the others lean on that."""
        said = sentences(self.plain.partition(" | ")[0] if self.is_row else self.plain)
        return [sentence[:_SENTENCE_CHARS] for sentence in said]


def passages(text: str) -> Iterator[Passage]:
    """Leave out code, comments, and what is struck through."""
    said = re.sub(_UNSAID, lambda unsaid: "\n" * unsaid[0].count("\n"), text)
    tokens = BLOCKS.parse(re.sub(_SECTION_TAG, lambda tag: "## " + (tag[1] or "").replace("_", " ").capitalize(), said))
    headings: tuple[str, ...] = ()
    lists: list[List] = []
    before = ""
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type.endswith("_list_open"):
            lists.append(List(line, before, token.type.startswith("ordered"), bool(lists)))
        elif token.type.endswith("_list_close"):
            lists.pop()
            before = "" if lists or not headings else headings[-1]
        elif token.type == "heading_open":
            before = _plain(tokens[at + 1].content[:_SENTENCE_CHARS])
            headings = (*(*headings, *[""] * 5)[: int(token.tag[1]) - 1], before)
        elif token.type == "paragraph_open":
            yield Passage(tokens[at + 1].content, line, headings, lists[-1] if lists else None)
            before = _plain(tokens[at + 1].content[:_SENTENCE_CHARS])
        elif token.type == "tr_open" and tokens[at + 1].type == "td_open":
            end = next(end for end in range(at, len(tokens)) if tokens[end].type == "tr_close")
            yield Passage(
                " | ".join(cell.content for cell in tokens[at:end] if cell.content), line, headings, is_row=True
            )


def _plain(text: str) -> str:
    """Return a text on one line, without its emphasis, its shouting, its links' addresses, or an "IMPORTANT:"."""

    def calmed(found: re.Match[str]) -> str:
        begins_a_sentence = not found.start() or found.string.endswith(". ", 0, found.start())
        return found[0] if found[0][0] == "`" else found[0].capitalize() if begins_a_sentence else found[0].lower()

    words = re.sub(_MARKUP, lambda found: found[1] or found[2] or "", " ".join(text.split()))
    return re.sub(_SHOUTED, calmed, re.sub(_ALERT, "", words))
