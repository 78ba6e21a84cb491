"""Logs whose records have no headings: tables, lists and memory banks."""

import pytest

from tests.importing.records import PROSE, nygard, pairs, write_records

REGISTER = "# Bakery register\n\n| # | When | Scope | Decision | Choice | Rationale |\n|---|---|---|---|---|---|"
FLOUR = "| D001 | M001 | supply | How to buy flour | By the sack | It costs less |"
ORDERS = "| D002 | M001 | orders, architecture | How orders arrive | By web form | The fax broke |"
OVENS = "| D003 |  | ovens | How many ovens? | Two | One may fail |"
BANK = "# Decision Log\n\nWhat the bakery has settled.\n2024-03-01 08:00:00 - Log of updates made.\n\n*\n"
BLANK_BLOCK = "## Decision\n\n*\n\n## Rationale\n\n*\n\n## Implementation Details\n\n*\n"


@pytest.fixture
def run(journal, project):
    def run(*lines, name="DECISIONS.md"):
        write_records(project, {name: "\n".join(lines) + "\n"}, ".")
        report = journal.import_adrs(project / name)
        assert not journal.import_adrs(project / name).imported
        assert not journal.forks() and not journal.problems()
        return report

    return run


def titles(report):
    return [entry.title for entry in report.imported]


def changes(report):
    return [(entry.title, entry.change) for entry in report.imported]


def states(journal):
    return {entry.title: entry.state for entry in journal.list(type="decision")}


def block(lead, reason="It costs less."):
    return f"## Decision\n\n{lead}\n\n## Rationale\n\n* {reason}\n\n## Implementation Details\n\n* Told the shift.\n"


# Tables


def test_each_row_is_an_entry_with_its_number_and_scopes(run, journal):
    report = run(REGISTER, FLOUR, ORDERS, OVENS)
    assert [(entry.source, entry.title) for entry in report.imported] == [
        ("DECISIONS.md#d001", "How to buy flour: By the sack"),
        ("DECISIONS.md#d002", "How orders arrive: By web form"),
        ("DECISIONS.md#d003", "How many ovens? Two"),
    ]
    assert not report.unresolved
    assert [journal.get(f"D00{n}").scopes for n in (1, 2, 3)] == [("supply",), ("orders", "architecture"), ("ovens",)]
    assert journal.get("D001").body.split("\n\n") == [
        "**ID:** D001",
        "**When:** M001",
        "**Scope:** supply",
        "**Decision:** How to buy flour",
        "**Choice:** By the sack",
        "**Rationale:** It costs less",
    ]
    assert journal.search("D002")[0].title == "How orders arrive: By web form"


@pytest.mark.parametrize(
    ("names", "row"),
    [
        ("Date | Decision | Why", "2024-03-0{n} | {title} | It suits us"),
        (
            "ID | Date | Decision | Status | Supersedes",
            "DEC-00{n} | 2024-03-0{n} | **{title}.** It suits us | Active | —",
        ),
        ("# | Decision | Reference", "D-00{n} | {title} | `docs/ovens.md`"),
        ("Decision | Alternatives | Rationale", "{title} | None | It suits us"),
        ("No. | Title | Decision | Superseded?", "{n} | {title} | We do so | No"),
        ("Date | Decision | Rejected | Reversed", "{n} March 2024 | {title} | A hand cart | no"),
        ("Datum | Entscheidung | Begründung", "{n}.3.2024 | {title} | Es passt"),
        ("日期 | 决策 | 理由", "2024-03-0{n} | {title} | 合适"),
    ],
)
@pytest.mark.parametrize("edge", ["|", ""])
def test_columns(run, journal, names, row, edge):
    decided = ["Bake at four", "S3 for photos", "404: show the menu"]
    rows = [names, "|".join("---" for _ in names.split("|"))]
    rows += [row.format(n=n, title=title) for n, title in enumerate(decided, 1)]
    report = run("# Decisions\n", *(f"{edge} {one} {edge}" for one in rows))
    assert states(journal) == dict.fromkeys(decided, "active")
    assert not report.unresolved
    if "2024" in row:
        assert [entry.date[:10] for entry in report.imported] == ["2024-03-01", "2024-03-02", "2024-03-03"]


def test_no_cell_is_lost(run, journal):
    run(REGISTER, "| D001 | | till | Signs | `a | b` and c \\| d | Short | or | long |", "", "<!-- more -->", OVENS)
    assert journal.get("D001").body.endswith("**Choice:** `a | b` and c | d\n\n**Rationale:** Short\n\nor\n\nlong")
    assert journal.get("D003").title == "How many ovens? Two"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("D1 | Fax | Old | Superseded by D2 | ", "D2 | Form | Quick | Active | "),
        ("D1 | Fax | Old | | ", "D2 | Form | Quick | | D1"),
        ("D1 | Fax | Old | | ", "D2 | Form (supersedes D1) | Quick | | "),
        ("D1 | Fax | Old | | ", "D2 | Form | It is quick. Replaces D1. | | "),
        ("~~D1~~ | ~~Fax~~ | Superseded by D2. | | ", "D2 | Form | Quick | | "),
        ("1 | Fax | Old | superseded | ", "2 | Form | Quick | accepted | #1"),
    ],
)
def test_a_row_supersedes_another(run, journal, old, new):
    report = run("| ID | Decision | Why | Status | Supersedes |\n|-|-|-|-|-|", f"| {new} |", f"| {old} |")
    assert states(journal) == {"Fax": "superseded", "Form": "active"}
    assert not report.unresolved


@pytest.mark.parametrize(
    "cells",
    [
        "The fax | Deprecated | It is slow",
        "Archived orders | Keep them | Superseded in part by D002",
        "Reverted | Back to the fax | The form (replaced by D002 for a day) broke",
        "~~Fax or form?~~ | The fax | Replaced with a newer one",
        "Orders | Drop the telex (obsolete) | Nobody has one",
    ],
)
def test_a_row_about_something_that_ended_holds(run, journal, cells):
    run(REGISTER, f"| D001 | M001 | orders | {cells} |", ORDERS)
    assert [(entry.type, entry.state) for entry in journal.list()] == [("decision", "active")] * 2


def test_rows_can_be_added_reordered_and_reworded(run, journal):
    run(REGISTER, FLOUR, ORDERS)
    assert changes(run(REGISTER, OVENS, ORDERS, FLOUR)) == [("How many ovens? Two", "new")]
    assert not run(REGISTER, FLOUR.replace(" |", "    |"), OVENS, ORDERS).imported
    report = run(REGISTER, FLOUR.replace("costs less", "keeps"), OVENS.replace("Two", "Three"), ORDERS)
    assert changes(report) == [("How to buy flour: By the sack", "revised"), ("How many ovens? Three", "revised")]
    assert len(journal.list(state="active")) == 3


def test_a_table_adds_to_the_sections_only_what_they_lack(run):
    report = run("## D001: Flour\n\nBy the sack.\n\n## All\n", REGISTER.partition("\n")[2], FLOUR, OVENS)
    assert titles(report) == ["Flour", "How many ovens? Two"]


# Lists


@pytest.mark.parametrize(
    "item",
    [
        "- 2024-03-0{n}: {title}. It suits us.",
        "* [2024-03-0{n} 09:15:00] - {title}",
        "- **2024-03-0{n}** — **{title}.** It suits us.\n  - Why: it is cheap",
        "- 2024-03-0{n} (Ann): {title}",
        "2024-03-0{n} · ann · {title} · it suits us",
        "[2024-03-0{n} 09:15] - {title}\nRationale: it suits us.\n",
        "**[2024-03-0{n} 09:15:00] - Decision: {title}**\n\n- **Decision:** We do so.\n- **Rationale:** Cheap.\n\n---",
        "- **D-00{n} (2024-03-0{n}):** {title}",
        "- **D{n} — {title}.** It suits us,\n  and is cheap.",
        "- Date: 2024-03-0{n}\n- Decision: {title}\n- Reason: it suits us\n",
        "- **Decision:** {title}\n  - **Why:** it suits us",
        "## 2024-03-0{n}\n\n- {title}\n",
        '- "{title}"',
        "{n}. {title}",
    ],
)
def test_items(run, item):
    decided = ["Bake at four", "S3 for the photos", "Buy a white van"]
    report = run("# Decisions\n", *(item.format(n=n, title=title) for n, title in enumerate(decided, 1)))
    assert sorted(titles(report)) == sorted(decided)
    assert not report.unresolved
    if "2024" in item:
        assert [entry.date[:10] for entry in report.imported] == ["2024-03-01", "2024-03-02", "2024-03-03"]


def test_an_item_keeps_all_its_text_and_its_own_date(run, journal):
    run("- 2024-03-11: Shut until 2024-01-05 each\n  winter. It is cold.\n  - Ann asked\n- Reason: ice\n\nThe end.")
    [entry] = journal.list()
    assert (entry.title, str(entry.date.date())) == ("Shut until 2024-01-05 each winter", "2024-03-11")
    assert entry.body == "2024-03-11: Shut until 2024-01-05 each\nwinter. It is cold.\n- Ann asked\n- Reason: ice"


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("D1: Take orders by fax. Superseded by D2.", "D2: Use a form", "superseded"),
        ("D1: Take orders by fax", "D2: Use a form (replaces D1)", "superseded"),
        ("2024-03-01: ~~Take orders by fax~~", "2024-03-02: Use a form", "reversed"),
        ("2024-03-01: Take orders by fax\n  - Status: rejected", "2024-03-02: Use a form", "reversed"),
        ("2024-03-01: Take orders by fax\n  - Replaced with a quicker one", "2024-03-02: Use a form", "active"),
    ],
)
def test_an_item_that_has_ended(run, journal, old, new, state):
    run(f"- {old}", f"- {new}")
    assert states(journal) == {"Take orders by fax": state, "Use a form": "active"}


def test_items_can_be_added_reordered_and_reworded(run, journal):
    van, rye = "- 2024-03-01: Buy a white van for the morning round", "- 2024-03-01: Sell rye on Fridays"
    run("# Decisions\n", van)
    assert changes(run("# Decisions\n", rye, van)) == [("Sell rye on Fridays", "new")]
    assert changes(run("# Decisions\n", van.replace("white", "red"), rye)) == [
        ("Buy a red van for the morning round", "revised")
    ]
    assert len(journal.list(state="active")) == 2


def test_a_few_sections_do_not_hide_a_long_list(run):
    days = [f"- 2024-03-0{n}: Buy van {n}" for n in range(1, 8)]
    assert len(run("# Decisions\n", *days, "\n## 2024-04-01 Sell rye\n\nText.").imported) == 8


def test_a_short_list_beside_sections_sums_them_up(run):
    assert titles(run("# Decisions\n\n- 2024-04-01: We sell rye", "\n## 2024-04-01 Rye\n\nText.")) == ["Rye"]


# Memory banks


@pytest.mark.parametrize("named", ["memory-bank", "memory-bank/decisionLog.md"])
def test_a_memory_bank(journal, project, named):
    flour, ovens = block("* [2024-03-11 09:15:00] Buy flour by the sack."), block("[2024-03-12 14:02] - Run two ovens.")
    added = "[2024-03-13 10:00:00] - Sell rye on Fridays\n"
    files = {"decisionLog.md": "\n---\n".join([f"{BANK}\n{BLANK_BLOCK}", flour, f"{ovens}\n{added}"])}
    files["progress.md"] = "# Progress\n\n* [2024-03-11 09:00:00] - Swept the floor\n"
    write_records(project, files, "memory-bank")
    report = journal.import_adrs(project / named)
    assert [(entry.title, entry.date) for entry in report.imported] == [
        ("Buy flour by the sack", "2024-03-11T09:15:00Z"),
        ("Run two ovens", "2024-03-12T14:02:00Z"),
        ("Sell rye on Fridays", "2024-03-13T10:00:00Z"),
    ]
    assert [journal.get(entry.id).body for entry in report.imported] == [flour.strip(), ovens.strip(), added.strip()]


def test_a_memory_bank_with_one_decision(run):
    assert titles(run(BANK, block("**Buy flour by the sack**"), name="decisionLog.md")) == ["Buy flour by the sack"]


def test_reasons_find_their_decisions_by_stamp(run, journal):
    first, second = "* [2024-03-11 09:00:00] -", "* [2024-03-12 09:00:00] -"
    decided, reasons = f"{first} Buy flour\n{second} Run two ovens", f"{first} It keeps\n{second} One may fail"
    report = run(BANK, f"## Decision\n\n{decided}\n\n## Rationale\n\n{reasons}", name="decisionLog.md")
    assert titles(report) == ["Buy flour", "Run two ovens"]
    flour, ovens = (journal.get(entry.id).body for entry in report.imported)
    assert "It keeps" in flour and "fail" not in flour
    assert ovens.endswith(f"## Rationale\n\n{second} One may fail")


def test_a_stamped_line_below_the_last_section_is_a_record(run):
    section = "## 2024-03-01 Buy a van\n\n[2024-03-01 09:00] - It is white.\n\n- 2024-03-02: ordered\n"
    assert titles(run(section, "[2024-03-05 10:00:00] - Sell rye")) == ["Buy a van", "Sell rye"]


def test_a_rule_closes_a_template(run):
    lines = "# Decisions\n\n## Template\n\n- 2024-01-01: Use a thing\n\n---\n\n- 2024-03-01: Buy a van"
    assert titles(run(lines)) == ["Buy a van"]


def test_the_hour_in_a_heading_is_no_number(run, journal):
    run("## [2024-03-01 09:15:00] - Buy a van\n\nText.\n\n## 2024-03-02 10:30 - Sell rye\n\nText.")
    assert [(entry.title, entry.adr_number) for entry in journal.list()] == [("Sell rye", None), ("Buy a van", None)]


# What is no record


@pytest.mark.parametrize(
    "text",
    [
        "| ID | Decision | Status |\n|-|-|-|\n| [ADR-1](adr/1-fax.md) | Fax | Accepted |",
        "| Date | Decision | File |\n|-|-|-|\n| 2024-03-01 | Fax | adr/1-fax.md |",
        "| Date | Decision | Why |\n|-|-|-|\n| 2024-03-01 | [Fax](adr/1-fax.md) | It is there |",
        "| ID | Title | Status |\n|-|-|-|\n| 1 | Fax | Accepted |",
        "| Option | Decision | Reason |\n|-|-|-|\n| Fax | No | Slow |\n| Form | Yes | Quick |",
        "| Date | Decision | Why |\n|-|-|-|\n| YYYY-MM-DD | Use a fax | |\n| | | |\n| 2024-03-01 | _What we chose_ | |",
        "| ID | Decision | Why |\n|-|-|-|\n| D-XXX | Use a fax | |\n| D-1 | [Short name] | |\n| D-2 | TBD | |",
        "## Example\n\n| Date | Decision | Why |\n|-|-|-|\n| 2024-03-01 | Use a fax | |",
        "```\n- 2024-03-01: Use a fax\n```\n\n<!--\n- 2024-03-02: Use a form\n-->",
        "## Changelog\n\n- 2024-03-01: Made this file\n- 2024-03-02: Fixed a typo",
        "## Open questions\n\n- 2024-03-01: Do we need a van?",
        "- [ ] Choose a van\n- [x] 2024-03-01: Choose an oven",
        "- [Orders by fax](adr/1-fax.md)\n- 2024-03-01: [Orders by form](adr/2-form.md)",
        "Each entry has:\n\n- the day it was made\n- the reason for it",
        "- Never edit an entry\n- Add new ones at the end\n\n## Entries\n\n- [Add them here]",
        "We moved to the new shop on\n2024-03-01 and have decided nothing since.",
        f"2024-03-01 08:00:00 - Set up the bank.\n\n{BLANK_BLOCK}",
    ],
)
def test_what_is_no_record(run, text):
    assert not run("# Decision log\n", text).imported


@pytest.mark.parametrize("name", ["CHANGELOG.md", "progress.md", "notes.md"])
def test_a_dated_list_in_another_file_is_no_log(run, name):
    assert not run("# Bakery\n", "- 2024-03-01: Swept the floor", "- 2024-03-02: Swept it again", name=name).imported


@pytest.mark.parametrize("name", ["0001-orders.md", "orders.md", "order-decisions.md"])
def test_a_table_within_a_record_stays_there(run, name):
    table = "| Date | Decision | Why |\n|-|-|-|\n| 2024-03-01 | Fax | Old |\n| 2024-03-02 | Form | Quick |"
    assert titles(run("# Orders\n\nStatus: accepted\n\n## Decisions\n", table, name=name)) == ["Orders"]
    assert titles(run("## D-1: Vans\n", table, "\n## D-2: Rye\n", table)) == ["Vans", "Rye"]


def test_what_the_journal_has_as_one_record_is_not_cut(run, journal):
    run("## 2024-03-01\n\nBake at four.")
    report = run("## 2024-03-01\n\n- Bake at four.\n- Buy a van.\n\n## 2024-03-02\n\n- Sell rye\n- Sell oats")
    assert [change for _, change in changes(report)] == ["revised", "new", "new"]
    run(nygard("Orders"), name="docs/decisions.md")
    assert changes(run(nygard("Orders", more=f"{REGISTER}\n{FLOUR}\n{OVENS}"), name="docs/decisions.md")) == [
        ("Orders", "revised")
    ]


# Links in headings


@pytest.mark.parametrize(
    ("old", "new", "linked"),
    [
        ("1. Fax", "2. Form (replaces §1)", True),
        ("1. Fax", "2. Form — supersedes § 1", True),
        ("1. Fax (superseded by §2)", "2. Form", True),
        ("1. Fax", "2. Form (replaces #1)", True),
        ("1. Fax", "2. Form (replaces §1 of the lease)", False),
        ("1. Fax", "2. Form (replaces §1.2)", False),
        ("1. Fax", "2. Form (replaces lease §1)", False),
        ("1. Fax", "2. Form (replaces 1 clerk)", False),
        ("D-1: Fax", "D-2: Form (replaces §1)", False),
    ],
)
def test_a_heading_names_the_section_that_it_replaces(run, journal, old, new, linked):
    report = run(f"## {old}\n\n{PROSE.replace('##', '###')}\n## {new}\n\nText.")
    assert len(pairs(report)) == linked
    assert states(journal)["Fax"] == ("superseded" if linked else "active")
    assert "Form" in states(journal) or not linked


# What only looks like a record


@pytest.mark.parametrize(
    "extra",
    [
        "## Written on: 2024-01-05\n",
        "## Example 1: A small choice\n\n**Date:** 2024-01-05\n",
        "## YYYY-MM-DD\n\n### Decision: [in a line]\n\nWhy it is needed.\n",
        "## Modelo ADR\n\n### Decisão\n\nO que foi escolhido, e por quê.\n",
        "## Session log\n\n| Date | Who |\n|---|---|\n| 2024-01-05 | Ann |\n",
    ],
)
def test_a_heading_about_the_log_is_no_record(run, extra):
    assert titles(run("# Decisions\n", extra, "## 2024-03-11: Buy a van\n\nIt is cheap.")) == ["Buy a van"]


@pytest.mark.parametrize("title", ["Decision Log - Oven B2 Rebuild", "BK24 bakery"])
def test_a_logs_title_is_no_id(run, title):
    report = run(f"# {title}\n", "## 2024-03-11: Buy a van\n\nIt is cheap.\n", "## 2024-03-12: Paint it\n\nIn red.")
    assert titles(report) == ["Buy a van", "Paint it"]


def test_the_steps_of_a_block_stay_in_it(run, journal):
    steps = "### 1. Ask the dealer\n\nOn Monday.\n\n### 2. Pay\n\nIn cash."
    [entry] = run(BANK, block("Buy a second van."), steps, name="decisionLog.md").imported
    assert entry.title == "Buy a second van" and journal.get(entry.id).body.endswith("In cash.")


def test_a_time_in_a_heading_is_no_title(run):
    assert titles(run("# Decisions\n", "## 2024-03-11 19:07\n\nDecision: Buy a van")) == ["Buy a van"]


def test_a_verdict_is_titled_with_what_it_is_about(run):
    table = "| Tool | Decision | Why |\n|---|---|---|\n| Mixer | Adopted | It is quick |\n| Slicer | Adopted | Safe |"
    assert titles(run("# Decisions\n", table)) == ["Mixer: Adopted", "Slicer: Adopted"]


def test_a_status_in_braces_is_not_the_records(run, journal):
    run("## D-001: Keep old orders\n", '**Decision:** Keep each `{ id:"7", status:"rejected" }` for a year.')
    assert states(journal) == {"Keep old orders": "active"}


def test_a_chinese_status_names_the_record_that_revoked_it(run):
    report = run("## ADR-001：传真接单\n\n- 状态：已由 ADR-002 撤销\n", "## ADR-002：网页接单\n\n- 状态：采用")
    assert pairs(report) == {("adr-001传真接单", "adr-002网页接单")}


# Lists by topic


def test_bold_statements_take_their_topic_as_scope(run, journal):
    run(
        "# Decisions\n\n## Ovens (since the fire)\n",
        "- **We keep two ovens.** One may fail.\n- **Both burn gas.** It is cheap.\n- Ask Ann about the flue\n",
        "## Vans\n\n- **Vans are red.** They are seen from afar.\n",
        "## Why no bicycles\n\nThere are two reasons.\n\n- **The hills are steep.** Very.\n",
        "## Known limitations\n\n- **The yard is small.** It holds one van.",
    )
    scopes = {entry.title: entry.scope for entry in journal.list()}
    assert scopes == {"We keep two ovens": "Ovens", "Both burn gas": "Ovens", "Vans are red": "Vans"}


def test_bold_labels_under_a_topic_are_no_records(run):
    labels = "- **Fuel used:** gas only\n- **Size of each:** ten trays\n- **Bought from:** the mill"
    assert not run("# Decisions\n\n## Ovens\n", labels).imported


# Editing a log


def test_a_row_struck_out_as_a_whole_has_ended(run, journal):
    run(REGISTER, FLOUR, ORDERS, OVENS)
    assert not run(REGISTER, FLOUR, f"~~{ORDERS}~~", OVENS).unresolved
    assert [journal.get(id).state for id in ("D001", "D002", "D003")] == ["active", "reversed", "active"]


@pytest.mark.parametrize("line", ["{0}[2024-03-1{1} 09:00:00] - {2}{0}", "- {0}2024-03-1{1}: {2}{0}"])
def test_a_line_struck_out_with_its_date_has_ended(run, journal, line):
    van = line.format("", 1, "Buy a van")
    run("# Decisions\n", van, line.format("", 2, "Sell coffee too"))
    report = run("# Decisions\n", van, line.format("~~", 2, "Sell coffee too"))
    assert titles(report) == ["Struck out: Sell coffee too"]
    assert states(journal) == {"Buy a van": "active", "Sell coffee too": "reversed"}


def test_a_row_moves_to_its_new_scope_unless_a_person_chose_one(run, journal):
    run(REGISTER, FLOUR, OVENS)
    journal.revise("D003", scope="kitchen")
    run(REGISTER, FLOUR.replace("supply", "stock"), OVENS.replace("| ovens |", "| heat |"))
    assert (journal.get("D001").scopes, journal.get("D003").scope) == (("stock",), "kitchen")


def test_a_version_in_a_heading_is_no_id(run):
    report = run("# Decisions\n", "## Van decisions\n\n- Buy a van\n", "## V2 launch decisions\n\n- Open on Sundays")
    assert titles(report) == ["Buy a van", "Open on Sundays"]


def test_a_dated_heading_is_a_record_whatever_its_label(run):
    assert titles(run("# Decisions\n", "## 2024-03-11 - Backlog: sell the old van\n\nIn spring.")) == [
        "Backlog: sell the old van"
    ]


# Looser logs


def test_a_cell_of_several_lines_does_not_end_the_table(run, journal):
    long_row = FLOUR.replace("It costs less |", "It costs less:\n- by a tenth\n\nAnd it keeps. |")
    report = run(REGISTER, long_row, ORDERS, OVENS.removesuffix("|"), "", "A remark below the table.")
    assert [entry.source[-4:] for entry in report.imported] == ["d001", "d002", "d003"]
    assert "And it keeps." in journal.get("D001").body
    assert "remark" not in journal.get("D003").body


def test_under_a_day_a_ticked_box_is_a_record_and_an_open_one_is_not(run):
    report = run("# Decisions", "## 2024-03-11", "- [x] Buy a van", "- [x] Open on Sundays", "- [ ] Paint the door")
    assert titles(report) == ["Buy a van", "Open on Sundays"]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [("DECISIONS.md", "It pays.", 3), ("DECISIONS.md", "- a\n- b", 0), ("notes.md", "It pays.", 0)],
)
def test_plain_headings_are_records_in_a_file_named_as_a_log_if_prose_follows(run, name, text, count):
    subjects = ["Buy a van", "Open on Sundays", "Sell rye"]
    report = run("# Bakery", "## Context", "We bake.", *(f"## {one}\n\n{text}\n" for one in subjects), name=name)
    assert titles(report) == subjects[:count]


def test_a_reversal_within_a_dated_topic_does_not_end_its_record(run, journal):
    topic = "### Colour of the van (decided 2024-03-11)\n\n**Reversed 2024-04-01, as red fades.** It is blue now."
    run("# Decisions", f"## 1. Buy a van\n\nDecision: we buy one.\n\n{topic}", "## 2. Sell rye\n\nDecision: daily.")
    assert states(journal) == {"Buy a van": "active", "Sell rye": "active"}


def test_the_heading_above_an_empty_table_is_no_record(run):
    assert titles(run("# DECISIONS.md", "## ADR Log", "| Date | Decision | Rationale |", "|---|---|---|")) == []


def test_a_table_with_more_rows_than_there_are_sections_is_no_summary_of_them(run):
    section = "## Spring plans\n\nDate: 2024-03-11\n\nWe open on Sundays."
    assert len(titles(run(REGISTER, FLOUR, ORDERS, OVENS, "", section))) == 4
