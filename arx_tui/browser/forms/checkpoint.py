"""The form for the checkpoint, and the preview of the text that an assistant resumes from."""

from __future__ import annotations

from asyncio import to_thread

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input, Static

from arx_engine import STATUSES, ArxError, Checkpoint, Journal, one_line
from arx_tui.browser import keys, terminal
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.forms.form import Form, Picker, labelled
from arx_tui.browser.keys import key
from arx_tui.browser.text import long_date, styled, wrapped
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.dialogs import Choice, Reader


class CheckpointForm(Form[bool]):
    KEYS = (key("choose", runs="save"), *map(key, ("save", "clear", "next_field", "previous_field", "cancel")))

    def __init__(self, journal: Journal, checkpoint: Checkpoint | str | None, draft: DraftFile | None) -> None:
        super().__init__("Checkpoint", journal, draft)
        self.purpose = {"verb": "checkpoint"}
        self._checkpoint = checkpoint
        task, note, status = "", "", STATUSES[0]
        if isinstance(checkpoint, Checkpoint):
            task, note, status = one_line(checkpoint.task_id), one_line(checkpoint.note or ""), checkpoint.status
        self._first_texts = task, note
        self._task_id = Input(task, "What is being worked on", compact=True, id="task")
        self._note = Input(note, "What the next person needs to know", compact=True, id="note")
        self._status = Picker(dict.fromkeys(STATUSES, ""), status, id="status")
        self._clearing = False

    @property
    def has_unsaved_text(self) -> bool:
        typed = (self._task_id.value.strip(), self._note.value.strip())
        return any(typed) and typed != self._first_texts

    def contents(self) -> ComposeResult:
        yield Static(styled(self._summary()), classes="question")
        yield labelled("Task", self._task_id)
        yield labelled("Status", self._status)
        yield labelled("Note", self._note)
        yield self.error_line
        clear = [key("clear")] if self._checkpoint else []
        yield KeyBar(key("save"), key("next_field"), *clear, key("cancel"))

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
        if not clearing:
            task, status, note = self._task_id.value, self._status.value, self._note.value
            await to_thread(self.journal.set_checkpoint, task, status, note=note, allow_secret=self.allow_secret)
            self.answer(True)
        elif await self.runner.ask(Choice("Checkpoint", "Remove the checkpoint?", [("Remove it", True)])):
            await to_thread(self.journal.clear_checkpoint)
            self.answer(True)


class Resume(Reader):
    _OFFERED = (key("copy_id", "copy", runs="copy"), *keys.RESUME)
    KEYS = (*Reader.KEYS, *_OFFERED)

    def __init__(self, journal: Journal, text: str) -> None:
        super().__init__(f"Resume text · {len(text):,} characters", self._draw, self._OFFERED)
        self._journal = journal
        self._text = text

    def _draw(self, width: int, palette: Palette) -> list[Text]:
        lines = []
        for line in self._text.splitlines():
            words = line.lstrip(" >")
            style = palette.key if line.startswith("#") else palette.muted if words.startswith("- `") else ""
            lines += wrapped(styled(words, style), width, styled(line.removesuffix(words), palette.muted))
        return lines

    def action_copy(self) -> None:
        terminal.copy(self.app, self._text, "the resume text")

    async def action_write_resume(self) -> None:
        try:
            await to_thread(self._journal.resume, save=True)
            self.notify("Wrote .arx/resume-prompt.md.")
        except ArxError as error:
            self.notify(str(error), severity="error")
