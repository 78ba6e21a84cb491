"""What an entry says, passage by passage, without the header that a decision record opens with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arx_engine.text.clean import FRONT_MATTER_PATTERN, without_data_uris

_STATUS = "status|state|statut|état|estado|ステータス|状態|状态"
LABEL = (
    rf"(?:{_STATUS}|date|datum|fecha|data|日付|日期|created|(?:last )?updated|authors?|owners?|deciders"
    r"|decision.makers|reviewers|consulted|informed|tags|tickets?|technical story|super[sc]ede[sd](?: by)?)"
)
_HEADER_PARTS = (
    FRONT_MATTER_PATTERN,
    r"<!--(?s:.*?)-->",
    rf"[#=]+ *\**(?:{_STATUS})[*: ]*\n+(?![#=]).+(?:\n+(?:[-*] )?(?:super[sc]ede|amend|replace).*)*",
    rf"(?:{_STATUS})\n[-=~]{{3,}}\n+.+",
    r"(?:#{1,6}|=+) .*",
    r".+\n[-=~]{3,}$",
    r"[-=*_~]{3,}$",
    rf"[-*> ]*[*_:]*{LABEL}[*_ ]*[:：].*",
    rf"(?:\|.*\n){{0,8}}?\|(?:[^|\n]*\|){{0,4}}[* ]*{LABEL}[*: ]*\|.*(?:\n\|.*)*",
    r"(?:\[?!\[[^\]\n]*\]\([^)\n]*\)(?:\]\([^)\n]*\))? *)+$",
)
_HEADER = rf"(?im)(?:(?>{'|'.join(_HEADER_PARTS)})\s*)*+"
_LONGEST_HEADER = 6000
_BLOCK = r"""(?mx)
    ^[ \t]*+ (?P<fence>```|~~~) (?s:.*?) (?:^[ \t]*+(?P=fence)|\Z)
  | ^[ \t]*+ <!-- (?s:.*?) (?:-->|\Z)
  | (?P<paragraph> .++ (?:\n (?![ \t]*+(?:$|[-*+][ ]|\d+[.)][ ]|[\#|]|```|~~~|<!--)) .*+)*+ )
"""
_SENTENCE = r"(?s).{1,500}?(?:[.!?]\s+|。|\Z)|.{1,500}\s|.{1,500}"
_NOT_SENTENCES = r"(?s)<!--.*?-->|\]\([^)\n]*\)|https?://\S+|[#*`|\[\]>_]|[-=]{3,}"
_READ_CHARS = 60_000
_LEAST_BYTES = 170
_MOST_BYTES = 570
OPENING_PASSAGES = 5
"""About 400 words."""


class Passage(NamedTuple):
    start: int
    """Its place in the prose."""
    text: str
    """As a model reads it: without code, addresses and markup."""


def prose(body: str) -> str:
    """Return a body without the front matter, headings, status and dates that it opens with."""
    body = without_data_uris(body)
    first_line = body[:200].partition("\n")[0]
    if first_line[:1].isalpha() and ":" not in first_line and "\n" not in body[:200]:
        # Most bodies are plain, and are spared compiling the pattern.
        return body
    header = re.match(_HEADER, body[:_LONGEST_HEADER])
    return body[header.end() :] if header else body


def passages(body: str, count: int) -> list[Passage]:
    """Cut the start of a body's prose into at most `count` passages of a few sentences each."""
    found: list[Passage] = []
    size = 0
    for start, part in _parts(prose(body)[:_READ_CHARS]):
        if not (text := " ".join(re.sub(_NOT_SENTENCES, " ", part).split())):
            continue
        # In bytes, a sentence of Chinese is about as long as one of English.
        length = len(text.encode(errors="replace"))
        if found and (size < _LEAST_BYTES or (size + length < _MOST_BYTES and not part.startswith("#"))):
            found[-1], size = Passage(found[-1].start, f"{found[-1].text} {text}"), size + length
        elif len(found) == count:
            break
        else:
            found.append(Passage(start, text))
            size = length
    return found


def _parts(text: str) -> Iterator[tuple[int, str]]:
    """Yield each paragraph with its start, and a long one sentence by sentence. Blocks of code are left out."""
    for block in re.finditer(_BLOCK, text):
        if len(paragraph := block["paragraph"] or "") < _MOST_BYTES // 2:
            yield block.start(), paragraph
        else:
            yield from ((block.start() + one.start(), one[0]) for one in re.finditer(_SENTENCE, paragraph))


def opening(body: str) -> list[str]:
    """Return the passages that say what an entry is about."""
    return [passage.text for passage in passages(body, OPENING_PASSAGES)]
