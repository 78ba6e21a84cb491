"""One model's vectors for one journal: in memory for searching, and in a cache for the next process."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from arx_engine.cache import vectors as tables
from arx_engine.cache.revision import Revision
from arx_engine.text.prose import passages

if TYPE_CHECKING:
    from arx_engine.cache.view import View
    from arx_engine.meaning.model import Model, Vector
    from arx_engine.workspace import Workspace

_FORMAT = 3
"""Change it with anything that gives one text another vector, here, in the model or in `passages`."""
_SLICE = 4096


class Text(NamedTuple):
    title: str
    body: str

    @property
    def passages(self) -> list[str]:
        return passages(self.body)

    @property
    def key(self) -> int:
        data = "\0".join(self).encode(errors="replace")
        return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


class Vectors:
    """Not for several threads at once, but for `embedded`."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self.model = model
        self._cache = workspace.cache(f"vectors-{model.choice.checksum[:12]}", tables.SCHEMA, _FORMAT)
        # A byte for each dimension: a quarter of the memory, and a cosine is off by a thousandth.
        self._row = np.dtype([("scale", "<f4"), ("values", "i1", model.dimensions)])
        self._revision = self._build = ""
        self._stamps: dict[int, int] = {}
        self._last_number = 0
        self._rows = bytearray()
        self._owners = array("i")
        """The entry of each row."""
        self.waiting: dict[int, int] = {}
        """The entries that have no vector yet, oldest first, and their keys."""

    def __len__(self) -> int:
        return len(self._owners)

    def catch_up(self, view: View) -> None:
        """Follow the index. What the cache has is loaded, and the rest is `waiting`."""
        if view.revision == self._revision:
            return
        build, stamps = Revision.parse(view.revision).build, tables.stamps(view)
        before = self._stamps if build == self._build else {}
        fresh = {number: stamp for number, stamp in stamps.items() if before.get(number) != stamp}
        keys = self._keys(view, build, fresh)
        self._drop({number for number in self._stamps if number in fresh or number not in stamps})
        self._revision, self._build, self._stamps = view.revision, build, stamps
        self._last_number = max(stamps, default=0)
        self.waiting.update((number, keys[number]) for number in sorted(keys))
        for numbers in _slices(list(keys)):
            self._load(numbers)

    def _keys(self, view: View, build: str, stamps: Mapping[int, int]) -> dict[int, int]:
        keys = self._cache.read(lambda db: tables.known_keys(db, build, stamps)) if stamps else {}
        new: dict[int, int] = {}
        for numbers in _slices([number for number in stamps if number not in keys]):
            new.update(zip(numbers, (text.key for text in _texts(view, numbers)), strict=True))
        if new:
            self._cache.write(lambda db: tables.store_keys(db, build, stamps, new))
        if new and not keys and build != self._build:
            self._cache.write(lambda db: tables.prune(db, build))
        return keys | new

    def _drop(self, numbers: Collection[int]) -> None:
        for number in numbers:
            self.waiting.pop(number, None)
        size = self._row.itemsize
        for place in reversed([place for place, owner in enumerate(self._owners) if owner in numbers]):
            # The last row fills the gap.
            self._owners[place], self._rows[place * size : (place + 1) * size] = self._owners[-1], self._rows[-size:]
            del self._owners[-1], self._rows[-size:]

    def _load(self, numbers: Sequence[int]) -> None:
        keys = {self.waiting[number] for number in numbers}
        self._place(numbers, self._cache.read(lambda db: tables.read(db, keys, self._row.itemsize)))

    def _place(self, numbers: Sequence[int], rows: Mapping[int, bytes]) -> None:
        for number in numbers:
            if self.waiting.get(number) in rows:
                self._rows += rows[self.waiting.pop(number)]
                self._owners.append(number)

    def next_texts(self, view: View, count: int) -> dict[int, Text]:
        """Up to `count` of the newest entries that wait, and that no other process has embedded meanwhile."""
        while numbers := list(islice(reversed(self.waiting), count)):
            self._load(numbers)
            if left := [number for number in numbers if number in self.waiting]:
                return dict(zip(left, _texts(view, left), strict=True))
        return {}

    def embedded(self, text: Text) -> bytes:
        vector = self.model.of_entry(text.title, text.passages)
        scale = float(np.abs(vector).max()) / 127 or 1.0
        return np.array((scale, np.rint(vector / scale)), self._row).tobytes()

    def keep(self, numbers: Sequence[int], rows: Mapping[int, bytes]) -> None:
        """Store `rows` by their keys, and give them to those of `numbers` that still wait for them."""
        if rows:
            self._cache.write(lambda db: tables.store(db, rows.items()))
            self._place(numbers, rows)

    def closeness(self, vector: Vector) -> Vector:
        """For each entry's number, from 0 for unrelated to 1 for the same; NaN where there is no vector."""
        rows = np.frombuffer(self._rows, self._row)
        cosines = np.einsum("ij,j->i", rows["values"], vector) * rows["scale"]
        baseline = self.model.baseline
        found = np.full(self._last_number + 1, np.nan, np.float32)
        found[np.array(self._owners, np.intp)] = np.clip((cosines - baseline) / (1 - baseline), 0, 1)
        return found


def _texts(view: View, numbers: Sequence[int]) -> list[Text]:
    return [Text(record.title, record.body) for record in view.records(numbers)]


def _slices(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[at : at + _SLICE] for at in range(0, len(numbers), _SLICE))
