"""Making the copies of several journals fit to be linked as one.

Each journal has ids of its own. Where two use one id for different entries, the nearer keeps it, and the other's
becomes `NAME:ID`. Links are rewritten to match, and those that a journal has no right to are taken out: it ends
only its own entries, and an included journal reaches nothing but what came with it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from arx_engine.fields import DEPENDING_KEYS, LINK_KEYS
from arx_engine.graph import reachable
from arx_engine.homes import Home, nearest_first
from arx_engine.problem import NO_EFFECT, Problem
from arx_engine.record import Copy
from arx_engine.text.clean import clip

ById = dict[str, list[Copy]]


class Joined:
    def __init__(self, copies: Iterable[Copy], own: Home) -> None:
        self._held: defaultdict[Home, ById] = defaultdict(dict)
        for copy in copies:
            self._held[copy.home].setdefault(copy.id, []).append(copy)
        self._homes = nearest_first(self._held, own)
        self._reach: dict[Home, list[Home]] = {}
        self._keepers: dict[Home, dict[str, Home]] = {}
        """For each journal, the ids of its entries that another has too, with that other."""
        for home in sorted(self._homes, key=lambda home: len(home.prefix)):
            self._keepers[home] = self._find_keepers(home) if home.is_included else {}
        self._taken: set[str] = set()
        self._renamed: dict[tuple[Home, str], str] = {}
        for home in self._homes:
            self._give_ids(home)
        self.problems: list[Problem] = []
        self.copies = [copy for home in self._homes for copy in self._rewritten(home)]

    def _find_keepers(self, home: Home) -> dict[str, Home]:
        """Find the entries of an included journal that are here already: by another include, or as a copied file."""
        held = self._held[home]
        keepers: dict[str, Home] = {}
        earlier = [other for other in self._homes if other in self._keepers or not other.is_included]
        for other in (other for other in earlier if home.prefix.startswith(other.prefix)):
            theirs = self._held[other]
            common = held.keys() & theirs.keys() - keepers.keys() - self._keepers.get(other, {}).keys()
            if common and not other.is_included:
                # To end a copy of an entry does not end the entry.
                common -= {old for old, news in _successors(theirs).items() if not held.keys() >= set(news)}
            for id in common:
                copy = held[id][0]
                # From another folder, the same paths name other files.
                if copy.content() == theirs[id][0].content() and (other.prefix == home.prefix or not copy.paths):
                    keepers[id] = other
        # What ends an entry that stays must stay with it.
        successors = _successors(held) if keepers else {}
        staying = set(reachable(held.keys() - keepers.keys(), lambda id: successors.get(id, ())))
        return {id: other for id, other in keepers.items() if id not in staying}

    def _give_ids(self, home: Home) -> None:
        ids = self._held[home].keys() - self._keepers[home].keys()
        clashing = ids & self._taken
        self._taken |= ids
        for id in sorted(clashing):
            names = (home.name if number == 1 else f"{home.name}~{number}" for number in count(1))
            self._renamed[home, id] = free = next(one for name in names if (one := f"{name}:{id}") not in self._taken)
            self._taken.add(free)

    def _rewritten(self, home: Home) -> Iterator[Copy]:
        keepers = self._keepers[home]
        for id, copies in self._held[home].items():
            for copy in copies if id not in keepers else ():
                changes = self._changed_links(copy) if copy.has_links else {}
                new_id = self._renamed.get((home, id), id) if self._renamed else id
                yield copy.read_as(id=new_id, **changes) if changes or new_id != id else copy

    def _changed_links(self, copy: Copy) -> dict[str, tuple[str, ...]]:
        changes = {}
        for key in LINK_KEYS:
            if stated := getattr(copy, key):
                meant = tuple(filter(None, (self._link(copy, key, id) for id in stated)))
                if meant != stated:
                    changes[key] = meant
        return changes

    def _link(self, copy: Copy, key: str, stated: str) -> str | None:
        """Return the id that a link leads to, or None if it does not count."""
        home = copy.home
        if found := self._find(home, stated):
            holder, id = found
            keeper = self._keepers[holder].get(id, holder)
            # Two copies of one journal may be of different ages, and the later ends what the earlier has.
            is_same_journal = keeper == home or (holder == home and keeper.is_included and keeper.prefix == home.prefix)
            may_depend = key == "rests_on" or not home.is_included or home.may_link_to(keeper)
            if is_same_journal or (key in DEPENDING_KEYS and may_depend):
                return self._renamed.get((keeper, id), id)
            if key != "reversed_by":
                message = f"`{key}` names {clip(stated, 80)} of the journal {keeper.name}, {NO_EFFECT}"
                fix = "remove the link, and change that entry in its own journal or amend it"
                self.problems += [] if home.is_included else [copy.problem("warning", "foreign-link", message, fix)]
                return None
        # An id that is missing must not be taken for that of another journal.
        return f"?:{stated}" if stated in self._taken else stated

    def _find(self, start: Home, stated: str) -> tuple[Home, str] | None:
        if stated in self._held[start]:
            return start, stated
        if start not in self._reach:
            self._reach[start] = nearest_first(filter(start.may_link_to, self._homes), start)
        for home in self._reach[start]:
            for id in (stated, stated.removeprefix(f"{home.name}:")):
                if id in self._held[home]:
                    return home, id
        return None


def _successors(held: ById) -> Mapping[str, Sequence[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for id, copies in held.items():
        for old in (old for copy in copies if copy.has_links for old in copy.supersedes + copy.reverses):
            found[old].append(id)
    return found
