"""A rule applies wherever its file is reached from, and however that is saved."""

import json
import os

import pytest

from tests.check.repositories import add_submodule, clone, write
from tests.check.test_commands import WITH_ARX
from tests.clients.test_hooks import call, hook, start
from tests.support import arx, commit, git


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def places(journal, **mode):
    return [finding.place for finding in journal.check(**mode).findings]


def is_refused(folder, tool="Write", **arguments):
    return "deny" in json.dumps(hook(folder, "claude-code", call(folder, tool, **arguments)))


@pytest.mark.parametrize("path", ["src/", "src/a.js", "src/**/*.js", "s*/a.js", "packages/web/", "app/"])
def test_through_a_linked_folder(journal, project, path):
    write(project, {"packages/web/b.js": "", "packages/api/b.js": ""})
    (project / "src").symlink_to("packages/web")
    (project / "app").symlink_to("src")
    (project / "self").symlink_to(".")
    rule = journal.add("decision", "No moment", forbids="moment", paths=path)
    commit(project)
    for name in ("src/a.js", "packages/web/a.js"):
        assert is_refused(project, file_path=name, content="moment")
        assert [entry.id for entry in journal.why(name)] == [rule.id]
    assert not is_refused(project, file_path="packages/api/a.js", content="moment")
    write(project, {"src/a.js": "moment", "packages/api/a.js": "moment"})
    assert places(journal) == places(journal, all=True) == places(journal, paths="src") == ["packages/web/a.js:1"]
    assert not journal.doctor().problems
    journal.add("override", "Old", amends=rule.id, paths="src/a.js")
    assert places(journal) == []


def test_in_a_notebook(journal, project):
    def notebook(*lines):
        return json.dumps(
            {"cells": [{"cell_type": "code", "source": lines, "outputs": [{"text": [f"A moment: {len(lines)}"]}]}]},
            indent=1,
        )

    journal.add("decision", "No pickles", forbids=['engine="pickle"', "café", "C:\\new", "moment"])
    write(project, {"a.ipynb": notebook("import moment")})
    commit(project)
    text = notebook("import moment\n", 'save(engine="pickle")\n', "café\n", "C:\\new\n", "a\tmoment")
    assert is_refused(project, file_path="b.ipynb", content=notebook('save(engine="pickle")'))
    write(project, {"a.ipynb": text})
    assert places(journal) == [f"a.ipynb:{line}" for line in (7, 8, 9, 10)]


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16"])
def test_in_a_file_that_is_not_utf_8(journal, project, encoding):
    journal.add("decision", "No old orders", forbids="古い注文")
    text = "say('これは古い注文の処理です。')\n"
    write(project, {"a.js": text.encode(encoding)})
    assert places(journal) == ["a.js:1"]
    assert not is_refused(project, file_path="a.js", content=f"{text}more")
    assert is_refused(project, file_path="a.js", content=f"{text}古い注文")


@pytest.mark.parametrize("has_journal", [False, True])
def test_from_inside_a_submodule(journal, project, has_journal):
    add_submodule(project, "vendor/lib", {"src/b.js": "", **({".arx/.gitignore": ""} if has_journal else {})})
    journal.add("decision", "No moment", forbids="moment", paths="vendor/lib/")
    commit(project)
    inside = project / "vendor/lib/src"
    assert is_refused(inside, file_path=str(inside / "a.js"), content="moment")
    if not has_journal:
        assert "No moment" in json.dumps(hook(inside, "claude-code", start(inside)))
        write(inside, {"a.js": "moment"})
        assert "vendor/lib/src/a.js:1: error" in arx(inside, "check", status=1).stdout
        arx(inside, "check", "--staged")
        git(inside, "add", "-A")
        assert "vendor/lib/src/a.js:1: error" in arx(inside, "check", "--staged", status=1).stdout


@pytest.mark.parametrize(("paths", "fails"), [("lib/", True), ("lib/src/*.js", True), ("*.js", False), ((), False)])
def test_a_submodule_that_a_rule_names_must_be_checked_out(journal, project, paths, fails):
    journal.add("decision", "No moment", forbids="moment", paths=paths)
    commit(project)
    add_submodule(project, "lib", {"src/a.js": "moment"})
    commit(project)
    copy = clone(project, "copy")
    for mode in ("--all", "--base=HEAD^"):
        assert ("not checked out" in arx(copy, "check", mode, status=int(fails)).stdout) == fails
    arx(copy, "check")


def test_not_in_a_repository_that_merely_lies_within(journal, project):
    journal.add("decision", "No moment", forbids="moment")
    git(project, "init", "-q", "other")
    assert not is_refused(project / "other", file_path="a.js", content="moment")


@pytest.mark.parametrize("name", ["pre-commit", "pre-merge-commit"])
def test_not_to_the_old_lines_of_a_merge(journal, project, name):
    commit(project)
    git(project, "branch", "work")
    write(project, {"old.js": "moment"})
    commit(project)
    journal.add("decision", "No moment", forbids="moment")
    commit(project)
    git(project, "checkout", "-q", "work")
    write(project, {"new.js": ""})
    commit(project)
    write(project, {f".git/hooks/{name}": "#!/bin/sh\nexec arx check --staged --strict\n"})
    os.chmod(project / ".git/hooks" / name, 0o755)
    if name == "pre-merge-commit":
        assert "no findings" in git(project, "merge", "--no-edit", "main", env=WITH_ARX).stderr
    else:
        git(project, "merge", "--no-commit", "main")
        assert places(journal, base="main") == []
        assert "no findings" in git(project, "commit", "-m", "Merge", env=WITH_ARX).stderr
