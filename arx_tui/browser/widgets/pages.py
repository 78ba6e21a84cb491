"""Draws the pages that are no entry's: a suggestion, a problem, a file, a finding, and the welcome."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from arx_engine import Entry, Journal, Problem, counted, gist
from arx_tui.browser import keys
from arx_tui.browser.text import and_more, link_to, sentence, sign_of, source_lines, styled, wrapped
from arx_tui.browser.themes import Palette

if TYPE_CHECKING:
    from arx_engine import Finding, Suggestion

_LINES_AROUND = 3
_MAX_ENTRIES = 40
_MAX_FINDINGS = 8
_GIST_CHARS = 200
_ON_ACCEPTING = {
    "records": "import them as they are",
    "revert": "record it as tried and undone",
    "path": "revise that entry",
}


def blank_page(width: int, palette: Palette) -> list[Text]:
    return []


def welcome_page(journal: Journal, width: int, palette: Palette) -> list[Text]:
    name = journal.root.name
    heading = f"The journal of {name} has no entries yet." if journal.exists else f"{name} has no journal yet."
    ways_to_begin = {
        keys.shown("add"): "record the first decision",
        "arx import docs/adr": "bring in decision records",
        "arx-mcp setup CLIENT": "let an assistant read and record",
        "arx demo": "look around a sample first",
    }
    about = "arx keeps decisions and their reasons in .arx/, beside the code, and shows what holds now, and why."
    lines = [*wrapped(styled(heading, palette.strong), width), *wrapped(Text(about), width), Text()]
    for way, meaning in ways_to_begin.items():
        lines += wrapped(styled(meaning, palette.muted), width, styled(f"{way:22}", palette.key))
    return lines


def problem_page(problem: Problem, width: int, palette: Palette) -> list[Text]:
    place = styled(problem.path + (f", line {problem.line}" if problem.line else ""), palette.strong)
    fix = Text.assemble(("To fix it: ", palette.good), styled(problem.fix or ""))
    return wrapped(Text("\n\n").join((place, styled(problem.message), fix)), width)


def suggestion_page(journal: Journal, suggestion: Suggestion, width: int, palette: Palette) -> list[Text]:
    """Draw what accepting would write, and then the evidence."""
    from arx_tui.browser.widgets.markdown import rendered  # The markdown libraries are slow to load.

    outcome = f"press {keys.shown('accept')} to {_ON_ACCEPTING.get(suggestion.kind, 'record it as a decision')}"
    lines = wrapped(styled(suggestion.title, palette.strong), width)
    lines += wrapped(styled("+ suggested", palette.proposal) + styled(f" · {outcome}", palette.muted), width)
    facts = [("because", styled(suggestion.reason))] if suggestion.reason else []
    facts += [("governs", styled(", ".join(suggestion.paths), palette.code))] if suggestion.paths else []
    facts += (("rule", styled(rule, palette.bad)) for rule in suggestion.rules)
    for label, value in facts:
        lines += wrapped(value, width, styled(f"{label} ", palette.muted))
    lines += [Text(), *rendered(suggestion.body, width, palette)] if suggestion.body else []
    if suggestion.kind == "records":
        lines += and_more(suggestion.entries - suggestion.body.count("\n>\n") - 1, palette)
    if suggestion.line:
        around = journal.excerpt(suggestion.source, suggestion.line, _LINES_AROUND)
        lines += [Text(), *source_lines(around, suggestion.line, width, palette)]
    return lines


def path_page(
    journal: Journal, entries: Sequence[Entry] | None, findings: Sequence[Finding], width: int, palette: Palette
) -> list[Text]:
    """Draw a file's or a folder's findings, and the entries that govern it, if those are known yet."""
    lines = []
    for finding in findings[:_MAX_FINDINGS]:
        style = palette.of_severity[finding.severity]
        line = Text.assemble(styled(finding.place, style), " ", styled(headline(journal, finding)))
        lines += wrapped(line, width, styled("▎", style), styled("▎", style))
    lines += [*and_more(len(findings) - _MAX_FINDINGS, palette), Text()] if findings else []
    if entries is None:
        return lines
    named, everywhere = [entry for entry in entries if entry.paths], [entry for entry in entries if not entry.paths]
    if named:
        lines += [styled(f"Governed by {counted(len(named), 'entry', 'entries')}", palette.key), Text()]
    else:
        advice = f"No entry names this. Press {keys.shown('add')} to attach it to one."
        lines += [*wrapped(styled(advice, palette.muted), width), Text()]
    lines += (line for entry in named[:_MAX_ENTRIES] for line in _in_brief(entry, width, palette))
    lines += and_more(len(named) - _MAX_ENTRIES, palette)
    lines += [styled("Rules for every file", palette.muted)] if everywhere else []
    for entry in everywhere[:_MAX_ENTRIES]:
        lines += wrapped(link_to(entry, palette), width, sign_of(entry, palette))
    return lines + and_more(len(everywhere) - _MAX_ENTRIES, palette)


def finding_page(journal: Journal, finding: Finding, width: int, palette: Palette) -> list[Text]:
    lines = [styled(f"{finding.severity} · {finding.kind}", palette.of_severity[finding.severity])]
    if finding.path and finding.line:
        lines += source_lines(journal.excerpt(finding.path, finding.line, _LINES_AROUND), finding.line, width, palette)
    return [*lines, Text(), *wrapped(styled(sentence(journal.with_titles(finding.message))), width)]


def headline(journal: Journal, finding: Finding) -> str:
    """Return a finding's message without the reasons and the advice that follow the entry that it names."""
    return re.split(r"(?<=”)(?:\. |, because “)", journal.with_titles(finding.message), maxsplit=1)[0]


def _in_brief(entry: Entry, width: int, palette: Palette) -> Iterator[Text]:
    yield from wrapped(link_to(entry, palette), width, sign_of(entry, palette))
    about = [styled(", ".join(entry.paths), palette.code)]
    about += [styled(f"in {entry.journal}", palette.muted)] if entry.journal else []
    about += (styled(f"forbids “{text}”", palette.bad) for text in entry.forbids)
    about += (styled(rule, palette.bad) for rule in entry.rules)
    about += [styled("! in doubt", palette.caution)] if entry.in_doubt else []
    yield from wrapped(styled(" · ", palette.muted).join(about), width, "  ")
    if reasons := gist(entry.body, _GIST_CHARS):
        yield from wrapped(styled(reasons, palette.muted), width, "  ")
    yield Text()
