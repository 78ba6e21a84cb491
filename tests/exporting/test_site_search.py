"""The site's search box, in a real Chromium."""

import pytest

from tests.exporting.sites import chromium_path, search
from tests.hostile import TITLES

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
pytestmark = pytest.mark.skipif(not chromium_path(), reason="no Chromium on the PATH or in ARX_TEST_BROWSER")


def test_search_as_you_type_leads_from_what_was_overturned_to_what_holds(visit, made):
    page = visit(made.front)
    page.get_by_role("searchbox").press_sequentially("zeppel")
    expect(page.locator(".results h3")).to_have_text(["Deliver by zebra"])
    expect(page.locator(".results .note")).to_have_text("Replaces: Deliver by zeppelin")
    page.locator(".results h3 a").click()
    expect(page).to_have_url(made.new)
    page.go_back()
    expect(page.locator(".results h3")).to_have_text(["Deliver by zebra"])
    expect(search(page, "quokka")).to_have_text(["Rent a quokka"])
    expect(page.locator(".results .row")).to_contain_text("Undone because: It bit someone")


def test_what_a_search_finds(visit, made):
    page = visit(made.timeline)
    expected = {
        "CAFE creme": ["Deliver by zebra"],
        "説明": ["Deliver by zebra"],
        "zbra": [],
        "why are zebras quick?": ["Zebras are quick"],
        made.first[-11:-5]: ["Deliver by zebra"],
        '"zebra by"': [],
        '"by zebra"': ["Deliver by zebra"],
        "qqq(\\[": [],
    }
    for query, titles in expected.items():
        expect(search(page, query), query).to_have_text(titles)
    expect(search(page, "why don’t we use a quokka?")).to_have_text(["Rent a quokka"])
    expect(page.get_by_role("status")).to_have_text("1 entry")
    expect(search(page, "quokka qqq")).to_have_text(["Rent a quokka"])
    expect(page.get_by_role("status")).to_contain_text("No entry has all these words")
    expect(search(page, "xylophone")).to_have_count(len(TITLES))
    assert sorted(page.locator(".results h3").all_text_contents()) == sorted(TITLES)


def test_filters_narrow_a_search_and_stay_in_its_address(visit, made):
    page = visit(f"{made.site.as_uri()}/search.html")
    page.get_by_label("Filter by scope").select_option("zoo")
    expect(page.locator(".results h3")).to_have_count(3)
    search(page, "deliver")
    page.get_by_label("Filter by state").select_option("Superseded")
    page.reload()
    expect(page.locator(".results h3")).to_have_text(["Deliver by zeppelin"])
    expect(page.locator(".results .note")).to_have_text("What holds now: Deliver by zebra")


def test_by_keyboard(visit, made):
    page = visit(made.old)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("main :focus")).to_have_text("zoo")
    page.keyboard.type("/quokka")
    expect(page.locator(".results h3")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("h1:visible")).to_have_text("Deliver by zeppelin")
    page.keyboard.type("zebras quick")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(made.ground)
    page.locator("svg a").first.press("Enter")
    expect(page).to_have_url(made.new)
