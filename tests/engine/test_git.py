"""A journal shared through real git repositories."""

import os
import random
import shutil
import string
import threading
import time
from contextlib import suppress

import pytest

from arx_engine import Journal, StorageError
from tests.support import answers, commit, fresh_answers, git


def unlike(seed):
    chance = random.Random(seed)
    return "\n".join("".join(chance.choices(string.ascii_lowercase, k=60)) for _ in range(20))


def texts(journal):
    return {
        entry.id: (entry.title, journal.get(entry.id).body, journal.get(entry.id).predecessors)
        for entry in journal.list()
    }


@pytest.fixture
def base(journal, project):
    git(project, "init", "-q")
    ids = [journal.add("decision", title, body=unlike(title)).id for title in "ABC"]
    commit(project)
    return ids


@pytest.fixture(params=["ours into theirs", "theirs into ours"])
def merge(request, journal, project, base):
    """Runs each side on a branch, merges, and checks that nothing was lost or altered."""

    def merge(ours, theirs, *, may_conflict=False):
        expected, sides = {}, ["ours", "theirs"]
        for branch, work in zip(sides, (ours, theirs), strict=True):
            git(project, "checkout", "-q", "-b", branch, "main")
            work()
            expected |= texts(journal)
            commit(project)
        into, other = sides if request.param.endswith("ours") else sides[::-1]
        git(project, "checkout", "-q", into)
        if git(project, "merge", "--no-edit", other, check=not may_conflict).returncode:
            for side in sides:
                git(project, "checkout", side, "--", ".arx/journal")
        assert texts(journal) == expected
        assert not journal.problems()
        assert answers(journal) == fresh_answers(project)

    return merge


def replace_and_compact(journal, id, body):
    journal.supersede(id, f"After {id}", body=body)
    journal.compact(0)


def test_both_add(journal, merge):
    merge(lambda: journal.add("risk", "Ours", body=unlike(1)), lambda: journal.add("risk", "Theirs", body=unlike(2)))
    assert journal.list(state="active").total == 5


def test_both_compact(journal, project, base, merge):
    journal.supersede(base[2], "Shared", body=unlike(3))
    commit(project)
    merge(
        lambda: replace_and_compact(journal, base[0], unlike(1)),
        lambda: replace_and_compact(journal, base[1], unlike(2)),
    )
    assert [journal.get(id).archived for id in base] == [True] * 3


def test_both_supersede_one_entry(journal, base, merge):
    merge(*(lambda seed=seed: journal.supersede(base[0], f"Side {seed}", body=unlike(seed)) for seed in (1, 2)))
    (fork,) = journal.forks()
    assert (fork.entry.id, [end.title for end in fork.ends]) == (base[0], ["Side 1", "Side 2"])
    journal.supersede([end.id for end in fork.ends], "Agreed")
    assert not journal.forks()


def test_one_reverses_what_the_other_compacted(journal, base, merge):
    merge(
        lambda: replace_and_compact(journal, base[0], unlike(1)), lambda: journal.reverse(base[0], "No", body=unlike(2))
    )
    entry = journal.get(base[0])
    assert (entry.state, entry.archived, len(journal.forks())) == ("reversed", True, 1)


def test_where_git_sees_a_rename_keeping_every_file_is_right(journal, base, merge):
    sides = (lambda end=end: replace_and_compact(journal, base[0], unlike("A") + end) for end in ("\nx", "\ny"))
    merge(*sides, may_conflict=True)
    assert len(journal.forks()) == 1


def test_checkout_and_stash_never_leave_a_stale_answer(project, base):
    with Journal.open(project, watch=True) as journal:
        git(project, "checkout", "-q", "-b", "other")
        journal.reverse(base[0])
        journal.compact(0)
        commit(project)
        for branch, state in [("main", "active"), ("other", "reversed")] * 2:
            git(project, "checkout", "-q", branch)
            assert journal.get(base[0]).state == state
        journal.supersede(base[1], "Unsure")
        git(project, "stash", "-u")
        assert journal.get(base[1]).state == "active"
        git(project, "stash", "pop")
        assert journal.get(base[1]).state == "superseded"


def test_a_nested_worktree_has_its_own_journal(journal, project, base, monkeypatch):
    git(project, "worktree", "add", "-q", "trees/one")
    monkeypatch.chdir(project / "trees/one")
    Journal.open().reverse(base[0])
    assert (Journal.open().get(base[0]).state, journal.get(base[0]).state) == ("reversed", "active")


def test_autocrlf_changes_no_answer(journal, project, base, tmp_path):
    replace_and_compact(journal, base[0], unlike(1))
    commit(project)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", project, "windows")
    assert b"\r\n" in (tmp_path / "windows/.arx/archive.jsonl").read_bytes()
    assert answers(Journal.open(tmp_path / "windows")) == answers(journal)


def test_reading_and_private_files_leave_git_status_clean(original, project):
    git(project, "init", "-q")
    commit(project)
    answers(original), original.doctor(), original.resume()
    assert not git(project, "status", "--porcelain").stdout
    original.init()
    commit(project)
    original.set_checkpoint("task"), original.resume(save=True)
    assert not git(project, "status", "--porcelain").stdout


@pytest.mark.parametrize("name", ["journal", ".gitattributes", "."])
def test_nothing_that_a_checkout_has_removed_is_made_again_before_it_ends(base, journal, project, name):
    removed, lock, was_made = project / ".arx" / name, project / ".git/index.lock", []
    lock.touch()
    shutil.rmtree(removed) if removed.is_dir() else removed.unlink()

    def end_the_checkout():
        was_made.append(removed.exists())
        lock.unlink()

    ending = threading.Timer(0.3, end_the_checkout)
    ending.start()
    entry = journal.add("risk", "Meanwhile")
    ending.join()
    assert (was_made, journal.get(entry.id).title) == ([False], "Meanwhile")


def test_a_watched_journal_sees_a_file_that_git_swapped_during_its_own_write(project):
    git(project, "init", "-q")
    with Journal.open(project) as journal:
        entry = journal.add("decision", "Use swordfish")
        commit(project)
        git(project, "branch", "before")
        journal.redact("swordfish")
        commit(project)
    time.sleep(0.1)  # A file is read again for as long as it is very new.
    with Journal.open(project, watch=True, auto_refresh=False) as journal:
        journal.refresh()
        with journal._workspace.writing():
            git(project, "checkout", "-q", "before")
        assert journal.get(entry.id).title == "Use swordfish"


# Stops a merge between its look at the work tree and its lock on the index, for as long as the entry's file is there.
PAUSING_HOOK = """#!/bin/sh
mkdir .git/paused 2>/dev/null || exit 0
for step in $(seq 500); do
    touch .git/ORIG_HEAD
    test -e .arx/journal/{id}.md && sleep 0.02 || break
done
sleep 0.1
"""


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_a_merge_that_has_begun_but_holds_no_lock_yet_loses_nothing_that_is_compacted(journal, project):
    def retire(title):
        entry = journal.add("decision", title)
        journal.reverse(entry.id)
        commit(project)
        return entry

    git(project, "init", "-q")
    retire("In the archive from the start")
    journal.compact(0)
    commit(project)
    git(project, "checkout", "-qb", "other")
    retire("Compacted on the other branch")
    journal.compact(0)
    commit(project)
    git(project, "checkout", "-q", "main")
    ours = retire("Compacted during the merge")

    hook = project / ".git/hooks/post-index-change"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(PAUSING_HOOK.format(id=ours.id), encoding="utf-8")
    hook.chmod(0o755)
    os.utime(project / ".arx/.gitignore", (0, 0))  # So that the merge first rewrites the index, and runs the hook.
    merging = threading.Thread(target=git, args=(project, "merge", "--no-edit", "other"), kwargs={"check": False})
    merging.start()
    while merging.is_alive() and not (project / ".git/paused").exists():
        time.sleep(0.01)
    # Git either overwrites the new line, and then compaction refuses, or sees it and gives up.
    with suppress(StorageError):
        journal.compact(0)
    merging.join()
    assert (project / ".git/paused").exists()
    assert journal.get(ours.id).title == "Compacted during the merge"


def test_the_doctor_names_the_commit_of_an_entry_that_a_merge_dropped(journal, project, base):
    git(project, "checkout", "-qb", "side")
    lost = journal.add("decision", "Lost")
    journal.supersede(lost.id, "Kept")
    holding = commit(project)
    git(project, "checkout", "-q", "main")
    git(project, "merge", "--no-ff", "--no-commit", "side")
    git(project, "rm", "-qf", f".arx/journal/{lost.id}.md")
    commit(project)
    git(project, "branch", "-D", "side")
    (problem,) = (problem for problem in journal.doctor().problems if problem.kind == "dangling-link")
    assert f"commit {holding} still holds it" in problem.fix
