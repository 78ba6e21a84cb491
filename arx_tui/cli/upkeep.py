"""The commands that keep a journal sound."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from arx_engine import counted, one_line
from arx_tui.cli.command import Command, flag, standard_input
from arx_tui.cli.output import SEVERITY_COLOURS, entry_line, on_terminal, say, say_styled, styled, tell_notes

if TYPE_CHECKING:
    from arx_engine import Compaction, Diagnosis, MeaningStatus, Redaction


class MeaningCommand(Command):
    own_parameters = [
        click.Argument(["switch"], default="status", type=click.Choice(["on", "off", "status"])),
        click.Argument(["model"], required=False),
    ]

    def run(self) -> Any:
        switch, model = self.given["switch"], self.given["model"]
        if model and switch != "on":
            raise click.UsageError("a model can only be named after `on`")
        if switch == "on":
            self.journal.meaning_on(model)
            self.session.refresh()
            self.journal.embed(progress=self.session.progress("Embedding the journal"))
        elif switch == "off":
            self.journal.meaning_off()
        return self.call()

    def print_json(self, status: MeaningStatus) -> None:
        # Its notes only repeat what the JSON says.
        self.session.report(status.to_json())

    def print_text(self, status: MeaningStatus) -> None:
        if not status.on:
            advice = "" if self.given["switch"] == "off" else " `arx meaning on` switches it on."
            say(f"Search by meaning is off.{advice}")
        elif status.problem:
            say(f"Search by meaning is on, but not working: {status.problem}")
        else:
            left = f", {status.left:,} left (`arx meaning on` embeds them)" if status.left else ""
            embedded = counted(status.embedded, "entry", "entries")
            say(f"Search by meaning is on, with {status.model}: {embedded} embedded{left}.")


class CompactCommand(Command):
    def run(self) -> Any:
        compaction = self.call()
        self.session.note_problems()
        return compaction

    def print_json(self, compaction: Compaction) -> None:
        # Its notes go to standard error in either case.
        self.session.report(compaction.to_json())

    def print_text(self, compaction: Compaction) -> None:
        remaining = f"{compaction.remaining} entries remaining in journal/"
        if not self.given["dry_run"]:
            say(f"Compacted: {len(compaction.moved)} entries moved to archive, {remaining}")
            return
        if on_terminal():
            say_styled(map(entry_line, compaction.moved))
        say(f"Would compact: {len(compaction.moved)} entries to archive, {remaining}")

    def finish(self, compaction: Compaction) -> None:
        tell_notes(compaction.notes)


class DoctorCommand(Command):
    own_parameters = [flag("--strict", help="Exit 1 on warnings as well as on errors.")]

    def print_json(self, diagnosis: Diagnosis) -> None:
        fixed = {"fixed": diagnosis.fixed} if self.given["fix"] else {}
        self.session.report({"problems": [problem.to_json() for problem in diagnosis.problems], **fixed})

    def print_text(self, diagnosis: Diagnosis) -> None:
        problems = diagnosis.problems
        say_styled(styled("fixed: ", fg="green") + one_line(done) for done in diagnosis.fixed)
        for problem in problems:
            severity = styled(f"{problem.severity}:", fg=SEVERITY_COLOURS[problem.severity])
            say_styled([f"{severity} {problem}", styled(f"  fix: {one_line(problem.fix or '')}", dim=True)])
        if problems:
            errors = sum(problem.severity == "error" for problem in problems)
            say(f"Errors: {errors}. Warnings: {len(problems) - errors}.")
        else:
            has_any = self.journal.exists or self.journal.nested()
            say("No problems found." if has_any else f"There is no journal in {self.journal.root}.")

    def finish(self, diagnosis: Diagnosis) -> int:
        return int(diagnosis.failed(self.given["strict"]))


class RedactCommand(Command):
    def run(self) -> Any:
        return self.call(text=standard_input()) if self.given["text"] == "-" else self.call()

    def print_text(self, redaction: Redaction) -> None:
        say_styled(f"Redacted {one_line(path)}" for path in redaction.changed)
        if redaction.changed:
            say(f"Changed {counted(len(redaction.changed), 'file')}.")
        else:
            say("No title, body or note holds that text.")
        tell_notes(redaction.notes)
