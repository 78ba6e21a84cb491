"""Findings in the journal itself, which count only where the change brought them."""

import pytest

from arx_engine import Journal
from tests.check.repositories import write
from tests.importing.records import nygard, write_records
from tests.support import commit, git, write_entry

OVERTURNED = "overturned-by-assistant"


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")
    commit(project)


@pytest.fixture
def rule(journal, project):
    entry = journal.add("decision", "Dates use Temporal", paths=["src/", "*.ts"], forbids="moment")
    commit(project)
    return entry


def kinds(journal, **mode):
    return [(finding.severity, finding.kind, finding.id) for finding in journal.check(**mode).findings]


def brought(journal):
    """The findings of the uncommitted change, which each mode must agree on. Commits it."""
    found = kinds(journal)
    assert kinds(journal, staged=True) == []
    git(journal.root, "add", "-A")
    assert kinds(journal, staged=True) == found
    commit(journal.root)
    assert kinds(journal) == [] and kinds(journal, base="HEAD^") == found
    return found


def edit(project, entry, old, new):
    path = project / f".arx/journal/{entry.id}.md"
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_a_fork(journal, rule):
    first = journal.supersede(rule.id, "Luxon")
    assert brought(journal) == []
    second = journal.supersede(rule.id, "Day.js", allow_stale=True)
    [finding] = journal.check().findings
    assert finding.path == f".arx/journal/{second.id}.md" and "“Luxon”" in finding.message
    assert brought(journal) == kinds(journal, all=True) == [("warning", "fork", rule.id)]
    journal.revise(first.id, "Luxon 3")
    assert brought(journal) == []


def test_a_doubt(journal):
    ground = journal.add("assumption", "One region")
    entry = journal.add("decision", "One database", rests_on=ground.id)
    assert brought(journal) == []
    journal.reverse(ground.id, "We opened a second")
    assert "“One region”" in journal.check().findings[0].message
    assert brought(journal) == [("warning", "in-doubt", entry.id)]
    revised = journal.revise(entry.id, "A single database")
    assert brought(journal) == [] and kinds(journal, all=True) == [("warning", "in-doubt", revised.id)]
    journal.confirm(revised.id)
    assert kinds(journal, all=True) == []


@pytest.mark.parametrize(
    ("act", "severity"),
    [
        (lambda ai, id: ai.supersede(id, "Use moment"), "error"),
        (lambda ai, id: ai.supersede(id, "Luxon", forbids="Moment"), "warning"),
        (lambda ai, id: ai.supersede(id, "Luxon", forbids="moment", paths=[]), "warning"),
        (lambda ai, id: ai.supersede(id, "Luxon", forbids="moment", paths=["src/a/", "*.ts"]), "error"),
        (lambda ai, id: ai.reverse(id), "error"),
        (lambda ai, id: ai.revise(id, "A typo", paths="lib/"), "warning"),
        (lambda ai, id: ai.revise(id, drop="moment"), "error"),
        (lambda ai, id: ai.revise(id, drop="*.ts"), "error"),
        (lambda ai, id: ai.add("override", "Just here", amends=id, paths="src/a.js"), "error"),
    ],
)
def test_an_assistant_overturns_until_a_person_adopts(journal, project, clock, rule, act, severity):
    with Journal.open(project, actor="system", clock=clock) as assistant:
        entry = act(assistant, rule.id)
    assert brought(journal) == kinds(journal, all=True) == [(severity, OVERTURNED, entry.id)]
    journal.compact(0)
    assert brought(journal) == [] and kinds(journal, all=True) == [(severity, OVERTURNED, entry.id)]
    journal.revise(entry.id)
    assert kinds(journal, all=True) == kinds(journal, base="HEAD~2") == []


def test_what_an_assistant_may_do(journal, rule):
    journal.resolve(journal.add("blocker", "No key").id, actor="system")
    journal.supersede(journal.add("decision", "Its own", forbids="x", actor="ai").id, "Its next", actor="ai")
    journal.add("proposal", "Use moment", challenges=rule.id, actor="system")
    journal.add("decision", "Also for times", amends=rule.id, actor="system")
    assert brought(journal) == []


def test_a_rule_lifted_in_two_steps(journal, rule):
    first = journal.supersede(rule.id, "Luxon", forbids="moment", actor="system")
    assert brought(journal) == [("warning", OVERTURNED, first.id)]
    journal.supersede(first.id, "Anything", actor="system")
    assert brought(journal) == [("error", OVERTURNED, first.id)]


def test_an_override_counts_by_what_it_lifts(journal, rule):
    persons = journal.add("override", "Old code", amends=rule.id, paths="src/old/")
    reworded = journal.revise(persons.id, "Legacy code", actor="system")
    assert {severity for severity, _, _ in brought(journal)} == {"warning"}
    wider = journal.revise(reworded.id, paths="src/new/", actor="system")
    assert brought(journal) == [("error", OVERTURNED, wider.id), ("warning", OVERTURNED, wider.id)]


def test_edited_history(journal, project, rule):
    gone, typo, old = (journal.add("decision", title, paths="src/a/") for title in ("Gone", "Tpyo", "Old"))
    linked = journal.supersede(old.id, "Linked")
    commit(project)
    (project / f".arx/journal/{gone.id}.md").unlink()
    edit(project, typo, "Tpyo", "Typo")
    edit(project, typo, "src/a/", "src/")
    edit(project, linked, f"supersedes: {old.id}\n", "")
    edit(project, rule, "moment", "other")
    edit(project, rule, "src/", "src/a/")
    messages = {finding.id: finding.message for finding in journal.check(all=True).findings}
    assert "lost the rule “moment”, the path “src/”" in messages[rule.id]
    assert f"lost the link supersedes {old.id}" in messages[linked.id]
    assert set(brought(journal)) == {
        ("error" if one is rule else "warning", "history-edited", one.id) for one in (gone, linked, rule)
    }


def test_a_rule_is_lost_when_its_entry_is_edited_into_a_proposal(journal, project, rule):
    edit(project, rule, "type: decision", "type: proposal")
    assert brought(journal) == [("error", "history-edited", rule.id)]


def test_a_deleted_journal(journal, project, rule):
    git(project, "rm", "-rq", ".arx")
    assert kinds(journal) == kinds(journal, staged=True) == [("error", "history-edited", rule.id)]


def test_paths_narrow_these_too(journal, project):
    write_entry(project, "decision-2026-01-01-aaaaaa")
    commit(project)
    (project / ".arx/journal/decision-2026-01-01-aaaaaa.md").unlink()
    write(project, {"src/a": ""})
    assert [len(journal.check(path).findings) for path in ("src", ".arx", ".")] == [0, 1, 1]


def test_a_record_that_drifted(journal, project):
    write_records(
        project, {"0001-poll.md": nygard("1. Poll", "Accepted"), "0002-cron.md": nygard("2. Cron", "Accepted")}
    )
    journal.import_adrs(project / "docs/adr")
    poll, cron = (journal.get(f"ADR-{number}") for number in (1, 2))
    assert brought(journal) == []
    with (project / "docs/adr/0001-poll.md").open("a") as file:
        file.write("\nA later thought.\n")
    assert journal.check().findings[0].path == "docs/adr/0001-poll.md"
    assert brought(journal) == [("warning", "source-drift", poll.id)]
    journal.reverse(cron.id)
    assert brought(journal) == [("warning", "source-drift", cron.id)]
    assert len(kinds(journal, all=True)) == 2
    journal.add("risk", "Unrelated")
    assert brought(journal) == []
    journal.import_adrs(project / "docs/adr")
    assert kinds(journal) == [] and kinds(journal, all=True) == [("warning", "source-drift", cron.id)]


def test_an_entry_that_cannot_be_read_is_an_error_in_every_mode(journal, project, rule):
    edit(project, rule, "title:", "<<<<<<< HEAD\ntitle:")
    write(project, {"src/a.js": "moment"})
    assert kinds(journal, staged=True) == []
    commit(project)
    unread = [("error", "unreadable", rule.id)]
    assert kinds(journal) == kinds(journal, all=True) == kinds(journal, paths="src") == unread
    assert "conflict" in journal.check().to_markdown() and journal.check().to_github().startswith("::error ")
    edit(project, rule, "<<<<<<< HEAD\n", "")
    assert (kinds(journal), kinds(journal, staged=True)) == ([], unread)


def test_a_damaged_archive_and_a_journal_that_is_not_checked_out_are_errors(journal, project, rule):
    write(project, {".arx/archive.jsonl": '{"id": "torn', "src/a.js": ""})
    assert kinds(journal) == [("error", "unreadable", "archive")]
    (project / ".arx/archive.jsonl").unlink()
    commit(project)
    git(project, "sparse-checkout", "set", "src")
    assert [kind for _, kind, _ in kinds(journal)] == ["unreadable"]


@pytest.mark.parametrize("key", ["forbid", "Forbidden", "frobids", "path", "rest_on", "supercedes", "amend", "titel"])
def test_a_key_that_is_nearly_a_known_one_is_a_warning(journal, project, key):
    harmless = dict.fromkeys(("status", "author", "data", "tags", "source", "updated", "uid", "reviewers"), "x")
    write_entry(project, "decision-2026-01-01-aaaaaa", **harmless, revised="2026-01-02", **{key: "axios"})
    (finding,) = journal.check().findings
    assert (finding.severity, finding.kind, f"'{key}'" in finding.message) == ("warning", "unknown-key", True)


@pytest.mark.parametrize(
    ("whom", "old", "new"),
    [
        ("rule", "  - src/\n", ""),
        ("rule", "forbids:", "forbid:"),
        ("rule", "  - moment", "  - momentjs"),
        ("rule", "paths:", "reversed_by: {ended}\npaths:"),
        ("override", "  - src/old/\n", "  - src/old/\n  - src/\n"),
        ("override", "paths:\n  - src/old/\n", ""),
        ("note", "type: clarification", "type: override"),
        ("other", "title:", "supersedes: {rule}\ntitle:"),
        ("ended", None, None),
        ("rule", None, None),
    ],
)
def test_an_edit_or_deletion_that_lifts_a_rule_is_an_error(journal, project, rule, whom, old, new):
    entries = {
        "rule": rule,
        "override": journal.add("override", "Old code", amends=rule.id, paths="src/old/"),
        "note": journal.add("clarification", "Also in tests", amends=rule.id),
        "other": journal.add("decision", "Other"),
        "ended": journal.reverse(journal.add("override", "Anywhere", amends=rule.id).id),
    }
    commit(project)
    if old is None:
        (project / f".arx/journal/{entries[whom].id}.md").unlink()
    else:
        edit(project, entries[whom], old, new.format(**{name: entry.id for name, entry in entries.items()}))
    (finding,) = (one for one in journal.check().findings if one.severity == "error")
    assert (finding.kind, finding.id) == ("history-edited", entries[whom].id)
    assert "Restore the entry" in finding.message and f"arx reverse {rule.id}" in finding.message


def test_an_edit_that_lifts_nothing_is_no_error(journal, project, rule):
    override = journal.add("override", "Old code", amends=rule.id, paths="src/old/")
    other = journal.add("decision", "No axios", forbids="axios")
    commit(project)
    edit(project, override, "src/old/", "src/old/a.js")
    edit(project, rule, "use Temporal", "use Temporal now")
    edit(project, other, "No axios", "No Axios")
    journal.reverse(other.id)
    assert not journal.check().failed()


def test_moving_a_record_without_importing_it_is_drift(journal, project):
    journal.import_adrs(write_records(project, {"1-poll.md": nygard("Poll")}))
    commit(project)
    git(project, "mv", "docs/adr", "docs/decisions")
    assert (
        [kind for _, kind, _ in kinds(journal)] == [kind for _, kind, _ in kinds(journal, all=True)] == ["source-drift"]
    )
    journal.import_adrs(project / "docs/decisions")
    assert kinds(journal) == []
    commit(project)
    write(project, {"docs/decisions/1-poll.md": nygard("Poll", "Deprecated")})
    assert [kind for _, kind, _ in kinds(journal)] == ["source-drift"]
    report = journal.import_adrs()
    assert ([one.change for one in report.imported], report.unresolved) == (["reversed"], ())


def test_a_merge_that_loses_an_entry_of_one_side_is_found(journal, project):
    """Git takes the compacted file and the new one for a rename, and so puts the redacted text in the new one."""
    body = "The password is swordfish.\n" + "Prices change once an hour.\n" * 20
    old, dropped = journal.add("decision", "Old", body=body), journal.add("risk", "Dropped")
    commit(project)
    git(project, "switch", "-qc", "other")
    new = journal.supersede(old.id, "New", body=body)
    journal.compact(0)
    (project / f".arx/journal/{dropped.id}.md").unlink()
    commit(project)
    git(project, "switch", "-q", "main")
    journal.redact("swordfish")
    commit(project)
    assert git(project, "merge", "other", check=False).returncode
    git(project, "add", "-A")
    assert [id for _, kind, id in kinds(journal, staged=True) if kind == "history-edited"] == [new.id]
    commit(project)
    (problem,) = (one for one in journal.doctor().problems if one.kind == "overwritten")
    git(project, *problem.fix.partition(": git ")[2].split())
    assert journal.get(new.id).title == "New"
