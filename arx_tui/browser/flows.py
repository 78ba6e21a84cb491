"""The conversations that end in a write: what is asked, in which order, and of the engine what."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import App

from arx_engine import RESOLVABLE, ArxError, Checkpoint, Effects, Entry, Summary, UnknownEntryError, counted, one_line
from arx_tui.browser import keys
from arx_tui.browser.drafts import DraftFile
from arx_tui.browser.drawing.entry_page import side_page
from arx_tui.browser.drawing.palette import palette_of
from arx_tui.browser.drawing.text import long_date, named, sentence, styled, wrapped
from arx_tui.browser.flow_runner import FlowRunner
from arx_tui.browser.panes.pane import Draw
from arx_tui.browser.prefilling import WHOLE_ENTRY_VERBS, draft_for
from arx_tui.browser.screens.checkpoint_form import CheckpointForm
from arx_tui.browser.screens.compact_form import CompactForm
from arx_tui.browser.screens.dialog import Choice
from arx_tui.browser.screens.entry_form import EntryForm
from arx_tui.browser.screens.readers import Resume
from arx_tui.browser.screens.reason_form import ReasonForm
from arx_tui.browser.screens.writing_form import Draft, effect_lines
from arx_tui.browser.terminal import edit_project_file
from arx_tui.browser.watching import WatchedJournal
from arx_tui.editing import draft_text

_WAYS_TO_CLOSE = {
    "merge": "Opens a form for one new entry, which supersedes every side.",
    "split": "They apply to different things. Each side but the first is recorded again, marked as a split.",
}
_MOST_NAMED = 3


class Flows:
    """Those that record entries return them: none, if the user backed out."""

    def __init__(self, app: App[Any], watched: WatchedJournal, runner: FlowRunner) -> None:
        self._app = app
        self._watched = watched
        self._journal = watched.journal
        self._runner = runner
        self._palette = palette_of(app)

    async def add(self, scope: str) -> Sequence[Entry]:
        return await self._show_form(Draft("add", "Add an entry", scope=scope))

    async def propose(self, ids: Sequence[str]) -> Sequence[Entry]:
        entries = [await to_thread(self._journal.get, id) for id in ids]
        return await self._fill("propose", "Propose", [entry for entry in entries if entry.in_force])

    async def revise(self, id: str) -> Sequence[Entry]:
        old = await self._active([id], "Revise")
        return await self._fill("revise", "Revise", old) if old else ()

    async def supersede(self, ids: Sequence[str], heading: str = "") -> Sequence[Entry]:
        old = await self._active(ids, "Supersede", or_split=True)
        if not old:
            return ()
        if all(entry.type == "tombstone" for entry in old):
            heading = "Reinstate"
        heading = heading or _heading("Supersede", old)
        return await self._fill(
            "supersede", heading if all(one.active for one in old) else f"{heading} as a split", old
        )

    async def reverse(self, ids: Sequence[str]) -> Sequence[Entry]:
        old = await self._active(ids, "Reverse")
        if any(entry.type == "tombstone" for entry in old):
            question = "A tombstone cannot be reversed. Superseding it reinstates what it undid."
            if len(old) > 1:
                raise ArxError(f"{question} Unmark it first.")
            agreed = await self._runner.ask(Choice("Reverse", question, [("Reinstate it", True)]))
            return await self.supersede([old[0].id]) if agreed else ()
        verb = "reject" if all(entry.type == "proposal" for entry in old) else "reverse"
        return await self._fill(verb, _heading(verb.capitalize(), old), old) if old else ()

    async def resolve(self, ids: Sequence[str]) -> Sequence[Entry]:
        old = await self._active(ids, "Resolve")
        for entry in old:
            if entry.type not in RESOLVABLE:
                advice = f"{keys.shown('supersede')} supersedes this {entry.type}"
                raise ArxError(f"Only a blocker, risk or deferral is resolved; {advice}.")
        return await self._fill("resolve", _heading("Resolve", old), old) if old else ()

    async def reinstate(self, id: str) -> Sequence[Entry]:
        entry = await to_thread(self._journal.get, id)
        tombstones = [now.id for now in entry.current if now.type == "tombstone"]
        if not tombstones:
            raise ArxError("No tombstone stands on this entry, so there is nothing to reinstate.")
        return await self.supersede(tombstones)

    async def still_holds(self, ids: Sequence[str]) -> Sequence[Entry]:
        old = await self._active(ids, "Confirm")
        lines = [Text("A revision with the same text says so. The date of decision stays.")]
        if any(entry.in_doubt for entry in old):
            lines.append(Text("Each fallen ground is replaced by what holds in its place, or dropped if nothing does."))
        lines += effect_lines(await to_thread(_rehearsed, self._journal.confirm, old), self._palette)
        return await self._each(old, "Still holds", lines, "Confirm that it still holds", self._journal.confirm)

    async def accept(self, ids: Sequence[str]) -> Sequence[Entry]:
        old = await self._active(ids, "Accept")
        for entry in old:
            if entry.type != "proposal":
                raise ArxError(f"Only a proposal is accepted, and “{one_line(entry.title[:80])}” is not one.")
        replaced = [await to_thread(self._journal.get, id) for entry in old for id in entry.challenges]
        effects = await to_thread(_rehearsed, self._journal.accept, old)
        lines = effect_lines(effects, self._palette, replaced=replaced)
        lines = lines or [Text("It becomes a decision, and replaces nothing.")]
        return await self._each(old, "Accept", lines, "Accept it as a decision", self._journal.accept)

    async def close_fork(self, id: str) -> Sequence[Entry]:
        graph, palette = await to_thread(self._watched.graph, id, None), self._palette
        fork = graph.fork_around(id) or next(iter(graph.forks.values()), None)
        if not fork:
            raise ArxError(f"This lineage has no open fork. The review ({keys.shown('review')}) lists those that do.")
        ends = graph.present(end.id for end in fork.ends)
        sides: list[tuple[Text | str, Entry | str]] = [(Text("Choose ") + named(end, palette), end) for end in ends]
        ways: list[tuple[Text | str, Entry | str]] = [("Write a merge that supersedes them", "merge")]
        if all(end.type != "tombstone" for end in ends):
            ways.append((f"Keep {'both' if len(ends) == 2 else 'all'}, as a split", "split"))

        def preview(option: Entry | str) -> Draw:
            if isinstance(option, Entry):
                return partial(side_page, option)
            return lambda width, palette: wrapped(styled(_WAYS_TO_CLOSE[option], palette.muted), width)

        question = Text.assemble(named(fork.entry, palette), (f" has {len(ends)} successors in force.", palette.muted))
        options = sides + ways if len(sides) <= 4 else ways + sides
        chosen = await self._runner.ask(Choice("Close the fork", question, options, preview))
        if isinstance(chosen, Entry):
            others = [end for end in ends if end is not chosen]
            return await self._fill("choose", "Keep the first, and supersede the rest", [chosen, *others])
        if chosen == "merge":
            return await self.supersede([end.id for end in ends], "Merge the fork")
        return await self._fill("split", "Keep them, as a split", ends) if chosen else ()

    async def edit_source(self, id: str) -> Sequence[Entry]:
        entry = await to_thread(self._journal.get, id)
        if not entry.source:
            raise ArxError(f"This entry was not imported, so it has no source; {keys.shown('revise')} revises it.")
        path = entry.source if (self._journal.root / entry.source).is_file() else entry.source.partition("#")[0]
        await edit_project_file(self._app, self._journal.root, path)
        planned = await to_thread(self._journal.import_adrs, self._journal.root / path, dry_run=True)
        lines = effect_lines(Effects(ended_rules=planned.ended_rules), self._palette)
        lines += (styled(f"{sentence(str(one))}.", self._palette.caution) for one in planned.redacted)
        question = Text("\n").join([styled(f"Bring what has changed in {path} into the journal?"), *lines])
        if not await self._runner.ask(Choice("Import it again", question, [("Import it", True), ("Not now", False)])):
            return ()
        report = await to_thread(self._journal.import_adrs, self._journal.root / path)
        if not report.imported:
            self._app.notify(f"Nothing has changed in {one_line(path)}.", markup=False)
        for one in report.unresolved[:_MOST_NAMED]:
            self._app.notify(one_line(f"{one.source}: {one.reason}"), severity="warning", markup=False)
        return [await to_thread(self._journal.get, one.id) for one in report.imported]

    async def compact(self) -> str | None:
        done = await self._runner.ask(CompactForm(self._journal, self._runner))
        return done and f"Moved {counted(len(done.moved), 'entry', 'entries')} to the archive."

    async def checkpoint(self) -> None:
        await self._runner.ask(CheckpointForm(self._journal, self._runner, self._watched.checkpoint))

    async def resume(self) -> None:
        checkpoint = self._watched.checkpoint
        if isinstance(checkpoint, Checkpoint) and checkpoint.is_stale:
            question = f"Nothing has happened on “{checkpoint.task_id}” since {long_date(checkpoint.last_activity)}."
            options = [("Resume from it all the same", "resume"), ("Edit the checkpoint first", "edit")]
            chosen = await self._runner.ask(Choice("The checkpoint is stale", question, options))
            if chosen is None:
                return
            if chosen == "edit":
                await self.checkpoint()
        await self._runner.ask(Resume(self._journal, await to_thread(self._journal.resume)))

    async def reopen(self, kept: DraftFile) -> Sequence[Entry]:
        """The form that was open when the browser last closed."""
        content = kept.content
        if content["verb"] == "checkpoint":
            await self._runner.ask(CheckpointForm(self._journal, self._runner, self._watched.checkpoint, kept))
            return ()
        if "editor_file" in content:
            file = Path(content["editor_file"])
            body = draft_text(file) or content["fields"]["body"]
            kept.write(content | {"fields": content["fields"] | {"body": body}})
            file.unlink(missing_ok=True)
        try:
            old = [await to_thread(self._journal.get, id) for id in content["ids"]]
        except UnknownEntryError:
            return await self._fill("add", "Add an entry", (), kept)
        return await self._fill(content["verb"], content["heading"], old, kept)

    def tell_effects(self, written: Sequence[Entry]) -> None:
        doubted = {other.id: other for entry in written for other in entry.effects.put_in_doubt}
        if doubted:
            lines = [f"! {one_line(entry.title[:80])}" for entry in list(doubted.values())[:_MOST_NAMED]]
            title = f"{counted(len(doubted), 'entry is', 'entries are')} now in doubt, and in the review"
            self._app.notify("\n".join(lines), title=title, severity="warning", markup=False, timeout=8)
        # The form has offered to restore, so the notes on that would be said twice.
        notes = [note for entry in written if not entry.effects.restorable for note in entry.effects.notes]
        for note in notes[:_MOST_NAMED]:
            self._app.notify(f"{sentence(note)}.", markup=False, timeout=6)

    async def _fill(
        self, verb: str, heading: str, old: Sequence[Entry], kept: DraftFile | None = None
    ) -> Sequence[Entry]:
        return await self._show_form(await to_thread(draft_for, self._journal, verb, heading, old), kept)

    async def _show_form(self, draft: Draft, kept: DraftFile | None = None) -> Sequence[Entry]:
        if draft.verb not in WHOLE_ENTRY_VERBS:
            return await self._runner.ask(ReasonForm(self._journal, self._runner, draft, kept)) or ()
        scopes = list((await to_thread(self._journal.overview)).scopes)
        return await self._runner.ask(EntryForm(self._journal, self._runner, draft, kept, scopes)) or ()

    async def _each(
        self, entries: Sequence[Entry], heading: str, lines: list[Text], option: str, write: Callable[[str], Entry]
    ) -> Sequence[Entry]:
        """Ask once, and then write for each entry. One that is refused does not stop the rest."""
        if not entries:
            return ()
        names = [named(entry, self._palette) for entry in entries[:_MOST_NAMED]]
        if len(entries) > _MOST_NAMED:
            names.append(styled(f"and {len(entries) - _MOST_NAMED:,} more", self._palette.muted))
        if len(entries) > 1:
            option = f"{option}, for each of the {len(entries):,}"
        if not await self._runner.ask(Choice(heading, Text("\n").join([*names, Text(), *lines]), [(option, True)])):
            return ()
        written = []
        for entry in entries:
            try:
                written.append(await to_thread(write, entry.id))
            except ArxError as error:
                self._app.notify(sentence(str(error)), severity="error", markup=False, timeout=8)
        return written

    async def _active(self, ids: Sequence[str], verb: str, *, or_split: bool = False) -> list[Entry]:
        """These entries, with what is current offered in place of any that is inactive. None, if that is declined."""
        entries: dict[str, Entry] = {}
        for id in ids:
            try:
                entry: Entry | None = await to_thread(self._journal.get, id)
            except UnknownEntryError:
                raise ArxError(
                    f"{id} is no longer in the journal; {keys.shown('back_out')} clears the marks."
                ) from None
            if entry and not entry.active:
                entry = await self._current_instead(entry, verb, or_split)
            if entry is None:
                return []
            entries[entry.id] = entry
        return list(entries.values())

    async def _current_instead(self, entry: Entry, verb: str, or_split: bool) -> Entry | None:
        options: list[tuple[Text | str, str]] = []
        for now in entry.current:
            if or_split or now.type != "tombstone":
                act = "Reinstate, past " if now.type == "tombstone" else f"{verb} "
                options.append((Text.assemble(act, named(now, self._palette)), now.id))
        if or_split:
            options.append(("Supersede the old one all the same, as a split", entry.id))
        if not options:
            advice = f"Press {keys.shown('reinstate')} to reinstate it."
            raise ArxError(f"It is already {entry.state}, and nothing holds in its place. {advice}")
        question = named(entry, self._palette) + styled(f" is already {entry.state}.", self._palette.caution)
        chosen = await self._runner.ask(Choice(f"{verb} the current entry?", question, options))
        return await to_thread(self._journal.get, chosen) if chosen else None


def _rehearsed(write: Callable[..., Entry], entries: Sequence[Entry]) -> Effects:
    """Gather the effects of a write on each entry. One that is refused has none, and says why when it is made."""
    found = []
    for entry in entries:
        with suppress(ArxError):
            found.append(write(entry.id, dry_run=True).effects)
    return Effects(
        put_in_doubt=tuple(dict.fromkeys(one for effects in found for one in effects.put_in_doubt)),
        ended_rules=tuple(dict.fromkeys(rule for effects in found for rule in effects.ended_rules)),
    )


def _heading(verb: str, entries: Sequence[Summary]) -> str:
    return f"{verb} {len(entries)} entries" if len(entries) > 1 else verb
