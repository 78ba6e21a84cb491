"""Pages from templates, with lists cut into pages of a size that any device opens."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arx_engine.export.site.item import Item
from arx_engine.export.site.names import page_path

ROWS_ON_A_PAGE = 150

_MOST_IN_INDEX = 200


class Section(NamedTuple):
    anchor: str
    heading: str
    items: Sequence[Item]
    help: str = ""


class Pages(NamedTuple):
    """The place of one page among those of its list or body."""

    name: str
    number: int
    total: int

    @property
    def previous(self) -> str | None:
        return page_path(self.name, self.number - 1) if self.number > 1 else None

    @property
    def next(self) -> str | None:
        return page_path(self.name, self.number + 1) if self.number < self.total else None


class Writer:
    def __init__(self, folder: Path, **on_every_page: object) -> None:
        self._folder = folder
        self._on_every_page = on_every_page
        self._environment = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            optimized=False,
        )
        # Jinja's own globals are copied for each page, and no template uses them.
        self._environment.globals.clear()
        self._tops: dict[tuple[str, str], Markup] = {}
        self.pages = 0

    def page(self, path: str, template: str, tab: str = "", **values: Any) -> None:
        """`tab` is the part of the site that the page belongs to."""
        root, tab = "../" * path.count("/"), tab or template
        if (root, tab) not in self._tops:
            self._tops[root, tab] = Markup(self._render("top", root=root, tab=tab))
        html = self._render(template, root=root, tab=tab, top=self._tops[root, tab], **values)
        (self._folder / path).write_bytes(html.encode())
        self.pages += 1

    def list(self, name: str, sections: Sequence[Section], *, heading: str, summary: str, tab: str = "list") -> None:
        pages: list[list[Section]] = [[]]
        starts = []
        room = ROWS_ON_A_PAGE
        for section in sections:
            done = 0
            while done < len(section.items):
                if not room:
                    pages.append([])
                    room = ROWS_ON_A_PAGE
                if not done:
                    starts.append((f"../{page_path(name, len(pages))}#{section.anchor}", section))
                part = section.items[done : done + room]
                pages[-1].append(section._replace(items=part))
                done += len(part)
                room -= len(part)
        index = starts[:: len(starts) // _MOST_IN_INDEX + 1]
        for number, parts in enumerate(pages, 1):
            values = {"sections": parts, "index": index, "pages": Pages(name, number, len(pages))}
            self.page(page_path(name, number), "list", heading=heading, summary=summary, tab=tab, **values)

    def _render(self, template: str, **values: Any) -> str:
        return self._environment.get_template(f"{template}.html").render(self._on_every_page | values)
