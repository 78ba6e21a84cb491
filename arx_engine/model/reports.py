"""What the journal says about itself as a whole."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from arx_engine.entry import Entry, Fork
from arx_engine.model.summary import Summary, present
from arx_engine.problem import Problem
from arx_engine.text.clean import counted

AGEING_DAYS = 30
"""How old an assumption, risk or deferral is before the review asks whether it still holds."""


class Overview(NamedTuple):
    active: int
    superseded: int
    reversed: int
    forks: int
    scopes: Mapping[str, int]
    """Each scope with its number of entries, revisions not counted, the most used first."""
    actors: tuple[str, ...]
    days: tuple[date, ...]
    """The local days on which entries are dated, in order."""
    revisions: int = 0
    """How many of the `total` are versions that a later one stands for."""
    doubts: int = 0
    proposals: int = 0
    """The open ones."""

    @property
    def total(self) -> int:
        return self.active + self.superseded + self.reversed


class Review(NamedTuple):
    """What needs a person. An entry stands under the first of doubts, proposals and the rest that fits it."""

    forks: tuple[Fork, ...]
    blockers: tuple[Summary, ...]
    ageing: tuple[Summary, ...]
    """Active assumptions, risks and deferrals older than `AGEING_DAYS`, oldest first."""
    by_assistants: tuple[Summary, ...]
    """Active entries of the last seven days whose actor is not `human`."""
    problems: tuple[Problem, ...]
    doubts: tuple[Entry, ...] = ()
    """Whole entries, so that `fallen` says why."""
    proposals: tuple[Entry, ...] = ()

    def to_json(self) -> dict[str, Any]:
        found = {name: [item.to_json() for item in items] for name, items in self._asdict().items()}
        found["doubts"] = [Summary.to_json(entry) | {"fallen": list(entry.fallen)} for entry in self.doubts]
        found["proposals"] = [Summary.to_json(one) | present(reason=one.waiting_because) for one in self.proposals]
        return found


class Compaction(NamedTuple):
    moved: tuple[Summary, ...]
    remaining: int
    """Entries still in `journal/`."""
    too_recent: int
    in_doubt: int
    """Old inactive entries that stay, because a file has a problem or was edited meanwhile."""
    uncommitted: int = 0
    """Old inactive entries that stay until git has their files as they stand."""

    @property
    def notes(self) -> list[str]:
        """Why inactive entries stay, a sentence for each reason."""
        reasons = {
            "too recent to move; an age of 0 days moves them": self.too_recent,
            "left in place, because a file has a problem or just changed; see `arx doctor`": self.in_doubt,
            "not committed yet; commit first, or `git stash` and `git reset` could destroy them": self.uncommitted,
        }
        return [
            f"{counted(count, 'inactive entry is', 'inactive entries are')} {reason}"
            for reason, count in reasons.items()
            if count
        ]

    def to_json(self) -> dict[str, int]:
        return {"moved": len(self.moved), "remaining": self.remaining}


class Diagnosis(NamedTuple):
    problems: tuple[Problem, ...]
    fixed: tuple[str, ...]
    """What was mended, a sentence each."""


class Redaction(NamedTuple):
    changed: tuple[str, ...]
    """The files, from the project's root or else whole."""
    remaining: tuple[str, ...]
    """Files that hold the text where arx does not edit: in a key such as `scope`, or as an imported record's source."""

    @property
    def notes(self) -> list[str]:
        notes = [f"{path} still holds the text, where arx does not edit; remove it by hand" for path in self.remaining]
        return [
            *notes,
            "git's history still holds the text if it was ever committed, as do other branches, clones and any site"
            " or export. If it is a credential, revoke it",
        ]

    def to_json(self) -> dict[str, Any]:
        return {"changed": list(self.changed), "remaining": list(self.remaining)}
