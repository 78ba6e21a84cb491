"""Commands for picking up where work stopped."""

from __future__ import annotations

import click

from arx_engine import RESUME_BUDGET, STATUSES, Checkpoint, one_line
from arx_tui.cli.options import COUNT, json_option, one_of, secret_option, text, with_session
from arx_tui.cli.output import say, say_styled, styled, tell_notes
from arx_tui.cli.session import Session


@click.group(invoke_without_command=True)
@json_option
@with_session
def checkpoint(session: Session, as_json: bool) -> None:
    """Show, set or clear where work stands."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        _print(session, session.journal.checkpoint(), as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}


@checkpoint.command()
@json_option
@with_session
def show(session: Session, as_json: bool) -> None:
    """Show the checkpoint."""
    _print(session, session.journal.checkpoint(), as_json)


@checkpoint.command("set")
@click.argument("task_id", type=text)
@click.option("--status", type=text, default=STATUSES[0], metavar="STATUS", shell_complete=one_of(STATUSES),
              help=f"{', '.join(STATUSES)}. [default: {STATUSES[0]}]")  # fmt: skip
@click.option("--note", type=text, metavar="TEXT", help="A few words for whoever takes over.")
@secret_option
@json_option
@with_session
def set_(session: Session, task_id: str, status: str, note: str | None, allow_secret: bool, as_json: bool) -> None:
    """Say which task is under way, and how it stands."""
    with session.writing() as journal:
        now = journal.set_checkpoint(task_id, status, note=note, allow_secret=allow_secret)
    _print(session, now, as_json)
    if now.replaced:
        tell_notes([f"this replaces the checkpoint of the task '{now.replaced}'"])


@checkpoint.command()
@json_option
@with_session
def clear(session: Session, as_json: bool) -> None:
    """Remove the checkpoint."""
    session.journal.clear_checkpoint()
    if as_json:
        session.report({"success": True, "message": "Checkpoint cleared successfully"})
    else:
        say("Checkpoint cleared.")


def _print(session: Session, found: Checkpoint | None, as_json: bool) -> None:
    value = found.to_json() if found else {"exists": False}
    if as_json:
        session.report(value)
    elif not found:
        say("No checkpoint found.")
    else:
        labels = ("Version", "Task ID", "Status", "Started At", "Last Activity")
        facts = {label: str(value[label.lower().replace(" ", "_")]) for label in labels}
        if found.note:
            facts["Note"] = found.note
        say_styled(styled(f"{label + ':':15}", dim=True) + one_line(fact) for label, fact in facts.items())
        if found.is_stale:
            say_styled(["", styled("Warning: this checkpoint is stale (no activity for over 72 hours).", fg="yellow")])


@click.command()
@click.option("--print", "to_output", is_flag=True, help="Print it instead of writing .arx/resume-prompt.md.")
@click.option("--budget", type=COUNT, default=RESUME_BUDGET, metavar="CHARS",
              help=f"At most this long; 0 is all. [default: {RESUME_BUDGET}]")  # fmt: skip
@click.option("--about", type=text, metavar="QUERY", help="Put entries on this topic first.")
@json_option
@with_session
def resume(session: Session, to_output: bool, budget: int, about: str | None, as_json: bool) -> None:
    """Sum up what holds and what was undone, for an assistant."""
    with session.writing():
        markdown = session.reading().resume(budget=budget, about=about, save=not (to_output or as_json))
    if about:
        tell_notes(session.journal.meaning().notes)
    if as_json:
        session.report({"markdown": markdown})
    else:
        say(markdown.removesuffix("\n") if to_output else "Resume context written to .arx/resume-prompt.md")
