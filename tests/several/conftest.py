import os

import pytest

from tests.check.repositories import write
from tests.several.places import FETCH, MOMENT, SHOP, TOP
from tests.several.servers import git_daemon, web_server
from tests.support import commit, git, write_entry


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def monorepo(project):
    """The top forbids moment under apps/, and the shop axios. The API has a journal with no rule."""
    git(project, "init", "-q")
    write_entry(project, MOMENT, title="Dates use Temporal", paths="apps/", forbids="moment")
    write_entry(project, TOP, title="One region")
    write_entry(project / "apps/shop", FETCH, title="Requests use fetch", forbids="axios")
    write_entry(project / "apps/shop", SHOP, title="Baskets live in Redis", paths="src/", rests_on=TOP)
    write_entry(project / "apps/api", "decision-2026-01-05-eeeeee", title="Versions are in the path")
    write(project, dict.fromkeys(("apps/shop/src/a.js", "apps/api/src/a.js", "src/a.js"), "let a\n"))
    commit(project)
    return project


@pytest.fixture
def shop(monorepo):
    return monorepo / "apps/shop"


@pytest.fixture
def served(tmp_path):
    """Gives the URL of a repository that lies beside the project."""
    with git_daemon(tmp_path) as address:
        yield lambda repository: f"{address}/{repository.name}"


@pytest.fixture
def on_the_web(tmp_path):
    with web_server(tmp_path) as server:
        yield server
