"""The `arx` group: a command for each operation of the engine, and the few that only a terminal has."""

import sys
from collections import UserDict
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from arx_engine import OPERATIONS, ArxError, InvalidInputError, Operation, find_root
from arx_tui.cli.command import HELP_OPTION, Command, answer_option, json_option, root_option
from arx_tui.cli.output import is_closed_pipe, say, tell
from arx_tui.cli.session import Session

_ROOT_HELP = "The project, or its .arx folder. [default: ARX_ROOT, else the nearest]"
# A command that is not named here is listed under "Record".
_SECTIONS = {
    "Start": ["init", "suggest", "accept", "dismiss"],
    "Record": [],
    "Decide together": ["propose", "reject", "review"],
    "Read": ["list", "search", "show", "lineage"],
    "Guard": ["check", "why", "changes"],
    "Browse": ["browse", "demo"],
    "Pick up work": ["checkpoint", "resume"],
    "Import and export": ["import", "include", "export", "site"],
    "Upkeep": ["meaning", "compact", "doctor", "redact", "completion"],
}


def run(arguments: list[str]) -> int:
    """Run a command line, report any error, and return the exit status."""
    try:
        status = arx.main(arguments, "arx", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.UsageError as error:
        tell(f"error: {error.format_message()}")
        tell(f"Try '{error.ctx.command_path if error.ctx else 'arx'} --help'.")
        return 2
    except (ArxError, click.ClickException) as error:
        cause, *choices = str(error).split("\n  ")
        tell(f"error: {cause}")
        for choice in choices:
            tell(f"  {choice}")
        return 1
    except click.Abort:
        return 130
    except OSError as error:
        if is_closed_pipe(error):
            return 0
        tell(f"error: {error}")
        return 1
    return status or 0


class _Commands(UserDict[str, Any]):
    """A group's commands by name. An operation is made into a command only when it is asked for."""

    def __init__(self, group: str = "") -> None:
        super().__init__()
        for operation in OPERATIONS:
            parent, _, name = operation.name.rpartition(" ")
            if parent == group:
                self.data[name] = operation

    def __getitem__(self, name: str) -> Any:
        found = self.data[name]
        return _command_class(found)(found) if isinstance(found, Operation) else found


def _command_class(operation: Operation) -> type[Command]:
    """Find the class that is named for an operation, such as `CheckpointSetCommand`, or else the general one."""
    name = operation.name.title().replace(" ", "") + "Command"
    if operation.writes_entry:
        from arx_tui.cli import record

        return getattr(record, name, record.RecordCommand)
    # One at a time, so that the commands that read load only their own module.
    modules = (import_module(f"arx_tui.cli.{module}") for module in ("read", "repository", "upkeep", "suggestions"))
    return next((getattr(module, name) for module in modules if hasattr(module, name)), Command)


class _Arx(click.Group):
    def get_help_option(self, ctx: click.Context) -> click.Option:
        return HELP_OPTION

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        named = {name for names in _SECTIONS.values() for name in names}
        others = [name for name in self.commands if name not in named]
        for heading, names in (_SECTIONS | {"Record": others}).items():
            with formatter.section(heading):
                formatter.write_dl([(f"{name:10}", self.commands[name].get_short_help_str(64)) for name in names])


def _version(context: click.Context) -> str:
    from importlib.metadata import version

    return f"arx {version('arx-journal')}"


@click.group(
    cls=_Arx,
    commands=_Commands(),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    params=[
        click.Option(["--root"], metavar="DIR", help=_ROOT_HELP),
        answer_option("-V", "--version", help="Show the version and exit.", answer=_version),
    ],
)
@click.pass_context
def arx(context: click.Context, root: str | None) -> None:
    """A decision journal: what holds now, and why.

    With no command, opens the browser. Wherever an id goes, four or more digits of its hex part work too.
    """
    context.obj = session = Session(root)
    context.call_on_close(session.close)
    if context.invoked_subcommand is not None:
        return
    if sys.stdin.isatty() and sys.stdout.isatty():
        context.invoke(browse)
    else:
        click.echo(context.get_help())


@arx.group(commands=_Commands("checkpoint"), invoke_without_command=True, params=[json_option(), root_option()])
@click.pass_context
def checkpoint(context: click.Context, as_json: bool) -> None:
    """Show, set or clear where work stands."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
    else:
        context.invoke(checkpoint.commands["show"], as_json=as_json)


@arx.command(params=[root_option()])
@click.argument("path", required=False, type=click.Path(exists=True))
@click.pass_obj
def browse(session: Session, path: str | None = None) -> None:
    """Open the browser, on the code if a PATH is given. `arx` alone and `arx-tui` do the same."""
    from arx_tui.browser.launch import open_browser

    if path is None:
        open_browser(session.journal.root, session.actor)
    named, root = Path(path).resolve(), session.journal.root.resolve()
    if not (session.root or (session.journal.exists and named.is_relative_to(root))):
        root = find_root(named if named.is_dir() else named.parent).resolve()
    if not named.is_relative_to(root):
        raise InvalidInputError(f"the path {path} is outside the project {root}")
    open_browser(root, session.actor, "/".join(named.relative_to(root).parts))


@arx.command()
@click.option("--empty", is_flag=True, help="Leave out its journal, to see what arx finds in the first minute.")
@click.pass_obj
def demo(session: Session, empty: bool) -> None:
    """Open the browser on a throwaway sample repository."""
    from arx_tui.browser.launch import open_browser
    from arx_tui.demo import throwaway_sample

    with throwaway_sample(with_journal=not empty) as root:
        open_browser(root, session.actor)


@arx.command(epilog='For bash, put this in ~/.bashrc:  eval "$(arx completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the shell script that completes commands and ids."""
    from click.shell_completion import get_completion_class

    if completer := get_completion_class(shell):
        say(completer(arx, {}, "arx", "_ARX_COMPLETE").source())
