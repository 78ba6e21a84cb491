"""The browser, the command line, the site, the export and the resume text say the same of the sample journal."""

import re

import pytest

from arx_engine import standing
from tests.browser.driving import browsing, in_event_loop
from tests.exporting.sites import page_of, read, texts
from tests.support import arx


@pytest.fixture
def site(sample, tmp_path):
    return sample.site(tmp_path / "site").directory


def number(pattern, text):
    return int(re.search(pattern, text)[1])


@in_event_loop
async def test_the_counts(sample, site):
    async with browsing(sample.root) as user:
        status_bar = user.sees.splitlines()[0]
    resumed = sample.resume(budget=0)
    in_force = re.split("### Forks.*?(?=###)|### Open proposals.*", resumed, flags=re.DOTALL)
    holding = {
        "browser": number(r"(\d+) hold", status_bar),
        "command line": len(arx(sample.root, "search", "is:holding", "--limit", "0").stdout.splitlines()),
        "site": number(r"(\d+) entries hold", read(site).get_text()),
        "export": number(r"(\d+) hold", sample.export()),
        "resume": "".join(in_force).count("\n- `"),
    }
    assert holding == dict.fromkeys(holding, 39)

    rows = ".row.superseded, .row.reversed"
    ended = {
        "browser": number(r"(\d+) superseded", status_bar) + number(r"(\d+) reversed", status_bar),
        "site": sum(len(read(site, page).select(rows)) for page in site.glob("scopes/*.html")),
        "resume": number(r"(\d+) entries that no longer hold", resumed),
    }
    assert ended == dict.fromkeys(ended, 25)


@in_event_loop
async def test_the_word_for_each_standing(sample, site):
    examples = {standing(entry).word: entry for entry in sample.list() if not entry.hidden}
    assert set(examples) == {
        *("holds", "open", "proposed", "reversal", "rejection"),
        *("superseded", "resolved", "reversed", "rejected"),
    }
    log = sample.export()
    async with browsing(sample.root) as user:
        for word, entry in examples.items():
            assert texts(page_of(site, entry), ".intro .badge")[0] == word.capitalize()
            assert re.search(rf" · {entry.type} · {word} · .*`{entry.id}`", log)
            await user.press("/", f"={entry.id} state:{entry.state} type:{entry.type}", "enter")
            assert user.at == entry.title
            assert f" {word} · {entry.scope if entry.type == 'tombstone' else entry.type}" in user.sees
            await user.press("escape", "escape")
            if not entry.active:
                assert re.search(rf"(?m)^(State|Standing): +{word}$", arx(sample.root, "show", entry.id).stdout)


@in_event_loop
async def test_the_sections_of_the_review(sample, site):
    headings = [section.heading for section, _ in sample.review().sections()]
    assert headings[:4] == ["Forks", "In doubt", "Open proposals", "Open blockers"]
    assert texts(read(site, "lists/review.html"), "main h2") == headings[:4]
    # The command reads the real clock, so its later sections differ.
    assert re.findall(r"(?m)^(\w.*?) \(\d+\) - ", arx(sample.root, "review").stdout)[:4] == headings[:4]
    async with browsing(sample.root) as user:
        await user.press("v")
        assert re.findall(rf"(?m)^\W*({'|'.join(headings)})  ", user.sees) == headings
