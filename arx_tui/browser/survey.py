"""What the view of the code shows, worked out in steps in a thread: the files, what governs them, and findings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from arx_engine import SEVERITIES, ArxError, Coverage, Entry, Finding, Journal, WorkState, counted

Showing = Literal["all", "changed", "busy"]

ROOT = ""


def parent_of(path: str) -> str:
    """Return the folder above a path. A folder's path ends in `/`, but for the root's."""
    return path[: path.rstrip("/").rfind("/") + 1]


def is_folder(path: str) -> bool:
    return path == ROOT or path.endswith("/")


class Tree:
    """Files by folder. A folder has the entries and the findings of all that is in it."""

    def __init__(self, files: Iterable[str], coverage: Coverage | None, findings: Sequence[Finding] = ()) -> None:
        self.findings: defaultdict[str, list[Finding]] = defaultdict(list)
        """The gravest first."""
        places = {finding: _place_of(finding) for finding in findings}
        for finding in sorted(places, key=lambda one: (SEVERITIES.index(one.severity), one.path or "", one.line or 0)):
            for path in way_to(places[finding]):
                self.findings[path].append(finding)
        own = set(files)
        self.file_count = len(own)
        """Without those that are here only for a finding, such as the journal's own."""
        self.files = sorted({*own, *places.values()} - {ROOT})
        self.children: dict[str, list[str]] = {ROOT: []}
        for path in self.files:
            self._insert(path)
        for paths in self.children.values():
            paths.sort(key=lambda path: (not is_folder(path), path.casefold()))
        self._entries = None if coverage is None else self._with_folders(coverage)
        self._reach = Counter(entry.id for entries in (coverage or {}).values() for entry in entries)

    def _insert(self, path: str) -> None:
        while (parent := parent_of(path)) not in self.children:
            self.children[parent], path = [path], parent
        self.children[parent].append(path)

    def _with_folders(self, coverage: Coverage) -> dict[str, Sequence[Entry]]:
        found = dict(coverage)
        for folder in sorted(self.children, reverse=True):
            inside = {entry.id: entry for path in self.children[folder] for entry in found.get(path, ())}
            found[folder] = list(inside.values())
        return found

    def entries(self, path: str) -> Sequence[Entry] | None:
        """Return the entries that govern a path, or None while they are not known."""
        return None if self._entries is None else self._entries.get(path, ())

    def closest_first(self, path: str) -> list[Entry] | None:
        """Return the same, beginning with those that govern the fewest files."""
        entries = self.entries(path)
        return None if entries is None else sorted(entries, key=lambda entry: (self._reach[entry.id], -entry.place))


def way_to(path: str) -> list[str]:
    """Return a path and each folder above it."""
    found = [path]
    while found[-1] != ROOT:
        found.append(parent_of(found[-1]))
    return found


def _place_of(finding: Finding) -> str:
    """A finding may name a pattern, a folder or a file above the project, none of which the tree can hold."""
    path = finding.path or ROOT
    return ROOT if path.startswith("../") or path.endswith("/") or path == "." else path


class Survey(NamedTuple):
    tree: Tree
    summary: str
    state: WorkState | None = None
    """The work tree that it is true of. Without git there is none."""
    commits: Mapping[str, int] = {}
    """Of each busy folder."""

    @property
    def changed(self) -> Collection[str]:
        return self.state.changed if self.state else ()


def survey(journal: Journal, showing: Showing, entry: Entry | None) -> Iterator[tuple[Survey, bool]]:
    """Yield ever fuller surveys, each with whether it is the last."""
    if showing == "changed":
        yield _changed(journal), True
        return
    files = journal.files()
    if showing == "all" and not entry:
        yield Survey(Tree(files, None), "Looking for what governs each file…"), False
    state = work_state(journal)
    if entry:
        yield from _of_entry(journal, journal.history(entry.id)[-1], files, state)
        return
    coverage = journal.coverage(files)
    if showing == "busy":
        yield _busy(journal, coverage, state), True
        return
    yield Survey(Tree(files, coverage), "Checking the rules…", state), False
    findings = _findings(journal, state)
    tree = Tree(files, coverage, findings)
    named = sum(any(entry.paths for entry in entries) for entries in coverage.values())
    summary = f"Entries name {named:,} of {counted(len(files), 'file')}"
    if everywhere := sum(not entry.paths for entry in tree.entries(ROOT) or ()):
        summary += f", and {counted(everywhere, 'has a rule', 'have rules')} for all"
    yield Survey(tree, f"{summary}. In the files: {_in_words(findings)}.", state), True


def work_state(journal: Journal) -> WorkState | None:
    with suppress(ArxError):
        return journal.work_state()
    return None


def _findings(journal: Journal, state: WorkState | None) -> list[Finding]:
    """Check every file as it is, and the change too, since some rules are broken only by one."""
    change = journal.check().findings if state and state.changed else ()
    found = {(one.kind, one.id, one.path, one.line): one for one in (*journal.check(all=True).findings, *change)}
    # The warnings about the journal itself, such as a doubt, are in the inbox.
    return [one for one in found.values() if one.severity == "error" or "/.arx/" not in f"/{one.path}"]


def _in_words(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[one], one) for one in SEVERITIES if counts[one]) or "no findings"


def _changed(journal: Journal) -> Survey:
    state, check = work_state(journal), journal.check()
    # A submodule is listed beside the files that changed in it.
    files = [path for path in (state.changed if state else ()) if not (journal.root / path).is_dir()]
    return Survey(Tree(files, journal.coverage(files), check.findings), " ".join([check.verdict, *check.notes]), state)


def _busy(journal: Journal, coverage: Coverage, state: WorkState | None) -> Survey:
    commits = journal.busy_folders(coverage)
    tree = Tree((file for file in coverage if parent_of(file) in commits), coverage)
    # The folders stand side by side, the busiest first, each with its own files alone.
    own_files = {folder: [path for path in tree.children[folder] if not is_folder(path)] for folder in commits}
    tree.children = {ROOT: list(commits), **own_files}
    summary = "These folders had the most recent commits, and no entry names a file in them."
    return Survey(tree, summary if commits else "No busy folder lacks an entry.", state, commits)


def _of_entry(
    journal: Journal, entry: Entry, files: Sequence[str], state: WorkState | None
) -> Iterator[tuple[Survey, bool]]:
    files = [file for file, entries in journal.coverage(files, entry.id).items() if entries]
    coverage, governs = journal.coverage(files), f"It governs {counted(len(files), 'file')}."
    if not (entry.rule_texts and entry.in_force):
        yield Survey(Tree(files, coverage), governs, state), True
        return
    yield Survey(Tree(files, coverage), f"{governs} Checking its rules…", state), False
    broken = [one for one in _findings(journal, state) if one.id == entry.id and one.kind != "waiver"]
    waivers = [
        Finding("note", "waiver", entry.id, f"waived: {one.reason}", one.path, one.line)
        for one in journal.waivers(entry.id)
    ]
    summary = f"{governs} Its rules have {_in_words(broken)} and {counted(len(waivers), 'waiver')}."
    yield Survey(Tree(files, coverage, [*broken, *waivers]), summary, state), True
