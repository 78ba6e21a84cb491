"""`arx-mcp hook`, as a process, on the events in `events/` that real clients sent, and on others of their form."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from arx_engine import Journal
from tests.bench.journals import generate
from tests.clients.projects import HERE, put
from tests.support import BIN, arx, commit, git, write_entry

FORBIDDEN = 'import moment from "moment";\n'


def hook(where, client, event, *more, fails=False, **options):
    text = event if isinstance(event, str) else json.dumps(event)
    done = arx(where, "hook", client, *more, program="arx-mcp", input=text, **options)
    assert isinstance(event, str) or fails or done.stderr == ""
    return json.loads(done.stdout or "{}")


def kind(answer):
    """What the answer does, which for the other clients' forms is tested beside it."""
    said = json.dumps(answer)
    assert '"allow"' not in said
    if '"deny"' in said:
        assert "Use dayjs" in said and "twentieth" in said
        return "refusal"
    if "# Resume Context" in said:
        assert "Generated" not in said
        return "resume"
    if answer:
        assert "twentieth" in said
    return "reminder" if answer else "nothing"


def call(folder, tool, session="one", **arguments):
    names = {"hook_event_name": "PreToolUse", "tool_name": tool, "session_id": session}
    return names | {"cwd": str(folder), "tool_input": arguments}


def start(folder, source="startup"):
    return {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(folder), "source": source}


def claude(folder, tool, **arguments):
    return kind(hook(folder, "claude-code", call(folder, tool, **arguments)))


# Each conversation starts, reads a file, tries forbidden changes and makes a good one. Some go on in a subagent, or
# are continued.
COPILOT = "resume reminder nothing refusal refusal nothing resume reminder resume refusal"
CAPTURED = [
    ("claude-code", "claude-code", "resume reminder nothing refusal refusal nothing resume reminder resume"),
    ("codex", "codex", "resume refusal refusal reminder"),
    ("copilot", "copilot", COPILOT),
    ("copilot", "vscode", COPILOT),
    ("copilot", "claude-code", COPILOT),
    ("gemini", "gemini", "resume reminder nothing refusal refusal nothing nothing resume"),
    ("gemini-short-paths", "gemini", "resume reminder refusal refusal refusal nothing nothing"),
    ("opencode", "opencode", "resume reminder nothing refusal refusal nothing nothing resume"),
    ("opencode-2", "opencode", "resume reminder nothing refusal refusal nothing nothing refusal"),
    ("pi", "pi", "resume reminder nothing refusal refusal nothing nothing resume"),
]


def captured(project, name):
    lines = (HERE / f"events/{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line.replace('"/project', f'"{project.as_posix()}')) for line in lines]


@pytest.mark.parametrize(("name", "client", "expected"), CAPTURED, ids=[f"{row[0]} to {row[1]}" for row in CAPTURED])
def test_a_real_clients_conversation(governed, tmp_path, name, client, expected):
    put(governed, "src/deep/b.js", "let a;\n")
    events = captured(governed, name)
    answers = [hook(tmp_path, client, event) for event in events]
    assert " ".join(map(kind, answers)) == expected
    for event, answer in zip(events, answers, strict=True):
        keys = (
            {"permissionDecision", "permissionDecisionReason"} if kind(answer) == "refusal" else {"additionalContext"}
        )
        if client == "gemini" and kind(answer) == "refusal":
            assert answer.keys() == {"decision", "reason"}
        elif answer:
            assert answer.keys() == {"hookSpecificOutput", *(keys if name == "copilot" else ())}
            assert answer["hookSpecificOutput"].keys() == keys | {"hookEventName"}
            assert answer["hookSpecificOutput"]["hookEventName"] == event.get("hook_event_name", "SubagentStart")


def test_copilot_hears_each_thing_once_from_two_set_ups_and_again_when_it_is_continued(governed):
    begin, read, *_, continued, _ = captured(governed, "copilot")
    events = [begin, read, continued, read]
    answers = [kind(hook(governed, client, event)) for event in events for client in ("copilot", "claude-code")]
    assert answers == ["resume", "nothing", "reminder", "nothing"] * 2


@pytest.mark.parametrize(
    ("name", "tool", "answer"),
    [
        ("@/src/new.js", "write_file", "refusal"),
        ("@src/new.js", "write_file", "refusal"),
        ("@types/new.js", "write_file", "nothing"),
        ("dates.js", "write_file", "nothing"),
        ("dates.js", "replace", "refusal"),
        ("tes.js", "replace", "nothing"),
        ("twice.js", "replace", "nothing"),
    ],
)
def test_a_path_is_guessed_only_where_gemini_guesses_it(governed, name, tool, answer):
    for file in ("@types/old.js", "twice.js", "src/twice.js"):
        put(governed, file, "dayjs")
    arx(governed, "revise", "aaaaaa", "--path", "types/")
    change = {"content": FORBIDDEN} if tool == "write_file" else {"old_string": "dayjs", "new_string": "moment"}
    event = call(governed, tool, file_path=name, **change) | {"hook_event_name": "BeforeTool"}
    assert kind(hook(governed, "gemini", event)) == answer


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ({"editType": "insert", "newCode": "import moment"}, "refusal"),
        ({"editType": "edit", "newCode": ["x = 1", "moment.now()"]}, "refusal"),
        ({"editType": "edit", "newCode": ["import moment", "x = 2"]}, "reminder"),
        ({"editType": "delete", "newCode": "moment.now()"}, "reminder"),
        ({"editType": "edit", "newCode": "import moment", "filePath": "src/unsaved.ipynb"}, "refusal"),
    ],
)
def test_a_notebook_edit_in_vscode(governed, arguments, answer):
    cells = [{"id": "a", "source": ["import moment\n", "x = 1"]}, {"id": "b", "source": "y = 1"}]
    put(governed, "src/a.ipynb", json.dumps({"cells": cells}, indent=1))
    event = call(governed, "edit_notebook_file", **{"filePath": "src/a.ipynb", "cellId": "#VSC-1a2b3c4d"} | arguments)
    assert kind(hook(governed, "vscode", event)) == answer


@pytest.mark.parametrize(("client", "most_bytes"), [("codex", 10_000), ("copilot", 10_000), ("claude-code", 30_000)])
def test_a_resume_text_in_japanese_is_as_long_as_the_client_passes_on(project, client, most_bytes):
    for number in range(90):
        write_entry(
            project, f"decision-2026-01-01-{number:06}", "丸め誤差が積み重なる。" * 12, title="金額は整数で持つ"
        )
    text = hook(project, client, start(project))["hookSpecificOutput"]["additionalContext"]
    assert most_bytes * 0.6 < len(text.encode()) <= most_bytes and len(text) <= 10_000
    assert text.endswith("`arx show ID`.\n")


def test_cursor_as_its_manual_describes_it(governed):
    def send(name, tool=None, **arguments):
        event = {"hook_event_name": name, "conversation_id": "one", "tool_name": tool, "tool_input": arguments}
        return hook(governed, "cursor", "\ufeff" + json.dumps(event))

    assert "# Resume Context" in send("sessionStart")["additional_context"]
    assert "twentieth" in send("postToolUse", "Read", file_path="src/dates.js")["additional_context"]
    refusal = send("preToolUse", "Write", file_path="src/new.js", content=FORBIDDEN)
    assert refusal["permission"] == "deny" and "Use dayjs" in refusal["agent_message"]
    assert send("preToolUse", "Write", file_path="src/new.js", content="") == {}


@pytest.mark.parametrize("event", ["", '{"hook_event_name": "preToolUse", "tool_name": "Shell"}'])
def test_cursor_is_always_answered_with_an_object(governed, event):
    assert arx(governed, "hook", "cursor", program="arx-mcp", input=event).stdout == "{}\n"


def test_vscode_as_its_manual_describes_it(governed):
    def send(name, tool=None, **arguments):
        event = {"hookEventName": name, "sessionId": "one", "tool_name": tool, "tool_input": arguments}
        return kind(hook(governed, "vscode", event))

    assert send("SessionStart") == "resume"
    # It heeds no matcher.
    assert send("PreToolUse", "run_in_terminal", command="npm install moment") == "nothing"
    assert send("PreToolUse", "read_file", filePath="src/dates.js") == "reminder"
    several = [{"filePath": "src/dates.js", "oldString": '"dayjs"', "newString": '"moment"'}]
    assert send("PreToolUse", "multi_replace_string_in_file", replacements=several) == "refusal"


def test_all_is_said_again_after_a_compaction_and_a_changed_resume_text_on_continuing(governed):
    patch = {"command": "*** Begin Patch\n*** Delete File: src/dates.js\n*** End Patch"}
    use = call(governed, "apply_patch", **patch)
    events = [start(governed), use, start(governed, "resume"), use, start(governed, "compact"), use]
    answers = [kind(hook(governed, "codex", event)) for event in events]
    assert answers == ["resume", "reminder", "nothing", "nothing", "resume", "reminder"]
    write_entry(governed, "blocker-2026-01-06-bbbbbb")
    assert kind(hook(governed, "codex", start(governed, "resume"))) == "resume"
    assert kind(hook(governed, "codex", call(governed, "apply_patch", session="another", **patch))) == "reminder"


def test_hooks_that_run_side_by_side_name_an_entry_once(governed):
    Journal.open(governed).refresh()
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda number: claude(governed, "Read", file_path=f"src/{number}.js"), range(4))
    assert sorted(answers) == ["nothing"] * 3 + ["reminder"]


def test_a_reminder_is_short_and_the_rest_comes_later(project):
    for number in range(12):
        write_entry(project, f"decision-2026-01-01-{number:06}", "A long reason. " * 40, paths="[src/]")
    said = []
    while answer := hook(project, "claude-code", call(project, "Read", file_path="src/a.js")):
        said.append(answer["hookSpecificOutput"]["additionalContext"])
    assert len(said) > 1 and max(map(len, said)) <= 1500
    assert ["".join(said).count(f"`decision-2026-01-01-{number:06}`") for number in range(12)] == [1] * 12


@pytest.mark.parametrize(
    ("before", "tool", "arguments", "refused"),
    [
        (FORBIDDEN, "Write", {"content": f"// Dates\n{FORBIDDEN}"}, False),
        (FORBIDDEN.replace("\n", "\r\n"), "Write", {"content": f"{FORBIDDEN}// Dates\n"}, False),
        (f"\ufeff{FORBIDDEN}", "Write", {"content": f"{FORBIDDEN}// Dates\n"}, False),
        (FORBIDDEN + "a\n", "Edit", {"old_string": "a\n", "new_string": "b\n"}, False),
        ("a_x\n", "Edit", {"old_string": "x", "new_string": "moment"}, False),
        ("use(mox)\n", "Edit", {"old_string": "x", "new_string": "ment"}, True),
        ("a_x\nx\n", "Edit", {"old_string": "x", "new_string": "moment", "replace_all": True}, True),
        ("say('a')\n", "Edit", {"old_string": "say(‘a’)", "new_string": "moment()"}, True),
        ("a\n", "MultiEdit", {"edits": [{"old_string": "a", "new_string": text} for text in ("a b", "moment")]}, True),
        (b"caf\xe9\n", "Edit", {"old_string": "caf", "new_string": "moment caf"}, True),
        ('{"cells": []}', "NotebookEdit", {"edit_mode": "insert", "new_source": FORBIDDEN}, True),
    ],
)
def test_a_change_is_judged_by_the_lines_that_it_would_leave(governed, before, tool, arguments, refused):
    put(governed, "src/a.js", before)
    assert claude(governed, tool, file_path="src/a.js", **arguments) == ("refusal" if refused else "reminder")


@pytest.mark.parametrize(
    ("patch", "answer"),
    [
        (f"*** Add File: notes.md\n+{FORBIDDEN}", "nothing"),
        (f"*** Add File: notes.md\n+a\n*** Add File: src/deep/new.js\n+{FORBIDDEN}", "refusal"),
        (f"*** Update File: src/old.js\n@@\n {FORBIDDEN}+// More\n", "reminder"),
        (f"*** Update File: src/old.js\n*** Move to: src/moved.js\n@@\n {FORBIDDEN}+// More\n", "reminder"),
        ("*** Update File: src/dates.js\n@@\n+moment()\n*** End of File\n", "refusal"),
        ("*** Delete File: src/old.js\n", "reminder"),
    ],
)
def test_patches(governed, patch, answer):
    put(governed, "src/old.js", FORBIDDEN)
    event = call(governed, "apply_patch", command=f"*** Begin Patch\n{patch}*** End Patch\n")
    assert kind(hook(governed, "codex", event)) == answer


def test_the_journal_is_found_from_the_file_or_the_working_directory(governed, tmp_path):
    assert kind(hook(tmp_path, "claude-code", start(governed / "src"))) == "resume"
    assert claude(governed / "src", "Write", file_path="new.js", content=FORBIDDEN) == "refusal"
    (tmp_path / "link").symlink_to(governed)
    assert claude(tmp_path, "Write", file_path=str(tmp_path / "link/src/a/b.js"), content=FORBIDDEN) == "refusal"
    assert claude(governed, "Write", file_path=str(tmp_path / "src/new.js"), content=FORBIDDEN) == "nothing"
    put(governed, "src/submodule/.git", "gitdir: elsewhere")
    assert claude(governed, "Write", file_path="src/submodule/new.js", content=FORBIDDEN) == "refusal"


def test_a_worktree_inside_the_project_answers_from_its_own_journal(governed):
    git(governed, "init")
    commit(governed)
    git(governed, "worktree", "add", "trees/one")
    arx(governed, "reverse", "aaaaaa", "--reason", "No longer")
    assert claude(governed, "Write", file_path="trees/one/src/new.js", content=FORBIDDEN) == "refusal"
    assert "deny" not in str(
        hook(governed, "claude-code", call(governed, "Write", file_path="src/a", content=FORBIDDEN))
    )


def test_without_a_journal_nothing_is_said_or_created(project):
    assert hook(project, "claude-code", start(project)) == {}
    assert claude(project, "Write", file_path="a.js", content=FORBIDDEN) == "nothing"
    assert [path.name for path in project.iterdir()] == [".git"]


@pytest.mark.parametrize(
    "event",
    [
        "",
        "not JSON",
        "[]",
        "[" * 100_000,
        '{"hook_event_name": ["PreToolUse"]}',
        '{"hook_event_name": "Stop"}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": "text"}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": 3, "content": []}}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "a\\u0000"}}',
    ],
    ids=lambda event: event[-30:],
)
def test_a_strange_event_blocks_nothing(governed, event):
    answer = hook(governed, "claude-code", event)
    assert answer == {} or answer["systemMessage"].startswith("arx cannot check")
    assert "deny" not in str(answer)


def leave_the_project(project):
    (project / ".arx").rename(project.parent / "elsewhere")
    (project / ".arx").symlink_to(project.parent / "elsewhere")


def test_a_failure_is_told_once_in_a_conversation(governed):
    leave_the_project(governed)
    events = [start(governed), call(governed, "Read", file_path="a"), call(governed, "Read", "two", file_path="a")]
    first, second, other = (hook(governed, "claude-code", event, fails=True) for event in events)
    assert "is a symbolic link" in first["systemMessage"] and second == {}
    assert other["systemMessage"] == first["systemMessage"]
    assert first["systemMessage"] in first["hookSpecificOutput"]["additionalContext"]


def test_a_client_that_shows_no_notice_is_told_at_the_first_event_that_takes_a_text(governed):
    leave_the_project(governed)
    write = call(governed, "Write", file_path="src/a.js", content=FORBIDDEN)
    events = [write | {"hook_event_name": name} for name in ("preToolUse", "postToolUse", "postToolUse")]
    before, after, again = (hook(governed, "cursor", event, fails=True) for event in events)
    assert before == again == {} and "Tell the user" in after["additional_context"]


def test_the_assistant_hears_of_a_failure_that_the_user_was_shown_before_a_change(governed):
    leave_the_project(governed)
    write = call(governed, "write_file", file_path="src/a.js", content=FORBIDDEN)
    events = [write | {"hook_event_name": name} for name in ("BeforeTool", "AfterTool", "AfterTool")]
    told = [list(hook(governed, "gemini", event, fails=True)) for event in events]
    assert told == [["systemMessage"], ["hookSpecificOutput"], []]


@pytest.mark.parametrize(
    ("module", "text", "cause"),
    [
        ("snowballstemmer.py", "raise ImportError('no such symbol')", "ImportError: no such symbol"),
        ("filelock.py", "raise RuntimeError('no locks here')", "RuntimeError: no locks here"),
    ],
    ids=["loading", "indexing"],
)
def test_a_broken_installation_is_not_called_indexing(governed, tmp_path, module, text, cause):
    broken = {"PYTHONPATH": str(put(tmp_path, f"broken/{module}", text).parent)}
    said = str(hook(governed, "claude-code", start(governed), fails=True, env=broken))
    assert cause in said and "indexed" not in said


def test_input_that_never_ends_is_walked_away_from(governed):
    with subprocess.Popen([BIN / "arx-mcp", "hook", "pi"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.wait(timeout=60) == 0


def test_a_damaged_journal_still_guards_with_what_can_be_read(governed):
    put(governed, ".arx/journal/risk-2026-01-01-cccccc.md", b"---\ntitle: [\xff\x00")
    put(governed, ".arx/archive.jsonl", "{torn")
    put(governed, ".arx/checkpoint.json", "{torn")
    put(governed, ".arx/.cache/index.sqlite", "not a database")
    assert kind(hook(governed, "claude-code", start(governed))) == "resume"
    assert claude(governed, "Write", file_path="src/new.js", content=FORBIDDEN) == "refusal"


def test_a_change_that_an_unreadable_rule_may_forbid_is_not_passed_in_silence(governed):
    (rule,) = (governed / ".arx/journal").iterdir()
    rule.write_bytes(rule.read_bytes().replace(b"title:", b"<<<<<<< HEAD\ntitle:"))
    assert claude(governed, "Read", file_path="src/dates.js") == "nothing"
    assert rule.name in json.loads(forbidden_write(governed))["systemMessage"]
    assert forbidden_write(governed) == "{}"


def test_without_a_place_to_remember_in_things_are_said_again(governed, tmp_path):
    put(tmp_path, "cache", "a file")
    assert [claude(governed, "Read", file_path="src/dates.js") for _ in range(2)] == ["reminder"] * 2


def test_a_conversation_is_forgotten_after_a_month(governed, tmp_path):
    for session in ("old", "recent"):
        assert claude(governed, "Read", session=session, file_path="src/dates.js") == "reminder"
    old, recent = sorted((tmp_path / "cache/arx/hooks").iterdir(), key=os.path.getmtime)
    os.utime(old, (0, time.time() - 31 * 24 * 3600))
    hook(governed, "claude-code", start(governed))
    assert (old.exists(), recent.exists()) == (False, True)


def forbidden_write(project):
    event = call(project, "Write", file_path="src/new.js", content=FORBIDDEN)
    return json.dumps(hook(project, "claude-code", event, fails=True))


def at_last_says(project, text):
    for _ in range(240):
        if text in forbidden_write(project):
            return True
        time.sleep(0.5)
    return False


def test_a_large_journal_is_indexed_in_the_background(project):
    generate(project, 40_000)
    write_entry(project, "decision-2026-01-05-aaaaaa", "A twentieth.", title="Use dayjs", forbids="[moment]")
    assert "is being indexed" in str(hook(project, "claude-code", start(project)))
    assert at_last_says(project, '"deny"')


def test_a_large_journal_whose_index_cannot_be_saved_is_not_called_indexing_for_ever(project):
    generate(project, 20_000)
    put(project, ".arx/.cache", "a file")
    assert at_last_says(project, "its index cannot be saved")
    (project / ".arx/.cache").unlink()
    arx(project, "add", "decision", "Use dayjs", "--forbid", "moment")
    arx(project, "list", "--limit", 1)
    assert '"deny"' in forbidden_write(project)


def test_another_process_that_is_indexing_is_not_waited_for(governed):
    (governed / ".arx/.cache").mkdir()
    with FileLock(governed / ".arx/.cache/index.lock"):
        assert "is being indexed" in forbidden_write(governed) and forbidden_write(governed) == "{}"
    assert at_last_says(governed, '"deny"')


def test_words_that_cmd_passes_on_are_ignored_and_an_unknown_client_refuses_nothing(governed):
    assert kind(hook(governed, "codex", start(governed), ";", "exit", "0")) == "resume"
    assert "claude-code, codex" in arx(governed, "hook", "other", program="arx-mcp", status=1).stderr


def test_a_hook_imports_nothing_heavy(governed):
    time.sleep(0.1)  # The index reads a file again for as long as it is very new.
    Journal.open(governed).refresh()
    events = [start(governed), call(governed, "Edit", file_path="src/dates.js", old_string=";", new_string="")]
    for event in events:
        traced = {"PYTHONPROFILEIMPORTTIME": "1"}
        done = arx(governed, "hook", "claude-code", program="arx-mcp", input=json.dumps(event), env=traced)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "twentieth" in done.stdout and "arx_engine" in imported
        assert not imported & {"mcp", "pydantic", "click", "rich", "chardet", "numpy", "onnxruntime", "platformdirs"}
