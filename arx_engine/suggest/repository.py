"""A project as suggestions see it, and what is remembered of it between runs."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arx_engine.cache import memos
from arx_engine.cache.database import Database
from arx_engine.cache.stamps import stamp_of
from arx_engine.cache.tables import code_version
from arx_engine.code.roles import is_foreign, is_manifest
from arx_engine.errors import ArxError, GitError, TooOldError
from arx_engine.evidence.manifests import Manifests, own_identity, packages_of
from arx_engine.git.commands import lines
from arx_engine.git.contents import read_source
from arx_engine.git.diffs import WORK_TREE, ChangedFile, changed_files
from arx_engine.git.work_tree import CACHE_IN_GIT, project_files
from arx_engine.record import lazy
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.workspace import Workspace


class Repository:
    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.notes: list[str] = []
        """What could not be read, a sentence each."""
        self.head: str | None = None
        self._workspace = workspace
        self._git_folder: Path | None = None
        self._prefix = ""
        try:
            asked = ("--git-common-dir", "--show-prefix", "--revs-only", "HEAD^{commit}")
            git_folder, self._prefix, *head = lines(self.root, "rev-parse", *asked)
            self._git_folder, self.head = self.root / git_folder, next(iter(head), None)
        except (GitError, TooOldError) as error:
            self.notes.append(f"there is no history to read, so only files were looked at: {error}")
        if self._git_folder and os.path.exists(self._git_folder / "shallow"):
            self.notes.append(
                "this clone is shallow, so older commits were not read; `git fetch --unshallow` gets them"
            )

    @contextmanager
    def noting(self, what: str) -> Iterator[None]:
        """Go on without one kind of evidence if it cannot be read."""
        try:
            yield
        except ArxError as error:
            self.notes.append(f"{what} could not be read: {error}")

    @lazy
    def files(self) -> list[str]:
        """The project's own files, which git does not ignore."""
        return [path for path in project_files(self.root) if not (is_in_a_journal(path) or is_foreign(path))]

    @lazy
    def uncommitted(self) -> list[ChangedFile]:
        changed = changed_files(self.root, self.head, WORK_TREE) if self.head else []
        return [file for file in changed if not is_in_a_journal(file.path)]

    @lazy
    def state(self) -> object:
        """A value that differs whenever any file may."""
        return self.head, self.stamps(file.path for file in self.uncommitted) if self.head else self.stamps(self.files)

    def stamps(self, paths: Iterable[str]) -> list[object]:
        """Return a value that differs once one of these files has changed."""
        return [(path, stamp_of(self.root / path)) for path in paths]

    @lazy
    def manifests(self) -> Manifests:
        def read(path: str) -> tuple[list[str], str | None]:
            with suppress(OSError):
                manifest = read_source(self.root, path)
                return list(packages_of(manifest)), own_identity(manifest)
            return [], None

        found = self.for_each("manifest", {path: self.stamps([path]) for path in self.files if is_manifest(path)}, read)
        return Manifests({path: ids for path, (ids, _) in found.items()}, {own for _, own in found.values() if own})

    # What is remembered

    @lazy
    def _cache(self) -> Database:
        """It lies in git's own folder, since a project need not have a journal yet."""
        version: list[object] = [code_version("adr", "check", "code", "evidence", "suggest")]
        if folder := self._git_folder:
            # What a shallow or a partial clone can tell grows with a fetch.
            growing = [*folder.glob("shallow"), *folder.glob("objects/pack/*.promisor")]
            version += sorted((path.name, path.stat().st_size) for path in growing)
        name = f"suggestions-{zlib.crc32(os.fsencode(self._prefix)):08x}"
        return self._workspace.cache(name, memos.SCHEMA, version, folder and folder / CACHE_IN_GIT)

    def known(self, topic: str) -> dict[str, Any]:
        return self._cache.read(lambda db: memos.known(db, topic))

    def keep(self, topic: str, values: Mapping[str, Any]) -> None:
        if values:
            self._cache.write(lambda db: memos.store(db, topic, values))

    def for_each(self, topic: str, stamps: Mapping[str, object], compute: Callable[[str], Any]) -> dict[str, Any]:
        """Return `compute(name)` for each name, which is worked out again only once its stamp differs."""
        return self.for_all(topic, stamps, lambda names: map(compute, names))

    def for_all(
        self, topic: str, stamps: Mapping[str, object], compute: Callable[[Sequence[str]], Iterable[Any]]
    ) -> dict[str, Any]:
        """Do the same with one call of `compute` for all the names that need it."""
        # As JSON, a name can be stored whatever its bytes, and a stamp compared.
        keys = {name: json.dumps(name) for name in stamps}
        sums = {name: zlib.crc32(json.dumps(stamp).encode()) for name, stamp in stamps.items()}
        known = self.known(topic) if stamps else {}
        stale = [name for name in stamps if known.get(keys[name], [None])[0] != sums[name]]
        new = {
            keys[name]: [sums[name], value] for name, value in zip(stale, compute(stale) if stale else (), strict=True)
        }
        self.keep(topic, new)
        known |= new
        return {name: known[keys[name]][1] for name in stamps}
