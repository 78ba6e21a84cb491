"""What the forms that record an entry share: a title, a body, the editor, and what the write will bring about."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input, Static, TextArea

from arx_engine import (
    ArxError,
    Effects,
    Entry,
    Journal,
    SecretError,
    StaleEntryError,
    Summary,
    UnknownEntryError,
    one_line,
    without_data_uris,
)
from arx_tui.browser import keys
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.drawing.markdown import rendered
from arx_tui.browser.drawing.palette import Palette, palette_of
from arx_tui.browser.drawing.text import fitted, long_date, named, sentence, styled
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.panes.key_bar import KeyBar
from arx_tui.browser.panes.links_field import Link
from arx_tui.browser.panes.pane import Document
from arx_tui.browser.screens.dialog import Choice
from arx_tui.browser.screens.form import Form
from arx_tui.browser.terminal import suspended
from arx_tui.editing import edit_draft, keep

_MOST_ADVISED = 7
_DOUBTS = "Will put in doubt"
_ENDS_RULES = "Will stop forbidding"


class Draft(NamedTuple):
    """How a form begins."""

    verb: str
    heading: str
    old: Sequence[Entry] = ()
    """The entries that the write ends."""
    type: str = "decision"
    title: str = ""
    scope: str = ""
    body: str = ""
    paths: Sequence[str] = ()
    forbids: Sequence[str] = ()
    links: Sequence[Link] = ()
    split: bool = False
    effects: Effects = Effects()


class _Title(Input):
    class Overflowed(Message):
        """The lines after the first of a paste, which Textual would drop."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def on_paste(self, event: events.Paste) -> None:
        rest = "\n".join(event.text.splitlines()[1:]).strip("\n")
        if rest:
            self.post_message(self.Overflowed(rest))


def advice_lines(label: str, entries: Sequence[Summary], palette: Palette, most: int = 5) -> list[Text]:
    return labelled_lines(label, [named(entry, palette) for entry in entries[:most]], palette, most, len(entries))


def labelled_lines(label: str, lines: list[Text], palette: Palette, most: int, total: int = 0) -> list[Text]:
    total = total or len(lines)
    if total > most:
        lines = [*lines[: most - 1], styled(f"and {total - most + 1:,} more", palette.muted)]
    margin = max(9, len(label) + 1)
    return [Text.assemble((f"{'' if at else label:{margin}}", palette.caution), line) for at, line in enumerate(lines)]


def effect_lines(effects: Effects, palette: Palette, most: int = 5, replaced: Sequence[Summary] = ()) -> list[Text]:
    """Say, before a write, what it will do to other entries."""
    rules = [
        styled(one_line(f"{', '.join(rule.texts)}{' (in some files)' if rule.in_part else ''}"))
        + styled(one_line(f" · {rule.entry.title}"), palette.muted)
        for rule in effects.ended_rules
    ]
    width = len(_ENDS_RULES if rules else _DOUBTS)
    return [
        *advice_lines("Will supersede".ljust(width), replaced, palette, most),
        *labelled_lines(_ENDS_RULES, rules, palette, most),
        *advice_lines("Will bring back".ljust(width), effects.restored, palette, most),
        *advice_lines(_DOUBTS.ljust(width), effects.put_in_doubt, palette, max(2, most - len(rules))),
    ]


class WritingForm(Form[Sequence[Entry]]):
    KEYS: Sequence[keys.Key] = (*keys.DIALOG, *map(keys.key, ("save", "editor", "page_down", "page_up")))
    OFFERED: Sequence[str] = ("save", "editor", "next_field", "cancel")
    ROWS_NEEDED = 17
    """By all but the list of what will be put in doubt."""

    def __init__(self, journal: Journal, runner: FlowRunner, draft: Draft, kept: DraftFile | None) -> None:
        super().__init__(runner, journal.root, kept)
        self.old_ids = [entry.id for entry in draft.old]
        self.purpose = {"verb": draft.verb, "heading": draft.heading, "ids": list(self.old_ids)}
        self.heading = draft.heading
        self.journal = journal
        self.draft = draft
        self.split = draft.split
        self.title_field = _Title(one_line(draft.title), compact=True, id="title")
        self.body_field = TextArea(draft.body, id="body", compact=True)
        self.key_bar = KeyBar([keys.key(name) for name in self.OFFERED])
        self._first_body = self.body_field.text
        self._effects = Static(classes="advice")

    # What each form supplies

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def write(self) -> Sequence[Entry]:
        """Runs in a thread."""
        raise NotImplementedError

    # A field that was left alone keeps its exact text, which a widget may not be able to hold.

    @property
    def typed_title(self) -> str:
        typed = self.title_field.value
        return self.draft.title if typed == one_line(self.draft.title) else typed.strip()

    @property
    def typed_body(self) -> str:
        return self.draft.body if self.body_field.text == self._first_body else self.body_field.text

    @property
    def holds_typing(self) -> bool:
        return self.typed_title not in ("", self.draft.title) or self.typed_body.strip() != self.draft.body.strip()

    def contents(self) -> ComposeResult:
        if self._shows_old:
            old = Document(self._old_entries, id="old")
            old.can_focus = False
            yield old
        yield from self.fields()
        self.show_effects(self.draft.effects)
        yield Vertical(self._effects, self.complaint, self.key_bar, id="foot")

    def show_effects(self, effects: Effects) -> None:
        most = max(2, min(_MOST_ADVISED, self.app.size.height - self.ROWS_NEEDED))
        lines = effect_lines(effects, palette_of(self.app), most)
        self._effects.update(Text("\n").join(lines))
        self._effects.display = bool(lines)

    @property
    def _shows_old(self) -> bool:
        return bool(self.draft.old) and self.draft.verb != "revise"

    def _old_entries(self, width: int, palette: Palette) -> list[Text]:
        lines = []
        for entry in self.draft.old:
            about = styled(f"  {entry.type} · {long_date(entry.decided)}", palette.muted)
            lines.append(Text.assemble(fitted(named(entry, palette), width - about.cell_len), about))
        body = without_data_uris(self.draft.old[0].body)[:8000]
        if len(lines) == 1 and body:
            lines += (styled(f"  {line.plain}", palette.muted) for line in rendered(body, width - 2, palette) if line)
        return lines

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "page":
            return self._shows_old and self.focused is not self.body_field
        return action != "choose" or self.focused is not self.body_field

    def action_choose(self) -> None:
        self.focus_next()

    @on(_Title.Overflowed)
    def _take_overflow(self, event: _Title.Overflowed) -> None:
        self.body_field.insert(event.text, self.body_field.document.end, maintain_selection_offset=False)

    def action_editor(self) -> None:
        body = self.body_field
        try:
            file = keep(body.text)
            self.keep_draft(editor_file=str(file))
            edit = suspended(self.app, lambda: edit_draft(file))
        except (ArxError, OSError) as error:
            self.complain(str(error))
            return
        if edit.text or not edit.failure:
            body.replace(edit.text, (0, 0), body.document.end, maintain_selection_offset=False)
        self.keep_draft()
        if not edit.warning:
            file.unlink(missing_ok=True)
        self.complain(edit.failure or edit.warning)
        self.set_focus(body)

    async def save(self) -> None:
        while True:
            try:
                self.answer(await asyncio.to_thread(self.write))
                return
            except SecretError as secret:
                await self.allow_or_raise(secret)
            except StaleEntryError as stale:
                self.complain(f"Not saved: {stale}")
                if stale.entry.id not in self.old_ids or not await self._retarget(stale.entry):
                    return
            except UnknownEntryError as gone:
                if not self.old_ids:
                    raise
                options = [("Go back to my text", False), ("Save it as a new entry, with no link", True)]
                if not await self.runner.ask(Choice("It has gone meanwhile", f"{sentence(str(gone))}.", options)):
                    raise
                self.old_ids = []

    async def _retarget(self, stale: Entry) -> bool:
        palette, verb = palette_of(self.app), self.draft.verb
        may_split = verb in ("supersede", "revise")
        options: list[tuple[Text | str, Summary | None]] = [("Go back to my text", None)]
        for now in stale.current:
            if verb == "supersede" or now.type != "tombstone":
                options.append((Text.assemble(f"{verb.capitalize()} instead: ", named(now, palette)), now))
        if may_split:
            options.append(("Keep mine beside it, as a split", stale))
        fate = "revised" if stale.revised_by else stale.state
        question = f"While you were writing, “{stale.title[:200]}” was {fate}. Your text is kept."
        chosen = await self.runner.ask(Choice("It has changed meanwhile", question, options))
        if chosen is stale:
            self.split = True
        elif chosen:
            self.old_ids = [chosen.id if id == stale.id else id for id in self.old_ids]
        return chosen is not None
