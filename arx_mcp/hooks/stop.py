"""The hook at which an assistant is about to stop: it tells of rules that were broken since the conversation began."""

import json
import os
from contextlib import suppress
from pathlib import Path

import arx_engine
from arx_engine import GitError, Journal, TooOldError, counted
from arx_mcp.hooks.event import Event, cache_file
from arx_mcp.hooks.indexer import open_indexed

_FINDINGS_NAMED = 8
_OPENING = (
    "Before you finish: changes made since this conversation began break rules of the arx decision journal, or waive"
    " them. Fix what you wrote, and remove a waiver that you added. The user may have written some of it: leave that"
    " as it is, and tell them."
)


def keep_baseline(event: Event, project: Path) -> None:
    """Note how the work tree stands, unless this conversation has done so. Outside git, a stop is not checked."""
    file = _baseline_file(event, project)
    if file and event.hooks.stop_event and not file.exists():
        with suppress(GitError, TooOldError, OSError):
            baseline = Journal.open(project).baseline()
            file.parent.mkdir(parents=True, exist_ok=True)
            # Two hooks may start at once, so it appears whole or not at all.
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(baseline), encoding="ascii")
            draft.replace(file)


def reason_to_go_on(event: Event, project: Path) -> str:
    """Return what the assistant should deal with before it stops, if it has not been told of it."""
    file = _baseline_file(event, project)
    if file is None or event.follows_a_stop:
        return ""
    try:
        baseline = arx_engine.Baseline(*json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        keep_baseline(event, project)
        return ""
    # Unlike reminders, these are not told again after compaction.
    memory = event.lasting_memory
    told = memory.told(project)
    new = [one for one in open_indexed(project).check_since(baseline) if one.key not in told]
    if not new or not memory.claim(project, (one.key for one in new)):
        return ""
    # Name only the first line of a file that breaks each rule.
    firsts = {(finding.path, finding.message): str(finding) for _, finding in reversed(new)}
    shown = sorted(firsts.values())[:_FINDINGS_NAMED]
    rest = [f"And {counted(len(new) - len(shown), 'other')}; `arx check` lists those that are not committed."]
    return "\n".join([_OPENING, *shown, *(rest if len(new) > len(shown) else ())])


def _baseline_file(event: Event, project: Path) -> Path | None:
    return cache_file(f"baseline {event.session} {project}") if event.session else None
