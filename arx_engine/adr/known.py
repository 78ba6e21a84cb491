"""What earlier imports left in the journal, matched to the records as they are now."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from arx_engine.entry import Whole
from arx_engine.fields import RELATION_KEYS
from arx_engine.lineage import in_order
from arx_engine.record import Record
from arx_engine.snapshot import Snapshot
from arx_engine.text.sources import bare_path, record_number, source_file

Key = TypeVar("Key")


def digits(source: str, text: str, record: Record, attempt: int = 0) -> str:
    """The hex part of an imported entry's id. It depends on nothing that differs between clones."""
    links = [id for key in ("supersedes", "reverses", *RELATION_KEYS) for id in getattr(record, key)]
    return sha256("\0".join([source, " ".join(text.split()), *sorted(links), str(attempt)]).encode()).hexdigest()[:6]


def is_imported(record: Record, text: str = "") -> bool:
    """Whether an import wrote it from `text`, or from its own body: then it is no person's revision."""
    return record.id.endswith(f"-{digits(record.extra_text('source') or '', text or record.body, record)}")


class History:
    """The entries of one record."""

    def __init__(self) -> None:
        self.source = ""
        self.versions: list[Record] = []  # predecessors first
        self.live: list[Record] = []  # two branches can leave several

    @property
    def ended(self) -> bool:
        return bool(self.versions) and not self.live

    @property
    def last_imported(self) -> Record:
        return next(filter(is_imported, reversed(self.versions)), self.versions[0])

    @property
    def keys(self) -> dict[str, Hashable]:
        return _keys(self.source, self.last_imported.title, self.last_imported.body)

    def holds(self, text: str) -> bool:
        """Whether the record read so at its last import, whatever people have edited or revised since."""
        since = self.versions[self.versions.index(self.last_imported) :] if self.versions else []
        return any(one.body.split() == text.split() or is_imported(one, text) for one in since)


def histories(snapshot: Snapshot) -> list[History]:
    by_id: dict[str, History] = {}
    for entry in in_order(snapshot.imported):
        record = Whole.of(entry).record
        source = record.extra_text("source")
        if source and record.type != "tombstone":
            section = _keys(source, "", record.body)["section number"]
            earlier = [by_id[id] for id in record.supersedes if id in by_id]
            same = [by_id[id] for id in record.revises if id in by_id]
            same += [one for one in earlier if one.source == source]
            # A section that was renamed keeps its number, but a log may also count from 1 on each day.
            renamed = [one for one in earlier if section and section == one.keys["section number"]]
            same += [one for one in renamed if _is_alike(one.last_imported.body, record.body)]
            history = by_id[record.id] = same[0] if same else History()
            history.source = source
            history.versions.append(record)
            history.live += [record] if entry.active else []
    return list(dict.fromkeys(by_id.values()))


def is_gone(history: History, root: Path, logs: Collection[str]) -> bool:
    """For a source that was not read: whether its file has gone, or its section of a log that was read."""
    file = source_file(history.source)
    return (file in logs and file != history.source) or not os.path.lexists(root / file)


def match(
    known: list[History], records: Mapping[Key, tuple[str, str, str]], root: Path, logs: Collection[str]
) -> dict[Key, History]:
    """The history of each record, which is given as its source, title and text. A renamed one is the same record."""
    names = {source for source, _, _ in records.values()}
    left = {history: history.keys for history in known}
    # A folder outside the project has another path on each machine, and may have been copied.
    moved = {one for one in known if is_gone(one, root, logs) or os.path.isabs(one.source)}
    moved = {one for one in moved if one.source not in names}
    # Renumbering can give a record the file name that another had.
    title_at = {source: title for source, title, _ in records.values()}
    titles = set(title_at.values())
    for one in known:
        title = one.last_imported.title
        if title_at.get(one.source, title) != title and title in titles:
            moved.add(one)
            left[one] |= {"source": None, "moved name": None}
    wanted = {record: _keys(*values) for record, values in records.items()}
    matched: dict[Key, History] = {}
    for key in _keys("", "", ""):
        by_key: defaultdict[Hashable, list[History]] = defaultdict(list)
        for history in (one for one in left if left[one][key] and (one in moved or not key.startswith("moved"))):
            by_key[left[history][key]].append(history)
        for record in (record for record in records if record not in matched):
            found = [one for one in by_key[wanted[record][key]] if one in left]
            if key in ("moved name", "moved title"):
                found = [one for one in found if _is_alike(one.last_imported.body, records[record][2])]
            if found:
                matched[record] = max(reversed(found), key=lambda history: bool(history.live))
                del left[matched[record]]
    by_name = {records[record][0]: history for record, history in matched.items()}
    for other in (one for one in left if one.source in by_name and left[one]["source"]):
        # Two branches each imported the record for the first time, or a tombstone stands between the two.
        by_name[other.source].versions[:0] = other.versions
        by_name[other.source].live[:0] = other.live
    return {record: matched.get(record, History()) for record in records}


def _keys(source: str, title: str, text: str) -> dict[str, Hashable]:
    """What may show that two sources are one record, the surest first."""
    file, essence = source_file(source), " ".join(text.split())
    in_log = file != source
    return {
        "section text": in_log and (file, essence),  # Equal headings get their anchors by place, which can change.
        "source": source,
        "moved text": essence,
        "moved name": bare_path(file).rpartition("/")[2],
        "moved title": title,
        "section title": in_log and (file, title),
        "section number": in_log and (number := record_number(source, text)) and (file, number),
    }


def _is_alike(one: str, other: str) -> bool:
    words, other_words = set(one.split()), set(other.split())
    return len(words & other_words) > 0.6 * len(words | other_words)
