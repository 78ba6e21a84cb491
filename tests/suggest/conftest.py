import pytest

from tests.support import git


@pytest.fixture
def repository(project):
    git(project, "init", "-q")
    return project
