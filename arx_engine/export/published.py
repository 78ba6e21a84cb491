"""What a site or an export may hold.

Every format takes its entries from `Published`, which makes them afresh. They point only at each other and at
`STAND_IN`, so no format, and no description of one, can reach an entry that was left out.
"""

from __future__ import annotations

import html
import re
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from arx_engine import limits
from arx_engine.entry import Entry, FullEntry, oldest_first
from arx_engine.errors import InvalidInputError
from arx_engine.fields import LINK_KEYS, LINKS, PERSON, TYPES, WAITING
from arx_engine.git.history import PastFiles
from arx_engine.git.provenance import Provenance, provenances
from arx_engine.homes import OWN
from arx_engine.record import Copy, Record
from arx_engine.search.filters import Filters, filter_notes, given_filters, passing, prepared
from arx_engine.search.query import Filter, choices_in, values_of
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Fork, Snapshot
from arx_engine.storage import entry_file
from arx_engine.storage.archive import file_texts
from arx_engine.text import ids
from arx_engine.text.clean import clip, tidy_body
from arx_engine.text.dates import EPOCH, to_datetime
from arx_engine.text.encoding import decode
from arx_engine.text.sources import TOMBSTONE_SOURCE, bare_path, linked_source, record_number, source_file
from arx_engine.workspace import Workspace

if TYPE_CHECKING:
    from arx_engine.adr.records import Adr


NOT_PUBLISHED = "an entry that is not published"

# These say where an entry belongs, which a revision can change. The other filters judge each version by itself.
_PLACING = ("scope", "type", "path", "status", "journal")
_LINK_NAMES = (
    *(name for link in LINKS for name in (link.key, link.inverse)),
    *("mentions", "mentioned_by", "fallen", "lifted_by"),
)
_TEXT_LEFT_OUT = "*The text and status of this record are left out, because its file changed after this date.*"


class PublicEntry(FullEntry):
    """An entry as it is published. It starts without links: `Published` gives it those that may be shown."""

    amended = False
    ids: Mapping[str, tuple[str, ...]] = {}
    """The ids that its links name, by the kind of link."""

    def __init__(self, record: Record) -> None:
        values = {key: value for key, value in record.head().items() if key not in LINK_KEYS}
        super().__init__(Copy(**values, body=record.body))

    def follow(self, name: str) -> Sequence[Entry]:
        return self.related.get(name, ())

    def linked_ids(self, name: str) -> tuple[str, ...]:
        return self.ids.get(name, ())


STAND_IN = PublicEntry(Record(id=NOT_PUBLISHED, title=NOT_PUBLISHED, moment=EPOCH))
"""Takes the place of every entry that is left out, so that nothing tells one from another."""
STAND_IN.state, STAND_IN.current, STAND_IN.place = "", (), -1


def publish(workspace: Workspace, filters: Filters, *, every_version: bool, keep_ids: bool = False) -> Published:
    """Read what passes the filters. A blank value is an error, as is a name that no entry has.

    With `keep_ids`, a link to an entry that is left out still has that entry's id.
    """
    for name, value in given_filters(filters):
        if not all(map(str.strip, choices_in(name, str(value)))):
            raise InvalidInputError(f"the filter '{name}' is empty; give it a value, or leave it out")
    conditions, as_of = prepared(workspace, filters)

    def read(snapshot: Snapshot) -> Published:
        if notes := filter_notes(snapshot, conditions):
            raise InvalidInputError("; ".join(notes))
        chosen = _with_journals(snapshot, conditions)
        past = PastFiles(workspace.root, to_datetime(as_of)) if as_of else None
        return Published(workspace, snapshot, chosen, past, every_version=every_version, keep_ids=keep_ids)

    return workspace.read(read, as_of)


def _with_journals(snapshot: Snapshot, filters: Sequence[Filter]) -> list[Filter]:
    """Keep to the journal's own entries, and those of the journals that are named."""
    others = [one for one in filters if one.name != "journal" or one.negated]
    wanted = Filter("journal", (OWN, *values_of(filters, "journal")))
    return others if all(any(map(home.is_named, wanted.values)) for home in snapshot.journals) else [*others, wanted]


class Published:
    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        filters: Sequence[Filter],
        past: PastFiles | None,
        *,
        every_version: bool,
        keep_ids: bool,
    ) -> None:
        self.until = snapshot.until
        self.past = past
        self.is_partial = bool(filters or past)
        self._workspace = workspace
        self._changed = _ChangedRecords(snapshot, past)
        shown, self._stored = _chosen(snapshot, filters, self._changed.tombstones, every_version=every_version)
        self._censor = _Censor(snapshot, self._stored, keep_ids=keep_ids or not self.is_partial)

        records = {entry: self._changed.record_then(entry) for entry in self._stored}
        if self.is_partial:
            records = self._censor.censored(records)
        self._by_id = {entry.id: PublicEntry(record) for entry, record in records.items()}
        self._families: dict[str, list[Entry]] = {}
        for place, entry in enumerate(self._stored):
            self._by_id[entry.id].place = place
            self._give_standing(entry)
            self._give_links(entry)
            self._give_versions(entry)

        self.entries: list[Entry] = list(self._by_id.values())
        """Oldest first: those that are `shown`, and the earlier versions of them that may be named."""
        self.shown: list[Entry] = [self._by_id[entry.id] for entry in shown]
        """Those that pass the filters, newest first."""
        self.forks = [Fork(self._public_one(entry), tuple(self._public(ends))) for entry, ends in snapshot.forks]
        self.changed_records = len(self._changed.entries.intersection(shown))
        """How many of those are shown without their text."""

    def provenances(self) -> dict[str, Provenance]:
        return provenances(self._workspace, self._stored)

    def is_left_out(self, address: str, source: str | None) -> bool:
        """Tell whether a link leads to an entry that is left out. A parser can find links that were not censored."""
        if not self.is_partial:
            return False
        is_censored = NOT_PUBLISHED.replace(" ", "") in unquote(address).replace(" ", "")
        return is_censored or self._censor.left_out_at(address, source) is not None

    def file_texts(self) -> dict[str, str]:
        """Return each entry's text as a file, by id. Its links have the ids that were written."""
        texts = {}
        stored_texts = file_texts(entry.copies for entry in self._stored)
        for stored, text in zip(self._stored, stored_texts, strict=True):
            entry = self._by_id[stored.id]
            if (entry.title, entry.body) != (stored.title, stored.body):
                said = {"type": entry.type, "title": entry.title, "body": entry.body, "extra": entry.extra}
                text = entry_file.render(stored.record.having(**said))
            texts[entry.id] = text
        return texts

    def _give_standing(self, stored: Entry) -> None:
        entry = self._by_id[stored.id]
        entry.copy.home, entry.copy.name, entry.copy.line = stored.home, stored.copy.name, stored.copy.line
        entry.copy.label = stored.record.label
        entry.fork, entry.hidden, entry.amended = stored.fork, stored.hidden, stored.amended
        entry.by_assistant = stored.by_assistant
        if not (stored.active or self._changed.held_then(stored)):
            entry.state, entry.current = stored.state, tuple(self._public(stored.current))

    def _give_links(self, stored: Entry) -> None:
        if not (stored.before or stored.after or stored.related or stored.missing or stored.twin_of):
            return
        entry = self._by_id[stored.id]
        links = {name: self._censor.names(linked) for name in _LINK_NAMES if (linked := stored.linked_ids(name))}
        if stored in self._changed.entries:
            links.pop("mentions", None)
        if entry.active:
            links.pop("reversed_by", None)
        entry.ids = links
        # In the whole journal, an id that is not among the entries is a broken link.
        entry.related = {
            name: [self._with_id(id) for id in linked if self.is_partial or id in self._by_id]
            for name, linked in links.items()
        }
        entry.before = self._public(stored.before)
        entry.after = [] if entry.active else self._public(stored.after)

    def _give_versions(self, stored: Entry) -> None:
        if not stored.revised:
            return
        entry = self._by_id[stored.id]
        entry.versions = family = self._families.setdefault(stored.first_id, [])
        family.append(entry)
        entry.first_id = family[0].id
        entry.latest = self._public(stored.latest)
        entry.twin_of = stored.twin_of and self._public_one(stored.twin_of)
        # Of a deciding version that is left out, only the date is told.
        actor = entry.actor if entry.by_assistant else PERSON
        dated = Record(type=entry.type, actor=actor, moment=stored.deciding.moment)
        entry.deciding = self._by_id.get(stored.deciding.id) or PublicEntry(dated)

    def _public(self, stored: Iterable[Entry]) -> list[Entry]:
        return [self._with_id(id) for id in self._censor.names(entry.id for entry in stored)]

    def _public_one(self, stored: Entry) -> Entry:
        return self._with_id(self._censor.name(stored.id))

    def _with_id(self, id: str) -> Entry:
        return self._by_id.get(id) or (STAND_IN if id == NOT_PUBLISHED else STAND_IN.having(id=id))


def _chosen(
    snapshot: Snapshot, filters: Sequence[Filter], never: Container[str], *, every_version: bool
) -> tuple[list[Entry], list[Entry]]:
    """Return the entries to show, newest first; and those with their earlier versions, oldest first."""
    placed = passing(snapshot, [one for one in filters if one.name in _PLACING])
    allowed = {entry for entry in placed if entry.id not in never}
    allowed -= {entry for entry in allowed if entry.hidden and not allowed.issuperset(entry.latest)}
    wanted = (entry for entry in passing(snapshot, filters) if every_version or not entry.hidden)
    shown = [entry for entry in wanted if entry in allowed]
    named = set(shown)
    named |= {entry for entry in allowed if entry.hidden and not named.isdisjoint(entry.latest)}
    return shown, oldest_first(named)


# Text that points at an entry that is left out


class _Censor:
    def __init__(self, snapshot: Snapshot, named: Sequence[Entry], *, keep_ids: bool) -> None:
        self._snapshot = snapshot
        self._named = named
        self._named_ids = {entry.id for entry in named}
        self._keep_ids = keep_ids

    def name(self, id: str) -> str:
        return id if self._keep_ids or id in self._named_ids else NOT_PUBLISHED

    def names(self, ids: Iterable[str]) -> tuple[str, ...]:
        # The stand-in comes last, since its place among the others would tell its date.
        return tuple(sorted(dict.fromkeys(map(self.name, ids)), key=NOT_PUBLISHED.__eq__))

    def censored(self, records: Mapping[Entry, Record]) -> dict[Entry, Record]:
        """Take out of each entry's record whatever it says of the entries that are left out."""
        censored = {entry: self._with_own_text(entry, record) for entry, record in records.items()}
        intact = {entry.id for entry, record in records.items() if record.body == censored[entry].body}
        for entry in records:
            if TOMBSTONE_SOURCE in entry.extra and not intact.issuperset(entry.reverses):
                censored[entry] = _without_quotation(censored[entry])
        return censored

    def _with_own_text(self, entry: Entry, record: Record) -> Record:
        def replacement(address: str) -> str | None:
            id = self.left_out_at(address, entry.source)
            return id and self.name(id)

        def own(text: str) -> str:
            return _with_references_replaced(text, replacement)

        title = record.title
        verb, _, quoted = title.partition(": ")
        if quoted and record.type in ("tombstone", "clarification"):
            # Without a reason, its title repeats that of the entry that it ended: "Reversed: Use a queue".
            for id in (id for id in entry.predecessors if id in self._left_out):
                if clip(self._left_out[id].title, limits.TITLE_CHARS).startswith(quoted.rstrip("…")):
                    title = f"{verb}: {self.name(id)}"
        return record.having(title=own(title), body=own(record.body), paths=tuple(map(own, record.paths)))

    def left_out_at(self, address: str, source: str | None) -> str | None:
        """Return the id of the entry that an address leads to, if that is left out."""
        address = unquote(html.unescape(address))
        for id in ids.standard_ids(address):
            # It need not be in the snapshot: it may be later than the date that is published.
            if id in self._left_out or (id not in self._named_ids and ids.type_part(id) in TYPES):
                return id
        # Sphinx names a document without its extension.
        spellings = (address, f"{address}.rst") if self._sources else ()
        found = next(filter(None, (linked_source(one, source, self._sources) for one in spellings)), None)
        return self._sources[found] if found else self._short_names.get(ids.referenced_id(address.partition("#")[0]))

    @cached_property
    def _short_names(self) -> dict[str, str]:
        """The ids that are left out, by themselves, by their hex parts and by the names of their records' files."""
        pages = {bare_path(source).rpartition("/")[2]: id for source, id in self._sources.items() if id}
        shown = {bare_path(source).rpartition("/")[2] for source, id in self._sources.items() if not id}
        names = {page: id for page, id in pages.items() if page not in shown and record_number(page, "")}
        return names | {name: id for id in self._left_out for name in (id, ids.hex_part(id) or id)}

    @cached_property
    def _left_out(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self._snapshot.entries if entry.id not in self._named_ids}

    @cached_property
    def _sources(self) -> dict[str, str | None]:
        """The source of each imported record, with the id of an entry if all that it has are left out."""
        left_out = {entry.source: id for id, entry in self._left_out.items() if entry.source}
        return left_out | {entry.source: None for entry in self._named if entry.source}


def _without_quotation(tombstone: Record) -> Record:
    """Drop the status that an import's tombstone quotes, since the labels of links are plain words in that."""
    extra = {key: value for key, value in tombstone.extra.items() if key != TOMBSTONE_SOURCE}
    title = re.sub(r"^(Superseded) by '.*?': ", r"\1: ", tombstone.title)
    return tombstone.having(title=title, body="", extra=extra)


# In Markdown, also within a quotation or a list; or in reStructuredText, where `__` has no name.
_DEFINITION = r"""(?mx)
    ^ (?:[ \t>]|[-*+][ ]|\d{1,9}[.)][ ])*+
    (?: \[ (?P<name>[^\]\n]{1,200}) \]: | \.\.[ ]_`? (?P<rst_name>[^`:\n]{1,200}) `?: | __[ ] )
    [\s>]{0,20} <? (?P<address>[^\s<>]{1,500}) .*\n?
"""
# The last group that matches is the link's address, or the name of its definition.
_LINK = r"""(?xs)
    # [[id|label]]
    \[\[ ([^\[\]|]{1,500}+) [^\[\]]{0,500}+ \]\]
    # [label](address "title")
  | !?\[ (?:[^\[\]]|\[[^\[\]]{0,99}+\]){0,500}+ \]
    \( \s{0,9} (?: <([^<>\n]{1,500}+)> | ([^\s()<>]{1,500}+) ) (?:[^()]|\([^()]{0,99}+\)){0,500}+ \)
    # [label][definition] and [definition]
  | \[ [^\[\]]{0,500}+ \]\[ (?P<long>[^\[\]]{1,200}+) \] | \[ (?P<short>[^\[\]]{1,200}+) \] (?:\[\])?
    # HTML, reStructuredText and AsciiDoc
  | (?i: <a\s [^<>]{0,200}? href \s*+=\s*+ ["']? ([^\s"'<>]{1,500}+) [^<>]{0,500}+ > .{0,500}? </a> )
  | (?::doc:)? ` [^`<>]{0,500}+ < ([^\s<>]{1,500}+) >`_*
  | ` (?P<phrase>[^`<>]{1,200}+) `__? | \b (?P<word>[^\W_]{1,200}+) __?\b
  | \b(?:link|xref): ([^\s\[]{1,500}+) \[ [^\]]{0,500}+ \]
"""
# An id or a path, which an ordinary word is not.
_NAME = r"(?a)(?<![\w./-])(?=\w*+[-./]++\w|[a-zA-Z]*+[\d_])[\w./:#%~+-]++"


def _with_references_replaced(text: str, replacement: Callable[[str], str | None]) -> str:
    """Replace each link, label and all, and each bare id or path for which `replacement` gives a text."""
    defined: dict[str, str] = {}
    nameless: deque[str | None] = deque()

    def definition(found: re.Match[str]) -> str:
        words, name = replacement(found["address"]), found["name"] or found["rst_name"] or "_"
        if name == "_":
            nameless.append(words)
        elif words:
            defined[_name_of(name)] = words
        return "" if words else found[0]

    def link(found: re.Match[str]) -> str:
        target = found[found.lastindex or 0]
        if found.lastgroup and found[0].endswith("__") and nameless:
            return nameless.popleft() or found[0]
        return (defined.get(_name_of(target)) if found.lastgroup else replacement(target)) or found[0]

    def name(found: re.Match[str]) -> str:
        bare = found[0].rstrip(".:#-")
        return (replacement(bare) or bare) + found[0][len(bare) :]

    return re.sub(_NAME, name, re.sub(_LINK, link, re.sub(_DEFINITION, definition, text)))


def _name_of(definition: str) -> str:
    return " ".join(definition.casefold().split())


# Imported records at an earlier date


class _ChangedRecords:
    """The imported records whose files changed after the date that is published.

    A record is dated as it dates itself, but an import takes the text and status that it has on the day of the import.
    """

    def __init__(self, snapshot: Snapshot, past: PastFiles | None) -> None:
        records = (entry for entries in snapshot.records.values() for entry in entries) if past else ()
        files = {entry: source_file(entry.source_here) for entry in records if entry.source_here}
        changed = set(filter(past.has_changed, set(files.values()))) if past else set()
        contents = past.contents(changed) if past else {}
        texts = {file: without_secrets(tidy_body(decode(data))) for file, data in contents.items()}
        words = {file: " ".join(text.split()) for file, text in texts.items()}
        suspects = [entry for entry, file in files.items() if file in changed]
        # An entry may have been imported before its file changed, and a log changes with each record that it gains.
        self.entries = {
            entry
            for entry in suspects
            if " ".join(without_secrets(entry.body).split()) not in words.get(files[entry], "")
        }
        self._then = _read(snapshot, texts) if self.entries else {}
        # The body of a table's row is not a piece of its file, so it is compared with what the file then gave.
        bodies = {name: record.source.text for name, record in self._then.items()}
        self.entries = {entry for entry in self.entries if bodies.get(entry.source_here or "") != entry.body}
        reversers = (new for entry in self.entries for new in entry.follow("reversed_by"))
        self.tombstones = {new.id for new in reversers if new.record.extra_text(TOMBSTONE_SOURCE)}
        """Those that an import wrote for them, which quote their status."""

    def record_then(self, entry: Entry) -> Record:
        """Return an entry's record. A changed one loses its text, and has the title and type that its file had."""
        if entry not in self.entries:
            return entry.record
        extra = {key: value for key, value in entry.extra.items() if key not in ("status", WAITING)}
        record = entry.record.having(body=_TEXT_LEFT_OUT, extra=extra)
        then = self._then.get(entry.source_here or "")
        if not then:
            return record
        # A record that a person has accepted or retyped in the journal stays so.
        return record.having(title=then.title, type=entry.type if entry.revised else then.type)

    def held_then(self, entry: Entry) -> bool:
        """Tell whether an entry was ended only by a status that its file gained later."""
        then = self._then.get(entry.source_here or "") if entry in self.entries else None
        return then is not None and not then.status.ended and self.tombstones.issuperset(entry.successors)


def _read(snapshot: Snapshot, texts: dict[str, str]) -> dict[str, Adr]:
    # Only a site of an earlier date needs the import.
    from arx_engine.adr.records import read_texts

    records = read_texts(snapshot.root, texts, snapshot.sources_here)
    return {record.source.name: record for record in records}
