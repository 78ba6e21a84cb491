"""Rulings in instruction files."""

import pytest

from arx_engine import Journal
from tests.check.repositories import write
from tests.suggest.projects import manifest, suggested, titles
from tests.suggest.test_history import TOKEN
from tests.support import arx, needs_links

MIXED = """\
# Shop

The shop is a Django application that sells bread. Orders live in `shop/orders/`.

## Setup

1. Run `uv sync`.
2. You must have Python 3.12 installed.

- Always run `make test` before you commit.
- Don't forget to start the database.

## Conventions

- **NEVER** store money as a float, because pence get lost.
- Dates: use Temporal, not Date.
- See `docs/style.md` for more.
- Keep every query in a repository class.

## Don't

- Log a customer's address

```sh
# Never use this as a ruling
```

<!-- Always ignore comments. -->
"""
RULINGS = {
    "Never store money as a float, because pence get lost",
    "Dates: use Temporal, not Date",
    "Keep every query in a repository class",
    "Don't: Log a customer's address",
}


@pytest.mark.parametrize(
    "data",
    [MIXED.encode(), MIXED.replace("\n", "\r\n").encode("utf-8-sig"), MIXED.encode("utf-16")],
    ids=["plain", "windows", "utf-16"],
)
def test_rulings_are_told_from_descriptions_and_steps(project, data):
    write(project, {"AGENTS.md": data})
    found = {one.title: one for one in suggested(project)}
    assert found.keys() == RULINGS
    money = found["Never store money as a float, because pence get lost"].to_json()
    assert money["body"] == "> **NEVER** store money as a float, because pence get lost."
    assert (money["kind"], money["source"], money["paths"]) == ("instruction", "AGENTS.md:15", [])


def test_a_file_of_build_steps_gives_none(project):
    steps = """# Building
Use `npm ci` to install. Run `npm test` before you push, and make sure that the tests pass.
- Node 20 is required.
- No configuration is required. Never mind the warnings.
- Use `npm test -- --watch` instead of `npm test` for watch mode.
- Always run `npm run lint`.
- To build the docs, use `make docs`.
- The build should take about a minute.
## Testing
- Use `pytest -k NAME` for one test.
- You must run `docker compose up` first.
"""
    write(project, {"CLAUDE.md": steps})
    assert titles(project) == []


@pytest.mark.parametrize(
    ("ruling", "rules"),
    [
        ("Never run `pip install`; use `uv add`.", ["no-command pip install"]),
        ("Do not use `npm` or `yarn`.", ["no-command npm", "no-command yarn"]),
        ("Never import `moment`; dates use Temporal.", ["no-import moment"]),
        ("Never use `requests`; use `httpx`.", ["no-import requests"]),
        ("Never call `console.log`.", ["forbids console.log"]),
        ("Don't use `eval()`.", ["forbids eval("]),
        ("Never use `any`.", []),
        ("Route handlers must not call `time.sleep`.", []),
        ("You must not call `time.sleep`.", ["forbids time.sleep"]),
        ("Go from `0.68.0` to `0.69.0`; never `0.68.1`.", []),
        ("Do not import `idsWhere`.", []),
        ("Server and client code should not mix.", []),
        ("Use `globalThis`, never `global` (allowed only in `packages/`).", []),
        ("Never run `git push --force` on a shared branch.", []),
        ("Never run `pip install`, unless uv is missing.", []),
        ("In tests, never call `time.sleep`.", []),
        ("Never import `click`.", []),  # Today's code does.
        ("Never import `click` in `web/`.", ["no-import click"]),
        ("Never import `click` in `nowhere/`.", []),
        ("Never run `a | b`.", []),
        ("Never import `urllib3` directly; use `web/a.py`.", []),
        ("Use `httpx` instead of `requests`.", ["no-import requests"]),
        ("Use `logger.exception()` instead of `logger.error()`.", []),
        (f"Never run `gh auth login {TOKEN}`.", []),
    ],
)
def test_a_rule_is_given_only_where_the_wording_is_plain_and_it_passes(project, ruling, rules):
    write(project, {"AGENTS.md": f"- {ruling}\n", "cli.py": "import click\n", "web/a.py": ""} | manifest("httpx"))
    (one,) = suggested(project)
    assert (one.rules, one.paths) == (rules, ["web/"] if "in `web/" in ruling else [])


@pytest.mark.parametrize(
    ("file", "head", "paths"),
    [
        ("GEMINI.md", "", []),
        (".github/copilot-instructions.md", "", []),
        ("apps/till/AGENTS.md", "", ["apps/till/"]),
        (".claude/rules/a.md", "paths:\n  - src/**/*.{ts,tsx}\n  - lib/", ["src/**/*.{ts,tsx}", "lib/"]),
        (".cursor/rules/a.mdc", "description: Till\nglobs: src/till/**, *.sql", ["src/till/**", "*.sql"]),
        (".cursor/rules/a.mdc", "globs: src/**\nalwaysApply: true", []),
        ("web/.cursor/rules/a.mdc", "globs: *.ts", ["web/**/*.ts"]),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.{ts,tsx},db/**"', ["**/*.{ts,tsx}", "db/**"]),
        (".github/instructions/a.instructions.md", "applyTo: '**'", []),
    ],
)
def test_each_kind_of_file_gives_its_paths(project, file, head, paths):
    write(project, {file: (f"---\n{head}\n---\n" if head else "") + "- The till never talks to the database.\n"})
    assert [one.paths for one in suggested(project)] == [paths]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Never use `os.system` except in `web/`.", [("Never use `os.system` except in `web/`", ["!web/"], [])]),
        ("- Do not put logic in views; put it in `web/`.", [("Do not put logic in views; put it in `web/`", [], [])]),
        ("## In tests\n- Never import `time`.", [("In tests: Never import `time`", [], [])]),
        (
            "## Till (`web/`)\n### Rules\n- Never import `time`.",
            [("Never import `time`", ["web/"], ["no-import time"])],
        ),
        ("## Releases\n- Never choose major.", [("Releases: Never choose major", [], [])]),
        ("When you add a view:\n- keep it thin", [("When you add a view: keep it thin", [], [])]),
        (
            "| Rule | Why |\n|---|---|\n| Never call `utcnow()` | naive |",
            [("Never call `utcnow()`", [], ["forbids utcnow("])],
        ),
        ("- ~~Never import `time`.~~", []),
        ("## Old rules (no longer apply)\n- Never import `time`.", []),
    ],
)
def test_what_stands_around_a_ruling_counts(project, text, expected):
    write(project, {"AGENTS.md": text, "web/a.py": ""})
    assert [(one.title, one.paths, one.rules) for one in suggested(project)] == expected


def test_the_quotation_keeps_what_negates_it(project):
    write(project, {"AGENTS.md": "Do not:\n\n- use `pickle` for caching\n"})
    assert suggested(project)[0].body == "> Do not:\n>\n> use `pickle` for caching"


def test_rulings_that_differ_in_a_word_or_in_their_files_are_each_offered(journal, project):
    rulings = ["Never store customer passwords in logs", "Never store customer cards in logs"]
    write(project, {"AGENTS.md": "".join(f"- {one}.\n" for one in rulings), "a/AGENTS.md": "Never import `pandas`."})
    journal.add("decision", "Keep it light", paths="b/", rules="no-import pandas")
    journal.accept_all(next(one.key for one in suggested(project) if one.title == rulings[0]))
    assert set(titles(project)) == {rulings[1], "Never import `pandas`"}


def test_one_ruling_in_two_files_is_one_and_its_key_outlives_its_line(project):
    write(project, dict.fromkeys(["AGENTS.md", "CLAUDE.md"], "- Never log a password.\n"))
    (before,) = suggested(project)
    write(project, {"AGENTS.md": "# Rules\n\n* **Never** log a\n  password\n"})
    assert [(one.key, one.line) for one in suggested(project)] == [(before.key, 3)]


@needs_links
def test_what_is_not_the_projects_own_gives_none(repository, tmp_path):
    ruling = "- Never log a password.\n"
    write(tmp_path, {"private.md": ruling})
    (repository / "CLAUDE.md").symlink_to(tmp_path / "private.md")
    write(repository, {".gitignore": "GEMINI.md", ".cursor/rules/a.mdc": f"---\nglobs: ../../x\n---\n{ruling}"})
    write(repository, dict.fromkeys(["GEMINI.md", "vendor/a/AGENTS.md", "tests/fixtures/AGENTS.md"], ruling))
    assert titles(repository) == []


@needs_links
def test_a_link_to_a_file_of_the_project_is_followed(repository):
    write(repository, {"docs/rules.md": "- Never log a card.", "notes.md": "- Never ask Bo.", ".gitignore": "notes.md"})
    for name, target in {"AGENTS.md": "docs/rules.md", "CLAUDE.md": "AGENTS.md", "GEMINI.md": "notes.md"}.items():
        (repository / name).symlink_to(target)
    assert [(one.title, one.place, one.paths) for one in suggested(repository)] == [
        ("Never log a card", "docs/rules.md:1", [])
    ]


def test_a_file_over_the_limit_is_named(project):
    write(project, {"AGENTS.md": "- Never do it.\n" * 80_000})
    assert "AGENTS.md was not read: it is over the limit of 1 MiB" in Journal.open(project).suggest().notes


def test_what_the_journal_says_is_left_out_but_not_its_opposite(journal, project):
    rulings = ["Never import `moment`", "Store prices as whole pence", "Never retry a failed payment automatically"]
    write(project, {"AGENTS.md": "".join(f"- {ruling}.\n" for ruling in rulings)})
    journal.add("decision", "Dates use Temporal", forbids="moment")
    journal.add("decision", "Prices are stored as whole pence")
    journal.add("decision", "Retry failed payments automatically")
    assert titles(project) == rulings[2:]


def test_the_import_points_to_suggestions(project):
    agents = "# Working here\n\n- Never import `moment`; dates use Temporal.\n- Prices are whole pence.\n"
    write(project, {"AGENTS.md": agents, "rules/layers.mdc": "---\nglobs: src/till/**\n---\n- Never query here.\n"})
    for file in ("AGENTS.md", "rules/layers.mdc"):
        assert "instruction files are not imported; `arx suggest`" in arx(project, "import", file).stdout
    assert "Prices are whole pence" in titles(project)


def test_stray_spaces_change_nothing(project):
    write(project, {"AGENTS.md": "--- \npaths: src/ \n--- \n-\u00a0Never log cards. \n-\u00a0Never store floats. \n"})
    assert {one.title: one.paths for one in suggested(project)} == {
        "Never log cards": ["src/"],
        "Never store floats": ["src/"],
    }


def test_the_places_where_something_is_allowed_are_left_out(project):
    write(project, {"AGENTS.md": "- No top-level `await` in `src/` or `lib/` (allowed in `test/`, `docs/`)."})
    write(project, {f"{folder}/a.js": "" for folder in ("src", "lib", "test", "docs")})
    assert [one.paths for one in suggested(project)] == [["src/", "lib/", "!test/", "!docs/"]]


def test_what_stands_around_a_ruling_gives_its_sense(project):
    text = """# Shop
## Pricing
<code_style>
- Never nest a ternary.
</code_style>

Code in `web/` must run anywhere:

- Don't read files.
- ❌ A client for each call (use `shared()` instead)

## Commands
- Sync: `shop pull` (additive, never deletes yours).
"""
    write(project, {"AGENTS.md": text, "web/a.js": ""})
    assert {one.title: one.paths for one in suggested(project)} == {
        "Never nest a ternary": [],
        "Don't read files": ["web/"],
        "Avoid: A client for each call (use `shared()` instead)": ["web/"],
    }
