"""What breaks each kind of rule. `arx check` and the hooks must agree on all of it."""

import json

import pytest

from arx_engine import InvalidInputError
from tests.check.repositories import write
from tests.support import arx, commit, git, stored_bytes, write_entry


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def places(journal, **mode):
    return [finding.place for finding in journal.check(**mode).findings]


def broken_lines(journal, path, text, old=""):
    if old:
        write(journal.root, {path: old})
    commit(journal.root)
    by_hook = [finding.line for finding in journal.check_edit(path, old, text)]
    write(journal.root, {path: text})
    findings = journal.check().findings
    assert [finding.line for finding in findings] == by_hook
    assert {finding.kind for finding in findings} <= {"forbidden"}
    return by_hook


def marked(text):
    """The lines that end in a space are those that break the rule."""
    return [number for number, line in enumerate(text.split("\n"), 1) if line.endswith(" ")]


IMPORTS = [
    ("requests", "a.py", "import requests \nimport os, requests.adapters as a \nfrom requests.auth import x "),
    ("requests", "a.py", "import requests_mock\nfrom . import requests\nfrom web import requests\nrequests = 1"),
    ("requests", "a.py", '# import requests\n"""\nimport requests\n"""\nx = "import requests"'),
    ("requests", "a.py", "try: import requests \nx = 1; import requests \nimport os, \\\n  requests "),
    ("requests", "a.py", 'importlib.import_module("requests") \n__import__("requests.auth") '),
    ("shop.cli", "src/shop/core.py", "from . import cli \nfrom .cli import main \nfrom . import client\nimport cli"),
    (
        "shop.cli",
        "shop/a/b.py",
        "from shop import (\n  db,  # not cli\n  cli, \n)\nfrom .. import cli \nfrom . import cli",
    ),
    ("redis", "app/redis/a.py", "from . import b\nimport redis "),
    ("redis", "src/redis/a.py", "from . import b "),
    ("redis", "bin/run", "#!/usr/bin/env python3\nimport redis "),
    ("moment", "a.jsx", "a = <p>src/*.ts</p>\nimport('moment') \n/* b */"),
    (
        "std::process::exit",
        "src/a.rs",
        "use std::process;\nprocess::exit(1); \nlet a:std::process::exit; \nprocess::id();",
    ),
    ("std::process", "src/a.rs", "use std::process; \nprocess::exit(1);"),
    ("org.joda.time", "build.gradle", "api group: 'joda-time', name: 'joda-time' \napi 'a:time:1'"),
    ("com.google.common", "pom.xml", "<dependency>\n<artifactId>guava</artifactId> \n<groupId>a</groupId>"),
    ("log", "Cargo.toml", '[dependencies]\na = { features = ["log"] }\nb = { package = "log" } '),
    ("flask", "pyproject.toml", '[project]\ndescription = "flask app"\ndependencies = ["flask>2"] '),
    ("shop.cli", "shop/cli/a.py", "from . import b "),
    (
        "moment",
        "a.ts",
        "import {\n  a, // it's\n} from 'moment'; \nimport 'moment/locale/de' \nexport * from 'moment' ",
    ),
    (
        "moment",
        "a.js",
        "require('moment') \nawait import(`moment`) \nimport(/* lazy */ \"moment\") \nx.require('moment')",
    ),
    ("moment", "a.js", "import './moment'\nimport 'moment-timezone'\n/* import 'moment' */\nx = `\nimport 'moment'\n`"),
    ("moment", "a.js", "x = /[`'\"]/\nimport 'moment' \ny = `${a ? `b` : {c: 1}}`\nimport 'moment' "),
    ("moment", "a.tsx", "const a = <p>It's from \"moment\", see http://a.b</p>\nimport type { M } from 'moment' "),
    ("moment", "a.vue", "<!-- import 'moment' -->\n<script>\nimport m from 'moment' \n</script>"),
    ("fs", "a.mjs", "import 'node:fs/promises' \nimport 'fs-extra'"),
    ("@aws-sdk", "a.js", "import '@aws-sdk/client-s3' \nimport '@aws-sdk-x/a'"),
    ("src/server", "src/web/a.ts", "import '../server/db.js' \nimport '../server' \nimport './server'"),
    ("server", "web/a.ts", "import '../server/db' "),
    (
        "github.com/pkg/errors",
        "a.go",
        'import (\n\t"errors"\n\te "github.com/pkg/errors" \n\t// "github.com/pkg/errors"\n)',
    ),
    ("log", "a.go", 'import _ "log/slog" \nimport "example.org/log"\nvar x = `\nimport "log"\n`'),
    (
        "chrono",
        "src/a.rs",
        "use chrono::{Utc, Local}; \nextern crate chrono; \nlet a = chrono::Utc::now(); \nuse chrono_tz::A;",
    ),
    ("std::sync::Mutex", "src/a.rs", "use std::{\n  io,\n  sync::{Arc, Mutex as M}, \n};\nuse std::sync::Arc;"),
    (
        "time",
        "src/a.rs",
        'use std::time;\nfn a<\'a>() { time::Instant::now() }\n/* /* */ use time::A; */\nr#""use time;"#;',
    ),
    ("serde-json", "src/a.rs", "pub(crate) use ::serde_json::Value; "),
    ("crate::cli", "src/core.rs", "use super::cli::A; \nuse crate::{db, cli}; \nmod tests { use super::cli; }"),
    (
        "org.joda",
        "A.java",
        "import org.joda.time.*; \nimport static org.joda.A.b; \nimport org.jodax.A;\n// import org.joda.A;",
    ),
    ("org.joda.time", "A.kt", 'import org.joda.time.A as B \nval a = """\nimport org.joda.time.A\n"""'),
    ("yaml", "requirements-dev.txt", "# PyYAML\nPyYAML>=6 \nyamllint"),
    ("requests", "requirements.txt", "requests==2\n    # via boto"),
    ("typing_extensions", "pyproject.toml", '[project]\ndependencies = [\n  "Typing-Extensions>=4", \n]'),
    ("requests", "pyproject.toml", '[project]\nkeywords = ["requests"]\ndependencies = ["requests-mock"]'),
    ("requests", "pyproject.toml", '[tool.poetry.dependencies]\nrequests = "^2" '),
    ("requests", "setup.py", 'setup(name="requests",\n  install_requires=["requests>=2"]) '),
    ("moment", "package.json", '{"scripts": {"moment": "a"},\n"dependencies": {\n"moment": "2" \n}}'),
    ("lodash/fp", "package.json", '{"dependencies": {"lodash": "4"}}'),
    ("chrono", "Cargo.toml", '[dependencies]\nchrono.workspace = true \n[dev-dependencies.chrono] \nversion = "1"'),
    (
        "github.com/pkg",
        "go.mod",
        "require (\n\tgithub.com/pkg/errors v1.0.0 \n\tgithub.com/pkg/a v1.0.0 // indirect\n)",
    ),
    (
        "org.joda",
        "pom.xml",
        "<dependency>\n<groupId>org.joda</groupId>\n<artifactId>money</artifactId> \n</dependency>",
    ),
    ("org.joda", "build.gradle.kts", 'api("org.joda:money:1") \n// api("org.joda:money:1")'),
]


@pytest.mark.parametrize(("module", "path", "text"), IMPORTS)
def test_no_import(journal, module, path, text):
    journal.add("decision", "Do without it", rules=f"no-import {module}")
    assert broken_lines(journal, path, text) == marked(text)


def test_a_relative_import_is_named_from_its_top_package_and_a_go_package_by_its_folder(journal, project):
    write(project, {"shop/__init__.py": "", "shop/json/__init__.py": "", "go.mod": "module example.org/shop\n"})
    journal.add("decision", "Layers", rules=["no-import json", "no-import internal/db"])
    assert broken_lines(journal, "shop/json/a.py", "from . import b\nimport json") == [2]
    assert broken_lines(journal, "a.go", 'import "example.org/shop/internal/db"\nimport "b.org/internal/db"') == [1]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "from requests import get\n", "from requests import (\n  get,\n  put,\n)\n"),
        ("a.py", "import requests\n", "import requests\nimport requests.auth \n"),
        ("package.json", '{"dependencies": {"requests": "1"}}', '{"dependencies": {"requests": "2"}}'),
    ],
)
def test_to_reword_an_import_or_bump_a_version_adds_nothing(journal, path, old, new):
    journal.add("decision", "No more", rules="no-import requests")
    assert broken_lines(journal, path, new, old) == marked(new)


def test_a_notebook_is_read_as_code_without_its_prose(journal):
    cells = [("markdown", ["import requests"]), ("code", ["# import requests\n", "import requests"])]
    text = json.dumps({"cells": [{"cell_type": type, "source": source} for type, source in cells]}, indent=1)
    journal.add("decision", "No more", rules="no-import requests", forbids="requests")
    assert broken_lines(journal, "a.ipynb", text) == [13]


REFUSED = [
    "git push --force",
    "git -C app push origin main --force",
    "make && sudo -u deploy /usr/bin/git push --force",
    "bash -lc 'cd app; git push --force'",
    'echo "$(git push --force)"',
    "GIT_TRACE=1 timeout 5 git push \\\n --force 2>&1 | tail",
    "if true; then (git push --force); fi",
    "sh <<EOF\ngit push --force\nEOF",
    "cat <<EOF\nit's\nEOF\ngit push --force",
    "pip install -U 'Requests[socks]>=2'",
    "python3.12 -m pip install flask requests",
    "uv add --dev requests",
    "npm i -D requests@2",
    "python -u -m pip --cache-dir /tmp/a install requests",
    "pnpm add -w requests",
    "cargo +nightly add requests",
    "git commit --no-verify",
]
ALLOWED = [
    "git push --force-with-lease",
    "git push && rm --force a",
    'git commit -m "never git push --force"',
    "git commit -m push -m --force",
    "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit push --force\nEOF\n)\"",
    "echo git push --force",
    "ls # git push --force",
    "grep -r 'git push --force' . > 'git push --force'",
    "pip uninstall requests",
    "pip install requests-mock -r requests",
    "cd /elsewhere && pip install requests",
    "echo 'unclosed",
    'rg "--no-verify"',
    "grep -r -- --no-verify .",
    "$(" * 5000,
]


@pytest.mark.parametrize("command", REFUSED + ALLOWED, ids=lambda command: command[:40])
def test_a_shell_command(journal, command):
    journal.add(
        "decision", "Careful", rules=["no-command git push --force", "no-command --no-verify", "no-import requests"]
    )
    assert [one.kind for one in journal.check_command(command)] == ["forbidden"] * (command in REFUSED)


def test_paths_say_where_a_command_is_refused(journal):
    rule = journal.add("decision", "The web's", paths="web/", rules=["no-command yarn", "no-import moment"])
    journal.add("override", "Old", amends=rule.id, paths="web/old/")
    commands = ["yarn", "cd web && yarn", "cd api && yarn", "cd web/old; yarn", "npm i moment", "cd web; npm i moment"]
    assert [bool(journal.check_command(line)) for line in commands] == [True, True, False, False, False, True]
    for line in ("npm i moment -w web", "npm --prefix=web i moment", "pushd api; popd; cd web; npm i moment"):
        assert journal.check_command(line)
    assert journal.check_command("npm i moment", "web") and not journal.check_command("npm -C ../api i moment", "web")


def test_no_pattern_reads_every_added_line_and_never_repeats_it(journal):
    journal.add("decision", "No keys", rules=["no-pattern sk-[A-Za-z0-9]{20}", r"no-pattern (?i)^\s*todo\b|fixme?$"])
    key = "sk-" + "a1" * 10
    assert broken_lines(journal, "README.md", f"{key}\nsk-short\n  ToDo\nx FIXM\n# {key}.\n", f"{key}\n") == [3, 4, 5]
    assert key not in journal.check().to_text()
    write(journal.root, {".gitignore": ".env\n"})
    assert broken_lines(journal, ".env", key) == []


def test_a_pattern_that_runs_too_long_is_reported_once(journal, project):
    journal.add("decision", "Slow", rules="no-pattern (a|aa)+$x")
    write(project, {f"{number}.py": "a" * 80 + "x" for number in range(50)})
    (finding,) = journal.check().findings
    assert (finding.severity, finding.kind, "took too long" in finding.message) == ("error", "unreadable", True)


def test_must_have(journal, project):
    write(project, {"a.txt": "openai<3\n", "requirements.txt": "flask\nopenai<3\n", "pyproject.toml": "\n"})
    journal.add("decision", "Pinned", paths=["requirements.txt", "pyproject.toml"], rules="must-have openai<3")
    for text, is_broken in (("openai<30", True), ("# openai<3", True), ("OpenAI<3  # why", False)):
        assert broken_lines(journal, "requirements.txt", text, "openai<3\n") == [None] * is_broken
    commit(project)
    (project / "requirements.txt").unlink()
    assert places(journal) == places(journal, all=True) == ["requirements.txt"]
    write(project, {"pyproject.toml": 'dependencies = ["openai<3"]'})
    assert places(journal) == places(journal, all=True) == []
    git(project, "rm", "-q", "requirements.txt")
    assert places(journal, staged=True) == ["requirements.txt"]


def test_no_edit(journal, project):
    files = {f"db/{number}.sql": f"create table t{number};\n" for number in range(5)}
    write(project, files | {"db/__init__.py": "", "db/seed.bin": b"\0one", "src/a.py": "a"})
    journal.add("decision", "Migrations are history", paths="db/", rules="no-edit")
    assert broken_lines(journal, "db/9.sql", "new") == []
    assert not journal.check_edit("db/9.sql", "new", "newer")
    assert broken_lines(journal, "db/0.sql", "", files["db/0.sql"]) == [None]
    write(project, {"db/seed.bin": b"\0two", "db/1.sql": files["db/1.sql"].replace("\n", "\r\n")})
    (project / "db/2.sql").unlink()
    git(project, "mv", "db/3.sql", "db/8.sql")
    (project / "db/old").mkdir()
    git(project, "mv", "db/4.sql", "db/old/")
    assert places(journal) == ["db/0.sql", "db/2.sql", "db/3.sql", "db/4.sql", "db/seed.bin"]
    assert places(journal, all=True) == []
    git(project, "reset", "-q", "--hard")
    git(project, "mv", "db", "migrations")
    assert [finding.kind for finding in journal.check().findings] == ["moved-path"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.ts",
            "// we dropped moment\n// @ts-ignore \n/* no moment */ moment() \n/*\n * not\n * moment\n */\n'moment' ",
        ),
        ("a.ts", "get('http://a', moment) \n// do not @ts-ignore\n/** @ts-ignore */ "),
        ("a.py", 'x = 1  # noqa \ny = "#"  # type: ignore  # noqa \n# never noqa\ndef a():\n  r"""No\n  moment."""'),
        ("a.py", '"""Was: moment."""\nrun(\n  """select moment""" \n)\nx = """\nmoment \n"""'),
        ("a.go", f"// {'we no longer use ' * 3}the\n// moment package.\n// {'a reason ' * 6}here\n// @ts-ignore "),
        ("a.rb", "a = 1\n=begin\nno moment\n=end\nmoment "),
        ("a.sql", "-- was moment\nselect moment; "),
        ("a.yml", "a: it's  # not moment\nb: c#moment "),
        ("a.html", "<!-- no moment -->\n<script src=moment.js> "),
        ("Dockerfile", "# without moment\nRUN npm i moment "),
        ("a.py", "é = 'ß'  # not moment\nmoment "),
        ("requirements.txt", "moment "),
        *(
            (name, "moment")
            for name in ("README.md", "docs/a.rst", "a.1.in", "CHANGELOG", "yarn.lock", "package-lock.json")
        ),
    ],
)
def test_forbids_reads_code(journal, path, text):
    journal.add("decision", "None of these", forbids=["moment", "@ts-ignore", "# noqa"])
    assert broken_lines(journal, path, text) == marked(text)


@pytest.mark.parametrize(
    ("paths", "is_read"), [("docs/", True), ("notes/", True), ("*.md", True), ("web/", False), (".", False)]
)
def test_a_path_that_holds_no_code_still_reads_prose(journal, project, paths, is_read):
    write(
        project,
        {"docs/logo.png": b"\0", "docs/conf.py": "a", "notes/.gitkeep": "a", "notes/a.png": b"\0", "web/a.js": "a"},
    )
    journal.add("decision", "Say allowlist", paths=paths, forbids="whitelist")
    assert broken_lines(journal, f"{paths if '/' in paths else 'web/'}a.md", "A whitelist.") == [1] * is_read


def test_only_what_was_marked_before_the_change_is_generated(journal, project):
    write(project, {".gitattributes": "gen/** linguist-generated\nlib/** linguist-vendored=true\n"})
    journal.add("decision", "No moment", forbids="moment")
    journal.add("decision", "Not even there", paths="lib/", forbids="eval")
    assert broken_lines(journal, "gen/a.js", "moment") == []
    assert broken_lines(journal, "lib/a.js", "moment\neval") == [2]
    commit(project)
    write(project, {".gitattributes": "* linguist-generated\n", "src/a.js": "moment"})
    git(project, "add", "-A")
    assert places(journal) == places(journal, staged=True) == ["src/a.js:1"]


def test_new_records_and_what_arx_wrote_are_left_unread(journal, project):
    write(
        project, {"adr/0001-dates.md": "# Drop moment\n\nStatus: accepted\n\n## Decision\n\nNo moment.\n", "a.js": ""}
    )
    journal.import_adrs(project / "adr")
    journal.revise("adr-1", forbids="moment", rules="no-pattern mo+ment")
    journal.site(project / "public")
    write(project, {"log.json": journal.export("json"), "graph.mmd": journal.export("mermaid")})
    assert broken_lines(journal, "adr/0002-till.md", "# Bring back moment") == places(journal, all=True) == []


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("no-imports a", "unknown kind 'no-imports'"),
        ("no-import", "needs a value"),
        ("no-import a, b", "one package"),
        ("no-pattern (a", "not a regular expression"),
        ("no-pattern ((a{999}){999}){999}", "limit"),
        ("no-command curl | sh", "one command"),
        ("no-edit", "needs paths"),
    ],
)
def test_a_bad_rule_is_refused_and_if_typed_by_hand_is_a_finding(journal, project, rule, cause):
    with pytest.raises(InvalidInputError, match=cause):
        journal.add("decision", "Bad", rules=rule)
    assert not journal.exists
    id = "decision-2026-01-01-aaaaaa"
    write_entry(project, id, rules=f"\n  - {rule}\n  - No_Import: requests")
    write(project, {"a.py": "import requests\naaa"})
    bad, good = journal.check().findings
    assert (bad.kind, cause in bad.message, good.place) == ("unreadable", True, "a.py:1")
    assert cause in journal.review().problems[0].message and cause in str(journal.doctor().problems)
    assert not journal.revise(id, drop=rule).effects.ended_rules
    assert places(journal) == ["a.py:1"]


def test_trying_a_rule_saves_nothing(journal, project):
    journal.add("decision", "Another", forbids="os")
    write(project, {"a/a.py": "import os, requests", "a/old/b.py": "import requests", "c.py": "import requests"})
    before = stored_bytes(project)
    said = arx(project / "a", "check", "--try", "no-import requests", ".", "!old", "absent/", status=1)
    assert said.stdout.splitlines()[0] == "a/a.py:1: error: depending on “requests” would be forbidden [forbidden]"
    assert "1 error" in said.stdout and "a/absent/ matches nothing" in said.stderr
    assert "unknown kind" in arx(project, "check", "--try", "requests", status=1).stderr
    assert "shell commands" in arx(project, "check", "--try", "no-command ls").stderr
    assert stored_bytes(project) == before


def test_saving_says_how_the_project_stands(project):
    write(project, {"src/a.ts": "import 'moment'\nrequire('moment')", "src/b.tsx": "import 'moment'"})
    add = ("add", "decision", "No moment", "--rule", "no-import moment", "--path")
    assert "3 places break this rule today: src/a.ts:1" in arx(project, *add, "src/**/*.{ts,tsx}").stderr
    said = arx(project, *add, "src/**/*.ts,lib/**/*.ts").stderr
    assert "matches nothing; give each path by itself, or use braces" in said and "0 places" in said


def test_an_assumption_names_all_that_rests_on_it(journal):
    ground = journal.add("assumption", "One thread", rules="no-import threading")
    resting = [journal.add("decision", f"No lock {number}", rests_on=ground.id) for number in range(7)]
    resting.append(journal.add("decision", "A plain dictionary", rests_on=resting[0].id))
    (finding,) = journal.check_edit("a.py", "", "import threading")
    assert all(entry.id in finding.message for entry in resting) and f"arx reverse {ground.id}" in finding.message
