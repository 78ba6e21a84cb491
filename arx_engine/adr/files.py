"""The texts to import: the files at or below a path."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arx_engine import limits
from arx_engine.adr.keps import KEYS_FILE, TEXT_FILE, with_keys
from arx_engine.code.roles import is_instruction_file
from arx_engine.secrets import secrets_in, without_secrets
from arx_engine.storage import disk
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decoded, readable_name
from arx_engine.text.sources import EXTENSIONS, Number, bare_path, record_number, source_file


class Listing(NamedTuple):
    """What a log says of a record, apart from the record's own text."""

    title: str = ""  # of a row or an item, which has no heading
    date: str = ""
    status: str = ""
    scope: str = ""


@dataclass
class Source:
    path: Path
    name: str  # as an entry's `source` gives it
    inner: str  # its path from the imported folder
    text: str
    groups: tuple[str, ...] = ()  # in a log, the headings above its own
    listing: Listing = field(default_factory=Listing)
    secrets: tuple[str, ...] = ()  # the kinds of credential that were taken out of the file
    doubt: str | None = None  # the end of a sentence, if its encoding was guessed

    @property
    def suffix(self) -> str:
        return self.path.suffix[1:].lower().replace("asciidoc", "adoc")

    @property
    def titled_text(self) -> str:
        """Its text, below a heading even if it is a row or an item."""
        return f"## {self.listing.title}\n\n{self.text}" if self.listing.title else self.text

    @cached_property
    def in_log(self) -> bool:
        return self.name != source_file(self.name)

    @cached_property
    def number(self) -> Number | None:
        return record_number(self.name, self.text)

    @cached_property
    def page(self) -> str:
        """The name of its file, or the anchor of its heading."""
        return self.name.rpartition("#")[2] if self.in_log else bare_path(self.inner).rpartition("/")[2]


class Skipped(NamedTuple):
    source: str
    reason: str
    id: str | None = None
    """The entry that already stands for it."""


def source_name(root: Path, path: Path) -> str:
    """Name a path in the same way on every system, wherever the project was cloned."""
    shown = path.relative_to(root) if path.is_relative_to(root) else path
    return unicodedata.normalize("NFC", readable_name(shown.as_posix()))


def _source(path: Path, name: str, inner: str, is_private: Callable[[Path], bool]) -> Source:
    """Read a file as an import does, without its credentials."""
    reading = decoded(disk.read_file(path, limits.ENTRY_BYTES)[0])
    # Windows-1252 is what nearly every file that is not Unicode is, and a note for each would go unread.
    text, doubt = tidy_body(reading.text), None if reading.encoding == "Windows-1252" else reading.doubt
    if path.name == TEXT_FILE and not is_private(path.with_name(KEYS_FILE)):
        text = with_keys(path, text)
    kinds = tuple(dict.fromkeys(secret.kind for secret in secrets_in(text)))
    return Source(path, name, inner, without_secrets(text) if kinds else text, secrets=kinds, doubt=doubt)


def sources(root: Path, start: Path, is_private: Callable[[Path], bool]) -> Iterator[Source | Skipped]:
    """Yield every file at or below `start`, and every folder that is not entered. Both paths must be resolved."""
    pending, folder = [start], start if start.is_dir() else start.parent
    while pending:
        path = pending.pop()
        name = source_name(root, path)
        try:
            disk.refuse_link(path)
            if path != start and (path.name.startswith(".") or path.name == "node_modules"):
                yield Skipped(name, "it is hidden, or belongs to a tool")
            elif is_private(path):
                yield Skipped(name, "git ignores it; name it to import it")
            elif path.is_dir():
                pending += sorted(path.iterdir(), key=lambda child: child.name, reverse=True)
            elif is_instruction_file(name):
                yield Skipped(name, "instruction files are not imported; `arx suggest` offers their rulings one by one")
            elif path.name == KEYS_FILE:
                yield Skipped(name, f"it is read only with the {TEXT_FILE} beside it")
            elif path.suffix[1:].lower() not in EXTENSIONS:
                yield Skipped(name, "it is not Markdown, reStructuredText, AsciiDoc or plain text")
            else:
                file = _source(path, name, source_name(folder, path), is_private)
                trouble = "it is not text" if "\0" in file.text else "" if file.text else "it is empty"
                yield Skipped(name, trouble) if trouble else file
        except OSError as error:
            is_large = isinstance(error, disk.TooLargeError)
            yield Skipped(name, "it is over the limit of 4 MiB" if is_large else disk.cause(error))
