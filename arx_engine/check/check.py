"""`arx check`: what governs a change, and what is wrong with it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from arx_engine.check.report import Check, Finding
from arx_engine.check.subject import Subject, a_change, the_whole_project
from arx_engine.errors import InvalidInputError
from arx_engine.git.objects import merge_base, merging
from arx_engine.storage.folder import work_trees
from arx_engine.storage.root import project_path, superprojects
from arx_engine.workspace import Workspace


def check(
    workspace: Workspace, paths: Sequence[str], *, staged: bool, base: str | None, whole: bool, start: Path | None
) -> Check:
    if sum((staged, base is not None, whole)) > 1:
        raise InvalidInputError("staged, base and all exclude each other")
    folder = workspace.folder
    repository = _submodule_around(folder.root, start) or folder.root
    within = [project_path(folder.root, path) for path in paths]
    # Git takes about as long as looking at the journal and loading the checks, so the two go on side by side.
    subject = _started(
        lambda: the_whole_project(folder) if whole else a_change(folder, repository, staged=staged, base=base)
    )
    workspace.refresh()
    from arx_engine.check.findings import checked

    def against(subject: Subject, within: Sequence[str]) -> Check:
        return workspace.index.read(lambda snapshot: checked(snapshot, folder, subject, within))

    def since(commit: str) -> set[Finding]:
        return set(against(a_change(folder, repository, staged=staged, base=None, parent=commit), ()).findings)

    found = against(subject(), within)
    merged = merging(repository) if not whole and base is None else []
    if not merged:
        return found
    others = list(map(since, merged))
    # A merge brings only what none of its parents had.
    common = set.intersection(*({*map(_place, findings)} for findings in others))
    kept = [one for one in found.findings if _place(one) in common]
    # But it can lose an entry that only one parent had. What a parent itself dropped is gone since they parted too.
    lost = [one for one in set(found.findings).union(*others) if one.kind == "history-edited" and not within]
    if lost:
        known = {one.id for one in (*kept, *since(merge_base(repository, merged[0])))}
        kept += sorted((one for one in lost if one.id not in known), key=str)
    return found._replace(findings=tuple(kept))


def _submodule_around(root: Path, start: Path | None) -> Path | None:
    top = next(work_trees(start), None) if start else None
    return root / top.relative_to(root.resolve()) if top and root.resolve() in superprojects(top) else None


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.kind, finding.id, finding.path, finding.line


def _started(work: Callable[[], Subject]) -> Callable[[], Subject]:
    """As a future, without `concurrent.futures`, which takes longer to load than this saves."""
    outcome: list[Subject | Exception] = []

    def run() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    def result() -> Subject:
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return result
