"""The folder that a site is written to."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from arx_engine.errors import InvalidInputError
from arx_engine.storage import disk

PAGES = ("index.html", "search.html")
FOLDERS = ("assets", "entries", "images", "lists", "scopes")

_MARK = ".arx-site"
_MARK_TEXT = b"Written by `arx site`, which replaces its pages here each time that it runs.\n"
_STAGING = ".arx-site-"


def check_destination(directory: Path, root: Path) -> None:
    """Refuse all but a new folder, an empty one, or one that holds a site."""
    resolved = Path(os.path.realpath(directory))
    if resolved.is_relative_to((root / ".arx").resolve()) or root.resolve().is_relative_to(resolved):
        raise InvalidInputError(f"{directory} would mix the site with the journal; name a folder of its own")
    with disk.failing_as(f"write the site to {directory}"):
        disk.refuse_link(directory)
        names = os.listdir(directory) if directory.exists() else []
    # A site that git has checked out may have other line ends.
    mark = disk.small_file(directory / _MARK) or b""
    if names and mark.strip() != _MARK_TEXT.strip():
        raise InvalidInputError(
            f"{directory} holds files that `arx site` did not write, such as {min(names)}; name a new or empty folder"
        )


@contextmanager
def replacing(directory: Path) -> Iterator[Path]:
    """A folder to write the site in. Only once that is done does it take the place of the old site.

    Whatever else was put at the top of `directory`, such as `CNAME` or `.git`, stays.
    """
    with disk.failing_as(f"write the site to {directory}"):
        directory.mkdir(parents=True, exist_ok=True)
        disk.write_file(directory / _MARK, _MARK_TEXT)
        staging = Path(mkdtemp(prefix=_STAGING, dir=directory))
        try:
            for name in FOLDERS:
                (staging / name).mkdir()
            yield staging
            for name in (*FOLDERS, *PAGES):
                if os.path.lexists(directory / name):
                    os.rename(directory / name, staging / f"old-{name}")
                os.rename(staging / name, directory / name)
        finally:
            # With those of any run that was killed.
            for left in directory.glob(f"{_STAGING}*"):
                shutil.rmtree(left, ignore_errors=True)
