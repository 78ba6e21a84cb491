"""Entries follow their files, and come to the review when those have moved or gone, or when a date is due."""

import json
import shutil

import pytest

from arx_engine import InvalidInputError, Journal
from tests.check.repositories import clone, git_calls, use_unusual_settings, write
from tests.support import arx, commit, git

FILES = ("web/a.js", "web/b.js", "web/ui/c.js", "web/old/d.js", "web/README.md", "lib/e.js", "api/f.js")


@pytest.fixture(autouse=True)
def repository(project, monkeypatch):
    git(project, "init", "-q")
    use_unusual_settings(monkeypatch)
    write(project, {name: "".join(f"{name} {line}\n" for line in range(5)) for name in FILES})
    write(project, {".gitignore": "*.log\n", "web/__init__.py": ""})
    commit(project)


def rule_on(journal, *paths):
    entry = journal.add("decision", "No moment", paths=paths, forbids="moment")
    commit(journal.root)
    return entry


def refused(journal, *paths):
    return [path for path in paths if journal.check_edit(path, "", "moment")]


def kinds(journal, **mode):
    return [finding.kind for finding in journal.check(**mode).findings]


def followed(journal):
    return [entry["paths"] for entry in journal.review().to_json()["moved"]]


@pytest.mark.parametrize("how", ["unstaged", "staged", "committed"])
def test_a_rule_follows_its_folder(journal, project, how):
    rule = rule_on(journal, "web/")
    assert refused(journal, "frontend/new.js") == []
    (project / "web").rename(project / "frontend")
    write(project, {"web/left-behind.log": "a", "frontend/new.js": "moment"})
    mode = {"staged": {"staged": True}, "committed": {"base": "HEAD~1...HEAD"}}.get(how, {})
    if how != "unstaged":
        git(project, "add", "-A")
    if how == "committed":
        commit(project)
    assert kinds(journal, **mode) == ["forbidden", "moved-path"]
    assert refused(journal, "frontend/other.js", "lib/e.js") == ["frontend/other.js"]
    assert [one.id for one in (*journal.why("frontend/a.js"), *journal.list(path="frontend/a.js"))] == [rule.id] * 2
    assert "No moment" in journal.reminder("frontend/a.js").text
    assert "moved from web/ to frontend/" in arx(project, "review").stdout


def test_only_the_change_that_moved_them_warns_and_confirming_stores_the_paths(journal, project):
    rule = rule_on(journal, "{web,lib}/**/*.{js,ts}", "!web/old/")
    git(project, "mv", "web", "frontend")
    commit(project)
    git(project, "mv", "frontend", "client")
    assert kinds(journal) == ["moved-path"]
    commit(project)
    write(project, {"client/a.js": "changed"})
    assert (kinds(journal), kinds(journal, all=True)) == ([], ["moved-path"])
    assert f"arx confirm {rule.id}" in journal.doctor().problems[0].fix
    confirmed = journal.confirm(rule.id, actor="system")
    assert confirmed.paths == ("client/**/*.{js,ts}", "lib/**/*.{js,ts}", "!client/old/")
    assert not confirmed.effects.ended_rules and not journal.review().moved and not journal.check().failed()


@pytest.mark.parametrize("name", ["late.js", "README.md", ".DS_Store"])
def test_a_straggler_at_the_old_path_does_not_switch_a_rule_off(journal, project, name):
    rule_on(journal, "web/")
    git(project, "mv", "web", "frontend")
    commit(project)
    write(project, {f"web/{name}": "from an older branch"})
    commit(project)
    if name == "late.js":
        git(project, "mv", "web/late.js", "frontend/")
    assert followed(journal) == [["frontend/"]]


def test_files_that_join_others_are_followed_one_by_one(journal, project):
    rule_on(journal, "web/")
    for name in ("a.js", "b.js", "ui"):
        git(project, "mv", f"web/{name}", "lib/")
    commit(project)
    shutil.rmtree(project / "web")
    commit(project)
    assert followed(journal) == [["lib/a.js", "lib/b.js", "lib/ui/"]]
    assert refused(journal, "lib/a.js", "lib/e.js", "lib/ui/new.js") == ["lib/a.js", "lib/ui/new.js"]


def test_two_folders_that_become_one_keep_their_own_files(journal, project):
    rule_on(journal, "api/")
    git(project, "mv", "lib", "src")
    git(project, "mv", "api/f.js", "src/")
    assert followed(journal) == [["src/f.js"]]


def test_a_file_may_be_rewritten_after_git_has_moved_it(journal, project):
    rule_on(journal, "lib/e.js")
    git(project, "mv", "lib/e.js", "lib/e.ts")
    write(project, {"lib/e.ts": "moment"})
    assert kinds(journal) == ["forbidden", "moved-path"]


@pytest.mark.parametrize("by_override", [True, False])
def test_following_never_widens_what_lifts_a_rule(journal, project, by_override):
    rule = rule_on(journal, *([] if by_override else ["!web/old/"]))
    if by_override:
        journal.add("override", "Old code", amends=rule.id, paths="web/old/")
    commit(project)
    git(project, "mv", "web/old", "core")
    write(project, {"core/new.js": "a new file"})
    for _ in range(2):
        assert [finding.path for finding in journal.check(all=True).findings if finding.kind == "forbidden"] == []
        assert refused(journal, "core/d.js", "core/new.js") == ["core/new.js"]
        commit(project)


def test_an_entry_whose_files_are_gone_waits_until_it_is_confirmed(project):
    with Journal.open(project) as journal:
        rule = rule_on(journal, "web/")
        journal.add("decision", "Planned", paths="future/")
        journal.add("decision", "Partly there", paths=["web/", "lib/"])
        shutil.rmtree(project / "web")
        write(project, {"other/__init__.py": "", "other/new.js": "unrelated"})
        for _ in range(2):
            assert (journal.review().gone, journal.review().moved, kinds(journal)) == ((rule,), (), [])
            commit(project)
        assert "all files of web/ were deleted" in arx(project, "review").stdout
        assert journal.confirm(rule.id).paths == ("web/",) and not journal.review().gone


def test_a_project_in_a_subfolder(project):
    with Journal.open(project / "web") as journal:
        rule_on(journal, "ui/")
        git(project, "mv", "web/ui", "web/views")
        for _ in range(2):
            assert followed(journal) == [["views/"]]
            commit(project)


def test_a_hook_runs_git_only_when_something_has_moved(journal, project, monkeypatch):
    rule_on(journal, "web/", "api/", "future/")
    git(project, "mv", "web", "frontend")
    assert refused(journal, "frontend/a.js")
    with git_calls(monkeypatch) as calls, Journal.open(project) as another:
        assert not another.check_edit("frontend/a.js", "", "fine") and another.why("frontend/a.js")
        assert calls() == []


def test_a_shallow_clone_says_that_it_cannot_follow(journal, project):
    rule_on(journal, "web/")
    git(project, "mv", "web", "frontend")
    commit(project)
    assert "a shallow clone cannot tell" in arx(clone(project, "shallow", "--depth=1"), "check").stderr
    assert "a shallow clone cannot tell" not in arx(clone(project, "deeper", "--depth=2"), "check").stderr
    assert "frontend/" in arx(clone(project, "partial", "--filter=blob:none"), "review").stdout


def test_a_review_date_takes_the_place_of_the_thirty_days(journal, clock):
    later = journal.add("assumption", "Later", review_by="3m")
    sooner = journal.add("decision", "Sooner", review_by="17 June 2026")
    assert (later.review_by, sooner.review_by) == ("2026-09-15", "2026-06-17")
    for days, due in ((1, ()), (1, (sooner,)), (60, (sooner,)), (30, (sooner, later))):
        clock.advance(days=days)
        assert (journal.review().due, journal.review().ageing) == (due, ())
    assert journal.confirm(sooner.id).review_by == ""
    assert journal.confirm(later.id, review_by="2027-Q1").review_by == "2027-01-01"
    assert not journal.review().due
    with pytest.raises(InvalidInputError, match="'soon' cannot be read"):
        journal.add("decision", "Vague", review_by="soon")


def test_a_review_date_on_the_command_line(project):
    id = arx(project, "add", "decision", "Old", "--review-by", "2020-01-31").stdout.split()[-1]
    assert "review_by: 2020-01-31\n" in (project / f".arx/journal/{id}.md").read_text(encoding="utf-8")
    assert json.loads(arx(project, "review", "--json").stdout)["due"][0]["review_by"] == "2020-01-31"
    arx(project, "revise", id, "--review-by", "")
    assert arx(project, "review").stdout == "Nothing needs a person.\n"
