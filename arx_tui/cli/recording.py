"""What the commands that record an entry share: their options, the body, stale links, and the report."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import click

from arx_engine import CARRIED, LINKS, TYPES, Entry, StaleEntryError, Summary, counted, decode, one_line
from arx_tui.cli.options import Decorator, complete_id, json_option, one_of, secret_option, text, together, with_session
from arx_tui.cli.output import say, tell, tell_notes
from arx_tui.cli.session import Session

# Twice the limit of an entry, since UTF-16 takes two bytes for a letter.
_MOST_INPUT = 8 * 1024 * 1024
_HELP = {link.key: link.help for link in LINKS} | {field.key: field.help for field in CARRIED}
_SINGULAR = {"paths": ("--path", "PATH"), "forbids": ("--forbid", "TEXT")}


def list_option(key: str) -> Decorator:
    help = f"{_HELP[key]}. Repeatable."
    flag, metavar = _SINGULAR.get(key, (f"--{key.replace('_', '-')}", "ID"))
    completer = complete_id if metavar == "ID" else None
    return click.option(flag, key, type=text, multiple=True, metavar=metavar, shell_complete=completer, help=help)


def type_option(default: str) -> Decorator:
    return click.option("--type", type=text, metavar="TYPE", shell_complete=one_of(TYPES), help=f"[default: {default}]")


def message_option(help: str) -> Decorator:
    return click.option("-m", "--message", "title", type=text, metavar="TITLE", help=help)


def reversing_options(reason: str) -> Decorator:
    return together(
        click.option("--reason", type=text, metavar="TEXT", help=f"{reason}: the tombstone's title."),
        click.option("--restore", is_flag=True, help="Bring back what it had replaced."),
    )


actor_options = together(
    click.option("--actor", type=text, metavar="ACTOR", help="Who records it. [default: ARX_ACTOR, else human]"),
    json_option,
    with_session,
)
body_options = together(
    click.option("--body", type=text, metavar="TEXT", help="The reasons, in markdown; - reads standard input."),
    click.option("--edit", is_flag=True, help="Write the body in $VISUAL or $EDITOR."),
    secret_option,
    actor_options,
)
field_options = together(
    click.option("--scope", type=text, metavar="SCOPE", help="The part of the project, such as backend/auth."),
    *(list_option(field.key) for field in CARRIED),
)
split_option = click.option("--split", is_flag=True, help="It stands beside another successor on purpose.")


def record(
    session: Session, write: Callable[..., Entry], options: dict[str, Any], line: Callable[[Entry], str]
) -> None:
    """Call `write` with a command's `options`, and report. A stale link is made all the same, with a warning."""
    as_json, edit = options.pop("as_json"), options.pop("edit", False)
    if options.get("body") == "-":
        options["body"] = standard_input()
    options["paths"] = [session.project_path(path) for path in options.get("paths", ())]
    with ExitStack() as draft:
        if edit:
            from arx_tui.editing import edited

            options["body"] = draft.enter_context(edited(options["body"] or ""))
        arguments = {name: value for name, value in options.items() if value not in (None, (), [])}
        entry, warnings = _written(session, write, arguments)
    if entry.predecessors:
        session.note_problems()
    if as_json:
        session.report(_result(entry, _same_subject(session, entry)), *warnings, *entry.effects.notes)
    else:
        say(one_line(line(entry)))
        _tell_effects(session, entry)
    if doubted := entry.effects.put_in_doubt:
        tell(f"This puts {counted(len(doubted), 'entry', 'entries')} in doubt; see `arx review`:")
        for other in doubted:
            tell(f"  {other.id} - {other.title}")


def _tell_effects(session: Session, entry: Entry) -> None:
    for restored in entry.effects.restored:
        tell(f'Restored "{restored.title}" as {restored.id}')
    tell_notes(entry.effects.notes)
    # A script does not pay for reading the journal.
    same_subject = _same_subject(session, entry) if sys.stderr.isatty() else {}
    for other in same_subject.get("similar", ()):
        tell(f"On the same subject: {other.id} - {other.title}")
    for other in same_subject.get("tried", ()):
        why = "; ".join(now.title for now in session.journal.get(other.id).current[:2])
        tell(f"Tried and undone: {other.id} - {other.title} ({why})")


def created(entry: Entry) -> str:
    return f"Created entry: {entry.id}"


def superseding(entry: Entry) -> str:
    return f"Created entry: {entry.id} (supersedes {', '.join(entry.supersedes)})"


def revising(entry: Entry) -> str:
    return f"Created entry: {entry.id} (revises {entry.revises[0]})"


def reversing(entry: Entry) -> str:
    return f"Created tombstone: {entry.id} (reverses {entry.reverses[0]})"


def _written(session: Session, write: Callable[..., Entry], arguments: dict[str, Any]) -> tuple[Entry, list[str]]:
    with session.writing():
        try:
            return write(**arguments), []
        except StaleEntryError as stale:
            entry = write(**arguments, allow_stale=True)
            tell(f"warning: {stale}")
            return entry, [str(stale)]


def _same_subject(session: Session, entry: Entry) -> dict[str, Sequence[Summary]]:
    if entry.revises or (entry.type == "tombstone" and entry.reverses):
        return {}
    journal = session.reading()
    linked = [id for ids in entry.links.values() for id in ids]
    subject: dict[str, Any] = {"body": entry.body, "paths": entry.paths, "excluding": [entry.id, *linked]}
    found = {"similar": journal.similar(entry.title, **subject), "tried": journal.tried(entry.title, **subject)}
    tell_notes(journal.meaning().notes)
    return found


def _result(entry: Entry, same_subject: dict[str, Sequence[Summary]]) -> dict[str, Any]:
    others = {**same_subject, "put_in_doubt": entry.effects.put_in_doubt, "restored": entry.effects.restored}
    lists = {key: [one.to_json() for one in found] for key, found in others.items() if found or key in same_subject}
    if entry.effects.ended_rules:
        lists["ended_rules"] = [rule.to_json() for rule in entry.effects.ended_rules]
    return {"id": entry.id, **lists}


def standard_input() -> str:
    data = sys.stdin.buffer.read(_MOST_INPUT + 1)
    if len(data) > _MOST_INPUT:
        raise click.ClickException("the body is over the limit of 4 MiB for an entry")
    return decode(data, lambda doubt: tell(f"warning: standard input {doubt}"))
