"""Tracing a path that matches nothing through git's renames, committed or not, to where its files are now."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.areas import Move, patterns
from arx_engine.git.commands import literal
from arx_engine.git.diffs import STAGED, WORK_TREE, ChangedFile, changed_files, files_at
from arx_engine.git.history import Commit, file_commits
from arx_engine.git.objects import Blob, contents, prefix_and_head
from arx_engine.graph import reachable
from arx_engine.record import lazy
from arx_engine.storage import disk
from arx_engine.text.encoding import skimmed
from arx_engine.text.globs import Patterns, split_fixed
from arx_engine.text.likeness import moved_files, same_files

_MOST_HOPS = 10
_MOST_PATHSPECS = 200
_MOST_STRAGGLERS = 3
# What stays in a folder whose files have moved, and so does not keep its path alive.
_LEFTOVER = r"(?i)\.ds_store|thumbs\.db|\.gitignore|\.(git)?keep|readme(\.\w+)?"
# Git pairs any two empty files, such as `__init__.py`, which is no evidence.
_EMPTY_BLOBS = {"e69de29bb2d1", "473a0f4c3be8"}


class Traced(NamedTuple):
    witnesses: Sequence[str]
    """A file for each place that it leads to."""
    move: Move | None


class _Step(NamedTuple):
    """A commit, the staged change or the unstaged one. Empty files are left out."""

    before: str
    seconds: int | None
    added: Sequence[str]
    deleted: Sequence[str]
    """Both include the renamed files."""
    renamed: Mapping[str, str]


class _Contents(NamedTuple):
    """How many files a place held after a move: those that came with it, any other old ones, and new ones."""

    ours: int
    others: int
    new: int


class Tracer:
    def __init__(self, root: Path, state: str = WORK_TREE) -> None:
        """Trace paths up to `state`: the work tree or a commit."""
        self._root = root
        self._state = state
        self._files_at = cache(lambda state: list(files_at(root, state)))
        self._commit_step = cache(self._read_commit)
        self._witnesses: dict[str, str] = {}
        self._with_leftovers: set[str] = set()
        self._hops: dict[str, Move | None] = {}
        """For each path that matches nothing, where its files went next."""

    def moves(self, places: Iterable[str]) -> dict[str, Move]:
        return {place: traced.move for place, traced in self.trace(list(places)).items() if traced.move}

    def trace(self, places: Sequence[str]) -> dict[str, Traced]:
        pending = set(places)
        for _ in range(_MOST_HOPS):
            if not (dead := self._matching_nothing(pending)):
                break
            hops = self._next_hops(dead)
            self._hops |= hops
            pending = {new for hop in hops.values() if hop for new in (*hop.paths, *hop.exact)} - self._hops.keys()
        return {place: self._traced(place) for place in places}

    def _traced(self, place: str) -> Traced:
        hop = self._hops.get(place)
        if not hop or (place in self._with_leftovers and not hop.paths):
            return Traced([self._witnesses[place]] if place in self._witnesses else [], None)
        paths, exact = self._ends(place, lambda move: move.paths), self._ends(place, lambda move: move.exact)
        former = [path for path in self._passed(place, lambda move: move.paths) if path not in self._witnesses]
        return Traced([self._witnesses[path] for path in paths], Move(paths, exact, hop.seconds, former))

    def _ends(self, place: str, onward: Callable[[Move], Sequence[str]]) -> list[str]:
        return _outermost([path for path in self._passed(place, onward) if path in self._witnesses])

    def _passed(self, place: str, onward: Callable[[Move], Sequence[str]]) -> Iterator[str]:
        return reachable([place], lambda path: onward(hop) if (hop := self._hops.get(path)) else ())

    def _matching_nothing(self, places: set[str]) -> set[str]:
        dead = places - self._witnesses.keys()
        tree = patterns(self._root, dead)
        for file in self._files_at(self._state) if dead else ():
            for place in dead.intersection(tree.governing(file)):
                if file.startswith(folder := place.rstrip("/") + "/") and re.fullmatch(_LEFTOVER, file[len(folder) :]):
                    self._with_leftovers.add(place)
                else:
                    self._witnesses[place] = file
                    dead.remove(place)
            if not dead:
                break
        return dead

    # The steps in which a path lost its files

    def _next_hops(self, places: set[str]) -> dict[str, Move | None]:
        """Go back from the newest step, and for each path stop at the last that gave it a file."""
        tree = Patterns(places)
        steps: defaultdict[str, list[_Step]] = defaultdict(list)
        open_places = set(places)
        held: Counter[str] = Counter()
        for gained, lost, step in self._history(places):
            came, went = (Counter(one for file in files for one in tree.governing(file)) for files in (gained, lost))
            for place in open_places & went.keys():
                steps[place].insert(0, step())
            held.update(went)
            for place in open_places & came.keys() & steps.keys():
                # An older branch may bring a file or two to a folder that has moved already.
                was_revived = (
                    not went[place] and place not in gained and held[place] <= min(came[place], _MOST_STRAGGLERS)
                )
                held[place] -= came[place]
                if not was_revived:
                    open_places.remove(place)
            if not open_places:
                break
        return {place: self._hop(place, steps[place]) if place in steps else None for place in places}

    def _history(self, places: set[str]) -> Iterator[tuple[Sequence[str], Sequence[str], Callable[[], _Step]]]:
        """Yield each step near these paths, newest first: files that came, files that went, and the whole of it."""
        for step in self._uncommitted if self._state == WORK_TREE else ():
            yield step.added, step.deleted, partial(_Step, *step)
        if self._tip:
            folders = {"/".join(split_fixed(place)[0]) or "." for place in places}
            # A cloned journal may give any path.
            inside = [literal(folder) for folder in folders if folder.isprintable() and not folder.startswith("..")]
            pathspecs = inside if 0 < len(inside) <= _MOST_PATHSPECS else ["."]
            for commit in reversed(file_commits(self._root, [self._tip], pathspecs, "--relative", "--diff-filter=ADR")):
                part = _step_of(commit)
                yield part.added, part.deleted, partial(self._commit_step, commit.id)

    @lazy
    def _tip(self) -> str | None:
        return prefix_and_head(self._root)[1] if self._state == WORK_TREE else self._state

    def _read_commit(self, id: str) -> _Step:
        return _step_of(file_commits(self._root, [f"{id}^!"], [], "--relative")[0])

    @lazy
    def _uncommitted(self) -> list[_Step]:
        """The staged change is a step of its own, so that a file may be rewritten after `git mv`."""
        unstaged = _step_between(STAGED, changed_files(self._root, STAGED, WORK_TREE))
        if not self._tip:
            return [unstaged]
        staged = _step_between(self._tip, changed_files(self._root, self._tip, STAGED))
        # The two will be one commit, so what is new in either came with the move.
        return [unstaged, staged._replace(added=[*staged.added, *unstaged.added])]

    # Where they went

    def _hop(self, place: str, steps: Sequence[_Step]) -> Move:
        lost = [(file, step) for step in steps for file in _matches(place, step.deleted)]
        renames = [(old, step.renamed[old], step) for old, step in lost if old in step.renamed]
        ours = {new for _, new, _ in renames}
        foreign = {new for step in steps for new in step.renamed.values()} - ours
        new_files = {file for step in steps for file in step.added} - ours - foreign

        @cache
        def contents_of(candidate: str, before: str) -> _Contents:
            others = _matches(candidate, chain(self._files_at(before), foreign))
            return _Contents(len(_matches(candidate, ours)), len(others), len(_matches(candidate, new_files)))

        def new_paths(is_heir: Callable[[_Contents], bool]) -> list[str]:
            folders: dict[str, None] = {}
            for old, new, step in renames:
                for candidate in _candidates(place, old, new):
                    if candidate in folders or is_heir(contents_of(candidate, step.before)):
                        folders[candidate] = None
                        break
            return _outermost([*folders, *ours])

        def is_mostly_ours(place: _Contents) -> bool:
            # One file that was saved from a deleted folder does not make its new home the folder's heir.
            return 4 * place.others < place.ours and 2 * place.ours >= min(sum(place), len(lost))

        return Move(new_paths(is_mostly_ours), new_paths(lambda place: place.ours == sum(place) > 0), steps[-1].seconds)


def _outermost(paths: Sequence[str]) -> list[str]:
    """Leave out the paths that a folder or a glob among them governs."""
    tree = Patterns(path for path in paths if path.endswith("/") or "*" in path)
    return sorted({path for path in paths if set(tree.governing(path)) <= {path}})


def _matches(pattern: str, files: Iterable[str]) -> list[str]:
    start = "/".join(split_fixed(pattern)[0]) if pattern.isascii() else ""
    return list(filter(Patterns([pattern]).govern, (file for file in files if file.startswith(start))))


def _candidates(place: str, old: str, new: str) -> Iterator[str]:
    """Yield the paths, widest first, that `place` may have become, given that one of its files moved so."""
    fixed, rest = split_fixed(place)
    below, steps = old.split("/")[len(fixed) :], new.split("/")
    if not below:
        return
    for depth in range(len(below) if rest in ((), ("**",)) else 1):
        kept = below[depth:]
        if steps[-len(kept) :] == kept and (folder := steps[: -len(kept)]):
            yield "/".join([*folder, *rest]) + ("/" if place.endswith("/") or not rest else "")


def _step_of(commit: Commit) -> _Step:
    changes = [one for one in commit.changes if _EMPTY_BLOBS.isdisjoint((one.blob[:12], one.old_blob[:12]))]
    return _Step(
        before=commit.parents[0] if commit.parents else commit.id,
        seconds=commit.seconds,
        added=[change.path for change in changes if change.status in "A?R"],
        deleted=[change.old_path for change in changes if change.status in "DR"],
        renamed={change.old_path: change.path for change in changes if change.status == "R"},
    )


def _step_between(before: str, files: Sequence[ChangedFile]) -> _Step:
    """Pair the files by their texts, since git sees no move to a file that is still untracked."""
    deleted = {file.path: file.old for file in files if file.old and not file.new}
    added = {file.path: file.new for file in files if file.new and not file.old}
    if not (deleted and added):
        return _Step(before, None, list(added), list(deleted), {})
    old_ids, new_ids = ({path: _content_id(side) for path, side in sides.items()} for sides in (deleted, added))
    renamed = {old: new for new, old in same_files(old_ids, new_ids).items()}
    arrived = set(renamed.values())
    olds = _lines({path: side for path, side in deleted.items() if path not in renamed})
    news = _lines({path: side for path, side in added.items() if path not in arrived})
    alike = {old: new for new, old in moved_files(olds, news).items()}
    return _Step(before, None, [*arrived, *news], [*renamed, *olds], renamed | alike)


def _content_id(side: Blob | str) -> str:
    """Return git's name for a file's content, if it has one and the file is not empty."""
    return side.id if isinstance(side, Blob) and side.id[:12] not in _EMPTY_BLOBS else ""


def _lines(sides: Mapping[str, Blob | str]) -> dict[str, Sequence[str]]:
    """Read the files that can be read and are not empty."""
    blobs = contents(side for side in sides.values() if isinstance(side, Blob))
    found: dict[str, Sequence[str]] = {}
    for path, side in sides.items():
        with suppress(OSError):
            if data := blobs[side] if isinstance(side, Blob) else disk.read_file(side, limits.ENTRY_BYTES)[0]:
                found[path] = skimmed(data).split("\n")
    return found
