"""What is wrong in the journal itself: forks, doubts, overturned and edited entries, and records that drifted."""

from __future__ import annotations

from collections.abc import Iterator

from arx_engine.check.change_report import Changes
from arx_engine.check.changes import new_doubts, new_forks
from arx_engine.check.comparison import Comparison
from arx_engine.check.lifting import lifted_by_hand
from arx_engine.check.overturning import Overturn, overturns
from arx_engine.check.report import Finding
from arx_engine.check.wording import all_named, named, quoted
from arx_engine.entry import Entry
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip, folded
from arx_engine.text.globs import Patterns
from arx_engine.write.secrets import stored_secrets

_MOST_NAMED = 10


def open_questions(before: Snapshot | None, after: Snapshot) -> Iterator[Finding]:
    """Those that `before` did not have; without it, all."""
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
    found = overturns(after)
    known = {(one.entry.id, one.target.id): one.weakened for one in overturns(before)} if before and found else {}
    for one in found:
        key = one.entry.id, one.target.id
        if key not in known or set(one.weakened).difference(known[key]):
            yield _at(one.entry, _overturned(one))


def _overturned(overturn: Overturn) -> Finding:
    entry, target, verb, weakened = overturn
    lifted = f", and lifts or narrows its rule against {', '.join(map(quoted, weakened[:3]))}" if weakened else ""
    latest = next((end for end in reversed(entry.current) if end.in_force), (entry, *entry.current)[-1])
    message = (
        f"{named(entry)}, by an assistant, {verb} a person's {named(target)}{lifted}."
        f" A person who agrees can adopt it (arx revise {clip(latest.id, 80)})"
    )
    return Finding("error" if weakened else "warning", "overturned-by-assistant", entry.id, message)


def typed_secrets(comparison: Comparison, *, whole: bool) -> Iterator[Finding]:
    """Yield those that the change brought, or with `whole` all."""
    before, after = comparison.before, comparison.after
    for entry, secret, problem in stored_secrets(after.entries if whole else after.present(comparison.ids)):
        had = (text for old in before.present(one.id for one in entry.versions) for text in old.record.texts())
        if whole or not any(secret.value in text for text in had):
            message = f"{problem.message}; {problem.fix}"
            yield Finding("error", problem.kind, problem.id, message, problem.path, problem.line)


def edited_history(comparison: Comparison, changes: Changes) -> Iterator[Finding]:
    lifted = lifted_by_hand(comparison, changes)

    def finding(entry: Entry, what: str) -> Finding:
        if entry.id not in lifted:
            advice = "Restore it; entries are changed with `arx revise`, `supersede` or `reverse`"
            return Finding("warning", "history-edited", entry.id, f"{named(entry)} {what}. {advice}")
        holder, texts = lifted[entry.id]
        message = (
            f"{named(entry)} {what}, which lifts the rule against {', '.join(map(quoted, texts[:3]))}."
            f" Restore the entry; to end the rule, reverse it (arx reverse {clip(holder, 80)} --reason TEXT),"
            " or revise or override it"
        )
        return Finding("error", "history-edited", entry.id, message)

    for entry in changes.deleted:
        yield _at(entry, finding(entry, "was deleted, or can no longer be read"))
    for entry, _, lost_links in changes.edited:
        was, now = comparison.records_before[entry.id], comparison.records_after[entry.id]
        texts, paths = set(map(folded, now.forbids)), Patterns(now.paths)
        lost = [f"the link {kind} {clip(id, 80)}" for kind, id in lost_links]
        lost += [f"the rule {quoted(text)}" for text in was.forbids if folded(text) not in texts]
        lost += [f"the path {quoted(path)}" for path in was.paths if not paths.cover(path)]
        if lost or entry.id in lifted:
            what = f"was edited and lost {', '.join(lost[:_MOST_NAMED])}" if lost else "was edited"
            yield _at(entry, finding(entry, what))
    told = {entry.id for entry in changes.deleted}.union(edit.entry.id for edit in changes.edited)
    for entry in comparison.after.present(sorted(lifted.keys() - told)):
        yield _at(entry, finding(entry, "was edited"))


def _at(entry: Entry, finding: Finding) -> Finding:
    return finding._replace(path=entry.copy.path, line=entry.copy.line)
