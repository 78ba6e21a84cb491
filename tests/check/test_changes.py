"""The journal against a git commit."""

import pytest

from arx_engine import ArxError, Journal, what_changed
from tests.hostile import TITLES, shown_text
from tests.support import commit, git, write_entry

NOTHING = {"added": [], "superseded": [], "reversed": [], "edited": [], "deleted": []}


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-q")


def file_of(project, entry):
    return project / f".arx/journal/{entry.id}.md"


def test_what_was_decided_superseded_and_reversed(journal, project):
    poll, cron = journal.add("decision", "Poll", scope="orders"), journal.add("risk", "Cron")
    journal.add("decision", "Untouched")
    commit(project)
    queue, tombstone = journal.supersede(poll.id, "Queue"), journal.reverse(cron.id, "It never ran")
    changes = journal.changes("main")
    assert [entry.id for entry in changes.added] == [queue.id, tombstone.id]
    [undone] = changes.to_json()["reversed"]
    assert (undone["id"], undone["state"], undone["by"]) == (cron.id, "reversed", [changes.added[1].to_json()])
    assert changes.to_markdown() == (
        "## Decisions since `main`\n\n"
        f"### Added\n\n- Queue (decision, orders, `{queue.id}`)\n\n"
        f"### Superseded\n\n- Poll (decision, orders, `{poll.id}`)\n  - by: Queue (decision, orders, `{queue.id}`)\n\n"
        f"### Reversed\n\n- Cron (risk, `{cron.id}`)\n  - by: It never ran (tombstone, `{tombstone.id}`)\n"
    )


def test_compaction_line_ends_and_file_names_are_no_change(original, project):
    write_entry(project, "decision-2020-01-01-aaaaaa", "Text", ticket="[1, 2]")
    kept = original.supersede("decision-2020-01-01-aaaaaa", "Café", body="One\nTwo")
    commit(project)
    assert original.compact(0).moved
    path = file_of(project, kept)
    path.with_name("renamed.md").write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    path.unlink()
    assert original.changes("HEAD").to_json() == NOTHING
    commit(project)
    assert original.changes("HEAD").to_markdown() == "## Decisions since `HEAD`\n\nNo changes.\n"


def test_edits_deletions_and_lost_links(journal, project):
    poll, gone = journal.add("decision", "Poll"), journal.add("decision", "Gone")
    queue = journal.supersede(poll.id, "Queue")
    commit(project)
    file_of(project, gone).unlink()
    path = file_of(project, queue)
    path.write_text(path.read_text("utf-8").replace(f"supersedes: {poll.id}", "owner: ann") + "\nWhy.\n", "utf-8")
    changes = journal.changes("HEAD")
    [edited] = changes.to_json()["edited"]
    assert (edited["id"], edited["fields"]) == (queue.id, ["body", "owner", "supersedes"])
    assert edited["lost_links"] == [{"kind": "supersedes", "id": poll.id}]
    assert [entry.title for entry in changes.deleted] == ["Gone"]
    assert f"lost link: supersedes `{poll.id}`" in changes.to_markdown()


def test_a_lost_archive_line_is_a_deletion(journal, project):
    journal.supersede(journal.add("decision", "Poll").id, "Queue")
    journal.compact(0)
    commit(project)
    (project / ".arx/archive.jsonl").unlink()
    assert [(entry.title, entry.state) for entry in journal.changes("HEAD").deleted] == [("Poll", "superseded")]


def test_the_original_tools_reversal_is_not_an_edit(journal, project):
    old, new = "decision-2026-01-01-aaaaaa", "tombstone-2026-01-02-bbbbbb"
    write_entry(project, old)
    commit(project)
    write_entry(project, old, reversed_by=new)
    write_entry(project, new)
    changes = journal.changes("HEAD")
    assert [(entry.id, by[0].id) for entry, by in changes.reversed] == [(old, new)]
    assert not changes.edited


def test_a_project_below_the_top_and_a_commit_without_a_journal(journal, project):
    journal.add("decision", "Another project's")
    empty = commit(project)
    (inner := project / "apps/the [shop]").mkdir(parents=True)
    with Journal.open(inner) as shop:
        shop.add("decision", "First")
        commit(project, "the first decision")
        git(project, "tag", "-a", "v1", "-m", "v1")
        shop.add("decision", "Second")
        assert [entry.title for entry in shop.changes(empty).added] == ["First", "Second"]
        for ref in ("v1", ":/first decision"):
            changes = shop.changes(ref)
            assert ([entry.title for entry in changes.added], changes.deleted) == (["Second"], ())


@pytest.mark.parametrize("ref", ["absent", "", "--output=leak", "-h", "HEAD:.arx", "HEAD\nHEAD", "HEAD..", "@{u}"])
def test_a_bad_ref(journal, project, ref):
    journal.add("decision", "Poll")
    commit(project)
    with pytest.raises(ArxError, match="unknown commit"):
        journal.changes(ref)
    assert not git(project, "status", "--porcelain").stdout


def test_outside_git(tmp_path):
    with Journal.open(tmp_path) as journal, pytest.raises(ArxError, match="not a git repository"):
        journal.changes("HEAD")


def test_titles_stay_text(journal, project):
    commit(project)
    for title in TITLES:
        journal.add("decision", title)
    lines = shown_text(journal.changes("HEAD").to_markdown())[2:]
    assert [line.rpartition(" (decision, ")[0] for line in lines] == list(TITLES)


def test_a_base_and_a_range(journal, project):
    journal.add("decision", "Shared")
    commit(project)
    git(project, "branch", "work")
    journal.add("decision", "On main")
    commit(project)
    git(project, "switch", "-q", "work")
    journal.add("decision", "On the branch")
    commit(project)
    journal.add("decision", "Uncommitted")

    def added(*ref, **base):
        changes = journal.changes(*ref, **base)
        assert not changes.deleted
        return [entry.title for entry in changes.added]

    assert added(base="main") == ["On the branch", "Uncommitted"]
    assert added("main...work") == added("main...") == ["On the branch"]
    assert added("...main") == ["On main"]
    assert journal.changes("...main").to_markdown().startswith("## Decisions in `...main`")


def test_an_entry_is_shown_once_with_proposals_forks_and_doubts(journal, project):
    ground, poll, cron = (journal.add("decision", title) for title in ("Ground", "Pol", "Cron"))
    built = journal.add("decision", "Built", rests_on=ground.id)
    idea = journal.add("proposal", "Idea")
    commit(project)
    revised = journal.revise(journal.revise(poll.id, "Poll").id, paths="src/")
    new = journal.revise(journal.add("risk", "Nwe").id, "New")
    proposal = journal.add("proposal", "Push", challenges=poll.id, actor="system")
    accepted = journal.accept(idea.id)
    tombstone = journal.reverse(ground.id, "Wrong")
    one, two = (journal.supersede(cron.id, title, allow_stale=True) for title in ("One", "Two"))
    changes = journal.changes("HEAD")
    markdown = changes.to_markdown()
    for entry in (ground, cron, built, revised, new, proposal, accepted, tombstone, one, two):
        markdown = markdown.replace(f", `{entry.id}`", "")
    assert markdown.split("\n\n")[1:] == [
        "### Added",
        "- New (risk)\n- Idea (decision)\n- One (decision)\n- Two (decision)",
        "### Proposed",
        "- Push (proposal, by an assistant)\n  - would replace: Poll (decision)",
        "### Revised",
        "- Poll (decision)\n  - changed: title, paths",
        "### Superseded",
        "- Cron (decision)\n  - by: One (decision)\n  - by: Two (decision)",
        "### Reversed",
        "- Ground (decision)\n  - by: Wrong (tombstone)",
        "### Forks",
        "- Cron (decision)\n  - now: One (decision)\n  - now: Two (decision)",
        "### In doubt",
        "- Built (decision)\n  - no longer holds: Ground (decision)\n",
    ]
    found = changes.to_json()
    assert [len(found[key]) for key in ("added", "superseded", "forks", "in_doubt")] == [9, 5, 1, 1]


def test_a_journal_that_git_ignores_is_all_new(journal, project):
    (project / ".gitignore").write_text(".arx\n")
    entry = journal.add("decision", "Poll")
    commit(project)
    assert [one.id for one in journal.changes("HEAD").added] == [entry.id]


@pytest.mark.parametrize(
    ("paths", "grounds", "fields", "said"),
    [
        ("[a/, b/]", "{first}", (), "confirmed"),
        ("[b/, a/]", "{first}", (), "confirmed"),
        ("[a/, b/]", "{latest}", (), "confirmed"),
        ("[b/]", "[]", ("rests_on", "paths"), "changed grounds, paths"),
    ],
)
def test_a_revision_changed_the_same_wherever_it_is_shown(journal, project, paths, grounds, fields, said):
    ground = journal.add("assumption", "Few orders")
    old = journal.add("decision", "Poll", paths=["a/", "b/"], rests_on=ground.id)
    grounds = grounds.format(first=ground.id, latest=journal.revise(ground.id, "Few orders a day").id)
    commit(project)
    new = "decision-2026-07-01-aaaaaa"
    write_entry(project, new, "", title="Poll", date="2026-07-01", revises=old.id, paths=paths, rests_on=grounds)
    [revised] = journal.changes("HEAD").revised
    assert (revised.fields, what_changed(journal.get(old.id), journal.get(new))) == (fields, said)
