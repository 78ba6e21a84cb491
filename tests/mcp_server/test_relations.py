"""Revisions, grounds, proposals and a person's decisions, as an assistant meets them."""

import pytest

from tests.mcp_server.wire import Wire, ids
from tests.support import arx, commit, git, stored_bytes, write_entry

RULING, PROPOSAL = "decision-2026-01-01-aaaaaa", "proposal-2026-01-02-bbbbbb"
OVERTURNING = [
    ("arx_supersede", {"id": RULING, "message": "Open on Mondays"}),
    ("arx_reverse", {"id": RULING, "reason": "Too quiet"}),
    ("arx_revise", {"id": RULING, "drop": "monday"}),
    ("arx_add", {"type": "override", "message": "Open this Monday", "amends": RULING}),
]
ENDING_BY_ADD = [
    ("arx_add", {"type": "decision", "message": "Open on Mondays", "supersedes": RULING}),
    ("arx_add", {"type": "tombstone", "message": "Too quiet", "reverses": RULING}),
]


@pytest.fixture
def ruling(project):
    write_entry(project, RULING, "Nobody comes.", title="Close on Mondays", forbids="monday")


def test_a_revision_keeps_all_that_is_not_given(server, ruling):
    entry = server.written("arx_revise", id=RULING, message="Close on Monday", body="", paths="shop/", rests_on="")
    assert (entry["title"], entry["content"], entry["forbids"]) == ("Close on Monday", "Nobody comes.", ["monday"])
    assert (entry["decided"], entry["links"]["revises"]) == ("2026-01-01T00:00:00Z", [RULING])
    assert ids(server.call("arx_search", query="close")["entries"]) == [entry["id"]]
    assert "change" in server.error("arx_revise", id=entry["id"], paths="shop/")
    assert f"current: {entry['id']}" in server.error("arx_revise", id=RULING, message="Late")


def test_a_fallen_ground_names_what_rests_on_it_until_that_is_revised(server):
    ground = server.add("Few orders", type="assumption")
    built = server.add("One server", rests_on=ground)
    result = server.call("arx_reverse", id=ground, reason="Many orders")
    assert ids(result["put_in_doubt"]) == [built]
    (doubted,) = server.call("arx_search", query="is:doubt")["entries"]
    assert (doubted["id"], doubted["in_doubt"]) == (built, True)
    assert ground in server.call("arx_show", id=built)["warnings"][0]
    server.call("arx_revise", id=built, drop=ground)
    assert server.call("arx_search", query="is:doubt")["entries"] == []


def test_a_reversal_says_that_nothing_holds_or_restores(server):
    def second():
        return server.add("Use SQS", supersedes=server.add("Use Redis", body="It is there."))

    assert "restore" in " ".join(server.call("arx_reverse", id=second(), reason="Costly")["warnings"])
    (restored,) = server.call("arx_reverse", id=second(), reason="Costly", restore=True)["restored"]
    entry = server.call("arx_show", id=restored["id"])
    assert (entry["title"], entry["content"], entry["state"]) == ("Use Redis", "It is there.", "active")


def test_what_failed_before_is_named_with_its_reason(server):
    failed = server.add("Cache sessions in Redis")
    server.call("arx_reverse", id=failed, reason="Lost on restart")
    again = server.call("arx_add", type="decision", message="Cache the sessions in Redis")
    assert [(entry["id"], entry["current"][0]["title"]) for entry in again["tried"]] == [(failed, "Lost on restart")]
    other = server.add("Deploy on Fridays")
    assert ids(server.call("arx_supersede", id=other, message="Cache sessions in Redis")["tried"]) == [failed]


def test_a_proposal_ends_nothing_until_a_person_accepts_it(server, project, ruling):
    result = server.call("arx_add", type="proposal", message="Open on Mondays", challenges=RULING)
    assert "warnings" not in result
    entry = server.call("arx_show", id=RULING)
    assert (entry["state"], entry["links"]["challenged_by"]) == ("active", [result["id"]])
    assert "proposal" in server.error("arx_revise", id=result["id"], type="decision")
    arx(project, "accept", result["id"])
    assert server.call("arx_show", id=RULING)["current"][0]["actor"] == "human"


def test_arx_add_ends_nothing_of_a_persons_and_names_the_tool_that_can(server, project, ruling):
    before = stored_bytes(project)
    for (tool, arguments), other in zip(ENDING_BY_ADD, ("arx_supersede", "arx_reverse"), strict=True):
        assert other in server.error(tool, **arguments)
    assert stored_bytes(project) == before
    server.add("Second thoughts", supersedes=server.add("An assistant's own"))


@pytest.mark.parametrize(("tool", "arguments"), OVERTURNING)
def test_overturning_a_persons_decision_must_be_told_to_the_user(server, ruling, tool, arguments):
    result = server.call(tool, **arguments)
    warnings = result["warnings"]
    assert [(rule["id"], rule["forbids"]) for rule in result["ended_rules"]] == [(RULING, ["monday"])]
    assert len([warning for warning in warnings if "Tell the user" in warning and RULING in warning]) == 1


def test_settling_a_proposal_must_be_told_to_the_user(server):
    proposal = server.add("Open on Mondays", type="proposal")
    reworded = server.call("arx_supersede", id=proposal, message="Open every Monday")
    assert "warnings" not in reworded
    (warning,) = server.call("arx_supersede", id=reworded["id"], message="Open", type="decision")["warnings"]
    assert "Tell the user" in warning and reworded["id"] in warning


def test_propose_only_refuses_to_overturn_and_says_how_to_propose(project, ruling):
    write_entry(project, PROPOSAL, challenges=RULING, actor="system")
    accepting = ("arx_supersede", {"id": PROPOSAL, "type": "decision", "message": "Open on Mondays"})
    before = stored_bytes(project)
    with Wire(project, "--propose-only") as server:
        assert "propose instead" in server.greeting["instructions"]
        for tool, arguments in [*OVERTURNING, *ENDING_BY_ADD, accepting]:
            assert 'type "proposal"' in server.error(tool, **arguments)
        assert stored_bytes(project) == before
        server.add("Open on Mondays", type="proposal", challenges=RULING)
        server.call("arx_reverse", id=server.add("An assistant's own"), reason="Wrong")


def test_an_entry_has_its_provenance_once_it_is_committed(server, project, ruling):
    git(project, "init")
    assert "provenance" not in server.call("arx_show", id=RULING)
    short = commit(project, "Close on Mondays (#12)")
    provenance = server.call("arx_show", id=RULING)["provenance"]
    assert (provenance["author"], provenance["pull_request"]) == ("Test", 12)
    assert provenance["commit"].startswith(short)
