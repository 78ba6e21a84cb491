import time

import pytest

from arx_engine import Journal
from arx_tui.browser import keys
from arx_tui.demo import copy_sample, make_project


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.fixture(autouse=True)
def no_system_clipboard(monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "the tests must not overwrite the developer's clipboard")


@pytest.fixture
def sample(tmp_path, clock):
    with Journal.open(copy_sample(tmp_path), clock=clock) as opened:
        yield opened


@pytest.fixture
def demo(tmp_path, clock):
    with Journal.open(make_project(tmp_path), clock=clock) as opened:
        yield opened


@pytest.fixture
def newcomer(tmp_path, clock):
    """The demo's repository, before it has a journal."""
    with Journal.open(make_project(tmp_path, with_journal=False), clock=clock) as opened:
        yield opened


@pytest.fixture(autouse=True)
def default_keys():
    yield
    keys.remap({})
