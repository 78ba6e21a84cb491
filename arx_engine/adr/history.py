"""The entries that earlier imports wrote, matched to the records as they are now."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from arx_engine import limits
from arx_engine.adr.keps import with_keys
from arx_engine.entry import Entry
from arx_engine.fields import RELATION_KEYS
from arx_engine.lineage import in_order
from arx_engine.problem import Problem
from arx_engine.record import Record
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decode
from arx_engine.text.sources import TOMBSTONE_SOURCE, bare_path, record_number, source_file

Key = TypeVar("Key")

_ALIKE = 0.6
_MOST_COMPARED = 300  # with one record, so that rewording a whole log takes no quadratic time


def id_digits(source: str, text: str, record: Record, attempt: int = 0) -> str:
    """Return the hex part of an imported entry's id. It depends on nothing that differs between clones."""
    links = [id for key in ("supersedes", "reverses", *RELATION_KEYS) for id in getattr(record, key)]
    return sha256("\0".join([source, " ".join(text.split()), *sorted(links), str(attempt)]).encode()).hexdigest()[:6]


def is_imported(entry: Entry, text: str = "") -> bool:
    """Tell whether an import, and not a person, wrote an entry: from `text`, or by default from its own body."""
    return entry.id.endswith(f"-{id_digits(entry.source or '', text or entry.body, entry.record)}")


class Identity(NamedTuple):
    """What a record is recognised by."""

    source: str
    title: str
    text: str


class History:
    """The entries of one record. A new title makes a new decision, so they need not be versions of one another."""

    def __init__(self) -> None:
        self.source = ""
        self.entries: list[Entry] = []  # predecessors first

    @property
    def live(self) -> list[Entry]:
        """Those that are active. Two branches can leave several."""
        return [entry for entry in self.entries if entry.active]

    @property
    def ended(self) -> bool:
        return bool(self.entries) and not self.live

    @property
    def last(self) -> Entry:
        return (self.live or self.entries)[-1]

    @property
    def last_imported(self) -> Entry:
        return next(filter(is_imported, reversed(self.entries[1:])), self.entries[0])

    @property
    def identity(self) -> Identity:
        imported = self.last_imported
        return Identity(self.source, imported.title, imported.body)

    @property
    def own_tombstone(self) -> Entry | None:
        """The tombstone that an import wrote for it, if nothing else has happened since."""
        if not self.ended or len(self.last.after) != 1:
            return None
        tombstone = self.last.after[0]
        return tombstone if tombstone.record.extra_text(TOMBSTONE_SOURCE) and not tombstone.after else None

    def has_text(self, text: str) -> bool:
        """Tell whether the record had this text at its last import, whatever people have edited or revised since."""
        since = self.entries[self.entries.index(self.last_imported) :] if self.entries else []
        return any(one.body == text or one.body.split() == text.split() or is_imported(one, text) for one in since)

    def is_gone(self, root: Path, logs: Collection[str]) -> bool:
        """Tell whether a source that was not read has gone: its file, or its section of one of the `logs`."""
        file = source_file(self.source)
        return (file in logs and file != self.source) or not os.path.lexists(root / file)


def histories(snapshot: Snapshot) -> list[History]:
    by_id: dict[str, History] = {}
    for entry in in_order(snapshot.imported):
        if entry.type == "tombstone":
            continue
        now = Identity(entry.source or "", entry.title, entry.body)
        earlier = [by_id[id] for id in entry.record.supersedes if id in by_id]
        same = [by_id[id] for id in entry.record.revises if id in by_id]
        same += [one for one in earlier if one.source == now.source]
        same += [one for one in earlier if _is_renamed_section(one.identity, now)]
        history = by_id[entry.id] = same[0] if same else History()
        history.source = now.source
        history.entries.append(entry)
    return list(dict.fromkeys(by_id.values()))


def _is_renamed_section(old: Identity, new: Identity) -> bool:
    # A section that was renamed keeps its number, but a log may also count from 1 on each day.
    number = _section_number(new)
    return bool(number) and number == _section_number(old) and _likeness(old, new) > _ALIKE


def _likeness(one: Identity, other: Identity) -> float:
    """Return the share of their words that two records have in common."""
    words, other_words = _words(one.text), _words(other.text)
    shared = len(words & other_words)
    return shared / (len(words) + len(other_words) - shared or 1)


@lru_cache(maxsize=2 * _MOST_COMPARED)
def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _in_log(record: Identity, value: Hashable) -> Hashable:
    """Return a key that is equal only within one log, and None for a record that has a file of its own."""
    file = source_file(record.source)
    return (file, value) if file != record.source else None


def _section_number(record: Identity) -> Hashable:
    number = record_number(record.source, record.text)
    return number and _in_log(record, number)


# What may show that two sources are one record, the surest first.
_CLUES: dict[str, Callable[[Identity], Hashable]] = {
    # Equal headings get their anchors by place, which can change.
    "section text": lambda record: "#" in record.source and _in_log(record, " ".join(record.text.split())),
    "source": lambda record: record.source,
    "moved text": lambda record: " ".join(record.text.split()),
    "moved name": lambda record: bare_path(source_file(record.source)).rpartition("/")[2],
    "moved title": lambda record: record.title,
    "section title": lambda record: _in_log(record, record.title),
    "section number": _section_number,
}


def match(
    known: list[History], records: Mapping[Key, Identity], root: Path, logs: Collection[str]
) -> dict[Key, History]:
    """Find the history of each record, even of one that was renamed or moved. A new record's is empty."""
    left = {history: history.identity for history in known}
    title_at = {record.source: record.title for record in records.values()}
    titles = set(title_at.values())
    # Renumbering can give a record the file name that another had.
    displaced = {
        one for one, old in left.items() if old.title in titles and title_at.get(old.source, old.title) != old.title
    }
    # A folder outside the project has another path on each machine, and may have been copied.
    unread = [one for one in known if one.source not in title_at]
    moved = displaced.union(one for one in unread if one.is_gone(root, logs) or os.path.isabs(one.source))

    matched: dict[Key, History] = {}
    for clue, key_of in _CLUES.items():
        candidates = [one for one in left if one in moved or not clue.startswith("moved")]
        by_key: defaultdict[Hashable, dict[History, None]] = defaultdict(dict)
        for history in candidates:
            if (key := key_of(left[history])) and not (history in displaced and clue in ("source", "moved name")):
                by_key[key][history] = None
        for record in [record for record in records if by_key and record not in matched]:
            same = by_key.get(key_of(records[record]), {})
            is_weak = clue in ("moved name", "moved title")
            compared = islice(same, _MOST_COMPARED)
            likeness = {one: _likeness(left[one], records[record]) if is_weak else 1 for one in compared}
            if found := [one for one in likeness if likeness[one] > _ALIKE]:
                matched[record] = history = max(reversed(found), key=lambda one: (bool(one.live), likeness[one]))
                del left[history], same[history]

    by_source = {records[record].source: history for record, history in matched.items()}
    for other in left:
        if other.source in by_source and other not in displaced:
            # Two branches each imported the record for the first time, or a tombstone stands between the two.
            by_source[other.source].entries[:0] = other.entries
    return {record: matched.get(record, History()) for record in records}


def drifted(snapshot: Snapshot, root: Path, files: Mapping[str, bytes] | None = None) -> Iterator[Problem]:
    """Report each record that no longer agrees with its entry.

    `files` are the contents to look at, by their paths from the root; by default, each source as it is on disk.
    """
    root = root.resolve()
    names = sorted({source_file(entry.source or "") for entry in snapshot.imported})
    files = _on_disk(root, names) if files is None else files
    texts = {name: tidy_body(decode(files[name])) for name in names if name in files}
    texts = {name: without_secrets(with_keys(root / name, text)) for name, text in texts.items()}
    known = histories(snapshot) if texts else []
    for history in known:
        if history.live and history.source in texts and history.has_text(texts[history.source]):
            del texts[history.source]
    if not texts:
        return
    from arx_engine.adr.records import read_texts  # The parsers are slow to load, and most checks do not need them.

    adrs = read_texts(root, texts, {history.source for history in known})
    records = {adr: Identity(adr.source.name, adr.title, adr.source.text) for adr in adrs}
    for adr, history in match(known, records, root, texts).items():
        id = history.last.id if history.entries else None
        if history.ended:
            # Where records have no status, a later one that says what it supersedes is all that their writers do.
            is_ended_by_another = not adr.status.stage and any(new.source for new in history.last.after)
            says_it_holds = adr.status.stage in ("", "accepted", "amended", "reinstated")
            if is_ended_by_another or not says_it_holds or any(claim.names_successor for claim in adr.claims):
                continue
            message, fix = f"'{adr.title}' reads as if it held, but {id} does not", "give the record its new status"
        elif history.has_text(adr.source.text):
            continue
        else:
            message, fix = f"'{adr.title}' is not as it was at the last import", "run `arx import`"
        yield Problem("warning", "source-drift", source_file(adr.source.name), message, id=id, fix=fix)


def _on_disk(root: Path, names: list[str]) -> dict[str, bytes]:
    files = {}
    for name in names:
        path = root / name
        with suppress(OSError, ValueError):
            if path.is_relative_to(root) and path.resolve() == path:
                files[name] = disk.read_file(path, limits.ENTRY_BYTES)[0]
    return files
