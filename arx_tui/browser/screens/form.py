"""What forms share: typed text is never lost. Esc asks first, a failed save keeps the form, and a draft is on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any, TypeVar

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Label, Static, TextArea

from arx_engine import ArxError, SecretError
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.drawing.text import sentence, styled
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.screens.dialog import Choice, Dialog

T = TypeVar("T")


def labelled(label: str, field: Widget) -> Horizontal:
    return Horizontal(Label(label), field, classes="field", id=f"{field.id}-field")


async def may_discard(runner: FlowRunner) -> bool:
    options = [("Keep editing", False), ("Discard it", True)]
    return bool(await runner.ask(Choice("Not saved", "What you typed has not been saved.", options)))


def _value_name(field: Widget) -> str:
    return "text" if isinstance(field, TextArea) else "value"


class Form(Dialog[T]):
    def __init__(self, runner: FlowRunner, root: Path, kept: DraftFile | None = None) -> None:
        super().__init__()
        self.draft_file = kept or DraftFile.new(root)
        self.purpose: dict[str, Any] = {}
        """What it takes to open this form again."""
        self.runner = runner
        self.complaint = Static(classes="complaint")
        self.allow_secret = False
        self._saving = False

    @property
    def holds_typing(self) -> bool:
        """Whether closing would lose something that the user typed."""
        return False

    async def save(self) -> None:
        """Write, and answer. An ArxError is shown in the form."""
        raise NotImplementedError

    async def allow_or_raise(self, secret: SecretError) -> None:
        """Ask whether to save what looks like a credential. The answer holds for this one save."""
        question = f"The text holds what looks like {secret.kind}. Once it is committed, git keeps it for ever."
        options = [("Go back to my text", False), ("It is no secret: save it", True)]
        if self.allow_secret or not await self.runner.ask(Choice("A secret?", question, options)):
            raise ArxError(f"the text holds {secret.kind}")
        self.allow_secret = True

    def _fields(self) -> dict[str, Any]:
        return {field.id: field for field in self.query(".field > *") if field.id}

    def on_mount(self) -> None:
        kept = self.draft_file.content.get("fields", {})
        for name, field in self._fields().items():
            if name in kept:
                setattr(field, _value_name(field), kept[name])
        if kept:
            self.complain("this was not saved when the browser last closed")

    def keep_draft(self, **more: str) -> None:
        if not self.when_answered:
            return
        if self.holds_typing or more:
            values = {name: getattr(field, _value_name(field)) for name, field in self._fields().items()}
            self.draft_file.write({**self.purpose, "fields": values, **more})
        else:
            self.draft_file.remove()

    def on_input_changed(self) -> None:
        self.keep_draft()

    def on_text_area_changed(self) -> None:
        self.keep_draft()

    def answer(self, value: T | None) -> None:
        self.draft_file.remove()
        super().answer(value)

    def on_unmount(self) -> None:
        self.draft_file.release()

    def on_descendant_focus(self) -> None:
        for label in self.query(".field Label"):
            label.set_class(self.focused in label.siblings, "-focused")

    def complain(self, message: str) -> None:
        self.complaint.update(styled(sentence(message)))
        self.complaint.display = bool(message)

    def action_save(self) -> None:
        async def flow() -> None:
            try:
                await self.save()
            except ArxError as error:
                self.complain(f"Not saved: {error}")
            finally:
                self._saving = self.allow_secret = False

        if not self._saving:
            self._saving = True
            self.runner.start(flow)

    def action_cancel(self) -> None:
        async def flow() -> None:
            if not self.holds_typing or await may_discard(self.runner):
                self.answer(None)

        if not self._saving:
            self.runner.start(flow)

    def action_next_field(self, direction: int) -> None:
        (self.focus_next if direction > 0 else self.focus_previous)()
