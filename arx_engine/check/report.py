"""The result of `arx check`, in each of its forms."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from arx_engine.check.changes import Changes, as_markdown
from arx_engine.check.findings import Finding, first_few, quoted
from arx_engine.entry import Entry
from arx_engine.problem import fails
from arx_engine.text.clean import clip, counted, one_line, present, printable
from arx_engine.text.markdown import code, in_comment

# GitHub refuses a comment of over 65,536 characters, and a comment has three such parts.
_COMMENT_PART_CHARS = 20_000
# GitHub shows no more than this of each level for a step. The rest are only in its log.
_ANNOTATIONS = 10
_FEWEST_FOLDED = 3


class Governing(NamedTuple):
    entry: Entry
    files: tuple[str, ...]
    is_broad: bool = False
    """Whether it governs them only as part of the whole project, or of a top folder."""

    @property
    def mark(self) -> str:
        return " (in doubt)" if self.entry.in_doubt else ""

    @property
    def origin(self) -> str:
        return f" (from {self.entry.journal})" if self.entry.journal else ""

    def to_json(self) -> dict[str, Any]:
        return self.entry.brief() | {"files": list(self.files)}

    def to_text(self, verb: str) -> str:
        name = one_line(f"{self.entry.id} ({self.entry.type}) - {self.entry.title}{self.origin}{self.mark}")
        return f"{name}\n  {verb} {first_few(self.files, one_line)}"

    def to_markdown(self) -> str:
        return f"- {as_markdown(self.entry)}{self.mark}\n  - {first_few(self.files, code)}"


class Check(NamedTuple):
    findings: tuple[Finding, ...]
    """The gravest first, then by place."""
    governing: tuple[Governing, ...]
    """The most specific first."""
    file_count: int
    notes: tuple[str, ...]
    """What could not be checked, a sentence each."""
    changes: Changes | None
    """None where nothing was compared."""
    prefix: str
    """The project's folder, from the top of its repository."""
    related: tuple[Governing, ...] = ()
    """Entries without paths that name some of the files, or that these cite."""

    def failed(self, strict: bool = False) -> bool:
        return any(fails(finding.severity, strict=strict) for finding in self.findings)

    @property
    def verdict(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        found = f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}"
        found += f", {counted(counts['note'], 'note')}" if counts["note"] else ""
        return f"Checked {counted(self.file_count, 'file')}: {found if self.findings else 'no findings'}."

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "governing": [governing.to_json() for governing in self.governing],
        } | present(related=[one.to_json() for one in self.related] or None)

    def _folded(self) -> tuple[list[Governing], list[str]]:
        """Return the governing entries to show in full, and the one line for the broad ones, if there are several."""
        broad = {one.entry for one in self.governing if one.is_broad and not one.entry.in_doubt}
        if len(broad) < _FEWEST_FOLDED:
            return list(self.governing), []
        titles = [clip(one.entry.title, 60) for one in self.governing if one.entry in broad]
        line = f"{len(broad):,} broad entries govern these files too: {first_few(titles, quoted, most=3)}"
        return [one for one in self.governing if one.entry not in broad], [f"{line}; arx why lists them all."]

    def to_text(self) -> str:
        shown, folded = self._folded()
        governing = [*(one.to_text("governs") for one in shown), *folded]
        related = [one.to_text("may be related to") for one in self.related]
        parts = ["\n".join(governing), "\n".join(related), "\n".join(map(str, self.findings)), self.verdict]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        """Write a whole pull request comment."""
        findings = [
            f"- {one.severity.capitalize()} in {code(one.place)}: {in_comment(one.message)} ({one.kind})"
            for one in self.findings
        ]
        shown, folded = self._folded()
        governing = [one.to_markdown() for one in shown]
        governing += (f"- {in_comment(line)}" for line in folded)
        parts = ["## arx check", self.verdict, *map(in_comment, self.notes)]
        if findings:
            parts += ["### Findings", _cut_to_fit(findings)]
        if governing:
            parts += ["### Entries that govern these files", _cut_to_fit(governing)]
        if self.related:
            parts += ["### Entries that may be related", "\n".join(one.to_markdown() for one in self.related)]
        if self.changes:
            parts.append(_cut_to_fit(self.changes.to_markdown().splitlines()))
        return "\n\n".join(parts) + "\n"

    def to_github(self) -> str:
        """Write workflow commands, which GitHub Actions shows beside the lines of a pull request."""
        levels: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
        for one in self.findings:
            level = "notice" if one.severity == "note" else one.severity
            levels[level].append(self._command(level, one.path, one.line, one.kind, one.message))
        shown, folded = self._folded()
        named = [(each, "governing entry", "governs") for each in shown]
        for each, title, verb in [*named, *((each, "related entry", "may be related to") for each in self.related)]:
            message = f"{each.entry.title} ({each.entry.id}){each.mark} {verb} {first_few(each.files, one_line)}"
            levels["notice"].append(self._command("notice", each.files[0], None, title, message))
        levels["notice"] += (self._command("notice", None, None, "governing entries", line) for line in folded)
        for level, commands in levels.items():
            if len(commands) > _ANNOTATIONS:
                last = _ANNOTATIONS - 1
                message = f"{len(commands) - last:,} more {level}s than GitHub shows are in the log of this step."
                commands.insert(last, self._command(level, None, None, f"more {level}s", message))
        return "\n".join([*chain(*levels.values()), self.verdict]) + "\n"

    def _command(self, level: str, path: str | None, line: int | None, title: str, message: str) -> str:
        properties = present(file=path and posixpath.normpath(self.prefix + path), line=line, title=f"arx: {title}")
        values = {key: _percent_escaped(printable(str(value)), "%:,") for key, value in properties.items()}
        listed = ",".join(f"{key}={value}" for key, value in values.items())
        return f"::{level} {listed}::{_percent_escaped(one_line(message), '%')}"


def _percent_escaped(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in f"{special}\r\n"})


def _cut_to_fit(items: Sequence[str]) -> str:
    room = _COMMENT_PART_CHARS
    for count, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            return "\n".join([*items[:count], "", f"And {len(items) - count:,} more; run `arx check` to see all."])
    return "\n".join(items)
