"""The search box, and the list of the entries that its query finds."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from rich.text import Text
from textual.geometry import Size
from textual.reactive import Reactive
from textual.suggester import Suggester
from textual.widgets import Input
from textual.widgets.input import Selection

from arx_engine import (
    CONDITIONS,
    FILTER_NAMES,
    STATES,
    TYPES,
    ArxError,
    Entry,
    Hit,
    Journal,
    Results,
    filter_values,
    with_filter,
)
from arx_tui.browser import keys, standing
from arx_tui.browser.jobs import LatestJob
from arx_tui.browser.journal import WatchedJournal
from arx_tui.browser.loader import PAGE, rows_of
from arx_tui.browser.text import (
    Label,
    fitted,
    highlighted,
    labelled_title,
    sentence,
    short_date,
    sign_of,
    styled,
    title_of,
)
from arx_tui.browser.themes import Palette
from arx_tui.browser.widgets.pane import EntryRows

ORDER_NAMES = {"newest": "newest first", "oldest": "oldest first", "changed": "last changed first", "title": "by title"}

_MAX_COMPLETIONS = 12
_MAX_PAGES = 30
_MIN_WIDTH_FOR_SCOPE = 94
_MIN_WIDTH_FOR_VIA = 18
_SCOPE_WIDTH = 16
_TICK = timedelta(microseconds=1)


def filter_value(query: str, name: str) -> str | None:
    """Return the first value that a query gives a filter."""
    return next(iter(filter_values(query, name)), None)


class Completer(Suggester):
    """Suggests the completion that `complete` returns for an input's text."""

    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        return self._complete(value)


class SearchBox(Input):
    """The query, with completion of filters and their values."""

    # Input's own would lay the whole screen out again at each keystroke, while the search waits.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self, watched: WatchedJournal) -> None:
        super().__init__(placeholder="search", compact=True, select_on_focus=False, id="search")
        self._watched = watched
        self.suggester = Completer(self._completed)
        self.cursor_blink = False
        self.searched_for = ""
        """The text for which a search was last started."""

    @property
    def finished_query(self) -> str:
        """The query without a filter that is still being typed: half of `type:risk` is not yet a mistake."""
        word = _last_word(self.value).lower()
        known = map(str.lower, self._filters(word.partition(":")[0]))
        half_typed = any(not one.endswith(":") for one in self.completions(self.value)) and word not in known
        return self.value.rpartition(" ")[0] if half_typed and self.has_focus else self.value

    def set_query(self, query: str) -> None:
        """Show a query without announcing it, for a caller that runs the search itself."""
        with self.prevent(Input.Changed):
            self.value = self.searched_for = query
        self.cursor_position = len(query)

    def select_words(self) -> None:
        """Select the query's words, so that typing begins a new search within the same filters."""
        words = query = self.value.strip()
        for name in FILTER_NAMES:
            words = with_filter(words, name, None)
        filters = query.removeprefix(words).removesuffix(words).strip()
        if len(filters) == len(query):
            words = ""
        self.set_query(f"{filters} {words}".lstrip())
        self.selection = Selection(len(self.value) - len(words), len(self.value))

    def completions(self, query: str) -> list[str]:
        """Return the words that the query's last word could become."""
        word = _last_word(query)
        begun = word.lower()
        name, colon, _ = begun.partition(":")
        if not colon:
            return [f"{name}:" for name in FILTER_NAMES if len(word) > 1 and name.startswith(begun)]
        longer = [one for one in self._filters(name) if one.lower().startswith(begun) and len(one) > len(word)]
        return longer[:_MAX_COMPLETIONS]

    def complete(self) -> bool:
        """Accept the first completion, and return whether there was one."""
        completed = self._completed(self.value)
        if completed:
            self.value = completed if completed.endswith(":") else f"{completed} "
            self.cursor_position = len(self.value)
        return bool(completed)

    def _completed(self, query: str) -> str | None:
        found = self.completions(query)
        return query + found[0][len(_last_word(query)) :] if found else None

    def _filters(self, name: str) -> list[str]:
        """Return `name:value` for each known value of a filter."""
        values: tuple[str, ...] = {"type": TYPES, "state": STATES, "is": CONDITIONS}.get(name, ())
        overview = self._watched.overview
        if overview and name in ("since", "until", "as-of"):
            values = tuple(str(day) for day in reversed(overview.days))
        elif overview and name in ("scope", "actor", "journal"):
            values = tuple(getattr(overview, f"{name}s"))
        return [with_filter("", name, value) for value in values if value.isprintable()]


def _last_word(query: str) -> str:
    return query.rpartition(" ")[2].removeprefix("-")


class EntryList(EntryRows[Entry]):
    """The results of a query. It holds only the pages that have been in view, so it costs the same at any size."""

    when_empty = "Reading the journal…"

    def __init__(self, watched: WatchedJournal) -> None:
        super().__init__()
        self.shown_query = ""
        """The query that the rows answer. The search box may be ahead of it."""
        self.exact_query = ""
        """The same query, with each day turned into a moment."""
        self.order: str | None = None
        self.notes: tuple[str, ...] = ()
        """The search's notes, which are shown beside its rows."""
        self.journal_total = 0
        self._watched = watched
        self._loaded = False
        self._page_job = LatestJob(self)
        self._pages: dict[int, Results] = {}
        self._wanted_page: int | None = None
        self._asked: tuple[str, str | None] = ("", None)
        self._keeping_place = False
        self._now = watched.journal.now()

    def on_mount(self) -> None:
        self.set_heading("Entries")

    @property
    def heading(self) -> str:
        heading = f"Entries · {self.count:,}"
        if self.shown_query.strip() and self.journal_total > self.count:
            heading += f" of {self.journal_total:,}"
        return f"{heading} · {ORDER_NAMES[self.order]}" if self.order else heading

    @property
    def typed_as_of(self) -> str | None:
        return filter_value(self.shown_query, "as-of")

    @property
    def selected(self) -> Hit | None:
        return self._hit(self.cursor)

    def key_of(self, item: Entry) -> str:
        return item.id

    @property
    def selected_id(self) -> str | None:
        return self.selected.id if self.selected else None

    async def finished(self) -> None:
        if self._loaded:
            await self.job.finished()
            await self._page_job.finished()

    # Searching

    def search(self, query: str, select: str | None = None) -> None:
        """Show the results of `query`, with the cursor on the best one or on the id `select`."""
        self._asked, self._keeping_place = (query, select), False
        self._start_search(query, select, 0)

    def show_first_rows(self, results: Results) -> None:
        """Show the first page of the empty query, unless another search has begun meanwhile."""
        if not (self._loaded or self.job.busy):
            self._show("", None, "", results)

    def reload(self) -> None:
        """Search again, leaving the cursor on its entry and that entry where it is on the screen."""
        if not self._loaded or (self.job.busy and not self._keeping_place):
            self.search(*self._asked)
            return
        self._keeping_place = True
        self._start_search(self._asked[0], self.selected_id, self.cursor // PAGE * PAGE)

    def _start_search(self, query: str, around: str | None, offset: int) -> None:
        def search() -> tuple[str, Results]:
            exact_query = _in_local_days(self._watched.journal, query)
            return exact_query, self._read_page(exact_query, offset, around)

        self._cancel_paging()
        self.job.run(search, lambda found: self._show(query, around, *found), self._show_error)

    def _show(self, query: str, around: str | None, exact_query: str, results: Results) -> None:
        # The cursor may have moved on while the search ran.
        here = self.selected_id if self._keeping_place and self.selected else around
        rows = {hit.id: results.offset + at for at, hit in enumerate(results)}
        # The entry may have been revised meanwhile.
        revised = (rows[hit.id] for hit in results if any(version.id == here for version in hit.versions))
        found = rows[here] if here in rows else next(revised, None)
        self._cancel_paging()
        self._pages = {results.offset // PAGE: results}
        self._loaded = True
        self._asked = query, None
        self._now = self._watched.journal.now()
        self.shown_query, self.exact_query = query, exact_query
        self.as_of = filter_value(exact_query, "as-of")
        self.highlights, self.notes = results.highlights, results.notes
        self.when_empty = _advice_when_empty(query)
        if self._keeping_place:
            cursor = self.cursor if found is None else found
            # At the very top the view stays there, so that new entries are seen to arrive.
            stays = not self.top and cursor < self.size.height
            self.set_rows(results.total, cursor, 0 if stays else self.top + cursor - self.cursor)
        else:
            self.set_rows(results.total, found or 0)
        self._fetch(self.cursor)
        self.moved()

    def _show_error(self, error: ArxError) -> None:
        self._pages, self._loaded, self.notes = {}, True, ()
        self.when_empty = f"{sentence(str(error))}.\n\nCorrect the query, or clear it with {keys.shown('back_out')}."
        self.set_rows(0, 0)
        self.moved()

    # Paging

    def move_to(self, index: int) -> None:
        super().move_to(index)
        if self.count:
            self._fetch(self.cursor)
            self._fetch(min(self.count - 1, self.cursor + PAGE // 2))

    def _hit(self, index: int) -> Hit | None:
        page = self._pages.get(index // PAGE)
        return page[index % PAGE] if page and index % PAGE < len(page) else None

    def _fetch(self, index: int) -> None:
        number = index // PAGE
        if number in self._pages or self._wanted_page is not None:
            return

        def keep(results: Results) -> None:
            if len(self._pages) > _MAX_PAGES:
                self._pages = {kept: page for kept, page in self._pages.items() if kept == self.cursor // PAGE}
            self._pages[number], self._wanted_page = results, None
            self.refresh()
            if number == self.cursor // PAGE:
                self.moved()

        self._wanted_page = number
        self._page_job.run(partial(self._read_page, self.exact_query, number * PAGE), keep)

    def _read_page(self, query: str, offset: int, around: str | None = None) -> Results:
        journal = self._watched.journal
        return rows_of(journal, query, limit=PAGE, offset=offset, around=around, order=self.order)

    def _cancel_paging(self) -> None:
        self._page_job.cancel()
        self._wanted_page = None

    # Drawing

    def row(self, index: int, width: int) -> Text:
        hit, palette = self._hit(index), self.frame.palette
        if hit is None:
            self._fetch(index)
            return styled("…", palette.muted)
        left = self.mark_of(hit) + sign_of(hit, palette)
        day = short_date(hit.date if self.order == "changed" else hit.decided, self._now)
        right = styled(f" {day}", palette.muted)
        if width >= _MIN_WIDTH_FOR_SCOPE:
            right = fitted(styled(f" {_short_scope(hit.scope or '')}", palette.muted), _SCOPE_WIDTH + 2) + right
        labels = standing.list_labels(hit, width, palette) + standing.journal_labels(hit, palette)
        if hit.id in self._watched.unseen:
            labels.insert(0, Label("new", palette.key, "new"))
        labels = standing.with_assistant_label(labels, hit, palette)
        room = width - left.cell_len - right.cell_len
        title = self._title(hit, room - sum(len(label.words) + 1 for label in labels), palette)
        return Text.assemble(left, labelled_title(title, labels, room), right)

    def _title(self, hit: Hit, room: int, palette: Palette) -> Text:
        title = highlighted(title_of(hit, palette.of_title(hit)), self.highlights, palette)
        signs = ("≈ " if hit.by_meaning else "") + ("↳ " if hit.via else "")
        title = Text.assemble((signs, palette.code), title)
        if room - title.cell_len < _MIN_WIDTH_FOR_VIA:
            return title
        if hit.via:
            after = f"  undid {hit.undid.title}" if hit.undid else f"  via {hit.via.title}"
        elif hit.undone_by:
            after = f"  – {hit.undone_by.title}"
        else:
            return title
        shown = highlighted(styled(after[:300], palette.muted), self.highlights, palette)
        return title + fitted(shown, room - title.cell_len)


def _short_scope(scope: str) -> str:
    """Drop a scope's last parts until it fits its column."""
    while len(scope) > _SCOPE_WIDTH:
        scope = scope.rpartition("/")[0]
    return scope


def _advice_when_empty(query: str) -> str:
    back = keys.shown("back_out")
    if not query.strip():
        return f"No entries yet.\n\nPress {keys.shown('add')} to record one, or {keys.shown('review')} for the inbox."
    if filter_values(query, "as-of") and len(query.split()) == 1:
        later = keys.shown("later_day")
        return f"Nothing had been recorded by then.\n\nPress {later} for a later day, or {back} for the present."
    return f"Nothing matches.\n\nTry fewer words or filters, or press {back} to clear the query."


def _in_local_days(journal: Journal, query: str) -> str:
    """Turn each day in a query into a moment. Rows are dated in local time, but the engine reads a day as UTC."""
    for name in ("as-of", "until", "since"):
        values = filter_values(query, name)
        if len(values) == 1 and len(values[0]) == len("2026-01-31"):
            try:
                day = date.fromisoformat(values[0])
                if name == "since":
                    moment = _start_of(journal, day)
                else:
                    moment = _start_of(journal, day + timedelta(days=1)) - _TICK
            except (ValueError, OverflowError, OSError):
                continue  # The engine reads it, or says what is wrong with it.
            query = with_filter(query, name, moment.isoformat())
    return query


def _start_of(journal: Journal, day: date) -> datetime:
    """Return local midnight, or UTC midnight if that takes in an entry dated with this bare day.

    West of Greenwich such an entry lies in the evening before, yet it is shown on this day.
    """
    local, bare = datetime.combine(day, time()).astimezone(), datetime.combine(day, time(), UTC)
    if bare < local:
        last_of_the_evening = journal.list(since=bare, until=local - _TICK, limit=1)
        if last_of_the_evening and last_of_the_evening[0].date.replace(microsecond=0) == bare:
            return bare
    return local
