"""The commands that fill a journal: init, suggest, accept and dismiss."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arx_engine import Entry, counted, one_line
from arx_tui.cli.command import Command
from arx_tui.cli.output import on_terminal, say, say_styled, styled, tell, tell_notes, wrapped
from arx_tui.cli.record import WriteCommand, tell_doubts, tell_effects

if TYPE_CHECKING:
    from arx_engine import Answer, Suggestion, Suggestions

_READING = "Reading the history"
_INDENT = 4
_REASON_LINES = 2


class InitCommand(Command):
    def run(self) -> tuple[Sequence[Path], Suggestions]:
        # Not through `call`, which would announce the new journal a second time.
        created = self.operation.call(self.journal)
        self.session.warn_if_ignored()
        self.session.refresh()
        return created, self.journal.suggest(limit=1, progress=self.session.progress(_READING))

    def print_json(self, result: tuple[Sequence[Path], Suggestions]) -> None:
        (created, found), root = result, self.journal.root
        names = [path.relative_to(root).as_posix() for path in created]
        self.session.report({"root": str(root), "created": names, "suggestions": found.total})

    def print_text(self, result: tuple[Sequence[Path], Suggestions]) -> None:
        created, found = result
        for path in created:
            say(f"Created {path}")
        if not created:
            say(f"{self.journal.root / '.arx'} is already set up.")
            if not (self.session.root or Path.cwd().samefile(self.journal.root)):
                tell_notes(["to give this folder a journal of its own, run `arx --root . init`"])
        if found.total:
            say(f"Found {found.found}.\nNext: arx suggest")
        elif not self.journal.list(limit=1):
            say('Found no decisions in the repository.\nNext: arx add decision "WHAT YOU CHOSE" --body "WHY"')
        tell_notes(found.notes)


class SuggestCommand(Command):
    def run(self) -> Any:
        return self.call(progress=self.session.progress(_READING))

    def print_text(self, page: Suggestions) -> None:
        if not page.total:
            say("No suggestions.")
        elif on_terminal():
            say_styled(line for one in page.suggestions for line in _described(one))
        else:
            say_styled(styled(one_line(f"{one.key} ({_facts(one)}) - {one.title}")) for one in page.suggestions)
        tell_notes(page.notes)
        if len(page.suggestions) < page.total:
            tell(f"These are the best {len(page.suggestions):,} of {page.total:,}; --limit 0 lists all.")
        if page.total and on_terminal():
            tell("Answer with `arx accept KEY...` or `arx dismiss KEY...`.")


def _facts(one: Suggestion) -> str:
    rules = (f"rule: {rule}" for rule in one.rules)
    return one_line("; ".join([one.short_place, *rules, *([f"for {', '.join(one.paths)}"] if one.paths else ())]))


def _described(one: Suggestion) -> Iterator[str]:
    first, *rest = wrapped(one_line(one.title), len(one.key) + 2)
    yield f"{styled(one.key, fg='cyan')}  {styled(first.lstrip(), bold=True)}"
    yield from (styled(line, bold=True) for line in rest)
    yield from (styled(line, fg="yellow") for line in wrapped(_facts(one), _INDENT))
    yield from (styled(line, dim=True) for line in wrapped(one_line(one.gist), _INDENT, _REASON_LINES))
    yield ""


class AcceptCommand(WriteCommand):
    def run(self) -> Sequence[Answer]:
        answers: Sequence[Answer] = self.call_even_if_stale(progress=self.session.progress(_READING))
        self.session.note_problems()
        return answers

    def print_json(self, answers: Sequence[Answer]) -> None:
        notes = (note for answer in answers for note in answer.notes)
        self.session.report(self.operation.to_json(answers), *self.warnings, *notes)

    def print_text(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            if answer.entry:
                say_styled(styled(one_line(line)) for line in _written(answer.entry, answer.key))
                tell_effects(answer.entry)
                if answer.key and answer.entry.rules:
                    tell_notes([f"from now on arx enforces: {'; '.join(answer.entry.rules)}"])
            elif report := answer.imported:
                say(f"Imported {counted(len(report.imported), 'entry', 'entries')} (accepts {answer.key})")
                tell_notes([*report.notes, *(f"{one.source}: {one.reason}" for one in report.unresolved)])
            else:
                say(f"Dismissed suggestion: {answer.key}")

    def finish(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            if answer.entry:
                tell_doubts(answer.entry)


DismissCommand = AcceptCommand


def _written(entry: Entry, key: str | None) -> Iterator[str]:
    if entry.dismissed:
        yield f"Created tombstone: {entry.id} (reverses {entry.reverses[0]})"
    elif any(old.type == "proposal" for old in entry.before):
        yield f"Created entry: {entry.id} (supersedes {', '.join(entry.supersedes)})"
    else:
        yield f"Created entry: {entry.id} ({f'revises {entry.revises[0]}' if entry.revises else f'accepts {key}'})"
    if entry.undone_by:
        yield f"Created tombstone: {entry.undone_by.id} (reverses {entry.id})"
