"""What tests share: a clock, hand-written files, and real processes."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from arx_engine import Journal

REPOSITORY = Path(__file__).parent.parent
DATA = REPOSITORY / "tests/data"
SAMPLE = REPOSITORY / "arx_tui/demo/sample"
SAMPLE_NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
BIN = Path(sys.executable).parent


def not_on_windows(reason):
    return pytest.mark.skipif(os.name == "nt", reason=reason)


needs_links = not_on_windows("Wine makes no symbolic links, and Windows only with a privilege")
needs_ctime = not_on_windows("Windows keeps no time of a file's last change but the one that can be set")


class Clock:
    """Moves on by a second each time that it is read."""

    def __init__(self, now=SAMPLE_NOW):
        self.now = now

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now

    def advance(self, **amount):
        self.now += timedelta(**amount)


def copy_journal(source, project):
    shutil.copytree(source, project / ".arx")
    return project


def write_entry(project, id, body="", **keys):
    """An entry file as a person might type it."""
    path = project / ".arx/journal" / f"{id}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(f"{key}: {value}\n" for key, value in {"id": id, "title": id, **keys}.items())
    path.write_bytes(f"---\n{lines}---\n\n{body}\n".encode())
    return path


def write_archive(project, records):
    (project / ".arx/archive.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")


def archive_lines(project):
    return [json.loads(line) for line in (project / ".arx/archive.jsonl").read_bytes().splitlines()]


def stored_bytes(project):
    """Every file of the journal but the cache and the lock."""
    files = (path for path in (project / ".arx").rglob("*") if path.is_file())
    return {
        path.relative_to(project).as_posix(): path.read_bytes()
        for path in files
        if ".cache" not in path.relative_to(project).parts and path.name != ".lock"
    }


def arx(where, *arguments, input="", env=None, status=0, program="arx", **options):
    """Run the installed command, and check its exit status. With None, any will do that comes with an answer."""
    done = subprocess.run(
        [BIN / program, *map(str, arguments)],
        cwd=where,
        input=input,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    assert done.returncode == status or (status is None and done.stdout), done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_python(project, before, *arguments):
    """Run the command in a Python that has first run `before`."""
    script = f"import atexit, sys\n{before}\nfrom arx_tui.cli import main\nmain()"
    return subprocess.run([sys.executable, "-c", script, *arguments], cwd=project, capture_output=True, text=True)


def git(where, *arguments, check=True, env=None):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", *settings, *map(str, arguments)],
        cwd=where,
        env=os.environ | isolated | (env or {}),
        capture_output=True,
        encoding="utf-8",
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def commit(where, message="change"):
    git(where, "add", "-A")
    git(where, "commit", "-q", "--allow-empty", "-m", message)
    return git(where, "rev-parse", "--short", "HEAD").stdout.strip()


def answers(journal):
    """Much of what a journal can be asked."""
    journal.refresh()
    entries = [journal.get(entry.id) for entry in journal.list()]
    searches = [journal.search(query) for query in ("hold", "the new wor", '"in one"', "alpha -beta", "gamme")]
    return entries, searches, journal.forks(), journal.problems(), journal.overview()


def fresh_answers(project):
    """The same from a copy of the files, with no index."""
    with TemporaryDirectory() as folder:
        shutil.copytree(project / ".arx", Path(folder) / ".arx", ignore=shutil.ignore_patterns(".cache"))
        with Journal.open(folder) as journal:
            return answers(journal)
