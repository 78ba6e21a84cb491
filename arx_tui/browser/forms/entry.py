"""The forms that record an entry: one for a whole entry, and one that asks only for a reason."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from arx_engine import (
    ArxError,
    Effects,
    Entry,
    InvalidInputError,
    Journal,
    StaleEntryError,
    UnknownEntryError,
    one_line,
    without_data_uris,
)
from arx_tui.browser import keys
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.forms.effects import effect_lines, labelled_list
from arx_tui.browser.forms.finders import LinkFinder
from arx_tui.browser.forms.form import (
    LINK_LABELS,
    Form,
    Link,
    LinksField,
    ListField,
    PathsInput,
    Picker,
    labelled,
)
from arx_tui.browser.forms.prefill import Prefill
from arx_tui.browser.forms.rules import RuleDialog, RulesField, RuleText, Trial
from arx_tui.browser.jobs import LatestJob, ignore
from arx_tui.browser.keys import Key, key
from arx_tui.browser.standing import ended_as
from arx_tui.browser.terminal import run_suspended
from arx_tui.browser.text import fitted, long_date, named, styled
from arx_tui.browser.themes import Palette, palette_of
from arx_tui.browser.widgets.bars import KeyBar
from arx_tui.browser.widgets.dialogs import Choice, flow
from arx_tui.browser.widgets.markdown import rendered
from arx_tui.browser.widgets.pane import Document
from arx_tui.editing import edit_draft, write_draft

_MAX_EFFECT_LINES = 7
_MAX_COMPLETIONS = 20
_GONE = "An entry that this links to is no longer in the journal."
_TYPE_MEANINGS = {
    "decision": "a choice among alternatives",
    "assumption": "relied on, but not verified",
    "clarification": "the answer to a question",
    "blocker": "stops progress",
    "risk": "a possible problem, accepted knowingly",
    "override": "goes against a decision or advice",
    "defer": "put off for now",
    "tombstone": "a removal",
    "proposal": "not in force until a person accepts it",
}
_SEVERITY_MEANINGS = {
    "error": "fails the check, and the hooks refuse it",
    "warning": "fails only a strict check",
    "note": "fails nothing: for trying a rule",
}
_TITLE_PROMPTS = {
    "reverse": ("Reason", "Why it failed, or was a mistake"),
    "revert": ("Reason", "Why it was undone"),
    "reject": ("Reason", "Why not, so that it is not proposed again"),
    "resolve": ("Outcome", "How it was resolved"),
}
_FORK_PROMPTS = {
    "choose": "Why the first of these, and not the rest? It is added to that one's reasons, and may be left empty.",
    "split": "How do they differ? It is added to the reasons of all but the first, and may be left empty.",
}


def _show_lines(widget: Static, lines: list[Text]) -> None:
    widget.update(Text("\n").join(lines))
    widget.display = bool(lines)


class _TitleInput(Input):
    class Overflowed(Message):
        """The lines after the first of a paste, which Textual would drop."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def on_paste(self, event: events.Paste) -> None:
        if rest := "\n".join(event.text.splitlines()[1:]).strip("\n"):
            self.post_message(self.Overflowed(rest))


class RecordForm(Form[Sequence[Entry]]):
    """What both forms share: a title, a body, the editor, and the effects of the write."""

    KEYS: Sequence[Key] = (*keys.DIALOG, *map(key, ("save", "editor", "page_down", "page_up")))
    OFFERED: Sequence[Key] = tuple(map(key, ("save", "editor", "next_field", "cancel")))
    ROWS_NEEDED = 17
    """The height of all but the list of effects."""

    def __init__(self, journal: Journal, start: Prefill, draft: DraftFile | None) -> None:
        super().__init__(start.heading, journal, draft)
        self.start = start
        self.old_ids = [entry.id for entry in start.old]
        self.purpose = {"verb": start.verb, "heading": start.heading, "ids": list(self.old_ids)}
        self.purpose["suggestion"] = start.suggestion
        self.split = start.split
        self.title_field = _TitleInput(one_line(start.title), compact=True, id="title")
        self.body_field = TextArea(start.body, id="body", compact=True)
        self.key_bar = KeyBar(*self.OFFERED)
        self._first_body = self.body_field.text
        self._effects = Static(classes="advice")
        self._shows_old = bool(start.old) and start.verb != "revise"

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def write(self) -> Sequence[Entry]:
        """Record what the form holds. This runs in a thread."""
        raise NotImplementedError

    # A field that was left alone keeps its exact text, which a widget may not be able to hold.

    @property
    def typed_title(self) -> str:
        return _typed(self.title_field, self.start.title)

    @property
    def typed_body(self) -> str:
        return self.start.body if self.body_field.text == self._first_body else self.body_field.text

    @property
    def has_unsaved_text(self) -> bool:
        return self.typed_title not in ("", self.start.title) or self.typed_body.strip() != self.start.body.strip()

    def contents(self) -> ComposeResult:
        if self._shows_old:
            old = Document(self._draw_old_entries, id="old")
            old.can_focus = False
            yield old
        yield from self.fields()
        self.show_effects(self.start.effects)
        yield Vertical(self._effects, self.error_line, self.key_bar, id="foot")

    def show_effects(self, effects: Effects) -> None:
        limit = max(2, min(_MAX_EFFECT_LINES, self.app.size.height - self.ROWS_NEEDED))
        _show_lines(self._effects, effect_lines(effects, palette_of(self.app), limit))

    def _draw_old_entries(self, width: int, palette: Palette) -> list[Text]:
        lines = []
        for entry in self.start.old:
            about = styled(f"  {entry.type} · {long_date(entry.decided)}", palette.muted)
            lines.append(fitted(named(entry, palette), width - about.cell_len) + about)
        body = without_data_uris(self.start.old[0].body)[:8000]
        if len(lines) == 1 and body:
            lines += (styled(f"  {line.plain}", palette.muted) for line in rendered(body, width - 2, palette) if line)
        return lines

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "page":
            return self._shows_old and self.focused is not self.body_field
        return action != "choose" or self.focused is not self.body_field

    def action_choose(self) -> None:
        self.focus_next()

    @on(_TitleInput.Overflowed)
    def _append_to_body(self, event: _TitleInput.Overflowed) -> None:
        self.body_field.insert(event.text, self.body_field.document.end, maintain_selection_offset=False)

    def action_editor(self) -> None:
        body = self.body_field
        try:
            file = write_draft(body.text)
            self.save_draft(editor_file=str(file))
            edit = run_suspended(self.app, lambda: edit_draft(file))
        except (ArxError, OSError) as error:
            self.show_error(str(error))
            return
        if edit.text or not edit.failure:
            body.replace(edit.text, (0, 0), body.document.end, maintain_selection_offset=False)
        self.save_draft()
        if not edit.warning:
            file.unlink(missing_ok=True)
        self.show_error(edit.failure or edit.warning)
        self.set_focus(body)

    async def save(self) -> None:
        while True:
            try:
                self.answer(await to_thread(self.write))
                return
            except StaleEntryError as stale:
                self.show_error(f"Not saved: {stale}")
                if stale.entry.id not in self.old_ids or not await self._ask_for_new_target(stale.entry):
                    return
            except UnknownEntryError:
                if not self.old_ids:
                    raise
                options = [("Go back to my text", False), ("Save it as a new entry, with no link", True)]
                if not await self.runner.ask(Choice("It has gone meanwhile", _GONE, options)):
                    raise
                self.old_ids = []

    async def _ask_for_new_target(self, stale: Entry) -> bool:
        """Ask what to act on instead of an entry that was replaced meanwhile. Return whether to save again."""
        palette, verb = palette_of(self.app), self.start.verb
        options: list[tuple[Text | str, Entry | None]] = [("Go back to my text", None)]
        for now in stale.current:
            if verb == "supersede" or now.type != "tombstone":
                options.append((Text(f"{verb.capitalize()} instead: ") + named(now, palette), now))
        if verb in ("supersede", "revise"):
            options.append(("Keep mine beside it, as a split", stale))
        state = ended_as(stale)
        question = f"While you were writing, “{stale.title[:200]}” was {state}. Your text is kept."
        chosen = await self.runner.ask(Choice("It has changed meanwhile", question, options))
        if chosen is stale:
            self.split = True
        elif chosen:
            self.old_ids = [chosen.id if id == stale.id else id for id in self.old_ids]
        return chosen is not None


def _typed(field: Input, original: str) -> str:
    return original if field.value == one_line(original) else field.value.strip()


class ReasonForm(RecordForm):
    """Asks only why: for reversing, rejecting, resolving, and closing a fork."""

    def __init__(self, journal: Journal, start: Prefill, draft: DraftFile | None) -> None:
        super().__init__(journal, start, draft)
        self._written: list[Entry] = []
        titles = ", ".join(f"“{one_line(entry.title[:100])}”" for entry in start.effects.restorable)
        meanings = {"no": f"leave {titles} superseded", "yes": f"bring back {titles}"}
        self._restore = Picker(meanings, "no", id="restore")

    def fields(self) -> ComposeResult:
        if self.start.verb in _FORK_PROMPTS:
            self.body_field.placeholder = _FORK_PROMPTS[self.start.verb]
            yield labelled("Reason", self.body_field)
            return
        label, self.title_field.placeholder = _TITLE_PROMPTS[self.start.verb]
        self.body_field.placeholder = "What happened, and what was learnt (markdown)"
        yield labelled(label, self.title_field)
        yield labelled("Details", self.body_field)
        if self.start.effects.restorable:
            yield labelled("Restore", self._restore)

    def write(self) -> Sequence[Entry]:
        journal, verb, title, body = self.journal, self.start.verb, self.typed_title, self.typed_body
        given: dict[str, Any] = {"allow_secret": self.allow_secret}
        if suggestion := self.start.suggestion:
            return [journal.accept_edited(suggestion._replace(reason=title), body=body, **given)]
        if not self.old_ids:
            gone = self.start.old[0]
            return [journal.add("clarification", title or gone.title, scope=gone.scope, body=body, **given)]
        if verb in _FORK_PROMPTS:
            keep = self.old_ids[0] if verb == "choose" else None
            return [journal.close_fork(self.old_ids, keep=keep, reason=body, **given)]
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


class EntryForm(RecordForm):
    """Asks for a whole entry: for adding, proposing, revising and superseding."""

    VERBS = ("add", "propose", "revise", "supersede")
    KEYS = (*RecordForm.KEYS, key("link"))
    OFFERED = tuple(map(key, ("save", "editor", "link", "next_field", "cancel")))
    ROWS_NEEDED = 22

    def __init__(self, journal: Journal, start: Prefill, draft: DraftFile | None, scopes: Sequence[str]) -> None:
        super().__init__(journal, start, draft)
        self.title_field.placeholder = "What should hold" if start.verb == "propose" else "What holds, in one line"
        self.body_field.placeholder = "The reasons, and what else was considered (markdown)"
        self._types = _allowed_types(start)
        self._type = Picker(self._types, start.type, id="type")
        self._scopes = [scope for scope in scopes if scope.isprintable()]
        self._scope = Input(one_line(start.scope), "such as backend/auth", compact=True, id="scope")
        self._scope.suggester = SuggestFromList(self._scopes, case_sensitive=False)
        hint = "files, folders or globs that it governs, with commas"
        self._paths = PathsInput(journal.root, [*start.paths, *start.more_paths], hint, id="paths")
        rules = [RuleText(key, text) for key in ("forbids", "rules") for text in getattr(start, key)]
        self._rules = RulesField(rules)
        self._severity = Picker(_SEVERITY_MEANINGS, start.severity, id="severity")
        self._review_by = Input(start.review_by, "on a date, or in 3m", compact=True, id="review-by")
        self._links = LinksField(start.links, id="links")
        self._first_lists = self._lists | {"paths": list(start.paths)}
        self._similar = Static(classes="advice")
        self._similar_job = LatestJob(self, pause=0.05)
        self._effects_job = LatestJob(self, pause=0.05)

    @property
    def _typed_scope(self) -> str:
        return _typed(self._scope, self.start.scope)

    @property
    def _lists(self) -> dict[str, list[str]]:
        links = {kind: self._links.ids(kind) for kind in LINK_LABELS}
        rules = {key: self._rules.texts(key) for key in ("forbids", "rules")}
        return {"paths": self._paths.values, **rules, **links}

    @property
    def _trial(self) -> Trial:
        # The paths of a nested journal's entry go from that journal's folder.
        folder = self.start.old[0].home.path if self.start.old else ""
        paths = [f"!{folder}{path[1:]}" if path.startswith("!") else folder + path for path in self._paths.values]
        revising = self.start.old[0].id if self.start.verb == "revise" else None
        return Trial(self.journal, paths or list(filter(None, [folder])), revising)

    @property
    def _settings(self) -> dict[str, str]:
        """The severity and the review date. The default severity is not written."""
        is_default = self._severity.value == "error" != self.start.severity
        return {"severity": "" if is_default else self._severity.value, "review_by": self._review_by.value.strip()}

    @property
    def _linked_ids(self) -> list[str]:
        return [*self.old_ids, *(link.id for link in self._links.value)]

    @property
    def has_unsaved_text(self) -> bool:
        has_new_scope = self._typed_scope not in ("", self.start.scope)
        has_new_settings = any(value != getattr(self.start, name) for name, value in self._settings.items())
        has_new_lists = self._lists != self._first_lists | {"paths": [*self.start.paths, *self.start.more_paths]}
        return super().has_unsaved_text or has_new_scope or has_new_settings or has_new_lists

    def fields(self) -> ComposeResult:
        yield labelled("Title", self.title_field)
        yield labelled("Why", self.body_field)
        if len(self._types) > 1:
            yield labelled("Type", self._type)
        yield Horizontal(labelled("Scope", self._scope), labelled("Review", self._review_by), classes="pair")
        yield labelled("Paths", self._paths)
        yield labelled("Rules", self._rules)
        yield labelled("Severity", self._severity)
        yield labelled("Links", self._links)
        yield self._similar

    # Suggestions

    def action_next_field(self, direction: int) -> None:
        field = self.focused
        if direction > 0 and isinstance(field, PathsInput) and (completed := field.completed(field.value)):
            field.value, field.cursor_position = completed, len(completed)
            return
        typed = self._scope.value.casefold()
        if direction > 0 and self.focused is self._scope and typed and typed not in map(str.casefold, self._scopes):
            longer = (scope for scope in self._scopes if scope.casefold().startswith(typed))
            self._scope.value = next(longer, self._scope.value)
        super().action_next_field(direction)

    @on(Input.Changed, "#paths")
    @on(events.DescendantFocus)
    def _offer_paths(self) -> None:
        if self.focused is self._paths and (names := self._paths.completions(self._paths.value)):
            self.key_bar.show([key("save"), key("next_field", "complete")], note="  ".join(names[:_MAX_COMPLETIONS]))
        else:
            self.key_bar.show(self.OFFERED)

    @on(Input.Changed, "#paths")
    @on(ListField.Changed)
    @on(events.Mount)
    def _try_rules(self) -> None:
        self.query_one("#severity-field").display = bool(self._rules.value)
        self._rules.try_on(self._trial)

    @on(Input.Changed, "#title")
    def _find_similar(self, event: Input.Changed) -> None:
        title = "" if self.typed_title == self.start.title else event.value
        given: dict[str, Any] = {"body": self.typed_body, "paths": self._paths.values, "excluding": self._linked_ids}
        palette = palette_of(self.app)

        def find() -> list[Text]:
            if not title.strip():
                return []
            similar = labelled_list("Similar", self.journal.similar(title, **given)[:2], palette)
            return similar + labelled_list("Tried", self.journal.tried(title, **given)[:1], palette)

        # A path may be half typed, and saving says what is wrong with one.
        self._similar_job.run(find, partial(_show_lines, self._similar), ignore)

    # Rules and links

    def handle_key_now(self, event: events.Key) -> bool:
        if isinstance(self.focused, ListField) and event.is_printable and event.character:
            self._ask_for_item(event.character.strip())
            return True
        return False

    def action_choose(self) -> None:
        if isinstance(self.focused, ListField):
            self._ask_for_item()
        else:
            super().action_choose()

    def on_rows_chosen(self) -> None:
        self._ask_for_item()

    def on_list_field_changed(self) -> None:
        self.save_draft()

    def _ask_for_item(self, typed: str = "") -> None:
        (self._ask_for_rule if self.focused is self._rules else self.action_link)(typed)

    @flow
    async def _ask_for_rule(self, typed: str) -> None:
        """Change the rule under the cursor, or add one."""
        rules, old = self._rules.value, None if typed else self._rules.selected
        if new := await self.runner.ask(RuleDialog(self._trial, old, typed)):
            self._rules.value = [new if rule == old else rule for rule in rules] if old else [*rules, new]

    @flow
    async def action_link(self, typed: str = "") -> None:
        kinds = ["rests_on", "amends"]
        if self._type.value == "proposal":
            kinds.append("challenges")
        finder = LinkFinder(self.journal, palette_of(self.app), kinds, self._linked_ids, typed)
        if chosen := await self.runner.ask(finder):
            self._links.value = [*self._links.value, Link(finder.kind, chosen.id, chosen.title)]

    # Saving

    @on(Input.Changed, "#paths")
    @on(Picker.Changed)
    @on(ListField.Changed)
    @on(events.Mount)
    def _preview_effects(self) -> None:
        """Show the effects of a dry run. If that is refused, show those that the form began with."""
        title = self.start.title if self.start.verb == "revise" else "Untitled"
        write = self._prepare_write(title, dry_run=True, allow_secret=True)
        show = self.show_effects
        self._effects_job.run(lambda: write().effects, show, lambda error: show(self.start.effects))

    def write(self) -> Sequence[Entry]:
        write = self._prepare_write(self.typed_title, allow_secret=self.allow_secret)
        return [write()]

    def _prepare_write(self, title: str, **how: bool) -> Callable[[], Entry]:
        """Return the call that writes what the form now holds."""
        journal, start, lists, first = self.journal, self.start, self._lists, self._first_lists
        texts = {"type": self._type.value, "scope": self._typed_scope, "body": self.typed_body, **self._settings}
        given: dict[str, Any] = dict(how)
        if not self.old_ids:
            given |= texts | lists
            if start.suggestion and start.verb == "add":
                return partial(journal.accept_edited, start.suggestion, title, **given)
            return partial(journal.add, title=title, **given)

        dropped = list(dict.fromkeys(one for name in lists for one in first[name] if one not in lists[name]))
        if start.verb == "revise" and not self.split:
            # Only what changed is given, so that the revision keeps what somebody else has revised meanwhile.
            texts["title"] = title
            given |= {name: text for name, text in texts.items() if text != getattr(start, name)}
            # Dropping takes a value out of every list, so one that stays in another is added again.
            given |= {name: [one for one in lists[name] if one in dropped or one not in first[name]] for name in lists}
            return partial(journal.revise, self.old_ids[0], drop=dropped, **given)

        # A link to a ground that no longer holds can be kept, but not added.
        fallen = {link.id for link in self._links.value if link.fallen}
        given |= texts | {name: [one for one in lists[name] if one not in fallen] for name in lists}
        # Without a title, reinstating carries over what no field shows, such as the source of an imported record.
        carries_over = start.old[0].type == "tombstone" and title == start.title and not dropped
        return partial(journal.supersede, self.old_ids, None if carries_over else title, split=self.split, **given)


def _allowed_types(start: Prefill) -> dict[str, str]:
    """Return the types to offer. Only accepting changes a proposal's type, and a proposal never ends a decision."""
    if start.verb == "propose" or (start.verb == "revise" and start.type in ("proposal", "tombstone")):
        return {start.type: _TYPE_MEANINGS[start.type]}
    may_propose = all(entry.type == "proposal" for entry in start.old)
    return {type: meaning for type, meaning in _TYPE_MEANINGS.items() if may_propose or type != "proposal"}
