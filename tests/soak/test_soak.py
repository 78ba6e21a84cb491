"""A few fault schedules, and proof that the runner would notice a broken promise. `make soak` runs 1,000."""

import os
import subprocess
import sys

import pytest

from arx_engine import Journal
from tests.soak.repository import Repository
from tests.support import REPOSITORY, git

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the runner forks its workers")

FORGETS_THE_ARCHIVE = """
compact = Journal.compact
def broken(self, days):
    outcome = compact(self, days)
    (self.root / ".arx/archive.jsonl").unlink(missing_ok=True)
    return outcome
Journal.compact = broken
"""
KEEPS_AN_OLD_LIST = """
import functools
Journal.list = functools.cache(Journal.list)
"""


def soak(folder, count, fault=""):
    script = f"from arx_engine import Journal\n{fault}\nfrom tests.soak.__main__ import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", script, str(count)],
        cwd=REPOSITORY,
        env=os.environ | {"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
    )


def test_no_entry_is_lost_and_no_answer_is_stale(tmp_path):
    done = soak(tmp_path, 10)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(
        f"{event} " in done.stdout
        for event in ("killed", "paused", "compacted", "redacted", "merge", "rebase", "stash")
    )


@pytest.mark.parametrize(
    ("fault", "said"),
    [(FORGETS_THE_ARCHIVE, "acknowledged entries are lost"), (KEEPS_AN_OLD_LIST, "otherwise with its cache")],
    ids=["loss", "stale"],
)
def test_a_planted_fault_is_found(tmp_path, fault, said):
    done = soak(tmp_path, 2, fault)
    assert done.returncode == 1
    assert said in done.stdout


def test_a_rebase_discards_only_what_was_first_committed_in_a_merge(tmp_path):
    with Journal.open(tmp_path) as journal:
        kept = {journal.add("decision", "First").id}
        repository = Repository(tmp_path, [])
        kept.add(journal.add("decision", "On main").id)
        assert repository.checkout("left")
        kept.add(journal.add("decision", "On left").id)
        assert repository.commit()
        git(tmp_path, "merge", "--no-commit", "main")
        in_merge = journal.add("decision", "During the merge").id
        assert repository.commit()
        kept.add(journal.add("decision", "After the merge").id)
        assert repository.rebase("main")
        assert {entry.id for entry in journal.list()} == kept
    assert repository.discarded == {in_merge}
