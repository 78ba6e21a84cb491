"""An entry's body as HTML, whose links and images lead only to what the site holds, or to the web."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement, tostring

from markupsafe import Markup, escape

from arx_engine.export.bodies import folder_of_links, format_of
from arx_engine.export.published import NOT_PUBLISHED
from arx_engine.export.site.diagrams import diagram
from arx_engine.export.site.images import Images
from arx_engine.export.site.items import Contents, Item
from arx_engine.export.site.markup import HEADINGS, INLINE, TYPED, safe_html, tree_of
from arx_engine.export.site.worker import Worker, WorkError
from arx_engine.text import ids
from arx_engine.text.clean import clip, printable, split_front_matter, without_data_uris
from arx_engine.text.gist import gist
from arx_engine.text.markdown import escaped_inline, escaped_start
from arx_engine.text.markdown_parser import LONGEST_MARKDOWN, is_relative, is_web
from arx_engine.text.sources import heading_anchor, linked_source

_GIST_CHARS = 220
_MOST_HTML_BYTES = 500_000
# Escaping can make five bytes of a character.
_PLAIN_PAGE_CHARS = _MOST_HTML_BYTES // 5
# Colours can treble the size of code.
_LONGEST_COLOURED = _MOST_HTML_BYTES // 4
# Markdown as short as this cannot take long, so most journals need no second process.
_HARMLESS_CHARS = 3000
_SECONDS = 10
_LEAST_HEADINGS = 4
_MOST_HEADINGS = 40
_MOST_DIAGRAMS = 40
_WIDE_PIXELS = 1000
# From how many characters across a table is too wide for the text, for small print and for upright paper.
_TABLE_WIDTHS = {"wide": 70, "wider": 105, "widest": 150}
# An address, or anything as long, may be broken into lines of this many characters.
_BREAKABLE = re.compile(r"https?://\S{20,}|\S{60,}")
_BROKEN_CHARS = 25
_MENTION = re.compile(rf"(?<![\w/-])({ids.ID_PATTERN})(?![\w-])")
_EMOJI = re.compile(r"(?<![\w:])(?::[a-z0-9_+-]{1,50}:){1,20}(?![\w:])")


class Heading(NamedTuple):
    anchor: str
    text: str


class Body(NamedTuple):
    pages: list[Markup]
    """One, unless the body is too long for a page."""
    headings: list[Heading]
    gist: str
    text: str
    """Its words, to search in."""
    is_wide: bool = False
    """Whether it has a table or a diagram that needs the whole width of the window."""


class Bodies:
    def __init__(self, contents: Contents, images: Images, worker: Worker) -> None:
        self._contents = contents
        self._images = images
        self._worker = worker
        self._anchors: dict[Item, set[str]] = {}
        self._parsed_early: dict[Item, tuple[str, Element | None]] = {}
        self.undrawn: dict[str, list[Item]] = {}
        """By cause, the entry of each diagram that is shown as code."""

    def render(self, item: Item) -> Body:
        text, tree = self._parsed_early.pop(item) if item in self._parsed_early else self._parse(item)
        if tree is None:
            return _as_plain_text(text)
        for link in list(tree.iter("a")):
            self._link(link, item)
        linked = set(tree.iterfind(".//a//img"))
        for image in list(tree.iter("img")):
            self._image(image, item, in_link=image in linked)
        self._running_text(tree, in_link=False)
        words = _words(tree)
        # The text may still have a link to an entry that is left out, which only the parser saw.
        is_text_unfit = format_of(item.entry) == "rst" or NOT_PUBLISHED in words
        summary = self._gist(_outline(tree) if is_text_unfit else text, item)
        self._code_blocks(tree, item, with_colours=len(text) <= _LONGEST_COLOURED)
        for table in list(tree.iter("table")):
            _frame(table)
        html = tostring(tree, "unicode", method="html").removeprefix("<div>").removesuffix("</div>").strip()
        if len(html.encode()) > _MOST_HTML_BYTES:
            return _as_plain_text(text)
        is_wide = any("wide" in one.get("class", "").split() for one in tree.iter())
        return Body([Markup(html)], _contents(tree), summary, words, is_wide)

    def _parse(self, item: Item) -> tuple[str, Element | None]:
        entry = item.entry
        text = split_front_matter(entry.body)[1] if entry.source else entry.body
        text = without_data_uris(self._images.without_embedded(text))
        tree = self._tree(text, item)
        self._anchors[item] = set()
        if tree is not None:
            _drop_title(tree, None if entry.source else entry.title)
            self._anchors[item] = _name_anchors(tree)
        return text, tree

    def _tree(self, text: str, item: Item) -> Element | None:
        format, html = format_of(item.entry) if item.entry.source else TYPED, None
        if format in (TYPED, "markdown") and len(text) <= _HARMLESS_CHARS:
            html = safe_html(text, format)
        elif format != "asciidoc" and len(text) <= LONGEST_MARKDOWN:
            with suppress(WorkError):
                html = self._worker.call(safe_html, text, format, seconds=_SECONDS)
        return None if html is None else tree_of(html)

    def _gist(self, text: str, item: Item) -> str:
        """Return the gist as plain words, with titles for ids."""

        def title(found: re.Match[str]) -> str:
            target = self._contents.latest(found[0])
            return escaped_inline(f"“{target.short_title}”") if target else found[0]

        line = gist(_MENTION.sub(title, re.sub(r"(?m)^\[\^[\w-]+\]:.*|\[\^[\w-]+\]", "", text)), _GIST_CHARS)
        if re.search(r"[\\`*_~<&\[]", line):
            tree = tree_of(safe_html(escaped_start(line), "markdown" if item.entry.source else TYPED) or "")
            line = "" if tree is None else _words(tree)
        return _with_emoji(line)

    # Links and images

    def _link(self, link: Element, item: Item) -> None:
        address = link.attrib.pop("href", None)
        if address is None:
            link.tag = "span"
        elif self._contents.is_left_out(address, item.entry.source):
            _replace(link, "span", NOT_PUBLISHED)
        elif target := address if is_web(address) else self._in_site(address, item):
            link.set("href", target)
        elif is_relative(address) and address.partition("#")[0]:
            self._link_to_file(link, address, item)
        else:
            link.tag = "span"

    def _in_site(self, address: str, item: Item) -> str | None:
        if not is_relative(address):
            return None
        path, _, fragment = address.partition("#")
        source = linked_source(address, item.entry.source, self._contents.by_source)
        target = self._contents.by_source.get(source or "")
        if not target:
            target = self._contents.latest(ids.referenced_id(unquote(path))) if path else item
        if not target or not target.path:
            return None
        if fragment and target not in self._anchors:
            self._parsed_early[target] = self._parse(target)
        anchor = unquote(fragment).lower()
        if anchor and anchor in self._anchors[target]:
            return f"#{quote(anchor)}" if target is item else f"../{target.path}#{quote(anchor)}"
        return f"../{target.path}" if path or target is not item else None

    def _link_to_file(self, link: Element, address: str, item: Item) -> None:
        """Lead to a file of the project on the web, or else say which file was meant."""
        address, _, fragment = address.partition("#")
        written = printable(unquote(address.partition("?")[0]))
        path = self._contents.path_in_repository(item.entry, written)
        if path is not None and self._contents.web:
            link.set("href", self._contents.web.file(path) + (fragment and f"#{quote(unquote(fragment))}"))
            return
        link.tag = "span"
        if (shown := path or written) != _words(link):
            SubElement(link, "span", {"class": "path"}).text = f" ({shown})"

    def _running_text(self, parent: Element, *, in_link: bool) -> None:
        """Put in emoji and mentions, except in code that is more than an id."""
        children = list(parent)
        parent.text, parent[:] = self._with_mentions(parent.text, in_link)
        for child in children:
            if child.tag not in ("pre", "code") or _MENTION.fullmatch(child.text or ""):
                self._running_text(child, in_link=in_link or child.tag == "a")
            child.tail, links = self._with_mentions(child.tail, in_link)
            parent.extend([child, *links])

    def _with_mentions(self, text: str | None, in_link: bool) -> tuple[str, list[Element]]:
        """Replace each id, which means nothing to a reader, by a link. Return the text before the first, and those."""
        start, *rest = [_with_emoji(text or "")] if in_link else _MENTION.split(_with_emoji(text or ""))
        links = []
        for id, after in zip(rest[::2], rest[1::2], strict=True):
            target = self._contents.latest(id)
            link = Element("a", href=f"../{target.path}") if target and target.path else Element("span")
            link.text, link.tail = f"“{target.short_title}”" if target and target.path else id, after
            links.append(link)
        return start, links

    def _image(self, image: Element, item: Item, *, in_link: bool) -> None:
        address, description = image.get("src", ""), image.get("alt")
        label = f"[Image: {description}]" if description else "[Image]"
        path = address and is_relative(address) and self._images.copy(address, folder_of_links(item.entry))
        if path:
            image.attrib |= {"src": f"../{path}", "alt": description or ""}
            if not in_link:
                _wrap(image, "a", {"href": f"../{path}"})
        elif is_web(address) and not in_link:
            # An image on the web is not loaded: that would tell its host who reads the journal.
            _replace(image, "a", label, href=address)
        else:
            _replace(image, "span", label)

    # Code and diagrams

    def _code_blocks(self, tree: Element, item: Item, *, with_colours: bool) -> None:
        diagrams = 0
        for block in list(tree.iter("pre")):
            named = re.search(r"language-(\S+)", block[0].get("class", "")) if len(block) else None
            language = (named[1] if named else block.get("lang", "")).lower()
            # A block that was written as HTML may hold links and anchors.
            if not language or any(one.tag != "code" for one in block.iterfind(".//*")):
                continue
            text = "".join(block.itertext())
            _replace(block, "pre", "")
            code = SubElement(block, "code")
            code.text = text
            if language == "mermaid":
                diagrams += 1
                self._diagram(block, text, item, is_too_many=diagrams > _MOST_DIAGRAMS)
            elif with_colours:
                self._colour(code, text, language)

    def _colour(self, code: Element, text: str, language: str) -> None:
        from arx_engine.export.site.colours import coloured

        with suppress(WorkError):
            pieces = self._worker.call(coloured, text, language, seconds=_SECONDS)
            code.text = ""
            for name, piece in pieces:
                if name:
                    SubElement(code, "span", {"class": name}).text = piece
                elif len(code):
                    code[-1].tail = piece
                else:
                    code.text = piece

    def _diagram(self, block: Element, text: str, item: Item, *, is_too_many: bool) -> None:
        try:
            if is_too_many:
                raise WorkError(f"the entry has more than {_MOST_DIAGRAMS} diagrams")
            svg, width = diagram(text, self._worker)
        except WorkError as error:
            cause = clip(str(error), 150)
            self.undrawn.setdefault(cause, []).append(item)
            _wrap(block, "figure", {"class": "diagram"})
            block.insert(0, Element("figcaption"))
            block[0].text = f"A Mermaid diagram, shown as its code because {cause}."
            return
        address = f"../{self._images.write(svg)}"
        _wrap(block, "details", {})
        block.insert(0, Element("summary"))
        block[0].text = "The diagram’s code"
        _wrap(block, "figure", {"class": "diagram wide" if width > _WIDE_PIXELS else "diagram"})
        block.insert(0, Element("a", href=address))
        SubElement(block[0], "img", src=address, alt="A diagram, whose code follows")


def _as_plain_text(text: str) -> Body:
    text = printable(text)
    starts = range(0, len(text), _PLAIN_PAGE_CHARS)
    pages = [Markup('<pre class="plain">\n%s</pre>') % escape(text[at : at + _PLAIN_PAGE_CHARS]) for at in starts]
    return Body(pages, [], gist(text, _GIST_CHARS), text)


def _contents(tree: Element) -> list[Heading]:
    """List the top headings, and as many levels below as it takes to have a few. A short body has no list."""
    for depth in range(2, len(HEADINGS) + 1):
        found = [one for one in tree.iter() if one.tag in HEADINGS[:depth]]
        if len(found) >= _LEAST_HEADINGS:
            return [Heading(one.get("id", ""), clip(_words(one), 80)) for one in found[:_MOST_HEADINGS]]
    return []


def _drop_title(tree: Element, title: str | None) -> None:
    """Remove a heading at the start, since the page has the title already. With `title`, it must say just that."""
    heading = next(tree.iter("h1"), None)
    if heading is not None and _words(tree).startswith(words := _words(heading)) and title in (None, words):
        parent = next(one for one in tree.iter() if heading in one)
        parent.text = (parent.text or "") + (heading.tail or "")
        parent.remove(heading)


def _name_anchors(tree: Element) -> set[str]:
    """Give headings the anchors that code hosts give them, and levels that start below the page's title."""
    headings = [one for one in tree.iter() if one.tag in HEADINGS]
    written = [(one, one.attrib.pop("name", None) or one.get("id")) for one in tree.iter()]
    top = min((int(heading.tag[1]) for heading in headings), default=2)
    seen: Counter[str] = Counter()
    for heading in headings:
        anchor = heading_anchor("".join(heading.itertext())[:200])
        heading.set("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
        heading.tag = f"h{min(int(heading.tag[1]) - top + 2, 6)}"
    anchors = {heading.attrib["id"] for heading in headings}
    for element, name in written:
        if element.tag not in HEADINGS:
            element.attrib.pop("id", None)
        # In lower case, no anchor can take the place of an id of the page or a global of its script.
        if name and name.lower() not in anchors:
            anchors.add(name.lower())
            (SubElement(element, "span") if element.tag in HEADINGS else element).set("id", name.lower())
    return anchors


def _frame(table: Element) -> None:
    """Put a table in a frame that scrolls, and whose classes say how wide it is if no word is broken."""
    columns: Counter[int] = Counter()
    for row in table.iter("tr"):
        for place, cell in enumerate(row):
            words = _words(cell)
            broken, count = _BREAKABLE.subn("x" * _BROKEN_CHARS, words)
            if count:
                cell.set("class", "breakable")
            # A long text is hard to read at one word to a line.
            columns[place] = max(columns[place], min(len(words) // 5, 20), *map(len, broken.split()))
    width = columns.total() + 3 * len(columns)
    classes = ["table", *(name for name, least in _TABLE_WIDTHS.items() if width > least)]
    _wrap(table, "div", {"class": " ".join(classes), "tabindex": "0"})


def _with_emoji(text: str) -> str:
    if ":" not in text or not _EMOJI.search(text):
        return text
    from emoji import emojize  # Slow to load, and few journals need it.

    return _EMOJI.sub(lambda codes: emojize(codes[0], language="alias"), text)


# Trees


def _words(element: Element) -> str:
    """Return the text that an element shows, on one line."""

    def pieces(parent: Element) -> Iterator[str]:
        gap = "" if parent.tag in INLINE else " "
        yield gap + (parent.text or parent.get("alt", ""))
        for child in parent:
            yield from pieces(child)
            yield child.tail or ""
        yield gap

    return " ".join("".join(pieces(element)).split())


def _outline(tree: Element) -> str:
    """Write the headings and the prose of a tree as Markdown, from which a gist can be taken."""
    fields = {*tree.iterfind(".//table//p"), *tree.iterfind(".//dl[@class]//p")}
    marks = {"p": "", "li": "- "} | {tag: "#" * int(tag[1]) + " " for tag in HEADINGS}
    blocks = (one for one in tree.iter() if one.tag in marks and one not in fields and one.find("p") is None)
    return "\n\n".join(marks[one.tag] + escaped_inline(_words(one)) for one in blocks)


def _replace(element: Element, tag: str, text: str, **attributes: str) -> None:
    """Make something else of an element, in its place. It keeps its anchor."""
    kept = {"id": element.attrib["id"]} if "id" in element.attrib else {}
    element.tag, element.text, element.attrib, element[:] = tag, text, kept | attributes, []


def _wrap(element: Element, tag: str, attributes: dict[str, str]) -> None:
    """Make an element a new one that holds what it was, since it does not know its parent."""
    inner = Element(element.tag, element.attrib)
    inner.text, inner[:] = element.text, element[:]
    element.tag, element.text, element.attrib, element[:] = tag, None, attributes, [inner]
