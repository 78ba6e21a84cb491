"""The form that asks only why: for reversing, rejecting, resolving, and closing a fork."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult

from arx_engine import Entry, InvalidInputError, Journal, one_line
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.panes.picker import Picker
from arx_tui.browser.screens.form import labelled
from arx_tui.browser.screens.writing_form import Draft, WritingForm

_TITLES = {
    "reverse": ("Reason", "Why it failed, or was a mistake"),
    "reject": ("Reason", "Why not, so that it is not proposed again"),
    "resolve": ("Outcome", "How it was resolved"),
}
_FORK_ADVICE = {
    "choose": "Why the first of these, and not the rest? It is added to that one's reasons, and may be left empty.",
    "split": "How do they differ? It is added to the reasons of all but the first, and may be left empty.",
}


class ReasonForm(WritingForm):
    def __init__(self, journal: Journal, runner: FlowRunner, draft: Draft, kept: DraftFile | None) -> None:
        super().__init__(journal, runner, draft, kept)
        self._written: list[Entry] = []
        titles = ", ".join(f"“{one_line(entry.title[:100])}”" for entry in draft.effects.restorable)
        meanings = {"no": f"leave {titles} superseded", "yes": f"bring back {titles}"}
        self._restore = Picker(meanings, "no", id="restore")

    def fields(self) -> ComposeResult:
        if self.draft.verb in _FORK_ADVICE:
            self.body_field.placeholder = _FORK_ADVICE[self.draft.verb]
            yield labelled("Reason", self.body_field)
            return
        label, self.title_field.placeholder = _TITLES[self.draft.verb]
        self.body_field.placeholder = "What happened, and what was learnt (markdown)"
        yield from (labelled(label, self.title_field), labelled("Details", self.body_field))
        if self.draft.effects.restorable:
            yield labelled("Restore", self._restore)

    def write(self) -> Sequence[Entry]:
        journal, verb, title, body = self.journal, self.draft.verb, self.typed_title, self.typed_body
        given: dict[str, Any] = {"allow_secret": self.allow_secret}
        if not self.old_ids:
            scope = self.draft.old[0].scope
            return [journal.add("clarification", title or self.draft.old[0].title, scope=scope, body=body, **given)]
        if verb in _FORK_ADVICE:
            return [
                journal.close_fork(
                    self.old_ids, keep=self.old_ids[0] if verb == "choose" else None, reason=body, **given
                )
            ]
        if not title and verb != "resolve":
            raise InvalidInputError("the reason is blank")
        # Each gets an entry of its own. After a failure, saving again goes on with those that are left.
        while self.old_ids:
            id = self.old_ids[0]
            if verb == "resolve":
                self._written.append(journal.resolve(id, title or None, body=body, **given))
            else:
                restore = self._restore.value == "yes" and bool(journal.preview([id]).restorable)
                self._written.append(journal.reverse(id, title, body=body, restore=restore, **given))
            self.old_ids.pop(0)
        return self._written
