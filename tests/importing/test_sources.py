"""A record's number, and the links that lead to its source."""

import re

import pytest

from arx_engine.text.sources import CITATION, link_targets, linked_source, numbered, record_label, source_file


@pytest.mark.parametrize(
    ("source", "body", "label"),
    [
        ("docs/adr/0024-queue.md", "# Queue", "ADR-24"),
        ("docs/adr/0024-queue/README.md", "# 3. Queue", "ADR-24"),
        ("docs/SHOP-ADR-0024.md", "# Queue", "SHOP-24"),
        ("docs/0001-ovens.rst", "=====\nBEP 1: Ovens\n=====", "BEP-1"),
        ("docs/queue.md", "# ADR 24: Queue", "ADR-24"),
        ("docs/queue.md", "---\nid: 24\n---\n# Queue", "ADR-24"),
        ("DECISIONS.md#d-007-queue", "## D-007: Queue", "D-7"),
        ("DECISIONS.md#d7-queue", "## D7 — Queue", "D-7"),
        ("DECISIONS.md#2024-03-11-queue", "## 2024-03-11 Queue", None),
        ("docs/DEC-2024-007-queue.md", "# Queue", "DEC-7"),
        ("docs/adr-2024-03-11-queue.md", "# Queue", None),
        ("DECISIONS.md#d-007-queue", "## 2024-03-11 — D-007: Queue", "D-7"),
        ("docs/20240311-queue.md", "# 3 ways to queue", None),
        ("docs/use-http-2.md", "# S3 buckets", None),
    ],
)
def test_labels(source, body, label):
    assert record_label(source, body) == label


def test_a_citation_names_the_records_with_its_number():
    labels = {"plain": "ADR-24", "api": "API-24", "log": "D-7", "other": "ADR-124"}
    for citation in ("ADR 24", "adr-24", "ADR024", "adr #24"):
        assert numbered(citation, labels) == ["plain"]
    assert numbered("API-ADR-24", labels) == ["api"]
    assert numbered("ADR 7", labels) == numbered("d-007", labels) == ["log"]
    assert not any(numbered(text, labels) for text in ("24", "http 24", "ADR 24 queue", "ADR 4"))
    assert re.findall(CITATION, "# see ADR-12, adr_0003_queue and MADR 3.0; quadr 4") == ["ADR-12", "adr_0003"]


@pytest.mark.parametrize(
    ("target", "source", "found"),
    [
        ("0002-b.md#status", "docs/adr/0001-a.md", "docs/adr/0002-b.md"),
        ("./0002-b.html", "docs/adr/0001-a.md", "docs/adr/0002-b.md"),
        ("/docs/adr/0002-b.md", "docs/adr/0001-a.md", "docs/adr/0002-b.md"),
        ("docs/adr/0002-b.md", None, "docs/adr/0002-b.md"),
        ("https://example.com/shop/blob/main/docs/adr/0002-b.md", None, "docs/adr/0002-b.md"),
        ("#d-2-b", "LOG.md#d-1-a", "LOG.md#d-2-b"),
        ("../../LOG.md#d-2-b", "docs/adr/0001-a.md", "LOG.md#d-2-b"),
        ("https://example.com/0002-b.md", "docs/adr/0001-a.md", None),
        ("#status", "docs/adr/0002-b.md", None),
    ],
)
def test_links(target, source, found):
    assert link_targets(f"See [it]({target}).") == link_targets(f"[it]: {target}") == [target]
    assert linked_source(target, source, {"docs/adr/0002-b.md", "LOG.md#d-2-b"}) == found


def test_only_an_anchor_is_cut_from_a_source():
    assert [source_file(name) for name in ("LOG.md#a", "0001-use-c#.md")] == ["LOG.md", "0001-use-c#.md"]
