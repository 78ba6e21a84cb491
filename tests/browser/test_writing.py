"""Each flow that writes, checked against the files."""

import pytest
from textual import events

from tests.browser.driving import browsing, in_event_loop
from tests.support import stored_bytes


def newest(journal):
    return journal.get(journal.list()[0].id)


def find(words):
    return "/", f"={words}", "enter"


@in_event_loop
async def test_the_first_entry_of_a_project(journal, project):
    async with browsing(project) as user:
        assert "has no journal yet" in user.sees
        await user.press("s", "j", "d", "/", "enter", "z", "escape", "a", "ctrl+s")
        assert ("the title is blank" in user.sees, journal.exists) == (True, False)
        await user.press("=Quit jobs at dusk", "enter", "=One", "enter", "=Two", "tab", "r", "tab", "=ops", "tab")
        await user.press("tab", "=jobs/, *.cron", "ctrl+s")
        assert user.at == "Quit jobs at dusk"
    entry = newest(journal)
    assert (entry.type, entry.body, entry.scope, entry.paths) == ("risk", "One\nTwo", "ops", ("jobs/", "*.cron"))


@in_event_loop
async def test_superseding_an_archived_entry_in_one_burst_of_keys(original, project):
    before = stored_bytes(project)
    async with browsing(project, (80, 24)) as user:
        await user.press(*find("laptop"), "s", "=Backups go to the town hall", "ctrl+s")
        assert (user.at, user.app.watched.unseen) == ("Backups go to the town hall", {})
    entry = newest(original)
    assert (entry.type, entry.scope, entry.body, entry.supersedes) == ("risk", "ops", "", ("risk-2026-01-14-f5208a",))
    assert before.items() <= stored_bytes(project).items()


@in_event_loop
async def test_reversing_reinstating_and_resolving(original, project):
    async with browsing(project) as user:
        await user.press(*find("heirloom"), "r", "=Unreadable on labels", "tab", "=Thermal printer.", "ctrl+s")
        tombstone = newest(original)
        assert (tombstone.reverses, tombstone.body) == (("decision-2026-03-25-0541c9",), "Thermal printer.")
        await user.press("i", "ctrl+s")
        entry = newest(original)
        assert (entry.type, entry.supersedes, entry.title) == (
            "decision",
            (tombstone.id,),
            original.get("0541c9").title,
        )
        await user.press(*find("driver"), "x", "=New driver", "ctrl+s")
    assert (newest(original).type, original.get("c776d8").state) == ("clarification", "superseded")


@in_event_loop
async def test_an_inactive_entry_offers_the_current_one(original, project):
    async with browsing(project) as user:
        await user.press("G", "s")
        assert "Supersede ● Use managed PostgreSQL 16" in user.sees
        await user.press("enter", "=PostgreSQL 17", "ctrl+s")
    assert newest(original).supersedes == ("decision-2026-03-12-bf2b60",)


@in_event_loop
async def test_marked_entries_are_superseded_by_one(original, project):
    async with browsing(project) as user:
        await user.press(*find("type:defer"), "space", "space", "s", "=Both dropped", "ctrl+s")
        assert "marked" not in user.sees
    assert [id[-6:] for id in newest(original).supersedes] == ["724732", "73a282"]


@in_event_loop
async def test_typed_text_survives_escape_quit_and_a_failed_save(original, project):
    async with browsing(project) as user:
        await user.press("s", "escape")
        assert user.app.screen is user.main
        await user.press("a", "=Precious", "escape", "escape", "escape", "enter", "ctrl+q")
        assert "has not been saved" in user.sees
        (project / ".arx/.lock").mkdir()
        await user.press("enter", "ctrl+s")
        assert "Not saved: cannot lock" in user.sees
        (project / ".arx/.lock").rmdir()
        await user.press("ctrl+s")
        assert user.at == "Precious"


@in_event_loop
async def test_a_target_superseded_meanwhile_is_said_and_the_text_kept(journal, project, clock):
    old = journal.add("decision", "Old")
    async with browsing(project, clock=clock) as user:
        await user.press("s", "=Mine", "tab", "=My reasons")
        theirs = journal.supersede(old.id, "Theirs")
        await user.press("ctrl+s")
        assert "was superseded" in user.sees
        await user.press("escape")
        assert ("My reasons" in user.sees, journal.list().total) == (True, 2)
        await user.press("ctrl+s", "2")
    assert (newest(journal).supersedes, newest(journal).body) == ((theirs.id,), "My reasons")


@in_event_loop
async def test_similar_entries_scope_completion_and_the_editor(original, project, monkeypatch):
    monkeypatch.setenv("VISUAL", "false")
    async with browsing(project, (80, 24)) as user:
        await user.press("a", "=Self-hosted PostgreSQL 16 is managed")
        assert "Similar  ● Use managed PostgreSQL 16" in user.sees
        await user.press("tab", "=Begun", "ctrl+e")
        assert "failed or did not start" in user.sees
        monkeypatch.setenv("VISUAL", "sh -c 'echo Finished >> \"$0\"'")
        await user.press("ctrl+e", "=More", "tab", "tab", "=STO", "tab", "ctrl+s")
    assert (newest(original).body, newest(original).scope) == ("Begun\nFinished\nMore", "storage")


@in_event_loop
async def test_compaction_shows_its_plan_first(original, project):
    async with browsing(project) as user:
        await user.command("compact")
        assert ("4 entries would move" in user.sees, original.get("06b3c2").archived) == (True, False)
        await user.press("=100")
        assert "2 entries would move" in user.sees
        await user.press("enter")
    assert (original.get("06b3c2").archived, original.get("930c72").archived) == (True, False)


@pytest.mark.parametrize(
    ("keys", "titles"),
    [(["2"], ["Rewrite"]), (["3", "=Merged"], ["Merged"]), (["4"], ["Use", "Rewrite"])],
    ids=["choose", "merge", "split"],
)
@in_event_loop
async def test_closing_a_fork_in_the_inbox(original, project, keys, titles):
    async with browsing(project) as user:
        await user.press("v", "A", *keys)
        assert original.forks()
        await user.press("ctrl+s")
        assert ("Forks" in user.sees, "Open blockers" in user.sees) == (False, True)
    assert not original.forks()
    assert [entry.title.split()[0] for entry in original.get("06b3c2").current] == titles


@in_event_loop
async def test_clearing_the_inbox_item_by_item(journal, project, clock):
    risk = journal.add("risk", "One disk", body="Cheap")
    clock.advance(days=40)
    journal.add("blocker", "No key")
    guess = journal.add("decision", "A guess", actor="system")
    (project / ".arx/archive.jsonl").write_bytes(b'{"torn')
    async with browsing(project, clock=clock) as user:
        assert "1 problem" in user.sees
        await user.press("v", "A", "=Key came", "ctrl+s", "A", "r", "=Wrong", "ctrl+s")
        assert "archive.jsonl, line 1" in user.sees
        await user.press("D")
        assert "leaves the inbox when it is fixed" in user.sees
        await user.press("A")
        assert "The inbox is empty" in user.sees
        await user.press("escape")
        assert "problem" not in user.sees.splitlines()[0]
    assert [entry.title for entry in journal.list(state="active")] == ["Wrong", "One disk", "Key came"]
    assert (journal.get(journal.get(risk.id).current[0].id).body, journal.get(guess.id).state) == ("Cheap", "reversed")


@in_event_loop
async def test_the_checkpoint_and_resuming_from_a_stale_one(original, project, clock):
    async with browsing(project, clock=clock) as user:
        await user.press("p", "=import", "tab", "p", "enter")
        assert (original.checkpoint().status, "task: import (paused)" in user.sees) == ("paused", True)
        clock.advance(days=4)
        await user.until(lambda: "stale" in user.sees)
        await user.press("R")
        assert ("The checkpoint is stale" in user.sees, "Resume Context" in user.sees) == (True, False)
        await user.press("enter", "y", "w", "escape", "p", "ctrl+r", "enter")
        assert "confirm with the user" in user.app.clipboard
    assert (original.checkpoint(), (project / ".arx/resume-prompt.md").exists()) == (None, True)


@in_event_loop
async def test_a_paste_of_several_lines_and_a_target_that_has_gone_lose_nothing(journal, project):
    old = journal.add("decision", "Old")
    async with browsing(project) as user:
        await user.press("s")
        user.app.post_message(events.Paste("Pasted\r\rsecond\rthird"))
        await user.idle()
        (project / f".arx/journal/{old.id}.md").unlink()
        await user.press("ctrl+s", "2")
    assert (newest(journal).title, newest(journal).body, newest(journal).supersedes) == ("Pasted", "second\nthird", ())


@in_event_loop
async def test_the_sides_of_a_fork_can_be_read_before_choosing(original, project):
    async with browsing(project, (80, 24)) as user:
        await user.press("v")
        await user.press("shift+tab", "G")
        assert "kiosk branch" in user.sees
        await user.press("escape", "A")
        assert "kiosk branch" not in user.sees
        await user.press("j")
        assert "kiosk branch" in user.sees
