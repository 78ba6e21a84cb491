"""What the journal has to say when a conversation starts, and when a file is read or changed."""

import os
from collections.abc import Iterator
from pathlib import Path

from arx_engine import Journal, counted, decode, find_root, skimmed, superprojects
from arx_mcp.clients import Duty, Json
from arx_mcp.hooks.event import Conversation, Event, delete_old_cache_files, digest
from arx_mcp.hooks.indexer import StillIndexingError, open_indexed
from arx_mcp.hooks.tool_calls import FileUse, files_used
from arx_mcp.sizing import resume_within

_FINDINGS_NAMED = 5
_PROBLEM_CHARS = 300
_REFUSED = "The arx decision journal forbids this change, so it was not made."
_INDEXING = "This project's arx decision journal is being indexed. Ask for its resume text before you decide anything."

_UsesByJournal = dict[Journal, list[FileUse]]


def answer(event: Event) -> Json | None:
    """Return the answer to the event, or None if there is nothing to say."""
    if event.duty is Duty.RESUME:
        return event.context(_resume_text(event))
    uses = _uses_by_journal(event)
    if Duty.REFUSE in event.duty and (reason := _refusal(uses)):
        return event.refusal(reason)
    problem = _unreadable_rule(uses)
    if problem and (warning := event.warning(problem)):
        return warning
    if Duty.REMIND in event.duty:
        return event.context(_reminder(uses, event.conversation))
    return None


def _resume_text(event: Event) -> str:
    conversation = event.conversation
    # A client that runs the hooks of two set-ups gives both the same time stamp.
    stamp = str(event.values.get("timestamp") or "")
    if stamp in conversation.told("starts"):
        return ""
    if event.values.get("source") in event.hooks.forgets_at:
        conversation.forget()
    if stamp:
        conversation.claim("starts", [stamp])
    delete_old_cache_files()
    project = _project_around(event.folder)
    if not project:
        return ""
    try:
        text = resume_within(event.hooks.context_bytes, open_indexed(project), timestamp=False)
    except StillIndexingError:
        return _INDEXING
    if event.hooks.keeps_resume_text and not conversation.claim(project, [digest(text)]):
        return ""
    return text


def _refusal(uses: _UsesByJournal) -> str:
    lines = list(_broken_rules(uses))
    if len(lines) > _FINDINGS_NAMED:
        lines[_FINDINGS_NAMED:] = [f"And {counted(len(lines) - _FINDINGS_NAMED, 'other')}."]
    return "\n".join([_REFUSED, *lines]) if lines else ""


def _broken_rules(uses: _UsesByJournal) -> Iterator[str]:
    for journal, files in uses.items():
        for file in files:
            if not file.replacements:
                continue
            before, after = file.texts(skimmed)
            findings = journal.check_edit(str(file.path), before, after)
            # Guessing an encoding is slow, so do it only before refusing a change to a file that is not UTF-8.
            if findings and "\ufffd" in before:
                findings = journal.check_edit(str(file.path), *file.texts(decode))
            # Name only the first line that breaks each rule.
            yield from {finding.message: str(finding) for finding in reversed(findings)}.values()


def _unreadable_rule(uses: _UsesByJournal) -> str:
    """Return a warning if a part of the journal that may hold a rule for this change cannot be read."""
    for journal, files in uses.items():
        if not any(file.replacements for file in files):
            continue
        for problem in journal.problems():
            if problem.may_hide_a_rule:
                return f"arx may have missed a rule; run `arx doctor`. {str(problem)[:_PROBLEM_CHARS]}"
    return ""


def _reminder(uses: _UsesByJournal, conversation: Conversation) -> str:
    """Return one journal's reminder, to keep it short. What is left out is told when its file is next used."""
    for journal, files in uses.items():
        paths = [str(file.path) for file in files]
        # If another hook claims one of the entries first, ask again without it.
        while True:
            reminder = journal.reminder(paths, conversation.told(journal.root))
            if not reminder.text:
                break
            if conversation.claim(journal.root, reminder.ids):
                return reminder.text
    return ""


def _uses_by_journal(event: Event) -> _UsesByJournal:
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
    """Return the project around `start` and those of which it is a submodule, each with its path to the file."""
    project = _project_around(start)
    if not project:
        return {}
    # Resolve links on the way to the project, but keep those inside it: a rule may name the file through one.
    parents = {Path(os.path.realpath(folder)): folder for folder in file.parents}
    real = Path(os.path.realpath(file))
    found = {}
    for root in (project, *superprojects(project)):
        if root in parents:
            found[root] = root / file.relative_to(parents[root])
        elif real.is_relative_to(root):
            found[root] = real
    return found


def _project_around(path: Path) -> Path | None:
    """Return the project that holds the path, if it has a journal. The path need not exist yet."""
    folder = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
    project = find_root(folder).resolve()
    return project if Journal.open(project).exists else None
