"""Edit JSON that may have comments and trailing commas. It is edited as text, so the rest stays as it was typed."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from arx_mcp.setup.files import UnsafeEditError

Keys = Sequence[str | int]
"""The path to a value: names in objects, and positions in lists."""

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*,|,(?=\s*[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    """Where the value begins, after any name."""
    end: int


class Document:
    """A parsed text. It never changes: `add` and `remove` return a new text."""

    def __init__(self, text: str) -> None:
        # Comments and trailing commas become spaces, which gives plain JSON with every character in its place.
        uncommented = _STRING_OR_COMMENT.sub(_blank_comment, text)
        if not uncommented.strip(" \t\r\n"):
            start = text.rstrip() + "\n" if text.strip() else ""
            text = start + "{}\n"
            uncommented = " " * len(start) + "{}\n"
        self._text = text
        self._uncommented = uncommented
        self._plain = _STRING_OR_LAST_COMMA.sub(lambda found: " " if found[0] == "," else found[0], uncommented)
        try:
            self._value = json.loads(self._plain)
        except json.JSONDecodeError as error:
            raise UnsafeEditError(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
        except (ValueError, RecursionError):
            raise UnsafeEditError("it is nested too deep, or holds too long a number") from None
        if not isinstance(self._value, dict):
            raise UnsafeEditError("it is not a JSON object")

    def get(self, keys: Keys) -> Any:
        value = self._value
        for key in keys:
            if isinstance(value, list) and isinstance(key, int):
                value = value[key]
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def item_keys(self, keys: Keys) -> list[Keys]:
        """Return the keys of each item of the list under `keys`, if a list is there."""
        items = self.get(keys)
        if not isinstance(items, list):
            return []
        return [(*keys, position) for position in range(len(items))]

    def add(self, keys: Keys, value: Any) -> str:
        """Put `value` under `keys`. A list extends a list that is already there."""
        start = self._skip(0)
        for depth, key in enumerate(keys):
            member = self._member(start, key)
            if not member:
                return self._insert(start, _nested(keys[depth:], value))
            start = member.value
            last = depth == len(keys) - 1
            if last and not isinstance(value, list):
                raise UnsafeEditError(f'it already has "{key}"')
            if self._plain[start] != ("[" if last else "{"):
                raise UnsafeEditError(f'its "{key}" is not {"a list" if last else "an object"}')
        return self._insert(start, value)

    def remove(self, keys: Keys) -> str:
        """Remove the value under `keys`, and the objects and lists that held nothing else."""
        start = self._skip(0)
        path = []
        for key in keys:
            member = self._member(start, key) if self._plain[start] in "[{" else None
            if not member:
                return self._text
            path.append(member)
            start = member.value
        while len(path) > 1:
            outer, inner = path[-2:]
            rest = self._text[outer.start : inner.start] + self._text[inner.end : outer.end]
            name = self._plain[outer.start : outer.value]
            if not rest.startswith(name) or rest[len(name) :].strip("[]{}, \t\r\n"):
                break
            path.pop()
        return self._cut(path[-1])

    def _cut(self, member: _Member) -> str:
        """Remove the member, the space before it and one comma."""
        text = self._text
        previous = len(self._uncommented[: member.start].rstrip())
        following = len(self._uncommented) - len(self._uncommented[member.end :].lstrip())
        head, tail = text[: member.start].rstrip(), text[member.end :]
        if self._uncommented[following] == ",":
            tail = text[member.end : following] + text[following + 1 :]
        elif self._uncommented[previous - 1] == ",":
            head = head[: previous - 1] + head[previous:]
        # A comment before the member would swallow the rest of its line.
        after_comment = text[previous : member.start].strip() and not re.match(r"[ \t\r]*\n", tail)
        return head + ("\n" if after_comment else "") + tail

    def _skip(self, at: int) -> int:
        found = _BETWEEN.match(self._plain, at)
        return found.end() if found else at

    def _member(self, start: int, wanted: str | int) -> _Member | None:
        """Find a member of the object or list that opens at `start`."""
        members: list[_Member] = []
        at = self._skip(start + 1)
        while self._plain[at] not in "]}":
            key, value = len(members), at
            if self._plain[start] == "{":
                key, after_key = _DECODER.raw_decode(self._plain, at)
                value = self._skip(after_key)
            members.append(_Member(key, at, value, _DECODER.raw_decode(self._plain, value)[1]))
            at = self._skip(members[-1].end)
        found = [member for member in members if member.key == wanted]
        if len(found) > 1:
            raise UnsafeEditError(f'it has "{wanted}" more than once')
        return found[0] if found else None

    def _insert(self, start: int, contents: dict[str, Any] | list[Any]) -> str:
        """Put what `contents` holds at the end of the object or list that opens at `start`."""
        text = self._text
        close = _DECODER.raw_decode(self._plain, start)[1] - 1
        last = len(self._uncommented[:close].rstrip())
        after_comments = len(text[:close].rstrip())
        indented = re.search(r'^[ \t]+(?=")', self._uncommented, re.MULTILINE)
        line = text[text.rfind("\n", 0, start) + 1 :]
        margin = line[: len(line) - len(line.lstrip(" \t"))]
        lines = json.dumps(contents, indent=indented[0] if indented else 2).splitlines()[1:-1]
        added = "".join(f"\n{margin}{line}" for line in lines)
        comma = "" if self._uncommented[last - 1] in "[{," else ","
        gap = text[after_comments:close]
        closing = gap if "\n" in gap else f"\n{margin}"
        return text[:last] + comma + text[last:after_comments] + added + closing + text[close:]


def _nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _blank_comment(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else re.sub(r"[^\n]", " ", found[0])
