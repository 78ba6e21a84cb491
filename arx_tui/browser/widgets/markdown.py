"""Renders an entry's body as markdown."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import ClassVar

from markdown_it.token import Token
from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from arx_engine import linked_source, parse_markdown, split_front_matter
from arx_tui.browser.text import plain_lines
from arx_tui.browser.themes import Palette

# Past these, rendering takes seconds, and the text is shown as it was typed.
_MAX_ADDRESS_CHARS = 300_000
_MAX_TOKENS = 30_000
# Some lexers are quadratic, so a longer block of code has no colours.
_MAX_COLOURED_CHARS = 5000
_MAX_HEADING_WIDTH = 40
_MIN_COLUMN_WIDTH = 8


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        background = console.get_style("markdown.code_block").bgcolor
        yield Syntax(
            self.text.plain.rstrip(),
            self.lexer_name if len(self.text) <= _MAX_COLOURED_CHARS else "text",
            theme=self.theme,
            word_wrap=True,
            padding=(0, 1),
            background_color=background.name if background else None,
        )


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        headings = [cell.content for cell in self.header.row.cells] if self.header and self.header.row else []
        if self.body and len(headings) * _MIN_COLUMN_WIDTH > options.max_width:
            # Too many columns to read side by side.
            for heading in headings:
                heading.truncate(_MAX_HEADING_WIDTH, overflow="ellipsis")
            for row in self.body.rows:
                for name, cell in zip(headings, row.cells, strict=False):
                    yield Text.assemble(name, ": ", cell.content)
                yield Text()
            return
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.box, table.show_edge, table.show_header = box.SIMPLE_HEAD, False, any(headings)
                # Rich would cut a long word short.
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Body(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(self, tokens: list[Token], palette: Palette, ids: Iterable[str]) -> None:
        # Without hyperlinks, an address is shown beside its text instead of being sent to the terminal.
        super().__init__("", code_theme="github-dark" if palette.dark else "friendly", hyperlinks=False)
        self.parsed = tokens
        self.inlines = {*Markdown.inlines, "link", *ids}


def _shorten_links(tokens: list[Token], source: str | None, records: dict[str, str]) -> None:
    """Hide the address of a link that leads to another record, or whose text is that address.

    Such a link becomes a plain style, named by the record's id or "link".
    """
    for children in filter(None, (token.children for token in tokens)):
        for at, token in enumerate(children):
            if token.type == "link_open":
                address = str(token.attrs["href"])
                record = linked_source(address, source, records) if records else None
                is_bare = token.markup in ("linkify", "autolink") or children[at + 1].content == address
                tag = records[record] if record else "link" if is_bare else ""
            if token.type in ("link_open", "link_close") and tag:
                token.type, token.tag = "styled", tag


def _theme(palette: Palette, ids: Iterable[str]) -> Theme:
    styles = {
        "code": palette.code,
        "code_block": palette.raised,
        "block_quote": palette.muted,
        "hr": palette.line,
        "link": Style(underline=True),
        "link_url": palette.muted,
        "list": Style(),
        "item.bullet": palette.muted,
        "item.number": palette.muted,
        "table.border": palette.line,
        "table.header": palette.strong,
        **dict.fromkeys(("h1", "h2"), palette.key),
        **dict.fromkeys(("h3", "h4", "h5", "h6"), palette.strong),
        **{id: palette.link_to(id) for id in ids},
    }
    return Theme({f"markdown.{name}": style for name, style in styles.items()})


def _is_quick_to_draw(tokens: list[Token]) -> bool:
    inline = [child for token in tokens for child in token.children or ()]
    # One long address can be referred to from many places.
    addresses = sum(len(str(token.attrs.get("href", ""))) for token in inline)
    return len(tokens) + len(inline) <= _MAX_TOKENS and addresses <= _MAX_ADDRESS_CHARS


@lru_cache(maxsize=64)
def rendered(
    body: str, width: int, palette: Palette, source: str | None = None, records: tuple[tuple[str, str], ...] = ()
) -> tuple[Text, ...]:
    """Render a body as lines. `records` holds the source and id of each imported record that it links to."""
    tokens = parse_markdown(body)
    if tokens is None or not _is_quick_to_draw(tokens):
        return tuple(plain_lines(body, width))
    _shorten_links(tokens, source, dict(records))
    ids = [id for _, id in records]
    console = Console(width=max(8, width), theme=_theme(palette, ids), force_terminal=True, color_system="truecolor")
    lines = [
        Text.assemble(*((segment.text, segment.style or "") for segment in line))
        for line in console.render_lines(_Body(tokens, palette, ids), pad=False)
    ]
    first = next((at for at, line in enumerate(lines) if line.plain.strip()), None)
    # A body of link definitions alone renders as nothing.
    return tuple(plain_lines(body, width) if first is None else lines[first:])


def without_preamble(body: str, title: str) -> str:
    """Strip an imported record's own front matter and title, which the page already shows."""
    _, body = split_front_matter(body)
    first, _, rest = body.partition("\n")
    return rest.lstrip("\n") if first.startswith("# ") and first.rstrip().endswith(title) else body
