"""One flow for each write: it checks the entries, asks the user what it needs, and calls the engine."""

from __future__ import annotations

from asyncio import to_thread
from collections import defaultdict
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
    Fork,
    Journal,
    Problem,
    Suggestion,
    UnknownEntryError,
    counted,
    one_line,
    without_data_uris,
)
from arx_tui.browser import keys
from arx_tui.browser.forms.checkpoint import CheckpointForm, Resume
from arx_tui.browser.forms.compact import CompactForm
from arx_tui.browser.forms.drafts import DraftFile
from arx_tui.browser.forms.effects import effect_lines
from arx_tui.browser.forms.entry import EntryForm, ReasonForm
from arx_tui.browser.forms.finders import find_holding
from arx_tui.browser.forms.prefill import Prefill, from_suggestion, prefill
from arx_tui.browser.inbox import Item
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.replies import CONFIRM, Ask, Write, replies
from arx_tui.browser.standing import MAX_NAMED, ended_as
from arx_tui.browser.terminal import edit_project_file
from arx_tui.browser.text import and_more, long_date, named, quoted, sentence, styled, wrapped
from arx_tui.browser.themes import Palette, palette_of
from arx_tui.browser.widgets.dialogs import Choice, Finder, FlowRunner, Option
from arx_tui.browser.widgets.entry_page import fact_lines
from arx_tui.browser.widgets.markdown import rendered
from arx_tui.browser.writes import Writes
from arx_tui.editing import read_draft

_WAYS_TO_CLOSE_A_FORK = {
    "merge": "Opens a form for one new entry, which supersedes every side.",
    "split": "They apply to different things. Each side but the first is recorded again, marked as a split.",
}


class Flows:
    """The keys call these methods by name. Each returns the entries that it recorded: none if the user backed out."""

    def __init__(self, app: App[Any], watched: WatchedJournal, runner: FlowRunner, writes: Writes) -> None:
        self._app = app
        self._writes = writes
        self._watched = watched
        self._journal = watched.journal
        self._ask = runner.ask
        self._palette = palette_of(app)

    async def add(self, scope: str = "", paths: Sequence[str] = ()) -> Sequence[Entry]:
        return await self._show_form(Prefill("add", "Add an entry", scope=scope, paths=paths))

    async def edit_suggestion(self, suggestion: Suggestion, draft: DraftFile | None = None) -> Sequence[Entry]:
        return await self._show_form(await to_thread(from_suggestion, self._journal, suggestion), draft)

    async def attach(self, paths: Sequence[str]) -> Sequence[Entry]:
        """Give paths to an entry that the user finds, or to a new one."""

        def can_take_them(entry: Entry) -> bool:
            return entry.home.is_writable and all(path.startswith(entry.home.path) for path in paths)

        def find(typed: str) -> list[Option[str]]:
            hits = find_holding(self._journal, typed)
            related = () if typed else self._journal.why(paths).related
            found = {entry.id: entry for entry in (*related, *hits) if can_take_them(entry)}
            options = [Option(named(entry, self._palette), id, entry.type) for id, entry in found.items()]
            new = Option(styled("+ A new entry", self._palette.key), "")
            return [*options, new] if typed else [new, *options]

        id = await self._ask(Finder(f"Attach {', '.join(paths)} to", find))
        if not id:
            return () if id is None else await self.add(paths=paths)
        revise = partial(self._journal.revise, id, paths=paths)
        if not await self._agrees("Attach it", [await to_thread(revise, dry_run=True)], ()):
            return ()
        written = [await to_thread(revise)]
        await self._writes.record(written, said=f"Attached {one_line(', '.join(paths)[:60])} to {quoted(written[0])}")
        return written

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
            raise ArxError(f"A reversal cannot be reversed; {keys.shown('reinstate')} reinstates what it undid.")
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

    async def still_holds(self, *ids: str) -> None:
        if old := await self._active(ids, "Confirm"):
            self._writes.answer([(entry, CONFIRM) for entry in old])

    async def answer(self, items: Sequence[Item], yes: bool) -> bool:
        """Accept or dismiss items, asking only where something would end. Return whether the user went through."""
        writes: list[tuple[Entry | Suggestion, Write]] = []
        asks: defaultdict[str, list[Item]] = defaultdict(list)
        for item in items:
            reply = replies(item)[not yes]
            if isinstance(reply, Ask):
                asks[reply.flow].append(item)
            elif reply and isinstance(item, Entry | Suggestion):
                writes.append((item, reply))
            elif not items[1:]:
                raise ArxError(f"A problem leaves the inbox when it is fixed; {keys.shown('revise')} opens the file.")
        if writes:
            may_end = [(item, reply.dry_run) for item, reply in writes if reply.dry_run]
            drafts = await to_thread(self._drafts, may_end) if may_end else []
            if not await self._agrees(f"{'Accept' if yes else 'Dismiss'} it", drafts, [item for item, _ in may_end]):
                return False
            self._writes.answer(writes)
        return all([await self._ask_about(flow, group) for flow, group in asks.items()])

    def _drafts(self, dry_runs: Iterable[tuple[Item, Callable[[Journal, Any], Entry]]]) -> list[Entry]:
        """Leave out a write that is refused, since the real one will show the error."""
        found = []
        for item, dry_run in dry_runs:
            with suppress(ArxError):
                found.append(dry_run(self._journal, item))
        return found

    async def _agrees(self, option: str, drafts: Sequence[Entry], answered: Sequence[Item]) -> bool:
        """Ask whether to write these, if they would end more than the items that they answer."""
        own = {one.first_id for one in (*drafts, *answered) if isinstance(one, Entry)}
        replaced = await self._get_all(old.id for draft in drafts for old in draft.before if old.first_id not in own)
        effects = Effects(
            put_in_doubt=tuple(dict.fromkeys(one for draft in drafts for one in draft.effects.put_in_doubt)),
            restored=tuple(dict.fromkeys(one for draft in drafts for one in draft.effects.restored)),
            ended_rules=tuple(dict.fromkeys(one for draft in drafts for one in draft.effects.ended_rules)),
        )
        if not (replaced or effects.put_in_doubt or effects.ended_rules):
            return True
        subjects = [one for one in answered or drafts if isinstance(one, Entry)]
        lines = [named(entry, self._palette) for entry in subjects[:MAX_NAMED]]
        lines += [*and_more(len(subjects) - MAX_NAMED, self._palette), Text()]
        lines += effect_lines(effects, self._palette, replaced=replaced)
        options = [(option, True), ("Not now", False)]
        return bool(await self._ask(Choice("Something would end", Text("\n").join(lines), options)))

    async def _ask_about(self, flow: str, items: Sequence[Item]) -> bool:
        """Run a flow on some items: once for all the problems or entries, and once for each fork."""
        run = getattr(self, flow)
        if isinstance(items[0], Problem):
            await run()
            return True
        if isinstance(items[0], Fork):
            return all([await run(item.entry.id) for item in items if isinstance(item, Fork)])
        return bool(await run(*(item.id for item in items if isinstance(item, Entry))))

    async def close_fork(self, id: str) -> Sequence[Entry]:
        palette = self._palette
        fork, ends = await self._fork_around(id)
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

    async def keep_split(self, id: str) -> Sequence[Entry]:
        _, ends = await self._fork_around(id)
        if any(end.type == "tombstone" for end in ends):
            raise ArxError(f"One side undid it, so they cannot both hold; {keys.shown('accept')} chooses one.")
        written = [await to_thread(self._journal.close_fork, [end.id for end in ends])]
        await self._writes.record(written, said=f"Kept {quoted(written[0])} as a split")
        return written

    async def _fork_around(self, id: str) -> tuple[Fork, list[Entry]]:
        """Return the fork in an entry's lineage, and its ends with their bodies."""
        graph = await to_thread(self._watched.graph, id, None)
        fork = graph.fork_around(graph.by_id[id]) or next(iter(graph.forks.values()), None)
        if not fork:
            raise ArxError(f"This lineage has no open fork. The inbox ({keys.shown('review')}) lists those that do.")
        return fork, graph.with_bodies(fork.ends)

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
        for one in report.unresolved[:MAX_NAMED]:
            self._app.notify(one_line(f"{one.source}: {one.reason}"), severity="warning")
        written = await self._get_all(one.id for one in report.imported)
        if written:
            await self._writes.record(written, said=f"Imported {one_line(path)} again", files=report.files)
        return written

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
            if suggestion := content.get("suggestion"):
                return await self.edit_suggestion(Suggestion(*suggestion), draft)
            old = await self._get_all(content["ids"])
        except UnknownEntryError:
            return await self._open_form("add", "Add an entry", (), draft)
        return await self._open_form(content["verb"], content["heading"], old, draft)

    # Flows that record no entry

    async def fix(self) -> None:
        fixed = (await to_thread(self._journal.doctor, fix=True)).fixed
        if_none = f"Nothing here can be fixed automatically; {keys.shown('revise')} opens the file."
        self._app.notify("\n".join(fixed) or if_none)
        self._close_undo(bool(fixed))
        await self._watched.catch_up()

    async def compact(self) -> None:
        if done := await self._ask(CompactForm(self._journal)):
            self._app.notify(f"Moved {counted(len(done.moved), 'entry', 'entries')} to the archive.")
            self._close_undo(bool(done.moved))

    async def checkpoint(self, draft: DraftFile | None = None) -> None:
        self._close_undo(bool(await self._ask(CheckpointForm(self._journal, self._watched.checkpoint, draft))))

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

    def _close_undo(self, has_written: bool) -> None:
        """These cannot be undone, and an undo that was meant for one must not hit the write before it."""
        if has_written:
            self._writes.steps.clear()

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
        if start.verb in EntryForm.VERBS:
            scopes = list((await to_thread(self._journal.overview)).scopes)
            written = await self._ask(EntryForm(self._journal, start, draft, scopes))
        else:
            written = await self._ask(ReasonForm(self._journal, start, draft))
        if written:
            await self._writes.record(written, answered=[start.suggestion.key] if start.suggestion else [])
        return written or ()

    async def _active(self, ids: Sequence[str], verb: str, *, or_split: bool = False) -> list[Entry]:
        """Return these entries, offering the current one in place of an inactive one. Return none if declined."""
        entries: dict[str, Entry] = {}
        for id in ids:
            try:
                entry = await self._get(id)
            except UnknownEntryError:
                advice = f"{keys.shown('back_out')} clears the marks"
                raise ArxError(f"The entry is no longer in the journal; {advice}.") from None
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


def _draw_option(option: Entry | str, width: int, palette: Palette) -> list[Text]:
    """Draw one side of a fork, or explain another way to close it."""
    if isinstance(option, str):
        return wrapped(styled(_WAYS_TO_CLOSE_A_FORK[option], palette.muted), width)
    reasons = rendered(without_data_uris(option.body)[:20_000], width, palette)
    return [*fact_lines(option, width, palette), Text(), *reasons]


def _heading(verb: str, entries: Sequence[Entry]) -> str:
    return f"{verb} {len(entries)} entries" if len(entries) > 1 else verb
