"""A whole search: match and score, follow lineage to what holds now, filter, order, and fill in one page."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from arx_engine.arguments import ORDERS, choice
from arx_engine.cache.view import View
from arx_engine.model.hits import Hit, Results
from arx_engine.model.results import Filters
from arx_engine.search import following
from arx_engine.search.filters import filter_notes, passing, prepared
from arx_engine.search.highlight import highlights, snippet
from arx_engine.search.listing import Window, first_shown, hidden, listed, listed_fields, shown
from arx_engine.search.matching import Matcher
from arx_engine.search.query import Filter, Query
from arx_engine.search.scoring import Scores
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.meaning.embedder import Embedder
    from arx_engine.meaning.model import Vector

MOST_BY_MEANING = 10
_CITED_LEAD = 0.01


def search(
    workspace: Workspace, embedder: Embedder, text: str, filters: Filters, window: Window, order: str | None, *,
    exact: bool, snippets: bool,
) -> Results:  # fmt: skip
    query = Query.parse(text)
    conditions, as_of = prepared(workspace, filters, query.filters)

    def answer(view: View) -> Results:
        found = Search(view, query, conditions, exact=exact, embedder=embedder, order=order)
        return found.page(window, snippets=snippets)

    return workspace.read(answer, as_of)


class Search:
    def __init__(
        self,
        view: View,
        query: Query,
        filters: Sequence[Filter],
        *,
        exact: bool,
        embedder: Embedder | None = None,
        order: str | None = None,
    ) -> None:
        """Without an `order`, the best come first, or the newest where the query has no words.

        An `exact` search has no other order.
        """
        self._view = view
        self._filters = filters
        self._exact = exact
        self._order = order and choice("order", order, ORDERS)
        self._matcher = Matcher(view, query, mend=not exact)
        self._has_words = bool(query.words or query.phrases)
        self._excluded = self._matcher.excluded()
        self._hidden = () if exact else hidden(view, filters)
        self._own: Scores = {}
        self._heirs: following.Heirs | None = None
        self._scores: Scores = {}
        self._by_meaning: set[int] = set()
        self._meaning_notes: Sequence[str] = ()
        self._matches = self._ranked(embedder) if self._has_words else ()

    def _listed(self) -> Sequence[int]:
        """All that pass the filters, in the order that was asked for."""
        view, filters = self._view, self._filters
        order = listed(view, filters) if self._exact else shown(view, filters, self._order or ORDERS[0])
        return [number for number in order if number not in self._excluded] if self._excluded else order

    def _ranked(self, embedder: Embedder | None) -> Collection[int]:
        keywords = self._matched()
        closeness = self._closeness(embedder) if embedder else None
        self._scores = self._own = keywords if closeness is None else self._fused(keywords, closeness)
        if not self._exact:
            self._follow_lineage()
        if closeness is not None:
            self._keep_the_best_by_meaning(keywords)
        return passing(self._view, self._filters, self._scores)

    def _matched(self) -> Scores:
        view, scores = self._view, self._matcher.scores()
        for number in scores.keys() - view.order if view.as_of else ():
            del scores[number]
        for number in self._excluded:
            scores.pop(number, None)
        return self._with_latest(scores)

    def _with_latest(self, scores: Scores) -> Scores:
        """An entry is found by any of its versions, so the latest takes the best of their scores."""
        latest = self._view.versions.latest
        for version in scores.keys() & self._hidden:
            wanted = latest(version)
            if self._excluded:
                wanted = [one for one in wanted if one not in self._excluded]
            score = scores[version] if wanted else scores.pop(version)
            for one in wanted:
                if score > scores.get(one, -1):
                    scores[one] = score
        return scores

    def _closeness(self, embedder: Embedder) -> Vector | None:
        if self._exact or self._matcher.is_literal or not self._matcher.telling_words:
            return None
        closeness = embedder.closeness(self._view, self._matcher.as_meant())
        self._meaning_notes = embedder.notes()
        return closeness

    def _follow_lineage(self) -> None:
        self._heirs = following.Heirs(self._view, self._own)
        if self._heirs.scores or self._hidden:
            self._scores = self._own | self._heirs.scores
        # Earlier versions have counted until here, since another branch may have replaced one of them.
        for number in self._scores.keys() & self._hidden:
            del self._scores[number]
        # Who asks for "ADR 24" gets that record before what replaced it.
        for number in self._matcher.named.records & self._scores.keys():
            self._scores[number] += _CITED_LEAD

    def _fused(self, keywords: Scores, closeness: Vector) -> Scores:
        from arx_engine.search import fusion

        view, left_out = self._view, (self._excluded, self._hidden, keywords)
        if self._matcher.asks_for_an_absent_name():
            closeness = fusion.for_a_name(closeness)
        if self._filters or view.as_of:
            # An old entry that fails a filter may lead to one that passes it.
            nearest = fusion.nearest(closeness, listed(view, self._filters), *left_out)
            nearest += fusion.nearest(closeness, view.graph.inactive, *left_out)
        else:
            nearest = fusion.nearest(closeness, None, *left_out)
        matcher = self._matcher
        scores = fusion.fused(keywords, closeness, nearest, matcher.telling_words, matcher.rare_name_holders())
        return self._with_latest(scores)

    def _keep_the_best_by_meaning(self, keywords: Scores) -> None:
        nearest = self._own.keys() - keywords.keys()
        reached = self._scores.keys() & nearest.union(*map(self._view.graph.current, nearest))
        alone = {number for number in reached if not following.takes_the_place_of(self._view, number, keywords)}
        passed = passing(self._view, self._filters, alone - self._excluded)
        self._by_meaning = set(self._in_order(passed)[:MOST_BY_MEANING])
        for number in alone - self._by_meaning:
            del self._scores[number]

    def first(self, count: int = 0) -> tuple[Sequence[int], int]:
        """At least the first `count` results, or with 0 all, and how many there are."""
        if self._has_words:
            return self._best(count), len(self._matches)
        if count and self._order in (None, ORDERS[0]) and not (self._filters or self._excluded or self._exact):
            return first_shown(self._view, count)
        found = self._listed()
        return found, len(found)

    def _best(self, count: int) -> Sequence[int]:
        """By score, then active first, then newest first."""
        found, score = self._matches, self._scores.__getitem__
        if self._order and not self._exact:
            return list(filter(set(found).__contains__, shown(self._view, self._filters, self._order)))
        if 0 < count < len(found):
            least = heapq.nlargest(count, self._scores.values() if found is self._scores else map(score, found))[-1]
            pairs = self._scores.items() if found is self._scores else zip(found, map(score, found), strict=True)
            found = [number for number, value in pairs if value >= least]
        return self._in_order(found)

    def _in_order(self, numbers: Collection[int]) -> list[int]:
        order = self._view.newest_first(numbers)
        order.sort(key=self._view.graph.inactive.__contains__)
        order.sort(key=self._scores.__getitem__, reverse=True)
        return order

    def page(self, window: Window, *, snippets: bool) -> Results:
        view, terms = self._view, frozenset(self._matcher.terms)
        wanted = window.offset + window.limit if window.limit and not window.around else 0
        first, total = self.first(wanted)
        numbers, offset = window.cut(view, first)
        texts = [snippet(one.title, one.body, terms) for one in view.records(numbers)] if snippets else None
        routes = self._heirs.routes(numbers) if self._heirs else {}
        hits = []
        for place, (number, fields) in enumerate(zip(numbers, listed_fields(view, numbers), strict=True)):
            via, undid = routes.get(number, (None, None))
            text = texts[place] if texts else None
            score, by_meaning = self._scores.get(number, 0.0), number in self._by_meaning
            hits.append(Hit(**fields, score=score, snippet=text, via=via, undid=undid, by_meaning=by_meaning))
        of_filters = () if total else filter_notes(view, self._filters)
        marker = partial(highlights, terms=terms)
        return Results(
            tuple(hits),
            total,
            offset,
            corrections=self._matcher.corrections,
            highlights=marker,
            unmatched=tuple(self._matcher.unmatched),
            notes=(*of_filters, *self._matcher.notes(), *self._meaning_notes),
        )
