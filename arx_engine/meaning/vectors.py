"""One model's vectors for one journal: in memory for searching, and in a cache for the next process."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from arx_engine.cache import vectors as tables
from arx_engine.cache.tables import Token
from arx_engine.meaning.model import Model, Vector
from arx_engine.snapshot import Snapshot
from arx_engine.text.prose import passages
from arx_engine.workspace import Workspace

_FORMAT = 3
"""Change it with anything that gives one text another vector, here, in the model or in `passages`."""
_SLICE = 4096


class Text(NamedTuple):
    key: int
    title: str
    passages: list[str]


class Vectors:
    """Not for several threads at once, but for `embedded`."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self.model = model
        self._cache = workspace.cache(f"vectors-{model.choice.checksum[:12]}", tables.SCHEMA, _FORMAT)
        # A byte for each dimension: a quarter of the memory, and a cosine is off by a thousandth.
        self._row = np.dtype([("scale", "<f4"), ("values", "i1", model.dimensions)])
        self._token = ""
        self._keys: dict[int, int] = {}
        """The key of each entry's text, by its number."""
        self._last_number = 0
        self._rows = bytearray()
        self._owners = array("i")
        """The entry of each row."""
        self.waiting: dict[int, int] = {}
        """The entries that have no vector yet, oldest first, and their keys."""

    def __len__(self) -> int:
        return len(self._owners)

    def catch_up(self, snapshot: Snapshot, token: str) -> None:
        """Follow the journal. What the cache has is loaded, and the rest is `waiting`."""
        if token == self._token:
            return
        keys = {number: entry.copy.text_key for number, entry in snapshot.by_number.items()}
        fresh = [number for number, key in keys.items() if self._keys.get(number) != key]
        self._drop({number for number, key in self._keys.items() if keys.get(number) != key})
        self._token = token
        self._keys = keys
        self._last_number = Token.parse(token).last_number
        self.waiting.update((number, keys[number]) for number in fresh)
        for numbers in _slices(fresh):
            self._load(numbers)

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

    def next_texts(self, snapshot: Snapshot, count: int) -> dict[int, Text]:
        """Return up to `count` of the newest entries that wait, and that no other process has embedded meanwhile."""
        while numbers := list(islice(reversed(self.waiting), count)):
            self._load(numbers)
            if left := [number for number in numbers if number in self.waiting]:
                copies = (snapshot.by_number[number].copy for number in left)
                return {copy.number: Text(copy.text_key, copy.title, passages(copy.body)) for copy in copies}
        return {}

    def embedded(self, text: Text) -> bytes:
        vector = self.model.of_entry(text.title, text.passages)
        scale = float(np.abs(vector).max()) / 127 or 1.0
        return np.array((scale, np.rint(vector / scale)), self._row).tobytes()

    def keep(self, numbers: Sequence[int], rows: Mapping[int, bytes]) -> None:
        """Store `rows` by their keys, and give them to those of `numbers` that still wait for them."""
        if rows:
            self._cache.write(lambda db: tables.store(db, rows.items(), self._keys.values()))
            self._place(numbers, rows)

    def closeness(self, vector: Vector) -> Vector:
        """Rate each entry, by number, from 0 for unrelated to 1 for the same. One without a vector gets NaN."""
        rows = np.frombuffer(self._rows, self._row)
        cosines = np.einsum("ij,j->i", rows["values"], vector) * rows["scale"]
        baseline = self.model.baseline
        found = np.full(self._last_number + 1, np.nan, np.float32)
        found[np.array(self._owners, np.intp)] = np.clip((cosines - baseline) / (1 - baseline), 0, 1)
        return found


def _slices(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[at : at + _SLICE] for at in range(0, len(numbers), _SLICE))
