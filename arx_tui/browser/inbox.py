"""What waits for a person: the review and the suggestions, kept up to date in the background."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from textual.dom import DOMNode
from textual.signal import Signal

from arx_engine import ArxError, Entry, Fork, Problem
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.journal import WatchedJournal

if TYPE_CHECKING:
    from arx_engine import Review, Suggestion, Suggestions

Item: TypeAlias = "Entry | Fork | Problem | Suggestion"

SUGGESTED = "Suggested"

# The first search shows what the files hold before it reads the history, which can take seconds.
_QUICK_KINDS = (["records"], ["records", "instruction"])


def names_of(item: Item) -> list[str]:
    """Return the key or the ids that an answer to an item does away with. A fork goes with any of its ends."""
    if isinstance(item, Entry):
        return [item.id]
    if isinstance(item, Fork):
        return [end.id for end in item.ends]
    return [str(item) if isinstance(item, Problem) else item.key]


def key_of(item: Item) -> str:
    return " ".join(names_of(item))


class Inbox:
    def __init__(self, owner: DOMNode, watched: WatchedJournal) -> None:
        self.changed: Signal[None] = Signal(owner, "inbox-changed")
        self.review: Review | None = None
        self.suggestions: Suggestions | None = None
        self.sections: list[tuple[str, Sequence[Item]]] = []
        """Each heading with its items, less those that have been answered."""
        self.keys: set[str] = set()
        self.progress: float | None = None
        """How much of the history has been read, from 0 to 1. The search's thread sets this."""
        self._watched = watched
        self._answered: set[str] = set()
        self._has_searched = False
        self._review_job, self._search_job = LatestJob(owner), LatestJob(owner)

    @property
    def count(self) -> int:
        return len(self.keys)

    @property
    def is_complete(self) -> bool:
        return self._has_searched and self.review is not None

    async def finished(self) -> None:
        """Wait for the first review, but never for the suggestions."""
        if not self.review:
            await self._review_job.finished()

    def reload(self) -> None:
        self._review_job.run(lambda: self._watched.journal.review(similar=False), self._show_review)
        self._search_job.run_in_steps(self._search(), self._show_suggestions, self._search_failed)

    def hide(self, names: Sequence[str]) -> None:
        """Take items out as they are answered. The write, and then a new search, come a while later."""
        self._answered.update(names)
        self._publish()

    def bring_back(self, names: Sequence[str]) -> None:
        self._answered.difference_update(names)
        self._publish()
        self.reload()

    def _search(self) -> Iterator[tuple[Suggestions, bool]]:
        """Yield ever more of the suggestions, each time with whether that is all."""
        journal = self._watched.journal
        for kinds in () if self.suggestions else _QUICK_KINDS:
            yield journal.suggest(kind=kinds, limit=0), False
        yield journal.suggest(limit=0, progress=self._on_progress), True

    def _on_progress(self, done: int, total: int) -> None:
        self._watched.loader.stop_if_closing()
        self.progress = done / total if done < total else None

    def _show_review(self, review: Review) -> None:
        self.review = review
        self._publish()

    def _show_suggestions(self, found: tuple[Suggestions, bool]) -> None:
        self.suggestions, self._has_searched = found
        self._publish()

    def _search_failed(self, error: ArxError) -> None:
        if not self._has_searched:
            self._search_job.notify_error(error)
        self._has_searched = True
        self._publish()

    def _publish(self) -> None:
        found: list[tuple[str, Sequence[Item]]] = []
        found += ((section.heading, items) for section, items in (self.review.sections() if self.review else ()))
        found.append((SUGGESTED, self.suggestions.suggestions if self.suggestions else ()))
        self._answered &= {name for _, items in found for item in items for name in names_of(item)}
        self.sections = [
            (heading, left)
            for heading, items in found
            if (left := [item for item in items if self._answered.isdisjoint(names_of(item))])
        ]
        self.keys = {key_of(item) for _, items in self.sections for item in items}
        self.changed.publish(None)
        self._watched.status_changed.publish(None)
