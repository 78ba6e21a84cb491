"""Markdown and reStructuredText as a tree of HTML in which nothing can run, restyle the page or take input.

The addresses of links and images are still as they were written, and `body.py` replaces every one.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache
from html.parser import HTMLParser
from itertools import pairwise
from xml.etree.ElementTree import Element, TreeBuilder

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.gfm import gfm_plugin

from arx_engine.text.clean import printable
from arx_engine.text.markdown_parser import keeping, new_parser, parse_with

TYPED = "typed"
"""The format of a body that was not imported: Markdown in which technical text stays as it is."""
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
INLINE = {*"a abbr b cite code del em i ins kbd mark q s samp small span strike strong sub sup tt u var".split()}

_EMPTY = {"br", "hr", "img"}
_BLOCKS = "aside blockquote dd details div dl dt figcaption figure li ol p pre section summary ul"
_TAGS = {*HEADINGS, *INLINE, *_EMPTY, *_BLOCKS.split(), *"caption table tbody td tfoot th thead tr".split()}
_ATTRIBUTES = {
    "*": {"align", "class", "id", "title"},
    "a": {"href", "name"},
    "details": {"open"},
    "img": {"alt", "height", "src", "width"},
    "ol": {"start"},
    "pre": {"lang"},
    **dict.fromkeys(("td", "th"), {"colspan", "rowspan"}),  # noqa: RUF024
}
# With any other class, a body could pass itself off as a part of the page, such as a banner.
_CLASS = r"(?:language|markdown-alert|footnote)[\w+#.-]*|field-list|simple|task"
_TAG = re.compile(r"<(?:(/?)([a-zA-Z][\w-]*)([^<>]*))?")
# As on GitHub, `$5 and $10` is none.
_FORMULA = r"\$\$[^$]{1,3000}+\$\$|(?<![\w$])\$(?![\s\d(`{])[^$\n`]{1,300}+(?<=\S)\$(?![\w{(])"
_BOXES = {"[ ] ": "☐", "[x] ": "☑"}
_DEEPEST = 60
_LONGEST_HTML = 2_000_000


def safe_html(text: str, format: str) -> str | None:
    """Convert and sanitise a text. Return None if it is too costly to show."""
    if format == "rst":
        from arx_engine.export.site.rst import rst_html

        html: str | None = rst_html(text)
    else:
        html = _markdown_html(text, is_typed=format == TYPED)
    html = html and _cleaner().clean(html)
    return html if len(html or "") <= _LONGEST_HTML else None


def tree_of(html: str) -> Element | None:
    """Parse what `safe_html` gave. Return None if it nests too deeply to walk."""
    reader = _Reader()
    reader.feed(f"<div>{html}</div>")
    return reader.builder.close() if reader.deepest <= _DEEPEST else None


class _Reader(HTMLParser):
    """Needs to repair nothing, since the sanitiser closes every element."""

    def __init__(self) -> None:
        super().__init__()
        self.builder = TreeBuilder()
        self.depth = self.deepest = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.builder.start(tag, {name: printable(value or "") for name, value in attrs})
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        if tag in _EMPTY:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.builder.end(tag)
        self.depth -= 1

    def handle_data(self, data: str) -> None:
        self.builder.data(printable(data))


@cache
def _cleaner() -> nh3.Cleaner:
    def kept(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "class":
            return value
        return " ".join(name for name in value.split() if re.fullmatch(_CLASS, name)) or None

    schemes = {"http", "https", "mailto"}
    return nh3.Cleaner(tags=_TAGS, attributes=_ATTRIBUTES, attribute_filter=kept, url_schemes=schemes, link_rel=None)


# Markdown


def _markdown_html(text: str, *, is_typed: bool) -> str | None:
    parser = _parser(is_typed)
    tokens = parse_with(parser, text)
    if tokens is None:
        return None
    for place, token in enumerate(tokens):
        if "style" in token.attrs:
            token.attrs = {"align": str(token.attrs["style"]).removeprefix("text-align:")}
        elif token.type == "list_item_open" and tokens[place + 1].type == "paragraph_open":
            _tick_box(token, tokens[place + 2].children or [])
    if "<" in text:
        _escape_false_tags([part for token in tokens for part in token.children or [token]], is_typed=is_typed)
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


@cache
def _parser(is_typed: bool) -> MarkdownIt:
    parser = new_parser(is_typed=is_typed).use(gfm_plugin)
    # The library's boxes are controls of a form.
    parser.options.update(html=True, tasklists=False, strikethrough_single_tilde=not is_typed)
    parser.inline.ruler.before("escape", "formula", keeping(_FORMULA))
    if is_typed:
        # A line that begins with `<table>` or `<script>` would end the Markdown for all that follows.
        parser.disable("html_block")
        parser.core.ruler.before("footnote_tail", "unused_footnotes", _keep_unused_footnotes)
    return parser


def _keep_unused_footnotes(state: StateCore) -> None:
    footnotes = state.env.get("footnotes", {})
    for label, number in footnotes.get("refs", {}).items():
        if number < 0:
            footnotes["list"][len(footnotes["list"])] = {"label": label.removeprefix(":")}


def _tick_box(item: Token, words: list[Token]) -> None:
    if words and words[0].type == "text" and (box := _BOXES.get(words[0].content[:4].lower())):
        words[0].content = box + words[0].content[3:]
        item.attrs["class"] = "task"


def _escape_false_tags(parts: list[Token], *, is_typed: bool) -> None:
    """Keep as text what only looks like HTML, such as `List<String>` and `FROM <table>`, which would vanish."""
    html = "".join(part.content for part in parts if part.type.startswith("html_"))
    counts = Counter((slash, name) for slash, name, _ in _TAG.findall(html))

    def is_html(name: str, attributes: str) -> bool:
        if name.lower() == "br":
            return True
        if not is_typed:
            return not name or name in _TAGS or "=" in attributes or counts["/", name] > 0
        return "src=" in attributes if name == "img" else name in _TAGS and counts["", name] == counts["/", name]

    def escaped(tag: re.Match[str]) -> str:
        return tag[0] if is_html(tag[2] or "", tag[3] or "") else f"&lt;{tag[0][1:]}"

    for token, after in pairwise([*parts, Token("end", "", 0)]):
        if token.type.startswith("html_"):
            token.content = _TAG.sub(escaped, token.content)
            # The end of a line of HTML, such as a table's row, is no break that was meant to show.
            if is_typed and after.type == "hardbreak" and (tag := _TAG.match(token.content)) and tag[2] not in INLINE:
                after.type = "softbreak"
