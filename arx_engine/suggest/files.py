"""The suggestions in a project's files: rulings in instruction files, and decision records that are not imported."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from arx_engine.code.roles import is_instruction_file
from arx_engine.evidence.suggestion import Suggestion, make_key, quotation
from arx_engine.git.contents import source_of, text_bytes
from arx_engine.storage import disk
from arx_engine.suggest.repository import Repository
from arx_engine.text.clean import clip, counted
from arx_engine.text.sources import EXTENSIONS

_LARGEST_INSTRUCTIONS_BYTES = 1 << 20
_RECORDS = (
    r"(?:(?:architectur\w+|design|technical|key)[-_ ]?)?(?:adrs?|decisions?(?:[-_ ]?(?:records?|logs?|register))?)"
)
_RECORDS_PLACE = rf"(?i)(?:^|/)\.?{_RECORDS}(?:\.\w+$|(?=/))|(?=/adr[-_ ]?\d[^/]*$)|(?:^|/)keps(?=/)"
_TITLES_QUOTED = 5


def from_instructions(repository: Repository) -> Iterator[Suggestion]:
    def read(path: str) -> list[Suggestion] | str:
        from arx_engine.evidence.instructions import rulings_in  # Its parser is slow to load, and seldom needed.

        try:
            data = text_bytes(os.path.join(repository.root, targets[path]), _LARGEST_INSTRUCTIONS_BYTES)
        except OSError as error:
            return "it is over the limit of 1 MiB" if isinstance(error, disk.TooLargeError) else disk.cause(error)
        found = rulings_in(source_of(repository.root, data, path), repository.manifests.everywhere)
        return [one._replace(source=targets[path]) for one in found]

    paths = sorted(filter(is_instruction_file, repository.files), key=lambda path: (path.count("/"), path))
    targets = {path: _target(repository, path) for path in paths}
    packages = sorted(repository.manifests.everywhere) if paths else []
    stamps = {path: (repository.stamps([targets[path]]), packages) for path in paths}
    for path, found in repository.for_each("instructions", stamps, read).items():
        if isinstance(found, str):
            repository.notes.append(f"{clip(path, 200)} was not read: {found}")
        else:
            yield from (Suggestion(*values) for values in found)


def _target(repository: Repository, path: str) -> str:
    """Follow a symbolic link, but only to another of the project's own files."""
    if not os.path.islink(repository.root / path):
        return path
    target = os.path.realpath(repository.root / path).removeprefix(os.path.realpath(repository.root) + os.sep)
    return next((file for file in repository.files if file == target.replace(os.sep, "/")), path)


def from_records(repository: Repository, imported: Collection[str]) -> Iterator[Suggestion]:
    """`imported` are the sources that the journal has."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    for path in repository.files:
        if path.lower().endswith(EXTENSIONS) and (found := re.search(_RECORDS_PLACE, path)):
            places[path[: found.end()]].append(path)
    # What the journal has as one record is not cut into several, so an import can change what a place holds.
    stamps = {place: (repository.stamps(paths), len(imported)) for place, paths in places.items()}
    for place, titles in repository.for_each("records", stamps, partial(_titles, repository, imported)).items():
        # One file with one record is more often a page about decisions than a log of them.
        if (new := sorted(titles.keys() - imported)) and (len(titles) > 1 or places[place] != [place]):
            title = f"Import {counted(len(new), 'decision record')} from {clip(place, 120)}"
            body = quotation(titles[source] for source in new[:_TITLES_QUOTED])
            # A folder that was turned down stays so as it grows. In one that was imported, each new record is news.
            key = make_key("records", place, *(new if len(new) < len(titles) else ()))
            yield Suggestion(key, title, body, place, 100, entries=len(new))


def _titles(repository: Repository, imported: Collection[str], place: str) -> dict[str, str]:
    from arx_engine.adr.importer import titles_in

    return titles_in(repository.root, repository.root / place, imported)
