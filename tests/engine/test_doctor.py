import json

import pytest

from tests.support import commit, git, stored_bytes, write_entry


def kinds(diagnosis):
    return sorted(problem.kind for problem in diagnosis.problems)


def test_a_sound_journal_has_no_problems(journal, project):
    (project / "src").mkdir()
    (project / "src/db.py").touch()
    journal.supersede(journal.add("risk", "x", paths="gone.py").id, "y", paths=["src/", "**/*.py"])
    journal.compact(0)
    assert journal.doctor() == ((), ())


def test_each_kind_has_a_place_and_a_mend_and_fix_loses_nothing(original, project):
    write_entry(project, "a", type="risk", date="2026-01-01", supersedes="[b, gone]", paths="nowhere/*.py")
    write_entry(project, "b", type="risk", date="01/02/2026", supersedes="a")
    write_entry(project, "c", type="memo", date="2026-01-01", paths="nowhere/*.py")
    write_entry(project, "risk-2026-01-14-f5208a", title="Differs from its archive line")
    (project / ".arx/journal/empty.md").touch()
    (project / ".arx/checkpoint.json").write_bytes(b"{oops")
    (project / ".arx/.gitattributes").write_bytes(b"*.png binary")
    whole = json.dumps(
        {"id": "risk-2026-01-01-aaaaaa", "type": "risk", "date": "2026-01-01", "title": "Behind"}
    ).encode()
    with (project / ".arx/archive.jsonl").open("ab") as archive:
        archive.write(b'{"id":"torn \xff' + whole + b"\n=======\n")
    for_a_person = ["cycle", "dangling-link", "differing-duplicate", "doubtful-value", "fork", "unknown-type"]
    for_a_person += ["unmatched-path", "unreadable"]
    fixable = [
        "archive-damage",
        "archive-damage",
        "missing-ignore-rule",
        "missing-merge-rule",
        "unreadable-checkpoint",
    ]
    before, entries = stored_bytes(project), original.list()
    diagnosis = original.doctor()
    assert kinds(diagnosis) == sorted(for_a_person + fixable)
    assert all(problem.fix and problem.path.startswith(".arx/") for problem in diagnosis.problems)
    assert stored_bytes(project) == before

    assert kinds(original.doctor(fix=True)) == for_a_person
    after = stored_bytes(project)
    assert original.list() == entries
    assert all(after[path] == data for path, data in before.items() if "journal/" in path)
    assert after[".arx/.gitattributes"].startswith(b"*.png binary\narchive.jsonl merge=union\n")
    aside = sorted(data for path, data in after.items() if "damaged/" in path)
    assert aside == [b'{"id":"torn \xff' + whole + b"\n=======\n", b"{oops"]
    assert (original.doctor(fix=True).fixed, stored_bytes(project)) == ((), after)


@pytest.mark.parametrize("archived", [False, True])
def test_a_dangling_link_names_the_commit_that_holds_the_entry(journal, project, archived):
    git(project, "init", "-q")
    old = journal.add("risk", "Old")
    journal.supersede(old.id, "New")
    if archived:
        journal.compact(0)
    holder = commit(project)
    (project / ".arx" / ("archive.jsonl" if archived else f"journal/{old.id}.md")).unlink()
    commit(project)
    (problem,) = journal.doctor().problems
    assert old.id in problem.message
    assert f"commit {holder} still holds it" in problem.fix


def test_the_review_gathers_what_needs_a_person(journal, clock):
    for type in ("assumption", "risk", "defer", "decision"):
        journal.add(type, f"Old {type}")
    clock.advance(days=31)
    journal.resolve(journal.add("blocker", "Closed").id)
    journal.add("blocker", "Open", actor="system")
    journal.add("risk", "New, by an assistant", actor="ai")
    journal.add("risk", "New, by a person")
    review = journal.review()
    assert [[entry.title for entry in part] for part in review[1:4]] == [
        ["Open"],
        ["Old assumption", "Old risk", "Old defer"],
        ["New, by an assistant"],
    ]
    journal.confirm(review.ageing[0].id)
    assert len(journal.review().ageing) == 2
