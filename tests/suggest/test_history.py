"""Dependency swaps, reverts and trailers, in real repositories."""

import pytest

from arx_engine import Journal
from arx_engine.code import packages, roles
from tests.check.repositories import clone, git_calls, packs, use_unusual_settings, write
from tests.suggest.projects import change, manifest, suggested, swap, titles
from tests.support import git

SWAP = "Use httpx instead of requests"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def test_a_swap_quotes_its_reasons_and_gives_a_rule(repository, monkeypatch):
    commit = swap(repository)
    use_unusual_settings(monkeypatch)
    assert [one.to_json() for one in suggested(repository)] == [
        {
            "key": "dependency-f397f92e",
            "kind": "dependency",
            "title": SWAP,
            "body": "> Replace requests with httpx\n>\n> The client has to be async.",
            "paths": [],
            "rules": ["no-import requests"],
            "source": commit,
        }
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("requirements.txt", "PyYAML", "ruamel.yaml", "Use ruamel.yaml instead of PyYAML"),
        ("pyproject.toml", "flake8", "ruff", "chore(lint): flake8 -> ruff"),
        ("package.json", "jest", "vitest", "test: migrate to Vitest"),
        ("package.json", "mobx", "@tanstack/react-query", "feat: react query migration"),
        ("package.json", "moment", "date-fns", "Drop moment in favour of date-fns"),
        ("Cargo.toml", "chrono", "jiff", "switch to jiff from chrono"),
        ("Cargo.toml", "chrono", "jiff", "Get time zones right\n\nchrono has no zone database, and jiff has one."),
        ("Cargo.toml", "diesel", "sqlx", "Go async"),
        ("requirements.txt", "PyYAML", "ruamel.yaml", "Update dependencies"),
        ("go.mod", "github.com/gorilla/mux", "github.com/labstack/echo", "refactor: backend"),
        (
            "go.mod",
            "github.com/anacrolix/torrent",
            "github.com/bo/go-torrent",
            "Swap anacrolix/torrent for bo/go-torrent",
        ),
        ("go.mod", "github.com/sirupsen/logrus", "go.uber.org/zap", "log: replace logrus"),
        ("go.mod", "github.com/mattn/go-sqlite3", "github.com/ncruces/go-sqlite3", "Change the driver"),
    ],
)
def test_each_manifest_and_way_of_saying_it(repository, file, old, new, message):
    change(repository, "Begin", manifest(f"{old} kept", file))
    change(repository, message, manifest(f"{new} kept", file))
    assert titles(repository) == [f"Use {new} instead of {old}"]


def test_the_code_tells_which_of_several_packages_replaced_which(repository):
    before = {"net.py": "import oldnet\n", "old.py": "import six\n"}
    after = {"net.py": "import newnet\n", "old.py": "", "ui.py": "import rich"}
    change(repository, "Begin", manifest("oldnet six"), before)
    change(repository, "Rework", manifest("newnet rich"), after)
    assert titles(repository) == ["Use newnet instead of oldnet"]


@pytest.mark.parametrize(
    "steps",
    [
        [("Add a client", "requests httpx"), ("Drop requests in favour of httpx", "httpx")],
        [("Replace requests with httpx", "requests httpx"), ("Tidy", "httpx")],
        [("Switch to httpx", "requests httpx"), ("Remove unused requests", "httpx")],
    ],
)
def test_a_swap_in_two_commits_counts_once_it_is_whole(repository, steps):
    change(repository, "Begin", manifest("requests"), {"net.py": "import requests\n"})
    for (message, names), expected in zip(steps, ([], [SWAP]), strict=True):
        change(repository, message, manifest(names), {"net.py": "import httpx\n"})
        assert titles(repository) == expected


@pytest.mark.parametrize(
    ("message", "author", "names"),
    [
        ("Update dependencies", "Ann", "pytest click"),
        ("Add pytest and remove unused requests", "Ann", "pytest click"),
        ("Replace requests with httpx", "renovate[bot]", "httpx click"),
        ("Remove requests", "Ann", "click"),
        ("Remove requests\n\nIt is no longer used by anything.", "Ann", "click"),
    ],
)
def test_what_is_no_decision_gives_none(repository, message, author, names):
    change(repository, "Begin", manifest("requests click"))
    change(repository, message, manifest(names), author=author)
    assert titles(repository) == []


def test_a_new_major_version_a_lock_file_and_a_renamed_package_of_ours_give_none(repository):
    def workspace(name):
        return manifest(name, "package.json") | {"lib/package.json": f'{{\n  "name": "{name}"\n}}'}

    change(repository, "Begin", manifest("a.io/x/yaml/v2", "go.mod"), workspace("@shop/old"), {"uv.lock": "requests"})
    change(repository, "Switch to yaml v3", manifest("a.io/x/yaml/v3", "go.mod"))
    change(repository, "Replace @shop/old with @shop/new", workspace("@shop/new"))
    change(repository, "Replace requests with httpx", {"uv.lock": "httpx"})
    assert titles(repository) == []


def test_a_removal_needs_a_reason(repository):
    change(repository, "Begin", manifest("lodash vue", "package.json"))
    change(repository, "Drop lodash\n\nIt adds 70 kB for two functions.", manifest("vue", "package.json"))
    assert [(one.title, one.rules) for one in suggested(repository)] == [("Do without lodash", ["no-import lodash"])]


def test_a_replacement_that_is_no_package_is_named(repository):
    change(repository, "Begin", manifest("axios vue", "package.json"))
    change(repository, "Replace axios with native fetch to cut the bundle", manifest("vue", "package.json"))
    assert titles(repository) == ["Use native fetch instead of axios"]


def test_one_package_in_place_of_several(repository):
    change(repository, "Begin", manifest("black flake8 eslint prettier"))
    change(repository, "Switch to ruff", manifest("ruff eslint prettier"))
    change(repository, "Move from eslint and prettier to oxlint and oxfmt", manifest("ruff oxfmt oxlint"))
    pairs = ("oxlint eslint", "oxfmt prettier", "ruff black", "ruff flake8")
    assert set(titles(repository)) == {"Use {} instead of {}".format(*pair.split()) for pair in pairs}


def test_a_line_that_only_changes_its_form_drops_no_package(repository):
    listing = "[project]\ndependencies = [\n{}\n]\n".format
    change(repository, "Begin", {"pyproject.toml": listing('    "six",\n    "xdist"')})
    change(repository, "Switch to rich", {"pyproject.toml": listing('    "xdist",\n    "rich"')})
    assert titles(repository) == ["Use rich instead of six"]


@pytest.mark.parametrize(("last", "expected"), [("httpx", [SWAP]), ("requests", [])])
def test_a_package_that_outlives_an_older_rival_has_replaced_it(repository, last, expected):
    change(repository, "Begin", manifest("requests six"))
    change(repository, "Add a client", manifest("requests httpx six"))
    change(repository, "Tidy", manifest(f"{last} six"))
    assert titles(repository) == expected


def test_a_whole_scope_is_one_swap(repository):
    change(repository, "Begin", manifest("@radix-ui/dialog @radix-ui/select vue", "package.json"))
    change(repository, "Migrate the primitives to Base UI", manifest("@base-ui/react vue", "package.json"))
    found = [(one.title, one.rules) for one in suggested(repository)]
    assert found == [("Use @base-ui/react instead of @radix-ui", ["no-import @radix-ui"])]
    write(repository, manifest("@base-ui/react @radix-ui/select vue", "package.json"))
    assert titles(repository) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("package.json", "react-is-18", "react-is-19", "Replace react-is-18 with react-is-19"),
        ("Cargo.toml", "mea", "asyncband", "Upgrade mea to asyncband\n\nIt is now asyncband, not mea."),
        ("test/unit/package.json", "axios", "http-client", "Replace axios with http-client"),
        ("requirements.txt", "pygments", "", "Remove pygments pin\n\nThe new release mends what it was for."),
    ],
)
def test_upkeep_and_test_data_give_none(repository, file, old, new, message):
    change(repository, "Begin", manifest(f"{old} kept", file))
    change(repository, message, manifest(f"{new} kept", file))
    assert titles(repository) == []


def test_what_a_message_says_holds_in_every_folder(repository):
    change(repository, "Begin", manifest("picocolors", "a/package.json"), manifest("pretty-format", "b/package.json"))
    after = (manifest("tinyrainbow", f"{folder}/package.json") for folder in "ab")
    change(repository, "Inline pretty-format and replace picocolors with tinyrainbow", *after)
    assert titles(repository) == ["Use tinyrainbow instead of picocolors"]


def test_a_swap_that_only_its_merge_tells_of(repository):
    change(repository, "Begin", manifest("requests"))
    git(repository, "switch", "-qc", "work")
    change(repository, "Add httpx", manifest("requests httpx"))
    change(repository, "Remove requests", manifest("httpx"))
    git(repository, "switch", "-q", "main")
    git(repository, "merge", "--no-ff", "work", "-m", "Merge pull request #3 from a/b\n\nReplace requests with httpx")
    assert titles(repository) == [SWAP]


def test_a_swap_that_an_instruction_repeats_is_offered_once(repository):
    swap(repository)
    write(repository, {"AGENTS.md": "- Use `httpx` instead of `requests`."})
    assert titles(repository) == [SWAP]


def test_only_a_swap_that_stands_counts(repository):
    swap(repository)
    change(repository, "Replace httpx with aiohttp", manifest("aiohttp click"), {"app.py": "import aiohttp\n"})
    assert titles(repository) == ["Use aiohttp instead of httpx"]
    write(repository, manifest("aiohttp httpx requests click"))
    assert titles(repository) == []


def test_a_swap_in_one_package_is_for_its_folder_and_a_broken_rule_is_left_off(repository):
    change(repository, "Begin", manifest("moment", "a/package.json"), manifest("moment", "b/package.json"))
    change(repository, "Replace moment with luxon", manifest("luxon", "a/package.json"))
    assert [(one.paths, one.rules) for one in suggested(repository)] == [(["a/"], ["no-import moment"])]
    write(repository, {"a/old.js": 'require("moment")'})
    assert [(one.paths, one.rules) for one in suggested(repository)] == [(["a/"], [])]


@pytest.mark.parametrize("entry", [{"title": "Use httpx"}, {"title": "Go async", "body": "httpx can; requests not."}])
def test_a_swap_that_the_journal_has_gives_none(repository, journal, entry):
    swap(repository)
    journal.add("decision", **entry)
    assert titles(repository, kind="dependency") == []


CACHE = {"prices.py": "PRICES = load_all_prices_once()\n"}


def revert(project, reason, subject="Cache prices in memory (#7)"):
    change(project, "Begin", {"prices.py": "pass\n"})
    tried = change(project, subject, CACHE)
    return change(
        project, f'Revert "{subject}" (#8)\n\nThis reverts commit {tried}.\n\n{reason}', {"prices.py": "pass\n"}
    )


def test_a_revert_with_a_reason(repository):
    commit = revert(repository, f"It served stale prices. Seen with {TOKEN}.")
    (one,) = suggested(repository)
    assert (one.title, one.source, one.paths) == ("Tried and undone: Cache prices in memory", commit, ["prices.py"])
    assert (one.reason, one.body) == ("It served stale prices", "> It served stale prices. Seen with [redacted].")
    assert not any(TOKEN.encode() in file.read_bytes() for file in (repository / ".git/arx").iterdir())


@pytest.mark.parametrize(
    ("reason", "subject"),
    [
        ("", "Cache prices"),
        ("Fixes #12\nSigned-off-by: Ann <ann@example.invalid>", "Cache prices"),
        ("It fails on Windows, so it goes for now.", "Cache prices"),
        ("Reason for revert: <INSERT REASONING HERE>", "Cache prices"),
        ("It fails on Windows.", "Bump httpx from 1.0 to 2.0"),
    ],
)
def test_other_reverts_give_none(repository, reason, subject):
    revert(repository, reason, subject)
    assert titles(repository) == []


@pytest.mark.parametrize(
    ("subject", "files"),
    [
        ('Reapply "Cache prices in memory (#7)"', {}),
        ('Revert "Revert "Cache prices in memory (#7)" (#8)"', {}),
        ("Reland #7 with an expiry", {}),
        ("Speed up the shop", CACHE),
    ],
)
def test_what_landed_again_gives_none(repository, subject, files):
    revert(repository, "It served stale prices.")
    change(repository, subject, files)
    assert titles(repository) == []


@pytest.mark.parametrize(
    ("message", "reasons"),
    [
        ('Revert "Add zstd" because it corrupts files', ["Because it corrupts files"]),
        ("revert: make the revision required\n\nA default was wrong too often.", []),
    ],
)
def test_the_subject_of_a_revert(repository, message, reasons):
    change(repository, message, CACHE)
    assert [one.reason for one in suggested(repository)] == reasons


def test_trailers(repository):
    first = (
        "Add a queue\n\nOrders were lost.\n\nDecision: queue orders in Postgres\nRuled-out: Kafka, as too much to run"
    )
    change(repository, first, {"queue.py": ""})
    change(repository, "Tidy\n\nRuled-out: an ORM because it hides\n  the queries", {f"{n}.py": "" for n in range(6)})
    change(repository, "Merge\n\nDecision: approved")
    change(repository, "Stream\n\nNow no client is\nrejected: all twenty streams complete.")
    assert [(one.title, one.paths, one.body) for one in suggested(repository)] == [
        (
            "Queue orders in Postgres",
            ["queue.py"],
            "> Orders were lost.\n>\n> Decision: queue orders in Postgres\n> Ruled-out: Kafka, as too much to run",
        ),
        ("Ruled out: an ORM", [], "> Ruled-out: an ORM because it hides\n>   the queries"),
    ]


def test_other_messages_are_offered_only_to_an_assistant(repository):
    change(repository, "Poll the bank\n\nWe poll instead of taking webhooks, because the bank drops some.", CACHE)
    assert (titles(repository), titles(repository, actor="system")) == ([], ["Poll the bank"])


def test_a_project_in_a_subfolder_has_only_its_own(repository):
    swap(repository)
    change(repository, "Begin the web", manifest("moment", "web/package.json"))
    change(repository, "Replace moment with luxon", manifest("luxon", "web/package.json"))
    assert [(one.title, one.paths) for one in suggested(repository / "web")] == [("Use luxon instead of moment", [])]
    assert sorted(titles(repository)) == [SWAP, "Use luxon instead of moment"]


def test_each_commit_is_read_once_and_no_journal_is_made(repository, monkeypatch):
    swap(repository)
    steps = []
    first = suggested(repository, progress=lambda *step: steps.append(step))
    with git_calls(monkeypatch) as calls:
        assert [one.to_json() for one in suggested(repository)] == [one.to_json() for one in first]
        assert "cat-file" not in calls()
    change(repository, "More")
    suggested(repository, progress=lambda *step: steps.append(step))
    assert steps == [(2, 2), (1, 1)]
    assert not (repository / ".arx").exists()


@pytest.mark.parametrize(
    ("option", "word"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial"), ("--filter=tree:0", "partial")]
)
def test_a_clone_that_lacks_history_gives_what_it_can_and_fetches_nothing(repository, option, word):
    swap(repository)
    change(repository, "Rule\n\nDecision: keep prices in pence", {"AGENTS.md": "- Never log a password.\n"})
    other = clone(repository, "other", option)
    before = packs(other)
    found = Journal.open(other).suggest()
    assert [one.key for one in found.suggestions] == [one.key for one in suggested(repository) if one.title != SWAP]
    assert word in " ".join(found.notes) and packs(other) == before
    if word == "shallow":
        git(other, "fetch", "-q", "--unshallow")
        assert SWAP in titles(other)


def test_without_git_the_files_are_still_read(project):
    write(project, {"AGENTS.md": "- Never log a password.\n"})
    found = Journal.open(project).suggest()
    assert found.total == 1 and "no history" in found.notes[0]


def test_the_manifests_that_are_looked_for_are_those_that_can_be_read():
    # The hooks ask only for the names, and do not load the readers.
    assert packages._READERS.keys() == roles._MANIFEST_NAMES
