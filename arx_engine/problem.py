"""Something wrong with the journal, with its place and its fix."""

from typing import Any, NamedTuple

from arx_engine.text.clean import one_line, present

ARCHIVE_PATH = ".arx/archive.jsonl"
JOURNAL_PATH = ".arx/journal"
INCLUDED_PATH = ".arx/included"
NOT_UNICODE = "not-unicode"
UNREADABLE = "unreadable"
DAMAGE = "archive-damage"
DOUBTFUL = "doubtful-value"
DUPLICATE = "differing-duplicate"
DANGLING = "dangling-link"
CYCLE = "cycle"
NOT_CHECKED_OUT = "not-checked-out"
NO_EFFECT = "so it has no effect"
"""Ends the message about a key that was surely meant to have one."""


class Problem(NamedTuple):
    severity: str
    """ "error" where something is unread or missing, else "warning"."""
    kind: str
    path: str
    """Relative to the project root, with `/`."""
    message: str
    line: int | None = None
    id: str | None = None
    fix: str | None = None

    @property
    def may_hide_a_rule(self) -> bool:
        return self.kind in (UNREADABLE, DAMAGE, NOT_CHECKED_OUT)

    def within(self, folder: str) -> "Problem":
        """Return it as seen from outside its project, which lies in `folder`."""
        return self._replace(path=folder + self.path) if folder else self

    def __str__(self) -> str:
        return one_line(f"{self.path}{f':{self.line}' if self.line else ''}: {self.message}")

    def to_json(self) -> dict[str, Any]:
        return present(**self._asdict())


def fails(severity: str, *, strict: bool) -> bool:
    """Tell whether a problem or a finding of this severity fails a build. A note never does."""
    return severity == "error" or (strict and severity == "warning")


def place_path(name: str | None) -> str:
    """Return the path of a file in `journal/`, or the archive's if there is no name."""
    return ARCHIVE_PATH if name is None else f"{JOURNAL_PATH}/{name}"


def by_place(problem: Problem) -> tuple[bool, str, int, str]:
    return problem.severity != "error", problem.path, problem.line or 0, problem.message
