"""The `paths` of an entry: which files a file name, a folder or a glob governs."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import reduce
from itertools import takewhile
from typing import NamedTuple

Specificity = tuple[bool, int, int]
Steps = tuple[str, ...]
ListFolder = Callable[[Steps, Iterable[str] | None], Iterable[tuple[str, Steps]]]
"""Given a folder and some names in it, or None for all, it gives each subfolder or link, and where that leads."""

_FEW_GLOBS = 20
_NO_STEPS = frozenset(("", ".", ".."))
MOST_ALTERNATIVES = 256
_BRACES = r"\{([^{},]*+(?:,[^{},]*+)++)\}"


def tidy_path(path: str) -> str:
    """Normalise a path to `/`, with no `.`, `..` or doubled steps. A final `/` stays, since it marks a folder."""
    path = path.strip().replace("\\", "/")
    tidy = posixpath.normpath(path)
    return tidy + "/" if path.endswith("/") and tidy.strip("./") else tidy


def comparable(path: str) -> str:
    """Give a path one spelling: macOS may store an accent apart from its letter, and a keyboard does not."""
    return unicodedata.normalize("NFC", path)


def alternatives(pattern: str) -> list[str]:
    """Expand `*.{ts,tsx}`, as a shell does. A pattern with more than `MOST_ALTERNATIVES` stays as it is."""
    expanded: dict[str, None] = {}
    pending = [pattern]
    for _ in range(2 * MOST_ALTERNATIVES):
        one = pending.pop()
        if braces := "{" in one and re.search(_BRACES, one):
            choices = reversed(braces[1].split(","))
            pending += (one[: braces.start()] + choice.strip() + one[braces.end() :] for choice in choices)
        else:
            expanded[one] = None
        if not pending:
            return list(expanded) if len(expanded) <= MOST_ALTERNATIVES else [pattern]
    return [pattern]


def has_too_many_alternatives(pattern: str) -> bool:
    return re.search(_BRACES, alternatives(pattern)[0]) is not None


def branches(pattern: str) -> list[str]:
    """Expand only the braces that stand before any glob, so that each result has a place of its own."""
    if "{" not in pattern:
        return [pattern]
    glob = re.search(r"[*?\[]", pattern)
    start = pattern.rfind("/", 0, glob.start()) + 1 if glob else len(pattern)
    if pattern.count("{", 0, start) != pattern.count("}", 0, start):
        return alternatives(pattern)
    return [place + pattern[start:] for place in alternatives(pattern[:start])]


def within_folder(folder: str, pattern: str) -> str:
    """Respell a pattern that goes from `folder`, which is empty or ends in `/`, to go from where that does."""
    return folder + "/".join(_at_any_depth(_steps(pattern))) if folder else pattern


def split_fixed(pattern: str) -> tuple[Steps, Steps]:
    """Return the steps of a pattern that name one place, and the rest."""
    steps = _steps(pattern)
    fixed = _fixed_steps(steps)
    return fixed, steps[len(fixed) :]


class _Node:
    """A step that some patterns share."""

    __slots__ = ("children", "globs", "patterns", "spans_folders", "text_lengths")

    def __init__(self, spans_folders: bool = False) -> None:
        self.spans_folders = spans_folders
        self.patterns: list[str] = []
        """Those that end here."""
        self.children: dict[str, _Node] = {}
        self.globs: dict[str, list[str]] = {}
        """The children that are globs, by the longest text that every match must hold."""
        self.text_lengths: set[int] = set()

    def child(self, step: str) -> "_Node":
        if step not in self.children:
            self.children[step] = _Node(step == "**")
            if _is_wild(step) and step != "**":
                text = max(re.split(r"[*?]|\[.*\]", step, flags=re.DOTALL), key=len)
                self.globs.setdefault(text, []).append(step)
                self.text_lengths.add(len(text))
        return self.children[step]

    def matching(self, name: str) -> list["_Node"]:
        """Return the children that a name leads to. It counts literally too, as real names hold brackets: `[id]`."""
        steps = [name] if name in self.children else []
        if len(self.globs) <= _FEW_GLOBS:
            texts = {text for text in self.globs if text in name}
        else:
            texts = {name[at : at + size] for size in self.text_lengths for at in range(len(name) - size + 1)}
        steps += (glob for text in texts for glob in self.globs.get(text, ()) if fnmatchcase(name, glob))
        return [self.children[step] for step in steps]


class _Reached(NamedTuple):
    """Where in the tree a path has led."""

    nodes: tuple[_Node, ...]
    """Those from which a pattern may go on."""
    ends: tuple[_Node, ...]


class Patterns:
    """Many patterns as one tree, so that what a path costs does not grow with their number."""

    def __init__(self, patterns: Iterable[str], list_folder: ListFolder | None = None) -> None:
        """With `list_folder`, a pattern that leads through a symbolic link also governs the link's target."""
        self._top = _Node()
        self._given: set[Steps] = set()
        for pattern in dict.fromkeys(patterns):
            # Braces count literally too, as real names hold them.
            for steps in dict.fromkeys(_at_any_depth(_steps(one)) for one in (pattern, *alternatives(pattern))):
                self._given.add(steps)
                reduce(_Node.child, steps, self._top).patterns.append(pattern)
        self._linked = self._links(list_folder) if list_folder else {}
        self._in_folder: dict[Steps, _Reached] = {(): self._arrive((), [self._top], ())}

    def governing(self, path: str) -> list[str]:
        """Return the patterns that match `path`, or a folder above it."""
        return [pattern for node in self._reached(_steps(path)).ends for pattern in node.patterns]

    def govern(self, path: str) -> bool:
        return bool(self._reached(_steps(path)).ends)

    def cover(self, pattern: str) -> bool:
        """Tell whether these surely govern every file that another pattern does."""
        return all(self._cover(_at_any_depth(_steps(one))) for one in alternatives(pattern))

    def _cover(self, steps: Steps) -> bool:
        if any(steps[:length] in self._given for length in range(len(steps) + 1)) or ("**", *steps[-1:]) in self._given:
            return True
        return bool(self._reached(_fixed_steps(steps)).ends)

    def _reached(self, steps: Steps) -> _Reached:
        known = max(len(steps) - 1, 0)
        while steps[:known] not in self._in_folder:
            known -= 1
        reached = self._in_folder[steps[:known]]
        if not (self._linked or any(node.children or node.spans_folders for node in reached.nodes)):
            return reached
        for length, name in enumerate(steps[known:], known + 1):
            nodes = [node for node in reached.nodes if node.spans_folders]
            nodes += (child for node in reached.nodes for child in node.matching(name))
            reached = self._arrive(steps[:length], nodes, reached.ends)
            if length < len(steps):
                self._in_folder[steps[:length]] = reached
        return reached

    def _arrive(self, place: Steps, nodes: list[_Node], ends: tuple[_Node, ...]) -> _Reached:
        nodes += self._linked.get(place, ())
        for node in nodes:
            # `**` may stand for no folder at all.
            if "**" in node.children:
                nodes.append(node.children["**"])
        new_ends = [node for node in nodes if node.patterns]
        return _Reached(tuple(dict.fromkeys(nodes)), tuple(dict.fromkeys((*ends, *new_ends))) if new_ends else ends)

    def _links(self, list_folder: ListFolder) -> dict[Steps, list[_Node]]:
        """Find the steps that are links, by the place that each leads to. Nothing is looked for below a `**`."""
        linked: dict[Steps, list[_Node]] = {}
        pending: list[tuple[Steps, _Node]] = [((), self._top)]
        seen = set()
        while pending:
            folder, node = pending.pop()
            for name, place in list_folder(folder, None if node.globs else node.children):
                for child in node.matching(comparable(name)):
                    if place != (*folder, name):
                        linked.setdefault(tuple(map(comparable, place)), []).append(child)
                    if child.children and (place, child) not in seen:
                        seen.add((place, child))
                        pending.append((place, child))
        return linked


def specificity(pattern: str, path: str) -> Specificity:
    """Rate how closely a pattern that governs `path` does so. Greater is closer."""
    if (choices := alternatives(pattern))[1:]:
        return max(specificity(one, path) for one in Patterns(choices).governing(path) or choices)
    steps, path_steps = _steps(pattern), _steps(path)
    wild = [] if path_steps[: len(steps)] == steps else list(filter(_is_wild, steps))
    return steps == path_steps, len(steps) - len(wild), sum(1 + len(step.strip("*")) for step in wild if step != "**")


def is_broad(closeness: Specificity) -> bool:
    """Tell whether a pattern that is so close names no more than a top folder."""
    is_the_file, fixed_steps, _ = closeness
    return not is_the_file and fixed_steps <= 1


def overlap_test(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a function that is false only for a pattern that surely governs other files than these."""
    fixed = {_fixed_steps(_steps(one)) for pattern in patterns for one in alternatives(pattern)}
    above = {steps[:length] for steps in fixed for length in range(len(steps))}

    def may_overlap(pattern: str) -> bool:
        steps = _fixed_steps(_steps(pattern))
        return steps in above or any(steps[:length] in fixed for length in range(len(steps) + 1))

    return lambda pattern: any(map(may_overlap, alternatives(pattern)))


def _fixed_steps(pattern: Steps) -> Steps:
    return tuple(takewhile(lambda step: not _is_wild(step), pattern))


def _steps(path: str) -> Steps:
    steps = path.split("/")
    # Nearly every path comes from git, and is tidy already.
    if path.isascii() and "\\" not in path and path == path.strip() and _NO_STEPS.isdisjoint(steps):
        return tuple(steps)
    return tuple([step for step in tidy_path(comparable(path)).split("/") if step not in ("", ".")])


def _is_wild(step: str) -> bool:
    return "*" in step or "?" in step or "[" in step


def _at_any_depth(pattern: Steps) -> Steps:
    # As in .gitignore and CODEOWNERS, a glob without a folder applies at any depth.
    return ("**", *pattern) if len(pattern) == 1 and _is_wild(pattern[0]) else pattern
