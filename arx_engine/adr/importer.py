"""`arx import`: read the records, plan the entries, write them, and report."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine.adr.files import Skipped, Source, source_name, sources
from arx_engine.adr.history import History, Identity, histories, is_imported, match
from arx_engine.adr.links import Links, Unresolved
from arx_engine.adr.outline import plain
from arx_engine.adr.plan import ALONE, Dates, Imported, Linked, Plan
from arx_engine.adr.records import LOG, folder_scope, is_grouping, read
from arx_engine.adr.vocabulary import vocabulary_of
from arx_engine.entry import EndedRule
from arx_engine.errors import InvalidInputError, StorageError
from arx_engine.git.history import is_shallow
from arx_engine.git.moves import follower
from arx_engine.git.work_tree import ignored_test
from arx_engine.losses import ended_rules
from arx_engine.rules import rules
from arx_engine.secrets import REDACTED
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import clip, present
from arx_engine.text.sources import bare_path, source_file
from arx_engine.workspace import Workspace
from arx_engine.write.files import as_file, create_file


class Redacted(NamedTuple):
    """A file whose credentials were left out of its entries."""

    source: str
    kinds: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.source} holds {' and '.join(self.kinds)}, which the journal has as {REDACTED}; revoke it"


class _Written(NamedTuple):
    path: Path
    data: bytes


class ImportReport(NamedTuple):
    imported: tuple[Imported, ...]
    linked: tuple[Linked, ...]
    skipped: tuple[Skipped, ...]
    unresolved: tuple[Unresolved, ...]
    ended_rules: tuple[EndedRule, ...] = ()
    redacted: tuple[Redacted, ...] = ()
    guesses: tuple[str, ...] = ()
    """A sentence for each file whose encoding was guessed."""
    files: Mapping[Path, bytes] = {}
    """The files that it makes, for `Journal.undo`."""

    @property
    def notes(self) -> list[str]:
        return [*map(str, self.ended_rules), *map(str, self.redacted), *self.guesses]

    @classmethod
    def of(cls, items: Sequence[object]) -> ImportReport:
        by_source = attrgetter("source")
        return cls(
            tuple(item for item in items if isinstance(item, Imported)),
            tuple(item for item in items if isinstance(item, Linked)),
            tuple(sorted((item for item in items if isinstance(item, Skipped)), key=by_source)),
            tuple(sorted((item for item in items if isinstance(item, Unresolved)), key=by_source)),
            tuple(item for item in items if isinstance(item, EndedRule)),
            tuple(item for item in items if isinstance(item, Redacted)),
            tuple(item for item in items if isinstance(item, str)),
            dict(item for item in items if isinstance(item, _Written)),
        )

    def to_json(self) -> dict[str, Any]:
        def listed(items: Iterable[Linked | Skipped | Unresolved | Redacted]) -> list[dict[str, Any]]:
            return [present(**item._asdict()) for item in items]

        return present(
            imported=[entry.to_json() for entry in self.imported],
            linked=listed(self.linked),
            skipped=listed(self.skipped),
            unresolved=listed(self.unresolved),
            ended_rules=[rule.to_json() for rule in self.ended_rules] or None,
            redacted=listed(self.redacted) or None,
        )


def import_adrs(workspace: Workspace, path: str | os.PathLike[str] | None, *, dry_run: bool) -> ImportReport:
    """Import a folder or a file; or, without `path`, all that was imported before."""
    root = workspace.root.resolve()
    named = None if path is None else Path(path).resolve()
    if path is not None and not os.path.exists(path):
        raise InvalidInputError(f"{path} does not exist")
    if named and named.is_relative_to(workspace.folder.path.resolve()):
        raise InvalidInputError(f"{path} is part of the journal itself; name a folder or a file of decision records")
    workspace.index.refresh(thorough=True)
    known = workspace.index.read(histories)
    report: list[object] = []
    if named:
        # A record's links lead into its folder, if that was imported.
        is_in_known_folder = (
            named.is_file() and named.parent.is_relative_to(root) and named.parent in _places(root, known)
        )
        places = [named.parent if is_in_known_folder else named]
    else:
        places, report = _places_to_revisit(root, known)
    is_private = _privacy_test(root, named)
    for place in places:
        if set(places).isdisjoint(place.parents):
            found = list(sources(root, place, is_private))
            report += [one for one in found if isinstance(one, Skipped)]
            files = [one for one in found if isinstance(one, Source)]
            report += _Import(workspace, place, files, {history.source for history in known}).run(dry_run=dry_run)
    return ImportReport.of(report)


def titles_in(root: Path, place: Path, known: Collection[str]) -> dict[str, str]:
    """Return the title of each record in a folder or a file of the project, by its source, given those `known`."""
    root = root.resolve()
    files = [one for one in sources(root, place.resolve(), _privacy_test(root, None)) if isinstance(one, Source)]
    return {adr.source.name: adr.title for adr in read(files, vocabulary_of(root), known, named=place.is_file())[0]}


def _places(root: Path, known: Iterable[History]) -> set[Path]:
    """Work out which files and folders earlier imports were given."""
    vocabulary = vocabulary_of(root)

    @cache
    def imported_folder(folder: Path, scope: str | None) -> Path | None:
        """Go up as far as the scope tells, and then above any folder such as `accepted`."""
        above = [one for one in (folder, *folder.parents) if one.is_relative_to(root)]
        scopes = [folder_scope(folder.relative_to(one).parts, vocabulary) for one in above]
        above = above[scopes.index(scope) :] if scope in scopes else above
        return next((one for one in above if not is_grouping(one.name, vocabulary)), above[-1] if above else None)

    places = set()
    for history in known:
        entry, path = history.last_imported, root / source_file(history.source)
        if not (is_imported(entry) or REDACTED in entry.body):
            continue
        if entry.record.extra_text(ALONE) or source_file(history.source) != history.source:
            places.add(path)
        else:
            places.add(imported_folder(Path(bare_path(path.as_posix())).parent, entry.scope) or path.parent)
    return places


def _places_to_revisit(root: Path, known: list[History]) -> tuple[list[Path], list[object]]:
    """Return the places of earlier imports that can be read again, and a report on the others."""
    places = _places(root, known)
    if not places:
        raise InvalidInputError("nothing has been imported yet; name a folder or a file of decision records")
    readable = []
    report: list[object] = []
    for place in sorted(places):
        # A cloned journal is not trusted to name what is outside the project, by its path or through a link.
        if place.resolve() != place or not place.is_relative_to(root):
            report.append(Skipped(source_name(root, place), "it is outside the project; name it to import it again"))
        elif place.exists():
            readable.append(place)
        # A record that had ended before it moved keeps its old source.
        elif place in _places(root, [history for history in known if history.live]):
            reason = "it has gone, and its entries stay as they are; if it has moved, name its new place"
            report.append(Unresolved(source_name(root, place), reason))
    return readable, report


def _privacy_test(root: Path, named: Path | None) -> Callable[[Path], bool]:
    """Return a function that tells whether git ignores a path, unless that is the very place that the user named."""
    test = ignored_test(root)

    def is_ignored(path: Path) -> bool:
        return path.is_relative_to(root) and test(path.relative_to(root).as_posix())

    if named and is_ignored(named):
        return lambda path: is_ignored(path) and not (path.is_relative_to(named) or named.is_relative_to(path))
    return is_ignored


class _Import:
    """The import of one folder or file."""

    def __init__(self, workspace: Workspace, place: Path, files: list[Source], known: set[str]) -> None:
        """Read the records in `files`. `known` are the sources that the journal has."""
        self._workspace = workspace
        self._root = workspace.root.resolve()
        self._place = place
        self._files = files
        self._adrs, self._others = read(files, vocabulary_of(self._root), known, named=place.is_file())
        self._logs = {name for name, reason in self._others.items() if reason == LOG}
        self._dates = Dates(place if place.is_dir() else place.parent)
        self._fill_in_dates(self._logs.intersection(map(source_file, known - self._logs)))
        self._links = Links(self._adrs)

    def _fill_in_dates(self, known_logs: set[str]) -> None:
        for adr in self._adrs:
            if not adr.moment:
                is_new_section = source_file(adr.source.name) in known_logs
                dated = self._dates.of_file(adr.source.path, "last" if is_new_section else "first")
                # It was not made after the day on which it says that it ended.
                adr.moment, adr.date_from = min(dated, (adr.status.moment, "record")) if adr.status.moment else dated

    def run(self, *, dry_run: bool) -> list[object]:
        report: list[object] = [Skipped(name, reason) for name, reason in self._others.items() if reason != LOG]
        report += [*self._links.unresolved, *self._doubtful_dates()]
        plan = self._workspace.index.read(self._plan)
        if plan.records and not dry_run:
            plan = self._write(plan)
        report += (_Written(*as_file(self._workspace.folder, record)) for record in plan.records.values())
        written = {source_file(record.extra_text("source") or "") for record in plan.records.values()}
        for file in self._files:
            if file.secrets and file.name in written:
                report.append(Redacted(file.name, file.secrets))
            if file.doubt and file.name in written:
                report.append(f"{file.name} {file.doubt}; if so, save it as UTF-8 and import again")
        return [*report, *plan.report]

    def _doubtful_dates(self) -> Iterator[Unresolved]:
        lacks_history = any(adr.date_from == "commit" for adr in self._adrs) and is_shallow(self._files[0].path.parent)
        for adr in self._adrs:
            if adr.unread_date:
                reason = "its date cannot be read, or reads both day first and month first; write it as YYYY-MM-DD"
                yield Unresolved(adr.source.name, reason, clip(plain(adr.unread_date), 200))
            if lacks_history and adr.date_from == "commit":
                yield Unresolved(adr.source.name, "this clone is shallow, so its first commit may be earlier")

    def _plan(self, snapshot: Snapshot) -> Plan:
        known = histories(snapshot)
        records = {adr: Identity(adr.source.name, adr.title, adr.source.text) for adr in self._adrs}
        matched = match(known, records, self._root, self._logs)
        plan = Plan(snapshot, self._workspace.root, self._workspace.actor, self._links, matched, self._dates)
        for adr in self._links.order:
            plan.add(adr, alone=adr.source.path == self._place and not self._logs)
        taken = {name for adr, history in matched.items() for name in (adr.source.name, history.source)}
        for history in known:
            if history.source not in taken and (loss := self._loss(history)):
                for entry in history.live:
                    reason = f"{loss}, and {entry.id} stays active; reverse it if it no longer holds"
                    plan.report.append(Unresolved(history.source, reason))
        if plan.records and rules(snapshot):
            plan.report += ended_rules(snapshot, snapshot.adding(plan.records.values()), follower(self._workspace))
        return plan

    def _loss(self, history: History) -> str | None:
        """Say why an imported source is not among the records, unless it lies elsewhere or could not be read."""
        file = source_file(history.source)
        if history.source in self._others:
            return self._others[history.source] if any(map(is_imported, history.live)) else None
        if (self._root / file).is_relative_to(self._place) and history.is_gone(self._root, self._logs):
            return "the section has gone" if file in self._logs else "the file has gone"
        return None

    def _write(self, planned: Plan) -> Plan:
        folder = self._workspace.folder
        with self._workspace.writing():
            # Planned again if the journal has changed, so that two imports at once write each entry once.
            plan = self._workspace.index.read(lambda now: planned if now is planned.snapshot else self._plan(now))
            for id in plan.records:
                if os.path.lexists(path := folder.journal / f"{id}.md"):
                    raise StorageError(f"{path} is in the way, and cannot be read as that entry; see `arx doctor`")
            for record in plan.records.values():
                with disk.failing_as(f"write {record.id} (importing again goes on from there)"):
                    create_file(folder, record)
        return plan
