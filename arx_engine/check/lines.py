"""Finding the lines of a file that break a rule, and telling which of them a change added."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from arx_engine.check.findings import FORBIDDEN, Finding, named, quoted
from arx_engine.check.texts import Lines, as_written, is_in_a_journal, lines_of, path_inside, source_files
from arx_engine.entry import Entry
from arx_engine.rules import Rule, RulesByFile, rules
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import spellings
from arx_engine.text.clean import clip, folded
from arx_engine.text.gist import gist
from arx_engine.text.globs import comparable

_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_"
_WORDS_APART = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SLICE = 1 << 20
_FEW_TEXTS = 8
# Thai, Lao, Korean, Chinese and Japanese, in which one word may touch the next.
_UNSPACED = (range(0x0E00, 0x0F00), range(0x1100, 0x1200), range(0x2E80, 0x110000))


def check_edit(snapshot: Snapshot, path: str, old: str, new: str) -> list[Finding]:
    """Find the broken rules on the lines that `new` adds to `old`."""
    checker = RuleChecker(snapshot)
    inside = path_inside(snapshot.root, path)
    if not (inside and checker.rules):
        return []
    names = spellings(snapshot.root, inside)
    if exemption_test(snapshot)(names[-1]):
        return []
    file = FileText(as_written(path, new), *names)
    return on_added_lines(checker.findings(file), as_written(path, old), file.text)


def exemption_test(snapshot: Snapshot) -> Callable[[str], bool]:
    """Return a function that tells whether a file is never checked: it is part of a journal, or was imported."""
    sources = source_files(snapshot)
    return lambda path: is_in_a_journal(path) or comparable(path) in sources


class FileText:
    """A text to check, and the file that holds it. A file that is reached through a link has several names."""

    def __init__(self, text: str, *names: str) -> None:
        self.text = text
        self.folded = folded(text)
        self.names = names
        self.path = names[0]


class RuleChecker:
    """Matches the rules in force against lines, for `arx check` and for hooks alike."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.rules = rules(snapshot)
        self.by_file = RulesByFile(snapshot.root, self.rules)
        self._forbidding: defaultdict[str, list[tuple[Rule, str]]] = defaultdict(list)
        for rule in self.rules:
            for text in rule.texts:
                self._forbidding[folded(text)].append((rule, text))
        self._texts = TextFinder(self._forbidding)
        self._message = cache(_forbidden_message)

    def findings(self, file: FileText) -> list[Finding]:
        # Paths are matched only for a text that the file holds, and most files hold none.
        @cache
        def broken_by(found: str) -> list[tuple[Rule, str]]:
            return [(rule, text) for rule, text in self._forbidding[found] if self.by_file.applies(rule, *file.names)]

        places = self._texts.places(file.folded, wanted=broken_by)
        return once_a_line(
            Finding("error", FORBIDDEN, rule.entry.id, self._message(rule.entry, text), file.path, line)
            for line, found in by_line(file.folded, places)
            for rule, text in broken_by(found)
        )


def _forbidden_message(entry: Entry, text: str) -> str:
    reasons = gist(without_secrets(entry.body), 240)
    because = f", because {quoted(reasons, 240)}" if reasons else ""
    stop = "" if reasons.endswith((".", "!", "?", "。")) else "."
    id = clip(entry.id, 80)
    return (
        f"{quoted(text, 80)} is forbidden by {named(entry)}{because}{stop} Do without it;"
        f" or propose a change (arx propose MESSAGE --challenges {id});"
        f" or have a person override it here (arx add override MESSAGE --amends {id} --path PATH)"
    )


def by_line(content: str, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Turn offsets into line numbers."""
    line, counted_to = 1, 0
    for offset, text in sorted(places):
        line += content.count("\n", counted_to, offset)
        counted_to = offset
        yield line, text


def once_a_line(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the first finding of each entry on each line."""
    first: dict[tuple[int | None, str | None], Finding] = {}
    for finding in findings:
        first.setdefault((finding.line, finding.id), finding)
    return [first[key] for key in sorted(first)]


# Finding literal texts


class TextFinder:
    """Finds many literal texts, but not inside a longer word. They and the content must both be `folded`.

    Each text is filed under its rarest word, so a file costs one pass over its words however many there are.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        words = {text: _words(text) for text in texts if text.strip()}
        uses = Counter(word for listed in words.values() for word in listed)
        self._by_word: dict[bytes, list[str]] = {}
        self._always: list[str] = []
        for text, listed in words.items():
            if listed and len(words) > _FEW_TEXTS:
                rarest = min(listed, key=lambda word: (uses[word], -len(word)))
                self._by_word.setdefault(rarest, []).append(text)
            else:
                self._always.append(text)
        self._filed = frozenset(self._by_word)

    def places(self, content: str, wanted: Callable[[str], object] = bool) -> Iterator[tuple[int, str]]:
        """Yield each wanted text in `content` with its offset, once for each line."""
        for text in self._candidates(content):
            at = content.find(text)
            if at < 0 or not wanted(text):
                continue
            while at >= 0:
                end = at + len(text)
                if _joins(content, at) or _joins(content, end):
                    at = content.find(text, at + 1)
                else:
                    yield at, text
                    line_end = content.find("\n", end)
                    at = content.find(text, line_end + 1) if line_end >= 0 else -1

    def _candidates(self, content: str) -> list[str]:
        found: set[bytes] = set()
        start = 0
        while self._filed and start < len(content):
            end = content.find("\n", start + _SLICE) + 1 or len(content)
            found.update(self._filed.intersection(_words(content[start:end])))
            start = end
        return self._always + [text for word in found for text in self._by_word[word]]


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_WORDS_APART).split()


def _joins(content: str, at: int) -> bool:
    """Tell whether one word goes on across this offset."""
    return 0 < at < len(content) and _is_in_word(content[at - 1]) and _is_in_word(content[at])


def _is_in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    return unicodedata.category(character)[0] in "LMN" and not any(ord(character) in script for script in _UNSPACED)


# Which lines are new


def on_added_lines(findings: Sequence[Finding], old: str, new: str) -> list[Finding]:
    """Keep the findings on lines that `new` adds. Moving a line, or changing how it ends, adds none."""
    if not (findings and old):
        return list(findings)
    lines = _added(lines_of(old), lines_of(new), (finding.line or 1 for finding in findings))
    return [finding for finding in findings if finding.line in lines]


def _added(old: Lines, new: Lines, numbers: Iterable[int]) -> set[int]:
    """Return those of these line numbers of `new`, counted from 1, that `old` does not account for."""
    equal: defaultdict[str, list[int]] = defaultdict(list)
    for number in sorted(set(numbers)):
        equal[new[number - 1]].append(number)
    old_numbers = [number for number, line in enumerate(old, 1) if line in equal]
    had = Counter(old[number - 1] for number in old_numbers)
    old_neighbours = {pair for number in old_numbers for pair in _neighbours(old, number)}
    found = set()
    for line, same in equal.items():
        # Of equal lines, the new ones are those whose neighbours changed.
        same.sort(key=lambda number: -len(old_neighbours.intersection(_neighbours(new, number))))
        found.update(same[had[line] :])
    return found


def _neighbours(lines: Lines, number: int) -> list[tuple[str, ...]]:
    return list(pairwise(lines[max(0, number - 2) : number + 1]))
