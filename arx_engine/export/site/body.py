"""An entry's body as HTML, whose links and images lead only to what the site holds, or to the web."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import OptionsDict
from markupsafe import Markup, escape

from arx_engine.export.bodies import folder_of_links, published_body
from arx_engine.export.site.images import Images
from arx_engine.export.site.items import Contents, Item
from arx_engine.text import ids
from arx_engine.text.clean import clip, printable, without_data_uris
from arx_engine.text.gist import gist
from arx_engine.text.markdown import escaped_inline, escaped_start
from arx_engine.text.markdown_parser import is_relative, parse_markdown, plain_text
from arx_engine.text.sources import heading_anchor, linked_source

_GIST_CHARS = 220
_MOST_HTML_BYTES = 500_000
# Escaping can make five bytes of a character.
_PLAIN_PAGE_CHARS = _MOST_HTML_BYTES // 5
_MOST_HEADINGS = 40
_RENDERING = OptionsDict({"xhtmlOut": False, "breaks": False, "langPrefix": "language-", "highlight": None})  # type: ignore[typeddict-item]
_BOXES = {"[ ] ": "☐", "[x] ": "☑"}
_MENTION = re.compile(rf"(?<![\w/-])({ids.ID_PATTERN})(?![\w-])")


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


class Bodies:
    def __init__(self, contents: Contents, images: Images) -> None:
        self._contents = contents
        self._images = images
        self._renderer = RendererHTML()
        self._anchors: dict[Item, set[str]] = {}

    def render(self, item: Item) -> Body:
        text, tokens = self._parse(item)
        if tokens is None:
            return _as_plain_text(text)
        _tick_boxes(tokens)
        for token in tokens:
            if token.children:
                token.children = list(self._inline(token.children, item))
            elif "style" in token.attrs:
                # The pages allow no inline style.
                token.attrs = {"class": str(token.attrs["style"]).removeprefix("text-align:")}
        html = self._renderer.render(tokens, _RENDERING, {})
        if len(html.encode()) > _MOST_HTML_BYTES:
            return _as_plain_text(text)
        words = (plain_text(token.children) if token.children else token.content for token in tokens)
        return Body([Markup(html)], _main_headings(tokens), self._gist(text), " ".join(words))

    def _parse(self, item: Item) -> tuple[str, list[Token] | None]:
        text = without_data_uris(self._images.without_embedded(published_body(item.entry)))
        tokens = parse_markdown(text)
        # The page has the title already.
        if tokens and tokens[0].tag == "h1" and (item.entry.source or tokens[1].content == item.entry.title):
            del tokens[:3]
        self._anchors[item] = _name_headings(tokens or [])
        return text, tokens

    def _gist(self, text: str) -> str:
        """Return the gist as plain words, with titles for ids."""

        def title(found: re.Match[str]) -> str:
            target = self._contents.latest(found[0])
            return escaped_inline(f"“{target.short_title}”") if target else found[0]

        tokens = parse_markdown(escaped_start(gist(_MENTION.sub(title, text), _GIST_CHARS))) or []
        return " ".join(plain_text(token.children) for token in tokens if token.children)

    def _inline(self, tokens: list[Token], item: Item) -> Iterator[Token]:
        in_link = is_kept = False
        for token in tokens:
            if token.type == "link_open":
                address = self._link(str(token.attrs["href"]), item)
                in_link = is_kept = address is not None
                if address is not None:
                    token.attrs["href"] = address
                    yield token
            elif token.type == "link_close":
                if is_kept:
                    yield token
                in_link = False
            elif token.type == "image":
                yield from self._image(token, item, in_link)
            elif token.type in ("text", "code_inline") and not in_link:
                yield from self._with_mentions(token)
            else:
                yield token

    def _link(self, address: str, item: Item) -> str | None:
        if not is_relative(address):
            return address
        path, _, fragment = address.partition("#")
        source = linked_source(address, item.entry.source, self._contents.by_source)
        target = self._contents.by_source.get(source or "")
        if not target:
            target = self._contents.latest(ids.referenced_id(unquote(path))) if path else item
        if not target or not target.path:
            return None
        if fragment and target not in self._anchors:
            self._parse(target)
        anchor = unquote(fragment).lower()
        if anchor and anchor in self._anchors[target]:
            return f"#{quote(anchor)}" if target is item else f"../{target.path}#{quote(anchor)}"
        return None if target is item else f"../{target.path}"

    def _image(self, token: Token, item: Item, in_link: bool) -> list[Token]:
        address = str(token.attrs["src"])
        shown = [_text(f"[Image: {token.content}]" if token.content else "[Image]")]
        # An image on the web is not loaded: that would tell its host who reads the journal.
        if is_relative(address):
            path = self._images.copy(address, folder_of_links(item.entry))
            if not path:
                return shown
            address = token.attrs["src"] = f"../{path}"
            shown = [token]
        return shown if in_link else _linked(address, shown)

    def _with_mentions(self, token: Token) -> list[Token]:
        """Replace each id, which means nothing to a reader, by a link with the entry's title."""
        parts = _MENTION.split(token.content)
        is_code = token.type == "code_inline"
        if len(parts) == 1 or (is_code and token.content != parts[1]):
            return [token]
        tokens = []
        for place, part in enumerate(parts):
            target = self._contents.latest(part) if place % 2 else None
            if target and target.path:
                tokens += _linked(f"../{target.path}", [_text(f"“{target.short_title}”")])
            elif part:
                tokens.append(token.copy(content=part))
        return tokens


def _as_plain_text(text: str) -> Body:
    text = printable(text)
    starts = range(0, len(text), _PLAIN_PAGE_CHARS)
    pages = [Markup('<pre class="plain">\n%s</pre>') % escape(text[at : at + _PLAIN_PAGE_CHARS]) for at in starts]
    return Body(pages, [], gist(text, _GIST_CHARS), text)


def _name_headings(tokens: list[Token]) -> set[str]:
    """Give headings the anchors that code hosts give them, and levels that start below the page's title."""
    headings = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
    top = min((int(tokens[place].tag[1]) for place in headings), default=2)
    seen: Counter[str] = Counter()
    for place in headings:
        opening, inline, closing = tokens[place : place + 3]
        anchor = heading_anchor(plain_text(inline.children)[:200])
        opening.attrs["id"] = f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1
        opening.tag = closing.tag = f"h{min(int(opening.tag[1]) - top + 2, 6)}"
    return {str(tokens[place].attrs["id"]) for place in headings}


def _main_headings(tokens: list[Token]) -> list[Heading]:
    headings = [
        Heading(str(token.attrs["id"]), clip(plain_text(tokens[place + 1].children), 80))
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.tag == "h2"
    ]
    return headings[:_MOST_HEADINGS]


def _tick_boxes(tokens: list[Token]) -> None:
    for place, token in enumerate(tokens):
        if token.type == "list_item_open" and tokens[place + 1].type == "paragraph_open":
            for first in (tokens[place + 2].children or [])[:1]:
                box = _BOXES.get(first.content[:4].lower()) if first.type == "text" else None
                if box:
                    first.content = box + first.content[3:]


def _text(text: str) -> Token:
    return Token("text", "", 0, content=text)


def _linked(address: str, label: list[Token]) -> list[Token]:
    return [Token("link_open", "a", 1, attrs={"href": address}), *label, Token("link_close", "a", -1)]
