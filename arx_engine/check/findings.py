"""A finding, and how its message names an entry. Journal text stands on one line, between quotation marks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from arx_engine.entry import Entry
from arx_engine.graph import reachable
from arx_engine.kinds import Kind
from arx_engine.rules import Rule
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip, one_line, present
from arx_engine.text.gist import gist
from arx_engine.text.ids import hex_part

FORBIDDEN = "forbidden"
HISTORY_EDITED = "history-edited"
WAIVER = "waiver"
WAIVER_MARK = "arx-allow"

T = TypeVar("T")


class Finding(NamedTuple):
    severity: str
    """One of `SEVERITIES`."""
    kind: str
    id: str | None
    """None for a rule that is only tried, and for a record in an imported file that has no entry yet."""
    message: str
    path: str | None = None
    """From the project's root, with `/`."""
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or self.id or ""

    def __str__(self) -> str:
        return one_line(f"{self.place}: {self.severity}: {self.message} [{self.kind}]")

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict())


def from_root(snapshot: Snapshot, findings: Iterable[Finding]) -> list[Finding]:
    """Respell the paths of findings that go from the top."""
    return [one._replace(path=one.path and snapshot.homes.from_root(one.path)) for one in findings]


def once_a_line(findings: Iterable[Finding]) -> list[Finding]:
    """Keep the first of a file's findings for each entry on each line, in the order of the lines."""
    found: dict[tuple[int, str], Finding] = {}
    for finding in findings:
        found.setdefault((finding.line or 0, finding.id or ""), finding)
    return [found[key] for key in sorted(found)]


def breach(rule: Rule, kind: Kind) -> Finding:
    """Make the finding for a broken rule, without its place."""
    entry, deed = rule.entry.as_shown, kind.deed.format(quoted(kind.value, 80))
    if not entry.id:
        return Finding(rule.severity, FORBIDDEN, None, f"{deed} would be forbidden")
    reasons = gist(without_secrets(entry.body), 240)
    because = f", because {quoted(reasons, 240)}" if reasons else ""
    stop = "" if reasons.endswith((".", "!", "?", "。")) else "."
    id = clip(entry.id, 80)
    change = f"propose a change (arx propose MESSAGE --challenges {id})"
    if entry.type == "assumption":
        resting = [named(one) for one in reachable(entry.follow("supports"), lambda one: one.follow("supports"))]
        stop += f" That is an assumption, on which these rest: {', '.join(resting)}." if resting else ""
        change = f"say that it no longer holds (arx reverse {id} --reason TEXT)"
    if entry.home.is_included:
        change = f"take it up in the included journal {entry.home.included}"
    waiver = f"a comment “{WAIVER_MARK} {hex_part(entry.written_id) or id}: REASON”, or " if kind.can_be_waived else ""
    message = (
        f"{deed} is forbidden by {named(entry)}{because}{stop} {kind.remedy}; or {change};"
        f" or have a person allow it here ({waiver}arx add override MESSAGE --amends {id} --path PATH)"
    )
    return Finding(rule.severity, FORBIDDEN, entry.id, message)


def quoted(text: str, width: int = 120) -> str:
    # With a closing mark of its own, the text could go on as if arx had said it.
    return "“" + clip(without_secrets(text), width).replace("“", '"').replace("”", '"') + "”"


def named(entry: Entry) -> str:
    return f"{clip(entry.id, 80)} {quoted(entry.title)}"


def all_named(entries: Sequence[Entry]) -> str:
    return first_few(entries, named, most=3)


def first_few(items: Sequence[T], shown: Callable[[T], str], most: int = 5) -> str:
    """List the first few items, and count the rest."""
    listed = ", ".join(map(shown, items[:most]))
    return f"{listed} and {len(items) - most:,} more" if len(items) > most else listed
