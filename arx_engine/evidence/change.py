"""The suggestions that one change holds: a commit, or what is not committed yet."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from arx_engine import limits
from arx_engine.code.roles import is_foreign, is_lock_file, is_manifest, is_prose
from arx_engine.code.source import Source
from arx_engine.evidence.dependencies import changed_dependencies
from arx_engine.evidence.manifests import Packages, packages_of
from arx_engine.evidence.messages import Message, stated_decisions
from arx_engine.evidence.reverts import revert_of
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.git.contents import read_sides, source_of
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.history import Commit, before_arrival
from arx_engine.kinds import Edit
from arx_engine.storage.folder import is_in_a_journal

_MOST_FILES_READ = 150
_LARGEST_CODE_BYTES = 200_000
_LONGEST_SWAP_SECONDS = 2 * 365 * 24 * 3600


def in_uncommitted(root: Path, files: Sequence[ChangedFile]) -> list[Suggestion]:
    """Find the swaps of a change that has no message yet."""
    manifests = read_edits(root, own_manifests(files))
    return in_manifests(root, manifests, files) if manifests else []


def in_message(commit: Commit) -> Iterator[Suggestion]:
    revert = revert_of(commit)
    yield from (one for one in stated_decisions(commit) if not (revert and one.for_assistants))
    yield from filter(None, [revert])


def own_manifests(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    return [file for file in files if is_manifest(file.path) and not is_foreign(file.path)]


def in_manifests(
    root: Path, manifests: Sequence[Edit], files: Sequence[ChangedFile], commit: Commit | None = None
) -> list[Suggestion]:
    """Find the dependencies that a change to `files` swaps or removes. Its source is a manifest."""
    others = (
        file for file in files if not (is_lock_file(file.path) or is_prose(file.path) or is_in_a_journal(file.path))
    )

    def code() -> list[Edit]:
        return read_edits(
            root, sorted(others, key=lambda file: not (file.old and file.new))[:_MOST_FILES_READ], _LARGEST_CODE_BYTES
        )

    def earlier(manifest: str, package: str) -> Packages:
        id, seconds = (commit.id, commit.seconds) if commit else ("HEAD", int(time.time()))
        data = before_arrival(root, id, manifest, package, max(0, seconds - _LONGEST_SWAP_SECONDS))
        return packages_of(source_of(root, data, manifest))

    return list(changed_dependencies(manifests, Message(commit.message if commit else ""), code, earlier))


def read_edits(root: Path, files: Sequence[ChangedFile], most_bytes: int = limits.ENTRY_BYTES) -> list[Edit]:
    """Read both sides of some files, but of none that is too large. Raise GitError if a partial clone lacks one."""
    sides = [((file.path, is_new), side) for file in files for is_new, side in enumerate((file.old, file.new)) if side]
    read = dict(read_sides(sides, may_fetch=False))
    unread = {path for (path, _), data in read.items() if not isinstance(data, bytes) or len(data) > most_bytes}

    def side(path: str, is_new: bool) -> Source | None:
        data = read.get((path, is_new))
        return source_of(root, data, path) if isinstance(data, bytes) else None

    paths = (file.path for file in files if (file.old or file.new) and file.path not in unread)
    return [Edit(side(path, False), side(path, True)) for path in paths]
