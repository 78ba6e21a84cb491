"""Checking the journal itself: forks, doubts, overturned and edited entries, secrets, and records that drifted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arx_engine import limits
from arx_engine.areas import Follow, Moves, moved_places
from arx_engine.check.changes import Changes, Comparison, new_doubts, new_forks
from arx_engine.check.findings import HISTORY_EDITED, Finding, all_named, named, quoted
from arx_engine.check.texts import source_files
from arx_engine.code.source import lines_of
from arx_engine.describe import where_moved
from arx_engine.entry import EndedRule, Entry, oldest_first, once
from arx_engine.fields import PERSON
from arx_engine.git.diffs import ChangedFile, inside
from arx_engine.git.objects import Blob, contents
from arx_engine.git.work_tree import ignored_test, left_out_of_checkout
from arx_engine.graph import reachable
from arx_engine.losses import losses
from arx_engine.problem import NO_EFFECT, UNREADABLE, Problem
from arx_engine.record import Copy, merged
from arx_engine.rules import Rule, fault_problems, kinds_of, rules, sound_kinds
from arx_engine.secrets import stored_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.storage.folder import is_in_a_journal
from arx_engine.text.clean import clip
from arx_engine.text.encoding import decode
from arx_engine.text.globs import Patterns, comparable, within_folder
from arx_engine.text.likeness import moved_files
from arx_engine.text.sources import EXTENSIONS, source_file

_MOST_NAMED = 10


def entry_findings(comparison: Comparison, changes: Changes, *, whole: bool) -> Iterator[Finding]:
    """Yield what the change did wrong in the journal, or with `whole` all that is wrong there."""
    if whole or comparison.ids:
        before = None if whole else comparison.before
        yield from _forks_and_doubts(before, comparison.after)
        yield from _overturned(before, comparison.after, comparison.follow)
        yield from _new_overrides(comparison) if before else ()
        yield from _edited_history(comparison, changes)
        yield from _secrets(comparison, whole=whole)


def unread_rules(snapshot: Snapshot, files: Iterable[str]) -> Iterator[Finding]:
    """Yield what may hold a rule that the check could not apply, whether or not the change to `files` brought it."""
    absent = left_out_of_checkout(snapshot.root, map(snapshot.homes.from_root, files))
    for problem in (*snapshot.all_problems, *absent):
        if problem.may_hide_a_rule:
            id = PurePosixPath(problem.path).stem
            message = f"{problem.message}, so any rule in it was not applied; {problem.fix}"
            yield Finding("error", UNREADABLE, id, message, problem.path, problem.line or None)
        elif problem.message.endswith(NO_EFFECT):
            yield _from_problem(problem)._replace(severity="warning", kind="unknown-key")
    yield from map(_from_problem, fault_problems(snapshot))


def moved_paths(snapshot: Snapshot, moves: Moves, change: Sequence[ChangedFile] | None) -> Iterator[Finding]:
    """Yield the entries whose files a change has moved away from their paths; without a change, all that follow any."""
    gone = [file for file in change or () if not file.new]
    for entry in (entry for entry in snapshot.placed if moves and entry.in_force):
        moved = moved_places(entry, moves)
        former = Patterns(path for old in moved for path in moves[entry.home, old.removeprefix("!")].former)
        deleted = (file.path for file in inside(gone, entry.home.prefix)) if moved else ()
        if moved and (change is None or any(map(former.govern, deleted))):
            message = (
                f"{named(entry)}: {where_moved(moved)}."
                f" It follows them; store the new paths (arx confirm {clip(entry.id, 80)})"
            )
            yield _at(entry, Finding("warning", "moved-path", entry.id, message))


def _from_problem(problem: Problem) -> Finding:
    message = f"{problem.message}; {problem.fix}"
    return Finding(problem.severity, problem.kind, problem.id, message, problem.path, problem.line)


def _at(entry: Entry, finding: Finding) -> Finding:
    return finding._replace(path=entry.copy.path, line=entry.copy.line)


def _forks_and_doubts(before: Snapshot | None, after: Snapshot) -> Iterator[Finding]:
    for entry, ends in new_forks(before, after):
        message = (
            f"{named(entry)} has {len(ends)} current successors: {all_named(ends)}."
            " Supersede them with one entry, or keep them as a split"
        )
        # At the newest side, since that is the file that a pull request shows.
        yield _at(ends[-1], Finding("warning", "fork", entry.id, message))
    for entry, fallen in new_doubts(before, after):
        message = (
            f"{named(entry)} depends on what no longer holds: {all_named(fallen)}."
            f" Supersede or reverse it, or say that it still holds (arx confirm {clip(entry.id, 80)})"
        )
        yield _at(entry, Finding("warning", "in-doubt", entry.id, message))


def _secrets(comparison: Comparison, *, whole: bool) -> Iterator[Finding]:
    before, after = comparison.before, comparison.after
    for entry, secret, problem in stored_secrets(after.entries if whole else after.present(comparison.ids)):
        old_versions = before.present(version.id for version in entry.versions)
        if whole or not any(secret.value in text for old in old_versions for text in old.record.texts()):
            yield _from_problem(problem)


# Where an assistant has ended, revised or overridden a person's entry, and no person has adopted that


class _Overturn(NamedTuple):
    entry: Entry
    target: Entry
    verb: str
    weakened: tuple[str, ...]
    """The rules that no longer apply somewhere."""

    def finding(self) -> Finding:
        entry, target, verb, weakened = self
        lifted = f", and lifts or narrows its rule against {', '.join(map(quoted, weakened[:3]))}" if weakened else ""
        latest = next((end for end in reversed(entry.current) if end.in_force), (entry, *entry.current)[-1])
        message = (
            f"{named(entry)}, by an assistant, {verb} a person's {named(target)}{lifted}."
            f" A person who agrees can adopt it (arx accept {clip(latest.id, 80)})"
        )
        return _at(entry, Finding("error" if weakened else "warning", "overturned-by-assistant", entry.id, message))


def _overturned(before: Snapshot | None, after: Snapshot, follow: Follow) -> Iterator[Finding]:
    """Yield those that are new, or that weaken more than they did; without `before`, all."""
    found = _overturns(after, follow)
    earlier = _overturns(before, follow) if before and found else []
    known = {(one.entry.id, one.target.id): one.weakened for one in earlier}
    for one in found:
        key = one.entry.id, one.target.id
        if key not in known or set(one.weakened).difference(known[key]):
            yield one.finding()


def _overturns(snapshot: Snapshot, follow: Follow) -> list[_Overturn]:
    acting = [entry for entry in snapshot.entries if entry.before or _is_override(entry)]
    acting = [entry for entry in acting if not entry.home.is_included]
    if all(entry.actor == PERSON for entry in acting):
        return []
    # Whoever revises, supersedes or reverses an entry has seen it, and what it did.
    seen = set(reachable((entry for entry in acting if entry.actor == PERSON), lambda entry: entry.before))
    unseen = [entry for entry in acting if entry not in seen]
    pairs = [(new, old) for new in unseen for old in new.before]
    # A split beside a tombstone brings back what that undid, without ending it.
    pairs += [(new, one) for new, old in pairs if new.split for one in old.follow("reversed_by") if one is not new]
    pairs += [(new, old) for new in filter(_is_override, unseen) for old in new.follow("amends") if not old.has_fallen]
    return [_overturn(entry, target, follow) for entry, target in dict.fromkeys(pairs) if target.protected]


def _is_override(entry: Entry) -> bool:
    return entry.type == "override" and entry.in_force


def _overturn(entry: Entry, target: Entry, follow: Follow) -> _Overturn:
    if target.id in entry.predecessors:
        verb = "reverses" if target.id in entry.reverses else "revises" if target.id in entry.revises else "supersedes"
        lost = losses([Rule(target)], [Rule(heir) for heir in entry.current if heir.in_force], follow)
    else:
        verb = "overrides" if target.id in entry.amends else "goes against"
        lost = losses([Rule(target, _granted(entry, target))], [Rule(target, [entry])], follow)
    return _Overturn(entry, target, verb, tuple(text for loss in lost for text in loss.texts))


def _granted(override: Entry, target: Entry) -> list[Entry]:
    """Return a person's own version of an override, if that made an exception to the target's rules."""
    by_people = [version for version in override.versions if version.actor == PERSON]
    return [last for last in by_people[-1:] if last.type == "override" and target.id in last.amends]


def _new_overrides(comparison: Comparison) -> Iterator[Finding]:
    """Note each exception that the change makes, or widens, to a rule of another journal."""
    before, after = comparison.before, comparison.after

    def lifts_more(override: Entry, target: Entry) -> bool:
        had = [one for old in before.present(one.id for one in target.versions) for one in old.follow("lifted_by")]
        return any(losses([Rule(target, had)], [Rule(target, [*had, override])], comparison.follow))

    for override in oldest_first(filter(_is_override, after.present(comparison.ids))):
        foreign = (one for one in override.follow("amends") if one.home != override.home and one.in_force)
        for target in once(one for one in foreign if not override.home.is_included and lifts_more(override, one)):
            paths = (within_folder(override.home.prefix, path) for path in override.paths if path[:1] != "!")
            where = clip(", ".join(paths) or override.home.prefix, 200) or "the whole project"
            origin = target.home.short_name
            message = f"{named(override)} lifts the rules of {named(target.as_shown)}, from {origin}, in {where}"
            yield _at(override, Finding("note", "override", override.id, message))


# Entries that were edited or deleted, where a new entry should have been written


def _edited_history(comparison: Comparison, changes: Changes) -> Iterator[Finding]:
    lifted = _lifted_by_hand(comparison, changes)
    for entry in changes.deleted:
        yield _edit_finding(entry, "was deleted, or can no longer be read", lifted.get(entry.id))
    lost_links = {edit.entry.id: edit.lost_links for edit in changes.edited}
    for id, (was, now) in comparison.edited.items():
        kept, paths = {kind.key for kind in kinds_of(now).values()}, Patterns(now.paths)
        lost = [f"the link {kind} {clip(target, 80)}" for kind, target in lost_links.get(id, ())]
        lost += [f"the rule {quoted(text)}" for text, kind in sound_kinds(was).items() if kind.key not in kept]
        lost += [f"the path {quoted(path)}" for path in was.paths if path[:1] != "!" and not paths.cover(path)]
        if lost or id in lifted:
            what = f"was edited and lost {', '.join(lost[:_MOST_NAMED])}" if lost else "was edited"
            yield _edit_finding(comparison.after.by_id[id], what, lifted.get(id))


def _edit_finding(entry: Entry, what: str, lifted: EndedRule | None) -> Finding:
    if lifted:
        message = (
            f"{named(entry)} {what}, which lifts the rule against {', '.join(map(quoted, lifted.texts[:3]))}."
            f" Restore the entry; to end the rule, reverse it (arx reverse {clip(lifted.entry.id, 80)} --reason TEXT),"
            " or revise or override it"
        )
    else:
        message = f"{named(entry)} {what}. Restore it; entries are changed with `arx revise`, `supersede` or `reverse`"
    return _at(entry, Finding("error" if lifted else "warning", HISTORY_EDITED, entry.id, message))


def _lifted_by_hand(comparison: Comparison, changes: Changes) -> dict[str, EndedRule]:
    """Find the rules that an edit or a deletion lifted, by the id of the entry that is to blame."""
    suspects = {edit.entry.id: edit.fields for edit in changes.edited}
    suspects |= {entry.id: ("id",) for entry in changes.deleted}
    # `changes` takes this for the original tool's way to reverse an entry, but it may name any entry.
    suspects |= {
        id: ("reversed_by",) for id, (was, now) in comparison.edited.items() if now.reversed_by != was.reversed_by
    }
    before, after = comparison.before.by_id, comparison.after.by_id
    suspects |= {id: ("journal",) for id in comparison.edited if before[id].home != after[id].home}
    if not suspects:
        return {}
    blamed: dict[str, EndedRule] = {}
    without_edits = _without_edits(comparison)
    for loss in losses(rules(without_edits), rules(comparison.after), comparison.follow):
        related = _bearing_on(without_edits, loss.entry.id) | _bearing_on(comparison.after, loss.entry.id)
        near = suspects.keys() & related
        # A new wording lifts a rule only by hiding that one entry repeats another.
        likely = [id for id in near if not {"title", "body"}.issuperset(suspects[id])]
        blamed |= dict.fromkeys(likely or near, loss)
    return blamed


def _without_edits(comparison: Comparison) -> Snapshot:
    """Return the old journal with what the change has added, and with the included journals as they now are."""
    before, after = comparison.before, comparison.after
    copies = [copy for copy in before.copies if not copy.home.is_included]
    copies += (copy for copy in after.copies if copy.home.is_included)
    # The original tool reverses an entry by editing it.
    undoes = {new: old for old, (_, now) in comparison.edited.items() for new in now.reversed_by}
    for entry in (entry for entry in comparison.added if not entry.home.is_included):
        record = merged([copy.as_written for copy in entry.copies])
        record = record.adding(reverses=[undoes[entry.id]]) if entry.id in undoes else record
        copies.append(Copy.of(record, entry.home, f"{record.id}.md"))
    return Snapshot(before.homes, copies, like=after)


def _bearing_on(snapshot: Snapshot, id: str) -> set[str]:
    """Return the ids in the lineage of an entry, and in the lineages of its amendments."""
    amending: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in snapshot.linking:
        for amended in entry.record.amends:
            amending[amended].append(entry)
    found = reachable(snapshot.present([id]), lambda entry: entry.after + entry.before + amending[entry.id])
    return {entry.id for entry in found}


# Imported records whose files and entries disagree


def drift_findings(comparison: Comparison, files: Sequence[ChangedFile], *, whole: bool) -> Iterator[Finding]:
    """Yield the drift that a change to these files brought. With `whole`, they are all the project's files."""
    for home in (home for home in comparison.after.records if home.is_writable):
        before, after = comparison.before.seen_from(home), comparison.after.seen_from(home)
        found = _drift(before, after, inside(files, home.prefix), has_changed=bool(comparison.ids), whole=whole)
        where = f" (in {home.name})" if home.prefix else ""
        yield from (one._replace(path=home.path + (one.path or ""), message=one.message + where) for one in found)


def _drift(
    before: Snapshot, after: Snapshot, files: Sequence[ChangedFile], *, has_changed: bool, whole: bool
) -> Iterator[Finding]:
    """Yield that of one journal, given whether any entry has changed. Paths go from its folder."""
    sources = source_files(after)
    changed = {sources[path]: file for file in files if (path := comparable(file.path)) in sources}
    if changed or has_changed:
        yield from map(_from_problem, _new_drift(before, after, changed))
    deleted = {name for name, file in changed.items() if not file.new}
    if missing := set(sources.values()).difference(changed) if whole else deleted:
        yield from _moved_records(after, missing, files)


def _new_drift(before: Snapshot, after: Snapshot, changed: Mapping[str, ChangedFile]) -> Iterator[Problem]:
    """Look at the source files that `changed`, and at those whose entry the change ended or added."""
    from arx_engine.adr.history import drifted  # Most changes touch no imported record.

    root = after.root
    yield from drifted(after, root, _new_contents(root, changed))
    if touched := {source_file(source) for source, _ in _standing(after) - _standing(before)} - changed.keys():
        data = _on_disk(root, ((name, name) for name in filterfalse(ignored_test(root), touched)))
        known = set(drifted(before, root, data))
        yield from (problem for problem in drifted(after, root, data) if problem not in known)


def _moved_records(snapshot: Snapshot, missing: Collection[str], files: Sequence[ChangedFile]) -> Iterator[Finding]:
    """Yield the active records whose `missing` files were moved, and so would never be seen to change again."""
    sources = {entry: source_file(entry.source or "") for entry in snapshot.imported}
    records = {file: entry for entry, file in sources.items() if file in missing and entry.active}
    if not records:
        return
    known = set(sources.values())
    documents = [file for file in files if not file.old and file.path.lower().endswith(EXTENSIONS)]
    created = {file.path: file for file in documents if not (is_in_a_journal(file.path) or file.path in known)}
    old_lines = {name: lines_of(record.body) for name, record in records.items()}
    new_lines = {path: lines_of(decode(data)) for path, data in _new_contents(snapshot.root, created).items()}
    for path, name in moved_files(old_lines, new_lines).items():
        message = f"the record was moved from {name}; run `arx import` on its new folder"
        yield Finding("warning", "source-drift", records[name].id, message, path)


def _standing(snapshot: Snapshot) -> set[tuple[str, bool]]:
    """Return each source, with whether an entry of it is active."""
    active = {entry.source for entry in snapshot.imported if entry.active}
    return {(entry.source or "", entry.source in active) for entry in snapshot.imported}


def _new_contents(root: Path, files: Mapping[str, ChangedFile]) -> dict[str, bytes]:
    """Return, by name, what each file holds after the change, whether that is staged or in the work tree."""
    blobs = contents(file.new for file in files.values() if isinstance(file.new, Blob))
    staged = {name: blobs[file.new] for name, file in files.items() if isinstance(file.new, Blob)}
    return staged | _on_disk(root, ((name, file.path) for name, file in files.items() if isinstance(file.new, str)))


def _on_disk(root: Path, paths: Iterable[tuple[str, str]]) -> dict[str, bytes]:
    """Read each file that can be read, by name. A cloned journal may give any source, so it must lie in the project."""
    data = {}
    for name, path in paths:
        with suppress(OSError, ValueError):
            if (root / path).resolve().is_relative_to(root.resolve()):
                data[name] = disk.read_file(root / path, limits.ENTRY_BYTES)[0]
    return data
