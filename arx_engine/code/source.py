"""One state of a file, as the rules read it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from arx_engine.text.clean import folded

if TYPE_CHECKING:
    from arx_engine.code.syntax import Code, Syntax

T = TypeVar("T")


class Source:
    """Most files break no rule, so all but the text is worked out only when a rule asks for it."""

    def __init__(self, root: Path, text: str, *names: str) -> None:
        """A file that is reached through a link has several `names`. Each goes from `root`."""
        self.root = root
        self.text = text
        self.folded = folded(text)
        self.names = names
        self.path = names[0]
        self._remembered: dict[object, Any] = {}

    def remembered(self, find: Callable[[Source], T]) -> T:
        """Return `find(self)`, which is worked out once."""
        if find not in self._remembered:
            self._remembered[find] = find(self)
        found: T = self._remembered[find]
        return found

    def seen_from(self, folder: str) -> Source:
        """Return it with its path from a folder above it, which is empty or ends in `/`."""
        if not (folder and self.path.startswith(folder)):
            return self
        if folder not in self._remembered:
            self._remembered[folder] = other = Source.__new__(Source)
            path = self.path[len(folder) :]
            vars(other).update(vars(self), root=self.root / folder, path=path, names=(path,), _remembered={})
        found: Source = self._remembered[folder]
        return found

    @cached_property
    def lines(self) -> Sequence[str]:
        return lines_of(self.text)

    @cached_property
    def code(self) -> Code:
        return self._scanned(self.text)

    @cached_property
    def folded_code(self) -> Code:
        """Folding may change a text's length, and so where its comments lie."""
        return self.code if self.text.isascii() else self._scanned(self.folded)

    def _scanned(self, text: str) -> Code:
        from arx_engine.code.syntax import Code

        return Code(text, self.syntax)

    @cached_property
    def syntax(self) -> Syntax:
        from arx_engine.code.syntax import syntax_of

        return syntax_of(self.path, self.text)

    @cached_property
    def line_at(self) -> LineNumbers:
        return LineNumbers(self.text)

    @cached_property
    def folded_line_at(self) -> LineNumbers:
        return LineNumbers(self.folded)


class LineNumbers:
    """Turns an offset in a text into the number of its line, from 1. Each is counted from the one before."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset, self._line = 0, 1

    def __call__(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset) - self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line


def lines_of(text: str) -> Sequence[str]:
    """Split a text as git and editors do: only a line feed ends a line."""
    return text.replace("\r\n", "\n").split("\n")
