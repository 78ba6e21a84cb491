"""Revisions, proposals and doubt on the command line: the lines that it prints, and where."""

import json
import re

import pytest

from tests.support import arx, write_entry

GROUND, RULING = "assumption-2026-01-01-aaaaaa", "decision-2026-01-02-bbbbbb"


@pytest.fixture(autouse=True)
def entries(project):
    write_entry(project, GROUND, title="Few orders")
    write_entry(project, RULING, "It is simple.", title="One server", rests_on=GROUND, paths="src/", forbids="redis")


def created(done, ending=""):
    return re.fullmatch(rf"Created \w+: (\S+){re.escape(ending)}\n", done.stdout)[1]


def test_a_revision_from_a_subfolder(project):
    (project / "src").mkdir()
    done = arx(project / "src", "revise", "bbbb", "--drop", ".", "--path", "shop/", "--forbid", "kafka")
    shown = arx(project, "show", created(done, f" (revises {RULING})")).stdout.splitlines()
    assert {"Paths:       src/shop/", "Forbids:     redis, kafka", "Decided:     2026-01-02T00:00:00Z"} <= set(shown)


def test_a_proposal_waits_in_the_review_until_it_is_accepted(project):
    proposal = created(arx(project, "propose", "Two servers", "--challenges", RULING, "--actor", "system"))
    waiting = f"  [active] {proposal} (proposal) - Two servers\n    would replace {RULING} - One server (active)\n"
    assert waiting in arx(project, "review").stdout
    done = arx(project, "accept", proposal)
    accepted = created(done, f" (supersedes {proposal}, {RULING})")
    assert f"rules (redis) of {RULING}" in done.stderr
    assert arx(project, "why", "src/a.py").stdout == f"[active] {accepted} (decision) - Two servers\n"
    assert "no open proposal" in arx(project, "accept", proposal, status=1).stderr


def test_a_rejected_proposal_is_not_reinstated_but_proposed_anew(project):
    proposal = created(arx(project, "propose", "Two servers"))
    tombstone = created(arx(project, "reject", proposal, "--reason", "Costly"), f" (reverses {proposal})")
    assert "propose it anew" in arx(project, "supersede", tombstone, status=1).stderr


def test_a_doubt_is_told_on_standard_error_until_it_is_confirmed(project):
    assert f"  {RULING} - One server\n" in arx(project, "reverse", GROUND).stderr
    for command in (("list", "--type", "decision"), ("search", "server"), ("why", "src/a.py")):
        done = arx(project, *command)
        assert done.stdout.endswith(f"[active] {RULING} (decision) - One server\n")
        assert f"note: in doubt: {RULING}\n" in done.stderr
    created(arx(project, "confirm", RULING), f" (revises {RULING})")
    assert arx(project, "review").stdout == "Nothing needs a person.\n"


def test_an_assistant_is_told_to_inform_the_user(project):
    done = arx(project, "reverse", RULING, "--json", env={"ARX_ACTOR": "system"})
    ended, *others = json.loads(done.stdout)["warnings"]
    assert RULING in ended and ended.startswith("the rules (") and ended.endswith("no longer apply")
    assert others == [f"Tell the user that you have changed what a person decided: {RULING}."]


@pytest.mark.parametrize("path", ["src/a.py", "project/src/a.py"])
def test_from_above_the_root_a_path_starts_at_either(project, path):
    (project / "src").mkdir()
    (project / "src/a.py").touch()
    assert RULING in arx(project.parent, "--root", "project", "why", path).stdout


def test_a_version_that_was_both_revised_and_reversed_is_drawn_as_reversed(project):
    write_entry(project, RULING, title="Ruling")
    arx(project, "revise", RULING, "--body", "Why")
    arx(project, "reverse", RULING)
    assert arx(project, "lineage", RULING).stdout.startswith("✕")
