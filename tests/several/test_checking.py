"""Rules across the journals of one work tree: `check`, `why` and the hooks agree, wherever they run."""

import json
import posixpath
import shutil

import pytest

from arx_engine import Journal
from tests.check.repositories import add_submodule, clone, write
from tests.clients.test_hooks import call, hook, start
from tests.several.places import FETCH, MOMENT, SHOP, as_json, findings, listed
from tests.support import arx, commit, git, needs_links, write_entry

BOTH = "import moment\nimport axios\n"
FILE = "apps/shop/src/a.js"
RULE = "decision-2026-02-01-111111"


def agreed(top, *options):
    """The findings at the top, of which those on the shop's files must be just what the shop finds."""
    at_the_top, in_the_shop = (
        json.loads(arx(where, "check", "--json", *options, status=None).stdout)["findings"]
        for where in (top, top / "apps/shop")
    )
    inner = [one | {"path": posixpath.normpath(f"apps/shop/{one['path']}")} for one in in_the_shop]
    ours = [[one for one in found if one["path"].startswith("apps/shop/")] for found in (at_the_top, inner)]
    assert ours[0] == ours[1]
    return sorted((one["kind"], one.get("id"), one["path"]) for one in at_the_top)


def refused(where, tool, **arguments):
    answer = json.dumps(hook(where, "claude-code", call(where, tool, **arguments)))
    return {id for id in (MOMENT, FETCH, RULE) if id in answer and '"deny"' in answer}


@pytest.mark.parametrize("options", [[], ["--staged"], ["--all"], ["--base", "HEAD^"], ["--base", "HEAD^...HEAD"]])
def test_a_file_is_held_to_every_journal_above_it(monorepo, options):
    write(monorepo, dict.fromkeys((FILE, "apps/api/src/a.js", "src/a.js"), BOTH))
    git(monorepo, "add", "-A")
    if "--base" in options:
        commit(monorepo)
    assert agreed(monorepo, *options) == [
        ("forbidden", MOMENT, "apps/api/src/a.js"),
        ("forbidden", MOMENT, FILE),
        ("forbidden", FETCH, FILE),
    ]


def test_the_hooks_agree(monorepo, shop):
    for where in (monorepo, shop, monorepo / "apps/api"):
        assert refused(where, "Write", file_path=str(monorepo / FILE), content=BOTH) == {MOMENT, FETCH}
    assert refused(shop, "Write", file_path=str(monorepo / "apps/api/b.js"), content=BOTH) == {MOMENT}
    told = json.dumps(hook(monorepo, "claude-code", call(monorepo, "Read", "two", file_path=FILE)))
    assert "Baskets live in Redis" in told and "(from top)" in told
    assert hook(monorepo, "claude-code", call(monorepo, "Read", "two", file_path="apps/api/src/a.js")) == {}


def test_a_hook_with_a_fixed_root_still_finds_the_nested_rules(monorepo, monkeypatch):
    monkeypatch.setenv("ARX_ROOT", str(monorepo))
    assert refused(monorepo, "Write", file_path=FILE, content=BOTH) == {MOMENT, FETCH}


def test_a_command_is_held_to_the_journals_of_its_folder(monorepo, shop):
    write_entry(shop, RULE, rules="no-import lodash")
    assert refused(monorepo, "Bash", command="cd apps/shop && npm install lodash") == {RULE}
    assert refused(shop, "Bash", command="npm install lodash") == {RULE}
    assert refused(monorepo / "apps/api", "Bash", command="cd ../shop && npm install lodash") == {RULE}
    for command in ("npm install lodash", "cd apps/api && npm install lodash && ls ../shop"):
        assert refused(monorepo, "Bash", command=command) == set()


@pytest.mark.parametrize("first", [".", "apps/shop"])
@pytest.mark.parametrize("last", [".", "apps/shop", "apps/api"])
def test_a_stop_tells_of_the_rules_of_each_wherever_the_assistant_is(monorepo, first, last):
    write(monorepo, {"apps/shop/old.js": BOTH})
    hook(monorepo, "claude-code", start(monorepo / first))
    where = monorepo / last
    write(monorepo, {FILE: BOTH, "apps/api/b.js": BOTH})
    reason = hook(where, "claude-code", {"hook_event_name": "Stop", "session_id": "one", "cwd": str(where)})["reason"]
    places = [line.partition(": ")[0] for line in reason.splitlines()[1:]]
    assert places == ["apps/api/b.js:1", f"{FILE}:1", f"{FILE}:2"]


def test_a_stop_in_a_subproject_asks_with_a_key_that_its_journal_knows(shop):
    hook(shop, "claude-code", start(shop))
    write(shop, {"AGENTS.md": "- Never run `yarn add` in this project.\n"})
    (suggestion,) = as_json(shop, "suggest")["suggestions"]
    assert suggestion["key"] in hook(shop, "claude-code", start(shop) | {"hook_event_name": "Stop"})["reason"]


def test_a_conversation_at_the_top_is_told_of_the_nested_journals(monorepo):
    text = hook(monorepo, "claude-code", start(monorepo))["hookSpecificOutput"]["additionalContext"]
    assert "2 folders have journals of their own" in text and "apps/shop/" in text and "Redis" not in text


def test_with_no_journal_at_the_top(monorepo):
    shutil.rmtree(monorepo / ".arx")
    commit(monorepo)
    hook(monorepo, "claude-code", start(monorepo))
    write(monorepo, {FILE: BOTH})
    assert agreed(monorepo) == [("forbidden", FETCH, FILE)]
    assert FETCH in json.dumps(
        hook(monorepo, "claude-code", start(monorepo / "apps/shop") | {"hook_event_name": "Stop"})
    )
    assert not (monorepo / ".arx").exists()


def test_why_gives_the_most_specific_first_wherever_it_is_asked(monorepo, shop):
    titles = ["Baskets live in Redis", "Dates use Temporal", "Requests use fetch"]
    assert list(listed(monorepo, "why", FILE)) == list(listed(shop, "why", "src/a.js")) == titles
    assert listed(monorepo, "why", "src/a.js") == {}


@pytest.mark.parametrize(
    ("paths", "broken"),
    [
        ("'*.js'", ["apps/shop/b.js", "apps/shop/src/b.js"]),
        ("src/", ["apps/shop/src/b.js"]),
        ("'!src/'", ["apps/shop/b.js"]),
        ("[../api/, ../../src/]", []),
    ],
)
def test_paths_go_from_the_journal_s_own_folder_and_never_leave_it(monorepo, shop, paths, broken):
    write_entry(shop, RULE, forbids="lodash", paths=paths)
    write(monorepo, {f"{folder}/b.js": "lodash\n" for folder in ("apps/shop", "apps/shop/src", "apps/api", "src")})
    assert [path for _, _, path in agreed(monorepo)] == broken


def test_a_rule_names_a_module_from_its_own_folder(monorepo, shop):
    write_entry(shop, RULE, rules="no-import src/legacy")
    write(shop, {"src/a.js": 'import old from "./legacy"\n'})
    assert agreed(monorepo) == [("forbidden", RULE, FILE)]


def test_an_inherited_rule_sees_the_files_outside_the_subproject(monorepo, shop):
    write_entry(monorepo, RULE, rules="must-have licence-key")
    write(monorepo, {FILE: "licence-key\n", "src/old.js": BOTH + "let b\n" * 5})
    commit(monorepo)
    write(monorepo, {FILE: "let a\n", "src/a.js": "licence-key\n"})
    git(monorepo, "mv", "src/old.js", "apps/shop/old.js")
    assert agreed(monorepo) == []


def test_an_override_lifts_a_rule_only_within_its_own_folder_and_is_reported(monorepo, shop):
    id = as_json(shop, "add", "override", "The shop keeps moment", "--amends", MOMENT)["id"]
    write(monorepo, dict.fromkeys((FILE, "apps/api/src/a.js"), "import moment\n"))
    elsewhere = ("forbidden", MOMENT, "apps/api/src/a.js")
    assert agreed(monorepo) == [elsewhere, ("override", id, f"apps/shop/.arx/journal/{id}.md")]
    assert refused(monorepo, "Write", file_path=FILE, content="moment") == set()
    commit(monorepo)
    arx(shop, "revise", id, "--body", "For now.")
    assert (agreed(monorepo), agreed(monorepo, "--all")) == ([], [elsewhere])


def test_an_assistant_s_override_is_an_error(monorepo, shop):
    arx(shop, "add", "override", "Keep it", "--amends", MOMENT, "--actor", "system")
    assert [kind for kind, _, _ in agreed(monorepo)] == ["override", "overturned-by-assistant"]
    arx(monorepo, "check", status=1)


@needs_links
def test_an_override_does_not_reach_out_through_a_link(monorepo, shop):
    (shop / "out").symlink_to("../api")
    write_entry(shop, "override-2026-02-01-222222", amends=MOMENT, paths="[out/, ../api/]")
    commit(monorepo)
    write(monorepo, {"apps/api/b.js": "moment\n"})
    assert agreed(monorepo) == [("forbidden", MOMENT, "apps/api/b.js")]


def test_a_nested_rule_follows_its_files(monorepo, shop):
    write_entry(shop, RULE, forbids="lodash", paths="src/")
    commit(monorepo)
    git(shop, "mv", "src", "lib")
    commit(monorepo)
    write(shop, {"lib/b.js": "lodash\n"})
    assert agreed(monorepo) == [("forbidden", RULE, "apps/shop/lib/b.js")]
    with Journal.open(monorepo) as journal:
        assert journal.confirm(RULE).paths == ("lib/",)


def test_a_waiver_and_a_citation_count_for_the_journals_above_the_file(monorepo, shop):
    arx(shop, "reverse", SHOP, "--reason", "No")
    commit(monorepo)
    text = f"moment // arx-allow aaaaaa: for now\n// {SHOP}\n// arx-allow cccccc: why not\n"
    write(monorepo, {FILE: text, "apps/api/b.js": text})
    assert agreed(monorepo) == [
        ("stale-citation", SHOP, FILE),
        ("waiver", MOMENT, "apps/api/b.js"),
        ("waiver", MOMENT, FILE),
        ("waiver", FETCH, FILE),
    ]


def test_a_subproject_s_records_are_exempt_and_watched_from_the_top(monorepo, shop):
    record = "# 1. No moment\n\n## Status\n\nAccepted\n\n## Decision\n\nYes.\n"
    write_entry(monorepo, RULE, rules="no-pattern moment")
    write(shop, {"docs/adr/0001-one.md": record})
    arx(shop, "import", "docs/adr")
    assert as_json(monorepo, "suggest", "--kind", "records")["total"] == 0
    assert agreed(monorepo) == []
    commit(monorepo)
    write(shop, {"docs/adr/0001-one.md": record + "\nAnd more moment.\n"})
    assert [(kind, path) for kind, _, path in agreed(monorepo)] == [("source-drift", "apps/shop/docs/adr/0001-one.md")]


def test_edited_history_is_seen_in_each_journal(monorepo, shop):
    (shop / f".arx/journal/{FETCH}.md").unlink()
    (monorepo / f".arx/journal/{MOMENT}.md").unlink()
    assert [(kind, id) for kind, id, _ in agreed(monorepo)] == [("history-edited", MOMENT), ("history-edited", FETCH)]
    assert f"::error file=.arx/journal/{MOMENT}.md" in arx(shop, "check", "--format", "github", status=1).stdout


def test_to_delete_a_whole_journal_or_move_a_rule_down_is_edited_history(monorepo, shop):
    shutil.rmtree(shop / ".arx")
    (monorepo / f".arx/journal/{MOMENT}.md").rename(monorepo / f"apps/api/.arx/journal/{MOMENT}.md")
    errors = [one["id"] for one in as_json(monorepo, "check", status=1)["findings"] if one["severity"] == "error"]
    assert sorted(errors) == [MOMENT, FETCH]


@pytest.mark.parametrize("command", [["mv", "apps/shop", "apps/store"], ["rm", "-r", "apps/shop"]])
def test_to_move_or_remove_a_subproject_is_not(monorepo, shop, command):
    arx(shop, "list")
    git(monorepo, *command)
    assert findings(monorepo) == findings(monorepo, "--staged") == findings(monorepo, "--all") == []
    assert ("No changes." if "mv" in command else "### Deleted") in arx(monorepo, "changes", "HEAD").stdout


def test_a_renamed_subproject_has_the_same_history_from_inside(monorepo, shop):
    arx(shop, "add", "override", "Keep it", "--amends", MOMENT, "--actor", "system")
    commit(monorepo)
    git(monorepo, "mv", "apps/shop", "apps/store")
    store = monorepo / "apps/store"
    assert findings(store) == findings(monorepo) == []
    git(store, "rm", "-qrf", ".arx")
    assert ("history-edited", FETCH, f"apps/store/.arx/journal/{FETCH}.md") in findings(monorepo)


def test_a_journal_that_moves_over_other_files_is_checked_as_new_there(monorepo, shop):
    write_entry(shop, "override-2026-02-01-222222", amends=MOMENT)
    commit(monorepo)
    git(monorepo, "mv", "apps/shop/.arx", "apps/.arx")
    git(monorepo, "mv", "apps/shop/src", "apps/src")
    assert {"override", "history-edited"} <= {kind for kind, _, _ in findings(monorepo)}


def test_a_copied_subproject_neither_takes_an_override_nor_hides_an_edit(monorepo, shop):
    arx(monorepo, "add", "override", "For now", "--amends", FETCH, "--path", "apps/shop/src/")
    write(monorepo, {FILE: "axios\n"})
    commit(monorepo)
    shutil.copytree(shop, monorepo / "apps/admin")
    git(monorepo, "add", "-A")
    assert agreed(monorepo, "--all") == [("forbidden", FETCH, "apps/admin/src/a.js")]
    write_entry(shop, FETCH, title="Requests use fetch")
    assert ("history-edited", f"apps/shop:{FETCH}", f"apps/shop/.arx/journal/{FETCH}.md") in findings(monorepo)


def test_a_range_is_checked_with_the_journals_that_it_has(monorepo):
    git(monorepo, "switch", "-q", "-c", "feature")
    write_entry(monorepo / "tools", RULE, forbids="lodash")
    commit(monorepo)
    git(monorepo, "branch", "with-rule")
    write(monorepo, {"tools/a.js": "lodash\n"})
    commit(monorepo)
    git(monorepo, "switch", "-q", "main")
    assert findings(monorepo, "--base", "with-rule...feature") == [("forbidden", RULE, "tools/a.js")]


def test_a_journal_that_git_does_not_know_still_has_its_rules_applied(monorepo):
    write_entry(monorepo / "src", RULE, forbids="lodash")
    write(monorepo, {"src/a.js": "lodash\n"})
    git(monorepo, "add", "src/a.js")
    assert findings(monorepo, "--staged") == [("forbidden", RULE, "src/a.js")]


def test_an_unreadable_entry_above_fails_the_check_below(monorepo, shop):
    write(monorepo, {".arx/journal/a.md": "---\nid: a\n"})
    assert findings(shop) == [("unreadable", "a", "../../.arx/journal/a.md")]


def test_a_sparse_checkout_that_leaves_out_the_top_journal_fails_until_it_is_added(monorepo):
    sparse = clone(monorepo, "sparse")
    git(sparse, "sparse-checkout", "set", "apps/shop")
    shop = sparse / "apps/shop"
    write(sparse, {FILE: BOTH})
    assert findings(shop) == [("forbidden", FETCH, "src/a.js"), ("unreadable", ".arx", "../../.arx")]
    assert "sparse checkout" in json.dumps(hook(shop, "claude-code", call(shop, "Write", file_path="b.js", content="")))
    (fix,) = {one["fix"] for one in as_json(shop, "doctor", status=1)["problems"] if one["kind"] == "not-checked-out"}
    git(shop, *fix.split()[1:])
    assert agreed(sparse) == [("forbidden", MOMENT, FILE), ("forbidden", FETCH, FILE)]


def test_a_link_into_a_journal_that_is_not_checked_out_is_not_broken(monorepo):
    arx(monorepo, "add", "decision", "One client", "--rests-on", FETCH)
    commit(monorepo)
    sparse = clone(monorepo, "sparse")
    git(sparse, "sparse-checkout", "set", "apps/api", ".arx")
    arx(sparse, "doctor")


def test_an_open_journal_learns_of_one_that_comes_and_is_not_checked_out(monorepo):
    sparse = clone(monorepo, "sparse")
    git(sparse, "sparse-checkout", "set", "apps/api", "apps/shop", ".arx")
    with Journal.open(sparse) as journal:
        assert not journal.problems()
        write_entry(monorepo / "apps/till", RULE, title="Receipts are plain text")
        commit(monorepo)
        arx(monorepo, "add", "decision", "One printer", "--rests-on", RULE)
        commit(monorepo)
        git(sparse, "pull", "-q")
        assert not journal.problems()


def test_a_shallow_clone_follows_the_paths_of_a_journal_that_the_change_does_not_touch(monorepo, shop):
    write(shop, {"web/cart.js": "let cart = []\n"})
    arx(shop, "add", "decision", "No jQuery", "--path", "web/", "--forbid", "jquery")
    commit(monorepo)
    git(shop, "mv", "web", "frontend")
    commit(monorepo)
    for depth, cannot_tell in ((1, True), (2, False)):
        shallow = clone(monorepo, f"depth-{depth}", f"--depth={depth}")
        write(shallow, {"src/a.js": "let b\n"})
        assert ("a shallow clone cannot tell" in arx(shallow, "check").stderr) == cannot_tell


def test_a_submodule_has_the_rules_above_it_and_keeps_its_journal_to_itself(monorepo, shop):
    rule = f"---\nid: {RULE}\ntitle: Its own\nforbids: lodash\n---\n"
    add_submodule(monorepo, "apps/shop/lib", {"a.js": "let a\n", f".arx/journal/{RULE}.md": rule})
    commit(monorepo)
    assert "Its own" not in listed(monorepo) and list(listed(shop / "lib")) == ["Its own"]
    text = BOTH + "lodash\n"
    answer = json.dumps(hook(shop, "claude-code", call(shop, "Write", file_path="lib/a.js", content=text)))
    assert [answer.count(f"forbidden by {id}") for id in (MOMENT, FETCH, RULE)] == [1, 1, 1]
    write(shop, {"lib/a.js": text})
    assert [id for _, id, _ in agreed(monorepo)] == [MOMENT, FETCH]
    assert "The journal in apps/shop/lib belongs to a submodule" in arx(monorepo, "check", status=1).stderr


def test_a_submodule_without_a_journal_is_checked_by_all_above_it(monorepo, shop):
    add_submodule(monorepo, "apps/shop/lib", {"a.js": "let a\n"})
    commit(monorepo)
    write(shop, {"lib/a.js": BOTH})
    assert findings(shop / "lib") == [("forbidden", MOMENT, "lib/a.js"), ("forbidden", FETCH, "lib/a.js")]
