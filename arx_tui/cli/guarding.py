"""Commands that relate the journal to files and changes."""

from __future__ import annotations

import os
import shlex
from itertools import takewhile
from pathlib import Path

import click

from arx_engine import STATES
from arx_tui.cli.options import json_option, one_of, text, with_session
from arx_tui.cli.output import on_terminal, say, say_exactly, say_styled, styled, tell, tell_notes
from arx_tui.cli.session import Session

_FORMATS = ("text", "markdown", "github")
_SEVERITY_COLOURS = {"error": "red", "warning": "yellow"}
_complete_path = click.Path().shell_complete


class _CheckCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """pre-commit puts no `--` before the files, and one may be called `--help`."""
        if "--pre-commit" in args:
            files = list(takewhile(os.path.isfile, reversed(args)))
            args = [*args[: len(args) - len(files)], "--", *files]
        return super().parse_args(ctx, args)


@click.command(cls=_CheckCommand)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=text, shell_complete=_complete_path)
@click.option("--staged", is_flag=True, help="Check what would be committed.")
@click.option("--base", type=text, metavar="REV", help="Check all since the work tree parted from REV, or A...B.")
@click.option("--all", "whole", is_flag=True, help="Check every line of every file that git does not ignore.")
@click.option("--pre-commit", is_flag=True, help="Check what the pre-commit framework asks for.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option("--format", type=click.Choice(_FORMATS), default="text", help="markdown is a pull request comment.")
@json_option
@with_session
def check(
    session: Session,
    paths: tuple[str, ...],
    staged: bool,
    base: str | None,
    whole: bool,
    pre_commit: bool,
    strict: bool,
    format: str,
    as_json: bool,
) -> int:
    """Check a change against the journal; exit 1 on an error.

    By default the change is the work tree against HEAD, with untracked files.
    """
    if sum((staged, base is not None, whole, pre_commit)) > 1:
        raise click.UsageError("--staged, --base, --all and --pre-commit exclude each other.")
    start = None if session.root else Path.cwd()
    if pre_commit:
        found = session.journal.check_for_pre_commit(paths, start=start)
    else:
        within = map(session.project_path, paths)
        found = session.journal.check(within, staged=staged, base=base, all=whole, start=start)
    session.note_problems()
    tell_notes(found.notes)
    if as_json:
        session.report(found.to_json(), *found.notes)
    elif format == "text":
        colours = {str(finding): _SEVERITY_COLOURS[finding.severity] for finding in found.findings}
        lines = found.to_text().splitlines()
        say_styled(styled(line, fg=colours[line]) if line in colours else styled(line) for line in lines)
    elif format == "markdown":
        say(found.to_markdown().removesuffix("\n"))
    else:
        say_exactly(found.to_github())
    return int(found.failed(strict))


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=text, shell_complete=_complete_path)
@click.option("--state", type=text, default="active", metavar="STATE", shell_complete=one_of((*STATES, "all")),
              help=f"{', '.join(STATES)} or all. [default: active]")  # fmt: skip
@json_option
@with_session
def why(session: Session, paths: tuple[str, ...], state: str, as_json: bool) -> None:
    """List the entries that govern files, most specific first."""
    from arx_tui.cli.showing import print_page

    if not all(path.strip() for path in paths):
        raise click.ClickException("the path is blank")
    page = session.reading().why(map(session.project_path, paths), state=state)
    print_page(session, page, as_json)
    if as_json:
        return
    if not page and not page.notes and on_terminal():
        path = shlex.quote(paths[0])
        tell(f"No entry governs {', '.join(paths)}. Record one with: arx add decision TITLE --path {path}")
    if page.related:
        tell("May be related:")
        for entry in page.related:
            tell(f"  {entry.id} ({entry.type}) - {entry.title}")


@click.command()
@click.argument("revision", metavar="[REV | A...B]", type=text, required=False)
@click.option("--base", type=text, metavar="REV", help="Since the work tree parted from this revision.")
@json_option
@with_session
def changes(session: Session, revision: str | None, base: str | None, as_json: bool) -> None:
    """Print what changed since a git revision, for a pull request.

    A...B is what B has gained since it parted from A.
    """
    if (revision is None) == (base is None):
        raise click.UsageError("Name either a revision or --base REV.")
    found = session.reading().changes(revision, base=base)
    if as_json:
        session.report(found.to_json())
    else:
        say(found.to_markdown().removesuffix("\n"))
