"""Telling whether a user's prompt lays down a ruling. A hook loads this at every prompt, so it imports little."""

import re

from arx_engine.evidence.wording import any_of

_READ_CHARS = 20_000
_NOT_OWN_WORDS = r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)|^[ \t]*+>[^\n]*+|`[^`\n]*+`|\"[^\"\n]*+\"|“[^”\n]*+”"
# "They never use it" only describes.
_ORDER = rf"(?:^|[,:;—-] |{any_of('and, but, so, please, we, should, must, to')} )"
_NOT_YET = "".join(rf"(?<!\b{word} )" for word in "if when why until once what whether how".split())
_WE_HAVE = any_of("we, i, the team") + r"(?: have| has|'ve| had)?(?: \w+ly| now| just| all)? "
# By the name under which each is remembered: a word that it cannot do without, and its pattern.
_CUES = {
    "from now on": (" on", any_of("from now on, from here on")),
    "going forward": ("forward", r"^going forward\b|\bgoing forward\W*$"),
    "we decided": ("decided", rf"{_NOT_YET}{_WE_HAVE}decided\b"),
    "we agreed": ("agreed", rf"{_NOT_YET}{_WE_HAVE}agreed (?:to|on|that|not)\b"),
    "we settled on": ("settled", rf"{_NOT_YET}{_WE_HAVE}settled on\b"),
    "never use": ("ever", _ORDER + any_of("never, do not ever, don't ever") + " " + any_of("use, import, run, call")),
    "always use": ("always", _ORDER + any_of("always use, always prefer")),
    "our rule is": ("our ", r"\bour (?:new )?(?:rule|policy|convention|decision) is\b"),
}


def ruling_in(prompt: str) -> str | None:
    """Name the words by which a prompt states a ruling. The name is one of ours, so keeping it keeps no prompt.

    Code, quotations and questions state none.
    """
    text = prompt[:_READ_CHARS].lower().replace("’", "'")
    cues = {name: cue for name, (word, cue) in _CUES.items() if word in text}
    parts = re.split(r"(?<=[.!?])\s|\n", re.sub(_NOT_OWN_WORDS, "…", text)) if cues else []
    statements = [part.strip(" \t*-") for part in parts if not part.rstrip().endswith("?")]
    return next((name for name, cue in cues.items() if any(re.search(cue, one) for one in statements)), None)
