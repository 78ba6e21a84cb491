"""A write is taken back only while nothing else knows of it."""

import pytest

from arx_engine import InvalidInputError, Journal
from tests.support import commit, git, not_on_windows, stored_bytes


def test_all_the_files_of_a_write_go(journal, project):
    new = journal.supersede(journal.add("decision", "MySQL").id, "Mongo")
    before = stored_bytes(project)
    files = journal.reverse(new.id, "No joins", restore=True).effects.files
    assert len(files) == 2
    journal.undo(files)
    assert (stored_bytes(project), journal.get(new.id).state) == (before, "active")


def edited(journal, entry):
    (path,) = entry.effects.files
    path.write_bytes(path.read_bytes() + b"By hand.\n")


def committed_and_unstaged(journal, entry):
    commit(journal.root)
    git(journal.root, "rm", "-qr", "--cached", ".arx")


def archived(journal, entry):
    journal.supersede(entry.id, "Newer")
    journal.compact(0)


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        (lambda journal, entry: git(journal.root, "add", "."), "staged or committed"),
        (lambda journal, entry: commit(journal.root), "staged or committed"),
        (committed_and_unstaged, "staged or committed"),
        (edited, "has been edited"),
        (archived, "moved or deleted"),
        (lambda journal, entry: journal.add("decision", "On it", rests_on=entry.id), "links to it now"),
        (lambda journal, entry: journal.revise(entry.id, "Better"), "links to it now"),
    ],
)
def test_a_write_that_something_knows_of_stays_with_all_that_came_with_it(journal, project, meanwhile, cause):
    git(project, "init", "-q")
    entry = journal.add("decision", "First")
    meanwhile(journal, entry)
    files = entry.effects.files | journal.add("decision", "Second").effects.files
    before = stored_bytes(project)
    with pytest.raises(InvalidInputError, match=cause):
        journal.undo(files)
    assert stored_bytes(project) == before


def test_no_file_outside_a_journal_is_deleted(journal, project):
    (project / "a/b").mkdir(parents=True)
    (project / "a/b/c.py").write_bytes(b"kept")
    with pytest.raises(InvalidInputError, match="no write"):
        journal.undo({project / "a/b/c.py": b"kept"})
    assert (project / "a/b/c.py").exists()


@not_on_windows("this needs a symbolic link")
def test_a_committed_entry_stays_where_the_journal_is_a_link(project):
    (project / "docs/arx").mkdir(parents=True)
    (project / ".arx").symlink_to("docs/arx")
    git(project, "init", "-q")
    with Journal.open(project) as journal:
        files = journal.add("decision", "First").effects.files
        commit(project)
        with pytest.raises(InvalidInputError, match="committed"):
            journal.undo(files)
