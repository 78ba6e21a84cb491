"""Mermaid diagrams in the site."""

import os
import re
import time
from pathlib import Path

import pytest

from arx_engine.export.site.worker import Worker, WorkError
from tests.exporting.sites import drawings, faults, files, page_of, texts
from tests.support import arx

FLOWCHART = "flowchart LR\n  Mill --> Bakery"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def extra():
    pytest.importorskip("mermaidx", reason="the extra 'diagrams' is not installed")


def fenced(*diagrams):
    return "".join(f"```mermaid\n{code}\n```\n\n" for code in diagrams)


def test_a_diagram_is_an_inert_image_and_a_wrong_one_is_code(extra, journal, site):
    hostile = '\n  click Mill "javascript:alert(1)"\n  c["<img src=x onerror=alert(1)>"]'
    hostile = f'%%{{init: {{"securityLevel": "loose"}}}}%%\n{FLOWCHART}{hostile}'
    entry = journal.add("decision", "Bake", body=fenced("flowchart LR\n  a --> -->", FLOWCHART, hostile))
    report = journal.site(site)
    page = page_of(site, entry)
    assert texts(page, ".diagram:has(img) details code")[0] == "flowchart LR Mill --> Bakery"
    assert drawings(site) and all("Bakery" in drawing for drawing in drawings(site)) and faults(site) == []
    for image in site.glob("images/*"):
        assert re.fullmatch(r'<svg [^<>]*width="\d+"[^<>]*><image [^<>]*/></svg>\n', image.read_text("utf-8"))
    assert "Parse error on line" in texts(page, "figcaption")[0]
    assert report.notes[0].startswith("Shown as code: 1 diagram, as in “Bake”, because Mermaid could not draw it")


def test_without_the_extra_the_code_is_labelled(journal, project, site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['mermaidx'] = None", encoding="utf-8")
    entry = journal.add("decision", "Bake", body=fenced(FLOWCHART))
    done = arx(project, "site", site, env={"PYTHONPATH": str(tmp_path)})
    caption, code = texts(page_of(site, entry), ".diagram > *")
    assert caption.startswith("A Mermaid diagram") and "[diagrams]" in caption and "[diagrams]" in done.stderr
    assert code == "flowchart LR Mill --> Bakery"


def test_drawings_are_the_same_each_time(extra, journal, project, tmp_path):
    today = time.strftime("%Y-%m-%d")
    journal.add("decision", "T", body=fenced("gitGraph\n  commit\n  commit", f"gantt\n  Bake :{today}, 2d"))
    for name, zone in (("one", "Pacific/Auckland"), ("other", "America/Denver")):
        arx(project, "site", tmp_path / name, env={"XDG_STATE_HOME": str(tmp_path / f"{name}-state"), "TZ": zone})
    assert len(drawings(tmp_path / "one")) == 2 and files(tmp_path / "one") == files(tmp_path / "other")


def test_drawings_are_kept_outside_the_project(extra, journal, project, site):
    journal.add("decision", "T", body=fenced(FLOWCHART))
    journal.site(site)
    (kept,) = Path(os.environ["XDG_STATE_HOME"]).rglob("*.svg")
    kept.write_bytes(kept.read_bytes().replace(b"Bakery", b"Kept"))
    journal.site(site)
    assert "Kept" in drawings(site)[0] and not list(project.rglob("*.svg"))
    kept.write_bytes(b"\xff damaged")
    journal.site(site)
    assert "Bakery" in drawings(site)[0]


def test_the_worker_stops_what_overruns_and_then_gives_it_up():
    worker = Worker()
    for _ in range(3):
        with pytest.raises(WorkError, match=r"more than 0\.2 seconds"):
            worker.call(re.match, "(a+)+b", "a" * 60, seconds=0.2)
    with pytest.raises(WorkError, match="too many"):
        worker.call(re.match, "a", "a", seconds=5)
    assert worker.call(abs, -1, seconds=5) == 1
    worker.close()
