"""A statement as a row of terms. What reads them knows only their kinds, and so no language."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from arx_engine.adr.formats import LINK
from arx_engine.adr.outline import LINK_KINDS
from arx_engine.adr.vocabulary import LETTER, UNSPACED, Vocabulary, key_of
from arx_engine.text.sources import DAY, EXTENSION

_SIGNS = {"stop": ".!?。", "semicolon": ";|·", "comma": ",、・&/+", "dash": "->=>–—→", "quote": '"“”«»`'}
_SIGNS |= {"bracket": "[{<", "colon": ":", "open": "(", "close": ")"}
PUNCTUATION = tuple(_SIGNS)
NEUTRAL = ("filler", "is", "topic", "date", "this", "and", *PUNCTUATION)  # they change nothing that is said


@dataclass(eq=False)
class Term:
    text: str
    kinds: set[str]  # those of the vocabulary or of `_SIGNS`; or reference, date, number, to, blank or word
    target: str = ""  # where a reference leads

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


def before_first(terms: list[Term], *kinds: str) -> list[Term]:
    return terms[: next((at for at, term in enumerate(terms) if term.has(*kinds)), len(terms))]


def after_last(terms: list[Term], *kinds: str) -> list[Term]:
    return before_first(terms[::-1], *kinds)[::-1]


def holds(terms: list[Term], *kinds: str) -> bool:
    return any(term.has(*kinds) for term in terms)


def without(terms: list[Term], *kinds: str) -> list[Term]:
    return [term for term in terms if not term.has(*kinds)]


def text_of(terms: list[Term]) -> str:
    return re.sub(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])", "", " ".join(one.text for one in without(terms, "quote")))


class Scanner:
    def __init__(self, vocabulary: Vocabulary, series: Collection[str]) -> None:
        """`series` are the words that stand before the records' numbers: they tell "D-7" from "UTF-8"."""
        self.vocabulary = vocabulary
        prefix = "|".join(sorted({"adrs?", *map(re.escape, series)}))
        named = rf"(?:[A-Z]{{2,12}}-){{0,3}}(?i:{prefix})[-_ #/]{{0,3}}(?i:n[or°º]\.? ?)?(?:[A-Za-z]{{1,12}}-)?"
        self._pattern = re.compile(
            rf"(?P<link>{LINK.pattern})|(?P<path>https?://[!-'*-;=?-Z_-~]*[a-zA-Z0-9/]"
            rf"|(?<![\w./-])[\w./-]{{1,200}}{EXTENSION}\b|(?:\.\.?/)*(?i:adr[-_]?)?(?:{DAY}|\d{{2,6}})[-_]{LETTER}[\w-]+)"
            rf"|(?P<blank>(?:{named})?(?:[XNY]{{2,}}|x{{3,}}|n{{4}}|0+[XYx]+)(?![A-Za-z]))"
            rf"|(?P<reference>{named}\d{{1,8}}(?:[a-z]\b)?(?:\.\d+|(?<=\d{{4}})(?:-\d+)+)?(?:-[a-z][a-z0-9-]+)?)"
            rf"|(?P<date>{vocabulary.date.pattern}(?:-\d{{4,6}}\b)?)|(?P<number>#?\d+(?![\d.]*[a-zA-Z])(?:\.\d+)*)"
            rf"|(?P<word>「[^「」]{{0,200}}」|[{UNSPACED}§〜~]|[^\W_{UNSPACED}]+(?:[-_.](?!(?i:adr|by\b)){LETTER}+|\.\d+)*)"
            r"|(?P<to>(?<=\d)[-–](?=\d))"
            r"|(?P<sign>[-=]>|(?<!\.\w)[.!?](?= |$)|(?<![^ ])-(?=-* )|[。;|·,、・&/+–—→\"“”«»`\[{<:()])"
        )

    def terms(self, text: str) -> list[Term]:
        """ "被 ADR 7 取代" and "ADR 7 により置換" take the order of "superseded by ADR 7"."""
        terms: list[Term] = []
        for term in self._phrases(list(self._pieces(unicodedata.normalize("NFKC", text)))):
            kinds = self.vocabulary.endings.get(key_of(term.text), {})
            clause = after_last(terms[-80:], "stop", "semicolon", *LINK_KINDS) if kinds else []
            begun = [one for one in clause if key_of(one.text) in kinds.keys() - {""}]
            is_in_brackets = holds(after_last(clause, "close"), "open")
            clause = after_last(clause, "topic", "open" if is_in_brackets else "topic")
            named = [one for one in clause if one.has("reference") or one.text.startswith("0")]
            if begun:
                terms[terms.index(begun[-1])] = Term(term.text, {kinds[key_of(begun[-1].text)]})
            elif named and "" in kinds:
                terms.insert(terms.index(named[0]), Term(term.text, {kinds[""]}))
                terms.append(Term("", {"because"}))  # What follows is the verb's inflection.
            else:
                terms.append(term)
        return terms

    def _pieces(self, text: str) -> Iterator[Term]:
        for found in self._pattern.finditer(text):
            if found.lastgroup == "link":
                yield from self._link(found[2], found[3])
            elif found.lastgroup == "sign":
                kinds = {kind for kind, signs in _SIGNS.items() if found[0] in signs}
                yield Term(found[0], kinds | {"by"} if found[0][-1] in "→>" else kinds)
            else:
                yield Term(found[0], {"reference" if found["path"] else str(found.lastgroup)}, found["path"] or "")

    def _link(self, label: str, target: str) -> list[Term]:
        inside = list(self._phrases(list(self._pieces(label))))
        # In "[Superseded by ADR 7](...)" the verb is inside the link.
        verb = before_first(inside, "reference")
        verb = verb if holds(verb, "supersedes", "superseded") and not holds(verb, "word") else []
        # A template's example that was left in: MADR's is `[ADR-0005](0005-example.md)`.
        example = re.fullmatch(r"\W*(\d+)-example\.md", target)
        if len(inside) == 1 and inside[0].has("date", "accepted", "proposed", "rejected", "deprecated"):
            return inside
        if holds(inside, "blank") or (example and example[1] in label):
            return [*verb, Term(label, {"blank"})]
        return [*verb, Term(text_of(inside[len(verb) :]) if verb else label, {"reference"}, "" if example else target)]

    def _phrases(self, pieces: list[Term]) -> Iterator[Term]:
        """The longest phrase of the vocabulary at each place."""
        keys = [key_of(one.text) if one.has("word") and not re.search(r"\d|「", one.text) else "." for one in pieces]
        at = 0
        while at < len(pieces):
            term, end, longest = pieces[at], at + 1, at + 1
            while end <= len(pieces) and (key := " ".join(keys[at:end])) in self.vocabulary.beginnings:
                if key in self.vocabulary.phrases:
                    term, longest = Term(text_of(pieces[at:end]), self.vocabulary.phrases[key] or {"word"}), end
                end += 1
            yield term
            at = longest
