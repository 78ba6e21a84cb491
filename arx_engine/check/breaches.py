"""Applying the rules in force to changes of files, for `arx check` and for hooks alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, TypeVar

from arx_engine.areas import Area, names_from_top
from arx_engine.check.findings import (
    FORBIDDEN,
    WAIVER,
    WAIVER_MARK,
    Finding,
    breach,
    from_root,
    named,
    once_a_line,
    quoted,
)
from arx_engine.code.literals import TextFinder
from arx_engine.code.source import Source
from arx_engine.entry import Entry
from arx_engine.git.contents import as_written
from arx_engine.git.moves import followed_rules
from arx_engine.kinds import Edit, Kind, Places
from arx_engine.problem import UNREADABLE
from arx_engine.record import lazy
from arx_engine.rules import Rule, RulesByFile
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import path_inside, spellings
from arx_engine.text.clean import folded
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.check.reading import Project

Candidate = tuple[Rule, Kind]
T = TypeVar("T")


def check_edit(workspace: Workspace, path: str, old: str, new: str | None) -> list[Finding]:
    inside = path_inside(workspace.root, path)
    if not inside:
        return []
    workspace.meet(spellings(workspace.root, inside))

    def answer(snapshot: Snapshot) -> list[Finding]:
        checker = RuleChecker(snapshot, followed_rules(workspace, snapshot))
        names = names_from_top(snapshot, [inside])
        before, after = (Source(snapshot.top, as_written(path, text or ""), *names) for text in (old, new))
        if not checker.is_suspect(after, existed=bool(old)) or checker.project.is_exempt(names[-1]):
            return []
        edit = Edit(before if old else None, None if new is None else after)
        found = checker.findings([edit]) if old != new and (edit.old or edit.new) else []
        return from_root(snapshot, _as_git_sees_it(checker, edit, found)) if found else []

    return workspace.read(answer)


def _as_git_sees_it(checker: "RuleChecker", edit: Edit, found: list[Finding]) -> list[Finding]:
    """Agree with `arx check`, which reads no ignored file, and guards none that is not committed."""
    from arx_engine.git.objects import is_uncommitted_file
    from arx_engine.git.work_tree import is_ignored, is_tracked

    root, path = edit.file.root, edit.file.names[-1]
    may_be_ignored = any((root / folder / ".gitignore").exists() for folder in PurePosixPath(path).parents)
    if may_be_ignored and is_ignored(root, path) and not (is_tracked(root, path) or is_ignored(root, ".")):
        return []
    if any(finding.kind == FORBIDDEN and not finding.line for finding in found) and is_uncommitted_file(root, path):
        return checker.findings([edit._replace(is_new=True)])
    return found


class RuleChecker:
    """The paths of its files and of its findings go from the top."""

    def __init__(
        self, snapshot: Snapshot, rules: Sequence[Rule], old: str | None = None, new: str | None = None
    ) -> None:
        """`old` and `new` are the states on either side of the change, by default HEAD and the work tree."""
        self.rules = rules
        self.by_file = RulesByFile(snapshot.top, rules)
        self._snapshot = snapshot
        self._states = old, new
        self._all = [(rule, kind) for rule in rules for kind in rule.kinds.values()]
        self._guards = [(rule, kind) for rule, kind in self._all if kind.guards]
        self._failed: set[Kind] = set()
        self._breach = cache(breach)

    @lazy
    def project(self) -> "Project":
        from arx_engine.check.reading import Project

        return Project(self._snapshot, self.by_file, *self._states)

    @lazy
    def _by_word(self) -> dict[str, list[Candidate]]:
        return _filed((word, (rule, kind)) for rule, kind in self._all for word in kind.words())

    @lazy
    def _by_fragment(self) -> dict[str, list[Candidate]]:
        return _filed((fragment, (rule, kind)) for rule, kind in self._all for fragment in kind.fragments())

    @lazy
    def _words(self) -> TextFinder:
        return TextFinder(self._by_word)

    def _candidates(self, file: Source) -> list[Candidate]:
        """Return the rules of a file that a plain search cannot clear it of. Most files have none."""
        content = f"{folded(file.path)}\n{file.folded}"
        found = [one for word in self._words.candidates(content) for one in self._by_word[word]]
        found += (one for fragment, filed in self._by_fragment.items() if fragment in content for one in filed)
        return [(rule, kind) for rule, kind in dict.fromkeys(found) if self.by_file.applies(rule, *file.names)]

    def is_suspect(self, file: Source, *, existed: bool) -> bool:
        """Tell whether a file may have findings, without its old text."""
        if self.rules and WAIVER_MARK in file.folded:
            return True
        guards = [one for one in self._guards if existed and self.by_file.applies(one[0], *file.names)]
        candidates = guards + file.remembered(self._candidates)
        return any(kind.may_be_broken_in(file.seen_from(rule.area.prefix)) for rule, kind in candidates)

    def _seen_by_each(self, edit: Edit) -> Iterator[tuple[Rule, Kind, Edit]]:
        """Yield each rule that a change may break, with the change as that rule sees it."""
        old, new = edit.old, edit.new
        for rule, kind in new.remembered(self._candidates) if new else ():
            yield rule, kind, edit.seen_from(rule.area.prefix)
        for rule, kind in self._guards:
            if old and not edit.is_new and self.by_file.applies(rule, *old.names):
                kept = new if new and (new.path == old.path or self._is_followed(rule, new)) else None
                yield rule, kind, Edit(old, kept, partial(self.project.code_holding, rule, but=old.path))

    def _is_followed(self, rule: Rule, file: Source) -> bool:
        """Tell whether a file has moved with the whole of a rule's path. To move it otherwise is to delete it."""
        stored = Area.of(rule.entry.paths, rule.area.prefix)
        return self.by_file.applies(rule, *file.names) and not stored.matched(self.by_file.matching(*file.names))

    def findings(self, edits: Sequence[Edit], *, note_waivers: bool = True) -> list[Finding]:
        edits = [edit for edit in edits if not self.project.is_own_output(edit.file)]
        results = [(edit, *self._breaches(edit)) for edit in edits]
        self.project.look_up(edit.file.path for edit, breaches, _ in results if breaches)
        found = []
        for edit, breaches, failures in results:
            found += failures
            found += once_a_line(self._unwaived(edit, breaches))
            found += self._new_waivers(edit) if note_waivers else ()
        return found

    def _breaches(self, edit: Edit) -> tuple[dict[Candidate, Places], list[Finding]]:
        """Return where each rule is broken, and a finding for each rule that could not be applied."""
        breaches, failures = {}, []
        for rule, kind, seen in self._seen_by_each(edit):
            if kind in self._failed:
                continue
            try:
                if places := kind.broken_by(seen):
                    breaches[rule, kind] = places
            except ValueError:
                self._failed.add(kind)  # The check of the journal reports it.
            except TimeoutError:
                self._failed.add(kind)
                message = (
                    f"the rule {quoted(str(kind), 80)} took too long on this file, and was not"
                    " applied from here on; simplify the pattern, or exclude the file"
                )
                failures.append(Finding(rule.severity, UNREADABLE, rule.entry.id or None, message, edit.file.path))
        return breaches, failures

    def _unwaived(self, edit: Edit, breaches: dict[Candidate, Places]) -> Iterator[Finding]:
        """Make a finding for each breach that is not waived."""
        from arx_engine.check.waivers import names_of, waived_lines, waivers_in

        waivers = waivers_in(edit.new) if breaches else []
        for (rule, kind), places in sorted(breaches.items(), key=lambda item: item[0][1].key):
            entry = rule.entry.as_shown
            file = edit.old if kind.guards and edit.old else edit.file
            if kind.reads_only_code and not self.project.reads_as_code(rule, file):
                continue
            own = [waiver for waiver in waivers if waiver.name in names_of(entry)]
            waived = waived_lines([waiver for waiver in own if waiver.reason], places)
            if 0 in places and any(finding.id == entry.id for finding in self._new_waivers(edit)):
                waived.add(0)
            unreasoned = waived_lines(own, places)
            for line in places.keys() - waived:
                finding = self._breach(rule, kind)._replace(path=file.path, line=line or None)
                if line in unreasoned:
                    finding = finding._replace(message=f"{finding.message}. A waiver without a reason does not count")
                yield finding

    def _new_waivers(self, edit: Edit) -> Iterator[Finding]:
        """Note each waiver that the file did not have. To move or indent one makes no new one."""
        from arx_engine.check.waivers import waivers_in

        waivers = [waiver for waiver in waivers_in(edit.new) if waiver.reason]
        added = edit.added(waiver.line for waiver in waivers)
        had = Counter((waiver.name, waiver.reason) for waiver in waivers_in(edit.old if waivers else None))
        for waiver in sorted(waivers, key=lambda waiver: waiver.line in added):
            had[waiver.name, waiver.reason] -= 1
            is_new = had[waiver.name, waiver.reason] < 0
            waived = [entry for entry in self._by_name.get(waiver.name, ()) if entry.home.holds(waiver.path)]
            for entry in [one.as_shown for one in waived[-1:]] if is_new else ():
                message = f"this waives the rules of {named(entry)}, because {quoted(waiver.reason, 200)}"
                yield Finding("note", WAIVER, entry.id, message, waiver.path, waiver.line)

    @lazy
    def _by_name(self) -> dict[str, list[Entry]]:
        from arx_engine.check.waivers import names_of

        return _filed((name, rule.entry) for rule in self.rules for name in names_of(rule.entry))

    def missing(self) -> Iterator[Finding]:
        """Find the rules that the whole project breaks by what it lacks."""
        for rule, kind in self._guards:
            entry, prefix = rule.entry, rule.area.prefix
            # An included rule may be for a kind of file that this project does not have.
            is_moot = entry.home.is_included and not any(self.project.governed(rule))
            if is_moot or self.by_file.is_lifted(rule, prefix or "."):
                continue
            if kind.is_missing_from(partial(self.project.code_holding, rule)):
                finding = breach(rule, kind)
                path = prefix + rule.area.paths[0] if entry.paths or not entry.id else entry.copy.file
                yield finding._replace(message=f"no governed file has it: {finding.message}", path=path)


def _filed(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    filed: defaultdict[str, list[T]] = defaultdict(list)
    for key, item in pairs:
        filed[key].append(item)
    return filed
