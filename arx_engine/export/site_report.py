"""What `Journal.site` returns."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class SiteReport(NamedTuple):
    directory: Path
    entries: int
    """Each counts once, whatever its revisions."""
    pages: int
    images: int
    left_out: Mapping[str, str]
    """The images that bodies show but that were not copied, each with the cause."""
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        left_out = [{"path": path, "cause": cause} for path, cause in self.left_out.items()]
        counts = {"entries": self.entries, "pages": self.pages, "images": self.images}
        return {"directory": str(self.directory), **counts, "left_out": left_out}
