"""The site in a real Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from arx_engine import Journal
from tests.exporting.sites import chromium, chromium_path
from tests.hostile import TITLES
from tests.support import SAMPLE, Clock, copy_journal

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
pytestmark = pytest.mark.skipif(not chromium_path(), reason="no Chromium on the PATH or in ARX_TEST_BROWSER")

DRAWING = """<?xml version="1.0"?><!-- a drawing -->
<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40" viewBox="0 0 120 40">
<rect width="120" height="40"/><script>document.documentElement.id = "ran"</script></svg>"""
WIDE = f"|{' column |' * 20}\n|{'-|' * 20}\n\n```\n{'x' * 300}\n```\n\n{'y' * 300} ![Drawing](drawing.svg)"

# The worst contrast of any visible text with what is behind it, by WCAG's formula.
CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (one) => [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((one) => {
    const behind = [];
    for (let at = one; at; at = at.parentElement) behind.unshift(getComputedStyle(at).backgroundColor);
    const style = getComputedStyle(one);
    const ratio = light(["white", ...behind]) / light([one instanceof SVGElement ? style.fill : style.color]);
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    project = copy_journal(SAMPLE, tmp_path_factory.mktemp("project"))
    (project / "drawing.svg").write_text(DRAWING, encoding="utf-8")
    host = tmp_path_factory.mktemp("host")
    site = host / "any path/#1"
    with Journal.open(project, clock=Clock()) as journal:
        ground = journal.add("assumption", "Zebras are quick", scope="zoo")
        old = journal.add("decision", "Deliver by zeppelin", scope="zoo")
        first = journal.supersede(old.id, "Deliver by zbra", body="Café crème, 日本語の説明.", rests_on=[ground.id])
        new = journal.revise(first.id, "Deliver by zebra")
        wide = journal.add("decision", "W" * 200, scope="s" * 200, body=WIDE, rests_on=[ground.id])
        journal.reverse(journal.add("decision", "Rent a quokka").id, "It bit someone")
        for title in TITLES:
            journal.add("risk", title, scope=title, body=f"xylophone {title}")
        journal.site(site)
    entries = {"ground": ground, "old": old, "first": first, "new": new, "wide": wide}
    addresses = {name: f"{site.as_uri()}/entries/{entry.id}.html" for name, entry in entries.items()}
    pages = {name: f"{site.as_uri()}/lists/{name}.html" for name in ("timeline", "review")}
    return SimpleNamespace(host=host, site=site, front=f"{site.as_uri()}/index.html", **addresses, **pages)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address, and fails the test on any error or any request beyond the site."""
    contexts, troubles = [], []

    def visit(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("dialog", lambda dialog: troubles.append(dialog.dismiss()))
        page.on("request", lambda request: "/any%20path/%231/" in request.url or troubles.append(request.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    return page.locator(".results h3")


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


def test_all_but_search_works_without_javascript(visit, made):
    page = visit(made.first, java_script_enabled=False)
    expect(page).to_have_url(made.new)
    page.locator("svg a", has_text="zeppelin").click()
    expect(page.locator(".banner a")).to_have_text("Deliver by zebra")
    page.get_by_role("link", name="Timeline").click()
    page.get_by_role("link", name="September 2025").click()
    expect(page.get_by_role("heading", name="September 2025")).to_be_in_viewport()
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("main")).to_contain_text("Search needs JavaScript")


def test_under_any_path_of_a_host(visit, made):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=made.host)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            page = visit(f"http://127.0.0.1:{server.server_port}/any%20path/%231/")
            search(page, "wwwww").locator("a").click()
            expect(page.locator(".body img")).to_have_js_property("naturalWidth", 120)
            page.wait_for_load_state("networkidle")  # A request that the server's end cuts off would be an error.
        finally:
            server.shutdown()


def test_a_drawing_that_is_opened_by_itself_runs_no_script(visit, made):
    page = visit(made.wide)
    page.locator(".body img").click()
    page.wait_for_url("**/*.svg")
    assert page.evaluate("[document.documentElement.id, document.querySelector('script')]") == ["", None]


def test_nothing_is_wider_than_a_phone_or_than_its_card(visit, made):
    page = visit(made.front, viewport={"width": 320, "height": 600})
    overflowing = """[...document.querySelectorAll(".card")].filter(
        (card) => card.getBBox().width > card.querySelector("rect").getBBox().width + 1).length"""
    for address in (made.front, made.timeline, made.review, made.wide, made.ground, made.old, f"{made.front}?q=w"):
        page.goto(address)
        expect(page.get_by_text("Loading…").and_(page.locator(":visible"))).to_have_count(0)
        assert page.evaluate(f"[document.documentElement.scrollWidth, {overflowing}]") == [320, 0], address


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(visit, made, scheme):
    page = visit(made.front, color_scheme=scheme)
    is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 100")
    assert is_dark == (scheme == "dark")
    for address in (made.front, made.timeline, made.old, made.wide):
        page.goto(address)
        assert page.evaluate(CONTRAST) >= 4.5, address
    expect(search(page, "zeppelin")).to_have_count(1)
    assert page.evaluate(CONTRAST) >= 4.5


def test_print_is_dark_on_white_and_cuts_off_nothing(visit, made):
    page = visit(made.wide, color_scheme="dark", viewport={"width": 700, "height": 900})
    page.emulate_media(media="print")
    expect(page.get_by_role("searchbox")).to_be_hidden()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert page.evaluate(CONTRAST) >= 4.5
    assert page.evaluate("[...document.querySelectorAll('html, pre, table')].every((e) => e.scrollWidth <= 700)")
