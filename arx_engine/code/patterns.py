"""Regular expressions that came with a clone, and so must not be able to exhaust time or memory."""

import math
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_SECONDS = 0.5
_CHARS_A_SECOND = 2_000_000
_MOST_CHARS = 1000
_MOST_REPEATS = 100_000

# An escape, a class, a count or any one character.
_PART = r"(?s)\\(?:[xuU0-9][0-9a-fA-F]*|[NpP]\{.*?\}|.)|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]|\{[\d,]+\}|."


class LinePattern:
    """A pattern in Python's syntax, which has half a second to search, and one more for each 2 MB."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._seconds_left = _SECONDS

    def validate(self) -> None:
        """Raise a ValueError that says what is wrong with it."""
        if len(self._pattern) > _MOST_CHARS:
            raise ValueError(f"the pattern is over the limit of {_MOST_CHARS:,} characters")
        if _repeats(self._pattern) > _MOST_REPEATS:
            raise ValueError(f"the pattern's counts multiply to over the limit of {_MOST_REPEATS:,}")
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(self._pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"it is not a regular expression: {error}") from None

    @cached_property
    def clues(self) -> list[str]:
        """Texts in lower case, of which every match holds one. An empty text says nothing."""
        if re.search(r"\(\?[a-zA-Z]*x|\(\?#", self._pattern):
            return [""]
        branches, depth = [[""]], 0
        for part in re.findall(_PART, self._pattern):
            runs = branches[-1]
            depth += (part == "(") - (part == ")")
            if not depth and part == "|":
                branches.append([""])
            elif not depth and (character := _literal(part)):
                runs[-1] += character.lower()
            else:
                is_optional = part[0] in "?*{"
                runs[-1:] = runs[-1][:-1] if is_optional else runs[-1], ""
        return [max(runs, key=len) for runs in branches]

    def matching(self, lines: Sequence[tuple[int, str]]) -> Iterator[int]:
        """Yield the numbers of the lines that match. Raise TimeoutError once its time is up, and ValueError."""
        for number, line in lines:
            search = self._compiled.search
            self._seconds_left += (len(line) + 100) / _CHARS_A_SECOND
            began = time.process_time()
            found = search(line, timeout=max(self._seconds_left, 0.001))
            self._seconds_left -= time.process_time() - began
            if found:
                yield number

    @cached_property
    def _compiled(self) -> "regex.Pattern[str]":
        import regex  # Unlike `re`, it can be interrupted. It adds a third to the time of a hook.

        self.validate()
        # `regex` would take `{e}` for a request to match roughly.
        parts = (r"\{" if part == "{" else part for part in re.findall(_PART, self._pattern))
        try:
            return regex.compile("".join(parts))
        except (regex.error, RecursionError) as error:
            raise ValueError(f"it is not a regular expression: {error}") from None


def _literal(part: str) -> str:
    """Return the ASCII character that a part of a pattern stands for, if it is no more than that."""
    if not part.isascii() or part in ".^$*+?()|{[":
        return ""
    return part if len(part) == 1 else part[1] if part[0] == "\\" and not part[1].isalnum() else ""


def _repeats(pattern: str) -> int:
    """Estimate how far the counts multiply a pattern, which is written out that often when it is compiled."""
    counts = [(closer, max(1, int(count[:9]))) for closer, count in re.findall(r"(\)?)\{(\d+)", pattern)]
    of_groups = math.prod(count for closer, count in counts if closer)
    return of_groups * sum([1, *(count for closer, count in counts if not closer)])
