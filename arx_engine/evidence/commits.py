"""Reading many commits for what they suggest. The result depends on each commit alone, so that it can be kept."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine.errors import GitError
from arx_engine.evidence import reverts
from arx_engine.evidence.change import in_manifests, in_message, own_manifests
from arx_engine.evidence.jobs import rivals_of
from arx_engine.evidence.manifests import changed_words, folder_of
from arx_engine.evidence.mentions import COMPARES
from arx_engine.evidence.messages import is_by_a_bot
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.evidence.wording import has
from arx_engine.git.contents import source_of
from arx_engine.git.diffs import ChangedFile
from arx_engine.git.history import Commit, named_commits
from arx_engine.git.objects import Blob, contents
from arx_engine.kinds import Edit

_COMMITS_AT_ONCE = 500
_MERGE_CHARS = 300
# A whole dependency on one line of a TOML file: a key with its value, or an item of a list.
_ONE_LINE_DEPENDENCY = rb'(?m)^(?:(?!name )([\w-]++)(?:\.workspace)? = (?:\{.*\}|"[^"\n]*+"|true)| ++"([\w.-]++).*",)$'


class Found(NamedTuple):
    """What one commit holds. All plain values, so that it can be kept as JSON."""

    suggestions: Sequence[Suggestion] = ()
    removed: Mapping[str, Sequence[str]] = {}
    """Some lines that its revert took out, by file."""
    is_partial: bool = False
    """Whether the clone lacks something that it would take to read all of it."""


class _Batch(NamedTuple):
    commits: Sequence[Commit]
    texts: Mapping[Any, bytes] | None
    """Each side of the manifests that they change, by its blob. None if the clone lacks one."""


def read_commits(root: Path, ids: Sequence[str]) -> Iterator[dict[str, Found | None]]:
    """Yield what each commit holds, some hundreds at a time. Git reads the next ones meanwhile."""
    batches = [ids[start : start + _COMMITS_AT_ONCE] for start in range(0, len(ids), _COMMITS_AT_ONCE)]
    with ThreadPoolExecutor(1) as git:
        coming = git.submit(_fetch, root, ids[:_COMMITS_AT_ONCE])
        for batch, following in zip(batches, [*batches[1:], ()], strict=False):
            (commits, texts), coming = coming.result(), git.submit(_fetch, root, following)
            yield dict.fromkeys(batch) | {commit.id: _read(root, commit, texts) for commit in commits}


def suggestions_in(root: Path, ids: Sequence[str]) -> Iterator[tuple[str, Suggestion]]:
    """Yield each suggestion of these commits with its commit, whether or not it still stands."""
    for found in read_commits(root, ids):
        yield from ((id, one) for id, held in found.items() if held for one in held.suggestions)


def _fetch(root: Path, ids: Sequence[str]) -> _Batch:
    try:
        commits = [commit for commit in named_commits(root, ids) if not is_by_a_bot(commit)]
        # A merge has no changes of its own, but its message may be the only one to say what its branch did.
        merges = [
            commit.id for commit in commits if commit.parents[1:] and has(COMPARES, commit.message[:_MERGE_CHARS])
        ]
        whole = {commit.id: commit for commit in named_commits(root, merges, "--diff-merges=first-parent")}
        commits = [whole.get(commit.id, commit) for commit in commits]
    except GitError:  # A partial clone may even lack the trees.
        return _Batch(
            [commit for commit in named_commits(root, ids, with_files=False) if not is_by_a_bot(commit)], None
        )
    files = (file for commit in commits for file in own_manifests(_files(root, commit)))
    sides = (side for file in files for side in (file.old, file.new) if isinstance(side, Blob))
    try:
        return _Batch(commits, contents(sides, may_fetch=False))
    except GitError:
        return _Batch(commits, None)


def _files(root: Path, commit: Commit) -> list[ChangedFile]:
    def blob(id: str) -> Blob | None:
        return Blob(root, id) if id.strip("0") else None

    return [ChangedFile(change.path, blob(change.old_blob), blob(change.blob)) for change in commit.changes]


def _read(root: Path, commit: Commit, texts: Mapping[Any, bytes] | None) -> Found | None:
    suggestions = list(in_message(commit))
    files = _files(root, commit)
    manifests = own_manifests(files)
    try:
        if texts is not None and (edits := _worth_parsing(root, commit, manifests, texts)):
            suggestions += in_manifests(root, edits, files, commit)
        removed = reverts.removed_lines(root, commit) if any(one.reason for one in suggestions) else {}
    except GitError:
        return Found(suggestions, is_partial=True)
    is_partial = texts is None and bool(manifests or not files)
    return Found(suggestions, removed, is_partial) if suggestions or is_partial else None


def _worth_parsing(
    root: Path, commit: Commit, manifests: Sequence[ChangedFile], texts: Mapping[Any, bytes]
) -> list[Edit]:
    """Return the manifests whose names change: none, unless a commit drops one of these or says that it will."""
    staying = {folder_of(file.path) for file in manifests if file.new}
    words = {file: changed_words(texts.get(file.old, b""), texts.get(file.new, b"")) for file in manifests}
    lost = {word for file in manifests if folder_of(file.path) in staying for word in words[file][0]}
    gained = {word for file in manifests for word in words[file][1]}
    # In Cargo, `package` puts another one behind a name that stays.
    drops = lost - gained or any(file.old and b"package" in words[file][1] for file in manifests)
    if not (drops or (manifests and has(COMPARES, commit.message.partition("\n")[0]))):
        return []
    # To parse TOML takes most of the time, and only the packages that change, their rivals and those spoken of matter.
    changed = b" ".join(word for sides in words.values() for side in sides for word in side)
    rivals = (rival for word in lost for rival in rivals_of(word.decode()))
    of_interest = _letters(changed + " ".join([commit.message, *rivals]).encode(errors="replace"))

    def edit(file: ChangedFile) -> Edit:
        old, new = texts.get(file.old, b""), texts.get(file.new, b"")
        if drops and file.path.endswith(".toml"):
            old, new = _trimmed(old, new, of_interest), _trimmed(new, old, of_interest)
        sides = (file.old, old), (file.new, new)
        before, after = (source_of(root, data, file.path) if side else None for side, data in sides)
        return Edit(before, after)

    return [edit(file) for file in manifests if any(words[file])]


def _trimmed(manifest: bytes, other_side: bytes, of_interest: bytes) -> bytes:
    """Leave out the dependencies that both sides of a TOML file give on the very same line, unless they matter."""
    same = set(other_side.split(b"\n"))

    def kept(line: re.Match[bytes]) -> bytes:
        matters = line[0] not in same or b"package" in line[0] or _letters(line[1] or line[2]) in of_interest
        return line[0] if matters else b""

    return re.sub(_ONE_LINE_DEPENDENCY, kept, manifest)


def _letters(text: bytes) -> bytes:
    return text.lower().translate(None, b"-_.")
