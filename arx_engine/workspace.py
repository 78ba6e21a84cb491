"""What every feature works on: a project's files, their index, a clock and an actor."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from arx_engine.homes import Homes
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import Folder, place_in_work_tree
from arx_engine.storage.root import journals_above, journals_holding
from arx_engine.text.dates import moment_argument, to_datetime, to_moment

if TYPE_CHECKING:
    from arx_engine.cache.database import Database
    from arx_engine.cache.index import Index

T = TypeVar("T")
Progress = Callable[[int, int], None]


class Workspace:
    """The arguments are those of `Journal.open`, and `find_nested`, which lists the journals below a folder."""

    def __init__(
        self,
        root: Path,
        *,
        actor: str,
        clock: Callable[[], datetime],
        watch: bool,
        auto_refresh: bool,
        progress: Progress | None,
        propose_only: bool,
        nested: bool,
        find_nested: Callable[[Path], list[str]],
    ) -> None:
        self.root = root
        self.folder = Folder(root)
        self.actor = actor
        self.clock = clock
        self.propose_only = propose_only
        self._watch = watch
        self._auto_refresh = auto_refresh
        self._progress = progress
        self._index: Index | None = None
        self._nested = nested
        self._find_nested = find_nested
        self._met: set[str] = set()
        self._caches: dict[Path, Database] = {}
        self._opening = threading.Lock()
        self._index_is_behind = False
        self.folder.refuse_link_out()

    def now(self) -> datetime:
        return to_datetime(to_moment(self.clock()))

    # Which journals are read

    def nested(self) -> list[str]:
        """List the folders below the root that have a journal, whether or not they are read."""
        return self._present(self._find_nested(self.root))

    def _present(self, listed: Iterable[str]) -> list[str]:
        return sorted(self._met.union(folder for folder in listed if Folder.is_in(self.root, folder)))

    def homes(self) -> Homes:
        """Look for the journals to read: those above, and those below that are wanted."""
        place, above = journals_above(self.root)
        listed = self._find_nested(self.root) if self._nested or self._met else []
        present = self._present(listed)
        below = [place + folder for folder in (present if self._nested else self._met)]
        indexed = [place + folder for folder in present]
        return Homes(self.root, place, [*above, *below], indexed, lacks_some=not set(present).issuperset(listed))

    def meet(self, paths: Iterable[str]) -> bool:
        """Read, from now on, the nested journals that hold these paths, whether or not git knows of them.

        Tell whether there are any new ones.
        """
        found = journals_holding(self.root, paths) - self._met
        if not (found and place_in_work_tree(self.root)[0]):
            return False
        self._met = self._met | found
        self._index_is_behind = True
        return True

    # Reading and writing

    @property
    def index(self) -> Index:
        """Opened at its first use, which a write with no link never comes to."""
        with self._opening:
            if self._index is None:
                from arx_engine.cache.index import Index

                self._index = Index(self.homes, watch=self._watch, progress=self._progress)
            return self._index

    def cache(self, name: str, schema: str, version: object = "", folder: Path | None = None) -> Database:
        """Open a disposable database, by default beside the index. It outlives a rebuild of that."""
        from arx_engine.cache.database import Database

        with self._opening:
            path = (folder or self.folder.cache) / name
            if path not in self._caches:
                self._caches[path] = Database(path.parent, name, schema, version)
            return self._caches[path]

    def refresh(self, *, quick: bool = False) -> str:
        if quick:
            self.index.catch_up()
        else:
            self.index.refresh()
        return self.index.read(lambda snapshot: self.index.token)

    def read(self, ask: Callable[[Snapshot], T], as_of: str | date | None = None) -> T:
        """Answer from the journal as it is now, or as it was at a date."""
        moment = moment_argument("as-of", as_of, self.now(), end_of_day=True) if as_of else None
        is_behind, self._index_is_behind = self._index_is_behind, False
        if self._auto_refresh:
            self.index.refresh()
        elif is_behind:
            self.index.catch_up()
        return self.index.read(lambda snapshot: ask(snapshot.as_of(moment)))

    def snapshot(self) -> Snapshot:
        """Return the journal for slow work, such as running git, during which other threads may read and write."""
        return self.read(lambda snapshot: snapshot)

    @contextmanager
    def writing(self, folder: Folder | None = None, *, catch_up: bool = True) -> Iterator[None]:
        """Hold the writers' lock, with the index knowing of every file that other writers have made."""
        with (folder or self.folder).writing():
            if catch_up:
                self.index.catch_up()
            try:
                with self._index.own_write() if self._index else nullcontext():
                    yield
            finally:
                self._index_is_behind = True

    def close(self) -> None:
        for opened in (self._index, *self._caches.values()):
            if opened is not None:
                opened.close()
