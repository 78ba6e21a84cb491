"""Recording entries, finding them by id and by path, the checkpoint, and the root."""

import os
import re
from datetime import timedelta

import pytest

from arx_engine import TYPES, InvalidInputError, Journal, StaleEntryError, StorageError, UnknownEntryError, find_root
from tests.support import needs_links, stored_bytes, write_entry


def test_the_file_is_in_the_published_form(journal, project):
    first, second = journal.add("risk", "One"), journal.add("risk", "Two")
    entry = journal.add(
        " Decision",
        "Storage: use S3",
        scope="storage",
        body="\r\n  Why\r\nnot?\n\n",
        supersedes=[first.id, second.id],
        paths=["./src\\db/", "*.sql"],
        split=True,
    )
    assert re.fullmatch(r"decision-2026-06-15-[0-9a-f]{6}", entry.id)
    assert (project / f".arx/journal/{entry.id}.md").read_text(encoding="utf-8") == (
        f"---\nid: {entry.id}\ntype: decision\nactor: human\ndate: {entry.date:%Y-%m-%dT%H:%M:%S}.000000Z\n"
        f"title: 'Storage: use S3'\nscope: storage\nsupersedes:\n  - {first.id}\n  - {second.id}\n"
        "paths:\n  - src/db/\n  - '*.sql'\nsplit: true\n---\n\n  Why\nnot?\n"
    )
    assert journal.get(entry.id) == entry


def test_every_type_can_be_written(journal):
    assert [journal.get(journal.add(type, "x").id).type for type in TYPES] == list(TYPES)


def test_reading_creates_nothing_and_a_write_leaves_git_files_alone(journal, project):
    assert (len(journal.list()), len(journal.search("x")), journal.checkpoint()) == (0, 0, None)
    journal.resume(), journal.compact(), journal.clear_checkpoint(), journal.doctor(fix=True)
    assert not list(project.iterdir())
    journal.add("risk", "x")
    (project / ".arx/.gitignore").write_bytes(b"mine")
    (project / ".arx/.gitattributes").unlink()
    journal.add("risk", "y")
    assert (project / ".arx/.gitignore").read_bytes() == b"mine"
    assert (project / ".arx/.gitattributes").read_bytes() == b"archive.jsonl merge=union\njournal/*.md merge=binary\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"type": "note"}, "use one of: decision, assumption"),
        ({"title": " \n"}, "title is blank"),
        ({"title": "x" * 1001}, "1,000 characters"),
        ({"body": "é" * (2 << 20)}, "4 MiB"),
        ({"scope": "x" * 70_000}, "64 KiB"),
        ({"body": "\udc80"}, "not valid Unicode"),
        ({"paths": ["../other"]}, "outside the project"),
        ({"paths": ["/a\0"]}, "NUL"),
        ({"supersedes": "../../etc/passwd"}, "no entry has the id"),
    ],
)
def test_bad_input_is_refused_with_nothing_written(journal, project, arguments, cause):
    with pytest.raises((InvalidInputError, UnknownEntryError), match=cause):
        journal.add(**{"type": "risk", "title": "x"} | arguments)
    assert not list(project.iterdir())


def test_superseding_inherits_type_and_scope_from_the_first_and_paths_from_all(journal):
    first = journal.add("risk", "One", scope="ops", paths=["a"], body="Old reasons")
    second = journal.add("defer", "Two", scope="api", paths=["b", "a"])
    new = journal.supersede([first.id, second.id], "Both")
    assert (new.type, new.scope, new.paths, new.body) == ("risk", "ops", ("a", "b"), "")
    bare = journal.supersede(new.id, "Bare", scope="", paths=[])
    assert (bare.scope, bare.paths) == (None, ())


def test_reinstating_takes_after_what_was_undone(journal):
    old = journal.add("assumption", "Small", scope="data", paths=["db/"], body="Counted")
    tombstone = journal.reverse(old.id, "It grew")
    assert (tombstone.type, tombstone.title, tombstone.scope) == ("tombstone", "It grew", "data")
    with pytest.raises(InvalidInputError, match="supersede it to reinstate"):
        journal.reverse(tombstone.id)
    again = journal.supersede(tombstone.id)
    assert (again.type, again.title, again.body, again.paths) == ("assumption", "Small", "Counted", ("db/",))
    assert journal.get(old.id).state == "reversed"


def test_resolve_and_confirm(journal):
    resolved = journal.resolve(journal.add("blocker", "No key", scope="ops").id)
    assert (resolved.type, resolved.title, resolved.scope) == ("clarification", "Resolved: No key", "ops")
    risk = journal.add("risk", "One disk", body="Cheap", actor="system")
    again = journal.confirm(risk.id)
    assert (again.title, again.body, again.actor, again.supersedes) == ("One disk", "Cheap", "human", (risk.id,))


def test_a_stale_id_is_refused_unless_meant(journal, project):
    old = journal.add("decision", "Old")
    new = journal.supersede(old.id, "New")
    before = stored_bytes(project)
    for attempt in (journal.supersede, journal.reverse, journal.resolve):
        with pytest.raises(StaleEntryError, match=new.id):
            attempt(old.id, "Again")
    assert stored_bytes(project) == before
    journal.supersede(old.id, "Beside", split=True)
    assert not journal.forks()
    journal.supersede(old.id, "Against", allow_stale=True)
    assert len(journal.forks()) == 1


def test_a_write_checks_the_files_and_not_what_it_last_saw(project):
    path = write_entry(project, "risk-2026-01-01-aaaaaa")
    with Journal.open(project, auto_refresh=False, watch=True) as journal:
        journal.refresh()
        path.write_bytes(b"")
        with pytest.raises(UnknownEntryError):
            journal.reverse("aaaaaa")


def test_short_ids(journal, project):
    for digits in ("abcd01", "abcd02", "12ef34"):
        write_entry(project, f"risk-2026-01-01-{digits}")
    assert [journal.get(short).id[-6:] for short in ("ABCD01", "12ef", "ef34")] == ["abcd01", "12ef34", "12ef34"]
    with pytest.raises(UnknownEntryError, match=r"(?s)ambiguous.*abcd02.*abcd01"):
        journal.get("abcd")
    with pytest.raises(UnknownEntryError, match="no entry"):
        journal.get("12e")


def test_entries_for_a_path_come_most_specific_first(journal):
    ranked = ["src/db/pool.py", "src/db/*.py", "src/db", "src/**/*.py", "src/", "*.py", "."]
    for path in (*ranked[::2], *ranked[1::2], "src/d", "src/*.py", "db/", "*.sql"):
        journal.add("decision", path, paths=path)
    assert [entry.title for entry in journal.list(path="src/db/pool.py")] == ranked
    journal.add("decision", "route", paths="app/[id]/page.tsx")
    assert journal.list(path=str(journal.root / "app/[id]/page.tsx"))[0].title == "route"


def test_the_checkpoint_keeps_its_start_for_one_task_and_goes_stale(journal, clock):
    first = journal.set_checkpoint("import")
    clock.advance(hours=5)
    again = journal.set_checkpoint("import", "In Progress")
    assert (again.started_at, again.status) == (first.started_at, "in_progress")
    assert again.last_activity - first.started_at > timedelta(hours=5)
    clock.advance(hours=71, minutes=59)
    assert not journal.checkpoint().is_stale
    clock.advance(minutes=2)
    assert journal.checkpoint().is_stale
    assert journal.set_checkpoint("export").started_at > again.last_activity
    journal.clear_checkpoint()
    assert journal.checkpoint() is None


def test_a_checkpoint_typed_by_hand(journal, project):
    journal.init()
    path = project / ".arx/checkpoint.json"
    path.write_text(
        '{"Version": 1, "TASK_ID": 42, "status": "Paused ", "last_activity": "14 Jun 2026",}', encoding="utf-16"
    )
    found = journal.checkpoint()
    assert (found.version, found.task_id, found.status, found.started_at.day) == ("1", "42", "paused", 14)
    path.write_bytes(b'{"task_id": "half')
    with pytest.raises(StorageError, match=r"checkpoint\.json: it is not JSON"):
        journal.checkpoint()
    assert "checkpoint.json" in journal.resume()
    journal.set_checkpoint("new")
    assert [kept.read_bytes() for kept in (project / ".arx/damaged").iterdir()] == [b'{"task_id": "half']


@pytest.mark.parametrize(
    ("markers", "root"),
    [
        (["home/repo/.git", "home/repo/a/.arx"], "home/repo/a"),
        (["home/repo/.git"], "home/repo"),
        (["home/repo/.arx", "home/repo/a/.git"], "home/repo/a"),
        (["home/.arx", "home/.git"], "home/repo/a/b"),
        (["home/repo/.arx"], "home/repo"),
    ],
)
def test_finding_the_root(tmp_path, monkeypatch, markers, root):
    for folder in (*markers, "home/repo/a/b"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path / "home"))
    assert find_root(tmp_path / "home/repo/a/b") == tmp_path / root


def test_a_named_root_must_exist_and_may_be_the_arx_folder(journal, project, monkeypatch):
    journal.init()
    monkeypatch.setenv("ARX_ROOT", str(project / ".arx"))
    assert Journal.open().root == project
    monkeypatch.setenv("ARX_ROOT", str(project / "gone"))
    with pytest.raises(InvalidInputError, match=r"ARX_ROOT .* does not exist"):
        Journal.open()


def test_a_link_is_written_only_if_it_reads_back_as_the_same_entry(journal, project):
    for id in ("risk-2026-01-01-aaaaaa", "risk-2026-01-01-aaaaaa copy", "none"):
        write_entry(project, id)
    journal.supersede("risk-2026-01-01-aaaaaa copy", "New")
    assert [entry.id for entry in journal.list(state="superseded")] == ["risk-2026-01-01-aaaaaa copy"]
    with pytest.raises(InvalidInputError, match="would not read back"):
        journal.reverse("none")


@needs_links
def test_a_journal_that_is_a_link_out_of_the_project_is_refused(project, tmp_path):
    (project / ".arx").symlink_to(tmp_path)
    with pytest.raises(StorageError, match="symbolic link"):
        Journal.open(project)


def test_a_change_to_an_entrys_extra_keys_reaches_no_file(journal):
    first = journal.add("decision", "First")
    journal.get(first.id).extra["ticket"] = "stray"
    for entry in (journal.add("risk", "Second"), journal.revise(first.id, "First, reworded")):
        assert "stray" not in journal.markdown(entry.id)
