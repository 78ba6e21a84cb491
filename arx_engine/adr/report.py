"""What an import did."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from arx_engine.entry import EndedRule
from arx_engine.text.clean import present
from arx_engine.text.secrets import REDACTED


class Dependent(NamedTuple):
    """An entry that rests on, or amends, one that an import changed."""

    id: str
    title: str
    in_doubt: bool
    """Whether its ground has fallen, and was not only revised."""


class Imported(NamedTuple):
    """An entry that an import wrote."""

    source: str
    id: str
    type: str
    title: str
    date: str
    date_from: str
    """ "record", "name" (of its file), "commit" or "file"."""
    change: str
    """ "new", "revised" (the source changed), "linked" (repeated to carry a later link), "corrected" (an earlier
    import misread it), "moved", "reinstated" or "reversed"."""
    status: str | None = None
    dependents: tuple[Dependent, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict() | {"dependents": [one._asdict() for one in self.dependents] or None})


class Linked(NamedTuple):
    """A link between two sources, which the new one's entry holds."""

    old: str
    new: str
    old_id: str
    new_id: str
    split: bool = False
    kind: str = "supersedes"
    """Or "challenges", "amends" or "rests_on"."""


class Skipped(NamedTuple):
    source: str
    reason: str
    id: str | None = None
    """The entry that already stands for it."""


class Unresolved(NamedTuple):
    """Something that a source says, and that the import did not act on."""

    source: str
    reason: str
    text: str | None = None


class Redacted(NamedTuple):
    """A file whose credentials were left out of its entries."""

    source: str
    kinds: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.source} holds {' and '.join(self.kinds)}, which the journal has as {REDACTED}; revoke it"


class ImportReport(NamedTuple):
    imported: tuple[Imported, ...]
    linked: tuple[Linked, ...]
    skipped: tuple[Skipped, ...]
    unresolved: tuple[Unresolved, ...]
    ended_rules: tuple[EndedRule, ...] = ()
    redacted: tuple[Redacted, ...] = ()
    guesses: tuple[str, ...] = ()
    """A sentence for each file whose encoding was guessed."""

    @property
    def notes(self) -> list[str]:
        return [*map(str, self.ended_rules), *map(str, self.redacted), *self.guesses]

    @classmethod
    def of(cls, items: Sequence[object]) -> ImportReport:
        by_source = attrgetter("source")
        return cls(
            tuple(item for item in items if isinstance(item, Imported)),
            tuple(item for item in items if isinstance(item, Linked)),
            tuple(sorted((item for item in items if isinstance(item, Skipped)), key=by_source)),
            tuple(sorted((item for item in items if isinstance(item, Unresolved)), key=by_source)),
            tuple(item for item in items if isinstance(item, EndedRule)),
            tuple(item for item in items if isinstance(item, Redacted)),
            tuple(item for item in items if isinstance(item, str)),
        )

    def to_json(self) -> dict[str, Any]:
        def listed(items: Iterable[Linked | Skipped | Unresolved | Redacted]) -> list[dict[str, Any]]:
            return [present(**item._asdict()) for item in items]

        return present(
            imported=[entry.to_json() for entry in self.imported],
            linked=listed(self.linked),
            skipped=listed(self.skipped),
            unresolved=listed(self.unresolved),
            ended_rules=[rule.to_json() for rule in self.ended_rules] or None,
            redacted=listed(self.redacted) or None,
        )
