"""Which entries a query's own words match, and how well, with typos fixed. Lineage and filters come later."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from arx_engine.cache.postings import Postings
from arx_engine.entry import Entry
from arx_engine.search.query import Query
from arx_engine.search.scoring import PREFIX_WEIGHT, Scorer, Scores, summed
from arx_engine.snapshot import Snapshot
from arx_engine.text import ids, words

# BM25's k3: a word counts for more each time that a query repeats it, up to this many times and one.
REPEAT_LIMIT = 7
_MOST_HOLDERS_OF_A_RARE_NAME = 2
_MOST_VERSIONS_WITH_A_RARE_NAME = 20
_MOST_CITATIONS = 4
_GOOD_STRENGTH = 2
_ENOUGH_WORDS = 4
_COMPLETION_RARITY = 0.5


class Named:
    """The entries that a query names outright: by id, by hex part, or by the number of an imported record."""

    def __init__(self, snapshot: Snapshot, typed: Sequence[str]) -> None:
        self.numbers: set[int] = set()
        self.cited: set[int] = set()
        """Those that were named as "ADR 24" is."""
        self.words: list[str] = []
        """The words that name them."""
        bare = [word.strip(".,;:()?!'\"") for word in typed]
        for word in bare:
            self._add(snapshot.present([ids.referenced_id(word)]), [word])
            # Beside other words, "2026" or "face" is a word and not the start of a hex part.
            if ids.is_short_id(word) and (len(word) == 6 or len(typed) == 1):
                self._add(snapshot.with_digits(word, at_start=True), [word])
        numeric = [at for at, word in enumerate(bare) if any(map(str.isdigit, word)) and word not in self.words]
        for end in numeric[:_MOST_CITATIONS]:
            # The longest first, since "API ADR 3" is only one of the records that "ADR 3" may mean.
            for start in range(max(0, end - 2), end + 1):
                citation = bare[start : end + 1]
                if found := snapshot.with_adr_number(" ".join(citation)):
                    self._add(found, citation)
                    self.cited.update(entry.copy.number for entry in found)
                    break

    def _add(self, found: Sequence[Entry], typed: Sequence[str]) -> None:
        if found:
            self.numbers.update(entry.copy.number for entry in found)
            self.words += typed


class Matcher:
    def __init__(self, snapshot: Snapshot, postings: Postings, query: Query, *, fix_typos: bool) -> None:
        self._snapshot = snapshot
        self._postings = postings
        self._query = query
        self.named = Named(snapshot, query.words)
        self._fixes_typos = fix_typos and not self.named.numbers
        self._scorer = Scorer(postings)
        self.terms: set[str] = set()
        """Those that were looked for, for highlighting."""
        self.corrections: dict[str, str] = {}
        self.unmatched: list[str] = []
        self.is_literal = bool(query.phrases or self.named.numbers)
        """Whether the query asks for a phrase or names an entry, and so leaves no room for meaning."""
        self._word_rarities: list[float] = []
        self._scarce: dict[str, list[int]] = {}

    @property
    def content_words(self) -> int:
        return len(self._word_rarities)

    def good_score(self) -> float:
        """Return the score of an entry that is plainly about the query's words, or about a few of a long query's."""
        return _GOOD_STRENGTH * sum(self._word_rarities) * min(1, _ENOUGH_WORDS / self.content_words)

    def shares(self) -> dict[str, float]:
        """Give each term that was looked for its share of the query. A rare word has more, and a completion little."""
        rarities = self._scorer.rarities
        total = max(sum(self._word_rarities), sum(rarities.values())) or 1
        return {term: rarities.get(term, _COMPLETION_RARITY) / total for term in self.terms}

    def scores(self) -> Scores:
        query, named = self._query, self.named.numbers
        phrases = [phrase for phrase in dict.fromkeys(query.phrases) if words.tokens(phrase)]
        tokens = [token for word in query.words for token in self._split(word)]
        content = self._without_stop_words(tokens)
        if not (content or phrases or named):
            content = tokens
        # A word with a mark after it is not still being typed.
        open_token = tokens[-1] if tokens and query.words[-1][-1] not in ".,;?!" else None
        parts = self._parts(content, open_token)
        required = [self._phrase(phrase) for phrase in phrases]
        self.unmatched += (phrase for phrase, part in zip(phrases, required, strict=True) if not part)
        holders = [set(part) for part in required]
        scores = summed(parts + required)
        for holder in holders:
            scores = {number: scores[number] for number in holder if number in scores}
        self._scorer.reward_pairs(scores, [_term(token) if token in content else "" for token in tokens])
        if named:
            best = max(scores.values(), default=0) + self._scorer.rarity(1)
            scores.update({number: best + scores.get(number, 0) for number in named})
        return scores

    def _without_stop_words(self, tokens: list[str]) -> list[str]:
        """Leave out the stop words. Among words in lower case, `IT` or `CAN` is a name."""
        is_shouted = all(token.isupper() for token in tokens)
        return [
            token
            for token in tokens
            if words.whole(token) not in words.STOP_WORDS
            or (token.isupper() and len(token) > 1 and not is_shouted and token not in ("AND", "OR", "NOT"))
        ]

    def _parts(self, tokens: list[str], open_token: str | None) -> list[Scores]:
        """Score each distinct token. What a long question repeats is what it is about."""
        terms = list(map(_term, tokens))
        uses = Counter(terms)
        parts, missing = [], []
        for term, token in dict(zip(terms, tokens, strict=True)).items():
            part = self._token(token, last=token == open_token)
            if not part:
                missing.append(token)
            elif len(part) <= _MOST_VERSIONS_WITH_A_RARE_NAME and token not in self.corrections:
                self._scarce[token] = list(part)
            if uses[term] > 1:
                weight = uses[term] * (REPEAT_LIMIT + 1) / (uses[term] + REPEAT_LIMIT)
                part = {number: weight * score for number, score in part.items()}
            parts.append(part)
        self._word_rarities = [self._scorer.rarity(len(part)) for part in parts]
        self.unmatched = self._as_typed(missing, tokens)
        return parts

    def _as_typed(self, missing: list[str], looked_for: list[str]) -> list[str]:
        """Spell the `missing` tokens as the query has them: `off-site` is missing only if both its words are."""
        found = set(looked_for).difference(missing)
        typed = []
        for token in words.tokens(" ".join(self._query.words)):
            if any(token in word for word in self.named.words):
                continue
            split = self._split(token)
            if found.isdisjoint(split):
                typed += [token] if any(part in missing for part in split) else []
            elif not words.is_unspaced(token):
                typed += [part for part in split[:-1] if part in missing]
        return list(dict.fromkeys(typed))

    def notes(self) -> list[str]:
        notes = [f"nothing matches '{typed}'; searched for '{meant}'" for typed, meant in self.corrections.items()]
        if self.unmatched:
            notes.append("nothing matches " + ", ".join(f"'{word}'" for word in self.unmatched))
        return notes

    def as_meant(self) -> str:
        """Return the text for a model to read: the query's words, with typos fixed."""
        if self.asks_for_an_absent_name():
            # The model may not know it either, and would go by "why don't we use".
            return self.unmatched[0]
        text = " ".join(self._query.words)
        for typed, meant in self.corrections.items():
            text = text.replace(typed, meant)
        return text

    def rare_name_holders(self) -> set[int]:
        """Find the entries with a name from the query that hardly any other has, and that a model will not know."""
        found: set[int] = set()
        for token, holders in self._scarce.items():
            entries = filter(None, map(self._snapshot.by_number.get, holders))
            latest = {end.copy.number for entry in entries for end in entry.latest}
            if len(latest) <= _MOST_HOLDERS_OF_A_RARE_NAME and self._is_name(token):
                found |= latest
        return found

    def asks_for_an_absent_name(self) -> bool:
        return self.content_words == len(self.unmatched) == 1 and self._is_name(self.unmatched[0])

    def _is_name(self, token: str) -> bool:
        if words.is_unspaced(token) or token.isdigit():
            return False
        if token != token.lower() and not self._query.words[0].startswith(token.capitalize()):
            return True
        return not all(_is_english(word) for word in re.split(r"[-'’]", token.lower()) if len(word) > 1)

    def excluded(self) -> set[int]:
        sequences = set(map(words.sequence, self._query.excluded))
        return set().union(*map(self._postings.holding_terms, sequences))

    def _split(self, word: str) -> list[str]:
        """Split a word into tokens. `off-site` is also its two words, as a writer might have spaced it."""
        tokens = []
        for token in words.tokens(word):
            if words.is_unspaced(token):
                tokens += words.pairs(token) or [token]
                continue
            if "-" in token and token.replace("-", "").isalpha():
                tokens += token.split("-")
            tokens.append(token)
        return tokens

    def _token(self, token: str, *, last: bool) -> Scores:
        word, split = words.whole(token), words.pieces(token)
        if words.is_unspaced(token):
            return self._word(token, last=False)
        scores = self._word(word, last=last)
        if len(split) > 1 and not token.replace("-", "").isalpha():
            # A name such as `user_id` is found whole, or where all its parts are.
            return summed([scores, self._all_of(split, last=last)])
        if scores or len(split) > 1:
            return scores
        if len(humps := words.humps(token)) > 1 and (scores := self._all_of(humps, last=last)):
            return scores
        if len(word) > 3 and not last and (scores := self._word(word, last=True)):
            return scores
        if self._fixes_typos and (meant := _corrected(self._postings, word, as_prefix=last)):
            self.corrections[token] = meant
            return self._word(meant, last=last)
        return {}

    def _word(self, word: str, *, last: bool) -> Scores:
        term = words.stem(word)
        longer = [other for other in self._postings.completions(word) if other != term] if last else []
        self.terms.update((term, *longer))
        return self._scorer.either(term, longer, PREFIX_WEIGHT)

    def _all_of(self, pieces: list[str], *, last: bool) -> Scores:
        parts = [
            self._word(words.fold(piece), last=last and place == len(pieces) and len(piece) > 1)
            for place, piece in enumerate(pieces, 1)
        ]
        common = set(parts[0]).intersection(*parts)
        return {number: sum(part[number] for part in parts) / len(parts) for number in common}

    def _phrase(self, text: str) -> Scores:
        sequence = words.sequence(text)
        terms = dict.fromkeys(sequence.split())
        self.terms.update(terms)
        scores = summed([self._scorer.term(term) for term in terms])
        return {number: scores[number] for number in self._postings.holding_terms(sequence)}


def _term(token: str) -> str:
    return words.stem(words.whole(token))


def _corrected(postings: Postings, word: str, *, as_prefix: bool) -> str | None:
    """Return the most used word that is one dropped, added, changed or swapped letter from `word`.

    A word of the English language is taken as meant: "paged" is no slip for "paved".
    """
    if not (4 <= len(word) <= 30 and word.isalpha()):
        return None
    near = _one_typo_away(word)
    meant = postings.most_used(near)
    if not meant and as_prefix and len(word) > 5:
        meant = postings.most_used_prefix(near)
    return meant if meant and not _is_english(word) else None


@lru_cache(maxsize=1024)
def _is_english(word: str) -> bool:
    return f'"{word}":'.encode() in _english_words()


@cache
def _english_words() -> bytes:
    """Return a JSON object with the words as keys. Searching its text takes a tenth of the time of loading it."""
    from gzip import decompress
    from pkgutil import get_data

    return decompress(get_data("spellchecker", "resources/en.json.gz") or b"")


def _one_typo_away(word: str) -> set[str]:
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word}
    near: set[str] = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near.update((head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]))
        near.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
    return near - {word}
