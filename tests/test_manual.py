"""The manual is held to the code."""

import inspect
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
NAME = r"(?:(?P<owner>\w+)\.)?(?P<name>\w+)(?:\((?P<arguments>.*)\)|=\w+)?"


def page(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_librarys_example_runs(project):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", page("library"))
    subprocess.run([sys.executable, "-c", example], cwd=project, check=True)
    assert arx_engine.Journal.open(project).list().total == 5


def test_every_exported_name_and_method_is_described():
    names = [*arx_engine.__all__, *(name for name in dir(arx_engine.Journal) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"[`.=]{name}\b", page("library"))] == []


def members(thing):
    """The attributes of a class, or of the items of a table such as FIELDS."""
    if isinstance(thing, tuple):
        return set(dir(thing[0]))
    return {*dir(thing), *(name for base in getattr(thing, "__mro__", ()) for name in inspect.get_annotations(base))}


def unreal_names(text):
    """The names and calls in backticks that neither the library nor a class in the same row or paragraph has."""
    journal = arx_engine.Journal
    exports = {name: getattr(arx_engine, name) for name in arx_engine.__all__}
    methods = [method for name, method in inspect.getmembers(journal, inspect.isroutine) if name[0] != "_"]
    keywords = {name for method in methods for name in inspect.signature(method).parameters}
    keywords |= {field.key for field in arx_engine.FIELDS if field.given}
    for part in re.split(r"\n\n|\n(?=\|)", re.sub(r"(?s)```.*?```", "", text)):
        spans = [found for span in re.findall("`(.+?)`", part) if (found := re.fullmatch(NAME, span))]
        owners = [exports[span["name"]] for span in spans if span["name"] in exports]
        for span in spans:
            name, owner, arguments = span["name"], span["owner"], span["arguments"]
            holders = [exports.get(owner)] if owner else [journal, *owners, arx_engine]
            holder = next((holder for holder in holders if name in members(holder)), None)
            if holder is None:
                is_real = name in keywords and not (owner or owners or arguments is not None)
            elif arguments:
                given = {re.match(r"\**(\w+)", argument)[1] for argument in arguments.split(", ")}
                is_real = given <= inspect.signature(getattr(holder, name)).parameters.keys()
            else:
                is_real = True
            if not is_real and name != "arx_engine":
                yield span[0]


def test_every_described_name_is_real():
    assert list(unreal_names(page("library"))) == []


def test_names_that_are_not_real_are_noticed():
    invented = ["Effects.toppled", "scope", "Ledger", "revise(id, heading)", "forget(id)", "dry=True"]
    text = "| `Effects` | `overturned`, `Effects.toppled`, `scope` |\n\n" + " ".join(f"`{x}`" for x in invented[2:])
    assert list(unreal_names(text)) == invented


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
