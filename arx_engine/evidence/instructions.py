"""The rulings in an instruction file, such as AGENTS.md, each with the files that it is for."""

import os
import posixpath
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from arx_engine.adr.outline import BLOCKS
from arx_engine.code.source import Source
from arx_engine.errors import UnreadableError
from arx_engine.evidence import rulings
from arx_engine.evidence.suggestion import TITLE_CHARS, Suggestion, as_title, make_key, quotation
from arx_engine.evidence.wording import any_of, bare_words, has, sentences
from arx_engine.secrets import without_secrets
from arx_engine.storage import front_matter
from arx_engine.text.clean import clip, printable, split_front_matter
from arx_engine.text.words import STOP_WORDS

_SENTENCE_CHARS = 600
_CONVENTION_WEIGHT = 36
_LONGEST_TOPIC = 40

# What a heading says of the section below it.
_OF_RULINGS = any_of(
    """rules?, conventions?, style, guidelines?, standards?, principles?, polic*, constraints?, invariants?, decisions?,
    practices, do'?s"""
)
_OF_STEPS = any_of(
    """commands?, set ?up, install*, prerequisites?, getting started, quick ?start, build, building, running,
    troubleshoot*, debugging, environment"""
)
_OF_DESCRIPTIONS = any_of(
    "overview, structure, layout, stack, map, key files, key directories, references?, resources, examples?"
)
_SAYS_NO_TOPIC = any_of(
    """code, coding, general, other, important, critical, key, core, common, notes?, best, start, here, project, dev,
    development, implementation, quality, patterns?, gotchas, pitfalls, tips, requirements, instructions, working,
    misc*, reminders?, anti-?patterns?, avoid, don'?ts?, always, never, must, hard, basics?, additional, summary"""
)
# What turns the items below it into their opposite.
_NOT_TO_DO = any_of(
    """to avoid, not to do, must not, should not, do not, don'?ts?, never, never do, never do this, avoid, forbidden,
    prohibited, anti-?patterns?, mistakes, mistakes to avoid"""
)
_NEGATES = rf"^\W*(?:you |we |things |what |patterns |common )?{_NOT_TO_DO}(?: patterns| practices| \(.*)?\W*$"
_CONDITION = r"^" + any_of("when, if, for, in, before, after") + r".{0,70}:$"

_MARKUP = r"""(?x)
    (`[^`]*+`)                                      # Code stays as it is.
  | !?\[([^\]]{0,200}+)\]\([^)]{0,500}+\)           # Of a link, the label stays.
  | \*\* | (?<![\w*])[*_]++(?=\w) | (?<=[\w.])[*_]++(?![\w*])
"""
_ALERT = r"(?i)^(?:[^\w`\[(\"'@.#]|\[[ x]\]|\[!\w+\])*(?:(?:important|critical|note|warning|remember|rule)[:!] *)?"
_SHOUTED = r"`[^`]*+`|" + any_of("ALWAYS, NEVER, PREFER, AVOID, ONLY, MUST, DO, NOT, DON'T, FORBIDDEN, SHOULD, USE")


class _Passage(NamedTuple):
    """A paragraph, or the first one of a list's item."""

    text: str
    line: int
    heading: str
    topic: str
    """The same, without its number, unless it is the title of the file."""
    lead: str
    """What introduces its list: the item above, the paragraph before, or else the heading."""
    list_at: int
    """The line on which its list begins, or 0."""
    is_numbered: bool
    is_nested: bool

    @property
    def sentences(self) -> list[str]:
        return [sentence[:_SENTENCE_CHARS] for sentence in sentences(_plain(self.text))]

    @property
    def least_weight(self) -> int:
        """How firm a sentence must be to count as a ruling here."""
        if has(_OF_STEPS, self.heading) and not has(_OF_RULINGS, self.heading):
            return rulings.FORBIDDING
        is_told = self.is_numbered or has(_OF_DESCRIPTIONS, self.heading)
        return rulings.FIRM if is_told and not has(_OF_RULINGS, self.heading) else 1


def rulings_in(file: Source, packages: Container[str] = ()) -> Iterator[Suggestion]:
    """Yield one for each paragraph or item that has a ruling. `packages` are those that the project depends on."""
    text = printable(without_secrets(file.text.replace("\r\n", "\n").replace("\r", "\n")))
    head, _ = split_front_matter(text)
    paths = _governed_paths(file.path, head)
    passages = list(_passages("\n" * head.count("\n") + text[len(head) :]))
    found = {passage: _ruling(passage) for passage in passages}
    lists: dict[int, list[bool]] = {}
    for passage in passages:
        lists.setdefault(passage.list_at, []).append(bool(found[passage]))
    among_rulings = {line for line, items in lists.items() if line and sum(items) * 2 >= len(items)}
    for passage in passages:
        if ruling := found[passage] or _convention(passage, is_among_rulings=passage.list_at in among_rulings):
            yield _suggestion(file, paths, passage, *ruling, packages)


def _suggestion(
    file: Source, paths: list[str], passage: _Passage, sentence: str, weight: int, packages: Container[str]
) -> Suggestion:
    whole = _plain(passage.text)
    is_conditional = has(_CONDITION, passage.lead)
    title = as_title(f"{passage.lead} {sentence}" if is_conditional else sentence)
    named = [posixpath.join(_folder(file.path), place) for place in rulings.named_places(sentence)]
    places = [place for place in named if os.path.lexists(file.root / place.partition("*")[0])]
    # A rule that holds only somewhere is left off, unless we can say where.
    ruling = (
        () if is_conditional or len(places) < len(named) else (sentence,) if named else (sentence, *passage.sentences)
    )
    rules = list(dict.fromkeys(rule for one in ruling for rule in rulings.plain_rules(one, whole, packages)))
    weight += rulings.merit(sentence, whole) + 8 * bool(rules) - 8 * title.endswith("…")
    weight -= 8 * (passage.is_numbered or passage.is_nested) + 4 * (not passage.list_at)
    weight -= 3 * min(2, _folder(file.path).count("/"))
    under = f"\n\nUnder “{clip(passage.heading, 80)}”." if passage.heading else ""
    key, body = make_key("instruction", title, *paths), quotation([passage.text]) + under
    lead = "" if is_conditional else _lead(passage.topic, title)
    return Suggestion(key, lead + title, body, file.path, weight, places or paths, rules, passage.line, lead)


def _lead(topic: str, title: str) -> str:
    """Return the heading to put before a title that does not say by itself what it is about."""
    words = set(bare_words(re.sub(f"(?i){_OF_RULINGS}|{_SAYS_NO_TOPIC}", "", topic)).split()) - STOP_WORDS
    is_said = any(word[:4] in title.lower() for word in words) or re.match(r"[^`]{1,30}: ", title)
    return f"{topic}: " if words and not is_said and len(topic) <= _LONGEST_TOPIC else ""


def _ruling(passage: _Passage) -> tuple[str, int] | None:
    """Find the first sentence of a passage that rules, and its weight."""
    said = passage.sentences
    if said and rulings.weight_of(said[0]) < rulings.FORBIDDING:
        if has(_NEGATES, passage.lead):
            return f"{passage.lead.strip(': ')}: {said[0]}", rulings.FORBIDDING - 4
        if passage.text.startswith(("❌", "🚫", "⛔")):
            return f"Avoid: {said[0]}", rulings.FORBIDDING - 4
    for at, sentence in enumerate(said):
        weight = rulings.weight_of(sentence)
        # Further into a paragraph, a mild wording mostly explains. And a colon only leads on to the point.
        is_lead = sentence[-1] == ":" and (len(sentence.split()) < 7 or has(r"\b(?:following|these)\b", sentence))
        if is_lead or weight < max(passage.least_weight, rulings.FIRM if at else 1):
            continue
        if at and rulings.leans_on_more(sentence) and len(said[at - 1] + sentence) < TITLE_CHARS:
            sentence = f"{said[at - 1]} {sentence}"
        elif len(sentence.split()) < 5 and len(" ".join(said[at : at + 2])) < TITLE_CHARS // 2:
            sentence = " ".join(said[at : at + 2])
        return sentence, weight - 6 * bool(at)
    return None


def _convention(passage: _Passage, *, is_among_rulings: bool) -> tuple[str, int] | None:
    """Take an item that only states how things are done, if its heading or its neighbours are rulings."""
    first = next(iter(passage.sentences), "")
    is_placed = (
        passage.list_at and passage.least_weight == 1 and (is_among_rulings or has(_OF_RULINGS, passage.heading))
    )
    return (
        (first, _CONVENTION_WEIGHT) if is_placed and first[-1:] != ":" and rulings.may_be_a_convention(first) else None
    )


def _plain(text: str) -> str:
    """Return a text on one line, without its emphasis, its links' addresses, or an "IMPORTANT:" before it."""
    words = re.sub(_MARKUP, lambda found: found[1] or found[2] or "", " ".join(text.split()))
    return re.sub(
        _SHOUTED, lambda found: found[0] if found[0][0] == "`" else found[0].lower(), re.sub(_ALERT, "", words)
    )


def _passages(text: str) -> Iterator[_Passage]:
    tokens = BLOCKS.parse(re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text))
    heading = topic = before = ""
    lists: list[tuple[str, int, bool, bool]] = []
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type.endswith("_list_open"):
            lists.append((before, line, token.type.startswith("ordered"), bool(lists)))
        elif token.type.endswith("_list_close"):
            before = "" if len(lists) > 1 else heading
            lists.pop()
        elif token.type == "heading_open":
            heading = before = _plain(tokens[at + 1].content)
            topic = "" if token.tag == "h1" else re.sub(r"^[\d.]+ | \(.*|\W+$", "", heading)
        elif token.type == "paragraph_open":
            content = tokens[at + 1].content
            yield _Passage(content, line, heading, topic, *(lists[-1] if lists else ("", 0, False, False)))
            before = _plain(content[:_SENTENCE_CHARS])


def _folder(path: str) -> str:
    """Return the folder that an instruction file is for, with a final `/`: its own, or that above `.cursor/`."""
    found = re.match(r"(.*?)(?:(?<![^/])\.[^/]+/.*|[^/]*$)", path, re.DOTALL)
    return found[1] if found else ""


def _governed_paths(path: str, head: str) -> list[str]:
    """Return what a file's front matter limits it to, or else its folder. For the whole project there is no path."""
    folder, keys = _folder(path), {}
    with suppress(UnreadableError):
        keys = {pair.key.lower(): pair.value for pair in front_matter.split(head)[0]} if head else {}
    value = keys.get("paths") or keys.get("globs") or keys.get("applyto") or ""
    listed = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    parts = re.findall(r"(?:\{[^{}]*+\}|[^,])++", listed[1:-1] if re.fullmatch(r"\[.*\]", listed) else listed)
    globs = [glob.removeprefix("./").lstrip("/") for part in parts if (glob := part.strip(" '\""))]
    if not globs or not {"*", "**", "**/*"}.isdisjoint(globs) or str(keys.get("alwaysapply")).lower() == "true":
        return [folder] if folder else []
    return [folder + ("**/" if folder and "/" not in glob else "") + glob for glob in globs]
