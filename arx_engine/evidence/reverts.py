"""Reverts: what was tried and undone, and why."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arx_engine.code.roles import is_lock_file, is_prose
from arx_engine.evidence.messages import Message, few_paths, is_bump, plain_subject
from arx_engine.evidence.suggestion import Suggestion, as_title, make_key, quotation
from arx_engine.evidence.wording import BECAUSE, any_of, bare_words, has, sentences
from arx_engine.git.history import Commit
from arx_engine.git.objects import local_blobs
from arx_engine.storage import disk
from arx_engine.text.encoding import skimmed
from arx_engine.text.words import STOP_WORDS

_TRIED = "Tried and undone: "
_SCOPE = r"(?:\([^)]{0,40}\))?"
_REVERT = rf"(?i)(?:\[[^\]]{{1,40}}\] *|\w{{1,12}}{_SCOPE}: )?revert(?:s|ed)?{_SCOPE}!?:? +(?!to\b|back\b)(.+)"
_REFERENCE = r"(?:(?:commits?|PR|pull request) )?[(`]*(?:\b[0-9a-f]{7,64}\b|[\w./-]*+#\d+|https?://\S+[^\s.,])[`)]*"
_NAMES_A_COMMIT = rf"\b(?:this (?:PR |commit |change )?)?reverts?:?(?:[\s,/&*]+(?:and )?{_REFERENCE})+[.,]?"
_FROM_GERRIT = r"reason for revert:|<insert[^>]*>|original change's description:|^>.*"
_ONLY_NAMES_IT = rf"(?im){_NAMES_A_COMMIT}|\breversing\s+changes made to \w+\.?|^\W*revert \".*|{_FROM_GERRIT}"
_TOOLING = r"^\.|(?:^|[/_.-])(?:tests?|testing|spec|snap)(?:[/_.-]|$)"
_MEANT_TO_RETURN = any_of(
    """temporar*, for now, for the moment, for the time being, until, re-?land*, re-?appl*, re-?introduc*, re-?open*,
    re-?ship*, re-?submit*, revisit*, try again, come back, bring it back, follow.?up, accident*, by mistake,
    wrong branch, next release, future release, major release, breaking release, no longer needed,
    no longer necessary"""
)
_WAS_NO_ATTEMPT = any_of(
    "temporar*, workaround, unintended, unwanted, accidental*, wip, merge pull request, merge branch, debug*"
)
_WENT_WRONG = any_of(
    """break*, broke*, caus*, regress*, slow*, crash*, fail*, leak*, deadlock*, hangs?, flak*, unreliab*, incompatib*,
    corrupt*, stale, wrong*, incorrect*, unsound, unsafe, too, lost, loses, doubled, timeouts?, cannot, can't, doesn't,
    does not, didn't, did not, turns out"""
)
_LANDS_AGAIN = any_of("re-?land*, re-?appl*, re-?introduc*, re-?add*, re-?enabl*, redo, restore*, take 2, again")
_SAYS_NOTHING = STOP_WORDS | set(
    "address cause change changes commit fix fixes issue pr restore revert reverts see".split()
)
_MOST_FILES = 40
_MOST_LINES = 50
_LARGEST_FILE_BYTES = 1 << 20
_SHORTEST_LINE = 12


def reverted_subject(first_line: str) -> str | None:
    """Return the subject of what a commit reverts. A revert of a revert lands something, and a bump decides nothing."""
    found = re.fullmatch(_REVERT, first_line[:300].strip())
    if not found:
        return None
    quoted = re.match(r"[\"“'](.+)[\"”']", found[1])
    undone = quoted[1] if quoted else found[1]
    subject = plain_subject(undone)
    return None if re.match(_REVERT, undone) or is_bump(subject) else subject


def revert_of(commit: Commit) -> Suggestion | None:
    """Make a suggestion of a revert. Its `reason` is empty if the commit gives none that would last."""
    message = Message(commit.message)
    if not (reverted_subject(commit.message.partition("\n")[0]) and (subject := reverted_subject(message.first_line))):
        return None
    paths = [change.path for change in commit.changes]
    if has(_WAS_NO_ATTEMPT, subject) or (paths and all(is_lock_file(path) or is_prose(path) for path in paths)):
        return None
    own_words = {paragraph: re.sub(_ONLY_NAMES_IT, "", paragraph) for paragraph in message.paragraphs}
    if after_the_subject := re.search(r'["”] *[-:,]? *((?:because|since|as|due to|it) [^"”]+)$', message.first_line):
        own_words = {message.first_line: plain_subject(after_the_subject[1])} | own_words
    own_words = {paragraph: words for paragraph, words in own_words.items() if _says_something(words)}
    said = [one.lstrip(" .,:;—–-") for words in own_words.values() for one in sentences(words) if _says_something(one)]
    causes = [sentence for sentence in said if has(_WENT_WRONG, sentence) or has(BECAUSE, sentence)]
    is_named = _says_something(subject, 1) and not re.match(_REFERENCE, subject)
    lasts = said and is_named and not has(_MEANT_TO_RETURN, " ".join(said))
    # "Revert the old hint" may be any small fix, and `revert:` the name of a command.
    is_whole = has(r"revert\w*:? ['\"“].*['\"”]", message.first_line) or has(_NAMES_A_COMMIT, message.body)
    if not (is_whole or (causes and has(r"^revert (?!.* to )", message.first_line))):
        return None
    is_about_tooling = bool(paths) and all(re.search(_TOOLING, path) for path in paths)
    weight = 42 + 14 * bool(causes) - 10 * (not is_whole) - 12 * is_about_tooling
    return Suggestion(
        make_key("revert", subject),
        _TRIED + as_title(subject),
        quotation(own_words),
        commit.id,
        weight,
        few_paths(commit),
        lead=_TRIED,
        reason=as_title((causes or said)[0]) if lasts else "",
    )


def _says_something(text: str, fewest: int = 2) -> bool:
    # In Chinese and Japanese, a few characters are taken for a word.
    words = re.findall(r"[\u3000-\u9fff]{2}|[^\W\d_]{2,}", re.sub(_REFERENCE, "", text).lower())
    return sum(word not in _SAYS_NOTHING for word in words) >= fewest


def is_named_again(revert: Suggestion, first_line: str, later: Iterable[str]) -> bool:
    """Tell whether one of the subjects that came after a revert's `first_line` lands the same thing."""
    words = bare_words(revert.point)
    longest = max(words.split(), key=len, default="")
    numbers = re.findall(r"#\d+\b", first_line)
    for line in later:
        if longest in line.lower() and f" {words} " in f" {bare_words(line)} " and not reverted_subject(line):
            return True
        if any(number in line for number in numbers) and (has(_LANDS_AGAIN, line) or re.match(_REVERT, line)):
            return True
    return False


def removed_lines(root: Path, commit: Commit) -> dict[str, list[str]]:
    """Return some telling lines that a commit took out of each file."""
    changes = [change for change in commit.changes if change.status in "MD" and not is_lock_file(change.path)]
    changes = changes[:_MOST_FILES]
    ids = [id for change in changes for id in (change.old_blob, change.blob) if id.strip("0")]
    texts = dict(zip(ids, map(_lines, local_blobs(root, ids)), strict=True))
    return {one.path: sorted(texts[one.old_blob] - texts.get(one.blob, set()))[:_MOST_LINES] for one in changes}


def are_back(root: Path, removed: Mapping[str, Sequence[str]]) -> bool:
    """Tell whether half of the lines that a revert took out are in the work tree again."""
    back = 0
    for path, lines in removed.items():
        with suppress(OSError):
            back += len(_lines(disk.read_file(root / path, _LARGEST_FILE_BYTES)[0]).intersection(lines))
    return back > 0 and back * 2 >= sum(map(len, removed.values()))


def _lines(data: bytes) -> set[str]:
    lines = skimmed(data[:_LARGEST_FILE_BYTES]).split("\n")
    return {line[:200] for line in map(str.strip, lines) if len(line) >= _SHORTEST_LINE}
