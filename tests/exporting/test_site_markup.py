"""Markdown, HTML and reStructuredText in the site: what they show, and what cannot come through them."""

import random
import re
import shutil
import time

import cmarkgfm
import pytest
from bs4 import BeautifulSoup
from cmarkgfm.cmark import Options

from arx_engine import Journal, split_front_matter
from tests.exporting.sites import faults, files, page_of, read, texts
from tests.support import arx, write_archive, write_entry

ID = "decision-2026-01-01-aaaaaa"
MARKDOWN, RST = "adr/0001-a.md", "adr/0001-a.rst"
EITHER = pytest.mark.parametrize("source", [None, MARKDOWN])


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def shown(journal, project, site):
    """Gives the HTML of a body, which is imported if it has a source."""

    def shown(body, source=None):
        write_entry(project, ID, body, **({"source": source} if source else {}))
        journal.site(site)
        assert faults(site) == []
        return page_of(site, ID).article

    return shown


def words(element):
    return " ".join(element.get_text().split())


@EITHER
def test_footnotes_lead_there_and_back(shown, site, source):
    body = shown(
        "# Title\n\nCheap[^1] and dry[^keep].\n\n[^1]: By a tenth.\n\n[^keep]: https://example.org/flour", source
    )
    notes = [body.find(id=link["href"][1:]) for link in body.select(".footnote-ref a")]
    assert [words(note).split(" ↩")[0] for note in notes] == ["By a tenth.", "https://example.org/flour"]
    assert [link["href"] for link in notes[1].select("a")] == ["https://example.org/flour", "#fnref2"]
    assert texts(read(site), ".gist") == ["Cheap and dry."] and texts(body, "h2") == ([] if source else ["Title"])


@EITHER
def test_alerts_tasks_and_emoji(shown, source):
    body = shown(
        "> [!WARNING]\n> Hot :fire:\n\n- [x] done :+1::tada:\n- [ ] `:fire:` a:b:c std::thread::x :no:", source
    )
    assert texts(body, ".markdown-alert-warning p") == ["Warning", "Hot 🔥"]
    assert texts(body, "li.task") == ["☑ done 👍🎉", "☐ :fire: a:b:c std::thread::x :no:"]


def test_code_is_coloured_and_stays_as_written(shown):
    code = "\ndef f():  # <why>\n\treturn 'a'\n"
    body = shown("".join(f"```{language}\n{code}```\n" for language in ("python", "raw", "unheard-of")))
    assert [block.get_text() for block in body.select("pre")] == [code] * 3
    assert [(span["class"][0], span.text) for span in body.select("pre span")] == [
        *(("keyword", "def"), ("name", "f"), ("comment", "# <why>"), ("keyword", "return"), ("string", "'a'"))
    ]


@EITHER
def test_safe_html(shown, source):
    table = "<table>\n<tr><td colspan=2>a<br>b</td></tr>\n<tr><td>List<T></td><td><kbd>c</kbd></td></tr>\n</table>"
    body = shown(f"{table}\n\n<details>\n<summary>More</summary>\n\n**Bold**\n\n</details>", source)
    assert texts(body, "td") == ["ab", "List<T>", "c"] and body.td["colspan"] == "2" and len(body.select("br")) == 1
    assert texts(body, "details summary, details strong") == ["More", "Bold"]


@EITHER
def test_emphasis_beside_a_slash(shown, source):
    body = shown("**read**/**write**, *in*/*out*, **`a`**/b and c/**d**", source)
    assert texts(body, "strong, em") == ["read", "write", "in", "out", "a", "d"]


@pytest.mark.parametrize(
    "text",
    [
        "List<String>, Map<K, V>, Pair<A>, Box<B> and <id>",
        "<table> is its name, as in FROM <table>; wrap it in a <div>, an <a> or an <img>",
        "<script>alert(1)</script> <style>p {}</style> <user>Ada</user> <!-- why --> <?php echo ?>",
        "src/**/*.py, **/tests, src/*test*, *.sql, __init__.py, a*b*c and ~a~",
    ],
)
def test_typed_text_never_vanishes(shown, text):
    assert words(shown(text)) == text


def test_a_typed_footnote_that_nothing_cites_is_kept(shown):
    assert "Forgotten" in words(shown("Text.\n\n[^1]: Forgotten"))


def test_an_imported_record_follows_commonmark(shown):
    body = shown("<!-- hint -->\n# Title\n\n__init__ a*b*c\nshort <font color=red>line</font> Vec<T>", MARKDOWN)
    assert body.decode_contents().strip() == "<p><strong>init</strong> a<em>b</em>c\nshort line Vec&lt;T&gt;</p>"


def test_real_records_read_as_in_githubs_parser(public_data, project, site):
    def reading(html):
        tags = html.select("li, td, strong, em, pre, blockquote")
        return [(tag.name, re.sub(r"[\s☐☑]", "", tag.text)) for tag in tags]

    shutil.copytree(public_data / "adr/opencloud-eu+opencloud", project / "adr")
    with Journal.open(project) as journal:
        journal.import_adrs(project / "adr")
        journal.site(site)
        records = [entry for entry in journal.list() if entry.source]
        for record in records:
            text = split_front_matter(record.body)[1]
            theirs = BeautifulSoup(
                cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE), "html.parser"
            )
            ours = page_of(site, record).article
            for path in ours.select(".path"):
                path.decompose()
            assert reading(ours) == reading(theirs), record.source
    assert len(records) > 20


def test_restructured_text(shown, project, site):
    write_entry(project, "decision-2026-01-02-bbbbbb", source="adr/0002-b.rst")
    body = shown(
        ".. _flour:\n\n=====\nFlour\n=====\n\n:Status: Accepted\n\n.. contents::\n\nDecision\n########\n\n"
        "See the `prices <https://example.org/flour>`__, :doc:`the other <0002-b>` and :class:`Sack`.\n\n"
        ".. code-block:: python\n   :linenos:\n\n   sacks = 4\n\n.. warning:: Damp.\n\n.. unheard-of:: Kept\n",
        RST,
    )
    assert texts(body, "h1, h2, dt, dd") == ["Status:", "Accepted", "Decision"]
    assert {link.text: link["href"] for link in body.select("a")} == {
        "prices": "https://example.org/flour",
        "the other": "../entries/decision-2026-01-02-bbbbbb.html",
    }
    assert texts(body, "pre") == ["sacks = 4", ".. unheard-of:: Kept"] and texts(body, "pre .value") == ["4"]
    assert texts(body, ".markdown-alert-warning p") == ["Warning", "Damp."]
    assert texts(read(site), ".gist")[0].startswith("See the prices, the other and Sack.")


def test_other_formats_are_not_read_as_markdown(shown, journal):
    text = "= Title\n\n*bold* and link:a.adoc[b]"
    assert shown(text, "adr/0001-a.adoc").select_one("pre.plain").text.strip() == text
    assert "> ```asciidoc\n> = Title" in journal.export()


def test_restructured_text_reads_no_file(project, site):
    (project / "secret.svg").write_text("CANARY", encoding="utf-8")
    settings = "[general]\nfile_insertion_enabled: yes\nraw_enabled: yes\nwarning_stream: written\n"
    (project / "docutils.conf").write_text(settings, encoding="utf-8")
    directives = ["include:: secret.svg", "raw:: html\n   :file: secret.svg", "csv-table::\n   :file: secret.svg"]
    directives += ["image:: secret.svg\n   :loading: embed", "raw:: html\n\n   <b onclick=x>raw</b>"]
    write_entry(project, ID, "".join(f".. {directive}\n\n" for directive in directives), source="a.rst")
    arx(project, "site", site)
    assert not any(b"CANARY" in data for data in files(site).values()) and not (project / "written").exists()
    assert faults(site) == [] and not page_of(site, ID).select(".body b, .body .plain")


HOSTILE = (
    *("<script>x</script>", "<style>p{}</style>", "<form action=//a.example><input name=q></form>", "<base href=//a>"),
    *("<img src=//a.example/x srcset=//a.example/y onerror=x>", "<img src=https://a.example/x>", "<svg onload=x>"),
    *(
        "<a href='java\tscript:x'>a</a>",
        "<a href=//a.example>a</a>",
        r"<a href=\\a.example>a</a>",
        "<a href=/\\a>a</a>",
    ),
    *(
        "<div id=Content class='banner wide' style=color:red>a</div>",
        "<a name=ARX_ENTRIES>a</a>",
        "<h2 id=Details>a</h2>",
    ),
    *("</article></main>", "</div>", "<math><mtext><table>", "<noscript><p title='</noscript><img src=x onerror=y>'>"),
    *(
        "<meta http-equiv=refresh content=0>",
        "<video src=a poster=b>",
        "<table background=//a.example>",
        "<td>",
        "<pre>",
    ),
    *(
        "<b>",
        "</b>",
        "<!--",
        "-->",
        "<a href=#x>",
        "</a>",
        "\n",
        "\n\n",
        "[^1]",
        "\n\n[^1]: a\n",
        "&#x202e;",
        "<h1>",
        "# ",
    ),
)


def test_hostile_html_does_nothing(journal, project, site):
    chance = random.Random(0)
    bodies = [*HOSTILE, *("".join(chance.choices(HOSTILE, k=8)) for _ in range(150))] * 2
    entries = [
        {"id": f"decision-2026-01-01-{number:06x}", "title": "T", "content": body}
        | ({"source": f"adr/{number}.md"} if number < len(bodies) / 2 else {})
        for number, body in enumerate(bodies)
    ]
    journal.init()
    write_archive(project, entries)
    journal.site(site)
    assert faults(site) == []
    for entry in entries:
        page = page_of(site, entry["id"])
        unwanted = "form, input, meta, svg, math, video, img, .banner, .wide, [name], [srcset], [background]"
        assert not page.article.select(unwanted) and "\u202e" not in page.text, entry
        ids = [tag["id"] for tag in page.select("[id]")]
        assert len(ids) == len(set(ids)) and all(tag["id"] == tag["id"].lower() for tag in page.article.select("[id]"))
        assert len(page.select("main > article, main > .facts")) == 2


@pytest.mark.parametrize(
    ("body", "source"),
    [
        ("<div>" * 500 + "deep", MARKDOWN),
        ("<p>" + "".join(f"<b id={number}>" for number in range(8000)) + "<p>x" * 30_000, MARKDOWN),
        ("[^1]: a\n\n" + "[^" * 100_000, None),
        ("".join(f".. |{n}| replace:: {f'|{n + 1}| ' * 9}\n" for n in range(12)) + ".. |12| replace:: x\n\n|0|", RST),
    ],
    ids=["deep", "multiplying", "slow", "substitutions"],
)
def test_a_costly_body_does_not_hold_up_the_site(journal, project, site, body, source):
    write_entry(project, ID, body, **({"source": source} if source else {}))
    ordinary = journal.add("decision", "Ordinary", body="```python\npass\n```")
    start = time.monotonic()
    journal.site(site)
    assert time.monotonic() - start < 40
    assert max(map(len, files(site).values())) < 1_000_000
    assert texts(page_of(site, ID), ".body")[0] and texts(page_of(site, ordinary), ".keyword") == ["pass"]


@EITHER
def test_a_formula_stays_as_it_was_written_and_a_price_is_none(shown, source):
    formulas = r"$\hat{x}_{i} = \bar{y}_{j}$, $x^*$ and $y^*$, $$ \{x\} \\ y $$"
    article = shown(f"{formulas}. From $5 to **$10**, or `$A` and `$B`.", source)
    assert words(article).startswith(formulas)
    assert (texts(article, "strong"), texts(article, "code")) == (["$10"], ["$A", "$B"])


@pytest.mark.parametrize(
    ("directive", "text"),
    [
        (".. code-block:: sql\n   :linenos:\n   SELECT 1", "SELECT 1"),
        (".. mermaid:: diagrams/flow.mmd", ".. mermaid:: diagrams/flow.mmd"),
        (".. include:: other.rst", ".. include:: other.rst"),
        (".. mermaid::\n   flowchart LR\n   a --> b", "flowchart LR a --> b"),
    ],
)
def test_no_directive_vanishes(shown, directive, text):
    assert texts(shown(f"Text.\n\n{directive}\n", RST), "pre") == [text]


def test_the_contents_go_a_level_down_where_the_top_has_few(shown, site):
    shown("Text.\n\n## Top\n\n" + "".join(f"### Part {number}\n\nText.\n\n" for number in range(3)), MARKDOWN)
    assert texts(page_of(site, ID), ".outline a") == ["Top", "Part 0", "Part 1", "Part 2"]
