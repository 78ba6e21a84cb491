"""An entry as a list shows it, with its computed state. Most commands need no more, and do not load `entry`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

TYPES = ("decision", "assumption", "clarification", "blocker", "risk", "override", "defer", "tombstone", "proposal")
STATES = ("active", "superseded", "reversed")
RESOLVABLE = ("blocker", "risk", "defer")
"""The types that a clarification closes."""
NEVER_IN_FORCE = ("tombstone", "proposal")
PERSON = "human"
"""The actor of a person. Any other is an assistant."""


def is_person(actor: str) -> bool:
    """Tell whether an actor, as a caller spells it, is a person."""
    return actor.strip().lower() == PERSON


def to_second(when: datetime) -> str:
    """A UTC date as JSON and plain output give it."""
    return when.isoformat()[:19] + "Z"


def present(**values: Any) -> dict[str, Any]:
    """The JSON shapes leave absent values out."""
    return {key: value for key, value in values.items() if value is not None}


class Revised(NamedTuple):
    """What a revision takes from its other versions."""

    decided: datetime
    by_person: bool


@dataclass(frozen=True, kw_only=True)
class Summary:
    """An entry without its body and links."""

    id: str
    type: str
    state: str
    title: str
    scope: str | None
    date: datetime
    actor: str
    archived: bool
    status: str | None
    """What an imported record says of itself, such as "accepted". It has no bearing on `state`."""
    revised: Revised | None = None
    """Set where the entry has several versions."""
    marks: tuple[str, ...] = ()
    """Those of "fork", "in doubt" and "amended" that apply."""

    @property
    def active(self) -> bool:
        return self.state == "active"

    @property
    def in_force(self) -> bool:
        return self.active and self.type not in NEVER_IN_FORCE

    @property
    def decided(self) -> datetime:
        """The date of the first version that was not a proposal; failing that, of the first."""
        return self.revised.decided if self.revised else self.date

    @property
    def by_assistant(self) -> bool:
        """Whether no version of it is by a person."""
        return not self.revised.by_person if self.revised else self.actor != PERSON

    @property
    def fork(self) -> bool:
        """Whether lines part here, or this is one of the current entries that disagree."""
        return "fork" in self.marks

    @property
    def in_doubt(self) -> bool:
        return "in doubt" in self.marks

    @property
    def amended(self) -> bool:
        return "amended" in self.marks

    def to_json(self) -> dict[str, Any]:
        return present(
            id=self.id,
            type=self.type,
            state=self.state,
            title=self.title,
            scope=self.scope,
            date=to_second(self.date),
            actor=self.actor,
            status=self.status,
            in_doubt=self.in_doubt or None,
            fork=self.fork or None,
        )
