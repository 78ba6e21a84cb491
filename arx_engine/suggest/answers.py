"""Saying yes or no to suggestions, proposals and assistants' entries, several at a time."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arx_engine.arguments import Values
from arx_engine.entry import Entry
from arx_engine.errors import InvalidInputError
from arx_engine.evidence.suggestion import Suggestion, is_key
from arx_engine.fields import EVIDENCE, LIST_KEYS, SUGGESTION
from arx_engine.storage.dismissed import add_dismissed
from arx_engine.text.clean import clip, present
from arx_engine.workspace import Progress
from arx_engine.write.drafts import Drafter, refuse_assistant, with_reason
from arx_engine.write.writer import Writer

if TYPE_CHECKING:
    from arx_engine.adr.importer import ImportReport

Draft = Callable[[Drafter, str], None]
"""Drafts the answer to the entry with an id."""
Reference = str | Suggestion
"""An entry's id, a suggestion's key, or the suggestion itself, which spares another look at the repository."""


class Answer(NamedTuple):
    """What came of one id or key."""

    key: str | None = None
    """That of a suggestion."""
    entry: Entry | None = None
    """The entry that was written. There is none for a dismissed suggestion, nor for an import."""
    imported: "ImportReport | None" = None
    files: Mapping[Path, bytes] = {}
    """The files that it made, for `Journal.undo`."""

    @classmethod
    def of(cls, entry: Entry, key: str | None = None) -> "Answer":
        return cls(key, entry, files=entry.effects.files)

    @property
    def notes(self) -> Sequence[str]:
        return self.entry.effects.notes if self.entry else self.imported.notes if self.imported else ()

    def to_json(self) -> dict[str, Any]:
        imported = self.imported.to_json() if self.imported else {}
        return present(key=self.key) | (self.entry.written_json() if self.entry else imported)


def accept(
    writer: Writer, references: Sequence[Reference], type: str | None, reason: str, progress: Progress | None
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


def dismiss(writer: Writer, references: Sequence[Reference], progress: Progress | None) -> list[Answer]:
    return [
        Answer(one.key, files=add_dismissed(writer.workspace.folder, one.key))
        if isinstance(one, Suggestion)
        else _answer(writer, Drafter.dismiss, one)
        for one in _subjects(writer, references, Drafter.dismiss, "dismiss", progress)
    ]


def _answer(writer: Writer, draft: Draft, id: str) -> Answer:
    return Answer.of(writer.write(lambda drafter: draft(drafter, id)))


def _subjects(
    writer: Writer, references: Sequence[Reference], draft: Draft, verb: str, progress: Progress | None
) -> list[Reference]:
    """Find the suggestion or the entry's id for each reference. One that cannot be answered stops them all."""
    if not references:
        raise InvalidInputError(f"name at least one id or key to {verb}")
    found = {one.key: one for one in references if isinstance(one, Suggestion)}
    names = [one.key if isinstance(one, Suggestion) else one for one in references]
    names = [text.strip().lower() if is_key(text.strip().lower()) else text for text in names]
    if keys := list(filter(is_key, names)):
        _refuse_answer(writer, keys, verb)
    if unknown := [key for key in keys if key not in found]:
        from arx_engine.suggest.listing import Finder  # To answer an entry takes no look at the repository.

        finder = Finder(writer.workspace, progress)
        named = finder.named(unknown)
        found |= {one.key: one for one in (finder.with_passing_rules(named) if verb == "accept" else named)}
    ids = {text: _whole_id(writer, draft, text) for text in names if text not in found}
    return [found.get(name, name) for name in dict.fromkeys(ids.get(text, text) for text in names)]


def _refuse_answer(writer: Writer, keys: Sequence[str], verb: str) -> None:
    """Raise unless a person answers, and no entry has been made of these suggestions yet."""
    from arx_engine.evidence.known import Known

    refuse_assistant(writer.actor, f"{verb} a suggestion")
    workspace = writer.workspace
    workspace.refresh()
    accepted = workspace.read(lambda snapshot: Known(workspace, snapshot).accepted)
    if key := next((key for key in keys if key in accepted), None):
        raise InvalidInputError(f"{key} is in the journal already, as {clip(accepted[key].id, 80)}")


def _whole_id(writer: Writer, draft: Draft, reference: str) -> str:
    _answer(writer._replace(dry_run=True), draft, reference)
    return writer.workspace.index.read(lambda snapshot: snapshot.find(reference).id)


def _take(writer: Writer, suggestion: Suggestion, type: str | None, reason: str) -> Answer:
    """Write what a suggestion suggests."""
    workspace = writer.workspace
    if suggestion.kind == "records":
        from arx_engine.adr.importer import import_adrs

        report = None if writer.dry_run else import_adrs(workspace, workspace.root / suggestion.source, dry_run=False)
        return Answer(suggestion.key, imported=report, files=report.files if report else {})
    edits = present(type=type or None, body=with_reason(suggestion.body, reason))
    return Answer.of(_write(writer, suggestion, edits), suggestion.key)


def accept_edited(writer: Writer, suggestion: Suggestion, edits: Values) -> Entry:
    if suggestion.kind in ("records", "path"):
        raise InvalidInputError(f"{suggestion.key} suggests no new entry, and is accepted as it is")
    _refuse_answer(writer, [suggestion.key], "accept")
    return _write(writer, suggestion, edits)


def _write(writer: Writer, suggestion: Suggestion, edits: Values) -> Entry:
    """Write a suggestion's entry, with some fields in place of its own. A revert's body goes to its tombstone."""
    is_plain = writer.dry_run or suggestion.kind == "path"
    extra = {} if is_plain else evidence_keys(writer.workspace.root, suggestion)
    values = {"type": "decision", "body": suggestion.body, "paths": suggestion.paths, "extra": extra}

    def draft(drafter: Drafter) -> None:
        if suggestion.kind == "path":
            drafter.revise(suggestion.source, {"paths": suggestion.paths}, ())
        elif suggestion.kind == "revert":
            tried = values | {"title": suggestion.point} | edits
            drafter.add_undone(
                tried | {"body": ""}, {"title": suggestion.reason, "body": tried["body"], "extra": extra}
            )
        else:
            drafter.add(values | {"title": suggestion.title, "rules": suggestion.rules} | edits)

    return writer.write(draft, needs_journal=suggestion.kind == "path" or any(map(edits.get, LIST_KEYS)))


def evidence_keys(root: Path, suggestion: Suggestion) -> dict[str, str]:
    """Return the keys by which an entry names its evidence. That of a file has the commit that wrote the line."""
    from arx_engine.git.history import commit_of_line

    commit = commit_of_line(root, suggestion.source, suggestion.line) if suggestion.line else None
    return {EVIDENCE: f"{suggestion.source}@{commit[:12]}" if commit else suggestion.source, SUGGESTION: suggestion.key}
