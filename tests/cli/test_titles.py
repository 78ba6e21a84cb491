"""A write and a message say which entry is meant, so that a wrong id or number is noticed."""

import pytest

from tests.check.repositories import write
from tests.support import arx


@pytest.fixture
def imported(journal, project):
    write(project, {"adr/0011-kafka.md": "# 11. Use Kafka\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n"})
    journal.import_adrs(project / "adr")


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["supersede", "adr-11", "-m", "Use NATS"], "Supersedes"),
        (["reverse", "adr-11"], "Reverses"),
        (["revise", "adr-11", "--scope", "ops"], "Revises"),
        (["confirm", "adr-11"], "Revises"),
        (["add", "decision", "Keep a week", "--rests-on", "adr-11"], "Rests on"),
        (["propose", "Use NATS", "--challenges", "adr-11"], "Challenges"),
    ],
)
def test_a_write_names_the_record_on_standard_error(imported, project, arguments, label):
    done = arx(project, *arguments)
    assert [line for line in done.stderr.splitlines() if "ADR-11" in line] == [f"{label}: ADR-11 Use Kafka"]
    assert "Kafka" not in done.stdout


def test_piped_lines_stay_as_they_are(imported, project):
    assert arx(project, "list").stdout.endswith("(decision) - Use Kafka\n")


@pytest.mark.parametrize(
    ("message", "titled"),
    [
        ("ID is already reversed", "“Use (some) queues” is already reversed"),
        ('the rules of ID ("Use (some) queues") end', "the rules of “Use (some) queues” end"),
        ("forbidden by ID “Use (some) queues”, because", "forbidden by “Use (some) queues”, because"),
        ("confirm ID (arx confirm ID)", "confirm “Use (some) queues” (arx confirm ID)"),
        ("arx cannot end ID.", "arx cannot end “Use (some) queues”."),
        ("see .arx/journal/ID.md, ID.txt or ID/notes", None),
        ("no entry is risk-2020-01-01-aaaaaa", None),
        ("Recorded “About ID”", None),
    ],
)
def test_a_message_gets_titles_but_keeps_commands_and_files(journal, message, titled):
    id = journal.add("decision", "Use (some) queues").id
    journal.refresh()
    assert journal.with_titles(message.replace("ID", id)) == (titled or message).replace("ID", id)
