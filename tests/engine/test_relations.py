"""Revisions, proposals, grounds and rules."""

import json
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arx_engine import (
    CARRIED,
    LINKS,
    ArxError,
    InvalidInputError,
    Journal,
    ProtectedError,
    StaleEntryError,
    UnknownEntryError,
)
from arx_engine.rules import rules
from tests.support import answers, fresh_answers, stored_bytes, write_archive, write_entry

A, B, C = (f"decision-2026-01-0{day}-{letter * 6}" for day, letter in enumerate("abc", 1))


def ids(entries):
    return [entry.id for entry in entries]


@contextmanager
def refused(journal, match, error=InvalidInputError):
    before = stored_bytes(journal.root)
    with pytest.raises(error, match=match):
        yield
    assert stored_bytes(journal.root) == before


# Fields

texts = st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"]), min_size=1, max_size=12)
awkward = st.sampled_from(["# noqa", "x  # type: ignore", "a, b", "[x]", "null", "- y", "'", "{{ z }}", "3.10", "a: b"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=st.lists((texts | awkward).map(str.strip).filter(bool), min_size=1, max_size=3, unique=True))
def test_every_declared_field_survives_file_archive_and_json(journal, words):
    links = {link.key: [journal.add("decision", link.key).id] for link in LINKS if not link.ends}
    lists = {field.key: links.get(field.key, words) for field in CARRIED if field.given}
    lists["paths"] = ["src/", "!*.{py,pyi}"]
    lists["rules"] = [f"must-have {word}" for word in words]
    first = journal.add("proposal", "First", **lists)
    second = journal.revise(first.id, "Second")
    stone = journal.reverse(second.id)
    expected = lists | {"supersedes": [first.id], "revises": [first.id], "reversed_by": [stone.id]}
    for archived in (False, True):
        entry = journal.get(second.id)
        shown = json.loads(json.dumps(entry.to_json()))
        assert {key: list(getattr(entry, key)) for key in expected} == expected
        assert {key: (shown | shown["links"])[key] for key in expected} == expected
        assert {fact.key for fact in entry.facts()} >= expected.keys()
        assert (entry.archived, entry.extra) == (archived, {})
        journal.compact(0)
    assert b'"raw"' not in (journal.root / ".arx/archive.jsonl").read_bytes()


def test_keys_that_the_first_release_kept_only_in_raw_are_read(journal, project):
    write_entry(project, A)
    write_entry(project, B)
    raw = f"---\nid: {C}\nrevises: {B}\nrests_on: {A}\nforbids: moment\nowner: ops\n---\n"
    write_archive(project, [{"id": C, "title": "c", "raw": raw}])
    entry = journal.get(C)
    assert (entry.supersedes, entry.rests_on, entry.forbids, entry.extra) == ((B,), (A,), ("moment",), {"owner": "ops"})


@pytest.mark.parametrize("key", ["rests_on", "Rests On", "rests-on"])
def test_a_ground_may_be_typed_as_people_would(journal, project, key):
    write_entry(project, A)
    write_entry(project, B, **{key: f"[[{A}]]", "forbids": "import moment, now"})
    assert (journal.get(B).rests_on, journal.get(B).forbids) == ((A,), ("import moment, now",))


def test_a_ground_that_is_absent_is_a_problem_and_no_doubt(journal, project):
    write_entry(project, B, rests_on=A)
    assert (journal.get(B).in_doubt, [problem.kind for problem in journal.problems()]) == (False, ["dangling-link"])
    assert journal.revise(B, drop=A).rests_on == ()


# Revisions


def test_a_revision_carries_over_all_else_and_keeps_the_date_of_decision(journal, project):
    write_entry(project, A)
    keys = {
        "scope": "db",
        "paths": "db/",
        "forbids": "mysql",
        "rests_on": A,
        "source": "adr/2.md",
        "status": "accepted",
    }
    write_entry(project, B, "Reasons", title="Use Postgers", owner="[ops, dba]", **keys)
    old, new = journal.get(B), journal.revise(B, "Use Postgres", paths="sql/", actor="system")
    assert new == journal.get(new.id)
    same = ("type", "scope", "body", "forbids", "rests_on", "extra", "decided")
    assert [getattr(new, name) for name in same] == [getattr(old, name) for name in same]
    assert (new.paths, new.revises, new.supersedes, new.by_assistant) == (("db/", "sql/"), (B,), (B,), False)
    assert ids(journal.history(B)) == [B, new.id]
    assert ids(journal.search("")) == [new.id, A]
    assert ids(journal.search("state:superseded")) == [B]
    assert journal.get("ADR-2").id == new.id


def test_dropping_takes_a_path_a_rule_or_any_version_of_a_link(journal):
    ground = journal.add("assumption", "Ground")
    entry = journal.add("decision", "x", paths=["a/", "b"], forbids=["one", "two"], rests_on=ground.id)
    later = journal.revise(ground.id, "Ground, reworded")
    with refused(journal, "cannot drop 'three'.*a/, b, one, two"):
        journal.revise(entry.id, drop="three")
    revised = journal.revise(entry.id, drop=["./a", "two", later.id[-6:]])
    assert (revised.paths, revised.forbids, revised.rests_on) == (("b",), ("one",), ())


def test_a_revision_that_changes_nothing_is_refused_unless_it_adopts(journal):
    entry = journal.add("decision", "x", paths="a", actor="system")
    with refused(journal, "nothing would change"):
        journal.revise(entry.id, "x", paths="./a", actor="system")
    adopted = journal.revise(entry.id)
    assert (entry.by_assistant, adopted.by_assistant, adopted.protected) == (True, False, True)
    with refused(journal, "nothing would change"):
        journal.revise(adopted.id)


def test_an_older_still_holds_reads_as_a_revision_until_it_is_edited(journal, project):
    write_entry(project, "g", type="assumption", date="2025-01-01")
    write_entry(project, A, "Why", title="Same", source="adr/1.md", forbids="x", rests_on="g")
    write_entry(project, B, "Why", title="Same", supersedes=A)
    write_entry(project, C, "Why", title="Same", supersedes=B)
    last = journal.get(C)
    assert (last.revises, last.source, last.forbids, last.rests_on) == ((B,), "adr/1.md", ("x",), ("g",))
    assert (last.decided, journal.get("g").supports) == (journal.get(A).date, (C,))
    write_entry(project, A, "Another reason", title="Same", source="adr/1.md", forbids="x")
    assert (journal.get(B).revises, journal.get(C).source, journal.get(C).forbids) == ((), None, ())
    assert answers(journal) == fresh_answers(project)


def test_an_older_import_of_a_changed_record_reads_as_a_revision_but_a_tombstone_never(journal, project):
    write_entry(project, A, "One", title="Same", source="adr/1.md")
    write_entry(project, B, "Two", title="Same", source="adr/1.md", supersedes=A)
    write_entry(project, C, "Two", title="Same", source="adr/1.md", supersedes=B, type="tombstone")
    assert (journal.get(B).revises, journal.get(C).revises) == ((A,), ())


def test_revisions_in_a_circle_do_not_vanish(journal, project):
    write_entry(project, A, revises=B)
    write_entry(project, B, revises=A)
    assert (set(ids(journal.search(""))), journal.problems()[0].kind) == ({A, B}, "cycle")


def test_twins_from_two_branches_are_one_entry(journal, project):
    write_entry(project, A)
    for id in (B, C):
        write_entry(project, id, title="Mended", revises=A)
    assert (journal.forks(), ids(journal.search("")), journal.resume().count("Mended")) == ([], [C], 1)
    assert set(journal.supersede(C, "New").supersedes) == {B, C}


def test_a_link_follows_to_both_sides_of_a_fork_and_the_chosen_side_keeps_the_paths_of_both(journal, project):
    write_entry(project, A)
    write_entry(project, B, revises=A, paths="b/")
    write_entry(project, C, revises=A, paths="c/")
    above = journal.add("decision", "Above", rests_on=A)
    assert above.rests_on == (B, C)
    assert ids(journal.list(is_="fork")) == [C, B, A]
    kept = journal.supersede([B, C])
    assert (kept.paths, kept.effects.put_in_doubt, journal.get(above.id).rests_on) == (("b/", "c/"), (), (kept.id,))


def test_a_tombstone_beside_a_successor_is_still_a_fork_once_it_is_revised(journal):
    old = journal.add("decision", "Old")
    stone = journal.reverse(old.id, actor="system")
    journal.supersede(old.id, "New", allow_stale=True)
    assert journal.revise(stone.id).type == "tombstone"
    assert len(journal.forks()) == 1


def test_choosing_the_tombstones_side_of_a_fork_reinstates_nothing(journal):
    old = journal.add("decision", "Old")
    live, tombstone = journal.revise(old.id, "Reworded"), journal.reverse(old.id, "Failed", allow_stale=True)
    chosen = journal.supersede([tombstone.id, live.id])
    assert (chosen.type, chosen.title, chosen.revises) == ("tombstone", "Failed", (tombstone.id,))
    assert ids(journal.list(state="active")) == [chosen.id] and not journal.forks()


def test_a_new_decision_says_what_it_left_behind(journal):
    old = journal.add("decision", "Old", body="Why", forbids="moment")
    ended, left = journal.supersede(old.id, "New").effects.notes
    assert "moment" in ended and all(word in left for word in ("reasons", "rules", old.id, "revise"))


@pytest.mark.parametrize(
    "end",
    [
        lambda journal, id: journal.add("decision", "New", supersedes=id),
        lambda journal, id: journal.resolve(id),
        lambda journal, id: journal.supersede(journal.reverse(id).id, "Again"),
    ],
)
def test_no_rule_is_left_behind_in_silence(journal, end):
    old = journal.add("risk", "Old", forbids="moment")
    (note,) = end(journal, old.id).effects.notes
    assert f"rules (moment) of {old.id}" in note


def test_an_entry_that_a_tombstone_repeats_has_fallen(journal):
    ground = journal.add("assumption", "Few orders")
    built = journal.add("decision", "One server", rests_on=ground.id)
    tombstone = journal.supersede(ground.id, type="tombstone")
    assert not tombstone.revises
    assert [(entry.id, entry.in_doubt) for entry in tombstone.effects.put_in_doubt] == [(built.id, True)]


def test_reinstating_carries_over_as_much_as_a_revision(journal):
    old = journal.add("decision", "Old", body="Why", forbids="moment", rests_on=journal.add("assumption", "g").id)
    again = journal.supersede(journal.reverse(old.id).id)
    assert (again.body, again.forbids, again.rests_on, again.revises) == ("Why", ("moment",), old.rests_on, ())


# Proposals


def test_a_proposal_changes_nothing_until_it_is_accepted(journal):
    old = journal.add("decision", "Use cron", scope="ops", paths="jobs/", forbids="celery")
    proposal = journal.add("proposal", "Use a queue", body="Why", challenges=old.id, forbids="cron", actor="system")
    old = journal.revise(old.id, "Use cron jobs")
    assert (old.challenged_by, proposal.in_force, "decided" in proposal.to_json()) == ((proposal.id,), False, False)
    assert [list(rule.kinds) for rule in journal._workspace.read(rules)] == [["celery"]]
    holding, _, proposed = journal.resume().partition("### Open proposals")
    assert ("Use a queue" in holding, "Use a queue" in proposed) == (False, True)
    decision = journal.accept(proposal.id)
    assert (decision.type, decision.scope, decision.paths, decision.body) == ("decision", "ops", ("jobs/",), "Why")
    assert (decision.supersedes, decision.challenges, decision.decided) == ((proposal.id, old.id), (), decision.date)
    assert "celery" in decision.effects.notes[0]
    with refused(journal, "no open proposal"):
        journal.accept(proposal.id, allow_stale=True)


def test_accepting_after_the_challenged_entry_was_replaced_is_stale(journal):
    old = journal.add("decision", "Old")
    proposal = journal.add("proposal", "Mine", challenges=old.id)
    journal.supersede(old.id, "Theirs")
    with refused(journal, "Theirs", StaleEntryError):
        journal.accept(proposal.id)


def test_a_rejected_proposal_keeps_its_reason_and_a_superseded_one_stays_a_proposal(journal):
    proposal = journal.supersede(journal.add("proposal", "First").id, "Second")
    assert proposal.type == "proposal"
    journal.reject(proposal.id, "Too dear")
    assert "Too dear" in journal.resume().partition("### Tried and undone")[2]


BAD = {
    "no entry has the id": lambda journal, old, proposal: journal.add("risk", "x", rests_on="gone"),
    "this entry itself": lambda journal, old, proposal: journal.revise(old, rests_on=old),
    "that this one ends": lambda journal, old, proposal: journal.supersede(old, "x", amends=old),
    "only a proposal, a suggestion or an assistant's entry": lambda journal, old, proposal: journal.accept(old),
    "only a proposal can be rejected": lambda journal, old, proposal: journal.reject(old),
    "only a proposal challenges": lambda journal, old, proposal: journal.add("risk", "x", challenges=old),
    "end only another proposal": lambda journal, old, proposal: journal.add("proposal", "x", supersedes=old),
    "only another proposal": lambda journal, old, proposal: journal.add("proposal", "x", reverses=old),
    "a person accepts it": lambda journal, old, proposal: journal.revise(proposal, type="decision"),
    "person accepts": lambda journal, old, proposal: journal.supersede(proposal, type="decision"),
    "propose a new entry": lambda journal, old, proposal: journal.revise(old, type="proposal"),
    "reverse it": lambda journal, old, proposal: journal.revise(old, type="tombstone"),
    "accepted as a tombstone": lambda journal, old, proposal: journal.accept(proposal, type="tombstone"),
    "a rule is text on one line": lambda journal, old, proposal: journal.add("risk", "x", forbids="a\nb"),
    "a rule is text": lambda journal, old, proposal: journal.revise(old, forbids=" "),
    "nothing to restore": lambda journal, old, proposal: journal.reverse(old, restore=True),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_names_its_cause_and_writes_nothing(journal, message):
    old, proposal = journal.add("decision", "Old"), journal.add("proposal", "Proposed")
    with refused(journal, message, ArxError):
        BAD[message](journal, old.id, proposal.id)


OVERTURNING = {
    "supersede": lambda journal, id: journal.supersede(id, "New"),
    "reverse": lambda journal, id: journal.reverse(id),
    "revise": lambda journal, id: journal.revise(id, "Reworded"),
    "resolve": lambda journal, id: journal.resolve(id),
    "add": lambda journal, id: journal.add("risk", "x", reverses=id),
    "override": lambda journal, id: journal.add("override", "Not here", amends=id),
    "retype": lambda journal, id: journal.revise(journal.get("own").id, type="override"),
}


@pytest.mark.parametrize("way", OVERTURNING)
def test_an_assistant_that_may_only_propose_cannot_overturn_a_persons_decision(project, way):
    write_entry(project, A)
    write_entry(project, "own", type="risk", date="2026-02-01", actor="system", amends=A)
    limited = Journal.open(project, actor="system", propose_only=True)
    limited.init()
    with refused(limited, f"challenges: {A}", ProtectedError):
        OVERTURNING[way](limited, A)
    notes = OVERTURNING[way](Journal.open(project, actor="system"), A).effects.notes
    assert f"Tell the user that you have changed what a person decided: {A}." in notes


def test_an_assistant_that_may_only_propose_keeps_its_own_entries_but_accepts_nothing(project):
    limited = Journal.open(project, actor="system", propose_only=True)
    assert limited.supersede(limited.add("decision", "Mine").id, "Mine again").active
    proposal = limited.add("proposal", "Perhaps")
    with refused(limited, "only a person can accept", ProtectedError):
        limited.supersede(proposal.id, "Surely", type="decision")


# Grounds


@pytest.fixture
def tower(journal):
    ground = journal.add("assumption", "Traffic is low")
    middle = journal.add("decision", "One server", rests_on=ground.id)
    return ground, middle, journal.add("decision", "Sessions in memory", rests_on=middle.id)


def test_a_fallen_ground_puts_what_rests_on_it_in_doubt_one_step_at_a_time(journal, tower):
    ground, middle, top = tower
    ground = journal.revise(ground.id, "Traffic stays low")
    assert (ground.effects.put_in_doubt, ids(journal.preview(ground.id).put_in_doubt)) == ((), [middle.id])
    assert ids(journal.reverse(ground.id).effects.put_in_doubt) == [middle.id]
    assert ids(journal.search("is:doubt")) == ids(journal.review().doubts) == [middle.id]
    assert not journal.list(is_="doubt", as_of=ground.date)
    assert f"`{middle.id}` (in doubt: depends on `{ground.id}`" in journal.resume()
    tree = journal.grounds(top.id).rests_on
    assert [(one.entry.id, one.depth, one.fallen) for one in tree] == [(middle.id, 0, False), (ground.id, 1, True)]
    assert [one.entry.id for one in journal.grounds(ground.id).supports] == [middle.id, top.id]
    middle = journal.revise(middle.id, "One big server")
    assert middle.in_doubt
    assert ids(journal.supersede(middle.id, "Two servers").effects.put_in_doubt) == [top.id]


@pytest.mark.parametrize("confirm", [Journal.confirm, Journal.supersede])
@pytest.mark.parametrize("replaced", [True, False])
def test_confirming_points_a_fallen_ground_at_what_holds_or_drops_it(journal, tower, confirm, replaced):
    ground, middle, _ = tower
    instead = journal.supersede(ground.id, "Traffic is modest") if replaced else journal.reverse(ground.id)
    confirmed = confirm(journal, middle.id)
    assert (confirmed.rests_on, confirmed.in_doubt) == ((instead.id,) if replaced else (), False)


def test_a_new_link_to_what_has_fallen_is_stale_but_one_to_an_earlier_revision_is_not(journal, tower):
    ground, middle, _ = tower
    later = journal.revise(middle.id, "Reworded")
    assert journal.add("risk", "x", rests_on=middle.id).rests_on == (later.id,)
    journal.reverse(ground.id)
    with refused(journal, "already reversed", StaleEntryError):
        journal.add("risk", "y", rests_on=ground.id)


def test_grounds_in_a_circle_end(journal, tower):
    ground, _, top = tower
    ground = journal.revise(ground.id, rests_on=top.id)
    assert [len(tree) for tree in journal.grounds(ground.id)] == [2, 2]


def test_an_override_lifts_a_rule_within_its_own_paths_while_it_holds(journal):
    entry = journal.add("decision", "No moment", paths="web/", forbids="moment")
    journal.add("proposal", "Perhaps not", amends=entry.id)
    assert not journal.get(entry.id).amended
    override = journal.add("override", "But in the old charts", paths="web/charts/", amends=entry.id)

    def applies():
        return [bool(journal.check_edit(path, "", "moment")) for path in ("web/a.js", "web/charts/b.js", "api/c.js")]

    assert (applies(), journal.get(entry.id).lifted_by) == ([True, False, False], (override.id,))
    assert ids(journal.search("is:amended is:holding")) == [entry.id]
    journal.reverse(override.id)
    assert applies() == [True, True, False]


def test_a_mention_is_an_id_in_a_body_or_a_link_to_a_source(journal, project):
    write_entry(project, A, source="docs/adr/0001-a.md")
    write_entry(project, B, "See [the first](./0001-a.md).", source="docs/adr/0002-b.md")
    write_entry(project, C, f"Unlike {A}.")
    later = journal.revise(A, "Reworded")
    assert (later.mentioned_by, journal.get(B).mentions) == ((B, C), (later.id,))
    assert not journal.reverse(later.id).effects.put_in_doubt


@pytest.mark.parametrize("link", ["docs/adr/0001-a.md", "/docs/adr/0001-a.md", "../../docs/adr/0001-a.md#why"])
def test_a_link_in_an_entry_starts_from_the_project_or_from_its_own_file(journal, project, link):
    write_entry(project, A, source="docs/adr/0001-a.md")
    assert journal.add("risk", "x", body=f"See [this]({link}).").id in journal.get(A).mentioned_by


def test_a_records_number_works_as_an_id_unless_two_records_have_it(journal, project):
    write_entry(project, A, source="api/0024-a.md")
    assert {journal.get(text).id for text in ("ADR 24", "adr-24", "ADR024")} == {A}
    write_entry(project, B, source="web/0024-b.md")
    with pytest.raises(UnknownEntryError, match="ambiguous"):
        journal.get("ADR 24")


# Rolling back


@pytest.mark.parametrize("at_once", [True, False])
def test_rolling_back_restores_the_predecessor_and_all_that_rested_on_it(journal, tower, at_once):
    ground, middle, _ = tower
    newer = journal.revise(journal.supersede(ground.id, "Traffic is high").id, "Traffic is huge")
    assert ids(journal.preview(newer.id).restorable) == [ground.id]
    effects = journal.reverse(newer.id, restore=at_once).effects
    if at_once:
        (back,) = effects.restored
    else:
        assert f"confirm {ground.id}" in effects.notes[0]
        back = journal.confirm(ground.id)
    assert (back.title, back.active, back.decided) == (ground.title, True, ground.date)
    assert (journal.get(middle.id).in_doubt, journal.forks()) == (False, [])


# Handing over


def test_a_checkpoint_keeps_its_note_and_names_the_task_that_it_replaced(journal):
    journal.set_checkpoint("one", note="Half done\n## Not a heading")
    assert journal.set_checkpoint("one", "paused").replaced is None
    assert "> Note: “Half done ## Not a heading”" in journal.resume()
    other = journal.set_checkpoint("two")
    assert (other.replaced, other.note, journal.checkpoint().replaced) == ("one", None, None)


@pytest.mark.parametrize("budget", [600, 2000, 9000])
def test_the_resume_text_keeps_its_budget_with_every_mark(journal, tower, budget):
    journal.set_checkpoint("task", note='é"' * 1000)
    for number in range(30):
        journal.add("proposal", f"Idea {number}", challenges=tower[1].id, rests_on=tower[0].id, actor="system")
    journal.reverse(tower[0].id)
    assert len(json.dumps({"markdown": journal.resume(budget=budget)}, ensure_ascii=False)) <= budget
