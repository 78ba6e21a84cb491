"""Each kind of link, and each other field that holds a list, declared once.

Files, the archive, the index, JSON, the options of commands and tools, and the facts that are shown all derive from
these tables. `Record` and `Entry` have an attribute for each key.
"""

from typing import NamedTuple


class LinkKind(NamedTuple):
    key: str
    inverse: str
    """Its name as seen from the target."""
    label: str
    inverse_label: str
    help: str
    ends: str = ""
    """The state in which it leaves its target, if it ends it."""
    depends: bool = False
    """Whether the entry is in doubt once the target has fallen."""
    inherited: bool = False
    """Whether a new decision takes it from those that it supersedes. A revision takes all that ends nothing."""


class TextList(NamedTuple):
    key: str
    label: str
    help: str
    inherited: bool = False


LINKS = (
    LinkKind(
        "supersedes",
        "superseded_by",
        "Supersedes",
        "Superseded By",
        "An entry that this one replaces",
        ends="superseded",
    ),
    LinkKind(
        "reverses",
        "reversed_by",
        "Reverses",
        "Reversed By",
        "An entry that this one undoes",
        ends="reversed",
    ),
    LinkKind(
        "revises",
        "revised_by",
        "Revises",
        "Revised By",
        "The entry of which this is a later version",
        ends="superseded",
    ),
    LinkKind(
        "challenges",
        "challenged_by",
        "Challenges",
        "Challenged By",
        "An entry that this proposal would replace",
    ),
    LinkKind(
        "rests_on",
        "supports",
        "Rests On",
        "Supports",
        "An assumption or decision that this one depends on",
        depends=True,
    ),
    LinkKind(
        "amends",
        "amended_by",
        "Amends",
        "Amended By",
        "An entry that this one changes in part, or makes an exception to",
        depends=True,
    ),
)
TEXT_LISTS = (
    TextList("paths", "Paths", "A file, folder or glob that it governs", inherited=True),
    TextList("forbids", "Forbids", "Literal text that must not be added to the files that it governs"),
)

REVERSED_BY = "reversed_by"
"""The original tool wrote a reversal into the old entry, not the new one."""
WAITING = "waiting_because"
"""The key with which an import says why it made a proposal of a record."""

ENDING_KEYS = tuple(link.key for link in LINKS if link.ends)
RELATION_KEYS = tuple(link.key for link in LINKS if not link.ends)
"""The links that end nothing. They are no part of a lineage, and follow their target's revisions."""
DEPENDING_KEYS = tuple(link.key for link in LINKS if link.depends)
LINK_KEYS = (*ENDING_KEYS, REVERSED_BY, *RELATION_KEYS)
LIST_KEYS = (*LINK_KEYS, *(field.key for field in TEXT_LISTS))

CARRIED: tuple[LinkKind | TextList, ...] = (*(link for link in LINKS if not link.ends), *TEXT_LISTS)
"""The lists that a revision carries over."""
