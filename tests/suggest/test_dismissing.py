"""Answering an assistant's entry."""

import pytest

from arx_engine import InvalidInputError, ProtectedError
from tests.browser.driving import browsing, in_event_loop
from tests.check.repositories import write
from tests.support import arx, commit, git, write_entry


@pytest.fixture
def old(journal):
    write(journal.root, {"jobs/a.py": ""})
    return journal.add("decision", "Queue in Postgres", paths="jobs/", forbids="kafka")


JUNK = {
    "supersedes": lambda journal, id: journal.supersede(id, "Queue in zookeeper", actor="system"),
    "reverses": lambda journal, id: journal.reverse(id, "No zookeeper", actor="system"),
    "revises": lambda journal, id: journal.revise(id, "Queue by zookeeper", drop="kafka", actor="system"),
    "overrides": lambda journal, id: journal.add("override", "Allow zookeeper", amends=id, actor="system"),
    "challenges": lambda journal, id: journal.add("proposal", "Try zookeeper", challenges=id, actor="system"),
    "and revises itself": lambda journal, id: journal.revise(
        journal.supersede(id, "Queue in zookeeper", actor="system").id, body="More", actor="system"
    ),
}


@pytest.mark.parametrize("deed", JUNK)
@pytest.mark.parametrize("archived", [False, True])
def test_dismissed_junk_leaves_no_trace_and_what_it_ended_holds(journal, old, deed, archived):
    resting = journal.add("decision", "Poll each second", rests_on=old.id)
    before = journal.resume(timestamp=False), journal.export(), journal.overview().standings
    junk = JUNK[deed](journal, old.id)
    tombstone = journal.dismiss(junk.id)
    if archived:
        journal.compact(0)
    assert [entry.id for entry in tombstone.effects.restored] == [old.id] * (deed not in ("overrides", "challenges"))
    assert (journal.resume(timestamp=False), journal.export(), journal.overview().standings) == before
    assert [entry.id for entry in journal.list()] == [resting.id, old.id]
    assert not (journal.search("zookeeper") or journal.tried("Queue in zookeeper") or journal.review().sections())
    assert journal.check_edit("jobs/a.py", "", "kafka") and not journal.why("jobs/a.py").notes
    assert "zookeeper" not in journal.reminder("jobs/a.py").text
    assert journal.doctor().problems == ()
    assert journal.get(junk.id).dismissed
    assert {junk.id, tombstone.id} <= {entry.id for entry in journal.search("is:dismissed zookeeper", exact=True)}


def test_dismissing_a_roll_back_takes_back_what_it_restored(journal, old):
    new = journal.supersede(old.id, "Queue in Redis")
    journal.dismiss(journal.reverse(new.id, "No", restore=True, actor="system").id)
    assert ([entry.id for entry in journal.list(state="active")], journal.forks()) == ([new.id], [])


def test_only_a_person_dismisses_and_never_a_persons_entry(journal, old):
    junk = journal.add("risk", "Rain", actor="system")
    for answer in (journal.dismiss, journal.accept):
        with pytest.raises(ProtectedError, match="only a person"):
            answer(junk.id, actor="system")
    for own in (old, journal.accept(junk.id)):
        with pytest.raises(InvalidInputError, match="is a person's"):
            journal.dismiss(own.id)
    write_entry(journal.root, "tombstone-2026-07-01-aaaaaa", reverses=old.id, dismissed="true")
    assert journal.get(old.id).undone


def test_a_dismissal_can_be_taken_back(journal, old):
    junk = JUNK["supersedes"](journal, old.id)
    tombstone = journal.dismiss(junk.id)
    with pytest.raises(InvalidInputError, match=f"supersede {tombstone.id}"):
        journal.accept(junk.id, allow_stale=True)
    journal.supersede(tombstone.id)
    assert [entry.title for entry in journal.search("is:holding")] == [junk.title]


def test_one_branch_dismisses_what_another_accepts(journal, project, old):
    git(project, "init", "-q")
    junk = JUNK["supersedes"](journal, old.id)
    commit(project)
    git(project, "branch", "other")
    for branch, answer in (("other", journal.accept), ("main", journal.dismiss)):
        git(project, "switch", "-q", branch)
        answer(junk.id)
        commit(project)
    git(project, "merge", "-q", "other", "-m", "Merge")
    assert [fork.entry.id for fork in journal.forks()] == [junk.id] and not journal.get(old.id).active


def test_a_dismissal_clears_the_checks_error(journal, project, old):
    git(project, "init", "-q")
    commit(project)
    junk = JUNK["supersedes"](journal, old.id)
    assert journal.check().failed()
    journal.dismiss(junk.id)
    assert journal.check().findings == () and "No changes" in journal.changes("HEAD").to_markdown()


def test_an_assistants_entry_waits_beside_its_subject_until_it_is_answered(journal, project, clock, old):
    entry = journal.add("assumption", "The queue in Postgres is fast", actor="system")
    clock.advance(days=400)
    assert journal.review().to_json()["by_assistants"] == [entry.brief() | {"similar": [old.brief()]}]
    assert f"    on the same subject: {old.id} - Queue in Postgres" in arx(project, "review").stdout
    done = arx(project, "accept", entry.id[-6:], "--reason", "Measured")
    assert done.stdout.endswith(f" (revises {entry.id})\n")
    adopted = journal.get(done.stdout.split()[2])
    assert (adopted.type, adopted.by_assistant, adopted.body) == ("assumption", False, "Accepted: Measured")
    assert journal.review().by_assistants == ()


@in_event_loop
async def test_the_browser_answers_with_one_key_each(journal, project, old):
    journal.add("risk", "Rain", actor="system")
    JUNK["supersedes"](journal, old.id)
    async with browsing(project) as user:
        await user.press("v")
        assert "D dismiss" in user.sees and f"Ends {old.title}" in user.sees
        await user.press("D", "A")
        assert "The inbox is empty" in user.sees
    assert [(entry.title, entry.actor) for entry in journal.list(state="active")] == [
        ("Rain", "human"),
        (old.title, "human"),
    ]
