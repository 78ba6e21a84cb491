"""An entry's rules in its form, and the dialog that tries one on the project while it is typed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input, Static

from arx_engine import KINDS, ArxError, Check, Journal, Kind, counted, one_line, parse_rule
from arx_tui.browser import keys
from arx_tui.browser.forms.form import ListField
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.keys import key
from arx_tui.browser.text import Label, and_more, choices_line, fitted, labelled_title, sentence, styled, wrapped
from arx_tui.browser.themes import Palette, palette_of
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.dialogs import Dialog
from arx_tui.browser.widgets.pages import blank_page
from arx_tui.browser.widgets.pane import Document, Draw

_PAUSE_SECONDS = 0.12
_MAX_MATCHES = 8


class RuleText(NamedTuple):
    key: str
    """The list that has it: "forbids" or "rules"."""
    text: str

    @property
    def with_kind(self) -> str:
        return f"forbids {self.text}" if self.key == "forbids" else self.text


class Trial(NamedTuple):
    """Where a form's rules would apply."""

    journal: Journal
    paths: Sequence[str]
    revising: str | None

    def check(self, rule: str) -> Check:
        return self.journal.check(self.paths, try_=rule, revising=self.revising)


def _breaks(check: Check) -> str:
    return counted(len(check.findings), "place breaks it", "places break it")


class RulesField(ListField[RuleText]):
    """Beside each rule stands how many places break it today."""

    ITEM = RuleText
    FIRST_ADVICE = "type to add one, such as no-import requests"

    def __init__(self, rules: Sequence[RuleText]) -> None:
        super().__init__(rules, id="rule-list")
        self._checks: dict[RuleText, Check] = {}
        self._job = LatestJob(self, pause=2 * _PAUSE_SECONDS)

    def texts(self, key: str) -> list[str]:
        return [rule.text for rule in self.value if rule.key == key]

    def try_on(self, trial: Trial) -> None:
        def show(checks: dict[RuleText, Check]) -> None:
            self._checks = checks
            self.refresh()

        seen = [rule for rule in self.value if parse_rule(rule.with_kind).is_seen_in_files]
        self._job.run(lambda: {rule: trial.check(rule.with_kind) for rule in seen}, show, lambda _: show({}))

    def item_row(self, item: RuleText, width: int) -> Text:
        palette, check = self.frame.palette, self._checks.get(item)
        kind = parse_rule(item.with_kind)
        text = Text.assemble((f"{kind.name} ", palette.code), styled(kind.value))
        style = palette.caution if check and check.findings else palette.good
        return labelled_title(text, [Label(_breaks(check), style, _breaks(check))] if check else [], width - 1)


class RuleDialog(Dialog[RuleText]):
    """Asks for one rule. Tab changes its kind, and so does typing a kind's name first."""

    KEYS = (*keys.DIALOG, key("save", runs="choose"))

    def __init__(self, trial: Trial, rule: RuleText | None, typed: str) -> None:
        super().__init__(f"A rule for {', '.join(trial.paths) or 'every file'}")
        self._trial = trial
        start = parse_rule(rule.with_kind) if rule else None
        self._kind = start.name if start and start.name else next(iter(KINDS))
        self._box = Input(one_line(start.value) if start else typed, compact=True, select_on_focus=False)
        self._kinds, self._meaning = Static(classes="sentence"), Static(classes="sentence")
        self._result = Document(id="trial")
        self._result.can_focus = False
        self._job = LatestJob(self, pause=_PAUSE_SECONDS)

    def contents(self) -> ComposeResult:
        yield from (self._kinds, self._meaning, self._box, self._result)
        yield KeyBar(key("choose", "keep it"), key("next_field", "kind"), key("cancel"))

    @property
    def _typed(self) -> tuple[str, str]:
        """The kind and the value."""
        name, _, value = self._box.value.lstrip().partition(" ")
        return (name, value.strip()) if name in KINDS else (self._kind, self._box.value.strip())

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        (name, value), palette = self._typed, palette_of(self.app)
        self._kinds.update(choices_line("", KINDS, name, palette))
        self._meaning.update(styled(f" {KINDS[name].meaning}", palette.muted))
        self._box.placeholder = KINDS[name].example.removeprefix(name).strip()
        if value or not self._box.placeholder:
            self._job.run(partial(self._try, f"{name} {value}"), self._result.show, self._show_error)
        else:
            self._job.cancel()
            self._result.show(blank_page)

    def _try(self, rule: str) -> Draw:
        check, excerpt = self._trial.check(rule), self._trial.journal.excerpt
        matches = [
            (one.place, excerpt(one.path, one.line).get(one.line, "") if one.path and one.line else one.message)
            for one in check.findings[:_MAX_MATCHES]
        ]
        return partial(_draw_trial, parse_rule(rule), check, matches)

    def _show_error(self, error: ArxError | ValueError) -> None:
        self._result.show(lambda width, palette: wrapped(styled(f"{sentence(str(error))}.", palette.bad), width))

    def action_next_field(self, direction: int) -> None:
        (name, value), names = self._typed, list(KINDS)
        self._kind = names[(names.index(name) + direction) % len(names)]
        if value != self._box.value.strip():
            self._box.value = value
        self.on_input_changed()

    def action_choose(self) -> None:
        name, value = self._typed
        rule = RuleText("forbids", value) if name == "forbids" else RuleText("rules", f"{name} {value}".strip())
        try:
            parse_rule(rule.with_kind).validate()
        except ValueError as error:
            self._job.cancel()
            self._show_error(error)
        else:
            self.answer(rule)


def _draw_trial(
    rule: Kind, check: Check, matches: Sequence[tuple[str, str]], width: int, palette: Palette
) -> list[Text]:
    lines = []
    if rule.is_seen_in_files:
        # It names the rule, since the typing may be ahead of it.
        verdict = f"{rule}: {_breaks(check)} today ({counted(check.file_count, 'file')} read)."
        lines += wrapped(styled(verdict, palette.caution if check.findings else palette.good), width)
    lines += (
        fitted(Text.assemble(styled(place, palette.code), "  ", styled(line.strip())), width) for place, line in matches
    )
    lines += and_more(len(check.findings) - len(matches), palette)
    return lines + [line for note in check.notes for line in wrapped(styled(note, palette.muted), width)]
