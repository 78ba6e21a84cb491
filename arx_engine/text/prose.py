"""What an entry says in plain sentences, without the header that a decision record opens with."""

from __future__ import annotations

import re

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
_NOT_SENTENCES = (
    r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|<!--.*?(?:-->|\Z)|\]\([^)\n]{0,500}\)|https?://\S+|[#*`|\[\]>_]|[-=]{3,}"
)
_READ_CHARS = 20_000
PASSAGE_WORDS = 100
_MOST_PASSAGES = 4


def prose(body: str) -> str:
    """Return a body without the front matter, headings, status and dates that it opens with."""
    body = without_data_uris(body)
    first_line = body[:200].partition("\n")[0]
    if first_line[:1].isalpha() and ":" not in first_line and "\n" not in body[:200]:
        # Most bodies are plain, and are spared compiling the pattern.
        return body
    header = re.match(_HEADER, body[:_LONGEST_HEADER])
    return body[header.end() :] if header else body


def passages(body: str) -> list[str]:
    """Cut the start of a body's prose into pieces that fit a model. Code, addresses and markup are left out."""
    text = re.sub(_NOT_SENTENCES, " ", prose(body)[:_READ_CHARS])
    # Chinese and Japanese have no spaces to count, so there a few characters are taken for a word.
    words = re.findall(r"[^\s\u3000-\u9fff]{1,40}\s*|\S{1,3}\s*", text)[: PASSAGE_WORDS * _MOST_PASSAGES]
    pieces = ("".join(words[at : at + PASSAGE_WORDS]) for at in range(0, len(words), PASSAGE_WORDS))
    return [" ".join(piece.split()) for piece in pieces]
