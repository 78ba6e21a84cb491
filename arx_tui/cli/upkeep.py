"""Commands that set a journal up and keep it sound."""

from __future__ import annotations

import sys

import click

from arx_engine import COMPACT_DAYS, counted, one_line
from arx_tui.cli.options import COUNT, json_option, text, with_session
from arx_tui.cli.output import entry_line, on_terminal, say, say_json, say_styled, styled, tell_notes
from arx_tui.cli.session import Session


@click.command()
@json_option
@with_session
def init(session: Session, as_json: bool) -> None:
    """Create the journal. Any first write does this too."""
    journal = session.journal
    created = journal.init()
    session.warn_if_ignored()
    if as_json:
        names = [path.relative_to(journal.root).as_posix() for path in created]
        session.report({"root": str(journal.root), "created": names})
    else:
        say("\n".join(f"Created {path}" for path in created) or f"{journal.root / '.arx'} is already set up.")


@click.command()
@click.option(
    "--older-than",
    type=COUNT,
    default=COMPACT_DAYS,
    metavar="DAYS",
    show_default=True,
    help="0 moves every inactive entry.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would move.")
@json_option
@with_session
def compact(session: Session, older_than: int, dry_run: bool, as_json: bool) -> None:
    """Move old inactive entries to the archive."""
    done = session.journal.compact(older_than, dry_run=dry_run)
    session.note_problems()
    if as_json:
        session.report(done.to_json())
    else:
        if dry_run and on_terminal():
            say_styled(map(entry_line, done.moved))
        verbs = ("Would compact", "to archive") if dry_run else ("Compacted", "moved to archive")
        say(f"{verbs[0]}: {len(done.moved)} entries {verbs[1]}, {done.remaining} entries remaining in journal/")
    tell_notes(done.notes)


@click.command()
@click.option("--fix", is_flag=True, help="Mend what can be mended without losing anything.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings as well as on errors.")
@json_option
@with_session
def doctor(session: Session, fix: bool, strict: bool, as_json: bool) -> None:
    """Check the journal, and say how to mend each problem."""
    problems, fixed = session.journal.doctor(fix=fix)
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        say_json({"problems": [problem.to_json() for problem in problems]} | ({"fixed": fixed} if fix else {}))
    else:
        say_styled(styled("fixed: ", fg="green") + one_line(done) for done in fixed)
        for problem in problems:
            severity = styled(f"{problem.severity}:", fg="red" if problem.severity == "error" else "yellow")
            say_styled([f"{severity} {problem}", styled(f"  mend: {one_line(problem.fix or '')}", dim=True)])
        if problems:
            say(f"Errors: {errors}. Warnings: {len(problems) - errors}.")
        else:
            say("No problems found." if session.journal.exists else f"There is no journal in {session.journal.root}.")
    if errors or (strict and problems):
        sys.exit(1)


@click.command()
@click.argument("text", type=text)
@json_option
@with_session
def redact(session: Session, text: str, as_json: bool) -> None:
    """Replace a text by [redacted] in every title, body and note.

    TEXT needs eight characters or more. Give - to read it from standard input, which keeps it out of your shell's
    history.
    """
    from arx_tui.cli.recording import standard_input

    done = session.journal.redact(standard_input() if text == "-" else text)
    if as_json:
        session.report(done.to_json(), *done.notes)
        return
    say_styled(f"Redacted {one_line(path)}" for path in done.changed)
    say(f"Changed {counted(len(done.changed), 'file')}." if done.changed else "No title, body or note holds that text.")
    tell_notes(done.notes)


@click.command(epilog='For bash, put this in ~/.bashrc:  eval "$(arx completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the shell script that completes commands and ids."""
    from click.shell_completion import get_completion_class

    if completer := get_completion_class(shell):
        say(completer(context.find_root().command, {}, "arx", "_ARX_COMPLETE").source())
