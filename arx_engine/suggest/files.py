"""The suggestions in a project's files: rulings in instruction files, and decision records that are not imported."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from arx_engine.code.roles import is_instruction_file
from arx_engine.evidence.suggestion import Suggestion, make_key
from arx_engine.git.contents import source_of, text_bytes
from arx_engine.storage import disk
from arx_engine.suggest.repository import Repository
from arx_engine.text.clean import clip, counted
from arx_engine.text.sources import EXTENSIONS, source_file

_LARGEST_INSTRUCTIONS_BYTES = 1 << 20
_RECORDS = r"(?:(?:architectur\w+|design|technical|key)[-_ ]?)?(?:adrs?|decisions?(?:[-_ ]?(?:records?|logs?))?)"
_RECORDS_PLACE = rf"(?i)(?:^|/)\.?{_RECORDS}(?:\.\w+$|(?=/))|(?=/adr[-_ ]?\d[^/]*$)"
_TITLES_QUOTED = 5


def from_instructions(repository: Repository) -> Iterator[Suggestion]:
    def read(path: str) -> list[Suggestion] | str:
        from arx_engine.evidence.instructions import rulings_in  # Its parser is slow to load, and seldom needed.

        try:
            data = text_bytes(os.path.join(repository.root, path), _LARGEST_INSTRUCTIONS_BYTES)
        except OSError as error:
            return "it is over the limit of 1 MiB" if isinstance(error, disk.TooLargeError) else disk.cause(error)
        return list(rulings_in(source_of(repository.root, data, path), repository.manifests.everywhere))

    paths = sorted(filter(is_instruction_file, repository.files), key=lambda path: (path.count("/"), path))
    packages = sorted(repository.manifests.everywhere) if paths else []
    stamps = {path: (repository.stamps([path]), packages) for path in paths}
    for path, found in repository.for_each("instructions", stamps, read).items():
        if isinstance(found, str):
            repository.notes.append(f"{clip(path, 200)} was not read: {found}")
        else:
            yield from (Suggestion(*values) for values in found)


def from_records(repository: Repository, imported: Iterable[str]) -> Iterator[Suggestion]:
    """`imported` are the sources that the journal has."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    for path in repository.files:
        if path.lower().endswith(EXTENSIONS) and (found := re.search(_RECORDS_PLACE, path)):
            places[path[: found.end()]].append(path)
    known = {path[: found.end()] for path in map(source_file, imported) if (found := re.search(_RECORDS_PLACE, path))}
    stamps = {place: repository.stamps(paths) for place, paths in places.items() if place not in known}
    for place, titles in repository.for_each("records", stamps, lambda place: _titles(repository, place)).items():
        if titles:
            title = f"Import {counted(len(titles), 'decision record')} from {clip(place, 120)}"
            body = "\n".join(f"> - {title}" for title in titles[:_TITLES_QUOTED])
            yield Suggestion(make_key("records", place), title, body, place, 100, entries=len(titles))


def _titles(repository: Repository, place: str) -> list[str]:
    from arx_engine.adr.importer import titles_in

    return [clip(title, 120) for title in titles_in(repository.root, repository.root / place)]
