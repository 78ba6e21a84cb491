"""The one request to record, at an assistant's stop."""

import json
import os
import shutil
from pathlib import Path

import pytest

from arx_engine import Journal, ruling_in
from tests.check.repositories import write
from tests.clients.test_hooks import hook, start
from tests.clients.test_plugins import play
from tests.suggest.projects import change, manifest
from tests.support import arx, git

HTTPX = manifest("httpx") | {"app.py": "import httpx\n"}
RULING = "We decided to use tenacity for the hazelnut retries."


@pytest.fixture(autouse=True)
def repository(installed_in_a_repository, governed):
    git(governed, "init", "-q")
    change(
        governed, "Begin", manifest("requests"), {"app.py": "import requests\n", "AGENTS.md": "- Never log a card.\n"}
    )


def send(project, name, client="claude-code", **more):
    return hook(project, client, {"hook_event_name": name, "session_id": "one", "cwd": str(project), **more})


def begin(project):
    hook(project, "claude-code", start(project))


def asked(project):
    return send(project, "Stop").get("reason", "")


@pytest.mark.parametrize("committed", [False, True])
def test_a_swap_is_asked_for_once_with_evidence_that_arx_add_takes(project, committed):
    begin(project)
    assert asked(project) == ""
    change(project, "Go async", HTTPX) if committed else write(project, HTTPX)
    reason = asked(project)
    assert "“Use httpx instead of requests” (pyproject.toml; evidence: dependency-" in reason
    send(project, "UserPromptSubmit", prompt=RULING)
    assert asked(project) == ""
    arx(project, "add", "decision", "Go async", "--evidence", reason.partition("evidence: ")[2].partition(")")[0])


@pytest.mark.parametrize(
    ("files", "message", "named"),
    [
        ({"AGENTS.md": "- Never log a card.\n- Never log a password.\n"}, "", "“Never log a password” (AGENTS.md:2"),
        ({"a.py": ""}, "Add a queue\n\nDecision: queue in Postgres", "“Queue in Postgres” (commit "),
        ({"a.py": ""}, 'Revert "Cache prices"\n\nIt served stale prices.', "undone: Cache prices"),
        ({"AGENTS.md": "# Rules\n\n* Never log a card.\n* Run `make`.\n"}, "", None),
        (manifest("requests rich"), "Add rich", None),
        ({"a.py": ""}, "Fix\n\nUse a set instead of a list, because it is quicker.", None),
    ],
)
def test_what_a_change_holds(project, files, message, named):
    begin(project)
    change(project, message, files) if message else write(project, files)
    assert named in asked(project) if named else asked(project) == ""


def test_nothing_is_asked_once_anything_was_recorded(project):
    begin(project)
    send(project, "UserPromptSubmit", prompt=RULING)
    write(project, HTTPX)
    Journal.open(project, actor="system").add("risk", "Rain")
    assert asked(project) == ""


def test_nothing_is_asked_of_what_was_there_or_was_pulled(project):
    git(project, "switch", "-qc", "other")
    write(project, {"AGENTS.md": "- Never log a password.\n"})
    git(project, "commit", "-qam", "Theirs\n\nDecision: use a queue")
    git(project, "switch", "-q", "main")
    write(project, HTTPX)
    begin(project)
    git(project, "merge", "-q", "other")
    assert asked(project) == ""
    change(project, "Commit the user's work")
    assert asked(project) == ""


@pytest.mark.parametrize(
    ("client", "first", "prompt", "last"),
    [
        ("claude-code", "SessionStart", "UserPromptSubmit", "Stop"),
        ("codex", "SessionStart", "UserPromptSubmit", "Stop"),
        ("copilot", "SessionStart", "userPromptTransformed", "Stop"),
        ("cursor", "sessionStart", "beforeSubmitPrompt", "stop"),
        ("gemini", "SessionStart", "BeforeAgent", "AfterAgent"),
        ("vscode", "SessionStart", "UserPromptSubmit", "Stop"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--propose-only",), ("--read-only",)])
def test_a_ruling_in_a_prompt_is_asked_for_and_not_stored(project, client, first, prompt, last, flags):
    write(project, {".mcp.json": '{"mcpServers": {"other": {"command": "other", "args": ["--read-only"]}}}'})
    arx(project, "setup", client, *flags, program="arx-mcp")
    send(project, first, client)
    assert send(project, prompt, client, prompt=RULING) == ({"continue": True} if client == "cursor" else {})
    assert ("we decided" in json.dumps(send(project, last, client))) == (flags != ("--read-only",))
    files = (file for folder in (project, os.environ["XDG_CACHE_HOME"]) for file in Path(folder).rglob("*"))
    assert not any(b"hazelnut" in file.read_bytes() for file in files if file.is_file())


def test_pi_passes_the_prompt_on(project):
    events = [["before_agent_start", {"prompt": RULING, "systemPrompt": ""}], ["agent_before_settle", {"entries": []}]]
    assert "we decided" in play(project, "pi", *events)[1][0]["entries"][0]["content"]


def test_a_ruling_needs_no_git(project):
    shutil.rmtree(project / ".git")
    begin(project)
    send(project, "UserPromptSubmit", prompt=RULING)
    assert "we decided" in asked(project)


@pytest.mark.parametrize(
    ("prompt", "phrase"),
    [
        ("From now on, prices are in pence.", "from now on"),
        ("Fix the test. We’ve decided against Redis.", "we decided"),
        ("Add retries, and never use requests", "never use"),
        ("Don't ever run migrations by hand", "never use"),
        ("Have we decided on a queue?", None),
        ("Tell me why we decided that", None),
        ("Remove the helpers that they never use.", None),
        ('Change the banner to "From now on we deliver"', None),
        ("Fix this:\n```\n# never use eval\n```", None),
    ],
)
def test_what_counts_as_a_ruling(prompt, phrase):
    assert ruling_in(prompt) == phrase
