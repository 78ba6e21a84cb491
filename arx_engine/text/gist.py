"""The gist of an entry's body: what it decided, on one line. An ellipsis marks whatever was cut."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from arx_engine.text.clean import clip, printable, split_front_matter, without_data_uris
from arx_engine.text.prose import LABEL

CUT = "…"

# A record says what it decided under one of these headings, the likeliest first, after a page of status and context.
_OUTCOMES = (
    r"(?:the |our |final |architectur\w+ )?(?:d[eé]cisi[oó]n|decisão|entscheidung|[決决][定策])s?"
    r"(?: (?:outcome|made|summary|(?:and|&) \w+))?|outcome|chosen \w+|resolution|conclusion",
    r"what|summary|tl;dr|abstract|proposal|(?:proposed )?solution|why|rationale",
)
# Sections under these headings hold only metadata.
_HEADER_SECTIONS = (
    r"status|state|(?:last )?\w*date\w*|change ?log|(?:revision |version )?history|(?:table of )?contents|meta ?data"
    r"|authors?|deciders|decision.makers|reviewers|stakeholders|owners?"
)
_BLOCK = r"""(?mx)
    ^[ \t]* (?P<fence>`{3,}+|~{3,}+) .*+\n (?P<code>(?s:.*?)) (?:^[ \t]*(?P=fence).*|\Z)
  | ^ (?P<marks>\#{1,6}|={1,6}) [ ]+ (?P<heading>.+)
  | ^ (?P<underlined>\w.*) \n (?P<line>[-=~^#*+"]){3,}+[ ]*$
  | ^[ ]* (?:(?:[-=*_#][ ]*+){3,}+ | (?:</?(?:hr|br|div|p|img|a)\b[^<>\n]*+>[ ]*+)++)$
  | ^[ ]* (?P<table>\|.*(?:\n[ ]*\|.*)*+)
  | (?<=\n\n) [ ]{4} (?![ ]*(?:[-*+]|\d+[.)])[ ]) (?P<indented>.+(?:\n[ ]{4}.*)*+)
  | ^[ \t>]* (?P<bullet>(?:[-*+]|\d+[.)])[ ]+)?
    (?P<text>\S.*(?:\n(?![ \t>]*(?:$|[-*+][ ]|\d+[.)][ ]|\#|\||```|~~~)).*)*+)
"""
# Code comes first in these, so that nothing in it is taken for markup.
_COMMENT = r"(`[^`\n]++`)|<!--(?s:.*?)(?:-->|\Z)"
_MARKUP = r"""(?x)
    (?P<code>`[^`]++`)
  | (?P<dropped> ^\[[xX]\][ ] | (?m:^[ \t]*>+) | ^(?:\[?!\[[^\[\]]*+\]\([^()]*+\)(?:\]\([^()]*+\))?\s*)++ )
  | (?P<cut> !\[[^\[\]]*+\]\([^()]*+\) | ~~[^~]++~~ )
  | \[ (?P<label>[^\[\]]*+) \]\([^()]*+\)
  | (?<![\w/*])\*\* (?P<bold>[^\s/*][^*]*+) \*\*
"""
_RECORD = r"\s*+[#=|<]|---|\+\+\+|.++\n[-=#*]{3}|(?is:.{0,300}\b(?:status|date)\W{0,3}:)"
_FIELD = r"[*_:]*\w[\w ./()-]{0,30}[*_]*[:：][*_]* .{0,100}(?<![.!?。:])"
_KNOWN_FIELD = rf"(?im)(?:^|\|)[-*+> _:]*(?:decision )?{LABEL}[*_ ]*[:：|]"
_READ_CHARS = 200_000
_SHORT_CHARS = 100


class _Block(NamedTuple):
    text: str
    level: int = 0
    """That of a heading, from 1."""
    is_field: bool = False
    """Whether it has the shape of a header's field."""
    is_header: bool = False
    """Whether it holds a field that only a header has, such as "Deciders: ..."."""
    is_item: bool = False


def gist(body: str, width: int) -> str:
    """Return at most `width` characters, which end at a sentence where one ends late enough."""
    body = without_data_uris(body)[:_READ_CHARS]
    if "\n" not in body and body[:1].isalpha():
        # Most bodies are one paragraph, and a hook is spared compiling the patterns.
        text = _inline(body)
    else:
        blocks = list(_blocks(body))
        # A body that opens with a sentence makes its point first, unless a section is headed as the decision.
        is_record = re.match(_RECORD, body)
        found = _outcome(blocks, _OUTCOMES if is_record else _OUTCOMES[:1])
        text = _joined(found or (_without_header(blocks) if is_record else []) or blocks, width)
    if len(text) <= width:
        return printable(text)
    text = clip(text, width)
    sentence_end = max(
        (end.end() for end in re.finditer(r"(?<!\b\w)(?<!\b(?:ie|eg|vs))\. (?![a-z])|。", text[:-1])), default=0
    )
    return text[:sentence_end] + CUT if sentence_end > width // 2 else text


def _blocks(body: str) -> Iterator[_Block]:
    underlines: dict[str, int] = {}
    _, body = split_front_matter(body)
    for found in re.finditer(_BLOCK, re.sub(_COMMENT, r"\1", body)):
        if heading := found["heading"] or found["underlined"]:
            level = len(found["marks"] or "") or underlines.setdefault(found["line"], len(underlines) + 1)
            yield _Block(_inline(heading).strip("#=: "), level)
        elif code := " ".join((found["code"] or found["indented"] or "").split()):
            yield _Block(code if len(code) <= _SHORT_CHARS else f"[{CUT}]")
        elif found["table"]:
            yield _Block(f"[{CUT}]", is_header=bool(re.search(_KNOWN_FIELD, found["table"][:1000])))
        elif text := _inline(found["text"] or ""):
            is_field = all(re.fullmatch(_FIELD, _inline(line)) for line in found["text"].split("\n"))
            is_header = bool(re.match(_KNOWN_FIELD, text))
            yield _Block(text, 0, is_field, is_header, is_item=bool(found["bullet"]))


def _inline(text: str) -> str:
    """Remove inline markup, except that of code."""

    def words(found: re.Match[str]) -> str:
        return f"[{CUT}]" if found["cut"] else found["code"] or _inline(found["label"] or found["bold"] or "")

    if not set("[>*~").isdisjoint(text):
        text = re.sub(_MARKUP, words, text)
    return " ".join(text.split())


def _is_heading(block: _Block, pattern: str) -> bool:
    return bool(block.level and re.fullmatch(rf"(?i)[\W\d]*(?:{pattern})\W*", block.text[:100]))


def _section(blocks: list[_Block], at: int) -> list[_Block]:
    end = next((end for end in range(at + 1, len(blocks)) if 0 < blocks[end].level <= blocks[at].level), None)
    return blocks[at + 1 : end]


def _outcome(blocks: list[_Block], headings: Sequence[str]) -> list[_Block]:
    """Return the section that says what was decided, if there is one."""
    places = (at for pattern in headings for at, block in enumerate(blocks) if _is_heading(block, pattern))
    return next(filter(None, (_without_header(_section(blocks, at)) for at in places)), [])


def _without_header(blocks: list[_Block]) -> list[_Block]:
    """Return the blocks from the first that says something."""
    start = at = 0
    in_header = False
    while at < len(blocks):
        block = blocks[at]
        # A list of names may follow its label.
        is_listed = in_header and block.is_item and len(block.text) < _SHORT_CHARS
        if not (block.level or block.is_header or block.is_field or is_listed):
            break
        if block.level and at > start:
            break
        at += 1 + (len(_section(blocks, at)) if _is_heading(block, _HEADER_SECTIONS) else 0)
        in_header = block.is_header or (in_header and not block.level)
        # "Never: delete a row" has the shape of a field, but is one only beside those of a header.
        if block.level or in_header:
            start = at
    return blocks[start:]


def _joined(blocks: list[_Block], width: int) -> str:
    """Join blocks until they are over `width`. A heading gets a colon, and any other block a full stop."""
    # The name of an empty section at the end says nothing.
    blocks = list(dropwhile(lambda block: block.level and block.text.count(" ") < 2, reversed(blocks)))[::-1]
    text, is_in_list = "", False
    for block in blocks:
        if len(text) > width:
            break
        goes_on = block.is_item and not is_in_list
        if re.search(r"[\w`)]$", text) and not goes_on:
            text += "."
        text += f" {block.text}{':' if block.level and block is not blocks[-1] else ''}"
        is_in_list = block.is_item
    return re.sub(r"(?<=[\w`)])$", "." if is_in_list else "", text.strip())
