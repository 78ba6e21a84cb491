"""Reading a site as files, and opening it in Chromium."""

import base64
import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da63f8cfc0f01f0005000201a5f645400000000049454e44ae426082"
)


def read(site, path="index.html"):
    return BeautifulSoup((site / path).read_text("utf-8"), "html.parser")


def page_of(site, entry):
    return read(site, f"entries/{getattr(entry, 'id', entry)}.html")


def texts(soup, selector):
    return [" ".join(found.get_text().split()) for found in soup.select(selector)]


def files(site):
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}


def drawings(site):
    """The SVGs of a site, each taken out of the one that makes it inert."""
    wrapped = (re.search(r"base64,([^\"]*)", path.read_text("utf-8"))[1] for path in site.glob("images/*.svg"))
    return [base64.b64decode(data).decode() for data in wrapped]


def faults(site):
    """Links that lead nowhere, whatever is loaded from outside the site, and whatever could run."""
    pages = {path: read(site, path) for path in site.rglob("*.html")}
    anchors = {path: {tag["id"] for tag in soup.select("[id]")} for path, soup in pages.items()}
    found = []
    for path, soup in pages.items():
        for tag in soup.find_all(True):
            is_our_script = re.fullmatch(r"(\.\./)?assets/[\w-]+\.js", tag.get("src", "")) and not tag.string
            if tag.name in ("iframe", "object", "embed", "style", "base", "script") and not is_our_script:
                found.append((path.name, tag.name))
            found += [(path.name, name) for name in tag.attrs if name.startswith("on") or name == "style"]
            address = tag.get("href") or tag.get("src") or tag.get("action")
            if address is None or (tag.name == "a" and address.lower().startswith(("http://", "https://", "mailto:"))):
                continue
            parts = urlsplit(address)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            if (
                parts.scheme
                or parts.netloc
                or not target.is_relative_to(site)
                or not target.is_file()
                or (parts.fragment and unquote(parts.fragment) not in anchors[target])
            ):
                found.append((path.name, address))
    return found


def chromium_path():
    names = (os.environ.get("ARX_TEST_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    return page.locator(".results h3")
