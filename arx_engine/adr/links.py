"""The links between records, from what each side says. A wrong link is worse than none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from arx_engine.adr.claims import Claim
from arx_engine.adr.outline import DECLARING, PROSE, Zone, plain
from arx_engine.adr.records import Adr, unnumbered
from arx_engine.adr.status import Status
from arx_engine.graph import circles, predecessors_first
from arx_engine.text.clean import clip
from arx_engine.text.sources import DAY, EXTENSION, bare_path, heading_number, leading_number, link_candidates

_ABSENT = "is not a record in this folder"
_MOST_IN_A_DAY = 50  # of which one is still looked for by its words

Pair = tuple[Adr, Adr]
"""The old record, and the new one that links to it."""


class Unresolved(NamedTuple):
    """Something that a source says, and that the import did not act on."""

    source: str
    reason: str
    text: str | None = None


class Links:
    def __init__(self, adrs: Sequence[Adr]) -> None:
        """Settle the links between these records, and update each record's status to agree with them."""
        self.unresolved: dict[Unresolved, None] = {}
        self._place = {adr: at for at, adr in enumerate(adrs)}
        self._claims: defaultdict[Pair, list[Claim]] = defaultdict(list)
        catalogue = _Catalogue(adrs)
        found_claims = [(adr, claim, catalogue.find(claim, adr)) for adr in adrs for claim in adr.claims]
        for adr, claim, other in found_claims:
            if isinstance(other, Adr):
                self._add_claim(adr, claim, other)
        self._has_successor = {
            old for (old, _), said in self._claims.items() if any(one.names_successor for one in said)
        }
        links = {pair: kind for pair in self._claims if (kind := self._kind(*pair))}
        self._break_circles(links)
        # A repeated number is no longer in doubt once the other side has named this record.
        settled = {(one, other.number and other.number.value) for pair in links for one, other in (pair, pair[::-1])}
        for adr, claim, other in found_claims:
            number = heading_number(claim.other.text)
            is_unknown = isinstance(other, str) and claim.sure and not (number and (adr, number.value) in settled)
            is_reference = claim.other.has("reference", "number")
            is_linked = isinstance(other, Adr) and links.get((adr, other)) == "supersedes"
            ends_it = claim.names_successor and (is_linked or (is_unknown and claim.directed and is_reference))
            # A "Superseded by" line overrules an "Accepted" that was left standing.
            if ends_it and not adr.status.ended:
                adr.status = Status("superseded", "superseded", claim.statement)
            # Records also replace and build on things that are no records: a script, a ticket, a wiki page.
            is_declared = claim.names_successor and claim.statement.zone in DECLARING
            if is_unknown and ((is_reference and number) or (is_declared and not claim.verb.has("deprecated"))):
                self._report(adr, f"'{clip(claim.other.text or claim.other.target, 80)}' {other}", claim)
        self.order = predecessors_first(adrs, _successors(links))
        self.successors: defaultdict[Adr, list[Adr]] = defaultdict(list)
        self.relations: defaultdict[Adr, list[tuple[str, Adr]]] = defaultdict(list)  # its links that end nothing
        for old, new in sorted(links, key=lambda pair: [self._place[adr] for adr in pair]):
            if links[old, new] == "supersedes":
                self.successors[old].append(new)
            else:
                self.relations[new].append((links[old, new], old))

    def _add_claim(self, adr: Adr, claim: Claim, other: Adr) -> None:
        backward = _is_earlier(other, adr) if claim.by_old else _is_earlier(adr, other)
        # "See ADR 7" matters only where a record says that it has ended.
        with_status = claim.statement.zone is Zone.STATUS or claim.statement == adr.status.statement
        if claim.verb.has("see") and (backward or not (adr.status.ended and with_status)):
            return
        if backward and not claim.directed:
            claim = claim._replace(by_old=not claim.by_old, sure=claim.sure and not claim.by_old)
        elif backward and claim.statement.zone in PROSE:
            # In prose, a link that runs against time is more likely about something else.
            claim = claim._replace(sure=False, planned=False)
        self._claims[(adr, other) if claim.by_old else (other, adr)].append(claim)

    def _kind(self, old: Adr, new: Adr) -> str | None:
        grounds = [claim for claim in self._claims[old, new] if claim.verb.has("rests_on")]
        said = [claim for claim in self._claims[old, new] if claim not in grounds and old.status.stage != "reinstated"]
        replacing = [claim for claim in said if not claim.verb.has("amends", "amended_by", "amended")]
        by_old = [claim for claim in said if claim.by_old]
        claimed = any(claim.sure and claim.extent == "whole" and not claim.by_old for claim in said)
        partial = any(claim.extent == "part" and not claim.planned for claim in said)
        declared = [claim for claim in replacing if claim.statement.zone in DECLARING]
        # It calls itself superseded and names no successor firmly, so a looser word on either side is enough.
        lacks_a_successor = old.status.stage == "superseded" and old not in self._has_successor and replacing
        is_likely = new.status.stage != "rejected" and (claimed or not _is_earlier(new, old))
        is_named = any(claim.names_successor for claim in said) and (old.status.ended or not partial)
        is_agreed = old.status.ended and by_old and any(one.sure and one.extent != "part" for one in replacing)
        if is_named or is_agreed or (lacks_a_successor and (is_likely or any(one.by_old for one in declared))):
            return "supersedes"
        planned = any(claim.planned and claim.extent == "whole" for claim in said)
        if (new.status.stage == "proposed" or new.status.is_unclear) and (claimed or planned) and not partial:
            return "challenges"
        if new.status.stage in ("deferred", "rejected") and not any(claim.sure for claim in by_old):
            if claimed:
                self._report_pair(
                    old, new, f"the newer record is '{new.status.word}' and the older does not confirm it"
                )
        elif any(claim.sure for claim in said):
            return "supersedes" if claimed and not partial else "amends"
        elif any(claim.planned or claim.statement.zone is Zone.STATUS for claim in replacing):
            self._report_pair(old, new, "the wording leaves it open whether the whole record is superseded")
        return "rests_on" if any(claim.sure for claim in grounds) else None

    def _break_circles(self, links: dict[Pair, str]) -> None:
        """Drop the links that form a circle, since an entry can link only to one that is already there."""
        # Of the links that end nothing, those that run against time are dropped first.
        ending = {pair for pair, kind in links.items() if kind == "supersedes"}
        backward = {pair for pair in links if not _is_earlier(*pair)}
        for suspects in (ending, backward - ending, links.keys() - ending):
            groups = circles(self._place, _successors(ending if suspects is ending else links))
            circle = {adr: group[0] for group in groups for adr in group}
            for old, new in [pair for pair in links if pair in suspects]:
                if old in circle and circle[old] is circle.get(new):
                    self._report_pair(old, new, "the records contradict each other about which came last")
                    # Neither is taken at its word, so neither gets a tombstone.
                    if links.pop((old, new)) == "supersedes" and old.status.stage == "superseded":
                        old.status = old.status._replace(stage="accepted")

    def _report_pair(self, old: Adr, new: Adr, why: str) -> None:
        claim = self._claims[old, new][0]
        self._report(old if claim.by_old else new, not_linked(old, new, why), claim)

    def _report(self, adr: Adr, reason: str, claim: Claim) -> None:
        self.unresolved[Unresolved(adr.source.name, reason, clip(plain(claim.statement.text), 200))] = None


def not_linked(old: Adr, new: Adr, why: str) -> str:
    return f"{old.source.inner} is not linked to {new.source.inner}: {why}"


def _is_earlier(one: Adr, other: Adr) -> bool:
    if one.number and other.number and (one.folder, one.number.series) == (other.folder, other.number.series):
        return one.number.value < other.number.value
    return one.moment < other.moment


def _successors(pairs: Iterable[Pair]) -> Callable[[Adr], list[Adr]]:
    found: defaultdict[Adr, list[Adr]] = defaultdict(list)
    for old, new in pairs:
        found[old].append(new)
    return found.__getitem__


class _Catalogue:
    """The records, by everything that a reference may call them."""

    def __init__(self, adrs: Sequence[Adr]) -> None:
        self._by_key: defaultdict[object, dict[Adr, None]] = defaultdict(dict)
        for adr in adrs:
            keys: list[object] = [_slug(adr.title), _slug(adr.title.partition(" (")[0])]
            keys.append(adr.number and adr.number[1:])
            for source in (adr.source, *adr.translations):
                keys += [source.name.casefold(), _slug(source.page), _slug(unnumbered(source.page))]
            # "ADR-2024-007" is more than a number, and a day may name a record too.
            keys += re.findall(r"^[a-z]*-?\d{4,}(?:-\d+)+", _slug(adr.source.page))
            keys += [re.sub(r"\D", "", day) for day in re.findall(DAY, adr.source.page)]
            for key in filter(None, keys):
                self._by_key[key][adr] = None
        # Where each folder counts from 1, a number alone says nothing about another folder.
        numbered = (same for key, same in self._by_key.items() if isinstance(key, tuple))
        self._counted_by_folder = any(len({adr.folder for adr in same}) > 1 for same in numbered)

    def find(self, claim: Claim, referrer: Adr) -> Adr | str:
        """Return the record that a claim names. If that is not certain, return why, as the end of a sentence."""
        label, target = claim.other.text, claim.other.target
        address = re.split(r"[#?]", target.replace("\\", "/"))[0]
        name, remote = posixpath.basename(bare_path(address)), re.match(r"[a-z]+:|//", address)
        keys = [source.casefold() for source in link_candidates(target, referrer.source.name)]
        # ".../pull/12" is not the record 12.md, and ".../kitchen/logging.md" is not "0004-logging.md".
        keys += [_slug(name)] if re.search(r"\d\D|\D\d", name) or not remote else []
        found = next((one for key in keys if (one := self._one(key, referrer))), None)
        in_name, (in_label, rest) = leading_number(name)[0], leading_number(label)
        if found:
            other = self._labelled(label, "", referrer) if in_label and not _shares_words(rest, found) else found
            is_contradicted = isinstance(other, Adr) and other.number != found.number
            return f"links to {found.source.page}, but has the number of another record" if is_contradicted else found
        if claim.other.has("title"):
            return self._one(_slug(label), referrer) or _ABSENT
        if not address or address.endswith(referrer.source.path.name):
            return self._labelled(label, claim.hint, referrer)
        inner = posixpath.normpath(posixpath.join(posixpath.dirname(referrer.source.inner), address))
        if not remote and not inner.startswith("../"):
            # The file may have had another name or number.
            has_two_numbers = in_name and in_label and in_name[1:] != in_label[1:]
            by_number = self._labelled(name if in_name else label, unnumbered(name), referrer)
            by_words = self._one(_slug(unnumbered(name)), referrer)
            return by_words or ("is a broken link with two different numbers" if has_two_numbers else by_number)
        if in_name and _slug(unnumbered(name)):
            # Another project's record, unless its number and its words are those of one here.
            other = self._labelled(name, "", referrer)
            return other if isinstance(other, Adr) and _shares_words(unnumbered(name), other) else _ABSENT
        # A pull request or a wiki page: only a label that says "ADR 12" names a record.
        is_named = re.search(r"(?i)\b(?:adr|kep\W?\d)", label) and not re.search(EXTENSION, address)
        return self._labelled(label, claim.hint, referrer) if is_named else _ABSENT

    def _one(self, key: str, referrer: Adr) -> Adr | None:
        others = [adr for adr in islice(self._by_key.get(key, ()), 3) if adr is not referrer]
        return others[0] if len(others) == 1 else None

    def _labelled(self, label: str, hint: str, referrer: Adr) -> Adr | str:
        day = re.match(rf"(?i)\W*(?:adr\W?)?({DAY})", label)
        number, rest = leading_number(label)
        # Outside a log, "#12" is an issue or a pull request.
        number = (number or heading_number(label)) if referrer.source.in_log else None if label[:1] == "#" else number
        named = None if label.isdigit() else self._one(_slug(label), referrer)
        if named or not (day or number):
            return named or _ABSENT
        series = number.series if number and not day else frozenset()
        same = self._by_key.get(re.sub(r"\D", "", day[1]) if day else number and number[1:], ())
        if day and len(same) > _MOST_IN_A_DAY:
            return "could be any record of that day"
        in_series = (adr for adr in same if not series or (adr.number and series <= adr.number.series))
        found = [adr for adr in in_series if adr is not referrer]
        found = [adr for adr in found if series and adr.number and adr.number.series == series] or found
        titled = [adr for adr in found if _shares_words(rest if _slug(rest) and not day else hint, adr)]
        near = [adr for adr in found if adr.folder == referrer.folder]
        if found and not (near or titled or series) and self._counted_by_folder:
            return "is a number from another folder, and numbers repeat between folders"
        found = titled or near or found
        if len(found) > 1:
            return f"could be {' or '.join(adr.source.inner for adr in found[:5])}"
        return found[0] if found else _ABSENT


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def _shares_words(text: str, adr: Adr) -> bool:
    own = set(_slug(f"{adr.title} {unnumbered(adr.source.page)}").split("-"))
    words = set(_slug(text).split("-")) - {"", *"a adr an and as for in of on the to use using with".split()}
    return bool(words) and len(words & own) * 2 >= len(words)
