"""No write loses a rule or a state in silence."""

import pytest

from arx_engine import Journal, ProtectedError
from tests.importing.records import nygard, write_records
from tests.support import arx, commit, git, stored_bytes


@pytest.fixture
def rule(journal):
    return journal.add("decision", "Use Temporal", paths=["src/", "web/"], forbids=["moment", "luxon"])


def ended(rules):
    return [(one.texts, one.in_part) for one in rules]


BOTH = ("moment", "luxon")
WRITES = {
    "reverse": (lambda j, id, **how: j.reverse(id, **how), [(BOTH, False)]),
    "resolve": (lambda j, id, **how: j.resolve(id, **how), [(BOTH, False)]),
    "add": (lambda j, id, **how: j.add("decision", "New", reverses=id, **how), [(BOTH, False)]),
    "keep one": (lambda j, id, **how: j.supersede(id, "New", forbids="MOMENT", **how), [(("luxon",), False)]),
    "drop a rule": (lambda j, id, **how: j.revise(id, drop="moment", **how), [(("moment",), False)]),
    "drop a path": (lambda j, id, **how: j.revise(id, drop="web/", **how), [(BOTH, True)]),
    "other paths": (lambda j, id, **how: j.supersede(id, paths="lib/", **how), [(BOTH, False)]),
    "override": (lambda j, id, **how: j.add("override", "Old", amends=id, paths="src/old/", **how), [(BOTH, True)]),
    "override all": (lambda j, id, **how: j.add("override", "Any", amends=id, **how), [(BOTH, False)]),
    "override elsewhere": (lambda j, id, **how: j.add("override", "Docs", amends=id, paths="docs/", **how), []),
    "confirm": (lambda j, id, **how: j.confirm(id, **how), []),
    "widen": (lambda j, id, **how: j.revise(id, drop=["src/", "web/"], **how), []),
}


@pytest.mark.parametrize(("write", "expected"), WRITES.values(), ids=WRITES)
def test_a_rehearsal_the_write_and_changes_name_the_same_rules(journal, project, rule, write, expected):
    git(project, "init", "-q")
    commit(project)
    before = stored_bytes(project)
    assert ended(write(journal, rule.id, dry_run=True).effects.ended_rules) == expected
    assert stored_bytes(project) == before
    assert ended(write(journal, rule.id).effects.ended_rules) == expected
    changes = journal.changes("HEAD")
    assert (ended(changes.ended_rules), "### Rules that end" in changes.to_markdown()) == (expected, bool(expected))


def test_accepting_names_a_rule_that_the_proposal_only_narrows(journal, project, rule):
    proposal = journal.add("proposal", "Only the web", challenges=rule.id, paths="web/", forbids=BOTH)
    assert not proposal.effects.ended_rules
    assert "(moment, luxon)" in (said := arx(project, "accept", proposal.id).stderr) and "some of their files" in said


def test_an_override_follows_a_revision_and_can_itself_be_widened(journal, rule):
    override = journal.add("override", "Old code", amends=rule.id, paths="src/old/")
    assert not journal.revise(rule.id, "Dates use Temporal").effects.ended_rules
    assert not journal.confirm(override.id).effects.ended_rules
    latest = journal.list(type="override", state="active")[0]
    assert ended(journal.revise(latest.id, paths="web/").effects.ended_rules) == [(BOTH, True)]


def test_an_import_names_the_rules_that_it_ends(journal, project):
    directory = write_records(project, {"1-dates.md": nygard("Dates"), "2-http.md": nygard("HTTP")})
    journal.import_adrs(directory)
    journal.revise("adr-1", forbids="moment")
    journal.revise("adr-2", forbids="axios")
    write_records(project, {"1-dates.md": nygard("Dates", "Deprecated"), "2-http.md": nygard("Requests")})
    assert ended(journal.import_adrs(dry_run=True).ended_rules) == [(("moment",), False)]
    assert "rules (moment)" in arx(project, "import").stderr


@pytest.mark.parametrize(
    "close",
    [
        lambda journal, ids: journal.supersede(ids),
        lambda journal, ids: journal.supersede(ids, "Merged"),
        lambda journal, ids: journal.close_fork(ids, keep=ids[0]),
    ],
)
def test_closing_a_fork_of_two_revisions_keeps_what_each_added(journal, close):
    first, ground = journal.add("decision", "Dats", paths="src/"), journal.add("assumption", "One zone")
    mended = journal.revise(first.id, "Dates", forbids="luxon")
    other = journal.revise(first.id, paths="web/", forbids="moment", rests_on=ground.id, allow_stale=True)
    kept = close(journal, [mended.id, other.id])
    assert (kept.paths, kept.forbids, kept.rests_on) == (("src/", "web/"), ("luxon", "moment"), (ground.id,))
    assert not kept.effects.ended_rules and not journal.forks()


def test_closing_a_fork_keeps_a_rule_that_one_side_widened_to_every_file(journal, rule):
    mended, widened = journal.revise(rule.id, "Dates"), journal.revise(rule.id, drop=rule.paths, allow_stale=True)
    kept = journal.supersede([mended.id, widened.id])
    assert (kept.paths, kept.effects.ended_rules) == ((), ())


def on_two_branches(project, first, second):
    git(project, "init", "-q")
    commit(project)
    git(project, "branch", "other")
    results = []
    for branch, steps in (("other", first), ("main", second)):
        git(project, "checkout", "-q", branch)
        results.append(steps())
        commit(project)
    git(project, "merge", "-q", "--no-edit", "other")
    return results


@pytest.mark.parametrize("by_command", [False, True])
def test_choosing_a_rejection_over_an_acceptance_brings_back_what_was_challenged(journal, project, rule, by_command):
    proposal = journal.add("proposal", "Use moment", challenges=rule.id)
    yes, no = on_two_branches(project, lambda: journal.accept(proposal.id), lambda: journal.reject(proposal.id))
    chosen = journal.supersede([no.id, yes.id]) if by_command else journal.close_fork([yes.id, no.id], keep=no.id)
    assert [one.title for one in chosen.effects.restored] == [one.title for one in journal.list(is_="holding")]
    assert journal.check_edit("src/a.js", "", "moment") and not journal.forks()


def test_choosing_a_reversal_over_a_revision_restores_nothing(journal):
    new = journal.supersede(journal.add("decision", "Old").id, "New")
    sides = [journal.reverse(new.id).id, journal.revise(new.id, "Newer", allow_stale=True).id]
    journal.supersede(sides)
    assert not journal.list(is_="holding")


def accept_and_confirm(journal, old, proposal, resting):
    journal.accept(proposal)
    journal.confirm(resting)


def replace_twice_and_confirm(journal, old, proposal, resting):
    journal.supersede(journal.supersede(old, "Queue").id, "Stream")
    journal.confirm(journal.confirm(resting).id)


def roll_back_and_confirm(journal, old, proposal, resting):
    new = journal.accept(proposal)
    confirmed = journal.confirm(resting)
    journal.reverse(new.id, "Too slow", restore=True)
    journal.confirm(confirmed.id)


def reverse_and_reinstate(journal, old, proposal, resting):
    journal.supersede(journal.reverse(old).id)
    journal.confirm(resting)


@pytest.mark.parametrize(
    "steps", [accept_and_confirm, replace_twice_and_confirm, roll_back_and_confirm, reverse_and_reinstate]
)
def test_the_same_steps_on_two_branches_make_no_fork(journal, project, steps):
    old = journal.add("decision", "Poll").id
    ids = old, journal.add("proposal", "Queue", challenges=old).id, journal.add("decision", "Workers", rests_on=old).id
    on_two_branches(project, lambda: steps(journal, *ids), lambda: steps(journal, *ids))
    ground, resting = sorted(journal.list(is_="holding"), key=lambda entry: entry.title)
    assert (journal.forks(), journal.get(resting.id).rests_on, resting.in_doubt) == ([], (ground.id,), False)
    journal.reverse(ground.id)
    assert [entry.title for entry in journal.list(is_="holding")] == ["Workers"]


def test_confirming_finds_a_ground_that_was_restored_twice_over(journal):
    first = journal.add("decision", "Poll")
    third = journal.supersede(journal.supersede(first.id, "Queue").id, "Stream")
    resting = journal.add("decision", "Workers", rests_on=third.id)
    (second,) = journal.reverse(third.id, restore=True).effects.restored
    (restored,) = journal.reverse(second.id, restore=True).effects.restored
    assert journal.confirm(resting.id).rests_on == (restored.id,)


def test_confirming_does_not_take_the_other_side_of_a_split(journal):
    old = journal.add("decision", "One store")
    orders, _ = journal.supersede(old.id, "Orders in SQL"), journal.supersede(old.id, "Logs in files", split=True)
    resting = journal.add("decision", "Use joins", rests_on=orders.id)
    journal.reverse(orders.id)
    assert journal.confirm(resting.id).rests_on == ()


@pytest.fixture
def assistant(project):
    with Journal.open(project, actor="system", propose_only=True) as opened:
        yield opened


def test_a_persons_reversal_or_rejection_is_protected(journal, project, assistant):
    git(project, "init", "-q")
    undone = assistant.add("assumption", "Carts fit in memory")
    reversal, rejection = journal.reverse(undone.id), journal.reject(assistant.add("proposal", "No backups").id)
    commit(project)
    for write in (
        lambda by: by.supersede(undone.id, "Again", split=True),
        lambda by: by.revise(rejection.id, "Not just now"),
        lambda by: by.supersede(reversal.id),
    ):
        with pytest.raises(ProtectedError):
            write(assistant)
        entry = write(Journal.open(project, actor="system"))
        assert any("Tell the user" in note for note in entry.effects.notes)
        assert entry.id in [one.id for one in journal.check().findings if one.kind == "overturned-by-assistant"]


def test_under_propose_only_a_rule_goes_only_on_a_proposal(journal, assistant):
    own, earlier = assistant.add("decision", "Own"), journal.add("risk", "R", forbids="a", paths="src/", actor="system")
    for write in (
        lambda: assistant.add("decision", "No moment", forbids="moment"),
        lambda: assistant.revise(own.id, forbids="moment"),
        lambda: assistant.supersede(own.id, "New", forbids="moment"),
        lambda: assistant.revise(earlier.id, drop="src/"),
    ):
        with pytest.raises(ProtectedError, match="only a proposal"):
            write()
    assert assistant.add("proposal", "No moment", forbids="moment").forbids == ("moment",)
    assert assistant.revise(earlier.id, "Reworded").forbids == ("a",)
