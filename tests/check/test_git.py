"""Asking git, in the repositories and surroundings that it is really asked in."""

import os
import threading

import pytest

from arx_engine import GitError, Journal
from arx_engine.git import history, work_tree
from arx_engine.git.commands import lines
from arx_engine.storage.folder import wait_for_git
from tests.check.repositories import add_submodule, clone, commit_as, packs, sign_head, use_unusual_settings, write
from tests.support import commit, git

TEXT = "".join(f"Line {number} of a long record.\n" for number in range(30))


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def test_project_files(project):
    write(project, {".gitignore": "*.log\n", "kept": "", "gone": "", "a\tb é": ""})
    add_submodule(project, "vendor/lib", {"src/lib.c": ""})
    commit(project)
    write(project, {"new\tone": "", "debug.log": ""})
    (project / "gone").unlink()
    expected = [".gitignore", ".gitmodules", "a\tb é", "kept", "new\tone", "vendor/lib/src/lib.c"]
    assert sorted(work_tree.project_files(project)) == expected
    assert work_tree.absent_submodules(project) == []
    assert work_tree.absent_submodules(clone(project, "copy")) == ["vendor/lib"]


def test_without_git(tmp_path, monkeypatch):
    write(tmp_path / "plain", {"a": "", "src/b": "", ".arx/journal/c.md": ""})
    for path in (os.environ["PATH"], ""):
        monkeypatch.setenv("PATH", path)
        assert work_tree.project_files(tmp_path / "plain") == ["a", "src/b"]
        for ask in (work_tree.is_tracked, work_tree.is_ignored):
            assert not ask(tmp_path / "plain", "a")
        assert history.file_dates(tmp_path / "plain", ["md"]) == {}


def test_uncommitted_files(project, monkeypatch):
    root = project / "apps/the [shop]"
    write(root, {f"j/{name}": "old" for name in ("clean", "edited", "staged", "assumed")})
    commit(project)
    git(root, "update-index", "--assume-unchanged", "j/assumed")
    write(root, {f"j/{name}": "new" for name in ("edited", "staged", "assumed", "new", "ignored")})
    write(root, {".gitignore": "ignored\n"})
    git(root, "add", "j/staged")
    use_unusual_settings(monkeypatch)
    expected = {f"j/{name}" for name in ("edited", "staged", "assumed", "new", "ignored")}
    assert work_tree.uncommitted(root, "j") == expected
    assert [work_tree.is_tracked(root, path) for path in ("j/clean", "j/new", "j/*")] == [True, False, False]
    assert [work_tree.is_ignored(root, path) for path in ("absent/ignored", "j/new")] == [True, False]


def test_a_sparse_checkout(project):
    write(project, {".arx/journal/a.md": "", "src/a": ""})
    commit(project)
    git(project, "sparse-checkout", "set", "src")
    assert [problem.path for problem in work_tree.left_out_of_checkout(project)] == [".arx"]


def test_the_variables_of_a_hook_in_another_repository(project, tmp_path, monkeypatch):
    write(project, {"sub/ours": ""})
    commit(project)
    git(tmp_path, "init", "-q", "other")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "other/.git/index"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert work_tree.is_tracked(project / "sub", "ours")


def days(project):
    dates = history.file_dates(project, ["md"])[project.resolve() / "new/a.md"]
    return dates.first.day, dates.last.day


def test_dates_follow_a_file_whatever_the_settings(project, monkeypatch):
    write(project, {"old/a.md": TEXT})
    commit_as(project, "Ann", day="2026-01-01")
    git(project, "mv", "old", "mid")
    write(project, {"mid/a.md": TEXT + "More.\n"})
    commit_as(project, "Bo", day="2026-01-02")
    git(project, "mv", "mid", "new")
    commit_as(project, "Cy", day="2026-01-03")
    sign_head(project)
    use_unusual_settings(monkeypatch)
    assert days(project) == (1, 2)
    partial = clone(project, "partial", "--filter=blob:none")
    before = packs(partial)
    assert days(partial) == (2, 2)
    assert packs(partial) == before


def test_a_partial_clone_fetches_an_old_journal_in_one_request(journal, project):
    for number in range(6):
        journal.supersede(journal.add("decision", f"Old {number}").id, f"New {number}")
    old = commit(project)
    journal.compact(0)
    commit(project)
    partial = clone(project, "partial", "--filter=blob:none")
    before = packs(partial)
    with Journal.open(partial) as copy:
        assert not any(copy.changes(old).to_json().values())
    assert packs(partial) == before + 1


def test_a_bare_repository_that_came_with_a_clone_is_not_entered(project):
    git(project, "init", "-q", "--bare", "inner")
    git(project / "inner", "config", "core.bare", "false")
    git(project / "inner", "config", "core.worktree", ".")
    with pytest.raises(GitError, match="bare repository"):
        work_tree.uncommitted(project / "inner", ".")


def test_an_empty_git_folder_does_not_lead_into_a_bare_repository(project):
    if tuple(map(int, git(project, "version").stdout.split()[2].split(".")[:2])) < (2, 38):
        pytest.skip("git refuses this itself only from 2.38")
    git(project, "init", "-q", "--bare", "inner")
    (project / "inner/deeper/.git").mkdir(parents=True)
    with pytest.raises(GitError, match="bare repository"):
        lines(project / "inner/deeper", "rev-parse", "--git-dir")


def test_a_rebase_and_a_lock_in_a_worktree(project, tmp_path):
    commit(project)
    git(project, "worktree", "add", "-q", "../tree")
    tree = project.parent / "tree"
    git(tree, "rebase", "--root", "--keep-empty", "--exec", "false", check=False)
    assert [work_tree.may_overwrite(folder, "absent") for folder in (tree, project, tmp_path)] == [True, False, False]
    lock = project / ".git/worktrees/tree/index.lock"
    lock.touch()
    threading.Timer(0.2, lock.unlink).start()
    wait_for_git(tree)
    assert not lock.exists()


def test_where_a_lost_entry_is(journal, project):
    entry = journal.add("decision", "Poll")
    held = commit(project)
    git(project, "rm", "-q", f".arx/journal/{entry.id}.md")
    commit(project)
    assert f"git checkout {held} -- " in history.lost_entry_advice(project, entry.id)
    assert history.lost_entry_advice(project, "decision-2020-01-01-aaaaaa") is None
