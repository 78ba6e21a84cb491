"""One flow for each write: it checks the entries, asks the user what it needs, and calls the engine."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import App

from arx_engine import (
    RESOLVABLE,
    ArxError,
    Checkpoint,
    Effects,
    Entry,
    UnknownEntryError,
    counted,
    one_line,
    without_data_uris,
)
from arx_tui.browser import keys
from arx_tui.browser.forms.checkpoint import CheckpointForm, Resume
from arx_tui.browser.forms.compact import CompactForm
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.forms.entry import EntryForm, Prefill, ReasonForm, effect_lines, prefill
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.standing import ended_as
from arx_tui.browser.terminal import edit_project_file
from arx_tui.browser.text import and_more, long_date, named, sentence, styled, wrapped
from arx_tui.browser.themes import Palette, palette_of
from arx_tui.browser.widgets.dialogs import Choice, FlowRunner
from arx_tui.browser.widgets.entry_page import fact_lines
from arx_tui.browser.widgets.markdown import rendered
from arx_tui.editing import read_draft

_WAYS_TO_CLOSE_A_FORK = {
    "merge": "Opens a form for one new entry, which supersedes every side.",
    "split": "They apply to different things. Each side but the first is recorded again, marked as a split.",
}
_MAX_NAMED = 3


class Flows:
    """The keys call these methods by name. Each returns the entries that it recorded: none if the user backed out."""

    def __init__(self, app: App[Any], watched: WatchedJournal, runner: FlowRunner) -> None:
        self._app = app
        self._watched = watched
        self._journal = watched.journal
        self._ask = runner.ask
        self._palette = palette_of(app)

    async def add(self, scope: str) -> Sequence[Entry]:
        return await self._show_form(Prefill("add", "Add an entry", scope=scope))

    async def propose(self, *ids: str) -> Sequence[Entry]:
        challenged = [entry for entry in await self._get_all(ids) if entry.in_force and entry.home.is_writable]
        return await self._open_form("propose", "Propose", challenged)

    async def revise(self, id: str) -> Sequence[Entry]:
        old = await self._active([id], "Revise")
        return await self._open_form("revise", "Revise", old) if old else ()

    async def supersede(self, *ids: str, heading: str = "") -> Sequence[Entry]:
        old = await self._active(ids, "Supersede", or_split=True)
        if not old:
            return ()
        if all(entry.type == "tombstone" for entry in old):
            heading = "Reinstate"
        heading = heading or _heading("Supersede", old)
        if not all(entry.active for entry in old):
            heading += " as a split"
        return await self._open_form("supersede", heading, old)

    async def reverse(self, *ids: str) -> Sequence[Entry]:
        old = await self._active(ids, "Reverse")
        if any(entry.type == "tombstone" for entry in old):
            question = "A tombstone cannot be reversed. Superseding it reinstates what it undid."
            if len(old) > 1:
                raise ArxError(f"{question} Unmark it first.")
            agreed = await self._ask(Choice("Reverse", question, [("Reinstate it", True)]))
            return await self.supersede(old[0].id) if agreed else ()
        verb = "reject" if all(entry.type == "proposal" for entry in old) else "reverse"
        return await self._open_form(verb, _heading(verb.capitalize(), old), old) if old else ()

    async def resolve(self, *ids: str) -> Sequence[Entry]:
        old = await self._active(ids, "Resolve")
        for entry in old:
            if entry.type not in RESOLVABLE:
                advice = f"{keys.shown('supersede')} supersedes this {entry.type}"
                raise ArxError(f"Only a blocker, risk or deferral is resolved; {advice}.")
        return await self._open_form("resolve", _heading("Resolve", old), old) if old else ()

    async def reinstate(self, id: str) -> Sequence[Entry]:
        entry = await self._get(id)
        tombstones = [now.id for now in entry.current if now.type == "tombstone"]
        if not tombstones:
            raise ArxError("This entry is not reversed, so there is nothing to reinstate.")
        return await self.supersede(*tombstones)

    async def still_holds(self, *ids: str) -> Sequence[Entry]:
        old = await self._active(ids, "Confirm")
        lines = [Text("This records a revision with the same text. The date of decision stays.")]
        if any(entry.in_doubt for entry in old):
            lines.append(Text("Each fallen ground is replaced by what holds in its place, or dropped if nothing does."))
        effects = await to_thread(_dry_run, self._journal.confirm, old)
        lines += (styled(f"{sentence(note)}.") for note in effects.notes[:_MAX_NAMED])
        lines += effect_lines(effects, self._palette)
        return await self._write_each(old, "Still holds", lines, "Confirm that it still holds", self._journal.confirm)

    async def accept(self, *ids: str) -> Sequence[Entry]:
        old = await self._active(ids, "Accept")
        for entry in old:
            if entry.type != "proposal" and not entry.unanswered:
                title = one_line(entry.title[:80])
                raise ArxError(f"Only a proposal or an assistant's entry is accepted, and “{title}” is neither.")
        replaced = [other for entry in old for other in entry.follow("challenges")]
        effects = await to_thread(_dry_run, self._journal.accept, old)
        lines = effect_lines(effects, self._palette, replaced=replaced)
        if all(entry.type == "proposal" for entry in old):
            option, outcome = "Accept it as a decision", "It becomes a decision, and replaces nothing."
        else:
            option, outcome = "Accept it as yours", "It becomes a person's entry, and leaves the review."
        return await self._write_each(old, "Accept", lines or [Text(outcome)], option, self._journal.accept)

    async def dismiss(self, *ids: str) -> Sequence[Entry]:
        old = await self._active(ids, "Dismiss")
        for entry in old:
            if not entry.unanswered:
                title = one_line(entry.title[:80])
                raise ArxError(f"Only an assistant's entry is dismissed, and “{title}” is a person's.")
        effects = await to_thread(_dry_run, self._journal.dismiss, old)
        lines = [Text("It leaves the lists and the search, and whatever it had ended holds again.")]
        lines += effect_lines(effects, self._palette)
        return await self._write_each(old, "Dismiss", lines, "Dismiss it", self._journal.dismiss)

    async def close_fork(self, id: str) -> Sequence[Entry]:
        palette = self._palette
        graph = await to_thread(self._watched.graph, id, None)
        fork = graph.fork_around(graph.by_id[id]) or next(iter(graph.forks.values()), None)
        if not fork:
            raise ArxError(f"This lineage has no open fork. The review ({keys.shown('review')}) lists those that do.")
        ends = graph.with_bodies(fork.ends)
        sides: list[tuple[Text | str, Entry | str]] = [(Text("Choose ") + named(end, palette), end) for end in ends]
        ways: list[tuple[Text | str, Entry | str]] = [("Write a merge that supersedes them", "merge")]
        if all(end.type != "tombstone" for end in ends):
            ways.append((f"Keep {'both' if len(ends) == 2 else 'all'}, as a split", "split"))
        question = named(fork.entry, palette) + styled(f" has {len(ends)} successors in force.", palette.muted)
        options = sides + ways if len(sides) <= 4 else ways + sides
        chosen = await self._ask(Choice("Close the fork", question, options, lambda one: partial(_draw_option, one)))
        if isinstance(chosen, Entry):
            others = [end for end in ends if end is not chosen]
            return await self._open_form("choose", "Keep the first, and supersede the rest", [chosen, *others])
        if chosen == "merge":
            return await self.supersede(*(end.id for end in ends), heading="Merge the fork")
        return await self._open_form("split", "Keep them, as a split", ends) if chosen else ()

    async def edit_source(self, id: str) -> Sequence[Entry]:
        entry, root = await self._get(id), self._journal.root
        if entry.journal:
            raise ArxError(f"This entry is from {one_line(entry.journal)}, where its source is edited and imported.")
        if not entry.source:
            raise ArxError(f"This entry was not imported, so it has no source; {keys.shown('revise')} revises it.")
        path = entry.source if (root / entry.source).is_file() else entry.source.partition("#")[0]
        edit_project_file(self._app, root, path)
        planned = await to_thread(self._journal.import_adrs, root / path, dry_run=True)
        lines = effect_lines(Effects(ended_rules=planned.ended_rules), self._palette)
        lines += (styled(f"{sentence(str(one))}.", self._palette.caution) for one in planned.redacted)
        question = Text("\n").join([styled(f"Bring what has changed in {path} into the journal?"), *lines])
        if not await self._ask(Choice("Import it again", question, [("Import it", True), ("Not now", False)])):
            return ()
        report = await to_thread(self._journal.import_adrs, root / path)
        if not report.imported:
            self._app.notify(f"Nothing has changed in {one_line(path)}.")
        for one in report.unresolved[:_MAX_NAMED]:
            self._app.notify(one_line(f"{one.source}: {one.reason}"), severity="warning")
        return await self._get_all(one.id for one in report.imported)

    async def reopen(self, draft: DraftFile) -> Sequence[Entry]:
        """Show the form that was open when the browser last closed."""
        content = draft.content
        if content["verb"] == "checkpoint":
            await self.checkpoint(draft)
            return ()
        if "editor_file" in content:
            file = Path(content["editor_file"])
            body = read_draft(file) or content["fields"]["body"]
            draft.write(content | {"fields": content["fields"] | {"body": body}})
            file.unlink(missing_ok=True)
        try:
            old = await self._get_all(content["ids"])
        except UnknownEntryError:
            return await self._open_form("add", "Add an entry", (), draft)
        return await self._open_form(content["verb"], content["heading"], old, draft)

    def report_effects(self, written: Sequence[Entry]) -> None:
        doubted = {other.id: other for entry in written for other in entry.effects.put_in_doubt}
        if doubted:
            lines = [f"! {one_line(entry.title[:80])}" for entry in list(doubted.values())[:_MAX_NAMED]]
            title = f"{counted(len(doubted), 'entry is', 'entries are')} now in doubt, and in the review"
            self._app.notify("\n".join(lines), title=title, severity="warning", timeout=8)
        # The form has offered to restore, so the notes on that would be said twice.
        notes = [note for entry in written if not entry.effects.restorable for note in entry.effects.notes]
        for note in notes[:_MAX_NAMED]:
            self._app.notify(f"{sentence(note)}.", timeout=6)

    # Flows that record no entry

    async def compact(self) -> None:
        if done := await self._ask(CompactForm(self._journal)):
            self._app.notify(f"Moved {counted(len(done.moved), 'entry', 'entries')} to the archive.")

    async def checkpoint(self, draft: DraftFile | None = None) -> None:
        await self._ask(CheckpointForm(self._journal, self._watched.checkpoint, draft))

    async def resume(self) -> None:
        checkpoint = self._watched.checkpoint
        if isinstance(checkpoint, Checkpoint) and checkpoint.is_stale:
            question = f"Nothing has happened on “{checkpoint.task_id}” since {long_date(checkpoint.last_activity)}."
            options = [("Resume from it all the same", "resume"), ("Edit the checkpoint first", "edit")]
            chosen = await self._ask(Choice("The checkpoint is stale", question, options))
            if chosen is None:
                return
            if chosen == "edit":
                await self.checkpoint()
        await self._ask(Resume(self._journal, await to_thread(self._journal.resume)))

    # Steps that flows share

    async def _get(self, id: str) -> Entry:
        return await to_thread(self._journal.get, id)

    async def _get_all(self, ids: Iterable[str]) -> list[Entry]:
        return [await self._get(id) for id in ids]

    async def _open_form(
        self, verb: str, heading: str, old: Sequence[Entry], draft: DraftFile | None = None
    ) -> Sequence[Entry]:
        return await self._show_form(await to_thread(prefill, self._journal, verb, heading, old), draft)

    async def _show_form(self, start: Prefill, draft: DraftFile | None = None) -> Sequence[Entry]:
        if start.verb not in EntryForm.VERBS:
            return await self._ask(ReasonForm(self._journal, start, draft)) or ()
        scopes = list((await to_thread(self._journal.overview)).scopes)
        return await self._ask(EntryForm(self._journal, start, draft, scopes)) or ()

    async def _write_each(
        self, entries: Sequence[Entry], heading: str, lines: list[Text], option: str, write: Callable[[str], Entry]
    ) -> Sequence[Entry]:
        """Ask once, and then write for each entry. One that is refused does not stop the rest."""
        if not entries:
            return ()
        names = [named(entry, self._palette) for entry in entries[:_MAX_NAMED]]
        names += and_more(len(entries) - _MAX_NAMED, self._palette)
        if len(entries) > 1:
            option = f"{option}, for each of the {len(entries):,}"
        if not await self._ask(Choice(heading, Text("\n").join([*names, Text(), *lines]), [(option, True)])):
            return ()
        written = []
        for entry in entries:
            try:
                written.append(await to_thread(write, entry.id))
            except ArxError as error:
                self._app.notify(sentence(str(error)), severity="error", timeout=8)
        return written

    async def _active(self, ids: Sequence[str], verb: str, *, or_split: bool = False) -> list[Entry]:
        """Return these entries, offering the current one in place of an inactive one. Return none if declined."""
        entries: dict[str, Entry] = {}
        for id in ids:
            try:
                entry = await self._get(id)
            except UnknownEntryError:
                advice = f"{keys.shown('back_out')} clears the marks"
                raise ArxError(f"{id} is no longer in the journal; {advice}.") from None
            entry.require_writable()
            if not entry.active:
                chosen = await self._ask_for_current(entry, verb, or_split)
                if not chosen:
                    return []
                entry = await self._get(chosen)
            entries[entry.id] = entry
        return list(entries.values())

    async def _ask_for_current(self, entry: Entry, verb: str, or_split: bool) -> str | None:
        word = ended_as(entry)
        options: list[tuple[Text | str, str]] = []
        for now in entry.current:
            if or_split or now.type != "tombstone":
                act = "Reinstate, by superseding " if now.type == "tombstone" else f"{verb} "
                options.append((Text(act) + named(now, self._palette), now.id))
        if or_split:
            options.append(("Supersede the old one all the same, as a split", entry.id))
        if not options:
            advice = f"Press {keys.shown('reinstate')} to reinstate it."
            raise ArxError(f"It is already {word}, and nothing holds in its place. {advice}")
        question = named(entry, self._palette) + styled(f" is already {word}.", self._palette.caution)
        return await self._ask(Choice(f"{verb} the current entry?", question, options))


def _dry_run(write: Callable[..., Entry], entries: Sequence[Entry]) -> Effects:
    """Gather the effects of a write on each entry. A refused write has none; the real one shows the error."""
    found = []
    for entry in entries:
        with suppress(ArxError):
            found.append(write(entry.id, dry_run=True).effects)
    return Effects(
        put_in_doubt=tuple(dict.fromkeys(one for effects in found for one in effects.put_in_doubt)),
        notes=tuple(dict.fromkeys(note for effects in found for note in effects.notes)),
        ended_rules=tuple(dict.fromkeys(rule for effects in found for rule in effects.ended_rules)),
    )


def _draw_option(option: Entry | str, width: int, palette: Palette) -> list[Text]:
    """Draw one side of a fork, or explain another way to close it."""
    if isinstance(option, str):
        return wrapped(styled(_WAYS_TO_CLOSE_A_FORK[option], palette.muted), width)
    reasons = rendered(without_data_uris(option.body)[:20_000], width, palette)
    return [*fact_lines(option, width, palette), Text(), *reasons]


def _heading(verb: str, entries: Sequence[Entry]) -> str:
    return f"{verb} {len(entries)} entries" if len(entries) > 1 else verb
