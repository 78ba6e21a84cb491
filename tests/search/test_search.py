import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arx_engine import InvalidInputError, Journal, filter_values, with_filter
from tests.support import SAMPLE, copy_journal, write_entry

TITLES = [
    "Use PostgreSQL",
    "Plain SQL only",
    "No off-site backup: one laptop",
    "Café in Tromsø",
    "Caching chosen for reads",
    "Rename getUserById",
    "Index user_id",
    "Split src/db.py",
    "Port to C++",
    "Port to C#",
    "Port to C",
    "種子の保存期間は三年",
    "Don't trust the member's clock",
    "Python 3.10 or later",
    "Configuration by file",
    "no",
]


def titles(results):
    return [hit.title for hit in results]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    with Journal.open(tmp_path_factory.mktemp("varied")) as journal:
        for title in TITLES:
            journal.add("decision", title)
        yield journal


@pytest.mark.parametrize(
    ("query", "found"),
    [
        *((query, [0]) for query in ("postgresql", "PostgreSQL", "POSTGRES", "What about PostgreSQL?")),
        *((query, [2]) for query in ("backups", "offsite", "off site", '"site backup"')),
        *((query, [3]) for query in ("cafe", "CAFÉ", "cafe\u0301", "tromso")),
        *((query, [4]) for query in ("cache", "choose", "reading")),
        *((query, [5]) for query in ("getUserById", "getuserbyid", "get_user_by_id", "getUser")),
        ("user", [5, 6]),
        ("user_id", [6, 5]),
        *((query, [7]) for query in ("src/db.py", "db.py", "db")),
        ("C++", [8]),
        ("c#", [9]),
        *((query, [11]) for query in ("種", "保存", "保存期間", '"三年"')),
        *((query, [12]) for query in ("dont", "members")),
        ("3.10", [13]),
        ("configur nothing", [14]),
        ("postgres -sql", [0]),
        ("configurat", [14]),
        ("port -c++ -C#", [10]),
        ('"backup site"', []),
        ("子保", []),
        ("!!!", []),
    ],
)
def test_what_is_found(varied, query, found):
    assert titles(varied.search(query, exact=True)) == [TITLES[at] for at in found]


def test_a_query_of_common_words_alone_still_finds(varied):
    assert titles(varied.search("no"))[0] == "no"
    assert len(varied.search("to be")) == 3


@pytest.mark.parametrize(("typed", "meant"), [("lpatop", "laptop"), ("backp", "backup"), ("postgers", "postgres")])
def test_one_typo_is_mended_and_said(varied, typed, meant):
    results = varied.search(typed)
    assert (results.corrections, titles(results)) == ({typed: meant}, titles(varied.search(meant)))
    assert results
    assert not varied.search(typed, exact=True)


def test_an_id_or_its_hex_part_finds_its_entry(original):
    for query in ("decision-2026-03-25-0541c9", "0541C9", "0541"):
        assert original.search(query)[0].id == "decision-2026-03-25-0541c9"


def test_more_matches_and_a_match_in_the_title_rank_higher(journal):
    filler = "some other words that make this a body of ordinary length"
    journal.add("decision", "Queue retries", body=filler)
    journal.add("decision", "Queue sizes", body=filler)
    journal.add("decision", "Worker sizes", body=f"queue {filler}")
    assert titles(journal.search("queue retries")) == ["Queue retries", "Queue sizes", "Worker sizes"]


def test_scores_are_positive_with_one_entry(journal):
    journal.add("risk", "Alone", scope="ops")
    assert journal.search("alone")[0].score > 0.1
    assert journal.search("ops")[0].score > 0.1


def test_search_follows_lineage_to_what_holds_now(journal, clock):
    old = journal.add("decision", "Use PostgreSQL", scope="storage")
    clock.advance(days=2)
    new = journal.supersede(journal.supersede(old.id, "Shard by hand").id, "Switch to CockroachDB", scope="data")
    first, second = journal.search("PostgreSQL")
    assert (first.id, first.via.id, first.undid, first.score) == (new.id, old.id, None, second.score)
    assert (second.id, second.via, [now.id for now in second.current]) == (old.id, None, [new.id])
    for narrowed in ("PostgreSQL state:active", "scope:data PostgreSQL"):
        assert titles(journal.search(narrowed)) == [new.title]
    assert titles(journal.search("PostgreSQL", exact=True)) == [old.title]
    assert [(hit.id, hit.state) for hit in journal.search("PostgreSQL as-of:2026-06-15")] == [(old.id, "active")]
    assert not journal.search("PostgreSQL -use")
    assert titles(journal.search("PostgreSQL CockroachDB")).count(new.title) == 1


def test_one_reached_through_a_reversal_says_what_it_undid(journal):
    second = journal.supersede(journal.add("decision", "Try WebSockets").id, "Push updates")
    journal.reverse(second.id, "The proxy drops them")
    hit = journal.search("websockets")[0]
    assert (hit.title, hit.via.title, hit.undid.title) == ("The proxy drops them", "Try WebSockets", "Push updates")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", "dcba"),
        ("scope:BACKEND", "ba"),
        ("scope:backend/auth", "b"),
        ('scope:"front end"', "d"),
        ("TYPE:Risk,defer", "cb"),
        ("type:risk type:defer -scope:backend", "c"),
        ("actor:AI", "c"),
        ("since:2026-01-02 until:2026-01-03", "cb"),
        ("state:superseded", "a"),
        ("-state:active", "a"),
        ("state:active as-of:2026/01/02", "ba"),
        ("path:src/x.py", "b"),
        ("type: ", "dcba"),
        ("type:note", "d"),
    ],
)
def test_filters_alone_list_newest_first(journal, project, query, found):
    write_entry(project, "a", type="decision", date="2026-01-01", scope="Backend")
    write_entry(project, "b", type="risk", date="2026-01-02", scope="backend/auth", paths="src")
    write_entry(project, "c", type="defer", date="2026-01-03 23:59", scope="backends", actor="ai", supersedes="a")
    write_entry(project, "d", type="note", date="2026-01-04", scope="front end")
    assert "".join(hit.id for hit in journal.search(query)) == found


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("type:decison", "unknown type 'decison'; use one of: decision"),
        ("x state:open", "unknown state 'open'; use one of: active"),
        ("since:03/04/2026", "reads two ways"),
        ("x" * 2001, "2,000 characters"),
    ],
    ids=range(4),
)
def test_a_bad_filter_is_named(journal, query, cause):
    with pytest.raises(InvalidInputError, match=cause):
        journal.search(query)


@settings(max_examples=150)
@given(st.text(max_size=20) | st.text("\"'-*():^ aNDORé種+#_.\0\\", max_size=12))
def test_no_text_is_a_syntax_error(varied, query):
    results = varied.search(query)
    assert len(results) == results.total


@given(st.text(min_size=1).filter(str.strip))
def test_a_filter_that_is_set_reads_back(value):
    query = with_filter('redis scope:old "a b"', "scope", value)
    assert filter_values(query, "scope") == (value,)
    assert with_filter(query, "scope", None) == 'redis "a b"'


def test_pages_join_up_to_the_whole_order(project):
    journal = Journal.open(copy_journal(SAMPLE, project))
    whole = journal.search("passengers booking hold")
    pages = [journal.search("passengers booking hold", limit=7, offset=start) for start in range(0, whole.total, 7)]
    assert [hit for page in pages for hit in page] == list(whole)
    assert [page.next_offset for page in pages[-2:]] == [pages[-1].offset, None]
    assert journal.search("passengers booking hold", limit=7, around=whole[16].id) == pages[2]


def test_snippets_and_highlights(journal):
    journal.add(
        "decision", "Logo", body=f"![](data:image/png;base64,{'QUJD' * 500}) {'filler ' * 60}We Cached src/db.py"
    )
    results = journal.search("caching db")
    text = results[0].snippet
    assert text.startswith("…filler")
    assert [text[start:end] for start, end in results.highlights(text)] == ["Cached", "db"]
    assert not journal.search("base64")


@pytest.mark.parametrize(
    ("title", "similar"),
    [
        ("Use Memcached for caching", ["Use Redis for caching"]),
        ("Use Terraform for deployment", []),
        ("Tabs, not spaces", []),
        ("Password hashing moves to scrypt", ["Hash passwords with argon2"]),
    ],
)
def test_similar_entries_are_active_and_on_the_same_subject(journal, title, similar):
    journal.add("decision", "Use Redis for caching")
    journal.add("decision", "Hash passwords with argon2", body="Terraform has no part in this")
    journal.reverse(journal.add("decision", "Tabs, not spaces").id, "Tabs and spaces got mixed")
    assert titles(journal.similar(title)) == similar


def test_accents_keep_to_their_letters_in_text_of_any_length(journal):
    journal.add("decision", "Marks", body="a" + "\u0301\u0316" * 5000 + " " + "x/" * 49 + "-カ\u3099ス/cafe\u0301s")
    assert titles(journal.search('"ガス" "cafés"')) == ["Marks"]


def test_the_newest_of_equal_matches_is_named_and_a_cycle_ends(journal, project):
    write_entry(project, "a", title="Try Redis", type="decision", date="2026-01-01", supersedes="b")
    write_entry(project, "b", title="Keep Redis", type="decision", date="2026-01-02", supersedes="a")
    write_entry(project, "c", title="No cache", type="decision", date="2026-01-03", supersedes="b")
    assert [(hit.id, hit.via.id) for hit in journal.search("redis state:active")] == [("c", "b")]


def test_what_a_tombstone_undid_can_stand_in_its_place(journal):
    first = journal.add("decision", "Use MySQL")
    undone = journal.supersede(first.id, "Use Mongo")
    tombstone = journal.reverse(undone.id, "No joins")
    journal.revise(tombstone.id, body="Reports took a week.")
    journal.add("tombstone", "The fax is gone")

    def found(query):
        return [(hit.title, hit.via and hit.via.title) for hit in journal.search(query, fold_tombstones=True)]

    assert [title for title, _ in found("")] == ["The fax is gone", "Use Mongo", "Use MySQL"]
    assert found("joins") == found("reports") == found("mongo") == [("Use Mongo", None)]
    assert found("mysql") == [("Use Mongo", "Use MySQL"), ("Use MySQL", None)]
    assert found("joins state:active") == found("joins -mongo") == []
    for asking in ("type:tombstone", "actor:human", "since:2020"):
        assert found(f"joins {asking}") == [("No joins", None)]
