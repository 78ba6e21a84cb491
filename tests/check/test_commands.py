"""`arx check`, `why` and `changes` as processes, in git's own hooks and under pre-commit."""

import json
import os
import re
import subprocess

import cmarkgfm
import pytest
import yaml

from tests.check.repositories import clone, write
from tests.hostile import TITLES, shown_text
from tests.support import BIN, REPOSITORY, arx, commit, git, write_entry

WITH_ARX = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(autouse=True)
def rule(project, journal):
    git(project, "init", "-q")
    entry = journal.add("decision", "100% Temporal", paths="src/", forbids="moment")
    write(project, {"src/a.js": "clean\n"})
    commit(project)
    return entry


def test_formats_and_exit_status(project, rule):
    assert arx(project, "check").stdout == "Checked 0 files: no findings.\n"
    write(project, {"src/a,b:\x1b.js": "moment"})
    text = arx(project / "src", "check", ".", status=1).stdout.splitlines()
    assert text[:3] == [f"{rule.id} (decision) - 100% Temporal", "  governs src/a,b:␛.js", ""]
    assert text[3].startswith("src/a,b:␛.js:1: error: “moment” is forbidden by") and text[3].endswith("[forbidden]")
    assert text[4:] == ["", "Checked 1 file: 1 error, 0 warnings."]
    error, notice, _ = arx(project, "check", "--format", "github", status=1).stdout.splitlines()
    assert error.startswith("::error file=src/a%2Cb%3A␛.js,line=1,title=arx%3A forbidden::“moment”")
    assert notice.startswith("::notice ") and "::100%25 Temporal" in notice
    found = json.loads(arx(project, "check", "--all", "--json", status=1).stdout)
    assert list(found) == ["findings", "governing"] and found["findings"][0]["path"] == "src/a,b:\x1b.js"


def test_strict_and_bad_arguments(project, journal, rule):
    journal.supersede(rule.id, "Luxon")
    write(project, {"a.py": rule.id})
    assert "stale-citation" in arx(project, "check").stdout
    arx(project, "check", "--strict", status=1)
    assert "unknown commit 'absent'" in arx(project, "check", "--base", "absent", status=1).stderr
    for arguments in (("check", "--staged", "--all"), ("changes",), ("changes", "HEAD", "--base", "HEAD"), ("why",)):
        arx(project, *arguments, status=2)


def test_a_comment_keeps_titles_as_text_and_fits_on_github(project, journal):
    for title in TITLES:
        journal.add("decision", title, paths="lib/a.js", forbids="lodash")
    write(project, {"lib/a.js": "lodash\n"})
    shown = shown_text(journal.check().to_markdown())
    assert all(sum(line.startswith(f"{title} (decision, ") for line in shown) == 2 for title in TITLES)
    write(project, {"lib/a.js": "lodash\n" * 300})
    comment = journal.check().to_markdown()
    assert len(comment) < 65_536 and "more; run `arx check`" in comment and "### Added" in comment


def test_why_keeps_related_and_notes_off_its_output(project, journal, rule):
    other = journal.add("decision", "Invoices are immutable")
    journal.reverse(journal.add("decision", "Fax", paths="src/invoice.js").id, "Lost")
    done = arx(project / "src", "why", "a.js", "invoice.js")
    assert done.stdout == f"[active] {rule.id} (decision) - 100% Temporal\n"
    assert done.stderr.count("nothing holds") == 1 and f"related:\n  {other.id}" in done.stderr
    found = json.loads(arx(project, "why", "src/invoice.js", "--json").stdout)
    assert [entry["id"] for entry in found["related"]] == [other.id] and "nothing holds" in found["warnings"][0]


@pytest.mark.parametrize("how", [("-a",), ("src/a.js",)])
@pytest.mark.parametrize("in_worktree", [False, True])
def test_in_a_git_hook_which_stages_into_another_index(project, how, in_worktree):
    write(project, {".git/hooks/pre-commit": "#!/bin/sh\ncd src && exec arx check --staged\n"})
    (project / ".git/hooks/pre-commit").chmod(0o755)
    if in_worktree:
        git(project, "worktree", "add", "-q", "../tree")
        project = project.parent / "tree"
    write(project, {"src/a.js": "moment\n"})
    refused = git(project, "commit", "-m", "change", *how, check=False, env=WITH_ARX)
    assert refused.returncode == 1 and "src/a.js:1: error" in refused.stderr
    write(project, {"src/a.js": "mended\n"})
    git(project, "commit", "-m", "change", *how, env=WITH_ARX)


@pytest.fixture
def pre_commit(project, tmp_path):
    """With the published hook, but the installed arx in place of an environment built from the network."""
    hooks = tmp_path / "hooks"
    write(hooks, {".pre-commit-hooks.yaml": (REPOSITORY / ".pre-commit-hooks.yaml").read_bytes()})
    git(hooks, "init", "-q")
    head = commit(hooks)

    def configure(**settings):
        used = {"repo": str(hooks), "rev": head, "hooks": [{"id": "arx-check", "language": "system", **settings}]}
        write(project, {".pre-commit-config.yaml": json.dumps({"repos": [used]})})
        commit(project)
        return WITH_ARX | {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}

    return configure


def test_under_pre_commit(project, pre_commit):
    write(project, {"src/old.js": "moment\n"})
    environment = pre_commit()
    arx(project, "install", program="pre-commit", env=environment)
    write(project, {"src/a.js": "moment\n", "--help": ""})
    git(project, "add", "--", "--help")
    refused = git(project, "commit", "-am", "change", check=False, env=environment)
    assert refused.returncode == 1 and "src/a.js:1: error" in refused.stderr
    git(project, "rm", "-qf", "src/a.js")
    write(project, {"src/old.js": "moment\nmore\n"})
    assert "governs src/a.js, src/old.js" in git(project, "commit", "-am", "change", env=environment).stderr


def test_under_pre_commit_a_merge_is_not_refused_for_old_lines(project, pre_commit):
    environment = pre_commit()
    git(project, "branch", "other")
    write(project, {"src/old.js": "moment\n", "notes": "ours"})
    commit(project)
    git(project, "switch", "-q", "other")
    write(project, {"notes": "theirs"})
    commit(project)
    git(project, "switch", "-q", "main")
    git(project, "merge", "other", check=False)
    arx(project, "install", program="pre-commit", env=environment)
    write(project, {"notes": "both"})
    git(project, "add", "notes")
    assert "src/old.js:1" in arx(project, "run", "-a", program="pre-commit", env=environment, status=1).stdout
    assert "no findings" in git(project, "commit", "-am", "merge", env=environment).stderr


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ("--all-files", ["src/[new].js", "src/old.js"]),
        ("--files src/old.js", ["src/old.js"]),
        ("--files src/a.js", []),
        ("--from-ref HEAD~1 --to-ref HEAD", ["src/[new].js"]),
        ("--from-ref HEAD --to-ref later", ["src/later.js"]),
        ("--from-ref later --to-ref HEAD", []),
    ],
)
def test_pre_commit_in_ci(project, pre_commit, arguments, found):
    write(project, {"src/old.js": "moment\n", "src/vendor/a.js": "moment\n"})
    environment = pre_commit(exclude="vendor")
    write(project, {"src/[new].js": "import moment\n"})
    commit(project)
    git(project, "switch", "-qc", "later")
    write(project, {"src/later.js": "use(moment)\n"})
    commit(project)
    git(project, "switch", "-q", "main")
    write(project, {"src/built.js": "moment\n"})
    done = arx(project, "run", *arguments.split(), program="pre-commit", env=environment, status=bool(found))
    assert re.findall(r"(?m)^(.*):1: error", done.stdout) == found


def test_pre_commit_on_the_merge_of_a_pull_request_applies_the_newer_rules_of_its_base(project, journal, pre_commit):
    environment = pre_commit()
    git(project, "switch", "-qc", "work")
    write(project, {"src/b.js": "lodash\n"})
    commit(project)
    git(project, "switch", "-q", "main")
    journal.add("decision", "No lodash", forbids="lodash")
    write(project, {"src/theirs.js": "moment\n"})
    commit(project)
    git(project, "switch", "-q", "--detach")
    git(project, "merge", "-q", "--no-edit", "work")
    done = arx(project, "run", "-s", "main~1", "-o", "work", program="pre-commit", env=environment, status=1)
    assert re.findall(r"(?m)^(.*):1: error", done.stdout) == ["src/b.js"]


def test_pre_commit_in_ci_for_a_project_in_a_folder(project, pre_commit):
    write_entry(project / "apps/shop", "decision-2026-01-01-aaaaaa", forbids="[lodash]")
    write(project, {"apps/shop/a.js": "lodash\n", "b.js": "lodash\n"})
    environment = pre_commit(args=["--strict", "--root", "apps/shop"])
    done = arx(project, "run", "--all-files", program="pre-commit", env=environment, status=1)
    assert re.findall(r"(?m)^(.*):1: error", done.stdout) == ["a.js"]


@pytest.mark.parametrize(("errors", "tenth"), [(10, "file=src/a.js,line=10,"), (11, "::2 more errors than GitHub")])
def test_the_last_annotation_that_github_shows_says_that_there_are_more(project, errors, tenth):
    write(project, {"src/a.js": "moment\n" * errors})
    lines = arx(project, "check", "--format", "github", status=1).stdout.splitlines()
    assert lines[9].startswith("::error ") and tenth in lines[9]
    assert sum(line.startswith("::error file=") for line in lines) == errors


@pytest.mark.parametrize(("code", "status"), [("moment", 1), ("fine", 0)])
def test_the_manuals_workflow(project, journal, tmp_path, code, status):
    """Its commands run as the runner runs them, on a pull request's merge. `gh` only records what it is given."""
    manual = (REPOSITORY / "docs/checking.md").read_text("utf-8")
    workflow = yaml.safe_load(re.search(r"```yaml\n(name: .*?)```", manual, re.DOTALL)[1])
    git(project, "switch", "-qc", "work")
    write(project, {"src/a.js": code})
    journal.add("risk", "Leap seconds")
    commit(project)
    checkout = clone(project, "checkout", "--branch=main")
    git(checkout, "switch", "-q", "--detach")
    git(checkout, "merge", "-q", "--no-ff", "--no-edit", "origin/work")
    write(tmp_path, {"bin/gh": '#!/bin/sh\necho "$@" > "$RUNNER_TEMP/arguments"\n'})
    (tmp_path / "bin/gh").chmod(0o755)
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": "main", "NUMBER": "7"}
    runner |= {
        "PATH": f"{tmp_path / 'bin'}{os.pathsep}{WITH_ARX['PATH']}",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
    }
    scripts = [step["run"] for step in workflow["jobs"]["check"]["steps"] if "arx check" in step.get("run", "")]
    done = [
        subprocess.run(["bash", "-ec", script], cwd=checkout, env=os.environ | runner, capture_output=True, text=True)
        for script in scripts
    ]
    assert [one.returncode for one in done] == [0, status]
    assert ("::error file=src/a.js,line=1," in done[1].stdout) == bool(status)
    arguments = (tmp_path / "arguments").read_text().split()
    assert arguments[:3] == ["pr", "comment", "7"]
    comment = (checkout / arguments[arguments.index("--body-file") + 1]).read_text("utf-8")
    assert (
        "100% Temporal" in comment
        and "Leap seconds" in comment
        and ("- Error in `src/a.js:1`" in comment) == bool(status)
    )


def test_no_text_of_a_clone_becomes_a_line_or_a_command_in_a_ci_log(project):
    git(project, "init", "-q")
    write_entry(project, "::error::id", "![a](x%0A::error::a%0Ay.png)\n\n::stop-commands::x", type="decision")
    arx(project, "add", "decision", "##[error]a ##vso[task.complete]b", "--forbid", "moment", "--path", ".")
    write(project, {"::error::name\n::warning::x": "moment", "adr/1\n::error::x.md": ""})
    for command in ("site out", "check", "check --json", "doctor", "import adr", "list", "show ::error::id", "export"):
        done = subprocess.run([BIN / "arx", *command.split()], cwd=project, capture_output=True, text=True)
        assert not re.search(r"(?m)^\s*::|##(vso)?\[|^y.png", done.stdout + done.stderr), command
    assert json.loads(arx(project, "list", "--json").stdout)["entries"][0]["title"].startswith("##[error]a")


def test_a_comment_notifies_nobody_and_links_no_issue(project):
    git(project, "init", "-q")
    title = "Pin @types/node, as #12, acme/web#3, GH-4 and !5 say"
    arx(project, "add", "decision", title, "--scope", "@ops", "--forbid", "@types/bun", "--body", "Ask @ada.")
    write(project, {"a.js": "import '@types/bun'"})
    html = cmarkgfm.github_flavored_markdown_to_html(arx(project, "check", "--format", "markdown", status=1).stdout)
    assert title in re.sub("</?code>", "", html)
    assert not re.search(r"@\w|([#!]|GH-)\d", re.sub("<code>.*?</code>", "", html))
