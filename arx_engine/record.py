"""What one file or archive line says, and how several copies of one id make one entry."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from arx_engine.fields import CARRIED, LINK_KEYS, LIST_KEYS, RELATION_KEYS, TEXT_LISTS
from arx_engine.model.summary import Summary
from arx_engine.text.dates import to_datetime, to_timestamp


class Record(NamedTuple):
    id: str
    type: str
    actor: str
    moment: str
    title: str
    scope: str | None = None
    body: str = ""
    supersedes: Sequence[str] = ()
    reverses: Sequence[str] = ()
    reversed_by: Sequence[str] = ()
    paths: Sequence[str] = ()
    split: bool = False
    extra: dict[str, Any] | None = None
    revises: Sequence[str] = ()
    challenges: Sequence[str] = ()
    rests_on: Sequence[str] = ()
    amends: Sequence[str] = ()
    forbids: Sequence[str] = ()

    def having(self, values: Mapping[str, Any]) -> Record:
        """A copy with these fields, which are named as `fields` declares them."""
        return self._replace(**values)

    def adding(self, lists: Mapping[str, Iterable[str]]) -> Record:
        """A copy with more items in its lists."""
        return self.having({key: tuple(dict.fromkeys((*getattr(self, key), *more))) for key, more in lists.items()})

    def stored(self) -> dict[str, str | list[str] | bool]:
        """Its keys as a file and an archive line hold them, but for the body and `extra`."""
        values: dict[str, str | list[str] | bool] = {
            "id": self.id,
            "type": self.type,
            "actor": self.actor,
            "date": to_timestamp(self.moment),
            "title": self.title,
        }
        if self.scope:
            values["scope"] = self.scope
        for key in LIST_KEYS:
            if items := getattr(self, key):
                values[key] = items[0] if len(items) == 1 and key in LINK_KEYS else list(items)
        if self.split:
            values["split"] = True
        return values

    def texts(self) -> list[str]:
        """Return all that a writer may have put in it freely."""
        lists = (text for field in TEXT_LISTS for text in getattr(self, field.key))
        return [self.title, self.scope or "", self.body, *lists, *map(str, (self.extra or {}).values())]

    def extra_text(self, key: str) -> str | None:
        value = (self.extra or {}).get(key)
        return value if value and isinstance(value, str) else None

    def summary(self, state: str) -> Summary:
        """For a record that the index does not hold."""
        return Summary(
            id=self.id,
            type=self.type,
            state=state,
            title=self.title,
            scope=self.scope,
            date=to_datetime(self.moment),
            actor=self.actor,
            archived=False,
            status=self.extra_text("status"),
        )

    def wording(self, entry_of: Callable[[str], Hashable] = str) -> tuple[object, ...]:
        """Equal for two versions that say the same, whoever wrote them and when.

        `entry_of` gives one value for all the ids that count as one entry.
        """
        texts = (frozenset(getattr(self, field.key)) for field in TEXT_LISTS)
        links = (frozenset(map(entry_of, getattr(self, key))) for key in RELATION_KEYS)
        return self.type, self.title, self.scope, self.body, *texts, *links

    def substance(self) -> str:
        """Everything but the links, as text that is equal for equal copies."""
        unlinked = self.having(dict.fromkeys(LINK_KEYS, ()))._replace(extra=self.extra or None)
        return json.dumps(unlinked, sort_keys=True)


class Copy(NamedTuple):
    """A record and its place: a file in `journal/`, or else a line of the archive."""

    record: Record
    name: str | None
    line: int | None = None


def prevailing(copies: Sequence[Copy]) -> Copy:
    """The copy whose text counts. Position never decides, so neither does the direction of a merge."""
    if len(copies) == 1:
        return copies[0]

    def rank(copy: Copy) -> tuple[bool, bool, str, str, str]:
        record = copy.record
        named_after_id = copy.name == f"{record.id}.md"
        return copy.name is not None, named_after_id, record.substance(), json.dumps(record), copy.name or ""

    return max(copies, key=rank)


def merged(copies: Sequence[Copy]) -> Record:
    """The prevailing copy, with the links of all."""
    record = prevailing(copies).record
    if len(copies) == 1:
        return record
    return record.adding({key: sorted(id for copy in copies for id in getattr(copy.record, key)) for key in LINK_KEYS})


def repeated(record: Record, actor: str, moment: str) -> Record:
    """A draft that carries over all of `record` but its place in a lineage."""
    carried = {field.key: tuple(getattr(record, field.key)) for field in CARRIED}
    draft = Record("", record.type, actor, moment, record.title, record.scope, record.body, extra=record.extra)
    return draft.having(carried)


def revised(record: Record, actor: str, moment: str) -> Record:
    """A draft of the next version of `record`."""
    return repeated(record, actor, moment)._replace(supersedes=(record.id,), revises=(record.id,))


def as_revision(record: Record, superseded: Iterable[Record]) -> Record:
    """`record` as a revision of those of `superseded` that it repeats. Older journals have no `revises`."""
    repeated_ones = [old for old in superseded if old.id != record.id and _repeats(record, old)]
    if not repeated_ones or set(record.revises) == {old.id for old in repeated_ones}:
        return record
    if record.revises:
        # It has carried over all that its writer wanted.
        return record.adding({"revises": [old.id for old in repeated_ones]})
    for old in repeated_ones:
        lost = {field.key: getattr(old, field.key) for field in CARRIED if not field.inherited}
        record = record.adding({"revises": [old.id], **lost})
        source = old.extra_text("source")
        if source and not record.extra_text("source"):
            record = record._replace(extra={**(record.extra or {}), "source": source})
    return record


def _repeats(record: Record, old: Record) -> bool:
    if record.title != old.title or "tombstone" in (record.type, old.type):
        return False
    source = record.extra_text("source")
    return (record.type, record.body) == (old.type, old.body) or bool(source and source == old.extra_text("source"))


def scope_key(scope: str) -> str:
    """A scope as filters compare it. The final `/` lets one prefix test cover it and its sub-scopes."""
    return unicodedata.normalize("NFC", scope).strip().strip("/").casefold() + "/"
