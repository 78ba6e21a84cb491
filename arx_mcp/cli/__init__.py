"""The `arx-mcp` command. A hook runs on every read and edit, so it skips click, which is slow to import."""

import gc
import io
import sys


def main() -> None:
    # What else follows the client is ignored: cmd.exe passes on the `; exit 0` that ends a hook's command.
    match sys.argv[1:]:
        case ["hook", client, *rest] if not {"-h", "--help"} & {client, *rest}:
            gc.disable()  # The process is short-lived, and loading modules makes no garbage.
            from arx_mcp.hooks.run import run_hook

            run_hook(client, read_only="--read-only" in rest)
    from arx_mcp.cli.commands import arx_mcp

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arx_mcp(prog_name="arx-mcp", windows_expand_args=False)
