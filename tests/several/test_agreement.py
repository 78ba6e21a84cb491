"""Random journals that share few ids, and so clash, end and amend each other in every way."""

import random

import pytest

from arx_engine import Journal
from arx_engine.record import Record
from arx_engine.storage import included
from tests.check.repositories import write
from tests.support import git, write_entry

FOLDERS = ("", "a/", "a/x/", "b/")
FILES = [f"{folder}{name}" for folder in FOLDERS for name in ("src/one.js", "two.js")]
IDS = [f"decision-2026-01-0{day}-00000{day}" for day in range(1, 7)]


def entries(chance):
    """Give an id the same entry in about half of the journals that have it."""
    for number in chance.sample(range(len(IDS)), 4):
        own = random.Random(number if chance.random() < 0.5 else chance.random())
        keys = {"type": own.choice(["decision", "decision", "override"]), "title": f"Entry {own.random()}"}
        keys |= {"forbids": [f"word{own.randrange(3)}"]} if keys["type"] == "decision" else {}
        keys |= own.choice([{}, {}, {"paths": ["src/"]}, {"paths": ["a/"]}])
        link = "amends" if keys["type"] == "override" else own.choice(["supersedes", "reverses", "rests_on"])
        yield IDS[number], keys | ({link: [own.choice(IDS[:number])]} if number and own.random() < 0.7 else {})


def fill(project, chance):
    write(project, dict.fromkeys(FILES, "word0\nword1\nword2\n"))
    for folder in FOLDERS:
        for id, keys in entries(chance):
            write_entry(project / folder, id, **keys)
    for folder in FOLDERS:
        parts = {part: [record(*one) for one in entries(chance)] for part in ("", "base")}
        write(project, {f"{folder}.arx/included/org.md": included.render(included.Pin("../org"), parts)})
    git(project, "init", "-q")
    git(project, "add", "-A")


def record(id, keys):
    return Record(id=id, actor="human", moment=f"{id[9:19]}T00:00:00.000000000Z", **keys)


def broken_lines(project, folder):
    with Journal.open(project / folder, meaning=False) as journal:
        return {(folder + one.path, one.line) for one in journal.check(all=True).findings if one.kind == "forbidden"}


@pytest.mark.parametrize("seed", range(12))
def test_a_file_breaks_the_same_rules_from_anywhere_and_in_a_hook(project, seed):
    fill(project, random.Random(seed))
    at_the_top = broken_lines(project, "")
    for folder in FOLDERS[1:]:
        assert broken_lines(project, folder) == {place for place in at_the_top if place[0].startswith(folder)}
    for file in FILES:
        with Journal.open(project, meaning=False, nested=False) as journal:
            found = journal.check_edit(file, "", (project / file).read_text())
        assert {(one.path, one.line) for one in found} == {place for place in at_the_top if place[0] == file}


@pytest.mark.parametrize("seed", range(12))
def test_no_other_journal_changes_the_state_of_an_entry(project, seed):
    fill(project, random.Random(seed))

    def states(root, name):
        with Journal.open(root, meaning=False) as journal:
            return {
                entry.written_id: (entry.state, entry.title) for entry in journal.list(journal=name) if is_its(entry)
            }

    def is_its(entry):
        return entry.home.holder != "a/x"

    together = [states(project, name) for name in (".", "a", "b")]
    (project / ".git").rename(project / "was-git")
    for folder in FOLDERS:
        (project / folder / ".arx/included/org.md").unlink()
    assert together == [states(project / folder, ".") for folder in ("", "a", "b")]
