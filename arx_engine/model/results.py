"""What listing and searching take and give back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypedDict, TypeVar, overload

from arx_engine.model.summary import Summary, present

T = TypeVar("T", bound=Summary, covariant=True)
Words = str | Sequence[str] | None
Dates = str | date | Sequence[str | date] | None


class Filters(TypedDict, total=False):
    """Keyword arguments that narrow a list, a search or an export. A date may be text, a `date` or a `datetime`.

    A list of values counts as the same filter repeated in a query.
    """

    type: Words
    state: Words
    scope: Words
    actor: Words
    path: Words
    since: Dates
    until: Dates
    as_of: Dates
    status: Words
    author: Words
    is_: Words


@dataclass(frozen=True, kw_only=True)
class Listed(Summary):
    """An entry in a list."""

    current: tuple[Summary, ...]
    """What holds in its place, if it is inactive."""

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | present(current=None if self.active else [now.to_json() for now in self.current])


@dataclass(frozen=True)
class Page(Sequence[T]):
    """A sequence of entries that knows its place among `total` matches."""

    entries: tuple[T, ...]
    total: int
    offset: int
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    """What the person should know beside the entries, a sentence each."""

    @property
    def next_offset(self) -> int | None:
        end = self.offset + len(self.entries)
        return end if end < self.total else None

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self.entries[index]

    def to_json(self) -> dict[str, Any]:
        entries = [entry.to_json() for entry in self.entries]
        return present(entries=entries, total=self.total, next_offset=self.next_offset)
