"""The fields of an entry, each declared once.

Files, the archive, the cache, JSON, the options of commands and tools, and the facts that are shown all follow from
the table in `Fields`.
"""

from __future__ import annotations

from typing import Any, Generic, TypeVar

from arx_engine.text.dates import parse_moment, to_timestamp

T = TypeVar("T")

TYPES = ("decision", "assumption", "clarification", "blocker", "risk", "override", "defer", "tombstone", "proposal")
STATES = ("active", "superseded", "reversed")
RESOLVABLE = ("blocker", "risk", "defer")
"""The types that a clarification closes."""
SUGGESTION_KINDS = ("records", "instruction", "dependency", "revert", "commit", "path")
SEVERITIES = ("error", "warning", "note")
"""Of a finding, the gravest first. A note fails no build."""
PERSON = "human"
"""The actor of a person. Any other is an assistant."""
WAITING = "waiting_because"
"""The extra key with which an import says why it made a proposal of a record."""
EVIDENCE = "evidence"
"""The extra key that names the commit or the file from which an entry was taken."""
SUGGESTION = "suggestion"
"""The extra key that holds the key of the suggestion from which an entry was made."""
DISMISSED = "dismissed"
"""The extra key that marks a tombstone as clearing away an assistant's junk."""


def is_person(actor: str) -> bool:
    return actor.strip().lower() == PERSON


class Field(Generic[T]):
    """One field. Each subclass is a kind of value, and knows how that is read and written."""

    default: T
    many = False
    is_link = False
    advice = ""
    """How to write a value of this kind, for one that cannot be read."""

    def __init__(
        self,
        label: str,
        help: str,
        *,
        name: str = "",
        given: bool = False,
        carried: bool = False,
        inherited: bool = False,
    ) -> None:
        self.label = label
        self.help = help
        self.name = name
        """Its key in a file. By default that is `key`, the name of its attribute."""
        self.given = given
        """Whether a write takes it as a keyword argument."""
        self.carried = carried or given
        """Whether a revision keeps it."""
        self.inherited = inherited
        """Whether a new entry takes it from those that it supersedes."""

    def __set_name__(self, owner: type, key: str) -> None:
        self.key = key
        self.name = self.name or key

    def __get__(self, holder: Fields, owner: type) -> T:
        return self if holder is None else holder.value_of(self)

    def parse(self, text: str) -> T:
        """Read a single value as a person types it. A ValueError completes the sentence "the date 'X' ..."."""
        raise NotImplementedError

    def written(self, value: T) -> Any:
        """Return a value as a file holds it."""
        return value


class Text(Field[str]):
    default = ""

    def parse(self, text: str) -> str:
        return text


class OptionalText(Field[str | None]):
    default = None

    def parse(self, text: str) -> str:
        return text


class Date(Field[str]):
    """Held as a moment: see `text.dates`."""

    default = ""
    advice = "write the date as YYYY-MM-DD"

    def parse(self, text: str) -> str:
        return parse_moment(text.strip())

    def written(self, value: str) -> str:
        return to_timestamp(value)


class Day(Field[str]):
    """Held as YYYY-MM-DD."""

    default = ""
    advice = Date.advice

    def parse(self, text: str) -> str:
        return parse_moment(text.strip())[:10]


class Severity(Field[str]):
    default = ""
    advice = f"use one of: {', '.join(SEVERITIES)}"

    def parse(self, text: str) -> str:
        if (word := text.strip().lower()) not in SEVERITIES:
            raise ValueError("is not one that a rule can have")
        return word


class Flag(Field[bool]):
    default = False
    advice = "write true or false"

    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise ValueError("is neither true nor false, and is read as false")


class Texts(Field[tuple[str, ...]]):
    default = ()
    many = True

    def written(self, value: tuple[str, ...]) -> str | list[str]:
        return list(value)


class Ids(Texts):
    is_link = True

    def written(self, value: tuple[str, ...]) -> str | list[str]:
        return value[0] if len(value) == 1 else list(value)


class Link(Ids):
    """A kind of link, which the newer entry states."""

    def __init__(self, label: str, inverse_label: str, help: str, *, ends: str = "", depends: bool = False) -> None:
        super().__init__(label, help, given=not ends)
        self.inverse_label = inverse_label
        self.inverse = inverse_label.lower().replace(" ", "_")
        """Its name as seen from the target."""
        self.ends = ends
        """The state in which it leaves its target. A link that ends nothing follows its target's revisions."""
        self.depends = depends
        """Whether the entry is in doubt once the target has fallen."""


class Fields:
    """The table of fields, in the order of a file. `Record` and `Entry` have an attribute for each."""

    id = Text("ID", "The name by which other entries link to it")
    type = Text("Type", "What kind of entry it is", carried=True)
    actor = Text("Actor", "Who wrote it: human, or an assistant's name")
    moment = Date("Date", "When it was written", name="date")
    title = Text("Title", "What was decided, in one line", carried=True)
    scope = OptionalText("Scope", "The area of the project, such as api or api/auth", given=True, inherited=True)
    other_scopes = Texts("Other Scopes", "A further area to which it applies", carried=True, inherited=True)
    body = Text("Body", "The reasons, in Markdown", given=True)
    supersedes = Link("Supersedes", "Superseded By", "An entry that this one replaces", ends="superseded")
    reverses = Link("Reverses", "Reversed By", "An entry that this one undoes", ends="reversed")
    revises = Link("Revises", "Revised By", "The entry of which this is a later version", ends="superseded")
    reversed_by = Ids("Reversed By", "A reversal as the original tool wrote it: into the old entry")
    challenges = Link("Challenges", "Challenged By", "An entry that this proposal would replace")
    rests_on = Link("Rests On", "Supports", "An assumption or decision that this one depends on", depends=True)
    amends = Link(
        "Amends", "Amended By", "An entry that this one changes in part, or makes an exception to", depends=True
    )
    paths = Texts("Paths", "A file, folder or glob that it governs, or after ! leaves out", given=True, inherited=True)
    forbids = Texts("Forbids", "Literal text that must not be added to the code that it governs", given=True)
    rules = Texts(
        "Rules", "A rule: no-import NAME, no-command WORDS, no-pattern REGEX, must-have TEXT or no-edit", given=True
    )
    severity = Severity("Severity", "What it is to break its rules: error (the default), warning or note", given=True)
    review_by = Day("Review By", "The day on which to review it, or a time from now such as 3m", given=True)
    split = Flag("Split", "Whether it stands beside the other successors of what it supersedes, and makes no fork")

    def value_of(self, field: Field[T]) -> T:
        return field.default

    @property
    def rule_texts(self) -> tuple[str, ...]:
        """All its rules, as they are written."""
        return self.forbids + self.rules

    def differs(self, other: Fields, field: Field[Any]) -> bool:
        """Tell whether a field has another value there. The order of a list means nothing."""
        ours, theirs = getattr(self, field.key), getattr(other, field.key)
        return set(ours) != set(theirs) if field.many else bool(ours != theirs)


FIELDS: tuple[Field[Any], ...] = tuple(field for field in vars(Fields).values() if isinstance(field, Field))
FRONT_MATTER = {field.name: field for field in FIELDS if field.key != "body"}
"""The fields that stand above the body of a file, by their keys there."""
LINKS = tuple(field for field in FIELDS if isinstance(field, Link))
RELATIONS = tuple(link for link in LINKS if not link.ends)
"""The links that end nothing, and so are no part of a lineage."""
CARRIED = tuple(field for field in FIELDS if field.many and field.carried)
"""The lists that a revision keeps."""
_HEADING_AND_BODY = ("type", "title", "scope", "body")
DETAILS = tuple(field for field in FIELDS if field.carried and not field.is_link and field.key not in _HEADING_AND_BODY)
"""What an entry says beyond its heading, its body and its links."""

LINK_KEYS = tuple(field.key for field in FIELDS if field.is_link)
LIST_KEYS = tuple(field.key for field in FIELDS if field.many)
RELATION_KEYS = tuple(link.key for link in RELATIONS)
DEPENDING_KEYS = tuple(link.key for link in LINKS if link.depends)
