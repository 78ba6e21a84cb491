"""The first minute, and the inbox: two keys answer everything in it, and one takes an answer back."""

import os
import re
import select
import shutil
import threading
from contextlib import suppress

import pytest

from arx_engine import Journal
from arx_tui.browser.inbox import key_of
from tests.bench.terminal import Terminal
from tests.browser.driving import browsing, in_event_loop
from tests.browser.test_editor import script
from tests.browser.test_writing import find, newest
from tests.check.repositories import write
from tests.support import BIN, commit, git, stored_bytes


def under_cursor(user):
    return user.app.screen.entries.selected


async def go_to(user, words):
    await user.press("/", f"={words}", "enter")


def stored(root):
    return sorted(path.name for folder in ("journal", "dismissed") for path in (root / ".arx" / folder).glob("*"))


@pytest.mark.parametrize("size", [(120, 35), (80, 24)])
@in_event_loop
async def test_the_first_minute_takes_fourteen_keys(newcomer, size):
    async with browsing(newcomer.root, size) as user:
        found = "Found 4 decision records in docs/adr, 10 rulings in 2 files, 2 changes of dependency, 1 revert."
        assert found in " ".join(user.sees.split())
        assert ("Run background jobs from cron" in user.sees, newcomer.exists) == (True, False)
        await user.press(*"A" * 13, "q")
        assert not user.app.is_running
    entries = [newcomer.get(entry.id) for entry in newcomer.list()]
    assert len({entry.first_id for entry in entries}) >= 15
    assert any(entry.paths for entry in entries)
    write(newcomer.root, {"harbourline/new.py": "import requests\n"})
    assert [one.path for one in newcomer.check().findings if one.severity == "error"] == ["harbourline/new.py"]


@in_event_loop
async def test_suggestions_appear_and_are_answered_while_the_history_is_still_being_read(
    newcomer, monkeypatch, tmp_path
):
    """This git waits at a gate before it lists commits."""
    gate = tmp_path / "gate"
    slow = f'case "$*" in *" log "*|*" rev-list "*) while [ ! -e {gate} ]; do sleep 0.02; done;; esac'
    script(tmp_path / "bin/git", f'{slow}\nexec {shutil.which("git")} "$@"')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    async with browsing(newcomer.root, settle=False) as user:
        try:
            await user.until(lambda: "10 rulings" in user.sees, settle=False)
            assert "Looking…" in user.sees and "weasyprint" not in user.sees
            await user.press("j", "D", settle=False)
            await user.until(lambda: stored(newcomer.root), settle=False)
            here = under_cursor(user).key
        finally:
            gate.touch()
        await user.until(lambda: "weasyprint" in user.sees)
        # What is found later goes below the cursor, however good it is.
        assert (under_cursor(user).key, user.app.screen.entries.cursor) == (here, 2)


@in_event_loop
async def test_no_key_waits_for_a_write(newcomer):
    newcomer.init()
    release = threading.Event()

    def hold_the_lock():
        with newcomer._workspace.folder.writing():
            release.wait(60)

    async with browsing(newcomer.root) as user:
        threading.Thread(target=hold_the_lock).start()
        await user.press("j", "A", "D", "A", "j", settle=False)
        assert (user.app.inbox.count, under_cursor(user).title) == (11, "Never run `terraform apply`")
        assert stored(newcomer.root) == []
        release.set()
        await user.press("q")
    assert len(stored(newcomer.root)) == 3


@in_event_loop
async def test_undo_takes_back_each_answer_in_turn_and_returns_to_it(newcomer):
    async with browsing(newcomer.root) as user:
        keys = []
        for answer in "ADA":
            keys.append(key_of(under_cursor(user)))
            await user.press(answer)
        assert len(stored(newcomer.root)) == 6
        for key in reversed(keys):
            await user.press("U")
            assert key_of(under_cursor(user)) == key
        assert ("Undone: accepted “Import 4" in user.sees, user.app.inbox.count) == (True, 14)
        await user.press("A", "A", "U", "U", "U")
        assert "nothing to undo" in user.sees
    assert stored(newcomer.root) == []


@pytest.mark.parametrize("fixture", ["newcomer", "demo"])
@in_event_loop
async def test_the_key_right_after_an_undo_answers_the_same_item(request, fixture):
    journal = request.getfixturevalue(fixture)
    async with browsing(journal.root) as user:
        await user.press(*"v" * (fixture == "demo"))
        await go_to(user, "Erase passenger" if fixture == "demo" else "weasyprint")
        item, waiting = under_cursor(user), user.app.inbox.keys
        await user.press("A")
        await user.press("U", "D")
        assert waiting - user.app.inbox.keys == {key_of(item)}
    assert journal.get(item.id).dismissed if fixture == "demo" else stored(journal.root) == [item.key]


@in_event_loop
async def test_an_undo_never_reaches_past_a_write_that_stays(newcomer):
    async with browsing(newcomer.root) as user:
        await user.press("j", "A", "A")
        (edited,) = user.app.writes.steps[-1].files
        edited.write_bytes(edited.read_bytes() + b"By hand.\n")
        await user.press("U", "U")
        assert (newcomer.list().total, user.app.inbox.count, len(user.app.writes.steps)) == (2, 12, 2)
        await user.press("A", "p", "=import", "enter", "U")
        assert ("nothing to undo" in user.sees, newcomer.list().total) == (True, 3)


@in_event_loop
async def test_an_entry_in_the_list_takes_one_answer(journal, project):
    journal.add("decision", "A guess", actor="claude")
    async with browsing(project) as user:
        await user.press("A", "D")
        assert ("Dismissed" in user.sees, len(user.app.writes.steps)) == (False, 1)
    assert newest(journal).actor == "human"


@in_event_loop
async def test_marks_are_answered_and_undone_as_one(newcomer):
    async with browsing(newcomer.root) as user:
        await user.press("j", "space", "space", "j", "space")
        assert "A accept 3  D dismiss 3" in user.footer
        await user.press("A")
        assert (newcomer.list().total, "marked" in user.sees) == (3, False)
        await user.press("U")
    assert stored(newcomer.root) == []


@in_event_loop
async def test_a_committed_answer_is_not_undone(newcomer):
    async with browsing(newcomer.root) as user:
        await user.press("j", "A")
        commit(newcomer.root)
        await user.press("U")
        assert "committed" in user.sees
    assert newcomer.list().total == 1


@in_event_loop
async def test_undo_asks_before_it_deletes_typed_text(journal, project):
    async with browsing(project) as user:
        await user.press("a", "=Precious", "ctrl+s", "U")
        assert "deletes what you typed" in user.sees
        await user.press("escape")
        assert journal.list().total == 1
        await user.press("U", "enter")
    assert journal.list().total == 0


@in_event_loop
async def test_an_answer_that_fails_comes_back(newcomer):
    async with browsing(newcomer.root) as user:
        (newcomer.root / ".arx/.lock").mkdir(parents=True)
        await user.press("j", "A")
        assert ("Not answered" in user.sees, user.app.inbox.count, user.app.writes.steps) == (True, 14, [])


def test_an_answer_that_fails_while_quitting_is_named_in_the_terminal(newcomer):
    (newcomer.root / ".arx/.lock").mkdir(parents=True)
    with Terminal([BIN / "arx"], newcomer.root) as terminal:
        terminal.until("Import 4 decision records")
        terminal.send("Dq")
        left_behind = b""
        with suppress(OSError):  # Reading fails once it has gone.
            while select.select([terminal.ours], [], [], 60)[0] and (chunk := os.read(terminal.ours, 1 << 16)):
                left_behind += chunk
    assert "Not answered: “Import 4".encode() in left_behind.rpartition(b"\x1b[?1049l")[2]


@in_event_loop
async def test_each_kind_of_suggestion_is_edited_first(newcomer):
    async with browsing(newcomer.root) as user:
        await user.press("A")
        await go_to(user, "weasyprint")
        await user.press("e", "=Print with WeasyPrint", *["tab"] * 3, "=tickets", "ctrl+s")
        entry = newest(newcomer)
        assert (entry.title, entry.scope, entry.rules) == ("Print with WeasyPrint", "tickets", ("no-import pdfkit",))
        assert entry.evidence and "wkhtmltopdf" in entry.body
        await go_to(user, "Tried and undone")
        await user.press("e", "=The provider throttles us", "ctrl+s")
        (tried,) = newcomer.list(state="reversed")
        assert (tried.title, tried.undone_by.title) == ("Send reminders in parallel", "The provider throttles us")
        await go_to(user, "Give paths")
        await user.press("e", *["tab"] * 5, "end", "=, docs/", "ctrl+s")
        assert newest(newcomer).paths == ("harbourline/booking/references.py", "docs/")
    assert [one.kind for one in newcomer.suggest().suggestions if one.kind != "instruction"] == ["dependency"]


@in_event_loop
async def test_an_edited_suggestion_comes_back_after_a_crash(newcomer):
    async with browsing(newcomer.root) as user:
        await user.press("j", "e", "=Print with WeasyPrint")
    async with browsing(newcomer.root) as user:
        await user.press("ctrl+s")
    entry = newest(newcomer)
    assert (entry.title, entry.rules, bool(entry.evidence)) == ("Print with WeasyPrint", ("no-import pdfkit",), True)


@pytest.mark.parametrize(
    "title",
    ["Pause bookings", "Page only when", "Poll for departures", "All fares stay", "Boats report", "Erase passenger"],
    ids=["doubt", "moved", "gone", "due", "old", "assistant"],
)
@in_event_loop
async def test_what_ends_nothing_is_accepted_with_one_key_and_undone_with_one(demo, title):
    before = stored_bytes(demo.root)
    async with browsing(demo.root) as user:
        await user.press("v")
        await go_to(user, title)
        waiting = int(re.search(r"(\d+) waiting", user.sees)[1])
        assert f"Inbox · {waiting}" in user.sees
        await user.press("A")
        assert (f"{waiting - 1} waiting" in user.sees, newest(demo).title.startswith(title)) == (True, True)
        await user.press("U")
        assert under_cursor(user).title.startswith(title)
    assert stored_bytes(demo.root) == before


@pytest.mark.parametrize(
    ("title", "key", "asked"),
    [
        ("passkey", "A", "Will supersede"),
        ("Pause bookings", "D", "Why it failed"),
        ("App release", "A", "How it was resolved"),
        ("One ticket", "D", "How it was resolved"),
        ("Let passengers choose", "A", "Close the fork"),
    ],
)
@in_event_loop
async def test_what_would_end_something_asks_first(demo, title, key, asked):
    before = stored_bytes(demo.root)
    async with browsing(demo.root) as user:
        await user.press("v")
        await go_to(user, title)
        await user.press(key)
        assert asked in user.sees
        await user.press("escape")
        assert title in getattr(under_cursor(user), "entry", under_cursor(user)).title
    assert stored_bytes(demo.root) == before


@in_event_loop
async def test_dismissing_asks_only_if_a_rule_would_end_and_a_fork_is_kept_as_a_split(original, project):
    original.add("decision", "No moment", forbids="moment", actor="claude")
    async with browsing(project) as user:
        await user.press("v", "D")
        assert not original.forks()
        await go_to(user, "No moment")
        await user.press("D")
        assert "Will stop forbidding moment" in user.sees


@in_event_loop
async def test_an_assistants_entry_shows_those_on_the_same_subject(journal, project):
    journal.add("decision", "Queue orders in Postgres")
    journal.reverse(journal.add("decision", "Queue orders in Redis").id, "It lost jobs")
    journal.add("decision", "Queue orders in Redis streams", actor="claude")
    async with browsing(project) as user:
        await user.press("v")
        assert "On the same subject: Queue orders in Postgres" in user.sees
        assert "Tried and undone: Queue orders in Redis" in user.sees


@in_event_loop
async def test_an_empty_inbox_says_so_and_fills_again(journal, project):
    journal.add("decision", "One")
    git(project, "init", "-q")
    async with browsing(project) as user:
        assert "nothing waiting" in user.sees
        await user.press("v")
        assert "The inbox is empty" in user.sees
        write(project, {"AGENTS.md": "- Never run `npm install`; use `pnpm add`.\n"})
        await user.press("v", "v")
        assert "1 waiting" in user.sees and "no-command npm install" in user.sees


@in_event_loop
async def test_the_repositorys_text_is_literal_in_the_inbox(project):
    git(project, "init", "-q")
    write(
        project, {"AGENTS.md": "- Never use [/bold] or [@click=app.quit]x[/] \x1b[2J in the code, because it breaks.\n"}
    )
    async with browsing(project) as user:
        assert user.sees.count("[@click=app.quit]") >= 2 and user.sees.replace("\n", "").isprintable()
        await user.press("A")
        assert "Accepted “Never use [/bold]" in user.sees


# A tombstone is no row


@in_event_loop
async def test_a_tombstones_reason_shows_on_what_it_undid(journal, project):
    old = journal.add("decision", "Overbook")
    journal.reverse(old.id, "Cars were stranded", body="Two hotel bills.")
    journal.add("tombstone", "The fax is gone")
    async with browsing(project) as user:
        assert (user.main.entries.count, user.at, "No reasons" in user.sees) == (2, "The fax is gone", False)
        for words in ("stranded", "hotel", "overbook"):
            await user.press(*find(words))
            assert (user.main.entries.count, user.at) == (1, "Overbook")
        assert re.search("Reversed .*: Cars were stranded(.*\n)+.*Two hotel bills", user.sees)
        await user.press("shift+tab", "j", "e", "=Cars were left behind", "ctrl+s")
        assert user.at == "Overbook" and "Reversed 15 Jun 2026: Cars were left behind" in user.sees
        await user.press(*find("type:tombstone"))
        assert user.main.entries.count == 2


@in_event_loop
async def test_a_reversal_from_outside_marks_what_it_undid_as_new(journal, project):
    old = journal.add("decision", "Overbook")
    journal.add("decision", "Later")
    async with browsing(project) as user:
        with Journal.open(project) as other:
            other.reverse(old.id, "Cars were stranded")
        await user.until(lambda: list(user.app.watched.unseen) == [old.id])


@in_event_loop
async def test_an_entry_that_has_gone_is_no_longer_new(journal, project):
    journal.add("decision", "First")
    async with browsing(project) as user:
        files = journal.add("decision", "On another branch").effects.files
        await user.until(lambda: "1 new" in user.sees)
        journal.undo(files)
        await user.until(lambda: "1 new" not in user.sees)


@in_event_loop
async def test_an_imported_record_shows_its_number(newcomer):
    newcomer.import_adrs(newcomer.root / "docs/adr")
    async with browsing(newcomer.root) as user:
        assert user.sees.count("ADR-4 Queue background jobs in a table") == 3  # The row, the page and the lineage.


@in_event_loop
async def test_a_message_names_titles_and_not_ids(journal, project):
    journal.supersede(journal.add("decision", "MySQL").id, "Mongo")
    async with browsing(project) as user:
        await user.press("e", "ctrl+s")
        assert "nothing would change in “Mongo”" in user.sees
