"""The files that setup gives Pi and OpenCode, run by Node against the installed commands."""

import json
import re
import shutil
import subprocess
import tomllib

import pytest

from arx_engine import Journal, assistant_operations
from arx_mcp.setup.generated import plugin_source, skill_source
from tests.clients.projects import HERE, put
from tests.mcp_server.wire import arx_mcp
from tests.support import REPOSITORY, commit, git

NODE = shutil.which("node")
PLUGINS = {"pi": ".pi/extensions/arx.js", "opencode": ".opencode/plugins/arx.js"}
DECISION = "decision-2026-01-05-aaaaaa"
PI_PROMPT = ["before_agent_start", {"systemPrompt": "Theirs"}]
PI_READ = ["tool_result", {"toolName": "read", "input": {"path": "@src/dates.js"}, "content": []}]
PI_WRITE = ["tool_call", {"toolName": "write", "input": {"path": "src/new.js", "content": "moment()"}}]
OPENCODE_PROMPT = ["experimental.chat.system.transform", {}, {"system": []}]
OPENCODE_READ = ["tool.execute.after", {"tool": "read", "args": {"filePath": "src/dates.js"}}, {"output": "Theirs"}]
OPENCODE_WRITE = ["tool.execute.before", {"tool": "write"}, {"args": {"filePath": "src/a.js", "content": "moment()"}}]

pytestmark = pytest.mark.skipif(not NODE, reason="Node is not installed")


def play(project, client, *steps, flags=(), also=(), env=None, host=None):
    arx_mcp(project, "setup", client, *flags)
    command = [NODE, HERE / "host.mjs", host or client, PLUGINS[client], *also]
    return json.loads(subprocess.check_output(command, cwd=project, input=json.dumps(steps).encode(), env=env))


def journal_tool(project, *calls, **options):
    return play(project, "pi", *(["journal", call] for call in calls), **options)


def test_pi_is_told_and_refused(governed):
    steps = [PI_PROMPT, PI_READ, PI_READ, PI_WRITE, ["session_compact", {}], PI_PROMPT, PI_READ]
    (prompt,), (read,), again, (write,), _, (later_prompt,), (later_read,) = play(governed, "pi", *steps)
    assert prompt["systemPrompt"].startswith("Theirs\n\n# Resume Context") and later_prompt == prompt
    assert "twentieth" in read["content"][0]["text"] and again == [] and later_read == read
    assert write["block"] and "Use dayjs" in write["reason"]


def test_opencode_is_told_and_refused(governed):
    compacted = ["event", {"event": {"type": "session.compacted", "properties": {"sessionID": "one"}}}]
    steps = [OPENCODE_PROMPT, OPENCODE_READ, OPENCODE_READ, OPENCODE_WRITE, compacted, OPENCODE_PROMPT, OPENCODE_READ]
    prompt, read, again, write, _, later_prompt, later_read = play(governed, "opencode", *steps)
    assert prompt["system"][0].startswith("# Resume Context") and later_prompt == prompt
    assert "twentieth" in read["output"] and again == {"output": "Theirs"} and later_read == read
    assert "Use dayjs" in write["error"]


def test_opencode_2_is_told_and_refused(governed):
    prompt = ["context", {"system": []}]
    call = {"tool": "read", "input": {"path": "src/dates.js"}, "status": "completed", "result": {"content": "Theirs"}}
    read = ["execute.after", call]
    write = ["execute.before", {"tool": "patch", "input": {"patchText": "*** Add File: src/a.js\n+moment()\n"}}]
    steps = [prompt, read, read, write, ["compaction", {}], prompt, read]
    first, told, again, refused, _, later, told_later = play(governed, "opencode", *steps, host="opencode2")
    assert first["system"][0]["text"].startswith("# Resume Context") and later == first
    theirs, ours = told["result"]["content"]
    assert theirs == {"type": "text", "text": "Theirs"} and "twentieth" in ours["text"]
    assert again["result"] == call["result"] and told_later == told
    assert "Use dayjs" in refused["error"]


def test_pi_shows_a_failure_to_the_user(governed, tmp_path):
    (governed / ".arx").rename(tmp_path / "elsewhere")
    (governed / ".arx").symlink_to(tmp_path / "elsewhere")
    *_, write, (notice,) = play(governed, "pi", PI_PROMPT, PI_READ, PI_WRITE, ["notices"])
    assert write == [] and "is a symbolic link" in notice


def test_without_arx_work_goes_on(governed):
    bare = {"PATH": str(governed)}
    *hooks, tool = play(governed, "pi", PI_PROMPT, PI_READ, PI_WRITE, ["journal", {"action": "list"}], env=bare)
    assert hooks == [[], [], []] and "not on PATH" in tool["error"]
    steps = [OPENCODE_PROMPT, OPENCODE_READ, OPENCODE_WRITE]
    assert play(governed, "opencode", *steps, env=bare) == [step[2] for step in steps]


def test_the_package_holds_the_extension_and_the_skill_and_does_not_double_a_projects_copy(governed):
    package = json.loads((REPOSITORY / "package.json").read_bytes())
    assert package["version"] == tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    manifest = package["pi"]
    assert (REPOSITORY / manifest["skills"][0] / "SKILL.md").read_text(encoding="utf-8") == skill_source()
    tools, prompts = play(governed, "pi", ["tools"], PI_PROMPT, also=[REPOSITORY / manifest["extensions"][0]])
    assert [tool["name"] for tool in tools] == ["journal"] and len(prompts) == 1


def test_pi_is_sent_back_once_for_each_prompt(governed):
    git(governed, "init", "-q")
    commit(governed)
    stops = [["before_agent_start", {"systemPrompt": ""}], *[["agent_before_settle", {"entries": []}]] * 2]
    assert play(governed, "pi", *stops)[1:] == [[], []]
    put(governed, "src/shell.js", "moment()")
    _, (first,), second = play(governed, "pi", *stops)
    assert first["continue"] and "src/shell.js:1" in first["entries"][0]["content"] and second == []


def test_every_action_of_the_journal_tool_runs_with_every_parameter(governed):
    with Journal.open(governed) as journal:
        first, second, third, ground = (journal.add("risk", f"Risk {number}").id for number in range(4))
        blocker = journal.add("blocker", "No key").id
    details = {"scope": "web", "body": "-x\nWhy", "paths": ["lib/"], "rests_on": [ground], "forbids": ["--force"]}
    details |= {"rules": ["no-command git push --force"], "severity": "note", "review_by": "3m"}
    filters = {"type": "decision", "state": "active", "scope": "web", "limit": 1}
    amending = details | {"amends": [DECISION], "type": "decision"}
    calls = {
        "add": {"message": "--force is banned", "evidence": "", **amending},
        "search": {"query": "-other banned", **filters},
        "list": filters,
        "propose": {"message": "Use luxon", "challenges": [DECISION], **details},
        "supersede": {"id": f"{first} {second}", "message": "Both", **amending},
        "revise": {"id": DECISION, "message": "Use Day.js", "type": "decision", "drop": ["moment"], **details},
        "reverse": {"id": third, "reason": "Wrong", "body": "Why"},
        "resolve": {"id": blocker, "message": "Issued", "body": "Why"},
        "suggest": {"kind": "instruction", "limit": 1},
        "resume": {"about": "dates"},
        "show": {"id": DECISION},
        "lineage": {"id": first},
        "why": {"paths": ["src/dates.js", "lib/a.js"]},
        "checkpoint_set": {"task_id": "dates", "status": "paused", "note": "Half done"},
        "checkpoint_show": {},
        "checkpoint_clear": {},
        "compact": {"older_than": 30},
    }
    results = journal_tool(governed, *({"action": action, **given} for action, given in calls.items()))
    said = dict(zip(calls, results, strict=True))
    assert [result for result in results if not isinstance(result, str)] == []
    assert "--force is banned" in said["search"] and "Half done" in said["checkpoint_show"]
    added = Journal.open(governed).get(json.JSONDecoder().raw_decode(said["add"])[0]["id"])
    assert (added.title, added.actor, added.body, added.forbids) == (
        "--force is banned",
        "system",
        "-x\nWhy",
        ("--force",),
    )
    ((tool,),) = play(governed, "pi", ["tools"])
    assert set(tool["parameters"]["properties"]["action"]["enum"]) == {*calls, "check"}
    assert tool["parameters"]["properties"].keys() == {"action", *(key for given in calls.values() for key in given)}


@pytest.mark.parametrize(
    ("access", "flags"), [("write", []), ("propose", ["--propose-only"]), ("read", ["--read-only"])]
)
def test_the_journal_tool_offers_what_the_table_allows(governed, access, flags):
    ((tool,),) = play(governed, "pi", ["tools"], flags=flags)
    actions = tool["parameters"]["properties"]["action"]["enum"]
    assert actions == [operation.name.replace(" ", "_") for operation in assistant_operations(access)]
    assert {"accept", "redact"}.isdisjoint(actions)


def test_the_packages_copy_offers_no_more_than_the_table_allows():
    def actions(source):
        rows = re.findall(r'(?m)^  (\w+): (\{"level".*),$', source)
        return {name: json.loads(action) for name, action in rows}

    current = actions(plugin_source("pi"))
    committed = actions((REPOSITORY / "arx_mcp/setup/plugins/pi.js").read_text(encoding="utf-8"))
    assert "add" in committed
    for name, action in committed.items():
        assert (action["level"], action["needs"]) == (current[name]["level"], current[name]["needs"])
        assert set(action["takes"]) <= set(current[name]["takes"])


def test_a_check_that_fails_is_an_answer(governed):
    subprocess.run(["git", "init", "-q"], cwd=governed, check=True)
    put(governed, "src/new.js", "moment()\n")
    (said,) = journal_tool(governed, {"action": "check"})
    assert '"forbidden"' in said


def test_a_wrong_call_says_what_is_right(governed):
    calls = [{"action": "accept"}, {"action": "add", "type": "risk"}, {"action": "list", "actor": "human"}]
    unknown, short, extra, absent = journal_tool(governed, *calls, {"action": "show", "id": "ffffff"})
    assert "search(query" in unknown["error"] and "add(type, message" in short["error"] and "list(" in extra["error"]
    assert "ffffff" in absent["error"]


@pytest.mark.parametrize(("flag", "entries"), [("--read-only", 1), ("--propose-only", 2)])
def test_a_limited_tool_cannot_end_or_lift_a_decision(governed, flag, entries):
    calls = [
        {"action": "reverse", "id": DECISION},
        {"action": "add", "type": "override", "message": "Allow it", "amends": [DECISION]},
        {"action": "add", "type": "decision", "message": "No luxon", "forbids": ["luxon"]},
        {"action": "propose", "message": "Use luxon", "challenges": [DECISION], "forbids": ["dayjs"]},
    ]
    reverse, override, rule, _ = journal_tool(governed, *calls, flags=[flag])
    assert reverse.keys() == override.keys() == rule.keys() == {"error"}
    assert Journal.open(governed).list().total == entries
