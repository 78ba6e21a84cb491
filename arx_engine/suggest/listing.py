"""All the suggestions of a project that are open, best first."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from arx_engine.arguments import choice, not_negative
from arx_engine.errors import InvalidInputError, UnknownEntryError
from arx_engine.evidence.known import still_open, without_repeats
from arx_engine.evidence.suggestion import Suggestion
from arx_engine.fields import SUGGESTION_KINDS, is_person
from arx_engine.storage.root import stored_path
from arx_engine.suggest.files import from_instructions, from_records
from arx_engine.suggest.history import from_history
from arx_engine.suggest.repository import Repository
from arx_engine.text.clean import clip, counted
from arx_engine.workspace import Progress, Workspace

_NOUNS = {
    "records": ("decision record", "decision records"),
    "instruction": ("ruling", "rulings"),
    "dependency": ("change of dependency", "changes of dependency"),
    "revert": ("revert", "reverts"),
    "commit": ("decision in a commit", "decisions in commits"),
    "path": ("entry to give paths", "entries to give paths"),
}


class Suggestions(NamedTuple):
    """One page of the open suggestions."""

    suggestions: tuple[Suggestion, ...]
    total: int
    offset: int
    found: str
    """All of them in a few words, such as "38 decision records, 14 rulings in AGENTS.md"."""
    notes: tuple[str, ...]
    """What could not be read, a sentence each."""

    def to_json(self) -> dict[str, Any]:
        return {"suggestions": [one.to_json() for one in self.suggestions], "total": self.total}


def suggest(
    workspace: Workspace, kinds: Sequence[str], limit: int, offset: int, progress: Progress | None
) -> Suggestions:
    end = not_negative("offset", offset) + limit if not_negative("limit", limit) else None
    kinds = [choice("kind", kind, SUGGESTION_KINDS) for kind in kinds if kind] or SUGGESTION_KINDS
    finder = Finder(workspace, progress)
    is_assistant = not is_person(workspace.actor)
    found = [one for one in finder.open(kinds) if is_assistant or not one.for_assistants]
    page = finder.with_passing_rules(found[offset:end])
    return Suggestions(tuple(page), len(found), offset, _in_words(found), tuple(finder.repository.notes))


def _in_words(suggestions: Sequence[Suggestion]) -> str:
    parts = []
    for kind, nouns in _NOUNS.items():
        if of_kind := [one for one in suggestions if one.kind == kind]:
            sources = {one.source for one in of_kind} if kind in ("records", "instruction") else set()
            place = counted(len(sources), "file" if kind == "instruction" else "place")
            where = f" in {clip(min(sources), 80) if len(sources) == 1 else place}" if sources else ""
            parts.append(counted(sum(one.entries for one in of_kind), *nouns) + where)
    return ", ".join(parts)


class Finder:
    """Finds a project's suggestions. Git runs outside any read of the journal, which other threads may want."""

    def __init__(self, workspace: Workspace, progress: Progress | None = None) -> None:
        self.repository = Repository(workspace)
        self._workspace = workspace
        self._progress = progress

    def open(self, kinds: Sequence[str]) -> list[Suggestion]:
        """List those of some kinds that nobody has answered, best first. Their rules have not been tried yet."""
        found = list(without_repeats(self._by_key(kinds).values()))
        return self._workspace.read(lambda snapshot: still_open(self._workspace, snapshot, found))

    def named(self, keys: Sequence[str]) -> list[Suggestion]:
        """Find suggestions by their keys, whether or not they are open."""
        found = self._by_key({key.partition("-")[0] for key in keys})
        for key in keys:
            if key not in found:
                raise UnknownEntryError(f"no suggestion has the key '{key}'; `arx suggest` lists those that are open")
        return [found[key] for key in keys]

    def _by_key(self, kinds: Collection[str]) -> dict[str, Suggestion]:
        found: dict[str, Suggestion] = {}
        for one in sorted(self._with_stored_paths(self._all(kinds)), key=lambda one: -one.weight):
            if one.kind in kinds:
                found.setdefault(one.key, one)
        return found

    def _all(self, kinds: Collection[str]) -> Iterator[Suggestion]:
        repository, read = self.repository, self._workspace.read
        if "records" in kinds:
            with repository.noting("the decision records"):
                yield from from_records(repository, read(lambda snapshot: snapshot.sources_here))
        if "instruction" in kinds:
            yield from from_instructions(repository)
        if not {"dependency", "revert", "commit"}.isdisjoint(kinds):
            with repository.noting("the history"):
                yield from from_history(repository, self._progress)
        if "path" in kinds and read(lambda snapshot: bool(snapshot.entries)):
            from arx_engine.suggest.paths import missing_paths

            yield from missing_paths(repository, self._workspace.snapshot())

    def _with_stored_paths(self, suggestions: Iterable[Suggestion]) -> Iterator[Suggestion]:
        root = self.repository.root
        for one in suggestions:
            # A commit's files may have gone since.
            paths = [path for path in one.paths if one.kind not in ("revert", "commit") or os.path.lexists(root / path)]
            weight = one.weight - 10 * bool(one.paths and not paths)
            with suppress(InvalidInputError):  # A cloned file may name any path.
                yield one._replace(paths=[stored_path(root, path) for path in paths], weight=weight)

    def with_passing_rules(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Leave off each rule that today's code breaks, or that could not be applied."""
        repository = self.repository

        def name(one: Suggestion, rule: str) -> str:
            return json.dumps([rule, one.paths])

        def tried(names: Sequence[str]) -> Iterable[bool]:
            from arx_engine.check.trial import passing_today

            return passing_today(self._workspace.snapshot(), list(map(json.loads, names)))

        names = [name(one, rule) for one in suggestions for rule in one.rules]
        passes = repository.for_all("rule", dict.fromkeys(names, names and repository.state), tried)
        return [one._replace(rules=[rule for rule in one.rules if passes[name(one, rule)]]) for one in suggestions]
