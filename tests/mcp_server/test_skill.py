"""The skill and the manual say only what is so."""

import json
import re
import shlex

import pytest
import yaml
from jsonschema import Draft202012Validator

from arx_engine import TYPES
from arx_mcp.setup.generated import skill_text
from tests.mcp_server.wire import arx_mcp
from tests.support import REPOSITORY, arx, commit, git, write_entry

SKILL = skill_text()
MANUAL = (REPOSITORY / "docs/mcp.md").read_text(encoding="utf-8")


@pytest.fixture
def tools(server):
    return {tool["name"]: tool for tool in server.request("tools/list")["result"]["tools"]}


@pytest.fixture
def examples(project):
    """The entries that the skill's examples name."""
    for id in set(re.findall(r"[a-z]+-\d{4}-\d\d-\d\d-[0-9a-f]{6}", SKILL)):
        write_entry(project, id, actor="system")
    git(project, "init")
    commit(project)


def test_the_skill_is_in_the_agent_skills_form_and_is_printed(project):
    header = yaml.safe_load(SKILL.split("---\n")[1])
    assert header["name"] == "arx"
    assert 0 < len(header["description"]) <= 1024
    assert all(f"`{type}`" in SKILL for type in TYPES)
    assert arx_mcp(project, "skill").stdout == SKILL


def test_every_call_in_the_skill_fits_its_schema_and_succeeds(server, tools, examples):
    calls = re.findall(r"^(arx_\w+) (.*)$", SKILL, re.MULTILINE)
    assert len(calls) >= 10
    results = []
    for name, arguments in calls:
        Draft202012Validator(tools[name]["inputSchema"]).validate(json.loads(arguments))
        results.append(server.call(name, **json.loads(arguments)))
    doubted = [entry["title"] for result in results for entry in result.get("put_in_doubt", ())]
    assert doubted == ["Retry webhooks from a database table"]


def test_every_command_in_the_skill_runs(project, examples):
    commands = [shlex.split(line) for line in re.findall(r"^arx (.*)$", SKILL, re.MULTILINE)]
    assert len(commands) >= 10
    for words in commands:
        printed = arx(project, *words).stdout
        assert isinstance(json.loads(printed), dict) if "--json" in words else printed.startswith("# Resume Context")


def test_no_text_names_a_tool_that_does_not_exist(server, tools):
    prompt = server.request("prompts/get", name="record_decisions")["result"]
    texts = SKILL + MANUAL + server.greeting["instructions"] + json.dumps([prompt, tools])
    assert set(re.findall(r"\barx_[a-z_]+", texts)) == tools.keys()


def test_the_manual_has_every_tool_and_parameter(tools):
    for name, tool in tools.items():
        (row,) = re.findall(rf"^\| `{name}` \|(.*?)\|", MANUAL, re.MULTILINE)
        assert set(re.findall(r"`(\w+)`", row)) == tool["inputSchema"]["properties"].keys()
