"""Showing and editing where work stands."""

from __future__ import annotations

import asyncio

from textual.app import ComposeResult
from textual.widgets import Input, Static

from arx_engine import STATUSES, Checkpoint, Journal, SecretError, one_line
from arx_tui.browser import keys
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.drawing.text import long_date, styled
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.panes.key_bar import KeyBar
from arx_tui.browser.panes.picker import Picker
from arx_tui.browser.screens.dialog import Choice
from arx_tui.browser.screens.form import Form, labelled


class CheckpointForm(Form[bool]):
    KEYS = (
        keys.key("choose", runs="save"),
        *map(keys.key, ("save", "clear", "next_field", "previous_field", "cancel")),
    )

    heading = "Checkpoint"

    def __init__(
        self, journal: Journal, runner: FlowRunner, checkpoint: Checkpoint | str | None, kept: DraftFile | None = None
    ) -> None:
        super().__init__(runner, journal.root, kept)
        self.purpose = {"verb": "checkpoint"}
        self._journal = journal
        self._checkpoint = checkpoint
        self._at_first, status = ("", ""), STATUSES[0]
        if isinstance(checkpoint, Checkpoint):
            self._at_first, status = (one_line(checkpoint.task_id), one_line(checkpoint.note or "")), checkpoint.status
        self._task_id = Input(self._at_first[0], "What is being worked on", compact=True, id="task")
        self._note = Input(self._at_first[1], "What the next person needs to know", compact=True, id="note")
        self._status = Picker(dict.fromkeys(STATUSES, ""), status, id="status")
        self._clearing = False

    @property
    def holds_typing(self) -> bool:
        typed = (self._task_id.value.strip(), self._note.value.strip())
        return any(typed) and typed != self._at_first

    def contents(self) -> ComposeResult:
        yield Static(styled(self._summary()), classes="question")
        yield from (labelled("Task", self._task_id), labelled("Status", self._status), labelled("Note", self._note))
        yield self.complaint
        offered = ("save", "next_field", "clear", "cancel") if self._checkpoint else ("save", "next_field", "cancel")
        yield KeyBar([keys.key(name) for name in offered])

    def _summary(self) -> str:
        checkpoint = self._checkpoint
        if not isinstance(checkpoint, Checkpoint):
            return checkpoint or "There is no checkpoint. Name the task under way, and assistants will resume from it."
        started, last = (long_date(when, time=True) for when in (checkpoint.started_at, checkpoint.last_activity))
        summary = f"Started {started}; last activity {last}."
        return f"{summary} It is stale: saving renews it." if checkpoint.is_stale else summary

    def action_clear(self) -> None:
        self._clearing = True
        self.action_save()

    async def save(self) -> None:
        clearing, self._clearing = self._clearing, False
        if clearing:
            if not await self.runner.ask(Choice("Checkpoint", "Remove the checkpoint?", [("Remove it", True)])):
                return
            await asyncio.to_thread(self._journal.clear_checkpoint)
        else:
            task, status, note = self._task_id.value, self._status.value, self._note.value
            try:
                await asyncio.to_thread(self._journal.set_checkpoint, task, status, note=note)
            except SecretError as secret:
                await self.allow_or_raise(secret)
                await asyncio.to_thread(self._journal.set_checkpoint, task, status, note=note, allow_secret=True)
        self.answer(True)
