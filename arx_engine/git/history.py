"""Reading a repository's history: its commits, the past of its files, and entries that were lost."""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import GitError
from arx_engine.git.commands import fields, git, lines, literal, one_per_line, readable
from arx_engine.git.diffs import WORK_TREE, changed_files
from arx_engine.git.objects import blobs, prefix_and_head
from arx_engine.git.work_tree import SUBMODULE_MODE
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH

ANY_ARCHIVE = f":(top,glob)**/{ARCHIVE_PATH}"
"""A pathspec that still holds after the project has moved within its repository."""

_LOG = ("log", "-z", "--format=%x01%H %at %P%x00%aN%x00%B")
_WITH_FILES = ("--raw", "--no-abbrev", "--no-renames", "--relative")
_PATCH = ("--stdin", "--root", "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv")


class FileChange(NamedTuple):
    status: str
    """Git's letter: A, M, D, R or T. Or `?` for a file that was either added or moved."""
    path: str
    old_path: str
    blob: str
    old_blob: str


class Commit(NamedTuple):
    id: str
    seconds: int
    """The author's date, which survives a rebase."""
    parents: list[str]
    author: str
    message: str
    changes: list[FileChange]


class FileVersion(NamedTuple):
    date: datetime
    blob: str


class FileDates(NamedTuple):
    versions: tuple[FileVersion, ...]
    """Each content that it has had, oldest first. A move alone is no change."""
    touched: datetime
    """When it was last changed or moved."""

    @property
    def first(self) -> datetime:
        return self.versions[0].date

    @property
    def last(self) -> datetime:
        return self.versions[-1].date


def file_commits(where: Path, refs: Sequence[str], pathspecs: Sequence[str], *options: str) -> list[Commit]:
    """List the commits that touch those paths, parents first. Paths go from the top of the repository."""
    log = (*_LOG, "--raw", "--no-abbrev", "--topo-order", "--reverse", *options)
    wanted = one_per_line(refs)
    try:
        return _parsed(fields(where, *log, "-M", "-l5000", "--stdin", "--", *pathspecs, stdin=wanted))
    except GitError:
        # A partial clone lacks the old texts, so it can follow only a file that moved unchanged.
        commits = _parsed(fields(where, *log, "-M100%", "--stdin", "--", *pathspecs, stdin=wanted))
    return [_with_possible_moves(commit) for commit in commits]


def named_commits(where: Path, ids: Iterable[str], *options: str, with_files: bool = True) -> list[Commit]:
    """Read those of these commits that the repository has. Paths go from `where`, and a move is two changes."""
    log = (*_LOG, "--no-walk=unsorted", "--ignore-missing", "--stdin")
    files = (*_WITH_FILES, *options) if with_files else ()
    wanted = one_per_line(ids)
    return _parsed(fields(where, *log, *files, "--", stdin=wanted)) if wanted else []


def recent_changes(root: Path, commits: int) -> list[list[str]]:
    """List the files of each of the last commits below `root`. Before a first commit there are none."""
    if not prefix_and_head(root)[1]:
        return []
    found = _parsed(fields(root, *_LOG, *_WITH_FILES, "--no-merges", f"-n{commits}", "HEAD", "--", "."))
    return [[change.path for change in commit.changes] for commit in found]


def commit_text(root: Path, id: str) -> str:
    """Return a commit's message, and as much of its changes as the clone has."""
    message = "".join(commit.message for commit in named_commits(root, [id], with_files=False))
    with suppress(GitError):
        message += os.fsdecode(git(root, "diff-tree", *_PATCH, stdin=one_per_line([id])))
    return readable(message)


def commit_of_line(root: Path, path: str, line: int) -> str | None:
    """Return the commit that last changed a line of the work tree, if git knows it."""
    blame = ("blame", "--porcelain", "--no-textconv", "--ignore-revs-file=", "-w", f"-L{line},{line}", "--", path)
    with suppress(GitError):
        id, *facts = lines(root, *blame)
        if id.split()[0].strip("0") and not ("boundary" in facts and is_shallow(root)):
            return id.split()[0]
    return None


def before_arrival(root: Path, commit: str, path: str, text: str, since_seconds: int) -> bytes:
    """Return a file as it was before the last commit that added or removed a text, if one did since then."""
    search = ("log", "-1", "--format=%H", "--no-patch", "--no-textconv", f"--max-age={since_seconds}", f"-S{text}")
    with suppress(GitError):
        for found in lines(root, *search, commit, "--", literal(path)):
            return git(root, "cat-file", "blob", f"{found}^:./{path}")
    return b""


def _parsed(output: list[str]) -> list[Commit]:
    commits: list[Commit] = []
    remaining = iter(output)
    for field in remaining:
        if field.startswith("\x01"):
            id, seconds, *parents = field[1:].split(" ")
            author, message = next(remaining), next(remaining)
            commits.append(Commit(id, int(seconds or 0), list(filter(None, parents)), author, message, []))
        elif field.startswith(("::", "\n::")):
            # A merge has a letter for each parent, and counts only for a file that none of them had.
            *_, blob, statuses = field.split()
            path = next(remaining)
            if set(statuses) == {"A"}:
                commits[-1].changes.append(FileChange("A", path, path, blob, ""))
        elif field.strip():
            old_mode, mode, old_blob, blob, status = field.split()
            old_path = next(remaining)
            path = next(remaining) if status.startswith("R") else old_path
            if SUBMODULE_MODE not in (old_mode.lstrip(":"), mode):
                commits[-1].changes.append(FileChange(status[0], path, old_path, blob, old_blob))
    return commits


def _with_possible_moves(commit: Commit) -> Commit:
    """Mark the added files of a commit that also deletes some, since they may have been moved."""
    if all(change.status != "D" for change in commit.changes):
        return commit
    changes = [change._replace(status="?") if change.status == "A" else change for change in commit.changes]
    return commit._replace(changes=changes)


def archived_ids(where: Path, commits: Sequence[str]) -> dict[str, list[str]]:
    """Return the ids on the lines that each of these commits added to an archive."""
    wanted = one_per_line(commits)
    output = git(where, "diff-tree", *_PATCH, "--text", "--", ANY_ARCHIVE, stdin=wanted).decode(errors="replace")
    ids: dict[str, list[str]] = {}
    latest: list[str] = []
    for commit, id in re.findall(r'(?m)^([0-9a-f]{40,64})$|^\+.*?"id"\s*:\s*"([^"\n]*)"', output):
        if commit:
            latest = ids.setdefault(commit, [])
        else:
            latest.append(id)
    return ids


def file_dates(directory: Path, extensions: Iterable[str]) -> dict[Path, FileDates]:
    """Find when each file with such an extension in the repository was committed, following renames.

    The keys are resolved paths. Outside git there are none.
    """
    try:
        top = Path(lines(directory, "rev-parse", "--show-toplevel")[0]).resolve()
        commits = file_commits(top, ["HEAD"], [f":(icase)*.{extension}" for extension in extensions])
    except GitError:
        return {}
    dates: dict[str, FileDates] = {}
    for commit in commits:
        when = commit_date(commit.seconds)
        for change in commit.changes:
            versions = dates[change.old_path].versions if change.old_path in dates else ()
            if not versions or change.blob != change.old_blob:
                versions += (FileVersion(when, change.blob),)
            if change.status != "D":
                dates[change.path] = FileDates(versions, when)
    return {top / path: found for path, found in dates.items()}


def commit_date(seconds: int) -> datetime:
    # A commit can claim any date, even one that Python cannot hold.
    return datetime.fromtimestamp(min(max(seconds, 0), 2**33), UTC)


def is_shallow(directory: Path) -> bool:
    return lines(directory, "rev-parse", "--is-shallow-repository") == ["true"]


class PastFiles:
    """A project's files as they were at a past moment.

    Paths go from the project's root. Outside git, and before a first commit, nothing has changed.
    """

    def __init__(self, root: Path, moment: datetime) -> None:
        self._root = root.resolve()
        self._moment = moment
        self._by_extension: dict[str, dict[Path, FileDates]] = {}

    def has_changed(self, path: str) -> bool:
        """Tell whether a file was edited or added after the moment."""
        with suppress(OSError):
            if path in self._uncommitted and (self._root / path).lstat().st_mtime > self._moment.timestamp():
                return True
        return any(version.date > self._moment for version in self._versions(path))

    def contents(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return what each file held at the moment, for those that existed."""
        ids = {path: one.blob for path in paths for one in self._versions(path) if one.date <= self._moment}
        return dict(zip(ids, blobs(self._root, list(ids.values())), strict=True))

    def _versions(self, path: str) -> tuple[FileVersion, ...]:
        extension = posixpath.splitext(path)[1][1:].lower()
        if extension not in self._by_extension:
            self._by_extension[extension] = file_dates(self._root, [extension]) if extension.isalnum() else {}
        dates = self._by_extension[extension].get(Path(os.path.normpath(self._root / path)))
        return dates.versions if dates else ()

    @cached_property
    def _uncommitted(self) -> set[str]:
        with suppress(GitError):
            if head := prefix_and_head(self._root)[1]:
                return {file.path for file in changed_files(self._root, head, WORK_TREE)}
        return set()


def lost_entry_advice(root: Path, id: str) -> str | None:
    """Say how to get back an entry that some commit still holds."""
    file = f"{JOURNAL_PATH}/{id}.md"
    key = json.dumps({"id": id}, separators=(",", ":"), ensure_ascii=False)[1:-1]
    log = ("log", "--all", "--full-history", "-n", "8", "--format=%h", "--no-renames", "--no-textconv")
    with suppress(GitError):
        for commit in lines(root, *log, "--diff-filter=AM", "--", literal(file)):
            return f"commit {commit} still holds it: git checkout {commit} -- {file}"
        for commit in lines(root, *log, f"-S{key}", "--", ARCHIVE_PATH):
            archive = f"{commit}:./{ARCHIVE_PATH}"
            with suppress(GitError):
                if os.fsencode(key) in git(root, "cat-file", "blob", archive):
                    return f"commit {commit} still holds it: copy its line from `git show {archive}`"
    return None


def overwritten_entry_advice(root: Path, id: str) -> str | None:
    """Say how to get back an entry whose file now holds another, if a commit has that file with its own id."""
    file = f"{JOURNAL_PATH}/{id}.md"
    log = ("log", "--all", "--full-history", "--format=%h", "--no-renames", "--no-textconv", "--diff-filter=A")
    with suppress(GitError):
        for commit in lines(root, *log, f"-Sid: {id}", "--", literal(file)):
            return f"commit {commit} still holds it: git checkout {commit} -- {file}"
    return None
