"""Gathering what the resume text is made from, and saving it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from arx_engine.arguments import not_negative
from arx_engine.cache.view import View
from arx_engine.errors import StorageError
from arx_engine.meaning.embedder import Embedder
from arx_engine.resume.text import ResumeText
from arx_engine.storage import checkpoint as checkpoints
from arx_engine.storage import disk
from arx_engine.workspace import Workspace


def resume(
    workspace: Workspace, embedder: Embedder, budget: int, about: str | None, *, save: bool, timestamp: bool
) -> str:
    not_negative("budget", budget)
    folder, now = workspace.folder, workspace.now()
    relevant = _on_the_topic(workspace, embedder, about) if about else lambda view: ()
    checkpoint: checkpoints.Checkpoint | str | None
    try:
        checkpoint = checkpoints.read(folder, now)
    except StorageError as error:
        checkpoint = str(error)

    def write(view: View) -> str:
        return ResumeText(view, now if timestamp else None, checkpoint, about, relevant(view)).within(budget)

    text = workspace.read(write)
    if save:
        with folder.writing(), disk.failing_as(f"write {folder.resume}"):
            disk.write_file(folder.resume, text.encode(), folder.path)
    return text


def _on_the_topic(workspace: Workspace, embedder: Embedder, about: str) -> Callable[[View], Sequence[int]]:
    # A hook has no topic, and no time to load these.
    from arx_engine.search.filters import prepared
    from arx_engine.search.query import Query
    from arx_engine.search.ranking import Search

    topic = Query.parse(about)
    conditions, _ = prepared(workspace, {}, topic.filters)
    return lambda view: Search(view, topic, conditions, exact=False, embedder=embedder).first()[0] if any(topic) else ()
