"""Telling comments and strings from code.

A full lexer would be too slow for `arx check --all`, and a rule needs to know no more than this.
"""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# Each begins with a fixed character, which lets a search skip all others. An apostrophe in a word opens no string.
_DOUBLE = r'"(?<!\\")(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?<![\w\\]')(?:[^'\\\n]|\\[\s\S])*+'"
_PREFIXED_SINGLE = r"'(?<!\\')(?:[^'\\\n]|\\[\s\S])*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,9})'"
_LONG_DOUBLE = r'"(?:[^"\\]|\\[\s\S])*+"?'
_TRIPLE_DOUBLE = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:""")?'
_TRIPLE_SINGLE = _TRIPLE_DOUBLE.replace('"', "'")
_RAW_TRIPLE = r'"""[\s\S]*?(?:"{3,}|\Z)'
_RAW_BACKTICKS = r"`[^`]*+`?"
_RUST_RAW = r'r(?P<hashes>#{0,9})"[\s\S]*?(?:"(?P=hashes)|\Z)'
_TEMPLATE = r"`(?:[^`\\$]|\\[\s\S]|\$(?:\{(?:[^`{}]|\{[^`{}]*+\}|`[^`]{0,2000}+`){0,2000}+\})?)*+`?"
_REGEX = (
    r"/(?:(?<=[=(,:\[!&|?;]/)|(?<=[=(,:\[!&|?;>\s] /)|(?<=return /))(?!>)"
    r"(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,100}+\]){1,300}+/"
)
_SLASHES = r"//(?<!://)"
_HASH = r"#(?<!\S#)"
_GLOB = re.compile(r"\w/\*(?:[.<]|\*/[*\w])")
"""As in the text of `<p>src/*.ts</p>`, where it opens no comment."""
_STARS = {"/*": "*/"}
_TAGS = {"<!--": "-->"}


class Syntax(NamedTuple):
    language: str
    """Its name, if arx reads its imports."""
    line_comments: tuple[str, ...]
    block_comments: dict[str, str] = {}
    """What opens each, and what closes it."""
    strings: tuple[str, ...] = (_DOUBLE, _SINGLE)
    nests_comments: bool = False


_SCRIPT_STRINGS = (_DOUBLE, _PREFIXED_SINGLE, _TEMPLATE, _REGEX)
_SYNTAXES = {
    "py pyi pyw pyx ipynb": Syntax("python", ("#",), {}, (_TRIPLE_DOUBLE, _TRIPLE_SINGLE, _DOUBLE, _PREFIXED_SINGLE)),
    "js mjs cjs ts mts cts": Syntax("javascript", ("//",), _STARS, _SCRIPT_STRINGS),
    "jsx tsx": Syntax("javascript", (_SLASHES,), _STARS, (_DOUBLE, _SINGLE, _TEMPLATE, _REGEX)),
    "vue svelte astro": Syntax("javascript", (_SLASHES,), _STARS | _TAGS, (_DOUBLE, _SINGLE, _TEMPLATE)),
    "go": Syntax("go", ("//",), _STARS, (_DOUBLE, _CHARACTER, _RAW_BACKTICKS)),
    "rs": Syntax("rust", ("//",), _STARS, (_RUST_RAW, _LONG_DOUBLE, _CHARACTER), nests_comments=True),
    "java": Syntax("java", ("//",), _STARS, (_TRIPLE_DOUBLE, _DOUBLE, _CHARACTER)),
    "kt kts": Syntax("java", ("//",), _STARS, (_RAW_TRIPLE, _DOUBLE, _CHARACTER, r"`[^`\n]*+`"), nests_comments=True),
    "c h cc cpp cxx hh hpp m mm cs swift scala sbt groovy gradle dart proto sol zig json jsonc json5 scss less mod": (
        Syntax("", (_SLASHES,), _STARS, (_RAW_TRIPLE, _DOUBLE, _SINGLE))
    ),
    "css": Syntax("", (), _STARS),
    "php": Syntax("", (_SLASHES, _HASH + r"(?!\[)"), _STARS | _TAGS),
    "tf tfvars hcl nix": Syntax("", (_SLASHES, _HASH), _STARS),
    "sh bash zsh fish yml yaml toml pl pm r jl cmake mk graphql gql txt in": Syntax("", (_HASH,)),
    "rb rake": Syntax("", (_HASH,), {"\n=begin": "\n=end"}),
    "ex exs": Syntax("", (_HASH,), {'@doc """': '"""', '@moduledoc """': '"""'}),
    "ps1 psm1": Syntax("", (_HASH,), {"<#": "#>"}),
    "ini cfg": Syntax("", (_HASH, r";(?<![^\n];)")),
    "sql": Syntax("", ("--",), _STARS),
    "lua": Syntax("", ("--",), {"--[[": "]]"}),
    "hs elm": Syntax("", ("--",), {"{-": "-}"}, (_DOUBLE,)),
    "clj cljs el lisp scm": Syntax("", (";",), {}, (_LONG_DOUBLE,)),
    "erl tex": Syntax("", ("%",), {}, (_DOUBLE,)),
    "xml xaml csproj props plist svg md markdown mdx": Syntax("", (), _TAGS, ()),
    "html htm j2 jinja jinja2 twig erb hbs": Syntax("", (r"//(?<!\S//)",), _TAGS | {"{#": "#}", "{{!": "}}"}, ()),
    "rst": Syntax("", (r"\.\. (?<![^\n]\.\. )",), {}, ()),
}
_BY_EXTENSION = {extension: syntax for listed, syntax in _SYNTAXES.items() for extension in listed.split()}
_ANY_OTHER = Syntax("", (_HASH, r"//(?<!\S//)"))


def syntax_of(path: str, text: str) -> Syntax:
    extension = posixpath.splitext(path)[1][1:].lower()
    if not extension and (script := re.match(r"#!.{0,100}?(python|node)", text)):
        extension = {"python": "py", "node": "js"}[script[1]]
    return _BY_EXTENSION.get(extension, _ANY_OTHER)


class Span(NamedTuple):
    start: int
    end: int
    is_comment: bool
    """A docstring is one. Any other span is a string."""


class Code:
    """A text, with the places of its comments and strings. It is scanned only as far as it is asked about."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text = text
        self._unread = _spans(text, syntax)
        self._spans: list[Span] = []

    def _count_up_to(self, offset: int) -> int:
        """Return how many spans begin at or before an offset."""
        while (not self._spans or self._spans[-1].start <= offset) and (span := next(self._unread, None)):
            self._spans.append(span)
        return bisect_right(self._spans, offset, key=lambda span: span.start)

    def comment_at(self, offset: int) -> Span | None:
        at = self._count_up_to(offset)
        span = self._spans[at - 1] if at else None
        return span if span and span.is_comment and offset < span.end else None

    def is_remark(self, offset: int) -> bool:
        """Tell whether an offset lies in a comment behind other words, where no directive stands."""
        comment = self.comment_at(offset)
        if comment is None:
            return False
        before = self.text[max(comment.start, offset - 200) : offset]
        # One line may hold several, each behind a mark of its own.
        is_next_directive = self.text[comment.start] == "#" and re.search(r"\s#\s*$", before + self.text[offset])
        if re.search(r"[^\W_]", before):
            return not is_next_directive
        return offset > comment.start and self._goes_on_with_a_sentence(comment)

    def _goes_on_with_a_sentence(self, comment: Span) -> bool:
        """Tell whether a line comment is plain words, and follows one that was cut off by the margin."""
        above = self.text[max(0, comment.start - 300) : comment.start]
        was_wrapped = re.search(r"(?:^|\n)[ \t]*+([/#;-]+)[^\n]{40,}[\w,`]\n[ \t]*+\Z", above)
        own = self.text[comment.start : min(comment.end, comment.start + 300)]
        return bool(was_wrapped and own.startswith(was_wrapped[1]) and re.fullmatch(r"\W+\w+[`)]*[ .,][^:=]*", own))

    def bare(self, length: int | None = None) -> str:
        """Return the text, or its start, with spaces for comments and for what is between a string's outer marks."""
        length = len(self.text) if length is None else length
        count = self._count_up_to(length)
        parts: list[str] = []
        at = 0
        for start, end, is_comment in self._spans[:count]:
            if not is_comment:
                start, end = start + 1, max(start + 1, end - 1)
            parts += self.text[at:start], " " * (end - start)
            at = end
        return "".join(parts) + self.text[at:length]


def _spans(text: str, syntax: Syntax) -> Iterator[Span]:
    search = _next_span(tuple(syntax.block_comments), syntax.line_comments, syntax.strings).search
    at, last_code = 0, ":"
    while found := search(text, at):
        start, end = found.span()
        last_code = text[at:start].rstrip()[-1:] or last_code
        if closer := syntax.block_comments.get(found[0]):
            if start and _GLOB.match(text, start - 1):
                at = end
                continue
            end = _end_of_block(text, end, found[0] if syntax.nests_comments else None, closer)
        if closer or (found.lastindex and not found.lastgroup):
            yield Span(start, end, is_comment=True)
        else:
            yield Span(start, end, syntax.language == "python" and _is_docstring(text, at, start, end, last_code))
            last_code = '"'
        at = end


@cache
def _next_span(openers: tuple[str, ...], line_comments: tuple[str, ...], strings: tuple[str, ...]) -> re.Pattern[str]:
    # An empty group marks a line comment, since one around it would hide its first character from the search.
    return re.compile("|".join([*map(re.escape, openers), *(f"{opener}.*()" for opener in line_comments), *strings]))


def _end_of_block(text: str, start: int, nested_opener: str | None, closer: str) -> int:
    marks = re.compile("|".join(re.escape(mark) for mark in (closer, nested_opener) if mark))
    depth = 1
    for mark in marks.finditer(text, start):
        depth += -1 if mark[0] == closer else 1
        if not depth:
            return mark.end()
    return len(text)


def _is_docstring(text: str, previous_end: int, start: int, end: int, last_code: str) -> bool:
    """Tell whether a Python string is a statement by itself. `last_code` is the last character of code before it."""
    is_long = text.startswith(('"""', "'''"), start)
    if not (is_long or last_code == ":"):
        return False
    before = text[previous_end:start]
    if before[-1:] in ("r", "R", "u", "U"):
        before = before[:-1]
        last_code = before.rstrip()[-1:] or ":"
    _, line_feed, indent = before.rpartition("\n")
    begins_line = (bool(line_feed) or not previous_end) and not indent.strip()
    return (
        begins_line
        and last_code not in "([{,=+%\\"
        and re.match(r"[ \t]*(?:[#\n]|\Z)", text[end : end + 80]) is not None
    )
