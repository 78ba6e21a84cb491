"""How an operation of the engine becomes a command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from arx_engine import ArxError, Journal, Operation, Parameter, decode, one_line
from arx_tui.cli.output import say, tell
from arx_tui.cli.session import Session

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_MOST_COMPLETIONS = 200
# Twice the limit of an entry, since UTF-16 takes two bytes for a letter.
_MOST_INPUT = 8 * 1024 * 1024


class Command(click.Command):
    """Runs an operation, and prints its result as text or as JSON.

    A subclass adds what only a terminal needs, such as colour or an exit status.
    """

    own_parameters: Sequence[click.Parameter] = ()
    json_help = "Print one JSON object."
    scans_by_itself = False
    """Whether the operation scans the journal, so that to do it beforehand would do it twice."""
    session: Session
    journal: Journal
    given: dict[str, Any]
    """Every option and argument, as it was typed."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        with_choices = (one for one in operation.parameters if one.positional and one.choices)
        super().__init__(
            operation.name.split()[-1],
            callback=self._main,
            params=[*self.parameters(), json_option(self.json_help), root_option()],
            help=operation.help,
            epilog=" ".join(f"{one.name.upper()} is one of: {', '.join(one.choices)}." for one in with_choices),
        )

    def _main(self, **given: Any) -> int | None:
        self.session = click.get_current_context().obj
        self.journal = self.session.journal
        self.given = given
        result = self.run()
        if given["as_json"]:
            self.print_json(result)
        else:
            self.print_text(result)
        return self.finish(result)

    def get_help_option(self, ctx: click.Context) -> click.Option:
        return HELP_OPTION

    def parameters(self) -> list[click.Parameter]:
        return [*map(click_parameter, self.operation.parameters), *self.own_parameters]

    def run(self) -> Any:
        return self.call()

    def call(self, **overrides: Any) -> Any:
        """Call the operation. What was not given is left to the engine's defaults."""
        arguments = {}
        for parameter in self.operation.parameters:
            value = self.given[parameter.name]
            if value not in (None, ()):
                is_path = parameter.kind == "path"
                arguments[parameter.name] = list(map(self.session.project_path, value)) if is_path else value
        if self.operation.effect == "reads" and self.operation.uses_entries and not self.scans_by_itself:
            self.session.refresh()
        existed = self.journal.exists
        result = self.operation.call(self.journal, **arguments | overrides)
        if self.journal.exists and not existed:
            tell(f"Created a journal in {self.journal.root / '.arx'}")
            self.session.warn_if_ignored()
        return result

    def print_json(self, result: Any, /) -> None:
        self.session.report(self.operation.to_json(result), *getattr(result, "notes", ()))

    def print_text(self, result: Any, /) -> None:
        say(self.operation.to_text(result).removesuffix("\n"))

    def finish(self, result: Any, /) -> int | None:
        """Tell the person what follows the text and the JSON alike, and return any exit status."""
        return None


def standard_input() -> str:
    data = sys.stdin.buffer.read(_MOST_INPUT + 1)
    if len(data) > _MOST_INPUT:
        raise click.ClickException("the body is over the limit of 4 MiB for an entry")
    return decode(data, lambda doubt: tell(f"warning: standard input {doubt}"))


def click_parameter(parameter: Parameter) -> click.Parameter:
    settings: dict[str, Any] = {"type": _as_utf8, "metavar": parameter.metavar or parameter.name.upper()}
    match parameter.kind:
        case "flag":
            return flag(*parameter.options, parameter.name, help=parameter.help)
        case "count":
            settings["type"] = click.IntRange(min=0)
        case "file":
            settings["type"] = click.Path(readable=False)
        case "path":
            settings["shell_complete"] = lambda *typed: click.Path().shell_complete(*typed)
        case "id":
            settings["shell_complete"] = _complete_id
        case _:
            settings["shell_complete"] = partial(_complete_word, parameter.choices)
    if parameter.positional:
        count = -1 if parameter.many else 1
        return click.Argument([parameter.name], required=parameter.required, nargs=count, **settings)
    multiple = parameter.many or parameter.kind == "filter"
    return click.Option([*parameter.options, parameter.name], multiple=multiple, help=parameter.help, **settings)


def flag(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


def json_option(help: str = Command.json_help) -> click.Option:
    return flag("--json", "as_json", help=help)


def answer_option(*names: str, help: str, answer: Callable[[click.Context], str]) -> click.Option:
    """Make an option that prints an answer and exits.

    click's own `--help` and `--version` look for translations, which costs every command a millisecond.
    """

    def callback(context: click.Context, parameter: click.Parameter, given: bool) -> None:
        if given and not context.resilient_parsing:
            click.echo(answer(context))
            context.exit()

    return click.Option(names, is_flag=True, is_eager=True, expose_value=False, callback=callback, help=help)


HELP_OPTION = answer_option("-h", "--help", help="Show this message and exit.", answer=click.Context.get_help)


def root_option() -> click.Option:
    """Let `--root` follow the command as well as precede it."""
    return click.Option(["--root"], hidden=True, expose_value=False, callback=_set_root)


def _set_root(context: click.Context, parameter: click.Parameter, root: str | None) -> None:
    if root is not None and (session := context.find_object(Session)):
        session.root = root


def _as_utf8(value: str) -> str:
    """Return the UTF-8 that was typed, even where the locale could not decode it."""
    try:
        value.encode()
    except UnicodeEncodeError:
        return os.fsencode(value).decode(errors="surrogateescape")
    return value


def _complete_word(words: Sequence[str], context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [word for word in words if word.startswith(typed.lower())]


def _complete_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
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
