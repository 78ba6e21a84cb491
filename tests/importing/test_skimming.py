"""Prose is parsed only where it may matter, and a long section must hide nothing that does."""

import pytest

from tests.importing.records import by_source, nygard, pairs, write_records

FILLER = "The ovens are lit at four, and the first vans leave at six. " * 3


def record(heading, text):
    return f"# Queue\n\n## Decision\n\nWe queue.\n\n## {heading}\n\n{FILLER}\n\n{text}\n"


@pytest.mark.parametrize("heading", ["Consequences", "Rollout"])
@pytest.mark.parametrize(
    "text",
    [
        "This supersedes ADR-1.",
        "Supersedes:\n\n- [Poll](1-poll.md)",
        "```\n# a comment\n```\n\nThis supersedes ADR-1.",
        "This supersedes [the poll].\n\n[the poll]: 1-poll.md",
        "本ADRはADR-0001を置き換える。",
    ],
)
def test_a_link_in_long_prose_is_found(journal, project, heading, text):
    files = {"1-poll.md": nygard("Poll"), "2-queue.md": record(heading, text)}
    assert pairs(journal.import_adrs(write_records(project, files))) == {("1-poll", "2-queue")}


def test_a_status_and_a_history_in_long_prose_are_found(journal, project):
    files = {
        "1-poll.md": record("Consequences", "Status: deferred"),
        "2-queue.md": record("Rollout", "| Revision | Day |\n|---|---|\n| First | 2020-05-06 |"),
    }
    journal.import_adrs(write_records(project, files))
    assert by_source(journal)["1-poll"].type == "defer"
    assert str(by_source(journal)["2-queue"].date.date()) == "2020-05-06"


def test_a_label_in_long_prose_says_that_the_day_comes_first(journal, project):
    text = record("Rollout", "Kontext: mittags.").replace("\n", "\n\nDate: 03/04/2021\n", 1)
    journal.import_adrs(write_records(project, {"1-queue.md": text}))
    assert str(by_source(journal)["1-queue"].date.date()) == "2021-04-03"


@pytest.mark.parametrize("code", ["```\n%s\n```", "````md\n```\n%s\n````", "- ```\n  %s\n  ```", "```\n\n%s"])
def test_a_code_block_says_nothing(journal, project, code):
    files = {"1-poll.md": nygard("Poll"), "2-queue.md": record("Rollout", code % "This supersedes ADR-1.")}
    assert not journal.import_adrs(write_records(project, files)).linked


def test_long_prose_still_tells_a_record_from_a_guide(journal, project):
    files = {"queue.md": record("Rollout", "Consequences: more vans."), "about.md": record("Rollout", "More vans.")}
    report = journal.import_adrs(write_records(project, files))
    assert [entry.source for entry in report.imported] == ["docs/adr/queue.md"]
