"""The commands that relate the journal to the files around it: check, changes, import, include, export and site."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arx_engine import counted, one_line
from arx_tui.cli.command import Command, flag
from arx_tui.cli.output import SEVERITY_COLOURS, say, say_exactly, say_styled, styled, tell, tell_notes

if TYPE_CHECKING:
    from arx_engine import Check, ImportReport, Inclusions, SiteReport

_CHECK_FORMATS = click.Choice(["text", "markdown", "github"])
_MOST_IMAGES_NAMED = 5
_DATE_FROM = {"record": "stated", "name": "from the file's name", "commit": "from git", "file": "file's time"}
_CHANGES = {
    "revised": ", revised",
    "linked": ", repeated to carry a link",
    "corrected": ", corrected",
    "moved": ", moved",
    "reinstated": ", reinstated",
}
_LINK_KINDS = {"challenges": " (challenged)", "amends": " (amended)", "rests_on": " (built on)"}


class CheckCommand(Command):
    scans_by_itself = True
    own_parameters = [
        flag("--pre-commit", help="Check what the pre-commit framework asks for."),
        flag("--strict", help="Exit 1 on a warning too."),
        click.Option(["--format"], type=_CHECK_FORMATS, default="text", help="markdown is a pull request comment."),
    ]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Put `--` before the files that pre-commit names, since one may be called `--help`."""
        if "--pre-commit" in args:
            files = list(takewhile(os.path.isfile, reversed(args)))
            args = [*args[: len(args) - len(files)], "--", *files]
        return super().parse_args(ctx, args)

    def run(self) -> Check:
        given = self.given
        if sum((given["staged"], given["base"] is not None, given["all"], given["pre_commit"])) > 1:
            raise click.UsageError("--staged, --base, --all and --pre-commit exclude each other.")
        if given["pre_commit"] and given["try_"] is not None:
            raise click.UsageError("--try and --pre-commit exclude each other.")
        start = None if self.session.root else Path.cwd()
        if given["pre_commit"]:
            check = self.journal.check_for_pre_commit(given["paths"], start=start)
        else:
            check = self.call(start=start)
        self.session.note_problems()
        tell_notes(check.notes)
        return check

    def print_text(self, check: Check) -> None:
        if self.given["format"] == "markdown":
            say(check.to_markdown().removesuffix("\n"))
        elif self.given["format"] == "github":
            say_exactly(check.to_github())
        else:
            colours = {str(finding): SEVERITY_COLOURS[finding.severity] for finding in check.findings}
            lines = check.to_text().splitlines()
            say_styled(styled(line, fg=colours[line]) if line in colours else styled(line) for line in lines)

    def finish(self, check: Check) -> int:
        return int(check.failed(self.given["strict"]))


class ChangesCommand(Command):
    def run(self) -> Any:
        if (self.given["revision"] is None) == (self.given["base"] is None):
            raise click.UsageError("Give either REF or --base REF.")
        return self.call()


class ImportCommand(Command):
    own_parameters = [flag("--check", help="Write nothing, and exit with 1 if anything would be imported.")]

    def run(self) -> Any:
        self.journal.refresh()
        had_problems = bool(self.journal.problems())
        report = self.call(dry_run=self.given["dry_run"] or self.given["check"])
        # An import makes no new problem. As after any write, its entries are indexed by whatever reads them next.
        if had_problems:
            self.session.note_problems()
        return report

    def print_text(self, report: ImportReport) -> None:
        say_styled(_import_lines(report))
        verb = "Would import" if self.given["dry_run"] or self.given["check"] else "Imported"
        say(f"{verb}: {_import_totals(report)}")
        tell_notes(report.notes)

    def finish(self, report: ImportReport) -> int:
        for entry in report.imported:
            for dependent in entry.dependents:
                effect = "in doubt" if dependent.in_doubt else "to check"
                tell(f"{effect}: {dependent.id} - {dependent.title} (rests on what {entry.id} changes)")
        return 1 if self.given["check"] and report.imported else 0


def _import_lines(report: ImportReport) -> Iterator[str]:
    def line(verb: str, colour: str, text: str) -> str:
        return f"{styled(f'{verb:10}', fg=colour)} {one_line(text)}"

    def detail(text: str) -> str:
        return styled(f"{'':10} {one_line(text)}", dim=True)

    for entry in report.imported:
        verb = "reversed" if entry.change == "reversed" else "imported"
        yield line(verb, "green", f"{entry.id} - {entry.title}")
        yield detail(f"{entry.source}{_CHANGES.get(entry.change, '')} (date: {_DATE_FROM[entry.date_from]})")
    for link in report.linked:
        kind = " (split)" if link.split else _LINK_KINDS.get(link.kind, "")
        yield line("linked", "cyan", f"{link.old} -> {link.new}{kind}")
    for skipped in report.skipped:
        yield line("skipped", "bright_black", f"{skipped.source}: {skipped.reason}")
    for unresolved in report.unresolved:
        yield line("unresolved", "yellow", f"{unresolved.source}: {unresolved.reason}")
        if unresolved.text:
            yield detail(f'"{unresolved.text}"')


def _import_totals(report: ImportReport) -> str:
    changes = Counter(entry.change for entry in report.imported)
    counts = {
        "new": changes["new"],
        "revised": sum(changes[change] for change in _CHANGES),
        "reversed": changes["reversed"],
        "linked": len(report.linked),
        "skipped": len(report.skipped),
        "unresolved": len(report.unresolved),
    }
    return ", ".join(f"{count} {name}" for name, count in counts.items())


class IncludeCommand(Command):
    def print_text(self, inclusions: Inclusions) -> None:
        say_styled(map(styled, inclusions.to_text().splitlines()))
        tell_notes(inclusions.notes)

    def finish(self, inclusions: Inclusions) -> int:
        for error in inclusions.errors:
            tell(f"error: {error}")
        return int(inclusions.failed)


class ExportCommand(Command):
    json_help = "The same as --format json."
    print_json = Command.print_text

    def run(self) -> Any:
        return self.call(format="json") if self.given["as_json"] else self.call()


class SiteCommand(Command):
    def run(self) -> Any:
        return self.call(progress=self.session.progress("Writing the site"))

    def print_text(self, report: SiteReport) -> None:
        tell_notes(report.notes)
        for path, cause in list(report.left_out.items())[:_MOST_IMAGES_NAMED]:
            tell(f"warning: the image {path} is left out: {cause}")
        if len(report.left_out) > _MOST_IMAGES_NAMED:
            tell(f"warning: {len(report.left_out):,} images are left out in all; --json names them")
        say(f"Wrote a site of {counted(report.entries, 'entry', 'entries')}: {report.directory / 'index.html'}")
