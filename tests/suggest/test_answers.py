"""Accepting and dismissing suggestions, and writing from evidence."""

import json

import pytest

from arx_engine import InvalidInputError, ProtectedError, UnknownEntryError
from tests.check.repositories import write
from tests.suggest.projects import change, suggested, swap, titles
from tests.suggest.test_history import SWAP, revert
from tests.support import arx, commit, git, stored_bytes

RECORD = "# {}. {}\n\nDate: 2021-03-04\n\n## Status\n\nAccepted\n\n## Decision\n\n{}\n"


def keys(project, **options):
    return [one.key for one in suggested(project, **options)]


def test_the_first_minute(repository):
    source = swap(repository)
    change(repository, "Rules", {"AGENTS.md": "- Never run `pip install`.\n- Keep views thin.\n"}, author="Cy")
    assert arx(repository, "init").stdout.endswith(
        "Found 2 rulings in AGENTS.md, 1 change of dependency.\nNext: arx suggest\n"
    )
    page = json.loads(arx(repository, "suggest", "--json", "--limit", "2").stdout)
    first, second = (one["key"] for one in page["suggestions"])
    assert page["total"] == 3
    assert arx(repository, "suggest").stdout.splitlines()[:2] == [
        f"{first} (commit {source[:7]}; rule: no-import requests) - {SWAP}",
        f"{second} (AGENTS.md:1; rule: no-command pip install) - Never run `pip install`",
    ]
    lines = arx(repository, "accept", first, second, "--reason", "We agree").stdout.splitlines()
    swapped, ruling = (json.loads(arx(repository, "show", line.split()[2], "--json").stdout) for line in lines)
    assert (swapped["evidence"], swapped["rules"], swapped["actor"]) == (source, ["no-import requests"], "human")
    assert swapped["provenance"] == {
        "author": "Bo",
        "commit": source,
        "date": "2026-02-03T12:00:00Z",
        "pull_request": 12,
    }
    assert swapped["date"] > "2026-06" and swapped["content"].endswith("async.\n\nAccepted: We agree")
    assert (ruling["evidence"].partition("@")[0], ruling["provenance"]["author"]) == ("AGENTS.md", "Cy")
    (last,) = keys(repository)
    assert arx(repository, "dismiss", last).stdout == f"Dismissed suggestion: {last}\n"
    assert arx(repository, "suggest").stdout == "No suggestions.\n"


def test_an_accepted_one_does_not_come_back_whatever_becomes_of_its_entry(repository, journal):
    swap(repository)
    (key,) = keys(repository)
    entry = journal.accept_all(key)[0].entry
    journal.reverse(journal.revise(entry.id, "Other words", body="", drop="no-import requests").id)
    journal.compact(0)
    assert keys(repository) == []
    with pytest.raises(InvalidInputError, match=f"in the journal already, as {entry.id}"):
        journal.accept_all(key)


def test_accepting_sees_the_branch_that_is_checked_out(repository):
    swap(repository)
    (key,) = keys(repository)
    for branch in ("one", "two"):
        git(repository, "switch", "-qc", branch, "main")
        arx(repository, "accept", key)
        commit(repository)


def test_one_that_cannot_be_answered_stops_them_all(repository, journal):
    swap(repository)
    own = journal.add("decision", "Mine").id
    (key,), before = keys(repository), stored_bytes(repository)
    for answer in (journal.accept_all, journal.dismiss_all):
        with pytest.raises(UnknownEntryError, match="no suggestion has the key"):
            answer([key, "revert-00000000"])
        with pytest.raises(InvalidInputError, match="a person's"):
            answer([key, own])
        with pytest.raises(ProtectedError, match="only a person"):
            answer(key, actor="system")
    assert stored_bytes(repository) == before


def test_an_accepted_revert_is_tried_and_undone(repository, journal):
    revert(repository, "It served stale prices.")
    journal.accept_all(keys(repository))
    (tried,) = journal.tried("Cache prices in memory")
    assert (tried.paths, tried.undone_by.title) == (("prices.py",), "It served stale prices")
    assert "Tried and undone" in journal.resume() and not journal.search("is:holding")


@pytest.mark.parametrize("then", [None, "revise", "reverse"])
@pytest.mark.parametrize("changed_on", ["main", "other"])
def test_two_branches_that_accept_one_key_have_one_entry(repository, journal, clock, then, changed_on):
    swap(repository)
    revert(repository, "It served stale prices.")
    change(repository, "Rules", {"AGENTS.md": "- Never log a password.\n- Never log a card.\n"})
    key, first, second, undone = keys(repository)
    git(repository, "branch", "other")
    for branch, dismissed in (("other", [first]), ("main", [first, second])):
        git(repository, "switch", "-q", branch)
        clock.advance(days=1)
        entry = journal.accept_all([key, undone])[0].entry
        journal.dismiss_all(dismissed)
        if then and branch == changed_on:
            getattr(journal, then)(entry.id, "Use httpx")
        commit(repository)
    git(repository, "merge", "-q", "other", "-m", "Merge")
    holding = {None: [SWAP], "revise": ["Use httpx"], "reverse": []}[then]
    assert [entry.title for entry in journal.list(type="decision", state="active")] == holding
    assert journal.resume().count("“Cache prices in memory”") == 1
    assert (journal.forks(), journal.doctor().problems, keys(repository)) == ([], (), [])


def test_records_and_then_their_paths(repository, journal):
    records = {
        "docs/adr/0001-pence.md": RECORD.format(
            1, "Pence", "See `billing/money.py` and [2](0002-queue.md), not Node.js."
        ),
        "docs/adr/0002-queue.md": RECORD.format(2, "Queue", "We queue orders, in `utils.py`."),
        "docs/adr/README.md": "# Decisions\n\nAn index.\n",
    }
    code = {"src/billing/money.py": "", "src/jobs.py": "# See ADR-2.\n", "a/utils.py": "", "b/utils.py": ""}
    change(repository, "Begin", records, code)
    assert titles(repository) == ["Import 2 decision records from docs/adr"]
    assert len(journal.accept_all(keys(repository))[0].imported.imported) == 2
    assert {one.title: one.paths for one in suggested(repository)} == {
        "Give paths to “Pence”": ["src/billing/money.py"],
        "Give paths to “Queue”": ["src/jobs.py"],
    }
    journal.accept_all(keys(repository))
    assert ([entry.title for entry in journal.why("src/jobs.py")], keys(repository)) == (["Queue"], [])
    write(repository, {"docs/adr/0003-tax.md": RECORD.format(3, "Tax", "We add it last.")})
    assert titles(repository) == ["Import 1 decision record from docs/adr"]


def test_paths_are_never_suggested_to_narrow_a_rule(repository, journal):
    write(repository, {"src/billing/money.py": ""})
    journal.add("decision", "No floats", body="As in src/billing/money.py.", forbids="float(")
    assert titles(repository) == []


@pytest.mark.parametrize("by_key", [False, True])
def test_a_body_may_quote_only_its_evidence(repository, journal, by_key):
    source = swap(repository)
    evidence = keys(repository)[0] if by_key else source[:8]

    def add(body):
        return journal.add("decision", "Go async", body=body, evidence=evidence, actor="system")

    for invented in ("> The client has to be fast.", "- > lient has to", "> The client … is slow"):
        with pytest.raises(InvalidInputError, match="which is not in"):
            add(invented)
    assert not journal.exists
    entry = add("My own words.\n\n> the *client* has\n> … async\n\n> import httpx")
    assert (entry.evidence, journal.review().by_assistants[0].id, keys(repository)) == (source, entry.id, [])
    with pytest.raises(InvalidInputError, match="cannot add the quotation"):
        journal.revise(entry.id, body="> The client has to be fast.", actor="system")


def test_evidence_that_names_nothing(repository, journal):
    swap(repository)
    with pytest.raises(InvalidInputError, match="must be a commit or a suggestion's key"):
        journal.add("decision", "Go async", evidence="--all")


def test_redacting_clears_what_is_remembered_of_the_history(repository, journal):
    swap(repository)
    journal.accept_all(keys(repository))

    def holders():
        caches = (*repository.glob(".git/arx/*"), *repository.glob(".arx/**/*"))
        return [path for path in caches if path.is_file() and b"has to be async" in path.read_bytes()]

    assert any(".git" in path.parts for path in holders())
    journal.redact("has to be async")
    assert not holders()
