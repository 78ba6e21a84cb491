"""Trying rules on the project as it is: `arx check --try`, and what a writer is told after saving."""

from collections.abc import Iterator, Sequence

from arx_engine.areas import Follow, stored_places
from arx_engine.check.breaches import RuleChecker
from arx_engine.check.files import FileChecker
from arx_engine.check.findings import FORBIDDEN, Finding, first_few, from_root
from arx_engine.entry import Entry
from arx_engine.git.diffs import all_as_new, below
from arx_engine.git.unmatched import unmatched
from arx_engine.record import Copy, Record
from arx_engine.rules import Rule, refuse_faults, sound_kinds
from arx_engine.snapshot import Snapshot
from arx_engine.storage.root import stored_path
from arx_engine.text.clean import counted, one_line


def tried_rule(snapshot: Snapshot, text: str, paths: Sequence[str], revising: str | None) -> Rule:
    """Make a rule that belongs to no entry. It has the waivers and the overrides of one that it is `revising`."""
    record = Record(rules=[text], paths=[stored_path(snapshot.root, path) for path in paths])
    refuse_faults(record)
    rule = _rule_of(snapshot, record)
    if revising is None:
        return rule
    old = snapshot.find(revising)
    return Rule(rule.entry.having(versions=old.versions), old.follow("lifted_by"))


def _rule_of(snapshot: Snapshot, record: Record) -> Rule:
    return Rule(Entry(Copy.of(record, snapshot.home)))


def notes_on_trial(snapshot: Snapshot, rule: Rule, *, whole: bool) -> Iterator[str]:
    yield from (
        f"The path {one_line(path)} matches nothing."
        for path in sorted(unmatched(snapshot.root, stored_places(rule.entry)))
    )
    for kind in rule.kinds.values():
        if not kind.can_be_waived:
            yield f"No file breaks {kind.name}: the hooks apply it to an assistant's shell commands."
        elif whole and not kind.is_seen_in_files:
            yield f"Only a change breaks {kind.name}; to try it on one, add --base REF."


def _findings_today(snapshot: Snapshot, *tried: Rule) -> list[Finding]:
    rules = RuleChecker(snapshot, tried)
    checker = FileChecker(snapshot, rules, whole=True, citations=False)
    files = below(all_as_new(snapshot.root), snapshot.home.prefix)
    checker.check([file for file in files if rules.by_file.applying(file.path)])
    return from_root(snapshot, [*checker.findings, *rules.missing()])


def passing_today(snapshot: Snapshot, tried: Sequence[tuple[str, Sequence[str]]]) -> list[bool]:
    """Tell of each rule, given with its paths, whether it can be applied and nothing breaks it."""
    records = [Record(id=str(at), rules=[text], paths=list(paths)) for at, (text, paths) in enumerate(tried)]
    sound = [_rule_of(snapshot, record) for record in records if sound_kinds(record)]
    seen = [rule for rule in sound if all(kind.is_seen_in_files for kind in rule.kinds.values())]
    broken = {finding.id for finding in (_findings_today(snapshot, *seen) if seen else ())}
    passing = {rule.entry.id for rule in sound} - broken
    return [record.id in passing for record in records]


def notes_on_saving(snapshot: Snapshot, entry: Entry, follow: Follow) -> Iterator[str]:
    """Say how many places break an entry's rules today, if they or their paths are new."""
    old = next(iter(entry.follow("revises")), None)
    if old and (set(old.rule_texts), set(old.paths)) == (set(entry.rule_texts), set(entry.paths)):
        return
    overrides = entry.follow("lifted_by")
    rule = Rule(entry, overrides, follow([entry, *overrides]))
    if not any(kind.is_seen_in_files for kind in rule.kinds.values()):
        return
    findings = _findings_today(snapshot, rule)
    yield from (finding.message for finding in findings if finding.kind != FORBIDDEN)
    places = [finding.place for finding in findings if finding.kind == FORBIDDEN]
    its_rules = "this rule" if len(rule.kinds) == 1 else "these rules"
    if places:
        verb = "breaks" if len(places) == 1 else "break"
        yield (
            f"{counted(len(places), 'place')} {verb} {its_rules} today: {first_few(places, one_line, most=3)}."
            " `arx check` reports only what a change adds, and `arx check --all` all of them"
        )
    elif not findings:
        yield f"0 places break {its_rules} today"
