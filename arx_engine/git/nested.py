"""Finding the journals below a folder without walking it: those that git tracks, and those that arx has created."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from arx_engine.cache.stamps import stamp_of
from arx_engine.errors import GitError, TooOldError
from arx_engine.storage import disk
from arx_engine.storage.folder import (
    ANY_JOURNAL,
    CREATED_JOURNALS,
    FOLDER_NAME,
    Folder,
    git_folder,
    place_in_work_tree,
    project_of,
)

_KNOWN_JOURNALS = "arx/known-journals"
_LARGEST_LIST = 16 << 20
_MARK = f"/{FOLDER_NAME}/"


def nested_journals(root: Path) -> list[str]:
    """Return the folders below `root` that have a journal, or had, from the root, each with a final `/`."""
    top, place = place_in_work_tree(root)
    own = git_folder(top) if top else None
    if not (top and own):
        return []
    stamps = stamp_of(own / "index"), stamp_of(own / CREATED_JOURNALS)
    return [one[len(place) :] for one in _places(top, own, place, stamps) if one.startswith(place) and one != place]


@lru_cache(maxsize=8)
def _places(top: Path, own: Path, place: str, stamps: tuple[int, int]) -> Sequence[str]:
    """List the work tree's journals, asking git only if its index has changed and may name one below `place`."""
    with suppress(OSError, ValueError, TypeError):
        known_stamps, known = json.loads(disk.read_file(own / _KNOWN_JOURNALS, _LARGEST_LIST)[0])
        if tuple(known_stamps) == stamps:
            return list(map(str, known))
    created = set(os.fsdecode(disk.small_file(own / CREATED_JOURNALS) or b"").split("\0")[:-1])
    if created <= {place} and not _may_track_others(own / "index", place):
        return []
    from arx_engine.git.commands import fields
    from arx_engine.git.work_tree import ignored

    try:
        tracked = set(map(project_of, fields(top, "ls-files", "-z", ANY_JOURNAL)))
        # A journal that git ignores is private, or a part of some dependency.
        created = {one for one in created - tracked if Folder.is_in(top, one)}
        untracked = [f"{one}{FOLDER_NAME}/" for one in created]
        hidden = {path.removesuffix(f"{FOLDER_NAME}/") for path in ignored(top, untracked)} if untracked else set()
    except (GitError, TooOldError):
        return sorted(created)
    places = sorted((tracked | created) - hidden - {""})
    with suppress(OSError):
        (own / _KNOWN_JOURNALS).parent.mkdir(exist_ok=True)
        disk.write_disposable(own / _KNOWN_JOURNALS, json.dumps([stamps, places]).encode())
    return places


def _may_track_others(index: Path, place: str) -> bool:
    """Look for the name in git's index, which costs a twentieth of running git. Most repositories have one journal."""
    try:
        data = index.read_bytes()
    except OSError:
        return False
    # From version 4 on a path is not written out, and a split index has most paths in another file.
    if data[4:8] > b"\0\0\0\3" or b"link\0" in data[-(1 << 16) :]:
        return True
    own = data.count(os.fsencode(f"{place}{FOLDER_NAME}/")) if place else 0
    return data.count(_MARK.encode()) > own or (own > 0 and data.count(os.fsencode(f"/{place}{FOLDER_NAME}/")) > 0)
