"""The bundled sample: an invented ferry company's ticketing service, with its journal and its history."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal
from arx_tui.demo.history import replay

_SAMPLE = Path(__file__).with_name("sample")
_HISTORY = Path(__file__).with_name("history.toml")
_SAMPLE_TODAY = date(2026, 6, 15)


def copy_sample(parent: Path, today: date = _SAMPLE_TODAY) -> Path:
    """Make the sample project in `parent`, with every date moved so that its last entry was yesterday's."""
    root = _new_folder(parent)
    Journal.open(root).init()
    for source in _SAMPLE.rglob("*.*"):
        target = root / ".arx" / _moved(source.relative_to(_SAMPLE).as_posix(), today)
        target.write_bytes(_moved(source.read_text(encoding="utf-8"), today).encode())
    return root


def make_project(parent: Path, today: date = _SAMPLE_TODAY, *, with_journal: bool = True) -> Path:
    """Make the sample project with its code, and with its history if git is installed."""
    root = copy_sample(parent, today) if with_journal else _new_folder(parent)
    replay(_moved(_HISTORY.read_text(encoding="utf-8"), today), root)
    return root


@contextmanager
def throwaway_sample(*, with_journal: bool = True) -> Iterator[Path]:
    """Make the project as of today, and delete it afterwards."""
    with TemporaryDirectory(prefix="arx-demo-", ignore_cleanup_errors=True) as parent:
        yield make_project(Path(parent), datetime.now(UTC).date(), with_journal=with_journal)


def _new_folder(parent: Path) -> Path:
    root = parent / "harbourline"
    root.mkdir()
    return root


def _moved(text: str, today: date) -> str:
    shift = today - _SAMPLE_TODAY
    return re.sub(r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), text)
