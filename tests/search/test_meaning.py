import json
import shutil
import time

import pytest

from arx_engine import Journal
from tests.bench import quality
from tests.search.bodies import DEEP, long_body
from tests.support import SAMPLE, arx, copy_journal, write_entry

pytestmark = pytest.mark.usefixtures("meaning_on")

DECISIONS = {
    "Store orders in PostgreSQL": "We need transactions and joins.",
    "Hash passwords with argon2": "It resists cracking on graphics cards.",
    "Deploy with Kubernetes": "Containers are restarted when they crash. The cluster is called Zorblax.",
    "Invoices go out monthly": "Customers pay by card or by transfer.",
    "Write the front end in React": "",
}
LOGIN = "how are login credentials protected?"


def titles(results):
    return [hit.title for hit in results]


@pytest.fixture
def filled(journal):
    for title, body in DECISIONS.items():
        journal.add("decision", title, body=body, scope="auth" if "passwords" in title else "app")
    return journal


def write_many(project, count):
    for number in range(count):
        title = f"Backup number {number} goes to tape"
        write_entry(project, f"e{number}", title=title, type="decision", date="2026-01-01", scope=f"s{number % 20}")


def test_a_question_in_other_words_finds_its_entry_and_the_hit_is_marked(filled):
    results = filled.search(LOGIN)
    assert (results[0].title, results[0].by_meaning) == ("Hash passwords with argon2", True)
    assert results.to_json()["entries"][0]["by_meaning"] is True
    assert results.unmatched == ("login", "credentials", "protected")
    assert "by_meaning" not in filled.search("passwords")[0].to_json()
    assert not filled.search("migration routes of humpback whales")


@pytest.mark.parametrize("joint", ["\n\n", "\n\n## More\n\n", " "])
def test_a_passage_deep_in_a_long_entry_is_found_and_quoted(filled, joint):
    deep = filled.add("decision", "How the bakery is run", body=long_body(joint))
    hit = filled.search("who looks after the cat?")[0]
    assert (hit.id, hit.by_meaning, hit.find_passage()) == (deep.id, True, hit.snippet)
    assert DEEP in hit.snippet


def test_a_rare_word_is_quoted_though_its_passage_has_no_vector(filled):
    filled.add("decision", "How the bakery is run", body=long_body("\n\n") * 4 + "\n\n```\nrun quuxify\n```")
    assert filled.search("how do I quuxify the dough?")[0].snippet == "run quuxify"


def test_a_name_that_no_entry_has_brings_no_distant_hits(project):
    with Journal.open(copy_journal(SAMPLE, project)) as journal:
        journal.embed()
        for name in ("Kafka", "Jenkins"):
            results = journal.search(f"why don't we use {name}?")
            assert (titles(results), results.unmatched) == ([], (name,))


def test_ids_phrases_filters_exclusions_and_exact_stay_literal(filled):
    hashing = filled.search("argon2")[0]
    assert not filled.search(LOGIN, exact=True)
    assert not filled.search('"login credentials"')
    assert titles(filled.search('database "pay by card"')) == ["Invoices go out monthly"]
    assert titles(filled.search(f"{hashing.id[-6:]} database")) == [hashing.title]
    for narrowed in ("scope:app", "-argon2", "as-of:2026-01-01"):
        assert hashing.title not in titles(filled.search(f"{LOGIN} {narrowed}"))


@pytest.mark.parametrize("query", ["Zorblax", "zorbl", "zorblxa", "does zorblax keep user passwords and logins safe?"])
def test_a_rare_name_finds_its_entry_first(filled, query):
    assert filled.search(query)[0].title == "Deploy with Kubernetes"


def test_meaning_is_fused_before_the_lineage_step(filled):
    old = filled.revise(filled.search("argon2")[0].id, body="It is slow on purpose.")
    new = filled.supersede(old.id, "Hand it all to Okta", scope="vendors")
    for query in (LOGIN, f"{LOGIN} scope:vendors"):
        hit = filled.search(query)[0]
        assert (hit.id, hit.via.id, hit.by_meaning) == (new.id, old.id, True)
    assert titles(filled.search(LOGIN)).count(old.title) == 1
    assert not filled.search("argon2")[0].by_meaning


def test_at_most_ten_come_by_meaning_alone_and_filters_do_not_use_them_up(journal, project):
    write_many(project, 60)
    journal.embed()
    whole = journal.search("restoring saved copies")
    assert [hit.by_meaning for hit in whole] == [True] * 10
    assert list(journal.search("restoring saved copies", limit=4, offset=4)) == list(whole[4:8])
    for scope in range(20):
        assert len(journal.search(f"restoring saved copies scope:s{scope}")) == 3


def test_resume_puts_first_what_is_about_the_topic(filled):
    text = filled.resume(about=LOGIN)
    assert min(DECISIONS, key=text.index) == "Hash passwords with argon2"


def test_writing_names_what_holds_and_what_was_tried(filled):
    failed = filled.add("decision", "Push live updates over WebSockets")
    filled.reverse(failed.id, "The proxy drops them")
    assert titles(filled.similar("Bill customers yearly")) == ["Invoices go out monthly"]
    assert titles(filled.similar("Plan B", body="Bill clients once a year, by direct debit.")) == [
        "Invoices go out monthly"
    ]
    assert titles(filled.tried("Real-time notifications through a socket")) == [failed.title]
    assert not filled.similar("Real-time notifications through a socket")
    assert not filled.similar("Hold retrospectives on Fridays")
    assert not filled.tried("Hold retrospectives on Fridays")


def test_a_search_embeds_a_few_and_says_how_many_are_left(journal, project):
    write_many(project, 70)
    assert journal.search("tape").notes == ("38 entries left to embed; `arx meaning on` does them all",)
    assert journal.search("tape").total == 70
    assert journal.meaning()[3:5] == (64, 6)
    assert journal.search("tape").notes == ()


def test_vectors_outlive_the_index_and_follow_the_files(journal, project):
    write_many(project, 70)
    journal.embed()
    before = journal.search("restoring saved copies")
    for file in (project / ".arx/.cache").glob("index.*"):
        file.unlink()
    with Journal.open(project) as again:
        assert (again.meaning().left, again.search("restoring saved copies")) == (0, before)
    write_entry(project, before[0].id, title="Hash passwords with argon2", type="decision", date="2026-01-01")
    (project / f".arx/journal/{before[1].id}.md").unlink()
    assert journal.meaning()[3:5] == (68, 1)
    assert journal.search(LOGIN)[0].id == before[0].id
    after = journal.search("restoring saved copies")
    assert (len(after), {before[0].id, before[1].id} & {hit.id for hit in after}) == (10, set())
    with Journal.open(project) as again:
        assert again.search("restoring saved copies") == after


def test_vectors_follow_when_most_entries_leave_and_when_all_do(filled, project):
    write_many(project, 40)
    filled.embed()
    for file in (project / ".arx/journal").glob("e*.md"):
        file.unlink()
    assert (filled.meaning()[3:5], filled.search(LOGIN)[0].title) == ((5, 0), "Hash passwords with argon2")
    for file in (project / ".arx/journal").glob("*.md"):
        file.unlink()
    assert (filled.meaning()[3:5], filled.search(LOGIN).total) == ((0, 0), 0)


def test_vectors_that_came_with_a_copy_or_were_damaged_are_not_used(filled, project, tmp_path):
    before = filled.search(LOGIN)
    shutil.copytree(project, tmp_path / "clone")
    (cache,) = (project / ".arx/.cache").glob("vectors-*.sqlite")
    cache.write_bytes(cache.read_bytes()[:-9] + b"\x7f" * 9)
    for root in (tmp_path / "clone", project):
        with Journal.open(root) as opened:
            assert opened.meaning().embedded == 0
            assert opened.search(LOGIN) == before


def test_a_long_lived_process_embeds_in_the_background_and_can_end_at_any_time(project):
    write_many(project, 100)
    with Journal.open(project, watch=True) as journal:
        journal.embed_in_background()
        assert journal.search("tape").total == 100
        write_many(project, 200)
        deadline = time.monotonic() + 120
        while (results := journal.search("tape")).notes or results.total < 200:
            assert all(note.endswith("left to embed, in the background") for note in results.notes)
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert journal.meaning()[3:5] == (200, 0)
        write_many(project, 3000)
        journal.refresh()
        journal.search("tape")
    with Journal.open(project) as journal:
        assert 200 <= journal.meaning().embedded < 3000


def test_a_running_process_follows_the_switch_unless_it_keeps_the_model_out(filled, project):
    assert filled.search(LOGIN)
    assert not Journal.open(project, meaning=False).search(LOGIN)
    arx(project, "meaning", "off")
    assert not filled.search(LOGIN)
    assert filled.meaning().to_json() == {"on": False}


def test_the_command_marks_hits_by_meaning(filled, project):
    done = arx(project, "search", LOGIN)
    assert done.stdout.splitlines()[0].endswith("(decision) - Hash passwords with argon2")
    assert "note: found by meaning alone: " + done.stdout.split()[2] in done.stderr
    assert json.loads(arx(project, "search", "--json", LOGIN).stdout)["entries"][0]["by_meaning"]


def test_any_text_can_be_embedded(project):
    with Journal.open(copy_journal(SAMPLE, project)) as journal:
        for body in ("```", "種子の保存期間" * 5000, "<!--" * 20_000, "x" * 90_000, "[SEP] \0"):
            journal.add("risk", "?", body=body)
            assert journal.search(f"{body[:100]} \udcff ferry").total
            assert len(journal.similar("\udcff", body=body)) <= 3


def test_quality_on_public_records(public_data, tmp_path):
    small = ("MITLibraries+mario", "adr+madr", "thomvaill+log4brains", "opencloud-eu+opencloud")
    journals = quality.adr_journals(public_data, tmp_path, small)
    for journal in journals.values():
        journal.embed()
    assert quality.in_top_three(journals, quality.shared_questions(public_data) + quality.own("questions")) >= 0.85
    caught, false_alarms = quality.same_subject(journals)
    assert caught >= 0.47
    assert false_alarms <= 0.1
