"""Staying in step with the records: proposals, grounds, the dates of revisions, known sources and drift."""

import json
import shutil
from pathlib import Path

import pytest

from arx_engine import InvalidInputError, Journal
from tests.importing.records import PROSE, by_source, nygard, pairs, write_records
from tests.support import arx, commit, git, stored_bytes


@pytest.fixture
def run(journal, project):
    def run(**files):
        named = {f"{name[1:].replace('_', '-')}.md": text for name, text in files.items()}
        report = journal.import_adrs(write_records(project, named))
        assert not journal.import_adrs().imported
        assert not journal.forks() and not journal.problems()
        return report

    return run


def commit_on(project, day):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "records", "--date", f"{day}T12:00:00Z")


def test_a_proposal_challenges_until_its_record_is_accepted(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Proposed\n\nSupersedes ADR-1"))
    poll, proposal = journal.get("ADR 1"), journal.get("ADR 2")
    assert (proposal.type, proposal.challenges, poll.active) == ("proposal", (poll.id,), True)
    run(_2_queue=nygard("Queue", "Accepted\n\nSupersedes ADR-1"))
    queue = journal.get("adr-2")
    assert (queue.type, queue.revises, queue.challenges) == ("decision", (proposal.id,), ())
    assert queue.supersedes == (proposal.id, poll.id)


@pytest.mark.parametrize(("shelf", "type"), [("accepted", "decision"), ("rejected", "tombstone")])
def test_a_move_out_of_the_proposals_is_dated_by_its_commit(journal, project, shelf, type):
    directory = write_records(project, {"proposed/1-poll.md": f"# Poll\n\nDate: 2019-02-01\n\n{PROSE}"})
    git(project, "init", "-q")
    commit_on(project, "2019-02-01")
    journal.import_adrs(directory)
    (directory / "proposed").rename(directory / shelf)
    commit_on(project, "2024-05-01")
    assert [(entry.type, entry.date[:10]) for entry in journal.import_adrs().imported] == [(type, "2024-05-01")]
    assert not journal.import_adrs().imported


def test_a_folder_that_has_moved_is_reported_once(run, journal, project):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue"))
    (project / "docs/adr").rename(project / "docs/decisions")
    report = journal.import_adrs()
    assert ([doubt.source for doubt in report.unresolved], report.skipped) == (["docs/adr"], ())
    assert "name its new place" in report.unresolved[0].reason


def test_what_was_decided_does_not_become_a_proposal(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Proposed"))
    journal.accept("ADR002")
    assert not run().imported
    report = run(_1_poll=nygard("Poll", "Proposed"), _2_queue=nygard("Queue", "Proposed", more="Reworded."))
    assert [entry.type for entry in report.imported] == ["decision", "decision"]


def test_a_proposal_becomes_a_decision_once_the_old_record_names_it(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Draft"))
    run(_1_poll=nygard("Poll", "Superseded by ADR-2"))
    assert [(entry.title, entry.type) for entry in journal.list(state="active")] == [("Queue", "decision")]


def test_a_changed_record_names_what_rests_on_it(run, journal, project):
    run(_1_poll=nygard("Poll"), _2_cache=nygard("Cache", "Accepted\n\nBuilds on ADR-1"))
    cache = journal.get("ADR 2")
    [revised] = run(_1_poll=nygard("Poll", more="Reworded.")).imported
    assert revised.dependents == ((cache.id, "Cache", False),)
    assert journal.get(cache.id).rests_on == (revised.id,) and not journal.get(cache.id).in_doubt
    write_records(project, {"1-poll.md": nygard("Stop polling")})
    assert f"in doubt: {cache.id} - Cache" in arx(project, "import").stderr
    assert journal.get(cache.id).in_doubt and not journal.get("ADR 1").revises
    assert not run().imported


def test_a_revision_keeps_what_people_added_and_dropped(run, journal):
    stated = "Accepted\n\nDepends on ADR-1\n\nAmends ADR-2"
    run(_1_poll=nygard("Poll"), _2_cache=nygard("Cache"), _3_queue=nygard("Queue", stated))
    load = journal.add("assumption", "The load stays low")
    poll, cache = journal.get("ADR 1"), journal.get("ADR 2")
    journal.revise("ADR 3", "Queue, always", rests_on=[load.id], drop=[cache.id], paths=["src/"], forbids=["sleep"])
    assert not run().imported
    run(_3_queue=nygard("Queue", stated, more="Reworded."))
    queue = journal.get("ADR 3")
    assert (queue.title, queue.rests_on, queue.amends) == ("Queue, always", (poll.id, load.id), ())
    assert (queue.paths, queue.forbids) == (("src/",), ("sleep",))


def test_links_come_and_go_with_the_text(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue"))
    assert pairs(run(_1_poll=nygard("Poll", "Accepted, amended by ADR-2")), "amends") == {("1-poll", "2-queue")}
    assert journal.get("ADR 1").amended
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", more="Reworded."))
    assert not journal.get("ADR 1").amended


def test_links_in_the_text_can_be_followed(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", more="Unlike [polling](1-poll.md)."))
    assert journal.get("ADR 1").mentioned_by == (journal.get("ADR 2").id,)


@pytest.mark.parametrize(
    ("keys", "folder", "scope"),
    [
        ("tags: [adr, billing, vans]", "", "billing"),
        ("tags: [vans]\ncategory: Storage", "", "Storage"),
        ("applies_to:\n  - shop/till/**\ntags: vans", "", "shop/till"),
        ("tags: [vans]", "depot/", "depot"),
        ("tags: []\ncategory: none", "accepted/", None),
    ],
)
def test_a_scope_comes_from_the_folder_or_else_from_the_record(journal, project, keys, folder, scope):
    journal.import_adrs(write_records(project, {f"{folder}1-a.md": f"---\n{keys}\n---\n# A\n\n{PROSE}"}))
    assert journal.list()[0].scope == scope


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("[![x](https://badgen.net/badge/ADR/rejected/red)](README.md)", "rejected"),
        ('<img src="https://img.shields.io/static/v1?label=status&message=proposed">', "proposed"),
        ("## History\n\n| Date | Status |\n|-|-|\n| 2021-01-01 | Accepted |\n| 2022-01-01 | Retired |", "retired"),
        ("Status: Accepted\n\n## History\n\n- 2020-01-01: Rejected\n- 2021-01-01: Accepted", "accepted"),
        ("Status: Accepted\n\n## History\n\n- 2021-01-01: Dropped the appendix", "accepted"),
    ],
)
def test_badges_and_histories(run, head, status):
    assert run(_1_a=f"# A\n\n{head}\n\n{PROSE}").imported[0].status == status


def test_a_revision_dates_from_the_commit_that_changed_the_record(run, journal, project, tmp_path):
    git(project, "init", "-q")
    run(_1_poll=nygard("Poll", "Proposed", "2019-02-03"), _2_cache=nygard("Cache", date="2019-02-04"))
    commit_on(project, "2019-02-05")
    write_records(project, {"1-poll.md": nygard("Poll", date="2019-02-03")})
    write_records(project, {"2-cache.md": nygard("Cache", "Deprecated", "2019-02-04")})
    commit_on(project, "2025-06-07")
    git(tmp_path, "clone", "-q", str(project), "branch")
    assert [(entry.date[:10], entry.date_from) for entry in run().imported] == [("2025-06-07", "commit")] * 2
    in_force = [entry.title for entry in journal.list(as_of="2020-01-01") if entry.in_force]
    assert in_force == ["Cache"]
    with Journal.open(tmp_path / "branch") as other:
        other.import_adrs()
    assert stored_bytes(tmp_path / "branch") == stored_bytes(project)


def test_a_date_that_the_record_gained_dates_its_revision(run):
    run(_1_poll=nygard("Poll", "Proposed", "2019-02-03"))
    [entry] = run(_1_poll=nygard("Poll", "Accepted on 2024-05-06", "2019-02-03")).imported
    assert (entry.date[:10], entry.date_from) == ("2024-05-06", "record")


def test_without_a_path_every_known_source_is_imported(journal, project, tmp_path):
    journal.import_adrs(write_records(project, {"api/1-a.md": nygard("A"), "accepted/2-b.md": nygard("B")}))
    journal.import_adrs(write_records(project, {"1-c.md": nygard("C"), "2-d.md": nygard("D")}, "notes") / "1-c.md")
    journal.import_adrs(write_records(project, {"DECISIONS.md": "## 1. E\n\nText.\n"}, ".") / "DECISIONS.md")
    outside = write_records(tmp_path, {"1-f.md": nygard("F")}, "elsewhere")
    journal.import_adrs(outside)
    write_records(project, {"ui/3-g.md": nygard("G")})
    write_records(project, {"DECISIONS.md": "## 1. E\n\nText.\n\n## 2. H\n\nText.\n"}, ".")
    write_records(tmp_path, {"2-private.md": nygard("Private")}, "elsewhere")
    report = journal.import_adrs()
    assert sorted(entry.title for entry in report.imported) == ["G", "H"]
    assert [one.source for one in report.skipped if "outside the project" in one.reason] == [outside.as_posix()]
    assert by_source(journal)["ui/3-g"].scope == "ui"


def test_a_known_folder_that_became_a_link_is_not_followed(run, journal, project, tmp_path):
    run(_1_poll=nygard("Poll"))
    shutil.rmtree(project / "docs/adr")
    (project / "docs/adr").symlink_to(write_records(tmp_path, {"2-private.md": nygard("Private")}, "elsewhere"))
    assert not journal.import_adrs().imported


def test_check_writes_nothing_and_says_whether_anything_would_change(run, project):
    run(_1_poll=nygard("Poll"))
    assert arx(project, "import", "--check").stdout.endswith("1 skipped, 0 unresolved\n")
    write_records(project, {"1-poll.md": nygard("Poll", "Deprecated")})
    before = stored_bytes(project)
    assert len(json.loads(arx(project, "import", "--check", "--json", status=1).stdout)["imported"]) == 1
    assert stored_bytes(project) == before


def test_a_failed_dry_run_does_not_hide_an_earlier_write(project):
    with Journal.open(project, auto_refresh=False) as journal:
        assert not journal.list()
        entry = journal.add("decision", "Poll")
        with pytest.raises(InvalidInputError, match="does not exist"):
            journal.import_adrs(project / "absent", dry_run=True)
        assert [one.id for one in journal.list()] == [entry.id]


def drift(journal):
    return [(one.path, one.id) for one in journal.check(all=True).findings if one.kind == "source-drift"]


def test_drift(run, journal, project):
    git(project, "init", "-q")
    run(_1_a=nygard("A", "Superseded by ADR-2"), _2_b=nygard("B"), _3_c=nygard("C"), _4_d=nygard("D"))
    log = write_records(project, {"DECISIONS.md": "## D-1: E\n\nText.\n\n## D-2: F\n\nSupersedes D-1.\n"}, ".")
    journal.import_adrs(log / "DECISIONS.md")
    commit(project)
    assert drift(journal) == []
    journal.revise("ADR 2", body="In a person's words.")
    changed, ended = journal.get("ADR 3").id, journal.get("ADR 4").id
    journal.reverse(ended, "It failed")
    write_records(project, {"3-c.md": nygard("C", more="Reworded.")})
    assert drift(journal) == [("docs/adr/3-c.md", changed), ("docs/adr/4-d.md", ended)]
    run(_4_d=nygard("D", "Deprecated"))
    (log / "DECISIONS.md").write_text("## D-1: E\n\nText.\n\n## D-2: F\n\nOther.\n", encoding="utf-8")
    assert drift(journal) == [("DECISIONS.md", journal.get("D-2").id)]


def test_a_journal_of_the_first_release_is_imported_again_without_loss_or_duplicates(journal, project):
    """The fixture's records were written for this test, and its entries by arx 0.1.0."""
    fixture = Path(__file__).with_name("first_release")
    shutil.copytree(fixture / "adr", project / "adr")
    shutil.copytree(fixture / "journal", project / ".arx/journal")
    assert len(journal.list()) == 17 and not journal.problems()
    before = stored_bytes(project)
    report = journal.import_adrs()
    assert {(entry.source.removeprefix("adr/"), entry.change) for entry in report.imported} == {
        ("05-formular.md", "linked"),
        ("06-telefon.md", "reversed"),
        ("10-bikes.md", "linked"),
        ("13-cards.md", "linked"),
        ("DECISIONS.md#d-21-close-on-mondays", "new"),
        ("DECISIONS.md#d-22-open-at-six", "new"),
    }
    not_records = ["adr/11-till.fr.md", "adr/DECISIONS.md", "adr/glossary.md"]
    assert [one.source for one in report.unresolved if "stays active" in one.reason] == not_records
    holding = [entry.title for entry in journal.list() if entry.in_force and entry.source not in not_records]
    assert sorted(holding) == [
        *("BEP 8: Ovens", "Bikes", "Cache", "Cards", "Close on Mondays", "Formular", "Open at six"),
        *("Queue", "Roggen", "Till"),
    ]
    assert journal.get("ADR 10").amends == (journal.get("ADR 9").id,)
    assert before.items() <= stored_bytes(project).items()
    assert not journal.forks() and not journal.problems() and not journal.import_adrs().imported
