"""Forbidden text and stale citations: which lines of which files count."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arx_engine import GitError, InvalidInputError, Journal
from arx_engine.code.literals import TextFinder, offsets
from arx_engine.text.clean import folded
from tests.check.repositories import add_submodule, clone, use_unusual_settings, write
from tests.support import commit, git, write_entry

OLD_CODE = "import moment\n" + "".join(f"line {number}\n" for number in range(9))


@pytest.fixture(autouse=True)
def rule(project, journal, monkeypatch):
    git(project, "init", "-q")
    use_unusual_settings(monkeypatch)
    return journal.add("decision", "Dates use Temporal", body="It is smaller.", paths="src/", forbids="moment")


def places(journal, *paths, **mode):
    return [finding.place for finding in journal.check(paths, **mode).findings]


@pytest.mark.parametrize(
    ("body", "said"),
    [("", "“No eval”."), ("It is unsafe", "“It is unsafe”."), *((end, f"“{end}”") for end in ("No.", "No!", "危険。"))],
)
def test_a_reason_ends_with_one_stop(journal, body, said):
    journal.add("decision", "No eval", body=body, forbids="eval")
    [finding] = journal.check_edit("a.js", "", "eval(text)")
    assert f"{said} Do without it" in finding.message


def test_a_first_commit(journal, project, rule):
    write(project, {"src/a.js": "momentum\nimport Moment\nmy_moment\n", "docs/a.md": "moment", ".gitignore": "*.log"})
    write(project, {"src/debug.log": "moment"})
    check = journal.check()
    [finding] = check.to_json()["findings"]
    message = finding.pop("message")
    assert finding == {"severity": "error", "kind": "forbidden", "id": rule.id, "path": "src/a.js", "line": 2}
    assert all(part in message for part in ("“moment”", "Dates use Temporal", "It is smaller.", "propose", "override"))
    assert [(one["id"], one["files"]) for one in check.to_json()["governing"]] == [(rule.id, ["src/a.js"])]
    assert check.failed() and places(journal, staged=True) == []
    git(project, "add", "src")
    assert places(journal, staged=True) == ["src/a.js:2"]


@pytest.mark.parametrize(
    ("new", "lines"),
    [
        (OLD_CODE + "more\n", []),
        (OLD_CODE.replace("\n", "\r\n"), []),
        (OLD_CODE.encode("utf-16"), []),
        (OLD_CODE.encode("utf-8-sig"), []),
        (OLD_CODE + "import moment", [11]),
        ("import moment\nfirst\n" + OLD_CODE, [1]),
        (OLD_CODE.replace("moment", "moment, other"), [1]),
        ((OLD_CODE + "café\nmoment\n").encode("cp1252"), [12]),
        ((OLD_CODE + "moment\n").encode("utf-16"), [11]),
        (OLD_CODE + "a\x0c\u2028b\n++ b/docs/a\n@@ -1 +9 @@\nmoment\n", [14]),
        (OLD_CODE + "x = 1\n" * 400_000 + "y" * 2_000_000 + " moment", [400_011]),
        (b"\x89PNG\0\nmoment\n", []),
    ],
    ids=range(12),
)
def test_only_added_lines_count(journal, project, new, lines):
    write(project, {"src/a.js": OLD_CODE, ".gitattributes": "*.js -diff\n"})
    commit(project)
    write(project, {"src/a.js": new})
    expected = [f"src/a.js:{line}" for line in lines]
    assert places(journal) == expected
    git(project, "add", "src")
    assert places(journal, staged=True) == expected


def test_moves_and_deletions(journal, project):
    write(project, {"src/a.js": OLD_CODE, "src/gone.js": "moment()\n", "legacy/b.js": OLD_CODE.upper()})
    commit(project)
    for name in ("src/a.js", "src/gone.js", "legacy/b.js"):
        (project / name).unlink()
    write(project, {"src/moved.js": OLD_CODE + "moment\n", "src/b.js": OLD_CODE.upper(), "src/new.js": "import moment"})
    for staged in (False, True):
        check = journal.check(staged=staged)
        assert [finding.place for finding in check.findings] == ["src/moved.js:11", "src/new.js:1"]
        assert check.governing[0].files == ("src/a.js", "src/b.js", "src/gone.js", "src/moved.js", "src/new.js")
        [note] = check.notes
        assert note.startswith("src/b.js was moved from legacy/b.js, and has 1 old line")
        git(project, "add", "-A")


def test_of_two_equal_files_the_one_that_git_moved_is_the_old_one(journal, project):
    write(project, {"src/a.js": OLD_CODE})
    commit(project)
    git(project, "mv", "src/a.js", "src/z.js")
    write(project, {"src/copy.js": OLD_CODE})
    assert places(journal) == ["src/copy.js:1"]


def test_a_citation_of_what_was_rolled_back_names_what_was_restored(journal, project):
    queue = journal.supersede(journal.add("decision", "Poll").id, "Queue")
    (restored,) = journal.reverse(queue.id, restore=True).effects.restored
    write(project, {"a.py": queue.id})
    (finding,) = journal.check().findings
    assert f"in its place: {restored.id}" in finding.message


def test_a_copy_is_new_code(journal, project):
    write(project, {"src/a.js": OLD_CODE})
    commit(project)
    write(project, {"src/copy.js": OLD_CODE})
    assert places(journal) == ["src/copy.js:1"]


def test_odd_names_and_files_that_are_not_plain(journal, project, tmp_path):
    commit(project)
    names = ["src/-n", 'src/a "b"\tc', "src/a\nb", "src/cafe\u0301 [1].js", "src/\udce9", "src/:(top)*"]
    write(project, dict.fromkeys(names, "moment"))
    write(tmp_path, {"outside": "moment"})
    (project / "src/link").symlink_to(tmp_path / "outside")
    (project / "src/dangling").symlink_to("moment")
    for mode in ({}, {"all": True}, {"staged": True}):
        check = journal.check(**mode)
        assert sorted(finding.path for finding in check.findings) == sorted(names) and not check.notes
        assert len(check.to_text().splitlines()) == 11
        git(project, "add", "-A")


def test_staged_means_the_staged_files_and_the_staged_journal(journal, project, rule):
    commit(project)
    write(project, {"src/a.js": "moment"})
    git(project, "add", "src")
    write(project, {"src/a.js": "mended", "src/b.js": "moment"})
    assert (places(journal), places(journal, staged=True)) == (["src/b.js:1"], ["src/a.js:1"])
    journal.add("override", "Here it is needed", amends=rule.id, paths="src/a.js")
    assert (places(journal), places(journal, staged=True)) == (["src/b.js:1"], ["src/a.js:1"])
    assert "not staged" in journal.check(staged=True).notes[0]
    git(project, "add", ".arx")
    assert places(journal, staged=True) == []


def test_a_base_is_where_the_branch_parted(journal, project):
    write(project, {"src/old.js": OLD_CODE})
    commit(project)
    git(project, "branch", "work")
    write(project, {"src/old.js": "mended"})
    journal.add("decision", "Only on main")
    commit(project)
    git(project, "switch", "-q", "work")
    write(project, {"src/a.js": "moment"})
    commit(project)
    write(project, {"src/b.js": "moment"})
    assert places(journal, base="main") == ["src/a.js:1", "src/b.js:1"]
    assert places(journal, all=True) == ["src/a.js:1", "src/b.js:1", "src/old.js:1"]
    shallow = clone(project, "shallow", "--depth=1", "--no-single-branch")
    with Journal.open(shallow) as copy, pytest.raises(GitError, match="unshallow"):
        copy.check(base="origin/main")
    write(project, {"src/old.js": OLD_CODE + "moment"})
    commit(project)
    with Journal.open(clone(project, "partial", "--filter=blob:none")) as copy:
        assert places(copy, base="origin/main") == ["src/a.js:1", "src/b.js:1", "src/old.js:11"]


def test_paths_narrow_it(journal, project):
    write(project, {"src/a.js": "moment", "src/deep/b.js": "moment", "src/deep/c.ts": "moment", "clean": ""})
    assert places(journal, "src/deep") == ["src/deep/b.js:1", "src/deep/c.ts:1"]
    assert places(journal, str(project / "src/a.js"), "*.ts", "clean") == ["src/a.js:1", "src/deep/c.ts:1"]
    for bad, cause in (("src/typo.js", "does not exist"), ("../other", "outside the project")):
        with pytest.raises(InvalidInputError, match=cause):
            journal.check(bad)


def test_a_project_in_a_subfolder(project):
    root = project / "apps/the [shop]"
    write(project, {"src/a.js": "moment", "apps/the [shop]/a.js": OLD_CODE})
    with Journal.open(root) as shop:
        shop.add("decision", "Everywhere", body="No moment.", forbids="moment")
        commit(project)
        write(project, {"src/b.js": "moment", "apps/the [shop]/a.js": OLD_CODE + "moment"})
        git(project, "add", "-A")
        for mode in ({}, {"staged": True}, {"base": "HEAD"}):
            assert places(shop, **mode) == ["a.js:11"]
        assert shop.check().to_github().startswith("::error file=apps/the [shop]/a.js,line=11,")


def test_a_submodule_and_a_nested_worktree(journal, project):
    add_submodule(project, "src/lib", {"old.js": "moment"})
    commit(project)
    git(project, "worktree", "add", "-q", "src/tree")
    write(project, {"src/lib/new.js": "moment", "src/tree/theirs.js": "moment"})
    assert places(journal) == ["src/lib/new.js:1"]
    commit(project / "src/lib")
    git(project, "add", "src/lib")
    assert places(journal, staged=True) == ["src/lib/new.js:1"]
    assert places(journal, all=True) == ["src/lib/new.js:1", "src/lib/old.js:1"]


def test_without_git(journal, project):
    shutil.rmtree(project / ".git")
    write(project, {"src/a.js": "moment"})
    assert places(journal, all=True) == ["src/a.js:1"]
    with pytest.raises(GitError, match=r"not a git repository.*--all"):
        journal.check()


def test_a_project_that_the_repository_around_it_ignores(project):
    write(project, {".gitignore": "inner/\n", "inner/a.js": "lodash"})
    with Journal.open(project / "inner") as inner:
        inner.add("decision", "No lodash", forbids="lodash")
        assert places(inner, all=True) == ["a.js:1"]
        with pytest.raises(GitError, match="ignores it"):
            inner.check()


def test_rules_hold_for_a_commit_though_git_ignores_the_journal(journal, project):
    write(project, {".gitignore": ".arx\n", "src/a.js": "moment"})
    git(project, "add", "-A")
    assert places(journal, staged=True) == places(journal) == ["src/a.js:1"]


def test_in_the_middle_of_a_conflict_and_in_a_sparse_checkout(journal, project):
    write(project, {"src/a.js": OLD_CODE, "other/b.js": ""})
    commit(project)
    for branch, line in (("side", "moment()"), ("work", "ours")):
        git(project, "switch", "-qc", branch, "main")
        write(project, {"src/a.js": f"{OLD_CODE}{line}\n"})
        commit(project)
    git(project, "merge", "side", check=False)
    assert places(journal) == places(journal, staged=True) == []
    write(project, {"src/a.js": f"{OLD_CODE}moment()\nours\nmoment(2)\n"})
    git(project, "add", "-A")
    assert places(journal) == places(journal, staged=True) == ["src/a.js:13"]
    git(project, "merge", "--abort")
    git(project, "sparse-checkout", "set", "other", ".arx")
    assert (journal.check().file_count, places(journal, all=True)) == (0, [])


def test_a_rule_ends_with_its_entry_and_a_proposal_has_none(journal, project, rule):
    write(project, {"src/a.js": "moment\nlodash", "src/old/b.js": "moment"})
    journal.add("proposal", "No lodash", forbids="lodash")
    journal.add("override", "Old code", amends=rule.id, paths="src/old/")
    revised = journal.revise(rule.id, "Dates use the Temporal API")
    assert [(one.place, one.id) for one in journal.check().findings] == [("src/a.js:1", revised.id)]
    journal.reverse(revised.id)
    assert [one.kind for one in journal.check().findings] == ["in-doubt"]


def test_citations(journal, project, rule):
    old, new = "decision-2026-01-01-aaaaaa", "decision-2026-01-02-bbbbbb"
    write_entry(project, old, "# 12. Poll", title="Poll", source="docs/adr/0012-poll.md")
    write_entry(project, new, "# 13. Queue", title="Queue", source="docs/adr/0013-queue.md", supersedes=old)
    undone = journal.add("risk", "Cron")
    journal.reverse(undone.id, "It never ran")
    journal.revise(rule.id, "Dates use the Temporal API")
    write(project, {"old.py": "# ADR-12"})
    commit(project)
    lines = ["see adr 0012", "ADR-13, ADR-120, ADR-7", rule.id, f"({old.upper()})", f"{undone.id}.md", f"{old}0"]
    write(project, {"a.py": "\n".join(lines), "docs/adr/0013-queue.md": "Supersedes ADR-12", "old.py": "# ADR-12\nx"})
    check = journal.check()
    found = [one for one in check.findings if one.kind == "stale-citation"]
    assert [(one.place, one.id) for one in found] == [("a.py:1", old), ("a.py:4", old), ("a.py:5", undone.id)]
    assert f"in its place: {new} “Queue”" in found[0].message
    assert "nothing holds" in found[2].message and "It never ran" in found[2].message
    assert not check.failed() and check.failed(strict=True)


@pytest.mark.parametrize(
    ("text", "line", "found"),
    [
        ("eval(", "x = EVAL(y)", True),
        ("eval(", "retrieval(y)", False),
        (".*", "anything", False),
        ("?.", "a?.b", True),
        ("Straße", "STRASSE", True),
        ("café", "cafe\u0301 noir", True),
        ("cafe", "café", False),
        ("moment", "émoment", False),
        ("moment", "使用moment库", True),
        ("禁止", "这里禁止使用", True),
        ("a a", "ba a a", True),
    ],
)
def test_an_edit(journal, project, text, line, found):
    journal.add("decision", "Many rules", forbids=[text, *(f"other{number}" for number in range(20))])
    assert [one.line for one in journal.check_edit("a.js", "first\n", f"first\n{line}\n")] == [2] * found
    assert not journal.check_edit(str(project / "a.js"), line, f"more\r\n{line}")
    for exempt in (".arx/journal/a.md", "../outside", "/elsewhere/a.js"):
        assert not journal.check_edit(exempt, "", line)


@given(st.lists(st.text("abA_ .é", min_size=1, max_size=4), max_size=14), st.text("abA_ .é\n", max_size=40))
def test_texts_agree_with_a_plain_pattern(texts, content):
    def pattern(text):
        return r"(?<!\w)" * bool(re.match(r"\w", text)) + re.escape(text) + r"(?!\w)" * bool(re.match(r"\w", text[-1]))

    lines = list(enumerate(content.split("\n")))
    expected = {(at, folded(text)) for text in texts for at, line in lines if re.search(pattern(text), line, re.I)}
    spelled = folded(content)
    found = [(at, text) for text in TextFinder(map(folded, texts)).candidates(spelled) for at in offsets(spelled, text)]
    assert {(spelled.count("\n", 0, at), text) for at, text in found} == {one for one in expected if one[1].strip()}
