"""What the site's pages say."""

import json
import re

import pytest

from arx_engine import Journal
from tests.exporting.sites import faults, files, page_of, read, texts
from tests.support import SAMPLE, arx, commit, copy_journal, git, write_archive, write_entry


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def test_the_front_page_has_what_holds_by_scope_with_the_gist(journal, site):
    old = journal.add("decision", "Poll", scope="orders")
    journal.supersede(old.id, "Queue", body="# Why\n\nPolling was **slow**, see [this](https://example.com).")
    journal.add("risk", "One broker", scope="Orders/queue")
    journal.reverse(journal.add("decision", "Use SOAP", scope="api").id, "Nobody wants it")
    journal.add("proposal", "Use gRPC", scope="api")
    journal.add("decision", "Tabs")
    journal.site(site)
    front = read(site)
    assert [text.lower() for text in texts(front, ".scopes h2")] == ["orders", "other"]
    assert texts(front, ".scopes h3") == ["Queue", "One broker", "Tabs"]
    assert texts(front, ".gist") == ["Polling was slow, see this."]
    assert texts(front, ".scopes .note") == ["Instead of: Poll"]
    assert texts(front, ".lately li a")[:3] == ["Tabs", "Use gRPC", "Nobody wants it"]


def test_what_needs_a_person(journal, site):
    ground = journal.add("assumption", "Few users")
    doubted = journal.add("decision", "One server", rests_on=[ground.id])
    journal.supersede(ground.id, "Many users")
    proposal = journal.add("proposal", "Three servers", challenges=[doubted.id])
    first = journal.add("decision", "Red")
    green = journal.supersede(first.id, "Green")
    journal.supersede(first.id, "Blue", allow_stale=True)
    journal.site(site)
    assert texts(read(site), ".waiting h3") == ["Forks", "In doubt", "Open proposals"]
    assert texts(read(site), ".waiting li") == [
        "Blue Disagrees with: Green",
        "One server Depends on: Few users",
        "Three servers Would replace: One server",
    ]
    assert texts(read(site, "lists/review.html"), "h3") == ["Blue", "One server", "Three servers"]
    assert texts(page_of(site, doubted), ".banner a") == ["Few users", "Many users", "Three servers"]
    assert "does not hold" in texts(page_of(site, proposal), ".banner")[0]
    assert texts(page_of(site, green), ".banner.fork a") == ["Blue"]


def test_a_fork_reads_as_a_conflict_and_a_split_does_not(journal, site):
    first = journal.add("decision", "White")
    forked, split = journal.supersede(first.id, "Red"), journal.add("decision", "Both")
    green = journal.supersede(forked.id, "Green")
    journal.supersede(forked.id, "Blue", allow_stale=True)
    for title in ("Left", "Right"):
        journal.supersede(split.id, title, split=True)
    journal.site(site)
    advice = "Rely on neither side until a person chooses one, or merges them."
    for entry in (first, forked):
        assert texts(page_of(site, entry), ".banner p") == [
            f"This no longer holds, and what replaced it is in conflict. {advice}",
            "In conflict: Green; Blue",
        ]
    assert texts(page_of(site, green), ".banner p")[0].endswith(advice)
    assert texts(page_of(site, split), ".banner p") == ["This no longer holds.", "What holds now: Left; Right"]


def test_a_fallen_assumption_marks_what_is_in_doubt(journal, site):
    ground = journal.add("assumption", "Few users")
    journal.add("decision", "One server", rests_on=[ground.id])
    journal.reverse(ground.id, "They came")
    journal.site(site)
    assert texts(page_of(site, ground), "dt:-soup-contains(Supports) + dd p") == ["One server Holds In doubt"]


def test_a_banner_names_what_holds_now_or_says_that_nothing_does(journal, site):
    first = journal.add("decision", "A")
    last = journal.supersede(journal.supersede(first.id, "B").id, "C")
    journal.site(site)
    assert texts(page_of(site, first), ".banner") == ["This no longer holds. What holds now: C"]
    assert texts(page_of(site, last), ".banner") == []
    journal.reverse(last.id, "It failed")
    journal.site(site)
    for entry in (first, last):
        assert "nothing holds in its place" in texts(page_of(site, entry), ".banner")[0]
        assert texts(page_of(site, entry), ".banner a") == ["It failed"]


def test_what_was_rolled_back_names_what_was_restored(journal, site):
    failed = journal.supersede(journal.add("decision", "A").id, "B")
    (restored,) = journal.reverse(failed.id, "It failed", restore=True).effects.restored
    journal.site(site)
    page = page_of(site, failed)
    assert texts(page, ".banner") == ["This no longer holds. Undone because: It failed What holds now: A"]
    assert page.select(".banner a")[1]["href"] == f"../entries/{restored.id}.html"


def test_revisions_lead_to_the_latest_which_keeps_the_date_of_decision(journal, site, clock):
    replaced = journal.add("decision", "Cron")
    proposal = journal.add("proposal", "Use a queu", challenges=[replaced.id])
    clock.advance(days=30)
    accepted = journal.accept(proposal.id)
    clock.advance(days=30)
    latest = journal.revise(accepted.id, "Use a queue")
    assert journal.site(site).entries == 2
    for earlier in (proposal, accepted):
        refresh = page_of(site, earlier).find("meta", {"http-equiv": "refresh"})
        assert refresh["content"] == f"0; url=../entries/{latest.id}.html"
    page = page_of(site, latest)
    assert texts(page, ".lead") == ["Decided 15 Jul 2026 · Last revised 14 Aug 2026"]
    assert "Proposed, 15 Jun 2026 Accepted, 15 Jul 2026 Changed title, 14 Aug 2026" in page.get_text(" ")
    assert [link["href"] for link in page.select("svg a")] == [f"../entries/{replaced.id}.html"]
    assert texts(read(site, "lists/timeline.html"), "h2, h3") == ["July 2026", "Use a queue", "June 2026", "Cron"]
    assert texts(read(site), ".lately li")[0].startswith("14 Aug 2026 · Revised")


def test_two_revisions_that_differ_are_both_offered(journal, project, site):
    first = journal.add("decision", "A")
    for digit in "12":
        write_entry(project, f"decision-2026-07-01-00000{digit}", title=f"A{digit}", revises=first.id)
    journal.site(site)
    page = page_of(site, first)
    assert texts(page, "h3") == ["A1", "A2"] and not page.find("meta", {"http-equiv": "refresh"})
    assert faults(site) == []


def test_a_revision_is_not_superseded_by_what_replaced_its_earlier_version(journal, site):
    first = journal.add("decision", "A")
    revised = journal.revise(first.id, "A, mended")
    journal.supersede(first.id, "B", allow_stale=True)
    journal.site(site)
    page = page_of(site, revised)
    assert "Superseded by" not in texts(page, "dt")
    assert [text.partition(" · ")[0] for text in texts(page, "svg .caption")] == ["Earlier version", "Holds", "Holds"]


def test_the_picture_has_grounds_lineage_and_what_stands_on_the_entry(journal, site):
    deep = journal.add("assumption", "Deep")
    ground = journal.add("assumption", "Ground", rests_on=[deep.id])
    old = journal.add("decision", "Old")
    entry = journal.supersede(old.id, "This", rests_on=[ground.id])
    built = journal.add("decision", "Built", rests_on=[entry.id])
    alone = journal.add("decision", "Alone")
    journal.site(site)
    page = page_of(site, entry)
    assert texts(page, "svg .heading") == ["Rests on", "History", "Supports"]
    assert [link["href"] for link in page.select("svg a")] == [
        f"../entries/{one.id}.html" for one in (deep, ground, old, built)
    ]
    assert (len(page.select("path.ending")), len(page.select("path.lasting"))) == (1, 3)
    assert not page_of(site, alone).select("svg")


def test_who_comes_from_git(journal, project, site):
    git(project, "init")
    ours, theirs = journal.add("decision", "Ours"), journal.add("decision", "Theirs", actor="system")
    commit(project, "Decide (#12)")
    journal.site(site)
    assert texts(page_of(site, ours), ".lead") == ["Decided 15 Jun 2026 by Test in pull request #12"]
    assert "by an assistant, committed by Test" in texts(page_of(site, theirs), ".lead")[0]


def test_what_the_filters_leave_out_is_not_named(journal, site, clock):
    old = journal.add("decision", "Old", scope="open")
    clock.advance(days=2)
    new = journal.supersede(old.id, "New", scope="closed", body="Confidential")
    journal.site(site, scope="open")
    assert texts(page_of(site, old), ".banner p") == ["This no longer holds.", "See: an entry that is not published"]
    assert not any(b"Confidential" in data or new.id in name for name, data in files(site).items())
    assert faults(site) == [] and "scope open" in texts(read(site), "footer")[0]
    journal.site(site, as_of="2026-06-15T23:00Z")
    assert texts(read(site), "h1, .scopes h3") == ["What held on 15 Jun 2026", "Old"]


def test_the_same_journal_gives_the_same_bytes(tmp_path):
    one, other = (copy_journal(SAMPLE, tmp_path / name) for name in ("one", "other"))
    arx(one, "site", "public", env={"PYTHONHASHSEED": "1", "TZ": "Pacific/Auckland"})
    arx(other, "compact", "--older-than", "0")
    arx(other, "site", "public", env={"PYTHONHASHSEED": "2", "TZ": "America/Denver", "LC_ALL": "C"})
    assert files(one / "public") == files(other / "public")
    assert faults(one / "public") == []


def test_the_originals_journal_an_empty_one_and_broken_links(original, project, site, tmp_path):
    write_entry(project, "decision-2026-01-01-aaaaaa", revises="decision-2026-01-02-bbbbbb")
    write_entry(project, "decision-2026-01-02-bbbbbb", revises="decision-2026-01-01-aaaaaa", rests_on="absent")
    write_entry(project, "decision-2026-01-03-cccccc", reversed_by="absent", supersedes="decision-2026-01-03-cccccc")
    original.site(site)
    assert {path.stem for path in (site / "entries").iterdir()} == {entry.id for entry in original.list()}
    assert faults(site) == []
    (tmp_path / "empty").mkdir()
    assert Journal.open(tmp_path / "empty").site(site).entries == 0
    assert texts(read(site), ".lead") == ["Nothing holds."] and faults(site) == []


def test_no_page_is_over_a_megabyte_and_nothing_is_lost(journal, project, site):
    costly = '"' * 1000
    hub = {"id": "assumption-2020-01-01-000000", "title": costly, "content": "&" * 450_000 + " the end"}
    entries = [
        {
            "id": f"decision-2021-01-01-{number:06x}",
            "title": costly,
            "scope": f"{number % 60}{costly}",
            "content": f"{costly}{number}",
            "rests_on": hub["id"],
            "supersedes": "decision-2021-01-01-000000" if number else None,
        }
        for number in range(320)
    ]
    journal.init()
    write_archive(project, [hub, *entries])
    journal.site(site)
    written = files(site)
    assert [name for name, data in written.items() if len(data) > 1_000_000] in ([], ["assets/search-data.js"])

    def listed(prefix):
        pages = b"".join(data for name, data in written.items() if name.startswith(prefix))
        return len(set(re.findall(rb'<h3><a href="([^"]*)', pages)))

    assert (listed("lists/timeline"), listed("lists/holding"), listed(f"entries/{hub['id']}.links")) == (321, 320, 319)
    assert read(site, f"entries/{hub['id']}.4.html").select_one("[rel=next]")["href"].endswith(".5.html")
    assert texts(read(site, f"entries/{hub['id']}.5.html"), "pre")[0].endswith("&& the end")


def test_progress_runs_to_its_end(original, site):
    calls = []
    original.site(site, progress=lambda done, total: calls.append((done, total)))
    assert calls == sorted(calls) and len(calls) > 20 and calls[-1][0] == calls[-1][1] > calls[-2][0]


def test_the_command(project):
    arx(project, "add", "decision", "One", "--body", "![Plan](plan.png)")
    done = arx(project, "site", "out/site", "--title", "Our <decisions>")
    assert done.stdout.startswith("Wrote a site of 1 entry: out") and "plan.png is left out" in done.stderr
    assert texts(read(project / "out/site"), "title") == ["Our <decisions>"]
    arx(project, "add", "risk", "Two")
    report = json.loads(arx(project, "site", "out/site", "--json", "--type", "risk").stdout)
    assert (report["entries"], report["left_out"]) == (1, [])
    assert "use one of" in arx(project, "site", "other", "--state", "alive", status=1).stderr
    assert not (project / "other").exists()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("- Status: done\n\nBecause\n\n- [x] it is small\n- it is `quick`", "Because it is small. it is quick."),
        ("Before:\n\n```\nold\n```\n\n![plan](a.png) It was slow.", "Before: old. It was slow."),
        (
            "A refund of any smaller amount fails with an error:\n\n    400",
            "A refund of any smaller amount fails with an error: 400",
        ),
        ("## Context\n\nIt was slow.\n\n## Decision\n\n## Notes", "It was slow."),
    ],
)
def test_a_gist_is_plain_prose(journal, site, body, expected):
    journal.add("decision", "T", body=body)
    journal.site(site)
    assert texts(read(site), ".gist") == [expected]


def test_a_long_record_says_its_outcome_first_and_who_took_part(journal, project, site):
    front_matter = "---\ndeciders: [One, Two]\nconsulted:\n  - Three\ninformed:\n---\n\n"
    body = f"# 7. Queue\n\n## Context\n\n{'Slow. ' * 80}\n\n## Options\n\n## Decision\n\nA queue.\n\n## Notes"
    old = journal.add("decision", "Poll")
    id = "decision-2026-07-01-aaaaaa"
    write_entry(project, id, front_matter + body, source="adr/0007-queue.md", status="trial", supersedes=old.id)
    journal.site(site)
    page = page_of(site, id)
    assert texts(page, ".short") == ["In short. A queue."] == ["In short. " + texts(page_of(site, old), ".gist")[0]]
    assert texts(page, ".contents a") == texts(page, ".body h2") == ["Context", "Options", "Decision", "Notes"]
    assert texts(page, "dt, dd")[2:7] == ["Deciders", "One, Two", "Consulted", "Three", "Source"]
    assert texts(read(site), ".row .meta") == ["Trial ADR-7 · 1 Jul 2026"]
