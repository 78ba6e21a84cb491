"""For each parser, what must hold for any bytes at all. A target raises where it does not."""

import io
import json
import re
import shlex
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import InvalidInputError, Journal, filter_values, json_text, ruling_in, with_filter
from arx_engine.adr.files import Source
from arx_engine.adr.links import Links
from arx_engine.adr.records import read
from arx_engine.adr.vocabulary import vocabulary_of
from arx_engine.check.waivers import waivers_in
from arx_engine.code.packages import installed
from arx_engine.code.patterns import LinePattern
from arx_engine.code.shell import commands
from arx_engine.evidence.change import in_message
from arx_engine.evidence.dependencies import changed_dependencies
from arx_engine.evidence.instructions import rulings_in
from arx_engine.evidence.messages import Message
from arx_engine.git.contents import source_of
from arx_engine.git.history import Commit
from arx_engine.include.sources import Source as IncludedSource
from arx_engine.kinds import Edit, parse_rule
from arx_engine.storage import archive, entry_file, included
from arx_engine.text.clean import folded, tidy_body
from arx_engine.text.encoding import decode
from arx_mcp.setup.files import UnsafeEditError
from arx_mcp.setup.jsonc import Document
from tests.support import DATA, copy_journal

NAME = "decision-2026-01-01-aaaaaa.md"
WHOLE_LINE = b'{"id":"risk-2026-01-01-f0f0f0","type":"risk","date":"2026-01-01T00:00:00Z","title":"Whole"}\n'
NEIGHBOUR = "# 1. Use a queue\n\nDate: 2021-03-04\n\n## Status\n\nAccepted\n\n## Decision\n\nWe queue orders.\n"


@contextmanager
def _project(files):
    with TemporaryDirectory() as folder:
        for name, data in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        with Journal.open(folder, meaning=False) as journal:
            yield journal


def front_matter(data):
    """A file is read or reported, and what is read survives compaction unchanged."""
    record, problems, *_ = entry_file.read_bytes(data, NAME)
    assert record or problems
    if record:
        json_text([record.head(), record.body]).encode()
    if record and not problems:
        line = archive.line_for(record, "active", archive.raw_text(record, decode(data)))
        (read,) = archive.lines(io.BytesIO(line))
        assert [entry.record.substance() for entry in read.entries] == [record.substance()], line


def archive_lines(data):
    """No damage hides a whole line behind it."""
    for line in archive.lines(archive.by_line(io.BytesIO(data))):
        assert line.entries or line.problems or not decode(line.data).strip("\ufeff \t\r\n")
        for entry in line.entries:
            archive.line_for(entry.record, "active", entry.raw)
    *_, last = archive.lines(io.BytesIO(data + b"\n" + WHOLE_LINE))
    assert [entry.record.title for entry in last.entries] == ["Whole"]


def journal(data):
    """Whatever a file or the archive holds, the journal gives every answer."""
    name = ".arx/archive.jsonl" if data.startswith(b"{") else f".arx/journal/{NAME}"
    with _project({name: data}) as opened:
        for entry in opened.list():
            json_text(opened.get(entry.id).to_json()).encode()
            opened.lineage(entry.id)
        opened.search("a")
        opened.review()
        opened.resume().encode()
        opened.export("markdown").encode()


@cache
def _searchable():
    folder = TemporaryDirectory()
    opened = Journal.open(copy_journal(DATA / "original/dot-arx", Path(folder.name)), auto_refresh=False, meaning=False)
    return opened, folder


def query(data):
    """No text is a syntax error, and a filter that is set reads back."""
    text = data.decode(errors="surrogateescape")
    with suppress(InvalidInputError):
        results = _searchable()[0].search(text)
        json_text(results.to_json()).encode()
        assert all(0 <= start <= end <= len(text) for start, end in results.highlights(text))
    if len(text) < 900:
        assert filter_values(with_filter(text, "scope", 'a "b"'), "scope") == ('a "b"',)
        assert filter_values(with_filter(text, "scope", None), "scope") == ()


def jsonc(data):
    """An edit is refused, or changes the one value and keeps every comment."""
    text, keys, server = data.decode(errors="replace"), ("servers", "arx"), {"args": []}
    with suppress(UnsafeEditError):
        before = Document(text)
        _check_edit(text, before.add(keys, server), keys, server)
    with suppress(UnsafeEditError):
        _check_edit(text, Document(text).remove(keys), keys, None)


def _check_edit(text, edited, keys, value):
    try:
        after = Document(edited)
    except UnsafeEditError as error:
        raise AssertionError(f"the edit broke the file: {error}") from error
    assert after.get(keys) == value
    assert _other_values(after, keys) == _other_values(Document(text), keys)
    if value:
        assert set(re.findall(r"/\*\w+\*/", text)) <= set(re.findall(r"/\*\w+\*/", edited))


def _other_values(document, keys):
    others = dict(document.get(()))
    if isinstance(others.setdefault(keys[0], {}), dict):
        others[keys[0]] = {key: value for key, value in others[keys[0]].items() if key != keys[1]}
    return json.dumps(others, sort_keys=True)


def _record_name(data):
    extension = "adoc" if data.startswith(b"=") else "rst" if b"\n==" in data else "md"
    return f"adr/{'decisions' if b'Log' in data else '0002-other'}.{extension}"


def record_text(data):
    """A text is a record with a title, or is left out with a reason. With no files, this is quick."""
    texts = {"adr/0001-queue.md": NEIGHBOUR, _record_name(data): tidy_body(decode(data))}
    files = [
        Source(Path(name), name, Path(name).name, text) for name, text in texts.items() if text and "\0" not in text
    ]
    adrs, others = read(files, vocabulary_of(DATA), ())
    assert {file.name for file in files} <= {adr.source.name for adr in adrs} | others.keys()
    assert all(adr.title.strip() for adr in adrs)
    Links(adrs)


def records(data):
    """An import writes only what reads back clean, and a second one writes nothing."""
    with _project({"adr/0001-queue.md": NEIGHBOUR.encode(), _record_name(data): data}) as opened:
        json_text(opened.import_adrs(opened.root / "adr").to_json()).encode()
        assert not opened.problems(), opened.problems()
        total = opened.list().total
        opened.import_adrs(opened.root / "adr")
        assert opened.list().total == total


CODE_FILES = "a.py a.js a.tsx a.go src/a.rs A.kt a.ipynb pyproject.toml package.json Cargo.toml go.mod setup.py".split()


def code(data):
    """Every reader gives lines that the file has."""
    for path in CODE_FILES:
        file = source_of(Path("absent"), data, path)
        assert len(file.code.bare()) == len(file.text)
        lines = [waiver.line for waiver in waivers_in(file)]
        for rule in ("forbids a", "no-import a", "no-import a.b", "no-import a/b"):
            lines += parse_rule(rule).places(file)
        assert all(1 <= line <= len(file.lines) for line in lines)


def shell(data):
    """Any line is split, and any text in single quotes is no command."""
    line = decode(data)
    for command in commands(line):
        installed(command)
        command.holds(command)
    assert [command.program for command in commands(f"echo {shlex.quote(line)}")] == ["echo"]


def pattern(data):
    """A line that matches a pattern holds one of its clues."""
    text, _, line = decode(data).partition("\n")
    compiled = LinePattern(text)
    with suppress(ValueError, TimeoutError):
        if list(compiled.matching([(1, line)])):
            assert any(clue in folded(line) for clue in compiled.clues)


def evidence(data):
    """An instruction file or a commit's message gives only titles, rules and quotations that can be accepted."""
    text = data.decode(errors="surrogateescape")
    file = source_of(Path("absent"), data, "web/AGENTS.md")
    sides = (source_of(Path("absent"), names, "requirements.txt") for names in (b"old\nkept", b"new\nkept"))
    found = [*rulings_in(file), *in_message(Commit("", 0, [], "", text, []))]
    for one in (*found, *changed_dependencies([Edit(*sides)], Message(text), list, lambda *_: {})):
        json_text(one.to_json()).encode()
        assert one.title.strip() and "\n" not in one.title and one.line <= len(file.lines)
        assert all(line.startswith(">") for line in one.body.split("\n") if line)
        list(map(parse_rule, one.rules))
    ruling_in(text)


def included_copy(data):
    """Any copy reads, what was read is kept whole when it is written again, and a source is refused or has no login."""
    pin, parts, _ = included.read_bytes(data, "org.md")
    again = included.read_bytes(included.render(pin, parts), "org.md")
    assert not again.problems and sum(map(len, again.parts.values())) == sum(map(len, parts.values()))
    with suppress(InvalidInputError):
        assert not re.match("https?://[^/]*@", IncludedSource.of(decode(data), Path()).stored)
    with _project({".arx/included/org.md": data, f".arx/journal/{NAME}": b"---\nrests_on: a\n---\nOurs"}) as opened:
        assert opened.get(NAME).active and not opened.get(NAME).journal
        json_text(opened.search("ours").to_json()).encode()


_OF_JOURNALS = (front_matter, archive_lines, journal, query, included_copy)
TARGETS = {
    target.__name__: target for target in (*_OF_JOURNALS, jsonc, record_text, records, code, shell, pattern, evidence)
}
