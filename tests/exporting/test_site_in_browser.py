"""The site in a real Chromium."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.exporting.sites import chromium_path, search

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
pytestmark = pytest.mark.skipif(not chromium_path(), reason="no Chromium on the PATH or in ARX_TEST_BROWSER")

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
            search(page, "drawing column").first.locator("a").click()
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
    folded = "document.querySelector('.body details').getBoundingClientRect().height"
    on_screen = page.evaluate(folded)
    page.emulate_media(media="print")
    assert page.evaluate(folded) > 1.3 * on_screen
    expect(page.get_by_role("searchbox")).to_be_hidden()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert page.evaluate(CONTRAST) >= 4.5
    assert page.evaluate("[...document.querySelectorAll('pre, p')].every((e) => e.scrollWidth <= 700)")
    # The table turns the paper sideways, where 1,030 pixels are within the margins.
    assert page.evaluate("document.querySelector('table').scrollWidth") <= 1030
    assert re.search(rb"/MediaBox \[0 0 79\d[.\d]* 61\d", page.pdf(prefer_css_page_size=True))


def test_a_wide_table_shows_its_last_column(visit, made):
    page = visit(made.wide, viewport={"width": 1920, "height": 1080})
    expect(page.locator("th").last).to_be_in_viewport(ratio=1)
    for width in (1920, 1280, 1000):
        page.set_viewport_size({"width": width, "height": 1080})
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_phone_has_a_list_of_contents(visit, made):
    page = visit(made.long, viewport={"width": 390, "height": 700}, java_script_enabled=False)
    page.locator("summary", has_text="On this page").click()
    page.get_by_role("link", name="Part 3").click()
    expect(page.get_by_role("heading", name="Part 3")).to_be_in_viewport()


def test_an_earlier_address_keeps_its_fragment(visit, made):
    page = visit(f"{made.draft}#part-3")
    expect(page).to_have_url(f"{made.long}#part-3")
    expect(page.get_by_role("heading", name="Part 3")).to_be_in_viewport()
