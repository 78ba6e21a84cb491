"""Who wrote an entry, as git tells it."""

from datetime import datetime
from typing import Any, NamedTuple

from arx_engine.model.summary import present, to_second
from arx_engine.model.text import one_line


class Provenance(NamedTuple):
    """The commit that first added an entry's file, or that gave an imported record's source this text."""

    author: str
    commit: str
    date: datetime
    pull_request: int | None = None

    def __str__(self) -> str:
        text = f"{one_line(self.author)}, {self.date:%Y-%m-%d}, {self.commit[:7]}"
        return f"{text}, #{self.pull_request}" if self.pull_request else text

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict() | {"date": to_second(self.date)})
