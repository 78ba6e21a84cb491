"""A whole search: match and score, follow lineage to what holds now, filter, order, and fill in one page."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from arx_engine.arguments import choice
from arx_engine.cache.postings import Postings
from arx_engine.entry import Entry, newest_first
from arx_engine.graph import reachable
from arx_engine.meaning.embedder import Embedder
from arx_engine.search.filters import Filters, filter_notes, passing, prepared, wants_dismissed
from arx_engine.search.highlight import highlights
from arx_engine.search.listing import ORDERS, Listed, Page, Window, shown, wants_every_version, wants_tombstones
from arx_engine.search.matching import Matcher
from arx_engine.search.query import Filter, Query
from arx_engine.search.scoring import LEADERS, Scores, agreement, best_of
from arx_engine.search.snippet import SNIPPET_CHARS, Quoter
from arx_engine.snapshot import Snapshot
from arx_engine.text.clean import clip, present
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.meaning.vectors import Closeness

MOST_BY_MEANING = 10
_CITED_LEAD = 0.01
_LOOKED_AT_AGAIN = 30
_WORDS_OF_A_SUBJECT = 5
"""With fewer, the best matches of the words alone are too often about different things."""


class Hit(Listed):
    """An entry that a search found."""

    score: float
    """0 where the query has no words."""
    snippet: str | None
    via: Entry | None
    """The predecessor that matched, if this entry is here on that one's score."""
    undid: Entry | None
    """What this entry reversed, if it was reached through that reversal."""
    by_meaning: bool
    """Whether it is here by meaning alone: neither it nor what it replaced has a word of the query."""
    find_passage: Callable[[], str]
    """Quotes the place in the body that matched, unless the title, an id or a predecessor explains the hit."""

    def _comparison_key(self) -> object:
        return super()._comparison_key(), self.to_json()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | present(
            score=round(self.score, 4),
            snippet=self.snippet,
            via=self.via and self.via.brief(),
            undid=self.undid and self.undid.brief(),
            by_meaning=self.by_meaning or None,
        )


class Results(Page[Hit]):
    """A page of a search."""

    corrections: dict[str, str]
    """Each word that matched nothing, with the word that was searched for instead."""
    unmatched: tuple[str, ...]
    """The words and phrases of the query that no entry has, and that were not corrected."""
    highlights: Callable[[str], Iterable[tuple[int, int]]] = staticmethod(lambda text: ())
    """Gives the start and end of each match in any text."""

    def __init__(self, hits: Iterable[Hit], total: int, offset: int, matcher: Matcher, notes: Iterable[str]) -> None:
        super().__init__(hits, total, offset, notes=notes)
        self.corrections = matcher.corrections
        self.unmatched = tuple(matcher.unmatched)
        if matcher.terms:
            self.highlights = partial(highlights, terms=matcher.terms)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | present(corrections=self.corrections or None, unmatched=list(self.unmatched) or None)


def search(
    workspace: Workspace,
    embedder: Embedder,
    text: str,
    arguments: Filters,
    *,
    limit: int,
    offset: int,
    around: str | None,
    order: str | None,
    exact: bool,
    snippets: bool,
    fold_tombstones: bool,
) -> Results:
    window = Window.of(limit, offset, around)
    query = Query.parse(text)
    filters, as_of = prepared(workspace, arguments, query.filters)

    def answer(snapshot: Snapshot) -> Results:
        found = Search(snapshot, workspace.index.query(Postings), embedder, query, filters, exact=exact)
        if fold_tombstones and not wants_tombstones(filters):
            found.fold_tombstones()
        return found.page(window, order and choice("order", order, ORDERS), snippets=snippets)

    return workspace.read(answer, as_of)


class Search:
    """An `exact` search has every version of an entry, and no lineage, meaning or fixing of typos."""

    def __init__(
        self,
        snapshot: Snapshot,
        postings: Postings,
        embedder: Embedder,
        query: Query,
        filters: Sequence[Filter],
        *,
        exact: bool,
    ) -> None:
        self._snapshot = snapshot
        self._postings = postings
        self._embedder = embedder
        self._filters = filters
        self._exact = exact
        self._phrases = query.phrases
        self._has_words = bool(query.words or query.phrases)
        self._matcher = Matcher(snapshot, postings, query, fix_typos=not exact)
        junk = () if wants_dismissed(filters) else snapshot.dismissed
        self._excluded = {*self._matcher.excluded(), *(entry.copy.number for entry in junk)}
        self._closeness: Closeness | None = None
        self._heirs: Heirs | None = None
        self._by_meaning: set[int] = set()
        self._meaning_notes: Sequence[str] = ()
        self._scores: Scores = {}
        self._stand_ins: dict[Entry, Entry] = {}
        """Each entry that has its score from its tombstone, with that tombstone."""
        if self._has_words:
            self._rank()

    def _rank(self) -> None:
        keywords = self._keyword_scores()
        self._closeness = closeness = self._measure_meaning()
        self._scores = own = keywords if closeness is None else self._fused(keywords, closeness)
        if not self._exact:
            self._favour_the_common_subject()
            self._follow_lineage()
        if closeness is not None:
            self._keep_the_best_by_meaning(own.keys() - keywords.keys(), keywords)
        if self._filters or self._snapshot.has_repeats:
            self._scores = {number: self._scores[number] for number in self._scores.keys() & self._passing()}

    def _passing(self) -> Collection[int]:
        def numbers() -> set[int]:
            return {entry.copy.number for entry in passing(self._snapshot, self._filters)}

        return self._snapshot.remembered(("numbers", *self._filters), numbers)

    def _hidden(self) -> Collection[int]:
        def numbers() -> set[int]:
            return {entry.copy.number for entry in self._snapshot.entries if entry.hidden}

        return () if self._exact or wants_every_version(self._filters) else self._snapshot.remembered("hidden", numbers)

    def _keyword_scores(self) -> Scores:
        scores, known = self._matcher.scores(), self._snapshot.by_number
        # The postings also have later entries, and copies that another prevails over.
        unknown = scores.keys() - known.keys() if len(known) < self._postings.totals.entries else ()
        for number in (*unknown, *self._excluded):
            scores.pop(number, None)
        return self._with_latest(scores)

    def _with_latest(self, scores: Scores) -> Scores:
        """Give the latest version of an entry the best of its versions' scores, so that any of them finds it."""
        for number in scores.keys() & self._hidden():
            latest = (end.copy.number for end in self._snapshot.by_number[number].latest)
            wanted = [end for end in latest if end not in self._excluded]
            score = scores[number] if wanted else scores.pop(number)
            for end in wanted:
                if score > scores.get(end, -1):
                    scores[end] = score
        return scores

    def _measure_meaning(self) -> Closeness | None:
        if self._exact or self._matcher.is_literal or not self._matcher.content_words:
            return None
        closeness = self._embedder.closeness(self._matcher.as_meant())
        self._meaning_notes = self._embedder.notes()
        return closeness

    def _fused(self, keywords: Scores, measured: Closeness) -> Scores:
        from arx_engine.search import fusion  # It needs numpy, which is there only with a model.

        matcher, left_out = self._matcher, (self._excluded, self._hidden(), keywords)
        closeness = fusion.blended(measured)
        if matcher.asks_for_an_absent_name():
            closeness = fusion.for_a_name(closeness)
        if self._filters or self._snapshot.until:
            # An old entry that fails a filter may lead to one that passes it.
            nearest = fusion.nearest(closeness, self._passing(), *left_out)
            nearest += fusion.nearest(closeness, Heirs.inactive(self._snapshot), *left_out)
        else:
            nearest = fusion.nearest(closeness, None, *left_out)
        return self._with_latest(fusion.fused(keywords, closeness, nearest, matcher))

    def _favour_the_common_subject(self) -> None:
        """Raise the matches that are like the best few, since those say more of the subject than the query does."""
        matcher, scores = self._matcher, self._scores
        by_words = matcher.content_words >= _WORDS_OF_A_SUBJECT
        if matcher.content_words < 2 or matcher.named.numbers or not (by_words or self._closeness):
            return
        best = self._best_first(set(best_of(scores, _LOOKED_AT_AGAIN)).difference(self._hidden()))
        numbers = [entry.copy.number for entry in best]
        if len(numbers) <= LEADERS:
            return
        measures = []
        if by_words:
            measures.append([scores[numbers[0]] * gain for gain in agreement(self._postings, numbers)])
        if self._closeness:
            from arx_engine.search import fusion

            measures.append(fusion.agreement(self._closeness, numbers))
        gains = [sum(each) / len(each) for each in zip(*measures, strict=True)]
        # The best match stays first, though it be the only one of its kind.
        gains[0] = max(gains)
        for number, gain in zip(numbers, gains, strict=True):
            scores[number] += gain

    def _follow_lineage(self) -> None:
        self._heirs = Heirs(self._snapshot, self._scores)
        self._scores = self._scores | self._heirs.scores
        # Earlier versions have counted until here, since another branch may have replaced one of them.
        for number in self._scores.keys() & self._hidden():
            del self._scores[number]
        # Who asks for "ADR 24" gets that record before what replaced it.
        for number in self._matcher.named.cited & self._scores.keys():
            self._scores[number] += _CITED_LEAD

    def _keep_the_best_by_meaning(self, nearest: set[int], keywords: Scores) -> None:
        """Keep only the best few of the results that no word of the query led to."""
        by_number = self._snapshot.by_number

        def replaced_a_match(entry: Entry) -> bool:
            return entry.active and any(old.copy.number in keywords for old in reachable([entry], attrgetter("before")))

        reached = nearest.union(now.copy.number for number in nearest for now in by_number[number].current)
        alone = {number for number in reached & self._scores.keys() if not replaced_a_match(by_number[number])}
        eligible = alone - self._excluded
        if self._filters:
            eligible.intersection_update(self._passing())
        self._by_meaning = {entry.copy.number for entry in self._best_first(eligible)[:MOST_BY_MEANING]}
        for number in alone - self._by_meaning:
            del self._scores[number]

    def fold_tombstones(self) -> None:
        """Leave out each tombstone that undid something, and let that take its place among the results."""
        snapshot, scores = self._snapshot, self._scores
        tombstones = (entry for entry in snapshot.entries if entry.type == "tombstone")
        folded = snapshot.remembered("folded", lambda: {one.copy.number for one in tombstones if one.reason_for})
        self._excluded |= folded
        for number in scores.keys() & folded:
            tombstone, score = snapshot.by_number[number], scores.pop(number)
            for old in tombstone.reason_for:
                undone = old.copy.number
                if undone in self._passing() and undone not in self._excluded and score > scores.get(undone, -1):
                    if number in self._by_meaning and undone not in scores:
                        self._by_meaning.add(undone)
                    scores[undone], self._stand_ins[old] = score, tombstone

    def _best_first(self, numbers: Iterable[int]) -> list[Entry]:
        """Sort by score, then active first, then newest first."""
        entries = map(self._snapshot.by_number.__getitem__, numbers)
        return sorted(entries, key=lambda one: (self._scores[one.copy.number], one.active, one.place), reverse=True)

    def _first(self, count: int, order: str | None) -> tuple[Sequence[Entry], int]:
        """Return at least the first `count` results, or with 0 all, and how many there are.

        Without an `order` the best come first, or the newest where the query has no words.
        """
        snapshot, filters, scores = self._snapshot, self._filters, self._scores
        if not self._has_words:
            entries = passing(snapshot, filters) if self._exact else shown(snapshot, filters, order or ORDERS[0])
            if self._excluded:
                entries = [entry for entry in entries if entry.copy.number not in self._excluded]
            return entries, len(entries)
        if order and not self._exact:
            return [entry for entry in shown(snapshot, filters, order) if entry.copy.number in scores], len(scores)
        if 0 < count < len(scores):
            least = heapq.nlargest(count, scores.values())[-1]
            return self._best_first(number for number, score in scores.items() if score >= least), len(scores)
        return self._best_first(scores), len(scores)

    def page(self, window: Window, order: str | None, *, snippets: bool) -> Results:
        wanted = window.offset + window.limit if window.limit and not window.around else 0
        first, total = self._first(wanted, order)
        entries, offset = window.cut(self._snapshot, first)
        routes = self._heirs.routes(self._stand_ins.get(entry, entry) for entry in entries) if self._heirs else {}

        matcher, quoter = self._matcher, Quoter(self._matcher.shares(), self._phrases)

        def hit(entry: Entry) -> Hit:
            via, undid = routes.get(entry, (None, None))
            if tombstone := self._stand_ins.get(entry):
                via = routes[tombstone][0] if tombstone in routes else None
            closeness = self._closeness.of_passages(entry.copy.number) if self._closeness else ()

            def find_passage() -> str:
                is_in_title = quoter.are_all_in(entry.title, matcher.content_words)
                is_explained = is_in_title or via or matcher.named.numbers or not matcher.terms
                return "" if is_explained else quoter.quote(entry.body, closeness)

            snippet = quoter.quote(entry.body, closeness) or clip(entry.title, SNIPPET_CHARS) if snippets else None

            return Hit.of(
                entry,
                score=self._scores.get(entry.copy.number, 0.0),
                snippet=snippet,
                find_passage=find_passage,
                via=via,
                undid=undid,
                by_meaning=entry.copy.number in self._by_meaning,
            )

        of_filters = () if total else filter_notes(self._snapshot, self._filters)
        notes = (*of_filters, *matcher.notes(), *self._meaning_notes)
        return Results(map(hit, entries), total, offset, matcher, notes)


class Heirs:
    """The lineage step of a search: what holds now takes the score of the best match that it replaced."""

    def __init__(self, snapshot: Snapshot, own: Scores) -> None:
        self._by_number = by_number = snapshot.by_number
        self._own = own
        self._outdated = own.keys() & self.inactive(snapshot)
        # Most lines never part, so a score goes to the end of its line in one step, and only from there is it spread.
        line_ends = snapshot.remembered("line ends", lambda: _line_ends(snapshot))
        offered = Scores()
        for match in self._outdated:
            end, score = line_ends.get(match, match), own[match]
            if score > offered.get(end, 0):
                offered[end] = score
        parting = {number: offered.pop(number) for number in offered.keys() & self.inactive(snapshot)}
        best_first = sorted(parting, key=parting.__getitem__, reverse=True)
        for number, start in _spread(by_number[number] for number in best_first).items():
            if by_number[number].active:
                offered[number] = max(offered.get(number, 0), parting[start.copy.number])
        self.scores = {end: score for end, score in offered.items() if score > own.get(end, 0)}
        """Of the active entries with a predecessor that matches better than they do."""

    @staticmethod
    def inactive(snapshot: Snapshot) -> set[int]:
        return snapshot.remembered("inactive", lambda: {entry.copy.number for entry in snapshot.inactive})

    def routes(self, entries: Iterable[Entry]) -> dict[Entry, tuple[Entry, Entry | None]]:
        """Give each heir among `entries` the predecessor whose score it took, and what it reversed on the way."""
        heirs = [entry for entry in entries if entry.copy.number in self.scores]
        if not heirs:
            return {}
        least = min(self.scores[heir.copy.number] for heir in heirs)
        # Among equal matches the newest is named, whatever order the index holds them in.
        matches = newest_first(self._by_number[number] for number in self._outdated if self._own[number] >= least)
        reached_from = _spread(sorted(matches, key=lambda match: self._own[match.copy.number], reverse=True))
        routes = {}
        for heir in heirs:
            via = reached_from[heir.copy.number]
            undone = (old for old in newest_first(heir.follow("reverses")) if reached_from.get(old.copy.number) is via)
            routes[heir] = via, next(undone, None)
        return routes


def _spread(starts: Iterable[Entry]) -> dict[int, Entry]:
    """Give the number of each entry that `starts` lead to the first of them that does."""
    reached_from: dict[int, Entry] = {}
    for start in starts:
        pending = [start]
        while pending:
            entry = pending.pop()
            if entry.copy.number not in reached_from:
                reached_from[entry.copy.number] = start
                pending += entry.after
    return reached_from


def _line_ends(snapshot: Snapshot) -> dict[int, int]:
    """Find, for each entry with one successor, how far its line goes before it ends, parts or turns back in time."""
    ends: dict[int, int] = {}
    for entry in reversed(snapshot.inactive):
        if len(entry.after) == 1:
            successor = entry.after[0].copy.number
            ends[entry.copy.number] = ends.get(successor, successor)
    return ends
