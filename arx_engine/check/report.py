"""What a check found, and each form that it is printed in."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from arx_engine.check.change_report import Changes, named
from arx_engine.entry import Entry
from arx_engine.text.clean import counted, one_line, present, printable
from arx_engine.text.markdown import code, in_comment

_NAMED_FILES = 5
# GitHub refuses a comment of over 65,536 characters, and a comment has three such parts.
_COMMENT_PART_CHARS = 20_000
# GitHub shows no more than this of each level for a step. The rest are only in its log.
_ANNOTATIONS = 10


class Finding(NamedTuple):
    severity: str
    """Either "error" or "warning"."""
    kind: str
    id: str | None
    """None only for a record that was added to an imported file, and has no entry yet."""
    message: str
    path: str | None = None
    """From the project's root, with `/`."""
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or self.id or ""

    def __str__(self) -> str:
        return one_line(f"{self.place}: {self.severity}: {self.message} [{self.kind}]")

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict())


class Governing(NamedTuple):
    entry: Entry
    files: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return self.entry.brief() | {"files": list(self.files)}


class Reminder(NamedTuple):
    """What an assistant should know of some files, and the entries that it was thereby told of."""

    text: str
    ids: tuple[str, ...]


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
            f"{one_line(f'{entry.id} ({entry.type}) - {entry.title}')}\n  governs {_some(files, one_line)}"
            for entry, files in self.governing
        ]
        parts = ["\n".join(governing), "\n".join(map(str, self.findings)), self.verdict]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        """A whole pull request comment."""
        findings = [
            f"- {one.severity.capitalize()} in {code(one.place)}: {in_comment(one.message)} ({one.kind})"
            for one in self.findings
        ]
        governing = [f"- {named(entry)}\n  - {_some(files, code)}" for entry, files in self.governing]
        parts = ["## arx check", self.verdict, *map(in_comment, self.notes)]
        if findings:
            parts += ["### Findings", _fitted(findings)]
        if governing:
            parts += ["### Entries that govern these files", _fitted(governing)]
        if self.changes:
            parts.append(_fitted(self.changes.to_markdown().splitlines()))
        return "\n\n".join(parts) + "\n"

    def to_github(self) -> str:
        """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""
        levels: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
        for one in self.findings:
            levels[one.severity].append(self._command(one.severity, one.path, one.line, one.kind, one.message))
        for entry, files in self.governing:
            message = f"{entry.title} ({entry.id}) governs {_some(files, one_line)}"
            levels["notice"].append(self._command("notice", files[0], None, "governing entry", message))
        for level, commands in levels.items():
            if len(commands) > _ANNOTATIONS:
                shown = _ANNOTATIONS - 1
                message = f"{len(commands) - shown:,} more {level}s than GitHub shows are in the log of this step."
                commands.insert(shown, self._command(level, None, None, f"more {level}s", message))
        return "\n".join([*chain(*levels.values()), self.verdict]) + "\n"

    def _command(self, level: str, path: str | None, line: int | None, title: str, message: str) -> str:
        properties = present(file=path and self.prefix + path, line=line, title=f"arx: {title}")
        listed = ",".join(
            f"{key}={_percent_escaped(printable(str(value)), '%:,')}" for key, value in properties.items()
        )
        return f"::{level} {listed}::{_percent_escaped(one_line(message), '%')}"


def _percent_escaped(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in f"{special}\r\n"})


def _some(files: Sequence[str], shown: Callable[[str], str]) -> str:
    listed = ", ".join(map(shown, files[:_NAMED_FILES]))
    return f"{listed} and {len(files) - _NAMED_FILES:,} more" if len(files) > _NAMED_FILES else listed


def _fitted(items: Sequence[str]) -> str:
    room = _COMMENT_PART_CHARS
    for count, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            return "\n".join([*items[:count], "", f"And {len(items) - count:,} more; run `arx check` to see all."])
    return "\n".join(items)
