"""The records in a set of files: each one's number, title, status, claims, dates and scope."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from arx_engine import limits
from arx_engine.adr.claims import (
    NEUTRAL,
    Scanner,
    Term,
    after_last,
    before_first,
    claims,
    holds,
    without,
)
from arx_engine.adr.files import Source
from arx_engine.adr.logs import is_changelog, records_in
from arx_engine.adr.outline import (
    DECLARING,
    DIGIT_OR_LINK,
    LINK_END,
    LINK_START,
    LINK_TARGET,
    Outline,
    Statement,
    Zone,
    plain,
)
from arx_engine.adr.status import (
    STATUS_ZONES,
    DateReader,
    Parsed,
    Status,
    is_legend,
    is_menu,
    stated_status,
    wordless_status,
)
from arx_engine.adr.vocabulary import ENDED, LINK_VERBS, STAGES, Vocabulary, key_of, vocabulary_of
from arx_engine.text.clean import clip
from arx_engine.text.sources import (
    DAY,
    EXTENSION,
    bare_path,
    heading_number,
    leading_number,
    link_targets,
    record_number,
    source_file,
)

TYPES = {"proposed": "proposal", "deferred": "defer"}  # by stage; any other makes a decision
LOG = "it is a log of several records"

_MOST_SCOPES = 100
_SEPARATOR = r"(?: ?[:|–—·｜] ?| -+ )"
_ID = (
    r"(?:[A-Z]{2,12}[- ])?(?i:adr|(?:architectur\w+ )?decision(?: record)?)[-_ :#]*(?i:no\.? ?)?"
    r"(?:[A-Za-z]{1,12}-|[A-Z]+ )?(?:\d+(?:[-.]\d+)*[a-z]?|X{2,}|N{3,})(?![A-Za-z\d])"
)
_NUMBERING = re.compile(
    rf"^\W*?[\[(]?(?:{_ID}|0\d\d+(?![A-Za-z\d])|(?:[A-Z]{{1,8}}[- ]?)?0\d+(?=[\].:]*[\s:–—-])|(?:RFC|DR|AD)[- ]?\d+\b"
    rf"|\d{{4}}-\d\d-\d\d\b(?: \d\d?(?::\d\d)+)?)[\])]?[\s.:|–—·_-]*"
    rf"|^[\[#]?(?:\d+(?:[-.]\d+)*[a-z]?|N+|X+)(?:[.)\]、．](?!\d)|{_SEPARATOR})"
    rf"|^\d+(?:\.\d+)+ (?=[^a-z\d])|^ADR (?=[A-Z\"“])(?!(?i:template))|[\[(]{_ID}[\])]$|\{{#[\w-]+\}}$"
    r"|(?<=\w)(?<! an| of|Use|use) ADR$"
)
_OWN_NUMBER = re.compile(r"\D*\d+(?:[-.]\d+)*[a-z]?(?:[\])]?(?: ?[:|–—·]|\.? -+ |\. |$)|\]| (?=[^a-z]))")
# What stands apart at either end of a title: in brackets, before the first separator, or after the last.
_APART = (
    r"^[^\w\[(（【]*[\[(（【]([^\])）】]*)[\])）】]",
    r"[\[(（【]([^\[(（【]*)[\])）】]\W*$",
    rf"^(.*?){_SEPARATOR}(?=.)",
    r" [-–—|·]+ ((?:(?! [-–—|·]+ ).)*)$",
)
_REGION = "(?:[-_](?:[A-Z]{2}|Han[st]|cn|tw|br))?"
_LANGUAGE = re.compile(rf"(?:^|(?<=/))([a-z]+){_REGION}/|[-_.]([A-Za-z]{{2}}){_REGION}$")


# The records of a folder


def read(
    files: Sequence[Source], vocabulary: Vocabulary, known: Collection[str], *, named: bool = False
) -> tuple[list[Adr], dict[str, str]]:
    """Return the records, and why each other source is not one. `known` are the sources that the journal has."""
    known_logs = {source_file(name) for name in known if name != source_file(name)}
    numbers = {file.path.name: number for file in files if (number := record_number(file.name, ""))}
    sources: list[Source] = []
    others: dict[str, str] = {}
    for file in files:
        found = records_in(file, vocabulary, known, expected=named or file.name in known_logs)
        if found and file.name not in known_logs and _is_one_record(file, found, vocabulary):
            found = []
        # An index page only sums up records that have files of their own.
        linking = [one for one in found if any(to.rpartition("/")[2] in numbers for to in link_targets(one.text[:500]))]
        repeating = [one for one in found if one.number in numbers.values()]
        if found and max(len(linking), len(repeating)) * 2 <= len(found):
            others[file.name] = LOG
            sources += found
        else:
            sources.append(file)
    scanner = Scanner(vocabulary, {word for source in sources if source.number for word in source.number.series})
    adrs = [Adr(source, scanner) for source in sources]
    others |= {adr.source.name: adr.not_a_record for adr in adrs if adr.not_a_record}
    for file in (file for file in files if others.get(file.name, LOG) != LOG and "log" in vocabulary.kinds(file.page)):
        others[file.name] = "no heading, row or list item in it reads as a record of its own"
    for group in _translations([adr for adr in adrs if not adr.not_a_record], vocabulary):
        original, *translations = sorted(group, key=lambda adr: adr.source.name not in known)
        original.status = max((adr.status for adr in (original, *translations)), key=lambda status: status.progress)
        for other in translations:
            others[other.source.name] = f"it is a translation of {original.source.name}"
            original.translations.append(other.source)
            original.claims += other.claims
    adrs = [adr for adr in adrs if adr.source.name not in others]
    # A template may put the product's name before most titles: "Acme - ".
    starts = Counter(start for adr in adrs for start in re.findall(r"^[^:]{2,40}? [-–—|] ", adr.title))
    for banner in (start for start, count in starts.items() if count >= 5 and count * 2 > len(adrs)):
        for adr in adrs:
            adr.title = adr.tidied(adr.title.removeprefix(banner), []) or adr.title
    return adrs, others


def _is_one_record(file: Source, found: list[Source], vocabulary: Vocabulary) -> bool:
    """Tell whether the rows or items that were `found` are only a table or a list within one record."""
    if not all(one.listing.title for one in found) or (found[1:] and vocabulary.is_a(file.page, "log")):
        return False
    return not Adr(file, Scanner(vocabulary, ())).not_a_record


def read_texts(root: Path, texts: Mapping[str, str], known: Collection[str]) -> list[Adr]:
    """Return the records in these texts, which are given by their paths from the root."""
    files = [Source(root / name, name, name, text) for name, text in texts.items()]
    return read(files, vocabulary_of(root), known)[0]


def _translations(adrs: list[Adr], vocabulary: Vocabulary) -> list[list[Adr]]:
    """Group the records whose paths differ by a language (`a.fr.md`, `fr/a.md`), the likeliest original first."""
    paths = {}
    for adr in adrs:
        page = bare_path(source_file(adr.source.inner))
        tags = [one[0] for one in _LANGUAGE.finditer(page) if "language" in vocabulary.kinds(one[1] or one[2])]
        paths[adr] = (tags[0], bare_path("".join(page.rsplit(tags[0], 1)))) if tags else ("", page)
    pages = Counter(page for _, page in paths.values())
    groups: defaultdict[object, list[tuple[str, Adr]]] = defaultdict(list)
    for adr, (tag, page) in paths.items():
        # "0003-use-es" may only look like a translation, so it must have the name of another.
        by_name = adr.source.in_log or pages[page] > 1 or not adr.number or tag[:1] in ("-", "_")
        section = adr.source.page if adr.source.in_log else ""
        place = (page if by_name else page.rpartition("/")[0], adr.number or section)
        groups[place].append((tag.strip("-_./").lower(), adr))
    distinct = [dict(group) for group in groups.values() if len(dict(group)) == len(group)]
    return [[group[tag] for tag in sorted(group, key=lambda tag: (tag != "", tag != "en", tag))] for group in distinct]


# One record


class Adr:
    def __init__(self, source: Source, scanner: Scanner) -> None:
        self.source = source
        self.translations: list[Source] = []
        self.number = source.number
        self.folder = source.inner.rpartition("#")[0] or bare_path(source.inner).rpartition("/")[0]
        """What it is numbered within: its log, or its folder."""
        self._scanner = scanner
        self._vocabulary = vocabulary = scanner.vocabulary

        listing, text = source.listing, source.titled_text
        outline = Outline(text, source.suffix, vocabulary, title_first=source.in_log, skim=not source.in_log)
        titles = [self.tidied(title, outline.statements) for title in outline.titles[:3]]
        self.heading = plain(next(iter(outline.titles), ""))
        self.title = clip(self._title(titles, outline), limits.TITLE_CHARS)
        folders = bare_path(source.inner.partition("#")[0]).split("/")[:-1]
        self.applies_to = self._scopes_in([listing.scope, *outline.values("applies_to")])
        """Every scope that it lists. The main one may be among them."""
        topics = self._scopes_in([*outline.values("category"), *outline.values("tags")])
        topics = [name for name in topics if len(name) < 40 and not vocabulary.is_a(name, "record", "folder")]
        self.scope = folder_scope(folders, vocabulary) or next(iter(self.applies_to + topics), None)

        parsed = [one for statement in outline.statements if (one := self._parsed(statement))]
        if listing.status and not any(one.zone is Zone.STATUS for one in outline.statements):
            parsed += filter(None, [self._parsed(Statement(Zone.STATUS, listing.status, "status"))])
        declared = [one for one in parsed if one.statement.field == "status"]
        legend = declared[0].statement if is_legend(declared) else None
        if legend:
            parsed = [one for one in parsed if one.statement.zone is not Zone.STATUS]
        self.claims = [claim for one in parsed for claim in one.claims]
        dates_in = partial(self._dates_in, outline)
        self.status = self._stated_status(parsed, dates_in)
        if not self.status.statement:
            self.status = Status(statement=legend or wordless_status(source.text, vocabulary))
        if not self.status.stage:
            self.status = self._status_by_place() or self.status

        in_heading = vocabulary.date.findall(listing.date if listing.title else self.heading)[: source.in_log]
        own_dates = [*in_heading, *(text for one in parsed for text in _own_dates(one))]
        self.dates = sorted(moment for text in own_dates for moment in dates_in(text))
        self.dates = self.dates or dates_in(" | ".join(source.groups))[-1:]
        typed_dates = (text for text in (*outline.values("date"), *in_heading) if re.search(r"\d", text))
        self.unread_date = "" if self.dates else next(typed_dates, "")
        prefix = "[a-z]{1,5}" if source.in_log else "adr"
        in_name = dates_in(re.sub(r"\D", "", "".join(re.findall(rf"(?i)^(?:{prefix}[-_]?)?({DAY})", source.page))))
        self.moment = next(iter(self.dates or in_name), "")
        self.date_from = "record" if self.dates else "name"

        self.not_a_record = ""
        title = next(filter(None, titles), "")
        offers_statuses = bool(legend) or any(is_menu(one.terms) for one in declared)
        if self._is_template(title, outline, offers_statuses):
            self.not_a_record = "it is a template"
        elif self._is_changelog(outline):
            self.not_a_record = "it is a changelog"
        elif not source.in_log and self._is_guide(title, outline, bool(self.number or in_name)):
            self.not_a_record = "it is a guide or an index page, and records no decision of its own"

    @property
    def type(self) -> str:
        return "proposal" if self.status.is_unclear else TYPES.get(self.status.stage, "decision")

    def tidied(self, heading: str, notes: list[Statement]) -> str:
        """Return a title without its number. A remark, as in "Use Bower (superseded)", is moved to `notes`."""
        title = re.sub(f"^{LINK_START}(.*?){LINK_TARGET}.*?{LINK_END}", r"\1", " ".join(heading[:2000].split()))
        for _ in range(5):
            before, title = title, self._without_number(title)
            for place, pattern in enumerate(_APART):
                found = re.search(pattern, title)
                if not found or self._is_blank(title):
                    continue
                is_note = self._is_note(found[1], set_off=self.source.in_log or place < 2)
                if is_note:
                    notes.append(Statement(Zone.STATUS, found[1]))
                if is_note or (not found.start() and self._vocabulary.is_a(found[1], "record", "title")):
                    title = f"{title[: found.start()]} {title[found.end() :]}".strip()
            if title == before:
                break
        enclosed = re.fullmatch(r"[\"“\[{]([^\"“”\[\]{}]*)[\"”\]}]|\(([^()]*)\)", plain(title))
        return (enclosed[0][1:-1] if enclosed and not self._is_blank(title) else plain(title)).strip(" :-–—")

    def _without_number(self, title: str) -> str:
        if self.source.listing.title:
            return title  # It was made without one.
        stated = heading_number(title) if self.source.in_log else leading_number(title)[0]
        is_own = stated and self.number and stated[1:] == self.number[1:]
        own = _OWN_NUMBER.match(title) if is_own else None
        title = (title[own.end() :] if own else _NUMBERING.sub("", title, count=1)).strip(" :-–—·|")
        date = self._vocabulary.date.match(title) if self.source.in_log else None
        return title[date.end() :].lstrip(".,") if date else title

    def _is_note(self, piece: str, *, set_off: bool) -> bool:
        terms = self._with_section_numbers(self._scanner.terms(piece))
        said = without(terms, "partly", *NEUTRAL)
        if self.source.listing.title and not said[1:] and not piece.isupper():
            # An item is a sentence: in "Drop the fax (obsolete)", it is the fax that has ended.
            said = without(said, "deprecated", "rejected", "accepted", "proposed")
        # "Review: weekly" and "Live - at last" are titles, though each begins with a status.
        is_status = holds(said, *(STAGES if set_off or piece.isupper() else (*ENDED, "deferred"))) and not said[1:]
        is_date = self.source.in_log and not said and holds(terms, "date")
        last_clause = without(after_last(terms, "comma", "semicolon"), "partly", *NEUTRAL)
        return is_status or is_date or _is_link(said) or _is_link(last_clause)

    def _with_section_numbers(self, terms: list[Term]) -> list[Term]:
        """Read "replaces §1" as naming a record, in a log that counts them so. "ADR 3 §1" is still a part of one."""
        if not (self.source.in_log and self.number and not self.number.series):
            return terms
        read: list[Term] = []
        for term in terms:
            is_signed = bool(read) and read[-1].text == "§" and term.text.isdigit()
            before = read[-2:-1] if is_signed else read[-1:] if re.fullmatch(r"#\d+", term.text) else []
            if holds(before, *LINK_VERBS, "by", "colon", "and", "comma"):
                term = Term(read.pop().text + term.text if is_signed else term.text, {"reference"})
            read.append(term)
        return read

    def _stated_status(self, parsed: list[Parsed], dates_in: DateReader) -> Status:
        if self.source.listing.title:
            # Of an item, "Replaced with a web form" more often says what was decided than what became of it.
            notices = [one for one in parsed if not holds(before_first(one.terms, "stop", "dash", "open"), "word")]
            parsed = [one for one in parsed if one.statement.zone is Zone.STATUS or one in notices]
        keys = [one for one in parsed if one.statement.field == "status"][:1]
        if not (keys and self.number and "kep" in self.number.series):
            return stated_status(parsed, self._vocabulary, dates_in)
        # A KEP's key is its status. Its text tells of the stages of a feature, in the same words.
        status = stated_status(keys, self._vocabulary, dates_in)
        return status._replace(stage="proposed") if status.word == "provisional" else status

    def _is_blank(self, title: str) -> bool:
        last = re.split(_SEPARATOR, title)[-1].partition(",")[0]
        bare = re.sub(r"(?i)\b(?:m?adr|decision|record)\b", "", last)
        kinds = self._vocabulary.kinds(last) | self._vocabulary.kinds(bare)
        return bool(kinds & {"blank", "template"} or re.match(r"(?i)[\[{<].*(?:tit|name|decis|descri)", last))

    def _is_generic(self, title: str) -> bool:
        """Tell whether a title says only what kind of document this is."""
        return not re.search(r"\w", title) or "record" in self._vocabulary.kinds(title.rpartition(" - ")[2])

    def _title(self, candidates: list[str], outline: Outline) -> str:
        name = self.source.page
        for title in candidates:
            # A record may be about decision records, but is not called "Decision record".
            is_generic = self._is_generic(title) and not title.endswith("s")
            if not (is_generic or self._is_blank(title) or (title == name and " " not in name and not name.istitle())):
                return title
        if self.source.in_log:
            texts = [plain(statement.text) for statement in outline.statements if not statement.field]
            labelled = (text.partition(":") for text in texts)
            decided = [value for label, _, value in labelled if "record" in self._vocabulary.kinds(label)]
            return clip(next(filter(str.strip, (*decided, *texts)), name), 100)
        # The text shows which words of the file's name are abbreviations.
        used = Counter(re.findall(r"[^\W_]+", self.source.text[:100_000]))
        parts = re.split(r"[-_\s.]+", unnumbered(name))
        title = " ".join(max(word, word.upper(), key=used.__getitem__) if word[1:] else word for word in parts).strip()
        return title[:1].upper() + title[1:] or name

    def _parsed(self, statement: Statement) -> Parsed | None:
        """Cut a statement into terms and claims, unless it can give no status, date or link."""
        if statement.zone is Zone.OPTIONS or statement.field not in ("", "status", "date"):
            return None
        if statement.zone not in STATUS_ZONES:
            may_name_a_record = DIGIT_OR_LINK.search(statement.text)
            if not may_name_a_record or self._vocabulary.kinds_within(statement.text).isdisjoint(LINK_VERBS):
                return None
        label, _, value = statement.text.partition(": ")
        is_labelled = statement.zone is Zone.SUMMARY and self._vocabulary.kinds(label) & {"decision", "prose"}
        terms = self._scanner.terms(value if is_labelled and not re.search(r"\d", label) else statement.text)
        if self.source.listing.title and statement.zone is Zone.SUMMARY and holds(terms, "superseded"):
            # A cell is too short for "Superseded by D-7" to be a note on one passage of it.
            statement = statement._replace(zone=Zone.LINKS)
        terms = self._with_section_numbers(terms) if statement.zone is Zone.STATUS else terms
        terms = [Term(term.text, {"this"}) if self._is_own_number(term) else term for term in terms]
        found = [] if is_menu(terms) else list(claims(statement, terms))
        # What follows a date may be a link, but is no status.
        return Parsed(statement, [] if statement.field == "date" else terms, found)

    def _dates_in(self, outline: Outline, text: str) -> list[str]:
        """Read the dates in a text. In "3/4/2024" the language of the record's labels says which is the day."""
        if not re.search(r"\d[-/]\d{4}", text):
            return self._vocabulary.dates_in(text)
        outline.read_skipped()
        day_first = any(self._vocabulary.is_a(name, "day_first") for name in set(outline.names))
        return self._vocabulary.dates_in(text, day_first=day_first)

    def _is_own_number(self, term: Term) -> bool:
        if not (self.number and term.has("reference")) or term.target:
            return False
        # "D-20240311-01" and "D-20240312-01" both have the number 1.
        is_of_another_day = re.search(r"\d{4}-\d", term.text) and term.text not in self.heading
        return heading_number(term.text) == self.number and not is_of_another_day

    def _status_by_place(self) -> Status | None:
        """Take a status from a folder or a heading such as "Rejected", or from a title that is struck out."""
        for place in reversed([*self.source.inner.split("/")[:-1], *self.source.groups]):
            word = self._vocabulary.subject(place)
            kinds = self._vocabulary.kinds(word)
            for stage in kinds & {"proposed", "deferred", *ENDED} if "shelf" not in kinds else ():
                return Status(stage, word, Statement(Zone.STATUS, place))
        if re.match(r"#+ +(?:\S*\d\S*[^\w~]+)?~~[^~\n]+~~ *(?:\n|$)", self.source.titled_text):
            return Status("deprecated", "struck out", Statement(Zone.STATUS, f"~~{self.heading}~~"))
        return None

    def _scopes_in(self, values: list[str]) -> list[str]:
        filled_in = (text for text in map(plain, values) if not re.search(r"[{<|…]", text))
        items = (item for text in filled_in for item in re.split(r"[,;、，]| (?=#)", text))
        names = (re.sub(r"/?\*.*", "", item).strip(" #[]\"'/.") for item in items)
        # A path may be long, but a sentence is no scope.
        short = (name for name in names if len(name) < (40 if " " in name else 200) and name.count(" ") < 3)
        telling = (name for name in short if key_of(name) and not self._vocabulary.is_a(name, "nothing"))
        return list(dict.fromkeys(telling))[:_MOST_SCOPES]

    def _is_template(self, title: str, outline: Outline, offers_statuses: bool) -> bool:
        # Real records keep a template's title, date or hints too, so one sign is not enough.
        name, untitled, dates = self.source.page, self._is_blank(title), outline.values("date")
        named = self._vocabulary.mentions(name, "template") or bool(re.search(r"(?i)\b(?:x{3,}|n{3,})\b", name))
        signs = untitled + offers_statuses + (bool(dates) and not re.search(r"\d{4}", "".join(dates)))
        if self.source.in_log:
            return untitled
        in_name = record_number(self.source.name, "")
        # A decision may be about templates, or lie in a folder for that subject.
        is_decided = self.status.stage not in ("", "proposed") and "template" not in name.lower()
        is_about_one = is_decided or self._vocabulary.mentions(title, "template")
        is_blank_form = (self._is_filed_as_template() and not is_about_one) or (in_name and offers_statuses)
        if is_blank_form and not (in_name and in_name.value):
            return True
        is_named_only = named and not (self.number and self.number.value)
        if not (is_named_only or untitled or signs + named > 1):
            return False
        outline.read_skipped()
        prose = [plain(one.text) for one in outline.statements if one.zone not in DECLARING]
        hints = [text for text in prose if re.search(r"[?？…]\W*$|^\W*[\[{<（].*[\]}>）]\W*$|\{[^{}]{15,}\}", text)]
        hints += [text for text in prose if "hint" in self._vocabulary.kinds(text.partition(" ")[0])]
        is_unwritten = len("".join(hints)) * 2 >= len("".join(prose)) and any(outline.names)
        if is_named_only:
            return bool(signs or self.number) or is_unwritten or not (self.dates or self.status.stage)
        is_short = len("".join(prose)) < (50 if self.dates else 1500)
        is_only_hints = is_unwritten and not self.dates
        return is_only_hints or (untitled and signs > 1 and is_short)

    def _is_filed_as_template(self) -> bool:
        """Tell whether its folder, or its whole name, says so: "adr-template" does, and "email-template" does not."""
        names = self._vocabulary.subject(unnumbered(self.source.page)), self.folder.rpartition("/")[2]
        return any("template" in self._vocabulary.kinds(name) for name in names)

    def _is_changelog(self, outline: Outline) -> bool:
        if not is_changelog(self.source, self._vocabulary):
            return False
        outline.read_skipped()
        return not (self.status.stage and self._decision_sections(outline))

    def _decision_sections(self, outline: Outline) -> int:
        return len({key_of(name) for name in outline.names if self._vocabulary.is_a(name, "decision")})

    def _is_guide(self, title: str, outline: Outline, numbered: bool) -> bool:
        kinds, mentions, name = self._vocabulary.kinds, self._vocabulary.mentions, self.source.page
        # A README stands for its folder, and "rejected" is no record's name.
        if name != self.source.path.stem and is_grouping(self._vocabulary.subject(name), self._vocabulary):
            return True
        if numbered and (self.status.stage or self._decision_sections(outline) > 1):
            return False
        outline.read_skipped()
        parts = self._decision_sections(outline)
        generic = bool(title) and self._is_generic(title)
        named = "guide" in kinds(title) | kinds("" if numbered and not generic else unnumbered(name))
        # A guide may well explain the sections of a record under their own headings.
        subject = self.heading.rpartition(":")[2]
        about_records = mentions(title, "guide") and (mentions(subject, "record") or "record" in title.lower())
        if about_records or (generic and (named or title.endswith(("s", "og")))):
            return not (numbered and parts > 1)
        if parts > 1 or (parts and (numbered or self.status.word)):
            return False
        links = sum(bool(re.search(rf"{EXTENSION}{LINK_END}", one.text)) for one in outline.statements)
        is_index = links > 1 and links * 2 > len(outline.statements)
        is_evident = (numbered and outline.statements) or (self.status.word and self.dates)
        return named or generic or not (self.status.stage or (is_evident and not is_index))


def _is_link(said: list[Term]) -> bool:
    is_verb = holds(said[:1], *ENDED, "supersedes", "superseded_by", "amends", "amended_by", "amended")
    return is_verb and (holds(said, "reference") or holds(said[1:2], "by"))


def _own_dates(parsed: Parsed) -> list[str]:
    """Return the dates in a statement that may be the day on which the record was made."""
    statement, said = parsed.statement, without(parsed.terms, "partly", "number", *NEUTRAL)
    dates = [term.text for term in parsed.terms[:25] if term.has("date")]
    is_step = statement.zone is Zone.STATUS and holds(said[:1], "proposed", "deferred", "accepted", "rejected")
    is_alone = statement.zone in DECLARING and not said and not holds(parsed.terms, "filler")
    if statement.field == "date":
        return [plain(statement.text)]
    return dates if is_step or is_alone else dates[:1] if statement.zone is Zone.HISTORY else []


def unnumbered(name: str) -> str:
    """Return a file's name without the date or the number that it begins with."""
    return leading_number(re.sub(rf"(?i)^(?:adr[-_]?)?{DAY}", "", name))[1]


def is_grouping(folder: str, vocabulary: Vocabulary) -> bool:
    """Tell whether a folder groups records by status, year or language, and so is not a scope."""
    return folder.isdigit() or bool(vocabulary.kinds(re.sub("-[A-Z]{2}$", "", folder)) & {"shelf", "language", *STAGES})


def folder_scope(folders: Iterable[str], vocabulary: Vocabulary) -> str | None:
    """Make a scope of the folders between the imported one and a record."""
    subjects = [name for name in folders if not is_grouping(name, vocabulary)]
    return "/".join(name for name in subjects if not vocabulary.is_a(name, "record", "folder")) or None
