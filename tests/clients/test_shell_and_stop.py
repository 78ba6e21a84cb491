"""The hooks on a shell command, on a waiver, and when an assistant is about to stop."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.check.repositories import write
from tests.clients.test_hooks import call, hook, start
from tests.support import arx, commit, git, write_entry

BAD = 'import moment from "moment";\n'


@pytest.fixture(autouse=True)
def repository(installed_in_a_repository, governed):
    git(governed, "init", "-q")
    write_entry(governed, "decision-2026-01-05-bbbbbb", title="Keep history", rules="no-command git push --force")
    write_entry(governed, "decision-2026-01-05-cccccc", title="Migrations", rules="no-edit", paths="db/")
    write_entry(governed, "decision-2026-01-05-dddddd", title="Tried", forbids="lodash", severity="note")
    write(governed, {"db/1.sql": "create table a;\n", "src/old.js": BAD})
    commit(governed)


def begin(project):
    hook(project, "claude-code", start(project))


def stop(project, client="claude-code", **more):
    event = {"hook_event_name": "Stop", "session_id": "one", "cwd": str(project), **more}
    answer = hook(project, client, event)
    assert not answer or answer["decision"] == "block"
    return [line.partition(": ")[0] for line in answer.get("reason", "").splitlines()[1:]]


@pytest.mark.parametrize(
    ("client", "event", "tool"),
    [
        ("claude-code", "PreToolUse", "Bash"),
        ("codex", "PreToolUse", "Bash"),
        ("copilot", "PreToolUse", "Bash"),
        ("cursor", "beforeShellExecution", None),
        ("gemini", "BeforeTool", "run_shell_command"),
        ("opencode", "PreToolUse", "bash"),
        ("pi", "PreToolUse", "bash"),
        ("vscode", "PreToolUse", "run_in_terminal"),
    ],
)
def test_a_command_is_refused(project, client, event, tool):
    def said(command):
        call = {"tool_name": tool, "tool_input": {"command": command}} if tool else {"command": command}
        return json.dumps(hook(project, client, {"hook_event_name": event, "cwd": str(project), **call}))

    assert '"deny"' in said("make && git push --force") and "Keep history" in said(["sh", "-c", "git push --force"])
    assert said('git commit -m "Never git push --force"') == "{}"


def test_a_new_waiver_and_a_deletion_are_refused_and_a_note_is_not(project):
    def refusal(tool, client="claude-code", **arguments):
        answer = hook(project, client, call(project, tool, **arguments))
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    waived = f"// arx-allow aaaaaa: needed\n{BAD}"
    assert "Only a person may add a waiver" in refusal("Write", file_path="src/a.js", content=waived)
    write(project, {"src/a.js": waived})
    assert not refusal("Write", file_path="src/a.js", content=f"lodash()\n{waived}")
    assert "Migrations" in refusal("apply_patch", "codex", command="*** Delete File: db/1.sql\n*** End Patch")


def test_it_speaks_once_of_each_finding_and_never_loops(project):
    begin(project)
    assert stop(project) == []
    write(project, {"src/a.js": BAD + "lodash\n", "db/1.sql": "changed"})
    assert stop(project, stop_hook_active=True) == []
    assert stop(project) == ["db/1.sql", "src/a.js:1"]
    hook(project, "claude-code", start(project, "compact"))
    write(project, {"src/a.js": f"// More above.\n{BAD}", "src/b.js": f"// arx-allow aaaaaa: mine\n{BAD}"})
    assert (stop(project), stop(project)) == (["src/b.js:1"], [])


def test_it_never_speaks_of_what_was_there_before(project, tmp_path):
    write(project, {"src/dates.js": BAD, "src/mine.js": f"{BAD}private\n", "src/moved.js": f"{BAD};", "db/1.sql": "a"})
    begin(project)
    write(project, {"src/dates.js": f"first\n{BAD}moment()\n", "src/mine.js": f"{BAD}more\n"})
    (project / "src/moved.js").rename(project / "src/here.js")
    git(project, "mv", "src/old.js", "src/older.js")
    commit(project)
    assert stop(project) == ["src/dates.js:3"]
    assert not any(b"private" in file.read_bytes() for file in (tmp_path / "cache/arx/hooks").iterdir())


@pytest.mark.parametrize(
    "commands",
    [
        "checkout other",
        "merge other",
        "rebase other",
        "merge --no-ff --no-commit other",
        "merge --no-ff --no-commit other; commit -m Merge",
        "merge --squash other; commit -m Squashed",
        "checkout other -- src db",
        "checkout other; commit --amend -m Reworded",
        "checkout other; reset --soft HEAD~; commit -m Again",
        "stash pop",
    ],
)
def test_it_never_speaks_of_what_git_brought(project, commands):
    git(project, "checkout", "-qb", "other")
    write(project, {"src/theirs.js": BAD, "src/dates.js": BAD, "db/1.sql": "theirs"})
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Theirs", env={"GIT_COMMITTER_DATE": "2026-01-01T00:00:00Z"})
    git(project, "checkout", "-q", "main", env={"GIT_COMMITTER_DATE": "2026-01-01T00:00:00Z"})
    write(project, {"src/theirs.js": f"{BAD}stashed", "src/dates.js": f"{BAD}stashed"})
    git(project, "stash", "-u")
    if commands != "stash pop":
        git(project, "stash", "drop")
    begin(project)
    for command in commands.split(";"):
        git(project, *command.split())
    assert stop(project) == []
    write(project, {"src/theirs.js": f"{BAD}moment()"})
    assert stop(project) == ["src/theirs.js:2"]


def test_what_it_committed_counts_unless_it_was_fixed(project):
    begin(project)
    write(project, {"src/a.js": BAD, "src/b.js": "moment()", "db/2.sql": "new"})
    commit(project)
    git(project, "checkout", "-qb", "feature")
    write(project, {"src/b.js": "fixed", "db/2.sql": "newer"})
    assert stop(project) == ["src/a.js:1"]


def test_two_clients_give_one_message_that_allows_for_the_user(project):
    shutil.rmtree(project / ".arx/.cache", ignore_errors=True)
    begin(project)
    write(project, {"src/a.js": BAD})
    event = {"hook_event_name": "Stop", "session_id": "one", "cwd": str(project), "timestamp": "now"}
    with ThreadPoolExecutor() as pool:
        (answer,) = filter(None, pool.map(lambda client: hook(project, client, event), ["copilot", "claude-code"]))
    assert "The user may have written" in answer["reason"] == answer["hookSpecificOutput"]["reason"]


@pytest.mark.parametrize(
    ("client", "first", "last", "key", "guard"),
    [
        ("cursor", "sessionStart", "stop", "followup_message", {"loop_count": 1}),
        ("gemini", "SessionStart", "AfterAgent", "reason", {"stop_hook_active": True}),
    ],
)
def test_other_clients_forms(project, client, first, last, key, guard):
    event = {"conversation_id": "one", "cwd": str(project)}
    hook(project, client, event | {"hook_event_name": first})
    write(project, {"src/a.js": BAD})
    assert hook(project, client, event | {"hook_event_name": last} | guard) == {}
    assert "src/a.js:1" in hook(project, client, event | {"hook_event_name": last})[key]


def test_without_a_start_or_without_git_it_says_nothing(project):
    write(project, {"src/a.js": BAD})
    assert stop(project) == stop(project) == []
    shutil.rmtree(project / ".git")
    hook(project, "claude-code", start(project) | {"session_id": "two"})
    write(project, {"src/b.js": BAD})
    assert stop(project, session_id="two") == []


@pytest.mark.parametrize(
    ("client", "file", "mark"),
    [
        ("claude-code", ".claude/settings.json", '"Stop"'),
        ("cursor", ".cursor/hooks.json", '"stop"'),
        ("pi", ".pi/extensions/arx.js", "CHECKS_AT_STOP = true"),
    ],
)
def test_setup_can_leave_the_stop_out_and_remembers_that(project, client, file, mark):
    for flags, is_there in (((), True), (["--no-stop-hook"], False), ((), False), (["--stop-hook"], True)):
        arx(project, "setup", client, *flags, program="arx-mcp")
        assert (mark in (project / file).read_text(encoding="utf-8")) == is_there


def test_setup_adds_the_shell_and_the_stop_to_an_earlier_one(project):
    handler = {"type": "command", "command": "arx-mcp hook claude-code ; exit 0"}
    earlier = {"hooks": {"PreToolUse": [{"matcher": "Read|Edit|MultiEdit|Write|NotebookEdit", "hooks": [handler]}]}}
    write(project, {".claude/settings.json": json.dumps(earlier)})
    arx(project, "setup", "claude-code", program="arx-mcp")
    hooks = json.loads((project / ".claude/settings.json").read_bytes())["hooks"]
    assert [group["matcher"][-5:] for group in hooks["PreToolUse"]] == ["|Bash"] and "Stop" in hooks
