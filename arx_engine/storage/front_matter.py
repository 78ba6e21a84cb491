"""Front matter as people type it.

A YAML parser alone would reject `title: Storage: use S3` and cut `title: Fix #42 first` short, and it is a
hundred times slower than splitting lines. So each key is read alone, and YAML is asked only about values
that use its syntax.
"""

import re
from typing import Any, NamedTuple

from arx_engine import limits
from arx_engine.errors import UnreadableError
from arx_engine.fields import FRONT_MATTER, LIST_KEYS

TEXT_KEYS = frozenset(name for name, field in FRONT_MATTER.items() if not field.many)
KNOWN_KEYS = frozenset((*FRONT_MATTER, "state"))
NULLS = ("", "~", "null", "Null", "NULL")

_CLOSING = re.compile(r"^([^\S\n]*+)(?:-{3,}+|\.\.\.)[^\S\n]*+$", re.MULTILINE)
_KEY = r"""\s*+(?:"([^"]+)"\s*|'([^']+)'\s*|([^\s:#"'\[{-][^:]*+)):(.*)"""
_BLOCK_SCALAR = r"[|>][-+\d]{0,2}(?:\s+#.*)?"
_CONFLICT = r"(?m)^(?:<{7}|>{7}|\|{7})(?: |$)|^={7}$"
_LONGEST_QUOTATION = 50
_RESOLVE = "resolve the conflict, keeping one side or both"


class Pair(NamedTuple):
    key: str
    """In lower case if it is one of ours."""
    value: Any
    line: int | None = None


class Doubt(NamedTuple):
    message: str
    fix: str
    line: int


def split(text: str) -> tuple[list[Pair], str, list[Doubt]]:
    """Return a file's keys and values, the rest of its text, and signs that it is not as its writer meant."""
    above, start = ("", 4) if text.startswith("---\n") else _opening(text)
    first_line = text.count("\n", 0, start) + 1
    closing = _closing(text, start)
    if not closing:
        raise UnreadableError("the front matter has no closing ---", first_line - 1, "add a line of --- after the keys")
    head = text[start : closing.start()]
    if len(head) * 4 > limits.FRONT_MATTER_BYTES and len(head.encode()) > limits.FRONT_MATTER_BYTES:
        raise UnreadableError(limits.FRONT_MATTER_TOO_LARGE, first_line, "move the long text into the body")
    body = text[closing.end() :]
    if above:
        body = above + "\n\n" + body.lstrip("\n")
    doubts = []
    if "\n\n#" in head and (heading := re.search(r"\n\n#{1,6} \S.*\n\n(?=\S)", head)):
        line = first_line + head.count("\n", 0, heading.start()) + 2
        message = "a heading stands in the front matter, so its closing --- may be missing"
        doubts.append(Doubt(message, "add a line of --- after the keys, or remove the blank lines", line))
    if conflict := _conflict_line(text):
        doubts.append(Doubt("the body holds git conflict markers", _RESOLVE, conflict))
    return _pairs(head, first_line), body, doubts


def _closing(text: str, start: int) -> re.Match[str] | None:
    """Find the first line of dashes. An indented one counts too, unless it may be part of a `|` or `>` value."""
    in_block = None
    for closing in _CLOSING.finditer(text, start):
        if closing[1] and in_block is None:
            in_block = re.search(
                rf"(?m): +{_BLOCK_SCALAR}$", text[start : closing.start()][: limits.FRONT_MATTER_BYTES]
            )
        if not (closing[1] and in_block):
            return closing
    return None


def _conflict_line(text: str) -> int | None:
    """Return the line on which an unresolved git conflict begins, unless it is an example in a code fence."""
    if "<<<<<<< " not in text:
        return None
    fenced = False
    for number, line in enumerate(text.split("\n"), 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if line.startswith("<<<<<<< ") and not fenced:
            return number if "\n>>>>>>> " in text else None
    return None


def _opening(text: str) -> tuple[str, int]:
    """Return the text above the front matter, and where its first key begins."""
    if not text.strip():
        raise UnreadableError("the file is empty", 1, "restore it from git, or delete it")
    if "\0" in text[:8]:
        raise UnreadableError("it is binary, or UTF-16 that is cut or lacks its mark", 1, "save it as UTF-8")
    opening = re.search(r"(?m)^[^\S\n]*-{3,}[^\S\n]*\n", text)
    above = text[: opening.start()] if opening else text
    if marker := re.search(_CONFLICT, above):
        raise UnreadableError("it holds git conflict markers", above.count("\n", 0, marker.start()) + 1, _RESOLVE)
    # Below a heading, a rule opens front matter only if one of our keys follows it.
    keys = "|".join(KNOWN_KEYS)
    if opening and (
        not above.strip() or re.search(rf"(?im)^\s*(?:{keys})\s*:", _CLOSING.split(text[opening.end() :][:4096], 1)[0])
    ):
        return above.strip(), opening.end()
    raise UnreadableError(
        "it has no front matter", 1, "put the keys between two lines of ---, or move the file out of journal/"
    )


class _Block(NamedTuple):
    key: str
    line: int
    indent: int
    first: str
    rest: list[str]


def _pairs(head: str, first_line: int) -> list[Pair]:
    if head.lstrip().startswith("{") and isinstance(mapping := _yaml(head), dict):
        return [Pair(proper_key(key), value, first_line) for key, value in mapping.items()]
    blocks: list[_Block] = []
    lines = head.split("\n")[:-1]
    for number, line in enumerate(lines, first_line):
        key, colon, value = line.partition(": ")
        if colon and key in KNOWN_KEYS:
            blocks.append(_Block(key, number, 0, value.strip(" \t"), []))
        else:
            _take_line(blocks, line, number, lines[number - first_line : number - first_line + _LONGEST_QUOTATION])
    return [Pair(block.key, _value(block), block.line) for block in blocks]


def proper_key(key: str) -> str:
    if key in KNOWN_KEYS:
        return key
    # Pasting brings along colour codes and characters of no width.
    visible = "".join(filter(str.isprintable, re.sub(r"\x1b\[[0-9;]*m", "", key)))
    ours = re.sub("[- ]", "_", visible.strip().lower())
    return ours if ours in KNOWN_KEYS else key.strip()


def _take_line(blocks: list[_Block], line: str, number: int, onward: list[str]) -> None:
    """Begin a new key with `line`, or add it to the value of the last."""
    if re.match(_CONFLICT, line):
        raise UnreadableError("it holds git conflict markers", number, _RESOLVE)
    last = blocks[-1] if blocks else None
    text = line.lstrip()
    indent = len(line) - len(text)
    found = re.fullmatch(_KEY, line)
    key = proper_key(found[1] or found[2] or found[3]) if found else ""
    if last and indent > last.indent and not (key in KNOWN_KEYS and _has_ended(last, indent, onward)):
        last.rest.append(line)
    elif found and (key in KNOWN_KEYS or not found[4][:1].strip() or re.match(r"\w+:(?!//)", text)):
        blocks.append(_Block(key, number, indent, found[4].strip(), []))
    elif last and (not text or text.startswith(("- ", "-\t", "]", "}"))):
        last.rest.append(line)
    elif text and not text.startswith("#"):
        raise UnreadableError("this line of the front matter is not `key: value`", number, "correct or remove the line")


def _has_ended(block: _Block, indent: int, onward: list[str]) -> bool:
    """Tell whether one of our keys, indented below `block`, only has a stray space and is no part of that value."""
    first = _uncommented(block.first)
    below = next((line for line in block.rest if line.strip()), "")
    outdented = indent < len(below) - len(below.lstrip())
    if re.fullmatch(_BLOCK_SCALAR, first):
        return outdented
    if not first or re.fullmatch(r"[&!]\S*", first):
        # Only a key that is not ours may hold a map.
        return block.key in KNOWN_KEYS or outdented or (below.lstrip().startswith("- ") and indent <= below.index("-"))
    if closer := {"'": "'", '"': '"', "[": "]", "{": "}"}.get(first[0]):
        still_open = not any(closer in line for line in (first[1:], *block.rest[-_LONGEST_QUOTATION:]))
        return not (still_open and any(line.rstrip().endswith(closer) for line in onward))
    return True


def _value(block: _Block) -> Any:
    if block.rest and (lines := [text for line in block.rest if (text := _uncommented(line.strip()))]):
        return _long_value(block, lines)
    if block.key in TEXT_KEYS:
        return _scalar(block.first, keep_null=block.key == "title")
    # YAML would take an exclusion for a tag, and braces for a map.
    is_glob = block.key == "paths" and re.search(r"(?:^|[\[,] *)[!{]", block.first)
    if block.first[:1] in ("[", "{") and not is_glob and (value := _yaml(block.first)) is not None:
        return value
    value = _scalar(block.first, keep_null=block.key not in KNOWN_KEYS)
    # Quotes make one item of it, whatever commas it holds.
    return [value] if block.key in LIST_KEYS and block.first[:1] in ("'", '"') and value != block.first else value


def _long_value(block: _Block, lines: list[str]) -> Any:
    first = _uncommented(block.first)
    items = [line for line in lines if not line.startswith("#")]
    if block.key in LIST_KEYS and not first and all(line[:2].rstrip() == "-" for line in items):
        # Read as typed, so that `- *.py` is a glob and `- [[id]]` a link.
        typed = (line.strip() for line in block.rest)
        return [_scalar(line[2:].strip(), keep_null=False) for line in typed if line.startswith("-")]
    if block.key not in TEXT_KEYS or not first or first[0] in "'\"|>":
        spaced = (re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), line) for line in block.rest)
        loaded = _yaml("\n".join((f"key: {block.first}", *spaced, "")))
        if isinstance(loaded, dict) and list(loaded) == ["key"]:
            value = loaded["key"]
            return value.rstrip("\n") if block.key in KNOWN_KEYS and isinstance(value, str) else value
    return " ".join([first, *map(_uncommented, lines if block.key == "title" else items)]).strip()


def _scalar(text: str, *, keep_null: bool) -> str:
    """Read a value on one line: what is between its quotes if it is wholly quoted, else the line as typed."""
    if text[:1] == "'" and (quoted := re.fullmatch(r"'((?:[^']|'')*+)'(?:\s+#.*)?", text)):
        return quoted[1].replace("''", "'")
    if text[:1] == '"' and (quoted := re.fullmatch(r'"((?:[^"\\]|\\.)*+)"(?:\s+#.*)?', text)):
        unescaped = _yaml(f'"{quoted[1]}"') if "\\" in quoted[1] else None
        return unescaped if isinstance(unescaped, str) else quoted[1]
    text = _uncommented(text).strip()
    return "" if text in NULLS and not keep_null else text


def _uncommented(text: str) -> str:
    comment = re.search(r"(?:^|[ \t])#(?:[ \t]|$)", text) if "#" in text else None
    return text[: comment.start()].rstrip() if comment else text


def _yaml(text: str) -> Any:
    from arx_engine.storage import safe_yaml

    return safe_yaml.load(text)
