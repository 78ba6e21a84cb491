"""The form for a whole entry: adding, proposing, revising and superseding."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from arx_engine import Entry, Journal, Summary, one_line
from arx_tui.browser import keys
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.drawing.palette import palette_of
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.panes.links_field import LINK_LABELS, Link, LinksField
from arx_tui.browser.panes.list_input import ListInput, PathCompleter
from arx_tui.browser.panes.picker import Picker
from arx_tui.browser.screens.form import labelled
from arx_tui.browser.screens.link_finder import LinkFinder
from arx_tui.browser.screens.writing_form import Draft, WritingForm, advice_lines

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
_MOST_OFFERS = 20


def _types_for(draft: Draft) -> dict[str, str]:
    """Only accepting makes a proposal another type, and no entry that ends a decision is a proposal."""
    if draft.verb == "propose" or (draft.verb == "revise" and draft.type in ("proposal", "tombstone")):
        return {draft.type: _TYPE_MEANINGS[draft.type]}
    may_propose = all(entry.type == "proposal" for entry in draft.old)
    return {type: meaning for type, meaning in _TYPE_MEANINGS.items() if may_propose or type != "proposal"}


class EntryForm(WritingForm):
    KEYS = (*WritingForm.KEYS, keys.key("link"))
    OFFERED = ("save", "editor", "link", "next_field", "cancel")
    ROWS_NEEDED = 21

    def __init__(
        self, journal: Journal, runner: FlowRunner, draft: Draft, kept: DraftFile | None, scopes: Sequence[str]
    ) -> None:
        super().__init__(journal, runner, draft, kept)
        self.title_field.placeholder = "What should hold" if draft.verb == "propose" else "What holds, in one line"
        self.body_field.placeholder = "The reasons, and what else was considered (markdown)"
        self._types = _types_for(draft)
        self._type = Picker(self._types, draft.type, id="type")
        self._scopes = [scope for scope in scopes if scope.isprintable()]
        self._scope = Input(one_line(draft.scope), "such as backend/auth", compact=True, id="scope")
        self._scope.suggester = SuggestFromList(self._scopes, case_sensitive=False)
        self._paths = ListInput(draft.paths, "files, folders or globs that it governs, with commas", id="paths")
        self._paths.suggester = self._completer = PathCompleter(journal.root)
        self._forbids = ListInput(draft.forbids, "text that must not be added to those files", id="forbids")
        self._links = LinksField(draft.links)
        self._same_subject = Static(classes="advice")
        self._job = LatestJob(self, pause=0.05)
        self._rehearsal = LatestJob(self, pause=0.05)

    @property
    def _typed_scope(self) -> str:
        return self.draft.scope if self._scope.value == one_line(self.draft.scope) else self._scope.value.strip()

    @property
    def _lists(self) -> dict[str, list[str]]:
        links = {kind: self._links.ids(kind) for kind in LINK_LABELS}
        return {"paths": self._paths.values, "forbids": self._forbids.values, **links}

    @property
    def _first_lists(self) -> dict[str, list[str]]:
        links = {kind: [link.id for link in self.draft.links if link.kind == kind] for kind in LINK_LABELS}
        return {"paths": list(self.draft.paths), "forbids": list(self.draft.forbids), **links}

    @property
    def holds_typing(self) -> bool:
        has_new_scope = self._typed_scope not in ("", self.draft.scope)
        return super().holds_typing or has_new_scope or self._lists != self._first_lists

    def fields(self) -> ComposeResult:
        yield from (labelled("Title", self.title_field), labelled("Why", self.body_field))
        if len(self._types) > 1:
            yield labelled("Type", self._type)
        yield from (labelled("Scope", self._scope), labelled("Paths", self._paths))
        yield from (labelled("Forbids", self._forbids), labelled("Links", self._links), self._same_subject)

    # Completing

    def action_next_field(self, direction: int) -> None:
        if direction > 0 and self.focused is self._paths:
            completed = self._completer.completed(self._paths.value)
            if completed:
                self._paths.value, self._paths.cursor_position = completed, len(completed)
                return
        typed = self._scope.value.casefold()
        if direction > 0 and self.focused is self._scope and typed and typed not in map(str.casefold, self._scopes):
            longer = (scope for scope in self._scopes if scope.casefold().startswith(typed))
            self._scope.value = next(longer, self._scope.value)
        super().action_next_field(direction)

    @on(Input.Changed, "#paths")
    @on(events.DescendantFocus)
    def _offer_paths(self) -> None:
        offers = self._completer.offers(self._paths.value) if self.focused is self._paths else []
        if offers:
            self.key_bar.show(
                [keys.key("save"), keys.key("next_field", "complete")], note="  ".join(offers[:_MOST_OFFERS])
            )
        else:
            self.key_bar.show([keys.key(name) for name in self.OFFERED])

    @on(Input.Changed, "#title")
    def _find_same_subject(self, event: Input.Changed) -> None:
        title = "" if self.typed_title == self.draft.title else event.value
        body, paths = self.typed_body, self._paths.values
        left_out = [*self.old_ids, *(link.id for link in self._links.value)]

        def find() -> tuple[Sequence[Summary], Sequence[Summary]]:
            if not title.strip():
                return (), ()
            similar = self.journal.similar(title, body=body, paths=paths, excluding=left_out)
            return similar, self.journal.tried(title, body=body, paths=paths, excluding=left_out)

        def show(found: tuple[Sequence[Summary], Sequence[Summary]]) -> None:
            palette = palette_of(self.app)
            lines = advice_lines("Similar", found[0][:2], palette) + advice_lines("Tried", found[1][:1], palette)
            self._same_subject.update(Text("\n").join(lines))
            self._same_subject.display = bool(lines)

        # A path may be half typed, and saving says what is wrong with one.
        self._job.run(find, show, lambda error: None)

    # Linking

    def takes_key_at_once(self, event: events.Key) -> bool:
        if self.focused is self._links and event.is_printable and event.character:
            self.action_link(event.character.strip())
            return True
        return False

    def action_choose(self) -> None:
        if self.focused is self._links:
            self.action_link()
        else:
            super().action_choose()

    def on_rows_chosen(self) -> None:
        self.action_link()

    def on_links_field_changed(self) -> None:
        self.keep_draft()

    def action_link(self, typed: str = "") -> None:
        async def flow() -> None:
            kinds = ["rests_on", "amends", *(["challenges"] if self._type.value == "proposal" else [])]
            left_out = {*self.old_ids, *(link.id for link in self._links.value)}
            finder = LinkFinder(self.journal, palette_of(self.app), kinds, left_out, typed)
            chosen = await self.runner.ask(finder)
            if chosen:
                self._links.value = [*self._links.value, Link(finder.kind, chosen.id, chosen.title)]

        self.runner.start(flow)

    # Saving

    @on(Input.Changed, "#paths, #forbids")
    @on(Picker.Changed)
    @on(LinksField.Changed)
    @on(events.Mount)
    def _foresee(self) -> None:
        """Rehearse the write, to show its effects. One that would be refused keeps those that the form began with."""
        write = self._write(
            self.draft.title if self.draft.verb == "revise" else "Untitled", dry_run=True, allow_secret=True
        )
        self._rehearsal.run(lambda: write().effects, self.show_effects, lambda _: self.show_effects(self.draft.effects))

    def write(self) -> Sequence[Entry]:
        return [self._write(self.typed_title, allow_secret=self.allow_secret)()]

    def _write(self, title: str, **how: bool) -> Callable[[], Entry]:
        """Return the call that writes what the form now holds."""
        journal, lists, first = self.journal, self._lists, self._first_lists
        given: dict[str, Any] = {"type": self._type.value, "scope": self._typed_scope, "body": self.typed_body, **how}
        dropped = list(dict.fromkeys(one for name in lists for one in first[name] if one not in lists[name]))
        if self.draft.verb == "revise" and self.old_ids and not self.split:
            # Dropping takes a value out of every list, so one that stays in another is added again.
            added = {name: [one for one in lists[name] if one in dropped or one not in first[name]] for name in lists}
            given = {**self._changed_texts(title), **added, **how}
            return partial(journal.revise, self.old_ids[0], drop=dropped, **given)
        if not self.old_ids:
            given |= lists
            return partial(journal.add, title=title, **given)
        # A link to a fallen ground can be carried over, but not made anew.
        fallen = {link.id for link in self._links.value if link.fallen}
        given |= {name: [one for one in values if one not in fallen] for name, values in lists.items()}
        # Without a title, reinstating carries over what no field shows, such as the source of an imported record.
        carries_over = self.draft.old[0].type == "tombstone" and title == self.draft.title and not dropped
        return partial(journal.supersede, self.old_ids, None if carries_over else title, split=self.split, **given)

    def _changed_texts(self, title: str) -> dict[str, str]:
        """Only these are given to a revision, so that it keeps what somebody else has revised meanwhile."""
        draft = self.draft
        texts = {
            "type": (draft.type, self._type.value),
            "title": (draft.title, title),
            "scope": (draft.scope, self._typed_scope),
            "body": (draft.body, self.typed_body),
        }
        return {name: now for name, (before, now) in texts.items() if now != before}
