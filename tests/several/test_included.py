"""`arx include`, with sources served from loopback."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arx_engine import InvalidInputError, Journal, ProtectedError
from arx_engine.include.sources import Source
from arx_engine.record import Record
from arx_engine.storage import included
from arx_engine.text.clean import tidy_body
from tests.check.repositories import clone, git_calls, write
from tests.several.places import as_json, findings, listed
from tests.several.servers import needs_a_daemon
from tests.support import arx, commit, git, needs_links, run_python, stored_bytes, write_entry

pytestmark = needs_a_daemon

REGION = "assumption-2026-01-01-aaaaaa"
RULE = "decision-2026-01-02-bbbbbb"
OURS = "decision-2026-01-03-cccccc"
COPY = ".arx/included/org.md"


def repository(path, **entries):
    path.mkdir(exist_ok=True)
    git(path, "init", "-q")
    for id, keys in entries.items():
        write_entry(path, id, **keys)
    commit(path)
    return path


@pytest.fixture
def org(tmp_path):
    rule = {"title": "Dates use Temporal", "forbids": "moment", "paths": "src/", "body": "It is built in."}
    return repository(tmp_path / "org", **{REGION: {"title": "One region"}, RULE: rule})


@pytest.fixture
def ours(project, org, served):
    """It includes the organisation's journal, and has a decision that rests on that."""
    repository(project)
    arx(project, "include", served(org), "--as", "org")
    write_entry(project, OURS, title="One database", rests_on=REGION)
    write(project, {"src/a.js": "let a\n"})
    commit(project)
    return project


def change(org, *arguments):
    done = as_json(org, *arguments)
    commit(org)
    return done["id"]


def with_source(project, source, ref=""):
    """Give the copy another source, as a stranger's repository might."""
    pin, parts, _ = included.read_bytes((project / COPY).read_bytes(), "org.md")
    (project / COPY).write_bytes(included.render(pin._replace(source=source, ref=ref), parts))


def test_a_clone_has_the_entries_and_the_rules_without_the_source(ours, org, monkeypatch):
    shutil.rmtree(org)
    other = clone(ours, "other")
    with git_calls(monkeypatch) as calls:
        assert listed(other) == {"One database": None, "Dates use Temporal": "org", "One region": "org"}
        assert as_json(other, "show", "bbbb")["content"] == "It is built in."
        write(other, {"src/a.js": "moment\n", "b.js": "moment\n"})
        assert findings(other) == [("forbidden", RULE, "src/a.js")]
        assert "fetch" not in calls()
    assert list(listed(other, "search", "journal:org region")) == ["One region"]
    assert "org: 2 entries from git://127.0.0.1" in arx(other, "include").stdout
    assert "Temporal" not in arx(other, "export").stdout
    assert "Temporal" in arx(other, "export", "--journal", "org").stdout
    arx(other, "doctor")


def test_an_update_tells_what_changed_and_is_no_edited_history(ours, org):
    change(org, "reverse", REGION, "--reason", "We opened a second")
    new = change(org, "supersede", RULE, "-m", "Dates use Luxon", "--rule", "no-import dayjs")
    before = stored_bytes(ours)
    assert "org is behind" in arx(ours, "include", "--check", status=1).stdout
    assert stored_bytes(ours) == before
    assert arx(ours, "include", "--update").stdout.splitlines()[1:] == [
        "New rules:",
        f"  no-import dayjs: {new} - Dates use Luxon",
        "Ended:",
        f"  {REGION} - One region (reversed: We opened a second)",
        f"  {RULE} - Dates use Temporal (superseded: Dates use Luxon)",
        "Rules that no longer apply:",
        f"  forbids moment: {RULE} - Dates use Temporal",
        "Now in doubt here; see `arx review`:",
        f"  {OURS} - One database (depends on: One region)",
    ]
    assert [one["id"] for one in as_json(ours, "review")["doubts"]] == [OURS]
    assert findings(ours) == [("in-doubt", OURS, f".arx/journal/{OURS}.md")]
    assert "+    title: Dates use Luxon" in git(ours, "diff").stdout
    assert "from org" in arx(ours, "changes", "HEAD").stdout
    arx(ours, "include", "--check")


def test_a_commit_that_changes_no_entry_leaves_the_copy_alone(ours, org):
    change(org, "reverse", REGION, "--reason", "No")
    arx(ours, "include", "--update")
    before = stored_bytes(ours)
    assert as_json(org, "compact", "--older-than", "0")["moved"] == 1
    commit(org)
    for options in (["--check"], ["--update", "org"]):
        assert "up to date" in arx(ours, "include", *options).stdout
    assert stored_bytes(ours) == before


def test_a_removal_or_an_entry_that_vanished_is_no_edited_history(ours, org):
    (org / f".arx/journal/{RULE}.md").unlink()
    commit(org)
    assert "(gone from the source)" in arx(ours, "include", "--update").stdout
    assert findings(ours) == []
    (report,) = as_json(ours, "include", "--remove", "org")["included"]
    assert [one["id"] for one in report["broken"]] == [OURS]
    assert (findings(ours), list(listed(ours))) == ([], ["One database"])
    assert "includes none" in arx(ours, "include", "--remove", "org", status=1).stderr


@pytest.mark.parametrize("asked", [{"remove": "org"}, {"name": "org", "ref": "v0", "update": True}])
def test_an_assistant_does_not_remove_one_or_take_it_back_in_time(ours, asked):
    with Journal.open(ours, actor="system") as journal, pytest.raises(ProtectedError):
        journal.include(**asked)


def test_a_copy_that_was_edited_fails_the_check_and_is_restored_by_an_update(ours):
    text = (ours / COPY).read_text()
    (ours / COPY).write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert (findings(ours), len(listed(ours))) == ([], 3)
    (ours / COPY).write_text(text.replace("- moment", "- nothing"))
    assert findings(ours) == [("unreadable", "org", COPY)]
    arx(ours, "include", "--update")
    assert (ours / COPY).read_text() == text


def test_two_updates_that_conflict_are_settled_by_a_third(ours, org):
    for branch in ("one", "two"):
        git(ours, "switch", "-q", "-c", branch, "main")
        change(org, "add", "decision", f"From {branch}")
        arx(ours, "include", "--update")
        commit(ours)
    assert git(ours, "merge", "one", check=False).returncode
    assert ("unreadable", "org", COPY) in findings(ours, "--all")
    arx(ours, "include", "--update")
    assert (findings(ours, "--all"), len(listed(ours))) == ([], 5)


@pytest.mark.parametrize("ref", ["v1", "stable", "long", "short"])
def test_a_ref_is_followed(project, org, served, ref):
    git(org, "tag", "-a", "-m", "One", "v1")
    git(org, "branch", "stable")
    id = git(org, "rev-parse", "HEAD").stdout.strip()
    change(org, "add", "decision", "Later")
    arx(project, "include", served(org), "--as", "org", "--ref", {"long": id, "short": id[:8]}.get(ref, ref))
    assert as_json(project, "include", "--check")["included"][0]["commit"] == id
    arx(project, "include", "--update", "org", "--ref", "main")
    assert "Later" in listed(project)


def test_ours_can_amend_and_override_but_not_end_it(ours):
    error = arx(ours, "reverse", RULE, "--reason", "No", status=1).stderr
    assert "at its source, and then run `arx include --update`" in error
    id = as_json(ours, "add", "override", "Old code keeps it", "--amends", RULE, "--path", "src/old/")["id"]
    write(ours, {"src/old/a.js": "moment\n", "src/b.js": "moment\n"})
    assert findings(ours) == [("forbidden", RULE, "src/b.js"), ("override", id, f".arx/journal/{id}.md")]
    write_entry(ours, "tombstone-2026-02-01-111111", reverses=RULE)
    assert as_json(ours, "show", RULE)["state"] == "active"


def test_an_override_outlives_a_revision_at_the_source(ours, org):
    arx(ours, "add", "override", "We keep it", "--amends", RULE)
    commit(ours)
    change(org, "revise", RULE, "--body", "Better words.")
    arx(ours, "include", "--update")
    write(ours, {"src/b.js": "moment\n"})
    assert findings(ours) == []


def test_what_is_wrong_only_at_the_source_is_no_finding_here(ours, org):
    write_entry(org, "decision-2026-02-01-111111", supersedes=REGION, actor="system")
    write_entry(org, "decision-2026-02-01-222222", supersedes=REGION, rests_on="decision-2020-01-01-000000")
    write_entry(org, "decision-2026-02-01-333333", paths="go.mod", rules="must-have toolchain", rests_on=REGION)
    write_entry(org, "decision-2026-02-01-444444", source="src/a.js", title="Imported there")
    commit(org)
    arx(ours, "include", "--update")
    arx(ours, "confirm", OURS)
    commit(ours)
    write(ours, {"src/a.js": "moment\n"})
    assert findings(ours, "--all") == [("forbidden", RULE, "src/a.js")]
    assert (arx(ours, "review").stdout, as_json(ours, "doctor")) == ("Nothing needs a person.\n", {"problems": []})


# Ids


@pytest.mark.parametrize("key", ["supersedes", "reverses", "revises", "amends", "challenges", "reversed_by"])
def test_it_cannot_touch_an_entry_of_ours(ours, org, key):
    write_entry(ours, OURS, title="One database", forbids="sqlite", suggestion="commit-12345678")
    before = as_json(ours, "show", OURS)
    write_entry(org, "override-2026-02-01-111111", **{key: OURS})
    write_entry(org, "decision-2026-02-01-222222", title="One database", suggestion="commit-12345678")
    commit(org)
    arx(ours, "include", "--update")
    assert as_json(ours, "show", OURS) == before
    write_entry(org, OURS, title="Theirs", **{key: REGION})
    commit(org)
    arx(ours, "include", "--update")
    assert as_json(ours, "show", OURS) == before
    assert as_json(ours, "show", f"org:{OURS}")["title"] == "Theirs"
    write(ours, {"src/a.js": "sqlite\n"})
    assert ("forbidden", OURS, "src/a.js") in findings(ours)


def test_an_entry_of_ours_cannot_hide_one_of_its_rules(ours):
    write_entry(ours, RULE, title="Anything goes")
    write(ours, {"src/a.js": "moment\n", "src/b.js": "moment // arx-allow bbbbbb: for now\n"})
    assert findings(ours) == [("forbidden", f"org:{RULE}", "src/a.js"), ("waiver", f"org:{RULE}", "src/b.js")]
    arx(ours, "add", "override", "Keep it", "--amends", f"org:{RULE}")
    (ours / f".arx/journal/{RULE}.md").unlink()
    assert "forbidden" not in [kind for kind, _, _ in findings(ours)]


def test_a_file_that_was_copied_by_hand_shows_once_until_we_end_it(ours, org):
    shutil.copy(org / f".arx/journal/{RULE}.md", ours / ".arx/journal")
    assert [one.get("journal") for one in as_json(ours, "search", "temporal")["entries"]] == [None]
    arx(ours, "reverse", RULE, "--reason", "No")
    assert as_json(ours, "show", f"org:{RULE}")["state"] == "active"


def test_a_circle_gives_each_entry_once_and_brings_back_nothing(ours, org, served):
    for _ in range(2):
        arx(org, "include", served(ours), "--as", "shop")
        commit(org)
        arx(ours, "include", "--update")
        commit(ours)
    arx(ours, "reverse", OURS, "--reason", "Two now")
    assert [one["title"] for one in as_json(ours, "list", "--state", "active")["entries"]] == [
        "Two now",
        "Dates use Temporal",
        "One region",
    ]
    assert as_json(org, "list")["total"] == 3
    arx(ours, "include", "--check")


@pytest.mark.parametrize("newer", ["left", "right"])
def test_a_diamond_gives_each_entry_once_as_the_newer_side_has_it(project, org, served, tmp_path, newer):
    repository(project)
    for name in sorted(("left", "right"), key=newer.__eq__):
        if name == newer:
            change(org, "supersede", RULE, "-m", "Dates use Luxon")
        side = repository(tmp_path / name)
        arx(side, "include", served(org), "--as", "org")
        change(side, "add", "decision", name, "--rests-on", RULE if name != newer else REGION)
        arx(project, "include", served(side), "--as", name)
    entries = as_json(project, "list")["entries"]
    assert sorted((one["title"], one["state"]) for one in entries) == [
        ("Dates use Luxon", "active"),
        ("Dates use Temporal", "superseded"),
        ("One region", "active"),
        ("left", "active"),
        ("right", "active"),
    ]
    assert [one["title"] for one in entries if one.get("in_doubt")] == ["left" if newer == "right" else "right"]


def test_one_included_journal_does_not_end_or_lift_what_another_has(ours, served, tmp_path):
    entries = {"decision-2026-02-01-111111": {"supersedes": REGION}, "override-2026-02-01-222222": {"amends": RULE}}
    arx(ours, "include", served(repository(tmp_path / "other", **entries)), "--as", "other")
    write(ours, {"src/a.js": "moment\n"})
    assert findings(ours) == [("forbidden", RULE, "src/a.js")]


def test_a_subproject_inherits_an_include_and_may_have_its_own(ours, org, served):
    shop = ours / "shop"
    write(shop, {"src/a.js": "moment\n"})
    arx(ours, "--root", "shop", "init")
    assert (listed(shop)["One region"], findings(shop)) == ("org", [])
    arx(shop, "include", served(org), "--as", "org")
    assert (
        as_json(shop, "search", "region temporal")["total"] == as_json(ours, "list", "--journal", "org")["total"] == 2
    )
    assert findings(ours) == [("forbidden", RULE, "shop/src/a.js")]
    id = as_json(shop, "add", "decision", "One queue", "--rests-on", REGION)["id"]
    change(org, "reverse", REGION, "--reason", "Two")
    assert [one["id"] for one in as_json(shop, "include", "--update")["included"][0]["in_doubt"]] == [id]
    outcomes = {one["name"]: one["outcome"] for one in as_json(ours, "include", "--check", status=1)["included"]}
    assert outcomes == {"org": "behind", "shop@org": "current"}


def test_subprojects_that_include_the_same_journal_agree_with_the_top(project, org, served):
    repository(project)
    for name in "abc":
        write(project, {f"{name}/src/a.js": "moment\n"})
        arx(project, "--root", name, "include", served(org), "--as", "org")
    id = as_json(project / "c", "add", "decision", "One queue", "--rests-on", REGION)["id"]
    assert [len(as_json(project, *asked)["entries"]) for asked in (["list"], ["why", "c/src/a.js"])] == [3, 1]
    arx(project, "add", "override", "For now", "--amends", "bbbbbb", "--path", "b/")
    revised = as_json(project, "revise", id, "--scope", "queues")["id"]
    assert f"rests_on: {REGION}\n" in (project / f"c/.arx/journal/{revised}.md").read_text()
    commit(project)
    assert findings(project, "--all") == [("forbidden", RULE, f"{name}/src/a.js") for name in "ac"]
    assert [findings(project / name, "--all") for name in "bc"] == [[], [("forbidden", RULE, "src/a.js")]]


def test_a_later_include_with_the_same_id_does_not_take_a_link_away(ours, org, served, tmp_path):
    arx(ours, "include", served(repository(tmp_path / "acme", **{REGION: {"title": "Other"}})), "--as", "acme")
    change(org, "reverse", REGION, "--reason", "Two")
    arx(ours, "include", "--update")
    assert as_json(ours, "show", OURS)["in_doubt"]


def test_a_journal_with_a_copied_file_does_not_end_the_original(ours, org, served, tmp_path):
    team = repository(tmp_path / "team")
    shutil.copytree(org / ".arx", team / ".arx")
    change(team, "reverse", RULE, "--reason", "Not for us")
    arx(ours, "include", served(team), "--as", "a-team")
    write(ours, {"src/a.js": "moment\n"})
    assert findings(ours) == [("forbidden", f"org:{RULE}", "src/a.js")]


def test_files_that_we_once_copied_do_not_keep_out_the_rest_of_their_journal(project, org, served, tmp_path):
    middle = repository(tmp_path / "middle")
    write_entry(org, OURS)
    arx(middle, "include", org, "--as", "org")
    shutil.copytree(org / ".arx", project / ".arx", ignore=shutil.ignore_patterns(f"{RULE}.md"))
    arx(project, "include", middle, "--as", "middle")
    assert listed(project) == {"One region": None, OURS: None, "Dates use Temporal": "middle/org"}


def test_a_circle_of_three_comes_to_rest(tmp_path):
    places = [repository(tmp_path / name, **{f"decision-2026-01-01-{name * 6}": {}}) for name in "abc"]
    pairs = list(zip(places, [*places[1:], places[0]], strict=True))
    for ours, theirs in pairs * 3:
        with Journal.open(ours) as journal:
            outcome = journal.include(str(theirs), name=theirs.name).copies[0].outcome
    assert [outcome, *(len(listed(place)) for place in places)] == ["current", 3, 3, 3]


# Trust


def test_credentials_are_used_and_never_stored_or_shown(project, org, on_the_web):
    git(org, "update-server-info")
    url = f"{on_the_web}/org/.git"
    wrong = arx(project, "include", f"http://ann:wr0ng@{url}", "--as", "org", status=1)
    assert "cannot fetch" in wrong.stderr and "wr0ng" not in wrong.stderr and not (project / ".arx").exists()
    done = arx(project, "include", f"http://ann:s3cret@{url}", "--as", "org")
    files = [file for file in (*project.rglob("*"), *project.parent.parent.glob("state*/**/*")) if file.is_file()]
    assert not any(b"s3cret" in data for data in (done.stdout.encode(), *(file.read_bytes() for file in files)))
    arx(project, "include", "--check", status=1)
    helper = {"GIT_CONFIG_KEY_0": "credential.helper", "GIT_CONFIG_VALUE_0": "!f() { echo password=s3cret; }; f"}
    user = {"GIT_CONFIG_KEY_1": "credential.username", "GIT_CONFIG_VALUE_1": "ann"}
    arx(project, "include", "--check", env=helper | user | {"GIT_CONFIG_COUNT": "2"})


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("https://t0ken@example.invalid/a.git", "https://example.invalid/a.git"),
        ("https://ann:p@ss@example.invalid:8443/a?token=t0ken#x", "https://example.invalid:8443/a"),
        ("ssh://git:s3cret@example.invalid/a", "ssh://git@example.invalid/a"),
        ("git@example.invalid:team/a.git", "git@example.invalid:team/a.git"),
        ("https://ann:s3/cret@example.invalid/a", None),
        ("https://ann:123/cret@example.invalid/a", None),
        ("https://t0k/en@example.invalid/a", None),
        ("https://ann:1#cret@example.invalid/a", None),
        ("ann:s3cret@example.invalid:a", None),
        ("ssh://-oProxyCommand=x/a", None),
        ("-oProxyCommand=x:a", None),
        ("hg::https://example.invalid/a", None),
        ("s3://bucket/a", None),
    ],
)
def test_what_is_stored_of_a_url(tmp_path, typed, stored):
    if stored:
        assert Source.typed(typed, tmp_path).stored == stored
    else:
        with pytest.raises(InvalidInputError) as refusal:
            Source.typed(typed, tmp_path)
        assert "cret" not in str(refusal.value)


def test_a_folder_is_read_again_only_for_the_user_who_named_it(project, org):
    repository(project)
    arx(project, "include", "../org/.arx", "--as", "org")
    commit(project)
    write_entry(org, "decision-2026-02-01-111111", title="Not committed")
    other = clone(project, "other")
    assert "you have not named it" in arx(other, "include", "--update", status=1).stderr
    assert len(listed(other)) == 2
    arx(project, "include", "--update")
    arx(other, "include", "../org", "--as", "org")
    assert len(listed(other)) == len(listed(project)) == 3
    arx(other, "include", "--check")
    arx(other, "include", org, "--as", "org", "--ref", "main", "--update")
    assert len(listed(other)) == 2


@pytest.mark.parametrize("source", ["{private}", "file://{private}", "../private", "short:private", "ext::touch {ran}"])
def test_a_source_that_came_with_a_clone_reads_no_folder_and_runs_nothing(ours, tmp_path, source):
    private = repository(tmp_path / "private", **{"decision-2026-02-01-111111": {"title": "Private"}})
    with_source(ours, source.format(private=private, ran=tmp_path / "ran"))
    settings = tmp_path / "gitconfig"
    settings.write_text(f'[protocol]\nallow = always\n[url "{tmp_path}/"]\ninsteadOf = short:\n')
    before = stored_bytes(ours)
    for option in ("--update", "--check"):
        done = arx(ours, "include", option, status=1, env={"GIT_CONFIG_GLOBAL": str(settings)})
        assert "error: org is as it was" in done.stderr and "Private" not in done.stdout
    assert (stored_bytes(ours), (tmp_path / "ran").exists()) == (before, False)


def test_a_ref_that_came_with_a_clone_is_no_option(ours, org, served, tmp_path):
    with_source(ours, served(org), f"--upload-pack=touch {tmp_path / 'ran'}")
    assert "is not the name of a branch" in arx(ours, "include", "--update", status=1).stderr


@needs_links
@pytest.mark.parametrize("through_git", [True, False])
def test_no_link_at_the_source_is_followed(project, org, served, tmp_path, through_git):
    private = write_entry(tmp_path / "private", "decision-2026-02-01-111111", title="Private")
    (org / ".arx/journal" / private.name).symlink_to(private)
    commit(org)
    arx(project, "include", served(org) if through_git else org, "--as", "org")
    assert "Private" not in listed(project)


def test_a_credential_at_the_source_is_not_copied(project, org):
    key = "AKIA" + "QWERTYUIOPASDF23"
    write_entry(org, "decision-2026-02-01-111111", f"The key is {key}.", forbids=key, owner=f"[{key}]")
    arx(project, "include", org, "--as", "org")
    assert "The key is [redacted]." in (project / COPY).read_text()
    assert key not in (project / COPY).read_text()


@pytest.mark.parametrize("name", ["../x", "a/b", "top", "all", "", ".hidden", "x" * 41])
def test_a_name_is_plain(project, org, name):
    assert "cannot be the name" in arx(project, "include", org, "--as", name, status=1).stderr
    assert not (project / ".arx").exists()


def test_what_is_refused(ours, org, served, tmp_path):
    empty = repository(tmp_path / "empty")
    for arguments, cause in [
        ([served(org)], "give a source and a name"),
        ([org, "--as", "org"], "from another source"),
        ([".", "--as", "self"], "read here already"),
        ([served(empty), "--as", "x"], "has no journal"),
        ([tmp_path / "absent", "--as", "x"], "does not exist"),
        ([served(org), "--as", "x", "--ref", "absent"], "absent"),
        (["--update", "x"], "there is: org"),
    ]:
        assert cause in arx(ours, "include", *arguments, status=1).stderr
    assert not git(ours, "status", "--short").stdout


# Failures


def test_a_source_that_is_gone_holds_up_no_other(ours, org, served, tmp_path):
    other = repository(tmp_path / "other", **{"decision-2026-02-01-111111": {}})
    arx(ours, "include", served(other), "--as", "other")
    change(other, "add", "decision", "Newer")
    shutil.rmtree(org)
    assert "error: org is as it was: cannot fetch" in arx(ours, "include", "--update", status=1).stderr
    assert {"Newer", "One region"} <= set(listed(ours))


def test_an_entry_that_the_source_has_broken_is_not_lost(ours, org):
    write(org, {f".arx/journal/{RULE}.md": "---\nid: torn\n"})
    commit(org)
    assert "would lose entries" in arx(ours, "include", "--update", status=1).stderr
    assert "Dates use Temporal" in listed(ours)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_an_update_that_is_killed_leaves_the_old_copy(ours, org, step):
    change(org, "add", "decision", "Newer")
    done = run_python(ours, f"import os; os.{step} = lambda *any: os._exit(9)", "include", "--update")
    assert (done.returncode, git(ours, "status", "--short").stdout) == (9, "")
    arx(ours, "include", "--update")
    assert "Newer" in listed(ours) and os.listdir(ours / ".arx/included") == ["org.md"]


LINES = st.lists(st.sampled_from(["# org", "## a", "---", "    code", "", "id: x", "<<<<<<< a", " ", "é\x0c"]))


@settings(max_examples=100)
@given(st.dictionaries(st.sampled_from(["", "a", "a/b"]), st.lists(LINES, min_size=1, max_size=3)))
def test_any_body_reads_back_from_a_copy(bodies):
    def record(number, lines):
        keys = {"type": "risk", "actor": "human", "moment": "2026-01-01T00:00:00.000000000Z", "title": "# t"}
        return Record(id=f"r-{number}", body=tidy_body("\n".join(lines)), **keys)

    parts = {name: [record(*one) for one in enumerate(each)] for name, each in bodies.items()}
    pin = included.Pin("a: b", "no", "1234567")
    assert included.read_bytes(included.render(pin, parts), "org.md") == (pin, parts, [])
