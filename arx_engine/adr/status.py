"""What a record says of its own standing."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arx_engine.adr.claims import Claim, says_nothing
from arx_engine.adr.formats import as_markdown, plain, words
from arx_engine.adr.outline import ENDED, STAGES, Statement, Zone
from arx_engine.adr.terms import NEUTRAL, PUNCTUATION, Term, after_last, before_first, holds, text_of, without
from arx_engine.adr.vocabulary import Vocabulary

_CLAUSE_ENDS = ("stop", "semicolon", "comma", "open", "close", "dash", "and")
_STATUSES = (*STAGES, "superseded_by", "amended_by")
# A field, a table's row, or a heading with what stands below it.
_LABEL_AND_VALUE = (
    r"(?m)^[^\w\n]{0,9}(\w[\w ]{0,20}+)[*_ ]*+"
    r"(?:[:：|][*_ ]*+(.+)|:?[*_ ]*+(?=\n(?:[-=~]{3,}\n)?\s*+(?![#=]|---)(.+)))"
)
_ALONE = {"undecided": "proposed", "ended": "deprecated"}  # the stages of words that are a status only on their own


class Status(NamedTuple):
    stage: str = ""  # one of `STAGES`, unless the record states none that is understood
    word: str | None = None
    statement: Statement | None = None
    moment: str = ""

    @property
    def ended(self) -> bool:
        return self.stage in ENDED

    @property
    def is_unclear(self) -> bool:
        """Whether the record states a status, and it is not understood."""
        return bool(self.statement) and not self.stage

    @property
    def progress(self) -> int:
        return ("", *STAGES).index(self.stage)


class Parsed(NamedTuple):
    statement: Statement
    terms: list[Term]
    claims: list[Claim]


def status_of(parsed: Sequence[Parsed], vocabulary: Vocabulary, dates_in: Callable[[str], list[str]]) -> Status:
    declared = [one for one in parsed if one.statement.field == "status" and one.terms]
    found = [status for one in parsed for status in _statuses(one, dates_in, opens=one in declared[:1])]
    steps = [status for status in found if status.statement and status.statement.zone is Zone.HISTORY]
    stated = [status for status in found if status.statement and status.statement.zone is not Zone.HISTORY]
    stated += [one for one in sorted(steps, key=lambda status: status.moment)[-1:] if one.ended or not stated]
    # "Supersedes ADR-3" stands among the statuses, but is none.
    declared = [one for one in declared if not any(_opens(one, claim) for claim in one.claims)]
    if declared and not stated:
        terms = before_first(without(declared[0].terms, "date", "bracket", "quote"), *PUNCTUATION)
        word = _word(terms)
        stage = next((stage for kind, stage in _ALONE.items() if kind in vocabulary.kinds(word)), "")
        # A team's own status is kept, if it is short enough to show beside a title.
        is_short = 0 < len(word) <= 24 and word.count(" ") < 3 and terms[0].has("word", "filler")
        return Status(stage, word if stage or is_short else None, declared[0].statement)
    furthest = max(stated, key=lambda status: status.progress, default=Status())
    if furthest.stage == "reinstated" and stated[-1].ended:
        return stated[-1]
    # With dates, a history can go back: accepted, then put on hold; rejected, then accepted after all.
    later = [status for status in stated if "" < furthest.moment < status.moment and status.stage != "amended"]
    return max(later, key=lambda status: status.moment, default=furthest)


def _opens(parsed: Parsed, claim: Claim) -> bool:
    """Tell whether a statement begins with what its record does to another."""
    return not claim.by_old and without(parsed.terms, "partly", *NEUTRAL)[:1] == [claim.verb]


def wordless_status(text: str, vocabulary: Vocabulary) -> Statement | None:
    """Find a status of which no word is left to read: a sign, a picture, an unticked box or a struck-out word."""
    for found in re.finditer(_LABEL_AND_VALUE, re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text[:20_000])):
        value = (found[2] or found[3] or "").strip(" |\"'")
        if value and "status" in vocabulary.kinds(found[1]) and not re.search(r"\w", plain(words(as_markdown(value)))):
            return Statement(Zone.STATUS, value)
    return None


def is_menu(terms: list[Term]) -> bool:
    """Whether they offer a template's choice of statuses, and so state none."""
    stages = {stage for term in terms for stage in term.kinds.intersection(STAGES)}
    choices = sum(term.text in ("|", "/", ",", "、", "・", "or") for term in terms)
    in_a_row = len(stages) > 2 and choices > 1 and not holds(terms, "date") and len(terms) < 5 * len(stages)
    return in_a_row or (len(stages) > 1 and terms[0].has("bracket") and holds(terms, "semicolon"))


def is_legend(declared: Sequence[list[Term]]) -> bool:
    """Whether the statements of a status section explain or list the statuses that there are."""
    rows = [terms for terms in declared if holds(terms[:1], *STAGES) and not holds(terms, "date", "reference")]
    explained = {terms[0].text: holds(terms[1:2], "colon", "dash") for terms in rows}
    return len(explained) > 3 or sum(explained.values()) > 2


def _statuses(parsed: Parsed, dates_in: Callable[[str], list[str]], *, opens: bool) -> Iterator[Status]:
    statement, terms = parsed.statement, parsed.terms[:100]
    if statement.zone not in (Zone.STATUS, Zone.HEADER, Zone.HISTORY) or is_menu(terms):
        return
    places = [at for at, term in enumerate(terms) if term.has(*_STATUSES)]
    for at in places:
        before, term, after = terms[:at], terms[at], terms[at + 1 :]
        lead, rest = after_last(before, *_CLAUSE_ENDS), before_first(after, *_CLAUSE_ENDS)
        is_first = not without(before, "partly", *NEUTRAL)
        is_quoted = is_first and statement.quoted
        if _is_about_another(before, term) or (holds(terms[:1], "proposed") and _is_remark(before, term, after)):
            continue
        if not (statement.zone is Zone.STATUS or is_quoted or _is_notice(before, term, after, statement.zone)):
            continue
        if not _is_predicate(term, after, rest, opens=opens and is_first, explains=is_quoted or holds(rest, "date")):
            continue
        kinds = {kind.removesuffix("_by") for kind in term.kinds}
        stage = next(stage for stage in reversed(STAGES) if stage in kinds)
        word = "superseded" if stage == "superseded" else _word([term])
        extents = [claim.extent for claim in parsed.claims if claim.verb is term and claim.by_old]
        following = before_first(after[len(rest) + 1 :], *_CLAUSE_ENDS, *_STATUSES)
        if extents:
            # "By ADR 7 for orders and ADR 9 for storage" divides the whole record between them.
            is_divided = len(extents) > 1 and not holds(terms, "partly", "still")
            is_partial = "whole" not in extents and not is_divided
        else:
            is_partial = holds(before_first([*lead, *rest, *following[:1]], "reference", "word"), "partly")
        if stage in ENDED and is_partial:
            stage, word = "amended", f"partly {word}"
        dated = text_of(terms if len(places) == 1 else [*lead, *rest, *following])
        yield Status(stage, word, statement, next(iter(dates_in(dated)), ""))


def _is_about_another(before: list[Term], term: Term) -> bool:
    """In "amends ADR 3 (deprecated)" and "option B, rejected by us" the word describes something else."""
    lead = after_last(before, *_CLAUSE_ENDS)
    if without(lead, "partly", "number", *NEUTRAL):
        return True
    earlier = after_last(before[: len(before) - len(lead)], "stop", "semicolon")
    previous = without(after_last(earlier[:-1], *_CLAUSE_ENDS) or earlier, "number", *NEUTRAL)
    if not previous or holds(lead, "this") or term.has("reinstated"):
        return False
    return holds(previous, "reference") or not holds(previous, *STAGES)


def _is_remark(before: list[Term], term: Term, after: list[Term]) -> bool:
    """ "Proposed (implemented)" and "Proposed, partly implemented" are still proposals."""
    is_bracketed = holds(after_last(before, "close"), "open")
    is_dated = holds(before_first(after, *_CLAUSE_ENDS), "date")
    return term.has("accepted") and not is_dated and (is_bracketed or holds(before[-1:], "partly"))


def _is_notice(before: list[Term], term: Term, after: list[Term], zone: Zone) -> bool:
    """Whether a word outside the status is one all the same: it stands alone, or "This ADR is deprecated"."""
    rest = before_first(after, *_CLAUSE_ENDS)
    if not without(rest if zone is Zone.HISTORY else [*before, *after], *NEUTRAL):
        return True
    if without(before, "partly", *NEUTRAL):
        return False
    # "Superseded 2024-03-11 - we moved on" and "Replaced by the wiki" name no record to weigh.
    is_plain = not without(rest, *NEUTRAL) or (
        holds(rest[:1], "by") and not holds(before + after, "reference", "colon")
    )
    has_subject = holds(after_last(before, *_CLAUSE_ENDS), "this")
    return has_subject or (is_plain and term.has("superseded", "deprecated"))


def _is_predicate(term: Term, after: list[Term], rest: list[Term], *, opens: bool, explains: bool) -> bool:
    """Whether a status word is no adjective, as in "Rejected alternatives", and no empty field."""
    said = without(rest, "filler", "is", "date", "partly", "quote")
    named = after[1:] if holds(after[:1], "by") else after
    is_link = not term.has(*STAGES) or (term.has("amended", *ENDED) and holds(after[:1], "by", "colon"))
    if is_link and says_nothing(named):
        return opens and not holds(named[:1], "colon")
    if holds(said[:1], "reference") and term.has(*STAGES):
        return opens and not term.has("superseded")  # "Superseded ADR 3" may be what this record did.
    if term.has("supersedes", "amends") and not opens:
        return holds(said[:1], "by") or not (said or holds(after, "reference"))
    is_open = opens or not said or not term.has(*STAGES)
    return is_open or said[0].has("because", "by", "see") or (explains and said[0].has("colon"))


def _word(terms: list[Term]) -> str:
    return text_of(terms).lower().replace("-", " ").replace("_", " ")
