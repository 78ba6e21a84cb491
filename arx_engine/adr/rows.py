"""The rows of a table of decisions, each written out with its cells under their columns' names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from arx_engine.adr.vocabulary import STAGES, Vocabulary
from arx_engine.text.sources import EXTENSION

DIVIDER = re.compile(r"(?=.*\|)[ \t|:]*+-[-\s|:]*+$")
"""Matches the line below a table's names."""

_CELL_OR_BAR = re.compile(r"(?:\\.|`[^`]{1,200}`|[^|])++|\|")
_LINK_TO_A_RECORD = re.compile(rf"\]\(#|{EXTENSION}[#)]|(?<![\w-])(?i:adr|\d)[\w-]{{0,200}}+{EXTENSION}")


class Row(NamedTuple):
    id: str
    date: str
    scope: str
    lead: str  # what was decided
    lines: list[str]
    has_reason: bool


class _Columns(NamedTuple):
    """The place of each column that is understood."""

    id: int | None
    date: int | None
    scope: int | None
    question: int | None
    answer: int
    has_reason: bool
    has_title: bool  # whether the question is a title, which needs no answer after it


def rows_of(header: str, lines: Sequence[str], vocabulary: Vocabulary) -> list[Row]:
    """Return a row for each of a table's `lines`, and none if the table is not one of decisions."""
    names = [name.strip("*_`?: ") for name in _cells(header, 0)]
    columns = _columns(names, vocabulary)
    rows = [dict(enumerate(_cells(line, len(names)))) for line in lines] if columns else []
    if not columns or sum(_is_pointer(row, columns) for row in rows) * 2 > len(rows):
        return []
    # Where the decision is only "Adopted" or "Rejected", the first column says what was.
    verdicts = sum(vocabulary.is_a(_cell(row, columns.answer).partition("(")[0], *STAGES) for row in rows)
    if columns.question is None and verdicts * 2 > len(rows):
        columns = columns._replace(question=next((at for at in range(columns.answer) if at not in columns[:2]), None))
    return [_row(row, dict(enumerate(names)), columns) for row in rows]


def _columns(names: list[str], vocabulary: Vocabulary) -> _Columns | None:
    def places(*kinds: str) -> list[int]:
        return [at for kind in kinds for at, name in enumerate(names) if vocabulary.is_a(name, kind)]

    has_reason = bool(places("reason"))
    # "Decision" holds the question where "Choice" holds the answer, and the answer where "Topic" holds the question.
    answer = next(iter(places("answer", "verdict") or places("title" if has_reason else "")), None)
    question = next((at for at in places("title", "verdict", "question") if at != answer), None)
    id = next((at for at, name in enumerate(names[:2]) if name in ("#", "№") or vocabulary.is_a(name, "id")), None)
    # In "Option | Decision | Reason", each row is one way to settle the same question.
    if answer is None or (question is None and any(at < answer for at in places("options"))):
        return None
    date, scope = min(places("date"), default=None), min(places("area"), default=None)
    if not has_reason and id is None and date is None and question is None:
        return None
    return _Columns(id, date, scope, question, answer, has_reason, question in places("title"))


def _row(cells: dict[int, str], names: dict[int, str], columns: _Columns) -> Row:
    id, date, scope, question, answer = (_cell(cells, column) for column in columns[:5])
    lead = f"{question.rstrip('.:')}{'' if question.endswith('?') else ':'} {answer}" if question else answer
    lines = []
    for at, cell in cells.items():
        if at != columns.id and _cell(cells, at):
            lines += [f"**{names[at]}:** {cell}" if names.get(at) else cell, ""]
    lead = question if columns.has_title and question else lead
    # A question is struck out once it has an answer, and an answer once it no longer holds.
    if re.fullmatch("~~[^~]+~~", answer) or (id.startswith("~~") and not question):
        lead = f"~~{lead.replace('~~', '')}~~"
    return Row(re.sub(r"<[^<>]*>|[*`~#]", "", id).strip(), date, scope, lead, lines, columns.has_reason)


def _cells(line: str, width: int) -> list[str]:
    """Cut a row at its bars. One in code is part of its cell, unless the row would then have too few."""
    if struck := re.fullmatch(r"\s*~~(\|[^~]*)~~\s*", line):
        return [cell and f"~~{cell}~~" for cell in _cells(struck[1], width)]
    cells = [""]
    for piece in _CELL_OR_BAR.findall(line.strip().removeprefix("|")):
        if piece == "|":
            cells.append("")
        else:
            cells[-1] = piece
    if len(cells) < width:
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _cell(row: dict[int, str], column: int | None) -> str:
    """Return a cell, or nothing if it is missing or only a dash."""
    text = "" if column is None else row.get(column, "")
    return text if text.strip("-–— ") else ""


def _is_pointer(row: dict[int, str], columns: _Columns) -> bool:
    """Tell whether a row only leads to a record elsewhere: its name is a link, or it has a link and no reason."""
    names = (_cell(row, column) for column in (columns.id, columns.question, columns.answer))
    if any(re.fullmatch(r"[*_]*+\[[^\]]*+\](?:\([^()]*+\)|\[[^\]]*+\])[*_]*", name) for name in names):
        return True
    return not columns.has_reason and any(_LINK_TO_A_RECORD.search(cell) for cell in row.values())
