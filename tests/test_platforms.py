"""Systems whose git or SQLite is too old, or that have no compiled stemmer. `make test-oldest-system` has real ones."""

import json
import os

import pytest

from tests.bench.terminal import Terminal
from tests.support import BIN, arx, git, run_python, write_entry


@pytest.fixture
def old_git(project, tmp_path):
    git(project, "init", "-q")
    program = tmp_path / "bin/git"
    program.parent.mkdir()
    program.write_bytes(
        b'#!/bin/sh\n[ "$1" = version ] || touch "$0.used"\necho "git version 2.30.9 (Apple Git-128)"\n'
    )
    program.chmod(0o755)
    return {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}


def test_what_needs_git_refuses_an_old_one_and_the_rest_works(project, old_git, tmp_path):
    id = arx(project, "add", "decision", "Use dayjs", env=old_git).stdout.split()[-1]
    assert "Use dayjs" in arx(project, "show", id, env=old_git).stdout
    for command in ("check", "check --all", "changes HEAD", "doctor", "site out", "search author:ann"):
        refused = arx(project, *command.split(), env=old_git, status=1)
        assert refused.stderr == f"error: arx needs git 2.31 or later, and {tmp_path / 'bin/git'} is 2.30\n"
    assert not (tmp_path / "bin/git.used").exists()


def test_an_old_sqlite_is_named_by_a_command_the_browser_and_a_hook(project, monkeypatch, tmp_path):
    write_entry(project, "risk-2026-01-01-aaaaaa")
    old = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.26.0', (3, 26, 0)"
    (tmp_path / "sitecustomize.py").write_text(old, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    cause = "arx needs SQLite 3.34 or later, and this Python has 3.26.0"
    assert arx(project, "list", status=1).stderr.startswith(f"error: {cause}")
    with Terminal([BIN / "arx"], project) as terminal:
        terminal.until(cause)
        assert terminal.process.wait(60) == 1
    said = arx(project, "hook", "codex", program="arx-mcp", input='{"hook_event_name": "SessionStart"}').stdout
    assert cause in json.loads(said)["systemMessage"] and "indexed" not in said


def test_word_forms_are_known_without_the_compiled_stemmer(project):
    write_entry(project, "risk-2026-01-01-aaaaaa", title="Deployments are failing")
    assert "aaaaaa" in run_python(project, "sys.modules['Stemmer'] = None", "search", "deployment fails").stdout
