"""The project that `arx demo` opens: what it has to show, and that it is the same for everyone."""

import json
import re
from datetime import UTC, date, datetime

import pytest

from arx_engine import Journal
from arx_tui.demo import make_project, throwaway_sample
from tests.support import arx, commit, git, not_on_windows

EDITS = " M harbourline/booking/holds.py\n M harbourline/payments/refunds.py\n"


@pytest.fixture
def demo():
    with throwaway_sample() as root:
        yield root


@pytest.fixture
def first_minute():
    with throwaway_sample(with_journal=False) as root:
        yield root


def built(parent, *today):
    parent.mkdir()
    return make_project(parent, *today)


def head(root):
    return git(root, "rev-parse", "HEAD").stdout


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def suggestions(root):
    return json.loads(arx(root, "suggest", "--json").stdout)["suggestions"]


def broken_files(root, *options):
    return re.findall(r"(?m)^(\S+):\d+: error", arx(root, "check", *options, status=1).stdout)


def test_only_the_intended_edits_are_uncommitted(demo):
    assert git(demo, "status", "--porcelain").stdout == EDITS
    assert "Errors: 0." in arx(demo, "doctor").stdout


def test_the_review_has_a_move_a_deletion_and_an_entry_that_is_due(demo):
    review = arx(demo, "review").stdout
    assert re.search(r"Files have moved \(1\).*\n.*f0983f", review)
    assert re.search(r"Files are gone \(1\).*\n.*dc45e7", review)
    assert re.search(r"Due for review \(1\).*\n.*edebd4", review)
    with Journal.open(demo) as journal:
        paths = {path for listed in journal.list(state="active") for path in journal.get(listed.id).paths}
    missing = {path for path in paths if not (demo / path).exists()}
    assert missing == {"deploy/alerts/paging.yml", "harbourline/api/departures.py"}


def test_a_rule_has_an_old_breach_a_new_one_and_a_waiver(demo):
    assert broken_files(demo) == ["harbourline/payments/refunds.py"]
    assert broken_files(demo, "--all") == ["harbourline/payments/refunds.py", "harbourline/payments/settlement.py"]
    assert "timing.py:5: this is a duration, not money" in arx(demo, "show", "6a20d8").stdout


def test_each_entry_has_an_author_and_was_committed_on_its_date(demo):
    with Journal.open(demo) as journal:
        origins = journal.provenances()
        assert origins.keys() == {listed.id for listed in journal.list()}
    assert len({origin.author for origin in origins.values()}) == 4
    assert any(origin.pull_request for origin in origins.values())
    assert all(str(origins[file.stem].date.date()) in file.stem for file in (demo / ".arx/journal").glob("*.md"))
    assert max(origin.date for origin in origins.values()) < datetime.now(UTC)


@pytest.mark.parametrize("folder", ["harbourline/freight", "harbourline/notify"])
def test_a_busy_folder_has_no_entry(demo, folder):
    assert int(git(demo, "rev-list", "--count", "HEAD", "--", folder).stdout) >= 5
    assert "governs" not in arx(demo, "why", folder).stdout


def test_the_suggestions_are_the_same_with_and_without_the_journal(demo, first_minute):
    found = suggestions(demo)
    assert [one["key"] for one in found] == [one["key"] for one in suggestions(first_minute)]
    assert {one["kind"] for one in found} == {"records", "dependency", "instruction", "revert"}
    assert sum(bool(one["paths"]) for one in found if one["kind"] == "instruction") >= 2
    assert {rule for one in found for rule in one["rules"]} == {
        *("no-import pdfkit", "no-import requests", "no-import pickle"),
        *("no-command pip install", "no-command terraform apply"),
    }


def test_twelve_suggestions_fill_a_first_journal(first_minute):
    assert not (first_minute / ".arx").exists()
    assert not git(first_minute, "log", "--", ".arx").stdout
    assert git(first_minute, "status", "--porcelain").stdout == EDITS
    arx(first_minute, "accept", *(one["key"] for one in suggestions(first_minute)[:12]))
    with Journal.open(first_minute) as journal:
        entries = [journal.get(listed.id) for listed in journal.list()]
    assert len(entries) >= 15
    assert any(entry.paths for entry in entries)
    assert "no findings" in arx(first_minute, "check", "--all").stdout
    (first_minute / "fetch.py").write_bytes(b"import requests\n")
    assert broken_files(first_minute, "--all") == ["fetch.py"]


def test_the_hashes_depend_on_the_day_alone(tmp_path):
    one, same = built(tmp_path / "one"), built(tmp_path / "same")
    later = built(tmp_path / "later", date(2030, 3, 1))
    assert head(one) == head(same) != head(later)
    assert git(later, "log", "-1", "--format=%as").stdout == "2030-02-28\n"


@not_on_windows("The hook is a shell script")
def test_the_users_git_setup_changes_nothing(tmp_path, project, monkeypatch):
    plain = built(tmp_path / "plain")
    git(project, "init")
    commit(project)
    before = contents(project)
    home = tmp_path / "home"
    (home / "hooks").mkdir(parents=True)
    for name in ("reference-transaction", "post-index-change"):
        (home / "hooks" / name).write_bytes(f"#!/bin/sh\ntouch '{home}/ran'\nexit 1\n".encode())
        (home / "hooks" / name).chmod(0o755)
    (home / ".gitconfig").write_bytes(
        f"[commit]\ngpgsign = true\n[core]\nautocrlf = true\nhooksPath = {home}/hooks\n"
        f"[init]\ndefaultBranch = trunk\ntemplateDir = {home}\n".encode()
    )
    with monkeypatch.context() as hostile:
        hostile.setenv("HOME", str(home))
        hostile.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))
        hostile.setenv("GIT_DIR", str(project / ".git"))
        hostile.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
        hostile.setenv("GIT_DEFAULT_HASH", "sha256")
        hostile.setenv("TZ", "Asia/Tokyo")
        root = built(tmp_path / "hostile")
    assert head(root) == head(plain)
    assert git(root, "status", "--porcelain", "--branch").stdout == f"## main\n{EDITS}"
    assert contents(root / "harbourline") == contents(plain / "harbourline")
    assert contents(project) == before
    assert not (home / "ran").exists()


def test_without_git_there_are_still_the_files_and_the_journal(tmp_path, monkeypatch):
    expected = {path: data for path, data in contents(built(tmp_path / "with")).items() if path.parts[0] != ".git"}
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert contents(built(tmp_path / "without")) == expected
