"""Waivers: a comment such as `# arx-allow 7e298e: the old importer needs it` lifts an entry's rules on one line."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from arx_engine.check.findings import WAIVER_MARK
from arx_engine.check.texts import exemption_test
from arx_engine.code.source import Source
from arx_engine.entry import Entry
from arx_engine.git.contents import read_source
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip, one_line
from arx_engine.text.ids import SHORT_ID_DIGITS, hex_part

_WAIVER = rf"(?i){WAIVER_MARK}[ \t]++([\w-]++)[ \t]*+(?::((?:(?!{WAIVER_MARK}|\*/|-->|#\}}).){{0,500}}+))?"


class Waiver(NamedTuple):
    path: str
    line: int
    name: str
    """The id or the hex by which it names an entry."""
    reason: str
    """Without one it does not count."""
    stands_alone: bool
    """Whether its line has no code."""

    def __str__(self) -> str:
        return one_line(f"{self.path}:{self.line}: {self.reason}")

    def to_json(self) -> dict[str, Any]:
        return {"path": self.path, "line": self.line, "reason": self.reason}


def names_of(entry: Entry) -> set[str]:
    """Return all that a waiver may call an entry. It outlives a revision, but not a new decision."""
    hexes = filter(None, (hex_part(version.written_id) for version in entry.versions))
    short = (digits[:length] for digits in hexes for length in range(SHORT_ID_DIGITS, len(digits) + 1))
    return {name.lower() for name in (*short, *(version.written_id for version in entry.versions))}


def waivers_in(file: Source | None) -> list[Waiver]:
    if file is None or WAIVER_MARK not in file.folded:
        return []
    found = []
    for waiver in re.finditer(_WAIVER, file.text):
        if comment := file.code.comment_at(waiver.start()):
            reason = clip(without_secrets(waiver[2]), 200) if re.search(r"\w", waiver[2] or "") else ""
            before = file.text[max(0, comment.start - 200) : comment.start].rpartition("\n")[2]
            line = file.line_at(waiver.start())
            found.append(Waiver(file.path, line, waiver[1].lower(), reason, not before.strip(" \t{")))
    return found


def waivers_of(snapshot: Snapshot, entry: Entry) -> list[Waiver]:
    """Find those in the work tree that lift an entry's rules."""
    from arx_engine.git.work_tree import files_holding

    if not (entry.rule_texts and entry.in_force):
        return []
    names, is_exempt = names_of(entry), exemption_test(snapshot)
    found: list[Waiver] = []
    for path in sorted(files_holding(snapshot.root, WAIVER_MARK)):
        from_top = snapshot.homes.from_top(path)
        if is_exempt(from_top) or not entry.home.holds(from_top):
            continue
        with suppress(OSError):
            found += (one for one in waivers_in(read_source(snapshot.root, path)) if one.reason and one.name in names)
    return found


def waived_lines(waivers: Sequence[Waiver], places: dict[int, int]) -> set[int]:
    """Return those of the places that a waiver stands in, or just above.

    One that follows code is for that code, and reaches the next line only if its own breaks no rule.
    """
    beside = {waiver.line for waiver in waivers}
    above = {waiver.line + 1 for waiver in waivers if waiver.stands_alone or waiver.line not in places}
    covered = beside | above
    return {line for line, first in places.items() if covered and not covered.isdisjoint(range(first, line + 1))}
