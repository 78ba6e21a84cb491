"""The status that a record states, told apart from the same words said of something else."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arx_engine.adr.claims import (
    NEUTRAL,
    PUNCTUATION,
    Claim,
    Term,
    after_last,
    before_first,
    holds,
    names_nothing,
    text_of,
    without,
)
from arx_engine.adr.outline import (
    Statement,
    Zone,
    as_markdown,
    plain,
    words,
)
from arx_engine.adr.vocabulary import ENDED, STAGES, Vocabulary
from arx_engine.text.clean import clip

STATUS_ZONES = (Zone.STATUS, Zone.HEADER, Zone.HISTORY)  # where a status can stand
_CLAUSE_ENDS = ("stop", "semicolon", "comma", "open", "close", "dash", "and")
_STATUSES = (*STAGES, "superseded_by", "amended_by")
_STAGE_ALONE = {"undecided": "proposed", "ended": "deprecated"}  # for words that are a status only on their own
# A field, a table's row, or a heading with what stands below it.
_LABEL_AND_VALUE = (
    r"(?m)^[^\w\n]{0,9}(\w[\w ]{0,20}+)[*_ ]*+"
    r"(?:[:：|][*_ ]*+(.+)|:?[*_ ]*+(?=\n(?:[-=~]{3,}\n)?\s*+(?![#=]|---)(.+)))"
)

DateReader = Callable[[str], list[str]]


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

    def quote(self, width: int) -> str:
        """Return the words in which the record gives it."""
        return clip(plain(self.statement.text), width) if self.statement else ""


class Parsed(NamedTuple):
    statement: Statement
    terms: list[Term]
    claims: list[Claim]


def stated_status(parsed: Sequence[Parsed], vocabulary: Vocabulary, dates_in: DateReader) -> Status:
    declared = [one for one in parsed if one.statement.field == "status" and one.terms]
    stated: list[Status] = []
    history: list[Status] = []
    for one in parsed:
        if one.statement.zone in STATUS_ZONES:
            found = history if one.statement.zone is Zone.HISTORY else stated
            found += _statuses(one, dates_in, is_first=one in declared[:1])
    history.sort(key=lambda status: status.moment)
    if history and (history[-1].ended or not stated):
        stated.append(history[-1])
    if stated:
        return _latest(stated)
    # "Supersedes ADR-3" stands among the statuses, but is none.
    declared = [one for one in declared if not _opens_with_a_link(one)]
    return _unusual_status(declared[0], vocabulary) if declared else Status()


def _latest(stated: list[Status]) -> Status:
    furthest = max(stated, key=lambda status: status.progress)
    if furthest.stage == "reinstated" and stated[-1].ended:
        return stated[-1]
    # With dates, a history can go back: accepted, then put on hold; rejected, then accepted after all.
    later = [status for status in stated if "" < furthest.moment < status.moment and status.stage != "amended"]
    return max(later, key=lambda status: status.moment, default=furthest)


def _opens_with_a_link(parsed: Parsed) -> bool:
    opening = without(parsed.terms, "partly", *NEUTRAL)[:1]
    return any(claim.verb in opening and not claim.by_old for claim in parsed.claims)


def _unusual_status(parsed: Parsed, vocabulary: Vocabulary) -> Status:
    terms = before_first(without(parsed.terms, "date", "bracket", "quote"), *PUNCTUATION)
    word = _word(terms)
    for kind, stage in _STAGE_ALONE.items():
        if vocabulary.is_a(word, kind):
            return Status(stage, word, parsed.statement)
    # A team's own status is kept, if it is short enough to show beside a title.
    is_short = 0 < len(word) <= 24 and word.count(" ") < 3 and terms[0].has("word", "filler")
    return Status("", word if is_short else None, parsed.statement)


def wordless_status(text: str, vocabulary: Vocabulary) -> Statement | None:
    """Find a status of which no word is left to read: a sign, a picture, an unticked box or a struck-out word."""
    uncommented = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text[:20_000])
    for label, beside, below in re.findall(_LABEL_AND_VALUE, uncommented):
        value = (beside or below).strip(" |\"'")
        if value and vocabulary.is_a(label, "status") and not re.search(r"\w", plain(words(as_markdown(value)))):
            return Statement(Zone.STATUS, value)
    return None


def is_menu(terms: list[Term]) -> bool:
    """Tell whether terms offer a template's choice of statuses, and so state none."""
    stages = {stage for stage in STAGES for term in terms if stage in term.kinds}
    if len(stages) > 1 and terms[0].has("bracket") and holds(terms, "semicolon"):
        return True
    if len(stages) < 3 or holds(terms, "date"):
        return False
    separators = sum(term.text in ("|", "/", ",", "、", "・", "or") for term in terms)
    return separators > 1 and len(terms) < 5 * len(stages)


def is_legend(declared: Sequence[Parsed]) -> bool:
    """Tell whether the statements of a status section list or explain the statuses that there are."""
    rows = [terms for _, terms, _ in declared if holds(terms[:1], *STAGES) and not holds(terms, "date", "reference")]
    is_explained = {terms[0].text: holds(terms[1:2], "colon", "dash") for terms in rows}
    return len(is_explained) > 3 or sum(is_explained.values()) > 2


def _statuses(parsed: Parsed, dates_in: DateReader, *, is_first: bool) -> Iterator[Status]:
    """Yield each status in a statement. `is_first` is for the first statement that is labelled as a status."""
    statement, terms = parsed.statement, parsed.terms[:100]
    places = [at for at, term in enumerate(terms) if term.has(*_STATUSES)]
    if not places or is_menu(terms):
        return
    for at in places:
        before, term, after = terms[:at], terms[at], terms[at + 1 :]
        if _is_about_another(before, term) or (terms[0].has("proposed") and _is_remark(before, term, after)):
            continue
        opens = not without(before, "partly", *NEUTRAL)
        is_quoted = opens and statement.quoted
        if not (statement.zone is Zone.STATUS or is_quoted or _is_notice(before, term, after, statement.zone)):
            continue
        if not _is_predicate(term, after, opens=is_first and opens, is_quoted=is_quoted):
            continue
        rest = before_first(after, *_CLAUSE_ENDS)
        following = before_first(after[len(rest) + 1 :], *_CLAUSE_ENDS, *_STATUSES)
        clause = after_last(before, *_CLAUSE_ENDS) + rest
        stage = next(stage for stage in reversed(STAGES) if term.has(stage, f"{stage}_by"))
        word = "superseded" if stage == "superseded" else _word([term])
        if stage in ENDED and _is_partial(parsed, term, clause + following[:1]):
            stage, word = "amended", f"partly {word}"
        dates = dates_in(text_of(terms if len(places) == 1 else clause + following))
        yield Status(stage, word, statement, dates[0] if dates else "")


def _is_partial(parsed: Parsed, term: Term, clause: list[Term]) -> bool:
    extents = [claim.extent for claim in parsed.claims if claim.verb is term and claim.by_old]
    if not extents:
        return holds(before_first(clause, "reference", "word"), "partly")
    # "By ADR 7 for orders and ADR 9 for storage" divides the whole record between them.
    is_divided = len(extents) > 1 and not holds(parsed.terms[:100], "partly", "still")
    return "whole" not in extents and not is_divided


def _is_about_another(before: list[Term], term: Term) -> bool:
    """Tell whether a word describes something else, as in "amends ADR 3 (deprecated)" and "option B, rejected"."""
    lead = after_last(before, *_CLAUSE_ENDS)
    if without(lead, "partly", "number", *NEUTRAL):
        return True
    earlier = after_last(before[: len(before) - len(lead)], "stop", "semicolon")
    previous = without(after_last(earlier[:-1], *_CLAUSE_ENDS) or earlier, "number", *NEUTRAL)
    if not previous or holds(lead, "this") or term.has("reinstated"):
        return False
    return holds(previous, "reference") or not holds(previous, *STAGES)


def _is_remark(before: list[Term], term: Term, after: list[Term]) -> bool:
    """Tell whether a word leaves a proposal one, as in "Proposed (implemented)" and "Proposed, partly implemented"."""
    if not term.has("accepted") or holds(before_first(after, *_CLAUSE_ENDS), "date"):
        return False
    return holds(after_last(before, "close"), "open") or holds(before[-1:], "partly")


def _is_notice(before: list[Term], term: Term, after: list[Term], zone: Zone) -> bool:
    """Tell whether a word with no label is a status all the same: it stands alone, or in "This ADR is deprecated"."""
    rest = before_first(after, *_CLAUSE_ENDS)
    if not without(rest if zone is Zone.HISTORY else before + after, *NEUTRAL):
        return True
    if without(before, "partly", *NEUTRAL):
        return False
    if holds(after_last(before, *_CLAUSE_ENDS), "this"):
        return True
    # "Superseded 2024-03-11 - we moved on" and "Replaced by the wiki" name no record to weigh.
    is_by_no_record = holds(rest[:1], "by") and not holds(before + after, "reference", "colon")
    return term.has("superseded", "deprecated") and (is_by_no_record or not without(rest, *NEUTRAL))


def _is_predicate(term: Term, after: list[Term], *, opens: bool, is_quoted: bool) -> bool:
    """Tell whether a status word is neither an adjective, as in "Rejected alternatives", nor an empty field."""
    rest = before_first(after, *_CLAUSE_ENDS)
    said = without(rest, "filler", "is", "date", "partly", "quote")
    named = after[1:] if holds(after[:1], "by") else after
    is_link = not term.has(*STAGES) or (term.has("amended", *ENDED) and holds(after[:1], "by", "colon"))
    if is_link and names_nothing(named):
        return opens and not holds(named[:1], "colon")
    if holds(said[:1], "reference") and term.has(*STAGES):
        return opens and not term.has("superseded")  # "Superseded ADR 3" may be what this record did.
    if term.has("supersedes", "amends") and not opens:
        return holds(said[:1], "by") or not (said or holds(after, "reference"))
    if opens or not said or not term.has(*STAGES):
        return True
    is_explained = said[0].has("colon") and (is_quoted or holds(rest, "date"))
    return is_explained or said[0].has("because", "by", "see")


def _word(terms: list[Term]) -> str:
    return text_of(terms).lower().replace("-", " ").replace("_", " ")
