"""What `arx check` says of decisions that have no entry, and of entries that have no paths."""

import json

import pytest

from tests.check.repositories import write
from tests.suggest.projects import change, manifest
from tests.support import arx, git

HTTPX = manifest("httpx") | {"app.py": "import httpx\n"}


@pytest.fixture(autouse=True)
def branch(repository, journal):
    journal.init()
    change(repository, "Begin", manifest("requests"), {"app.py": "import requests\n"})
    change(repository, "Cache prices", {"prices.py": "cached\n"})
    git(repository, "switch", "-qc", "work")


def notes(project, *options):
    findings = json.loads(arx(project, "check", "--strict", "--json", *options).stdout)["findings"]
    assert all((one["severity"], one["kind"]) == ("note", "unrecorded") for one in findings)
    return [f"{one['path']}: {one['message']}" for one in findings]


@pytest.mark.parametrize("options", [(), ("--staged",), ("--base", "main"), ("--base", "main...work")])
@pytest.mark.parametrize("answer", ["accept", "dismiss"])
def test_a_swap_is_noted_until_its_key_is_answered(project, options, answer):
    def settle():
        change(project, "Go async") if "--base" in options else git(project, "add", "-A")

    write(project, HTTPX)
    settle()
    (note,) = notes(project, *options)
    assert note.startswith("pyproject.toml: this change decides “Use httpx instead of requests”, and records nothing")
    arx(project, answer, note.split()[-1].rstrip(")"))
    settle()
    assert notes(project, *options) == []


def test_a_bump_a_swap_that_was_taken_back_and_a_change_with_an_entry_get_no_note(project, journal):
    write(project, {"pyproject.toml": manifest("requests")["pyproject.toml"].replace("1.0", "2.0")})
    assert notes(project) == []
    change(project, "Replace requests with httpx", HTTPX)
    journal.add("risk", "Rain")
    assert notes(project, "--base", "main") == []
    git(project, "clean", "-fdq")
    change(project, "Go back", manifest("requests httpx"))
    assert notes(project, "--base", "main") == []


def test_a_revert_is_noted_unless_it_only_tidies_its_own_branch(project):
    change(project, "Try something", {"app.py": "pass"})
    git(project, "revert", "--no-edit", "HEAD")
    assert notes(project, "--base", "main") == []
    git(project, "revert", "--no-commit", "main")
    (note,) = notes(project)
    assert note.startswith("prices.py: this change undoes “Cache prices”")
    git(project, "commit", "-q", "--no-edit")
    assert notes(project, "--base", "main") == [note]


def test_strong_guesses_are_shown_and_weak_ones_are_not(project, journal):
    named = journal.add("decision", "Whole pence", body="See `prices.py`.")
    cited = journal.add("decision", "One process")
    journal.add("decision", "Prices include tax")
    change(project, "Record")
    write(project, {"prices.py": "more", "app.py": f"# {cited.id}"})
    related = json.loads(arx(project, "check", "--json").stdout)["related"]
    assert {one["id"]: one["files"] for one in related} == {named.id: ["prices.py"], cited.id: ["app.py"]}
    for form, words in (("text", "may be related to prices.py"), ("markdown", "may be related"), ("github", "related")):
        assert words in arx(project, "check", "--format", form).stdout
