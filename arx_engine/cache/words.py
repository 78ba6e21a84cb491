"""The journal's vocabulary, and which entries hold a run of terms."""

from __future__ import annotations

from collections.abc import Iterable

from arx_engine.cache import postings
from arx_engine.cache.view import IN_LIST, View

_AFTER_ALL = "\U0010ffff"


def completions(view: View, prefix: str) -> list[str]:
    """The terms of the words that begin with `prefix`."""
    sql = "SELECT DISTINCT term FROM words WHERE word >= ? AND word < ?"
    return [term for (term,) in view.db.execute(sql, (prefix, prefix + _AFTER_ALL))]


def most_used(view: View, words: Iterable[str]) -> str | None:
    sql = f"SELECT word FROM words WHERE word {IN_LIST} ORDER BY uses DESC, word LIMIT 1"
    row = view.among(sql, words).fetchone()
    return row[0] if row else None


def most_used_prefix(view: View, prefixes: Iterable[str]) -> str | None:
    sql = (
        "SELECT value FROM json_each(?) CROSS JOIN words WHERE word >= value AND word < value || ?"
        " ORDER BY uses DESC, length(value) DESC, value LIMIT 1"
    )
    row = view.among(sql, prefixes, _AFTER_ALL).fetchone()
    return row[0] if row else None


def holders(view: View, sequence: str) -> list[int]:
    """The entries that hold these terms side by side, and whole: -java leaves JavaScript in."""
    lists = sorted((postings.read(view.db, term)[0] for term in set(sequence.split())), key=len)
    if not lists:
        return []
    sql = f"SELECT number FROM sequences WHERE number {IN_LIST} AND instr(terms, ?)"
    rows = view.among(sql, set(lists[0]).intersection(*lists), f" {sequence}")
    return [number for (number,) in rows]


def sequences(view: View, numbers: Iterable[int]) -> list[tuple[int, str]]:
    """Each entry's terms in order, with a space before and after each."""
    return view.among(f"SELECT number, terms FROM sequences WHERE number {IN_LIST}", numbers).fetchall()


def holder_counts(view: View, terms: Iterable[str]) -> dict[str, int]:
    """How many entries hold each term."""
    sql = "SELECT value, (SELECT ifnull(sum(length(data)), 0) FROM postings WHERE term = value) FROM json_each(?)"
    return {term: size // postings.POSTING_BYTES for term, size in view.among(sql, terms)}
