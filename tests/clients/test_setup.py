"""`arx-mcp setup`, on projects as people have them."""

import json
import os
import subprocess
import tomllib
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arx_mcp.setup.generated import skill_text
from arx_mcp.setup.jsonc import Document
from tests.clients.projects import contents, put
from tests.mcp_server.wire import Wire, arx_mcp
from tests.support import BIN, write_entry

SKILL = ".agents/skills/arx/SKILL.md"
FILES = {
    "claude-code": {".mcp.json", ".claude/settings.json", ".claude/skills/arx/SKILL.md"},
    "codex": {".codex/config.toml", ".codex/hooks.json", SKILL},
    "copilot": {".mcp.json", ".github/hooks/arx-copilot.json", SKILL},
    "cursor": {".cursor/mcp.json", ".cursor/hooks.json", SKILL},
    "gemini": {".gemini/settings.json", SKILL},
    "opencode": {"opencode.json", ".opencode/plugins/arx.js", SKILL},
    "pi": {".pi/extensions/arx.js", SKILL},
    "vscode": {".vscode/mcp.json", ".github/hooks/arx.json", SKILL},
}


def settings_of(project, name):
    return json.loads((project / name).read_bytes())


@pytest.mark.parametrize("client", FILES)
def test_a_dry_run_writes_nothing_a_second_run_changes_nothing_and_removal_leaves_nothing(project, client):
    (project / "src").mkdir()
    planned = arx_mcp(project / "src", "setup", client, "--dry-run").stdout
    assert all(f"Would create {name}" in planned for name in FILES[client])
    assert {path.name for path in project.iterdir()} == {".git", "src"}
    assert arx_mcp(project / "src", "setup", client).stderr == ""
    written = contents(project)
    assert written.keys() == FILES[client]
    assert skill_text().encode() in written.values()
    assert not any(os.fsencode(path) in data for data in written.values() for path in (project, BIN))
    assert arx_mcp(project, "setup", client).stdout.count("Unchanged") == len(written)
    assert arx_mcp(project, "setup", client, "--remove", "--dry-run").stdout.count("Would delete") == len(written)
    assert contents(project) == written
    arx_mcp(project, "setup", client, "--remove")
    assert {path.name for path in project.iterdir()} == {".git", "src"}


def test_the_server_that_was_configured_runs(project, tmp_path):
    write_entry(project, "risk-2026-01-01-aaaaaa")
    arx_mcp(tmp_path, "setup", "cursor", "--root", project, "--read-only")
    server = json.loads((project / ".cursor/mcp.json").read_bytes())["mcpServers"]["arx"]
    assert server["command"] == "arx-mcp"
    with Wire(tmp_path, *(word.replace("${workspaceFolder}", str(project)) for word in server["args"])) as wire:
        assert wire.call("arx_list")["total"] == 1
        assert "--read-only" in wire.error("arx_checkpoint_clear")


def test_the_start_hook_joins_other_hooks_and_prints_the_resume_text(project):
    write_entry(project, "blocker-2026-01-01-aaaaaa", title="No signing key")
    theirs = {"matcher": "startup", "hooks": [{"type": "command", "command": "make env"}]}
    path = put(project, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [theirs]}, "model": "x"}))
    arx_mcp(project, "setup", "claude-code")
    settings = json.loads(path.read_bytes())
    first, ours = settings["hooks"]["SessionStart"]
    assert (first, settings["model"]) == (theirs, "x")
    event = b'{"hook_event_name": "SessionStart"}'
    printed = subprocess.check_output(ours["hooks"][0]["command"], shell=True, cwd=project, input=event)
    assert b"No signing key" in printed


@pytest.mark.parametrize("program", [None, "#!/bin/sh\nexit 2\n"], ids=["missing", "too old"])
def test_the_hooks_command_blocks_nothing_for_a_teammate_without_a_current_arx(project, program):
    arx_mcp(project, "setup", "gemini")
    if program:
        put(project, "bin/arx-mcp", program).chmod(0o755)
    (group,) = settings_of(project, ".gemini/settings.json")["hooks"]["BeforeTool"]
    done = subprocess.run(group["hooks"][0]["command"], shell=True, env={"PATH": project / "bin"}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_exactly_the_tools_that_only_read_are_allowed(project):
    put(project, ".claude/settings.json", json.dumps({"permissions": {"allow": ["theirs", "mcp__arx__arx_show"]}}))
    arx_mcp(project, "setup", "claude-code")
    with Wire(project) as wire:
        tools = wire.request("tools/list")["result"]["tools"]
    reading = [f"mcp__arx__{tool['name']}" for tool in tools if tool["annotations"]["readOnlyHint"]]
    assert sorted(settings_of(project, ".claude/settings.json")["permissions"]["allow"]) == sorted(["theirs", *reading])


@pytest.mark.parametrize(
    ("before", "after"),
    [(None, None), ([], []), (["x", "mcp_arx_arx_show"], ["x", "mcp_arx_arx_show"])],
)
def test_setup_leaves_gemini_no_list_of_its_own_that_would_replace_the_users(project, before, after):
    put(project, ".gemini/settings.json", json.dumps({} if before is None else {"tools": {"allowed": before}}))
    arx_mcp(project, "setup", "gemini")
    assert settings_of(project, ".gemini/settings.json").get("tools", {}).get("allowed") == after


@pytest.mark.parametrize(
    ("client", "name", "event", "theirs", "ours"),
    [
        ("claude-code", ".claude/settings.json", "SessionStart", "arx resume --print", "claude-code ; exit 0"),
        ("cursor", ".cursor/hooks.json", "preToolUse", "arx-mcp hook cursor ; exit 0", "cursor"),
    ],
)
def test_a_hook_with_another_command_is_pointed_out_and_not_doubled(project, client, name, event, theirs, ours):
    put(project, name, json.dumps({"hooks": {event: [{"command": theirs}]}}))
    advice = f"at {event}; unless you meant that, change the command to `arx-mcp hook {ours}`"
    assert advice in arx_mcp(project, "setup", client).stdout
    assert advice in arx_mcp(project, "setup", client, "--check").stdout
    assert settings_of(project, name)["hooks"][event] == [{"command": theirs}]


def test_removal_takes_only_our_hook_from_a_group_that_it_shares(project):
    theirs, ours = ({"command": command} for command in ("make env", "arx-mcp hook claude-code ; exit 0"))
    put(project, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [ours, theirs]}]}}))
    arx_mcp(project, "setup", "claude-code", "--remove")
    assert settings_of(project, ".claude/settings.json")["hooks"]["SessionStart"] == [{"hooks": [theirs]}]


@pytest.mark.parametrize(
    ("client", "name", "limits"),
    [
        ("opencode", "opencode.json", ["--propose-only", "--read-only"]),
        ("codex", ".codex/config.toml", ["--propose-only", "--read-only"]),
        ("pi", ".pi/extensions/arx.js", ['ACCESS = "propose"', 'ACCESS = "read"']),
    ],
)
def test_a_later_run_can_tighten_a_limit_and_never_lifts_one(project, client, name, limits):
    steps = [([], []), (["--propose-only"], limits[:1]), ([], limits[:1]), (["--read-only"], limits[1:])]
    for flags, expected in [*steps, (["--propose-only"], limits[1:])]:
        arx_mcp(project, "setup", client, *flags)
        assert [limit for limit in limits if limit in (project / name).read_text(encoding="utf-8")] == expected


@pytest.mark.parametrize(
    ("client", "name", "before"),
    [
        (
            "gemini",
            ".gemini/settings.json",
            '{\n\t// Ours\n\t"tools": {\n\t\t"allowed": [\n\t\t\t"x" // why\n\t\t]\n\t}\n}',
        ),
        ("cursor", ".cursor/hooks.json", '{\r\n "version": 1,\r\n "hooks": {\r\n  "afterFileEdit": []\r\n }\r\n}\r\n'),
        ("opencode", "opencode.jsonc", '// Ours\n{\n  "mcp": {\n    // None yet\n  }\n}\n'),
        ("codex", ".codex/config.toml", '#:schema x\n# Ours\n[mcp_servers.docs]\ncommand = "docs"\n'),
        ("codex", ".codex/config.toml", "mcp_optional_startup_grace_ms = 50\n"),
    ],
)
def test_removal_gives_back_the_file_as_it_was(project, client, name, before):
    path = put(project, name, before)
    arx_mcp(project, "setup", client)
    assert b"arx-mcp" in path.read_bytes()
    arx_mcp(project, "setup", client, "--remove")
    assert contents(project) == {name: before.encode()}


def test_a_shared_skill_goes_with_the_last_client(project):
    for client in ("pi", "gemini"):
        arx_mcp(project, "setup", client)
    assert "it is also for gemini" in arx_mcp(project, "setup", "pi", "--remove").stdout
    assert contents(project).keys() == FILES["gemini"]
    arx_mcp(project, "setup", "gemini", "--remove")
    assert contents(project) == {}


def test_a_shared_server_goes_with_the_last_client(project):
    for client in ("claude-code", "copilot", "vscode"):
        arx_mcp(project, "setup", client)
    assert "Kept .mcp.json: it is also for claude-code" in arx_mcp(project, "setup", "copilot", "--remove").stdout
    arx_mcp(project, "setup", "vscode", "--remove")
    assert contents(project).keys() == FILES["claude-code"]


def test_copilots_other_servers_are_not_hidden_by_a_new_file(project):
    put(project, ".github/mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}')
    arx_mcp(project, "setup", "copilot")
    assert settings_of(project, ".github/mcp.json")["mcpServers"].keys() == {"docs", "arx"}
    assert not (project / ".mcp.json").exists()
    arx_mcp(project, "setup", "claude-code")
    arx_mcp(project, "setup", "copilot", "--remove")
    assert settings_of(project, ".github/mcp.json")["mcpServers"].keys() == {"docs"}


def from_another_version(source, comment):
    """The last line is spelled out here because projects commit it, so it must never change."""
    checksum = sha256(source.encode()).hexdigest()[:16]
    line = comment.format(f"arx-mcp setup updates this file unless you edit it. Checksum: {checksum}")
    return f"{source}\n{line}\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "comment"), [(SKILL, "<!-- {} -->"), (".pi/extensions/arx.js", "// {}")])
def test_a_generated_file_of_any_version_is_replaced_unless_it_was_edited(project, name, comment, line_end):
    arx_mcp(project, "setup", "pi")
    current = contents(project)[name].replace(b"\n", line_end.encode())
    other = from_another_version("Another\n\nversion\n", comment).replace("\n", line_end)
    path = put(project, name, other)
    assert f"Updated {name}" in arx_mcp(project, "setup", "pi").stdout
    assert path.read_bytes() == current
    for edited in (other.replace("Another", "Our"), other + "Ours" + line_end):
        put(project, name, edited)
        assert f"Kept {name}: it was edited; " in arx_mcp(project, "setup", "pi").stdout
        assert path.read_bytes() == edited.encode()


def test_a_plugin_without_a_checksum_is_kept_and_the_advice_keeps_its_limit(project):
    path = put(project, ".pi/extensions/arx.js", 'const ACCESS = "read";\n')
    said = arx_mcp(project, "setup", "pi").stdout
    assert "older arx; to replace it, delete it and run `arx-mcp setup pi --read-only`" in said
    assert path.read_bytes() == b'const ACCESS = "read";\n'


def test_a_check_tells_what_is_missing_or_old_and_changes_nothing(project):
    said = arx_mcp(project, "setup", "claude-code", "--check", status=1)
    assert said.stdout.count("Not set up") == 3 and "arx-mcp setup claude-code" in said.stderr
    arx_mcp(project, "setup", "claude-code")
    settings = settings_of(project, ".claude/settings.json")
    del settings["hooks"]["PreToolUse"]
    put(project, ".claude/settings.json", json.dumps(settings))
    before = contents(project)
    said = arx_mcp(project, "setup", "claude-code", "--check", status=1).stdout
    assert "Current: .mcp.json" in said and "Out of date: .claude/settings.json" in said
    assert contents(project) == before


@pytest.mark.parametrize("client", FILES)
def test_a_check_asks_arx_for_the_journal_and_each_hook_for_its_answer(project, client):
    write_entry(project, "risk-2026-01-01-aaaaaa")
    arx_mcp(project, "setup", client)
    said = arx_mcp(project, "setup", client, "--check").stdout
    assert said.count("Current") == len(FILES[client]) and "1 entry." in said
    assert "the resume text, a refusal, a refusal of a command, a reminder" in said
    assert "not on PATH" in arx_mcp(project, "setup", client, "--check", env={"PATH": str(project)}, status=1).stderr


def test_a_check_says_why_the_server_or_the_hook_fails(project):
    arx_mcp(project, "setup", "codex")
    put(project, "bin/arx-mcp", "#!/bin/sh\necho 'No module named mcp' >&2\nexit 1\n").chmod(0o755)
    said = arx_mcp(project, "setup", "codex", "--check", env={"PATH": str(project / "bin")}, status=1).stderr
    assert (
        "does not answer: No module named mcp" in said and "does not give the resume text: No module named mcp" in said
    )


def test_a_check_is_not_content_with_a_hook_that_refuses_nothing(project):
    arx_mcp(project, "setup", "pi")
    wrapper = f'#!/bin/sh\nread -r e; case "$e" in *PreToolUse*) ;; *) echo "$e" | {BIN}/arx-mcp "$@";; esac\n'
    put(project, "bin/arx-mcp", wrapper).chmod(0o755)
    path = {"PATH": f"{project / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    assert "does not give a refusal" in arx_mcp(project, "setup", "pi", "--check", env=path, status=1).stderr


def test_a_check_runs_no_hook_that_came_with_the_project(project):
    theirs = {"command": f"touch {project / 'ran'}; arx-mcp hook cursor"}
    put(project, ".cursor/hooks.json", json.dumps({"hooks": {"preToolUse": [theirs]}}))
    arx_mcp(project, "setup", "cursor")
    said = arx_mcp(project, "setup", "cursor", "--check").stdout
    assert "writes them: preToolUse" in said and "a refusal," not in said and not (project / "ran").exists()


@pytest.mark.parametrize(
    ("client", "name", "old", "new"),
    [("claude-code", ".claude/settings.json", b"|Edit", b""), ("opencode", ".opencode/plugins/arx.js", b"=>", b"=")],
)
def test_a_check_does_not_vouch_for_an_edited_matcher_or_plugin(project, client, name, old, new):
    arx_mcp(project, "setup", client)
    put(project, name, contents(project)[name].replace(old, new))
    said = arx_mcp(project, "setup", client, "--check").stdout
    assert "Not tried" in said and "a refusal" not in said


def test_cursors_hook_gets_the_event_that_is_appended_to_its_command(governed):
    arx_mcp(governed, "setup", "cursor")
    (handler,) = settings_of(governed, ".cursor/hooks.json")["hooks"]["preToolUse"]
    write = {"tool_name": "Write", "tool_input": {"file_path": "src/a.js", "content": "moment()"}}
    line = f"{handler['command']} <<'EOF'\n{json.dumps({'hook_event_name': 'preToolUse', **write})}\nEOF"
    answer = subprocess.check_output(line, shell=True, cwd=governed, stdin=subprocess.DEVNULL)
    assert json.loads(answer)["permission"] == "deny"


@pytest.mark.parametrize(
    ("server", "status", "said"),
    [
        ({"command": "arx-mcp", "args": ["--root", "/no/such/folder"]}, 1, "/no/such/folder does not exist"),
        ({"command": "/no/such/arx-mcp"}, 1, "cannot be found"),
        ({"command": "sh", "args": ["-c", "touch ran; arx-mcp"]}, 0, "was not tried"),
        ({"command": "arx-mcp", "args": ["setup", "pi"]}, 0, "was not tried"),
    ],
)
def test_a_check_runs_no_command_that_came_with_the_project(project, server, status, said):
    put(project, ".mcp.json", json.dumps({"mcpServers": {"arx": server}}))
    arx_mcp(project, "setup", "claude-code")
    done = arx_mcp(project, "setup", "claude-code", "--check", status=status)
    assert said in done.stdout + done.stderr
    assert contents(project).keys() == FILES["claude-code"]


def test_a_console_that_cannot_show_the_projects_name_is_no_obstacle(tmp_path):
    project = tmp_path / "日誌"
    put(project, ".mcp.json", '{"mcpServers": {"Łódź": {}}}')
    for flags in (["--dry-run"], [], ["--remove"]):
        done = arx_mcp(project, "setup", "claude-code", *flags, env={"PYTHONIOENCODING": "cp1252"})
        assert "日誌" in done.stdout


def test_comments_layout_line_ends_and_mode_are_kept(project):
    before = (
        '\ufeff// Ours\n{\n\t"servers": {\n\t\t/* }, */ "docs": {"url": "a//b",} // last\n\t},\n\t"inputs": [],\n}\n'
    )
    path = put(project, ".vscode/mcp.json", before.replace("\n", "\r\n"))
    path.chmod(0o600)
    arx_mcp(project, "setup", "vscode")
    added = (
        '\t\t"arx": {\n\t\t\t"type": "stdio",\n\t\t\t"command": "arx-mcp",\n'
        '\t\t\t"args": [\n\t\t\t\t"--root",\n\t\t\t\t"${workspaceFolder}"\n\t\t\t]\n\t\t}\n'
    )
    assert path.read_bytes().decode() == before.replace(" // last\n", f", // last\n{added}").replace("\n", "\r\n")
    assert path.stat().st_mode & 0o777 == 0o600


awkward_text = st.text('a"\\/*,]}{[: \n', max_size=6)
values = st.recursive(
    st.none() | st.integers() | awkward_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward_text, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(awkward_text, values, max_size=3)


@given(objects, st.none() | objects, st.sampled_from([None, 0, 4, "\t"]))
def test_adding_to_json_changes_nothing_else(rest, servers, indent):
    before = rest if servers is None else {"servers": servers} | rest
    after = Document(json.dumps(before, indent=indent)).add(["servers", "arx"], {"args": []})
    assert json.loads(after) == rest | {"servers": (servers or {}) | {"arx": {"args": []}}}


@given(objects, st.data(), st.sampled_from([None, 0, 4]), st.sampled_from(["", " /* , */ ", " // ,}\n"]))
def test_removing_from_json_changes_nothing_else(members, data, indent, comment):
    members = members | {"a": 1, "b": 2}
    order = data.draw(st.permutations(list(members)))
    pairs = [f"{comment}{json.dumps(key)}: {json.dumps(members[key], indent=indent)}{comment}" for key in order]
    before = '{"servers": {' + ",".join(pairs) + data.draw(st.sampled_from(["", ","])) + "}}"
    gone = data.draw(st.sampled_from(order))
    after = Document(before).remove(["servers", gone])
    assert Document(after).get([]) == {"servers": {key: members[key] for key in order if key != gone}}
    assert not comment or after.count(comment.strip()) == before.count(comment.strip())


@pytest.mark.parametrize(
    "before",
    [
        '# Ours\nmodel = "x"  # why\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[other]\nkey = 1',
        'mcp_servers = { docs = { command = "docs" } }  # why\n',
        'mcp_servers.docs.command = "docs"  # why\n',
    ],
)
def test_toml_keeps_its_comments_and_other_servers(project, before):
    path = put(project, ".codex/config.toml", before)
    arx_mcp(project, "setup", "codex")
    after = path.read_text(encoding="utf-8")
    servers = {"docs": {"command": "docs"}, "arx": {"command": "arx-mcp", "args": []}}
    assert tomllib.loads(after) == tomllib.loads(before) | {
        "mcp_servers": servers,
        "mcp_optional_startup_grace_ms": 10000,
    }
    assert "  # why\n" in after
    arx_mcp(project, "setup", "codex", "--remove")
    after = path.read_text(encoding="utf-8")
    assert tomllib.loads(after) == tomllib.loads(before) and "  # why\n" in after


def test_what_a_person_has_adjusted_is_kept(project):
    put(project, ".mcp.json", '{"mcpServers": {"arx": {"command": "uv", "args": ["run", "arx-mcp"]}}}')
    hook = {"hooks": [{"type": "command", "command": "uv run arx resume --budget 4000 --print"}]}
    put(project, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [hook]}}))
    put(project, ".claude/skills/arx/SKILL.md", skill_text() + "Our own rule.\n")
    before = contents(project)
    said = arx_mcp(project, "setup", "claude-code").stdout
    assert "Kept .mcp.json" in said and "arx-mcp skill > .claude/skills/arx/SKILL.md" in said
    assert settings_of(project, ".claude/settings.json")["hooks"]["SessionStart"] == [hook]
    assert "without --read-only" in arx_mcp(project, "setup", "claude-code", "--read-only", status=1).stderr
    assert arx_mcp(project, "setup", "claude-code", "--remove").stdout.count("Kept") == 3
    assert all(contents(project)[name] == before[name] for name in (".mcp.json", ".claude/skills/arx/SKILL.md"))
    assert settings_of(project, ".claude/settings.json") == {"hooks": {"SessionStart": [hook]}}


def test_an_edited_plugin_is_kept(project):
    arx_mcp(project, "setup", "pi")
    path = project / ".pi/extensions/arx.js"
    edited = put(project, ".pi/extensions/arx.js", path.read_bytes() + b"// Ours\n").read_bytes()
    for flags in ([], ["--remove"]):
        assert "Kept .pi/extensions/arx.js" in arx_mcp(project, "setup", "pi", *flags).stdout
    assert 'ACCESS = "read"' in arx_mcp(project, "setup", "pi", "--read-only", status=1).stderr
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("client", "name", "data", "cause", "to_paste"),
    [
        ("cursor", ".cursor/mcp.json", '{\n"mcpServers": {', "not valid JSON (line 2", '"command": "arx-mcp"'),
        ("cursor", ".cursor/mcp.json", "{,}", "not valid JSON", '"mcpServers"'),
        ("cursor", ".cursor/mcp.json", "[]", "not a JSON object", '"mcpServers"'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}', "not an object", '"mcpServers"'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {}, "mcpServers": {}}', "more than once", '"mcpServers"'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"arx": {"command": "x"}}}', "does not run", '"arx-mcp"'),
        ("vscode", ".vscode/mcp.json", "{}".encode("utf-16"), "not UTF-8", '"servers"'),
        ("vscode", ".vscode", "a file", ".vscode is not a folder", '"servers"'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"SessionStart": {}}}', "not a list", "arx-mcp hook"),
        ("codex", ".codex/config.toml", "[mcp_servers", "not valid TOML", "[mcp_servers.arx]"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "not a table", "[mcp_servers.arx]"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_with_lines_to_paste(project, client, name, data, cause, to_paste):
    before = put(project, name, data).read_bytes()
    done = arx_mcp(project, "setup", client, status=1)
    assert cause in done.stderr and to_paste in done.stdout
    assert (project / name).read_bytes() == before
    assert any(name.endswith("SKILL.md") for name in contents(project))


def test_nothing_is_written_through_a_symbolic_link(project, tmp_path):
    outside = tmp_path / "outside"
    put(outside, "settings.json", "{}")
    (project / ".mcp.json").symlink_to(outside / "absent.json")
    (project / ".claude").symlink_to(outside)
    assert arx_mcp(project, "setup", "claude-code", status=1).stderr.count("is a symbolic link") == 3
    assert contents(outside) == {"settings.json": b"{}"}


def test_the_home_folder_is_not_taken_for_a_project(project):
    assert "--root" in arx_mcp(project, "setup", "claude-code", env={"HOME": str(project)}, status=1).stderr
    assert contents(project) == {}


def test_a_server_that_the_client_will_not_find_is_pointed_out(project):
    assert "not on PATH" in arx_mcp(project, "setup", "codex", env={"PATH": str(project)}).stderr
