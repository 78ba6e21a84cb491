"""Living with rules: paths with braces and exclusions, waivers, severities, and what governs a change."""

import json

import pytest

from arx_engine import InvalidInputError, Journal, ProtectedError
from tests.check.repositories import write
from tests.support import arx, commit, git, write_entry


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def found(journal, **mode):
    return [f"{finding.place} {finding.severity} {finding.kind}" for finding in journal.check(**mode).findings]


@pytest.mark.parametrize(
    "paths",
    [
        "[src/**/*.{ts,tsx}, !src/{old,gen}/, '!*.test.ts']",
        "\n  - src/**/*.{ts, tsx}\n  - !src/{old,gen}/\n  - !*.test.ts",
        "{src/a.ts,src/x/*.tsx}",
        "!src/old/, !src/gen/, !*.test.ts, !*.js",
    ],
)
def test_braces_and_exclusions_as_they_are_typed(journal, project, paths):
    write_entry(project, "decision-2026-01-01-aaaaaa", paths=paths, forbids="moment")
    names = ("src/a.ts", "src/x/b.tsx", "src/c.js", "src/old/d.ts", "src/gen/e.ts", "src/f.test.ts")
    write(project, dict.fromkeys(names, "moment"))
    assert [finding.path for finding in journal.check().findings] == list(names[:2])
    assert [len(journal.why(name)) for name in names] == [1, 1, 0, 0, 0, 0]


def test_braces_have_a_limit(journal):
    with pytest.raises(InvalidInputError, match="limit of 256"):
        journal.add("decision", "Many", paths="{a,b}" * 40)


def test_an_exclusion_or_a_lower_severity_weakens_a_rule(journal, project):
    rule = journal.add("decision", "No moment", paths="{web,app}/", rules="no-import moment")
    commit(project)

    def ended(**changes):
        rules = journal.revise(rule.id, dry_run=True, **changes).effects.ended_rules
        return [(one.in_part, one.softened) for one in rules]

    assert ended(paths="!web/old/") == [(True, False)]
    assert ended(severity="warning") == [(False, True)]
    assert ended(paths=["web/", "app/", "!lib/"], drop="{web,app}/") == []
    journal.revise(rule.id, severity="note", actor="system")
    assert [line.split()[1:] for line in found(journal)] == [["error", "overturned-by-assistant"]]
    with Journal.open(project, actor="system", propose_only=True) as limited, pytest.raises(ProtectedError):
        limited.add("decision", "Mine", rules="no-command ls")


@pytest.mark.parametrize(("severity", "statuses"), [("note", (0, 0)), ("warning", (0, 1)), ("Error", (1, 1))])
def test_severity(project, severity, statuses):
    arx(project, "add", "decision", "No moment", "--forbid", "moment", "--severity", severity)
    write(project, {"a.js": "moment"})
    assert f"a.js:1: {severity.lower()}: " in arx(project, "check", status=statuses[0]).stdout
    said = arx(project, "check", "--strict", "--format", "github", status=statuses[1]).stdout
    assert said.startswith(f"::{severity.lower().replace('note', 'notice')} file=a.js")


def test_a_successor_that_repeats_an_entry_keeps_its_severity(journal, project):
    write_entry(project, "decision-2026-01-01-aaaaaa", title="Tried", forbids="moment", severity="note")
    write_entry(project, "decision-2026-01-02-bbbbbb", title="Tried", supersedes="decision-2026-01-01-aaaaaa")
    assert [finding.severity for finding in journal.check_edit("a.js", "", "moment")] == ["note"]


def test_keys_of_a_teams_own_stay_theirs(journal, project):
    keys = {"severity": "high", "reviewed_by": "Ops", "roles": "admin"}
    write_entry(project, "risk-2026-01-01-aaaaaa", **keys)
    assert journal.revise("aaaaaa", "Reworded").extra == keys and not journal.problems()
    write_entry(project, "risk-2026-01-01-bbbbbb", forbids="moment", severity="high", rule="no-edit")
    assert len(journal.problems()) == 2
    with pytest.raises(InvalidInputError, match="error, warning, note"):
        journal.add("risk", "Bad", severity="high")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import 'moment' // arx-allow HEX: the old report", ["1 note waiver"]),
        ("/* arx-allow HEX: the old report */\nimport {\n a\n} from 'moment'", ["1 note waiver"]),
        ("// arx-allow HEX: too far\n\nimport 'moment'", ["3 error forbidden", "1 note waiver"]),
        ("import 'moment' // arx-allow HEX: one\nimport 'moment'", ["2 error forbidden", "1 note waiver"]),
        ("import 'moment' /* arx-allow HEX: */", ["1 error forbidden"]),
        ("import 'moment' // arx-allow HEX", ["1 error forbidden"]),
        ("import 'moment' // arx-allow abcdef: another's", ["1 error forbidden"]),
        ("import 'moment'; say('// arx-allow HEX: a string')", ["1 error forbidden"]),
    ],
)
def test_a_waiver(journal, project, text, expected):
    first = journal.add("decision", "No moment", rules="no-import moment")
    journal.revise(first.id, "No Moment.js")
    write(project, {"a.js": text.replace("HEX", first.id[-6:])})
    assert found(journal) == [f"a.js:{line}" for line in expected]


def test_a_waiver_is_noted_once_shown_on_its_entry_and_ends_with_it(journal, project):
    rule = journal.add("decision", "No moment", forbids="moment")
    text = f"moment()  # arx-allow {rule.id[-6:]}: the old report\n"
    write(project, {"a.py": text, "b.py": text.partition(":")[0]})
    assert "without a reason" in journal.check().findings[0].message
    write(project, {"b.py": ""})
    assert "1 note" in arx(project, "check", "--strict").stdout
    commit(project)
    write(project, {"a.py": f"if old:\n    {text}"})
    assert found(journal) == found(journal, all=True) == []
    assert "Waived:      a.py:2: the old report" in arx(project, "show", rule.id).stdout
    shown = json.loads(arx(project, "show", rule.id, "--json").stdout)
    assert shown["waivers"] == [{"path": "a.py", "line": 2, "reason": "the old report"}]
    journal.supersede(rule.id, "Really none", forbids="moment")
    assert "a.py:2 error forbidden" in found(journal, all=True)


def test_a_guarded_file_is_waived_for_one_change(journal, project):
    write(project, {"db/1.sql": "create tabel a;\n"})
    rule = journal.add("decision", "History", paths="db/", rules="no-edit")
    commit(project)
    write(project, {"db/1.sql": f"-- arx-allow {rule.id[-6:]}: it never ran\ncreate table a;\n"})
    assert found(journal) == ["db/1.sql:1 note waiver"]
    commit(project)
    write(project, {"db/1.sql": f"-- arx-allow {rule.id[-6:]}: it never ran\ncreate table b;\n"})
    assert found(journal) == ["db/1.sql error forbidden"]


def test_why_ends_with_the_rules_that_have_no_paths(journal):
    near = journal.add("decision", "Near", paths="src/")
    everywhere = journal.add("decision", "Everywhere", rules="no-import moment")
    journal.add("decision", "No rule")
    journal.add("override", "Old code", amends=everywhere.id, paths="old/")
    assert [entry.title for entry in journal.why("src/a.js")] == [near.title, everywhere.title]
    assert [entry.title for entry in journal.why("old/a.js")] == ["Old code"]


def test_governing_entries_are_ordered_marked_and_folded(journal, project):
    ground = journal.add("assumption", "Falls")
    journal.add("decision", "The file", paths="src/api/a.py")
    journal.add("decision", "The folder", paths="src/api/")
    journal.add("decision", "Doubted", paths="*.py", rests_on=ground.id)
    for number in range(4):
        journal.add("decision", f"Broad {number}", paths="src/")
    journal.reverse(ground.id)
    commit(project)
    write(project, {"src/api/a.py": "a"})
    check = journal.check()
    lines = [line.rpartition(" - ")[2] for line in check.to_text().splitlines() if not line.startswith(" ")]
    assert lines[:3] == ["The file", "The folder", "Doubted (in doubt)"]
    assert lines[3].startswith("4 broad entries govern these files too: “Broad 3”")
    assert len(check.to_json()["governing"]) == 7 and "4 broad entries" in check.to_markdown()
