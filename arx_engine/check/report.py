"""The report of a check: collecting it from the files and the journal, and each form in which it is printed."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from arx_engine.check.changes import Changes, Comparison, as_markdown
from arx_engine.check.entries import drift_findings, entry_findings, unread_rules
from arx_engine.check.files import FileChecker, unchecked_submodules
from arx_engine.check.findings import Finding
from arx_engine.check.texts import is_in_a_journal
from arx_engine.entry import Entry, newest_first
from arx_engine.errors import InvalidInputError
from arx_engine.git.diffs import ChangedFile, Diff
from arx_engine.rules import governed, patterns
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder
from arx_engine.text.clean import clip, counted, one_line, present, printable
from arx_engine.text.globs import Patterns
from arx_engine.text.markdown import code, in_comment
from arx_engine.text.secrets import without_secrets

_NAMED_FILES = 5
# GitHub refuses a comment of over 65,536 characters, and a comment has three such parts.
_COMMENT_PART_CHARS = 20_000
# GitHub shows no more than this of each level for a step. The rest are only in its log.
_ANNOTATIONS = 10


class Governing(NamedTuple):
    entry: Entry
    files: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return self.entry.brief() | {"files": list(self.files)}


class Check(NamedTuple):
    findings: tuple[Finding, ...]
    """Errors first, then by place."""
    governing: tuple[Governing, ...]
    file_count: int
    notes: tuple[str, ...]
    """What could not be checked, a sentence each."""
    changes: Changes | None
    """None where nothing was compared."""
    prefix: str
    """The project's folder, from the top of its repository."""

    def failed(self, strict: bool = False) -> bool:
        return any(strict or finding.severity == "error" for finding in self.findings)

    @property
    def verdict(self) -> str:
        errors = sum(finding.severity == "error" for finding in self.findings)
        found = f"{counted(errors, 'error')}, {counted(len(self.findings) - errors, 'warning')}"
        return f"Checked {counted(self.file_count, 'file')}: {found if self.findings else 'no findings'}."

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "governing": [governing.to_json() for governing in self.governing],
        }

    def to_text(self) -> str:
        governing = [
            f"{one_line(f'{entry.id} ({entry.type}) - {entry.title}')}\n  governs {_first_few(files, one_line)}"
            for entry, files in self.governing
        ]
        parts = ["\n".join(governing), "\n".join(map(str, self.findings)), self.verdict]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        """Write a whole pull request comment."""
        findings = [
            f"- {one.severity.capitalize()} in {code(one.place)}: {in_comment(one.message)} ({one.kind})"
            for one in self.findings
        ]
        governing = [f"- {as_markdown(entry)}\n  - {_first_few(files, code)}" for entry, files in self.governing]
        parts = ["## arx check", self.verdict, *map(in_comment, self.notes)]
        if findings:
            parts += ["### Findings", _cut_to_fit(findings)]
        if governing:
            parts += ["### Entries that govern these files", _cut_to_fit(governing)]
        if self.changes:
            parts.append(_cut_to_fit(self.changes.to_markdown().splitlines()))
        return "\n\n".join(parts) + "\n"

    def to_github(self) -> str:
        """Write workflow commands, which GitHub Actions shows beside the lines of a pull request."""
        levels: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
        for one in self.findings:
            levels[one.severity].append(self._command(one.severity, one.path, one.line, one.kind, one.message))
        for entry, files in self.governing:
            message = f"{entry.title} ({entry.id}) governs {_first_few(files, one_line)}"
            levels["notice"].append(self._command("notice", files[0], None, "governing entry", message))
        for level, commands in levels.items():
            if len(commands) > _ANNOTATIONS:
                shown = _ANNOTATIONS - 1
                message = f"{len(commands) - shown:,} more {level}s than GitHub shows are in the log of this step."
                commands.insert(shown, self._command(level, None, None, f"more {level}s", message))
        return "\n".join([*chain(*levels.values()), self.verdict]) + "\n"

    def _command(self, level: str, path: str | None, line: int | None, title: str, message: str) -> str:
        properties = present(file=path and self.prefix + path, line=line, title=f"arx: {title}")
        values = {key: _percent_escaped(printable(str(value)), "%:,") for key, value in properties.items()}
        listed = ",".join(f"{key}={value}" for key, value in values.items())
        return f"::{level} {listed}::{_percent_escaped(one_line(message), '%')}"


def report(snapshot: Snapshot, folder: Folder, diff: Diff, within: Sequence[str]) -> Check:
    """Run every check on a diff, or on that part of it which lies `within` some paths."""
    whole = diff.base is None
    files = _chosen(snapshot, diff.files, within)
    comparison = Comparison(snapshot, diff.old_journal, diff.new_journal)
    after = comparison.after
    changes = comparison.changes(diff.base or "HEAD")

    checker = FileChecker(after, deleted=[file for file in diff.files if not file.new])
    checker.check(files)
    findings = checker.findings
    findings += unread_rules(after, folder)
    findings += unchecked_submodules(after, None if whole else files)
    in_journal = chain(
        entry_findings(comparison, changes, whole=whole), drift_findings(comparison, diff.files, whole=whole)
    )
    asked = Patterns(within)
    findings += (one for one in in_journal if not within or asked.govern(one.path or ""))
    findings.sort(key=lambda one: (one.severity != "error", one.path or "", one.line or 0))

    notes = checker.notes
    if not folder.path.is_dir():
        notes.append(f"{folder.root} has no journal, so there is nothing to check against.")
    elif diff.new_journal:
        outside = "not staged" if diff.base == "HEAD" else f"not in {diff.base}"
        notes.append(f"The journal has changes that are {outside}; they were left out.")
    return Check(
        findings=tuple(findings),
        governing=_governing(after, (file.path for file in files)),
        file_count=len(files),
        notes=tuple(notes),
        changes=None if whole else changes,
        prefix=diff.prefix,
    )


def _chosen(snapshot: Snapshot, files: list[ChangedFile], within: Sequence[str]) -> list[ChangedFile]:
    """Keep the files that are outside any journal and, if paths were named, `within` those."""
    if within:
        asked = patterns(snapshot.root, within)
        files = [file for file in files if asked.govern(file.path)]
        matched = {pattern for file in files for pattern in asked.governing(file.path)}
        for path in within:
            if path not in matched and not os.path.lexists(snapshot.root / path) and set("*?[").isdisjoint(path):
                raise InvalidInputError(f"{clip(path, 200)} does not exist, and is no part of the change")
    return [file for file in files if not is_in_a_journal(file.path)]


def _governing(snapshot: Snapshot, files: Iterable[str]) -> tuple[Governing, ...]:
    """Return each entry in force that governs some of these files, newest first."""
    found: defaultdict[Entry, set[str]] = defaultdict(set)
    in_force = (entry for entry in snapshot.entries if entry.record.paths and entry.in_force)
    for entry, _, file in governed(snapshot.root, in_force, files):
        found[entry].add(file)
    # A check is printed where others read it, in a log or a comment.
    return tuple(
        Governing(entry.having(title=without_secrets(entry.title)), tuple(sorted(found[entry])))
        for entry in newest_first(found)
    )


def _percent_escaped(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in f"{special}\r\n"})


def _first_few(files: Sequence[str], shown: Callable[[str], str]) -> str:
    listed = ", ".join(map(shown, files[:_NAMED_FILES]))
    return f"{listed} and {len(files) - _NAMED_FILES:,} more" if len(files) > _NAMED_FILES else listed


def _cut_to_fit(items: Sequence[str]) -> str:
    room = _COMMENT_PART_CHARS
    for count, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            return "\n".join([*items[:count], "", f"And {len(items) - count:,} more; run `arx check` to see all."])
    return "\n".join(items)
