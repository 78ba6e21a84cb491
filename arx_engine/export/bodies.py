"""An entry's body, made ready to be published."""

from __future__ import annotations

import re

from arx_engine.entry import Entry

_FRONT_MATTER = r"(?s)\A---\n.*?\n---(?:\n+|\Z)"
_PEOPLE = r"(?im)^(deciders|decision[- _]makers|authors?|contact|consulted|informed):(.*(?:\n *- .*)*)"
_CODE = r"^[ \t>]*(?P<fence>```|~~~)(?:.*?^[ \t>]*(?P=fence)|.*)|`[^`\n]+`"
_TAG = r"(?P<tag></?(?P<name>br|img|sup|sub|kbd|p|div|center|details|summary)\b[^<>]*>)"
_COMMENT = r"(?P<comment><!--(?:(?!<!--).)*?-->)"


def published_body(entry: Entry) -> str:
    """An imported record was written for a code host, which hides its front matter and acts on its HTML."""
    if not entry.source:
        return entry.body
    body = re.sub(_FRONT_MATTER, "", entry.body)
    if "<" not in body:
        return body
    return re.sub(f"(?ms){_CODE}|{_COMMENT}|{_TAG}", _as_markdown, body).strip("\n")


def people_named(entry: Entry) -> dict[str, str]:
    """Who took part, by role, as the front matter that `published_body` hides has it."""
    front_matter = entry.source and re.match(_FRONT_MATTER, entry.body)
    people = {}
    for role, value in re.findall(_PEOPLE, front_matter[0] if front_matter else ""):
        names = (name.strip(" []\"'") for name in re.split(r",|\n *- ", value))
        people[re.sub("[-_]", " ", role).capitalize()] = ", ".join(filter(None, names))
    return {role: names for role, names in people.items() if names}


def _as_markdown(found: re.Match[str]) -> str:
    """The nearest thing in Markdown to the HTML that records commonly use. Any other stays, as text."""
    if found["name"] == "img":
        attributes = dict(re.findall(r"""\b(src|alt)=["']([^"']*)""", found["tag"]))
        return f"![{attributes.get('alt', '')}](<{attributes.get('src', '')}>)"
    if found["name"] in ("br", "p"):
        return " "
    if found["tag"] == "<sup>":
        return "^"
    return "" if found["tag"] or found["comment"] else found[0]
