"""Markdown as a journal needs it parsed: technical text stays as typed, and nothing in it is HTML or a script."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from arx_engine.text.clean import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_core import StateCore
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

LONGEST_MARKDOWN = 250_000

# The parser drops the rest of a text that nests 20 deep.
_DEEPEST = 18
# A table's short rows are filled out and a link's definition is repeated at each use, so a small text
# can stand for a huge one.
_TOKENS_PER_CHARACTER = 3
_ADDRESS_CHARS_PER_CHARACTER = 20
# A line that ends before this was ended on purpose, and not by an editor's wrapping.
_SHORT_LINE = 50
_NOT_MARKUP = r"""(?x)
    __\w+__                               # __init__.py
  | (?<![\w*`)])\*++(?=/)                 # **/tests, but not **read**/write
  | (?<=[/\\]) (?!\*\*[\w`]|(?<=\w\*/)\*\w) \*+   # src/**/*.py, but not read/**write** or *read*/*write*
  | (?<![\w*`])\*(?=\.\w)                 # *.sql
  | (?<=[A-Za-z0-9])\*++(?=[A-Za-z0-9])   # a*b*c
  | \\\\ | (?<=\w)\\(?=\*)                # \\server, C:\dir\*.txt
"""
_WEB_ADDRESS = r"\b(https?://\w(?:[^\s<>()`\"]|\([^\s<>()`\"]*\))*(?<![.,:;!?'\]*|]))"


class _TooCostlyError(Exception):
    pass


def parse_markdown(text: str) -> list[Token] | None:
    """Parse a text into markdown-it's tokens. Return None if it is too long, deep or wide to show as Markdown.

    Every link and image in them is relative, or to an `http`, `https` or `mailto` address.
    """
    tokens = parse_with(_parser(), text)
    for token in tokens or ():
        # Once more after parsing, which turns an entity such as `&#x202e;` into its character.
        token.content = printable(token.content)
        if token.children:
            token.children = list(_with_safe_links(token.children))
    return tokens


def parse_with(parser: MarkdownIt, text: str) -> list[Token] | None:
    """Parse a text with a `new_parser`, unless it is too long, deep or wide. Its links are not yet safe."""
    if len(text) > LONGEST_MARKDOWN:
        return None
    try:
        tokens = parser.parse(printable(text))
    except _TooCostlyError:
        return None
    address_chars = 0
    for token in tokens:
        address_chars += sum(len(str(value)) for child in token.children or () for value in child.attrs.values())
        if token.level >= _DEEPEST or address_chars > _ADDRESS_CHARS_PER_CHARACTER * len(text):
            return None
    return tokens


def plain_text(tokens: list[Token] | None) -> str:
    """Return the text of inline tokens, without their markup."""
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens or ())


def is_relative(address: str) -> bool:
    return not re.match(r"//|[^/?#]*:", address)


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://", "mailto:"))


@cache
def _parser() -> MarkdownIt:
    return new_parser(is_typed=True)


def new_parser(*, is_typed: bool) -> MarkdownIt:
    """Make a parser. For text that was typed into the journal, it departs from CommonMark to keep what was meant."""
    from markdown_it import MarkdownIt

    # With HTML on, `Vec<T>` would be taken for a tag and vanish.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    if is_typed:
        parser.inline.ruler.before("escape", "technical_text", keeping(_NOT_MARKUP))
        parser.core.ruler.push("short_lines", _keep_short_lines)
    # A table asks the rules that can end a quotation about each of its rows.
    parser.block.ruler.before("table", "cost", _check_cost, {"alt": ["blockquote"]})
    # An unsafe link is parsed like any other, so that its label can be kept.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def keeping(pattern: str) -> Callable[[StateInline, bool], bool]:
    """Make a rule for a parser, which keeps as text whatever a pattern matches."""
    match = re.compile(pattern).match

    def keep(state: StateInline, silent: bool) -> bool:
        if found := match(state.src, state.pos, state.posMax):
            state.pending += "" if silent else found[0]
            state.pos = found.end()
        return bool(found)

    return keep


def _check_cost(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if len(state.tokens) > _TOKENS_PER_CHARACTER * len(state.src):
        raise _TooCostlyError
    return False


def _keep_short_lines(state: StateCore) -> None:
    for block in state.tokens:
        breaks = (token for token in block.children or () if token.type in ("softbreak", "hardbreak"))
        for line, line_break in zip(block.content.split("\n"), breaks, strict=False):
            if len(line) < _SHORT_LINE:
                line_break.type = "hardbreak"


def _with_safe_links(tokens: list[Token]) -> Iterator[Token]:
    """Replace an unsafe link or image by its label, and make a link of a bare web address."""
    from markdown_it.token import Token

    open_links: list[bool] = []
    for token in tokens:
        if token.type == "image":
            token.content = plain_text(token.children)
            token.children = [Token("text", "", 0, content=printable(token.content))]
        token.content = printable(token.content)
        if token.type == "link_open":
            # A label can hold an address in angle brackets, but a link cannot hold a link.
            open_links.append(not open_links and _is_safe(str(token.attrs["href"])))
            if open_links[-1]:
                yield token
        elif token.type == "link_close":
            if open_links.pop():
                yield token
        elif token.type == "image" and not _is_safe(str(token.attrs["src"])):
            yield Token("text", "", 0, content=token.content)
        elif token.type == "text" and not open_links and "://" in token.content:
            yield from _linked(token.content)
        else:
            yield token


def _is_safe(address: str) -> bool:
    return is_relative(address) or is_web(address)


def _linked(text: str) -> Iterator[Token]:
    from markdown_it.token import Token

    for place, part in enumerate(re.split(_WEB_ADDRESS, text)):
        if place % 2:
            yield Token("link_open", "a", 1, attrs={"href": _parser().normalizeLink(part)}, markup="linkify")
            yield Token("text", "", 0, content=part)
            yield Token("link_close", "a", -1, markup="linkify")
        elif part:
            yield Token("text", "", 0, content=part)
