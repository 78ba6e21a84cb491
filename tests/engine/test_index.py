"""The index never changes an answer."""

import json
import os
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arx_engine import Journal
from tests.support import SAMPLE, answers, copy_journal, fresh_answers, needs_ctime, write_entry


def in_sql(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE copies SET head = json_set(head, '$.title', 'tampered')")


def in_the_middle(path):
    path.write_bytes(path.read_bytes().replace(b"Keep holds short", b"Keep holds SHORT"))


def from_another_project(path):
    other = path.parents[3] / "other"
    write_entry(other, "risk-2026-01-01-aaaaaa")
    Journal.open(other).refresh()
    shutil.copy2(other / ".arx/.cache/index.sqlite", path)


def as_a_folder(path):
    path.unlink()
    path.mkdir()


def cache_as_a_file(path):
    shutil.rmtree(path.parent)
    path.parent.write_bytes(b"x")


HARMS = {
    "deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, 9000),
    "garbage": lambda path: path.write_bytes(bytes(range(256)) * 99),
    **{harm.__name__: harm for harm in (in_sql, in_the_middle, from_another_project, as_a_folder, cache_as_a_file)},
}


@pytest.mark.parametrize("reopened", [False, True])
@pytest.mark.parametrize("harm", HARMS)
def test_a_harmed_index_gives_the_same_answers(project, harm, reopened):
    with Journal.open(copy_journal(SAMPLE, project)) as running:
        before = answers(running)
        if os.name == "nt" and harm in ("deleted", "as_a_folder", "cache_as_a_file"):
            running.close()  # Windows deletes no open file.
        HARMS[harm](project / ".arx/.cache/index.sqlite")
        assert answers(Journal.open(project) if reopened else running) == before


@pytest.mark.parametrize("name", ["journal/decision-2026-06-14-e63cef.md", "archive.jsonl"])
@needs_ctime
def test_an_edit_that_keeps_size_and_mtime_is_seen(project, name):
    journal = Journal.open(copy_journal(SAMPLE, project))
    path = project / ".arx" / name
    for word in (b"Kept", b"Held", b"Gone"):
        journal.refresh()
        status, data = path.stat(), path.read_bytes()
        at = data.index(b"title") + (7 if name.endswith("md") else 8)
        path.write_bytes(data[:at] + word + data[at + 4 :])
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert answers(journal) == fresh_answers(project)


def test_a_word_that_has_left_the_journal_is_no_longer_offered(journal, project):
    write_entry(project, "a", title="Configure it")
    gone = write_entry(project, "b", title="Configuration")
    assert len(journal.search("configurati", exact=True)) == 2
    gone.unlink()
    assert not journal.search("configurati", exact=True)


def test_a_reader_can_ask_what_changed_and_compaction_is_no_change(project):
    journal = Journal.open(copy_journal(SAMPLE, project))
    token = journal.refresh()
    write_entry(project, "risk-2026-07-01-aaaaaa")
    with (project / ".arx/archive.jsonl").open("a", encoding="utf-8") as archive:
        archive.write(json.dumps({"id": "risk-2026-07-02-bbbbbb", "title": "x"}) + "\n")
    assert journal.changed_since(token) == ["risk-2026-07-01-aaaaaa", "risk-2026-07-02-bbbbbb"]
    token = journal.refresh()
    assert journal.refresh() == token
    journal.compact(0)
    assert (journal.refresh() != token, journal.changed_since(token)) == (True, [])


def test_a_watched_journal_sees_new_files_at_once_and_edits_soon(project):
    def eventually(title):
        deadline = time.monotonic() + 20
        while journal.get("a").title != title:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with Journal.open(project, watch=True) as journal:
        assert not journal.list()
        for round in range(3):
            write_entry(project, "a", title=f"New {round}")
            assert journal.get("a").title == f"New {round}"
            for edit in range(3):
                time.sleep(0.15)
                journal.refresh()
                write_entry(project, "a", title=f"Edit {edit}")
                eventually(f"Edit {edit}")
            shutil.rmtree(project / ".arx/journal")
            assert not journal.list()


def test_threads_share_one_journal(project):
    def work(number):
        entry = journal.supersede(journal.add("risk", f"word{number}x").id, f"new {number}")
        return journal.search(f"word{number}x", exact=True)[0].current[0].id == entry.id

    with Journal.open(project, watch=True) as journal, ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(24)))
        assert answers(journal) == fresh_answers(project)


def test_only_what_changed_is_indexed_again(project):
    work = []
    copy_journal(SAMPLE, project)
    time.sleep(0.1)  # A file that has only just been written is always read again.
    journal = Journal.open(project, progress=lambda done, total: work.append(total))
    journal.refresh()
    whole, work[:] = max(work), []
    write_entry(project, "risk-2026-07-01-aaaaaa")
    with (project / ".arx/archive.jsonl").open("a", encoding="utf-8") as archive:
        archive.write(json.dumps({"id": "risk-2026-07-02-bbbbbb", "title": "x"}) + "\n")
    journal.refresh()
    assert max(work) / whole == 2 / 72
