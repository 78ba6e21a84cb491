"""An import lets nothing hold that should not, and reads nothing that it was not asked to."""

import json

import pytest

from arx_engine import InvalidInputError
from tests.check.repositories import commit_as, write
from tests.importing.records import by_source, nygard, write_records
from tests.support import arx, git


def holding(journal):
    return sorted(entry.title for entry in journal.list(is_="holding"))


@pytest.mark.parametrize(
    "status", ["❌", "🚧 ❓", ":x:", "Mothballed", "???", "![](cross.png)", "~~Accepted~~", "- [ ] Accepted"]
)
def test_a_status_that_is_not_understood_waits_in_the_review(journal, project, status):
    report = journal.import_adrs(write_records(project, {"1-fax.md": nygard("Fax", status)}))
    assert holding(journal) == [] and "not understood" in report.unresolved[0].reason
    assert "is not understood" in arx(project, "review").stdout
    assert "is not understood" in json.loads(arx(project, "review", "--json").stdout)["proposals"][0]["reason"]
    assert not journal.import_adrs().imported
    assert journal.accept("adr-1").extra == {"source": "docs/adr/1-fax.md"}
    assert not journal.import_adrs().imported and holding(journal) == ["Fax"]


@pytest.mark.parametrize(
    "head", ["**Status:** :x:", "| Status | ❌ |\n|-|-|", '---\nstatus: "❌"\n---', "Status\n------\n⛔"]
)
def test_a_sign_for_a_status_wherever_it_stands(journal, project, head):
    journal.import_adrs(write_records(project, {"1-fax.md": f"{head}\n\n# Fax\n\n## Decision\n\nWe fax."}))
    assert [entry.type for entry in journal.list()] == ["proposal"]


def test_such_a_record_replaces_nothing_until_it_is_understood(journal, project):
    records = {
        "1-poll.md": nygard("Poll"),
        "2-queue.md": nygard("Queue", "Blessed. Supersedes ADR-1"),
        "3-fax.md": nygard("Fax", "Superseded by ADR-4"),
        "4-mail.md": nygard("Mail", "Blessed"),
    }
    journal.import_adrs(write_records(project, records))
    assert holding(journal) == ["Poll"]
    write(project, {".arx/vocabulary.toml": '[status]\naccepted = ["blessed"]'})
    journal.import_adrs()
    assert holding(journal) == ["Mail", "Queue"] and not journal.forks() and not journal.import_adrs().imported
    assert journal.get("adr-4").waiting_because is None


def test_a_decision_whose_status_becomes_unclear_stays_and_is_reported(journal, project):
    journal.import_adrs(write_records(project, {"1-fax.md": nygard("Fax")}))
    report = journal.import_adrs(write_records(project, {"1-fax.md": nygard("Fax", "❌")}))
    assert holding(journal) == ["Fax"] and "stays a decision" in report.unresolved[0].reason


@pytest.mark.parametrize(
    ("encoding", "title", "status"),
    [("shift_jis", "注文はデータベースに保存する", "却下"), ("gb18030", "订单保存在数据库中", "已拒绝")],
)
def test_a_record_in_a_legacy_encoding(journal, project, encoding, title, status):
    report = journal.import_adrs(write_records(project, {"1-db.md": nygard(title, status).encode(encoding)}))
    assert "is not Unicode" in report.notes[0]
    assert (journal.get("adr-1").title, holding(journal)) == (title, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("template.md", nygard("1. Keep a log of choices", "Draft")),
        ("adr-template.md", nygard("Use a queue")),
        ("templates/long.md", nygard("Use a queue", "Draft")),
        ("CHANGELOG-2024.md", "# What changed\n\nWe added a queue."),
        ("Deprecated-ADRs/README.md", "# Old\n\nWe keep these for their reasons."),
        ("bep-0000.md", nygard("BEP 0 - A brief name for the idea", "Draft | Proposed | Accepted | Rejected")),
        ("CHANGELOG.md", "# Changes\n\n## ADR-7 added (2024-03-11)\n\nNew.\n\n## ADR-8 added (2024-04-01)\n\nNew."),
        ("notes.md", "# Changelog\n\n## [1.2.0] - 2024-03-11\n\nStatus: released\n\n- Added a queue"),
        ("rejected/README.md", "# Turned down\n\nWe keep these for their reasons."),
        ("superseded/index.md", nygard("Old ones", "Superseded")),
    ],
)
def test_what_is_no_decision(journal, project, name, text):
    directory = write_records(project, {name: text})
    for named in (directory, directory if "/" in name else directory / name):
        assert not journal.import_adrs(named).imported


@pytest.mark.parametrize(
    "name", ["history.md", "2024-03-01-release-notes.md", "news/README.md", "templates/use-ejs.md"]
)
def test_a_record_is_one_whatever_its_subject(journal, project, name):
    journal.import_adrs(write_records(project, {name: nygard("Keep it")}))
    assert holding(journal) == ["Keep it"]


def test_a_record_that_is_renumbered_as_it_ends_is_found_by_its_new_number(journal, project):
    directory = write_records(project, {"1-poll.md": nygard("1. Poll")})
    journal.import_adrs(directory)
    (directory / "1-poll.md").unlink()
    journal.import_adrs(write_records(project, {"7-poll.md": nygard("7. Poll", "Deprecated")}))
    assert journal.get("adr-7").state == "reversed" and not journal.import_adrs().imported


def test_records_that_swap_their_numbers_keep_their_entries(journal, project):
    directory = write_records(project, {"1.md": nygard("1. Poll"), "2.md": nygard("2. Cache")})
    journal.import_adrs(directory)
    journal.revise("adr-1", forbids="kafka")
    report = journal.import_adrs(write_records(project, {"1.md": nygard("1. Cache"), "2.md": nygard("2. Poll")}))
    assert [one.change for one in report.imported] == ["revised", "revised"] and not journal.import_adrs().imported
    assert (journal.get("adr-2").title, journal.get("adr-2").forbids) == ("Poll", ("kafka",))
    assert journal.get("adr-1").title == "Cache"


def test_a_record_that_leaves_the_folder_of_rejected_ones_holds(journal, project):
    directory = write_records(project, {"rejected/1-poll.md": "# 1. Poll\n\n## Decision\n\nWe poll."})
    journal.import_adrs(directory)
    journal.import_adrs(directory / "rejected")
    assert holding(journal) == []
    (directory / "rejected/1-poll.md").rename(directory / "1-poll.md")
    journal.import_adrs(directory)
    assert holding(journal) == ["Poll"]


def test_a_file_that_git_ignores_is_read_only_when_it_is_named(journal, project):
    git(project, "init", "-q")
    write(project, {".gitignore": "*-private.md\n"})
    directory = write_records(
        project, {f"{n}-private.md": nygard(f"Pay {n}") for n in (2, 3)} | {"1-a.md": nygard("A")}
    )
    report = journal.import_adrs(directory)
    assert holding(journal) == ["A"] and "git ignores it" in report.skipped[0].reason
    journal.import_adrs(directory / "2-private.md")
    write_records(project, {"2-private.md": nygard("Pay 2", more="CANARY")})
    assert not journal.import_adrs().imported and holding(journal) == ["A", "Pay 2"]


def test_a_vocabulary_that_stands_for_too_much_is_refused(journal, project):
    write(project, {".arx/vocabulary.toml": f'[dates]\nmonths = ["{"(a|b|c)" * 25}"]'})
    with pytest.raises(InvalidInputError, match="limit of 300 phrases"):
        journal.import_adrs(write_records(project, {"1-a.md": nygard("A")}))


def test_each_text_of_a_record_is_credited_to_whoever_wrote_it(journal, project):
    git(project, "init", "-q")
    for author, number, more in (("Ada", 1, ""), ("Grace", 2, "Every minute."), ("Edsger", 3, "Every hour.")):
        directory = write_records(project, {"1-poll.md": nygard("Poll", more=more)})
        commit_as(project, author, f"Edit (#{number})")
        journal.import_adrs(directory)
        commit_as(project, "Bot")
    git(project, "mv", "docs/adr", "docs/decisions")
    journal.import_adrs(project / "docs/decisions")
    commit_as(project, "Mover")
    journal.revise("adr-1", paths="src/")
    assert journal.provenance("adr-1") is None
    commit_as(project, "Barbara", "Add a path (#4)")
    credits = [journal.provenance(version.id) for version in journal.history("adr-1")]
    expected = [("Ada", 1), ("Grace", 2), ("Edsger", 3), ("Edsger", 3), ("Barbara", 4)]
    assert [(one.author, one.pull_request) for one in credits] == expected


def test_a_record_held_until_the_commit_that_deprecated_it(journal, project):
    git(project, "init", "-q")
    for day, status, more in (
        ("2021-03-04", "Accepted", ""),
        ("2023-01-01", "Deprecated", ""),
        ("2025-01-01", "Deprecated", "Typo"),
    ):
        directory = write_records(project, {"1-poll.md": nygard("Poll", status, more=more)})
        commit_as(project, "Ada", day=day)
    journal.import_adrs(directory)
    id = by_source(journal)["1-poll"].id
    assert [journal.get(id, as_of=year).state for year in ("2022", "2024")] == ["active", "reversed"]
