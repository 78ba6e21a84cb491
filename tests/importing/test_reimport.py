"""Importing again: after nothing, after a crash, and after the folder or the journal has changed."""

import shutil
import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from arx_engine import Journal, StorageError
from tests.importing.records import by_source, nygard, pairs, write_records
from tests.support import BIN, stored_bytes

FOLDER = {
    "0001-poll.md": nygard("1. Poll", "Superseded by ADR-2 and ADR-3", "2022-01-01"),
    "0002-queue.md": nygard("2. Queue", date="2021-01-01"),
    "0003-cache.md": nygard("3. Cache", "Deprecated on 2023-05-06"),
    "0004-shard.md": nygard("4. Shard", "Accepted\n\nSupersedes ADR-2"),
}


@pytest.fixture
def run(journal, project):
    """Writes records and imports them. Whatever happened, no file changes, nothing forks, and once is enough."""

    def run(**files):
        directory = write_records(project, {f"{name[1:].replace('_', '-')}.md": text for name, text in files.items()})
        before = stored_bytes(project)
        preview = journal.import_adrs(directory, dry_run=True)
        assert stored_bytes(project) == before
        report = journal.import_adrs(directory)
        assert report == preview
        assert before.items() <= stored_bytes(project).items()
        assert not journal.import_adrs(directory).imported
        assert not journal.forks() and not journal.problems()
        return report

    return run


def changes(report):
    return [(entry.title, entry.change) for entry in report.imported]


def active(journal):
    return sorted(entry.title for entry in journal.list(state="active"))


def test_two_clones_write_the_same_files(journal, project, tmp_path):
    journal.import_adrs(write_records(project, FOLDER))
    clone = tmp_path / "deeper/clone"
    directory = write_records(clone, {name: text.replace("\n", "\r\n") for name, text in reversed(FOLDER.items())})
    with Journal.open(clone) as other:
        other.import_adrs(directory)
    assert stored_bytes(clone) == stored_bytes(project)


def test_dates_stay_as_stated_even_backwards(journal, project):
    journal.import_adrs(write_records(project, FOLDER))
    lineage = journal.lineage(by_source(journal)["0001-poll"].id)
    assert [(entry.title, str(entry.date.date())) for entry in lineage.entries] == [
        ("Poll", "2022-01-01"),
        ("Queue", "2021-01-01"),
        ("Cache", "2021-03-04"),
        ("Shard", "2021-03-04"),
        ("Deprecated: Cache", "2023-05-06"),
    ]
    assert not journal.doctor().problems


@pytest.mark.parametrize("written", range(5))
def test_a_run_that_stopped_is_finished_by_the_next(journal, project, written):
    directory = write_records(project, FOLDER)
    report = journal.import_adrs(directory)
    whole = stored_bytes(project)
    for entry in report.imported[written:]:
        (project / f".arx/journal/{entry.id}.md").unlink()
    assert not journal.problems()
    journal.import_adrs(directory)
    assert stored_bytes(project) == whole


def test_imports_at_once_write_each_entry_once(journal, project):
    command = [BIN / "arx", "--root", project, "import", write_records(project, FOLDER)]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(journal.list()) == 5


def test_archived_records_are_known(journal, project):
    directory = write_records(project, FOLDER)
    journal.import_adrs(directory)
    assert len(journal.compact(0).moved) == 3
    report = journal.import_adrs(directory)
    assert not report.imported and not report.unresolved
    assert len([skipped for skipped in report.skipped if skipped.id]) == 4


def test_a_new_record_supersedes_the_entry_that_is_there(run, journal):
    first = run(_1_poll=nygard("Poll")).imported[0]
    report = run(_1_poll=nygard("Poll", "Superseded by ADR-2"), _2_queue=nygard("Queue"))
    assert changes(report) == [("Queue", "new")]
    assert journal.get(report.imported[0].id).supersedes == (first.id,)


def test_rewording_and_a_new_status_make_revisions(run, journal):
    run(_1_poll=nygard("Poll", "Deferred"))
    assert not run(_1_poll=nygard("Poll", "Deferred").replace("pile up", "pile\nup  ")).imported
    assert changes(run(_1_poll=nygard("Poll", "Accepted"))) == [("Poll", "revised")]
    assert changes(run(_1_poll=nygard("Poll often"))) == [("Poll often", "revised")]
    run(_1_poll=nygard("Poll", "Accepted"))
    assert [(entry.title, entry.type, entry.status, entry.state) for entry in journal.list()] == [
        ("Poll", "decision", "accepted", "active"),
        ("Poll often", "decision", "accepted", "superseded"),
        ("Poll", "decision", "accepted", "superseded"),
        ("Poll", "defer", "deferred", "superseded"),
    ]


def test_a_later_rejection_is_one_tombstone_until_the_record_is_accepted_again(run, journal):
    run(_1_poll=nygard("Poll"))
    assert changes(run(_1_poll=nygard("Poll", "Rejected"))) == [("Rejected: Poll", "reversed")]
    assert not run(_1_poll=nygard("Poll", "Mothballed")).imported
    assert changes(run(_1_poll=nygard("Poll", "Proposed"))) == [("Poll", "reinstated")]
    assert not journal.list(is_="holding")
    run(_1_poll=nygard("Poll", "Rejected"))
    assert changes(run(_1_poll=nygard("Poll"))) == [("Poll", "reinstated")]
    assert [(entry.title, entry.type) for entry in journal.list(state="active")] == [("Poll", "decision")]


def test_a_link_that_appears_later_repeats_the_successor(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue"))
    report = run(_1_poll=nygard("Poll", "Superseded by ADR-2"))
    assert (changes(report), pairs(report)) == ([("Queue", "linked")], {("1-poll", "2-queue")})
    assert active(journal) == ["Queue"]
    assert not run(_2_queue=nygard("Queue", more="Reworded.")).linked


def test_a_draft_takes_over_when_it_is_accepted(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Draft\n\nSupersedes ADR-1"))
    assert active(journal) == ["Poll", "Queue"]
    run(_2_queue=nygard("Queue", "Accepted\n\nSupersedes ADR-1"))
    assert active(journal) == ["Queue"]


def test_a_missing_successor_that_turns_up_closes_the_tombstone(run, journal):
    run(_1_poll=nygard("Poll", "Superseded by ADR-2"))
    assert pairs(run(_2_queue=nygard("Queue"))) == {("1-poll", "2-queue")}
    assert active(journal) == ["Queue"]


def test_a_second_successor_comes_as_a_split(run, journal):
    run(_1_poll=nygard("Poll", "Superseded by ADR-2"), _2_queue=nygard("Queue"))
    journal.compact(0)
    report = run(_3_cache=nygard("Cache", "Accepted\n\nSupersedes ADR-1"))
    assert [link.split for link in report.linked] == [True]


def test_a_late_link_to_an_ended_successor_revives_nothing(run, journal):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Deprecated"))
    report = run(_1_poll=nygard("Poll", "Superseded by ADR-2"))
    assert active(journal) == ["Deprecated: Queue", "Superseded by 'Queue': Poll"]
    assert "would revive" in report.unresolved[0].reason


def test_successors_that_cannot_meet_again_in_the_journal_make_no_fork(run, journal):
    merging = nygard("Stream", "Accepted\n\nSupersedes ADR-2 and ADR-3")
    run(_2_queue=nygard("Queue"), _3_cache=nygard("Cache"), _4_stream=nygard("Stream"))
    journal.reverse(by_source(journal)["4-stream"].id)
    report = run(_1_poll=nygard("Poll", "Superseded by ADR-2 and ADR-3"), _4_stream=merging)
    assert [link.split for link in report.linked] == [True, True]


@pytest.mark.parametrize("act", ["supersede", "reverse"])
def test_what_a_person_ended_stays_ended(run, journal, act):
    first = run(_1_poll=nygard("Poll")).imported[0]
    getattr(journal, act)(first.id, "By hand")
    assert not run(_1_poll=nygard("Poll", more="Reworded.")).imported
    report = run(_2_queue=nygard("Queue", "Accepted\n\nSupersedes ADR-1"))
    assert not report.linked
    assert "would make a fork" in report.unresolved[0].reason
    assert active(journal) == ["By hand", "Queue"]


def test_edits_to_an_entry_last_until_the_source_changes(run, journal, project):
    path = project / f".arx/journal/{run(_1_poll=nygard('Poll')).imported[0].id}.md"
    path.write_bytes(path.read_bytes().replace(b"title:", b"scope: shop\npaths: src/\ntitle:") + b"A remark.\n")
    assert not run().imported
    revised = journal.get(run(_1_poll=nygard("Poll", more="Reworded.")).imported[0].id)
    assert (revised.scope, revised.paths) == ("shop", ("src/",))


def test_a_renamed_source_is_the_same_record(run, journal, project):
    run(_1_poll=nygard("Poll"), _2_queue=nygard("Queue", "Accepted\n\nSupersedes ADR-1"))
    (project / "docs/adr/2-queue.md").rename(project / "docs/adr/2-broker.md")
    report = run()
    assert (changes(report), report.unresolved) == ([("Queue", "moved")], ())
    report = run(_2_broker=nygard("Queue", "Accepted\n\nSupersedes ADR-1", more="Reworded."))
    assert (changes(report), report.unresolved) == ([("Queue", "revised")], ())
    assert active(journal) == ["Queue"]


def test_a_deleted_source_is_reported_and_kept(run, journal, project):
    run(_1_poll=nygard("Poll"))
    (project / "docs/adr/1-poll.md").unlink()
    assert "the file has gone" in run(_1_other=nygard("Other", more="Something else entirely.")).unresolved[0].reason
    assert active(journal) == ["Other", "Poll"]


def test_revisions_from_two_branches_are_joined(run, journal, project, tmp_path):
    run(_1_poll=nygard("Poll"))
    branch = shutil.copytree(project, tmp_path / "branch")
    with Journal.open(branch) as other:
        other.import_adrs(write_records(branch, {"1-poll.md": nygard("Poll", more="Theirs.")}))
    run(_1_poll=nygard("Poll", more="Ours."))
    shutil.copytree(branch / ".arx/journal", project / ".arx/journal", dirs_exist_ok=True)
    assert journal.forks()
    run(_1_poll=nygard("Poll", more="Ours. Theirs."))
    assert active(journal) == ["Poll"]


def test_a_damaged_entry_is_neither_overwritten_nor_doubled(run, journal, project):
    path = project / f".arx/journal/{run(_1_poll=nygard('Poll')).imported[0].id}.md"
    path.write_bytes(b"damaged")
    with pytest.raises(StorageError, match="is in the way"):
        journal.import_adrs(project / "docs/adr")
    assert path.read_bytes() == b"damaged"


NUMBER = st.integers(1, 4)
STATUS = st.one_of(
    st.sampled_from(["Accepted", "Draft", "Rejected", "Deprecated", "Superseded"]),
    st.builds("Superseded by ADR-{} and ADR-{}".format, NUMBER, NUMBER),
    st.builds("Accepted\n\nSupersedes ADR-{} and ADR-{}".format, NUMBER, NUMBER),
    st.builds("Proposed\n\nSupersedes ADR-{}".format, NUMBER),
    st.builds("Accepted\n\nAmends ADR-{}\n\nDepends on ADR-{}".format, NUMBER, NUMBER),
)
ROUND = st.tuples(
    st.dictionaries(NUMBER, STATUS, min_size=1), st.sampled_from(["", "", "supersede", "reverse"]), NUMBER
)


def is_ended_by_import(journal, entry):
    return all("imported_from" in journal.get(id).extra for id in entry.successors)


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(ROUND, min_size=2, max_size=4))
def test_no_history_of_edits_forks_or_revives_what_a_person_ended(tmp_path_factory, rounds):
    project = tmp_path_factory.mktemp("project")
    with Journal.open(project) as journal:
        for statuses, act, number in rounds:
            # The import takes back only its own tombstones.
            ended = {name for name, entry in by_source(journal).items() if not entry.active}
            ended -= {name for name in ended if is_ended_by_import(journal, by_source(journal)[name])}
            directory = write_records(project, {f"{n}-r.md": nygard(f"R{n}", said) for n, said in statuses.items()})
            journal.import_adrs(directory)
            entries = by_source(journal)
            assert not any(entries[name].active for name in ended)
            assert not journal.forks() and not journal.problems()
            assert not journal.import_adrs(directory, dry_run=True).imported
            if act and (entry := entries.get(f"{number}-r")) and entry.active:
                getattr(journal, act)(entry.id, "By hand")
