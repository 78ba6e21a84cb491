"""The installed `arx` command: its lines, its JSON, and its errors."""

import json
import os
import re
import subprocess
import sys

import click
import pytest

from tests.support import BIN, DATA, arx, not_on_windows, stored_bytes, write_entry

ID = r"[a-z]+-\d{4}-\d\d-\d\d-[0-9a-f]{6}"

FORKED = "decision-2026-03-16-8ea880, decision-2026-03-16-0e5f51, decision-2026-02-24-06b3c2"


def as_json(project, *arguments, **options):
    return json.loads(arx(project, *arguments, "--json", **options).stdout)


def test_list_prints_the_originals_lines_with_each_title_on_one(original, project):
    printed = (DATA / "original/list.txt").read_text(encoding="utf-8").replace("monthly\nin", "monthly in")
    done = arx(project, "list")
    assert (done.stdout, done.stderr) == (printed, f"note: part of a fork: {FORKED}\n")
    narrowed = arx(project, "list", "--type", "Decision", "--state", "superseded", "--scope", "storage", "--limit", 1)
    assert narrowed.stdout.split()[1::100] == ["decision-2026-02-03-1cb35e"]
    assert arx(project, "list", "--since", "2030-01-01").stdout == ""


def test_show(original, project):
    assert arx(project, "show", "0bf6").stdout == (
        "ID:          assumption-2026-01-12-0bf6eb\n"
        "Type:        assumption\n"
        "Actor:       human\n"
        "Date:        2026-01-12T09:40:51Z\n"
        "Title:       Catalogue stays under 5,000 varieties\n"
        "State:       reversed\n"
        "Scope:       storage\n"
        "Reversed By: tombstone-2026-02-10-f250b6\n"
        "Current:     tombstone-2026-02-10-f250b6\n"
        "\nContent:\nBased on the paper ledger: about 1,200 today.\n"
    )


def test_the_writing_commands(journal, project):
    done = arx(project, "add", "blocker", "No key", "--scope", "ops", "--body", "-", input="Asked on Monday.\r\n")
    (first,) = re.fullmatch(f"Created entry: ({ID})\n", done.stdout).groups()
    assert str(project / ".arx") in done.stderr
    done = arx(project, "supersede", first[-6:], "-m", "Still no key", env={"ARX_ACTOR": "pi"})
    (second,) = re.fullmatch(rf"Created entry: ({ID}) \(supersedes {first}\)\n", done.stdout).groups()
    done = arx(project, "resolve", second, "-m", "Key came")
    (third,) = re.fullmatch(rf"Created entry: (clarification-\S+) \(supersedes {second}\)\n", done.stdout).groups()
    done = arx(project, "reverse", third, "--reason", "Wrong key")
    assert re.fullmatch(rf"Created tombstone: {ID} \(reverses {third}\)\n", done.stdout)
    assert [(entry.type, entry.scope, entry.actor, entry.body) for entry in journal.lineage(first).entries] == [
        ("blocker", "ops", "human", "Asked on Monday."),
        ("blocker", "ops", "pi", ""),
        ("clarification", "ops", "human", ""),
        ("tombstone", "ops", "human", ""),
    ]
    done = arx(project, "compact")
    assert done.stdout == "Compacted: 0 entries moved to archive, 4 entries remaining in journal/\n"
    assert "3 inactive entries are too recent" in done.stderr
    assert as_json(project, "compact", "--older-than", 0) == {"moved": 3, "remaining": 1}


def test_a_stale_id_is_superseded_with_a_warning_that_names_the_current_entry(original, project):
    assert "decision-2026-03-12-bf2b60" in arx(project, "supersede", "79eed3", "-m", "Again").stderr
    assert len(original.get("79eed3").superseded_by) == 2
    assert arx(project, "supersede", "79eed3", "-m", "Beside", "--split", "--body", "Why").stderr == ""


def editor_that_adds(data, folder):
    script = folder / "editor.py"
    script.write_text(f"import sys\nwith open(sys.argv[1], 'ab') as file: file.write({data!r})", encoding="utf-8")
    return f'{sys.executable} "{script}"'


def test_an_edited_body_is_saved_and_is_kept_if_the_write_fails(journal, project, tmp_path):
    env = {"EDITOR": editor_that_adds(b"Typed\n", tmp_path), "XDG_STATE_HOME": str(tmp_path)}
    assert journal.get(as_json(project, "add", "risk", "x", "--edit", env=env)["id"]).body == "Typed"
    failed = arx(project, "add", "risk", "x", "--edit", "--supersedes", "gone", env=env, status=1)
    (kept,) = tmp_path.rglob("arx-body-*")
    assert (kept.read_bytes(), str(kept) in failed.stderr) == (b"Typed\n", True)


def test_editing_a_repeated_entry_starts_from_its_text_in_any_encoding(journal, project, tmp_path):
    old = journal.add("risk", "x", body="Reasons")
    env = {"EDITOR": editor_that_adds(b"caf\xe9", tmp_path)}
    assert journal.get(as_json(project, "supersede", old.id, "--edit", env=env)["id"]).body == "Reasons\ncafé"


def test_search_keeps_its_marks_out_of_the_piped_lines(original, project):
    done = arx(project, "search", "websokets", "-polling", "--limit", 2)
    lines = done.stdout.splitlines()
    assert [re.fullmatch(rf"\[\d+\.\d{{3}}\] \[(\w+)\] {ID} \(decision\) - .+", line)[1] for line in lines] == [
        "active",
        "reversed",
    ]
    assert "searched for 'websockets'" in done.stderr
    assert "decision-2026-03-20-ce8037 undid decision-2026-03-05-325eee" in done.stderr
    assert arx(project, "search", "websokets", "--exact").stdout == "No results found.\n"


def test_lineage_draws_a_fork(original, project):
    lines = arx(project, "lineage", "0e5f").stdout.splitlines()
    assert [line.partition("[")[0] for line in lines] == ["○    ", "├─●  ", "●    "]
    assert lines[0].endswith("(fork)")


def test_checkpoint_and_resume(journal, project, clock):
    assert arx(project, "checkpoint").stdout == "No checkpoint found.\n"
    assert as_json(project, "checkpoint", "show") == {"exists": False}
    assert "Status:        paused\n" in arx(project, "checkpoint", "set", "a", "--status", "Paused").stdout
    clock.now = clock.now.replace(year=2020)
    journal.set_checkpoint("import")
    lines = arx(project, "checkpoint", "show").stdout.splitlines()
    assert lines[:3] == ["Version:       1", "Task ID:       import", "Status:        in_progress"]
    assert (lines[3][:19], lines[4][:19], "stale" in lines[-1]) == ("Started At:    2020", "Last Activity: 2020", True)
    assert arx(project, "resume", "--print").stdout.startswith("# Resume Context\n")
    assert not (project / ".arx/resume-prompt.md").exists()
    assert arx(project, "resume").stdout == "Resume context written to .arx/resume-prompt.md\n"
    assert "import" in (project / ".arx/resume-prompt.md").read_text(encoding="utf-8")
    assert arx(project, "checkpoint", "clear").stdout == "Checkpoint cleared.\n"


def test_json_shapes(original, project):
    summary = {"id", "type", "state", "title", "scope", "date", "actor"}
    listed = as_json(project, "list", "--limit", 1)
    assert (listed["entries"][0].keys(), listed["total"], listed["next_offset"]) == (summary, 26, 1)
    shown = as_json(project, "show", "1cb35e")
    assert shown.keys() - summary == {"decided", "content", "supersedes", "links", "current", "timestamp", "archived"}
    assert (shown["date"], shown["timestamp"]) == ("2026-02-03T10:11:12Z", "2026-02-03T10:11:12.376287171Z")
    hits = as_json(project, "search", "sqlite")["entries"]
    assert [hit.keys() - summary for hit in hits[:2]] == [{"score", "snippet", "via"}, {"score", "snippet", "current"}]
    assert as_json(project, "lineage", "1cb35e")["entries"][1]["links"] == shown["links"]
    assert as_json(project, "add", "decision", "Use PostgreSQL 17")["similar"] == shown["current"]


def test_why_and_path_work_from_a_subfolder(journal, project):
    (project / "src/db").mkdir(parents=True)
    journal.init()
    arx(project / "src", "add", "decision", "Pooled", "--path", "db/pool.py")
    arx(project / "src/db", "add", "decision", "Typed", "--path", "src/")
    journal.reverse(journal.add("decision", "Gone", paths="src").id)
    for where, path in (("", "src/db/pool.py"), ("src/db", "pool.py"), ("src/db", project / "src/db/pool.py")):
        assert re.findall(" - (.*)", arx(project / where, "why", path).stdout) == ["Pooled", "Typed"]
    assert "Gone" in arx(project, "why", "src", "--state", "reversed").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["add", "decison", "x"], 1, "decision, assumption"),
        (["list", "--state", "open"], 1, "active, superseded, reversed"),
        (["list", "--as-of", "soon"], 1, "cannot be read"),
        (["add", "risk", "x", "--reverses", "risk-2020-01-01-aaaaaa"], 1, "no entry"),
        (["reverse", "f250b6", "--reason", "x"], 1, "reinstate"),
        (["checkpoint", "set", "x", "--status", "done"], 1, "in_progress"),
        (["--root", "missing", "list"], 1, "does not exist"),
        (["demo"], 1, "needs a terminal"),
        (["add", "risk"], 2, "MESSAGE"),
        (["search", "x", "--limt", "2"], 2, "--limit"),
        (["lst"], 2, "lst"),
    ],
)
def test_errors(original, project, arguments, status, cause):
    before = stored_bytes(project)
    done = arx(project, *arguments, status=status)
    assert (done.stdout, done.stderr[:7], stored_bytes(project)) == ("", "error: ", before)
    assert cause in done.stderr


def test_a_skipped_file_is_named_in_one_line_and_fails_doctor(original, project):
    assert "fork" in arx(project, "doctor").stdout
    arx(project, "doctor", "--strict", status=1)
    (project / ".arx/journal/bad.md").touch()
    done = arx(project, "list")
    assert (len(done.stdout.splitlines()), done.stderr.count("warning"), "bad.md" in done.stderr) == (26, 1, True)
    assert "bad.md" in as_json(project, "show", "f520")["warnings"][0]
    assert as_json(project, "doctor", status=1)["problems"][0]["path"] == ".arx/journal/bad.md"


def test_no_command_lets_escape_bytes_through(journal, project):
    nasty = "x \x1b[2J\x9b31m\x07\u202e\x7f y"
    old = journal.add("risk", nasty, scope=nasty, body=nasty, paths=["a", nasty], actor=nasty)
    journal.reverse(old.id, nasty)
    journal.set_checkpoint(nasty)
    # Windows allows no escape in a file's name, but does allow its other form.
    write_entry(
        project, "odd\x9b2J" if os.name == "nt" else "odd\x1b[2J", type=nasty, date=nasty, supersedes="gone\x1b[2J"
    )
    commands = [["list"], ["search", "x"], ["show", old.id], ["lineage", old.id], ["checkpoint"], ["resume", "--print"]]
    commands += [
        ["why", "a", "--state", "all"],
        ["compact", "--dry-run"],
        ["supersede", old.id],
        ["doctor"],
        ["export"],
    ]
    for command in (*commands, *([*command, "--json"] for command in commands)):
        done = arx(project, *command, status=int(command[0] == "doctor"))
        assert not re.search("[\x1b\x9b\x07\u202e\x7f]", done.stdout + done.stderr), command
    assert as_json(project, "show", old.id)["title"] == nasty


def test_the_locale_plays_no_part(project):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arx(project, "add", "risk", "Grünkohl 種子", "--body", "-", input="Möhre", env=env)
    assert "Grünkohl 種子" in arx(project, "search", "möhre", env=env).stdout


def test_a_closed_pipe_ends_quietly(original, project):
    with subprocess.Popen(
        [BIN / "arx", "list"], cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_help_version_and_init(project, tmp_path):
    assert "supersede" in arx(project).stdout
    assert re.fullmatch(r"arx \d+\.\d+\.\d+\n", arx(project, "--version").stdout)
    assert len(as_json(tmp_path, "--root", project, "init")["created"]) == 4
    assert "already" in arx(tmp_path, "init", "--root", project / ".arx").stdout


def test_the_shell_completes_ids(original, project):
    assert "_ARX_COMPLETE" in arx(project, "completion", "zsh").stdout
    for typed in ("risk-2026-01", "f52"):
        env = {"_ARX_COMPLETE": "bash_complete", "COMP_WORDS": f"arx show {typed}", "COMP_CWORD": "2"}
        assert arx(project, env=env).stdout == "plain,risk-2026-01-14-f5208a\n"


@pytest.mark.parametrize(("command", "unwanted"), [("list", "filelock"), ("add risk x", "sqlite3")])
def test_a_plain_command_loads_nothing_heavy(journal, project, command, unwanted):
    journal.add("risk", "x")
    arx(project, "list")
    arx(project, "list")
    done = arx(project, *command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"textual", "rich", "mcp", "yaml", "watchfiles", "chardet", unwanted})


@not_on_windows("this needs a POSIX terminal")
def test_on_a_terminal_a_snippet_wraps_between_words_with_its_match_marked(journal, project):
    journal.add("risk", "Long", body=f"{'Several filler words. ' * 2}The needle \x1b[2J is here.")
    ours, theirs = os.openpty()
    env = os.environ | {"COLUMNS": "48", "TERM": "xterm"}
    subprocess.run([BIN / "arx", "search", "needle"], cwd=project, stdout=theirs, env=env, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = b"".join(terminal.readline() for _ in range(3)).decode()
    assert click.style("needle", fg="yellow", bold=True) in shown
    assert click.unstyle(shown).splitlines()[1:] == [
        "        Several filler words. Several filler",
        "        words. The needle ␛[2J is here.",
    ]


@not_on_windows("this needs a POSIX terminal")
def test_the_browser_is_seen_even_if_standard_error_goes_elsewhere(original, project):
    from tests.bench.terminal import Terminal

    with Terminal(["sh", "-c", 'exec "$0" 2>/dev/null', BIN / "arx"], project) as terminal:
        terminal.until("Entries · 24")
        assert terminal.process.poll() is None
