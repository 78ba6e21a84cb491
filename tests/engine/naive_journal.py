"""The journal's rules in their slowest and plainest form, to hold the engine to."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Written:
    type: str
    title: str
    date: datetime
    supersedes: set = field(default_factory=set)
    reverses: set = field(default_factory=set)
    revises: set = field(default_factory=set)
    rests_on: set = field(default_factory=set)
    challenges: set = field(default_factory=set)


class NaiveJournal(dict):
    """`Written` by id, oldest first."""

    def as_of(self, date):
        return NaiveJournal({id: one for id, one in self.items() if one.date <= date})

    def successors(self, id):
        return {new for new, one in self.items() if id in one.supersedes | one.reverses}

    def state(self, id):
        if any(id in one.reverses for one in self.values()):
            return "reversed"
        return "superseded" if self.successors(id) else "active"

    def current(self, id):
        return set().union(*map(self.current, self.successors(id))) or {id}

    def repeats(self, one):
        same = (old for old in one.supersedes if (self[old].type, self[old].title) == (one.type, one.title))
        return set() if one.type == "tombstone" else set(same)

    def links(self, id, key):
        one = self[id]
        return getattr(one, key).union(*(self.links(old, key) for old in self.repeats(one) if not one.revises))

    def families(self):
        """Revisions are one entry, and so are entries that end the same entries with the same words."""
        family = {id: frozenset([id]) for id in self}

        def join(one, other):
            joined = family[one] | family[other]
            family.update(dict.fromkeys(joined, joined))

        def step(id):
            ended = (self[id].supersedes | self[id].reverses) - revisions[id]
            return ended and ({family[old] for old in ended}, bool(self[id].reverses), self.wording(id, family.get))

        for new, one in self.items():
            for old in one.revises | self.repeats(one):
                join(old, new)
        revisions = dict(family)
        for at, new in enumerate(self):
            for earlier in list(self)[:at]:
                if step(new) and step(new) == step(earlier):
                    join(earlier, new)
        return family

    def wording(self, id, entry_of):
        links = ({entry_of(old) for old in self.links(id, key)} for key in ("rests_on", "challenges"))
        return self[id].type, self[id].title, *links

    def versions(self, id):
        if getattr(self, "counted", None) != len(self):
            self.counted, self.family = len(self), self.families()
        return self.family[id]

    def latest(self, id):
        return set().union(*map(self.latest, self.successors(id) & self.versions(id))) or {id}

    def twins(self, id):
        def wording(one):
            successors = set(map(self.versions, self.successors(one)))
            return self.wording(one, self.versions), successors, self.latest(one) == {one}

        return {one for one in self.versions(id) if wording(one) == wording(id)} if self.latest(id) == {id} else {id}

    def shown(self, id):
        return self.latest(id) == {id} and id == max(self.twins(id), key=lambda one: self[one].date)

    def decided(self, id):
        dates = {one: self[one].date for one in self.versions(id)}
        return min([date for one, date in dates.items() if self[one].type != "proposal"] or dates.values())

    def fallen(self, id):
        return all(self.state(end) != "active" for end in self.latest(id))

    def in_force(self, id):
        return self.state(id) == "active" and self[id].type not in ("tombstone", "proposal") and self.shown(id)

    def in_doubt(self, id):
        grounds = self.links(id, "rests_on") - self.versions(id)
        return self.state(id) == "active" and any(map(self.fallen, grounds))
