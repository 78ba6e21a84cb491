"""What git knows of the files in a project. Paths go from `root`, and outside git nothing is an error."""

import os
import posixpath
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from arx_engine.errors import GitError, TooOldError
from arx_engine.fields import TYPES
from arx_engine.git.commands import fields, lines, literal
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH, NOT_CHECKED_OUT, Problem
from arx_engine.storage.folder import ANY_JOURNAL, FOLDER_NAME, Folder, place_in_work_tree, project_of
from arx_engine.text.globs import comparable

SUBMODULE_MODE = "160000"
CACHE_IN_GIT = "arx"


def project_files(root: Path) -> list[str]:
    """List every file that git does not ignore, in submodules too. Without git, list every file."""
    try:
        # Git lists nothing where some repository above ignores the whole project.
        return _listed_files(root) or _walked_files(root)
    except GitError:
        return _walked_files(root)


def files_holding(root: Path, *texts: str) -> list[str]:
    """List the project's files that may hold one of some texts, in any case. Where git cannot search, that is all."""
    if not os.path.lexists(root / ".gitmodules"):
        search = ("grep", "-z", "--no-full-name", "-l", "-i", "-F", "--no-textconv", *(f"-e{text}" for text in texts))
        try:
            # With `--untracked`, git leaves out a tracked file that matches an ignore rule.
            return list({path for more in ((), ("--untracked",)) for path in _matches(root, *search, *more)})
        except GitError:
            pass
    return project_files(root)


def _matches(root: Path, *search: str) -> list[str]:
    try:
        return fields(root, *search)
    except GitError as error:
        if str(error):
            raise
        return []  # Git fails without a word where it finds nothing.


def ignored_test(root: Path) -> Callable[[str], bool]:
    """Return a function that tells whether a file or folder is there, but git leaves all of it out of a commit.

    Such a path must not be read just because a cloned journal names it: people keep private files there.
    """

    @cache
    def shared() -> set[str]:
        with suppress(GitError):
            files = list(map(comparable, _listed_files(root)))
            return {*files, *(str(folder) for file in files for folder in PurePosixPath(file).parents)}
        return set()

    return lambda path: bool(shared()) and comparable(path) not in shared() and os.path.lexists(root / path)


def _listed_files(root: Path) -> list[str]:
    files: dict[str, None] = {}
    submodules = []
    wanted = ("--cached", "--deleted", "--others", "--exclude-standard")
    for row in fields(root, "ls-files", "-z", "-t", "--stage", *wanted):
        tag, rest = row[0], row[2:]
        path = rest if tag == "?" else rest.partition("\t")[2]
        if tag == "R":
            files.pop(path, None)
        elif tag != "?" and rest.startswith(SUBMODULE_MODE):
            submodules.append(path)
        elif not path.endswith("/"):  # That is another repository, such as a nested worktree.
            files[path] = None
    for folder in submodules:
        if os.path.lexists(root / folder / ".git") and not os.path.islink(root / folder):
            files.update(dict.fromkeys(f"{folder}/{path}" for path in project_files(root / folder)))
    return list(files)


def _walked_files(root: Path) -> list[str]:
    files: list[str] = []
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name not in (".git", ".arx"))
        prefix = (Path(parent).relative_to(root).as_posix() + "/").removeprefix("./")
        files += (prefix + name for name in sorted(names) if name != ".git")
    return files


def shared_cache(root: Path) -> Path | None:
    """Return the folder, within git's own, for a cache that all work trees share and that needs no journal."""
    with suppress(GitError, TooOldError):
        return root / lines(root, "rev-parse", "--git-common-dir")[0] / CACHE_IN_GIT
    return None


def absent_submodules(root: Path) -> list[str]:
    """List the submodules that are not checked out."""
    rows = _index_rows(root, "--stage")
    folders = [row.partition("\t")[2] for row in rows if row.startswith(SUBMODULE_MODE)]
    return [folder for folder in folders if not os.path.lexists(root / folder / ".git")]


def is_tracked(root: Path, path: str) -> bool:
    return bool(_index_rows(root, "--", literal(path)))


def staged_or_committed(folder: Path) -> set[Path]:
    """Return the files in a folder that the index or HEAD has, as they really lie. Raise GitError if git cannot say."""
    real = folder.resolve()
    if not place_in_work_tree(real)[0]:
        return set()
    head = [f"--with-tree={commit}" for commit in lines(real, "rev-parse", "--revs-only", "HEAD^{commit}")]
    return {real / path for path in fields(real, "ls-files", "-z", *head)}


def may_overwrite(root: Path, path: str) -> bool:
    """Tell whether a reset or a stash could put another version at `path`. Raise GitError if git cannot say."""
    marks = [folder / ".git" for folder in (root.resolve(), *root.resolve().parents)]
    if not any(os.path.isfile(mark) or os.path.isfile(mark / "HEAD") for mark in marks):
        return False
    if fields(root, "ls-files", "-z", "--", literal(path)):
        return True
    # Halfway through a rebase, or after `git rm --cached`, a tracked file is not in the index.
    if _is_rebasing(root):
        return True
    at_head = lines(root, "cat-file", "--batch-check", stdin=os.fsencode(f"HEAD:./{path}\n"))[0]
    return not at_head.endswith(" missing")


def is_ignored(root: Path, path: str) -> bool:
    return bool(ignored(root, [path]))


def ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """Return those of `paths` where git would ignore a new file. They need not exist."""
    stdin = os.fsencode("".join(f"./{path}\0" for path in paths))
    try:
        found = fields(root, "check-ignore", "--no-index", "--stdin", "-z", stdin=stdin)
    except GitError:
        return []
    return [path.removeprefix("./") for path in found]


def uncommitted(root: Path, folder: str) -> set[str]:
    """Return the files under `folder` that differ from HEAD. Raise GitError outside git."""
    prefix = lines(root, "rev-parse", "--show-prefix")[0]
    everything = ("--untracked-files=all", "--ignored=traditional", "--no-renames")
    rows = fields(root, "status", "--porcelain", "-z", *everything, "--", literal(folder))
    changed = {row[3:].removeprefix(prefix) for row in rows}
    # Git does not look at a file that is marked assume-unchanged or skip-worktree.
    marked = _index_rows(root, "-v", "--", literal(folder))
    return changed | {row[2:] for row in marked if not row.startswith("H ")}


def head_and_changes(root: Path) -> tuple[str | None, list[str]]:
    """Return the commit at HEAD and the files that differ from it, with a single call to git."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "-z")
    rows = fields(root, "status", *options, "--", ".")
    head = next((row.split()[-1] for row in rows if row.startswith("# branch.oid ") and "(" not in row), None)
    prefix = place_in_work_tree(root)[1]
    facts_before_path = {"1": 8, "u": 10, "?": 1}
    paths = [row.split(" ", facts_before_path[row[0]])[-1].removeprefix(prefix) for row in rows if row[0] != "#"]
    submodules = [path for path in paths if not path.endswith("/") and os.path.lexists(root / path / ".git")]
    return head, paths + [f"{folder}/{path}" for folder in submodules for path in head_and_changes(root / folder)[1]]


def _is_rebasing(root: Path) -> bool:
    try:
        folders = lines(root, "rev-parse", "--git-path", "rebase-merge", "--git-path", "rebase-apply")
    except GitError:
        return False
    return any(os.path.lexists(root / folder) for folder in folders)


def _index_rows(root: Path, *arguments: str) -> list[str]:
    try:
        return fields(root, "ls-files", "-z", *arguments)
    except GitError:
        return []


def left_out_of_checkout(root: Path, files: Iterable[str] = ()) -> list[Problem]:
    """Report each journal that a sparse checkout leaves out: at or above `root`, or above one of these files."""
    top, place = place_in_work_tree(root)
    if not (top and Folder(root).may_be_sparse()):
        return []
    rows = _index_rows(top, "-t", "--", ANY_JOURNAL)
    absent = (row[2:] for row in rows if row.startswith("S ") and not os.path.lexists(top / row[2:]))
    folders = set(map(project_of, absent))
    paths = [place, *(place + file for file in files)]
    problems = []
    for folder in sorted(folders):
        if any(path.startswith(folder) for path in paths):
            path = posixpath.relpath(f"/{folder}{FOLDER_NAME}", f"/{place}")
            message = "a sparse checkout leaves the journal's entries out"
            # Older versions of git take the folder from the top, and newer ones from where they run.
            at_top = f" -C {posixpath.relpath('/', f'/{place}')}" if place else ""
            fix = f"git{at_top} sparse-checkout add {folder}{FOLDER_NAME}"
            problems.append(Problem("error", NOT_CHECKED_OUT, path, message, fix=fix))
    return problems


def ignored_by_git(folder: Folder) -> list[Problem]:
    today = time.strftime("%Y-%m-%d", time.gmtime())
    samples = [*(f"{JOURNAL_PATH}/{type}-{today}-000000.md" for type in TYPES), ARCHIVE_PATH]
    hidden = ignored(folder.root, samples) if folder.path.is_dir() else []
    if not hidden:
        return []
    path = ARCHIVE_PATH if hidden == [ARCHIVE_PATH] else JOURNAL_PATH
    message = "git ignores it, or part of it, which is then never committed"
    fix = f"remove the rule that `git check-ignore -v {hidden[0]}` names"
    return [Problem("warning", "ignored-by-git", path, message, fix=fix)]
