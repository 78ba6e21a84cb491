"""Gathering the findings of a check, from the files and from the journal."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from arx_engine.check.change_report import Changes
from arx_engine.check.comparison import Comparison
from arx_engine.check.file_findings import FileChecker
from arx_engine.check.governing import governing_files, is_in_a_journal, source_files
from arx_engine.check.report import Check, Finding
from arx_engine.check.subject import Subject
from arx_engine.errors import InvalidInputError
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.work_tree import absent_submodules, left_out_of_checkout
from arx_engine.problem import NO_EFFECT, UNREADABLE
from arx_engine.rules import patterns, rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder
from arx_engine.text.clean import clip
from arx_engine.text.globs import Patterns, comparable


def checked(snapshot: Snapshot, folder: Folder, subject: Subject, within: Sequence[str]) -> Check:
    files = _chosen(snapshot, subject.files, within)
    comparison = Comparison(snapshot, subject.old_journal, subject.new_journal)
    checker = FileChecker(comparison.after, gone=[file for file in subject.files if not file.new])
    findings = checker.findings(files)
    findings += _unread(comparison.after, folder)
    findings += _absent_submodules(comparison.after, files if subject.base else None)
    changes, in_journal = _of_the_journal(subject, comparison)
    in_journal += _of_imported_records(folder.root, subject, comparison)
    governing = governing_files(comparison.after, (file.path for file in files))
    asked = Patterns(within)
    findings += [one for one in in_journal if not within or asked.govern(one.path or "")]
    notes = checker.notes
    if not folder.path.is_dir():
        notes.append(f"{folder.root} has no journal, so there is nothing to check against.")
    elif subject.new_journal:
        outside = "not staged" if subject.base == "HEAD" else f"not in {subject.base}"
        notes.append(f"The journal has changes that are {outside}; they were left out.")
    return Check(
        findings=tuple(sorted(findings, key=lambda one: (one.severity != "error", one.path or "", one.line or 0))),
        governing=governing,
        file_count=len(files),
        notes=tuple(notes),
        changes=changes if subject.base else None,
        prefix=subject.prefix,
    )


def _chosen(snapshot: Snapshot, files: list[ChangedFile], within: Sequence[str]) -> list[ChangedFile]:
    if within:
        asked = patterns(snapshot.root, within)
        files = [file for file in files if asked.govern(file.path)]
        matched = {pattern for file in files for pattern in asked.governing(file.path)}
        for path in within:
            if path not in matched and not os.path.lexists(snapshot.root / path) and set("*?[").isdisjoint(path):
                raise InvalidInputError(f"{clip(path, 200)} does not exist, and is no part of the change")
    return [file for file in files if not is_in_a_journal(file.path)]


def _unread(snapshot: Snapshot, folder: Folder) -> Iterator[Finding]:
    """Yield what may hold a rule that the check could not apply, whether or not the change brought it."""
    for problem in (*snapshot.all_problems, *left_out_of_checkout(folder)):
        if problem.may_hide_a_rule:
            message = f"{problem.message}, so any rule in it was not applied; {problem.fix}"
            yield Finding(
                "error", UNREADABLE, PurePosixPath(problem.path).stem, message, problem.path, problem.line or None
            )
        elif problem.message.endswith(NO_EFFECT):
            message = f"{problem.message}; {problem.fix}"
            yield Finding("warning", "unknown-key", problem.id, message, problem.path, problem.line)


def _absent_submodules(snapshot: Snapshot, changed: Sequence[ChangedFile] | None) -> Iterator[Finding]:
    """Yield those that a rule names, among the changed ones or among all. A rule for every file names none."""
    if not os.path.lexists(snapshot.root / ".gitmodules") or (changed is not None and all(one.new for one in changed)):
        return
    for folder in absent_submodules(snapshot.root):
        if changed is None or any(file.path == folder for file in changed):
            for rule in rules(snapshot):
                if Patterns(rule.entry.paths).govern(folder) or any(map(Patterns([folder]).govern, rule.entry.paths)):
                    message = (
                        "a rule applies to this submodule, but it is not checked out (git submodule update --init)"
                    )
                    yield Finding("error", UNREADABLE, rule.entry.id, message, folder)


def _of_the_journal(subject: Subject, comparison: Comparison) -> tuple[Changes, list[Finding]]:
    if subject.base and not comparison.ids:
        return Changes(subject.base, (), (), (), (), ()), []
    from arx_engine.check.changes import described
    from arx_engine.check.journal_findings import edited_history, open_questions, typed_secrets

    changes = described(comparison, subject.base or "HEAD")
    before = comparison.before if subject.base else None
    secrets = typed_secrets(comparison, whole=not subject.base)
    return changes, [*open_questions(before, comparison.after), *edited_history(comparison, changes), *secrets]


def _of_imported_records(root: Path, subject: Subject, comparison: Comparison) -> list[Finding]:
    sources = source_files(comparison.after)
    records = {sources[comparable(file.path)]: file for file in subject.files if comparable(file.path) in sources}
    gone = (
        {name for name, file in records.items() if not file.new} if subject.base else {*sources.values()} - {*records}
    )
    if not (records or gone or (sources and comparison.ids)):
        return []
    from arx_engine.check.drifting import moved_records, new_drift

    return [*new_drift(root, comparison, records), *moved_records(comparison.after, gone, subject.files)]
