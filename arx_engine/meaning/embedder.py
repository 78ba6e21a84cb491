"""Keeping a journal embedded, a few entries within a search and the rest on request or in the background."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from arx_engine.errors import ArxError
from arx_engine.meaning import choice
from arx_engine.meaning.choice import ModelError
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import counted, present
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.meaning.vectors import Closeness, Text, Vectors


class MeaningStatus(NamedTuple):
    on: bool = False
    model: str | None = None
    problem: str | None = None
    """Why search goes by keywords alone although meaning is on."""
    embedded: int = 0
    left: int = 0
    notes: tuple[str, ...] = ()
    """The problem or what is left, as a sentence."""

    def to_json(self) -> dict[str, Any]:
        counts = {"embedded": self.embedded, "left": self.left} if self.on and not self.problem else {}
        return {"on": self.on} | present(model=self.model, problem=self.problem) | counts


_BATCH = 32
_FEW_CHARACTERS = 8000
"""How much text a search embeds: about a sixth of a second's work."""
_JUST_WRITTEN = 3
_MOST_THREADS = 4


class Embedder:
    """Threads may share it. Its lock is taken after the index's, never before."""

    def __init__(self, workspace: Workspace, *, allowed: bool) -> None:
        self._workspace = workspace
        self._allowed = allowed
        self._lock = threading.RLock()
        self._vectors: Vectors | None = None
        self._problem: str | None = None
        self._in_background = False
        self._worker: threading.Thread | None = None
        self._waking = threading.Lock()
        self._closing = threading.Event()

    def closeness(self, text: str, body: str = "") -> Closeness | None:
        """Measure how close each entry is to a query, or to a title and a body. None if meaning is off or failing."""
        return self._workspace.index.read(lambda snapshot: self._closeness(snapshot, text, body))

    def _closeness(self, snapshot: Snapshot, text: str, body: str) -> Closeness | None:
        with self._lock:
            try:
                if (vectors := self._current(snapshot)) is None:
                    return None
                self._embed_a_few(snapshot, vectors)
                model = vectors.model
                return vectors.closeness(model.of_entry(text, body) if body else model.of_query(text))
            except ModelError as error:
                self._problem = str(error)
                return None

    def notes(self) -> tuple[str, ...]:
        """Say why the last search could not use meaning, or not for every entry."""
        if self._problem:
            return (f"searching by keywords alone: {self._problem}",)
        vectors = self._vectors
        if vectors is None or not vectors.waiting:
            return ()
        left = f"{counted(len(vectors.waiting), 'entry', 'entries')} left to embed"
        return (f"{left}, in the background" if self._in_background else f"{left}; `arx meaning on` does them all",)

    def status(self) -> MeaningStatus:
        name = None
        try:
            chosen = choice.read()
            name = chosen.name if chosen else None
            vectors = None if self._loaded() is None else self._workspace.read(self._current)
        except ModelError as error:
            self._problem = str(error)
            return MeaningStatus(True, name, self._problem, notes=self.notes())
        if vectors is None:
            return MeaningStatus()
        return MeaningStatus(True, name, None, len(vectors), len(vectors.waiting), self.notes())

    def embed_all(self, progress: Callable[[int, int], None] | None) -> None:
        if self._loaded() is None:
            return
        from concurrent.futures import ThreadPoolExecutor

        self._workspace.read(self._current)
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
            self._embed_backlog(pool.map, progress)

    def start_in_background(self) -> None:
        """Let a thread embed whatever a search finds missing, from now on."""
        self._in_background = True
        self._wake()

    def close(self) -> None:
        """Stop the thread for good: a call that was on its way must not start another."""
        with self._waking:
            self._in_background = False
            self._closing.set()
        if self._worker:
            self._worker.join()
            atexit.unregister(self.close)
        self._vectors = None

    def _loaded(self) -> Vectors | None:
        """Return the vectors of the model that is on now. Another process may have switched it."""
        with self._lock:
            self._problem = None
            chosen = choice.read() if self._allowed else None
            if chosen is None:
                self._vectors = None
            elif self._vectors is None or self._vectors.model.choice != chosen:
                from arx_engine.meaning.model import load

                model = load(chosen)
                from arx_engine.meaning.vectors import Vectors  # Only now is numpy known to be there.

                self._vectors = Vectors(self._workspace, model)
            return self._vectors

    def _current(self, snapshot: Snapshot) -> Vectors | None:
        with self._lock:
            vectors = self._loaded()
            if vectors is not None:
                vectors.catch_up(snapshot, self._workspace.index.token)
            return vectors

    def _embed_a_few(self, snapshot: Snapshot, vectors: Vectors) -> None:
        if self._in_background and len(vectors.waiting) > _JUST_WRITTEN:
            self._wake()
            return
        texts, room = {}, _FEW_CHARACTERS
        for number, text in vectors.next_texts(snapshot, _BATCH).items():
            if room > 0:
                texts[number] = text
            room -= len(text.title) + sum(len(passage.text) for passage in text.passages)
        self._embed(vectors, texts, map)

    def _embed(self, vectors: Vectors, texts: Mapping[int, Text], mapping: Callable[..., Iterator[Any]]) -> None:
        distinct = {text.key: text for text in texts.values()}
        rows = {}
        for key, row in zip(distinct, mapping(vectors.embedded, distinct.values()), strict=True):
            rows[key] = row
            if self._in_worker_that_must_stop():
                break
        with self._lock:
            vectors.keep(list(texts), rows)

    def _in_worker_that_must_stop(self) -> bool:
        return self._closing.is_set() and threading.current_thread() is self._worker

    def _embed_backlog(
        self, mapping: Callable[..., Iterator[Any]], progress: Callable[[int, int], None] | None = None
    ) -> None:
        def next_batch(snapshot: Snapshot) -> tuple[Vectors | None, dict[int, Text]]:
            with self._lock:
                vectors = self._current(snapshot)
                return vectors, {} if vectors is None else vectors.next_texts(snapshot, _BATCH)

        while not self._in_worker_that_must_stop():
            vectors, texts = self._workspace.index.read(next_batch)
            if vectors is not None and progress:
                progress(len(vectors), len(vectors) + len(vectors.waiting))
            if vectors is None or not texts:
                return
            self._embed(vectors, texts, mapping)

    def _wake(self) -> None:
        with self._waking:
            if self._closing.is_set() or (self._worker and self._worker.is_alive()):
                return
            if not self._worker:
                # A thread that is inside the model while Python shuts down would crash the process.
                atexit.register(self.close)
            self._worker = threading.Thread(target=self._work, name="arx-embedding", daemon=True)
            self._worker.start()

    def _work(self) -> None:
        # A failure shows again in the next search, which can tell the user.
        with suppress(ArxError):
            # The model is loaded before the index is asked, so that other reads need not wait for it.
            if self._loaded() is not None:
                self._embed_backlog(map)
