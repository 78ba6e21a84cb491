"""`arx site`: writes every page and the data that the search reads, and then replaces the old site."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from arx_engine.errors import InvalidInputError
from arx_engine.export.published import publish
from arx_engine.export.site.body import Bodies
from arx_engine.export.site.images import Images
from arx_engine.export.site.items import Contents, Item, day
from arx_engine.export.site.pages import Writer, review_sections, write_entry, write_lists, write_revised
from arx_engine.export.site.search import search_data
from arx_engine.export.site.worker import Worker
from arx_engine.search.filters import Filters, given_filters
from arx_engine.storage import disk
from arx_engine.storage.folder import SITE_MARK
from arx_engine.text.clean import clip, counted
from arx_engine.workspace import Workspace

_ASSETS = ("site.css", "search.js", "matching.js", "redirect.js", "icon.svg")
_PAGES = ("index.html", "search.html")
_FOLDERS = ("assets", "entries", "images", "lists", "scopes")
_MARK_TEXT = b"Written by `arx site`, which replaces its pages here each time that it runs.\n"
_MOST_CAUSES = 10
_STAGING = ".arx-site-"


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


def build_site(
    workspace: Workspace,
    directory: Path,
    title: str | None,
    progress: Callable[[int, int], None] | None,
    filters: Filters,
) -> SiteReport:
    _check_destination(directory, workspace.root)
    published = publish(workspace, filters, every_version=False)
    if published.is_partial and not published.shown:
        raise InvalidInputError(f"no entry passes the filters, so {directory} was left as it is")
    contents = Contents(published, workspace.root)
    review = review_sections(published, contents)
    waiting = len({item for section in review for item in section.items})
    # Two rounds of the entries, and about half as much as one for the lists.
    steps = len(contents.items) * 5 // 2 + 1

    def counted_off(items: list[Item], round: int) -> Iterator[Item]:
        for done, item in enumerate(items, round * len(items)):
            if progress:
                progress(done, steps)
            yield item

    with _replacing(directory) as folder, closing(Worker()) as worker:
        images = Images(workspace.root, folder, published.past)
        renderer = Bodies(contents, images, worker)
        bodies = {}
        # First every body, since a banner gives the gist of another entry.
        for item in counted_off(contents.items, 0):
            bodies[item] = renderer.render(item)
            item.gist = bodies[item].gist
        notes = _changed_since(published.changed_records, images.changed)
        writer = Writer(
            folder,
            site_title=clip(title or "", 100) or "Decision journal",
            waiting=waiting and f"{waiting:,}",
            footer=_footer(contents, filters, notes),
        )
        for item in counted_off(contents.items, 1):
            write_entry(writer, item, bodies[item])
        for id, latest in contents.revised.items():
            write_revised(writer, id, latest)
        write_lists(writer, contents.items, review, published.until)
        writer.page("search.html", "search", heading="Search")
        with (folder / "assets/search-data.js").open("wb") as file:
            file.writelines(line.encode() for line in search_data(bodies))
        for name in _ASSETS:
            shutil.copyfile(Path(__file__).with_name("assets") / name, folder / "assets" / name)
    if progress:
        progress(steps, steps)
    notes += _undrawn(renderer.undrawn)
    return SiteReport(directory, len(contents.items), writer.pages, len(images.written), images.left_out, notes)


def _changed_since(records: int, images: int) -> tuple[str, ...]:
    parts = [f"the text of {counted(records, 'imported record')}"] if records else []
    parts += [counted(images, "image")] if images else []
    return (f"Left out, because git shows a change after that date: {' and '.join(parts)}.",) if parts else ()


def _undrawn(diagrams: Mapping[str, Sequence[Item]]) -> tuple[str, ...]:
    return tuple(
        f"Shown as code: {counted(len(items), 'diagram')}, as in “{items[0].short_title}”, because {cause}."
        for cause, items in islice(diagrams.items(), _MOST_CAUSES)
    )


def _footer(contents: Contents, filters: Filters, notes: Sequence[str]) -> str:
    """Write the footer. It has neither the time nor the project's folder, which would differ between two runs."""
    sentences = []
    if contents.items:
        sentences.append(f"The last entry here is of {day(contents.items[0].entry.date)}. Dates are in UTC.")
    given = sorted(f"{name.replace('-', ' ')} {clip(str(value), 60)}" for name, value in given_filters(filters))
    if given:
        sentences.append(f"This is only part of the journal: {', '.join(given)}.")
    return " ".join([*sentences, *notes, "Made with arx."])


# The folder that a site is written to


def _check_destination(directory: Path, root: Path) -> None:
    """Refuse all but a new folder, an empty one, or one that holds a site."""
    resolved = Path(os.path.realpath(directory))
    if resolved.is_relative_to((root / ".arx").resolve()) or root.resolve().is_relative_to(resolved):
        raise InvalidInputError(f"{directory} would mix the site with the journal; name a folder of its own")
    with disk.failing_as(f"write the site to {directory}"):
        disk.refuse_link(directory)
        names = os.listdir(directory) if directory.exists() else []
    # A site that git has checked out may have other line ends.
    mark = disk.small_file(directory / SITE_MARK) or b""
    if names and mark.strip() != _MARK_TEXT.strip():
        raise InvalidInputError(
            f"{directory} holds files that `arx site` did not write, such as {min(names)}; name a new or empty folder"
        )


@contextmanager
def _replacing(directory: Path) -> Iterator[Path]:
    """Give a folder to write the site in, which replaces the old site only once it is complete.

    Whatever else was put at the top of `directory`, such as `CNAME` or `.git`, stays.
    """
    with disk.failing_as(f"write the site to {directory}"):
        directory.mkdir(parents=True, exist_ok=True)
        disk.write_file(directory / SITE_MARK, _MARK_TEXT)
        staging = Path(mkdtemp(prefix=_STAGING, dir=directory))
        try:
            for name in _FOLDERS:
                (staging / name).mkdir()
            yield staging
            for name in (*_FOLDERS, *_PAGES):
                if os.path.lexists(directory / name):
                    os.rename(directory / name, staging / f"old-{name}")
                os.rename(staging / name, directory / name)
        finally:
            # This also removes what a killed run left behind.
            for left in directory.glob(f"{_STAGING}*"):
                shutil.rmtree(left, ignore_errors=True)
