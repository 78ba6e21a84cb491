"""The options and subcommands of `arx-mcp`. The MCP SDK takes seconds to import, so only serving loads it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from arx_engine import ArxError, printable
from arx_mcp import location
from arx_mcp.clients import CLIENTS, Access

_client_argument = click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False))
_root_option = click.option(
    "--root", metavar="DIR", help="The project, or its .arx folder. By default ARX_ROOT, else the nearest journal."
)
_read_only_option = click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
_propose_only_option = click.option(
    "--propose-only", is_flag=True, help="Let the assistant propose a change to a person's decision, but not make it."
)


@contextmanager
def _exit_on_error() -> Iterator[None]:
    try:
        yield
    except ArxError as error:
        click.echo(printable(f"error: {error}"), err=True)
        sys.exit(1)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@_root_option
@_read_only_option
@_propose_only_option
@click.version_option(package_name="arx-journal", prog_name="arx-mcp", message="%(prog)s %(version)s")
@click.pass_context
def arx_mcp(context: click.Context, root: str | None, read_only: bool, propose_only: bool) -> None:
    """Serve the arx decision journal to an assistant, by MCP on standard input and output."""
    if context.invoked_subcommand:
        return
    with _exit_on_error():
        project = location.at_start(root)
    if sys.stdin.isatty():
        click.echo("arx-mcp is waiting for an MCP client. To connect one, see `arx-mcp setup --help`.", err=True)
    from arx_mcp.stdio import serve

    serve(project, read_only=read_only, propose_only=propose_only)


@arx_mcp.command()
@_client_argument
@_root_option
@_read_only_option
@_propose_only_option
@click.option(
    "--stop-hook/--no-stop-hook",
    default=None,
    help="Whether to check an assistant's changes, and ask for a record, at its stop. [default: as it was, else yes]",
)
@click.option("--dry-run", is_flag=True, help="Show each change and make none.")
@click.option("--check", is_flag=True, help="Say whether the set-up is complete and current, and whether arx answers.")
@click.option("--remove", is_flag=True, help="Remove what setup added.")
@click.pass_context
def setup(
    context: click.Context,
    client: str,
    root: str | None,
    read_only: bool,
    propose_only: bool,
    stop_hook: bool | None,
    dry_run: bool,
    check: bool,
    remove: bool,
) -> None:
    """Connect a client to this project's journal: the tools, the hooks and the skill.

    Run it again after an upgrade. Whatever else the client's files hold stays as it is. For a file that cannot be
    edited safely, this prints what to paste and exits with 1.
    """
    from arx_mcp.setup import actions
    from arx_mcp.setup.edits import Choices

    if check and remove:
        raise click.UsageError("give --check or --remove, not both")
    # The shared options may also be given before the word `setup`.
    outer = context.find_root().params
    with _exit_on_error():
        project = location.for_setup(root or outer["root"])
    access = Access.WRITE
    if read_only or outer["read_only"]:
        access = Access.READ
    elif propose_only or outer["propose_only"]:
        access = Access.PROPOSE
    if check:
        succeeded = actions.check(project, CLIENTS[client], Choices(access, stop_hook))
    elif remove:
        succeeded = actions.remove(project, CLIENTS[client], dry_run=dry_run)
    else:
        succeeded = actions.install(project, CLIENTS[client], Choices(access, stop_hook), dry_run=dry_run)
    sys.exit(0 if succeeded else 1)


@arx_mcp.command()
@_client_argument
@click.option("--read-only", is_flag=True, help="Never ask for a record, whatever the project's set-up says.")
def hook(client: str, read_only: bool) -> None:
    """Answer the client's event on standard input. Setup has the client run this."""
    from arx_mcp.hooks.run import run_hook

    run_hook(client, read_only=read_only)


@arx_mcp.command()
def skill() -> None:
    """Print the skill (SKILL.md), for any agent with or without MCP."""
    from arx_mcp.setup.generated import skill_text

    # As bytes, so that a redirection gives the same line ends on every system.
    click.echo(skill_text().encode(), nl=False)
