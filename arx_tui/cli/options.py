"""Options and argument types that several commands share."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from arx_engine import CONDITIONS, STATES, TYPES, ArxError, Journal, one_line
from arx_tui.cli.session import Session

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

COUNT = click.IntRange(min=0)

_MOST_COMPLETIONS = 200


def text(value: str) -> str:
    """An argument as the UTF-8 that was typed, even where the locale could not decode it."""
    try:
        value.encode()
    except UnicodeEncodeError:
        return os.fsencode(value).decode(errors="surrogateescape")
    return value


def one_of(words: Sequence[str]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completes a word that the engine, not click, will check, so that the error is the same everywhere."""
    return lambda context, parameter, typed: [word for word in words if word.startswith(typed.lower())]


def complete_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    with suppress(ArxError), Journal.open(context.find_root().params.get("root")) as journal:
        found = [
            CompletionItem(entry.id, help=one_line(entry.title))
            for entry in journal.list()
            # A shell would take anything else in a hand-made id for its own syntax.
            if (entry.id.startswith(typed) or entry.id[-6:].startswith(typed))
            and all(character.isalnum() or character in "-_." for character in entry.id)
        ]
        return found[:_MOST_COMPLETIONS]
    return []


def together(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(lambda wrapped, one: one(wrapped), reversed(decorators), function)


def _set_root(context: click.Context, parameter: click.Parameter, root: str | None) -> None:
    if root is not None and (session := context.find_object(Session)):
        session.root = root


with_session = together(
    click.option("--root", hidden=True, expose_value=False, callback=_set_root),
    click.pass_obj,
)
"""Passes the `Session` first, and lets `--root` follow the command as well as precede it."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
secret_option = click.option("--allow-secret", is_flag=True, help="Record it though it looks like a credential.")
limit_option = click.option("--limit", type=COUNT, default=0, metavar="N", help="At most this many; 0 is all.")
id_argument = click.argument("id", type=text, shell_complete=complete_id)


def _filter(name: str, metavar: str, help: str = "", words: Sequence[str] = ()) -> Decorator:
    return click.option(
        f"--{name.rstrip('_').replace('_', '-')}",
        name,
        type=text,
        multiple=True,
        metavar=metavar,
        shell_complete=one_of(words),
        help=help or f"{', '.join(words)}.",
    )


filter_options = together(
    _filter("type", "TYPE", words=TYPES),
    _filter("state", "STATE", words=STATES),
    _filter("scope", "SCOPE", "This scope and those below it. Repeatable, as every filter is."),
    _filter("actor", "ACTOR", "Who recorded it."),
    _filter("since", "DATE", "Dated on or after."),
    _filter("until", "DATE", "Dated on or before."),
    _filter("as_of", "DATE", "The journal as it stood then."),
    _filter("author", "NAME", "Who committed it."),
    _filter("status", "STATUS", "What an imported record says of itself."),
    _filter("is_", "WHAT", words=CONDITIONS),
)
"""The keyword arguments that `arx_engine.Filters` names."""
