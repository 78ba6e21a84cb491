"""`arx import`, `arx changes` and `arx export` as processes."""

import json
import shutil

from tests.importing.records import nygard, write_records
from tests.support import arx, commit, git


def test_import_then_review_then_export(project):
    git(project, "init", "-q")
    files = {
        "0001-poll.md": nygard("1. Poll \x1b[2J", "Superseded by ADR-2"),
        "0002-queue.md": nygard("2. Queue", "Accepted\n\nSupersedes ADR-40"),
        "logo.png": b"",
    }
    write_records(project, files)
    commit(project)
    preview = arx(project / "docs", "import", "adr", "--dry-run").stdout
    assert not (project / ".arx").exists()
    done = arx(project / "docs", "import", "adr")
    assert done.stdout == preview.replace("Would import", "Imported")
    assert "Created a journal" in done.stderr and "\x1b" not in done.stdout
    assert done.stdout.splitlines()[3:] == [
        "           docs/adr/0002-queue.md (date: stated)",
        "linked     docs/adr/0001-poll.md -> docs/adr/0002-queue.md",
        "skipped    docs/adr/logo.png: it is not Markdown, reStructuredText, AsciiDoc or plain text",
        "unresolved docs/adr/0002-queue.md: 'ADR-40' is not a record in this folder",
        '           "Supersedes ADR-40"',
        "Imported: 2 new, 0 revised, 0 reversed, 1 linked, 1 skipped, 1 unresolved",
    ]
    again = json.loads(arx(project, "import", "docs/adr", "--json").stdout)
    assert {key: len(items) for key, items in again.items()} == {
        "imported": 0,
        "linked": 0,
        "skipped": 3,
        "unresolved": 1,
    }

    assert "### Superseded" in arx(project, "changes", "HEAD").stdout
    assert len(json.loads(arx(project, "changes", "HEAD", "--json").stdout)["added"]) == 2

    assert arx(project, "export").stdout.startswith("# Decision log\n")
    [old] = json.loads(arx(project, "export", "--format", "json", "--state", "superseded").stdout)["entries"]
    assert old["title"] == "Poll ␛[2J"
    assert "Poll \x1b[2J" in old["content"]


def test_errors(project):
    assert arx(project, "import", "absent", status=1).stderr == "error: absent does not exist\n"
    cause = "not a git repository" if shutil.which("git") else "it is not installed"
    assert cause in arx(project, "changes", "HEAD", status=1).stderr
    assert "unknown format 'pdf'" in arx(project, "export", "--format", "pdf", status=1).stderr
    assert not (project / ".arx").exists()
