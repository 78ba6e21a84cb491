"""A site or an export holds nothing of what was left out."""

import gc
import json
from datetime import UTC, datetime

import pytest

from arx_engine import InvalidInputError, Journal
from arx_engine.export.published import publish
from tests.check.repositories import commit_as, write
from tests.exporting.sites import PNG, drawings, faults, files, page_of, read, texts
from tests.support import SAMPLE, Clock, arx, copy_journal, git, write_entry

UNNAMED = "an entry that is not published"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def outputs(journal, site, **filters):
    journal.site(site, **filters)
    assert faults(site) == []
    pages = "".join(name + data.decode(errors="replace") for name, data in files(site).items())
    return {"site": pages} | {format: journal.export(format, **filters) for format in ("markdown", "mermaid", "json")}


def link_every_way(journal, clock):
    """Returns the private entries, which are all written in 2031."""

    def private(write, *arguments, **keys):
        now, clock.now = clock.now, datetime(2031, 3, 3, tzinfo=UTC)
        hidden.append(write(*arguments, body="CANARY", **keys))
        clock.now = now
        return hidden[-1].id

    def public(title, type="decision", **keys):
        return journal.add(type, title, scope="open", **keys).id

    def closed(type="decision", **keys):
        return private(journal.add, type, "CANARY", scope="closed", **keys)

    hidden = []
    public("Rests", rests_on=closed("assumption"))
    fallen = closed("assumption")
    public("Doubted", rests_on=fallen)
    private(journal.reverse, fallen, "CANARY")
    public("Replaces", supersedes=closed())
    public("Amends", amends=closed())
    public("Challenges", "proposal", challenges=closed())
    public("Undoes", "tombstone", reverses=closed())
    closed(supersedes=public("Replaced"))
    closed("tombstone", reverses=public("Undone"))
    closed("override", amends=public("Lifted", forbids="moment"), rests_on=public("Ground"))
    closed("proposal", challenges=public("Challenged"))
    forked = public("Forked")
    public("One side", supersedes=forked)
    closed(supersedes=forked, allow_stale=True)
    public("Last of three", supersedes=closed(supersedes=public("First of three")))
    hidden.append(journal.add("risk", "CANARY", scope="closed", body=f"See {public('Mentioned')}"))
    id = closed()
    public(f"After {id}", body=f"{id.upper()}, `{id}`, [CANARY]({id}.md), [[{id}|CANARY]], [CANARY][1]\n\n[1]: {id}.md")
    journal.revise(closed(), "Moved in", scope="open", body="")
    moved = private(journal.add, "decision", "CANARY", scope="open")
    private(journal.revise, moved, scope="closed")
    return hidden


def test_no_link_shows_what_a_scope_leaves_out(journal, clock, site):
    hidden = link_every_way(journal, clock)
    for format, text in outputs(journal, site, scope="open").items():
        assert "canary" not in text.lower() and "closed" not in text.replace("closed by", ""), format
        if format != "json":
            assert UNNAMED in text and not any(entry.id in text.lower() for entry in hidden), format
    by_title = {entry.title: entry for entry in journal.list(scope="open")}
    assert texts(page_of(site, by_title["Doubted"]), ".banner p")[1] == f"Depends on: {UNNAMED}"
    assert texts(page_of(site, by_title["Undone"]), ".banner p")[1] == f"Undone because: {UNNAMED}"
    assert texts(page_of(site, by_title["Mentioned"]), ".facts dd")[0] == UNNAMED
    assert texts(page_of(site, by_title["First of three"]), ".banner p")[1] == "What holds now: Last of three"
    moved_in = journal.add("decision", "Late", scope="closed")
    clock.advance(days=1)
    moved_in = journal.revise(moved_in.id, scope="open")
    journal.site(site, scope="open")
    assert texts(page_of(site, moved_in), ".lead") == ["Decided 15 Jun 2026 · Last revised 16 Jun 2026"]
    exported = {entry["title"]: entry for entry in json.loads(journal.export("json", scope="open"))["entries"]}
    (successor,) = journal.get(by_title["Replaced"].id).superseded_by
    assert (exported["Replaced"]["state"], exported["Replaced"]["current"]) == ("superseded", [{"id": successor}])


def test_no_pointer_of_a_published_entry_leads_to_one_that_is_left_out(journal, clock):
    hidden = link_every_way(journal, clock)
    published = publish(journal._workspace, {"scope": "open"}, every_version=True)

    def held_by(holder):
        """Ask Python what an object refers to, so that a new kind of pointer is covered too."""
        return [one for one in gc.get_referents(holder) if not isinstance(one, type)]

    pending, reached = [published.entries, published.shown, published.forks], {}
    while pending:
        one = pending.pop()
        if id(one) not in reached:
            reached[id(one)] = one
            pending += held_by(one)
    said = " ".join(one for one in reached.values() if isinstance(one, str)).lower()
    assert "last of three" in said and "canary" not in said
    assert not [entry.id for entry in hidden if entry.id in said]


def test_the_log_has_no_title_that_a_revision_replaced(journal):
    first = journal.add("decision", "CANARY")
    journal.revise(first.id, "Revised")
    other = journal.supersede(first.id, "Beside it", allow_stale=True)
    journal.revise(journal.reverse(other.id, "CANARY").id, "It failed")
    assert "CANARY" not in journal.export() + journal.export(type="decision")


def test_the_pages_are_the_same_whatever_became_of_a_private_entry(journal, site):
    private = journal.supersede(journal.add("decision", "Old", scope="open").id, "New", scope="closed")
    before = outputs(journal, site, scope="open")
    journal.reverse(journal.supersede(private.id, "Newer").id)
    after = outputs(journal, site, scope="open")
    assert [format for format in before if before[format] != after[format]] == ["json"]


@pytest.mark.parametrize("scope", ["storage", "ops", "payments"])
def test_a_scope_of_the_sample(project, site, scope):
    with Journal.open(copy_journal(SAMPLE, project), clock=Clock()) as journal:
        inside = {entry.id: entry.title for entry in journal.list(scope=scope)}
        others = [entry for entry in journal.list() if entry.id not in inside and entry.title not in inside.values()]
        for format, text in outputs(journal, site, scope=scope).items():
            assert [one.id for one in others if one.title in text or (format != "json" and one.id in text)] == []


def test_a_default_title_does_not_repeat_a_private_one(journal, site):
    journal.reverse(journal.add("decision", "Close the CANARY depot").id)
    journal.resolve(journal.add("blocker", "CANARY is down").id)
    found = outputs(journal, site, state="active")
    assert "CANARY" not in str(found) and f"Reversed: {UNNAMED}" in found["markdown"]


def test_a_hand_made_id_is_not_shown(journal, project, site):
    write_entry(project, "layoffs-2027", type="decision", date="2026-01-01", scope="closed")
    journal.add("decision", "Hiring", scope="open", body="Because of layoffs-2027. See backup-2024-05-01-120000.")
    assert f"Because of {UNNAMED}. See backup-2024-05-01-120000." in journal.export(scope="open")


@pytest.mark.parametrize(
    "link",
    [
        "[2. CANARY](../closed/0002-canary.md#why)",
        '<a href="../closed/0002-canary.md">CANARY</a>',
        "`CANARY <../closed/0002-canary.md>`_",
        "xref:../closed/0002-canary.md[CANARY]",
        "adr/closed/0002-canary.md",
        '[CANARY](<../closed/0002-canary.md> "CANARY (north)")',
        "[[0002-canary]]",
        "[CANARY][the\ndepot]\n\n[The depot]: ../closed/0002-canary.md",
        "[CANARY](https://example.com/us/it/blob/main/adr/closed/0002-canary.md)",
        "[CANARY]\n\n[canary]: ../closed/0002-canary.md",
    ],
)
def test_a_link_to_a_private_record_loses_its_label_and_address(journal, project, site, link):
    record = "# {}\n\nDate: 2024-01-01\n\nStatus: Accepted\n\n## Decision\n\nSee {}"
    write(project, {"adr/shop/0003-c.md": record.format("3. C", "it").replace("Accepted", f"Deprecated, see {link}")})
    write(project, {"adr/shop/0001-a.md": record.format("1. A", link)})
    write(project, {"adr/closed/0002-canary.md": record.format("2. CANARY", "nothing")})
    journal.import_adrs(project / "adr")
    found = outputs(journal, site, scope="shop")
    assert "canary" not in str(found).lower() and f"See {UNNAMED}" in found["site"]


@pytest.mark.parametrize(
    ("extension", "link"),
    [
        ("rst", "CANARY_\n\n.. _CANARY: ../closed/0002-canary.rst"),
        ("rst", "`The CANARY`_\n\n.. _the canary: ../closed/0002-canary.rst"),
        ("rst", "`The web`__ and `The CANARY`__\n\n__ https://example.org\n.. __: ../closed/0002-canary.rst"),
        ("md", "[CANARY][z]\n\n> [!NOTE]\n> [z]: ../closed/0002-canary.md"),
        ("md", "it.\n\n- As [CANARY][z] says.\n\n    [z]: ../closed/0002-canary.md"),
        ("rst", ":doc:`CANARY <../closed/0002-canary>`"),
        ("rst", ":doc:`../closed/0002-canary`"),
        ("md", "[CANARY](../closed/0002&#45;canary.md)"),
        ("md", "<A HREF = '../closed/0002-canary.md'>CANARY</A>"),
        ("md", "it[^1]\n\n[^1]: As in [CANARY](../closed/0002-canary.md)."),
        ("md", '\n\n```mermaid\nflowchart LR\n  a["adr/closed/0002-canary.md"]\n```'),
    ],
)
def test_no_way_of_linking_shows_a_private_record(journal, project, site, extension, link):
    git(project, "init", "-q")
    git(project, "remote", "add", "origin", "https://github.com/us/it")
    source = f"adr/shop/0001-a.{extension}"
    write_entry(project, "decision-2026-01-01-aaaaaa", f"See {link}", scope="shop", source=source)
    write_entry(project, "decision-2026-01-02-bbbbbb", scope="closed", source=f"adr/closed/0002-canary.{extension}")
    assert [name for name, text in outputs(journal, site, scope="shop").items() if "canary" in text.lower()] == []
    assert not any("canary" in drawing.lower() for drawing in drawings(site))
    assert UNNAMED in texts(page_of(site, "decision-2026-01-01-aaaaaa"), ".body")[0]


def test_the_search_data_has_no_title_that_was_revised_away(journal, site):
    journal.revise(journal.add("decision", "Fire CANARY").id, "Shrink the team")
    assert "CANARY" not in outputs(journal, site)["site"]


@pytest.mark.parametrize("flag", ["--scope", "--type", "--state", "--actor", "--author", "--status", "--is", "--as-of"])
@pytest.mark.parametrize("value", ["", " ", "tpyo"])
def test_an_empty_or_mistyped_filter_changes_nothing(journal, site, flag, value):
    journal.add("decision", "Tokens", scope="auth")
    journal.site(site)
    before, key = files(site), {"--is": "is_", "--as-of": "as_of"}.get(flag, flag[2:])
    for run in (journal.export, lambda **filters: journal.site(site, **filters)):
        with pytest.raises(InvalidInputError):
            run(**{key: value})
    assert files(site) == before


def test_repeats_add_up_and_each_must_be_right(journal, project, site):
    for type, scope in (("decision", "auth-service"), ("risk", "billing"), ("blocker", "staff")):
        journal.add(type, f"In {scope}", scope=scope)
    for filters in (["--scope", "auth-service", "--scope", "billing"], ["--type", "decision", "--type", "risk"]):
        for command in (["list"], ["search", "auth billing staff"], ["export"]):
            printed = arx(project, *command, *filters).stdout
            assert "In auth-service" in printed and "In billing" in printed and "staff" not in printed
    done = arx(project, "site", site, "--scope", "billing", "--scope", "auth", status=1)
    assert "nearest: auth-service" in done.stderr and not site.exists()
    assert "'scope' is empty" in arx(project, "export", "--scope", "billing", "--scope", "", status=1).stderr
    assert "no entry passes" in arx(project, "site", site, "--since", "2072", status=1).stderr
    assert json.loads(arx(project, "export", "--is", "doubt", "--json").stdout) == {"entries": []}


def test_a_past_site_leaves_out_what_changed_since(journal, project, site):
    def record(number, status, text):
        return f"# {number}. Buy {number} vans\n\nDate: 2020-01-01\n\nStatus: {status}\n\n## Decision\n\n{text}\n"

    def section(number, day):
        return f"## D-{number}: Logged {number}\n\nDate: {day}\n\nText of D-{number}.\n\n"

    git(project, "init", "-q")
    images = "![Same](same.png) ![Redrawn](redrawn.png) ![Unsaved](unsaved.png)"
    write(project, {f"adr/{name}.png": PNG + name.encode() for name in ("same", "redrawn", "unsaved")})
    write(project, {"adr/0001-a.md": record(1, "Accepted", f"Unchanged. {images}"), "LOG.md": section(1, "2020-01-01")})
    write(project, {"adr/0002-b.md": record(2, "Accepted", "First."), "adr/0003-c.md": record(3, "Proposed", "Third.")})
    commit_as(project, "Ada", day="2020-01-01")
    write(
        project,
        {
            "adr/0002-b.md": record(2, "Implemented", "CANARY").replace("vans", "CANARY"),
            "adr/redrawn.png": PNG + b"CANARY",
        },
    )
    write(project, {"adr/0003-c.md": record(3, "Withdrawn", "Third.")})
    write(project, {"LOG.md": section(1, "2020-01-01") + section(2, "2023-01-01")})
    commit_as(project, "Ada", day="2023-01-01")
    write(project, {"adr/unsaved.png": PNG + b"CANARY"})
    journal.import_adrs(project / "adr")
    journal.import_adrs(project / "LOG.md")
    found = outputs(journal, site, as_of="2021")
    for format, text in found.items():
        assert not any(word in text.lower() for word in ("canary", "implemented", "withdrawn")), format
        assert "Buy 2 vans" in text
    assert "Unchanged." in found["site"] and "Text of D-1." in found["site"]
    assert len(list((site / "images").iterdir())) == 1
    assert "the text of 2 imported records and 2 images" in texts(read(site), "footer")[0]
    assert "its file changed after this date" in found["markdown"]
    assert "Buy 3 vans" in texts(read(site), ".waiting a") and "Reversed" not in found["site"]
    assert "CANARY" in journal.export(as_of="2024")


def test_an_image_that_git_ignores_is_not_copied(journal, project, site):
    git(project, "init", "-q")
    write(project, {".gitignore": "private/\n*.png\n", "private/pay.gif": b"GIF89a", "forced.png": PNG})
    git(project, "add", "-f", "forced.png")
    journal.add("decision", "Pay", body="![a](private/pay.gif) ![b](forced.png)")
    report = journal.site(site)
    assert (report.images, report.left_out) == (1, {"private/pay.gif": "git ignores it"})
