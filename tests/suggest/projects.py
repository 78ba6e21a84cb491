"""Small histories, and what they suggest."""

import json

from arx_engine import Journal
from tests.check.repositories import commit_as, write

MANIFESTS = {
    "pyproject.toml": lambda names: "[project]\nname = 'shop'\ndependencies = [\n{}]\n".format(
        "".join(f'    "{name}==1.0",\n' for name in names)
    ),
    "requirements.txt": lambda names: "".join(f"{name}>=1\n" for name in names),
    "package.json": lambda names: json.dumps({"name": "shop", "dependencies": dict.fromkeys(names, "^1")}, indent=2),
    "Cargo.toml": lambda names: '[package]\nname = "shop"\n\n[dependencies]\n{}'.format(
        "".join(f'{name} = {{ version = "1" }}\n' for name in names)
    ),
    "go.mod": lambda names: "module example.invalid/shop\n\nrequire (\n{})\n".format(
        "".join(f"\t{name} v1.0.0\n" for name in names)
    ),
}


def manifest(names, path="pyproject.toml"):
    return {path: MANIFESTS[path.rpartition("/")[2]](names.split())}


def change(project, message, *files, author="Ann", day="2026-01-01"):
    for some in files:
        write(project, some)
    return commit_as(project, author, message, day)


def swap(project):
    """Make a swap with a reason, and return its commit."""
    change(project, "Begin", manifest("requests click"), {"app.py": "import requests\n"})
    message = (
        "Replace requests with httpx (#12)\n\nThe client has to be async.\n\nSigned-off-by: Bo <bo@example.invalid>"
    )
    return change(
        project, message, manifest("httpx click"), {"app.py": "import httpx\n"}, author="Bo", day="2026-02-03"
    )


def suggested(project, **options):
    with Journal.open(project, actor=options.pop("actor", "human")) as journal:
        return journal.suggest(**{"limit": 0, **options}).suggestions


def titles(project, **options):
    return [one.title for one in suggested(project, **options)]
