"""Which entries hold a literal text, such as a path, which the postings would cut into words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from arx_engine.cache.view import View


def holding(view: View, texts: Iterable[str]) -> set[int]:
    """The entries with any of `texts` anywhere in their record, in the same letter case."""
    # GLOB is twice as quick as `instr`.
    stored = ["*" + re.sub(r"[*?\[]", r"[\g<0>]", json.dumps(text[:255])[1:-1]) + "*" for text in texts]
    condition = " OR ".join(["record GLOB ?"] * len(stored)) or "0"
    return {number for (number,) in view.db.execute(f"SELECT number FROM copies WHERE {condition}", stored)}
