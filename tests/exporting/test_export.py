"""The decision log, JSON and the Mermaid graph."""

import json
import re

import pytest

from arx_engine import InvalidInputError, Journal
from tests.hostile import TITLES, shown_text, tokens
from tests.support import write_entry


def headings(markdown):
    parsed = tokens(markdown)
    return [parsed[at + 1].content for at, one in enumerate(parsed) if one.type == "heading_open" and not one.level]


def test_the_log_goes_by_scope_with_each_entrys_history(journal):
    poll = journal.add("decision", "Poll", scope="orders", body="It is simple.")
    queue = journal.supersede(poll.id, "Queue", body="Polling was slow.", paths=["src/"])
    risk = journal.add("risk", "One server")
    assert journal.export() == (
        "# Decision log\n\n3 entries, 2 hold.\n\n## orders\n\n### Queue\n\n"
        f"2026-06-15 · decision · holds · human · `{queue.id}`\n\nPaths: `src/`\n\n> Polling was slow.\n\nHistory:\n\n"
        f"- Poll (2026-06-15 · decision · superseded · human · `{poll.id}`)\n\n  > It is simple.\n\n"
        f"## No scope\n\n### One server\n\n2026-06-15 · risk · open · human · `{risk.id}`\n"
    )
    assert "History:\n\n- an entry that is not published" in journal.export(state="active")
    assert "See: an entry that is not published" in journal.export(state="superseded")
    assert headings(journal.export(as_of=poll.date)) == ["Decision log", "orders", "Poll"]


def test_a_body_cannot_take_over_the_log(journal):
    for body in ("# Big\n\n```\nleft open <T>", "<!-- left open", "Vec<T> and `Vec<T>` <details>\x1b[2J"):
        journal.add("decision", "Entry", body=body)
    log = journal.export()
    assert headings(log) == ["Decision log", "No scope", "Entry", "Entry", "Entry"]
    assert not [part for token in tokens(log) for part in (token, *(token.children or ())) if "html" in part.type]
    assert "`Vec<T>`" in log and "left open <T>" in log and "\x1b" not in log


def test_titles_stay_text_in_the_log(journal):
    for title in TITLES:
        journal.add("decision", title, scope=title)
    lines = shown_text(journal.export())
    assert [lines.count(title) for title in TITLES] == [2] * len(TITLES)


def test_a_cycle_and_a_missing_link_lose_no_entry(journal, project):
    write_entry(project, "decision-2026-01-01-aaaaaa", supersedes="decision-2026-01-02-bbbbbb")
    write_entry(project, "decision-2026-01-02-bbbbbb", supersedes="[decision-2026-01-01-aaaaaa, absent]")
    assert "aaaaaa" in journal.export() and "bbbbbb" in journal.export()
    assert journal.export("mermaid").count("-->") == 2


def test_json_rebuilds_the_journal(original, project, tmp_path):
    odd = write_entry(project, "decision-2020-01-01-aaaaaa", "Bell \x07 \x9b \u202e é", ticket="42 # a remark")
    text = odd.read_text("utf-8")
    original.supersede(odd.stem, "Later")
    original.compact(0)
    exported = original.export("json")
    assert exported.replace("\n", "").isprintable()
    entries = json.loads(exported)["entries"]
    assert entries[-1]["raw"] == text
    (folder := tmp_path / "copy/.arx/journal").mkdir(parents=True)
    for entry in entries:
        (folder / f"{entry['id']}.md").write_bytes(entry["raw"].encode())
    with Journal.open(tmp_path / "copy") as copy:
        assert json.loads(copy.export("json"))["entries"] == [entry | {"archived": False} for entry in entries]


def test_the_graph(journal):
    poll = journal.add("decision", "Poll")
    queue = journal.supersede(poll.id, "Queue")
    tombstone = journal.reverse(queue.id, "Too slow")
    assert [line.strip() for line in journal.export("Mermaid").splitlines()[:6]] == [
        "flowchart LR",
        f'n1["Poll<br>{poll.id}"]:::superseded',
        f'n2["Queue<br>{queue.id}"]:::reversed',
        f'n3(["Too slow<br>{tombstone.id}"]):::active',
        "n1 -->|superseded by| n2",
        "n2 -.->|reversed by| n3",
    ]
    assert 'x1["an entry that is not published"] -.->|reversed by| n1' in journal.export("mermaid", state="active")


def test_titles_stay_text_in_the_graph(journal):
    for title in TITLES:
        journal.add("decision", title)
    graph = journal.export("mermaid")
    assert "#36;#36;" not in graph
    labels = re.findall(r'n\d+\["([^"<>`%$&:]*)<br>', graph.replace("\u2060", ""))
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels] == list(TITLES)


def test_an_empty_journal_and_an_unknown_format(journal):
    assert json.loads(journal.export("json")) == {"entries": []}
    assert journal.export() == "# Decision log\n\n0 entries, 0 hold.\n"
    with pytest.raises(InvalidInputError, match="use one of: markdown, json, mermaid"):
        journal.export("pdf")


@pytest.fixture
def related(journal, clock):
    """A revised decision with a rule, in doubt, amended and challenged."""
    ground = journal.add("assumption", "Few users")
    first = journal.add("decision", "One sever", body="Cheap.", rests_on=[ground.id], forbids=["k8s"])
    clock.advance(days=2)
    latest = journal.revise(first.id, "One server")
    exception = journal.add("override", "Two in summer", amends=[latest.id])
    proposal = journal.add("proposal", "Go serverless", scope="ops", challenges=[latest.id])
    journal.supersede(ground.id, "Many users")
    return ground, first, latest, exception, proposal


def test_the_log_shows_an_entry_once_with_its_relations_and_proposals_apart(journal, related):
    ground, first, latest, exception, proposal = related
    log = journal.export()
    assert "5 entries, 3 hold, 1 proposed." in log
    assert headings(log)[1:] == [
        *("No scope", "Many users", "Two in summer", "One server"),
        *("Open proposals, which do not hold", "Go serverless"),
    ]
    assert first.id not in log and "sever" not in log and log.count("Cheap.") == 1
    section = log.partition("### One server")[2].partition("\n## ")[0].strip().split("\n\n")
    assert (
        section[0] == f"2026-06-15 · decision · holds · in doubt · amended · human · revised 2026-06-17 · `{latest.id}`"
    )
    assert {
        f"Rests on: Few users (`{ground.id}`)",
        f"In doubt: depends on Few users (`{ground.id}`)",
        f"Amended by: Two in summer (`{exception.id}`)",
        f"Challenged by: Go serverless (`{proposal.id}`)",
        "Forbids: `k8s`",
    } <= set(section)


def test_a_history_has_each_predecessor_once(journal, related):
    _, first, _, _, proposal = related
    journal.accept(proposal.id)
    log = journal.export()
    assert "Open proposals" not in log and proposal.id not in log and first.id not in log
    assert log.count("\n- One server (") == 1 and "\n  Forbids: `k8s`\n" in log


def test_histories_that_meet_are_told_once(journal):
    spine = journal.add("decision", "Start", body="The first reasons.")
    for number in range(20):
        journal.supersede(spine.id, f"Tooth {number}")
        spine = journal.supersede(spine.id, f"Spine {number}", split=True)
    log = journal.export()
    assert log.count("The first reasons.") == 1 and log.count("\n- ") == 40


def test_json_gives_every_version(journal, related):
    _, first, latest, *_ = related
    entries = {entry["id"]: entry for entry in json.loads(journal.export("json"))["entries"]}
    assert len(entries) == 6 and entries[first.id]["links"]["revised_by"] == [latest.id]
    assert (entries[latest.id]["forbids"], entries[latest.id]["in_doubt"]) == (["k8s"], True)


def test_the_graph_has_each_kind_of_link(journal, related):
    graph = journal.export("mermaid")
    assert re.findall(r"n\d -.*", graph) == [
        "n2 -->|revised by| n3",
        "n1 -.-o|supports| n3",
        "n3 -.-o|amended by| n4",
        "n3 -.-o|challenged by| n5",
        "n1 -->|superseded by| n6",
    ]
    assert '<br>in doubt<br>amended"]:::doubt' in graph and '"}}:::proposed' in graph
