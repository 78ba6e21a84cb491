"""What waits for a person: the review and the suggestions, kept up to date in the background."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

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


class Taken(NamedTuple):
    """An item that an answer took out, and the attribute of `Review` that had it, unless it is a suggestion."""

    section: str
    item: Item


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
        self._returning: dict[str, Taken] = {}
        """The items whose answer is being undone, which the review and the suggestions may still lack."""
        self._returned: set[str] = set()
        """The keys of those that the next review or search will know of."""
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

    def hide(self, names: Collection[str]) -> list[Taken]:
        """Take items out as they are answered, and return them. The write, and a new search, come a while later."""
        self._answered.update(names)
        found = (Taken(section, item) for section, _, items in self._found() for item in items)
        taken = [one for one in found if not set(names_of(one.item)).isdisjoint(names)]
        self._publish()
        return taken

    def bring_back(self, taken: Sequence[Taken]) -> None:
        """Show items again at once, since the next key may be their new answer. `settle` must follow."""
        self._answered.difference_update(name for one in taken for name in names_of(one.item))
        self._returning.update((key_of(one.item), one) for one in taken)
        self._returned.difference_update(key_of(one.item) for one in taken)
        self._publish()

    def settle(self, taken: Sequence[Taken]) -> None:
        """Let the journal say again whether these items wait."""
        self._returned.update(self._returning.keys() & {key_of(one.item) for one in taken})
        self.reload()

    def _forget_returned(self, *, suggestions: bool) -> None:
        for key in [key for key in self._returned if (self._returning[key].section == SUGGESTED) == suggestions]:
            self._returned.remove(key)
            del self._returning[key]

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
        self._forget_returned(suggestions=False)
        self._publish()

    def _show_suggestions(self, found: tuple[Suggestions, bool]) -> None:
        self.suggestions, self._has_searched = found
        self._forget_returned(suggestions=True)
        self._publish()

    def _search_failed(self, error: ArxError) -> None:
        if not self._has_searched:
            self._search_job.notify_error(error)
        self._has_searched = True
        self._publish()

    def _found(self) -> list[tuple[str, str, Sequence[Item]]]:
        """Return each section's name and heading, with its items, answered or not."""
        review, suggested = self.review, list[Item](self.suggestions.suggestions if self.suggestions else ())
        for key, (section, item) in self._returning.items():
            if section == SUGGESTED and key not in map(key_of, suggested):
                suggested.append(item)
            elif section != SUGGESTED and review and key not in map(key_of, getattr(review, section)):
                review = review._replace(**{section: (item, *getattr(review, section))})  # type: ignore[arg-type]
        sections = [(one.key, one.heading, items) for one, items in (review.sections() if review else ())]
        return [*sections, (SUGGESTED, SUGGESTED, suggested)]

    def _publish(self) -> None:
        found = self._found()
        self._answered &= {name for _, _, items in found for item in items for name in names_of(item)}
        self.sections = [
            (heading, left)
            for _, heading, items in found
            if (left := [item for item in items if self._answered.isdisjoint(names_of(item))])
        ]
        self.keys = {key_of(item) for _, items in self.sections for item in items}
        self.changed.publish(None)
        self._watched.status_changed.publish(None)
