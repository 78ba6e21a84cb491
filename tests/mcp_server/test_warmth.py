"""What a server keeps ready between calls."""

from contextlib import closing

from arx_engine.cache import stamps
from arx_mcp.server import Journals
from arx_mcp.tools import TOOLS
from tests.support import write_entry

WRITES = 20


def test_a_write_does_not_cost_the_next_call_a_look_at_every_file(project, monkeypatch):
    scans = []
    scan = stamps.scan
    monkeypatch.setattr(stamps, "scan", lambda folder: scans.append(folder) or scan(folder))
    write_entry(project, "decision-2026-01-01-aaaaaa")
    scans_after_writes = 0
    with closing(Journals(propose_only=False)) as journals:
        journal = journals.of(project)
        for number in range(WRITES):
            links = {"rests_on": ["decision-2026-01-01-aaaaaa"]} if number % 2 else {}
            id = TOOLS["arx_add"].call(journal, {"type": "risk", "message": f"Risk {number}", **links})["id"]
            scans.clear()
            assert TOOLS["arx_list"].call(journal, {})["entries"][0]["id"] == id
            scans_after_writes += len(scans)
    # Until its watcher has started, a journal is scanned now and then.
    assert scans_after_writes < WRITES / 4
