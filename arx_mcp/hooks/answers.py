"""What the journal has to say when a conversation starts, and when a file is read or changed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from arx_engine import Journal, counted, decode, find_root, skimmed, superprojects
from arx_mcp.clients import Duty, Json
from arx_mcp.hooks.conversation import Conversation, delete_old_files, digest
from arx_mcp.hooks.event import Event
from arx_mcp.hooks.indexing import StillIndexingError, open_indexed
from arx_mcp.hooks.tool_calls import FileUse, files_used
from arx_mcp.sizing import resume_within

_FINDINGS_NAMED = 5
_PROBLEM_CHARS = 300
_REFUSED = "The arx decision journal forbids this change, so it was not made."
_INDEXING = "This project's arx decision journal is being indexed. Ask for its resume text before you decide anything."

_Uses = dict[Journal, list[FileUse]]


def answer(event: Event) -> Json | None:
    """Return the answer to the event, or None if there is nothing to say."""
    if event.duty is Duty.RESUME:
        return event.context(_resume(event))
    uses = _uses(event)
    if Duty.REFUSE in event.duty and (reason := _refusal(uses)):
        return event.refusal(reason)
    if (text := _unread(uses)) and (warning := event.warning(text)):
        return warning
    return event.context(_reminder(uses, event.conversation)) if Duty.REMIND in event.duty else None


def _resume(event: Event) -> str:
    conversation = event.conversation
    # A client that runs the hooks of two set-ups gives both the same time stamp.
    stamp = str(event.values.get("timestamp") or "")
    if stamp in conversation.told("starts"):
        return ""
    if event.values.get("source") in event.hooks.forgets_at:
        conversation.forget()
    if stamp:
        conversation.claim("starts", [stamp])
    delete_old_files()
    project = _project_around(event.folder)
    if not project:
        return ""
    try:
        text = resume_within(event.hooks.context_bytes, open_indexed(project), timestamp=False)
    except StillIndexingError:
        return _INDEXING
    if event.hooks.piles_up and not conversation.claim(project, [digest(text)]):
        return ""
    return text


def _refusal(uses: _Uses) -> str:
    lines = list(_forbidden(uses))
    if len(lines) > _FINDINGS_NAMED:
        lines[_FINDINGS_NAMED:] = [f"And {counted(len(lines) - _FINDINGS_NAMED, 'other')}."]
    return "\n".join([_REFUSED, *lines]) if lines else ""


def _forbidden(uses: _Uses) -> Iterator[str]:
    for journal, files in uses.items():
        for file in (file for file in files if file.replacements):
            before, after = file.texts(skimmed)
            findings = journal.check_edit(str(file.path), before, after)
            # Only a refusal that rests on bytes which could not be skimmed is worth loading the decoder.
            if findings and "\ufffd" in before:
                findings = journal.check_edit(str(file.path), *file.texts(decode))
            # The first line that breaks a rule stands for the others.
            yield from {finding.message: str(finding) for finding in reversed(findings)}.values()


def _unread(uses: _Uses) -> str:
    """Name a part of the journal that may hold a rule for this change, but cannot be read."""
    changed = (journal for journal, files in uses.items() if any(file.replacements for file in files))
    problem = next((one for journal in changed for one in journal.problems() if one.may_hide_a_rule), None)
    return f"arx may have missed a rule; run `arx doctor`. {str(problem)[:_PROBLEM_CHARS]}" if problem else ""


def _reminder(uses: _Uses, conversation: Conversation) -> str:
    """From one journal at a time, to stay within its size. What is left out is said when its file is next used."""
    for journal, files in uses.items():
        paths = [str(file.path) for file in files]
        while True:
            reminder = journal.reminder(paths, conversation.told(journal.root))
            if not reminder.text:
                break
            if conversation.claim(journal.root, reminder.ids):
                return reminder.text
    return ""


def _uses(event: Event) -> _Uses:
    by_project: dict[Path, list[FileUse]] = {}
    for file in files_used(event):
        # The file's own project comes first, for a worktree; then the one that the assistant works in.
        for start in (file.path, event.folder):
            if projects := _projects_holding(file.path, start):
                for project, path in projects.items():
                    by_project.setdefault(project, []).append(file._replace(path=path))
                break
    return {open_indexed(project): files for project, files in by_project.items()}


def _projects_holding(file: Path, start: Path) -> dict[Path, Path]:
    """Return the project around `start` and those of which it is a submodule, each with its name for the file."""
    project = _project_around(start)
    # The project is resolved, but a link within it must stay.
    above = {Path(os.path.realpath(folder)): folder for folder in file.parents} if project else {}
    real = Path(os.path.realpath(file))
    found = {}
    for root in (project, *superprojects(project)) if project else ():
        if root in above:
            found[root] = root / file.relative_to(above[root])
        elif real.is_relative_to(root):
            found[root] = real
    return found


def _project_around(path: Path) -> Path | None:
    """None if it has no journal. The path need not exist yet."""
    folder = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
    project = find_root(folder).resolve()
    return project if Journal.open(project).exists else None
