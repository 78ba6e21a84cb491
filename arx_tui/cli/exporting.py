"""Commands that write the journal out for other readers."""

from __future__ import annotations

from typing import Any

import click

from arx_engine import counted
from arx_tui.cli.options import filter_options, json_option, one_of, text, with_session
from arx_tui.cli.output import say, tell, tell_notes
from arx_tui.cli.session import Session

_FORMATS = ("markdown", "json", "mermaid")
_MOST_NAMED = 5


@click.command()
@click.option(
    "--format",
    default="markdown",
    metavar="FORMAT",
    shell_complete=one_of(_FORMATS),
    help=f"{', '.join(_FORMATS)}. [default: markdown]",
)
@filter_options
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@with_session
def export(session: Session, format: str, as_json: bool, **filters: Any) -> None:
    """Print the journal as a decision log, JSON or a Mermaid graph."""
    say(session.reading().export("json" if as_json else format, **filters).removesuffix("\n"))


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path())
@click.option("--title", type=text, metavar="TEXT", help="The name on every page. [default: Decision journal]")
@filter_options
@json_option
@with_session
def site(session: Session, directory: str, title: str | None, as_json: bool, **filters: Any) -> None:
    """Write the journal as a static website.

    DIR must be new, empty, or a site that this command wrote, which it then replaces.
    """
    journal = session.reading()
    report = journal.site(directory, title=title, progress=session.progress("Writing the site"), **filters)
    if as_json:
        session.report(report.to_json(), *report.notes)
        return
    tell_notes(report.notes)
    for path, cause in list(report.left_out.items())[:_MOST_NAMED]:
        tell(f"warning: the image {path} is left out: {cause}")
    if len(report.left_out) > _MOST_NAMED:
        tell(f"warning: {len(report.left_out):,} images are left out in all; --json names them")
    say(f"Wrote a site of {counted(report.entries, 'entry', 'entries')}: {report.directory / 'index.html'}")
