"""One source as a record: its number, title, status, claims, dates and scope; or why it is none."""

import re
from collections import Counter
from functools import partial

from arx_engine import limits
from arx_engine.adr.claims import claims
from arx_engine.adr.files import Source, is_changelog
from arx_engine.adr.formats import plain
from arx_engine.adr.outline import DECLARING, ENDED, STAGES, Outline, Statement, Zone
from arx_engine.adr.status import Parsed, Status, is_legend, is_menu, status_of, wordless_status
from arx_engine.adr.terms import NEUTRAL, Scanner, Term, after_last, holds, without
from arx_engine.adr.vocabulary import Vocabulary, key_of
from arx_engine.text.clean import clip
from arx_engine.text.sources import DAY, EXTENSION, bare_path, heading_number, leading_number, record_number

TYPES = {"proposed": "proposal", "deferred": "defer"}  # by stage; any other makes a decision

_SEPARATOR = r"(?: ?[:|–—·｜] ?| -+ )"
_ID = (
    r"(?:[A-Z]{2,12}[- ])?(?i:adr|(?:architectur\w+ )?decision(?: record)?)[-_ :#]*(?i:no\.? ?)?"
    r"(?:[A-Za-z]{1,12}-|[A-Z]+ )?(?:\d+(?:[-.]\d+)*[a-z]?|X{2,}|N{3,})(?![A-Za-z\d])"
)
_NUMBERING = re.compile(
    rf"^\W*?[\[(]?(?:{_ID}|0\d\d+(?![A-Za-z\d])|(?:[A-Z]{{1,8}}[- ]?)?0\d+(?=[\].:]*[\s:–—-])|(?:RFC|DR|AD)[- ]?\d+\b"
    rf"|\d{{4}}-\d\d-\d\d\b)[\])]?[\s.:|–—·_-]*|^[\[#]?(?:\d+(?:[-.]\d+)*[a-z]?|N+|X+)(?:[.)\]、．](?!\d)|{_SEPARATOR})"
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


class Adr:
    def __init__(self, source: Source, scanner: Scanner) -> None:
        self.source, self._scanner, self._vocabulary = source, scanner, scanner.vocabulary
        self.translations: list[Source] = []
        self.number = record_number(source.name, source.text)
        # What it is numbered within: its log, or its folder.
        self.folder = source.inner.rpartition("#")[0] or bare_path(source.inner).rpartition("/")[0]
        outline = Outline(source.text, source.suffix, scanner.vocabulary, title_first=source.in_log)
        titles = [self.tidied(title, outline.statements) for title in outline.titles[:3]]
        self.heading = plain(next(iter(outline.titles), ""))
        self.title = clip(self._title(titles, outline), limits.TITLE_CHARS)
        self.scope = folder_scope(source.inner, scanner.vocabulary) or self._stated_scope(outline)
        parsed = [self._parsed(statement) for statement in outline.statements]
        if source.listed_status and not any(one.statement.zone is Zone.STATUS for one in parsed):
            parsed.append(self._parsed(Statement(Zone.STATUS, source.listed_status, "status")))
        declared = [one.terms for one in parsed if one.statement.field == "status"]
        offers_statuses = is_legend(declared) or any(map(is_menu, declared))
        legend = (
            next(one.statement for one in parsed if one.statement.field == "status") if is_legend(declared) else None
        )
        if legend:
            parsed = [one for one in parsed if one.statement.zone is not Zone.STATUS]
        day_first = any("day_first" in self._vocabulary.kinds(name) for name in outline.names)
        dates_in = partial(self._vocabulary.dates_in, day_first=day_first)
        self.status = status_of(parsed, self._vocabulary, dates_in)
        if not self.status.statement:
            self.status = Status(statement=legend or wordless_status(source.text, self._vocabulary))
        self.status = self.status if self.status.stage else self._status_by_place() or self.status
        self.claims = [claim for one in parsed for claim in one.claims]
        in_heading = self._vocabulary.date.findall(self.heading)[:1] if source.in_log else []
        own_dates = [*in_heading, *(text for one in parsed for text in _own_dates(one))]
        self.dates = sorted(moment for text in own_dates for moment in dates_in(text))
        self.dates = self.dates or dates_in(" | ".join(source.groups))[-1:]
        typed_dates = [text for text in (*outline.values("date"), *in_heading) if re.search(r"\d", text)]
        self.unread_dates = [] if self.dates else typed_dates
        prefix = "[a-z]{1,5}" if source.in_log else "adr"
        named = dates_in(re.sub(r"\D", "", "".join(re.findall(rf"(?i)^(?:{prefix}[-_]?)?({DAY})", source.page))))
        self.moment, self.date_from = next(iter(self.dates or named), ""), "record" if self.dates else "name"
        self.not_a_record, title = "", next(filter(None, titles), "")
        if self._is_template(title, outline, offers_statuses):
            self.not_a_record = "it is a template"
        elif is_changelog(source, self._vocabulary) and not (self.status.stage and self._decision_sections(outline)):
            self.not_a_record = "it is a changelog"
        elif not source.in_log and self._is_guide(title, outline, bool(self.number or named)):
            self.not_a_record = "it is a guide or an index page, and records no decision of its own"

    @property
    def type(self) -> str:
        return "proposal" if self.status.is_unclear else TYPES.get(self.status.stage, "decision")

    def tidied(self, heading: str, notes: list[Statement]) -> str:
        """A title without its number, and without what is added to `notes`: "Use Bower (superseded)"."""
        title = re.sub("^\ue000(.*?)\ue001.*?\ue002", r"\1", " ".join(heading[:2000].split()))
        for _ in range(5):
            title = self._without_number(title)
            for place, pattern in enumerate(_APART):
                found = None if self._is_blank(title) else re.search(pattern, title)
                if not found:
                    continue
                is_note = self._is_note(found[1], set_off=self.source.in_log or place < 2)
                is_label = not found.start() and self._vocabulary.kinds(found[1]) & {"record", "title"}
                notes += [Statement(Zone.STATUS, found[1])] if is_note else []
                if is_note or is_label:
                    title = f"{title[: found.start()]} {title[found.end() :]}".strip()
        enclosed = re.fullmatch(r"[\"“\[{]([^\"“”\[\]{}]*)[\"”\]}]|\(([^()]*)\)", plain(title))
        return (enclosed[0][1:-1] if enclosed and not self._is_blank(title) else plain(title)).strip(" :-–—")

    def _without_number(self, title: str) -> str:
        stated = heading_number(title) if self.source.in_log else leading_number(title)[0]
        is_own = stated and self.number and stated[1:] == self.number[1:]
        own = _OWN_NUMBER.match(title) if is_own else None
        title = (title[own.end() :] if own else _NUMBERING.sub("", title, count=1)).strip(" :-–—·|")
        date = self._vocabulary.date.match(title) if self.source.in_log else None
        return title[date.end() :].lstrip(".,") if date else title

    def _is_note(self, piece: str, *, set_off: bool) -> bool:
        terms = self._scanner.terms(piece)
        said = without(terms, "partly", *NEUTRAL)
        # "Review: weekly" and "Live - at last" are titles, though each begins with a status.
        is_status = holds(said, *(STAGES if set_off or piece.isupper() else (*ENDED, "deferred"))) and not said[1:]
        is_date = self.source.in_log and not said and holds(terms, "date")
        last_clause = without(after_last(terms, "comma", "semicolon"), "partly", *NEUTRAL)
        return is_status or is_date or _is_link(said) or _is_link(last_clause)

    def _is_blank(self, title: str) -> bool:
        last = re.split(_SEPARATOR, title)[-1].partition(",")[0]
        bare = re.sub(r"(?i)\b(?:m?adr|decision|record)\b", "", last)
        kinds = self._vocabulary.kinds(last) | self._vocabulary.kinds(bare)
        return bool(kinds & {"blank", "template"} or re.match(r"(?i)[\[{<].*(?:tit|name|decis|descri)", last))

    def _is_generic(self, title: str) -> bool:
        """Whether it says only what kind of document this is."""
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
        words = re.split(r"[-_\s.]+", unnumbered(name))
        title = " ".join(max(word, word.upper(), key=used.__getitem__) if word[1:] else word for word in words).strip()
        return title[:1].upper() + title[1:] or name

    def _parsed(self, statement: Statement) -> Parsed:
        # Prose matters only where it may name another record.
        is_mute = statement.zone not in (*DECLARING, Zone.HISTORY) and not re.search("[\\d\ue000]", statement.text)
        if is_mute or statement.zone is Zone.OPTIONS or statement.field not in ("", "status", "date"):
            return Parsed(statement, [], [])
        label, _, value = statement.text.partition(": ")
        is_labelled = statement.zone is Zone.SUMMARY and self._vocabulary.kinds(label) & {"decision", "prose"}
        terms = self._scanner.terms(value if is_labelled and not re.search(r"\d", label) else statement.text)
        terms = [Term(term.text, {"this"}) if self._is_own_number(term) else term for term in terms]
        found = [] if is_menu(terms) else list(claims(statement, terms))
        # What follows a date may be a link, but is no status.
        return Parsed(statement, [] if statement.field == "date" else terms, found)

    def _is_own_number(self, term: Term) -> bool:
        if not (self.number and term.has("reference")) or term.target:
            return False
        # "D-20240311-01" and "D-20240312-01" both have the number 1.
        is_of_another_day = re.search(r"\d{4}-\d", term.text) and term.text not in self.heading
        return heading_number(term.text) == self.number and not is_of_another_day

    def _status_by_place(self) -> Status | None:
        """A record with no status of its own: in a folder or below a heading such as "Rejected", or struck out."""
        for place in reversed([*self.source.inner.split("/")[:-1], *self.source.groups]):
            word = self._vocabulary.subject(place)
            kinds = self._vocabulary.kinds(word)
            for stage in kinds & {"proposed", "deferred", *ENDED} if "shelf" not in kinds else ():
                return Status(stage, word, Statement(Zone.STATUS, place))
        if re.match(r"#+ +(?:\S*\d\S*[^\w~]+)?~~[^~\n]+~~ *(?:\n|$)", self.source.text):
            return Status("deprecated", "struck out", Statement(Zone.STATUS, f"~~{self.heading}~~"))
        return None

    def _stated_scope(self, outline: Outline) -> str | None:
        texts = [plain(text) for field in ("applies_to", "category", "tags") for text in outline.values(field)]
        filled_in = (text for text in texts if not re.search(r"[{<|…]", text))
        items = (item for text in filled_in for item in re.split(r"[,;、，]| (?=#)", text))
        names = (re.sub(r"/?\*.*", "", item).strip(" #[]\"'/.") for item in items)
        short = (name for name in names if key_of(name) and len(name) < 40 and name.count(" ") < 3)
        telling = (name for name in short if not self._vocabulary.kinds(name) & {"nothing", "record", "folder"})
        return next(telling, None)

    def _is_template(self, title: str, outline: Outline, offers_statuses: bool) -> bool:
        """Real records keep a template's title, date or hints too, so one sign is not enough."""
        name, untitled, dates = self.source.page, self._is_blank(title), outline.values("date")
        named = self._vocabulary.mentions(name, "template") or bool(re.search(r"(?i)\b(?:x{3,}|n{3,})\b", name))
        signs = untitled + offers_statuses + (bool(dates) and not re.search(r"\d{4}", "".join(dates)))
        prose = [plain(one.text) for one in outline.statements if one.zone not in DECLARING]
        hints = [text for text in prose if re.search(r"[?？…]\W*$|^\W*[\[{<（].*[\]}>）]\W*$|\{[^{}]{15,}\}", text)]
        hints += [text for text in prose if "hint" in self._vocabulary.kinds(text.partition(" ")[0])]
        is_unwritten = len("".join(hints)) * 2 >= len("".join(prose)) and any(outline.names)
        if self.source.in_log:
            return untitled
        in_name = record_number(self.source.name, "")
        # A decision may be about templates, or lie in a folder for that subject.
        is_decided = self.status.stage not in ("", "proposed") and "template" not in name.lower()
        is_about_one = is_decided or self._vocabulary.mentions(title, "template")
        is_blank_form = (self._is_filed_as_template() and not is_about_one) or (in_name and offers_statuses)
        if is_blank_form and not (in_name and in_name.value):
            return True
        if named and not (self.number and self.number.value):
            return bool(signs or self.number) or is_unwritten or not (self.dates or self.status.stage)
        is_short = len("".join(prose)) < (50 if self.dates else 1500)
        is_only_hints = is_unwritten and not self.dates and (untitled or signs + named > 1)
        return is_only_hints or (untitled and signs > 1 and is_short)

    def _is_filed_as_template(self) -> bool:
        """Tell whether its folder, or its whole name, says so: "adr-template" does, and "email-template" does not."""
        names = self._vocabulary.subject(unnumbered(self.source.page)), self.folder.rpartition("/")[2]
        return any("template" in self._vocabulary.kinds(name) for name in names)

    def _decision_sections(self, outline: Outline) -> int:
        return len({key_of(name) for name in outline.names if "decision" in self._vocabulary.kinds(name)})

    def _is_guide(self, title: str, outline: Outline, numbered: bool) -> bool:
        kinds, mentions, name = self._vocabulary.kinds, self._vocabulary.mentions, self.source.page
        # A README stands for its folder, and "rejected" is no record's name.
        if name != self.source.path.stem and is_shelf(self._vocabulary.subject(name), self._vocabulary):
            return True
        sections = self._decision_sections(outline)
        generic = bool(title) and self._is_generic(title)
        named = "guide" in kinds(title) | kinds("" if numbered and not generic else unnumbered(name))
        # A guide may well explain the sections of a record under their own headings.
        subject = self.heading.rpartition(":")[2]
        about_records = mentions(title, "guide") and (mentions(subject, "record") or "record" in title.lower())
        if about_records or (generic and (named or title.endswith(("s", "og")))):
            return not (numbered and (self.status.stage or sections > 1))
        if sections > 1 or (numbered and (sections or self.status.stage)) or (sections and self.status.word):
            return False
        links = sum(bool(re.search(rf"{EXTENSION}\ue002", one.text)) for one in outline.statements)
        is_index = links > 1 and links * 2 > len(outline.statements)
        is_evident = (numbered and outline.statements) or (self.status.word and self.dates)
        return named or generic or not (self.status.stage or (is_evident and not is_index))


def _is_link(said: list[Term]) -> bool:
    is_verb = holds(said[:1], *ENDED, "supersedes", "superseded_by", "amends", "amended_by", "amended")
    return is_verb and (holds(said, "reference") or holds(said[1:2], "by"))


def _own_dates(parsed: Parsed) -> list[str]:
    """Dates in prose are about other things, and the day on which it ended is not that on which it was made."""
    statement, said = parsed.statement, without(parsed.terms, "partly", "number", *NEUTRAL)
    dates = [term.text for term in parsed.terms[:25] if term.has("date")]
    is_step = statement.zone is Zone.STATUS and holds(said[:1], "proposed", "deferred", "accepted", "rejected")
    is_alone = statement.zone in DECLARING and not said and not holds(parsed.terms, "filler")
    if statement.field == "date":
        return [plain(statement.text)]
    return dates if is_step or is_alone else dates[:1] if statement.zone is Zone.HISTORY else []


def unnumbered(name: str) -> str:
    """A file's name without the date or the number that it begins with."""
    return leading_number(re.sub(rf"(?i)^(?:adr[-_]?)?{DAY}", "", name))[1]


def is_shelf(folder: str, vocabulary: Vocabulary) -> bool:
    """Whether a folder files records by standing, year or language."""
    return folder.isdigit() or bool(vocabulary.kinds(re.sub("-[A-Z]{2}$", "", folder)) & {"shelf", "language", *STAGES})


def folder_scope(inner: str, vocabulary: Vocabulary) -> str | None:
    steps = [step for step in bare_path(inner.partition("#")[0]).split("/")[:-1] if not is_shelf(step, vocabulary)]
    return "/".join(step for step in steps if not vocabulary.kinds(step) & {"record", "folder"}) or None
