import pytest

from tests.bench import quality
from tests.search.bodies import DEEP, long_body


def titles(results):
    return [hit.title for hit in results]


@pytest.fixture
def plain(journal):
    journal.add("decision", "Use Redis for caching", body="We don't want to choose twice, so we use what we know.")
    journal.add("decision", "Paved road for services", body="Off to a good start. IT owns the template.")
    journal.add("decision", "Rename getUserById", body="And fetch_order_by_date with it.")
    return journal


@pytest.mark.parametrize(
    ("query", "found", "unmatched"),
    [
        ("why don't we use Kafka?", [], ["Kafka"]),
        ("Why did we choose Jenkins", [], ["Jenkins"]),
        ("why do we use Redis and not Memcached?", ["Use Redis for caching"], ["Memcached"]),
        ("paged", [], ["paged"]),
        ("redis-cluster blue-green", ["Use Redis for caching"], ["cluster", "blue-green"]),
        ('redis "slow start"', [], ["slow start"]),
        ("保存期間", [], ["保存期間"]),
        ("what about redis", ["Use Redis for caching"], []),
    ],
)
def test_question_words_find_nothing_and_words_that_match_nothing_are_named(plain, query, found, unmatched):
    results = plain.search(query)
    assert (titles(results), list(results.unmatched), results.corrections) == (found, unmatched, {})
    assert results.to_json().get("unmatched") == (unmatched or None)
    assert all(f"'{word}'" in " ".join(results.notes) for word in unmatched)


def test_an_id_is_not_an_unmatched_word(plain):
    assert plain.search(plain.list()[0].id).unmatched == ()


def test_a_stop_word_in_capitals_is_a_name(plain):
    assert "Paved road for services" in titles(plain.search("caching and IT"))
    assert titles(plain.search("caching and it")) == titles(plain.search("CACHING AND IT")) == ["Use Redis for caching"]


@pytest.mark.parametrize("query", ["userbyid", "UserById", "user_by_id", "byid", "userby", "orderbydate"])
def test_any_run_of_the_parts_of_a_name_finds_it(plain, query):
    assert titles(plain.search(query, exact=True)) == ["Rename getUserById"]


def test_words_side_by_side_and_repeated_words_count_for_more(journal):
    journal.add("decision", "Together", body="a rate limit guards the public gateway")
    journal.add("decision", "Apart", body="a limit guards the public error rate")
    assert titles(journal.search("rate limit")) == ["Together", "Apart"]
    assert titles(journal.search("gateway or error")) == ["Apart", "Together"]
    assert titles(journal.search("gateway or error in the gateway")) == ["Together", "Apart"]


@pytest.mark.parametrize(
    "header",
    [
        "---\nstatus: accepted\ntags: queue\n---\n# Queue\n\n## Context\n\n",
        "# 4. Queue\n\nDate: 2020-04-03\n\n## Status\n\nAccepted\n\nSupersedes [Old queue](1.md)\n\n## Context\n\n",
        "# Queue\n\n* **Status:** accepted\n* Deciders: queue team\n\n<!-- optional -->\n## Context\n",
        "# Queue\n\n|  |  |\n| --- | --- |\n| Date | 2026-07-15 |\n| Scope | Queue |\n\n## What\n\n",
        "Queue\n=====\n\nStatus\n------\n\nAccepted\n\nContext\n-------\n\n",
        "# Queue\n\n![status](https://example.invalid/accepted.svg)\n\n",
        "Status: accepted\n",
        "",
    ],
)
def test_a_snippet_skips_front_matter_and_status(journal, header):
    journal.add("decision", "Queue", body=f"{header}Reason: a queue evens out the load.")
    assert journal.search("queue")[0].snippet == "Reason: a queue evens out the load."


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("flour kitten vet", DEEP),
        ("kittens", DEEP),
        ("policies", "The policy is on the wall of room 2. See `a**b`."),
        ('"flour dough"', "Never use flour, doughs say."),
        ("backlog", "The backlog is 2**10 in src/**/*.py if a === b, so call handlers[0](event) with **kw."),
        ("ecole", "Bread goes to the école."),
        ("getUser", "Call api.getUserById(7) first."),
        ("保存", "種子の保存期間は三年。"),
    ],
)
def test_a_snippet_quotes_the_place_with_most_of_the_query(journal, query, start):
    ends = (
        "## Rules <!-- optional -->\n\n> The **policy** is on the wall of [room 2](rooms/2.md). See `a**b`.",
        "Never use flour, doughs say.",
        "The backlog is 2**10 in src/**/*.py if a === b, so call handlers[0](event) with **kw.",
        "* Bread goes to the école.",
        "Call api.getUserById(7) first.",
        "前の文。種子の保存期間は三年。",
    )
    journal.add("decision", "Bakery", body="\n\n".join([long_body("\n\n"), *ends]))
    (hit,) = journal.search(query)
    assert hit.snippet.startswith(start), hit.snippet
    assert hit.find_passage() == hit.snippet


def test_no_passage_is_pointed_out_where_the_title_an_id_or_a_predecessor_matched(journal):
    old = journal.add("decision", "Bakery", body=long_body("\n\n"))
    journal.supersede(old.id, "Factory", body="Machines do it all.")
    passages = {
        query: [hit.find_passage()[:14] for hit in journal.search(query)] for query in ("bakery", old.id, "vet")
    }
    assert passages == {"bakery": ["", ""], old.id: ["", ""], "vet": ["", DEEP[:14]]}
    assert [hit.find_passage() for hit in journal.search("type:decision")] == ["", ""]


def test_among_equal_matches_of_a_long_question_those_like_the_best_come_first(journal):
    question = "which courier van carries fresh rolls on Sundays"
    on_subject = "drivers load crates onto trolleys"
    journal.add("decision", "Best", body=f"courier van carries fresh rolls Sundays, and {on_subject}")
    for number in range(5):
        journal.add("decision", f"Near {number}", body=f"courier van, and {on_subject} w{number}")
    journal.add("decision", "Alike", body=f"rolls: {on_subject}")
    journal.add("decision", "Unlike", body="rolls: wallpaper paste dries very slowly")
    for number in range(10):
        journal.add("decision", f"Other {number}", body=f"rolls: a{number} b{number} c{number} d{number} e{number} f")
    found = titles(journal.search(question))
    assert (found[0], found.index("Alike") < found.index("Unlike")) == ("Best", True)
    assert titles(journal.search("rolls")).index("Alike") > titles(journal.search("rolls")).index("Unlike")


def test_ranking_on_the_cranfield_collection(public_data, project):
    with quality.cranfield_journal(public_data, project) as journal:
        assert quality.ndcg(public_data, journal) >= 0.415
