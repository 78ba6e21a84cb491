"""Weighing what each side says, to settle the links between records. A wrong link is worse than none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from arx_engine.adr.catalogue import Catalogue
from arx_engine.adr.claims import Claim
from arx_engine.adr.formats import plain
from arx_engine.adr.outline import DECLARING, PROSE, Zone
from arx_engine.adr.records import Adr
from arx_engine.adr.report import Unresolved
from arx_engine.adr.status import Status
from arx_engine.graph import circles, predecessors_first
from arx_engine.text.clean import clip
from arx_engine.text.sources import heading_number

Pair = tuple[Adr, Adr]  # the old record, and the new one that links to it


class Pairing:
    """It also settles each record's status in the light of its links."""

    def __init__(self, adrs: Sequence[Adr]) -> None:
        self.unresolved: dict[Unresolved, None] = {}
        self._place = {adr: at for at, adr in enumerate(adrs)}
        self._said: defaultdict[Pair, list[Claim]] = defaultdict(list)
        catalogue = Catalogue(adrs)
        heard = [(adr, claim, catalogue.find(claim, adr)) for adr in adrs for claim in adr.claims]
        for adr, claim, other in heard:
            if isinstance(other, Adr):
                self._hear(adr, claim, other)
        self._named = {old for (old, _), said in self._said.items() if any(one.names_successor for one in said)}
        links = {pair: kind for pair in self._said if (kind := self._kind(*pair))}
        self._break_circles(links)
        # A repeated number is no longer in doubt once the other side has named this record.
        settled = {(one, other.number and other.number.value) for pair in links for one, other in (pair, pair[::-1])}
        for adr, claim, other in heard:
            number = heading_number(claim.other.text)
            is_lost = isinstance(other, str) and claim.sure and not (number and (adr, number.value) in settled)
            is_reference = claim.other.has("reference", "number")
            is_linked = isinstance(other, Adr) and links.get((adr, other)) == "supersedes"
            ends_it = claim.names_successor and (is_linked or (is_lost and claim.directed and is_reference))
            # A "Superseded by" line overrules an "Accepted" that was left standing.
            if ends_it and not adr.status.ended:
                adr.status = Status("superseded", "superseded", claim.statement)
            # Records also replace and build on things that are no records: a script, a ticket, a wiki page.
            is_declared = claim.names_successor and claim.statement.zone in DECLARING
            if is_lost and ((is_reference and number) or (is_declared and not claim.verb.has("deprecated"))):
                self._tell(adr, f"'{clip(claim.other.text or claim.other.target, 80)}' {other}", claim)
        self.order = predecessors_first(adrs, _successors(links))
        self.successors: defaultdict[Adr, list[Adr]] = defaultdict(list)
        self.relations: defaultdict[Adr, list[tuple[str, Adr]]] = defaultdict(list)  # its links that end nothing
        for old, new in sorted(links, key=lambda pair: [self._place[adr] for adr in pair]):
            if links[old, new] == "supersedes":
                self.successors[old].append(new)
            else:
                self.relations[new].append((links[old, new], old))

    def _hear(self, adr: Adr, claim: Claim, other: Adr) -> None:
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
        self._said[(adr, other) if claim.by_old else (other, adr)].append(claim)

    def _kind(self, old: Adr, new: Adr) -> str | None:
        grounds = [claim for claim in self._said[old, new] if claim.verb.has("rests_on")]
        said = [claim for claim in self._said[old, new] if claim not in grounds and old.status.stage != "reinstated"]
        replacing = [claim for claim in said if not claim.verb.has("amends", "amended_by", "amended")]
        by_old = [claim for claim in said if claim.by_old]
        claimed = any(claim.sure and claim.extent == "whole" and not claim.by_old for claim in said)
        partial = any(claim.extent == "part" and not claim.planned for claim in said)
        declared = [claim for claim in replacing if claim.statement.zone in DECLARING]
        # It calls itself superseded and names no successor firmly, so a looser word on either side is enough.
        lacks_a_successor = old.status.stage == "superseded" and old not in self._named and replacing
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
                self._report(old, new, f"the newer record is '{new.status.word}' and the older does not confirm it")
        elif any(claim.sure for claim in said):
            return "supersedes" if claimed and not partial else "amends"
        elif any(claim.planned or claim.statement.zone is Zone.STATUS for claim in replacing):
            self._report(old, new, "the wording leaves it open whether the whole record is superseded")
        return "rests_on" if any(claim.sure for claim in grounds) else None

    def _break_circles(self, links: dict[Pair, str]) -> None:
        """An entry can link only to one that is already there. Of the links that end nothing, backward ones go last."""
        ending = {pair for pair, kind in links.items() if kind == "supersedes"}
        forward = {pair for pair in links if not _is_earlier(*pair)}
        for suspects in (ending, forward - ending, links.keys() - ending):
            groups = circles(self._place, _successors(ending if suspects is ending else links))
            circle = {adr: group[0] for group in groups for adr in group}
            for old, new in [pair for pair in links if pair in suspects]:
                if old in circle and circle[old] is circle.get(new):
                    self._report(old, new, "the records contradict each other about which came last")
                    # Neither is taken at its word, so neither gets a tombstone.
                    if links.pop((old, new)) == "supersedes" and old.status.stage == "superseded":
                        old.status = old.status._replace(stage="accepted")

    def _report(self, old: Adr, new: Adr, why: str) -> None:
        claim = self._said[old, new][0]
        self._tell(old if claim.by_old else new, not_linked(old, new, why), claim)

    def _tell(self, adr: Adr, reason: str, claim: Claim) -> None:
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
