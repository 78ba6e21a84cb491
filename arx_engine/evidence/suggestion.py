"""A suggestion: an entry that the repository gives evidence for, which is not in the journal until it is accepted."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from arx_engine.evidence.wording import bare_words, sentences
from arx_engine.fields import SUGGESTION_KINDS
from arx_engine.text.clean import clip

TITLE_CHARS = 160
_QUOTED_CHARS = 700


class Suggestion(NamedTuple):
    """All plain values, so that it can be kept as JSON."""

    key: str
    title: str
    body: str
    source: str
    """The commit, the file or the folder that is its evidence. For paths, the id of the entry that lacks them."""
    weight: float
    """How likely it is to be worth accepting, from 0 to 100."""
    paths: Sequence[str] = ()
    rules: Sequence[str] = ()
    line: int = 0
    """Where it stands in a file."""
    lead: str = ""
    """How its title begins, before the point itself."""
    reason: str = ""
    """Why it was undone, in one line. A revert without one is noted by a check, but not suggested."""
    packages: Sequence[str] = ()
    """The dependency that went, and any that took its place."""
    entries: int = 1
    """How many it stands for."""
    for_assistants: bool = False
    """Whether it takes a reader to tell if this is a decision at all."""

    @property
    def kind(self) -> str:
        return self.key.partition("-")[0]

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source

    @property
    def short_place(self) -> str:
        return f"commit {self.source[:7]}" if is_commit(self.source) else self.place

    @property
    def point(self) -> str:
        """What was decided, or what was tried."""
        return self.title.removeprefix(self.lead)

    @property
    def gist(self) -> str:
        """What its body quotes beyond its title, on one line."""
        quoted = (" ".join(re.findall(r"(?m)^> (.*)", paragraph)) for paragraph in self.body.split("\n>\n"))
        title = bare_words(self.title)
        said = (sentence for paragraph in quoted for sentence in sentences(paragraph))
        new = (sentence for sentence in said if bare_words(sentence) not in title)
        return " ".join(sentence + "." * sentence[-1].isalnum() for sentence in new)

    @property
    def is_plain(self) -> bool:
        """Whether it can be put to a person as it stands."""
        return not self.for_assistants and (self.kind != "revert" or bool(self.reason))

    def to_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "kind": self.kind,
            "title": self.title,
            "body": self.body,
            "paths": list(self.paths),
            "rules": list(self.rules),
            "source": self.place,
        }


def make_key(kind: str, *identity: str) -> str:
    """Name a suggestion by what it says, and never by a commit or a line, which differ between clones."""
    return f"{kind}-{sha256(bare_words(' '.join(identity)).encode(errors='replace')).hexdigest()[:8]}"


def is_key(text: str) -> bool:
    return re.fullmatch(rf"(?:{'|'.join(SUGGESTION_KINDS)})-[0-9a-f]{{8}}", text) is not None


def is_commit(text: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{40,64}", text) is not None


def as_title(sentence: str) -> str:
    """Make a title of a sentence, or of its first clauses if it is long. A name in code keeps its case."""
    title = " ".join(sentence.split())
    if len(title) > TITLE_CHARS and (clause := re.match(rf"(.{{30,{TITLE_CHARS}}}?)(?: [—–]|;) ", title)):
        title = clause[1] if clause[1].count("(") == clause[1].count(")") else title
    title = clip(title.rstrip(".:;, "), TITLE_CHARS)
    return title[0].upper() + title[1:] if re.match(r"[a-z']+(?:[ :]|$)", title) else title


def quotation(paragraphs: Iterable[str]) -> str:
    """Quote the first of some paragraphs, as far as they make a short body."""
    chosen: list[str] = []
    for paragraph in paragraphs:
        if chosen and sum(map(len, [*chosen, paragraph])) > _QUOTED_CHARS * 2:
            break
        chosen.append(paragraph if len(paragraph) <= _QUOTED_CHARS else clip(paragraph, _QUOTED_CHARS))
    return "\n>\n".join("\n".join(f"> {line}".rstrip() for line in text.split("\n")) for text in chosen)
