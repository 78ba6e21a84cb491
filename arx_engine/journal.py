"""`Journal`, the one door to the engine. It checks arguments and delegates."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from arx_engine import parts
from arx_engine.arguments import not_negative
from arx_engine.limits import COMPACT_DAYS
from arx_engine.meaning.embedder import Embedder
from arx_engine.storage import checkpoint as checkpoints
from arx_engine.storage.folder import Folder
from arx_engine.storage.root import find_root, named_root
from arx_engine.text.dates import utc_now
from arx_engine.workspace import Workspace
from arx_engine.write.request import Defaults, Given, Lists, OneOrMany, as_list, as_lists

if TYPE_CHECKING:
    from arx_engine.adr.report import ImportReport
    from arx_engine.check.change_report import Changes
    from arx_engine.check.report import Check, Finding, Reminder
    from arx_engine.check.why import Why
    from arx_engine.entry import Effects, Entry, Fork, Grounds, Lineage
    from arx_engine.export.site_report import SiteReport
    from arx_engine.git.provenance import Provenance
    from arx_engine.meaning.embedder import MeaningStatus
    from arx_engine.model.hits import Results
    from arx_engine.model.reports import Compaction, Diagnosis, Overview, Redaction, Review
    from arx_engine.model.results import Filters, Listed, Page
    from arx_engine.model.summary import Summary
    from arx_engine.problem import Problem
    from arx_engine.storage.checkpoint import Checkpoint

RESUME_BUDGET = 9000


class Journal:
    """A project's journal. One object may be shared by threads, and one journal by processes.

    Wherever a method takes an id, four or more digits of its hex part work too, and so does "ADR 24".
    """

    def __init__(self, workspace: Workspace, *, meaning: bool = True) -> None:
        self._workspace = workspace
        self._embedder = Embedder(workspace, allowed=meaning)

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None = None, *, actor: str = "human",
        clock: Callable[[], datetime] = utc_now, watch: bool = False, auto_refresh: bool = True,
        progress: Callable[[int, int], None] | None = None, propose_only: bool = False, meaning: bool = True,
    ) -> Self:  # fmt: skip
        """Open the journal of the project at `path`, or the one that `find_root` finds. Creates nothing.

        Each read first looks at every file for changes. `watch` makes that cheap in a long-lived process.
        Without `auto_refresh`, reads show the last `refresh()` and this object's own writes.
        `progress(done, total)` is called while files are indexed. With `propose_only`, an assistant may not end,
        revise or override a protected entry. Without `meaning`, the embedding model is never loaded.
        """
        folder = Folder(find_root() if path is None else named_root(path))
        return cls(Workspace(folder, actor, clock, watch, auto_refresh, progress, propose_only), meaning=meaning)

    def close(self) -> None:
        self._embedder.close()
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def root(self) -> Path:
        """The project's folder, which holds `.arx/`."""
        return self._workspace.folder.root

    @property
    def exists(self) -> bool:
        return os.path.isdir(self._workspace.folder.path)

    def now(self) -> datetime:
        """The time by this journal's clock, in UTC."""
        return self._workspace.now()

    def refresh(self, *, quick: bool = False) -> str:
        """Take in changes to the files. Returns a token that differs whenever an answer may.

        `quick` may miss a file that was edited in place, and so need not look at every file.
        """
        return self._workspace.refresh(quick=quick)

    def changed_since(self, token: str) -> Sequence[str]:
        """The ids of entries that appeared or were edited after `refresh` returned `token`, as far as is known."""
        return self._workspace.read(lambda view: parts.changed_since(view.db, view.revision, token))

    def get(self, id: str, *, as_of: str | date | None = None) -> Entry:
        return self._workspace.read(lambda view: view.entry(view.find(id)), as_of)

    def markdown(self, id: str) -> str:
        """The entry's text as a file, whether it is one or is archived."""
        return self._workspace.read(lambda view: parts.file_texts(view, self._workspace.folder, [view.find(id)])[0])

    def lineage(self, id: str, *, as_of: str | date | None = None) -> Lineage:
        return self._workspace.read(lambda view: parts.lineage(view, view.find(id)), as_of)

    def history(self, id: str, *, as_of: str | date | None = None) -> Sequence[Entry]:
        """Every version of an entry, oldest first."""
        return self._workspace.read(lambda view: parts.history(view, view.find(id)), as_of)

    def grounds(self, id: str, *, as_of: str | date | None = None) -> Grounds:
        """All that an entry rests on, and all that rests on it, however indirectly."""
        return self._workspace.read(lambda view: parts.grounds(view, view.find(id)), as_of)

    def list(self, *, limit: int = 0, offset: int = 0, **filters: Unpack[Filters]) -> Page[Listed]:
        """Entries, newest first; with `path`, the most specific first. A `limit` of 0 is all."""
        return parts.list_entries(self._workspace, filters, limit, offset)

    def search(
        self, query: str, *, limit: int = 0, offset: int = 0, around: str | None = None, exact: bool = False,
        snippets: bool = True, order: str | None = None, **filters: Unpack[Filters],
    ) -> Results:  # fmt: skip
        """The best matches first, each behind what holds in its place. Filters alone list newest first.

        `order` is one of `ORDERS` instead.
        `exact` gives every version, with no lineage, meaning or mending of typos.
        `around` asks for the page that holds that id.
        """
        window = parts.Window(not_negative("limit", limit), not_negative("offset", offset), around)
        return parts.search(
            self._workspace, self._embedder, query, filters, window, order, exact=exact, snippets=snippets
        )

    def similar(
        self, title: str, *, body: str = "", paths: str | Iterable[str] = (), excluding: Iterable[str] = ()
    ) -> Sequence[Summary]:
        """Up to three active entries on the same subject as an entry with this title, body and paths."""
        subject = parts.Subject.of(title, body, paths, excluding)
        return self._workspace.read(lambda view: parts.similar(view, subject, self._embedder))

    def tried(
        self, title: str, *, body: str = "", paths: str | Iterable[str] = (), excluding: Iterable[str] = ()
    ) -> Sequence[Listed]:
        """As `similar`, but entries that were reversed. The `current` of each says why."""
        subject = parts.Subject.of(title, body, paths, excluding)
        return self._workspace.read(lambda view: parts.tried(view, subject, self._embedder))

    def meaning(self) -> MeaningStatus:
        """Whether search goes by meaning, and how many entries are embedded."""
        return self._embedder.status()

    def meaning_on(self, model: str | None = None) -> None:
        """Fetch a model from its hub, or take it from a folder, and use it for all of this user's journals."""
        parts.switch_on(model)

    def meaning_off(self) -> None:
        parts.switch_off()

    def embed(self, *, progress: Callable[[int, int], None] | None = None) -> None:
        """If meaning is on, embed every entry that is not yet embedded."""
        self._embedder.embed_all(progress)

    def embed_in_background(self) -> None:
        """Do that in a thread, now and whenever a search finds entries missing, until `close`."""
        self._embedder.start_in_background()

    def forks(self, *, as_of: str | date | None = None) -> Sequence[Fork]:
        return self._workspace.read(parts.forks, as_of)

    def overview(self, *, as_of: str | date | None = None) -> Overview:
        return self._workspace.read(lambda view: view.remembered("overview", lambda: parts.overview(view)), as_of)

    def review(self) -> Review:
        return self._workspace.read(lambda view: parts.review(view, self.now()))

    def problems(self) -> Sequence[Problem]:
        """What could not be read, or was read in doubt, and broken links. `doctor` looks further."""
        return self._workspace.read(parts.reading_problems) or parts.left_out_of_checkout(self._workspace.folder)

    # Writing. A link to an entry that no longer holds raises StaleEntryError, unless `allow_stale`. New text that is
    # plainly a credential raises SecretError, unless a person gives `allow_secret`. `dry_run` stores nothing.

    def init(self) -> Sequence[Path]:
        """Create whatever is missing of `.arx/`, as any write would. Returns what that was."""
        with self._workspace.folder.writing() as created:
            return created

    def add(
        self, type: str, title: str, *, scope: str | None = None, body: str = "", supersedes: OneOrMany = (),
        reverses: OneOrMany = (), paths: OneOrMany = (), split: bool = False, actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False, **lists: Unpack[Lists],
    ) -> Entry:  # fmt: skip
        """Record an entry."""
        given = Given(type, title, scope, body, as_lists(paths, lists), split)
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.add(given, as_list(supersedes), as_list(reverses))

    def supersede(
        self, ids: OneOrMany, title: str | None = None, *, type: str | None = None, scope: str | None = None,
        body: str | None = None, paths: OneOrMany | None = None, split: bool = False, actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False, **lists: Unpack[Lists],
    ) -> Entry:  # fmt: skip
        """Replace one entry or several. What is not given comes from `defaults`; `scope=""` gives none.

        Without a title it is a revision that confirms the entry, or it reinstates what a tombstone undid.
        """
        old, given = as_list(ids), Given(type or None, title, scope, body, as_lists(paths, lists), split)
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.supersede(old, given))

    def revise(
        self, id: str, title: str | None = None, *, type: str | None = None, scope: str | None = None,
        body: str | None = None, paths: OneOrMany | None = None, drop: OneOrMany = (), actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False, **lists: Unpack[Lists],
    ) -> Entry:  # fmt: skip
        """Write the next version of an entry. It loses the paths, rules and links in `drop`, then gains those given."""
        dropped, given = as_list(drop), Given(type or None, title, scope, body, as_lists(paths, lists))
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.revise(id, given, dropped))

    def confirm(self, id: str, *, actor: str | None = None, allow_stale: bool = False, dry_run: bool = False) -> Entry:
        """Record that an entry still holds. Each fallen ground gives way to what holds in its place, or goes."""
        writer = parts.Writer(self._workspace, actor, allow_stale, dry_run=dry_run)
        return writer.write(lambda drafter: drafter.confirm(id))

    def accept(
        self, id: str, *, type: str | None = None, actor: str | None = None, allow_stale: bool = False,
        dry_run: bool = False,
    ) -> Entry:  # fmt: skip
        """Make a proposal a decision, which supersedes all that it challenges."""
        writer = parts.Writer(self._workspace, actor, allow_stale, dry_run=dry_run)
        return writer.write(lambda drafter: drafter.accept(id, type))

    def reverse(
        self, id: str, reason: str | None = None, *, body: str = "", restore: bool = False, actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False,
    ) -> Entry:  # fmt: skip
        """Undo an entry with a tombstone, whose title is the reason. `restore` brings back what it had replaced."""
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.reverse(id, reason, body, restore=restore))

    def reject(
        self, id: str, reason: str | None = None, *, body: str = "", restore: bool = False, actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False,
    ) -> Entry:  # fmt: skip
        """As `reverse`, but only for a proposal."""
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.reject(id, reason, body, restore=restore))

    def resolve(
        self, id: str, title: str | None = None, *, body: str = "", actor: str | None = None,
        allow_stale: bool = False, allow_secret: bool = False, dry_run: bool = False,
    ) -> Entry:  # fmt: skip
        """Close a blocker, risk or deferral with a clarification."""
        writer = parts.Writer(self._workspace, actor, allow_stale, allow_secret, dry_run)
        return writer.write(lambda drafter: drafter.resolve(id, title, body))

    def close_fork(
        self, ends: OneOrMany, *, keep: str | None = None, reason: str = "", actor: str | None = None,
        allow_secret: bool = False, dry_run: bool = False,
    ) -> Entry:  # fmt: skip
        """Choose the side `keep`, or without it keep all, as a split. To write a merge, `supersede` the ends."""
        sides = as_list(ends)
        writer = parts.Writer(self._workspace, actor, allow_secret=allow_secret, dry_run=dry_run)
        return writer.write(lambda drafter: drafter.close_fork(sides, keep, reason))

    def redact(self, text: str) -> Redaction:
        """Replace a text by `[redacted]` in every title, body and note. It is the one edit that arx makes."""
        return parts.redact(self._workspace, text, lambda: self.resume(save=True))

    def defaults(self, ids: OneOrMany) -> Defaults:
        """What superseding these would inherit. A tombstone stands for what it undid."""
        return self._workspace.read(lambda view: parts.defaults(view, parts.numbers_of(view, as_list(ids))))

    def preview(self, ids: OneOrMany) -> Effects:
        """What ending these would do: the doubts, the rules that end, and what reversing them could restore."""
        return self._workspace.read(lambda view: parts.preview(view, [view.find(id) for id in as_list(ids)]))

    # Upkeep

    def doctor(self, *, fix: bool = False) -> Diagnosis:
        return parts.diagnose(self._workspace, fix=fix)

    def ignored_by_git(self) -> Sequence[Problem]:
        """The doctor's warning if git would leave entries out of a commit. It reads no entry."""
        return parts.ignored_by_git(self._workspace.folder)

    def compact(self, older_than: int = COMPACT_DAYS, *, dry_run: bool = False) -> Compaction:
        """Move inactive entries older than that many days to the archive; 0 moves every inactive entry."""
        return parts.compact(self._workspace, older_than, dry_run=dry_run)

    # Where work stands

    def checkpoint(self) -> Checkpoint | None:
        return checkpoints.read(self._workspace.folder, self.now())

    def set_checkpoint(
        self, task_id: str, status: str = "in_progress", *, note: str | None = None, allow_secret: bool = False
    ) -> Checkpoint:
        parts.refuse_secrets([task_id, status, note or ""], self._workspace.actor, allowed=allow_secret)
        return checkpoints.write(self._workspace.folder, task_id, status, note, self.now())

    def clear_checkpoint(self) -> None:
        checkpoints.clear(self._workspace.folder)

    def resume(
        self, *, budget: int = RESUME_BUDGET, about: str | None = None, save: bool = False, timestamp: bool = True
    ) -> str:
        """Markdown of at most `budget` characters (0 is all) on what holds and what was undone.

        `about` puts entries on that topic first. `save` also writes it to `.arx/resume-prompt.md`.
        """
        return parts.resume(self._workspace, self._embedder, budget, about, save=save, timestamp=timestamp)

    # The rest of the repository

    def import_adrs(self, directory: str | os.PathLike[str] | None = None, *, dry_run: bool = False) -> ImportReport:
        """Bring in a folder or a file of decision records, or what has changed in it. By default, every known one."""
        return parts.import_adrs(self._workspace, directory, dry_run=dry_run)

    def provenance(self, id: str) -> Provenance | None:
        """Who first committed an entry, or an imported record's source. None where git cannot tell."""
        return next(iter(parts.provenances_by_id(self._workspace, id).values()), None)

    def provenances(self) -> Mapping[str, Provenance]:
        """The provenance of every entry that has one, by id."""
        return parts.provenances_by_id(self._workspace)

    def changes(self, revision: str | None = None, *, base: str | None = None) -> Changes:
        """What happened to the journal since a git revision, in `A...B`, or since the work tree parted from `base`."""
        return parts.changes(self._workspace, revision, base)

    def check(
        self,
        paths: OneOrMany = (),
        *,
        staged: bool = False,
        base: str | None = None,
        all: bool = False,
        start: Path | None = None,
    ) -> Check:
        """What governs a change, and what is wrong with it: by default the work tree against HEAD.

        Or what is `staged`; or the work tree since it parted from `base`, which may also be `A...B`; or `all` files,
        which needs no git. If the folder `start` lies in a submodule, the change is that of the submodule.
        """
        return parts.check(self._workspace, as_list(paths), staged=staged, base=base, whole=all, start=start)

    def check_for_pre_commit(self, files: OneOrMany, *, start: Path | None = None) -> Check:
        """Check what the pre-commit framework means by naming these files: a commit, a range, or the files whole."""
        paths, staged, base, whole = parts.pre_commit_request(self.root, as_list(files))
        return self.check(paths, staged=staged, base=base, all=whole, start=start)

    def check_edit(self, path: str, old: str, new: str) -> Sequence[Finding]:
        """The forbidden text on the lines that `new` adds to `old`, which are a file's text or a part of it."""
        return self._workspace.read(lambda view: parts.check_edit(view, self.root, path, old, new))

    def why(self, paths: OneOrMany, *, state: str = "active") -> Why:
        """The entries that govern these files, most specific first, and up to five that may. `state` may be "all"."""
        return parts.why(self._workspace, as_list(paths), state)

    def reminder(self, paths: OneOrMany, seen: OneOrMany = ()) -> Reminder:
        """At most 1,500 characters for an assistant that opens these files, without the entries that it has `seen`."""
        return parts.reminder(self._workspace, as_list(paths), as_list(seen))

    def export(self, format: str = "markdown", **filters: Unpack[Filters]) -> str:
        """The entries that pass the filters, as `markdown`, `json` or `mermaid`."""
        return parts.export(self._workspace, filters, format)

    def site(
        self, directory: str | os.PathLike[str], *, title: str | None = None,
        progress: Callable[[int, int], None] | None = None, **filters: Unpack[Filters],
    ) -> SiteReport:  # fmt: skip
        """Write the entries that pass the filters as a static website. Only an earlier site is ever replaced."""
        return parts.build_site(self._workspace, Path(directory), title, progress, filters)
