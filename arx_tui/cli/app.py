"""The `arx` group, and where each of its commands lives."""

from __future__ import annotations

from importlib import import_module

import click

from arx_tui.cli.session import Session

COMMANDS = {
    "Record": dict.fromkeys(("add", "revise", "supersede", "reverse", "resolve", "confirm"), "writing"),
    "Decide together": dict.fromkeys(("propose", "accept", "reject", "review"), "deciding"),
    "Read": {"list": "showing", "search": "searching", "show": "showing", "lineage": "showing"},
    "Guard": {"check": "guarding", "why": "guarding", "changes": "guarding"},
    "Browse": {"browse": "browsing", "demo": "browsing"},
    "Pick up work": {"checkpoint": "resuming", "resume": "resuming"},
    "Import and export": {"import": "importing", "export": "exporting", "site": "exporting"},
    "Upkeep": {"init": "upkeep", "meaning": "meaning"}
    | dict.fromkeys(("compact", "doctor", "redact", "completion"), "upkeep"),
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"arx_tui.cli.{_MODULES[cmd_name]}")
        function_name = f"{cmd_name}_" if cmd_name in ("list", "import") else cmd_name
        command: click.Command = getattr(module, function_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in COMMANDS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{name:10}", command.get_short_help_str(64)) for name, command in commands.items()]
                )


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--root", metavar="DIR", help="The project, or its .arx folder. [default: ARX_ROOT, else the nearest]")
@click.version_option(None, "-V", "--version", package_name="arx-journal", message="arx %(version)s")
@click.pass_context
def arx(context: click.Context, root: str | None) -> None:
    """A decision journal: what holds now, and why.

    With no command, opens the browser. Wherever an id goes, four or more digits of its hex part work too.
    """
    context.obj = session = Session(root)
    context.call_on_close(session.close)
    if context.invoked_subcommand is not None:
        return
    from arx_tui.browser.launch import has_terminal, open_browser

    if has_terminal():
        open_browser(session.journal.root, session.actor)
    else:
        click.echo(context.get_help())
