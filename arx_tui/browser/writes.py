"""This run's writes, each of which can be undone. An answer is written in the background, so that no key waits."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.app import App

from arx_engine import ArxError, Entry, counted, one_line
from arx_tui.browser import keys
from arx_tui.browser.inbox import Inbox, Taken, key_of, names_of
from arx_tui.browser.jobs import JOBS
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.replies import Write
from arx_tui.browser.standing import MAX_NAMED
from arx_tui.browser.text import quoted, sentence

if TYPE_CHECKING:
    from arx_engine import Answer, Suggestion


Files = Mapping[Path, bytes]

_WAIT_SECONDS = 0.02


class Step(NamedTuple):
    """What one key or one form wrote."""

    said: str
    files: dict[Path, bytes]
    """An answer fills these in as it is written."""
    names: Sequence[str]
    """The keys of the suggestions and the ids of the entries that it did away with."""
    taken: Sequence[Taken]
    has_typed_text: bool

    @property
    def named(self) -> str:
        return self.said[0].lower() + self.said[1:]


class Writes:
    def __init__(self, app: App[Any], watched: WatchedJournal, inbox: Inbox, say: Callable[[str], None]) -> None:
        self.steps: list[Step] = []
        self.unwritten: dict[str, str] = {}
        """What to say of each answer that was refused and has not been given again, by its item's key."""
        self._app = app
        self._watched = watched
        self._inbox = inbox
        self._say = say
        self._turn = asyncio.Lock()
        self._queued = 0
        self._refusals = 0

    @property
    def busy(self) -> bool:
        return self._queued > 0

    def is_answering(self, entry: Entry) -> bool:
        return self.busy and any(entry.id in step.names for step in self.steps)

    async def finished(self) -> None:
        while self.busy:
            await asyncio.sleep(_WAIT_SECONDS)

    def answer(self, answers: Sequence[tuple[Entry | Suggestion, Write]]) -> None:
        """Take the items out of the inbox now, and write the answers in their turn."""
        item, reply = answers[0]
        done = reply.done if all(one.done == reply.done for _, one in answers) else "Answered"
        what = f"{len(answers):,} items" if answers[1:] else quoted(item)
        step = self._add(f"{done} {what}", {}, [name for item, _ in answers for name in names_of(item)])
        self._in_turn(partial(self._write, answers, step))

    async def record(
        self, entries: Sequence[Entry], *, said: str = "", answered: Sequence[str] = (), files: Files | None = None
    ) -> None:
        """Take note of what a flow has written. Unless it is `said` what that was, it came from a form."""
        what = counted(len(entries), "entry", "entries") if entries[1:] else quoted(entries[0])
        files = files or {path: data for entry in entries for path, data in entry.effects.files.items()}
        ended = [old.id for entry in entries for old in entry.before]
        self._add(said or f"Recorded {what}", files, [*answered, *ended], has_typed_text=not said)
        await self._watched.catch_up(*(path.stem for path in files))
        self._report(entries)

    def undo(self) -> None:
        step = self.steps.pop()
        self._inbox.bring_back(step.taken)
        self._say(f"Undone: {step.named}.")
        self._in_turn(partial(self._undo, step, len(self.steps), self._refusals))

    def _add(self, said: str, files: Files, names: Sequence[str], *, has_typed_text: bool = False) -> Step:
        self.steps.append(Step(said, dict(files), names, self._inbox.hide(set(names)), has_typed_text))
        self._say(f"{said}. {keys.shown('undo')} undoes it.")
        return self.steps[-1]

    def _in_turn(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                async with self._turn:
                    await work()
            finally:
                self._queued -= 1
            if not self.busy:
                self._inbox.reload()

        self._queued += 1
        self._app.run_worker(run, group=JOBS)  # type: ignore[arg-type]

    async def _write(self, answers: Sequence[tuple[Entry | Suggestion, Write]], step: Step) -> None:
        """Write each answer. One that is refused comes back to the inbox, and does not stop the rest."""
        results = []
        for item, reply in answers:
            try:
                result = await asyncio.to_thread(reply.call, self._watched.journal, item)
            except ArxError as error:
                taken = [one for one in step.taken if key_of(item) in names_of(one.item)]
                self._inbox.bring_back(taken)
                self._inbox.settle(taken)
                self.unwritten[key_of(item)] = self._refuse(f"Not answered: {quoted(item)}", error)
            else:
                self.unwritten.pop(key_of(item), None)
                step.files.update(result.effects.files if isinstance(result, Entry) else result.files)
                results.append(result)
        if not results:
            self.steps = [other for other in self.steps if other is not step]
        await self._watched.catch_up(*(path.stem for path in step.files))
        self._report(results)

    async def _undo(self, step: Step, place: int, refusals: int) -> None:
        """Undo a step, unless something was refused after the key was pressed: the user has not seen that yet."""
        is_undone = False
        try:
            if refusals == self._refusals:
                await asyncio.to_thread(self._watched.journal.undo, step.files)
                is_undone = True
        except ArxError as error:
            self._refuse(f"Not undone: {step.named}", error)
        if is_undone:
            await self._watched.catch_up()
        elif step.files:
            self.steps.insert(place, step)
            self._inbox.hide(set(step.names))
        self._inbox.settle(step.taken)

    def _refuse(self, what: str, error: ArxError) -> str:
        message = f"{what}.\n{sentence(str(error))}."
        self._refusals += 1
        self._say("")
        self._app.notify(message, severity="error", timeout=10)
        return message

    def _report(self, results: Sequence[Entry | Answer]) -> None:
        """Say what else the writes did."""
        entries = [entry for one in results if (entry := one if isinstance(one, Entry) else one.entry)]
        doubted = {other.id: other for entry in entries for other in entry.effects.put_in_doubt}
        if doubted:
            lines = [f"! {one_line(entry.title[:80])}" for entry in list(doubted.values())[:MAX_NAMED]]
            title = f"{counted(len(doubted), 'entry is', 'entries are')} now in doubt, and in the inbox"
            self._app.notify("\n".join(lines), title=title, severity="warning", timeout=8)
        # The form has offered to restore, so the notes on that would be said twice.
        notes = [note for entry in entries if not entry.effects.restorable for note in entry.effects.notes]
        for report in (one.imported for one in results if not isinstance(one, Entry) and one.imported):
            notes += [*report.notes, *(f"in {one.source}, {one.reason}" for one in report.unresolved)]
        for note in list(dict.fromkeys(notes))[:MAX_NAMED]:
            self._app.notify(f"{sentence(note)}.", timeout=6)
