"""What a statement says about other records: that one supersedes, amends or rests on another.

The `Scanner` cuts a statement into terms, and `claims` reads the grammar around each verb from their kinds alone.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from arx_engine.adr.outline import DECLARING, LINK, PROSE, Statement, Zone
from arx_engine.adr.vocabulary import LETTER, LINK_KINDS, LINK_VERBS, STAGES, UNSPACED, Kinds, Vocabulary, key_of
from arx_engine.text.sources import DAY, EXTENSION, leading_number

_SIGNS = {
    "stop": ".!?。",
    "semicolon": ";|·",
    "comma": ",、・&/+",
    "dash": "->=>–—→",
    "quote": '"“”«»`',
    "bracket": "[{<",
    "colon": ":",
    "open": "(",
    "close": ")",
}
PUNCTUATION = tuple(_SIGNS)
NEUTRAL = ("filler", "is", "topic", "date", "this", "and", *PUNCTUATION)
"""The kinds of term that change nothing that is said."""

_VERBS = (*LINK_VERBS, "see", "related")
_BREAKS = ("semicolon", "comma", "open", "dash", "colon", "and")
_NEEDLESS_SPACE = re.compile(f" (?:(?<=[{UNSPACED}] )|(?=[{UNSPACED}]))")
_NO_PHRASE = re.compile(r"\d|「")


# Terms


@dataclass(eq=False, slots=True)
class Term:
    text: str
    kinds: Kinds | set[str]  # of the vocabulary or of `_SIGNS`; or reference, date, number, to, blank or word
    target: str = ""  # where a reference leads

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


def holds(terms: list[Term], *kinds: str) -> bool:
    return any(not term.kinds.isdisjoint(kinds) for term in terms)


def without(terms: list[Term], *kinds: str) -> list[Term]:
    return [term for term in terms if term.kinds.isdisjoint(kinds)]


def before_first(terms: list[Term], *kinds: str) -> list[Term]:
    for at, term in enumerate(terms):
        if not term.kinds.isdisjoint(kinds):
            return terms[:at]
    return terms


def after_last(terms: list[Term], *kinds: str) -> list[Term]:
    return before_first(terms[::-1], *kinds)[::-1]


def text_of(terms: list[Term]) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join([term.text for term in without(terms, "quote")]))


def _unbracketed(terms: list[Term]) -> list[Term]:
    kept: list[Term] = []
    for term in terms:
        if term.has("close") and holds(kept, "open"):
            del kept[-len(after_last(kept, "open")) - 1 :]
        else:
            kept.append(term)
    return kept


class Scanner:
    def __init__(self, vocabulary: Vocabulary, series: Collection[str]) -> None:
        """Take the `series`, the words before the records' numbers, which tell "D-7" from "UTF-8"."""
        self.vocabulary = vocabulary
        prefix = "|".join(sorted({"adrs?", *map(re.escape, series)}))
        named = rf"(?:[A-Z]{{2,12}}-){{0,3}}(?i:{prefix})[-_ #/]{{0,3}}(?i:n[or°º]\.? ?)?(?:[A-Za-z]{{1,12}}-)?"
        url = r"https?://[!-'*-;=?-Z_-~]*[a-zA-Z0-9/]"
        file = rf"(?<![\w./-])[\w./-]{{1,200}}{EXTENSION}\b"
        page = rf"(?:\.\.?/)*(?i:adr[-_]?)?(?:{DAY}|\d{{2,6}})[-_]{LETTER}[\w-]+"
        word = rf"[^\W_{UNSPACED}]+(?:[-_.](?!(?i:adr|by\b)){LETTER}+|\.\d+)*"
        patterns = {
            "link": LINK.pattern,
            "path": rf"{url}|{file}|{page}|/keps(?:/[\w-]+)+",
            "blank": rf"(?:{named})?(?:[XNY]{{2,}}|x{{3,}}|n{{4}}|0+[XYx]+)(?![A-Za-z])",
            "reference": rf"{named}\d{{1,8}}(?:[a-z]\b)?(?:\.\d+|(?<=\d{{4}})(?:-\d+)+)?(?:-[a-z][a-z0-9-]+)?",
            "date": rf"{vocabulary.date.pattern}(?:-\d{{4,6}}\b)?",
            "number": r"#?\d+(?![\d.]*[a-zA-Z])(?:\.\d+)*",
            "word": rf"「[^「」]{{0,200}}」|[{UNSPACED}§〜~]|{word}",
            "to": r"(?<=\d)[-–](?=\d)",
            "sign": r"[-=]>|(?<!\.\w)[.!?](?= |$)|(?<![^ ])-(?=-* )|[。;|·,、・&/+–—→\"“”«»`\[{<:()]",
        }
        self._pattern = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))

    def terms(self, text: str) -> list[Term]:
        terms: list[Term] = []
        for term in self._phrases(unicodedata.normalize("NFKC", text)):
            if kinds := self.vocabulary.endings.get(key_of(term.text)):
                _add_ending(terms, term, kinds)
            else:
                terms.append(term)
        return terms

    def _phrases(self, text: str) -> Iterator[Term]:
        """Yield the pieces of a text, with the longest phrase of the vocabulary at each place joined into one."""
        pieces = list(self._pieces(text))
        keys = [key_of(one.text) if one.has("word") and not _NO_PHRASE.search(one.text) else "." for one in pieces]
        at = 0
        while at < len(pieces):
            term, taken = pieces[at], at + 1
            for end in range(at + 1, len(pieces) + 1):
                key = " ".join(keys[at:end])
                if key not in self.vocabulary.beginnings:
                    break
                if key in self.vocabulary.phrases:
                    term = Term(text_of(pieces[at:end]), self.vocabulary.phrases[key] or {"word"})
                    taken = end
            yield term
            at = taken

    def _pieces(self, text: str) -> Iterator[Term]:
        for found in self._pattern.finditer(text):
            piece = found[0]
            match found.lastgroup:
                case "link":
                    yield from self._link(label=found[2], target=found[3])
                case "path":
                    yield Term(piece, {"reference"}, target=piece)
                case "sign":
                    kinds = {kind for kind, signs in _SIGNS.items() if piece in signs}
                    is_arrow = piece[-1] in "→>"
                    yield Term(piece, kinds | {"by"} if is_arrow else kinds)
                case kind:
                    yield Term(piece, {str(kind)})

    def _link(self, label: str, target: str) -> list[Term]:
        inside = list(self._phrases(label))
        if len(inside) == 1 and inside[0].has("date", "accepted", "proposed", "rejected", "deprecated"):
            return inside
        # In "[Superseded by ADR 7](...)" the verb is inside the link.
        verb = before_first(inside, "reference")
        if holds(verb, "word") or not holds(verb, "supersedes", "superseded"):
            verb = []
        # A template's example that was left in: MADR's is `[ADR-0005](0005-example.md)`.
        example = re.fullmatch(r"\W*(\d+)-example\.md", target)
        if holds(inside, "blank") or (example and example[1] in label):
            return [*verb, Term(label, {"blank"})]
        text = text_of(inside[len(verb) :]) if verb else label
        return [*verb, Term(text, {"reference"}, "" if example else target)]


def _add_ending(terms: list[Term], ending: Term, kinds: dict[str, str]) -> None:
    """Add a verb that follows its object. "被 ADR 7 取代" and "ADR 7 により置換" are put in the order of English.

    `kinds` has what the verb means after each beginning, and under "" what it means without one.
    """
    clause = after_last(terms[-80:], "stop", "semicolon", *LINK_KINDS)
    beginnings = [term for term in clause if key_of(term.text) in kinds.keys() - {""}]
    is_in_brackets = holds(after_last(clause, "close"), "open")
    clause = after_last(clause, "topic", "open") if is_in_brackets else after_last(clause, "topic")
    objects = [term for term in clause if term.has("reference") or term.text.startswith("0")]
    if beginnings:
        kind = kinds[key_of(beginnings[-1].text)]
        terms[terms.index(beginnings[-1])] = Term(ending.text, {kind})
    elif objects and "" in kinds:
        terms.insert(terms.index(objects[0]), Term(ending.text, {kinds[""]}))
        terms.append(Term("", {"because"}))  # What follows is the verb's inflection.
    else:
        terms.append(ending)


# Claims

Extent = Literal["whole", "named", "part"]
"""How much of the old record a claim is about. "The retry rule of ADR 3" is named: it may or may not be all of it."""


class Claim(NamedTuple):
    statement: Statement
    verb: Term
    other: Term  # a reference, or words that may be a title
    by_old: bool  # whether the record that speaks is the one that is superseded or amended
    extent: Extent
    sure: bool  # whether this record is surely the subject, and it is a fact
    planned: bool = False  # not sure, but worth reporting: "would supersede"
    directed: bool = True  # false for "Superseded: ADR 7", which people write in both senses
    hint: str = ""  # the words after the reference, which may be the other record's title

    @property
    def names_successor(self) -> bool:
        return self.by_old and self.sure and self.extent == "whole" and not self.verb.has("rests_on")


class _Clause(NamedTuple):
    """A verb, and the terms on either side of it."""

    before: list[Term]
    verb: Term
    after: list[Term]
    passive: bool
    directed: bool
    partly: bool


def claims(statement: Statement, terms: list[Term]) -> Iterator[Claim]:
    if statement.zone is Zone.STATUS and holds(terms[:1], "reference"):
        terms = [Term("", {"see"}), *terms]
    places = [at for at, term in enumerate(terms) if term.has(*_VERBS) and not term.has("related")]
    for at in places[:20]:
        clause = _clause(_unbracketed(terms[max(at - 100, 0) : at]), terms[at], terms[at + 1 : at + 200])
        lead = without(after_last(clause.before, "stop", *_BREAKS), "filler", "is", "to")
        if holds(lead[-1:], "not") or names_nothing(clause.after):
            continue
        first = without(clause.after, "filler", "colon")[:1]
        if holds(first, "this") and not holds(clause.after, "reference"):
            yield from _claims_as_object(statement, clause)
        else:
            yield from _claims_as_subject(statement, clause)


def _clause(before: list[Term], verb: Term, after: list[Term]) -> _Clause:
    passive = verb.has("superseded_by", "amended_by", "see")
    directed = True
    partly = verb.has("amends", "amended_by", "amended") or holds(before_first(after, "stop"), "still")
    if verb.has(*STAGES):
        # A status such as "superseded" has a direction only if a "by" follows it.
        adverbs = before_first(after, "by")
        is_bare = not without(adverbs, "partly", "number", *NEUTRAL)
        directed = adverbs != after and (is_bare or _is_a_limit(adverbs))
        passive = directed or not verb.has("supersedes", "amends")
        if directed:
            partly |= holds(adverbs, "partly") or not is_bare
            after = after[len(adverbs) + 1 :]
    return _Clause(before, verb, _to_end_of_clause(after), passive, directed, partly)


def _is_a_limit(adverbs: list[Term]) -> bool:
    """Tell whether the words before a "by" limit a verb: "for mobile" and "in the API" do, "in version 2" does not."""
    if holds(adverbs[:1], "limit"):
        return True
    is_a_place = holds(adverbs[:1], "within") and not re.search(r"\d", text_of(adverbs))
    return is_a_place and not holds(adverbs, "date", "reference", *PUNCTUATION)


def _to_end_of_clause(after: list[Term]) -> list[Term]:
    # Only in a field does a semicolon surely continue a list.
    ends = ("stop", *_VERBS) if holds(after[:1], "colon") else ("stop", "semicolon", *_VERBS)
    depth = 0
    for at, term in enumerate(after):
        depth += term.has("open") - term.has("close")
        if depth < 0 or (term.has(*ends) and not (depth and holds(after[:at], "reference"))):
            return after[:at]
    return after


def names_nothing(after: list[Term]) -> bool:
    """Tell whether what follows a verb is "none", a dash, or a template's blank."""
    rest = without(after, "colon", "quote", "open", "filler")
    if not rest or rest[0].has("nothing", "blank") or text_of(rest[:2]).lower() == "n /":
        return True
    if rest[0].has("dash") and holds(after[:1], "colon"):
        return True
    return rest[0].has("bracket") and not holds(rest[1:2], "reference", "number", "date")


def _claims_as_object(statement: Statement, clause: _Clause) -> Iterator[Claim]:
    """Read "ADR 7 supersedes this one" and "ADR 3 (superseded by this record)", where the other record comes first."""
    verb = clause.verb
    subject = after_last(clause.before, "stop", "semicolon")
    named = [term for term in subject if term.has("reference")]
    if not named or verb.has("see", "rests_on") or (len(named) > 1 and not subject[-1].has("open")):
        return
    other = named[-1]
    tail = after_last(clause.after, "this")
    around = after_last(subject[: subject.index(other)], "colon", "comma") + after_last(subject, *_BREAKS, "reference")
    extent: Extent = "whole"
    if clause.partly or holds(subject + tail, "partly", "part") or holds(tail[:1], "limit"):
        extent = "part"
    elif without(around, "which", "see", *NEUTRAL) or holds(tail[:1], "word"):
        extent = "named"
    sure = not holds([*subject, verb], "maybe", "example", "may_supersede")
    yield Claim(statement, verb, other, not clause.passive, extent, sure)


def _claims_as_subject(statement: Statement, clause: _Clause) -> Iterator[Claim]:
    """Read "This supersedes ADR 3" and "Superseded by ADR 7"."""
    before, verb, after, passive, directed, partly = clause
    zone = statement.zone
    subject = _subject(before, zone)
    if subject is None:
        return
    unknown = without(subject, "partly", "part", "number", "maybe", "which", *STAGES, *NEUTRAL)
    # "Decision 2 is superseded by ADR 7"
    is_item = any(one.has("filler") and two.has("number") and len(two.text) < 3 for one, two in pairwise(subject))
    partly |= holds(subject, "partly", "part") or is_item
    # "The interval (of this ADR) was superseded by ADR 7" is about something within this record.
    names_a_part = holds(subject, "partly", "part") or holds(subject[1:], "this")
    is_within = passive and (zone is Zone.STATUS or (zone in DECLARING and names_a_part))
    # In prose, "Superseded by ADR 7" may be a note on one passage, and "this" what the last sentence named.
    is_surely_this = holds(subject, "this") and not holds(before, "reference", "stop")
    is_note = passive and zone in PROSE and not partly and not is_surely_this
    is_quotation = holds(subject, "quote") and zone is not Zone.STATUS
    is_own = is_within or not (unknown or is_note or is_quotation)
    is_tentative = holds([*subject, verb], "maybe", "may_supersede")
    planned = (is_tentative and is_own) or (is_note and not subject and directed)
    for gap, other, tail in _objects(after, directed=directed):
        extent = "part" if partly or (unknown and is_within) else _extent(gap, tail, passive=passive)
        sure = is_own and not is_tentative and not _only_points(clause, gap, tail)
        yield Claim(statement, verb, other, passive, extent, sure, planned, directed, text_of(tail))


def _only_points(clause: _Clause, gap: list[Term], tail: list[Term]) -> bool:
    """Tell whether a reference is no successor: "Deprecated, see ADR 7", "Deprecated by the team that wrote ADR 7"."""
    if clause.verb.has("see") or holds(tail[:1], "of"):
        return True
    is_far = clause.passive and bool(without(gap, "partly", *NEUTRAL))
    if clause.verb.has("deprecated"):
        return is_far or not clause.directed
    return is_far and not clause.directed


def _subject(before: list[Term], zone: Zone) -> list[Term] | None:
    """Return the terms that say what a verb is about, or None if that is another record."""
    sentence = after_last(before, "stop")
    last = after_last(sentence, *_BREAKS)
    lead = sentence[: len(sentence) - len(last)]
    if holds(last, "reference") or holds(sentence, "example"):
        return None
    # "Amends ADR 2 and supersedes ..." goes on about this record; "ADR 2 (superseded by ...)" does not.
    goes_on = holds(lead[-1:], "comma", "and") and not holds(last, "which") and not _describes_another(sentence)
    if holds(after_last(lead, "semicolon"), "reference") and not goes_on:
        return None
    if holds(last, "this"):
        return last + [term for term in lead if term.has("maybe")]
    if zone is not Zone.STATUS and _describes_another(before) and not holds(sentence[:1], "this"):
        return None
    shared = before_first(lead, *_VERBS, *STAGES)
    if holds(lead[-1:], "semicolon") and not holds(shared, "this"):
        return last
    return shared + last


def _describes_another(terms: list[Term]) -> bool:
    """Tell whether a record is named before any verb, so that what follows may be about that one."""
    return holds(before_first(terms, *_VERBS), "reference")


def _objects(after: list[Term], *, directed: bool) -> Iterator[tuple[list[Term], Term, list[Term]]]:
    """Yield each record that a verb governs, between the terms that qualify it."""
    gap, listed = _split_at_references(after, directed=directed)
    if not listed and directed:
        quoted = before_first(after[len(before_first(after, "quote")) + 1 :], "quote")
        yield [], Term(text_of(quoted or after).strip(": "), {"title"}), []
    is_next_clause = directed and holds(gap, "comma") and not holds(gap, "partly", "part")
    if len(gap) > 20 or holds(gap, "which", "not") or is_next_clause:
        return
    for at, (other, tail) in enumerate(listed):
        if at and holds(tail[:1], "is"):
            return
        following = listed[at + 1][0] if at + 1 < len(listed) else None
        own = before_first(tail, "comma", "and")
        onward = without(tail[len(own) :], "comma", "and")
        # "Supersedes ADR 2, and in part ADR 5", or "and the retry rule of ADR 5".
        leads_to_a_part = following and holds(without(onward, "filler")[:1], "partly")
        if leads_to_a_part or (holds(tail[-1:], "of") and holds(onward[:1], "filler")):
            yield gap, other, own
            gap = tail[len(own) :]
            continue
        # "Supersedes 3 and 4 in part" qualifies both.
        last_tail = listed[-1][1]
        shares_the_last = not without(tail, "comma", "and") and not holds(last_tail[:1], "open", "part")
        yield gap, other, last_tail if shares_the_last else tail
        between = [one for one in _unbracketed(tail) if one.has("and") or not one.has("filler", "quote", "bracket")]
        is_range = len(between) == 1 and between[0].has("to")
        low = leading_number(other.text)[0]
        high = leading_number((following or other).text)[0]
        if is_range and low and high:
            for value in range(low.value + 1, high.value)[:50]:
                yield gap, Term(str(low._replace(value=value)), {"reference"}), []
        elif holds(between, "which") or without(without(between, "by")[-1:], "comma", "and", "semicolon"):
            return


def _split_at_references(after: list[Term], *, directed: bool) -> tuple[list[Term], list[tuple[Term, list[Term]]]]:
    """Return the terms before the first reference, and each reference with the terms that follow it."""
    gap: list[Term] = []
    listed: list[tuple[Term, list[Term]]] = []
    since = gap
    for at, term in enumerate(after):
        is_count = any(one.has("word") and one.text.islower() for one in after[at + 1 : at + 2])  # "3 scripts"
        is_number = term.has("number") and not is_count
        is_day = term.has("date") and directed and not listed and not holds(after, "reference")
        is_reference = term.has("reference")
        if not is_reference and (is_number or is_day):
            # A number or a date is a reference only where nothing else could stand.
            continues_the_list = not listed or holds(since[-1:], "comma", "and", "to")
            is_reference = continues_the_list and not without(since, "to", *NEUTRAL)
        is_aside = listed and holds(after_last(since, "close"), "open")
        if is_reference and not is_aside:
            since = []
            listed.append((term, since))
        else:
            since.append(term)
    return gap, listed


def _extent(gap: list[Term], tail: list[Term], *, passive: bool) -> Extent:
    """Work out how much of the old record the terms before and after a reference take in."""
    tail = before_first(tail, "because", "which")
    opening = without(tail, "and", "filler", *PUNCTUATION)[:1]
    if holds(opening, "limit"):
        return "part"
    for at, term in enumerate(tail):
        following = tail[at + 1 : at + 2]
        # In "ADR 7 (Partial indexes)" the word belongs to a title.
        in_title = at and holds(following, "word") and following[0].text.isascii()
        is_part = term.has("part") and not passive and (term in opening or holds(following, "number"))
        if (term.has("partly") or is_part) and not in_title:
            return "part"
    if passive:
        # Other words describe the successor, of which any part may do the replacing.
        return "part" if holds(without(gap, *PUNCTUATION)[:1], "partly") else "whole"
    if holds(gap, "partly", "part"):
        return "part"
    nouns = [one for one in without(tail, "filler", "date", "quote")[:1] if one.has("word", "number")]
    is_title = all(one.text.istitle() and one.text.isalpha() for one in nouns)
    return "whole" if is_title and not without(gap, *NEUTRAL) else "named"
