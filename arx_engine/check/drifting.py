"""Imported records whose files and entries a change has made disagree. The import itself knows how to tell."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from arx_engine import limits
from arx_engine.adr.drift import drifted
from arx_engine.check.added_lines import lines_of, moves
from arx_engine.check.comparison import Comparison
from arx_engine.check.governing import is_in_a_journal
from arx_engine.check.report import Finding
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.objects import Blob, contents
from arx_engine.git.work_tree import ignored_test
from arx_engine.problem import Problem
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.encoding import decode
from arx_engine.text.sources import EXTENSIONS, source_file


def new_drift(root: Path, comparison: Comparison, changed: Mapping[str, ChangedFile]) -> list[Finding]:
    """In the records that `changed`, by their sources, and in those whose entry has ended or come."""
    before, after = comparison.before, comparison.after
    problems = list(drifted(after, root, _new_contents(root, changed)))
    if comparison.ids:
        touched = {source_file(source) for source, _ in _standing(after) - _standing(before)} - changed.keys()
        data = _on_disk(root, ((name, name) for name in filterfalse(ignored_test(root), touched)))
        known = set(drifted(before, root, data))
        problems += [problem for problem in drifted(after, root, data) if problem not in known]
    return list(map(_finding, problems))


def moved_records(snapshot: Snapshot, gone: Collection[str], files: Sequence[ChangedFile]) -> Iterator[Finding]:
    """Yield the live records whose `gone` files are now among `files`, and so would never be seen to change again."""
    sources = {entry: source_file(entry.source or "") for entry in snapshot.imported}
    records = {file: entry for entry, file in sources.items() if file in gone and entry.active}
    come = [file for file in files if records and not file.old and file.path.lower().endswith(EXTENSIONS)]
    known = set(sources.values())
    come = [file for file in come if not (is_in_a_journal(file.path) or file.path in known)]
    data = _new_contents(snapshot.root, {file.path: file for file in come})
    old_lines = {name: lines_of(record.body) for name, record in records.items()}
    for path, name in moves(old_lines, {path: lines_of(decode(one)) for path, one in data.items()}).items():
        message = f"the record was moved from {name}; run `arx import` on its new folder"
        yield Finding("warning", "source-drift", records[name].id, message, path)


def _standing(snapshot: Snapshot) -> set[tuple[str, bool]]:
    """Each source, and whether an entry of it is active."""
    active = {entry.source for entry in snapshot.imported if entry.active}
    return {(entry.source or "", entry.source in active) for entry in snapshot.imported}


def _new_contents(root: Path, files: Mapping[str, ChangedFile]) -> dict[str, bytes]:
    """Return, by name, what each file holds after the change, whether that is staged or in the work tree."""
    blobs = contents(file.new for file in files.values() if isinstance(file.new, Blob))
    staged = {name: blobs[file.new] for name, file in files.items() if isinstance(file.new, Blob)}
    return staged | _on_disk(root, ((name, file.path) for name, file in files.items() if isinstance(file.new, str)))


def _on_disk(root: Path, paths: Iterable[tuple[str, str]]) -> dict[str, bytes]:
    """By name, each file that can be read. A cloned journal may give any source, so it must lie in the project."""
    data = {}
    for name, path in paths:
        with suppress(OSError, ValueError):
            if (root / path).resolve().is_relative_to(root.resolve()):
                data[name] = disk.read_file(root / path, limits.ENTRY_BYTES)[0]
    return data


def _finding(problem: Problem) -> Finding:
    return Finding(problem.severity, problem.kind, problem.id, f"{problem.message}; {problem.fix}", problem.path)
