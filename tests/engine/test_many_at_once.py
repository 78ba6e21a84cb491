"""Real processes racing on one journal, and being killed."""

import os
import random
import subprocess
import sys
import time

from filelock import FileLock

from arx_engine import Journal
from tests.support import archive_lines, arx, write_entry

OPEN = "import os, sys\nfrom arx_engine import *\njournal = Journal.open('.')\n"
WRITER = """
for n in range(12):
    old = journal.add('risk', f'{os.getpid()} {n}')
    print(old.id, (journal.reverse if n % 2 else journal.supersede)(old.id, 'next').id, flush=True)
"""
COMPACTOR = "while not os.path.exists('stop'): journal.compact(0)"
READER = """
seen = set()
while not os.path.exists('stop'):
    ids = [entry.id for entry in journal.list()]
    assert len(ids) == len(set(ids)), 'doubled'
    assert seen <= set(ids), 'vanished'
    seen = set(ids)
print(len(seen))
"""


def start(project, script):
    return subprocess.Popen([sys.executable, "-c", OPEN + script], cwd=project, stdout=subprocess.PIPE, text=True)


def finish(process):
    output = process.communicate(timeout=200)[0]
    assert process.returncode == 0
    return output


def assert_whole(project, links):
    journal = Journal.open(project)
    assert sorted(entry.id for entry in journal.list()) == sorted(id for pair in links for id in pair)
    assert {(entry.id, entry.current[0].id) for entry in journal.list() if not entry.active} == set(links)
    assert not journal.problems()


def assert_archived_once(project, links):
    Journal.open(project).compact(0)
    archived = [line["id"] for line in archive_lines(project)]
    assert sorted(archived) == sorted(old for old, _ in links)


def test_eight_writers_two_compactors_and_a_reader(project):
    others = [start(project, script) for script in (COMPACTOR, COMPACTOR, READER)]
    try:
        outputs = [finish(writer) for writer in [start(project, WRITER) for _ in range(8)]]
    finally:
        (project / "stop").touch()
    assert int([finish(process) for process in others][-1]) > 0
    links = [tuple(line.split()) for output in outputs for line in output.splitlines()]
    assert len(links) == 96
    assert_whole(project, links)
    assert_archived_once(project, links)


def test_forty_kills_during_compaction(project):
    chance, links, killed = random.Random(4), [], 0
    while killed < 40:
        assert len(links) < 6000, "the kills keep coming too late"
        for number in range(len(links), len(links) + 15):
            links.append((f"risk-2026-01-01-{number:06x}", f"risk-2026-01-02-{number:06x}"))
            write_entry(project, links[-1][0])
            write_entry(project, links[-1][1], supersedes=links[-1][0])
        # It waits afterwards, so that there is always a process to kill; its second line says that the kill was late.
        script = "journal.compact(0, dry_run=True); print(os.getpid()); journal.compact(0); print('late'); input()"
        with subprocess.Popen(
            [sys.executable, "-uc", OPEN + script], cwd=project, stdin=-1, stdout=-1, bufsize=0
        ) as process:
            # On Windows, the process that was started is only the launcher of this one.
            worker = int(process.stdout.readline())
            time.sleep(chance.uniform(0, 0.07))
            os.kill(worker, 9)
            killed += not process.stdout.read()
        assert_whole(project, links)
    assert_archived_once(project, links)


def test_of_writers_racing_to_replace_one_entry_only_one_does(project):
    write_entry(project, "risk-2026-01-01-aaaaaa")
    script = "try: print(journal.supersede('aaaaaa', 'Mine').id)\nexcept StaleEntryError: pass"
    assert len("".join(map(finish, [start(project, script) for _ in range(6)])).split()) == 1


def test_waiting_for_the_lock_has_a_limit_and_readers_do_not_wait(journal, project):
    journal.add("risk", "There")
    with FileLock(project / ".arx/.lock"):
        refused = arx(project, "add", "risk", "x", env={"ARX_LOCK_TIMEOUT": "0.1"}, status=1)
        assert "There" in arx(project, "list").stdout
    assert "has held the lock" in refused.stderr
    assert journal.list().total == 1


def test_a_lock_dies_with_its_process(journal, project):
    journal.init()
    holding = "import filelock, time\nwith filelock.FileLock('.arx/.lock'): print(flush=True); time.sleep(100)"
    with start(project, holding) as holder:
        holder.stdout.readline()
        holder.kill()
    arx(project, "add", "risk", "x", env={"ARX_LOCK_TIMEOUT": "0"})
    assert journal.list().total == 1
