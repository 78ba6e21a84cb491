"""The probes of `setup --check`, which start arx as the client would and see whether it answers.

Only the programs on PATH are run, never a command from the project's files, which may have come with a clone.
"""

import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from arx_engine import Journal, counted, decode, one_line
from arx_mcp.clients import PROGRAM, Client, Duty, Json
from arx_mcp.setup import files
from arx_mcp.setup.edits import HooksEdit, PluginEdit, ServerEdit, edits_for
from arx_mcp.setup.files import UnsafeEditError

NOT_ON_PATH = (
    "is not on PATH, so the client will not find it; install it with"
    " `uv tool install .` or `pipx install .` in a clone of arx"
)

_TIMEOUT_SECONDS = 60
_SAFE_OPTIONS = re.compile(r"(--root[=\n].+\n|--read-only\n|--propose-only\n)*")
_GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "arx-setup", "version": "1"}}
_REQUESTS: list[Json] = [
    {"id": 1, "method": "initialize", "params": _GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
    {"id": 3, "method": "tools/call", "params": {"name": "arx_list", "arguments": {"limit": 1}}},
]
_RULE = "Use no forbidden-sample"
# For each duty, the text of a change and what the answer to it must be.
_SAMPLES = {
    Duty.RESUME: ("", "the resume text"),
    Duty.REFUSE: ("forbidden-sample", "a refusal"),
    Duty.REFUSE_COMMAND: ("forbidden-sample", "a refusal of a command"),
    Duty.REMIND: ("harmless", "a reminder"),
}


class NoAnswerError(Exception):
    """The reason why the client would get no answer from arx."""


def probes(project: Path, client: Client) -> Iterator[Callable[[], str]]:
    """Yield the probes for the client. Each returns what it found, or raises NoAnswerError."""
    if client.server:
        yield partial(_probe_server, project, client)
    else:
        yield partial(_probe_command, project)
    yield partial(_probe_hooks, project, client)


def _probe_server(project: Path, client: Client) -> str:
    edit = next(edit for edit in edits_for(project, client) if isinstance(edit, ServerEdit))
    entry = None
    with suppress(UnsafeEditError, OSError):
        entry = edit.entry(files.read(project, edit.file).text)
    program, *arguments = _command_line(entry) if entry else [PROGRAM]
    if program != PROGRAM or not _SAFE_OPTIONS.fullmatch("".join(f"{word}\n" for word in arguments)):
        # Only the client can expand a variable in the name.
        path = project / program if os.path.dirname(program) else program
        if "$" not in program and not shutil.which(path):
            raise NoAnswerError(f'{edit.file} starts the server with "{one_line(program)}", which cannot be found')
        return f"The server was not tried: {edit.file} starts it with a custom command."
    *_, listed, called = _ask_server([_find_program(PROGRAM), *arguments], project)
    text = called["content"][0]["text"]
    if called.get("isError"):
        raise NoAnswerError(f"the server cannot read the journal: {one_line(text)}")
    return f"The server answers, with {counted(len(listed['tools']), 'tool')} and {_count_entries(text)}."


def _command_line(entry: Any) -> list[str]:
    parts = [entry.get("command") or "", entry.get("args", [])] if isinstance(entry, dict) else [entry]
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def _ask_server(command: list[str], project: Path) -> list[Json]:
    """Return the result of each request. The server stops at the end of its input, so they are sent one by one."""
    results = []
    with (
        TemporaryFile() as errors,
        subprocess.Popen(
            command, bufsize=0, cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
        ) as server,
    ):
        assert server.stdin and server.stdout
        deadline = threading.Timer(_TIMEOUT_SECONDS, server.kill)
        deadline.start()
        try:
            for request in _REQUESTS:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **request}).encode() + b"\n")
                if "id" in request:
                    results.append(json.loads(server.stdout.readline())["result"])
        except (OSError, ValueError, LookupError, TypeError):
            errors.seek(0)
            raise NoAnswerError(f"the server does not answer: {_last_line(errors.read())}") from None
        finally:
            deadline.cancel()
            server.kill()
    return results


def _probe_command(project: Path) -> str:
    command = [_find_program("arx"), "list", "--limit", "1", "--json"]
    listing = decode(_run(command, "arx list", project).stdout)
    return f"The arx command answers, with {_count_entries(listing)}."


def _probe_hooks(project: Path, client: Client) -> str:
    """Send each hook its event, in a scratch project with one rule."""
    _find_program(PROGRAM)
    given, untried = {}, []
    with TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        with Journal.open(scratch) as journal:
            text = _SAMPLES[Duty.REFUSE][0]
            journal.add("decision", _RULE, paths=["sample.txt"], forbids=text, rules=f"no-command {text}")
        for event, duties in client.hooks.events.items():
            if event in client.hooks.events_for_the_stop:
                continue  # It needs a conversation's history in git, and runs the same command as the others.
            command = _hook_command(project, client, event)
            if command is None:
                untried.append(event)
                continue
            for duty in duties:
                _expect_answer(duty, client, event, command, scratch)
                given[duty] = _SAMPLES[duty][1]
    said = [f"The hooks answer with: {', '.join(given.values())}."] if given else []
    if untried:
        said.append(f"Not tried, since they are not as setup writes them: {', '.join(untried)}.")
    return " ".join(said)


def _hook_command(project: Path, client: Client, event: str) -> str | None:
    """Return the command of the project's hook, or None if it is not as setup writes it."""
    edit = next(edit for edit in edits_for(project, client) if isinstance(edit, HooksEdit | PluginEdit))
    with suppress(UnsafeEditError, OSError):
        return edit.command_at(files.read(project, edit.file).text, event)
    return None


def _expect_answer(duty: Duty, client: Client, event: str, command: str, scratch: Path) -> None:
    content, expected = _SAMPLES[duty]
    call = {"tool_name": client.hooks.edits[0], "tool_input": {"path": "sample.txt", "content": content}}
    if duty is Duty.REFUSE_COMMAND:
        call = {"tool_name": next(iter(client.hooks.shells), ""), "tool_input": {"command": content}}
    text = json.dumps({"hook_event_name": event, "cwd": str(scratch), **call})
    line, stdin = command, text
    if client.hooks_file and client.hooks_file.here_document and os.name != "nt":
        line, stdin = f"{command} <<'END'\n{text}\nEND", ""
    done = _run(line, command, scratch, stdin, ARX_ROOT=str(scratch), XDG_CACHE_HOME=str(scratch))
    template = (
        client.hooks.answers.refusal if duty in Duty.REFUSE | Duty.REFUSE_COMMAND else client.hooks.answers.context
    )
    with suppress(ValueError):
        if _RULE in decode(done.stdout) and json.loads(done.stdout).keys() == template.keys():
            return
    raise NoAnswerError(f"at {event}, `{command}` does not give {expected}: {_last_line(done.stderr)}")


def _run(
    command: str | list[str], name: str, where: Path, stdin: str = "", **env: str
) -> subprocess.CompletedProcess[bytes]:
    """Run the command, in a shell if it is a string, and raise NoAnswerError if it fails."""
    try:
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=where,
            env=os.environ | env,
            input=stdin.encode(),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoAnswerError(f"`{name}` fails: {error}") from None
    if done.returncode:
        raise NoAnswerError(f"`{name}` fails: {_last_line(done.stderr)}")
    return done


def _find_program(program: str) -> str:
    path = shutil.which(program)
    if not path:
        raise NoAnswerError(f"{program} {NOT_ON_PATH}")
    return path


def _count_entries(listing: str) -> str:
    try:
        return counted(json.loads(listing)["total"], "entry", "entries")
    except (ValueError, LookupError, TypeError):
        raise NoAnswerError(
            "the arx on PATH gives no list of entries; it may be another program of that name"
        ) from None


def _last_line(data: bytes) -> str:
    return one_line(decode(data).strip().rpartition("\n")[2]) or "it said nothing"
