"""What one file becomes: its title, status, date and scope, or the reason why it is skipped."""

import os

import pytest

from arx_engine import InvalidInputError
from tests.importing.records import PROSE, by_source, nygard, short, write_records
from tests.support import commit, git, needs_links, stored_bytes


@pytest.fixture
def read(journal, project):
    def read(text, name="0004-use-a-queue.md"):
        return journal.import_adrs(write_records(project, {name: text}), dry_run=True)

    return read


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        *(
            (f"{number}Queue orders", "Queue orders")
            for number in (
                *("4. ", "4 ", "0004 ", "0004 - ", "4: ", "ADR 4: ", "ADR-0004 — ", "ADR004: ", "[ADR-4] ", "ADR #4. "),
                *("SHOP-ADR-API-0004: ", "ADR: ", "Decision 4: ", "Architecture Decision Record: ", "RFC-4: "),
                *("2021-03-04 ", "[DEPRECATED] ", "ADR-4: [Draft] ", "Title: ", "📝 ADR 4 | "),
            )
        ),
        ("**Queue** `orders` [now](x.md) <!-- short -->", "Queue orders now"),
        ("~~4. Queue orders~~ (superseded)", "Queue orders"),
        ("Queue orders {#adr-4}", "Queue orders"),
        ("ADR-4: 3 queues for orders", "3 queues for orders"),
        ("4. 2FA for staff", "2FA for staff"),
        ("12-factor apps", "12-factor apps"),
        ("Return Vec<T> & friends", "Return Vec<T> & friends"),
        ("Number the ADR files", "Number the ADR files"),
        ("ADR tooling", "ADR tooling"),
        ("4. Metadata", "Metadata"),
        ("Date handling: use UTC", "Date handling: use UTC"),
        ("[Queue orders]", "Queue orders"),
        ("Architecture decision records", "Architecture decision records"),
        ("Use the email template", "Use the email template"),
        ("{short title of the decision}", "Use a queue"),
        ("ADR 4", "Use a queue"),
        ("N. Brief decision title", "Use a queue"),
    ],
)
def test_titles(read, heading, title):
    assert read(nygard(heading)).imported[0].title == title


@pytest.mark.parametrize(
    "head",
    [
        "---\ntitle: 'ADR004: Queue orders'\n---\n",
        "Queue orders\n============\n",
        "## 4. Queue orders\n",
        "# ADR 4\n\n## Title\n\nQueue orders\n",
        "# ADR 4\n\n## Queue orders\n",
        "---\ntitle: Queue orders\n---\n# Context\n\nText.\n\n# Decision\n",
        "Title: Queue orders\nStatus: Final\n\nAbstract\n========\n\nText.\n\nMotivation\n==========\n",
        "# Architecture Decision Record\n\n| Title | Queue orders |\n|-|-|\n| Status | Accepted |\n",
    ],
)
def test_a_title_may_stand_elsewhere(read, head):
    assert read(f"{head}\n{PROSE}").imported[0].title == "Queue orders"


@pytest.mark.parametrize(
    ("stated", "status", "types"),
    [
        ("Accepted", "accepted", "decision"),
        ("✅ **APPROVED** by the board on 3 May 2021", "approved", "decision"),
        ("{ proposed }", "proposed", "proposal"),
        ("Draft", "draft", "proposal"),
        ("Dry run", "dry run", "proposal"),
        ("We will know more once the vendor has answered", None, "proposal"),
        ("Proposed / Accepted / Rejected", None, "proposal"),
        ("Proposed → Accepted", "accepted", "decision"),
        ("Accepted\n\nRejected alternatives are listed below.", "accepted", "decision"),
        ("Accepted\n\nRejected: polling, cron", "accepted", "decision"),
        ("Accepted (previously rejected)", "accepted", "decision"),
        ("Accepted; option B was rejected", "accepted", "decision"),
        ("~~Rejected~~ Accepted", "accepted", "decision"),
        ("- Accepted 2021-05-01\n- Rejected 2021-04-01", "accepted", "decision"),
        ("Partially deprecated", "partly deprecated", "decision"),
        ("Accepted\n\n```\nStatus: rejected\n```", "accepted", "decision"),
        ("On-hold", "on hold", "defer"),
        ("Deferred until the audit", "deferred", "defer"),
        ("Accepted 2021-04-01\n\nPostponed 2021-05-01", "postponed", "defer"),
        ("Rejected", "rejected", "decision tombstone"),
        ("Rejected in favour of doing nothing", "rejected", "decision tombstone"),
        ("Not accepted", "not accepted", "decision tombstone"),
        (":x: Withdrawn", "withdrawn", "decision tombstone"),
        ("~~Accepted~~ Deprecated", "deprecated", "decision tombstone"),
        ("Accepted, now obsolete", "obsolete", "decision tombstone"),
        ("Proposed\n\nAccepted\n\nDeprecated", "deprecated", "decision tombstone"),
        ("Proposed 2020-01-01, Accepted 2020-02-01, Deprecated 2021-01-01", "deprecated", "decision tombstone"),
        ("This decision has been deprecated.", "deprecated", "decision tombstone"),
        ("![Rejected](rejected.svg)", "rejected", "decision tombstone"),
        ("![status](https://img.shields.io/badge/Status-Rejected-red)", "rejected", "decision tombstone"),
    ],
)
def test_statuses(read, stated, status, types):
    imported = read(nygard("Queue", stated)).imported
    assert (imported[0].status, " ".join(entry.type for entry in imported)) == (status, types)


@pytest.mark.parametrize(
    ("head", "tail", "status"),
    [
        ("> **Deprecated**: we no longer take orders.", "", "deprecated"),
        ("Status\n: Rejected", "", "rejected"),
        ("| Status | Date |\n|-|-|\n| Rejected | 2021-01-01 |", "", "rejected"),
        ("## Metadata\n\n- State: withdrawn", "", "withdrawn"),
        ("## Summary\n\n### Status\n\nDecided", "", "decided"),
        ("Deprecated APIs slow us down.", "", None),
        ("Deprecated: no", "", None),
        ("## 一、状态\n\n已接受", "", "接受"),
        ("", "## Options\n\n### Cron\n\n**Status:** Rejected\n\n### Kafka\n\n#### Status\n\nRejected", None),
        ("", "### Cron\n\nStatus: Rejected", None),
        ("", "## Rejected\n\nCron.", None),
        ("", "~~~markdown\n## Status\n\nRejected\n~~~", None),
    ],
)
def test_where_a_status_counts(read, head, tail, status):
    assert read(f"# Queue\n\n{head}\n\n{PROSE}\n{tail}").imported[0].status == status


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ("Date: 4th of March, 2021", "2021-03-04"),
        ("* Date: [2021-03-04](https://example.com/2019-01-01)", "2021-03-04"),
        ("Date: 24/03/2021", "2021-03-24"),
        ("Date: March 2021", "2021-03-01"),
        ("2021-03-04", "2021-03-04"),
        ("Last updated: 2022-01-01\nCreated: 2021-03-04\nNext review date: 2020-01-01", "2021-03-04"),
        ("Date: 2022-01-01\n\n## Status\n\nProposed on 2021-03-04, accepted on 2021-04-04", "2021-03-04"),
        ("## Changelog\n\n* 2022-01-01: Reworded\n* 2021-03-04: First version", "2021-03-04"),
        ("## Date\n\nMar 4, 2021\n\n## Background\n\nIt broke on 2019-01-01.", "2021-03-04"),
    ],
)
def test_the_earliest_stated_date(read, head, date):
    entry = read(f"# Queue\n\n{head}\n\n{PROSE}").imported[0]
    assert (entry.date[:10], entry.date_from) == (date, "record")


def test_without_a_date_the_name_then_git_then_the_file(journal, project):
    git(project, "init", "-q")
    write_records(project, {"0001-moved.md": nygard("Moved", date=None)}, "old")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "first", "--date", "2019-05-06T23:30:00-02:00")
    (project / "docs").mkdir()
    git(project, "mv", "old", "docs/adr")
    commit(project)
    files = {"20180102-named.md": nygard("Named", date=None), "0002-loose.md": nygard("Loose", date="03/04/2021")}
    directory = write_records(project, files)
    os.utime(directory / "0002-loose.md", (1_600_000_000, 1_600_000_000))
    report = journal.import_adrs(directory)
    assert [(entry.title, entry.date, entry.date_from) for entry in report.imported] == [
        ("Moved", "2019-05-07T01:30:00Z", "commit"),
        ("Loose", "2020-09-13T00:00:00Z", "file"),
        ("Named", "2018-01-02T00:00:00Z", "name"),
    ]
    assert [doubt.text for doubt in report.unresolved] == ["03/04/2021"]


def test_an_entry_holds_the_whole_record(journal, project):
    text = "---\nstatus: Proposed\ndate: 2021-03-04\n---\n# 4. Queue\n\n" + PROSE
    directory = write_records(project, {"shop/orders/decisions/0004-q.md": text, "archive/0001-p.md": nygard("P")})
    journal.import_adrs(directory)
    entries = by_source(journal)
    entry = entries["shop/orders/decisions/0004-q"]
    assert (entry.type, entry.body, entry.scope) == ("proposal", text.strip(), "shop/orders")
    assert entry.extra == {"source": "docs/adr/shop/orders/decisions/0004-q.md", "status": "proposed"}
    assert entries["archive/0001-p"].scope is None
    assert (directory / "shop/orders/decisions/0004-q.md").read_bytes() == text.encode()
    assert not journal.doctor().problems


def test_records_of_one_day_keep_their_order(journal, project):
    journal.import_adrs(write_records(project, {f"{n}-x.md": nygard(f"{n}. Step {n}") for n in range(1, 13)}))
    assert [entry.title for entry in journal.list()] == [f"Step {n}" for n in range(12, 0, -1)]


def test_a_name_before_every_title_is_dropped(journal, project):
    journal.import_adrs(write_records(project, {f"000{n}-x.md": nygard(f"Big Shop - Step {n}") for n in range(5)}))
    assert [entry.title for entry in journal.list()] == [f"Step {n}" for n in range(4, -1, -1)]


@needs_links
def test_files_are_sorted_by_content_and_all_are_accounted_for(journal, project):
    hints = "## Context\n\nWhat forces are at play?\n\n## Decision\n\nDescribe the answer to them.\n"
    records = {
        "0001-email-template.md": nygard("Email template"),
        "template.md": nygard("Render pages from one template"),
        "README.md": nygard("Keep one repository"),
        "0002-lazy.md": nygard("Decision record template", more="Kept for the till, the depot and the vans. " * 9),
        "0003-terse.md": "# Use tabs\n\nBecause the editor does.\n",
        "0004-issue-template.md": nygard("Issue template", date="YYYY-MM-DD"),
        "0011-index.md": "# Add an index on orders\n\nLook-ups were slow.\n",
        "no-number.md": f"# Queue\n\n{PROSE}",
    }
    others = {
        "0000-start-here.md": f"# [Title]\n\nDate: YYYY-MM-DD\n\n## Status\n\nProposed\n\n{hints}",
        "0099-blank.md": "# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n## Context\n\n## Decision\n",
        "adr000-template.md": f"# ADR000: Shop ADR Template\n\n## Status\n\nAccepted\n\n{hints}",
        "0000-template.md": nygard("Say what was chosen", "Proposed"),
        "adr-process.md": nygard("ADR process"),
        "0098-all.md": "# Everything\n\n* [Tabs](0003-terse.md)\n* [Lazy](0002-lazy.md)\n",
        "0097-how.md": "# How to write a record\n\nKeep it short.\n\n```\n## Status\nAccepted\n## Decision\n```\n",
        "index.md": "# Decision log\n\n| ADR | Status |\n|-|-|\n| [2](0002-lazy.md) | Superseded by ADR-3 |\n",
        "process.md": "# Our process\n\n## Status\n\n- Proposed: new\n- Accepted: agreed\n- Rejected: not agreed\n",
        "list.md": "# All\n\n## ADR-1: Mail\n\nIn short.\n\n## ADR-2: Lazy\n\nIn short.\n",
        "glossary.md": "# Glossary\n\n**Status:** Accepted | **Date:** 2024-03-11\n\n**Crumb**: a loaf's inside.\n",
        "CONTRIBUTING.md": "# How to contribute\n\nStatus: Accepted\n\n## 1. Fork\n\nDo.\n\n## 2. Ask\n\nDo.\n",
        "vorlage.md": "# ADR-XXXX: Titel\n\n- Status: vorgeschlagen / angenommen / abgelehnt\n\n## Kontext\n\nWarum?\n",
        "format.md": f"# Architecture Decision Records\n\n## Status\n\nAccepted, usually.\n\n{PROSE}",
        "0005-empty.md": "\n",
        "0006-binary.md": b"\x89PNG\0\0\0",
        "0007-huge.md": nygard("Huge", more="x" * 4 * 1024 * 1024),
        "0008-nearly-huge.md": nygard("Huge").ljust(4 * 1024 * 1024 - 9, "x"),
        "images/flow.png": b"\x89PNG",
        ".adr-dir": "docs/adr",
    }
    directory = write_records(project, records | others)
    (project / "private.md").write_text(nygard("Private"), encoding="utf-8")
    (directory / "0009-link.md").symlink_to(project / "private.md")
    (directory / "loop").symlink_to(directory)
    os.mkfifo(directory / "0010-pipe.md")
    report = journal.import_adrs(directory)
    assert sorted(entry.source for entry in report.imported) == sorted(f"docs/adr/{name}" for name in records)
    reasons = {skipped.source.removeprefix("docs/adr/"): skipped.reason for skipped in report.skipped}
    assert reasons.keys() == {*others, "0009-link.md", "loop", "0010-pipe.md"}
    assert "4 MiB" in reasons["0007-huge.md"] and "4 MiB" in reasons["0008-nearly-huge.md"]
    assert "symbolic link" in reasons["0009-link.md"]
    assert not report.linked


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings(read, encoding):
    text = nygard("Café “menus”", "Rejected")
    assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)
    assert read(text).imported[0].title == "Café “menus”"


def test_a_folder_outside_the_project_keeps_its_whole_path(journal, tmp_path):
    directory = write_records(tmp_path, {"0001-a.md": nygard("A")}, "elsewhere")
    assert [short(entry.source) for entry in journal.import_adrs(directory).imported] == [
        f"{directory.as_posix()}/0001-a"
    ]


def test_refusals_write_nothing(journal, project):
    directory = write_records(project, {"0001-a.md": nygard("A")})
    for path, cause in ((project / "absent", "does not exist"), (None, "nothing has been imported yet")):
        with pytest.raises(InvalidInputError, match=cause):
            journal.import_adrs(path)
    assert journal.import_adrs(directory, dry_run=True).imported
    assert not journal.exists
    journal.import_adrs(directory)
    before = stored_bytes(project)
    with pytest.raises(InvalidInputError, match="part of the journal"):
        journal.import_adrs(project / ".arx/journal")
    assert not journal.import_adrs(project).imported
    assert stored_bytes(project) == before
