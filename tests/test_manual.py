"""The manual is held to the code."""

import re
import shutil
import subprocess
import sys

import click
import pytest

import arx_engine
from arx_tui.cli.app import arx
from tests.browser.scenes import SCENES
from tests.support import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def page(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_librarys_example_runs(project):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", page("library"))
    subprocess.run([sys.executable, "-c", example], cwd=project, check=True)
    assert arx_engine.Journal.open(project).list().total == 5


def test_every_exported_name_and_method_is_described():
    names = [*arx_engine.__all__, *(name for name in dir(arx_engine.Journal) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"[`.=]{name}\b", page("library"))] == []


def test_every_command_and_option_is_described():
    def commands(group, prefix):
        for name in group.list_commands(click.Context(group)):
            command = group.get_command(click.Context(group), name)
            yield f"{prefix} {name}", command
            if isinstance(command, click.Group):
                yield from commands(command, f"{prefix} {name}")

    text = page("commands")
    groups = dict(re.findall("(?m)^The (filters|fields|body options) are (.*)", text))
    for name, command in commands(arx, "arx"):
        row = re.search(rf"(?m)^\|[^|]*`{name}[ `].*", text)
        assert row, name
        options = {option for one in command.params for option in one.opts if option[0] == "-"} - {"--json", "--root"}
        described = row[0] + "".join(listed for group, listed in groups.items() if group in row[0])
        assert options <= set(re.findall("`(-[a-z-]+)", described)), name


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("name", ["checking", "publishing"])
def test_the_workflows_pass_actionlint(name):
    (workflow,) = (block for block in re.findall(r"(?s)```yaml\n(.*?)```", page(name)) if "runs-on" in block)
    done = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "")


def test_every_screenshot_is_of_a_scene_and_is_shown():
    shown = {
        name for path in PAGES for name in re.findall(r"screenshots/([\w-]+)\.png", path.read_text(encoding="utf-8"))
    }
    assert shown == {path.stem for path in (REPOSITORY / "screenshots").iterdir()}
    assert {name for name in shown if not name.startswith("site-")} == SCENES.keys()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", path.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
