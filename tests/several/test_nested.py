"""Journals within one work tree: what each reads, and where a write goes."""

import shutil
import time

import pytest

from arx_engine import InvalidInputError, Journal, UnknownEntryError
from tests.browser.driving import browsing, in_event_loop
from tests.check.repositories import git_calls, write
from tests.mcp_server.wire import Wire
from tests.several.places import FETCH, MOMENT, SHOP, TOP, as_json, listed
from tests.support import arx, commit, git, needs_links, stored_bytes, write_entry

AT_THE_TOP = {"Dates use Temporal", "One region"}
IN_THE_SHOP = {"Requests use fetch", "Baskets live in Redis"}
IN_THE_API = {"Versions are in the path"}


def test_a_subproject_reads_what_is_above_it_and_the_top_reads_all(monorepo, shop):
    assert listed(shop / "src") == dict.fromkeys(AT_THE_TOP, "top") | dict.fromkeys(IN_THE_SHOP)
    nested = dict.fromkeys(IN_THE_SHOP, "apps/shop") | dict.fromkeys(IN_THE_API, "apps/api")
    assert listed(monorepo) == dict.fromkeys(AT_THE_TOP) | nested
    assert listed(shop, "search", "temporal") == {"Dates use Temporal": "top"}
    assert "Journal:     top" in arx(shop, "show", "aaaa").stdout
    piped = arx(shop, "list", "--type", "assumption")
    assert (piped.stdout, piped.stderr) == (f"[active] {TOP} (assumption) - One region\n", f"note: from top: {TOP}\n")


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("journal:.", AT_THE_TOP),
        ("journal:top", AT_THE_TOP),
        ("journal:apps/shop/", IN_THE_SHOP),
        ("journal:apps", IN_THE_SHOP | IN_THE_API),
        ("journal:.,apps/api", AT_THE_TOP | IN_THE_API),
        ("-journal:apps", AT_THE_TOP),
        ("journal:all", AT_THE_TOP | IN_THE_SHOP | IN_THE_API),
        ("path:apps/shop/src/a.js", {"Dates use Temporal", "Baskets live in Redis"}),
        ("path:src/a.js", set()),
    ],
)
def test_the_filters(monorepo, query, titles):
    with Journal.open(monorepo) as journal:
        assert {hit.title for hit in journal.search(query)} == titles


def test_an_unknown_journal_is_named(shop):
    assert "no journal 'apps/api' to read from here" in arx(shop, "list", "--journal", "apps/api").stderr


def test_the_resume_text_has_its_own_entries_first(shop):
    text = arx(shop, "resume", "--print").stdout
    write_entry(shop.parent.parent, "decision-2026-05-05-ffffff", title="The newest")
    later = arx(shop, "resume", "--print").stdout
    assert "“Dates use Temporal” (from top, forbids: moment)" in text and "Versions" not in text
    assert later.index("Requests use fetch") < later.index("The newest") < later.index("Dates use Temporal")


def test_a_write_goes_to_the_nearest_journal_and_says_so(monorepo, shop):
    done = arx(shop / "src", "add", "risk", "Redis fills up", "--path", "a.js")
    id = done.stdout.removeprefix("Created entry: ").strip()
    assert f"recorded in the journal apps/shop ({shop / '.arx'})" in done.stderr
    assert "  - src/a.js" in (shop / f".arx/journal/{id}.md").read_text()
    assert as_json(monorepo, "add", "risk", "Costs")["journal"] == str(monorepo / ".arx")


def test_from_the_top_a_nested_entry_is_changed_in_its_own_journal(monorepo, shop):
    before = stored_bytes(monorepo)
    with Journal.open(monorepo) as top, Journal.open(shop) as inner:
        revised = top.revise(SHOP, paths=["apps/shop/lib/", "!apps/shop/lib/old.js"], drop="apps/shop/src/")
        assert (revised.journal, revised.effects.folder) == ("apps/shop", shop / ".arx")
        assert inner.get(revised.id).paths == ("lib/", "!lib/old.js")
        assert [rule.texts for rule in top.preview([FETCH, MOMENT]).ended_rules] == [("moment",), ("axios",)]
        top.reverse(FETCH, "Too bare")
        assert inner.get(FETCH).state == "reversed"
        with pytest.raises(InvalidInputError, match="different journals"):
            top.supersede([revised.id, TOP], "Both")
        with pytest.raises(InvalidInputError, match="apps/shop does not read"):
            top.revise(revised.id, rests_on="eeeeee")
        with pytest.raises(InvalidInputError, match="apps/api/ is outside apps/shop/"):
            top.revise(revised.id, paths="apps/api/")
    assert stored_bytes(monorepo) == before


def test_a_revision_from_the_top_keeps_what_its_links_mean(monorepo, shop):
    write_entry(shop, TOP, title="The shop's own")
    write_entry(shop, SHOP, rests_on=f"[top:{TOP}, decision-2026-01-05-eeeeee]")
    with Journal.open(monorepo) as top:
        text = top.markdown(top.revise(SHOP, scope="baskets").id)
    assert f"  - top:{TOP}\n  - decision-2026-01-05-eeeeee\n" in text


@pytest.mark.parametrize(
    "command",
    [
        ["revise", MOMENT, "-m", "Other"],
        ["supersede", MOMENT, "-m", "Other"],
        ["supersede", MOMENT, "-m", "Other", "--split"],
        ["reverse", MOMENT, "--reason", "No"],
        ["resolve", TOP],
        ["confirm", TOP],
        ["accept", TOP],
        ["dismiss", TOP],
        ["propose", "Other", "--challenges", MOMENT],
        ["add", "decision", "Other", "--supersedes", MOMENT],
        ["add", "tombstone", "Other", "--reverses", MOMENT],
    ],
)
def test_an_inherited_entry_is_not_changed_from_below(monorepo, shop, command):
    before = stored_bytes(monorepo), stored_bytes(shop)
    assert f" there, with `arx --root {monorepo}`" in arx(shop, *command, status=1).stderr
    assert (stored_bytes(monorepo), stored_bytes(shop)) == before


def test_a_file_below_cannot_end_or_hide_an_entry_above(monorepo, shop):
    write_entry(shop, "decision-2026-02-01-111111", supersedes=MOMENT)
    write_entry(shop, TOP, title="Mine now", reversed_by=FETCH)
    for where, id in ((monorepo, TOP), (shop, f"top:{TOP}")):
        with Journal.open(where) as journal:
            assert [(one.title, one.state) for one in map(journal.get, (MOMENT, id))] == [
                ("Dates use Temporal", "active"),
                ("One region", "active"),
            ]
            assert [problem.kind for problem in journal.problems()] == ["foreign-link"]


def test_one_id_in_two_subprojects_is_two_entries(monorepo, shop):
    shutil.copy(shop / f".arx/journal/{FETCH}.md", monorepo / "apps/api/.arx/journal")
    with Journal.open(monorepo) as top, Journal.open(shop) as inner:
        with pytest.raises(UnknownEntryError, match="ambiguous"):
            top.get("cccccc")
        new = top.supersede(f"apps/shop:{FETCH}", "Requests use ky")
        assert f"supersedes: {FETCH}\n" in top.markdown(new.id)
        assert (inner.get(FETCH).state, top.get(f"apps/api:{FETCH}").state) == ("superseded", "active")
        assert len(top.search("fetch", exact=True)) == 2


def test_a_ground_above_falls_for_those_below(monorepo, shop):
    assert [one["id"] for one in as_json(monorepo, "reverse", TOP, "--reason", "Two")["put_in_doubt"]] == [SHOP]
    assert [one["id"] for one in as_json(shop, "review")["doubts"]] == [SHOP]


def test_the_top_may_rest_on_a_subproject_without_troubling_the_others(monorepo, shop):
    arx(monorepo, "add", "decision", "One client", "--rests-on", FETCH)
    assert "warnings" not in as_json(monorepo / "apps/api", "list")
    arx(shop, "reverse", FETCH, "--reason", "No")
    assert list(listed(monorepo, "list", "--is", "doubt")) == ["One client"]


def test_the_review_has_only_what_can_be_settled_from_here(monorepo, shop):
    write_entry(monorepo, "blocker-2026-02-01-111111")
    write_entry(shop, "blocker-2026-02-01-222222")
    assert [len(as_json(where, "review")["blockers"]) for where in (shop, monorepo)] == [1, 2]


def test_a_record_s_number_is_that_of_the_nearest_journal(monorepo, shop):
    for where, name in ((monorepo, "Top"), (shop, "Shop")):
        write(where, {"docs/adr/0001-one.md": f"# 1. {name} record\n\n## Status\n\nAccepted\n\n## Decision\n\nYes.\n"})
        arx(where, "import", "docs/adr")
    assert [as_json(where, "show", "adr-1")["title"] for where in (monorepo, shop, monorepo / "apps/api")] == [
        "Top record",
        "Shop record",
        "Top record",
    ]
    for where in (shop, monorepo):
        assert "0 new, 0 revised" in arx(where, "import").stdout


def test_compaction_keeps_to_its_own_journal(monorepo, shop):
    arx(shop, "reverse", FETCH, "--reason", "No")
    arx(monorepo, "reverse", MOMENT, "--reason", "No")
    commit(monorepo)
    before = stored_bytes(monorepo)
    assert as_json(shop, "compact", "--older-than", "0") == {"moved": 1, "remaining": 2}
    assert stored_bytes(monorepo) == before
    with Journal.open(monorepo) as top:
        assert top.get(FETCH).archived and "Requests use fetch" in top.markdown(FETCH)


def test_the_doctor_covers_them_all(monorepo, shop):
    write(monorepo, {".arx/journal/a.md": "---\nid: a\n", "tools/.arx/journal/b.md": "---\nid: b\n"})
    write_entry(shop, "decision-2026-02-01-111111", supersedes="decision-2020-01-01-000000")

    def errors(where):
        return [one["path"] for one in as_json(where, "doctor", status=1)["problems"] if one["severity"] == "error"]

    lost = ".arx/journal/decision-2026-02-01-111111.md"
    assert errors(monorepo) == [".arx/journal/a.md", f"apps/shop/{lost}", "tools/.arx/journal/b.md"]
    assert errors(shop) == ["../../.arx/journal/a.md", lost]
    assert "in apps/shop/: created .arx/.gitignore" in arx(monorepo, "doctor", "--fix", status=1).stdout


def test_only_its_own_entries_are_published_unless_more_are_named(monorepo, shop, tmp_path):
    def published(where, *options):
        site = tmp_path / "site"
        arx(where, "site", site, *options)
        texts = [arx(where, "export", "--format", one, *options).stdout for one in ("markdown", "json", "mermaid")]
        texts.append("".join(file.read_text(errors="replace") for file in site.rglob("*.*")))
        found = [{title for title in AT_THE_TOP | IN_THE_SHOP | IN_THE_API if title in text} for text in texts]
        assert found == found[:1] * 4
        return found[0]

    assert (published(shop), published(monorepo)) == (IN_THE_SHOP, AT_THE_TOP)
    assert published(monorepo, "--journal", "apps/api") == AT_THE_TOP | IN_THE_API
    assert published(shop, "--journal", "all") == AT_THE_TOP | IN_THE_SHOP
    assert "Journal: `top`" in arx(shop, "export", "--journal", "top").stdout
    assert "no journal 'shoq'" in arx(monorepo, "export", "--journal", "shoq", status=1).stderr


def test_a_redacted_text_leaves_every_cache(monorepo, shop):
    for where in (monorepo, shop, monorepo / "apps/api"):
        arx(where, "resume")
    assert as_json(shop, "redact", "use Temporal")["remaining"] == [(monorepo / f".arx/journal/{MOMENT}.md").as_posix()]
    for text in ("use Temporal", "live in Redis"):
        arx(monorepo, "redact", text)
        files = [file for file in monorepo.rglob("*") if file.is_file() and ".git" not in file.parts]
        assert [file for file in files if text.encode() in file.read_bytes()] == []


# Finding them


def test_a_new_journal_is_found_before_it_is_committed_unless_git_ignores_it(monorepo):
    write(monorepo, {".gitignore": "scratch/\n", "tools/a": "", "scratch/a": ""})
    for name in ("tools", "scratch"):
        arx(monorepo, "--root", name, "add", "decision", f"In {name}")
    assert set(listed(monorepo)) - AT_THE_TOP - IN_THE_SHOP - IN_THE_API == {"In tools"}


@pytest.mark.parametrize("index", [["--index-version", "2"], ["--index-version", "4"], ["--split-index"]])
def test_git_is_asked_once_for_each_state_of_its_index(monorepo, monkeypatch, index):
    git(monorepo, "update-index", *index)
    with git_calls(monkeypatch) as calls:
        assert len(listed(monorepo)) == 5
        first = calls().count("ls-files")
        assert len(listed(monorepo)) == 5
        assert (first, calls().count("ls-files")) == (1, 1)


@pytest.mark.parametrize("folder", [".", "backend"])
def test_a_lone_journal_needs_no_git(project, monkeypatch, folder):
    git(project, "init", "-q")
    (project / folder).mkdir(exist_ok=True)
    assert "recorded in" not in arx(project, "--root", folder, "add", "decision", "One").stderr
    commit(project)
    with git_calls(monkeypatch) as calls:
        assert (listed(project / folder), calls()) == ({"One": None}, [])


def test_an_open_journal_sees_others_come_and_go(monorepo, shop):
    with Journal.open(monorepo, watch=True) as journal:
        assert len(journal.list()) == 5
        (monorepo / "tools").mkdir()
        arx(monorepo, "--root", "tools", "add", "decision", "New")
        assert [hit.journal for hit in journal.search("new")] == ["tools"]
        write_entry(shop, FETCH, title="Edited in place")
        deadline = time.monotonic() + 10
        while journal.get(FETCH).title != "Edited in place":
            assert time.monotonic() < deadline
        shutil.rmtree(shop)
        assert len(journal.list()) == 4


def test_a_worktree_within_the_project_is_not_nested_in_it(monorepo):
    git(monorepo, "worktree", "add", "-q", "trees/one")
    tree = monorepo / "trees/one"
    arx(tree / "apps/shop", "add", "decision", "On the branch")
    arx(monorepo, "add", "decision", "On main")
    assert "On the branch" not in listed(monorepo) and "On main" not in listed(tree / "apps/shop")
    assert listed(tree)["On the branch"] == "apps/shop"


def test_nothing_is_inherited_outside_git_or_from_the_home_folder(monorepo, shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(monorepo))
        patch.setenv("USERPROFILE", str(monorepo))
        assert set(listed(shop)) == IN_THE_SHOP
    (monorepo / ".git").rename(monorepo / "was-git")
    assert (set(listed(shop)), set(listed(monorepo))) == (IN_THE_SHOP, AT_THE_TOP)


@needs_links
def test_a_nested_journal_that_is_a_link_is_not_read(monorepo, tmp_path):
    write_entry(tmp_path / "private", "decision-2026-02-01-111111", title="Private")
    shutil.rmtree(monorepo / "apps/api")
    (monorepo / "apps/api").symlink_to(tmp_path / "private")
    (monorepo / "src/.arx").symlink_to(tmp_path / "private/.arx")
    arx(monorepo, "why", "src/a.js", "apps/api/a.js")
    assert set(listed(monorepo)) == AT_THE_TOP | IN_THE_SHOP
    assert not (tmp_path / "private/.arx/.cache").exists()


# The other front ends


def test_an_assistant_at_the_top_reaches_and_changes_a_nested_entry(monorepo, shop):
    with Wire(monorepo) as server:
        assert [hit["journal"] for hit in server.call("arx_search", query="journal:apps/shop redis")["entries"]] == [
            "apps/shop"
        ]
        assert server.call("arx_revise", id=SHOP, body="It is quick.")["journal"] == str(shop / ".arx")
        assert server.call("arx_add", type="risk", message="Costs")["journal"] == str(monorepo / ".arx")


@in_event_loop
async def test_the_browser_marks_an_inherited_entry_and_leaves_it_alone(shop):
    async with browsing(shop) as user:
        await user.press("/", "=temporal", "enter")
        assert "@top" in user.sees and "journal top · inherited" in user.sees
        await user.press("s")
        assert "cannot be changed from here" in " ".join(note.message for note in user.app._notifications)
