"""What a client sees of the server, in each era of the protocol."""

import json
import signal
import subprocess
import sys

import anyio
import pytest
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters

from arx_mcp import instructions
from tests.mcp_server.wire import DESTRUCTIVE, HANDSHAKE, READERS, SERVER, WRITERS, Wire, arx_mcp, ids
from tests.support import DATA, copy_journal, git, stored_bytes


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_sdk_client_uses_every_tool_resource_and_prompt(project, mode, version):
    # Files typed by hand hold unknown types and keys, and this client holds each result to its schema.
    copy_journal(DATA / "typed/dot-arx", project)
    git(project, "init")
    used = set()

    async def converse():
        async with Client(StdioServerParameters(command=SERVER, cwd=project / ".arx/journal"), mode=mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                assert json.loads(result.content[0].text) == result.structured_content
                used.add(tool)
                return result.structured_content

            assert client.protocol_version == version
            assert "arx_search" in client.instructions
            assert {tool.name for tool in (await client.list_tools()).tools} == READERS | WRITERS
            for entry in (await call("arx_list"))["entries"]:
                assert (await call("arx_show", id=entry["id"]))["title"] == entry["title"]
            first = (await call("arx_add", type="decision", message="Queue in Reids"))["id"]
            old = (await call("arx_revise", id=first, message="Queue in Redis", forbids="kafka"))["id"]
            (project / "queue.py").write_text("import kafka\n", encoding="utf-8")
            assert old in ids((await call("arx_check"))["findings"])
            new = (await call("arx_supersede", id=old, message="Use SQS"))["id"]
            end = (await call("arx_reverse", id=new, reason="Too costly"))["id"]
            assert ids((await call("arx_lineage", id=new))["entries"]) == [first, old, new, end]
            assert (await call("arx_search", query="redis queue"))["entries"][0]["undid"]["id"] == new
            assert (await call("arx_compact", older_than=0))["moved"] >= 2
            assert (await call("arx_checkpoint_set", task_id="queues"))["status"] == "in_progress"
            assert (await call("arx_checkpoint_show"))["task_id"] == "queues"
            assert "Too costly" in (await call("arx_resume"))["markdown"]
            assert (await call("arx_checkpoint_clear"))["success"]
            assert (await client.call_tool("arx_show", {"id": "nothing"})).is_error
            (resume,) = (await client.list_resources()).resources
            assert (await client.read_resource(resume.uri)).contents[0].text.startswith("# Resume Context")
            (template,) = (await client.list_resource_templates()).resource_templates
            entry = json.loads((await client.read_resource(template.uri_template.format(id=old))).contents[0].text)
            assert (entry["state"], ids(entry["current"])) == ("superseded", [end])
            with pytest.raises(MCPError) as missing:
                await client.read_resource("arx://entry/nothing")
            assert missing.value.code == (-32602 if version.startswith("2026") else -32002)
            (project / "AGENTS.md").write_text("- Never log a card.\n- Never log a password.\n", encoding="utf-8")
            page = await call("arx_suggest", kind="instruction", limit=1)
            assert (page["total"], page["next_offset"]) == (2, 1)
            draft = {"type": "decision", "message": "No cards in logs", "evidence": page["suggestions"][0]["key"]}
            assert (await client.call_tool("arx_add", draft | {"body": "> The law says so."})).is_error
            drafted = await call("arx_add", **draft, body="> Never log a card.")
            assert (await call("arx_show", id=drafted["id"]))["evidence"] == "AGENTS.md"
            prompts = [prompt.name for prompt in (await client.list_prompts()).prompts]
            assert prompts == ["record_decisions", "fill_journal"]
            for name in prompts:
                assert "topic: queues" in (await client.get_prompt(name, {"topic": "queues"})).messages[0].content.text

    anyio.run(converse)
    assert used == READERS | WRITERS


def test_the_oldest_handshake_gets_instructions_that_a_client_will_not_cut(server):
    assert server.greeting["protocolVersion"] == "2024-11-05"
    assert server.greeting["serverInfo"]["name"] == "arx"
    assert {"tools", "resources", "prompts"} <= server.greeting["capabilities"].keys()
    assert "Search first" in server.greeting["instructions"]
    assert len(instructions.standing(read_only=False, propose_only=True).encode()) < 2000


def test_tools_describe_themselves(server):
    tools = {tool["name"]: tool for tool in server.request("tools/list")["result"]["tools"]}
    for tool in tools.values():
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool["outputSchema"])
        assert 0 < len(tool["description"]) < 2000
    paid_for = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools.values()]
    assert len(json.dumps(paid_for)) < 10_000
    assert {name for name, tool in tools.items() if tool["annotations"]["readOnlyHint"]} == READERS
    destructive = {name for name, tool in tools.items() if tool["annotations"]["destructiveHint"]}
    assert destructive == DESTRUCTIVE
    assert tools["arx_list"]["inputSchema"]["properties"]["state"]["enum"] == ["active", "superseded", "reversed"]
    assert tools["arx_add"]["inputSchema"]["required"] == ["type", "message"]


@pytest.mark.parametrize(
    ("method", "params", "code", "said"),
    [
        ("resources/read", {"uri": "arx://entry/..%2Fcheckpoint"}, -32002, "no entry has the id '../checkpoint'"),
        ("resources/read", {"uri": "arx://other"}, -32002, "arx://entry/{id}"),
        ("tools/call", {"name": "arx_delete"}, -32602, "use one of: arx_resume"),
        ("prompts/get", {"name": "other"}, -32602, "use record_decisions"),
        ("prompts/get", {"name": "record_decisions", "arguments": {"topik": "x"}}, -32602, "no argument 'topik'"),
    ],
)
def test_an_unknown_tool_resource_or_prompt_is_a_protocol_error(server, method, params, code, said):
    error = server.request(method, **params)["error"]
    assert error["code"] == code
    assert said in error["message"]


def test_read_only_offers_and_allows_no_write(project):
    before = stored_bytes(copy_journal(DATA / "original/dot-arx", project))
    with Wire(project, "--read-only") as server:
        assert {tool["name"] for tool in server.request("tools/list")["result"]["tools"]} == READERS
        assert server.request("prompts/list")["result"]["prompts"] == []
        assert not any(name in server.greeting["instructions"] for name in WRITERS)
        assert "--read-only" in server.error("arx_add", type="decision", message="Try anyway")
        assert "--read-only" in server.error("arx_compact", older_than=0)
        assert "## Active Journal Entries" in server.call("arx_resume")["markdown"]
    assert stored_bytes(project) == before


def test_a_script_that_pipes_in_its_calls_gets_every_answer(project):
    add = {"name": "arx_add", "arguments": {"type": "risk", "message": "Naïve 時計"}}
    messages = [
        {"id": 0, "method": "initialize", "params": HANDSHAKE},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/call", "params": add},
    ]
    lines = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    done = arx_mcp(project, input="\n".join([*lines[:2], "not JSON", lines[2], ""]), env={"LC_ALL": "C"})
    answers = {answer.get("id"): answer for answer in map(json.loads, done.stdout.splitlines())}
    id = answers[1]["result"]["structuredContent"]["id"]
    assert "Naïve 時計" in (project / f".arx/journal/{id}.md").read_text(encoding="utf-8")
    assert f"Created a journal in {project / '.arx'}" in done.stderr


def test_a_batch_is_answered_as_one_list(project):
    def message(method, **more):
        return {"jsonrpc": "2.0", "method": method, **more}

    add = {"name": "arx_add", "arguments": {"type": "risk", "message": "Batched"}}
    lines = [
        message("initialize", id=0, params=HANDSHAKE | {"protocolVersion": "2025-03-26"}),
        [message("notifications/initialized")],
        [message("tools/call", id=1, params=add), 7, message("ping", id="two"), message("other", id=3)],
        [],
        message("ping", id=4),
    ]
    done = arx_mcp(project, input="".join(json.dumps(line) + "\n" for line in lines))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    (batch,) = [{answer["id"]: answer for answer in line} for line in answers if isinstance(line, list)]
    assert {line["id"] for line in answers if isinstance(line, dict)} == {0, None, 4}
    assert batch.keys() == {1, None, "two", 3}
    assert (batch[None]["error"]["code"], batch[3]["error"]["code"]) == (-32600, -32601)
    assert (project / f".arx/journal/{batch[1]['result']['structuredContent']['id']}.md").exists()


# Windows reports a write to a closed pipe as EINVAL, which this makes the transport's writes do here.
AS_ON_WINDOWS = """
import anyio, errno, arx_mcp.cli
async def write(self, text): raise OSError(errno.EINVAL, "Invalid argument")
anyio.AsyncFile.write = write
arx_mcp.cli.main()
"""


@pytest.mark.parametrize("command", [[SERVER], [sys.executable, "-c", AS_ON_WINDOWS]], ids=["here", "windows"])
def test_a_client_that_stops_reading_ends_the_server_quietly(project, command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    requests = [{"id": 0, "method": "initialize", "params": HANDSHAKE}, {"id": 1, "method": "ping"}]
    with subprocess.Popen(command, cwd=project, text=True, **pipes) as process:
        process.stdout.close()
        process.stdin.writelines(json.dumps({"jsonrpc": "2.0", **request}) + "\n" for request in requests)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_an_interrupt_ends_the_server_though_its_input_is_open(project):
    with subprocess.Popen([SERVER], cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        greeting = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HANDSHAKE}
        print(json.dumps(greeting), file=process.stdin, flush=True)
        assert "result" in json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["skill"], ["setup", "codex"]])
def test_only_serving_imports_the_sdk(project, arguments):
    done = arx_mcp(project, *arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "arx_mcp.cli" in imported
    assert not imported & {"mcp", "pydantic", "textual"}
