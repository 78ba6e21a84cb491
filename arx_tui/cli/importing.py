"""The import command."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import click

from arx_engine import ImportReport, one_line
from arx_tui.cli.options import json_option, with_session
from arx_tui.cli.output import say, say_styled, styled, tell, tell_notes
from arx_tui.cli.session import Session

_DATE_FROM = {"record": "stated", "name": "from the file's name", "commit": "from git", "file": "file's time"}
_CHANGES = {
    "revised": ", revised",
    "linked": ", repeated to carry a link",
    "corrected": ", corrected",
    "moved": ", moved",
    "reinstated": ", reinstated",
}
_KINDS = {"challenges": " (challenged)", "amends": " (amended)", "rests_on": " (built on)"}


@click.command("import")
@click.argument("directory", metavar="[PATH]", required=False, type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Only say what would be imported.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if anything would be imported.")
@json_option
@with_session
def import_(session: Session, directory: str | None, dry_run: bool, check: bool, as_json: bool) -> None:
    """Import a folder of decision records, or a DECISIONS.md.

    The records are never changed. Without PATH, import what has changed in all that was imported before.
    """
    with session.writing() as journal:
        report = journal.import_adrs(directory, dry_run=dry_run or check)
    session.note_problems()
    if as_json:
        session.report(report.to_json(), *report.notes)
    else:
        say_styled(_report_lines(report))
        say(_totals(report, dry_run or check))
        tell_notes(report.notes)
    for entry in report.imported:
        for dependent in entry.dependents:
            effect = "in doubt" if dependent.in_doubt else "to check"
            tell(f"{effect}: {dependent.id} - {dependent.title} (rests on what {entry.id} changes)")
    if check and report.imported:
        raise SystemExit(1)


def _report_lines(report: ImportReport) -> Iterator[str]:
    def line(verb: str, colour: str, text: str) -> str:
        return f"{styled(f'{verb:10}', fg=colour)} {one_line(text)}"

    def detail(text: str) -> str:
        return styled(f"{'':10} {one_line(text)}", dim=True)

    for entry in report.imported:
        yield line("reversed" if entry.change == "reversed" else "imported", "green", f"{entry.id} - {entry.title}")
        yield detail(f"{entry.source}{_CHANGES.get(entry.change, '')} (date: {_DATE_FROM[entry.date_from]})")
    for link in report.linked:
        yield line(
            "linked", "cyan", f"{link.old} -> {link.new}{' (split)' if link.split else _KINDS.get(link.kind, '')}"
        )
    for skipped in report.skipped:
        yield line("skipped", "bright_black", f"{skipped.source}: {skipped.reason}")
    for doubt in report.unresolved:
        yield line("unresolved", "yellow", f"{doubt.source}: {doubt.reason}")
        if doubt.text:
            yield detail(f'"{doubt.text}"')


def _totals(report: ImportReport, dry_run: bool) -> str:
    changes = Counter(entry.change for entry in report.imported)
    counts = {
        "new": changes["new"],
        "revised": sum(changes[change] for change in _CHANGES),
        "reversed": changes["reversed"],
        "linked": len(report.linked),
        "skipped": len(report.skipped),
        "unresolved": len(report.unresolved),
    }
    return f"{'Would import' if dry_run else 'Imported'}: {', '.join(f'{n} {name}' for name, n in counts.items())}"
