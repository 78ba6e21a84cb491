"""What governs each of many files, and where much is done that nothing governs."""

import random

import pytest

from arx_engine import Journal
from tests.check.repositories import write
from tests.support import commit, git


@pytest.mark.parametrize("seed", range(4))
def test_coverage_agrees_with_why(journal, project, seed):
    chance = random.Random(seed)
    files = [f"{top}/{folder}{name}" for top in "ab" for folder in ("", "x/", "x/y/") for name in ("m.py", "n.ts")]
    write(project, dict.fromkeys(files, "pass\n"))
    git(project, "init", "-q")
    with Journal.open(project / "b") as nested:
        nested.add("decision", "Nested", paths="x/")
        nested.add("decision", "Nested rule", forbids="eval")
    patterns = ["a/", "b/x", "*.py", "**/y/*.ts", "!a/x/y/", "{a,b}/m.py", "."]
    for number in range(12):
        paths = chance.sample(patterns, chance.randrange(3))
        entry = journal.add("decision", f"Entry {number}", paths=paths, forbids=["bad"] * (number % 2))
        if number % 3 == 1:
            journal.add("override", "But not here", amends=entry.id, paths="a/x/")
        if number % 5 == 4:
            journal.reverse(entry.id)
    commit(project)
    git(project, "mv", "a/x", "a/z")
    coverage = journal.coverage(journal.files())
    assert len(coverage) == len(files)
    for file, entries in coverage.items():
        assert sorted(entry.id for entry in entries) == sorted(entry.id for entry in journal.why(file)), file


def test_busy_folders_are_those_with_changing_code_that_no_entry_names(journal, project):
    git(project, "init", "-q")
    assert journal.busy_folders({}) == {}
    often = ["hot/a.py", "hot/b.py", "named/a.py", "docs/a.md", "examples/a.py", "tests/a.py", "top.py", "gone/a.py"]
    for number in range(4):
        write(
            project, dict.fromkeys([*often, *["warm/a.py"] * (number > 0), *["cool/a.py"] * (number > 1)], str(number))
        )
        commit(project)
    git(project, "rm", "-qr", "gone")
    journal.add("decision", "Named", paths="named/")
    journal.add("decision", "Everywhere", forbids="eval")
    journal.add("decision", "The whole project", paths=".")
    assert list(journal.busy_folders(journal.coverage(journal.files())).items()) == [("hot/", 4), ("warm/", 3)]
