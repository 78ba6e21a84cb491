"""Who wrote an entry, in real histories."""

import os
import shutil

import pytest

from arx_engine import Journal
from tests.check.repositories import (
    clone,
    commit_as,
    git_calls,
    packs,
    sign_head,
    use_unusual_settings,
    write,
)
from tests.support import git, write_entry

TEXT = "".join(f"Line {number} of a long record.\n" for number in range(30))
IMPORTED = "decision-2026-01-01-aaaaaa"


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def authors(project):
    """By title. The cache must agree with a reading from nothing, and one entry with all."""
    with Journal.open(project) as journal:
        found = journal.provenances()
        titles = {entry.id: entry.title for entry in journal.list()}
        assert all(journal.provenance(id) == found.get(id) for id in titles)
    (project / ".arx/.cache/commits.seal").unlink(missing_ok=True)
    with Journal.open(project) as journal:
        assert journal.provenances() == found
    return {titles[id]: (one.author, one.pull_request) for id, one in found.items()}


def merge(project, branch, message):
    git(project, "merge", "-q", "--no-ff", "-m", message, branch)


def test_the_first_commit_whatever_the_settings(journal, project, monkeypatch):
    use_unusual_settings(monkeypatch)
    entry = journal.add("decision", "Poll")
    assert journal.provenance(entry.id) is None
    commit_as(project, "Zoë", "Poll (#7)", day="2026-02-03")
    first = sign_head(project)
    with (project / f".arx/journal/{entry.id}.md").open("a") as file:
        file.write("More.\n")
    commit_as(project, "Bo")
    found = journal.provenance(entry.id[-6:])
    assert found.to_json() == {"author": "Zoë", "commit": first, "date": "2026-02-03T12:00:00Z", "pull_request": 7}
    assert str(found) == f"Zoë, 2026-02-03, {first[:7]}, #7"
    assert journal.provenance(journal.add("risk", "Uncommitted").id) is None


def test_compaction_beside_a_similar_new_entry(journal, project):
    old = journal.add("decision", "Poll", body=TEXT)
    odd = write_entry(project, IMPORTED, title="Odd").rename(project / ".arx/journal/odd.md")
    commit_as(project, "Ann")
    odd.rename(odd.with_name(f"{IMPORTED}.md"))
    journal.supersede([old.id, IMPORTED], "Queue", body=TEXT)
    journal.supersede(journal.add("risk", "Never a file").id, "Later")
    assert len(journal.compact(0).moved) == 3
    commit_as(project, "Bo")
    found = {title: author for title, (author, _) in authors(project).items()}
    assert found == {"Poll": "Ann", "Odd": "Ann", "Queue": "Bo", "Never a file": "Bo", "Later": "Bo"}


def test_a_source_through_renames_and_a_project_that_moved(project):
    write(project, {"old/notes/cafe\u0301.md": TEXT})
    write_entry(project / "old", "risk-2026-01-01-bbbbbb", title="Own")
    commit_as(project, "Ann")
    git(project, "mv", "old", "app")
    git(project, "mv", "app/notes", "app/adr")
    write(project, {"app/adr/cafe\u0301.md": TEXT + "More.\n"})
    write_entry(project / "app", IMPORTED, title="Imported", source="adr/café.md")
    write_entry(project / "app", "risk-2026-01-01-cccccc", title="From outside", source="/elsewhere/a.md")
    write_entry(project / "app", "risk-2026-01-01-dddddd", title="One of a log", source="adr/café.md#d7")
    commit_as(project, "Bo")
    assert authors(project / "app") == {"Own": ("Ann", None), "Imported": ("Ann", None)}
    partial = clone(project, "partial", "--filter=blob:none")
    before = packs(partial)
    assert authors(partial / "app") == {"Own": ("Ann", None)}
    assert packs(partial) == before


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Merge pull request #12 from ann/poll", 12),
        ("Merge pull request 'Poll (#3)' (#12) from poll into main", 12),
        ("Merge branch 'poll' into 'main'\n\nCloses #3\n\nSee merge request shop/api!12", 12),
        ("Merged in poll (pull request #12)", 12),
        ("Merged PR 12: Poll", 12),
        ("Merged PR 12: Fix crash (#345)", 12),
        ("Pull request #12: Fix crash (#345)", 12),
        ("Merge pull request 12 from poll into main", 12),
        ("Merge pull request 'Poll (#3)' (!12) from poll into main", 12),
        ("Poll (!12)", 12),
        ("Fix crash (#345)\n\nSee merge request shop/api!12", 12),
        ("Merge branch 'poll' into 'main'\n\nSee merge request https://git.example/shop/api/-/merge_requests/12", 12),
        ("Merge the fix for #3\n\nPoll (#4)", None),
    ],
)
def test_the_merge_that_brought_it(journal, project, message, number):
    commit_as(project, "Ann")
    git(project, "switch", "-qc", "poll")
    journal.add("decision", "Poll")
    commit_as(project, "Bo", "Fix #99 by polling")
    assert authors(project) == {"Poll": ("Bo", None)}
    git(project, "switch", "-q", "main")
    merge(project, "poll", message)
    assert authors(project) == {"Poll": ("Bo", number)}


def test_nested_merges_and_an_entry_written_in_a_merge(journal, project):
    journal.init()
    commit_as(project, "Ann")
    git(project, "branch", "develop")
    journal.add("decision", "Direct")
    commit_as(project, "Ann")
    git(project, "switch", "-qc", "feature", "develop")
    journal.add("decision", "Feature")
    commit_as(project, "Bo")
    git(project, "switch", "-q", "develop")
    merge(project, "feature", "Merge pull request #1 from feature")
    git(project, "merge", "-q", "--no-commit", "main")
    journal.add("decision", "In the merge")
    commit_as(project, "Cy", "Merge pull request #2 from main")
    git(project, "switch", "-q", "main")
    merge(project, "develop", "Merge pull request #3 from develop")
    assert authors(project) == {"Direct": ("Ann", None), "Feature": ("Bo", 1), "In the merge": ("Cy", 2)}


def test_a_mailmap_and_rewritten_history(journal, project):
    journal.add("decision", "Poll")
    commit_as(project, "ann")
    assert authors(project) == {"Poll": ("ann", None)}
    write(project, {".mailmap": "Ann Lee <ann@example.invalid>\n"})
    assert authors(project) == {"Poll": ("Ann Lee", None)}
    git(project, "commit", "-q", "--amend", "--author=Bo <bo@example.invalid>", "-m", "Poll (#5)")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "-q", "--prune=now")
    assert authors(project) == {"Poll": ("Bo", 5)}


def test_a_shallow_clone_tells_only_what_it_can(journal, project):
    old = journal.add("decision", "Old")
    commit_as(project, "Ann")
    commit_as(project, "Bo")
    journal.supersede(old.id, "New")
    journal.compact(0)
    commit_as(project, "Cy")
    shallow = clone(project, "shallow", "--depth=2")
    assert authors(shallow) == {"New": ("Cy", None)}
    git(shallow, "fetch", "-q", "--unshallow")
    assert authors(shallow) == {"Old": ("Ann", None), "New": ("Cy", None)}


def test_history_is_read_once_and_only_when_asked_for(journal, project, monkeypatch):
    entry = journal.add("decision", "Poll")
    first = commit_as(project, "Ann")
    journal.provenance(entry.id)
    with git_calls(monkeypatch) as calls:
        journal.list(), journal.search("poll"), journal.get(entry.id)
        assert not calls()
        journal.provenance(entry.id)
        assert calls() == ["rev-parse"]
    later = journal.add("decision", "Queue")
    for _ in range(2):
        commit_as(project, "Bo")
    # A second pass over the first commit would fail without its tree.
    tree = git(project, "rev-parse", f"{first}:.arx/journal").stdout.strip()
    git(project, "reset", "-q", "--soft", "HEAD^")
    assert journal.provenance(later.id).author == "Bo"
    (project / ".git/objects" / tree[:2] / tree[2:]).unlink()
    commit_as(project, "Cy")
    assert journal.provenance(entry.id).author == "Ann"


def test_without_git(journal, project, monkeypatch):
    entry = journal.add("decision", "Poll")
    commit_as(project, "Ann")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.devnull)
        assert journal.provenance(entry.id) is None
    shutil.rmtree(project / ".git")
    assert journal.provenances() == {}
