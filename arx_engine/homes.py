"""The journals that are read together, and how a path from one's folder reads from another's.

A path *from the root* goes from the folder of the journal that was opened, and is what callers give and get. A path
*from the top* goes from the folder of the outermost journal, and is what rules are matched against, so that they find
the same wherever arx is run.
"""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

TOP, OWN, ALL = "top", ".", "all"
"""What people call the journal at the top of a work tree, the one that was opened, and all of them."""


class Home(NamedTuple):
    """The journal that an entry is in. Each of its folders is empty or ends in `/`."""

    holder: str = TOP
    """The folder of its `.arx`, from the top of the work tree, as a name."""
    included: str = ""
    """If it is a copy that the journal there keeps, its name. The journal "org/base" came with "org"."""
    prefix: str = ""
    """That folder from the top. Its entries' paths go from there."""
    path: str = ""
    """The same folder, from the root."""
    root: str = ""
    """The same again, whole."""

    @property
    def name(self) -> str:
        """What it is called from the root."""
        is_plain = self.included and (not self.path or self.holder == TOP)
        return self.included if is_plain else self.full_name

    @property
    def short_name(self) -> str:
        """The same, without the journal that keeps the copy."""
        return self.included or self.name

    @property
    def full_name(self) -> str:
        """What it is called from anywhere in the work tree."""
        return f"{self.holder}@{self.included}" if self.included else self.holder

    @property
    def is_included(self) -> bool:
        return bool(self.included)

    @property
    def is_second_hand(self) -> bool:
        """Whether it came with another journal that includes it."""
        return "/" in self.included

    @property
    def is_own(self) -> bool:
        return not (self.path or self.included)

    @property
    def is_above(self) -> bool:
        return self.path.startswith("../")

    @property
    def is_writable(self) -> bool:
        """Whether it is the journal that was opened, or one that is nested in it."""
        return not (self.included or self.is_above)

    @property
    def depth(self) -> int:
        """How many folders below the root it lies."""
        return -self.path.count("/") if self.is_above else self.path.count("/")

    def holds(self, file: str) -> bool:
        """Tell whether a path from the top lies in its folder."""
        return f"{file}/".startswith(self.prefix)

    def lies_in(self, other: "Home") -> bool:
        """Tell whether its folder is that of another journal, or below it."""
        return self.prefix.startswith(other.prefix)

    def may_link_to(self, other: "Home") -> bool:
        """Tell whether its entries may rest on, or amend, those of another journal."""
        if self.included:
            return self.prefix == other.prefix and self.included.split("/")[0] == other.included.split("/")[0]
        return self.lies_in(other) or other.lies_in(self)

    def is_named(self, name: str) -> bool:
        """Tell whether a person means it by a name, by a folder above it, or by its folder from the root."""
        name = posixpath.normpath(name.strip().replace("\\", "/")).casefold()
        own = self.full_name if "@" in name else self.included or self.holder
        is_its_folder = not self.included and name == posixpath.normpath(self.path).casefold()
        return name == ALL or is_its_folder or f"{own}/".casefold().startswith(f"{name}/")

    @property
    def way_to_change(self) -> str:
        """Where to go to change its entries, as the end of a sentence."""
        arx = f"arx --root {self.root}" if self.path else "arx"
        return f"at its source, and then run `{arx} include --update`" if self.is_included else f"there, with `{arx}`"


class Homes:
    """The journal that was opened, and those of its work tree that are read with it."""

    def __init__(
        self,
        root: Path,
        place: str = "",
        others: Iterable[str] = (),
        unread: Iterable[str] = (),
        *,
        lacks_some: bool = False,
    ) -> None:
        """`place` is the root, and `others` are the other journals' folders, from the top of the work tree."""
        self.root = root
        self.place = place
        self.places = tuple(sorted({place, *others}))
        """Those of them all. The first is the top."""
        self.indexed = tuple(sorted({*self.places, *unread}))
        """The same, and those that share their index but are not read."""
        self.lacks_some = lacks_some
        """Whether git tracks a nested journal that is not there, as in a sparse checkout."""
        self._base = self.places[0]
        self._prefix = place.removeprefix(self._base)
        self.top = root.resolve().parents[self._prefix.count("/") - 1] if self._prefix else root
        self.all = [self.at_place(one) for one in self.places]
        self.own = self.at_place(place)

    def at(self, prefix: str, included: str = "") -> Home:
        """Return the journal in a folder from the top, or one that it includes."""
        path = "" if prefix == self._prefix else f"{self.from_root(prefix.rstrip('/'))}/"
        folder = (self._base + prefix).rstrip("/")
        holder = f"{folder}/." if folder in (TOP, ALL) else folder or TOP
        return Home(holder, included, prefix, path, str(self.top / prefix if path else self.root))

    def at_place(self, place: str, included: str = "") -> Home:
        return self.at(place.removeprefix(self._base), included)

    def from_top(self, path: str) -> str:
        """Respell a path that goes from the root, and stays inside it."""
        return self._prefix + path if path != "." or not self._prefix else self._prefix[:-1]

    def from_root(self, path: str) -> str:
        """Respell a path that goes from the top."""
        if path.startswith(self._prefix) and path != self._prefix:
            return path[len(self._prefix) :]
        return posixpath.relpath(f"/{path}", f"/{self._prefix}")


def nearest_first(homes: Iterable[Home], start: Home) -> list[Home]:
    """Sort journals as one of them looks for an id: itself, those above it, what they include, and then the rest."""

    def distance(home: Home) -> tuple[bool, bool, bool, int, int, str]:
        steps = abs(home.prefix.count("/") - start.prefix.count("/"))
        is_below = not start.lies_in(home)
        return home != start, is_below, home.is_included, steps, home.included.count("/"), home.full_name

    return sorted(homes, key=distance)
