"""Checking a change."""

import json

import pytest

from tests.mcp_server.wire import ids
from tests.support import arx, commit, git, write_entry

RULE = "decision-2026-01-01-aaaaaa"


@pytest.fixture
def source(project):
    write_entry(project, RULE, "It is large.", title="No moment", paths="src/", forbids="moment")
    (project / "src").mkdir()
    git(project, "init")
    commit(project)
    return project / "src/dates.js"


def test_a_check_answers_as_the_command_does(server, project, source):
    assert server.call("arx_check") == {"findings": [], "governing": []}
    source.write_text("let a\nimport moment\n", encoding="utf-8")
    result = server.call("arx_check")
    assert result == json.loads(arx(project, "check", "--json", status=1).stdout)
    (finding,) = result["findings"]
    assert (finding["kind"], finding["id"], finding["path"], finding["line"]) == ("forbidden", RULE, "src/dates.js", 2)
    assert result["governing"][0]["files"] == ["src/dates.js"]


def test_a_check_looks_where_it_is_told(server, project, source):
    def found(**arguments):
        return ids(server.call("arx_check", **arguments)["findings"])

    source.write_text("import moment\n", encoding="utf-8")
    (project / "README").write_text("Read me.\n", encoding="utf-8")
    assert (found(staged=True), found(paths="README"), found(paths=str(source), base="")) == ([], [], [RULE])
    commit(project)
    assert (found(), found(base="HEAD~1"), found(all=True)) == ([], [RULE], [RULE])
    assert "nowhere" in server.error("arx_check", base="nowhere")


def test_many_findings_come_in_pages(server, source):
    for number in range(400):
        source.with_stem(f"file{number}").write_text("import moment\n", encoding="utf-8")
    paths, offset = [], 0
    while offset is not None:
        text = server.text("arx_check", offset=offset)
        page = json.loads(text)
        assert (len(text.encode()) < 40_000, page["total"]) == (True, 400)
        paths += [finding["path"] for finding in page["findings"]]
        offset = page.get("next_offset")
    assert len(set(paths)) == len(paths) == 400
    assert len(server.call("arx_check", limit=0)["governing"][0]["files"]) == 400


def test_without_git_the_error_says_what_works(server, project):
    write_entry(project, RULE)
    assert "all: true" in server.error("arx_check")
