"""The browser with the real model: it embeds in the background, and says what it found by meaning."""

import pytest

from tests.browser.driving import browsing, in_event_loop
from tests.search.bodies import long_body

pytestmark = pytest.mark.usefixtures("meaning_on")


@in_event_loop
async def test_a_hit_by_meaning_is_marked_and_the_form_names_what_was_tried(journal, project):
    journal.add("decision", "Hash passwords with argon2", body="It resists cracking on graphics cards.")
    journal.reverse(journal.add("decision", "Push updates over WebSockets").id, "Proxies drop them")
    async with browsing(project) as user:
        await user.press("/", "=how are login credentials protected")
        await user.until(lambda: "≈ Hash passwords" in user.sees)
        assert ("Found by meaning" in user.sees, "'login'" in user.sees.splitlines()[1]) == (True, True)
        await user.press("escape", "a", "=Stream live changes through a socket")
        await user.until(lambda: "Tried    ✕ Push updates over WebSockets" in user.sees)


@in_event_loop
async def test_the_page_scrolls_to_the_passage_that_matched(journal, project):
    old = journal.add("decision", "How the bakery is run", body=long_body("\n\n"))
    journal.reverse(old.id, "Sold")
    journal.embed()
    async with browsing(project) as user:
        await user.press("/", "=who looks after the cat")
        await user.until(lambda: "▎The apprentice feeds our kitten" in user.sees)
        assert f"{old.id} · reversed" in user.sees
        await user.press("escape", "/", "=bakery")
        await user.until(lambda: "On day 0" in user.sees)
        assert "kitten" not in user.sees


@in_event_loop
async def test_the_heading_of_a_scrolled_page_words_its_standing_as_the_rest_does(journal, project):
    blocker = journal.add("blocker", "The bakery is shut", body=long_body("\n\n"))
    journal.resolve(blocker.id, "Reopened")
    async with browsing(project) as user:
        await user.press("/", "=kitten type:blocker")
        await user.until(lambda: f"{blocker.id} · resolved" in user.sees)
