"""A site, and a real Chromium to visit it with."""

from types import SimpleNamespace

import pytest

from arx_engine import Journal
from tests.exporting.sites import chromium
from tests.hostile import TITLES
from tests.support import SAMPLE, Clock, copy_journal

DRAWING = """<?xml version="1.0"?><!-- a drawing -->
<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40" viewBox="0 0 120 40">
<rect width="120" height="40"/><script>document.documentElement.id = "ran"</script></svg>"""
WIDE = f"|{' column |' * 20}\n|{'-|' * 20}\n\n```\n{'x' * 300}\n```\n\n{'y' * 300} ![Drawing](drawing.svg)"
WIDE += "\n\n<details><summary>More</summary>Folded away</details>"
ALERTS = "".join(f"> [!{kind}]\n> Mind.\n\n" for kind in ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"))
CODE = "```python\ndef f():  # why\n    return 'a', 1\n```"
LONG = "".join(f"## Part {number}\n\n{'Words. ' * 300}\n\n" for number in range(1, 5))


@pytest.fixture(scope="package")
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
        wide = journal.add(
            "decision", "W" * 200, scope="s" * 200, body=f"{WIDE}\n\n{ALERTS}{CODE}", rests_on=[ground.id]
        )
        draft = journal.add("decision", "Write at lngth", body=LONG)
        long = journal.revise(draft.id, "Write at length")
        journal.reverse(journal.add("decision", "Rent a quokka").id, "It bit someone")
        for title in TITLES:
            journal.add("risk", title, scope=title, body=f"xylophone {title}")
        journal.site(site)
    entries = {"ground": ground, "old": old, "first": first, "new": new, "wide": wide, "draft": draft, "long": long}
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
