"""What a line of a file can do wrong: hold forbidden text, or cite an entry that no longer holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from arx_engine.check.added_lines import added, lines_of
from arx_engine.check.governing import is_in_a_journal, path_inside, source_files
from arx_engine.check.report import Finding
from arx_engine.check.texts import Texts, as_written, written_ids
from arx_engine.check.wording import all_named, named, quoted
from arx_engine.entry import Entry
from arx_engine.lineage import holding_instead
from arx_engine.rules import Rule, RulesByFile
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import spellings
from arx_engine.text.clean import clip, folded
from arx_engine.text.gist import gist
from arx_engine.text.globs import comparable
from arx_engine.text.ids import hex_part
from arx_engine.text.secrets import without_secrets
from arx_engine.text.sources import CITATION

FORBIDDEN = "forbidden"
STALE_CITATION = "stale-citation"


class _Meaning(NamedTuple):
    """Why a text is looked for: a rule forbids it, or without one it names an entry that fell."""

    entry: Entry
    text: str
    rule: Rule | None = None


class LineChecker:
    def __init__(self, snapshot: Snapshot, *, citations: bool) -> None:
        self._snapshot = snapshot
        self._meanings: dict[str, list[_Meaning]] = {}
        self._rules = RulesByFile(snapshot)
        for rule in self._rules.all:
            for text in rule.texts:
                self._meanings.setdefault(folded(text), []).append(_Meaning(rule.entry, text, rule))
        self._inactive = [entry for entry in snapshot.entries if citations and not entry.active]
        for entry in self._inactive:
            # An id of another shape may be a plain word or number.
            if not hex_part(entry.id) and "-" in entry.id and re.search("[0-9]", entry.id) and entry.has_fallen:
                self._meanings.setdefault(folded(entry.id), []).append(_Meaning(entry, entry.id))
        self._texts = Texts(self._meanings)
        self._has_inactive_records = any(entry.record.label for entry in self._inactive)
        self._sources = source_files(snapshot)
        self._message = cache(_worded)
        self._fallen = cache(self._find_fallen)

    @property
    def has_work(self) -> bool:
        return bool(self._meanings or self._inactive)

    def is_exempt(self, path: str) -> bool:
        return is_in_a_journal(path) or comparable(path) in self._sources

    def rule_for(self, path: str) -> str | None:
        """Return the id of an entry whose rule applies to a file, if any does."""
        return next((rule.entry.id for rule in self._rules.all if self._rules.applies(rule, path)), None)

    def findings(self, path: str, text: str, other_names: Sequence[str] = ()) -> list[Finding]:
        """For every line of a file's text; an entry is named once a line."""
        known: dict[str, list[_Meaning]] = {}

        def meanings(found: str) -> list[_Meaning]:
            """Worked out only for a text that the file holds."""
            if found not in known:
                everywhere, applies = self._meanings[found], self._rules.applies
                known[found] = [one for one in everywhere if not one.rule or applies(one.rule, path, *other_names)]
            return known[found]

        content = folded(text)
        places = self._texts.places(content, wanted=meanings)
        hits = [(line, meaning) for line, found in _by_line(content, places) for meaning in meanings(found)]
        if self._inactive:
            hits += self._citations(content, written_ids(content))
        if self._has_inactive_records and "adr" in content:
            hits += self._citations(text, ((found.start(), found[0]) for found in re.finditer(CITATION, text)))
        findings = {}
        for line, meaning in reversed(hits):
            severity, kind = ("error", FORBIDDEN) if meaning.rule else ("warning", STALE_CITATION)
            id, message = meaning.entry.id, self._message(meaning.entry, meaning.text, kind)
            findings[line, id] = Finding(severity, kind, id, message, path, line)
        return [findings[key] for key in sorted(findings)]

    def _citations(self, text: str, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, _Meaning]]:
        for line, citation in _by_line(text, places):
            if entry := self._fallen(citation):
                yield line, _Meaning(entry, citation)

    def _find_fallen(self, citation: str) -> Entry | None:
        """Where a number fits several records, all must have fallen."""
        found = self._snapshot.present([citation]) or self._snapshot.with_number(citation)
        return found[0] if found and all(entry.has_fallen for entry in found) else None


def _worded(entry: Entry, text: str, kind: str) -> str:
    if kind == STALE_CITATION:
        return f"{clip(text, 80)} {quoted(entry.title)} no longer holds; {_what_holds(entry)}"
    reasons = gist(without_secrets(entry.body), 240)
    because = f", because {quoted(reasons, 240)}" if reasons else ""
    id = clip(entry.id, 80)
    return (
        f"{quoted(text, 80)} is forbidden by {named(entry)}{because}. Do without it;"
        f" or propose a change (arx propose MESSAGE --challenges {id});"
        f" or have a person override it here (arx add override MESSAGE --amends {id} --path PATH)"
    )


def _what_holds(entry: Entry) -> str:
    if holding := holding_instead(entry):
        return f"in its place: {all_named(holding)}"
    return "nothing holds in its place" + (f", see {all_named(entry.current)}" if entry.current else "")


def _by_line(content: str, places: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    line, counted_to = 1, 0
    for offset, text in sorted(places):
        line += content.count("\n", counted_to, offset)
        counted_to = offset
        yield line, text


def on_added_lines(findings: Sequence[Finding], old: str, new: str) -> list[Finding]:
    if not (findings and old):
        return list(findings)
    lines = added(lines_of(old), lines_of(new), (finding.line or 1 for finding in findings))
    return [finding for finding in findings if finding.line in lines]


def check_edit(snapshot: Snapshot, path: str, old: str, new: str) -> list[Finding]:
    checker = LineChecker(snapshot, citations=False)
    inside = path_inside(snapshot.root, path)
    names = spellings(snapshot.root, inside) if inside and checker.has_work else []
    if not names or checker.is_exempt(names[-1]):
        return []
    old, new = as_written(path, old), as_written(path, new)
    return on_added_lines(checker.findings(names[0], new, names[1:]), old, new)
