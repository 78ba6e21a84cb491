"""Making the copies of several journals fit to be linked as one.

Each journal has ids of its own. Where two have one id, the nearer keeps it, and the other's becomes `NAME:ID`. Links
are rewritten to match, and those that a journal has no right to are taken out: it ends only its own entries, and an
included journal reaches nothing but what came with it.

What a link means must not depend on which journal was opened. So an id that several other journals have leads to the
entry of each, and a link to only one of them is written with that journal's full name.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from arx_engine.fields import DEPENDING_KEYS, LINK_KEYS
from arx_engine.graph import reachable
from arx_engine.homes import Home, nearest_first
from arx_engine.problem import NO_EFFECT, Problem
from arx_engine.record import Copy, Record
from arx_engine.text.clean import clip

ById = dict[str, list[Copy]]
Place = tuple[Home, str]
"""A journal, and an id as it is written there."""

_MISSING = "?:"
"""Stands before an id that is missing, so that it is not taken for that of a journal which is out of reach."""


class Joined:
    def __init__(self, copies: Iterable[Copy], own: Home, reserved: Mapping[Place, str]) -> None:
        """`reserved` are the ids that entries have in another state of the journals, and keep in this one."""
        self._held: defaultdict[Home, ById] = defaultdict(dict)
        for copy in copies:
            self._held[copy.home].setdefault(copy.id, []).append(copy)
        homes = nearest_first(self._held, own)
        self._holders: defaultdict[str, list[Home]] = defaultdict(list)
        for home in homes:
            for id in self._held[home]:
                self._holders[id].append(home)
        self._keepers: dict[Place, Home] = {}
        """Each entry that has come a second time through a diamond, with the journal that has it already."""
        for home in (home for home in homes if home.is_second_hand):
            self._keepers |= self._find_keepers(home)
        self._ids: dict[Place, str] = {}
        self._places: dict[str, Place] = {}
        places = [(home, id) for home in homes for id in self._held[home] if (home, id) not in self._keepers]
        for place in sorted(places, key=lambda place: place not in reserved) if reserved else places:
            self._give_id(place, reserved.get(place))
        self.problems: list[Problem] = []
        self.copies = [self._rewritten(copy, place) for place in places for copy in self._held[place[0]][place[1]]]

    def as_stored(self, record: Record, home: Home) -> Record:
        """Write the links of a new entry so that they lead to the same entries from anywhere."""
        links = {key: [self._link_text(home, id) for id in getattr(record, key)] for key in LINK_KEYS}
        return record.having(**{key: list(dict.fromkeys(ids)) for key, ids in links.items()})

    def _link_text(self, start: Home, shown_id: str) -> str:
        if shown_id not in self._places:
            return shown_id.removeprefix(_MISSING)
        home, id = place = self._places[shown_id]
        named = self._named(start, id)
        is_clear = home == start or (place in named and (len(named) == 1 or self._are_one_include(named)))
        return id if is_clear else f"{home.full_name}:{id}"

    def _are_one_include(self, places: Sequence[Place]) -> bool:
        """Tell whether these are the same entry of an included journal, of which one may also be a copied file."""
        return sum(not home.is_included for home, _ in places) < 2 and len(set(map(self._content, places))) == 1

    def _content(self, place: Place) -> str:
        return self._held[place[0]][place[1]][0].content()

    def _find_keepers(self, home: Home) -> dict[Place, Home]:
        held, keepers = self._held[home], {}
        for id in (id for id in held if self._holders[id][0] != home):
            earlier = self._holders[id][: self._holders[id].index(home)]
            beside = (other for other in earlier if other.is_included and other.prefix == home.prefix)
            same = (other for other in beside if self._content((other, id)) == self._content((home, id)))
            if keeper := next((other for other in same if (other, id) not in self._keepers), None):
                keepers[id] = keeper
        # What ends an entry that stays must stay with it.
        successors = _successors(held) if keepers else {}
        staying = set(reachable(held.keys() - keepers.keys(), lambda id: successors.get(id, ())))
        return {(home, id): keeper for id, keeper in keepers.items() if id not in staying}

    def _give_id(self, place: Place, reserved: str | None) -> None:
        home, id = place
        shown = reserved or (id if id not in self._places else f"{home.name}:{id}")
        # An id is any text, and so may look like one that was given.
        while shown in self._places:
            shown = f"{home.full_name}:{shown.removeprefix(f'{home.name}:') if home.name != home.full_name else shown}"
        self._ids[place], self._places[shown] = shown, place

    def _rewritten(self, copy: Copy, place: Place) -> Copy:
        changes: dict[str, object] = {} if self._ids[place] == copy.id else {"id": self._ids[place]}
        for key in LINK_KEYS if copy.has_links else ():
            if stated := getattr(copy, key):
                meant = tuple(dict.fromkeys(id for text in stated for id in self._linked(copy, key, text)))
                changes |= {} if meant == stated else {key: meant}
        return copy.read_as(**changes) if changes else copy

    def _linked(self, copy: Copy, key: str, text: str) -> Iterator[str]:
        """Yield the ids that a link leads to, as far as it counts."""
        start = copy.home
        is_own = text in self._held[start] and key not in DEPENDING_KEYS
        named = [(start, text)] if is_own else self._named(start, text)
        if key == "rests_on":
            # A subproject's copy of a ground is not the one that those above it rest on.
            named = [place for place in named if start.lies_in(place[0])] or named
        for home, id in named:
            keeper = self._keepers.get((home, id), home)
            # Two second-hand copies of one journal may be of different ages, and the later ends what the earlier has.
            is_same_journal = home == start and (keeper == start or keeper.is_second_hand)
            if is_same_journal or key == "rests_on" or (key in DEPENDING_KEYS and start.may_link_to(keeper)):
                yield self._ids[keeper, id]
            elif key == "reversed_by":
                yield _MISSING + text
            elif not start.is_included:
                message = f"`{key}` names {clip(text, 80)} of the journal {keeper.name}, {NO_EFFECT}"
                fix = "remove the link, and change that entry in its own journal or amend it"
                self.problems.append(copy.problem("warning", "foreign-link", message, fix))
        if not named:
            yield _MISSING + text if text in self._places else text

    def _named(self, start: Home, text: str) -> list[Place]:
        """Find what an entry of one journal means by an id, or by `NAME:ID`."""
        found = [(home, text) for home in self._holders.get(text, ()) if start.may_link_to(home)]
        if found[1:] and text in self._held[start]:
            return [place for place in found if self._content(place) == self._content((start, text))]
        name, _, id = text.partition(":")
        holders = (home for home in self._holders.get(id, ()) if start.may_link_to(home) and not start.is_included)
        return found or [(home, id) for home in holders if name in (home.full_name, home.included)]


def _successors(held: ById) -> Mapping[str, Sequence[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for id, copies in held.items():
        for old in (old for copy in copies if copy.has_links for old in copy.supersedes + copy.reverses):
            found[old].append(id)
    return found
