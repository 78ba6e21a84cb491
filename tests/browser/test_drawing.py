"""A body that would take long to draw is shown as it was typed, and a difference stays true at any size."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arx_tui.browser.screens.difference import changes
from tests.browser.driving import browsing, in_event_loop

COSTLY = {
    "ragged tables": ("|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "|x\n" * 250 + "\n") * 10,
    "a long table": "|a|a|a|\n|-|-|-|\n" + "|x|y|z|\n" * 4000,
    "one address many times": "|a|a|\n\n[a]: http://x/" + "y" * 1000 + "\n\n" + "[a] " * 900,
}


@pytest.mark.parametrize("name", COSTLY)
@in_event_loop
async def test_a_costly_body_is_plain_text(journal, project, name):
    journal.add("decision", "Costly", body=COSTLY[name])
    async with browsing(project) as user:
        assert "|a|a|" in user.sees


@in_event_loop
async def test_a_heap_of_combining_marks_is_not_drawn(journal, project):
    journal.add("decision", "Heaped", body="a" + "\u0301" * 100_000 + "b, but cafe\u0301\n\nOne cafe\u0301")
    async with browsing(project) as user:
        await user.press("e")
        assert ("ab, but" in user.sees, "One cafe\u0301" in user.sees) == (True, True)


@in_event_loop
async def test_an_address_is_shown_once_and_an_empty_table_head_not_at_all(journal, project):
    journal.add("decision", "Links", body="| | |\n|-|-|\n|a|b|\n\nAt https://a.test/x, or [here](https://b.test).")
    async with browsing(project) as user:
        lines = [" ".join(line.plain.split()) for line in user.main.detail.page.lines[2:]]
        assert list(filter(None, lines)) == ["a b", "At https://a.test/x, or here (https://b.test)."]


@in_event_loop
async def test_a_change_at_the_end_of_a_long_text_is_seen_at_once(journal, project):
    body = "".join(f"line {number}\n" for number in range(100))
    journal.revise(journal.add("decision", "Long", body=body).id, body=f"{body}The last word")
    async with browsing(project, (80, 24)) as user:
        await user.press("d")
        assert ("96 lines unchanged" in user.sees, "The last word" in user.sees) == (True, True)


def test_a_chance_word_between_two_changes_joins_them():
    found = changes("We keep it since cats and dogs agree", "We keep it since tea and cake agree")
    assert [change for change in found if change[0] != "kept"] == [
        ("removed", " cats and dogs"),
        ("added", " tea and cake"),
    ]


def sides(old, new):
    found = list(changes(old, new))
    return ["".join(text for fate, text in found if fate != other).split() for other in ("added", "removed")]


@given(*[st.lists(st.sampled_from(["a", "b", "cd", "e\n", "f\n\n"])).map(" ".join)] * 2)
def test_a_difference_holds_both_texts(old, new):
    assert ["".join(side) for side in sides(old, new)] == ["".join(text.split()) for text in (old, new)]


def test_one_word_changed_in_a_very_long_text_is_found():
    old = "".join(f"line {number}\n" for number in range(20_000))
    found = changes(old, old.replace("line 9999\n", "row 9999\n"))
    assert [change for change in found if change[0] != "kept"] == [("removed", "line"), ("added", "row")]
