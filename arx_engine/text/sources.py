"""The `source` of an imported record: its file, its number ("ADR 24"), and the links that lead to it."""

import posixpath
import re
import unicodedata
from collections.abc import Container, Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

Key = TypeVar("Key")

EXTENSIONS = ("md", "markdown", "mdx", "rst", "adoc", "asciidoc", "txt")
EXTENSION = rf"\.(?i:{'|'.join(EXTENSIONS)}|html?)"
TOMBSTONE_SOURCE = "imported_from"
"""The key of an import's tombstone, so that `source` always leads to a record's text."""
DAY = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)"

_DECISION = "(?:entscheidung|d[ée]cisi[oó]n|decisão|決定|决策|決策|决定)"
_ANY_RECORD = frozenset("adr adrs madr decision decisions record records no number".split())
# In "DEC-2024-007" and "D-20240311-02" the number follows a year or a day.
_YEAR = r"(?:(?<=[a-z][-_])20\d\d(?:\d{4})?-(?=\d{2,4}(?!-?\d)))?"
_NUMBER = rf"(?i)[\W_]*((?:[a-z]++[-_ .#]*+){{0,4}}?){_YEAR}(?!{DAY})(\d{{1,6}})([a-z](?![a-z]))?(?!\d|\.\d)"
CITATION = r"(?a)(?<![\w-])(?:[A-Z]+-)?(?i:adr)[-_ #]{0,2}(?:[A-Z]+-)?\d{1,6}(?![^\W_]|\.\d)"
"""Finds "ADR-12" in running text or in code."""


class Number(NamedTuple):
    series: frozenset[str]
    """The words that tell `API-ADR-3` from `UI-ADR-3`."""
    value: int
    letter: str = ""

    def __str__(self) -> str:
        return f"{'-'.join(sorted(self.series)).upper() or 'ADR'}-{self.value}{self.letter}"


def leading_number(text: str) -> tuple[Number | None, str]:
    """Return the number that a name, a title or a label begins with, and the rest."""
    found = re.match(_NUMBER, text[:300])
    if not found:
        return None, text
    words = frozenset(re.findall("[a-z]+", found[1].lower()))
    padded = found[2].startswith("0") and len(found[2]) > 1
    # "use-http-2", "Python 3" and "S3" hold a number, but are not numbered.
    abbreviation = found[1].isupper() and len(found[1]) > 1
    if words and not (padded or abbreviation or words & _ANY_RECORD or words <= {"rfc", "dr"}):
        return None, text
    number = Number(words - _ANY_RECORD, int(found[2]), (found[3] or "").lower())
    return number, text[found.end() :]


def source_file(source: str) -> str:
    """Return the file of a source, without the `#anchor` of a record that shares it with others."""
    found = re.match(rf"(.*?{EXTENSION})#", source) if "#" in source else None
    return found[1] if found else source


def heading_anchor(heading: str) -> str:
    """Return the anchor that a code host gives the first heading with this text."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") or "section"


def bare_path(path: str) -> str:
    """Drop what differs between a file's path and its published page's. A README stands for its folder."""
    path = re.sub(rf"{EXTENSION}$", "", path.rstrip("/"))
    return re.sub(r"(?i)(?<=[^/])/(?:readme|_?index)$", "", path)


def record_number(source: str, body: str) -> Number | None:
    """Return the number in a record's file name, or else the one in its heading or its `id`."""
    in_log = source != source_file(source)
    named = None if in_log else leading_number(posixpath.basename(bare_path(source)))[0]
    head = body[:1000]
    candidates = [f"KEP-{value}" for value in re.findall(r"(?m)^kep-number: *[\"']?(\d+)", head)]
    candidates += re.findall(r"(?im)^\W*(?:id|number|adr|title)[*\"']*:(.*)", head)
    candidates += re.findall(r"(?m)^[#=]+ (.*)|^(.+)\n[-=]{3}", head)[:1]
    for candidate in candidates:
        text = "".join(candidate).strip()
        number = heading_number(text) if in_log else _title_number(text)
        if not number:
            continue
        if not named:
            return number
        if number[1:] == named[1:]:
            return named._replace(series=named.series | number.series)
    return named


def heading_number(heading: str) -> Number | None:
    """Return the number in the heading of a log's section. It may follow a date or a time, and "D7" is one too."""
    text = re.sub(rf"^(?:<a [^<>]*>(?:</a>)?|{DAY}|\d\d?(?::\d\d){{1,2}}|[\W_])*", "", heading[:300])
    text = re.sub(rf"(?i)^{_DECISION}(?=[-_ #]*\d)", "decision ", text)
    return _title_number(re.sub(r"^(?!V)([A-Z])(?=\d)", r"\1-", text))  # "V2" is a version.


def _title_number(title: str) -> Number | None:
    number, rest = leading_number(title)
    # "3 ways to ..." is not numbered.
    return None if re.match(r"[1-9]", title) and not re.match(r"$|[.:)\]、．]| [-–—|·]", rest) else number


def record_label(source: str, body: str) -> str | None:
    """Return what people call the record: "ADR-24", or "API-3" where its number has a series."""
    number = record_number(source, body)
    return str(number) if number else None


def numbered(citation: str, labels: Mapping[Key, str]) -> list[Key]:
    """Return the keys of the labels that "ADR 24", `adr-24`, `ADR024` or `D-24` names. Other text names none."""
    cited = _cited(citation)
    if not cited:
        return []
    ending = f"-{cited.value}{cited.letter}"
    fitting = {key: _cited(label) for key, label in labels.items() if label.endswith(ending)}
    exact = [key for key, number in fitting.items() if number == cited]
    return exact or [key for key, number in fitting.items() if number and cited.series <= number.series]


def is_citation(text: str) -> bool:
    """Tell whether `text` has the shape of a record's number, so that labels are worth loading."""
    return _cited(text) is not None


def _cited(text: str) -> Number | None:
    found = re.fullmatch(_NUMBER, text.strip()[:100])
    if not found or not found[1]:
        return None
    words = frozenset(re.findall("[a-z]+", found[1].lower()))
    return Number(words - _ANY_RECORD, int(found[2]), (found[3] or "").lower())


def link_targets(body: str) -> list[str]:
    """Return where the Markdown links of a body lead."""
    found = re.findall(r"(?m)\]\(<?([^\s()<>]{1,500})|^ {0,3}\[[^\]\n]{1,200}\]: *<?([^\s<>]{1,500})", body)
    return list(dict.fromkeys(inline or defined for inline, defined in found))


def link_candidates(target: str, source: str | None) -> list[str]:
    """Return the sources that a link may mean, the likeliest first. `source` is that of the entry that holds it."""
    address, _, anchor = unicodedata.normalize("NFC", unquote(target)).partition("#")
    address = address.partition("?")[0].replace("\\", "/")
    own_file = source_file(source or ".arx/journal/")
    if hosted := re.match(r"https?://.*?/(?:blob|tree|src)/[^/]+/(.+)", address):
        paths = [hosted[1]]
    elif re.match(r"[a-zA-Z][\w+.-]+:|//", address):
        return []
    elif not address:
        return [f"{own_file}#{anchor.lower()}"] if source and anchor else []
    else:
        paths = [posixpath.join(posixpath.dirname(own_file), address), address.lstrip("/")]
    candidates = []
    for path in dict.fromkeys(map(posixpath.normpath, paths)):
        if anchor:
            candidates.append(f"{path}#{anchor.lower()}")
        page = bare_path(path)
        candidates += [path, f"{page}.md", f"{page}/README.md", f"{page}/index.md"]
    return list(dict.fromkeys(candidates))


def linked_source(target: str, source: str | None, known: Container[str]) -> str | None:
    """Return which of the `known` sources a link leads to, if any."""
    return next((one for one in link_candidates(target, source) if one in known), None)
