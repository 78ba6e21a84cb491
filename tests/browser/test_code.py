"""The view of the code, and rules in the form."""

import re

import pytest

from arx_tui.editing import edit_file
from tests.bench.terminal import Terminal
from tests.browser.driving import browsing, in_event_loop
from tests.browser.test_editor import script
from tests.browser.test_writing import find, newest
from tests.check.repositories import write
from tests.support import BIN, arx, commit, git

REFUNDS = "harbourline/payments/refunds.py"


def tree(user):
    return user.app.screen.entries


def row(user, name):
    return " ".join(next(line[:70] for line in user.sees.splitlines()[3:] if name in line[:70]).strip("│▌ ").split())


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """An editor that notes how it was called."""
    monkeypatch.setenv("EDITOR", str(script(tmp_path / "ed", f'echo "$@" > {tmp_path}/called')))
    return lambda: (tmp_path / "called").read_text(encoding="utf-8").split()


@in_event_loop
async def test_a_file_has_the_entries_that_why_lists_and_its_findings(demo):
    demo.add("decision", "No pickle", rules="no-import pickle")
    async with browsing(demo.root, path=REFUNDS) as user:
        governing = demo.why(REFUNDS)
        assert row(user, "refunds.py") == f"▾ refunds.py changed ✕ 1 ● {len(governing) - 1}"
        assert "and 1 has a rule for all" in user.sees
        assert [entry.title for entry in governing if entry.title not in user.sees] == []
        assert row(user, "payments/") == "▾ payments/ ✕ 2 ● 4"
        await user.press("left", "left")
        assert tree(user).selected.path == "harbourline/payments/"
        await user.press("left", "j")
        assert "checkout.py" not in user.sees and "Find bookings by name" in user.sees
        await user.press("q")
        assert not user.app.is_running


@in_event_loop
async def test_from_a_file_to_an_entry_and_back_to_the_same_place(demo):
    async with browsing(demo.root) as user:
        await user.press("c", "/", "=refunds", "enter", "o", "=pence", "enter")
        assert (user.app.screen is user.main, user.at) == (True, "Store money as whole pence")
        await user.press("c")
        assert tree(user).selected.path == REFUNDS


@in_event_loop
async def test_an_entry_leads_to_its_files_its_breaches_and_its_waivers(demo, editor):
    async with browsing(demo.root) as user:
        await user.press(*find("6a20d8"), "F")
        assert "It governs 6 files. Its rules have 2 errors and 1 waiver." in user.sees
        assert "holds.py" not in user.sees and "5 waived: this is a duration" in user.sees
        await user.press("e")
        assert editor() == ["+13", str(demo.root / REFUNDS)]
        await user.press("escape", "escape", *find("dogs"), "F")
        assert "governs no" in user.sees
        await user.press("c")
        assert "Code · 36 files" in user.sees


@in_event_loop
async def test_what_is_changed_is_arx_check_and_follows_the_files(demo):
    def findings():
        return sorted(tree(user).survey.tree.findings.get("", ()), key=str)

    async with browsing(demo.root) as user:
        await user.press("c", "f", "2")
        assert findings() == list(demo.check().findings) and demo.check().verdict in user.sees
        assert "int(paid * float(percent) / 100)" in user.sees
        write(demo.root, {"harbourline/payments/tips.py": "tip = float(text)\n"})
        await user.until(lambda: "tips.py" in user.sees)
        assert findings() == sorted(demo.check().findings, key=str) and len(findings()) == 2
        write(demo.root, {"harbourline/payments/tips.py": "tip = int(text)\n"})
        await user.until(lambda: len(findings()) == 1)
        demo.reverse("6a20d8", "We gave up")
        await user.until(lambda: not any(one.severity == "error" for one in findings()))
        commit(demo.root)
        await user.until(lambda: "Nothing has changed" in user.sees)


@in_event_loop
async def test_a_busy_folder_is_attached_to_an_entry_and_leaves_the_list(demo):
    async with browsing(demo.root) as user:
        await user.press("c", "f", "3")
        assert (row(user, "notify/"), row(user, "freight/")) == (
            "▸ harbourline/notify/ 6 commits",
            "▸ harbourline/freight/ 5 commits",
        )
        await user.press("G", "a", "=freight phone", "enter")
        assert (newest(demo).title, newest(demo).paths) == ("Freight keeps booking by phone", ("harbourline/freight/",))
        await user.until(lambda: list(tree(user).survey.commits) == ["harbourline/notify/"])
        await user.press("G", "a", "enter", "=Mail goes out at once", "ctrl+s")
        assert newest(demo).paths == ("harbourline/notify/",)
        await user.press("U", "enter", "U")
    assert not demo.list(path="harbourline/freight/")


@in_event_loop
async def test_attaching_asks_before_it_narrows_a_rule_that_was_for_every_file(journal, project):
    write(project, {"a.py": "", "b.py": "", "c.py": ""})
    journal.add("decision", "No pickle", rules="no-import pickle")
    async with browsing(project, path="a.py") as user:
        await user.press("space", "space", "a", "=pickle", "enter")
        assert "Will stop forbidding no-import pickle (in some files)" in user.sees
        await user.press("enter")
    assert newest(journal).paths == ("a.py", "b.py")


@in_event_loop
async def test_a_file_whose_name_begins_as_an_exclusion_is_attached_alone(journal, project):
    write(project, {"!a.py": "", "b.py": ""})
    journal.add("decision", "Odd")
    async with browsing(project, path="!a.py") as user:
        await user.press("a", "=odd", "enter")
    assert [len(journal.why(f"./{name}")) for name in ("!a.py", "b.py")] == [1, 0]


@in_event_loop
async def test_without_git_the_tree_works_and_the_rest_says_why_not(journal, project):
    write(project, {"src/a.py": "import six\n"})
    journal.add("decision", "No six", rules="no-import six")
    async with browsing(project, path="src") as user:
        assert row(user, "a.py") == "▸ a.py ✕ 1"
        for showing in "23":
            await user.press("f", showing)
            assert "not a git repository" in user.sees


@in_event_loop
async def test_file_names_and_lines_are_literal_and_nothing_outside_is_read_or_opened(
    journal, project, tmp_path, editor
):
    name = "[bold]\x1b[2J.py"
    write(project, {name: "eval('[/bold]\x1b[2J')\n"})
    (tmp_path / "private.py").write_text("eval(SECRET)\n", encoding="utf-8")
    (project / "link.py").symlink_to(tmp_path / "private.py")
    git(project, "init", "-q")
    journal.add("decision", "No eval", forbids="eval(")
    async with browsing(project, path=name) as user:
        await user.press("j")
        assert "[bold]␛[2J.py" in user.sees and "eval('[/bold]␛[2J')" in user.sees
        await user.press("G", "e")
        assert ("is not a file of this" in user.sees, "SECRET" in user.sees) == (True, False)
    assert journal.excerpt("link.py", 1) == journal.excerpt("../private.py", 1) == {}


@pytest.mark.parametrize(
    ("program", "arguments"),
    [("vim", "+7 FILE"), ("code", "--goto FILE:7"), ("hx", "FILE:7"), ("kate", "--line 7 FILE"), ("notepad", "FILE")],
)
def test_each_editor_is_told_the_line_in_its_own_way(tmp_path, monkeypatch, program, arguments):
    named = script(tmp_path / program, f'printf "%s\\n" "$@" > {tmp_path}/called')
    monkeypatch.setenv("EDITOR", f"{named} -w")
    file = tmp_path / "a {b} c.py"
    edit_file(file, 7)
    called = (tmp_path / "called").read_text(encoding="utf-8").splitlines()
    assert called == ["-w", *(word.replace("FILE", str(file)) for word in arguments.split())]


@pytest.mark.parametrize(("folder", "path"), [("harbourline", "payments/refunds.py"), ("..", f"harbourline/{REFUNDS}")])
def test_browse_opens_on_a_path(demo, folder, path):
    with Terminal([BIN / "arx", "browse", path], demo.root / folder) as terminal:
        terminal.until("Governed by 3 entries")
        assert terminal.process.poll() is None


def test_browse_names_a_path_that_is_not_there(demo):
    assert "'nowhere' does not exist" in arx(demo.root, "browse", "nowhere", status=2).stderr


# Rules in the form


@in_event_loop
async def test_a_rule_is_tried_as_it_is_typed(demo):
    async with browsing(demo.root, (80, 24)) as user:
        await user.press("a", "=No floats", *["tab"] * 6, "=float(")
        assert "[no-import]" in user.sees
        await user.press("shift+tab")
        assert "forbids float(: 3 places break it today" in user.sees
        assert "refunds.py:13  return int(paid * float(percent)" in user.sees
        await user.press("=percent")
        assert "1 place breaks it today" in user.sees
        await user.press(*["shift+tab"] * 3, "enter")
        assert "[no-pattern]" in user.sees and "missing )" in user.sees
        await user.press(*["tab"] * 3, "enter")
        assert re.search(r"forbids float\(percent +1 place breaks it", user.sees)
        await user.press("shift+tab", "=app/")
        assert "0 places break it" in user.sees
        await user.press("ctrl+s")
    assert (newest(demo).forbids, newest(demo).rules, newest(demo).paths) == (("float(percent",), (), ("app/",))


@in_event_loop
async def test_the_count_in_a_revision_leaves_out_waivers_and_overrides(demo):
    demo.add("override", "The bank's file", amends="6a20d8", paths="harbourline/payments/settlement.py")
    async with browsing(demo.root) as user:
        await user.press(*find("6a20d8"), "e")
        assert re.search(r"forbids float\( +1 place breaks it", user.sees)
