"""An entry's body, made ready to be published, and as Markdown that is safe to put beside other bodies."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING
from urllib.parse import quote

from arx_engine.entry import Entry
from arx_engine.text.clean import printable, split_front_matter, without_data_uris
from arx_engine.text.markdown import backticks, code, escaped_inline, escaped_start
from arx_engine.text.markdown_parser import is_relative, parse_markdown
from arx_engine.text.sources import source_file

if TYPE_CHECKING:
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

_FORMATS = {".rst": "rst", ".adoc": "asciidoc", ".asciidoc": "asciidoc"}
_PEOPLE = r"(?im)^(deciders|decision[- _]makers|authors?|contact|consulted|informed):(.*(?:\n *- .*)*)"
_CODE = r"^[ \t>]*(?P<fence>```|~~~)(?:.*?^[ \t>]*(?P=fence)|.*)|`[^`\n]+`"
_TAG = r"(?P<tag></?(?P<name>br|img|sup|sub|kbd|p|div|center|details|summary)\b[^<>]*>)"
_COMMENT = r"(?P<comment><!--(?:(?!<!--).)*?-->)"


def format_of(entry: Entry) -> str:
    """Tell what a body is written in: "markdown", or "rst" or "asciidoc" if it was imported from such a file."""
    return _FORMATS.get(posixpath.splitext(source_file(entry.source or ""))[1].lower(), "markdown")


def published_body(entry: Entry) -> str:
    """Return a body as Markdown. A record reads as on a code host, which hides front matter and acts on HTML."""
    if not entry.source:
        return entry.body
    _, body = split_front_matter(entry.body)
    if format_of(entry) != "markdown":
        return _fenced(body, format_of(entry))
    if "<" not in body:
        return body
    return re.sub(f"(?ms){_CODE}|{_COMMENT}|{_TAG}", _as_markdown, body).strip("\n")


def folder_of_links(entry: Entry) -> str:
    """Return the folder from which a body's relative links go. Those of an included entry lead out of the project."""
    if entry.home.is_included:
        return f"../{entry.home.included}"
    return posixpath.dirname(entry.home.path + source_file(entry.source or ""))


def people_named(entry: Entry) -> dict[str, str]:
    """Read who took part, by role, from the front matter that `published_body` hides."""
    front_matter = split_front_matter(entry.body)[0] if entry.source else ""
    people = {}
    for role, value in re.findall(_PEOPLE, front_matter):
        names = (name.strip(" []\"'") for name in re.split(r",|\n *- ", value))
        people[re.sub("[-_]", " ", role).capitalize()] = ", ".join(filter(None, names))
    return {role: names for role, names in people.items() if names}


def _as_markdown(found: re.Match[str]) -> str:
    """Turn the HTML that records commonly use into the nearest Markdown. Any other stays, as text."""
    if found["name"] == "img":
        attributes = dict(re.findall(r"""\b(src|alt)=["']([^"']*)""", found["tag"]))
        return f"![{attributes.get('alt', '')}](<{attributes.get('src', '')}>)"
    if found["name"] in ("br", "p"):
        return " "
    if found["tag"] == "<sup>":
        return "^"
    return "" if found["tag"] or found["comment"] else found[0]


# Safe Markdown

_ALIGNMENTS = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}
_INVISIBLE = "&#8203;"
# Marks of emphasis that would read as a list, rule or fence; a table's rule; a link that would read as a definition.
_OPENS_BLOCK = r"[*_~]+(?:\s|$)|~~~|:-|\[(?:\\.|[^\]\\])*+(?!\]\()"


def safe_markdown(body: str, folder: str = "") -> str:
    """Write a body afresh, with its text escaped, its code fenced and its link definitions resolved.

    Readers disagree on where code, links and tables end, so no patching of the text is safe in all of them.
    Code is written as it is, so nothing around it may be open to a second reading. Relative links start from `folder`.
    """
    body = printable(without_data_uris(body))
    # Without these there is no tag, link, definition or table, and no indentation that a quotation would shift.
    if not re.search(r"[<\[|\t]", body):
        return body
    from markdown_it.tree import SyntaxTreeNode

    tokens = parse_markdown(body)
    if tokens is None:
        return _fenced(body, "")
    for place, token in enumerate(tokens):
        if token.type == "inline":
            in_table = tokens[place - 1].tag in ("th", "td")
            token.content = "".join(_inline_parts(token.children or [], folder, in_table))
            # Emphasis can nest without limit, so it stays out of the tree.
            token.children = None
    return _blocks(SyntaxTreeNode(tokens))


def prefixed(text: str, first: str, rest: str) -> str:
    lines = text.split("\n")
    prefixes = [first] + [rest] * (len(lines) - 1)
    pairs = zip(prefixes, lines, strict=True)
    return "\n".join(prefix + line if line else prefix.rstrip() for prefix, line in pairs)


def _blocks(parent: SyntaxTreeNode) -> str:
    parts = []
    in_tight_list = False
    for node in parent.children:
        text = _block(node)
        parts += ["\n" if in_tight_list and text.startswith(("- ", "* ", "+ ", "1. ")) else "\n\n", text]
        in_tight_list = node.hidden
    return "".join(parts[1:])


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return "\n".join(map(_paragraph_line, node.children[0].content.split("\n")))
        case "heading":
            return f"{'#' * int(node.tag[1])} {_one_line(node)}"
        case "blockquote":
            return prefixed(_blocks(node), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return "\n".join(map(_item, node.children))
        case "fence" | "code_block":
            return _fenced(node.content.removesuffix("\n"), node.info)
        case "table":
            return "\n".join(_table_lines(node))
    return "___"


def _paragraph_line(line: str) -> str:
    line = line.lstrip()
    return _INVISIBLE + line if not line or re.match(_OPENS_BLOCK, line) else escaped_start(line)


def _one_line(node: SyntaxTreeNode) -> str:
    return node.children[0].content.replace("\n", " ")


def _item(node: SyntaxTreeNode) -> str:
    marker = f"{node.info}{node.markup} "
    text = re.sub(r"^\\\[([ xX])\\\] ", r"[\1] ", _blocks(node))
    return prefixed(text or _INVISIBLE, marker, " " * len(marker))


def _fenced(text: str, info: str) -> str:
    fence = backticks(text, 3)
    language = re.split(r"[^\w+#.-]", info.strip())[0]
    return f"{fence}{language}\n{text}\n{fence}"


def _table_lines(table: SyntaxTreeNode) -> Iterator[str]:
    for part in table.children:
        for row in part.children:
            yield f"| {' | '.join(map(_one_line, row.children))} |"
            if part.type == "thead":
                rules = (_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in row.children)
                yield f"| {' | '.join(rules)} |"


def _inline_parts(tokens: list[Token], folder: str, in_table: bool) -> Iterator[str]:
    target = ""
    tokens = [token for token in tokens if token.type != "text" or token.content]
    for kind, run in groupby(tokens, lambda token: token.type):
        if kind in ("text", "code_inline"):
            # Neighbours are written as one, so that no syntax forms between them.
            text = "".join(token.content for token in run)
            yield _text(text) if kind == "text" else _code(text, in_table)
            continue
        for token in run:
            if kind == "image":
                yield f"![{_text(token.content)}]({_target(token, 'src', folder)})"
            elif kind == "link_open":
                target = _target(token, "href", folder)
                yield "["
            elif kind == "link_close":
                yield f"]({target})"
            else:
                yield {"softbreak": "\n", "hardbreak": "  \n"}.get(kind, token.markup)


def _text(text: str) -> str:
    # GitHub would let a bare address run on into the code after it, and `!` would make an image of a link.
    text = escaped_inline(text.replace("\n", " ").replace("\t", " "))
    return re.sub(r":(?=//)|(?<=www)\.|!$", r"\\\g<0>", text, flags=re.IGNORECASE)


def _code(text: str, in_table: bool) -> str:
    if not in_table:
        return code(text)
    # Readers disagree on whether a cell ends at a bar after two backslashes.
    return _text(text) if "\\|" in text else code(text).replace("|", "\\|")


def _target(token: Token, attribute: str, folder: str) -> str:
    address = str(token.attrs[attribute])
    if is_relative(address):
        if folder and address[:1] not in "/#":
            address = posixpath.normpath(f"{quote(folder)}/{address}")
        address = address.replace(":", "%3A")
    address = re.sub(r"&(?=#?\w+;)", "&amp;", quote(address, safe="%/:?#&=@+,;!$*'~"))
    title = _text(printable(str(token.attrs.get("title", "")))).replace('"', "&quot;")
    return f'{address or "#"} "{title}"' if title else address
