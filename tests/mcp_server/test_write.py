"""The tools that write, and their refusals."""

import json

import pytest
from filelock import FileLock

from tests.mcp_server.wire import ids
from tests.support import commit, git, stored_bytes, write_entry

OLD, NEW, TOMBSTONE = "decision-2026-01-01-aaaaaa", "decision-2026-02-01-bbbbbb", "tombstone-2026-02-02-cccccc"
VALID = {"type": "decision", "message": "Fine"}


def test_an_entry_is_recorded_whole_as_the_systems(server):
    id = server.add("Use 時計 time", type="Risk", scope="api", body="Because.\n\n- one", paths="src/", reverses=None)
    entry = server.call("arx_show", id=id)
    assert {key: entry[key] for key in ("type", "actor", "title", "scope", "content", "paths")} == {
        "type": "risk",
        "actor": "system",
        "title": "Use 時計 time",
        "scope": "api",
        "content": "Because.\n\n- one",
        "paths": ["src/"],
    }


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ('["src/pay.py", "src/tax.py"]', ["src/pay.py", "src/tax.py"]),
        (' [\n "src/pay.py"\n]\n', ["src/pay.py"]),
        (['["src/pay.py", "src/tax.py"]'], ["src/pay.py", "src/tax.py"]),
        ("[]", None),
        ("[id]/page.tsx", ["[id]/page.tsx"]),
        ("[2026]", ["[2026]"]),
    ],
)
def test_a_list_sent_as_text_is_a_list_and_a_path_with_brackets_is_a_path(server, sent, stored):
    assert server.written("arx_add", **VALID, paths=sent).get("paths") == stored


def test_ids_numbers_and_flags_may_come_as_text(server):
    old = [server.add("One"), server.add("Two")]
    merged = server.written("arx_supersede", id=json.dumps(old), message="Both", split="false")
    assert (merged["links"]["supersedes"], merged.get("split")) == (old, None)
    assert ids(server.call("arx_list", limit="1", offset="1")["entries"]) == old[1:]
    assert server.call("arx_compact", older_than="0", dry_run="True")["moved"] == 2
    assert not server.call("arx_show", id=old[0])["archived"]


def test_similar_entries_are_named_unless_the_new_one_replaces_them(server):
    first = server.add("Cache sessions in Redis")
    assert server.call("arx_add", type="decision", message="Deploy on Fridays")["similar"] == []
    second = server.call("arx_add", type="decision", message="Cache sessions in Memcached")
    assert ids(second["similar"]) == [first]
    third = server.call("arx_add", type="decision", message="Cache sessions in Valkey", supersedes=first)
    assert ids(third["similar"]) == [second["id"]]
    last = server.call("arx_add", **VALID | {"message": "Cache sessions"}, reverses=[second["id"], third["id"]])
    assert last["similar"] == []


def test_supersede_inherits_resolves_reaffirms_and_reinstates(server):
    blocker = server.add("No signing key", type="blocker", scope="ops", paths=["deploy/"], body="Asked.")
    again = server.written("arx_supersede", id=blocker)
    assert (again["type"], again["title"], again["content"]) == ("blocker", "No signing key", "Asked.")
    resolved = server.call("arx_supersede", id=again["id"], type="CLARIFICATION", message="Key issued")["id"]
    tombstone = server.written("arx_reverse", id=resolved, reason="Wrong key", body="Expired.")
    assert (tombstone["type"], tombstone["reverses"], tombstone["content"]) == ("tombstone", resolved, "Expired.")
    back = server.written("arx_supersede", id=tombstone["id"])
    assert (back["type"], back["title"], back["scope"]) == ("clarification", "Key issued", "ops")
    assert back["paths"] == ["deploy/"]


def test_a_split_may_stand_beside_a_successor_and_one_entry_may_merge_them(server):
    root = server.add("One store")
    left = server.add("Orders in SQL", supersedes=root)
    right = server.call("arx_supersede", id=root, message="Logs in S3", split=True)["id"]
    assert ids(server.call("arx_show", id=root)["current"]) == [left, right]
    merged = server.call("arx_supersede", id=[left, right], message="All in SQL")["id"]
    assert ids(server.call("arx_show", id=root)["current"]) == [merged]


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("arx_add", VALID | {"supercedes": NEW}, "no argument 'supercedes' (did you mean 'supersedes'?)"),
        ("arx_add", {"type": "decision", "title": "x"}, "did you mean 'message'?"),
        ("arx_add", {"type": "decision", "message": None}, "needs 'message'"),
        ("arx_add", VALID | {"message": " \n"}, "'message' is blank"),
        ("arx_add", VALID | {"message": "x" * 1001}, "limit of 1,000 characters"),
        ("arx_add", VALID | {"message": 7}, "'message' must be a string, not 7"),
        ("arx_add", VALID | {"type": "idea"}, "use one of: decision, assumption"),
        ("arx_add", VALID | {"split": "yes"}, "true or false"),
        ("arx_add", VALID | {"paths": ["a", 1]}, "a string or a list of strings"),
        ("arx_add", VALID | {"paths": ["../other"]}, "outside the project"),
        ("arx_add", VALID | {"supersedes": [NEW, "decision-2026-01-01-ffffff"]}, "arx_search"),
        ("arx_add", VALID | {"supersedes": OLD}, f"current: {NEW}"),
        ("arx_add", VALID | {"reverses": "bbbbbb"}, "whole ids"),
        ("arx_supersede", {"id": OLD, "message": "x"}, f"current: {NEW}"),
        ("arx_supersede", {"id": "BBBB", "message": "x"}, f"is {NEW} meant?"),
        ("arx_supersede", {"id": [], "message": "x"}, "at least one entry"),
        ("arx_supersede", {"id": NEW, "message": ""}, "'message' is blank"),
        ("arx_reverse", {"id": OLD, "reason": "x"}, f"current: {NEW}"),
        ("arx_reverse", {"id": "bbbb", "reason": "x"}, "whole ids"),
        ("arx_reverse", {"id": NEW}, "needs 'reason'"),
        ("arx_reverse", {"id": TOMBSTONE, "reason": "x"}, "supersede it"),
        ("arx_add", VALID | {"rests_on": "assumption-2026-01-01-ffffff"}, "arx_search"),
        ("arx_add", VALID | {"rests_on": OLD}, f"current: {NEW}"),
        ("arx_add", VALID | {"amends": "bbbbbb"}, "whole ids"),
        ("arx_add", VALID | {"challenges": NEW}, "only a proposal"),
        ("arx_add", VALID | {"grounds": NEW}, "did you mean 'rests_on'?"),
        ("arx_add", VALID | {"type": "proposal", "supersedes": NEW}, "challenge"),
        ("arx_revise", {"id": NEW}, "nothing would change"),
        ("arx_revise", {"id": NEW, "rests_on": NEW}, "itself"),
        ("arx_revise", {"id": NEW, "drop": "src/"}, "cannot drop"),
        ("arx_revise", {"id": "bbbbbb", "message": "x"}, "whole ids"),
        ("arx_reverse", {"id": TOMBSTONE, "reason": "x", "restore": "maybe"}, "true or false"),
        ("arx_compact", {"older_than": -1}, "0 or more"),
        ("arx_compact", {"older_than": False}, "a whole number"),
        ("arx_compact", {"dryrun": True}, "did you mean 'dry_run'?"),
        ("arx_checkpoint_set", {"task_id": "x", "status": "done"}, "use one of: in_progress"),
        ("arx_checkpoint_set", {"task_id": " "}, "blank"),
        ("arx_checkpoint_clear", {"force": True}, "it takes none"),
        ("arx_list", {"state": "open"}, "use one of: active"),
        ("arx_list", {"as_of": "last spring"}, "last spring"),
        ("arx_search", {"query": "x" * 2001}, "2,000"),
        ("arx_show", {"id": "../../pyproject.toml"}, "no entry has the id"),
        ("arx_add", VALID | {"paths": "['a.py', 'b.py']"}, "a string or a list of strings"),
        ("arx_add", VALID | {"paths": '["a.py", 1]'}, "a string or a list of strings"),
        ("arx_add", VALID | {"paths": "a\0b"}, "NUL"),
        ("arx_list", {"limit": "a few"}, "a whole number"),
        ("arx_list", {"limit": "-1"}, "0 or more"),
    ],
)
def test_bad_input_is_a_tool_error_that_says_what_to_do_and_writes_nothing(server, project, tool, arguments, said):
    write_entry(project, OLD)
    write_entry(project, NEW, supersedes=OLD)
    write_entry(project, TOMBSTONE)
    before = stored_bytes(project)
    assert said in server.error(tool, **arguments)
    assert stored_bytes(project) == before


def test_a_refused_first_write_creates_no_journal(server, project):
    assert "unknown type" in server.error("arx_add", type="idea", message="x")
    assert not (project / ".arx").exists()


def test_a_disk_error_is_a_tool_error(server, project):
    (project / ".arx").write_text("in the way", encoding="utf-8")
    said = server.error("arx_add", **VALID)
    assert str(project / ".arx") in said and "tell the user" in said
    assert (project / ".arx").read_text(encoding="utf-8") == "in the way"


def test_calls_made_at_once_all_land_and_only_one_replaces_an_entry(server):
    old = server.add("Contested")
    for number in range(10):
        server.send("tools/call", name="arx_add", arguments={"type": "risk", "message": f"Risk {number}"})
        server.send("tools/call", name="arx_supersede", arguments={"id": old, "message": f"Heir {number}"})
        server.send("tools/call", name="arx_search", arguments={"query": "risk"})
    results = [server.receive()["result"] for _ in range(30)]
    refusals = [result["content"][0]["text"] for result in results if result["isError"]]
    assert len(refusals) == 9 and all("already superseded" in text for text in refusals)
    assert server.call("arx_list")["total"] == 12


def test_a_write_that_waits_for_the_lock_does_not_hold_up_reads(server, project):
    server.add("First")
    with FileLock(project / ".arx/.lock"):
        waiting = server.send("tools/call", name="arx_add", arguments=VALID)
        assert server.call("arx_list")["total"] == 1
    assert server.receive()["id"] == waiting
    assert server.call("arx_list")["total"] == 2


def test_compact_says_what_stayed_and_a_dry_run_changes_nothing(server, project):
    write_entry(project, OLD, date="2020-01-01", actor="system")
    server.add("Newest", supersedes=server.add("Newer", supersedes=OLD))
    before = stored_bytes(project)
    planned = server.call("arx_compact", dry_run=True)
    assert stored_bytes(project) == before
    assert planned == server.call("arx_compact")
    assert (planned["moved"], planned["remaining"]) == (1, 2)
    assert "1 inactive entry is too recent" in planned["warnings"][0]
    assert server.call("arx_compact", older_than=0) == {"moved": 1, "remaining": 1, "journal": str(project / ".arx")}


def test_compact_says_what_git_does_not_hold_yet(server, project):
    git(project, "init")
    first = server.add("Newer", supersedes=server.add("Oldest"))
    server.call("arx_compact", older_than=0)
    commit(project)
    server.add("Newest", supersedes=server.add("Uncommitted", supersedes=first))
    result = server.call("arx_compact", older_than=0)
    assert (result["moved"], "not committed" in result["warnings"][0]) == (1, True)


def test_a_checkpoint_hands_over_with_a_note(server):
    server.call("arx_checkpoint_set", task_id="billing", note="Taxes are next.")
    assert server.call("arx_checkpoint_show")["note"] == "Taxes are next."
    assert "Taxes are next." in server.call("arx_resume")["markdown"]
    other = server.call("arx_checkpoint_set", task_id="search")
    assert (other["replaced"], other.get("note")) == ("billing", None)


def test_the_checkpoint_is_set_shown_and_cleared(server, project):
    started = server.call("arx_checkpoint_set", task_id="billing")
    paused = server.call("arx_checkpoint_set", task_id="billing", status="Paused")
    assert (paused["status"], paused["started_at"], paused["is_stale"]) == ("paused", started["started_at"], False)
    assert server.call("arx_checkpoint_show") | {"journal": str(project / ".arx")} == paused
    (project / ".arx/checkpoint.json").write_text("oops", encoding="utf-8")
    assert "set the checkpoint again" in server.error("arx_checkpoint_show")
    cleared = server.call("arx_checkpoint_clear")
    assert (cleared["success"], cleared["message"]) == (True, "Checkpoint cleared successfully")
    assert server.call("arx_checkpoint_show") == {"exists": False}
