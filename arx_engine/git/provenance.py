"""Who wrote each entry. Each commit is read from git once, whichever branches come and go.

An entry is known by its id and never by git's renames, which take a compacted file and a similar new one for a move.
A source file is known by its path, through renames. Both are *keys*.
"""

import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine import limits
from arx_engine.cache import commits as cached
from arx_engine.cache.commits import KnownCommit, Origin
from arx_engine.cache.tables import code_version
from arx_engine.entry import Entry
from arx_engine.errors import GitError, TooOldError
from arx_engine.git import history
from arx_engine.git.commands import lines, readable
from arx_engine.git.objects import local_blobs
from arx_engine.problem import ARCHIVE_PATH, JOURNAL_PATH
from arx_engine.secrets import without_secrets
from arx_engine.storage import disk
from arx_engine.text import ids
from arx_engine.text.clean import one_line, present
from arx_engine.text.dates import to_second
from arx_engine.text.encoding import readable_name, skimmed
from arx_engine.text.globs import comparable
from arx_engine.text.sources import EXTENSIONS
from arx_engine.workspace import Workspace


class Provenance(NamedTuple):
    """The commit that first added an entry's file, that gave an imported record this text, or that is its evidence."""

    author: str
    commit: str
    date: datetime
    pull_request: int | None = None

    def __str__(self) -> str:
        text = f"{one_line(self.author)}, {self.date:%Y-%m-%d}, {self.commit[:7]}"
        return f"{text}, #{self.pull_request}" if self.pull_request else text

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict() | {"date": to_second(self.date)})


# In order of trust: a title that a host quotes may itself end in the number of an issue.
_PULL_REQUEST = (
    r"\AMerge pull request #?(\d{1,9})\b",  # GitHub and Azure
    r"\AMerge pull request '.*' \([#!](\d{1,9})\)",  # Gitea
    r"\A(?:Merged PR |Pull request #)(\d{1,9}):",  # Azure and Bitbucket Server
    r"^See merge request \S*(?:!|/merge_requests/)(\d{1,9})\b",  # GitLab
    r"\A.*\((?:pull request )?[#!](\d{1,9})\)[ \t\r]*$",  # a squash, and Bitbucket
)


class _SourceText(NamedTuple):
    """Which text of its source file an imported entry holds."""

    source: str
    later: str | None
    """The text, if it came from a later edit of the file. None for the text that was first imported."""


class _Checkout(NamedTuple):
    head: str
    prefix: str
    """The project's folder, from the top of the repository."""
    shallow_commits: list[str]
    """The commits whose parents a shallow clone lacks."""
    state: str
    """A checksum of the shallow list and the mailmap, which both change how a commit reads."""


def provenances(workspace: Workspace, entries: Iterable[Entry]) -> dict[str, Provenance]:
    """Return the provenance of these entries by id, where git knows it."""
    return _provenances(workspace, *_clues(entries))


def provenances_by_id(workspace: Workspace, id: str | None) -> dict[str, Provenance]:
    """Return the provenance of one entry, or of all. Other threads may use the index while git runs."""
    clues = workspace.read(lambda snapshot: _clues(snapshot.entries if id is None else [snapshot.find(id)]))
    try:
        return _provenances(workspace, *clues)
    except TooOldError:  # An entry can be shown without git, so an old git must not prevent that.
        return {}


def _clues(entries: Iterable[Entry]) -> tuple[dict[str, _SourceText | None], dict[str, str]]:
    """Return by id the text that each entry holds, and the commit that it has as evidence."""
    texts, evidence = {}, {}
    for entry in (entry for entry in entries if not entry.home.is_included):
        texts[entry.id] = _source_text(entry)
        if entry.evidence and (commit := re.search(r"(?:^|@)([0-9a-f]{12,64})$", entry.evidence)):
            evidence[entry.id] = commit[1]
    return texts, evidence


def _source_text(entry: Entry) -> _SourceText | None:
    """Say which text of its source an entry holds. A revision that only repeats it is its own writer's."""
    if not (source := entry.source_here):
        return None
    new, seen = entry, {entry}
    while olds := [old for old in new.before if old not in seen and _is_same_record(old, new)]:
        old = min(olds, key=lambda one: one.id)
        if old.body != new.body:
            return _SourceText(source, " ".join(new.body.split()))
        # An import repeats a record that has moved, which changes nothing in who wrote it.
        if new is entry and old.source == new.source:
            return None
        new = old
        seen.add(old)
    return _SourceText(source, None)


def _is_same_record(old: Entry, new: Entry) -> bool:
    return old.source is not None and (old.is_version_of(new) or old.source == new.source)


def _provenances(
    workspace: Workspace, texts: Mapping[str, _SourceText | None], evidence: Mapping[str, str]
) -> dict[str, Provenance]:
    if not texts:
        return {}
    try:
        checkout = _checkout(workspace.root)
        files = {id: _file_key(posixpath.normpath(checkout.prefix + text.source)) for id, text in texts.items() if text}
        origins = _origins(workspace, checkout, [*files.values(), *map(_id_key, texts)])
        cited = history.named_commits(workspace.root, set(evidence.values()), with_files=False)
    except GitError:
        return {}
    found = {id: origins.get(files.get(id) or _id_key(id)) for id in texts}
    later = {id: text.later for id, text in texts.items() if text and text.later is not None}
    edits = _editing_commits(workspace.root, later, {id: origin for id in later if (origin := found[id])})
    # A later text that is no edit of the file was written into the journal.
    found |= {id: edits.get(id) or origins.get(_id_key(id)) for id in later}
    by_start = {
        commit.id[:12]: Origin(commit.id, readable(commit.author), commit.seconds, _number(commit)) for commit in cited
    }
    found |= {id: by_start[commit[:12]] for id, commit in evidence.items() if commit[:12] in by_start}
    return {id: _provenance(origin) for id, origin in found.items() if origin}


def _editing_commits(root: Path, texts: Mapping[str, str], files: Mapping[str, Origin]) -> dict[str, Origin]:
    """Find the last commit that gave its file each of these texts."""
    ids = list({blob for file in files.values() for blob, _ in file.edits})
    try:
        blobs = zip(ids, local_blobs(root, ids), strict=True)
    except GitError:  # A partial clone lacks the texts.
        return {}
    held = {blob: " ".join(without_secrets(skimmed(data)).split()) for blob, data in blobs}
    return {id: Origin(*origin) for id, file in files.items() for blob, origin in file.edits if held[blob] == texts[id]}


def _provenance(origin: Origin) -> Provenance:
    return Provenance(origin.author, origin.commit, history.commit_date(origin.seconds), origin.pull_request)


def _id_key(id: str) -> str:
    """An entry whose id another journal has too is shown as NAME:ID."""
    return f"id:{ids.canonical_id(id.rpartition(':')[2])}"


def _file_key(path: str) -> str:
    return f"file:{comparable(readable_name(path))}"


def _checkout(root: Path) -> _Checkout:
    answer = lines(root, "rev-parse", "--show-cdup", "--show-prefix", "--git-path", "shallow", "HEAD^{commit}")
    if len(answer) != 4:
        raise GitError("not in a work tree")
    up, prefix, shallow_file, head = answer
    shallow, mailmap = _read_if_present(root / shallow_file), _read_if_present(root / up / ".mailmap")
    return _Checkout(head, prefix, shallow.decode().split(), f"{zlib.crc32(shallow)} {zlib.crc32(mailmap)}")


def _read_if_present(path: Path) -> bytes:
    try:
        return disk.read_file(path, limits.ENTRY_BYTES)[0]
    except OSError:
        return b""


def _origins(workspace: Workspace, checkout: _Checkout, keys: Collection[str]) -> Mapping[str, Origin]:
    cache = workspace.cache("commits", cached.SCHEMA, code_version("git"))
    stored = cache.read(lambda db: cached.stored_origins(db, checkout.state, checkout.head, keys))
    if stored is not None:
        return stored
    commits = cache.read(lambda db: cached.known_commits(db, checkout.state))
    if checkout.head not in commits:
        commits |= _new_commits(workspace.root, checkout, commits)
    origins = _trace_origins(commits, checkout.head)
    cache.write(lambda db: cached.store(db, checkout.state, checkout.head, commits, origins))
    return origins


def _new_commits(root: Path, checkout: _Checkout, known: Mapping[str, KnownCommit]) -> dict[str, KnownCommit]:
    tips = known.keys() - {parent for commit in known.values() for parent in commit.parents}
    pathspecs = [history.ANY_ARCHIVE, *(f":(top,icase)*.{extension}" for extension in EXTENSIONS)]
    # Merges and commits that touch no such file too, since they tell which pull request brought the others.
    everything = ("--full-history", "--sparse", "-c", "--ignore-missing")
    commits = history.file_commits(root, [checkout.head, *(f"^{tip}" for tip in tips)], pathspecs, *everything)
    stated = _stated_ids(root, commits)
    return {commit.id: _known_commit(commit, stated.get(commit.id, []), checkout) for commit in commits}


def _stated_ids(root: Path, commits: list[history.Commit]) -> dict[str, list[str]]:
    """Find the ids that each commit added in the archive, or in a file that is not named after its id."""
    from arx_engine.storage import entry_file  # Needed only for commits that are not cached yet.

    changes = [(commit.id, change) for commit in commits for change in commit.changes if change.status != "D"]
    archiving = [commit for commit, change in changes if change.path.endswith(ARCHIVE_PATH)]
    odd = [(commit, change) for commit, change in changes if _is_oddly_named_entry(change.path)]
    stated: dict[str, list[str]] = {}
    with suppress(GitError):  # A partial clone lacks the texts.
        if archiving:
            stated = history.archived_ids(root, archiving)
        contents = local_blobs(root, [change.blob for _, change in odd])
        for (commit, change), data in zip(odd, contents, strict=True):
            record = entry_file.read_bytes(data[: limits.ENTRY_BYTES], change.path.rpartition("/")[2]).record
            if record:
                stated.setdefault(commit, []).append(record.id)
    return stated


def _entry_name(path: str) -> str | None:
    """Return the name of a file in a journal without its extension, or None for any other file."""
    folder, _, name = path.rpartition("/")
    return readable_name(name).rpartition(".")[0] if f"/{folder}".endswith(f"/{JOURNAL_PATH}") else None


def _is_oddly_named_entry(path: str) -> bool:
    name = _entry_name(path)
    return name is not None and not ids.hex_part(name)


def _known_commit(commit: history.Commit, stated_ids: list[str], checkout: _Checkout) -> KnownCommit:
    added = list(map(_id_key, stated_ids))
    moved, appeared = [], []
    changed = (one for one in commit.changes if one.status in "MR" and one.blob != one.old_blob)
    edited = [(_file_key(one.path), one.blob) for one in changed if _entry_name(one.path) is None]
    for change in commit.changes:
        name = _entry_name(change.path)
        if name is not None:
            if change.status in "AR?":
                added.append(_id_key(name))
        elif change.status == "A":
            added.append(_file_key(change.path))
        elif change.status == "R":
            moved.append((_file_key(change.old_path), _file_key(change.path)))
        elif change.status == "?":
            appeared.append(_file_key(change.path))
    if commit.id in checkout.shallow_commits:
        added, appeared = [], added
    return KnownCommit(
        commit.parents, readable(commit.author), commit.seconds, _number(commit), added, moved, appeared, edited
    )


def _number(commit: history.Commit) -> int | None:
    """Return the number of the pull request that a commit's message names."""
    matches = (re.search(pattern, commit.message, re.MULTILINE | re.ASCII) for pattern in _PULL_REQUEST)
    return next((int(found[1]) for found in matches if found), None)


def _trace_origins(commits: Mapping[str, KnownCommit], head: str) -> dict[str, Origin]:
    """Replay the history up to `head`, and return the commit in which each key began."""
    origins: dict[str, Origin | None] = {}
    edits: defaultdict[str, list[tuple[str, Origin]]] = defaultdict(list)
    for id, pull_request in _parents_first(commits, head):
        commit = commits[id]
        origin = Origin(id, commit.author, commit.seconds, commit.pull_request or pull_request)
        origins.update({new: origins.get(old) for old, new in commit.moved})
        for key in commit.added:
            origins.setdefault(key, origin)
        for key in commit.appeared:
            origins.setdefault(key, None)
        edits.update({new: list(edits[old]) for old, new in commit.moved})
        for key, blob in commit.edited:
            edits[key].append((blob, origin))
    return {key: origin._replace(edits=edits.get(key, ())) for key, origin in origins.items() if origin}


def _parents_first(commits: Mapping[str, KnownCommit], head: str) -> Iterator[tuple[str, int | None]]:
    """Yield each commit, with the innermost pull request whose merge brought it in.

    A first parent's history is walked first, so what is left for the other parents is what their merge brought.
    """
    seen = set()
    pending: list[tuple[str, int | None, bool]] = [(head, None, False)]
    while pending:
        id, pull_request, parents_are_done = pending.pop()
        if parents_are_done:
            yield id, pull_request
        elif id not in seen and id in commits:
            seen.add(id)
            commit = commits[id]
            pending.append((id, pull_request, True))
            pending += [(parent, commit.pull_request or pull_request, False) for parent in commit.parents[:0:-1]]
            pending += [(parent, pull_request, False) for parent in commit.parents[:1]]
