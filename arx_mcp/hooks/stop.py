"""The hook at which an assistant is about to stop.

It tells of rules that were broken since the conversation began, and asks once for what was decided and not recorded.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import arx_engine
from arx_engine import GitError, Journal, TooOldError, counted, in_background, one_line
from arx_mcp.hooks import memory
from arx_mcp.hooks.event import Event, cache_file
from arx_mcp.hooks.indexer import open_indexed

if TYPE_CHECKING:
    from arx_engine import Baseline, Status, Suggestion

_Work = tuple["Baseline", "Status"]
"""The work tree when the conversation began, and now."""

_FINDINGS_NAMED = 8
_SUGGESTIONS_NAMED = 3
_BROKEN = (
    "Before you finish: changes made since this conversation began break rules of the arx decision journal, or waive"
    " them. Fix what you wrote, and remove a waiver that you added. The user may have written some of it: leave that"
    " as it is, and tell them."
)
_UNRECORDED = "Before you finish: something seems to have been decided, and the arx decision journal has no new entry."
_HOW_TO_RECORD = (
    "If a later reader would need it, search the journal and record it (arx_add, or `arx add --actor system`), with any"
    " `evidence` named above and only the reasons that were really given. If not, just finish: this is asked only once."
)


def keep_baseline(event: Event, project: Path) -> None:
    """Note how the work tree stands, unless this conversation has done so. Outside git, a stop is not checked."""
    file = _baseline_file(event, project)
    if file and event.hooks.stop_event and not file.exists():
        memory.note_start(event)
        with suppress(GitError, TooOldError, OSError):
            baseline = Journal.open(project).baseline()
            file.parent.mkdir(parents=True, exist_ok=True)
            # Two hooks may start at once, so it appears whole or not at all.
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(baseline), encoding="ascii")
            draft.replace(file)


def reason_to_go_on(event: Event, project: Path, top: Path) -> str:
    """Return what the assistant should deal with before it stops, if it has not been told of it.

    Rules are checked from the `top`, since an assistant moves between the subprojects.
    """
    if not event.session or event.follows_a_stop:
        return ""
    memory.note_prompt(event)  # Some clients send it only now.
    top, baseline = _kept_baseline(event, top)
    # Git looks at the work tree while the journal opens.
    status = in_background(Journal.open(top).status) if baseline else None
    journal = open_indexed(top)
    work = (baseline, status()) if baseline and status else None
    parts = (work and _broken_rules(event, journal, work), _request_to_record(event, journal, project, work))
    return "\n\n".join(filter(None, parts))


def _kept_baseline(event: Event, top: Path) -> tuple[Path, "Baseline | None"]:
    """Find the folder and the baseline of the conversation, which may have begun above the outermost journal."""
    for folder in (top, *top.parents):
        if file := _baseline_file(event, folder):
            with suppress(OSError, ValueError, TypeError):
                return folder, arx_engine.Baseline(*json.loads(file.read_bytes()))
        if os.path.lexists(folder / ".git"):
            break
    keep_baseline(event, top)
    return top, None


def _broken_rules(event: Event, journal: Journal, work: _Work) -> str:
    # Unlike reminders, these are not told again after compaction.
    told = event.lasting_memory.told(journal.root)
    new = [one for one in journal.check_since(*work) if one.key not in told]
    if not new or not event.lasting_memory.claim(journal.root, (one.key for one in new)):
        return ""
    # Name only the first line of a file that breaks each rule.
    firsts = {(finding.path, finding.message): str(finding) for _, finding in reversed(new)}
    shown = sorted(firsts.values())[:_FINDINGS_NAMED]
    rest = [f"And {counted(len(new) - len(shown), 'other')}; `arx check` lists those that are not committed."]
    return "\n".join([_BROKEN, *shown, *(rest if len(new) > len(shown) else ())])


def _request_to_record(event: Event, journal: Journal, project: Path, work: _Work | None) -> str:
    began = memory.began(event)
    if (
        began is None
        or event.lasting_memory.claimed("asked")
        or journal.has_written(datetime.fromtimestamp(began, UTC))
    ):
        return ""
    suggestions = _suggestions(journal, project, work)[:_SUGGESTIONS_NAMED] if work else []
    signs = [
        f"- The change holds “{one_line(one.title)}” ({one.short_place}; evidence: {one.key})." for one in suggestions
    ]
    signs += (f"- The user stated a ruling, in words like “{phrase}”." for phrase in memory.rulings(event)[:1])
    if (
        not signs
        or not event.lasting_memory.claim("asked", ["to record"])
        or _is_read_only(event, {project, journal.root})
    ):
        return ""
    return "\n".join([_UNRECORDED, *signs, _HOW_TO_RECORD])


def _suggestions(top: Journal, project: Path, work: _Work) -> "Sequence[Suggestion]":
    """Ask the journal that the assistant would write to, since a suggestion's key is that journal's."""
    folder = "".join(f"{step}/" for step in project.relative_to(top.root).parts)
    baseline, status = work
    return (open_indexed(project) if folder else top).suggest_since(baseline.inside(folder), status.inside(folder))


def _is_read_only(event: Event, projects: set[Path]) -> bool:
    from arx_mcp.setup.edits import is_read_only  # Slow to load, and needed once in a conversation at most.

    return event.is_read_only or any(is_read_only(project, client) for project in projects for client in event.clients)


def _baseline_file(event: Event, project: Path) -> Path | None:
    return cache_file(f"baseline {event.session} {project}") if event.session else None
