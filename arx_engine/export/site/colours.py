"""The colours of code."""

from __future__ import annotations

from functools import cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, String, _TokenType
from pygments.util import ClassNotFound

_CLASSES = {
    Comment: "comment",
    **dict.fromkeys((Keyword, Generic.Deleted), "keyword"),
    **dict.fromkeys((String, Generic.Inserted), "string"),
    **dict.fromkeys((Number, Name.Builtin, Name.Constant, Name.Attribute, Name.Tag), "value"),
    **dict.fromkeys((Name.Function, Name.Class, Name.Decorator, Generic.Heading, Generic.Subheading), "name"),
}


def coloured(code: str, language: str) -> list[tuple[str, str]]:
    """Cut code into pieces, each with the class that colours it, if any."""
    lexer = _lexer(language)
    tokens = lexer.get_tokens_unprocessed(code) if lexer else ()
    runs = groupby(tokens, lambda token: _class_of(token[1]))
    pieces = [(name, "".join(text for _, _, text in run)) for name, run in runs]
    # Some lexers drop or rewrite what they do not understand.
    return pieces if "".join(text for _, text in pieces) == code else [("", code)]


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@cache
def _class_of(kind: _TokenType) -> str:
    return _CLASSES.get(kind) or ("" if kind.parent is None else _class_of(kind.parent))
