"""Runs slow work in threads, so that typing and scrolling never wait for it."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from textual.dom import DOMNode

from arx_engine import ArxError

T = TypeVar("T")

JOBS = "jobs"
"""The worker group of every `LatestJob`."""


async def in_daemon_thread(job: Callable[[], T]) -> T:
    """Run a job in a thread. Unlike `asyncio.to_thread`, this does not make quitting wait for it."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def ignore(result: object) -> None:
    """Do nothing with a job's result or error."""


class LatestJob:
    """Runs one job at a time in a thread. A newer job replaces one that waits, and discards a running one's result.

    A job starts only once no newer one has come for `pause` seconds.
    """

    def __init__(self, owner: DOMNode, *, pause: float = 0) -> None:
        self._pause = pause
        self._owner = owner
        self._next: tuple[Callable[[], Any], Callable[[Any], object], Callable[[ArxError], object]] | None = None
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    def run(
        self, job: Callable[[], T], then: Callable[[T], object], failed: Callable[[ArxError], object] | None = None
    ) -> None:
        """Pass the job's result to `then`, or its ArxError to `failed`, which by default shows it."""
        self._next = job, then, failed or self.notify_error
        if not self.busy:
            self._idle.clear()
            self._owner.run_worker(self._drain, group=JOBS)  # type: ignore[arg-type]

    def run_in_steps(
        self, steps: Iterator[T], then: Callable[[T], object], failed: Callable[[ArxError], object] | None = None
    ) -> None:
        """Pass each result to `then` as it comes. A newer job abandons the steps that are left."""

        def go_on(results: list[T]) -> None:
            if results:
                self.run_in_steps(steps, then, failed)
                then(results[0])

        self.run(lambda: list(islice(steps, 1)), go_on, failed)

    def cancel(self) -> None:
        if self.busy:
            self.run(lambda: None, ignore)

    async def finished(self, timeout: float = 2.0) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), timeout)

    async def _drain(self) -> None:
        try:
            while self._next:
                waiting = self._next
                if self._pause:
                    await asyncio.sleep(self._pause)
                if self._next is not waiting:
                    continue
                (job, then, failed), self._next = self._next, None
                try:
                    result, deliver = await in_daemon_thread(job), then
                except ArxError as error:
                    result, deliver = error, failed
                if not self._next and self._owner.is_running:
                    deliver(result)
        finally:
            self._idle.set()

    def notify_error(self, error: ArxError) -> None:
        self._owner.app.notify(str(error), severity="error")
