"""Checking the files of a change: reading them, pairing each with what it was, and collecting the findings."""

import os
from collections.abc import Iterator, Mapping, Sequence

from arx_engine.check.breaches import RuleChecker
from arx_engine.check.citations import CitationChecker
from arx_engine.check.findings import FORBIDDEN, Finding
from arx_engine.check.texts import exemption_test
from arx_engine.code.source import Source
from arx_engine.fields import SEVERITIES
from arx_engine.git.contents import read_sides, source_of
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.work_tree import absent_submodules
from arx_engine.kinds import Edit
from arx_engine.problem import UNREADABLE
from arx_engine.rules import rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.text.clean import counted, one_line
from arx_engine.text.globs import Patterns
from arx_engine.text.likeness import moved_files

_SUSPECTS_AT_ONCE = 2000


class FileChecker:
    """The paths of its files and of its findings go from the top."""

    def __init__(self, snapshot: Snapshot, rules: RuleChecker, *, whole: bool = False, citations: bool = True) -> None:
        """With `whole`, the files are all of the project's, and so are new only in name."""
        self._root = snapshot.top
        self._from_root = snapshot.homes.from_root
        self._rules = rules
        self._whole = whole
        self._citations = CitationChecker(snapshot if citations else Snapshot(snapshot.homes, []))
        self._is_exempt = exemption_test(snapshot)
        self.findings: list[Finding] = []
        self.notes: list[str] = []

    def check(self, files: Sequence[ChangedFile], change: Sequence[ChangedFile] = ()) -> None:
        """Add to `findings` and `notes` for these files of a `change`, from any of which one may have been moved."""
        if self._rules.rules or self._citations.inactive:
            for edits in self.suspect_edits(files, change):
                self.findings += self._rules.findings(edits, note_waivers=not self._whole)
                for edit in edits:
                    self._add_citations(edit)
                    self._note_move(edit)

    def suspect_edits(self, files: Sequence[ChangedFile], change: Sequence[ChangedFile]) -> Iterator[list[Edit]]:
        """Yield, in batches, the files that may have findings. Only for those is the old text fetched."""
        files = [file for file in files if not self._is_exempt(file.path)]
        deleted = [file for file in change if file.old and not file.new and not is_in_a_journal(file.path)]
        suspects: dict[ChangedFile, Source | None] = {}
        for file in files:
            if file.old and not file.new and self._rules.is_suspect(Source(self._root, "", file.path), existed=True):
                suspects[file] = None
        # A guarded file that is gone may have been moved to any new one.
        wants_all_new = bool(suspects)
        for file, data in read_sides((file, file.new) for file in files if file.new):
            if isinstance(data, OSError):
                self._report_unreadable(file.path, disk.cause(data))
                continue
            source = source_of(self._root, data, file.path)
            is_suspect = self._rules.is_suspect(source, existed=file.old is not None) or (
                wants_all_new and not file.old
            )
            if is_suspect or self._citations.findings(source):
                suspects[file] = source
            if len(suspects) >= _SUSPECTS_AT_ONCE and not deleted:
                yield self._edits(suspects, ())
                suspects = {}
        if suspects:
            yield self._edits(suspects, deleted)

    def _report_unreadable(self, path: str, cause: str) -> None:
        if applying := self._rules.by_file.applying(path):
            rule = min(applying, key=lambda rule: SEVERITIES.index(rule.severity))
            message = f"a rule applies to this file, but it was not checked: {cause}"
            self.findings.append(Finding(rule.severity, UNREADABLE, rule.entry.id, message, path))
        else:
            self.notes.append(f"{one_line(self._from_root(path))} was not checked: {cause}.")

    def _edits(self, suspects: Mapping[ChangedFile, Source | None], deleted: Sequence[ChangedFile]) -> list[Edit]:
        """Pair each file with its old text, or with that of the file that it was moved from."""
        # `git mv` stages the file that it makes.
        staged_first = sorted(suspects, key=lambda file: file.untracked)
        created = {
            file.path: _likeness(new) for file in staged_first if deleted and (new := suspects[file]) and not file.old
        }
        origins = deleted if created else ()
        sides = {file.path: file.old for file in (*suspects, *origins) if file.old}
        olds = {
            path: source_of(self._root, data, path)
            for path, data in read_sides(sides.items())
            if isinstance(data, bytes)
        }
        moved = moved_files({file.path: _likeness(olds[file.path]) for file in origins}, created)
        gone = set(moved.values())
        pairs = (
            (olds.get(moved.get(file.path, file.path)), new) for file, new in suspects.items() if file.path not in gone
        )
        return [Edit(old, new) for old, new in pairs]

    def _add_citations(self, edit: Edit) -> None:
        found = self._citations.findings(edit.new) if edit.new else []
        added = edit.added(finding.line or 1 for finding in found)
        self.findings += (finding for finding in found if finding.line in added)

    def _note_move(self, edit: Edit) -> None:
        """Warn of old lines that a move has brought under a rule."""
        old, new = edit.old, edit.new
        if not (old and new) or old.path == new.path:
            return
        if self._rules.by_file.applying(old.path) == self._rules.by_file.applying(new.path):
            return
        as_it_was, as_it_is = (
            {(one.line, one.id) for one in self._rules.findings([Edit(None, file)]) if one.kind == FORBIDDEN}
            for file in (Source(self._root, new.text, old.path), new)
        )
        lines = {line for line, _ in as_it_is - as_it_was if line}
        if lines := lines - edit.added(lines):
            now, before = (one_line(self._from_root(file.path)) for file in (new, old))
            self.notes.append(
                f"{now} was moved from {before}, and has {counted(len(lines), 'old line')}"
                " that a rule forbids there; `arx check --all` lists them."
            )


def _likeness(file: Source) -> Sequence[str]:
    """Return what a moved file is known by. An empty or a binary one has only its name."""
    return file.lines if file.text.strip() else [os.path.basename(file.path)]


def unchecked_submodules(snapshot: Snapshot, changed: Sequence[ChangedFile] | None) -> Iterator[Finding]:
    """Report the submodules that a rule names but that are not checked out: the changed ones, or else all.

    A rule for every file names none.
    """
    if not os.path.lexists(snapshot.top / ".gitmodules"):
        return
    if changed is not None and all(file.new for file in changed):
        return
    message = "a rule applies to this submodule, but it is not checked out (git submodule update --init)"
    for folder in absent_submodules(snapshot.top):
        if changed is None or any(file.path == folder for file in changed):
            for rule in rules(snapshot):
                paths = rule.area.from_top().paths if rule.entry.paths else ()
                if Patterns(paths).govern(folder) or any(map(Patterns([folder]).govern, paths)):
                    yield Finding(rule.severity, UNREADABLE, rule.entry.id, message, folder)
