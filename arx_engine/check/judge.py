"""Running every check on a change."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from arx_engine.areas import Follow, Moves, around, by_closeness, governed, patterns
from arx_engine.cache.postings import Postings
from arx_engine.check.breaches import RuleChecker
from arx_engine.check.changes import Comparison
from arx_engine.check.diff import Diff
from arx_engine.check.entries import drift_findings, entry_findings, moved_paths, unread_rules
from arx_engine.check.files import FileChecker, unchecked_submodules
from arx_engine.check.findings import Finding, from_root
from arx_engine.check.report import Check, Governing
from arx_engine.entry import Entry, once
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.fields import SEVERITIES
from arx_engine.git.diffs import ChangedFile, below, inside
from arx_engine.git.moves import follower
from arx_engine.rules import rules
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import FOLDER_NAME, Folder, in_git_folder, is_in_a_journal, is_in_a_submodule
from arx_engine.text.clean import clip, one_line
from arx_engine.text.globs import Patterns, is_broad, within_folder
from arx_engine.workspace import Workspace


def judge(workspace: Workspace, snapshot: Snapshot, diff: Diff, within: Sequence[str]) -> Check:
    """Run every check on a diff, or on that part of it which lies `within` some paths."""
    whole = diff.base is None
    files = _chosen(snapshot, diff.files, within)
    follow = follower(workspace, diff.new, afresh=not all(file.new for file in diff.files))
    comparison = Comparison(snapshot, diff.old_journal, diff.new_journal, follow)
    after = comparison.after
    changes = comparison.changes(diff.base or "HEAD")
    moves = follow(after.placed if whole else around(after.placed, [file.path for file in diff.files]))

    rule_checker = RuleChecker(after, rules(after, moves), diff.old, diff.new)
    checker = FileChecker(after, rule_checker, whole=whole)
    checker.check(files, diff.files)
    findings = from_root(after, checker.findings)
    findings += unread_rules(after, [file.path for file in files])
    findings += filter(_is_inside, from_root(after, unchecked_submodules(after, None if whole else files)))
    in_journal = list(entry_findings(comparison, changes, whole=whole))
    in_journal += drift_findings(comparison, diff.files, whole=whole)
    in_journal += moved_paths(after, moves, None if whole else diff.files)
    in_journal += filter(_is_inside, from_root(after, rule_checker.missing() if whole else ()))
    in_journal += () if changes.added else _unrecorded(workspace, snapshot, diff)
    # Of what is wrong in a journal above, only an error can have taken a rule away from these files.
    in_journal = [one for one in in_journal if _is_inside(one) or one.severity == "error"]
    # To remove a subproject is no edit of its history.
    removed = tuple(f"{after.homes.at(prefix).path}{FOLDER_NAME}/" for prefix in diff.removed)
    in_journal = [one for one in in_journal if not (one.path or "").startswith(removed)]
    asked = Patterns(within)
    findings += (one for one in in_journal if not within or asked.govern(one.path or ""))

    return Check(
        findings=_in_order(findings),
        governing=_governing(after, (file.path for file in files), moves),
        file_count=len(files),
        notes=(*checker.notes, *_limits(after, diff, files, follow)),
        changes=None if whole else changes,
        prefix=diff.prefix,
        related=() if whole else _related(workspace, snapshot, [after.homes.from_root(file.path) for file in files]),
    )


def _is_inside(finding: Finding) -> bool:
    return not (finding.path or "").startswith("../")


def _unrecorded(workspace: Workspace, snapshot: Snapshot, diff: Diff) -> list[Finding]:
    diff = diff._replace(files=inside(diff.files, snapshot.home.prefix))
    if diff.old and (diff.may_decide or in_git_folder(workspace.root, "REVERT_HEAD")):
        from arx_engine.check.unrecorded import unrecorded

        with suppress(GitError):  # A partial clone lacks the old texts, and a note is not worth a fetch.
            return list(unrecorded(workspace, diff))
    return []


def _related(workspace: Workspace, snapshot: Snapshot, files: Sequence[str]) -> tuple[Governing, ...]:
    """Return the entries without paths that seem to be about some of these files."""
    if not (files and any(entry.in_force and not entry.record.paths for entry in snapshot.entries)):
        return ()
    from arx_engine.check.related import strong_guesses

    found = workspace.index.read(lambda now: strong_guesses(now, workspace.index.query(Postings), files))
    return tuple(Governing(_without_secrets(entry), tuple(paths)) for entry, paths in found.items())


def _without_secrets(entry: Entry) -> Entry:
    """A check is printed where others read it, in a log or a comment."""
    return entry.having(title=without_secrets(entry.title))


def try_rule(snapshot: Snapshot, diff: Diff, text: str, paths: Sequence[str], revising: str | None) -> Check:
    """Apply only one rule, which is not in the journal."""
    from arx_engine.check.trial import notes_on_trial, tried_rule

    rule, whole = tried_rule(snapshot, text, paths, revising), diff.base is None
    rule_checker = RuleChecker(snapshot, [rule], diff.old, diff.new)
    files = [file for file in _chosen(snapshot, diff.files, ()) if rule_checker.by_file.applies(rule, file.path)]
    checker = FileChecker(snapshot, rule_checker, whole=whole, citations=False)
    checker.check(files, diff.files)
    findings = _in_order(from_root(snapshot, [*checker.findings, *(rule_checker.missing() if whole else ())]))
    notes = (*checker.notes, *notes_on_trial(snapshot, rule, whole=whole))
    return Check(findings, (), len(files), notes, None, diff.prefix)


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda one: (SEVERITIES.index(one.severity), one.path or "", one.line or 0)))


def _limits(snapshot: Snapshot, diff: Diff, files: Sequence[ChangedFile], follow: Follow) -> Iterator[str]:
    """Say what the check could not take into account."""
    root = snapshot.root
    if not (Folder(root).path.is_dir() or snapshot.entries):
        yield f"{root} has no journal, so there is nothing to check against."
    elif diff.new_journal:
        outside = "not staged" if diff.base == "HEAD" else f"not in {diff.base}"
        yield f"The journal has changes that are {outside}; they were left out."
    if os.path.lexists(snapshot.top / ".gitmodules"):
        folders = {
            str(folder) for file in inside(files, snapshot.home.prefix) for folder in PurePosixPath(file.path).parents
        }
        for folder in sorted(folders - {"."}):
            if Folder(root / folder).path.is_dir() and is_in_a_submodule(root, folder):
                yield f"The journal in {one_line(folder)} belongs to a submodule, and was left out; check it there."
    if in_git_folder(root, "shallow"):
        from arx_engine.git.unmatched import unmatched

        followed = [rule for rule in rules(snapshot) if rule.entry.home.is_writable]
        moves = follow(rule.entry for rule in followed)
        paths = {(rule.entry.home, path) for rule in followed for path in rule.area.paths} - moves.keys()
        if lost := unmatched(root, {within_folder(home.path, path) for home, path in paths}):
            yield (
                f"Nothing matches {clip(', '.join(sorted(lost)), 200)}, and a shallow clone cannot tell whether its"
                " files have moved; fetch the whole history for its rules to follow them."
            )


def _chosen(snapshot: Snapshot, change: list[ChangedFile], within: Sequence[str]) -> list[ChangedFile]:
    """Keep the files below the root that are outside any journal and, if paths were named, `within` those."""
    files = inside(change, snapshot.home.prefix)
    if within:
        asked = patterns(snapshot.root, within)
        files = [file for file in files if asked.govern(file.path)]
        matched = {pattern for file in files for pattern in asked.governing(file.path)}
        for path in within:
            if path not in matched and not os.path.lexists(snapshot.root / path) and set("*?[").isdisjoint(path):
                raise InvalidInputError(f"{clip(path, 200)} does not exist, and is no part of the change")
    return below((file for file in files if not is_in_a_journal(file.path)), snapshot.home.prefix)


def _governing(snapshot: Snapshot, files: Iterable[str], moves: Moves) -> tuple[Governing, ...]:
    """Return each entry in force that governs some of these files: the most specific first, then the newest."""
    found: defaultdict[Entry, set[str]] = defaultdict(set)
    examples: dict[tuple[Entry, str], str] = {}
    in_force = (entry for entry in snapshot.placed if entry.in_force)
    for entry, pattern, file in governed(snapshot.top, in_force, files, moves):
        found[entry.as_shown].add(snapshot.homes.from_root(file))
        examples[entry, pattern] = file
    ranked = by_closeness((entry, pattern, file) for (entry, pattern), file in examples.items())
    return tuple(
        Governing(_without_secrets(entry), tuple(sorted(found[entry.as_shown])), is_broad(ranked[entry]))
        for entry in once(ranked)
    )
