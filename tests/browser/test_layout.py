"""Titles come first, nothing is said twice, and a small terminal hides nothing that matters."""

import re

import pytest

from arx_tui.demo import throwaway_sample
from tests.browser.driving import browsing, in_event_loop
from tests.support import write_entry

LONG = "A title that needs all of the cells of a row"


@in_event_loop
async def test_only_a_type_that_changes_the_meaning_squeezes_a_title(journal, project):
    for type in ("clarification", "decision", "blocker"):
        journal.add(type, LONG)
    async with browsing(project, (120, 35)) as user:
        blocker, *others = (line[:60] for line in user.sees.splitlines()[3:6])
        assert ("… blocker" in blocker, [LONG in row for row in others]) == (True, [True, True])


@pytest.mark.parametrize("size", [(40, 24), (80, 24), (100, 30), (120, 35)])
@in_event_loop
async def test_an_assumption_never_looks_like_a_decision(journal, project, size):
    journal.add("assumption", LONG * 4)
    journal.supersede(journal.add("assumption", f"Old: {LONG * 4}").id, "Known now", type="decision")
    async with browsing(project, size) as user:
        _, ended, holding = (line[: user.main.entries.outer_size.width] for line in user.sees.splitlines()[3:6])
        assert ("… assumption" in ended, "◐ A title" in holding) == (True, True)


@pytest.mark.parametrize("keys", ["", "j j j", "j j j j j j", "space", "G", "t enter", "v", "v space A", "c", "c f 2"])
@in_event_loop
async def test_the_footer_offers_at_most_eight_keys(demo, keys):
    async with browsing(demo.root, (200, 40)) as user:
        await user.press(*keys.split())
        assert 2 <= len(user.footer.strip().split("  ")) <= 8


@in_event_loop
async def test_the_help_begins_with_a_dozen_keys(sample):
    async with browsing(sample.root, (80, 24)) as user:
        await user.press("?")
        assert len(re.findall(r"(?m)^│ {3}\S.* {3}[A-Z]", user.sees)) == 12
        await user.press("tab", "G")
        assert "In a query" in user.sees


@in_event_loop
async def test_a_proposal_has_one_label_and_is_counted_apart(journal, project):
    journal.add("decision", "Holds")
    for id, status in (("aaaaaa", "proposed"), ("bbbbbb", "draft")):
        write_entry(project, f"proposal-2026-03-01-{id}", type="proposal", title=f"Idea {id[0]}", status=status)
    async with browsing(project) as user:
        assert sorted(re.findall(r"◇ Idea (\w) +(\w+) +Mar", user.sees)) == [("a", "proposal"), ("b", "draft")]
        assert "1 holds · 2 waiting" in user.sees


@in_event_loop
async def test_the_inbox_does_not_repeat_its_headings(sample):
    async with browsing(sample.root, (80, 24)) as user:
        await user.press("v", "space", "space")
        assert ("! in doubt" in user.sees, " blocker " in user.sees, "2 marked" in user.sees) == (False, False, True)
        assert user.sees.splitlines()[-1].count("esc") == 1


@in_event_loop
async def test_a_long_page_has_all_of_a_small_screen_until_tab(journal, project):
    ground = journal.add("assumption", "The ground")
    journal.add("decision", "Long", body="A paragraph.\n\n" * 40, rests_on=ground.id)
    async with browsing(project, (80, 24)) as user:
        await user.press("enter")
        assert (user.main.detail.page.size.height, "grounds 1" in user.sees) == (20, True)
        await user.press("tab")
        assert "rests on  ◐ The ground" in user.sees


@in_event_loop
async def test_a_form_has_room_for_what_it_puts_in_doubt_and_no_message_covers_it(journal, project):
    ground = journal.add("assumption", "The ground", body="A paragraph.\n\n" * 40, forbids="redis")
    for ending in ("daily", "weekly"):
        journal.add("decision", f"Rotate signing keys {ending}")
    journal.reverse(journal.add("decision", "Rotate signing keys hourly").id, "Too often")
    for number in range(6):
        journal.add("decision", f"Built {number}", rests_on=ground.id)
    async with browsing(project, (80, 24)) as user:
        await user.press("G", "d")
        assert "no earlier version" in user.sees
        await user.press("r", "ctrl+s")
        assert (user.sees.count("● Built"), "no earlier version" in user.sees) == (6, False)
        assert ("the reason is blank" in user.sees, "ctrl+s save" in user.sees) == (True, True)
        await user.press("escape", "s", "=Rotate signing keys")
        for part in ("Will stop forbidding redis", "Similar", "and 5 more", "ctrl+s save"):
            assert part in user.sees


@in_event_loop
async def test_the_scrollbar_is_where_the_list_is(sample):
    async with browsing(sample.root) as user:
        await user.press("/", "=6a20d8", "enter", "escape")
        assert user.main.entries.vertical_scrollbar.position == user.main.entries.top > 0


@in_event_loop
async def test_the_demo_has_paths_to_complete():
    with throwaway_sample() as root:
        async with browsing(root, (80, 24)) as user:
            await user.press("a", *["tab"] * 5, "=harbourline/mo", "tab")
            assert "harbourline/money.py" in user.sees
