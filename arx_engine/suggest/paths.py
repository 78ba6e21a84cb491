"""Paths for the entries that have none: the files that they name, and the files that cite them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from arx_engine.check.related import cited, names_whole
from arx_engine.check.texts import exemption_test
from arx_engine.code.roles import is_lock_file, is_prose
from arx_engine.entry import Entry
from arx_engine.evidence.suggestion import Suggestion, make_key, quotation
from arx_engine.git.work_tree import files_holding
from arx_engine.secrets import without_secrets
from arx_engine.snapshot import Snapshot
from arx_engine.suggest.repository import Repository
from arx_engine.text.clean import clip, without_data_uris
from arx_engine.text.globs import comparable
from arx_engine.text.ids import type_part

_PATH_LIKE = r"(?<![\w@./-])[\w@-]*+[./][\w@./-]++"
_NOT_CODE = r"(?i)\.(?:png|jpe?g|gif|webp|pdf|drawio|puml|excalidraw)$"
_MOST_PATHS = 8


def missing_paths(repository: Repository, snapshot: Snapshot) -> Iterator[Suggestion]:
    # Paths would narrow a rule or an exception, and what came from evidence has been given all the paths it has.
    entries = [
        entry
        for entry in snapshot.entries
        if entry.in_force and entry.home.is_own
        if not (entry.record.paths or entry.rule_texts or entry.evidence or entry.type == "override")
    ]
    if not entries:
        return
    is_exempt = exemption_test(snapshot)
    files = [path for path in repository.files if _is_code(path) and not is_exempt(snapshot.homes.from_top(path))]
    places, citing = _Places(files), _citing_files(repository, snapshot, entries, files)
    for entry in entries:
        text = comparable(f"{entry.title}\n{without_data_uris(entry.body)}")
        named = places.named_in(text)
        paths = _innermost([*named, *citing[entry]])
        if 0 < len(paths) <= _MOST_PATHS:
            lines = dict.fromkeys(clip(without_secrets(_line_with(text, name)), 300) for name in named.values())
            cites = [f"Cited in {clip(', '.join(citing[entry]), 300)}."] if citing[entry] else []
            title = f"Give paths to “{clip(without_secrets(entry.title), 120)}”"
            body = "\n\n".join(filter(None, [quotation(list(lines)[:3]), *cites]))
            weight = 64 + 10 * bool(cites) - len(paths)
            yield Suggestion(make_key("path", entry.first_id), title, body, entry.id, weight, paths)


def _is_code(path: str) -> bool:
    return not (is_prose(path) or is_lock_file(path) or re.search(_NOT_CODE, path))


def _line_with(text: str, name: str) -> str:
    at = text.index(name)
    return text[max(0, at - 150) : at].rpartition("\n")[2] + text[at : at + 300].partition("\n")[0]


def _innermost(paths: Sequence[str]) -> list[str]:
    """Leave out a folder if something in it is named too: the text then only says where that lies."""
    unique = sorted(set(paths))
    return [
        path
        for path, after in zip(unique, [*unique[1:], ""], strict=False)
        if not (path.endswith("/") and after.startswith(path))
    ]


class _Places:
    """The project's files and folders, by their last steps. A folder has a final `/`."""

    def __init__(self, files: Sequence[str]) -> None:
        folders = set(map(posixpath.dirname, files))
        folders |= {str(above) for folder in folders for above in PurePosixPath(folder).parents}
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for place in (*files, *(f"{folder}/" for folder in folders - {"", "."})):
            self._by_name[comparable(posixpath.basename(place.rstrip("/")))].append(place)

    def named_in(self, text: str) -> dict[str, str]:
        """Find the places that a text names so that no other can be meant, each with the name that it uses."""
        found = {}
        for written in dict.fromkeys(re.findall(_PATH_LIKE, text)):
            name = re.sub(r"^(?:\.*/)+", "", written).rstrip("./")
            alike = {comparable(place).rstrip("/"): place for place in self._by_name.get(posixpath.basename(name), ())}
            is_address = written.startswith("//")
            fitting = [
                path for path in alike if (f"/{name}".endswith(f"/{path}") if is_address else path.endswith(f"/{name}"))
            ]
            path = name if name in alike else fitting[0] if len(fitting) == 1 else None
            if path and names_whole(text, path):
                found[alike[path]] = written
        return found


def _citing_files(
    repository: Repository, snapshot: Snapshot, entries: Sequence[Entry], files: Sequence[str]
) -> defaultdict[Entry, list[str]]:
    """Find the files that cite each entry, by the id of a version or by a record's number or file."""
    clues = {f"{type}-2" for entry in entries for version in entry.versions if (type := type_part(version.id))}
    clues |= (
        {"adr", *(posixpath.dirname(entry.source) for entry in entries if entry.source)} if snapshot.imported else set()
    )
    texts = sorted(filter(None, clues))
    stamps = {"": (repository.state, texts)} if texts else {}
    holding = repository.for_each("citing", stamps, lambda _: files_holding(repository.root, *texts)).get("", ())
    citing: defaultdict[Entry, list[str]] = defaultdict(list)
    for path in sorted(set(files).intersection(holding)):
        for entry in cited(snapshot, path):
            citing[entry].append(path)
    return citing
