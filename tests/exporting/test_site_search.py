"""The site's search box, in a real Chromium."""

import pytest

from arx_engine import Journal
from tests.bench import quality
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
        "CREME": ["Deliver by zebra"],
        "説明": ["Deliver by zebra"],
        made.first[-11:-5]: ["Deliver by zebra"],
        made.first.rpartition("/")[2].removesuffix(".html"): ["Deliver by zebra"],
        '"zebra by"': [],
        '"by zebra"': ["Deliver by zebra"],
        "qqq(\\[": [],
        "hasOwnProperty": [],
    }
    for query, titles in expected.items():
        expect(search(page, query), query).to_have_text(titles)
    expect(search(page, "why don’t we use a quokka?")).to_have_text(["Rent a quokka"])
    expect(page.get_by_role("status")).to_have_text("1 entry")
    expect(search(page, "xylophone")).to_have_count(len(TITLES))
    assert sorted(page.locator(".results h3").all_text_contents()) == sorted(TITLES)


def test_it_ranks_and_needs_not_every_word(visit, made):
    page = visit(made.front)
    expect(search(page, "are zebras quick?")).to_have_text(["Zebras are quick", "Deliver by zebra"])
    expect(search(page, "quokka qqq")).to_have_text(["Rent a quokka"])
    expect(page.get_by_role("status")).to_have_text("1 entry · nothing matches “qqq”")


@pytest.fixture(scope="module")
def records(made, tmp_path_factory):
    project = tmp_path_factory.mktemp("records")
    (project / "adr").mkdir()
    bodies = {
        "Deploy on Fridays": "Nobody ran it on a weekend.",
        "Refunds are manual": "A passenger asks at the desk, as the policy says.",
        "Keep orders in Postgres": "They are stored by getOrderById in src/db.py, and C++ reads them.",
        "Größe of the école": "We stop at 種子の保存期間.",
        **{f"Ferry {number}": "A ferry. " + "Sea and sky.\n\n" * 60 + "An anchor chain." for number in range(60)},
    }
    for number, (title, body) in enumerate(bodies.items(), 1):
        people = "deciders: zedwick\n" if number == 2 else ""
        text = (
            f"---\napplies_to: [main, s{number}]\n{people}---\n# {title}\n\nDate: 2024-03-11\n\n## Decision\n\n{body}\n"
        )
        (project / f"adr/{number:04}-record.md").write_text(text, encoding="utf-8")
    with Journal.open(project) as journal:
        journal.import_adrs(project / "adr")
        journal.site(site := made.site.parent / "#1/records")
    return f"{site.as_uri()}/index.html"


def test_it_knows_word_forms_a_typo_punctuation_and_numbers(visit, records):
    page = visit(records)
    expected = {
        "Deploy on Fridays": ["deployment?", "deploying.", "running.", "week", "ADR 1", "adr-0001"],
        "Refunds are manual": [
            "refnud",
            "passenger's",
            "passengers’ policies.",
            "asking.",
            "pasenger",
            '"passengers ask"',
            "zedwick",
        ],
        "Keep orders in Postgres": ["(postgres)", "storing.", "orderById", "db.py", "c++", "kept", '"c++ reading"'],
        "Größe of the école": ["grosse", "ECOLE", "保存", "stopped."],
    }
    for title, queries in expected.items():
        for query in queries:
            expect(search(page, query), query).to_have_text([title])
            expect(search(page, "qqq")).to_have_count(0)
    expect(search(page, "refnud")).to_have_count(1)
    expect(page.get_by_role("status")).to_have_text("1 entry · searched for “refund” instead of “refnud”")
    expect(page.locator(".results mark")).to_have_text(["Refunds"])
    expect(search(page, "anchors").first).to_contain_text("Ferry")
    expect(page.locator(".results .gist mark").first).to_have_text("anchor")


def test_back_returns_to_the_result_and_then_to_the_place_that_was_being_read(visit, records):
    page = visit(records)
    search(page, "ADR 9").locator("a").click()
    expect(page.locator("h1:visible")).to_contain_text("Ferry 4")
    read = page.url
    page.evaluate("scrollTo(0, 700)")
    page.keyboard.type("/ferry")
    page.get_by_role("link", name="Show more").click()
    result = page.locator(".results h3 a").nth(50)
    title = result.text_content()
    result.click()
    expect(page.locator("h1:visible")).to_contain_text(title)
    page.go_back()
    expect(page.locator(".results :focus")).to_have_text(title)
    expect(result).to_be_in_viewport()
    page.go_back()
    expect(page).to_have_url(read)
    expect(page.locator("h1:visible")).to_contain_text("Ferry 4")
    assert scrolled_to(page, 700)
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("ferry")
    page.go_back()
    assert scrolled_to(page, 700)
    page.keyboard.type("/sea")
    page.keyboard.press("Escape")
    assert (page.url, scrolled_to(page, 700)) == (read, True)
    page.evaluate("history.back()")
    expect(page.get_by_role("searchbox")).to_have_value("ADR 9")


def scrolled_to(page, place):
    """The page's own policy forbids `wait_for_function`."""
    for _ in range(100):
        if page.evaluate("scrollY") == place:
            return True
        page.wait_for_timeout(50)
    return False


def test_one_control_clears_the_filters_and_any_scope_of_a_record_finds_it(visit, records):
    page = visit(records.replace("index.html", "search.html"))
    clear = page.get_by_role("button", name="Clear filters")
    expect(page.get_by_role("status")).to_have_text("64 entries")
    expect(clear).to_be_hidden()
    page.get_by_label("Filter by scope").select_option("s2")
    page.get_by_label("Filter by year").select_option("2024")
    expect(page.locator(".results h3")).to_have_text(["Refunds are manual"])
    clear.click()
    expect(page.get_by_role("status")).to_have_text("64 entries")
    expect(page).to_have_url(records.replace("index.html", "search.html"))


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


def test_on_public_records_it_finds_what_the_command_finds(browser, public_data, tmp_path):
    journals = quality.adr_journals(public_data, tmp_path, ("MITLibraries+mario", "adr+madr", "thomvaill+log4brains"))
    questions = quality.shared_questions(public_data) + quality.own("questions")
    on_the_site = quality.on_the_site(browser, journals, questions, tmp_path / "sites")
    assert on_the_site >= 0.9 * quality.in_top_three(journals, questions)
