"""`arx check`: asking git what changed, and running every check on that."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arx_engine.check.breaches import RuleChecker
from arx_engine.check.changes import Comparison
from arx_engine.check.entries import drift_findings, entry_findings, moved_paths, unread_rules
from arx_engine.check.files import FileChecker, unchecked_submodules
from arx_engine.check.findings import HISTORY_EDITED, Finding
from arx_engine.check.report import Check, Governing
from arx_engine.check.texts import is_in_a_journal, path_inside
from arx_engine.entry import Entry
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.fields import SEVERITIES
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
from arx_engine.git.moves import follower
from arx_engine.git.objects import merge_base, merge_heads, prefix_and_head, range_ends
from arx_engine.rules import Moves, governed, patterns, rules
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder, in_git_folder, work_trees
from arx_engine.storage.root import project_path, superprojects
from arx_engine.text.clean import clip
from arx_engine.text.globs import Patterns, Specificity, is_broad, specificity
from arx_engine.workspace import Workspace


def check(
    workspace: Workspace,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    whole: bool = False,
    tried: str | None = None,
    start: Path | None,
) -> Check:
    if sum((staged, base is not None, whole)) > 1:
        raise InvalidInputError("staged, base and all exclude each other")
    folder = workspace.folder
    repository = _submodule_around(folder.root, start) or folder.root
    within = [] if tried is not None else [project_path(folder.root, path) for path in paths]
    whole = whole or (tried is not None and not staged and base is None)
    # Git takes about as long as reading the journal, so the two go on side by side.
    wait_for_diff = _in_background(
        lambda: _whole_project(folder) if whole else _change(folder, repository, staged=staged, base=base)
    )
    workspace.refresh()

    def report_on(diff: _Diff, within: Sequence[str] = ()) -> Check:
        if tried is not None:
            return workspace.index.read(lambda snapshot: _trial(snapshot, diff, tried, paths))
        return workspace.index.read(lambda snapshot: _report(workspace, snapshot, diff, within))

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
    old: str | None = None
    new: str = WORK_TREE
    """The states of the project that are compared. The first is HEAD unless it is given."""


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
    return _Diff(files, old_journal, new_journal, base or "HEAD", prefix, old, new)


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


def _report(workspace: Workspace, snapshot: Snapshot, diff: _Diff, within: Sequence[str]) -> Check:
    """Run every check on a diff, or on that part of it which lies `within` some paths."""
    folder, whole = workspace.folder, diff.base is None
    files = _chosen(snapshot, diff.files, within)
    follow = follower(workspace, diff.new, afresh=not all(file.new for file in diff.files))
    comparison = Comparison(snapshot, diff.old_journal, diff.new_journal, follow)
    after = comparison.after
    changes = comparison.changes(diff.base or "HEAD")
    moves = follow(after.placed)

    rule_checker = RuleChecker(after, rules(after, moves), diff.old, diff.new)
    checker = FileChecker(after, rule_checker, whole=whole)
    checker.check(files, diff.files)
    findings = checker.findings
    findings += unread_rules(after, folder)
    findings += unchecked_submodules(after, None if whole else files)
    in_journal = list(entry_findings(comparison, changes, whole=whole))
    in_journal += drift_findings(comparison, diff.files, whole=whole)
    in_journal += moved_paths(after, moves, None if whole else diff.files)
    in_journal += rule_checker.missing() if whole else ()
    asked = Patterns(within)
    findings += (one for one in in_journal if not within or asked.govern(one.path or ""))

    return Check(
        findings=_in_order(findings),
        governing=_governing(after, (file.path for file in files), moves),
        file_count=len(files),
        notes=(*checker.notes, *_limits(after, folder, diff, moves)),
        changes=None if whole else changes,
        prefix=diff.prefix,
    )


def _trial(snapshot: Snapshot, diff: _Diff, text: str, paths: Sequence[str]) -> Check:
    """Apply only one rule, which is not in the journal."""
    from arx_engine.check.trial import notes_on_trial, tried_rule

    rule, whole = tried_rule(snapshot, text, paths), diff.base is None
    rule_checker = RuleChecker(snapshot, [rule], diff.old, diff.new)
    files = [file for file in _chosen(snapshot, diff.files, ()) if rule_checker.by_file.applies(rule, file.path)]
    checker = FileChecker(snapshot, rule_checker, whole=whole, citations=False)
    checker.check(files, diff.files)
    findings = _in_order([*checker.findings, *(rule_checker.missing() if whole else ())])
    notes = (*checker.notes, *notes_on_trial(snapshot, rule, whole=whole))
    return Check(findings, (), len(files), notes, None, diff.prefix)


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda one: (SEVERITIES.index(one.severity), one.path or "", one.line or 0)))


def _limits(snapshot: Snapshot, folder: Folder, diff: _Diff, moves: Moves) -> Iterator[str]:
    """Say what the check could not take into account."""
    if not folder.path.is_dir():
        yield f"{folder.root} has no journal, so there is nothing to check against."
    elif diff.new_journal:
        outside = "not staged" if diff.base == "HEAD" else f"not in {diff.base}"
        yield f"The journal has changes that are {outside}; they were left out."
    if in_git_folder(folder.root, "shallow"):
        from arx_engine.git.unmatched import unmatched

        if lost := unmatched(folder.root, {path for rule in rules(snapshot) for path in rule.entry.paths} - {*moves}):
            yield (
                f"Nothing matches {clip(', '.join(sorted(lost)), 200)}, and a shallow clone cannot tell whether its"
                " files have moved; fetch the whole history for its rules to follow them."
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


def _governing(snapshot: Snapshot, files: Iterable[str], moves: Moves) -> tuple[Governing, ...]:
    """Return each entry in force that governs some of these files: the most specific first, then the newest."""
    found: defaultdict[Entry, set[str]] = defaultdict(set)
    examples: dict[tuple[Entry, str], str] = {}
    in_force = (entry for entry in snapshot.placed if entry.in_force)
    for entry, pattern, file in governed(snapshot.root, in_force, files, moves):
        found[entry].add(file)
        examples[entry, pattern] = file
    closeness: dict[Entry, Specificity] = {}
    for (entry, pattern), file in examples.items():
        closeness[entry] = max(specificity(pattern, file), closeness.get(entry, (False, 0, 0)))
    # A check is printed where others read it, in a log or a comment.
    return tuple(
        Governing(
            entry.having(title=without_secrets(entry.title)), tuple(sorted(found[entry])), is_broad(closeness[entry])
        )
        for entry in sorted(found, key=lambda entry: (closeness[entry], entry.place), reverse=True)
    )
