"""`Journal`, the one door to the engine. It checks arguments and delegates.

Each method imports the feature that it needs, so that a command or a hook loads only what it runs.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypedDict, Unpack

from arx_engine.arguments import OneOrMany, as_list, given_values
from arx_engine.entry import Effects, Entry, FullEntry
from arx_engine.fields import LINK_KEYS
from arx_engine.homes import Homes
from arx_engine.limits import COMPACT_DAYS, RESUME_BUDGET, SUGGESTIONS
from arx_engine.problem import Problem
from arx_engine.record import lazy
from arx_engine.snapshot import Fork, Snapshot
from arx_engine.storage.root import find_root, journals_above, named_root
from arx_engine.text.dates import to_moment, utc_now
from arx_engine.workspace import Progress, Workspace

if TYPE_CHECKING:
    from arx_engine.adr.importer import ImportReport
    from arx_engine.areas import Follow
    from arx_engine.check.baseline import Baseline, Status
    from arx_engine.check.changes import Changes
    from arx_engine.check.coverage import Coverage, WorkState
    from arx_engine.check.findings import Finding
    from arx_engine.check.reminder import Reminder
    from arx_engine.check.report import Check
    from arx_engine.check.since import NewFinding
    from arx_engine.check.waivers import Waiver
    from arx_engine.check.why import Why
    from arx_engine.compact import Compaction
    from arx_engine.doctor import Diagnosis
    from arx_engine.evidence.suggestion import Suggestion
    from arx_engine.export.site.build import SiteReport
    from arx_engine.git.provenance import Provenance
    from arx_engine.include.report import Inclusions
    from arx_engine.lineage import Grounds, Lineage
    from arx_engine.meaning.embedder import Embedder, MeaningStatus
    from arx_engine.redact import Redaction
    from arx_engine.review import Overview, Review
    from arx_engine.search.filters import Filters
    from arx_engine.search.listing import Listed, Page
    from arx_engine.search.ranking import Results
    from arx_engine.storage.checkpoint import Checkpoint
    from arx_engine.suggest.answers import Answer
    from arx_engine.suggest.listing import Suggestions
    from arx_engine.write.drafts import Defaults
    from arx_engine.write.writer import Writer

    class Given(TypedDict, total=False):
        """The types of the other fields that are marked as `given`."""

        forbids: OneOrMany | None
        rules: OneOrMany | None
        severity: str | None
        review_by: str | date | None
        rests_on: OneOrMany | None
        amends: OneOrMany | None
        challenges: OneOrMany | None


AsOf = str | date | None


def _nested_journals(root: Path) -> list[str]:
    from arx_engine.git.nested import nested_journals

    return nested_journals(root)


class Journal:
    """A project's journal. One object may be shared by threads, and one journal by processes.

    Wherever a method takes an id, four or more digits of its hex part work too, and so does "ADR 24".
    """

    def __init__(self, workspace: Workspace, *, meaning: bool = True) -> None:
        self._workspace = workspace
        self._may_use_meaning = meaning

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        actor: str = "human",
        clock: Callable[[], datetime] = utc_now,
        watch: bool = False,
        auto_refresh: bool = True,
        progress: Progress | None = None,
        propose_only: bool = False,
        meaning: bool = True,
        nested: bool = True,
    ) -> Self:
        """Open the journal of the project at `path`, or the one that `find_root` finds. Create nothing.

        Each read first looks at every file for changes. `watch` makes that cheap in a long-lived process.
        Without `auto_refresh`, reads show the last `refresh()` and this object's own writes.
        `progress(done, total)` is called while files are indexed. With `propose_only`, an assistant may not end,
        revise or override a protected entry. Without `meaning`, the embedding model is never loaded.
        Without `nested`, a journal below this one is read only once a question is about its files.
        """
        workspace = Workspace(
            find_root() if path is None else named_root(path),
            actor=actor,
            clock=clock,
            watch=watch,
            auto_refresh=auto_refresh,
            progress=progress,
            propose_only=propose_only,
            nested=nested,
            find_nested=_nested_journals,
        )
        return cls(workspace, meaning=meaning)

    def close(self) -> None:
        if "_embedder" in vars(self):
            self._embedder.close()
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def root(self) -> Path:
        """The project's folder, which holds `.arx/`."""
        return self._workspace.root

    @property
    def top(self) -> Path:
        """The folder of the outermost journal that this one inherits from, or else `root`."""
        return Homes(self.root, *journals_above(self.root)).top

    @property
    def exists(self) -> bool:
        return os.path.isdir(self._workspace.folder.path)

    def nested(self) -> Sequence[Path]:
        """Return the folders below `root` that have journals of their own. This reads no entry."""
        return [self.root / folder for folder in self._workspace.nested()]

    def now(self) -> datetime:
        """Return the time by this journal's clock, in UTC."""
        return self._workspace.now()

    def refresh(self, *, quick: bool = False) -> str:
        """Take in changes to the files, and return a token that differs whenever an answer may.

        `quick` may miss a file that was edited in place, and so need not look at every file.
        """
        return self._workspace.refresh(quick=quick)

    def changed_since(self, token: str) -> Sequence[str]:
        """Return the ids of the entries that came or were edited after `refresh` gave `token`, as far as is known."""
        return self._workspace.read(lambda snapshot: self._workspace.index.changed_since(token))

    # Reading

    def get(self, id: str, *, as_of: AsOf = None) -> Entry:
        return self._workspace.read(lambda snapshot: FullEntry.of(snapshot.find(id)), as_of)

    def markdown(self, id: str) -> str:
        """Return an entry's text as a file, whether it is one or is archived."""
        from arx_engine.storage.archive import file_texts

        return self._workspace.read(lambda snapshot: file_texts([snapshot.find(id).copies])[0])

    def lineage(self, id: str, *, as_of: AsOf = None) -> Lineage:
        from arx_engine.lineage import lineage

        return self._workspace.read(lambda snapshot: lineage(snapshot, snapshot.find(id)), as_of)

    def history(self, id: str, *, as_of: AsOf = None) -> Sequence[Entry]:
        """Return every version of an entry, oldest first."""
        from arx_engine.lineage import history

        return self._workspace.read(lambda snapshot: history(snapshot.find(id)), as_of)

    def grounds(self, id: str, *, as_of: AsOf = None) -> Grounds:
        """Return all that an entry rests on, and all that rests on it, however indirectly."""
        from arx_engine.lineage import grounds

        return self._workspace.read(lambda snapshot: grounds(snapshot.find(id)), as_of)

    def forks(self, *, as_of: AsOf = None) -> Sequence[Fork]:
        return self._workspace.read(lambda snapshot: list(snapshot.forks), as_of)

    def overview(self, *, as_of: AsOf = None) -> Overview:
        from arx_engine.review import overview

        return self._workspace.read(lambda snapshot: snapshot.remembered("overview", lambda: overview(snapshot)), as_of)

    def review(self, *, similar: bool = True) -> Review:
        """Find what needs a person. Without `similar`, nothing is looked up beside an assistant's entries."""
        from arx_engine.review import review

        return review(self._workspace, self.on_its_subject if similar else None)

    def with_titles(self, message: str) -> str:
        """Put titles in place of the ids in a message, as far as the last read knows them. This never waits."""
        from arx_engine.describe import with_titles

        snapshot = self._workspace.index.last_read
        return with_titles(message, snapshot.by_id if snapshot else {})

    def problems(self) -> Sequence[Problem]:
        """Return what could not be read or was read in doubt, and broken links. `doctor` looks further."""
        problems = self._workspace.read(lambda snapshot: snapshot.problems)
        if not self._workspace.folder.may_be_sparse():
            return problems
        from arx_engine.git.work_tree import left_out_of_checkout

        return [*left_out_of_checkout(self.root), *problems]

    def resume(
        self, *, budget: int = RESUME_BUDGET, about: str | None = None, save: bool = False, timestamp: bool = True
    ) -> str:
        """Write Markdown of at most `budget` characters (0 is all) on what holds and what was undone.

        `about` puts entries on that topic first. `save` also stores it as `.arx/resume-prompt.md`.
        """
        from arx_engine.resume import resume

        relevant = [hit.id for hit in self.search(about, snippets=False)] if about and about.strip() else []
        return resume(self._workspace, budget, about, relevant, save=save, timestamp=timestamp)

    # Searching

    def list(self, *, limit: int = 0, offset: int = 0, **filters: Unpack[Filters]) -> Page[Listed]:
        """List entries, newest first; with `path`, the most specific first. A `limit` of 0 is all."""
        from arx_engine.search.listing import list_entries

        return list_entries(self._workspace, filters, limit, offset)

    def search(
        self,
        query: str,
        *,
        limit: int = 0,
        offset: int = 0,
        around: str | None = None,
        exact: bool = False,
        snippets: bool = True,
        order: str | None = None,
        fold_tombstones: bool = False,
        **filters: Unpack[Filters],
    ) -> Results:
        """Find the best matches, each behind what holds in its place. Filters alone list the newest first.

        `order` is one of `ORDERS` instead. `around` asks for the page that holds that id.
        `exact` gives every version, with no lineage, meaning or fixing of typos. With `fold_tombstones`, what a
        tombstone undid stands in its place, unless a filter asks for tombstones, a writer or a first day.
        """
        from arx_engine.search.ranking import search

        return search(
            self._workspace,
            self._embedder,
            query,
            filters,
            limit=limit,
            offset=offset,
            around=around,
            order=order,
            exact=exact,
            snippets=snippets,
            fold_tombstones=fold_tombstones,
        )

    def similar(
        self, title: str, *, body: str = "", paths: OneOrMany = (), excluding: Iterable[str] = ()
    ) -> Sequence[Listed]:
        """Find up to three active entries on the same subject as an entry with this title, body and paths."""
        return self._most_alike(lambda entry: entry.active and entry.type != "tombstone", title, body, paths, excluding)

    def tried(
        self, title: str, *, body: str = "", paths: OneOrMany = (), excluding: Iterable[str] = ()
    ) -> Sequence[Listed]:
        """Find similar entries that were reversed and not reinstated. The `current` of each says why."""
        return self._most_alike(lambda entry: entry.undone, title, body, paths, excluding)

    def on_its_subject(self, entry: Entry) -> Sequence[Entry]:
        """Find both at once for an entry of the journal: those like it that are active, and those that were tried."""

        def is_wanted(other: Entry) -> bool:
            return other.undone or (other.active and other.type != "tombstone")

        return self._most_alike(is_wanted, entry.title, entry.body, entry.paths, [entry.id, *entry.predecessors])

    def _most_alike(
        self, is_wanted: Callable[[Entry], bool], title: str, body: str, paths: OneOrMany, excluding: Iterable[str]
    ) -> Sequence[Listed]:
        from arx_engine.search.similar import most_alike

        return most_alike(self._workspace, self._embedder, is_wanted, title, body, as_list(paths), as_list(excluding))

    # Searching by meaning

    @lazy
    def _embedder(self) -> Embedder:
        from arx_engine.meaning.embedder import Embedder

        return Embedder(self._workspace, allowed=self._may_use_meaning)

    def meaning(self) -> MeaningStatus:
        """Say whether search goes by meaning, and how many entries are embedded."""
        return self._embedder.status()

    def meaning_on(self, model: str | None = None) -> None:
        """Fetch a model from its hub, or take it from a folder, and use it for all of this user's journals."""
        from arx_engine.meaning.download import switch_on

        switch_on(model)

    def meaning_off(self) -> None:
        from arx_engine.meaning.choice import switch_off

        switch_off()

    def embed(self, *, progress: Progress | None = None) -> None:
        """Embed every entry that is not yet embedded, if meaning is on."""
        self._embedder.embed_all(progress)

    def embed_in_background(self) -> None:
        """Embed in a thread, now and whenever a search finds entries missing, until `close`."""
        self._embedder.start_in_background()

    # Writing. A link to an entry that no longer holds raises StaleEntryError, unless `allow_stale`. New text that is
    # plainly a credential raises SecretError, unless a person gives `allow_secret`. `dry_run` stores nothing.

    def add(
        self,
        type: str,
        title: str,
        *,
        scope: str | None = None,
        body: str = "",
        supersedes: OneOrMany = (),
        reverses: OneOrMany = (),
        paths: OneOrMany = (),
        split: bool = False,
        evidence: str = "",
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
        **fields: Unpack[Given],
    ) -> Entry:
        """Record an entry. `evidence` is a commit or a suggestion's key, which must hold all that the body quotes."""
        values = given_values(fields, type=type, title=title, scope=scope, body=body, paths=paths, split=split)
        if evidence.strip():
            from arx_engine.suggest.quotes import checked_evidence

            values["extra"] = checked_evidence(self._workspace, evidence.strip(), body or "")
        ends = {"supersedes": as_list(supersedes), "reverses": as_list(reverses)}
        # To try a rule takes the imported records, which it does not apply to.
        needs_journal = any((ends | values).get(key) for key in (*LINK_KEYS, "forbids", "rules"))
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.add(values, **ends), needs_journal=needs_journal)

    def supersede(
        self,
        ids: OneOrMany,
        title: str | None = None,
        *,
        type: str | None = None,
        scope: str | None = None,
        body: str | None = None,
        paths: OneOrMany | None = None,
        split: bool = False,
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
        **fields: Unpack[Given],
    ) -> Entry:
        """Replace one entry or several. What is not given comes from `defaults`; `scope=""` gives none.

        Without a title it is a revision that confirms the entry, or it reinstates what a tombstone undid.
        """
        olds = as_list(ids)
        values = given_values(fields, type=type or None, title=title, scope=scope, body=body, paths=paths, split=split)
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.supersede(olds, values))

    def revise(
        self,
        id: str,
        title: str | None = None,
        *,
        type: str | None = None,
        scope: str | None = None,
        body: str | None = None,
        paths: OneOrMany | None = None,
        drop: OneOrMany = (),
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
        **fields: Unpack[Given],
    ) -> Entry:
        """Write the next version of an entry. It loses the paths, rules and links in `drop`, then gains those given."""
        dropped = as_list(drop)
        values = given_values(fields, type=type or None, title=title, scope=scope, body=body, paths=paths)
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.revise(id, values, dropped))

    def confirm(
        self,
        id: str,
        *,
        review_by: str | date | None = None,
        actor: str | None = None,
        allow_stale: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Record that an entry still holds.

        Each fallen ground gives way to what holds in its place, and each moved path to the new one.
        """
        values = given_values({}, review_by=review_by)
        return self._writer(actor, allow_stale, dry_run=dry_run).write(lambda drafter: drafter.confirm(id, values))

    def accept(
        self,
        id: str,
        *,
        type: str | None = None,
        reason: str = "",
        actor: str | None = None,
        allow_stale: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Make a proposal a decision, which supersedes all that it challenges; or adopt an assistant's entry."""
        writer = self._writer(actor, allow_stale, dry_run=dry_run)
        return writer.write(lambda drafter: drafter.accept(id, type, reason))

    def dismiss(self, id: str, *, actor: str | None = None, dry_run: bool = False) -> Entry:
        """Clear away an assistant's entry with a marked tombstone. Whatever it had ended holds again."""
        return self._writer(actor, dry_run=dry_run).write(lambda drafter: drafter.dismiss(id))

    def reverse(
        self,
        id: str,
        reason: str | None = None,
        *,
        body: str = "",
        restore: bool = False,
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Undo an entry with a tombstone, whose title is the reason. `restore` brings back what it had replaced."""
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.reverse(id, reason, body, restore=restore))

    def reject(
        self,
        id: str,
        reason: str | None = None,
        *,
        body: str = "",
        restore: bool = False,
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Reverse a proposal. Any other type of entry is refused."""
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.reject(id, reason, body, restore=restore))

    def resolve(
        self,
        id: str,
        title: str | None = None,
        *,
        body: str = "",
        actor: str | None = None,
        allow_stale: bool = False,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Close a blocker, risk or deferral with a clarification."""
        writer = self._writer(actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.resolve(id, title, body))

    def close_fork(
        self,
        ends: OneOrMany,
        *,
        keep: str | None = None,
        reason: str = "",
        actor: str | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
    ) -> Entry:
        """Choose the side `keep`, or without it keep all, as a split. To write a merge, `supersede` the ends."""
        sides = as_list(ends)
        writer = self._writer(actor, allow_secret=allow_secret, dry_run=dry_run)
        return writer.write(lambda drafter: drafter.close_fork(sides, keep, reason))

    def undo(self, files: Mapping[Path, bytes]) -> None:
        """Take back a write, given the `files` that its effects, its answer or its import report name.

        It is refused once git has one of them, one has been edited, or another entry links to one.
        """
        from arx_engine.write.undo import undo

        undo(self._workspace, files)

    def _writer(
        self, actor: str | None, allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False
    ) -> Writer:
        from arx_engine.write.writer import Writer

        def try_rules(snapshot: Snapshot, entry: Entry, follow: Follow) -> Iterable[str]:
            from arx_engine.check.trial import notes_on_saving

            return notes_on_saving(snapshot, entry, follow)

        actor = self._workspace.actor if actor is None else actor
        return Writer(self._workspace, actor, allow_stale, allow_secret, dry_run, try_rules)

    def defaults(self, ids: OneOrMany) -> Defaults:
        """Return what superseding these would inherit. A tombstone stands for what it undid."""
        from arx_engine.write.drafts import defaults

        return self._workspace.read(lambda snapshot: defaults(snapshot.find_all(as_list(ids))))

    def preview(self, ids: OneOrMany) -> Effects:
        """Say what ending these would do: the doubts, the rules that end, and what reversing them could restore.

        It is an error if one of them is inherited or included.
        """
        from arx_engine.git.moves import follower
        from arx_engine.write.effects import preview

        follow = follower(self._workspace)
        return self._workspace.read(lambda snapshot: preview(snapshot, snapshot.find_all(as_list(ids)), follow))

    # Where work stands

    def checkpoint(self) -> Checkpoint | None:
        from arx_engine.storage import checkpoint

        return checkpoint.read(self._workspace.folder, self.now())

    def set_checkpoint(
        self, task_id: str, status: str = "in_progress", *, note: str | None = None, allow_secret: bool = False
    ) -> Checkpoint:
        from arx_engine.secrets import refuse_secrets
        from arx_engine.storage import checkpoint

        refuse_secrets([task_id, status, note or ""], self._workspace.actor, allowed=allow_secret)
        return checkpoint.write(self._workspace.folder, task_id, status, note, self.now())

    def clear_checkpoint(self) -> None:
        from arx_engine.storage import checkpoint

        checkpoint.clear(self._workspace.folder)

    # Upkeep

    def init(self) -> Sequence[Path]:
        """Create whatever is missing of `.arx/`, as any write would, and return what that was."""
        with self._workspace.folder.writing() as created:
            return created

    def doctor(self, *, fix: bool = False) -> Diagnosis:
        from arx_engine.doctor import diagnose

        return diagnose(self._workspace, fix=fix)

    def ignored_by_git(self) -> Sequence[Problem]:
        """Return the doctor's warning if git would leave entries out of a commit. It reads no entry."""
        from arx_engine.git.work_tree import ignored_by_git

        return ignored_by_git(self._workspace.folder)

    def compact(self, older_than: int = COMPACT_DAYS, *, dry_run: bool = False) -> Compaction:
        """Move inactive entries older than that many days to the archive; 0 moves every inactive entry."""
        from arx_engine.compact import compact

        return compact(self._workspace, older_than, dry_run=dry_run)

    def redact(self, text: str) -> Redaction:
        """Replace a text by `[redacted]` in every title, body and note. It is the one edit that arx makes."""
        from arx_engine.redact import redact

        return redact(self._workspace, text, lambda: self.resume(save=True))

    # Suggestions

    def suggest(
        self,
        *,
        kind: OneOrMany | None = None,
        limit: int = SUGGESTIONS,
        offset: int = 0,
        progress: Progress | None = None,
    ) -> Suggestions:
        """List what the repository gives evidence for and the journal lacks, best first. A `limit` of 0 is all.

        `progress(done, total)` is called while commits are read.
        """
        from arx_engine.suggest.listing import suggest

        return suggest(self._workspace, as_list(kind or ()), limit, offset, progress)

    def accept_all(
        self,
        ids: str | Iterable[str | Suggestion],
        *,
        type: str | None = None,
        reason: str = "",
        actor: str | None = None,
        allow_stale: bool = False,
        progress: Progress | None = None,
    ) -> Sequence[Answer]:
        """Accept suggestions or their keys, and entries as `accept` does. If one cannot be, nothing is written."""
        from arx_engine.suggest.answers import accept

        return accept(self._writer(actor, allow_stale), as_list(ids), type, reason, progress)

    def accept_edited(
        self,
        suggestion: Suggestion,
        title: str | None = None,
        *,
        type: str | None = None,
        scope: str | None = None,
        body: str | None = None,
        paths: OneOrMany | None = None,
        allow_secret: bool = False,
        dry_run: bool = False,
        **fields: Unpack[Given],
    ) -> Entry:
        """Accept a suggestion of a new entry, with the fields that are given in place of its own."""
        from arx_engine.suggest.answers import accept_edited

        edits = given_values(fields, type=type, title=title, scope=scope, body=body, paths=paths)
        return accept_edited(self._writer(None, allow_secret=allow_secret, dry_run=dry_run), suggestion, edits)

    def dismiss_all(
        self, ids: str | Iterable[str | Suggestion], *, actor: str | None = None, progress: Progress | None = None
    ) -> Sequence[Answer]:
        """Dismiss suggestions or their keys, and entries as `dismiss` does. If one cannot be, nothing is written."""
        from arx_engine.suggest.answers import dismiss

        return dismiss(self._writer(actor), as_list(ids), progress)

    def suggest_since(self, baseline: Baseline, now: Status | None = None) -> Sequence[Suggestion]:
        """Find the open suggestions that were written in this work tree since then, and not pulled."""
        now = now or self.status()
        if not baseline.may_have_decided(now):
            return []
        from arx_engine.suggest.since import suggest_since

        return suggest_since(self._workspace, baseline, now)

    def has_written(self, since: datetime) -> bool:
        """Tell whether any entry is dated between a moment and now."""
        first, last = to_moment(since), to_moment(self.now())
        return self._workspace.read(lambda snapshot: any(first <= entry.moment <= last for entry in snapshot.entries))

    # The rest of the repository

    def import_adrs(self, directory: str | os.PathLike[str] | None = None, *, dry_run: bool = False) -> ImportReport:
        """Bring in a folder or a file of decision records, or what has changed in it. By default, every known one."""
        from arx_engine.adr.importer import import_adrs

        return import_adrs(self._workspace, directory, dry_run=dry_run)

    def include(
        self,
        source: str | None = None,
        *,
        name: str | None = None,
        ref: str | None = None,
        update: bool = False,
        check: bool = False,
        remove: str | None = None,
    ) -> Inclusions:
        """Store a copy of the journal at a git URL or in a folder, under a name. With no argument, list the copies.

        `update` refreshes all, or the one that `source` names; `check` only says what that would change.
        """
        from arx_engine.include.copies import include

        return include(self._workspace, source, name, ref, update=update, check=check, remove=remove)

    def provenance(self, id: str) -> Provenance | None:
        """Say who first committed an entry, or an imported record's source. None where git cannot tell."""
        return next(iter(self._provenances(id).values()), None)

    def provenances(self) -> Mapping[str, Provenance]:
        """Return the provenance of every entry that has one, by id."""
        return self._provenances(None)

    def _provenances(self, id: str | None) -> Mapping[str, Provenance]:
        from arx_engine.git.provenance import provenances_by_id

        return provenances_by_id(self._workspace, id)

    def changes(self, revision: str | None = None, *, base: str | None = None) -> Changes:
        """Say what happened to the journal since a git commit, in `A...B`, or since the work tree left `base`."""
        from arx_engine.check.changes import changes

        return changes(self._workspace, revision, base)

    def check(
        self,
        paths: OneOrMany = (),
        *,
        staged: bool = False,
        base: str | None = None,
        all: bool = False,
        try_: str | None = None,
        revising: str | None = None,
        start: Path | None = None,
    ) -> Check:
        """Say what governs a change, and what is wrong with it: by default the work tree against HEAD.

        Or what is `staged`; or the work tree since it parted from `base`, which may also be `A...B`; or `all` files,
        which needs no git. If the folder `start` lies in a submodule, the change is that of the submodule.
        With `try_`, only that rule is applied, as if it governed `paths`, and by default to all files;
        with `revising` too, it is lifted wherever the rules of that entry are.
        """
        from arx_engine.check.check import check

        return check(
            self._workspace,
            as_list(paths),
            staged=staged,
            base=base,
            whole=all,
            tried=try_,
            revising=revising,
            start=start,
        )

    def check_for_pre_commit(self, files: OneOrMany, *, start: Path | None = None) -> Check:
        """Check what the pre-commit framework means by naming these files: a commit, a range, or the files whole."""
        from arx_engine.check.check import check_for_pre_commit

        return check_for_pre_commit(self._workspace, as_list(files), start)

    def check_edit(self, path: str, old: str, new: str | None) -> Sequence[Finding]:
        """Find the rules that it breaks to change a file's text from `old` to `new`. None deletes the file."""
        from arx_engine.check.breaches import check_edit

        return check_edit(self._workspace, path, old, new)

    def check_command(self, command: str, folder: str = ".") -> Sequence[Finding]:
        """Find the rules that it breaks to run a shell command in a folder."""
        from arx_engine.check.commands import check_command

        return check_command(self._workspace, command, folder)

    def baseline(self) -> Baseline:
        """Describe the work tree as it is now, for `check_since`. This reads no entry."""
        from arx_engine.check.baseline import take_baseline

        return take_baseline(self.root)

    def status(self) -> Status:
        """Ask git how the work tree stands. Give it to `check_since` and `suggest_since`, and neither asks again."""
        from arx_engine.check.baseline import take_status

        return take_status(self.root)

    def check_since(self, baseline: Baseline, now: Status | None = None) -> Sequence[NewFinding]:
        """Find the broken rules and the waivers that were written in this work tree since then, and not pulled."""
        from arx_engine.check.since import check_since

        return check_since(self._workspace, baseline, now or self.status())

    def waivers(self, id: str) -> Sequence[Waiver]:
        """Find the comments in the project that waive an entry's rules."""
        from arx_engine.check.waivers import waivers_of

        snapshot = self._workspace.snapshot()
        return waivers_of(snapshot, snapshot.find(id))

    def files(self) -> Sequence[str]:
        """List the project's files, but for those that git ignores and those of journals."""
        from arx_engine.check.coverage import own_files

        return own_files(self.root)

    def coverage(self, files: Sequence[str], id: str | None = None) -> Coverage:
        """Find for each of many files the entries that `why` lists. With `id`, look only for that entry."""
        from arx_engine.check.coverage import coverage

        return coverage(self._workspace, files, id)

    def busy_folders(self, coverage: Coverage) -> Mapping[str, int]:
        """Count the recent commits of each folder whose code no entry names, for the 30 busiest."""
        from arx_engine.check.coverage import busy_folders

        return busy_folders(self.root, coverage)

    def work_state(self) -> WorkState:
        """Return the changed files, as a value that differs whenever `check` may find something else in them."""
        from arx_engine.check.coverage import work_state

        return work_state(self.root)

    def excerpt(self, path: str, line: int, around: int = 0) -> Mapping[int, str]:
        """Return a line of a project's file and those around it, by number, with credentials left out."""
        from arx_engine.check.coverage import excerpt

        return excerpt(self.root, path, line, around)

    def why(self, paths: OneOrMany, *, state: str = "active") -> Why:
        """Find the entries that govern these files, most specific first, and up to five that may.

        `state` may also be "all".
        """
        from arx_engine.check.why import why

        return why(self._workspace, as_list(paths), state)

    def reminder(self, paths: OneOrMany, seen: OneOrMany = ()) -> Reminder:
        """Write at most 1,500 characters for an assistant that opens these files, without the entries it has `seen`."""
        from arx_engine.check.reminder import reminder

        return reminder(self._workspace, as_list(paths), as_list(seen))

    def export(self, format: str = "markdown", **filters: Unpack[Filters]) -> str:
        """Write the entries that pass the filters as `markdown`, `json` or `mermaid`."""
        from arx_engine.export.export import export

        return export(self._workspace, filters, format)

    def site(
        self,
        directory: str | os.PathLike[str],
        *,
        title: str | None = None,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> SiteReport:
        """Write the entries that pass the filters as a static website. Only an earlier site is ever replaced."""
        from arx_engine.export.site.build import build_site

        return build_site(self._workspace, Path(directory), title, progress, filters)
