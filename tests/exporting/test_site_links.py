"""Links from the site to the repository's pages on the web."""

import pytest

from arx_engine import Journal
from tests.exporting.sites import faults, files, page_of, texts
from tests.support import commit, git, write_entry

ID = "decision-2026-01-01-aaaaaa"
GITHUB = ("blob/HEAD", "commit", "pull")
GITLAB = ("-/blob/HEAD", "-/commit", "-/merge_requests")
GITEA = ("src/branch/HEAD", "commit", "pulls")


def page_with(top, remote, body, folder="", config=()):
    """The page of a record that is committed in a repository with this remote."""
    project, site = top / folder, top.parent / "site"
    (project / "adr").mkdir(parents=True)
    (project / "adr/0001-a.md").write_text(body, encoding="utf-8")
    write_entry(project, ID, body, source="adr/0001-a.md")
    git(top, "init")
    git(top, "remote", "add", "origin", remote)
    if config:
        git(top, "config", *config)
    commit(top, "Decide (#12)")
    with Journal.open(project) as journal:
        journal.site(site)
    assert faults(site) == [] and not any(b"canary" in data.lower() for data in files(site).values())
    return page_of(site, ID)


@pytest.mark.parametrize(
    ("remote", "home", "layout"),
    [
        ("https://github.com/us/it.git", "https://github.com/us/it", GITHUB),
        ("https://CANARY@github.com/us/it.js/", "https://github.com/us/it.js", GITHUB),
        ("git@github.com-work:us/it.git", "https://github.com/us/it", GITHUB),
        ("ssh://git@ssh.github.com:443/us/it.git", "https://github.com/us/it", GITHUB),
        ("https://ci:CAN@ARY@gitlab.com/us/all/it.git", "https://gitlab.com/us/all/it", GITLAB),
        ("ssh://git@gitlab.example.com:2222/us/it.git", "https://gitlab.example.com/us/it", GITLAB),
        ("http://gitea.example.com:3000/us/it.git?token=CANARY", "http://gitea.example.com:3000/us/it", GITEA),
        ("codeberg.org:us/it", "https://codeberg.org/us/it", GITEA),
        ("git@bitbucket.org:us/it.git", "https://bitbucket.org/us/it", ("src/HEAD", "commits", "pull-requests")),
        (
            "https://code.example.com/scm/us/it.git",
            "https://code.example.com/projects/us/repos/it",
            ("browse", "commits", "pull-requests"),
        ),
        ("https://code.example.com/us/it#CANARY", "https://code.example.com/us/it", GITHUB),
    ],
)
def test_a_file_the_source_the_commit_and_the_pull_request_are_linked(project, remote, home, layout):
    page = page_with(project, remote, "See [the code](../src/a%20b.py#L3).")
    file, commits, pulls = (f"{home}/{part}" for part in layout)
    assert [link["href"] for link in page.select("main a")] == [
        f"{pulls}/12",
        f"{file}/src/a%20b.py#L3",
        f"{file}/adr/0001-a.md",
        f"{commits}/{git(project, 'rev-parse', 'HEAD').stdout.strip()}",
    ]


@pytest.mark.parametrize(
    "remote",
    [
        *("/srv/CANARY/it.git", "../CANARY/it", "file:///srv/CANARY/it", "C:/CANARY/it", "ext::CANARY github.com/a/b"),
        *("me@box.example.com:CANARY/it.git", "github:us/it", "javascript://github.com/us/it"),
        *("https://CANARY:12/a/b@github.com/us/it", "https://CANARY:1/a/b#c@github.com/us/it"),
        *('https://github.com/us/"><b>CANARY', "https://CANARY@dev.azure.com/us/all/_git/it"),
    ],
)
def test_without_a_web_address_the_path_is_shown(project, remote):
    page = page_with(project, remote, "See [the code](../src/a.py) and [src/b.py](/src/b.py).")
    assert not page.select("main a") and texts(page, ".body") == ["See the code (src/a.py) and src/b.py."]


def test_a_journal_in_a_subfolder(project):
    body = "[a](../a.py) [b](../../../b/) [c](/c.py?raw=true) [d](../../../../d.py) [e](/../../e)"
    page = page_with(project, "https://github.com/us/it", body, "apps/shop")
    addresses = [link["href"] for link in page.select(".body a, dd a")]
    assert [address.removeprefix("https://github.com/us/it/blob/HEAD/") for address in addresses[:-1]] == [
        *("apps/shop/a.py", "b", "c.py", "apps/shop/adr/0001-a.md")
    ]
    assert texts(page, ".path") == ["(../../../../d.py)", "(/../../e)"]


@pytest.mark.parametrize(
    ("remote", "instead", "homes"),
    [
        ("git@github.com:us/it", "https://mirror.test/CANARY/", {"https://github.com/us/it"}),
        ("short:us/it", "https://github.com/", {"https://github.com/us/it"}),
        ("short:us/it", "https://mirror.test/CANARY/", set()),
    ],
)
def test_a_mirror_in_the_users_own_settings_is_not_published(project, remote, instead, homes):
    page = page_with(project, remote, "Text.", config=(f"url.{instead}.insteadOf", remote.removesuffix("us/it")))
    assert {link["href"][:24] for link in page.select("main a")} == homes
