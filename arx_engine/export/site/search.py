"""The data that a site's search box reads. Words are analysed and weighed here, as `arx search` does it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from arx_engine.cache.postings import Counts, Totals
from arx_engine.export.site.body import Body
from arx_engine.export.site.items import Item, top_of
from arx_engine.export.site.pages import facts, people
from arx_engine.lineage import holding_instead
from arx_engine.search.scoring import PREFIX_WEIGHT, rarity, strength
from arx_engine.text import words
from arx_engine.text.clean import clip, json_text

_LEVELS = 100
"""A posting is an entry's place times this, plus its strength in whole levels."""
_LEVELS_IN_ONE = 30


def search_data(bodies: Mapping[Item, Body]) -> Iterator[str]:
    """Yield a script. It holds only what the pages show, so that nothing is published by the search alone."""
    places = {item: place for place, item in enumerate(bodies)}
    rows = [_row(item, body, places) for item, body in bodies.items()]
    texts = [
        (item.title, " ".join([*item.entry.scopes, *_facts(item, "Paths", "Forbids", "Rules")]), row["text"])
        for item, row in zip(bodies, rows, strict=True)
    ]
    language = {
        "stopWords": sorted(words.STOP_WORDS),
        "irregular": words.IRREGULAR,
        "plainLetters": {chr(code): plain for code, plain in words.PLAIN_LETTERS.items() if plain},
        "unspaced": words.UNSPACED,
        "prefixWeight": PREFIX_WEIGHT,
        "levels": _LEVELS,
    }
    for name, value in (("LANGUAGE", language), ("ENTRIES", rows), ("TERMS", list(_terms(texts)))):
        yield f"window.ARX_{name} = {json_text(value)};\n".replace("<", "\\u003c")


def _facts(item: Item, *labels: str) -> list[str]:
    return [value for label, values in facts(item) if label in labels for value in values]


def _row(item: Item, body: Body, places: Mapping[Item, int]) -> dict[str, Any]:
    entry = item.entry
    return {
        "title": item.title,
        "path": item.path,
        "gist": item.gist,
        "text": " ".join(word for text in (body.text, *people(item).values()) for word in text.split()),
        "label": item.label,
        "ids": _facts(item, "Id", "Other ids"),
        "standing": item.style,
        "badges": item.badges,
        "byline": " · ".join(filter(None, (item.byline, item.scope))),
        "notes": [(label, others[0].short_title, others[0].path) for label, others in item.notes],
        "current": [places[now] for now in _in_its_place(item) if now in places],
        "state": ["Holds" if item.standing.group == "holds" else item.word],
        "type": [item.type_word],
        "scope": [clip(top_of(scope), 60) for scope in entry.scopes],
        "year": [str(entry.decided.year)],
    }


def _in_its_place(item: Item) -> list[Item]:
    """Return what a search shows instead of an entry that no longer holds."""
    if item.entry.active:
        return []
    return item.named([*holding_instead(item.entry), *(end for end in item.entry.current if end.type == "proposal")])


def _terms(texts: Sequence[tuple[str, str, str]]) -> Iterator[tuple[str, str, float, str]]:
    """Yield each term with its words, its rarity and its postings, given each entry's title, scopes and body."""
    chunks = set(chain.from_iterable(" ".join(fields).split() for fields in texts))
    analysed = {chunk: words.analyse(chunk) for chunk in chunks}
    terms_of = {chunk: analysis.terms for chunk, analysis in analysed.items()}.__getitem__
    titles, bodies = ([len(fields[at].split()) for fields in texts] for at in (0, 2))
    totals = Totals(len(texts), sum(titles), sum(map(bool, bodies)), sum(bodies))

    @cache
    def level(*counts: int) -> int:
        return max(1, round(_LEVELS_IN_ONE * strength(Counts(*counts), totals)))

    postings: defaultdict[str, list[str]] = defaultdict(list)
    for place, fields in enumerate(texts):
        title, scope, body = (Counter(chain.from_iterable(map(terms_of, field.split()))) for field in fields)
        for term in title.keys() | scope.keys():
            counts = body.pop(term, 0), bodies[place], title[term], titles[place], term in scope
            postings[term].append(str(place * _LEVELS + level(*counts)))
        # Most terms are in the body alone, where those with the same count have the same posting.
        by_count = {count: str(place * _LEVELS + level(count, bodies[place], 0, 0, 0)) for count in set(body.values())}
        for term, count in body.items():
            postings[term].append(by_count[count])
    forms = defaultdict(set)
    for analysis in analysed.values():
        for term, word in zip(analysis.terms, analysis.words, strict=True):
            forms[term].add(word)
    for term, found in sorted(postings.items()):
        yield term, " ".join(sorted(forms[term])), round(rarity(len(found), totals), 2), " ".join(found)
