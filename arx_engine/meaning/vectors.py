"""One model's vectors for one journal: in memory for searching, and in a cache for the next process."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arx_engine.cache import vectors as tables
from arx_engine.cache.tables import Token
from arx_engine.meaning.model import Model, Vector
from arx_engine.snapshot import Snapshot
from arx_engine.text.prose import OPENING_PASSAGES, Passage, passages
from arx_engine.workspace import Workspace

_FORMAT = 4
"""Change it with anything that gives one text another vector, here, in the model or in `passages`."""
_MOST_PASSAGES = 24
_GONE = 0
"""The number of no entry. It owns the rows of those that have left."""
_SLICE = 4096


class Text(NamedTuple):
    key: int
    title: str
    passages: list[Passage]


class Vectors:
    """Not for several threads at once, but for `embedded`."""

    def __init__(self, workspace: Workspace, model: Model) -> None:
        self.model = model
        self._cache = workspace.cache(f"vectors-{model.choice.checksum[:12]}", tables.SCHEMA, _FORMAT)
        # A byte for each dimension: a quarter of the memory, and a cosine is off by a thousandth.
        # A row is one passage. Its share is what it adds to the vector of the whole entry.
        self._row = np.dtype([("scale", "<f4"), ("share", "<f4"), ("start", "<i4"), ("values", "i1", model.dimensions)])
        self._token = ""
        self._keys: dict[int, int] = {}
        """The key of each entry's text, by its number."""
        self._last_number = 0
        self._rows = bytearray()
        self._owners = array("i")
        """The entries, in the order of their rows."""
        self._bounds = array("i", [0])
        """The first row of each owner, and the end of the last."""
        self.waiting: dict[int, int] = {}
        """The entries that have no vector yet, oldest first, and their keys."""

    def __len__(self) -> int:
        return len(self._keys) - len(self.waiting)

    def catch_up(self, snapshot: Snapshot, token: str) -> None:
        """Follow the journal. What the cache has is loaded, and the rest is `waiting`."""
        if token == self._token:
            return
        keys = {number: entry.copy.text_key for number, entry in snapshot.by_number.items()}
        self._drop({number for number, key in self._keys.items() if keys.get(number) != key})
        fresh = [number for number, key in keys.items() if self._keys.get(number) != key]
        self._token = token
        self._keys = keys
        self._last_number = Token.parse(token).last_number
        self.waiting.update((number, keys[number]) for number in fresh)
        for numbers in _slices(fresh):
            self._load(numbers)

    def _drop(self, numbers: Collection[int]) -> None:
        for number in numbers:
            self.waiting.pop(number, None)
        if numbers:
            self._owners = array("i", (_GONE if owner in numbers else owner for owner in self._owners))
        if self._owners.count(_GONE) > len(self._owners) // 2:
            # Loading the rest again costs less than carrying these.
            self._keys, self._rows, self._owners, self._bounds = {}, bytearray(), array("i"), array("i", [0])

    def _load(self, numbers: Sequence[int]) -> None:
        keys = {self.waiting[number] for number in numbers}
        self._place(numbers, self._cache.read(lambda db: tables.read(db, keys, self._row.itemsize)))

    def _place(self, numbers: Sequence[int], rows: Mapping[int, bytes]) -> None:
        for number in numbers:
            if self.waiting.get(number) in rows:
                self._rows += rows[self.waiting.pop(number)]
                self._owners.append(number)
                self._bounds.append(len(self._rows) // self._row.itemsize)

    def next_texts(self, snapshot: Snapshot, count: int) -> dict[int, Text]:
        """Return up to `count` of the newest entries that wait, and that no other process has embedded meanwhile."""
        while numbers := list(islice(reversed(self.waiting), count)):
            self._load(numbers)
            if left := [number for number in numbers if number in self.waiting]:
                copies = (snapshot.by_number[number].copy for number in left)
                return {
                    copy.number: Text(copy.text_key, copy.title, passages(copy.body, _MOST_PASSAGES)) for copy in copies
                }
        return {}

    def embedded(self, text: Text) -> bytes:
        vectors = np.array(self.model.of_passages(text.title, [passage.text for passage in text.passages]))
        rows = np.zeros(len(vectors), self._row)
        rows["start"] = [passage.start for passage in text.passages] or 0
        rows["scale"] = np.abs(vectors).max(axis=1, initial=1e-9) / 127
        rows["values"] = np.rint(vectors / rows["scale"][:, None])
        rows["share"][:OPENING_PASSAGES] = 1 / (np.linalg.norm(vectors[:OPENING_PASSAGES].sum(axis=0)) or 1)
        return rows.tobytes()

    def keep(self, numbers: Sequence[int], rows: Mapping[int, bytes]) -> None:
        """Store `rows` by their keys, and give them to those of `numbers` that still wait for them."""
        if rows:
            self._cache.write(lambda db: tables.store(db, rows.items(), self._keys.values()))
            self._place(numbers, rows)

    def closeness(self, vector: Vector) -> Closeness:
        rows, bounds = np.frombuffer(self._rows, self._row), np.array(self._bounds, np.intp)
        cosines = np.einsum("ij,j->i", rows["values"], vector) * rows["scale"]
        # The last place stands for every entry that has no rows.
        places = np.full(self._last_number + 1, -1)
        places[np.array(self._owners, np.intp)] = np.arange(len(self._owners))
        places[_GONE] = -1

        def of_entries(found: Vector) -> Vector:
            return np.append(self._from_baseline(found), np.float32(np.nan)).take(places)

        whole = of_entries(np.add.reduceat(cosines * rows["share"], bounds[:-1]))
        best = of_entries(np.maximum.reduceat(cosines, bounds[:-1]))
        counts = np.append(np.diff(bounds), 0)[places]
        return Closeness(whole, best, counts, bounds[places], self._from_baseline(cosines), self._rows_of)

    def _from_baseline(self, cosines: Vector) -> Vector:
        return np.clip((cosines - self.model.baseline) / (1 - self.model.baseline), 0, 1)

    def _rows_of(self, first: int, count: int) -> NDArray[np.void]:
        # A copy, since the rows could not grow while anything had a view of them.
        size = self._row.itemsize
        return np.frombuffer(self._rows[first * size : (first + count) * size], self._row)


class Closeness(NamedTuple):
    """How close each entry is to a text, by its number: from 0 for unrelated to 1, or NaN until it is embedded.

    Its methods hold until the journal is next read.
    """

    whole: Vector
    best: Vector
    """Of its closest passage."""
    counts: NDArray[np.intp]
    """How many passages it has."""
    first_rows: NDArray[np.intp]
    by_row: Vector
    rows_of: Callable[[int, int], NDArray[np.void]]

    def of_passages(self, number: int) -> list[tuple[int, float]]:
        """Return the start and the closeness of each passage of an entry."""
        first, count = int(self.first_rows[number]), int(self.counts[number])
        starts = self.rows_of(first, count)["start"].tolist()
        return list(zip(starts, self.by_row[first : first + count].tolist(), strict=True))

    def vector_of(self, number: int) -> Vector:
        rows = self.rows_of(int(self.first_rows[number]), min(int(self.counts[number]), OPENING_PASSAGES))
        vector: Vector = (rows["scale"] * rows["share"]) @ rows["values"]
        return vector


def _slices(numbers: list[int]) -> Iterator[list[int]]:
    return (numbers[at : at + _SLICE] for at in range(0, len(numbers), _SLICE))
