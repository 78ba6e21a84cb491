"""Revisions, proposals, grounds, rules and provenance: seen and done without typing an id."""

import re
import subprocess
import time
from datetime import timedelta

import pytest

from arx_tui.browser.widgets.details import branches
from tests.browser.driving import browsing, in_event_loop
from tests.browser.test_editor import script
from tests.browser.test_writing import find, newest
from tests.check.repositories import write
from tests.engine.test_secrets import TOKEN
from tests.support import SAMPLE_NOW, Clock, commit, git, stored_bytes, write_entry


def row(user, title):
    return next(line for line in user.sees.splitlines()[2:] if title in line[:70])[:70]


def click_on(user, text):
    y, line = next((y, line) for y, line in enumerate(user.sees.splitlines()) if text in line[70:])
    return user.pilot.click(offset=(line.index(text, 70), y))


@in_event_loop
async def test_a_revision_keeps_one_row_its_date_and_all_that_was_not_touched(journal, project, clock):
    ground = journal.add("assumption", "One site")
    first = journal.add("decision", "Use teh queue", body="Tabs\there.", rests_on=ground.id, forbids=["a, b", "c"])
    clock.advance(days=40)
    journal.add("risk", "A later one")
    async with browsing(project, clock=clock) as user:
        await user.press("j", "e", "=Use the queue", "ctrl+s")
        assert (user.at, user.main.entries.cursor, user.main.entries.count) == ("Use the queue", 1, 3)
        assert f"{first.date:%b %d}" in row(user, "Use the queue")
        assert ("changed title" in user.sees, "Lineage" in user.sees) == (True, False)
        entry = newest(journal)
        assert (entry.revises, entry.body, entry.rests_on) == ((first.id,), first.body, (ground.id,))
        await user.press("e", "shift+tab", "backspace", *["shift+tab"] * 2, "up", "enter", "backspace", "=d")
        await user.press("enter", "ctrl+s", "d")
        assert "1 of 2" in user.sees
        await user.press("tab")
        assert "Use teh the queue" in user.sees
        await user.press("escape", "e", "ctrl+s")
        assert "nothing would change" in user.sees
    assert (newest(journal).rests_on, newest(journal).forbids) == ((), ("a, b", "d"))


@in_event_loop
async def test_rules_are_typed_in_the_form_and_moved_files_wait_in_the_inbox(journal, project):
    write(project, {"web/a.py": "import six\n"})
    git(project, "init", "-q")
    async with browsing(project) as user:
        await user.press("a", "=No six", *["tab"] * 4, "=3m", "tab", "={web,app}/", "tab", "=six", "enter")
        await user.press("=no-pattern a{2,3}b", "enter")
        await user.press("tab", "n", "ctrl+s")
        assert "1 place breaks these rules today" in user.sees
    entry = newest(journal)
    assert (entry.paths, entry.rules) == (("{web,app}/",), ("no-import six", "no-pattern a{2,3}b"))
    assert (entry.severity, entry.review_by) == ("note", "2026-09-15")
    write(project, {"web/a.py": f"import six  # arx-allow {entry.id[-6:]}: for now\n"})
    commit(project)
    git(project, "mv", "web", "site")
    async with browsing(project, clock=Clock(SAMPLE_NOW + timedelta(days=1))) as user:
        await user.press("v")
        assert "moved from web/ to site/" in user.sees and "site/a.py:1: for now" in user.sees
        await user.press("A")
    assert newest(journal).paths == ("site/", "app/")


@in_event_loop
async def test_revising_what_was_revised_meanwhile_keeps_both_changes(journal, project, clock):
    old = journal.add("decision", "Old")
    async with browsing(project, clock=clock) as user:
        await user.press("e", "=Mine")
        journal.revise(old.id, body="Their reasons")
        await user.press("ctrl+s", "2")
    assert (newest(journal).title, newest(journal).body) == ("Mine", "Their reasons")


@in_event_loop
async def test_grounds_are_picked_by_searching_and_paths_are_completed(journal, project):
    ground, amended = journal.add("assumption", "Traffic is low"), journal.add("decision", "Cache nothing")
    (project / "source").mkdir()
    (project / "source/cache.py").touch()
    async with browsing(project, (80, 24)) as user:
        await user.press("a", "=Cache prices", "ctrl+l", "=traffic", "enter", "shift+tab", "=nothing", "tab", "enter")
        await user.press(*["shift+tab"] * 2, "=so", "tab")
        assert "cache.py" in user.sees
        await user.press("=c", "tab", "tab", "=lru_cache", "shift+tab", "enter", "ctrl+s")
    entry = newest(journal)
    assert (entry.rests_on, entry.amends) == ((ground.id,), (amended.id,))
    assert (entry.paths, entry.forbids) == (("source/cache.py",), ("lru_cache",))


@pytest.mark.parametrize("key", "rs")
@in_event_loop
async def test_a_ground_falls_and_the_inbox_confirms_what_rested_on_it(journal, project, key):
    ground = journal.add("assumption", "Traffic is low")
    ones = [journal.add("decision", title, rests_on=ground.id) for title in ("One server", "No cache")]
    journal.add("decision", "Nightly restarts", rests_on=ones[0].id)
    async with browsing(project) as user:
        await user.press("G")
        assert re.search(r"supports +● .*\n(.*\n)?.* ╰ ● Nightly restarts", user.sees)
        await user.press(key)
        assert re.search("Will put in doubt ● One server.*\n.*● No cache", user.sees)
        await user.press("=Traffic tripled", "ctrl+s")
        assert "2 entries are now in doubt" in user.sees
        assert ("! in doubt" in row(user, "No cache"), "!" in row(user, "Nightly")) == (True, False)
        user.app.clear_notifications()
        await user.press(*find("nightly"), "escape", "tab", "tab")
        assert re.search("╰ . Traffic is low +fallen", user.sees)
        await user.press("j", "enter")
        assert user.at == "Traffic is low"
        await user.press("escape", "v", "space", "space", "A")
        assert "The inbox is empty" in user.sees
    assert journal.list().total == 7


def test_the_branches_of_a_tree():
    assert branches([0, 1, 2, 2, 1, 2, 0, 1]) == ["", "├ ", "│ ├ ", "│ ╰ ", "╰ ", "  ╰ ", "", "╰ "]


@in_event_loop
async def test_proposing_accepting_and_rejecting(journal, project):
    old = journal.add("decision", "Passwords", scope="auth")
    async with browsing(project) as user:
        await user.press("P", "=Passkeys", "ctrl+s")
        assert (journal.get(old.id).active, newest(journal).challenges) == (True, (old.id,))
        assert ("◇ Passkeys" in user.sees, "Would replace Passwords" in user.sees) == (True, True)
        await user.press("j", "A")
        assert "“Passwords” waits for no answer" in user.sees
        await user.press("P", "=Smoke signals", "ctrl+s", "r", "=Too windy", "ctrl+s", "v", "A")
        assert re.search("Will supersede +● Passwords", user.sees)
        await user.press("enter", "escape", "f", "enter")
        assert (user.query, user.main.entries.count, user.at) == ("is:holding", 1, "Passkeys")
    assert (newest(journal).type, newest(journal).scope, journal.get(old.id).state) == (
        "decision",
        "auth",
        "superseded",
    )


@pytest.mark.parametrize(("keys", "holding"), [((), []), (("shift+tab", "y"), ["MySQL"])])
@in_event_loop
async def test_reversing_offers_to_restore(journal, project, keys, holding):
    journal.supersede(journal.add("decision", "MySQL").id, "Mongo")
    async with browsing(project) as user:
        await user.press("r", "=No joins")
        assert "leave “MySQL” superseded" in user.sees
        await user.press(*keys, "ctrl+s")
    assert [hit.title for hit in journal.search("is:holding")] == holding


@in_event_loop
async def test_marked_entries_are_each_reversed(journal, project):
    ids = [journal.add("decision", f"Try {number}").id for number in range(3)]
    async with browsing(project) as user:
        await user.press("space", "space", "r", "=Cancelled", "ctrl+s")
    assert [journal.get(id).state for id in ids] == ["active", "reversed", "reversed"]
    assert journal.list(type="tombstone").total == 2


@in_event_loop
async def test_choosing_a_side_asks_first_and_keeps_the_reason(original, project):
    before = stored_bytes(project)
    async with browsing(project) as user:
        await user.press("v", "A", "1", "escape")
        assert stored_bytes(project) == before
        await user.press("A", "1", "=The kiosk is cancelled.", "ctrl+s")
    assert (len(original.forks()), newest(original).body.splitlines()[-1]) == (0, "The kiosk is cancelled.")


@in_event_loop
async def test_rules_exceptions_and_assistants_without_colour(journal, project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    rule = journal.add("decision", "Dates by hand", forbids="moment")
    journal.add("override", "Old reports", amends=rule.id, paths="legacy/", actor="claude")
    async with browsing(project) as user:
        await user.press("j")
        assert ("±" in row(user, "Dates by hand"), "✦" in row(user, "Old reports")) == (True, True)
        assert ("forbids “moment”" in user.sees, "except in legacy/: Old reports" in user.sees) == (True, True)


@in_event_loop
async def test_the_author_commit_and_pull_request(journal, project):
    journal.add("decision", "Committed")
    git = ["git", "-C", project, "-c", "user.name=Test Author", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Decide (#12)"]):
        subprocess.run([*git, *arguments], check=True)
    journal.add("decision", "Not yet")
    async with browsing(project) as user:
        await user.press("j")
        assert re.search("by Test Author · commit [0-9a-f]{7} · pull request #12", user.sees)
        await user.press("k")
        assert "Test Author" not in user.sees


@in_event_loop
async def test_imported_records_link_to_each_other_and_their_source_is_edited(journal, project, tmp_path, monkeypatch):
    (project / "adr").mkdir()
    for name, title, body in [
        ("0001-queue", "1. Queue", "Simple."),
        ("0002-retry", "2. Retry", "See [the first](../adr/0001-queue.md#context)."),
    ]:
        text = f"# {title}\n\nDate: 2026-01-0{name[3]}\n\n## Status\n\nAccepted\n\n## Context\n\n{body}\n"
        (project / f"adr/{name}.md").write_text(text, encoding="utf-8")
    journal.import_adrs(project / "adr")
    monkeypatch.setenv("EDITOR", str(script(tmp_path / "ed", 'echo "And cheap." >> "$file"')))
    async with browsing(project) as user:
        assert "See the first." in user.sees
        await click_on(user, "the first")
        await user.idle()
        assert user.at.endswith("Queue")
        await user.press("escape", "o")
        assert user.at.endswith("Retry")
        await user.press("b", "E", "enter")
        assert (user.at.endswith("Queue"), "And cheap." in user.sees, user.main.entries.count) == (True, True, 2)
        await user.press("U")
        assert (journal.list().total, "And cheap." in user.sees) == (2, False)


@pytest.mark.parametrize("source", ["../outside.md", "link.md", ".git/config", "gone.md"])
@in_event_loop
async def test_a_source_that_is_no_file_of_the_project_is_not_opened(project, tmp_path, monkeypatch, source):
    (project / ".git").mkdir()
    for file in (tmp_path / "outside.md", project / ".git/config"):
        file.touch()
    (project / "link.md").symlink_to(tmp_path / "outside.md")
    write_entry(project, "decision-2026-03-01-aaaaaa", source=source)
    monkeypatch.setenv("EDITOR", str(script(tmp_path / "ed", f"touch {tmp_path}/ran")))
    async with browsing(project) as user:
        await user.press("E")
        assert ("is not a file of this" in user.sees, (tmp_path / "ran").exists()) == (True, False)


@in_event_loop
async def test_scopes_have_counts_the_order_can_be_chosen_and_unmatched_words_are_named(journal, project):
    for title, scope in [("Beta", "web/forms"), ("Alpha", "web"), ("Gamma", "ops")]:
        journal.add("decision", title, scope=scope)
    async with browsing(project, (80, 24)) as user:
        await user.press("f")
        assert re.search(r"scope:web +2 .*\n.*scope:web/forms +1 ", user.sees)
        await user.press("=web", "enter", "f", "=oldest", "enter")
        assert (user.query, user.main.entries.count, user.at) == ("scope:web", 2, "Beta")
        await user.press("/", "=alpha kafka")
        assert user.sees.splitlines()[1].count("kafka") == 2


@in_event_loop
async def test_at_80_by_24_titles_come_first_and_enter_reads_at_full_size(journal, project):
    title = "A title that needs every one of the cells that a narrow row has got"
    old = write_entry(project, "decision-2023-03-01-aaaaaa", title="Older")
    write_entry(project, "decision-2026-03-01-bbbbbb", title=title, status="under review", supersedes=old.stem)
    async with browsing(project, (80, 24)) as user:
        assert (title in user.sees.splitlines()[3], user.main.entries.size.height) == (True, 10)
        await user.press("enter")
        assert ("Entries" in user.sees, "2023-03-01  Older" in user.sees) == (False, True)
        await user.press(*find("older"))
        assert "Entries" in user.sees


@pytest.mark.parametrize(
    ("zone", "moment", "day"),
    [("JST-9", "T20:00:00Z", 2), ("PST8", "T02:00:00Z", 28), ("PST8", "T00:00:00.000007Z", 1)],
)
@in_event_loop
async def test_time_travel_uses_the_days_of_the_rows(project, monkeypatch, zone, moment, day):
    monkeypatch.setenv("TZ", zone)
    time.tzset()
    write_entry(project, "risk-2026-03-01-aaaaaa", date=f"2026-03-01{moment}")
    write_entry(project, "risk-2026-01-10-bbbbbb", date="2026-01-10T12:00:00Z")
    shown, before = {2: ("03-02", "03-01"), 28: ("02-28", "02-27"), 1: ("03-01", "02-28")}[day]
    async with browsing(project) as user:
        await user.press("t", "enter")
        assert (user.query, user.main.entries.count) == (f"as-of:2026-{shown}", 2)
        await user.press("t", f"=2026-{before}", "enter")
        assert user.main.entries.count == 1
        await user.press("right")
        assert (user.query, user.main.entries.count) == (f"as-of:2026-{shown}", 2)


@in_event_loop
async def test_the_lineage_has_one_row_for_a_decision_however_it_was_revised(journal, project):
    first = journal.supersede(journal.add("decision", "Old").id, "Typo")
    for _ in range(2):
        journal.revise(first.id, "Mended", allow_stale=True)
    async with browsing(project) as user:
        assert ("Lineage · 2 " in user.sees, user.main.entries.count) == (True, 2)
        await user.press("[")
        assert (user.at, "by Mended" in user.sees) == ("Old", True)
        await user.press("]")
        assert user.at == "Mended"


@in_event_loop
async def test_a_revision_with_new_links_comes_back_after_a_crash(journal, project):
    ground = journal.add("assumption", "Traffic is low")
    old = journal.add("decision", "One server", body="Cheap.")
    async with browsing(project) as user:
        await user.press("e", "=One big server", "ctrl+l", "=traffic", "enter")
    async with browsing(project) as user:
        await user.press("ctrl+s")
    entry = newest(journal)
    assert (entry.title, entry.body, entry.rests_on, entry.revises) == (
        "One big server",
        "Cheap.",
        (ground.id,),
        (old.id,),
    )


@in_event_loop
async def test_reinstating_brings_back_reasons_rules_grounds_and_source(journal, project):
    ground = journal.add("assumption", "Traffic is low")
    old = write_entry(project, "decision-2026-03-01-aaaaaa", source="a.md", forbids="redis", rests_on=ground.id)
    journal.reverse(journal.revise(old.stem, body="Cheap.").id, "Too slow")
    async with browsing(project) as user:
        await user.press("G", "i", "ctrl+s")
    entry = newest(journal)
    assert (entry.body, entry.forbids, entry.rests_on, entry.source) == ("Cheap.", ("redis",), (ground.id,), "a.md")


@in_event_loop
async def test_each_dialog_names_the_rules_that_will_end(journal, project):
    rule = journal.add("decision", "Use Temporal", forbids="moment")
    journal.add("proposal", "Use anything", challenges=rule.id)
    ending = "Will stop forbidding moment · Use Temporal"
    async with browsing(project) as user:
        await user.press("A")
        assert ending in user.sees
        await user.press("escape", "G", "r")
        assert ending in user.sees
        await user.press("escape", "s")
        assert ending in user.sees
        user.pilot.app.screen.query_one("#rule-list").focus()
        await user.press("=forbids moment", "enter")
        assert ending not in user.sees


@in_event_loop
async def test_a_credential_is_saved_only_after_a_question(journal, project):
    journal.add("decision", "First")
    async with browsing(project) as user:
        await user.press("a", f"={TOKEN}", "ctrl+s")
        assert "looks like a GitHub token" in user.sees
        await user.press("enter")
        assert "Not saved" in user.sees and len(journal.list()) == 1
        await user.press("ctrl+s", "2")
    assert newest(journal).extra == {"allow_secret": "true"}
