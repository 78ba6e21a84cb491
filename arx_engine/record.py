"""What one file or archive line says, and how several copies of an id make one record."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from arx_engine.fields import CARRIED, FIELDS, FRONT_MATTER, LINK_KEYS, Fields
from arx_engine.homes import Home
from arx_engine.problem import INCLUDED_PATH, Problem, place_path
from arx_engine.text import ids, sources
from arx_engine.text.encoding import readable_name

T = TypeVar("T")

_KEYS = (*(field.key for field in FIELDS), "extra")


class lazy(Generic[T]):
    """An attribute that is worked out at its first use, unless it was set before.

    `functools.cached_property` holds a lock in Python 3.11, which could deadlock with the cache's.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, holder: object, owner: type) -> T:
        if holder is None:
            return self  # type: ignore[return-value]
        # Of two threads that both work it out, the first one's value stays.
        value: T = vars(holder).setdefault(self._compute.__name__, self._compute(holder))
        return value


class Record(Fields):
    """The fields of an entry as they are written. It never changes: `having` and `adding` make new ones."""

    extra: Mapping[str, Any] = MappingProxyType({})
    """The keys that are not arx's own."""

    def __init__(self, **values: Any) -> None:
        for key, value in values.items():
            if key not in _KEYS:
                raise TypeError(f"unknown field '{key}'")
            if value:
                setattr(self, key, tuple(value) if isinstance(value, list) else value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and (self is other or self.content() == other.content())

    def __repr__(self) -> str:
        return f"Record({self.head()})"

    def head(self) -> dict[str, Any]:
        """Return all that it has but the body."""
        return {key: value for key in _KEYS if key != "body" and (value := getattr(self, key))}

    def content(self) -> str:
        """Return a text that is equal for equal records, without reading the body."""
        return json.dumps([self.head(), self.text_key], sort_keys=True)

    def having(self, **values: Any) -> Record:
        return Record(**{**self.head(), "body": self.body, **values})

    def adding(self, **lists: Iterable[str]) -> Record:
        return self.having(**{key: tuple(dict.fromkeys((*getattr(self, key), *more))) for key, more in lists.items()})

    def front_matter(self) -> dict[str, Any]:
        """Return arx's own keys as a file and an archive line hold them."""
        values = ((name, field, getattr(self, field.key)) for name, field in FRONT_MATTER.items())
        return {name: field.written(value) for name, field, value in values if value}

    def texts(self) -> list[str]:
        """Return all the free text in it."""
        found = [self.title, *self.other_scopes]
        for field in FIELDS:
            if field.given and not field.is_link and (value := getattr(self, field.key)):
                found += value if field.many else [str(value)]
        return [*found, *map(str, self.extra.values())]

    def extra_text(self, key: str) -> str | None:
        value = self.extra.get(key)
        return value if value and isinstance(value, str) else None

    def wording(self, entry_of: Callable[[str], Hashable] = str) -> tuple[object, ...]:
        """Return a value that is equal for two versions that say the same, whoever wrote them and when.

        `entry_of` gives one value for all the ids that count as one entry.
        """
        said: list[object] = []
        for field in (field for field in FIELDS if field.carried):
            value = getattr(self, field.key)
            if field.many:
                value = frozenset(map(entry_of, value) if field.is_link else value)
            said.append(value)
        return tuple(said)

    def substance(self) -> str:
        """Return everything but the links, as a text that is equal for equal copies."""
        return json.dumps([getattr(self, key) or None for key in _KEYS if key not in LINK_KEYS], sort_keys=True)

    # The cache keeps these beside the head, so that a snapshot loads quickly and few answers need a body.

    @lazy
    def has_links(self) -> bool:
        return any(getattr(self, key) for key in LINK_KEYS)

    @lazy
    def text_key(self) -> int:
        """A hash of the title and the body."""
        from hashlib import blake2b

        text = f"{self.title}\0{self.body}".encode(errors="replace")
        return int.from_bytes(blake2b(text, digest_size=8).digest(), signed=True)

    @lazy
    def label(self) -> str | None:
        """What people call an imported record, such as "ADR-24"."""
        source = self.extra_text("source")
        return sources.record_label(source, self.body) if source else None

    @lazy
    def references(self) -> Sequence[str]:
        """The ids in the body, and the sources that its links may lead to."""
        found = ids.standard_ids(self.body)
        if "](" in self.body or "]:" in self.body:
            for target in sources.link_targets(self.body):
                found += sources.link_candidates(target, self.extra_text("source"))
        return list(dict.fromkeys(found))


# Plain defaults on the class are several times quicker to look up than the table's.
for _field in FIELDS:
    setattr(Record, _field.key, _field.default)


class Copy(Record):
    """A record in its place: a file in `journal/` or in `included/`, or else a line of the archive."""

    home = Home()
    name: str | None = None
    line: int | None = None
    number: int = 0
    """What the cache knows its text by. It is 0 for a copy from elsewhere."""
    _written: Copy | None = None

    @classmethod
    def of(cls, record: Record, home: Home, name: str | None = None, line: int | None = None) -> Copy:
        copy = cls(**record.head(), body=record.body)
        copy.home, copy.name, copy.line = home, name, line
        return copy

    def read_as(self, **changes: Any) -> Copy:
        """Return it with the id and the links that it has among other journals. Its body is not read for that."""
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), name=self.name, _written=self, **changes)
        return other

    @property
    def as_written(self) -> Copy:
        return self._written or self

    @property
    def file(self) -> str:
        """From the top."""
        return self.home.prefix + self._in_project(self.name)

    @property
    def path(self) -> str:
        """From the project's root, as it is shown."""
        return self.home.path + self._in_project(self.name and readable_name(self.name))

    def _in_project(self, name: str | None) -> str:
        return f"{INCLUDED_PATH}/{name}" if self.home.is_included else place_path(name)

    def problem(self, severity: str, kind: str, message: str, fix: str) -> Problem:
        return Problem(severity, kind, self.path, message, self.line, self.id, fix)


def prevailing(copies: Sequence[Copy]) -> Copy:
    """Choose the copy whose text counts. Position never decides, so neither does the direction of a merge."""

    def rank(copy: Copy) -> tuple[bool, bool, str, str, str]:
        is_named_after_id = copy.name == f"{copy.id}.md"
        return copy.name is not None, is_named_after_id, copy.substance(), copy.content(), copy.name or ""

    return max(copies, key=rank) if copies[1:] else copies[0]


def merged(copies: Sequence[Copy]) -> Record:
    """Return the prevailing copy, with the links of all."""
    if not copies[1:]:
        return copies[0]
    links = {key: sorted(id for copy in copies for id in getattr(copy, key)) for key in LINK_KEYS}
    return prevailing(copies).adding(**links)


def repeated(record: Record, actor: str, moment: str) -> Record:
    """Draft an entry that says what `record` does, and has no place in its lineage yet."""
    carried = {field.key: getattr(record, field.key) for field in FIELDS if field.carried}
    return Record(**carried, actor=actor, moment=moment, extra=record.extra)


def revised(record: Record, actor: str, moment: str) -> Record:
    """Draft the next version of `record`."""
    return repeated(record, actor, moment).having(supersedes=[record.id], revises=[record.id])


def as_revision(record: Record, superseded: Iterable[Record]) -> Record:
    """Make `record` a revision of those of `superseded` that it repeats. Older journals have no `revises`."""
    olds = [old for old in superseded if old.id != record.id and _repeats(record, old)]
    if all(old.id in record.revises for old in olds):
        return record
    if record.revises:
        # It has carried over all that its writer wanted.
        return record.adding(revises=[old.id for old in olds])
    for old in olds:
        lost = {field.key: getattr(old, field.key) for field in CARRIED if not field.inherited}
        record = record.adding(revises=[old.id], **lost).having(severity=record.severity or old.severity)
        source = old.extra_text("source")
        if source and not record.extra_text("source"):
            record = record.having(extra={**record.extra, "source": source})
    return record


def _repeats(record: Record, old: Record) -> bool:
    if record.title != old.title or "tombstone" in (record.type, old.type):
        return False
    source = record.extra_text("source")
    has_same_source = source is not None and source == old.extra_text("source")
    return has_same_source or (record.type, record.text_key) == (old.type, old.text_key)


def scope_key(scope: str | None) -> str:
    """Spell a scope as filters compare it. The final `/` lets one prefix test cover it and its sub-scopes."""
    return unicodedata.normalize("NFC", scope or "").strip().strip("/").casefold() + "/"
