"""The first line of a row or a list item: its bullet, id and date, and the title that it gives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from arx_engine.adr.outline import labelled
from arx_engine.adr.vocabulary import Vocabulary, key_of
from arx_engine.text.clean import clip
from arx_engine.text.sources import EXTENSION

BULLET = re.compile(r" ?(?:[-*+]|(\d{1,6})[.)])(?:[ \t]+|$)")

_TITLE_CHARS = 140
# "S3" and "M1" name other things, so an id begins as "decision" or "ADR" does, or has a leading zero.
_ID = re.compile(r"(?:(?:[A-Z]+-)?A?D[A-Z]{0,7}-?\d+(?:-\d+)*|[A-Z]{1,8}-0\d+|0\d\d+|Decision #?\d+)[a-z]?\b")
# What may follow a date or an id: the rest of its brackets or of a time, closing marks, and a separator.
_CLOSING = r"\.?[*_`]*\s*(?:[-–—:|·]+[*_]*\s*)?"
_IN_BRACKETS = re.compile(rf"[^\[\]()]{{0,30}}[\])](?!\(){_CLOSING}")
_AFTER_MARK = re.compile(rf"(?:,? \d\d?:\d\d(?::\d\d)?)?(?: ?(?:[AP]M|UTC|[A-Z]{{1,3}}T)\b)*{_CLOSING}")
_SENTENCE_END = re.compile(r"<br|(?<=[^\s.]{3})(?<!etc)\.(?:\**+ (?![a-z])|$)|。")
_PLACEHOLDER = re.compile(
    r"^\W*(?:YYYY|(?:[A-Z]+-?)?(?:XXX|NNN))|^[*_]*+(?:\[[^\]]*+\]|<[^>]*+>|\{[^}]*+\}+|\([^)]*+\))[*_.]*$|^([*_])[^*_]+\1$"
)
_TASK_OR_LINK = re.compile(rf"[*_]*+\[(?:[ xX]\]|[^\]]*+\]\((?:#|[^()]*{EXTENSION}))")


class Line(NamedTuple):
    bullet: bool
    place: str  # in a numbered list
    id: str
    date: str
    text: str  # what follows those
    label: str  # if the text is `Label: value`
    value: str
    is_decision: bool  # whether the label is "Decision"

    @property
    def is_marked(self) -> bool:
        """Whether it could begin a record wherever it stands."""
        return bool(self.id or self.date or self.is_decision)


def parsed_line(line: str, vocabulary: Vocabulary) -> Line:
    text = line.strip()
    bullet = BULLET.match(text)
    text = text[bullet.end() :] if bullet else text
    # A line that is struck out as a whole keeps its date and its id.
    strike = "~~" if text.startswith("~~") else ""
    text = text.removeprefix(strike)
    marks = {_ID: "", vocabulary.date: ""}
    for _ in marks:
        bare = text.lstrip("*_`[( ")
        found = vocabulary.date.match(bare) or _ID.match(bare)
        is_in_brackets = text.lstrip("*_` ")[:1] in "[("
        after = found and (_IN_BRACKETS if is_in_brackets else _AFTER_MARK).match(bare, found.end())
        if not (found and after) or marks[found.re]:
            break
        rest = bare[after.end() :]
        # A wrapped line of prose may begin with a date or an id too, but does not set it off.
        opens_a_sentence = found.re is _ID and rest[:1].islower()
        if not after[0].strip(" .") and (opens_a_sentence or not bullet):
            break
        marks[found.re], text = found[0], rest
    text = strike + text
    label, value = labelled(text)
    id, date = marks.values()
    place = (bullet and bullet[1]) or ""
    return Line(bool(bullet), place, id, date, text, label, value, vocabulary.is_a(label, "verdict"))


def headline(lead: str) -> str:
    """Return the start of a text, in Markdown, as its title: a bold or struck opening, or else the first sentence."""
    # Quotation marks around it all go, and so does an opening remark such as "(Ann):".
    lead = re.sub(r'^"(.*)"$|^\([^()]{,60}\)[-–—*: ]+(?=.)', r"\1", lead[:1000].strip())
    if struck := re.match(r"~~([^~]+)~~(?=\W*$|\W+[A-Za-z]+ by )", lead):
        return f"~~{headline(struck[1])}~~"
    bold = re.match(r"(?:\*\*)?([^*]{12,}[^*:])\*\*(?= [^a-z(]|$)", lead)
    # In "2024-03-11 · ann · Buy a van · it is cheap", the short fields come first.
    fields = re.split(r" [·|] (?![^(]*\))", bold[1] if bold else lead)
    text = next((one for one in fields if key_of(one).count(" ") > 1), fields[0])
    title = clip(_SENTENCE_END.split(text)[0].replace("**", ""), _TITLE_CHARS).strip(" :")
    return f"{title}`" if title.count("`") % 2 else title


def is_placeholder(title: str, texts: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Tell whether a row or an item with these texts is a template's blank, an example, a task or only a link."""
    if not re.search(r"\w", title) or vocabulary.is_a(title, "nothing", "record", "blank", "upkeep"):
        return True
    is_example = vocabulary.is_a(re.split(r"[:)]", title)[0], "example")
    return is_example or any(_PLACEHOLDER.search(text[:200]) or _TASK_OR_LINK.match(text[:500]) for text in texts)
