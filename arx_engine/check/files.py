"""Checking the files of a change: reading them, following moves, and keeping the findings on added lines."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from arx_engine.check.citations import CitationChecker
from arx_engine.check.findings import FORBIDDEN, Finding
from arx_engine.check.lines import FileText, RuleChecker, exemption_test, on_added_lines
from arx_engine.check.texts import Lines, as_written, is_binary, is_in_a_journal, lines_of, text_bytes
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.objects import Blob, contents
from arx_engine.git.work_tree import absent_submodules
from arx_engine.problem import UNREADABLE
from arx_engine.rules import rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import counted, one_line
from arx_engine.text.encoding import decode, skimmed
from arx_engine.text.globs import Patterns

_FILES_A_REQUEST = 1000
_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 50


class FileChecker:
    def __init__(self, snapshot: Snapshot, deleted: Sequence[ChangedFile]) -> None:
        """`deleted` are the files from which a new one may have been moved."""
        self._rules = RuleChecker(snapshot)
        self._citations = CitationChecker(snapshot)
        self._is_exempt = exemption_test(snapshot)
        self._deleted = {file.path: file.old for file in deleted if file.old and not is_in_a_journal(file.path)}
        self.findings: list[Finding] = []
        self.notes: list[str] = []

    def check(self, files: Sequence[ChangedFile]) -> None:
        """Add to `findings` and `notes`. An old text is fetched only if the new one has a finding, which few have."""
        if not (self._rules.rules or self._citations.inactive):
            return
        suspects: dict[ChangedFile, tuple[str, list[Finding]]] = {}
        for file, data in self._read([file for file in files if not self._is_exempt(file.path)]):
            if self._is_plainly_clean(file.path, data):
                continue
            text = _text(file.path, data)
            found = self._on_all_lines(file.path, text)
            if found and (file.old or self._deleted):
                suspects[file] = text, found
            else:
                self.findings += found
        self._keep_added(suspects)

    def _read(self, files: Sequence[ChangedFile]) -> Iterator[tuple[ChangedFile, bytes]]:
        for start in range(0, len(files), _FILES_A_REQUEST):
            batch = files[start : start + _FILES_A_REQUEST]
            staged = contents(file.new for file in batch if isinstance(file.new, Blob))
            for file in batch:
                if isinstance(file.new, Blob):
                    yield file, staged[file.new]
                elif file.new:
                    try:
                        yield file, text_bytes(file.new)
                    except OSError as error:
                        self._report_unreadable(file.path, disk.cause(error))

    def _report_unreadable(self, path: str, cause: str) -> None:
        if applying := self._rules.by_file.applying(path):
            message = f"a rule applies to this file, but it was not checked: {cause}"
            self.findings.append(Finding("error", UNREADABLE, applying[0].entry.id, message, path))
        else:
            self.notes.append(f"{one_line(path)} was not checked: {cause}.")

    def _is_plainly_clean(self, path: str, data: bytes) -> bool:
        """Search before decoding, which takes many times as long. Nearly every file holds nothing."""
        rough = skimmed(data)
        return "\ufffd" not in rough and not self._on_all_lines(path, as_written(path, rough))

    def _on_all_lines(self, path: str, text: str) -> list[Finding]:
        file = FileText(text, path)
        return self._rules.findings(file) + self._citations.findings(file)

    def _keep_added(self, suspects: Mapping[ChangedFile, tuple[str, list[Finding]]]) -> None:
        """Compare each file's text with its old one, or that of the file that it was moved from."""
        # `git mv` stages the file that it makes.
        staged_first = sorted(suspects, key=lambda file: file.untracked)
        created = {file.path: lines_of(suspects[file][0]) for file in staged_first if not file.old}
        deleted = self._deleted if created else {}
        old_blobs = {file.path: file.old for file in suspects if file.old} | deleted
        old_data = contents(old_blobs.values())
        old_texts = {path: _text(path, old_data[blob]) for path, blob in old_blobs.items()}
        moved = moves({path: lines_of(old_texts[path]) for path in deleted}, created)
        for file, (text, found) in suspects.items():
            old_path = moved.get(file.path, file.path)
            new = on_added_lines(found, old_texts.get(old_path, ""), text)
            self.findings += new
            if old_path != file.path:
                self._note_move(old_path, file.path, text, set(found).difference(new))

    def _note_move(self, old_path: str, path: str, text: str, on_old_lines: set[Finding]) -> None:
        """Warn of old lines that a move has brought under a rule."""
        known = {(one.line, one.id) for one in self._rules.findings(FileText(text, old_path))}
        lines = {one.line for one in on_old_lines if one.kind == FORBIDDEN and (one.line, one.id) not in known}
        if lines:
            self.notes.append(
                f"{one_line(path)} was moved from {one_line(old_path)}, and has {counted(len(lines), 'old line')}"
                " that a rule forbids there; `arx check --all` lists them."
            )


def _text(path: str, data: bytes) -> str:
    return "" if is_binary(data) else as_written(path, decode(data))


def unchecked_submodules(snapshot: Snapshot, changed: Sequence[ChangedFile] | None) -> Iterator[Finding]:
    """Report the submodules that a rule names but that are not checked out: the changed ones, or else all.

    A rule for every file names none.
    """
    if not os.path.lexists(snapshot.root / ".gitmodules"):
        return
    if changed is not None and all(file.new for file in changed):
        return
    message = "a rule applies to this submodule, but it is not checked out (git submodule update --init)"
    for folder in absent_submodules(snapshot.root):
        if changed is None or any(file.path == folder for file in changed):
            for rule in rules(snapshot):
                paths = rule.entry.paths
                if Patterns(paths).govern(folder) or any(map(Patterns([folder]).govern, paths)):
                    yield Finding("error", UNREADABLE, rule.entry.id, message, folder)


def moves(deleted: Mapping[str, Lines], created: Mapping[str, Lines]) -> dict[str, str]:
    """Return the deleted file that each created one was moved from. As in git, they must be half alike.

    Git itself sees no move to a file that is still untracked. Of equally likely files, the first in `created` moved.
    """
    old_lines = {path: _distinct_lines(lines) for path, lines in deleted.items()}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for path, held in old_lines.items():
        for line in held:
            holders[line].append(path)
    pairs = []
    for rank, (path, lines) in enumerate(created.items()):
        held = _distinct_lines(lines)
        for old_path in _candidates(held, holders):
            likeness = len(held & old_lines[old_path]) / max(len(held), len(old_lines[old_path]))
            if likeness >= _LEAST_LIKENESS:
                renamed = posixpath.basename(path) != posixpath.basename(old_path)
                pairs.append((-likeness, renamed, rank, path, old_path))
    found: dict[str, str] = {}
    for *_, path, old_path in sorted(pairs):
        if path not in found and old_path in old_lines:
            del old_lines[old_path]
            found[path] = old_path
    return found


def _distinct_lines(lines: Lines) -> set[str]:
    return {line.strip() for line in lines} - {""}


def _candidates(held: Collection[str], holders: Mapping[str, list[str]]) -> set[str]:
    """Return the files that share the rarest lines, so that moving a large folder does not compare every pair."""
    found: set[str] = set()
    for line in sorted((line for line in held if line in holders), key=lambda line: (len(holders[line]), line)):
        if found and len(found) + len(holders[line]) > _MOST_COMPARED:
            break
        found.update(holders[line])
    return found
