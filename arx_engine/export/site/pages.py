"""The pages of a site: the front page, the lists, and the page of each entry."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from arx_engine.describe import PROPOSALS, what_changed
from arx_engine.entry import Entry, newest_first
from arx_engine.export.bodies import people_named
from arx_engine.export.published import STAND_IN, Published
from arx_engine.export.site.body import Body
from arx_engine.export.site.items import MOST_NAMED, Contents, Item, day, entry_name, month, page_path
from arx_engine.export.site.picture import WIDTH, picture
from arx_engine.fields import LINKS, PERSON
from arx_engine.record import scope_key
from arx_engine.review import review_entries
from arx_engine.snapshot import Fork
from arx_engine.text.clean import clip, counted, printable
from arx_engine.text.dates import to_datetime
from arx_engine.text.sources import source_file

_ROWS_ON_A_PAGE = 150
_MOST_IN_INDEX = 200
_MOST_SCOPES = 50
_LATELY = 7
_MOST_VALUES = 25
_OPENING_CHARS = 400
_LONGEST_SOURCE = 1000
_DECLARED_KEYS = {key for kind in LINKS for key in (kind.key, kind.inverse)}
_REVIEW_STYLES = {"forks": "fork", "doubts": "doubt", "proposals": "proposed", "blockers": "blocked"}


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
    """Writes pages from templates, and cuts lists into pages of a size that any device opens."""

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
        """Write one page. `tab` is the part of the site that the page belongs to."""
        root, tab = "../" * path.count("/"), tab or template
        if (root, tab) not in self._tops:
            self._tops[root, tab] = Markup(self._render("top", root=root, tab=tab))
        html = self._render(template, root=root, tab=tab, top=self._tops[root, tab], **values)
        (self._folder / path).write_bytes(html.encode())
        self.pages += 1

    def list(self, name: str, sections: Sequence[Section], *, heading: str, summary: str, tab: str = "list") -> None:
        pages: list[list[Section]] = [[]]
        starts = []
        room = _ROWS_ON_A_PAGE
        for section in sections:
            done = 0
            while done < len(section.items):
                if not room:
                    pages.append([])
                    room = _ROWS_ON_A_PAGE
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


# The front page and the lists


class _Scope(NamedTuple):
    name: str
    heading: str
    items: list[Item]
    holding: list[Item]

    @property
    def anchor(self) -> str:
        return self.name.replace("/", "-")


def review_sections(published: Published, contents: Contents) -> list[Section]:
    """List what needs a person. It is given no date, so that a journal always makes the same site."""

    def shown_as(member: Any) -> Item | None:
        # A fork is listed once, as the newest of its ends that has a page.
        entries = newest_first(member.ends) if isinstance(member, Fork) else [member]
        return next((item for item in contents.items_for(entries) if item.path), None)

    sections = []
    for section, members in review_entries(published.shown[::-1], published.forks).sections():
        if items := list(dict.fromkeys(filter(None, map(shown_as, members)))):
            sections.append(Section(_REVIEW_STYLES[section.key], section.heading, items, section.meaning))
    return sections


def write_lists(writer: Writer, items: Sequence[Item], review: Sequence[Section], as_of: str | None) -> None:
    by_date = sorted(items, key=lambda item: item.entry.decided, reverse=True)
    scopes = _scopes(by_date)
    for scope in scopes:
        _write_scope(writer, scope)
    _write_front(writer, [scope for scope in scopes if scope.holding], review, items[:_LATELY], as_of)
    months = groupby(by_date, lambda item: (item.entry.decided.isoformat()[:7], month(item.entry.decided)))
    total = counted(len(items), "entry", "entries")
    writer.list(
        "lists/timeline",
        [Section(anchor, heading, list(group)) for (anchor, heading), group in months],
        heading="Timeline",
        summary=f"{total} by the date of decision, newest first, with those that no longer hold.",
        tab="timeline",
    )
    summary = "What is waiting for someone to decide." if review else "No proposal, doubt, fork or blocker is open."
    writer.list("lists/review", review, heading="Needs a person", summary=summary, tab="review")


def _scopes(by_date: Sequence[Item]) -> list[_Scope]:
    """Group by the first part of each scope, alphabetically. Of what holds in each, decisions come first."""
    groups: defaultdict[str, list[Item]] = defaultdict(list)
    for item in by_date:
        groups[scope_key(item.top_scope)].append(item)
    scopes = []
    for key in sorted(groups, key=lambda key: (key == "/", key)):
        items = groups[key]
        heading = clip(items[0].top_scope, 60) or ("Other" if len(groups) > 1 else "All entries")
        holding = sorted(_in_group(items, "holds"), key=lambda item: item.entry.type != "decision")
        scopes.append(_Scope(items[0].scope_name, heading, items, holding))
    return scopes


def _in_group(items: Sequence[Item], group: str) -> list[Item]:
    return [item for item in items if item.standing.group == group]


def _write_scope(writer: Writer, scope: _Scope) -> None:
    in_group = partial(_in_group, scope.items)
    sections = [
        Section("holds", "What holds", scope.holding),
        Section("proposed", "Proposed", in_group("proposed"), PROPOSALS.meaning),
        Section("reversed", "Reversed or rejected", in_group("reversed"), "Worth reading before trying one again."),
        Section("superseded", "Superseded", in_group("superseded")),
    ]
    writer.list(scope.name, sections, heading=scope.heading, summary=f"{_hold(len(scope.holding))} in this scope.")


def _write_front(
    writer: Writer, scopes: Sequence[_Scope], review: Sequence[Section], lately: Sequence[Item], as_of: str | None
) -> None:
    """Show all that holds if it fits on a page, and otherwise the latest of each scope."""
    total = sum(len(scope.holding) for scope in scopes)
    shown = scopes[:_MOST_SCOPES]
    each = _ROWS_ON_A_PAGE
    while sum(min(each, len(scope.holding)) for scope in shown) > _ROWS_ON_A_PAGE:
        each -= 1
    summary = _hold(total) + (f", in {len(scopes):,} scopes." if len(scopes) > 1 else ".")
    if len(shown) < len(scopes):
        sections = [Section(scope.anchor, scope.heading, scope.holding) for scope in scopes]
        writer.list("lists/holding", sections, heading="All that holds", summary=summary)
    writer.page(
        "index.html",
        "front",
        heading="",
        summary=summary,
        as_of=as_of and day(to_datetime(as_of)),
        scopes=[_on_front(scope, each) for scope in shown],
        more_scopes=len(shown) < len(scopes) and counted(len(scopes) - len(shown), "more scope"),
        review=review,
        lately=lately,
    )


def _on_front(scope: _Scope, most: int) -> dict[str, object]:
    ended = sum(not item.entry.active for item in scope.items)
    if len(scope.holding) > most:
        more = f"All {len(scope.holding):,} that hold"
    else:
        more = counted(ended, "entry that no longer holds", "entries that no longer hold") if ended else ""
    return {
        "anchor": scope.anchor,
        "heading": scope.heading,
        "path": page_path(scope.name),
        "rows": scope.holding[:most],
        "total": f"{len(scope.holding):,}",
        "more": more,
    }


def _hold(number: int) -> str:
    return counted(number, "entry holds", "entries hold") if number else "Nothing holds"


# The page of an entry


def write_entry(writer: Writer, item: Item, body: Body) -> None:
    linked = [(name, label) for name, label in _link_labels(item).items() if not _is_said_elsewhere(item, name)]
    all_links = f"{item.name}.links"
    if any(len(others) > _MOST_VALUES for others in item.links.values()):
        sections = [Section(key, label, [one for one in item.links[key] if one.path]) for key, label in linked]
        writer.list(all_links, sections, heading=item.title, summary="The entries that are linked with this one.")
    values: dict[str, Any] = {
        "item": item,
        "heading": item.short_title,
        "title": clip(item.entry.title, 1000),
        "who_and_when": _who_and_when(item),
        "scope_path": item.top_scope and page_path(item.scope_name),
        "picture": picture(item),
        "picture_width": WIDTH,
        "headings": body.headings,
        "in_short": body.headings and body.gist[:40] not in body.text[:_OPENING_CHARS] and body.gist,
        "linked": [
            (label, list(islice(item.links[key], _MOST_VALUES)), max(len(item.links[key]) - _MOST_VALUES, 0))
            for key, label in linked
        ],
        "all_links": page_path(all_links),
        "people": people(item),
        "facts": list(facts(item)),
        "addresses": _addresses(item),
        "is_wide": body.is_wide,
        "versions": _versions(item),
    }
    for number, html in enumerate(body.pages, 1):
        pages = Pages(item.name, number, len(body.pages))
        writer.page(page_path(item.name, number), "entry", html=html, pages=pages, **values)


def write_revised(writer: Writer, id: str, latest: Sequence[Item]) -> None:
    """Write the page at an earlier version's address, which leads on to the latest."""
    path = page_path(f"entries/{entry_name(id)}")
    writer.page(path, "revised", heading=latest[0].short_title, latest=latest[:MOST_NAMED])


def _link_labels(item: Item) -> dict[str, str]:
    versions = item.contents.folded.versions_in(item.entry) if item.links else ()
    facts = (fact for version in versions for fact in (item.facts if version is item.entry else version.facts()))
    return {fact.key: fact.label.capitalize() for fact in facts if fact.key in item.links}


def _is_said_elsewhere(item: Item, key: str) -> bool:
    """Tell whether these links only repeat declared ones, as a mention of the entry that was superseded does."""
    declared = [others for other_key, others in item.links.items() if other_key in _DECLARED_KEYS]
    return key not in _DECLARED_KEYS and all(any(one in others for others in declared) for one in item.links[key])


def _who_and_when(item: Item) -> Markup:
    version = item.entry.deciding
    verb = {"decision": "Decided", "proposal": "Proposed"}.get(version.type, "Recorded")
    parts = [item.label, f"{verb} " + _written(item, version)]
    if version is not item.entry:
        parts.append(f"Last revised {day(item.entry.date)}")
    return Markup(" · ").join(filter(None, parts))


def _written(item: Item, version: Entry) -> Markup:
    written = item.contents.provenances.get(version.id)
    text = day(version.date)
    if version.actor != PERSON:
        text += " by an assistant" + (", committed" if written else "")
    if written:
        text += f" by {clip(written.author, 60)}"
    if written and written.pull_request:
        web, name = item.contents.web, f"pull request #{written.pull_request}"
        link = Markup('<a href="{}">{}</a>').format(web.pull_request(written.pull_request), name) if web else name
        return Markup("{} in {}").format(text, link)
    return escape(text)


def people(item: Item) -> dict[str, str]:
    return {role: clip(names, 500) for role, names in people_named(item.entry).items()}


def facts(item: Item) -> Iterator[tuple[str, list[str]]]:
    entry = item.entry
    for fact in item.facts:
        if not fact.are_ids:
            rest = len(fact.values) - _MOST_VALUES
            values = [clip(value, 200) for value in fact.values[:_MOST_VALUES]]
            yield fact.label, [*values, f"… and {rest:,} more"] if rest > 0 else values
    if entry.status:
        yield "Status", [clip(entry.status, 200)]
    written = item.contents.provenances.get(entry.deciding.id)
    if written:
        yield "Commit", [written.commit[:12]]
    yield "Id", [clip(entry.id, 200)]
    if others := [clip(version.id, 200) for version in entry.versions if version is not entry]:
        yield "Other ids", others[-_MOST_VALUES:]


def _addresses(item: Item) -> dict[str, str]:
    """Return where some of the facts lead on the web, by their labels."""
    entry, web, addresses = item.entry, item.contents.web, {}
    if web and (written := item.contents.provenances.get(entry.deciding.id)):
        addresses["Commit"] = web.commit(written.commit)
    if web and entry.source and len(entry.source) <= _LONGEST_SOURCE:
        file = source_file(entry.source)
        if path := item.contents.path_in_repository(entry, posixpath.basename(file)):
            addresses["Source"] = web.file(path) + quote(printable(entry.source.removeprefix(file)), safe="#")
    return addresses


def _versions(item: Item) -> list[Markup]:
    """List the latest versions, oldest first, each with what it changed."""
    if not item.entry.revised:
        return []
    lines = []
    for version in item.entry.versions[-_MOST_VALUES - 1 :]:
        before = next(iter(version.follow("revises")), None)
        what = "revised" if before is STAND_IN else what_changed(before, version)
        lines.append(f"{what.capitalize()}, " + _written(item, version))
    return lines
