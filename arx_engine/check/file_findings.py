"""Reading the files of a change, and keeping the findings on their added lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arx_engine.check.added_lines import lines_of, moves
from arx_engine.check.governing import is_in_a_journal
from arx_engine.check.line_findings import FORBIDDEN, LineChecker, on_added_lines
from arx_engine.check.report import Finding
from arx_engine.check.texts import as_written, is_binary, text_bytes
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.objects import Blob, contents
from arx_engine.problem import UNREADABLE
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import counted, one_line
from arx_engine.text.encoding import decode, skimmed

_FILES_A_REQUEST = 1000


class FileChecker:
    """An old text is fetched only for a file whose new text has a finding, which few have."""

    def __init__(self, snapshot: Snapshot, gone: Sequence[ChangedFile]) -> None:
        """A new file may be one of `gone` that moved."""
        self._lines = LineChecker(snapshot, citations=True)
        self._gone = {file.path: file.old for file in gone if file.old and not is_in_a_journal(file.path)}
        self._failures: list[Finding] = []
        self.notes: list[str] = []

    def findings(self, files: Sequence[ChangedFile]) -> list[Finding]:
        if not self._lines.has_work:
            return []
        findings: list[Finding] = []
        suspects: dict[ChangedFile, tuple[str, list[Finding]]] = {}
        for file, data in self._contents([file for file in files if not self._lines.is_exempt(file.path)]):
            if self._is_plainly_clean(file.path, data):
                continue
            text = _text(file.path, data)
            found = self._lines.findings(file.path, text)
            if found and (file.old or self._gone):
                suspects[file] = text, found
            else:
                findings += found
        # `git mv` stages the file that it makes.
        staged_first = sorted(suspects, key=lambda file: file.untracked)
        come = {file.path: suspects[file][0] for file in staged_first if not file.old}
        old_blobs = {file.path: file.old for file in suspects if file.old} | (self._gone if come else {})
        old_data = contents(old_blobs.values())
        old_texts = {path: _text(path, old_data[blob]) for path, blob in old_blobs.items()}
        gone = {path: lines_of(old_texts[path]) for path in self._gone if come}
        moved = moves(gone, {path: lines_of(text) for path, text in come.items()})
        for file, (text, found) in suspects.items():
            old_path = moved.get(file.path, file.path)
            new = on_added_lines(found, old_texts.get(old_path, ""), text)
            findings += new
            if old_path != file.path:
                self._note_move(old_path, file.path, text, set(found).difference(new))
        return findings + self._failures

    def _is_plainly_clean(self, path: str, data: bytes) -> bool:
        """Search before decoding, which takes many times as long. Nearly every file holds nothing."""
        rough = skimmed(data)
        return "\ufffd" not in rough and not self._lines.findings(path, as_written(path, rough))

    def _contents(self, files: Sequence[ChangedFile]) -> Iterator[tuple[ChangedFile, bytes]]:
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
                        self._unread(file.path, disk.cause(error))

    def _unread(self, path: str, cause: str) -> None:
        if id := self._lines.rule_for(path):
            message = f"a rule applies to this file, but it was not checked: {cause}"
            self._failures.append(Finding("error", UNREADABLE, id, message, path))
        else:
            self.notes.append(f"{one_line(path)} was not checked: {cause}.")

    def _note_move(self, old_path: str, path: str, text: str, on_old_lines: set[Finding]) -> None:
        """A move adds no line, but it can bring old ones under a rule."""
        known = {(one.line, one.id) for one in self._lines.findings(old_path, text)}
        lines = {one.line for one in on_old_lines if one.kind == FORBIDDEN and (one.line, one.id) not in known}
        if lines:
            self.notes.append(
                f"{one_line(path)} was moved from {one_line(old_path)}, and has {counted(len(lines), 'old line')}"
                " that a rule forbids there; `arx check --all` lists them."
            )


def _text(path: str, data: bytes) -> str:
    return "" if is_binary(data) else as_written(path, decode(data))
