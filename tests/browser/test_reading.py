"""Moving, searching, narrowing, following lineage and travelling in time."""

import time

import pytest

from tests.browser.driving import browsing, in_event_loop
from tests.support import stored_bytes, write_archive, write_entry

SQLITE, MANAGED = "Use SQLite for the seed-library catalogue", "Use managed PostgreSQL 16"


@in_event_loop
async def test_moving_by_key_and_by_mouse(original, project):
    titles = [entry.title for entry in original.list() if entry.type != "tombstone" or not entry.reverses]
    async with browsing(project, (140, 20)) as user:
        assert user.at == titles[0]
        for keys, row in [("j down", 2), ("k", 1), ("G", 23), ("up", 22), ("g", 0), ("pagedown", 14), ("pageup", 0)]:
            await user.press(*keys.split())
            assert user.at == titles[row]
        await user.pilot.click("#entries", offset=(20, 4))
        await user.idle()
        assert user.at == titles[3]
        await user.press("q")
        assert not user.app.is_running


@in_event_loop
async def test_search_follows_typing_and_escape_backs_out_a_level_at_a_time(original, project):
    async with browsing(project) as user:
        await user.press("/", "=sqlit")
        assert "Entries · 3 of 24" in user.sees
        await user.press("enter", "j", "enter")
        assert (user.at, user.app.focused.id) == (SQLITE, "entry")
        assert f"What holds now: {MANAGED}" in user.sees
        await user.press("escape")
        assert (user.query, user.app.focused.id) == ("sqlit", "entries")
        await user.press("/", "=htmx", "enter")
        assert user.query == "htmx"
        await user.press("escape")
        assert (user.query, user.at) == ("", "Use htmx for partial page updates")
        await user.press("/", "=zzzz")
        assert "Nothing matches" in user.sees
        await user.press("= type:nope")
        assert "Unknown type 'nope'" in user.sees


@in_event_loop
async def test_a_query_wider_than_the_screen_scrolls_with_its_cursor(original, project):
    async with browsing(project, (40, 24)) as user:
        await user.press("/", f"=seed {'catalogue ' * 8}htmx")
        assert ("seed" in user.sees.splitlines()[1], "htmx" in user.sees.splitlines()[1]) == (False, True)
        await user.press("home")
        assert ("seed" in user.sees.splitlines()[1], "htmx" in user.sees.splitlines()[1]) == (True, False)


@in_event_loop
async def test_walking_the_lineage_and_coming_back(original, project):
    async with browsing(project) as user:
        await user.press("/", "=hosted", "enter", "tab", "tab", "k", "k", "enter")
        assert (user.at, user.query) == (SQLITE, "")
        await user.press("]")
        assert user.at.startswith("Storage: move")
        await user.press("[", ".")
        assert user.at == MANAGED
        await user.press("b", "b", "b", "b")
        assert (user.at, user.query) == (MANAGED, "hosted")
        await user.press("/", "=render", "enter", "G", "]", "2")
        assert user.at == "Rewrite the front end as a single-page app"


@in_event_loop
async def test_ids_in_a_body_are_links(journal, project):
    target = journal.add("risk", "The target")
    journal.add("decision", "The source", body=f"{target.id} and risk-2020-01-01-aaaaaa")
    async with browsing(project) as user:
        await user.press("o")
        assert user.at == "The target"
        await user.press("backspace")
        await user.pilot.click("#entry", offset=(6, 4))
        await user.idle()
        assert user.at == "The target"


@in_event_loop
async def test_the_picker_and_completion_edit_the_one_query(original, project):
    async with browsing(project) as user:
        await user.press("f", "=active", "enter", "f", "=decision", "enter", "f", "=labels", "enter")
        assert user.query == "state:active type:decision scope:frontend/labels"
        await user.press("f", "=labels", "enter")
        assert user.query == "state:active type:decision"
        await user.press("f", "enter", "f", "=decision", "enter")
        assert user.query == "type:decision"
        await user.press("/", "=sc", "tab", "=sto", "tab", "enter")
        assert (user.query, user.main.entries.count) == ("type:decision scope:storage ", 3)


@in_event_loop
async def test_time_travel_steps_through_the_days_with_changes_and_is_read_only(original, project):
    before = stored_bytes(project)
    async with browsing(project) as user:
        await user.press("t", "=13 Jan 2026", "enter")
        assert "AS OF 13 Jan 2026 · read-only" in user.sees
        assert (user.main.entries.count, user.main.entries.selected.state) == (2, "active")
        await user.press("right", "right", "left")
        assert (user.query, user.main.entries.count) == ("as-of:2026-01-14", 3)
        for key in "asrxADUFcpv":
            await user.press(key)
            assert user.app.screen is user.main
        await user.press("escape")
        assert ("AS OF" in user.sees, user.main.entries.count) == (False, 24)
    assert stored_bytes(project) == before


@in_event_loop
async def test_the_difference_is_word_by_word_even_without_colour(journal, project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    old = journal.add("decision", "Hold for 15 minutes", body="Baskets sit idle, so we wait.", scope="a")
    journal.supersede(old.id, "Hold for 10 minutes", body="Baskets sit idle, so we do not wait.", scope="b")
    async with browsing(project) as user:
        await user.press("d")
        for change in ("Hold for [-15-] {+10+} minutes", "so we {+do not+} wait.", "[-a-] {+b+}"):
            assert change in user.sees


@pytest.mark.parametrize(
    "text", ["[/bold] list[int]", "[@click=app.quit]x[/]", "Vec<T> :smile: $x", "\x1b[2J\x9b\u202e!"]
)
@in_event_loop
async def test_journal_text_is_literal_on_every_screen(journal, project, text):
    literal = text.replace("\x1b", "␛").replace("\x9b\u202e", "��")
    old = journal.add("blocker", text, scope=text, body=f"Body {text} &#x202e;", actor="system", paths=[text])
    journal.supersede(old.id, text, body=f"Body {text}"), journal.supersede(old.id, text, allow_stale=True)
    journal.set_checkpoint(text, note=text)
    async with browsing(project) as user:
        await user.press("G")
        assert f"Body {literal}" in user.sees
        for keys in ("g", "d", "s", "r", "x", "A", "p", "R", "v", "f =scope", ": =compact enter 0"):
            await user.press(*keys.split())
            assert literal in user.sees, keys
            assert user.sees.replace("\n", "").isprintable()
            await user.press("escape")


@in_event_loop
async def test_changes_from_outside_appear_as_new_and_move_nothing(sample):
    async with browsing(sample.root, (140, 24)) as user:
        await user.press("/", "=type:decision", "enter", "pagedown", "pagedown", "k")
        here, entries = user.at, user.main.entries
        line = entries.cursor - entries.top
        await user.press("a", "=Half a thought")
        sample.add("decision", "From an assistant")
        path = sample.root / ".arx/journal/decision-2026-06-14-e63cef.md"
        path.write_bytes(path.read_bytes().replace(b"Keep holds", b"Edited holds"))
        await user.until(lambda: len(user.app.watched.unseen) == 2)
        assert "Half a thought" in user.sees
        await user.press("escape", "2")
        assert (user.at, entries.cursor - entries.top, user.query) == (here, line, "type:decision")
        assert "2 new" in user.sees
        await user.press("u")
        first = user.at
        await user.press("u")
        assert {first[:12], user.at[:12]} == {"From an assi", "Edited holds"}
        assert " new" not in user.sees.splitlines()[0]


@in_event_loop
async def test_a_long_list_and_a_long_lineage(journal, project):
    journal.init()
    lines = [{"id": f"e{n}", "type": "risk", "date": "2026-01-01", "title": f"Step {n}"} for n in range(1000)]
    chain = [line | {"supersedes": f"e{n - 1}" if n else None} for n, line in enumerate(lines)]
    write_archive(project, chain)
    async with browsing(project) as user:
        await user.press("G")
        assert (user.at, "What holds now: Step 999" in user.sees) == ("Step 0", True)
        await user.press("shift+tab", "z")
        await user.press("pagedown", "enter")
        assert (user.at, "Lineage · 1,000" in user.sees, "Entries" in user.sees) == ("Step 34", True, False)


@in_event_loop
async def test_a_long_body_is_drawn_to_its_end_and_n_finds_the_match(journal, project):
    journal.add("decision", "Long", body="Filler words.\n\n" * 900 + f"![](data:image/png;base64,{'A' * 9999}) needle")
    async with browsing(project) as user:
        await user.press("/", "=needle", "enter", "n")
        assert ("needle" in user.sees.partition("Entries")[2], "AAAA" in user.sees) == (True, False)


@in_event_loop
async def test_dates_are_in_local_time(project, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    write_entry(project, "risk-2026-03-01-aaaaaa", date="2026-03-01T20:00:00Z")
    write_entry(project, "risk-2024-02-01-bbbbbb")
    async with browsing(project) as user:
        assert ("Mar 02" in user.sees, "2 Mar 2026, 05:00" in user.sees) == (True, True)
        await user.press("j")
        assert ("2024-02│" in user.sees, "1 Feb 2024 " in user.sees) == (True, True)


@in_event_loop
async def test_the_palette_runs_commands_and_the_theme_is_remembered(original, project):
    async with browsing(project) as user:
        await user.press(":")
        await user.press("=light themes")
        await user.until(lambda: "Switch between" in user.sees and "Add an entry" not in user.sees)
        await user.press("enter")
        await user.until(lambda: user.app.theme == "light")
    async with browsing(project) as user:
        assert user.app.theme == "light"


@in_event_loop
async def test_copying(original, project):
    async with browsing(project) as user:
        await user.press("y")
        assert user.app.clipboard == "assumption-2026-04-20-d79911"
        await user.press("Y")
        assert user.app.clipboard == (project / ".arx/journal/assumption-2026-04-20-d79911.md").read_text(
            encoding="utf-8"
        )


@in_event_loop
async def test_technical_text_survives_rendering_and_w_shows_the_rest(journal, project):
    kept = [
        "src/**/*.py and tests/**/*.py",
        "__init__.py",
        "a*b*c",
        r"C:\dir\*.txt \\server",
        "*.sql or *.db",
        "Port: 80",
    ]
    journal.add("decision", "Deep", body="".join(f"{'  ' * n}- l{n}\n" for n in range(12)) + "\nThe end.")
    journal.add("decision", "Paths", body="\n".join(kept) + "\n\n**Bold** and *slanted*.\n\n[ref]: /somewhere")
    async with browsing(project) as user:
        assert [line for line in kept if f"│ {line}  " not in user.sees] == []
        assert "Bold and slanted." in user.sees
        await user.press("w")
        assert "[ref]: /somewhere" in user.sees
        await user.press("w", "j")
        assert "The end." in user.sees


@in_event_loop
async def test_a_filter_applies_as_soon_as_it_is_whole_and_a_bad_date_is_asked_again(original, project):
    async with browsing(project) as user:
        await user.press("/", "=scope:front")
        assert user.main.entries.count == 24
        await user.press("=end")
        assert user.main.entries.count == 5
        await user.press("enter", "t", "=soon", "enter")
        assert "The date 'soon' cannot be read" in user.sees


@in_event_loop
async def test_journal_text_is_literal_among_the_grounds_too(journal, project):
    text = "[/bold]\x1b[2J [@click=app.quit]x[/]"
    ground = journal.add("assumption", text)
    rule = journal.add("decision", text, rests_on=ground.id, forbids=text)
    journal.add("override", text, amends=rule.id, paths=text)
    journal.add("proposal", text, challenges=rule.id)
    async with browsing(project) as user:
        for keys in (
            "A",
            "j j o",
            "e",
            "e ctrl+l",
            "e shift+tab shift+tab shift+tab up enter",
            "P",
            "G r",
            "r =x ctrl+s",
        ):
            await user.press(*keys.split())
            assert "[/bold]␛[2J [@click=app.quit]x[/]" in user.sees, keys
            assert user.sees.replace("\n", "").isprintable()
            await user.press("escape", "escape")


@in_event_loop
async def test_journal_text_is_literal_in_a_notification(journal, project):
    journal.add("decision", "[b]Bold[/i]")
    async with browsing(project) as user:
        await user.press("A")
        assert "“[b]Bold[/i]”" in user.sees
