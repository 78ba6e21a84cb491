"""This run's writes, each of which can be undone. An answer is written in the background, so that no key waits."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.app import App

from arx_engine import ArxError, Entry, counted, one_line
from arx_tui.browser import keys
from arx_tui.browser.inbox import Inbox, key_of
from arx_tui.browser.jobs import JOBS
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.replies import Write
from arx_tui.browser.text import quoted, sentence

if TYPE_CHECKING:
    from arx_engine import Answer, Suggestion

_MAX_NAMED = 3


class Step(NamedTuple):
    """What one key or one form wrote."""

    said: str
    files: dict[Path, bytes]
    """An answer fills these in as it is written."""
    answered: Sequence[str] = ()
    """The keys of the suggestions and the ids of the entries that it did away with."""
    has_typed_text: bool = False


class Writes:
    def __init__(self, app: App[Any], watched: WatchedJournal, inbox: Inbox, say: Callable[[str], None]) -> None:
        self.steps: list[Step] = []
        self._app = app
        self._watched = watched
        self._inbox = inbox
        self._say = say
        self._turn = asyncio.Lock()
        self._pending: set[asyncio.Event] = set()

    async def finished(self) -> None:
        for written in list(self._pending):
            await written.wait()

    def answer(self, answers: Sequence[tuple[Entry | Suggestion, Write]]) -> None:
        """Take the items out of the inbox now, and write the answers in their turn."""
        item, reply = answers[0]
        done = reply.done if all(one.done == reply.done for _, one in answers) else "Answered"
        what = f"{len(answers):,} items" if answers[1:] else quoted(item)
        step = Step(f"{done} {what}", {}, [key_of(item) for item, _ in answers])
        self._add(step)
        self._in_turn(partial(self._write, answers, step))

    async def record(self, entries: Sequence[Entry], *, answered: Sequence[str] = (), said: str = "") -> None:
        """Take note of what a flow has written. Unless it is `said` what that was, it came from a form."""
        what = counted(len(entries), "entry", "entries") if entries[1:] else quoted(entries[0])
        files = {path: data for entry in entries for path, data in entry.effects.files.items()}
        ended = [old.id for entry in entries for old in entry.before]
        self._add(Step(said or f"Recorded {what}", files, [*answered, *ended], has_typed_text=not said))
        await self._watched.catch_up(*(path.stem for path in files))
        self._report(entries)

    def undo(self) -> None:
        self._in_turn(partial(self._undo, self.steps.pop(), len(self.steps)))

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self._inbox.hide(step.answered)
        self._say(f"{step.said}. {keys.shown('undo')} undoes it.")

    def _in_turn(self, work: Callable[[], Awaitable[None]]) -> None:
        written = asyncio.Event()

        async def run() -> None:
            try:
                async with self._turn:
                    await work()
            finally:
                self._pending.discard(written)
                written.set()

        self._pending.add(written)
        self._app.run_worker(run, group=JOBS)  # type: ignore[arg-type]

    async def _write(self, answers: Sequence[tuple[Entry | Suggestion, Write]], step: Step) -> None:
        """Write each answer. One that is refused comes back to the inbox, and does not stop the rest."""
        results = []
        for item, reply in answers:
            try:
                result = await asyncio.to_thread(reply.call, self._watched.journal, item)
            except ArxError as error:
                self._inbox.bring_back([key_of(item)])
                self._say(f"{quoted(item)} is still waiting.")
                self._app.notify(f"{sentence(str(error))}.", severity="error", timeout=8)
            else:
                step.files.update(result.effects.files if isinstance(result, Entry) else result.files)
                results.append(result)
        if not results:
            self.steps = [other for other in self.steps if other is not step]
        await self._watched.catch_up(*(path.stem for path in step.files))
        self._report(results)

    async def _undo(self, step: Step, place: int) -> None:
        try:
            await asyncio.to_thread(self._watched.journal.undo, step.files)
        except ArxError as error:
            self.steps.insert(place, step)
            self._app.notify(f"{step.said}, but {error}.", severity="error", timeout=8)
            return
        self._say(f"Undone: {step.said[0].lower()}{step.said[1:]}.")
        await self._watched.catch_up()
        self._inbox.bring_back(step.answered)

    def _report(self, results: Sequence[Entry | Answer]) -> None:
        """Say what else the writes did."""
        entries = [entry for one in results if (entry := one if isinstance(one, Entry) else one.entry)]
        doubted = {other.id: other for entry in entries for other in entry.effects.put_in_doubt}
        if doubted:
            lines = [f"! {one_line(entry.title[:80])}" for entry in list(doubted.values())[:_MAX_NAMED]]
            title = f"{counted(len(doubted), 'entry is', 'entries are')} now in doubt, and in the inbox"
            self._app.notify("\n".join(lines), title=title, severity="warning", timeout=8)
        # The form has offered to restore, so the notes on that would be said twice.
        notes = [note for entry in entries if not entry.effects.restorable for note in entry.effects.notes]
        for report in (one.imported for one in results if not isinstance(one, Entry) and one.imported):
            notes += [*report.notes, *(f"in {one.source}, {one.reason}" for one in report.unresolved)]
        for note in list(dict.fromkeys(notes))[:_MAX_NAMED]:
            self._app.notify(f"{sentence(note)}.", timeout=6)
