"""What accepting and dismissing mean for each thing that can wait in the inbox."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from arx_engine import RESOLVABLE, Entry, Fork, Journal, Problem

if TYPE_CHECKING:
    from arx_engine import Answer
    from arx_tui.browser.inbox import Item


class Write(NamedTuple):
    """A reply that needs nothing more from the user."""

    label: str
    """What the key bar calls it."""
    done: str
    call: Callable[[Journal, Any], Entry | Answer]
    dry_run: Callable[[Journal, Any], Entry] | None = None
    """For one that may end something else, which the user is then asked about."""


class Ask(NamedTuple):
    """A reply that ends the item, and so goes through a form."""

    label: str
    flow: str
    """The method of `Flows` that takes the ids of such items."""


Reply = Write | Ask

CONFIRM = Write("still holds", "Confirmed", lambda journal, entry: journal.confirm(entry.id))
# A confirmation makes an assistant's entry a person's, and also settles whatever else had brought it to the inbox.
_ADOPT = CONFIRM._replace(label="accept", done="Accepted")
_ACCEPT = Write(
    "accept",
    "Accepted",
    lambda journal, entry: journal.accept(entry.id),
    lambda journal, entry: journal.accept(entry.id, dry_run=True),
)
_DISMISS = Write(
    "dismiss",
    "Dismissed",
    lambda journal, entry: journal.dismiss(entry.id),
    lambda journal, entry: journal.dismiss(entry.id, dry_run=True),
)
_TAKE = Write("accept", "Accepted", lambda journal, suggestion: journal.accept_all([suggestion])[0])
_LEAVE = Write("dismiss", "Dismissed", lambda journal, suggestion: journal.dismiss_all([suggestion])[0])


def replies(item: Item) -> tuple[Reply, Reply | None]:
    """Return what it is to accept an item, and to dismiss it. A problem leaves only when it is fixed."""
    if isinstance(item, Problem):
        return Ask("fix", "fix"), None
    if isinstance(item, Fork):
        return Ask("close fork", "close_fork"), Ask("keep both", "keep_split")
    if not isinstance(item, Entry):
        return _TAKE, _LEAVE
    if item.unanswered:
        return _ACCEPT if item.type in ("proposal", "tombstone") else _ADOPT, _DISMISS
    if item.type == "proposal":
        return _ACCEPT, Ask("reject", "reverse")
    if item.type == "blocker" and not item.in_doubt:
        return Ask("resolve", "resolve"), Ask("reverse", "reverse")
    return CONFIRM, Ask("resolve", "resolve") if item.type in RESOLVABLE else Ask("reverse", "reverse")
