"""Making, updating and removing the copies in `included/`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from arx_engine import limits
from arx_engine.check.changes import with_files
from arx_engine.errors import ArxError, InvalidInputError
from arx_engine.homes import ALL, TOP, Home, Homes
from arx_engine.include import sources
from arx_engine.include.report import Inclusion, Inclusions, compared
from arx_engine.include.sources import Source
from arx_engine.problem import INCLUDED_PATH, Problem
from arx_engine.record import Copy, Record, lazy, merged
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk, included
from arx_engine.storage.folder import Folder
from arx_engine.storage.included import Included, Parts, Pin
from arx_engine.storage.journal_files import read_files
from arx_engine.text.clean import clip
from arx_engine.workspace import Workspace
from arx_engine.write.drafts import refuse_assistant

_MOST_NOTES = 5


def include(
    workspace: Workspace,
    source: str | None,
    name: str | None,
    ref: str | None,
    *,
    update: bool,
    check: bool,
    remove: str | None,
) -> Inclusions:
    workspace.refresh()
    homes = workspace.homes()
    copies = _Copies(workspace, homes.own)
    if remove is not None:
        if source or name or ref or update or check:
            raise InvalidInputError("remove takes only the name of the copy")
        return Inclusions([copies.remove(remove)])
    if source is not None and name is not None:
        return Inclusions([copies.add(source, name, ref, replace=update or check, dry_run=check)])
    if not (update or check):
        if source is not None or name is not None or ref is not None:
            raise InvalidInputError("give a source and a name for it, as in `arx include URL --as org`")
        return Inclusions([each.describe(one) for each in _all(workspace, homes) for one in each.kept])
    if chosen := source or name:
        return Inclusions([copies.update(copies.named(chosen), ref, dry_run=check)])
    if ref is not None:
        raise InvalidInputError("name the copy that is to follow this ref")
    return Inclusions(
        [each.update_or_report(one, dry_run=check) for each in _all(workspace, homes) for one in each.kept]
    )


def _all(workspace: Workspace, homes: Homes) -> list["_Copies"]:
    """Return the copies that its own journal keeps, and those of each nested one."""
    return [_Copies(workspace, home) for home in homes.all if home.is_writable]


class _Copies:
    """The copies that one journal keeps."""

    def __init__(self, workspace: Workspace, home: Home) -> None:
        self._workspace = workspace
        self._home = home
        self._folder = Folder.of(home)

    @lazy
    def kept(self) -> dict[str, Included]:
        files = included.read_all(self._folder)
        return {name: copy for file, copy in files.items() if (name := included.name_of(file))}

    def named(self, name: str) -> str:
        if name.lower() not in self.kept:
            others = f"there is: {', '.join(self.kept)}" if self.kept else "this journal includes none"
            # It may be a URL, with credentials.
            shown = f" as '{name}'" if re.fullmatch(included.NAME, name.lower()) else " under that name"
            raise InvalidInputError(f"no journal is included{shown}; {others}")
        return name.lower()

    def describe(self, name: str) -> Inclusion:
        copy = self.kept[name]
        return Inclusion(
            self._shown(name), "kept", copy.pin, len(_ids(copy.parts)), notes=tuple(map(str, copy.problems))
        )

    def add(self, typed: str, name: str, ref: str | None, *, replace: bool, dry_run: bool) -> Inclusion:
        name = name.strip().lower()
        if not re.fullmatch(included.NAME, name) or name in (TOP, ALL):
            raise InvalidInputError(
                f"'{clip(name, 60)}' cannot be the name; use up to 40 letters, digits, - and _, and not {TOP} or {ALL}"
            )
        source, root = Source.typed(typed, self._folder.root), self._folder.root
        old = self.kept.get(name)
        if old and old.pin.source != source.stored and not replace:
            raise InvalidInputError(f"{name} is included from another source; to change that, add --update")
        homes = self._workspace.homes()
        if any(Path(home.root).resolve() == Path(source.address) for home in homes.all):
            raise InvalidInputError(f"the journal in {source.address} is read here already")
        if ref is None:
            ref = old.pin.ref if old and old.pin.source == source.stored else ""
        result = self._refresh(name, source, ref, is_named=True, dry_run=dry_run)
        if not dry_run:
            sources.remember_as_named(root, source)
        return result

    def update(self, name: str, ref: str | None, *, dry_run: bool) -> Inclusion:
        copy, root = self.kept[name], self._folder.root
        if not copy.pin.source:
            raise InvalidInputError(
                f"{copy.problems[0] if copy.problems else name + ' names no source'}; include it anew"
            )
        source = Source.of(copy.pin.source, root)
        is_named = sources.was_named(root, source)
        if source.is_local and not is_named:
            raise InvalidInputError(
                f"its source is on this machine, at {clip(source.address, 200)}, and you have not named it. If it is"
                f" the journal that is meant, run `arx include FOLDER --as {name} --update` once, in {root}"
            )
        return self._refresh(name, source, copy.pin.ref if ref is None else ref, is_named=is_named, dry_run=dry_run)

    def update_or_report(self, name: str, *, dry_run: bool) -> Inclusion:
        """One source that cannot be reached does not hold up the others."""
        try:
            return self.update(name, None, dry_run=dry_run)
        except ArxError as error:
            return self.describe(name)._replace(outcome="failed", error=str(error), notes=())

    def remove(self, name: str) -> Inclusion:
        name = self.named(name)
        refuse_assistant(self._workspace.actor, "remove an included journal")
        result = self._compared(name, self.describe(name)._replace(outcome="removed", notes=()), b"")
        with self._workspace.writing(self._folder, catch_up=False), disk.failing_as(f"remove {self._path(name)}"):
            self._path(name).unlink(missing_ok=True)
            with suppress(OSError):
                self._folder.included.rmdir()
        return result

    def _refresh(self, name: str, source: Source, ref: str, *, is_named: bool, dry_run: bool) -> Inclusion:
        old = self.kept.get(name)
        if old and old.pin[:2] != (source.stored, ref) and not dry_run:
            refuse_assistant(self._workspace.actor, "change the source or the ref of an included journal")
        commit, files = sources.fetch(source, ref, is_named=is_named)
        copies, problems = read_files(Homes(Path()), files)
        parts = self._workspace.read(lambda snapshot: _parts(copies, snapshot))
        unread = [problem for problem in problems if problem.may_hide_a_rule]
        pin = Pin(source.stored, ref, commit)
        if old and unread and not _ids(parts) >= _ids(old.parts):
            raise InvalidInputError(f"the copy would lose entries, since the source cannot be read whole: {unread[0]}")
        data = included.render(pin, parts)
        if len(data) > limits.INCLUDED_BYTES:
            raise InvalidInputError(limits.INCLUDED_TOO_LARGE)
        result = Inclusion(self._shown(name), "included", pin, len(_ids(parts)), notes=_notes(unread))
        if old and _is_current(old, included.read_bytes(data, self._path(name).name)):
            return result._replace(outcome="current", pin=old.pin)
        result = self._compared(
            name, result._replace(outcome="behind" if dry_run else "updated" if old else "included"), data
        )
        if not dry_run:
            with self._workspace.writing(self._folder, catch_up=False), disk.failing_as(f"write {self._path(name)}"):
                disk.make_folder(self._folder.included)
                disk.write_file(self._path(name), data, self._folder.path)
        return result

    def _compared(self, name: str, inclusion: Inclusion, data: bytes) -> Inclusion:
        """Add what it changes to give a copy these bytes, or with none to remove it."""

        def compare(before: Snapshot) -> Inclusion:
            after = with_files(before, {f"{self._home.prefix}{INCLUDED_PATH}/{name}.md": data}, same_ids=True)
            return compared(inclusion, before, after)

        return self._workspace.read(compare)

    def _shown(self, name: str) -> str:
        return self._home._replace(included=name).name

    def _path(self, name: str) -> Path:
        return self._folder.included / f"{name}.md"


def _is_current(old: Included, new: Included) -> bool:
    """A commit that changes no entry makes no copy old."""
    return not old.problems and old.parts == new.parts and old.pin._replace(commit="") == new.pin._replace(commit="")


def _parts(copies: Iterable[Copy], snapshot: Snapshot) -> Parts:
    """Sort the source's entries by journal. Of those that it includes, leave out ours, and any that came twice."""
    ours = {(copy.id, copy.moment) for copy in snapshot.copies if not copy.home.is_included}
    by_journal: defaultdict[str, defaultdict[str, list[Copy]]] = defaultdict(lambda: defaultdict(list))
    for copy in copies:
        # A circle brings back an older copy of ours, in which what we have ended since would hold again.
        if not (copy.home.is_included and (copy.id, copy.moment) in ours):
            by_journal[copy.home.included][copy.id].append(copy)
    parts: dict[str, list[Record]] = {}
    taken: list[set[str]] = []
    for name in sorted(by_journal, key=lambda name: (len(name.split("/")), name)):
        records = [_without_secrets(merged(same)) for same in by_journal[name].values()]
        contents = {record.content() for record in records}
        # Without this, a circle of three would make the copy longer at each update.
        if not any(contents <= earlier for earlier in taken):
            parts[name] = records
            taken.append(contents)
    return parts


def _without_secrets(record: Record) -> Record:
    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(cleaned, value))
        return without_secrets(value) if isinstance(value, str) else value

    values = record.head() | {"body": record.body, "extra": dict(record.extra)}
    return Record(**cleaned(values))


def _ids(parts: Parts) -> set[str]:
    return {record.id for records in parts.values() for record in records}


def _notes(unread: Sequence[Problem]) -> tuple[str, ...]:
    notes = [f"the source has a problem, and the copy lacks what that hides: {one}" for one in unread[:_MOST_NOTES]]
    return (*notes, *(["it has more; `arx doctor` lists them there"] if unread[_MOST_NOTES:] else []))
