"""Files as people save them."""

import codecs
import io
import json
import os

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from arx_engine import Journal, StorageError
from arx_engine.errors import UnreadableError
from arx_engine.storage import archive, checkpoint, entry_file
from tests.support import DATA, SAMPLE_NOW, copy_journal, needs_links, write_entry

ID, OTHER, THIRD = "decision-2026-01-19-00000a", "decision-2026-01-01-00000b", "risk-2026-01-02-00000c"
CLEAN = f"---\nid: {ID}\ntype: decision\nactor: human\ndate: 2026-01-19T14:30:00Z\n"
CLEAN += "title: Café “menu”\n---\n\nOne.\n\nTwo.\n"
LINE = json.dumps(
    {"id": ID, "type": "decision", "date": "2026-01-19", "title": "Café", "content": "x"}, ensure_ascii=False
)


def read(text):
    return entry_file.read_bytes(text if isinstance(text, bytes) else text.encode(), f"{ID}.md")


def with_keys(keys):
    return read(f"---\nid: {ID}\n{keys}\n---\nBody\n")


def test_every_typed_sample_reads_as_expected(project):
    expected = json.loads((DATA / "typed/expected.json").read_text(encoding="utf-8"))
    journal = Journal.open(copy_journal(DATA / "typed/dot-arx", project))
    assert {entry.id for entry in journal.list()} == expected["entries"].keys()
    for id, wanted in expected["entries"].items():
        case = wanted.pop("case")
        assert {key: journal.get(id).to_json()[key] for key in wanted} == wanted, case
    errors = [problem.path.rpartition("/")[2] for problem in journal.problems() if problem.severity == "error"]
    assert errors == expected["reported"]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF16_BE + CLEAN.replace("\n", "\r\n").encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 3),
        "\ufeff\ufeff \n\t\n" + CLEAN + "\n\n \n",
        CLEAN.replace("\ntype: ", "\n  TYPE :\t").replace("actor: human", "actor:Human  "),
        "".join(f"  {line}" if ":" in line else line for line in CLEAN.splitlines(keepends=True)),
        CLEAN.replace("\n---\n", "\n\n# a comment\n...\n"),
        CLEAN.replace(ID, ID.upper()),
        CLEAN.replace("\n---\n", "\n ---\n"),
        CLEAN.replace("title", "\x1b[32m\u200btitle"),
    ],
)
def test_however_it_was_saved_it_reads_the_same(saved):
    assert read(saved)[:2] == read(CLEAN)[:2]


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        *(
            (text, text)
            for text in ("null", "1e3", "{a: b}", "[x]", "*star", "&a b", "!!python/name:os.system", "#7 up")
        ),
        *((text, text) for text in ("'Tis done", "'a' or 'b'", "- x", "> 5 ms", "C# over F#", "a: b: c", "50% | so")),
        ("'it''s' # note", "it's"),
        ('"tab\\there"', "tab\there"),
        ('"C:\\dir"', "C:\\dir"),
        (">-\n  folded\n  here", "folded here"),
        ("wrapped: onto\n  a second line", "wrapped: onto a second line"),
        ("\n  below", "below"),
        ("Fix bug\n  #42 first", "Fix bug #42 first"),
        ("Fix bug\n  # a comment", "Fix bug"),
        ("|\n  one\n  ---\n  scope: two", "one\n---\nscope: two"),
        ("'Open\n  scope: still the title'", "Open scope: still the title"),
    ],
)
def test_a_title_is_text_as_typed(typed, title):
    assert with_keys(f"title: {typed}").record.title == title


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("2026-1-5", "2026-01-05T00:00:00"),
        ("2026.02.03 4:05 pm", "2026-02-03T16:05:00"),
        ("'2026-02-03 23:30:00 -0500 EST'", "2026-02-04T04:30:00"),
        ("2026-02-03t01:00:00,5+02", "2026-02-02T23:00:00"),
        ("Tuesday, February 3rd, 2026", "2026-02-03T00:00:00"),
        ("Tue, 03 Feb 2026 10:00:00 GMT", "2026-02-03T10:00:00"),
        ("3-SEPT-2026", "2026-09-03T00:00:00"),
        ("25/12/2026", "2026-12-25T00:00:00"),
        ("12/25/2026", "2026-12-25T00:00:00"),
        ("20260203", "2026-02-03T00:00:00"),
    ],
)
def test_date_spellings(typed, moment):
    reading = with_keys(f"date: {typed}")
    assert (reading.record.moment[:19], reading.problems) == (moment, [])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("date: 01.02.2026", "reads two ways"),
        ("date: 2026-02-30", "not in the calendar"),
        ("date: soon", "cannot be read"),
        ("title: a\ntitle: b", "given twice"),
        (f"supercedes: {OTHER}", "not a link"),
        (f"tags:\n  supersedes: {OTHER}", "indented under 'tags'"),
        ("\n## Context\n\nReason: cheap", "closing --- may be missing"),
        ("date: 2026-01-19T10:00+99:99", "cannot be read"),
        ("split: maybe", "read as false"),
        ("title:\n  - a\n  - b", "one line of text"),
    ],
)
def test_a_doubtful_value_is_a_warning_with_its_line(keys, cause):
    record, (problem,), *_ = with_keys(keys)
    assert record.moment.startswith("2026-01-19T00:00")
    assert (problem.severity, problem.line >= 3) == ("warning", True)
    assert cause in problem.message


@pytest.mark.parametrize(
    "typed",
    [
        f"[{OTHER}, {THIRD}]",
        f"\n- {OTHER}\n- {THIRD}.md # why",
        f'\n\t- "[[{OTHER}]]"\n\t- [[{THIRD}|the risk]]',
        f"{OTHER}, {THIRD}",
        f"\n-\t{OTHER},\n- [[journal/{THIRD}]]",
        f"{OTHER} #was {ID}\nsupersedes: {THIRD}",
        f"[[{OTHER}]] [[{THIRD}]]",
        f"[\n  {OTHER},\n  {THIRD},\n]",
        f"[the old one](./{OTHER}.md)\nSupersedes: {THIRD.upper()}",
        f"{OTHER} (the old one)\nsupersedes: [null, '', {THIRD}]",
    ],
)
def test_link_spellings(typed):
    assert with_keys(f"supersedes: {typed}").record.supersedes == (OTHER, THIRD)


@pytest.mark.parametrize("typed", ["[*.py, src/]", "*.py, src/", "\n  - *.py\n  - src/", '["*.py", "src/"]'])
def test_path_spellings(typed):
    assert with_keys(f"paths: {typed}").record.paths == ("*.py", "src/")


@pytest.mark.parametrize(("typed", "path"), [("'a, b'", "a, b"), ("{a,b}.py", "{a,b}.py"), ("[a]/[b]", "[a]/[b]")])
def test_one_path_is_not_taken_for_a_list(typed, path):
    assert with_keys(f"paths: {typed}").record.paths == (path,)


@pytest.mark.parametrize(
    "above",
    [
        *(f"title: {title}" for title in ("[WIP] x", '"Quoted" thing', "'Tis x", ">5ms", "&c", "|\n    text")),
        *("paths:\n  - src/", "paths:\n- src/", "tags:\n  - a", "tags: [a,\n  b]", "tags:infra", "scope:"),
    ],
)
def test_a_stray_space_never_loses_a_key(above):
    clean = with_keys(f"{above}\nsupersedes: {OTHER}\ntype: risk")
    assert (clean.record.supersedes, clean.record.type) == ((OTHER,), "risk")
    assert with_keys(f"{above}\n supersedes: {OTHER}\n  type: risk")[:2] == clean[:2]


def test_aliases_are_not_expanded_and_tags_construct_nothing():
    bomb = "\n".join(f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30))
    extra = with_keys(f"bomb:\n  l0: &l0 [x]\n{bomb}\nrun:\n  a: !!python/object/apply:os.abort []").record.extra
    assert extra["bomb"]["l29"] == ["*l28"] * 9
    assert extra["run"] == {"a": []}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Just a note.\n\n---\n\nMore.", "no front matter"),
        (b"---\ntitle: x\n", "no closing"),
        (b"---\ntitle: x\nstray words\n---\n", "not `key: value`"),
        (b"<<<<<<< HEAD\n---\ntitle: x\n---\n=======\n", "conflict markers"),
        (b"\xff\xfe-\x00-", "UTF-16"),
        (b"---\na: " + b"[" * 30000 + b"\n---\n", "20 deep"),
        (b"---\na: " + b"x" * 70000 + b"\n---\n", "64 KiB"),
        (b"---\ntitle: x\n---\n" + b"x" * (4 << 20), "4 MiB"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_named_and_hides_nothing(journal, project, data, cause):
    write_entry(project, ID).with_name("bad.md").write_bytes(data)
    (problem,) = journal.problems()
    assert (problem.severity, problem.path) == ("error", ".arx/journal/bad.md")
    assert cause in problem.message
    assert [entry.id for entry in journal.list()] == [ID]


@needs_links
def test_folders_links_and_pipes_are_reported_and_backups_are_not(journal, project, tmp_path):
    folder = write_entry(project, ID).parent
    outside = write_entry(tmp_path, OTHER)
    (folder / "sub").mkdir()
    (folder / "link.md").symlink_to(outside)
    os.mkfifo(folder / "pipe.md")
    for name in (".hidden.md", "a.md~", "#a.md#", "a.md.orig", "ReadMe.md", "notes.txt", os.fsdecode(b"caf\xe9.txt")):
        (folder / name).write_bytes(outside.read_bytes())
    assert [entry.id for entry in journal.list()] == [ID]
    reported = [problem.path.rpartition("/")[2] for problem in journal.problems()]
    assert reported == ["café.txt", "link.md", "notes.txt", "pipe.md", "sub"]


@pytest.mark.parametrize("name", ["journal", "archive.jsonl", "checkpoint.json", "resume-prompt.md", ".lock", ".cache"])
@needs_links
def test_nothing_is_read_or_written_through_a_link(journal, project, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "x.md").write_text(CLEAN, encoding="utf-8")
    (outside / "file").write_text(LINE, encoding="utf-8")
    before = {path: path.read_bytes() for path in outside.iterdir()}
    (project / ".arx").mkdir()
    (project / ".arx" / name).symlink_to(outside if name in ("journal", ".cache") else outside / "file")
    refusals = []
    for act in (
        lambda: journal.reverse(journal.add("risk", "x").id),
        lambda: journal.compact(0),
        lambda: journal.set_checkpoint("task"),
        lambda: journal.resume(save=True),
    ):
        try:
            act()
        except StorageError as error:
            refusals.append(str(error))
    assert ID not in [entry.id for entry in journal.list()]
    assert {path: path.read_bytes() for path in outside.iterdir()} == before
    assert bool(refusals) == (name != ".cache")
    assert all("symbolic link" in refusal for refusal in refusals)


@pytest.mark.parametrize(
    ("data", "damaged"),
    [
        (f"\ufeff{LINE}\r\n\r\n".encode(), 0),
        (LINE.encode("utf-16"), 0),
        (LINE.encode("cp1252"), 0),
        (f"{LINE[:-1]}, }}".encode(), 0),
        (LINE.replace('"type": "decision"', '"Type": " Decision"').replace('"content"', '"Content"').encode(), 0),
        (f"{LINE}{LINE}\n".encode(), 0),
        (f"{LINE}\n{LINE[:30]}".encode(), 1),
        (f'{LINE}\n{{"id":"a","meta":{{"id":"ghost"}},"content":"torn'.encode(), 1),
        (f"{LINE[:30]}{LINE}\n".encode(), 1),
        (f"<<<<<<< HEAD\n{LINE}\n=======\n>>>>>>> other\n".encode(), 3),
        (f'[1]\n{{"title": "no id"}}\n{"[" * 100000}\n{LINE}\n'.encode(), 3),
    ],
    ids=range(11),
)
def test_every_whole_archive_record_is_read_and_the_next_starts_a_fresh_line(journal, project, data, damaged):
    journal.init()
    (project / ".arx/archive.jsonl").write_bytes(data)
    old = journal.add("risk", "Old")
    journal.reverse(old.id)
    journal.compact(0)
    entry = journal.get(ID)
    assert (entry.type, entry.title, entry.body, journal.get(old.id).archived) == ("decision", "Café", "x", True)
    assert [problem.kind for problem in journal.problems()] == ["archive-damage"] * damaged
    assert json.loads((project / ".arx/archive.jsonl").read_bytes().splitlines()[-1])["id"] == old.id


PIECES = [
    "---\n",
    "title",
    "id",
    "date",
    "paths",
    "supersedes",
    ": ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    '"',
    "'",
    "\\",
]
PIECES += [
    "ud800",
    "|",
    ">",
    "#",
    "&a",
    "*a",
    "!!x",
    "2026-01-19",
    "9999-12-31T23:59-23",
    '"id":',
    ",",
    "\r",
    "\0",
    "?",
]
near_misses = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=400)
@given(
    st.binary(max_size=200) | near_misses.map(str.encode) | near_misses.map(lambda keys: f"---\n{keys}\n---".encode())
)
def test_the_parsers_survive_any_bytes(data):
    reading = read(data)
    assert reading.record or reading.problems
    json.dumps(reading[:2], ensure_ascii=False, default=vars).encode()
    for line in archive.lines(archive.by_line(io.BytesIO(data))):
        assert line.entries or line.problems or not line.data.strip(b"\xef\xbb\xbf \t\r\n")
    try:
        assert checkpoint.parse(data, SAMPLE_NOW).task_id
    except UnreadableError as error:
        assert str(error)


any_text = (
    st.text(min_size=1, max_size=30) | near_misses | st.sampled_from(["no", "~", "1_0", " x ", "a #b", "\x85", "="])
)


@settings(max_examples=60)
@given(any_text.filter(str.strip), any_text.filter(str.strip), any_text)
def test_what_is_accepted_comes_back_identical(tmp_path_factory, title, scope, body):
    project = tmp_path_factory.mktemp("round-trip")
    body = f"a{body}z".replace("\r\n", "\n\n").replace("\r\n", "")
    with Journal.open(project) as journal:
        id = journal.add("decision", title, scope=scope, body=body).id
        text = (project / f".arx/journal/{id}.md").read_bytes().decode()
        keys = yaml.safe_load(text[4 : text.index("\n---\n")])
        assert (keys["title"], keys["scope"]) == (title, scope)
        journal.reverse(id)
        for archived in (False, True):
            entry = journal.get(id)
            assert (entry.title, entry.scope, entry.body, entry.archived) == (title, scope, body, archived)
            assert journal.markdown(id) == text
            journal.compact(0)
