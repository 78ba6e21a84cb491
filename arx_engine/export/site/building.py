"""Writing a site: every page, and the data that its search reads."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arx_engine.errors import InvalidInputError
from arx_engine.export.published import Published, publish
from arx_engine.export.site.body import Bodies, Body
from arx_engine.export.site.contents import Contents
from arx_engine.export.site.destination import check_destination, replacing
from arx_engine.export.site.entry_page import facts, write_entry
from arx_engine.export.site.images import Images
from arx_engine.export.site.item import MOST_NAMED, Item, day
from arx_engine.export.site.lists import needing_a_person, write_lists
from arx_engine.export.site.names import entry_name, page_path
from arx_engine.export.site.writer import Writer
from arx_engine.git.provenance import provenances
from arx_engine.search.filters import Filters, given_filters
from arx_engine.text.clean import clip, counted, json_text
from arx_engine.text.words import STOP_WORDS
from arx_engine.workspace import Workspace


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


_ASSETS = ("site.css", "search.js", "icon.svg")
_SEARCHED_FACTS = ("Paths", "Forbids", "Id", "Other ids")


def build_site(
    workspace: Workspace,
    directory: Path,
    title: str | None,
    progress: Callable[[int, int], None] | None,
    filters: Filters,
) -> SiteReport:
    check_destination(directory, workspace.root)

    def read(published: Published) -> tuple[Published, Contents]:
        if published.is_partial and not published.shown:
            raise InvalidInputError(f"no entry passes the filters, so {directory} was left as it is")
        return published, Contents(published, provenances(workspace, published.named))

    published, contents = publish(workspace, filters, read, every_version=False)
    review = needing_a_person(contents)
    waiting = len({item for section in review for item in section.items})
    # Two rounds of the entries, and about half as much as one for the lists.
    steps = len(contents.items) * 5 // 2 + 1

    def counted_off(items: list[Item], round: int) -> Iterator[Item]:
        for done, item in enumerate(items, round * len(items)):
            if progress:
                progress(done, steps)
            yield item

    with replacing(directory) as folder:
        images = Images(workspace.root, folder, published.past)
        renderer = Bodies(contents, images)
        bodies = {}
        # First every body, since a banner gives the gist of another entry.
        for item in counted_off(contents.items, 0):
            bodies[item] = renderer.render(item)
            item.gist = bodies[item].gist
        notes = _changed_since(len(published.changed.entries.intersection(published.shown)), images.changed)
        writer = Writer(
            folder,
            site_title=clip(title or "", 100) or "Decision journal",
            waiting=waiting and f"{waiting:,}",
            colophon=_colophon(contents, filters, notes),
        )
        for item in counted_off(contents.items, 1):
            write_entry(writer, item, bodies[item])
        for id, latest in contents.revised.items():
            path = page_path(f"entries/{entry_name(id)}")
            writer.page(path, "revised", heading=latest[0].short_title, latest=latest[:MOST_NAMED])
        write_lists(writer, contents, review)
        writer.page("search.html", "search", heading="Search")
        with (folder / "assets/search-data.js").open("wb") as file:
            file.writelines(line.encode() for line in _search_data(bodies))
        for name in _ASSETS:
            shutil.copyfile(Path(__file__).with_name("assets") / name, folder / "assets" / name)
    if progress:
        progress(steps, steps)
    return SiteReport(directory, len(contents.items), writer.pages, len(images.written), images.left_out, notes)


def _changed_since(records: int, images: int) -> tuple[str, ...]:
    parts = [f"the text of {counted(records, 'imported record')}"] if records else []
    parts += [counted(images, "image")] if images else []
    return (f"Left out, because git shows a change after that date: {' and '.join(parts)}.",) if parts else ()


def _colophon(contents: Contents, filters: Filters, notes: Sequence[str]) -> str:
    """Without the time of writing or the project's folder, which differ between two runs on one journal."""
    sentences = []
    if contents.items:
        sentences.append(f"The last entry here is of {day(contents.items[0].entry.date)}. Dates are in UTC.")
    given = sorted(f"{name.replace('-', ' ')} {clip(str(value), 60)}" for name, value in given_filters(filters))
    if given:
        sentences.append(f"This is only part of the journal: {', '.join(given)}.")
    return " ".join([*sentences, *notes, "Made with arx."])


def _search_data(bodies: Mapping[Item, Body]) -> Iterator[str]:
    places = {item: place for place, item in enumerate(bodies)}
    yield f"window.ARX_STOP_WORDS = {json_text(sorted(STOP_WORDS))};\n"
    yield "window.ARX_ENTRIES = [\n"
    for item, body in bodies.items():
        entry = item.entry
        # Only what its page shows, so that nothing is published by the search alone.
        names = [clip(item.label or "", 30), item.scope]
        names += (value for label, values in facts(item) if label in _SEARCHED_FACTS for value in values)
        found = {
            "title": item.title,
            "path": item.path,
            "gist": item.gist,
            "text": " ".join(body.text.split()),
            "names": " ".join(dict.fromkeys(filter(None, names))),
            "standing": item.standing,
            "badges": item.badges,
            "byline": " · ".join(filter(None, (item.byline, item.scope))),
            "notes": [(label, others[0].short_title, others[0].path) for label, others in item.notes],
            "current": [places[now] for now in item.now if now in places],
            "state": "Holds" if entry.in_force else item.word,
            "type": item.type_word,
            "scope": clip(item.top_scope, 60),
            "year": str(entry.decided.year),
        }
        yield json_text(found).replace("<", "\\u003c") + ",\n"
    yield "];\n"
