"""Bodies, links and images in the site, and the folder that it replaces."""

import base64
import random
import shutil

import pytest

from arx_engine import ArxError, Journal
from tests.exporting.sites import PNG, faults, files, page_of, read, texts
from tests.hostile import PIECES, TITLES, hostile_text
from tests.support import write_archive, write_entry

ONE, TWO = "decision-2026-01-01-aaaaaa", "decision-2026-01-02-bbbbbb"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def test_tables_code_and_technical_text(journal, site):
    body = "| a | b |\n|---|--:|\n| Vec<T> | `<b>` |\n\n```sql\na < b\n```\n\n<script>x</script> \x1b\u202e"
    entry = journal.add("decision", "T", body=body)
    journal.site(site)
    page = page_of(site, entry)
    assert texts(page, "td, td[align=right] code, pre") == ["Vec<T>", "<b>", "<b>", "a < b"]
    assert texts(page, ".body > p") == ["<script>x</script> ␛�"]


def test_titles_and_scopes_stay_text(journal, site):
    entries = [journal.add("decision", title, scope=title) for title in TITLES]
    journal.site(site)
    assert [texts(page_of(site, entry), "h1")[0] for entry in entries] == list(TITLES)
    assert sorted(texts(read(site), ".scopes h3")) == sorted(TITLES)
    assert faults(site) == []


@pytest.mark.parametrize("seed", range(2))
def test_nothing_in_a_journal_is_live_or_leads_nowhere(journal, project, site, seed):
    chance = random.Random(seed)
    ids = [f"{number}{hostile_text(chance)[:20]}x" for number in range(80)]
    entries = [
        {key: "x" + hostile_text(chance) for key in ("title", "scope", "actor", "type", "status")}
        | {chance.choice(["supersedes", "reverses", "revises", "rests_on", "amends"]): chance.choice(ids)}
        | {"id": id, "date": "2026-01-01", "content": hostile_text(chance), "paths": [chance.choice(PIECES) + "p"]}
        | ({"source": hostile_text(chance)} if chance.random() < 0.3 else {})
        for id in ids
    ]
    journal.init()
    write_archive(project, entries)
    assert journal.site(site).entries > 40
    assert faults(site) == []


def test_no_id_or_scope_is_a_path(journal, project, site, tmp_path):
    names = ["../../escaped", f"{tmp_path}/absolute", "..", "a\\b", "CON", "con", "x" * 400, "日本", "中国", "a.2", "a"]
    journal.init()
    write_archive(project, [{"id": name, "title": "T", "scope": name, "date": "2026-01-01"} for name in names])
    entries = journal.site(site).entries
    assert entries >= 9 and len({path.name.lower() for path in (site / "entries").iterdir()}) == entries
    assert {path.name for path in tmp_path.iterdir()} == {"project", "site"}
    assert all(name.isascii() and len(name) < 80 and name.count("/") <= 1 for name in files(site))
    assert faults(site) == []


def test_links_between_records_work_and_others_show_their_path(journal, project, site):
    body = (
        "# 1. One\n\n[two](sub/two%20b.md) [part](sub/two%20b.md#Why-Not) [no part](sub/two%20b.md#gone) [own](#more)"
        f" [no own](#gone) [code](../../src/a.py) [gone](three.md) [web](https://example.com) [js](javascript:x) {TWO}"
        " decision-2026-01-03-cccccc\n\n## More"
    )
    write_entry(project, ONE, body, title="One", source="docs/adr/one.md")
    write_entry(project, TWO, "[back](../one.md)\n\n## Why not?", title="Two", source="docs/adr/sub/two b.md")
    latest = journal.revise(TWO, "Two, mended")
    journal.site(site)
    page, two = page_of(site, ONE), f"../entries/{latest.id}.html"
    assert {link.text: link["href"] for link in page.select(".body a")} == {
        "two": two,
        "part": f"{two}#why-not",
        "no part": two,
        "own": "#more",
        "web": "https://example.com",
        "“Two, mended”": two,
    }
    assert texts(page, ".body")[0].startswith(
        "two part no part own no own code (src/a.py) gone (docs/adr/three.md) web js “Two, mended” decision-"
    )
    assert texts(page_of(site, latest), ".body a") == ["back"] and faults(site) == []


def test_images_in_the_project_are_copied(journal, project, site):
    (project / "docs/img").mkdir(parents=True)
    (project / "docs/img/a b.png").write_bytes(PNG)
    embedded = base64.b64encode(PNG).decode()
    body = (
        '![one](img/a%20b.png) <img alt="two" src="/docs/img/a b.png?raw=true"> ![three][3]'
        f" ![web](https://example.com/a.png)\n\n[3]: <data:image/png;base64,{embedded}>"
    )
    write_entry(project, ONE, body, source="docs/a.md")
    report = journal.site(site)
    images = page_of(site, ONE).select("img")
    assert [(image["alt"], (site / "entries" / image["src"]).read_bytes()) for image in images] == [
        (name, PNG) for name in ("one", "two", "three")
    ]
    assert texts(page_of(site, ONE), '.body a[href="https://example.com/a.png"]') == ["[Image: web]"]
    assert (report.images, report.left_out) == (1, {})


def test_nothing_else_is_copied(journal, project, site, tmp_path):
    (project / ".git").mkdir()
    for path in (tmp_path / "outside.png", project / "inside.png", project / ".git/a.png"):
        path.write_bytes(PNG)
    (project / "secret.png").write_text("KEY=1 <svg>", encoding="utf-8")
    (project / "link.png").symlink_to(tmp_path / "outside.png")
    (project / "near.png").symlink_to("inside.png")
    (project / "up").symlink_to(tmp_path)
    (project / "loop").symlink_to("loop")
    addresses = ["../outside.png", "%2e%2e/outside.png", "..%5Coutside.png", f"{tmp_path}/outside.png", "link.png"]
    addresses += ["near.png", "up/outside.png", "loop/a.png", ".git/a.png", "secret.png", ".arx", "a%00.png", "x" * 300]
    addresses += [f"file://{tmp_path}/outside.png", "data:image/png;base64," + "A" * 21]
    entry = journal.add("decision", "T", body=" ".join(f"![i]({address})" for address in addresses))
    report = journal.site(site)
    assert not list((site / "images").iterdir()) and not page_of(site, entry).select("img")
    assert "outside the project" in report.left_out["../outside.png"]
    assert "symbolic link" in report.left_out["up/outside.png"]
    assert "not a PNG" in report.left_out["secret.png"]


def test_it_replaces_its_own_site_and_keeps_what_was_put_beside_it(journal, project, site):
    site.mkdir()
    gone = write_entry(project, ONE)
    journal.site(site)
    (site / "CNAME").write_bytes(b"ours")
    (site / ".arx-site-killed").mkdir()
    gone.unlink()
    journal.site(site)
    assert not list((site / "entries").iterdir()) and (site / "CNAME").read_bytes() == b"ours"
    assert [path.name for path in site.glob(".*")] == [".arx-site"]


def test_it_replaces_no_other_folder(journal, project, site, tmp_path):
    journal.add("decision", "T")
    journal.site(site)
    for name in ("theirs", "empty"):
        (tmp_path / name).mkdir()
    (tmp_path / "theirs/index.html").write_bytes(b"theirs")
    (tmp_path / "link").symlink_to("empty")
    for folder in (project, tmp_path):
        shutil.copy(site / ".arx-site", folder)
    before = files(tmp_path)
    refused = {
        "theirs": "did not write, such as index.html",
        "theirs/index.html": "Not a directory",
        "link": "symbolic link",
        "project": "a folder of its own",
        ".": "a folder of its own",
        "project/.arx/journal/site": "a folder of its own",
    }
    for name, cause in refused.items():
        with pytest.raises(ArxError, match=cause):
            journal.site(tmp_path / name)
    assert files(tmp_path) == before


def test_a_link_in_an_old_site_is_replaced_and_not_followed(journal, site, tmp_path):
    journal.add("decision", "T")
    journal.site(site)
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/file").write_bytes(b"theirs")
    shutil.rmtree(site / "entries")
    (site / "index.html").unlink()
    for name, target in {"entries": "theirs", ".arx-site-left": "theirs", "index.html": "theirs/file"}.items():
        (site / name).symlink_to(tmp_path / target)
    journal.site(site)
    assert files(tmp_path / "theirs") == {"file": b"theirs"} and faults(site) == []


def test_an_interrupted_run_leaves_the_old_site(journal, site):
    journal.add("decision", "T")
    journal.site(site)
    before = files(site)
    journal.add("decision", "U")

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        journal.site(site, progress=interrupt)
    assert files(site) == before


@pytest.mark.parametrize("name", ["adr+madr", "thomvaill+log4brains", "MITLibraries+mario"])
def test_real_records_make_a_whole_site(public_data, project, site, name):
    shutil.copytree(public_data / "adr" / name, project / "docs/adr")
    with Journal.open(project) as journal:
        journal.import_adrs(project / "docs/adr")
        assert journal.site(site).entries >= 9
    assert faults(site) == []
