"""A commit's message, and the decisions that it states in trailers or in so many words."""

import re
from collections.abc import Iterator
from itertools import takewhile

from arx_engine.code.roles import is_lock_file
from arx_engine.evidence.suggestion import Suggestion, as_title, make_key, quotation
from arx_engine.evidence.wording import BECAUSE, any_of, has, sentences
from arx_engine.git.commands import readable
from arx_engine.git.history import Commit
from arx_engine.record import lazy
from arx_engine.secrets import without_secrets
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.text.clean import printable

_READ_CHARS = 20_000
# Paths guessed from a commit are mostly right up to this many files, and mostly wrong at twice as many.
_MOST_PATHS = 5

_BOT = any_of("bot, dependabot, renovate, greenkeeper*, github.actions, pre-commit.ci")
_LABEL = r"^(?:\[[^\]]{1,40}\]:? *|[\w./-]{1,25}(?:\([^)]{0,40}\))?!?: +)+"
_NUMBERS = r"(?: *\((?:[\w./-]*#|!)\d+\))+\W*$"
_BUMP = (
    "^"
    + any_of(r"bump*, upgrade*, downgrade*, pin, unpin, release, prepare release, version packages")
    + r"|^v?\d+\.\d|^(?:updat|us)\w+ .{0,80}(?:\bv?\d+\.\d|\bv\d|\bdep(?:s|endenc\w+)\b|\block ?file)"
)
_NOT_PROSE = r"(?ms)<!--.*?(?:-->|\Z)|^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)|<details.*?(?:</details>|\Z)"
_CHECKLIST = r"(?m)^[ \t]*+[-*] \[.\].*(?:\n.+)*+"
_AFTER_THE_REASONS = r"(?im)^(?:#+ *|\*\*)" + any_of("test, tests, testing, checklist, validation, verification")
_BOILERPLATE = r"""(?ix) \s*+ (?:
    \#{1,6}\s | [-=*_]{3,}\s*$ | \| | !\[ | <                                   # a template
  | \W*(?:generated|made)\swith\b | \(cherry.picked | /?cc\b                    # a signature
  | [\w-]+-(?:by|id|on|to|url|session): | (?:refs?|see|issues?|prs?|ticket):    # a trailer
  | (?:[-*]\s)? (?:(?:fix|close|resolve|ref|see|part\sof|related(?:\sto)?)\w*:?\s*)?
    (?:(?:[\w./-]*+\#\d+|https?://\S++)[\s,.]*+)+$                              # a pointer to elsewhere
)"""
_TRAILER = r"""(?mx)
    ^ (?=[A-Z]) (?i:(decision|decided|ruled[- ]out|rejected)): [ \t]+  # A wrapped line of prose has no capital.
    ( \S.* (?:\n(?![\w-]+:[ ]|[ \t]*[-*][ ]) [ \t]*\S.*)* )
"""
# As in "Decision: approved" and "Rejected: 0".
_ONLY_A_VERDICT = r"^\W*" + any_of(r"n/a, none, no, yes, tbd, \d+, approve*, accept*, reject*, merge*") + r"\W*$"
_CHOICE = any_of("instead of, rather than, in favou?r of, decided, chose, opted, settled on, went with")


class Message:
    """What one commit says, without any credentials."""

    def __init__(self, text: str) -> None:
        self._raw = text

    @lazy
    def text(self) -> str:
        start = readable(self._raw[: _READ_CHARS * 2])
        text = printable(without_secrets(start)[:_READ_CHARS].replace("\r", "")).strip()
        # What a host wrote above a pull request's title.
        return re.sub(r"\AMerge (?:pull request|branch) .*\n\n", "", text)

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2]

    @lazy
    def subject(self) -> str:
        return plain_subject(self.first_line)

    @lazy
    def paragraphs(self) -> list[str]:
        """What its author wrote below the subject, without trailers, code, or what is left of a template."""
        body = re.split(_AFTER_THE_REASONS, re.sub(_CHECKLIST, "", re.sub(_NOT_PROSE, "", self.body)))[0]
        kept = "\n".join("" if re.match(_BOILERPLATE, line) else line.rstrip() for line in body.split("\n"))
        # A squashed branch lists the subject of each of its commits.
        return [part for part in re.split(r"\n{2,}", kept.strip()) if part and not re.fullmatch(r"\* .*", part)]


def plain_subject(line: str) -> str:
    """Return a subject without the label before it, such as "fix(ui):", and the pull request's number after it."""
    return re.sub(_NUMBERS, "", re.sub(_LABEL, "", line[:300].strip()))


def is_by_a_bot(commit: Commit) -> bool:
    return has(_BOT, commit.author)


def is_bump(subject: str) -> bool:
    return has(_BUMP, subject)


def few_paths(commit: Commit) -> list[str]:
    """Return the files of a commit that touches so few that it is about them."""
    paths = [
        change.path for change in commit.changes if not (is_in_a_journal(change.path) or is_lock_file(change.path))
    ]
    return paths if len(paths) <= _MOST_PATHS else []


def stated_decisions(commit: Commit) -> Iterator[Suggestion]:
    """Yield what a commit's trailers state; without any, the commit itself if it seems to give a choice and why."""
    message = Message(commit.message)
    body = commit.message[:_READ_CHARS].partition("\n")[2]
    if re.search(_TRAILER, body):
        yield from _trailers(commit, message)
    elif has(BECAUSE, body) and has(_CHOICE, commit.message[:_READ_CHARS]) and not is_bump(message.subject):
        reasons = [paragraph for paragraph in message.paragraphs if has(_CHOICE, paragraph) or has(BECAUSE, paragraph)]
        said = "\n".join([message.subject, *reasons])
        if reasons and has(_CHOICE, said) and has(BECAUSE, said):
            key, title = make_key("commit", message.subject), as_title(message.subject)
            weight = 55 if has(_CHOICE, title) else 45
            yield Suggestion(key, title, quotation(reasons), commit.id, weight, few_paths(commit), for_assistants=True)


def _trailers(commit: Commit, message: Message) -> Iterator[Suggestion]:
    """Make a suggestion of each decision. What was ruled out is among its reasons, or else a decision by itself."""
    trailers = [found for found in re.finditer(_TRAILER, message.body) if not has(_ONLY_A_VERDICT, found[2])]
    decisions = [found for found in trailers if found[1].lower().startswith("d")]
    ruled_out = [found[0] for found in trailers if found not in decisions] if decisions else []
    context = list(takewhile(lambda paragraph: not re.search(_TRAILER, paragraph), message.paragraphs))[:1]
    for found in decisions or trailers:
        point = re.split(r" \| |,? because | [-–—]+ ", sentences(found[2])[0])[0]
        title = as_title(point if decisions else f"Ruled out: {point}")
        body = quotation([*context, "\n".join([found[0], *ruled_out])])
        yield Suggestion(make_key("commit", title), title, body, commit.id, 85 if decisions else 75, few_paths(commit))
