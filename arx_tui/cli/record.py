"""The commands that record an entry: where the body comes from, stale links, and what a write did."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Sequence
from typing import Any

import click

from arx_engine import LINKS, Entry, StaleEntryError, counted, one_line, same_subject
from arx_tui.cli.command import Command, flag, standard_input
from arx_tui.cli.output import say, tell, tell_notes


class WriteCommand(Command):
    warnings: Sequence[str] = ()

    def call_even_if_stale(self, **overrides: Any) -> Any:
        """A link to a stale entry is made all the same, with a warning."""
        try:
            return self.call(**overrides)
        except StaleEntryError as stale:
            result = self.call(allow_stale=True, **overrides)
            tell(f"warning: {stale}")
            self.warnings = [str(stale)]
            return result


def tell_effects(entry: Entry) -> None:
    _tell_linked(entry)
    for restored in entry.effects.restored:
        tell(f'Restored "{restored.numbered_title}" as {restored.id}')
    tell_notes(entry.effects.notes)


def _tell_linked(entry: Entry) -> None:
    """Give the title of each entry that a write names, so that a wrong id or number is noticed.

    A script is told only of imported records, whose numbers are the easiest to mistake.
    """
    revised = entry.follow("revises")
    kept = {(link, other.id) for old in revised for link in LINKS for other in old.follow(link.key)}
    for link in LINKS:
        for other in entry.follow(link.key):
            is_repeat = (link, other.id) in kept or (link.key == "supersedes" and other in revised)
            if not is_repeat and (other.source or sys.stderr.isatty()):
                tell(f"{link.label.capitalize()}: {other.numbered_title}")


def tell_doubts(entry: Entry) -> None:
    if doubted := entry.effects.put_in_doubt:
        tell(f"This puts {counted(len(doubted), 'entry', 'entries')} in doubt; see `arx review`:")
        for other in doubted:
            tell(f"  {other.id} - {other.numbered_title}")


class RecordCommand(WriteCommand):
    def parameters(self) -> list[click.Parameter]:
        parameters = []
        for parameter in super().parameters():
            parameters.append(parameter)
            if parameter.name == "body":
                parameters.append(flag("--edit", help="Write the body in $VISUAL or $EDITOR."))
        return parameters

    def run(self) -> Entry:
        if self.given.get("body") == "-":
            self.given["body"] = standard_input()
        if self.given.get("edit"):
            from arx_tui.editing import edited

            with edited(self.given["body"] or "") as body:
                self.given["body"] = body
                entry = self._write()
        else:
            entry = self._write()
        if entry.predecessors:
            self.session.note_problems()
        return entry

    def _write(self) -> Entry:
        entry: Entry = self.call_even_if_stale()
        return entry

    def print_json(self, entry: Entry) -> None:
        others = {key: [one.to_json() for one in found] for key, found in self._same_subject(entry).items()}
        self.session.report(self.operation.to_json(entry) | others, *self.warnings, *entry.effects.notes)

    def print_text(self, entry: Entry) -> None:
        say(one_line(self.operation.to_text(entry)))
        tell_effects(entry)
        # A script does not pay for reading the journal.
        others = self._same_subject(entry) if sys.stderr.isatty() else {}
        for other in others.get("similar", ()):
            tell(f"On the same subject: {other.id} - {other.numbered_title}")
        for other in others.get("tried", ()):
            why = f" ({other.undone_by.title})" if other.undone_by else ""
            tell(f"Tried and undone: {other.id} - {other.numbered_title}{why}")

    def finish(self, entry: Entry) -> None:
        tell_doubts(entry)

    def _same_subject(self, entry: Entry) -> dict[str, Sequence[Entry]]:
        if entry.revises or (entry.type == "tombstone" and entry.reverses):
            return {}
        self.session.refresh()
        linked = [id for ids in entry.links.values() for id in ids]
        found = same_subject(self.journal, entry.title, entry.body, entry.paths, [entry.id, *linked])
        tell_notes(self.journal.meaning().notes)
        return found


class ReviseCommand(RecordCommand):
    def run(self) -> Entry:
        given = self.given
        if given["drop"] or given["edit"]:
            self.session.refresh()
            old = self.journal.get(given["id"])
            if given["edit"] and given["body"] is None:
                given["body"] = old.body
            given["drop"] = tuple(self._as_stored(value, old.paths) for value in given["drop"])
        return super().run()

    def _as_stored(self, value: str, paths: Sequence[str]) -> str:
        """Turn a path that was typed from a subfolder into the one that the entry has."""
        from_root = posixpath.normpath(self.session.project_path(value).replace("\\", "/"))
        return from_root if value not in paths and from_root in map(posixpath.normpath, paths) else value


class SupersedeCommand(RecordCommand):
    def run(self) -> Entry:
        given = self.given
        if given["edit"] and given["body"] is None and given["title"] is None:
            self.session.refresh()
            given["body"] = self.journal.defaults(given["ids"]).body
        return super().run()
