"""From the files of a folder to the records in it: logs are cut up, and translations are joined."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from arx_engine.adr.files import Source, sections
from arx_engine.adr.records import Adr
from arx_engine.adr.terms import Scanner
from arx_engine.adr.vocabulary import Vocabulary
from arx_engine.text.sources import bare_path, link_targets, record_number, source_file

_REGION = "(?:[-_](?:[A-Z]{2}|Han[st]|cn|tw|br))?"
_LANGUAGE = re.compile(rf"(?:^|(?<=/))([a-z]+){_REGION}/|[-_.]([A-Za-z]{{2}}){_REGION}$")
LOG = "it is a log of several records"


def read(
    files: Sequence[Source], vocabulary: Vocabulary, known: Collection[str], *, named: bool = False
) -> tuple[list[Adr], dict[str, str]]:
    """The records, and why each other source is none. `known` are the sources that the journal has."""
    known_logs = {source_file(name) for name in known if name != source_file(name)}
    numbers = {file.path.name: number for file in files if (number := record_number(file.name, ""))}
    sources: list[Source] = []
    others: dict[str, str] = {}
    for file in files:
        found = sections(file, vocabulary, expected=named or file.name in known_logs)
        # An index page only sums up records that have files of their own.
        linking = [one for one in found if any(to.rpartition("/")[2] in numbers for to in link_targets(one.text[:500]))]
        repeating = [one for one in found if record_number(one.name, one.text) in numbers.values()]
        is_log = max(len(linking), len(repeating)) * 2 <= len(found) and found
        others |= {file.name: LOG} if is_log else {}
        sources += found if is_log else [file]
    series = (record_number(source.name, source.text) for source in sources)
    scanner = Scanner(vocabulary, {word for number in series if number for word in number.series})
    adrs = [Adr(source, scanner) for source in sources]
    others |= {adr.source.name: adr.not_a_record for adr in adrs if adr.not_a_record}
    for file in (file for file in files if others.get(file.name, LOG) != LOG and "log" in vocabulary.kinds(file.page)):
        others[file.name] = "it has no numbered or dated headings of its own; lists and tables are not read"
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


def _translations(adrs: list[Adr], vocabulary: Vocabulary) -> list[list[Adr]]:
    """Records whose paths differ by a language (`a.fr.md`, `a_fr.md`, `fr/a.md`), the likeliest original first."""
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
