"""Where the files of the journal's paths have gone, from the cache wherever that is still true."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from arx_engine.areas import Follow, Move, Moves, around, names_from_top, stored_places
from arx_engine.cache import paths
from arx_engine.cache.stamps import ABSENT, stamp_of
from arx_engine.cache.tables import code_version
from arx_engine.entry import Entry
from arx_engine.errors import GitError, TooOldError
from arx_engine.homes import Home
from arx_engine.rules import Rule, rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder, in_git_folder
from arx_engine.workspace import Workspace


def follower(workspace: Workspace, state: str | None = None, *, afresh: bool = False) -> Follow:
    """Return a function that finds what became of entries' paths, in the work tree unless `state` is a commit."""
    if state is None or not re.fullmatch("[0-9a-f]+", state):
        return partial(find_moves, workspace, afresh=afresh)
    from arx_engine.git.renames import Tracer

    tracer = cache(lambda root: Tracer(root, state))
    return partial(_in_each_journal, lambda root, places: tracer(root).moves(places))


def followed_rules(workspace: Workspace, snapshot: Snapshot, *, afresh: bool = False) -> list[Rule]:
    """Return the rules in force, as they apply to the work tree."""
    ruling = (entry for entry in snapshot.placed if entry.record.rule_texts or entry.type == "override")
    return rules(snapshot, find_moves(workspace, ruling, afresh=afresh))


def moves_around(workspace: Workspace, snapshot: Snapshot, paths: Iterable[str]) -> Moves:
    """Find what became of the paths of the journals above some files, which go from the root."""
    return find_moves(workspace, around(snapshot.placed, names_from_top(snapshot, paths)))


def find_moves(workspace: Workspace, entries: Iterable[Entry], *, afresh: bool = False) -> Moves:
    """Find what became of these entries' paths in the work tree. Where git cannot tell, nothing has moved.

    The cache does not see a deleted file come back untracked. With `afresh`, what it knows of moves is not used.
    """
    return _in_each_journal(partial(_moves_in, workspace, afresh=afresh), entries)


def _in_each_journal(trace: Callable[[Path, set[str]], Mapping[str, Move]], entries: Iterable[Entry]) -> Moves:
    places: defaultdict[Home, set[str]] = defaultdict(set)
    # The paths of an included entry were not written for our files, and stay as they are.
    for entry in (entry for entry in entries if not entry.home.is_included):
        places[entry.home].update(stored_places(entry))
    found = {home: trace(Path(home.root), places[home]) for home in places if os.path.isdir(home.root)}
    return {(home, place): move for home, moves in found.items() for place, move in moves.items()}


def _moves_in(workspace: Workspace, folder: Path, places: set[str], *, afresh: bool) -> dict[str, Move]:
    root = f"{folder}{os.sep}"
    wanted = [place for place in places if not os.path.isfile(root + place)]
    index = in_git_folder(folder, "index") if wanted else None
    stamp = stamp_of(index) if index else ABSENT
    if stamp == ABSENT:
        return {}

    def is_true(path: paths.KnownPath | None) -> bool:
        if path is None or path.stamp not in (None, stamp) or (afresh and path.move):
            return False
        return all(os.path.lexists(root + file) for file in path.witnesses)

    database = workspace.cache("paths", paths.SCHEMA, code_version(), Folder(folder).cache)
    known = database.read(paths.known_paths)
    if stale := [place for place in wanted if not is_true(known.get(place))]:
        from arx_engine.git.renames import Tracer  # Most runs need no git.

        with suppress(GitError, TooOldError):
            for place, (witnesses, move) in Tracer(folder).trace(stale).items():
                # A sparse checkout lacks some files.
                present = [file for file in witnesses if os.path.lexists(root + file)]
                known[place] = paths.KnownPath(present, None if present and not move else stamp, move)
            database.write(lambda db: paths.store(db, known))
    return {place: Move(*facts) for place in wanted if place in known and (facts := known[place].move)}
