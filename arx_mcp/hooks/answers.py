"""What the journal has to say when a conversation starts, when a file is read or changed, and when a command is run."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from arx_engine import Journal, counted, decode, find_root, skimmed, superprojects
from arx_mcp.clients import Duty, Json
from arx_mcp.hooks.event import Conversation, Event, delete_old_cache_files, digest
from arx_mcp.hooks.indexer import StillIndexingError, open_indexed
from arx_mcp.hooks.tool_calls import FileUse, command_run, files_used
from arx_mcp.sizing import resume_within

if TYPE_CHECKING:
    from arx_engine import Finding

_FINDINGS_NAMED = 5
_PROBLEM_CHARS = 300
_BASELINE_SECONDS = 3
_REFUSED = "The arx decision journal forbids this change, so it was not made."
_COMMAND_REFUSED = "The arx decision journal forbids this command, so it was not run."
_NO_WAIVERS = "Only a person may add a waiver; ask the user."
_INDEXING = "This project's arx decision journal is being indexed. Ask for its resume text before you decide anything."

_UsesByJournal = dict[Journal, list[FileUse]]


def answer(event: Event) -> Json | None:
    """Return the answer to the event, or None if there is nothing to say."""
    if event.duty is Duty.RESUME:
        return event.context(_resume_text(event))
    if event.duty is Duty.STOP:
        from arx_mcp.hooks.stop import reason_to_go_on

        project = _project_around(event.folder)
        return event.go_on(reason_to_go_on(event, project, Journal.open(project).top)) if project else None
    if event.runs_a_command:
        reason = _refusal(_COMMAND_REFUSED, _command_findings(event))
        return event.refusal(reason) if reason else None
    uses = _uses_by_journal(event)
    findings = list(_edit_findings(uses)) if Duty.REFUSE in event.duty else []
    if reason := _refusal(_REFUSED, findings):
        return event.refusal(reason)
    problem = _unapplied_rule(uses, findings)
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
    from arx_mcp.hooks.stop import keep_baseline

    # Git looks at the work tree while the text is written.
    baseline = Thread(target=keep_baseline, args=(event, Journal.open(project).top))
    baseline.start()
    try:
        text = resume_within(event.hooks.context_bytes, open_indexed(project), timestamp=False)
    except StillIndexingError:
        return _INDEXING
    finally:
        baseline.join(_BASELINE_SECONDS)
    if event.hooks.keeps_resume_text and not conversation.claim(project, [digest(text)]):
        return ""
    return text


def _refusal(opening: str, findings: "Iterable[Finding]") -> str:
    """Refuse for an error, and for a waiver, which is for a person to write. A lesser finding lets the call pass."""
    firsts: dict[tuple[str | None, str], str] = {}
    for finding in findings:
        # Name only the first line that breaks each rule.
        if finding.kind == "waiver":
            firsts.setdefault((finding.path, finding.message), f"{finding} {_NO_WAIVERS}")
        elif (finding.kind, finding.severity) == ("forbidden", "error"):
            firsts.setdefault((finding.path, finding.message), str(finding))
    lines = list(firsts.values())
    if len(lines) > _FINDINGS_NAMED:
        lines[_FINDINGS_NAMED:] = [f"And {counted(len(lines) - _FINDINGS_NAMED, 'other')}."]
    return "\n".join([opening, *lines]) if lines else ""


def _command_findings(event: Event) -> "Iterator[Finding]":
    command, folder = command_run(event)
    project = _project_around(folder)
    for root in _with_superprojects(project) if project else ():
        # From the top, since the line may go to any folder.
        yield from open_indexed(Journal.open(root).top).check_command(command, os.path.realpath(folder))


def _edit_findings(uses: _UsesByJournal) -> "Iterator[Finding]":
    for journal, files in uses.items():
        for file in files:
            if not file.replacements:
                continue
            before, after = file.texts(skimmed)
            findings = journal.check_edit(str(file.path), before, None if file.deletes else after)
            # Guessing an encoding is slow, so do it only before refusing a change to a file that is not UTF-8.
            if findings and "\ufffd" in before and not file.deletes:
                findings = journal.check_edit(str(file.path), *file.texts(decode))
            yield from findings


def _unapplied_rule(uses: _UsesByJournal, findings: "Iterable[Finding]") -> str:
    """Return a warning if a rule took too long, or a part of the journal that may hold one cannot be read."""
    for finding in findings:
        if finding.kind == "unreadable":
            return f"arx may have missed a rule. {str(finding)[:_PROBLEM_CHARS]}"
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
        # Most edits are of a file that was read just before.
        asked = [digest(f"{journal.refresh(quick=True)} {paths}")]
        if conversation.told("all told").issuperset(asked):
            continue
        top = journal.top
        # If another hook claims one of the entries first, ask again without it.
        while True:
            reminder = journal.reminder(paths, conversation.told(top))
            if not reminder.text:
                conversation.claim("all told", asked)
                break
            if conversation.claim(top, reminder.ids):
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
    for root in _with_superprojects(project):
        if root in parents:
            found[root] = root / file.relative_to(parents[root])
        elif real.is_relative_to(root):
            found[root] = real
    return found


def _with_superprojects(project: Path) -> list[Path]:
    """Return a project, and the nearest of each work tree of which it is a submodule. Each reads those above it."""
    roots = [project]
    while outer := next(superprojects(roots[-1]), None):
        roots.append(outer)
    return roots


def _project_around(path: Path) -> Path | None:
    """Return the project that holds the path, if it has a journal or holds one. The path need not exist yet."""
    folder = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))
    project = find_root(folder).resolve()
    journal = Journal.open(project, nested=False)
    return project if journal.exists or journal.nested() else None
