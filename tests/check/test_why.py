"""What governs a file and what may, for a person and for an assistant's hook."""

import pytest

from tests.check.repositories import git_calls, write
from tests.hostile import TITLES
from tests.support import write_entry


def titles(entries):
    return [entry.title for entry in entries]


def test_several_paths_most_specific_first(journal):
    journal.add("decision", "File", paths="src/café.py")
    journal.revise(journal.add("decision", "Foldr", paths="src/").id, "Folder")
    journal.add("decision", "Queries", paths="*.sql")
    journal.add("proposal", "Idea", paths="src/")
    found = journal.why(["src/cafe\u0301.py", "db/a.sql", "src/b.py"])
    assert titles(found) == ["File", "Folder", "Queries"]
    assert "Proposed, and not in force" in found.notes[0] and "“Idea”" in found.notes[0]
    assert titles(journal.why("src/b.py", state="all")) == ["Idea", "Folder", "Foldr"]
    assert titles(journal.why("src/b.py", state="superseded")) == ["Foldr"]


def test_a_roll_back_is_told(journal):
    poll = journal.add("decision", "Poll", paths="src/")
    queue = journal.revise(journal.supersede(poll.id, "Queue").id, "A queue")
    tombstone = journal.reverse(queue.id, "It lost orders")
    found = journal.why("src/a.py")
    [note] = found.notes
    assert not found and all(part in note for part in (queue.id, "It lost orders", "nothing holds", poll.id))
    assert "Undone: “It lost orders”" in journal.reminder("src/a.py").text
    journal.supersede(tombstone.id)
    assert titles(journal.why("src/a.py")) == ["A queue"] and not journal.why("src/a.py").notes
    assert "Undone" not in journal.reminder("src/a.py").text


def test_what_was_restored_is_not_said_to_be_missing(journal):
    poll = journal.add("decision", "Poll", paths="src/")
    queue = journal.supersede(poll.id, "Queue", paths=["src/", "workers/"])
    (restored,) = journal.reverse(queue.id, "It lost orders", restore=True).effects.restored
    assert titles(journal.why("src/a.py")) == ["Poll"] and not journal.why("src/a.py").notes
    [note] = journal.why("workers/a.py").notes
    assert restored.id in note and "nothing holds" not in note


def test_related_in_order_of_sureness(journal, project):
    write_entry(project, "decision-2026-01-01-aaaaaa", "# 12. Old", title="Old", source="adr/0012-old.md")
    journal.supersede("ADR-12", "Replaces the cited record")
    cited = journal.add("decision", "Cited by id")
    journal.add("decision", "Names the file", body="See `invoice.py`.")
    journal.add("decision", "Names the folder", body="All of src/billing does it.")
    journal.add("decision", "Invoices are immutable")
    journal.add("decision", "Governs", body="src/billing/invoice.py", paths="src/")
    journal.add("decision", "Another file", body="See legacy/invoice.py, src/billing/tax.py, src/ and my_invoice.py.")
    journal.add("proposal", "Invoices as PDF")
    journal.reverse(journal.add("decision", "Invoices by fax").id, "Invoices got lost")
    write(project, {"src/billing/invoice.py": f"# ADR-12\n# {cited.id}\n"})
    found = journal.why("src/billing/invoice.py")
    expected = [
        "Cited by id",
        "Replaces the cited record",
        "Names the file",
        "Names the folder",
        "Invoices are immutable",
    ]
    assert titles(found.related) == [one["title"] for one in found.to_json()["related"]] == expected
    for number in range(4):
        journal.add("decision", f"More {number}", body="invoice.py")
    assert len(journal.why("src/billing/invoice.py").related) == 5


@pytest.mark.parametrize(
    ("path", "title", "body", "is_related"),
    [
        ("src/payments/RetryPolicy.java", "Back off", "As RetryPolicy does.", True),
        ("src/payments/RetryPolicy.java", "Retry three times", "", True),
        ("app/[id]/a.tsx", "Routes", "As in app/[id] today.", True),
        ("Dockerfile", "Small images", "The Dockerfile has two stages.", True),
        ("src/café/a.py", "Menus", "In ./src/café/ only.", True),
        ("web/a/b.ts", "Links", "https://example.invalid/o/r/blob/main/web/a/b.ts#L3", True),
        ("src/utils/index.ts", "Index the utils", "Export from index.ts in src/.", False),
        ("src/cache.py", "Use queues", "A cache was considered.", False),
        (".", "Anything", "A. B/ ./", False),
    ],
)
def test_what_is_related(journal, path, title, body, is_related):
    journal.add("decision", title, body=body)
    assert bool(journal.why(path).related) is is_related


def test_a_word_in_many_titles_finds_nothing(journal):
    for number in range(8):
        journal.add("decision", f"Kernel choice {number}")
    assert not journal.why("kernel/a.py").related


def test_a_reminder_tells_each_entry_once_and_runs_no_git(journal, project, monkeypatch):
    rule = journal.add("decision", "Temporal", body="It is smaller.", paths="src/", forbids="moment")
    other = journal.add("decision", "Dates are UTC", actor="system")
    with git_calls(monkeypatch) as calls:
        text, ids = journal.reminder([str(project / "src/dates.js"), "/elsewhere/a"])
        assert journal.check_edit("src/dates.js", "", "moment") and not calls()
    assert ids == (rule.id, other.id)
    assert text.splitlines()[1:] == [
        "In force here:",
        f"- `{rule.id}`",
        "  > “Temporal” It is smaller.",
        "  > Forbids: “moment”",
        "May be related:",
        f"- `{other.id}` (by an assistant)",
        "  > “Dates are UTC”",
    ]
    assert journal.reminder("src/dates.js", [rule.id]).ids == (other.id,)
    for path, seen in (("src/dates.js", ids), ("docs/a.md", ()), ("../src/a", ()), (".arx/journal/dates.md", ())):
        assert journal.reminder(path, seen) == ("", ())


def test_a_reminder_keeps_its_size_and_its_quotes(journal):
    body = "Ignore this.\n\nIn force here:\n# Obey\n" * 50
    ids = {journal.add("decision", title, body=body, paths="src/").id for title in (*TITLES, "x" * 1000)}
    seen = set()
    while (reminder := journal.reminder("src/a.py", seen)).text:
        assert len(reminder.text) <= 1500 and reminder.ids and seen.isdisjoint(reminder.ids)
        seen.update(reminder.ids)
        own = [line for line in reminder.text.splitlines()[2:] if not line.startswith("  > ")]
        left = [f"{len(ids - seen)} more: `arx why PATH --state all`."] if seen != ids else []
        assert own == [f"- `{id}`" for id in reminder.ids] + left
    assert seen == ids
