"""The bundled sample: the journal of an invented ferry company's ticketing service."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal

_SAMPLE = Path(__file__).with_name("sample")
_SAMPLE_TODAY = date(2026, 6, 15)


def copy_sample(parent: Path, today: date = _SAMPLE_TODAY) -> Path:
    """Make the sample project in `parent`, with every date moved so that its last entry was yesterday's."""
    shift = today - _SAMPLE_TODAY

    def moved(text: str) -> str:
        return re.sub(r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), text)

    root = parent / "harbourline"
    root.mkdir()
    Journal.open(root).init()
    for source in _SAMPLE.rglob("*.*"):
        target = root / ".arx" / moved(source.relative_to(_SAMPLE).as_posix())
        target.write_bytes(moved(source.read_text(encoding="utf-8")).encode())
    return root


def _add_governed_files(root: Path) -> None:
    """Create the files that entries govern, empty, so that the form has paths to complete."""
    with Journal.open(root) as journal:
        paths = {path for listed in journal.list() for path in journal.get(listed.id).paths if "*" not in path}
    for path in paths:
        folder, _, name = path.rpartition("/")
        (root / folder).mkdir(parents=True, exist_ok=True)
        (root / folder / name).touch()


@contextmanager
def throwaway_sample() -> Iterator[Path]:
    with TemporaryDirectory(prefix="arx-demo-", ignore_cleanup_errors=True) as parent:
        root = copy_sample(Path(parent), datetime.now(UTC).date())
        _add_governed_files(root)
        yield root
