"""Kubernetes enhancement proposals, and records that apply to several scopes."""

import pytest

from tests.importing.records import PROSE, pairs, write_records

TEXT = "# Night baking\n\n- [Proposal](#proposal)\n- [Deprecated](#deprecated)\n\n## Summary\n\nWe bake at night.\n"


def keys(number, status, more=""):
    return f"title: Night baking\nkep-number: {number}\nstatus: {status}\ncreation-date: 2024-03-1{number}\n{more}"


def test_a_kep_is_known_by_its_number(journal, project):
    files = {
        "0001-ovens.md": f"---\n{keys(1, 'implementable')}---\n\n# Two ovens\n",
        "0002-night.md": f"---\n{keys(2, 'provisional')}---\n\n{TEXT}\nThis proposal relies on [KEP-1](https://a.b/pull/7).",
    }
    report = journal.import_adrs(write_records(project, files, "keps"))
    ovens, night = journal.get("KEP-1"), journal.get("KEP-2")
    assert (ovens.title, ovens.type, night.type, night.rests_on) == ("Two ovens", "decision", "proposal", (ovens.id,))
    assert journal.search("KEP-1")[0].id == ovens.id
    assert not report.unresolved


def test_provisional_is_not_understood_elsewhere(journal, project):
    report = journal.import_adrs(write_records(project, {"1-a.md": f"# A\n\nStatus: provisional\n\n{PROSE}"}))
    assert "not understood" in report.unresolved[0].reason


@pytest.mark.parametrize(
    ("status", "type", "state"),
    [
        ("implemented", "decision", "active"),
        ("implementable #provisional|implementable|implemented|rejected", "decision", "active"),
        ("provisional", "proposal", "active"),
        ("deferred", "defer", "active"),
        ("withdrawn", "decision", "reversed"),
    ],
)
def test_the_keys_may_be_beside_the_text(journal, project, status, type, state):
    files = {"sig-ovens/7-night/README.md": TEXT, "sig-ovens/7-night/kep.yaml": keys(7, status)}
    journal.import_adrs(write_records(project, files, "keps"))
    entry = journal.get("KEP-7")
    assert (entry.type, entry.state, entry.scope, str(entry.date.date())) == (type, state, "sig-ovens", "2024-03-17")
    assert not journal.import_adrs().imported and not journal.problems()


def test_a_change_to_the_keys_is_imported(journal, project):
    files = {"1-day/README.md": "# Day baking\n", "1-day/kep.yaml": keys(1, "implemented")}
    write_records(project, files | {"2-night/README.md": TEXT, "2-night/kep.yaml": keys(2, "provisional")}, "keps")
    journal.import_adrs(project / "keps")
    write_records(project, {"2-night/kep.yaml": keys(2, "implemented", 'replaces:\n  - "/keps/1-day"\n')}, "keps")
    assert len(pairs(journal.import_adrs())) == 1
    assert [(entry.title, entry.type) for entry in journal.list(state="active")] == [("Night baking", "decision")]


def test_keys_behind_a_symbolic_link_are_not_read(journal, project):
    folder = write_records(project, {"7-night/README.md": TEXT, "private.yaml": "pin: 1234"}, "keps")
    (folder / "7-night/kep.yaml").symlink_to(folder / "private.yaml")
    journal.import_adrs(folder)
    assert "1234" not in journal.get("ADR 7").body


@pytest.fixture
def applying_to(journal, project):
    def applying_to(values, name="1-a.md"):
        report = journal.import_adrs(write_records(project, {name: f"---\napplies_to: {values}\n---\n# A\n\n{PROSE}"}))
        assert not journal.import_adrs().imported
        return report

    return applying_to


def test_a_scope_filter_finds_a_record_by_every_value(applying_to, journal):
    applying_to('[shop/till/**, docs, "vans/big"]')
    entry = journal.get("ADR 1")
    assert (entry.scope, entry.scopes) == ("shop/till", ("shop/till", "docs", "vans/big"))
    assert entry.to_json()["other_scopes"] == ["docs", "vans/big"]
    for scope in ("shop", "docs", "Vans", "vans/big"):
        assert [found.id for found in journal.list(scope=scope)] == [entry.id]
        assert journal.search(f"queue scope:{scope}") and not journal.search(f"queue -scope:{scope}")
    assert not journal.list(scope="van")
    assert journal.overview().scopes.keys() == set(entry.scopes)


def test_a_folder_gives_the_main_scope(applying_to, journal):
    applying_to("shop, vans", "depot/1-a.md")
    assert journal.get("ADR 1").scopes == ("depot", "shop", "vans")


def test_other_scopes_follow_the_record_but_stay_dropped(applying_to, journal):
    applying_to("[shop, vans, ovens]")
    journal.revise("ADR 1", drop=["vans"])
    assert not journal.import_adrs().imported
    applying_to("[shop, vans, depot]")
    assert journal.get("ADR 1").scopes == ("shop", "depot")
    assert journal.supersede("ADR 1", "B").scopes == ("shop", "depot")


def test_an_entry_that_lacks_its_other_scopes_gains_them(applying_to, journal, project):
    applying_to("[shop, vans]")
    [file] = (project / ".arx/journal").iterdir()
    file.write_text(file.read_text().replace("other_scopes:\n  - vans\n", ""))
    assert [entry.change for entry in applying_to("[shop, vans]").imported] == ["corrected"]
    assert [entry.scopes for entry in journal.list(state="active")] == [("shop", "vans")]


@pytest.mark.parametrize(("scope", "scopes"), [("depot", ("depot",)), ("shop", ("shop", "vans"))])
def test_a_successor_with_a_new_scope_leaves_the_further_ones(applying_to, journal, scope, scopes):
    applying_to("[shop, vans]")
    assert journal.supersede("ADR 1", "B", scope=scope).scopes == scopes
    assert not journal.import_adrs().imported
