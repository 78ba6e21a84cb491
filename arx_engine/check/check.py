"""`arx check`: asking git what changed, running every check on that, and the report in each of its forms."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine.check.changes import Changes, Comparison, as_markdown
from arx_engine.check.entries import drift_findings, entry_findings, unread_rules
from arx_engine.check.files import FileChecker, unchecked_submodules
from arx_engine.check.findings import HISTORY_EDITED, Finding, first_few
from arx_engine.check.texts import is_in_a_journal, path_inside
from arx_engine.entry import Entry, newest_first
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.git import work_tree
from arx_engine.git.diffs import (
    NOTHING,
    STAGED,
    WORK_TREE,
    ChangedFile,
    JournalFiles,
    changed_files,
    journal_at,
    journal_before,
    journal_paths,
)
from arx_engine.git.objects import merge_base, merge_heads, prefix_and_head, range_ends
from arx_engine.rules import governed, patterns
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder, work_trees
from arx_engine.storage.root import project_path, superprojects
from arx_engine.text.clean import clip, counted, one_line, present, printable
from arx_engine.text.globs import Patterns
from arx_engine.text.markdown import code, in_comment
from arx_engine.workspace import Workspace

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
            f"{one_line(f'{entry.id} ({entry.type}) - {entry.title}')}\n  governs {first_few(files, one_line)}"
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
        governing = [f"- {as_markdown(entry)}\n  - {first_few(files, code)}" for entry, files in self.governing]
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
            message = f"{entry.title} ({entry.id}) governs {first_few(files, one_line)}"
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


def _percent_escaped(text: str, special: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in f"{special}\r\n"})


def _cut_to_fit(items: Sequence[str]) -> str:
    room = _COMMENT_PART_CHARS
    for count, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            return "\n".join([*items[:count], "", f"And {len(items) - count:,} more; run `arx check` to see all."])
    return "\n".join(items)


def check(
    workspace: Workspace,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    whole: bool = False,
    start: Path | None,
) -> Check:
    if sum((staged, base is not None, whole)) > 1:
        raise InvalidInputError("staged, base and all exclude each other")
    folder = workspace.folder
    repository = _submodule_around(folder.root, start) or folder.root
    within = [project_path(folder.root, path) for path in paths]
    # Git takes about as long as reading the journal, so the two go on side by side.
    wait_for_diff = _in_background(
        lambda: _whole_project(folder) if whole else _change(folder, repository, staged=staged, base=base)
    )
    workspace.refresh()

    def report_on(diff: _Diff, within: Sequence[str] = ()) -> Check:
        return workspace.index.read(lambda snapshot: _report(snapshot, folder, diff, within))

    def since(commit: str) -> Sequence[Finding]:
        return report_on(_change(folder, repository, staged=staged, parent=commit)).findings

    found = report_on(wait_for_diff(), within)
    parents = [] if whole or base is not None else merge_heads(repository)
    if not parents:
        return found
    # A merge brings only what none of its parents had.
    others = [since(parent) for parent in parents]
    common = set.intersection(*(set(map(_place, findings)) for findings in others))
    kept = [one for one in found.findings if _place(one) in common]
    # But it can lose an entry that only one parent had. What a parent itself dropped is gone since the merge base too.
    lost = [one for one in set(found.findings).union(*others) if one.kind == HISTORY_EDITED]
    if lost and not within:
        known = {one.id for one in (*kept, *since(merge_base(repository, parents[0])))}
        kept += sorted((one for one in lost if one.id not in known), key=str)
    return found._replace(findings=tuple(kept))


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.id, finding.path, finding.line


def check_for_pre_commit(workspace: Workspace, files: Sequence[str], start: Path | None) -> Check:
    """Check what the pre-commit framework asks for: it names two refs in the environment, or else only some files.

    `files` go from the working directory, which it makes the top of the repository.
    They never narrow a change, because pre-commit leaves out the files that were deleted.
    """
    top = Path.cwd()
    from_ref, to_ref = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if from_ref and to_ref:
        return check(workspace, base=_as_checked_out(top, f"{from_ref}...{to_ref}"), start=start)
    inside = {file: path for file in files if (path := path_inside(workspace.root, str(top / file)))}
    # During a merge it also names the files that differ only from the other parent.
    parents = [prefix_and_head(top)[1] or NOTHING, *merge_heads(top)]
    if inside.keys() <= {file.path for parent in parents for file in changed_files(top, parent, STAGED)}:
        return check(workspace, staged=True, start=start)
    return check(workspace, list(inside.values()), whole=True, start=start)


def _as_checked_out(top: Path, commits: str) -> str:
    """If HEAD is the merge of those commits, as in CI, take the merge, which has the other branch's rules too."""
    with suppress(GitError):
        if range_ends(top, commits) == range_ends(top, "HEAD^1...HEAD^2"):
            return "HEAD^1...HEAD"
    return commits


# What changed


class _Diff(NamedTuple):
    """A change to a project: its files, and the journal on either side."""

    files: list[ChangedFile]
    old_journal: JournalFiles
    """Where the journal before the change differs from the one after it."""
    new_journal: JournalFiles
    """Where the journal after the change differs from the work tree's."""
    base: str | None
    """What it is compared with, as it was named. None for the whole project."""
    prefix: str
    """The project's folder, from the top of its repository."""


def _submodule_around(root: Path, start: Path | None) -> Path | None:
    """Return the submodule of the project in which `start` lies, if any."""
    top = next(work_trees(start), None) if start else None
    if top and root.resolve() in superprojects(top):
        return root / top.relative_to(root.resolve())
    return None


def _change(folder: Folder, root: Path, *, staged: bool, base: str | None = None, parent: str | None = None) -> _Diff:
    """Ask git for the change in `root`, which is the project or a submodule of it.

    Without `base`, it is compared with `parent`, or else with HEAD.
    """
    try:
        prefix, head = prefix_and_head(root)
    except GitError as error:
        raise GitError(f"{error}; `arx check --all` needs no git") from None
    if base is None:
        old, new = parent or head or NOTHING, STAGED if staged else WORK_TREE
    else:
        old, new = range_ends(root, base) or (merge_base(root, base, "HEAD", merge_heads(root)), WORK_TREE)
    files = changed_files(root, old, new)
    if root != folder.root:
        place = root.relative_to(folder.root).as_posix()
        return _Diff([file._replace(path=f"{place}/{file.path}") for file in files], {}, {}, base or "HEAD", "")
    if prefix and not files and work_tree.is_ignored(root, ".") and not work_tree.is_tracked(root, "."):
        raise GitError(f"the repository around {root} ignores it; `arx check --all` needs no git")
    old_journal, new_journal = journal_before(folder, files), journal_at(folder, new)
    # A journal that git knows nothing of is not being committed, but its rules still hold.
    if new_journal and not old_journal and not any(work_tree.is_tracked(root, path) for path in journal_paths(folder)):
        new_journal = {}
    return _Diff(files, old_journal, new_journal, base or "HEAD", prefix)


def _whole_project(folder: Folder) -> _Diff:
    """List every file as new. The journal is compared with HEAD, so that edits to its history are seen."""
    try:
        prefix, head = prefix_and_head(folder.root)
    except GitError:
        prefix, head = "", None
    root = f"{folder.root}{os.sep}"
    files = [ChangedFile(path, None, root + path) for path in work_tree.project_files(folder.root)]
    return _Diff(files, journal_at(folder, head) if head else {}, {}, None, prefix)


def _in_background(work: Callable[[], _Diff]) -> Callable[[], _Diff]:
    """Start `work`, and return a function that waits for it. `concurrent.futures` loads too slowly for this."""
    outcome: list[_Diff | Exception] = []

    def run() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    def result() -> _Diff:
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return result


# What is wrong with it


def _report(snapshot: Snapshot, folder: Folder, diff: _Diff, within: Sequence[str]) -> Check:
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
    in_journal = list(entry_findings(comparison, changes, whole=whole))
    in_journal += drift_findings(comparison, diff.files, whole=whole)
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
