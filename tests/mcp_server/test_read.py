"""The tools that read."""

import shutil

import pytest

from arx_engine import Journal
from tests.mcp_server.wire import ids
from tests.support import DATA, copy_journal, stored_bytes, write_entry

OLD, NEW = "decision-2026-01-01-aaaaaa", "decision-2026-02-01-bbbbbb"


@pytest.fixture
def replaced(project):
    write_entry(project, OLD, "Ops knows it.", title="Store orders in MongoDB", scope="storage", paths="src/db.py")
    write_entry(project, NEW, title="Move to PostgreSQL", supersedes=OLD, paths="src/")


def test_reads_create_nothing_where_there_is_no_journal(server, project):
    assert server.call("arx_list") == {"entries": [], "total": 0}
    assert server.call("arx_search", query="x")["entries"] == []
    assert server.call("arx_checkpoint_show") == {"exists": False}
    assert "None yet" in server.call("arx_resume")["markdown"]
    assert not (project / ".arx").exists()


def test_the_originals_journal_lists_as_the_original_listed_it(server, project):
    copy_journal(DATA / "original/dot-arx", project)
    lines = [f"[{one['state']}] {one['id']} ({one['type']})" for one in server.call("arx_list")["entries"]]
    listed = (DATA / "original/list.txt").read_text(encoding="utf-8").splitlines()
    assert lines == [line.partition(" - ")[0] for line in listed if line.startswith("[")]


def test_an_inactive_entry_always_comes_with_its_current_one(server, replaced):
    current = {
        "id": NEW,
        "type": "decision",
        "state": "active",
        "title": "Move to PostgreSQL",
        "date": "2026-02-01T00:00:00Z",
        "actor": "human",
    }
    new, old = server.call("arx_list")["entries"]
    assert (new, old["current"]) == (current, [current])
    assert server.call("arx_list", offset=1, limit=1)["entries"] == [old]
    assert server.call("arx_show", id="aaaa")["current"] == [current]
    assert server.call("arx_lineage", id=OLD)["current"] == [current]
    new, old = server.call("arx_search", query="mongodb")["entries"]
    assert (new["via"]["id"], old["current"]) == (OLD, [current])


def test_filters_take_any_letter_case_and_null_is_absent(server, replaced):
    assert ids(server.call("arx_list", type="Decision", state="SUPERSEDED", scope=None, limit=None)["entries"]) == [OLD]
    assert server.call("arx_search", query="mongodb", type="", limit="", exact="")["total"] == 2
    assert ids(server.call("arx_list", scope="Storage", limit=5.0)["entries"]) == [OLD]
    assert ids(server.call("arx_list", state="active", as_of="2026-01-15")["entries"]) == [OLD]
    assert ids(server.call("arx_search", query="mongodb", exact=True)["entries"]) == [OLD]
    assert ids(server.call("arx_search", query="mongodb", state="Active")["entries"]) == [NEW]


def test_a_path_lists_what_governs_it_most_specific_first(server, project, replaced):
    first = server.call("arx_list", path="src/db.py", limit=1)
    assert (ids(first["entries"]), ids(first["entries"][0]["current"]), first["next_offset"]) == ([OLD], [NEW], 1)
    assert ids(server.call("arx_list", path=str(project / "src/db.py"), state="active")["entries"]) == [NEW]
    assert server.call("arx_list", path="README.md")["entries"] == []


def test_a_corrected_typo_is_reported(server, replaced):
    result = server.call("arx_search", query="postgersql")
    assert ids(result["entries"]) == [NEW]
    assert list(result["corrections"]) == ["postgersql"]
    assert "searched for 'postgresql'" in result["warnings"][0]


def test_what_no_entry_has_is_named(server, replaced):
    assert server.call("arx_search", query="why not Jenkins for orders")["unmatched"] == ["Jenkins"]
    for tool, arguments in (("arx_list", {}), ("arx_search", {"query": "orders"})):
        assert "storage" in server.call(tool, scope="store", **arguments)["warnings"][0]


def test_a_path_that_nothing_governs_lists_what_may_concern_it(server, project, replaced):
    (project / "deploy.sh").write_text(f"# See {NEW}\n", encoding="utf-8")
    result = server.call("arx_list", path="deploy.sh", state="active")
    assert (result["entries"], ids(result["related"])) == ([], [NEW])


def test_damage_is_reported_in_few_words_and_the_rest_still_works(server, project, replaced):
    for number in range(30):
        write_entry(project, f"risk-2026-01-01-{number:06x}", supersedes="x" * 500)
    for tool, arguments in (("arx_list", {}), ("arx_show", {"id": OLD}), ("arx_add", {"type": "risk", "message": "x"})):
        warnings = server.call(tool, **arguments)["warnings"]
        assert warnings[0].startswith(".arx/journal/risk-2026-01-01-000000.md: it links to")
        assert "30 problems" in warnings[-1]
        assert len("".join(warnings)) < 2000


def test_resume_follows_its_arguments_and_writes_no_file(server, project, replaced):
    before = stored_bytes(project)
    assert "Ranked by the topic" in server.call("arx_resume", about="orders")["markdown"]
    assert len(server.call("arx_resume", budget=400)["markdown"]) <= 400
    assert "too small" in server.error("arx_resume", budget=10)
    assert stored_bytes(project) == before


def test_what_others_write_shows_in_the_next_call(server, project, replaced):
    assert server.call("arx_list")["total"] == 2
    with Journal.open(project) as journal:
        tombstone = journal.reverse(NEW, "Too slow")
        assert ids(server.call("arx_show", id=OLD)["current"]) == [tombstone.id]
        journal.compact(0)
    assert server.call("arx_show", id=OLD)["archived"]
    shutil.rmtree(project / ".arx")
    write_entry(project, NEW)
    assert ids(server.call("arx_list")["entries"]) == [NEW]


def test_an_edit_in_place_is_picked_up(server, project, replaced):
    assert server.call("arx_show", id=NEW)["title"] == "Move to PostgreSQL"
    write_entry(project, NEW, title="Move to SQLite")
    assert any(server.call("arx_show", id=NEW)["title"] == "Move to SQLite" for _ in range(5000))
