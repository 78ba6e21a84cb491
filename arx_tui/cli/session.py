"""One run of a command: its journal, and what it must say about that journal."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arx_engine import Journal, Problem, TooOldError, json_text
from arx_tui.cli.output import on_terminal, say_styled, tell

if TYPE_CHECKING:
    from rich.progress import Progress

_NAMED_PROBLEMS = 3
_MOST_WARNINGS = 50
_QUIET_SECONDS = 0.25


class Session:
    def __init__(self, root: str | None) -> None:
        self.root = root
        self._problems: Sequence[Problem] = ()
        self._began: float | None = None
        self._bar: Progress | None = None

    @property
    def actor(self) -> str:
        return os.environ.get("ARX_ACTOR", "").strip() or "human"

    @cached_property
    def journal(self) -> Journal:
        """Open the journal without scanning it. A command that reads entries calls `refresh` first."""
        progress = self.progress("Indexing the journal")
        return Journal.open(self.root, actor=self.actor, auto_refresh=False, progress=progress)

    def progress(self, label: str) -> Callable[[int, int], None] | None:
        """Return a function of (done, total) that shows a bar once the work proves slow, if on a terminal."""
        return partial(self._show_progress, label) if sys.stderr.isatty() else None

    def refresh(self) -> None:
        """Scan the journal, and warn of whatever could not be read."""
        self.journal.refresh()
        self.note_problems()

    def warn_if_ignored(self) -> None:
        try:
            for problem in self.journal.ignored_by_git():
                tell(f"warning: {problem}; {problem.fix}")
        except TooOldError as error:  # The write itself has succeeded.
            tell(f"warning: {error}")

    def note_problems(self) -> None:
        noted, problems = self._problems, self.journal.problems()
        self._problems = problems
        self._stop_progress()
        if problems and not noted:
            named = "; ".join(map(str, problems[:_NAMED_PROBLEMS]))
            if len(problems) > _NAMED_PROBLEMS:
                named += f"; and {len(problems) - _NAMED_PROBLEMS} more"
            tell(f"warning: {named} (see `arx doctor`)")

    def report(self, value: dict[str, Any], *warnings: str) -> None:
        """Print a command's JSON result."""
        all_warnings = [*warnings, *map(str, self._problems[:_MOST_WARNINGS])]
        if len(self._problems) > _MOST_WARNINGS:
            all_warnings.append(f"{len(self._problems) - _MOST_WARNINGS} more problems; see `arx doctor`")
        if all_warnings:
            value = value | {"warnings": all_warnings}
        say_styled([json_text(value, indent=2 if on_terminal() else None)])

    def project_path(self, path: str) -> str:
        """Resolve a typed path from the working directory, unless it exists only from the project's root."""
        root, here = self.journal.root.resolve(), Path.cwd()
        if not path.strip():
            return path
        if path.startswith("!"):
            return "!" + self.project_path(path[1:])
        if not here.is_relative_to(root):
            whole = os.path.abspath(path)
            return whole if Path(whole).is_relative_to(root) and Path(whole).exists() else path
        first = path.replace("\\", "/").partition("*")[0].split("/")[0]
        only_at_root = os.path.lexists(root / first) and not os.path.lexists(here / first)
        if only_at_root and first not in ("", ".", ".."):
            return path
        return os.path.join(here.relative_to(root), path)

    def close(self) -> None:
        self._stop_progress()
        if "journal" in vars(self):
            self.journal.close()

    def _show_progress(self, label: str, done: int, total: int) -> None:
        self._began = self._began or time.monotonic()
        if done >= total:
            self._stop_progress()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif time.monotonic() - self._began > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(label, completed=done, total=total)
            self._bar.start()

    def _stop_progress(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._began = None
