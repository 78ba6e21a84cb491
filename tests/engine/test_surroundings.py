"""Clones that are not to be trusted, git's settings, other encodings, and (by simulation) other platforms."""

import json
import os
import shutil
import struct
import subprocess
import sys
import time

import pytest

from arx_engine import Journal
from arx_engine.cache import stamps, watcher
from tests.support import (
    BIN,
    answers,
    archive_lines,
    arx,
    commit,
    fresh_answers,
    git,
    needs_ctime,
    not_on_windows,
    write_entry,
)

A, B = "decision-2026-01-01-aaaaaa", "decision-2026-01-02-bbbbbb"


def kinds(journal):
    return {problem.kind for problem in journal.doctor().problems}


def simulating(tmp_path, code):
    """An environment in which every Python process first runs `code`."""
    (tmp_path / "sitecustomize.py").write_text(code, encoding="utf-8")
    return {"PYTHONPATH": str(tmp_path)}


# The cache


@pytest.mark.parametrize("name", ["index", "commits"])
def test_a_rollback_journal_that_came_with_a_copy_is_never_replayed(journal, project, tmp_path, name):
    git(project, "init", "-q")
    id = journal.add("decision", "One").id
    commit(project)
    arx(project, "show", id)
    assert (project / f".arx/.cache/{name}.sqlite").exists()
    outside = tmp_path / "outside.txt"
    outside.write_bytes(b"mine")
    magic, target = bytes.fromhex("d9d505f920a163d7"), os.fsencode(outside)
    head = (magic + struct.pack(">5I", 0, 0, 1, 512, 16384)).ljust(512, b"\0")
    tail = struct.pack(">I", 0) + target + struct.pack(">2I", len(target), sum(target)) + magic
    (project / f".arx/.cache/{name}.sqlite-journal").write_bytes(head + tail)
    copy = shutil.copytree(project, tmp_path / "copy")
    assert "One" in arx(copy, "show", id).stdout
    assert outside.exists()


@needs_ctime
def test_damage_that_keeps_the_caches_mtime_changes_no_answer(journal, project):
    journal.add("decision", "Use PostgreSQL")
    arx(project, "list")
    path = project / ".arx/.cache/index.sqlite"
    status = path.stat()
    with path.open("r+b") as file:
        file.write(path.read_bytes().replace(b"PostgreSQL", b"PostgreSQM"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "PostgreSQL" in arx(project, "list").stdout


def test_the_doctor_finds_damage_that_left_no_trace_and_rebuilds(journal):
    journal.add("decision", "Use PostgreSQL")
    time.sleep(0.1)
    journal.refresh()
    rot = "UPDATE copies SET head = json_set(head, '$[6]', 'Rotten')"
    journal._workspace.index._database.write(lambda db: db.execute(rot))
    assert ("damaged-cache" in kinds(journal), journal.list()[0].title) == (True, "Use PostgreSQL")
    assert not kinds(journal)


# Git


def test_where_git_tracks_the_archive_a_file_stays_until_it_is_committed(journal, project):
    git(project, "init", "-q")
    first = journal.add("decision", "First")
    second = journal.supersede(first.id, "Second")
    assert len(journal.compact(0).moved) == 1
    commit(project)
    third = journal.supersede(second.id, "Third")
    journal.supersede(third.id, "Fourth")
    assert "not committed" in arx(project, "compact", "--older-than", 0).stderr
    assert [line["id"] for line in archive_lines(project)] == [first.id, second.id]
    git(project, "reset", "-q", "--hard")
    assert len(journal.list()) == 4


@pytest.mark.parametrize("trouble", ["archive out of the index", "damaged index", "no git"])
def test_a_file_stays_where_the_archive_is_committed_though_git_does_not_list_it(journal, project, trouble):
    git(project, "init", "-q")
    second = journal.supersede(journal.add("decision", "First").id, "Second")
    journal.compact(0)
    commit(project)
    new = journal.supersede(second.id, "Third")
    journal.supersede(new.id, "Fourth")
    if trouble == "archive out of the index":
        git(project, "rm", "-q", "--cached", ".arx/archive.jsonl")
        assert journal.compact(0).uncommitted == 1
    else:
        if trouble == "damaged index":
            (project / ".git/index").write_bytes(b"junk")
        env = {"PATH": ""} if trouble == "no git" else {}
        assert "git cannot say" in arx(project, "compact", "--older-than", 0, env=env, status=1).stderr
    assert (project / f".arx/journal/{new.id}.md").exists()


@pytest.mark.parametrize("command", ["reset --hard", "stash"])
def test_files_come_back_if_git_rewrites_the_archive_during_a_compaction(journal, project, tmp_path, command):
    git(project, "init", "-q")
    second = journal.supersede(journal.add("decision", "First").id, "Second")
    journal.compact(0)
    journal.supersede(second.id, "Third")
    commit(project)
    interfering = f"""
import os, sys
todo = ["git -c user.name=t -c user.email=t@example.invalid {command} -q"]
def hook(event, arguments):
    if todo and event == "os.remove" and str(arguments[0]).endswith(".md"):
        os.system(todo.pop())
sys.addaudithook(hook)
"""
    done = arx(project, "compact", "--older-than", 0, env=simulating(tmp_path, interfering), status=1)
    assert ("another program" in done.stderr, len(journal.list())) == (True, 3)


def test_no_file_goes_once_a_checkout_has_taken_the_new_lines_away(journal, project, tmp_path):
    git(project, "init", "-q")
    second = journal.supersede(journal.add("decision", "First").id, "Second")
    journal.compact(0)
    journal.supersede(second.id, "Third")
    commit(project)
    interfering = """
import os, sys
todo = []
def hook(event, arguments):
    if todo:
        os.system(todo.pop())
    elif event == "os.rename" and str(arguments[1]).endswith("archive.jsonl"):
        todo.append("git checkout -q HEAD -- .arx/archive.jsonl")
    elif event == "os.remove" and str(arguments[0]).endswith(".md"):
        os._exit(9)
sys.addaudithook(hook)
"""
    done = arx(project, "compact", "--older-than", 0, env=simulating(tmp_path, interfering), status=1)
    assert ("another program" in done.stderr, len(journal.list())) == (True, 3)


@pytest.mark.parametrize("rule", [b".*\n!.gitignore\n", b"*.md\n", b"*.jsonl\n", b"tombstone*\n"])
def test_a_journal_that_git_ignores_is_named_when_it_is_made_and_by_the_doctor(journal, project, rule):
    git(project, "init", "-q")
    (project / ".gitignore").write_bytes(rule)
    assert "git ignores" in arx(project, "add", "risk", "x").stderr
    assert "ignored-by-git" in kinds(journal)


def test_init_names_an_ignored_journal(journal, project):
    git(project, "init", "-q")
    (project / ".gitignore").write_bytes(b"*.md\n")
    journal.add("risk", "x")
    assert "git ignores" in arx(project, "init").stderr


def test_a_sparse_checkout_without_the_journal_says_so(journal, project):
    git(project, "init", "-q")
    journal.add("risk", "x")
    (project / "src").mkdir()
    (project / "src/a.py").touch()
    commit(project)
    git(project, "sparse-checkout", "set", "src")
    assert "sparse" in arx(project, "list").stderr


# Files as other programs save them


@pytest.mark.parametrize(
    ("encoding", "title"), [("shift_jis", "注文は電話で"), ("cp1251", "Заказы"), ("cp1252", "Café")]
)
def test_a_file_that_is_not_unicode_is_named_and_never_deleted(journal, project, encoding, title):
    path = write_entry(project, A)
    path.write_bytes(f"---\ntitle: {title}\n---\n".encode(encoding))
    journal.supersede(A, "Next")
    assert journal.get(A).title == title and "not-unicode" in kinds(journal)
    assert (journal.compact(0).in_doubt, path.exists()) == (1, True)


def test_standard_input_that_is_not_unicode_gets_a_warning(journal, project):
    done = subprocess.run(
        [BIN / "arx", "add", "risk", "x", "--body", "-"], cwd=project, input=b"caf\xe9", capture_output=True
    )
    assert (b"not Unicode" in done.stderr, journal.get(journal.list()[0].id).body) == (True, "café")


@pytest.mark.parametrize("indent", [None, 2])
def test_an_archive_saved_as_a_json_array_is_read_and_grows(journal, project, indent):
    write_entry(project, B, supersedes=A)
    (project / ".arx/archive.jsonl").write_text(
        json.dumps([{"id": A, "title": "Old"}], indent=indent), encoding="utf-8"
    )
    journal.supersede(B, "New")
    journal.compact(0)
    assert ([line["id"] for line in archive_lines(project)], journal.problems()) == ([A, B], [])


def test_front_matter_beneath_another_tools_block_is_read(journal, project):
    write_entry(project, A)
    path = write_entry(project, B, "Why", title="Web form", supersedes=A)
    path.write_bytes(b"---\nslug: shop/orders\n---\n\n" + path.read_bytes())
    entry = journal.get(B)
    assert (entry.title, entry.body, entry.supersedes, entry.extra) == (
        "Web form",
        "Why",
        (A,),
        {"slug": "shop/orders"},
    )


@pytest.mark.parametrize(
    "top", ["---\na: 1\n---\n---\nb: 2\n---\n", "---\nid: 8f3a\n---\n", "---\na: 1\n---\n# Orders\n\n"]
)
def test_the_block_that_names_the_file_is_read_whatever_was_put_above_it(journal, project, top):
    write_entry(project, A)
    path = write_entry(project, B, "Why", title="Web form", supersedes=A)
    path.write_bytes(top.encode() + path.read_bytes())
    assert [(entry.id, entry.title) for entry in journal.get(A).current] == [(B, "Web form")]
    assert journal.get(B).body == ("# Orders\n\nWhy" if "#" in top else "Why")


def test_a_comb_names_the_newest_hundred_current_entries(journal, project):
    steps = [f"decision-2025-01-01-{number:06x}" for number in range(300)]
    for number, id in enumerate(steps):
        write_entry(project, id, supersedes=steps[number - 2 + number % 2] if number else "")
    assert [entry.id for entry in journal.get(steps[0]).current] == steps[101::2]
    assert len(journal.lineage(steps[0]).forks) == 149


# Other platforms, by simulation


def test_the_index_is_current_where_fstat_gives_another_ctime_as_on_windows(journal, project, tmp_path):
    other_ctime = """
import os
real = os.fstat
class Status:
    def __init__(self, status): self.status = status
    def __getattr__(self, name): return getattr(self.status, name) - (10**10 if name == "st_ctime_ns" else 0)
os.fstat = lambda descriptor: Status(real(descriptor))
"""
    journal.add("risk", "x")
    time.sleep(0.1)
    seals = []
    for _ in range(2):
        arx(project, "list", env=simulating(tmp_path, other_ctime))
        seals.append((project / ".arx/.cache/index.seal").read_bytes())
    assert seals[0] == seals[1]


def test_a_closed_pipe_that_raises_einval_as_on_windows_ends_quietly(journal, project, tmp_path):
    einval = """
import io, sys
class Closed(io.TextIOWrapper):
    def write(self, text): raise OSError(22, "Invalid argument")
sys.stdout = Closed(sys.stdout.detach())
"""
    journal.add("risk", "x")
    assert arx(project, "list", env=simulating(tmp_path, einval)).stderr == ""


@not_on_windows("this needs fcntl")
def test_on_macos_the_archive_is_flushed_to_the_drive_before_a_file_goes(journal, project, monkeypatch):
    import fcntl

    journal.supersede(journal.add("risk", "x").id, "y")
    flushed = []

    def flush(descriptor, command):
        flushed.append((os.fstat(descriptor).st_ino, len(list((project / ".arx/journal").iterdir()))))

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", flush)
    monkeypatch.setattr(sys, "platform", "darwin")
    journal.compact(0)
    assert ((project / ".arx/archive.jsonl").stat().st_ino, 2) in flushed


def test_an_edit_is_seen_in_the_end_where_the_watcher_stays_silent(project, monkeypatch):
    def silent(*folders, stop_event, **options):
        while not stop_event.wait(0.02):
            yield set()

    monkeypatch.setattr("watchfiles.watch", silent)
    monkeypatch.setattr(watcher, "RESCAN_SECONDS", 0.3)
    write_entry(project, A, title="Before")
    with Journal.open(project, watch=True) as journal:
        for _ in range(3):
            journal.refresh()
            time.sleep(0.2)
        write_entry(project, A, title="After")
        deadline = time.monotonic() + 20
        while journal.get(A).title != "After":
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_watched_journals_own_write_costs_the_next_read_no_full_scan(project, monkeypatch):
    write_entry(project, A)
    with Journal.open(project, watch=True) as journal:
        while not journal._workspace.index._watcher._listening:
            journal.refresh()
            time.sleep(0.05)
        journal.refresh()
        scans, scan = [], stamps.scan
        monkeypatch.setattr(stamps, "scan", lambda folder: scans.append(folder) or scan(folder))
        added = journal.add("risk", "x")
        assert (journal.list()[0].id, scans) == (added.id, [])
        assert answers(journal) == fresh_answers(project)
