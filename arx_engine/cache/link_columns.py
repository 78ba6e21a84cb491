"""The links that end an entry, as a few long lists. Every answer needs those of the present, so they are kept ready."""

import json
from array import array
from sqlite3 import Connection
from typing import NamedTuple

from arx_engine.cache.schema import END_OF_TIME, get_meta, set_meta

_ENDING = "whole AND kind IN ('supersedes', 'reverses')"
_QUERY = f"""
SELECT json_array(
    json_group_array(old) FILTER (WHERE {_ENDING}),
    json_group_array(new) FILTER (WHERE {_ENDING}),
    json_group_array(old) FILTER (WHERE whole AND kind = 'revises'),
    json_group_array(new) FILTER (WHERE whole AND kind = 'revises'),
    -- `reversed_by` counts even when the entry that it names is absent.
    json_group_array(old) FILTER (WHERE kind = 'reverses' AND was NOT NULL),
    json_group_array(old) FILTER (WHERE was >= became AND {_ENDING}),
    json_group_array(old) FILTER (WHERE NOT whole)
) FROM (
    SELECT old, new, kind, o.moment AS was, n.moment AS became, o.moment NOT NULL AND n.moment NOT NULL AS whole
    FROM links CROSS JOIN entries o ON o.number = old CROSS JOIN entries n ON n.number = new
) WHERE ifnull(was, '') <= ?1 AND ifnull(became, '') <= ?1
"""


class LinkColumns(NamedTuple):
    olds: list[int]
    news: list[int]
    revised: list[int]
    revisions: list[int]
    reversed: list[int]
    backward: list[int]
    """Old entries that are dated no earlier than a successor. Every cycle has one."""
    dangling: list[int]


def store(db: Connection) -> None:
    for name, numbers in _gathered(db, END_OF_TIME)._asdict().items():
        set_meta(db, name, array("I", numbers).tobytes())


def load(db: Connection, as_of: str | None) -> LinkColumns:
    if as_of:
        return _gathered(db, as_of)
    return LinkColumns._make(array("I", get_meta(db, name) or b"").tolist() for name in LinkColumns._fields)


def _gathered(db: Connection, until: str) -> LinkColumns:
    return LinkColumns._make(json.loads(db.execute(_QUERY, (until,)).fetchone()[0]))
