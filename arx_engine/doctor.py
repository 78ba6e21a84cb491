"""Everything that is wrong with a journal, and the fixes that lose nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.areas import Follow, moved_places
from arx_engine.describe import where_moved
from arx_engine.entry import Entry
from arx_engine.errors import StorageError, UnreadableError
from arx_engine.git import history
from arx_engine.git.moves import follower
from arx_engine.git.unmatched import unmatched
from arx_engine.git.work_tree import ignored_by_git, left_out_of_checkout, project_files
from arx_engine.homes import Home
from arx_engine.problem import ARCHIVE_PATH, DAMAGE, DANGLING, Problem, by_place, fails
from arx_engine.rules import fault_problems
from arx_engine.secrets import stored_secrets
from arx_engine.snapshot import Snapshot, dangling_link
from arx_engine.storage import archive, checkpoint, disk
from arx_engine.storage.folder import FOLDER_NAME, GIT_RULES, Folder, in_git_folder, is_in_a_journal
from arx_engine.text.encoding import decode
from arx_engine.text.ids import hex_part
from arx_engine.workspace import Workspace

_RULE_KINDS = {".gitattributes": "missing-merge-rule", ".gitignore": "missing-ignore-rule"}
_BAD_CHECKPOINT = "unreadable-checkpoint"
_DAMAGED_CACHE = Problem(
    "warning",
    "damaged-cache",
    f"{FOLDER_NAME}/.cache",
    "the index disagreed with the files, and has been rebuilt",
    fix="nothing more is needed; if it happens again, check the disk",
)
# Each look through git's history takes a process or three.
_MOST_GIT_LOOKUPS = 50


class Diagnosis(NamedTuple):
    problems: tuple[Problem, ...]
    fixed: tuple[str, ...]
    """What was fixed, a sentence each."""

    def failed(self, strict: bool = False) -> bool:
        return any(fails(problem.severity, strict=strict) for problem in self.problems)


def diagnose(workspace: Workspace, *, fix: bool) -> Diagnosis:
    """Examine the journal, and those above and below it."""
    index = workspace.index
    if in_git_folder(workspace.root, "HEAD"):
        workspace.meet([*workspace.nested(), *filter(is_in_a_journal, project_files(workspace.root))])
    homes = workspace.homes()
    folders = {home: folder for home in homes.all if (folder := Folder.of(home)).path.is_dir()}
    absent = left_out_of_checkout(workspace.root)
    if not folders:
        return Diagnosis(tuple(absent), ())
    damage = [_DAMAGED_CACHE] if index.rebuild() else []
    problems = index.read(lambda snapshot: _examine(snapshot, workspace, folders))
    fixed = [done for home, folder in folders.items() for done in _fix(folder, home, problems)] if fix else []
    if fixed:
        index.refresh(thorough=True)
        problems = index.read(lambda snapshot: _examine(snapshot, workspace, folders))
    return Diagnosis((*sorted({*absent, *problems}, key=by_place), *damage), tuple(fixed))


def _examine(snapshot: Snapshot, workspace: Workspace, folders: Mapping[Home, Folder]) -> list[Problem]:
    found = [problem for problem in snapshot.all_problems if problem.kind != DANGLING]
    for count, (owner, missing) in enumerate(snapshot.missing_links):
        root = Path(owner.home.root)
        advice = history.lost_entry_advice(root, missing) if count < _MOST_GIT_LOOKUPS else None
        where = f", in {owner.home.path}" if owner.home.path else ""
        found.append(
            dangling_link(owner, missing, advice + where if advice else "restore that entry, or correct the id")
        )
    found += (problem for _, _, problem in stored_secrets(snapshot.entries))
    found += (*_overwritten(snapshot), *fault_problems(snapshot), *_forks(snapshot))
    for home, folder in folders.items():
        found += _unmatched_paths(folder, [one for one in snapshot.placed if one.home == home], follower(workspace))
        in_folder = (*_missing_rules(folder), *ignored_by_git(folder), *_bad_checkpoint(folder, workspace.now()))
        found += (problem.within(home.path) for problem in in_folder)
    return found


def _bad_checkpoint(folder: Folder, now: datetime) -> Iterator[Problem]:
    try:
        checkpoint.read(folder, now)
    except StorageError as error:
        fix = "correct it, or `arx doctor --fix` moves it to .arx/damaged/"
        cause = str(error).removeprefix(f"cannot read {checkpoint.CHECKPOINT_PATH}: ").rpartition(";")[0]
        yield Problem("error", _BAD_CHECKPOINT, checkpoint.CHECKPOINT_PATH, f"not read: {cause}", fix=fix)


def _overwritten(snapshot: Snapshot) -> Iterator[Problem]:
    """Find files in which git, taking a compacted file and a new one for a rename, put an edit of the first."""
    names = {(copy.name[:-3], copy.home): copy for copy in snapshot.copies if copy.name}
    lost = sorted((id, home) for id, home in names if id not in snapshot.by_id and hex_part(id))
    for id, home in lost[:_MOST_GIT_LOOKUPS]:
        if advice := history.overwritten_entry_advice(Path(home.root), id):
            message = "it holds another entry, and the one that it is named after is not in the journal"
            yield Problem("error", "overwritten", names[id, home].path, message, id=id, fix=advice)


def _forks(snapshot: Snapshot) -> Iterator[Problem]:
    for fork in (fork for fork in snapshot.forks if not fork.entry.home.is_included):
        ends = [end.id for end in fork.ends]
        message = f"{fork.entry.id} forks: {' and '.join(ends)} are {'both' if len(ends) == 2 else 'all'} current"
        fix = f"supersede them with one entry: arx supersede {' '.join(ends)} -m TITLE"
        yield fork.entry.copy.problem("warning", "fork", message, fix)


def _unmatched_paths(folder: Folder, entries: Sequence[Entry], follow: Follow) -> Iterator[Problem]:
    missing = unmatched(folder.root, {pattern for entry in entries for pattern in entry.paths if pattern[0] != "!"})
    moves = follow(entries)
    for entry in entries:
        if moved := moved_places(entry, moves):
            fix = f"store the new paths: arx confirm {entry.id}"
            yield entry.copy.problem("warning", "unmatched-path", where_moved(moved), fix)
        elif paths := [pattern for pattern in entry.paths if pattern in missing]:
            message = f"nothing in the project matches its path {', '.join(paths)}"
            fix = f"correct it: arx revise {entry.id} --drop OLD_PATH --path NEW_PATH"
            yield entry.copy.problem("warning", "unmatched-path", message, fix)


def _absent_rules(folder: Folder, name: str) -> list[str]:
    try:
        text = decode(disk.read_file(folder.path / name, limits.ENTRY_BYTES)[0])
    except (OSError, UnreadableError):
        text = ""
    lines = [line.strip().lstrip("/").split() for line in text.split("\n")]
    wanted = [rule for rule in GIT_RULES[name] if not rule.startswith(disk.SCRATCH_PREFIX)] if text else GIT_RULES[name]
    return [
        rule
        for rule in wanted
        if not any(line[:1] == rule.split()[:1] and {*rule.split()} <= {*line} for line in lines)
    ]


def _missing_rules(folder: Folder) -> Iterator[Problem]:
    for name, kind in _RULE_KINDS.items():
        if absent := _absent_rules(folder, name):
            message = f"it lacks {', '.join(f'`{rule}`' for rule in absent)}"
            yield Problem(
                "warning",
                kind,
                f"{FOLDER_NAME}/{name}",
                message,
                fix="`arx doctor --fix` adds what is missing",
            )


def _fix(folder: Folder, home: Home, problems: Iterable[Problem]) -> list[str]:
    """Do what can be done without judgement or loss, and say what that was."""
    found = {problem.kind for problem in problems if problem.path.startswith(f"{home.path}{FOLDER_NAME}/")}
    if found.isdisjoint((*_RULE_KINDS.values(), DAMAGE, _BAD_CHECKPOINT)):
        return []
    done = []
    with folder.writing() as created, disk.failing_as("fix the journal"):
        for name in _RULE_KINDS:
            path = folder.path / name
            if path in created:
                done.append(f"created {FOLDER_NAME}/{name}")
            elif not path.is_symlink() and (absent := _absent_rules(folder, name)):
                old = disk.read_file(path, limits.ENTRY_BYTES)[0]
                gap = b"\n" if old and not old.endswith(b"\n") else b""
                disk.write_file(path, old + gap + "".join(f"{rule}\n" for rule in absent).encode(), folder.path)
                done.append(f"added {', '.join(absent)} to {FOLDER_NAME}/{name}")
        if DAMAGE in found:
            done += _fix_archive(folder)
        if _BAD_CHECKPOINT in found:
            with suppress(OSError):
                checkpoint.set_aside(folder)
                folder.checkpoint.unlink()
                done.append(f"moved the unreadable {checkpoint.CHECKPOINT_PATH} to {FOLDER_NAME}/damaged/")
    return [f"in {home.path}: {text}" for text in done] if home.path else done


def _fix_archive(folder: Folder) -> list[str]:
    done = []

    def kept() -> Iterator[bytes]:
        damaged = []
        for line in archive.read(folder):
            if not line.data:
                raise StorageError(f"{line.problems[0]}; shorten or remove that line first")
            if any(problem.kind == DAMAGE for problem in line.problems):
                damaged.append(line.data)
                yield from (entry.json.encode() + b"\n" for entry in line.entries)
            else:
                yield line.data
        # Before the archive is replaced, so that the bytes are never nowhere.
        path = folder.set_aside(folder.archive.name, b"".join(damaged)).relative_to(folder.root).as_posix()
        done.append(f"moved {len(damaged)} damaged line(s) of {ARCHIVE_PATH} to {path}, keeping every whole record")

    archive.rewrite(folder, kept())
    return done
