"""Saying yes or no to suggestions, proposals and assistants' entries, several at a time."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arx_engine.entry import Entry
from arx_engine.errors import InvalidInputError
from arx_engine.evidence.suggestion import Suggestion, is_key
from arx_engine.fields import EVIDENCE, SUGGESTION
from arx_engine.storage.dismissed import add_dismissed
from arx_engine.text.clean import present
from arx_engine.workspace import Progress
from arx_engine.write.drafts import Drafter, refuse_assistant, with_reason
from arx_engine.write.writer import Writer

if TYPE_CHECKING:
    from arx_engine.adr.importer import ImportReport

Draft = Callable[[Drafter, str], None]
"""Drafts the answer to the entry with an id."""


class Answer(NamedTuple):
    """What came of one id or key."""

    key: str | None = None
    """That of a suggestion."""
    entry: Entry | None = None
    """The entry that was written. There is none for a dismissed suggestion, nor for an import."""
    imported: "ImportReport | None" = None

    @property
    def notes(self) -> Sequence[str]:
        return self.entry.effects.notes if self.entry else self.imported.notes if self.imported else ()

    def to_json(self) -> dict[str, Any]:
        imported = self.imported.to_json() if self.imported else {}
        return present(key=self.key) | (self.entry.written_json() if self.entry else imported)


def accept(
    writer: Writer, references: Sequence[str], type: str | None, reason: str, progress: Progress | None
) -> list[Answer]:
    def draft(drafter: Drafter, id: str) -> None:
        drafter.accept(id, type, reason)

    # The rules of a suggestion have just been tried.
    trusting = writer._replace(try_rules=lambda *saved: ())
    subjects = _subjects(writer, references, draft, "accept", progress)
    for one in subjects:
        if isinstance(one, Suggestion):
            _take(trusting._replace(dry_run=True), one, type, reason)
    return [
        _take(trusting, one, type, reason) if isinstance(one, Suggestion) else _answer(writer, draft, one)
        for one in subjects
    ]


def dismiss(writer: Writer, references: Sequence[str], progress: Progress | None) -> list[Answer]:
    answers = []
    for one in _subjects(writer, references, Drafter.dismiss, "dismiss", progress):
        if isinstance(one, Suggestion):
            add_dismissed(writer.workspace.folder, one.key)
        answers.append(Answer(one.key) if isinstance(one, Suggestion) else _answer(writer, Drafter.dismiss, one))
    return answers


def _answer(writer: Writer, draft: Draft, id: str) -> Answer:
    return Answer(entry=writer.write(lambda drafter: draft(drafter, id)))


def _subjects(
    writer: Writer, references: Sequence[str], draft: Draft, verb: str, progress: Progress | None
) -> list[Suggestion | str]:
    """Find the suggestion or the entry's id for each reference. One that cannot be answered stops them all."""
    if not references:
        raise InvalidInputError(f"name at least one id or key to {verb}")
    references = [text.strip().lower() if is_key(text.strip().lower()) else text for text in references]
    found: dict[str, Suggestion] = {}
    if keys := list(filter(is_key, references)):
        from arx_engine.suggest.listing import Finder  # To answer an entry takes no look at the repository.

        refuse_assistant(writer.actor, f"{verb} a suggestion")
        writer.workspace.refresh()
        finder = Finder(writer.workspace, progress)
        open_ones = finder.unanswered(keys)
        found = {one.key: one for one in (finder.with_passing_rules(open_ones) if verb == "accept" else open_ones)}
    ids = {text: _whole_id(writer, draft, text) for text in references if text not in found}
    return [found.get(name, name) for name in dict.fromkeys(ids.get(text, text) for text in references)]


def _whole_id(writer: Writer, draft: Draft, reference: str) -> str:
    _answer(writer._replace(dry_run=True), draft, reference)
    return writer.workspace.index.read(lambda snapshot: snapshot.find(reference).id)


def _take(writer: Writer, suggestion: Suggestion, type: str | None, reason: str) -> Answer:
    """Write what a suggestion suggests."""
    workspace = writer.workspace
    if suggestion.kind == "records":
        from arx_engine.adr.importer import import_adrs

        place = workspace.root / suggestion.source
        return Answer(suggestion.key, imported=None if writer.dry_run else import_adrs(workspace, place, dry_run=False))

    def draft(drafter: Drafter) -> None:
        if suggestion.kind == "path":
            drafter.revise(suggestion.source, {"paths": suggestion.paths}, ())
            return
        extra = {} if writer.dry_run else evidence_keys(workspace.root, suggestion)
        values = {"type": type or "decision", "paths": suggestion.paths, "extra": extra}
        body = with_reason(suggestion.body, reason)
        if suggestion.kind == "revert":
            tombstone = {"title": suggestion.reason, "body": body, "extra": extra}
            drafter.add_undone(values | {"title": suggestion.point}, tombstone)
        else:
            drafter.add(values | {"title": suggestion.title, "body": body, "rules": suggestion.rules})

    return Answer(suggestion.key, writer.write(draft, needs_journal=suggestion.kind == "path"))


def evidence_keys(root: Path, suggestion: Suggestion) -> dict[str, str]:
    """Return the keys by which an entry names its evidence. That of a file has the commit that wrote the line."""
    from arx_engine.git.history import commit_of_line

    commit = commit_of_line(root, suggestion.source, suggestion.line) if suggestion.line else None
    return {EVIDENCE: f"{suggestion.source}@{commit[:12]}" if commit else suggestion.source, SUGGESTION: suggestion.key}
