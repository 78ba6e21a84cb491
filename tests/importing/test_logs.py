"""One file that holds many records."""

import pytest

from tests.importing.records import PROSE, nygard, pairs, write_records

FAX = "## D-001: Orders by fax\n\n**Status:** Superseded by D-002\n\n**Date:** 2024-03-01\n\n**Why:** It is there."
FORM = "## D-002: Orders by form\n\n**Status:** Accepted (2024-03-12)\n\n**Why:** It is quick."
RYE = "## D-003: Rye on Fridays\n\n**Status:** Proposed (2024-03-13)\n\n**Why:** It sells."
GUIDE = (
    "## How to use this file\n\n- **Accepted**: in force\n\n```\n## D-009: Example\n```\n\n### D-XXX: Title\n\nText."
)


@pytest.fixture
def run(journal, project):
    def run(*sections, name="DECISIONS.md"):
        write_records(project, {name: "\n\n---\n\n".join(["# Bakery", *sections]) + "\n"}, ".")
        report = journal.import_adrs(project / name)
        assert not journal.import_adrs().imported
        assert not journal.forks() and not journal.problems()
        return report

    return run


def changes(report):
    return [(entry.title, entry.change) for entry in report.imported]


def test_each_section_is_an_entry(run, journal):
    report = run(GUIDE, FAX, FORM, RYE)
    assert [(entry.source, entry.type, entry.date[:10]) for entry in report.imported] == [
        ("DECISIONS.md#d-001-orders-by-fax", "decision", "2024-03-01"),
        ("DECISIONS.md#d-002-orders-by-form", "decision", "2024-03-12"),
        ("DECISIONS.md#d-003-rye-on-fridays", "proposal", "2024-03-13"),
    ]
    assert pairs(report) == {("d-001-orders-by-fax", "d-002-orders-by-form")}
    assert (journal.get("D-2").title, journal.get("D-2").body) == ("Orders by form", FORM)
    assert not report.unresolved


@pytest.mark.parametrize(
    "heading",
    [
        "## ADR-00{n} – {title}",
        "### {n}. {title}",
        "## D{n} · {title}",
        "## [DEC-00{n}] {title} (accepted)",
        "## Decision {n}: {title}",
        "## Entscheidung {n}: {title}",
        "## 決定 {n}：{title}",
        "# ADR {n}: {title}",
        "## 2024-03-0{n} — {title}",
        "## [2024-03-0{n}] {title}",
        "## {title} (2024-03-0{n})",
        "## 2024-03-0{n} ({title})",
        "## D-2024030{n}-01: {title}",
        "## Decided: {title}\n\n**Date:** 2024-03-0{n}",
        "## {n} March 2024: {title}",
        "## 2024-03-0{n} — D-0{n} — {title}",
        "## D-0{n} · 2024-03-0{n} · {title}",
        "## 2024-03-0{n}\n\n### {title}",
        "## 2024-03-0{n}\n\n**Decision:** {title}",
        "## Chapter\n\n### {n}.1 {title}",
        "## {n}. Chapter\n\n### E-{n} {title}",
        "## {n}. Chapter\n\nA word first.\n\n### Decision: {title}",
        "## {title}\n\n- **Date:** 2024-03-0{n}",
        "## ADR-{n}: {title}\n\n### 1. Context\n\nText.\n\n### 2. Why not a hand cart\n\nText.",
        "## ADR-{n}: {title}\n\n## Context\n\nText.\n\n## Decision",
        '## <a id="x{n}"></a>D-{n}: {title}',
    ],
)
def test_headings(run, heading):
    titles = ["Bake at four", "Use S3 buckets", "Buy a van"]
    report = run(*(f"{heading.format(n=n, title=title)}\n\nIt suits us." for n, title in enumerate(titles, 1)))
    assert [entry.title for entry in report.imported] == titles
    if "2024" in heading:
        assert [entry.date[:10] for entry in report.imported] == ["2024-03-01", "2024-03-02", "2024-03-03"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## D-1: Fax (superseded by D-2)\n\nText.", "## D-2: Form\n\nText."),
        ("## ~~D-1: Fax~~\n\n> Superseded by [D-2](#d-2-form).", "## D-2: Form\n\nText."),
        ("## D-1: Fax\n\nText.", "## D-2: Form\n\nIt is quick. Supersedes D-1."),
        ("## D-1: Fax\n\nText.", "## D-2: Form\n\nD-2 supersedes D-1. It is quick."),
        ("## D-1: Fax\n\n### Decision\n\nText.\n\n**Superseded by:** D-2", "## D-2: Form\n\nText."),
        ("## 1. Fax\n\nStatus: replaced by #2", "## 2. Form\n\nText."),
        ("## 2024-03-01 Fax\n\nText.", "## 2024-03-02 Form\n\nSupersedes the 2024-03-01 entry."),
        ("## 2024-03-01 Fax\n\nText.", '## 2024-03-02 Form\n\n**Supersedes:** "Fax"'),
        ('## 2024-03-01 Fax\n\nStatus: superseded by the entry "Form" (next day)', "## 2024-03-02 Form\n\nText."),
        ("## D-20240301-01: Fax\n\nStatus: superseded by D-20240302-01", "## D-20240302-01: Form\n\nText."),
    ],
)
def test_links_between_sections(run, journal, old, new):
    run(new, old)
    assert {entry.title: entry.state for entry in journal.list()} == {"Fax": "superseded", "Form": "active"}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("**Superseded 2024-05-01** — the fax is gone.", False),
        ("Replaced by the web shop.", False),
        ("**Decision:** ~~We keep the fax.~~ **Superseded 2024-05-01** — it broke.", False),
        ("Replaced the old fax with a new one.", True),
        ("**Rejected:** the telephone.", True),
        ("**Alternatives:**\n\n- Telephone\n  - Status: rejected", True),
        ("**Superseded by:** a link, once there is one", True),
        ("**Decided:** we keep the fax until the line closes on 2021-01-01.", True),
    ],
)
def test_a_section_with_no_status_field(run, journal, text, holds):
    run(f"## 2024-03-01 Fax\n\n{text}")
    [entry] = journal.list(type="decision")
    assert (entry.active, str(entry.date.date())) == (holds, "2024-03-01")


def test_a_log_without_records_is_skipped_with_the_reason(journal, project):
    write_records(project, {"DECISIONS.md": "# Log\n\nNothing so far.\n"}, ".")
    assert "no heading, row or list item" in journal.import_adrs(project / "DECISIONS.md").skipped[0].reason


def test_a_group_gives_its_status(run):
    report = run("## Open\n\n### D-1: Fax\n\nText.", "## Rejected decisions\n\n### D-2: Form\n\nText.")
    assert [entry.type for entry in report.imported] == ["proposal", "decision", "tombstone"]


def test_inserting_and_reordering_add_only_what_is_new(run):
    run(FAX, FORM)
    assert changes(run(RYE, FORM, GUIDE, FAX)) == [("Rye on Fridays", "new")]
    assert not run(FORM, FAX, RYE).imported


def test_equal_headings_are_told_apart_by_their_text(run, journal):
    first, second, third = (f"## 2024-03-01\n\n{text}" for text in ("Bake at four.", "Buy a van.", "Sell rye."))
    run(second, first)
    assert changes(run(third, second, first)) == [("Sell rye.", "new")]
    assert not run(first, second, third).imported
    assert len(journal.list(state="active")) == 3


def test_renumbering_revises_and_does_not_double(run, journal):
    run("## 1. Fax\n\nOld.", "## 2. Form\n\nQuick.")
    report = run("## 1. Rye\n\nSells.", "## 2. Fax\n\nOld.", "## 3. Form\n\nQuick.")
    assert changes(report) == [("Rye", "new"), ("Fax", "revised"), ("Form", "revised")]
    assert journal.get("ADR 3").title == "Form"


def test_a_section_keeps_its_entry_when_its_heading_changes(run, journal):
    run(FORM, RYE)
    assert changes(run(FORM.replace("by form", "by web form"), RYE)) == [("Orders by web form", "revised")]
    assert len(journal.list(state="active")) == 2
    [doubt] = run(RYE).unresolved
    assert "the section has gone" in doubt.reason


def test_a_log_is_found_in_a_folder_but_other_numbered_headings_are_not_records(journal, project):
    chapters = "## 1. Ovens\n\nHot.\n\n## 2. Vans\n\nWhite.\n"
    files = {
        "choices.md": f"# Choices\n\n{FAX}\n\n{FORM}",
        "handbook.md": f"# Handbook\n\n{chapters}",
        "CHANGELOG.md": "# Changes\n\n## 2024-03-01\n\nOne.\n\n## 2024-03-02\n\nTwo.\n",
        "fleet.md": f"# Fleet\n\n{PROSE}\n### D1: Vans\n\nWhite.\n\n### D2: Bikes\n\nRed.\n",
        "0009-shop.md": nygard("Shop", more=chapters),
    }
    report = journal.import_adrs(write_records(project, files))
    assert [entry.title for entry in report.imported] == ["Shop", "Orders by fax", "Orders by form", "Fleet"]


def test_a_log_in_another_format(run):
    report = run("ADR-1: Fax\n----------\n\n:Status: Rejected\n\nADR-2: Form\n-----------\n\nText.", name="log.rst")
    assert [entry.title for entry in report.imported] == ["Fax", "Rejected: Fax", "Form"]


@pytest.mark.parametrize("headings", [("Decision A: Fax", "Decision B: Form"), ("决策一：传真", "决策二：表单")])
def test_sections_counted_by_letters(run, headings):
    assert len(run("## Format\n\n- Date:\n- Why:", *(f"## {one}\n\nText." for one in headings)).imported) == 2


def test_a_heading_that_is_struck_out_has_ended(run, journal):
    run("## ~~D-1: Fax~~\n\nText.", "## D-2: ~~Vans~~ Bikes\n\nText.", "## D-3: ~~Rye?~~\n\nStatus: decided")
    assert [journal.get(f"D-{n}").state for n in (1, 2, 3)] == ["reversed", "active", "active"]


def test_the_table_of_contents_gives_a_missing_status(run, journal):
    rows = ["| Id | Title | Status |", "|-|-|-|", "| D-001 | Fax | Superseded by D-002 |", "| 002 | Form | Draft |"]
    rows += ["| [D-003](#d-003-rye) | Rye | Proposed |", "| D-004 | Vans | Proposed |", "| 5 | A question | Open |"]
    texts = ["Fax\n\nText.", "Form\n\nStatus: accepted", "Rye\n\nText.", "Vans\n\nStatus: accepted", "Oats\n\nText."]
    report = run("\n".join(rows), *(f"## D-00{n}: {text}" for n, text in enumerate(texts, 1)))
    assert pairs(report) == {("d-001-fax", "d-002-form")}
    assert [entry.title for entry in report.imported if entry.type == "proposal"] == ["Rye"]


def test_a_day_with_a_time_names_a_section(run):
    old = "## [2024-03-01-090000] Fax\n\nStatus: superseded by [2024-03-01-170000] Web form"
    report = run(old, "## [2024-03-01-120000] Rye\n\nText.", "## [2024-03-01-170000] Web form\n\nText.")
    assert pairs(report) == {("2024-03-01-090000-fax", "2024-03-01-170000-web-form")}


def test_a_changelog_beside_ids_holds_no_records(run):
    assert len(run(FORM, RYE, "## Changelog\n\n### 2024-03-14\n\nAdded rye.").imported) == 2


def test_a_heading_whose_date_reads_both_ways_is_reported(run):
    report = run("## 04/03/2024 Fax\n\nText.", "## 25/03/2024 Form\n\nText.")
    assert [doubt.text for doubt in report.unresolved] == ["04/03/2024"]
