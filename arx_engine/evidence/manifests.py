"""What a project's manifests depend on, and whether a swap or a removal still stands in them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from arx_engine.code.packages import dependencies, own_package
from arx_engine.code.source import Source
from arx_engine.evidence.suggestion import Suggestion

_CARGO_OPTIONS = rb"(?m)= \{ ?(?:version|workspace|path|git) =(?!.*package).*$|^\s*#.*"

Packages = dict[str, str]
"""The name of each package, by its identity."""


def packages_of(manifest: Source | None) -> Packages:
    listed = (package for package, _ in manifest.remembered(dependencies)) if manifest else ()
    return {package.identity: package.unversioned for package in listed if not package.name.startswith("@types/")}


def with_scopes(ids: Collection[str]) -> set[str]:
    """Add the npm scope of each package that has one, since a swap may be of a whole scope."""
    return {*ids, *(id.partition("/")[0] for id in ids if id.startswith("@"))}


def own_identity(manifest: Source) -> str | None:
    package = own_package(manifest)
    return package and package.identity


def changed_words(old: bytes, new: bytes) -> tuple[set[bytes], set[bytes]]:
    """Return the words that a manifest loses and gains. Most changes only alter numbers, and are spared the parsing."""
    before, after = set(old.split(b"\n")), set(new.split(b"\n"))
    sides = (re.sub(_CARGO_OPTIONS, b"", b"\n".join(lines)) for lines in (before - after, after - before))
    lost, gained = (set(re.findall(rb"(?<![\w.])[A-Za-z@][\w@/-]*(?:\.[A-Za-z][\w/-]*)*", side)) for side in sides)
    return lost - gained, gained - lost


def folder_of(manifest: str) -> str:
    """Return the folder whose code a manifest is for, with a final `/`. That of the whole project is empty."""
    folder = re.sub(r"(?:^|/)(?:requirements|gradle)$", "", posixpath.dirname(manifest))
    return folder and f"{folder}/"


def ecosystem_of(manifest: str) -> str:
    name = posixpath.basename(manifest)
    is_for_java = re.search(r"pom\.xml|gradle|versions\.toml", name)
    return name if name in ("package.json", "Cargo.toml", "go.mod") else "java" if is_for_java else "python"


class Manifests:
    """What the project depends on today."""

    def __init__(self, packages: Mapping[str, Collection[str]], own: Collection[str]) -> None:
        """Take the identities of what each manifest depends on, by its path, and those of the project's packages."""
        self._own = own
        self._by_folder: defaultdict[str, set[str]] = defaultdict(set)
        for path, ids in packages.items():
            self._by_folder[folder_of(path)].update(with_scopes(ids))
        self.everywhere: set[str] = set().union(*self._by_folder.values())

    def standing(self, change: Suggestion) -> Suggestion | None:
        """Return a swap or a removal if it still stands, with those of its folders in which it does."""
        old, *new = change.packages
        if not set(change.packages).isdisjoint(self._own) or not self.everywhere.issuperset(new):
            return None

        def stands_in(folder: str) -> bool:
            listed = self._by_folder.get(folder)
            return listed is not None and old not in listed and listed.issuperset(new)

        folders = list(filter(stands_in, change.paths or [""]))
        if old not in self.everywhere:
            return change._replace(paths=list(filter(None, folders)))
        # While another part of the project keeps the old package, the choice is a local one.
        return change._replace(paths=list(filter(None, folders)), weight=change.weight - 8) if new and folders else None
