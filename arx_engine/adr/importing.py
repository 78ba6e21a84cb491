"""`arx import`: read the records, plan the entries, and write them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from arx_engine.adr import known, reading
from arx_engine.adr.files import Source, source_name, sources
from arx_engine.adr.formats import plain
from arx_engine.adr.pairing import Pairing
from arx_engine.adr.planning import ALONE, Dated, Plan
from arx_engine.adr.records import Adr, folder_scope, is_shelf
from arx_engine.adr.report import ImportReport, Redacted, Skipped, Unresolved
from arx_engine.adr.vocabulary import vocabulary_of
from arx_engine.errors import GitError, InvalidInputError, StorageError
from arx_engine.git import history as commits
from arx_engine.git.objects import local_blobs
from arx_engine.git.work_tree import ignored_test, uncommitted
from arx_engine.rules import ended_rules, rules
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import clip
from arx_engine.text.dates import parse_moment, to_moment
from arx_engine.text.encoding import decode
from arx_engine.text.secrets import REDACTED
from arx_engine.text.sources import EXTENSIONS, bare_path, source_file
from arx_engine.workspace import Workspace
from arx_engine.write import files as writing


def import_adrs(workspace: Workspace, path: str | os.PathLike[str] | None, *, dry_run: bool) -> ImportReport:
    """Import a folder or a file; or, without `path`, all that was imported before."""
    root, start = workspace.root.resolve(), Path(path or ".").resolve()
    if path is not None and not os.path.exists(path):
        raise InvalidInputError(f"{path} does not exist")
    if path is not None and start.is_relative_to(workspace.folder.path.resolve()):
        raise InvalidInputError(f"{path} is part of the journal itself; name a folder or a file of decision records")
    workspace.index.refresh(thorough=True)
    histories = workspace.index.read(known.histories)
    starts = set(_known_starts(root, histories))
    # A cloned journal is not trusted to name what is outside the project, by its path or through a link.
    inside = sorted(one for one in starts if one.resolve() == one and one.is_relative_to(root))
    report: list[object] = []
    if path is not None:
        # A record's links lead into its folder, if that was imported.
        inside = [next((one for one in inside if start.is_file() and one == start.parent), start)]
    elif not starts:
        raise InvalidInputError("nothing has been imported yet; name a folder or a file of decision records")
    else:
        why = "it is outside the project; name it to import it again"
        report += (Skipped(source_name(root, one), why) for one in starts.difference(inside))
        why = "it has gone, and its entries stay as they are; if it has moved, name its new place"
        # A record that had ended before it moved keeps its old source.
        in_use = set(_known_starts(root, [history for history in histories if history.live]))
        report += (Unresolved(source_name(root, one), why) for one in inside if one in in_use and not one.exists())
        inside = [one for one in inside if one.exists()]
    is_private = _privacy_test(root, None if path is None else start)
    for one in (one for one in inside if set(inside).isdisjoint(one.parents)):
        found = list(sources(root, one, is_private))
        report += _import(workspace, root, one, found, {history.source for history in histories}, dry_run=dry_run)
    return ImportReport.of(report)


def _privacy_test(root: Path, named: Path | None) -> Callable[[Path], bool]:
    """Return a function that tells whether git ignores a path, unless that is the very place that the user named."""
    test = ignored_test(root)

    def is_ignored(path: Path) -> bool:
        return path.is_relative_to(root) and test(path.relative_to(root).as_posix())

    if named and is_ignored(named):
        return lambda path: is_ignored(path) and not (path.is_relative_to(named) or named.is_relative_to(path))
    return is_ignored


def _known_starts(root: Path, histories: list[known.History]) -> Iterator[Path]:
    """The files that were named; and the folders, as far as scopes tell, and above any such as `accepted`."""
    vocabulary = vocabulary_of(root)
    for history in (
        one for one in histories if known.is_imported(one.last_imported) or REDACTED in one.last_imported.body
    ):
        entry, path = history.last_imported, root / source_file(history.source)
        above = [folder for folder in Path(bare_path(path.as_posix())).parents if folder.is_relative_to(root)]
        scopes = [folder_scope(path.relative_to(folder).as_posix(), vocabulary) for folder in above]
        folders = above[scopes.index(entry.scope) if entry.scope in scopes else 0 :] or [path.parent]
        if entry.extra_text(ALONE) or source_file(history.source) != history.source:
            yield path
        else:
            yield next((one for one in folders if not is_shelf(one.name, vocabulary)), folders[-1])


def _import(
    workspace: Workspace, root: Path, start: Path, found: list[Source | Skipped], names: set[str], *, dry_run: bool
) -> list[object]:
    files = [one for one in found if isinstance(one, Source)]
    adrs, others = reading.read(files, vocabulary_of(root), names, named=start.is_file())
    logs = {name for name, reason in others.items() if reason == reading.LOG}
    report: list[object] = [one for one in found if isinstance(one, Skipped)]
    report += (Skipped(name, reason) for name, reason in others.items() if name not in logs)
    committed = cache(lambda: commits.file_dates(start if start.is_dir() else start.parent, EXTENSIONS))

    @cache
    def file_date(path: Path, which: Literal["first", "last", "touched"]) -> Dated:
        """By git, so that every clone agrees; else only the file's day, so that two copies made on one day do."""
        with suppress(GitError):
            if path in committed() and (which == "first" or not uncommitted(path.parent, path.name)):
                return to_moment(getattr(committed()[path], which)), "commit"
        with disk.failing_as(f"read {path}"):
            return parse_moment(str(commits.commit_date(int(path.stat().st_mtime)).date())), "file"

    def ended_on(adr: Adr) -> Dated:
        """Find the commit that gave a record the status which ended it, if it had held before."""
        statement, dates = adr.status.statement, None
        if statement and adr.status.stage != "rejected" and not adr.source.in_log:
            dates = committed().get(adr.source.path)
        if statement and dates and dates.versions[1:]:
            word = plain(statement.text).casefold().partition(" ")[0]
            with suppress(GitError):
                texts = map(decode, local_blobs(adr.source.path.parent, [one.blob for one in dates.versions]))
                lacking = [text.casefold().count(word) < adr.source.text.casefold().count(word) for text in texts]
                gained = [one for one, before in zip(dates.versions[1:], lacking, strict=False) if before]
                if gained:
                    return to_moment(gained[-1].date), "commit"
        return "", adr.date_from

    known_logs = logs.intersection(source_file(name) for name in names if name not in logs)
    for adr in (adr for adr in adrs if not adr.moment):
        is_new_section = source_file(adr.source.name) in known_logs
        adr.moment, adr.date_from = file_date(adr.source.path, "last" if is_new_section else "first")
        # It was not made after the day on which it says that it ended.
        adr.moment, adr.date_from = min((adr.moment, adr.date_from), (adr.status.moment or "~", "record"))
    is_shallow = any(adr.date_from == "commit" for adr in adrs) and commits.is_shallow(files[0].path.parent)
    pairing = Pairing(adrs)
    report += [*pairing.unresolved, *(doubt for adr in adrs for doubt in _doubts(adr, is_shallow))]

    def make_plan(snapshot: Snapshot) -> Plan:
        histories = known.histories(snapshot)
        records = {adr: (adr.source.name, adr.title, adr.source.text) for adr in adrs}
        matched = known.match(histories, records, root, logs)

        def changed_on(adr: Adr) -> Dated:
            return file_date(adr.source.path, "touched" if matched[adr].holds(adr.source.text) else "last")

        plan = Plan(snapshot, workspace, pairing, matched, changed_on, ended_on)
        for adr in pairing.order:
            plan.take(adr, alone=start == adr.source.path and not logs)
        taken = {name for adr, history in matched.items() for name in (adr.source.name, history.source)}
        for history in (one for one in histories if one.source not in taken):
            if history.source in others:
                plan.dismiss(history, others[history.source])
            elif (root / source_file(history.source)).is_relative_to(start) and known.is_gone(history, root, logs):
                what = "section" if source_file(history.source) in logs else "file"
                for entry in history.live:
                    reason = f"the {what} has gone, and {entry.id} stays active; reverse it if it no longer holds"
                    plan.report.append(Unresolved(history.source, reason))
        plan.report += ended_rules(snapshot, snapshot.adding(plan.records)) if plan.records and rules(snapshot) else ()
        return plan

    plan = workspace.index.read(make_plan)
    if plan.records and not dry_run:
        with workspace.writing():
            # Planned again under the lock, so that two imports at once write each entry once.
            plan = workspace.index.read(make_plan)
            for path in filter(os.path.lexists, (workspace.folder.journal / f"{one.id}.md" for one in plan.records)):
                raise StorageError(f"{path} is in the way, and cannot be read as that entry; see `arx doctor`")
            for record in plan.records:
                with disk.failing_as(f"write {record.id} (importing again goes on from there)"):
                    writing.create_file(workspace.folder, record)
    written = {source_file(one.extra_text("source") or "") for one in plan.records}
    for file in (file for file in files if file.name in written):
        report += [Redacted(file.name, file.secrets)] if file.secrets else []
        report += [f"{file.name} {file.doubt}; if so, save it as UTF-8 and import again"] if file.doubt else []
    return [*report, *plan.report]


def _doubts(adr: Adr, is_shallow: bool) -> Iterator[Unresolved]:
    for text in adr.unread_dates[:1]:
        reason = "its date cannot be read, or reads both day first and month first; write it as YYYY-MM-DD"
        yield Unresolved(adr.source.name, reason, clip(plain(text), 200))
    if is_shallow and adr.date_from == "commit":
        yield Unresolved(adr.source.name, "this clone is shallow, so its first commit may be earlier")
