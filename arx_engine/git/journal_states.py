"""The journals' files as they are at a commit, or as they are staged. All paths go from the top."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cache
from typing import NamedTuple

from arx_engine.git.diffs import WORK_TREE, ChangedFile, changed_files, files_at
from arx_engine.git.objects import contents
from arx_engine.git.work_tree import is_tracked
from arx_engine.homes import Homes
from arx_engine.storage.folder import (
    ANY_JOURNAL,
    FOLDER_NAME,
    Folder,
    is_in_a_journal,
    is_in_a_submodule,
    split_journal_file,
)

JournalFiles = dict[str, bytes]
"""The content of the files that hold entries. An absent file has no bytes."""

_PARTS = ("journal", "archive.jsonl", "included")


def journal_at(homes: Homes, state: str, other: str = WORK_TREE) -> JournalFiles:
    """Read the files as they are in `state`, where they differ from `other`."""
    if state == other:
        return {}
    places = [f"{folder}/{name}" for folder in _real_folders(homes) for name in _PARTS]
    return journal_before(homes, changed_files(homes.top, state, other, places, ignored=True, tracked_glob=ANY_JOURNAL))


def journal_before(homes: Homes, change: Iterable[ChangedFile]) -> JournalFiles:
    """Read those among `change` as they were before it."""
    links = {f"{real}/": f"{folder}/" for real, folder in _real_folders(homes).items() if real != folder}
    is_ours = cache(lambda prefix: not is_in_a_submodule(homes.top, prefix))
    blobs = {}
    for file in change:
        path = next((links[real] + file.path[len(real) :] for real in links if file.path.startswith(real)), file.path)
        if (split := split_journal_file(path)) and is_ours(split[0]):
            blobs[path] = file.old
    data = contents(filter(None, blobs.values()))
    return {path: data[blob] if blob else b"" for path, blob in blobs.items()}


def related(homes: Homes, files: JournalFiles) -> JournalFiles:
    """Keep those of the journals that are above or below the root."""
    return _without(files, (prefix for prefix in _by_journal(files) if not homes.own.may_link_to(homes.at(prefix))))


def _real_folders(homes: Homes) -> dict[str, str]:
    """Return each `.arx` by git's path for it, since it may link to another folder of its project."""
    found = {}
    for home in homes.all:
        path = Folder.of(home).path
        folder = home.prefix + FOLDER_NAME
        real = (
            os.path.relpath(path.resolve(), homes.top.resolve()).replace(os.sep, "/") if path.is_symlink() else folder
        )
        found[real] = folder
    return found


def without_untracked(homes: Homes, new: JournalFiles, old: JournalFiles) -> JournalFiles:
    """A journal that git knows nothing of is not being committed, but its rules still hold."""
    real = {folder: path for path, folder in _real_folders(homes).items()}
    untracked = set()
    absent = {prefix for prefix, files in _by_journal(new).items() if not any(files.values())}
    for prefix in absent - _by_journal(old).keys():
        folder = real.get(prefix + FOLDER_NAME, prefix + FOLDER_NAME)
        if not any(is_tracked(homes.top, f"{folder}/{name}") for name in _PARTS):
            untracked.add(prefix)
    return related(homes, _without(new, untracked))


class Followed(NamedTuple):
    files: JournalFiles
    removed: Sequence[str]
    """The folders of the subprojects that have gone altogether."""


def following_projects(homes: Homes, files: JournalFiles, old: str, new: str) -> Followed:
    """Put the `old` journal of a subproject whose folder was renamed in its new place, and keep the `related` ones."""
    journals = _by_journal(files)
    touched = [prefix for prefix in journals if prefix and any(journals[prefix].values())]
    now = files_at(homes.top, new).keys() if touched else set()
    gone = [prefix for prefix in touched if not any(path.startswith(prefix) for path in now)]
    was = files_at(homes.top, old).keys() if gone else set()
    removed = []
    for prefix in gone:
        new_prefix = _where_moved({path[len(prefix) :] for path in was if path.startswith(prefix)}, now - was)
        if new_prefix is None:
            removed.append(prefix)
        # In a folder that was there before, the journal would come to govern, and to exempt, other files.
        elif not any(path.startswith(new_prefix) for path in was):
            files = _without(files, [prefix]) | {new_prefix + inner: data for inner, data in journals[prefix].items()}
    return Followed(related(homes, files), removed)


def _where_moved(inner_paths: Set[str], added: Iterable[str]) -> str | None:
    """Find the folder in which most of a project's own files, or else most of its journal's, have appeared."""
    starts = [(path, at) for path in added for at, letter in enumerate(f"/{path}") if letter == "/"]
    for wanted in ({path for path in inner_paths if not is_in_a_journal(path)}, inner_paths):
        counts = Counter(path[:at] for path, at in starts if path[at:] in wanted)
        for folder, count in counts.most_common(1):
            if count * 2 > len(wanted):
                return folder
    return None


def _by_journal(files: JournalFiles) -> dict[str, dict[str, bytes]]:
    """Sort files by the folder of their project, with their paths from there."""
    found: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    for path, data in files.items():
        if split := split_journal_file(path):
            found[split[0]][split[1]] = data
    return found


def _without(files: JournalFiles, prefixes: Iterable[str]) -> JournalFiles:
    folders = tuple(f"{prefix}{FOLDER_NAME}/" for prefix in prefixes)
    return {path: data for path, data in files.items() if not path.startswith(folders)}
