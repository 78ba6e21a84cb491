"""What a statement says about other records: that one supersedes, amends or rests on another."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from arx_engine.adr.outline import DECLARING, LINK_KINDS, PROSE, STAGES, Statement, Zone
from arx_engine.adr.terms import NEUTRAL, PUNCTUATION, Term, after_last, before_first, holds, text_of, without
from arx_engine.text.sources import leading_number

Extent = Literal["whole", "named", "part"]  # "the retry rule of ADR 3" is named: it may or may not be all of it

_VERBS = (*LINK_KINDS, "superseded", "deprecated", "amended", "related", "see")
_BREAKS = ("semicolon", "comma", "open", "dash", "colon", "and")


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


def claims(statement: Statement, terms: list[Term]) -> Iterator[Claim]:
    if statement.zone is Zone.STATUS and holds(terms[:1], "reference"):
        terms = [Term("", {"see"}), *terms]
    verbs = [at for at, term in enumerate(terms) if term.has(*_VERBS) and not term.has("related")]
    for at in verbs[:20]:
        yield from _claims(statement, _unbracketed(terms[max(at - 100, 0) : at]), terms[at], terms[at + 1 : at + 200])


def _claims(statement: Statement, before: list[Term], verb: Term, after: list[Term]) -> Iterator[Claim]:
    zone, passive, directed = statement.zone, verb.has("superseded_by", "amended_by", "see"), True
    partly = verb.has("amends", "amended_by", "amended") or holds(before_first(after, "stop"), "still")
    if verb.has(*STAGES):
        adverbs = before_first(after, "by")
        is_bare = not without(adverbs, "partly", "number", *NEUTRAL)
        directed = adverbs != after and (is_bare or _is_a_limit(adverbs))
        passive = directed or not verb.has("supersedes", "amends")
        partly |= directed and (holds(adverbs, "partly") or not is_bare)
        after = after[len(adverbs) + 1 :] if directed else after
    after = _own_part(after)
    is_denied = holds(without(after_last(before, "stop", *_BREAKS), "filler", "is", "to")[-1:], "not")
    if is_denied or says_nothing(after):
        return
    if holds(without(after, "filler", "colon")[:1], "this") and not holds(after, "reference"):
        yield from _claims_on_this(statement, before, verb, after, passive=passive, partly=partly)
        return
    subject = _subject(before, zone)
    if subject is None:
        return
    unknown = without(subject, "partly", "part", "number", "maybe", "which", *STAGES, *NEUTRAL)
    is_numbered = any(one.has("filler") and two.has("number") and not two.text[2:] for one, two in pairwise(subject))
    partly |= holds(subject, "partly", "part") or is_numbered  # "decision 2 is superseded by"
    # "The interval (of this ADR) was superseded by ADR 7" is about something within this record.
    names_a_part = holds(subject, "partly", "part") or holds(subject[1:], "this")
    within = passive and (zone is Zone.STATUS or (zone in DECLARING and names_a_part))
    # In prose, "Superseded by ADR 7" may be a note on one passage, and "this" what the last sentence named.
    is_surely_this = holds(subject, "this") and not holds(before, "reference", "stop")
    is_note = passive and zone in PROSE and not partly and not is_surely_this
    is_quotation = holds(subject, "quote") and zone is not Zone.STATUS
    is_own = within or not (unknown or is_note or is_quotation)
    planned = holds([*subject, verb], "maybe", "may_supersede")
    may_be = (planned and is_own) or (is_note and not subject and directed)
    for gap, other, tail in _objects(after, directed=directed):
        extent = "part" if partly or (unknown and within) else _extent(gap, tail, passive=passive)
        # "Deprecated, see ADR 7" and "Deprecated by the team that wrote ADR 7" name no successor.
        is_far = passive and without(gap, "partly", *NEUTRAL) and (not directed or verb.has("deprecated"))
        loose = verb.has("see") or is_far or (verb.has("deprecated") and not directed) or holds(tail[:1], "of")
        sure = is_own and not planned and not loose
        yield Claim(statement, verb, other, passive, extent, sure, may_be, directed, text_of(tail))


def _is_a_limit(adverbs: list[Term]) -> bool:
    """What stands between a verb and its "by": "for mobile" and "in the API" limit it, and "in version 2" does not."""
    is_a_place = holds(adverbs[:1], "within") and not re.search(r"\d", text_of(adverbs))
    return holds(adverbs[:1], "limit") or (is_a_place and not holds(adverbs, "date", "reference", *PUNCTUATION))


def _claims_on_this(
    statement: Statement, before: list[Term], verb: Term, after: list[Term], *, passive: bool, partly: bool
) -> Iterator[Claim]:
    """The other record comes first: "ADR 7 supersedes this one", or "ADR 3 (superseded by this record)"."""
    clause, tail = after_last(before, "stop", "semicolon"), after_last(after, "this")
    named = [term for term in clause if term.has("reference")]
    if not named or verb.has("see", "rests_on") or (named[1:] and not clause[-1].has("open")):
        return
    lead = after_last(clause[: clause.index(named[-1])], "colon", "comma")
    around = lead + after_last(clause, *_BREAKS, "reference")
    is_part = partly or holds(clause + tail, "partly", "part") or holds(tail[:1], "limit")
    is_named = without(around, "which", "see", *NEUTRAL) or holds(tail[:1], "word")
    sure = not holds([*clause, verb], "maybe", "example", "may_supersede")
    yield Claim(statement, verb, named[-1], not passive, "part" if is_part else "named" if is_named else "whole", sure)


def _subject(before: list[Term], zone: Zone) -> list[Term] | None:
    """The terms that say what a verb is about. None if that is another record."""
    sentence = after_last(before, "stop")
    last = after_last(sentence, *_BREAKS)
    lead = sentence[: len(sentence) - len(last)]
    # "Amends ADR 2 and supersedes ..." goes on about this record; "ADR 2 (superseded by ...)" does not.
    goes_on = holds(lead[-1:], "comma", "and") and not holds(last, "which") and not _describes_another(sentence)
    if holds(last, "reference") or holds(sentence, "example"):
        return None
    if holds(after_last(lead, "semicolon"), "reference") and not goes_on:
        return None
    if holds(last, "this"):
        return last + [term for term in lead if term.has("maybe")]
    if zone is not Zone.STATUS and _describes_another(before) and not holds(sentence[:1], "this"):
        return None
    shared = before_first(lead, *_VERBS, *STAGES)
    return last if holds(lead[-1:], "semicolon") and not holds(shared, "this") else shared + last


def _describes_another(terms: list[Term]) -> bool:
    """Whether a record is named that no verb governs, so that what follows may be about it."""
    return holds(before_first(terms, *_VERBS), "reference")


def _objects(after: list[Term], *, directed: bool) -> Iterator[tuple[list[Term], Term, list[Term]]]:
    """Each record that a verb governs, with the terms before the first and those after each."""
    gap: list[Term] = []
    listed: list[tuple[Term, list[Term]]] = []
    for at, term in enumerate(after):
        since = listed[-1][1] if listed else gap
        # A number or a date is a reference only where nothing else could stand.
        in_place = not without(since, "to", *NEUTRAL) and (not listed or holds(since[-1:], "comma", "and", "to"))
        is_count = any(one.has("word") and one.text.islower() for one in after[at + 1 : at + 2])  # "3 scripts"
        is_number = term.has("number") and not is_count
        is_day = term.has("date") and directed and not listed and not holds(after, "reference")
        is_aside = listed and holds(after_last(since, "close"), "open")
        if (term.has("reference") or (in_place and (is_number or is_day))) and not is_aside:
            listed.append((term, []))
        else:
            since.append(term)
    if not listed and directed:
        quoted = before_first(after[len(before_first(after, "quote")) + 1 :], "quote")
        yield [], Term(text_of(quoted or after).strip(": "), {"title"}), []
    is_next_clause = directed and holds(gap, "comma") and not holds(gap, "partly", "part")
    if len(gap) > 20 or holds(gap, "which", "not") or is_next_clause:
        return
    for at, (other, tail) in enumerate(listed):
        if at and holds(tail[:1], "is"):
            return
        own = before_first(tail, "comma", "and")
        onward = without(tail[len(own) :], "comma", "and")
        leads_to_a_part = listed[at + 1 :] and holds(without(onward, "filler")[:1], "partly")
        if leads_to_a_part or (holds(tail[-1:], "of") and holds(onward[:1], "filler")):
            # "Supersedes ADR 2, and the retry rule of ADR 5", or "and in part ADR 5".
            yield gap, other, own
            gap = tail[len(own) :]
            continue
        # "Supersedes 3 and 4 in part" qualifies both.
        shares = not without(tail, "comma", "and") and not holds(listed[-1][1][:1], "open", "part")
        yield gap, other, listed[-1][1] if shares else tail
        between = [one for one in _unbracketed(tail) if one.has("and") or not one.has("filler", "quote", "bracket")]
        low, high = (leading_number(listed[min(place, len(listed) - 1)][0].text)[0] for place in (at, at + 1))
        if len(between) == 1 and between[0].has("to") and low and high:
            values = range(low.value + 1, high.value)[:50]
            yield from ((gap, Term(str(low._replace(value=value)), {"reference"}), []) for value in values)
        elif holds(between, "which") or without(without(between, "by")[-1:], "comma", "and", "semicolon"):
            return


def _extent(gap: list[Term], tail: list[Term], *, passive: bool) -> Extent:
    """How much of the old record the terms around the reference take in."""
    tail = before_first(tail, "because", "which")
    opening = without(tail, "and", "filler", *PUNCTUATION)[:1]
    for at, term in enumerate(tail):
        following = tail[at + 1 : at + 2]
        # In "ADR 7 (Partial indexes)" the word belongs to a title.
        in_title = at and holds(following, "word") and following[0].text.isascii()
        is_part = term.has("part") and not passive and (term in opening or holds(following, "number"))
        if (term.has("limit") and term in opening) or ((term.has("partly") or is_part) and not in_title):
            return "part"
    if passive:
        # Other words describe the successor, of which any part may do the replacing.
        return "part" if holds(without(gap, *PUNCTUATION)[:1], "partly") else "whole"
    nouns = [one for one in without(tail, "filler", "date", "quote")[:1] if one.has("word", "number")]
    is_named = without(gap, *NEUTRAL) or any(not (one.text.istitle() and one.text.isalpha()) for one in nouns)
    return "part" if holds(gap, "partly", "part") else "named" if is_named else "whole"


def says_nothing(after: list[Term]) -> bool:
    """Whether a link phrase is followed by "none", a dash, or a template's blank."""
    rest = without(after, "colon", "quote", "open", "filler")
    if not rest or rest[0].has("nothing", "blank") or text_of(rest[:2]).lower() == "n /":
        return True
    is_dash = rest[0].has("dash") and holds(after[:1], "colon")
    return is_dash or (rest[0].has("bracket") and not holds(rest[1:2], "reference", "number", "date"))


def _own_part(after: list[Term]) -> list[Term]:
    """The terms up to the end of a verb's clause. Only in a field does a semicolon surely continue a list."""
    ends = ("stop", *_VERBS) if holds(after[:1], "colon") else ("stop", "semicolon", *_VERBS)
    depth = 0
    for at, term in enumerate(after):
        depth += term.has("open") - term.has("close")
        if depth < 0 or (term.has(*ends) and (not depth or not holds(after[:at], "reference"))):
            return after[:at]
    return after


def _unbracketed(terms: list[Term]) -> list[Term]:
    kept: list[Term] = []
    for term in terms:
        closes = term.has("close") and holds(kept, "open")
        kept = kept[: -len(after_last(kept, "open")) - 1] if closes else [*kept, term]
    return kept
