"""The rulings in an instruction file, such as AGENTS.md, each with the files that it is for."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from arx_engine.code.source import Source
from arx_engine.errors import UnreadableError
from arx_engine.evidence import rulings
from arx_engine.evidence.passages import Passage, passages
from arx_engine.evidence.suggestion import TITLE_CHARS, Suggestion, as_title, make_key, quotation
from arx_engine.evidence.wording import any_of, bare_words, has
from arx_engine.secrets import REDACTED, without_secrets
from arx_engine.storage import front_matter
from arx_engine.text.clean import printable, split_front_matter
from arx_engine.text.words import STOP_WORDS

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
    misc*, reminders?, anti-?patterns?, avoid, don'?ts?, always, never, must, hard, basics?, additional, summary,
    overview, writing, commands, repository, memory, info, add, one, specific"""
)
# What turns the items below it into their opposite.
_NOT_TO_DO = any_of(
    """to avoid, not to do, must not, should not, do not, don'?ts?, never, never do, never do this, avoid, forbidden,
    prohibited, anti-?patterns?, mistakes, mistakes to avoid"""
)
_NEGATES = rf"^\W*(?:you |we |things |what |patterns |common )?{_NOT_TO_DO}(?: patterns| practices| \(.*)?\W*$"
_CONDITION = r"^" + any_of("when, if, for, in, before, after") + r".{0,70}:$"

_LEADS_INTO_A_FOLDER = r"(?i)^(?:(?:all )?(?:code|files) |when \w+ing )?(?:in|under) `[^`]+`"

_WITHDRAWN = any_of("no longer, obsolete, withdrawn, outdated, old rules, former rules, deprecated rules")
# A rule that stands under such a heading is for some of the code, and we cannot say which.
_OF_A_PART = any_of(
    "in, for, tests?, testing, front.?end, back.?end, client, server, ui, cli, scripts, docs, production"
)


class _Ruling(NamedTuple):
    sentence: str
    weight: int
    is_negated: bool = False
    """Whether it is only the lead-in of its list that forbids it."""


def rulings_in(file: Source, packages: Container[str] = ()) -> Iterator[Suggestion]:
    """Yield one for each passage that has a ruling. `packages` are those that the project depends on."""
    lines = without_secrets(file.text).replace("\N{NO-BREAK SPACE}", " ").split("\n")
    text = printable("\n".join(map(str.rstrip, lines)))
    head, _ = split_front_matter(text)
    paths = _governed_paths(file.path, head)
    body = "\n" * head.count("\n") + text[len(head) :]
    found = {
        one: _ruling(one) for one in passages(body) if one.sentences and not has(_WITHDRAWN, " ".join(one.headings))
    }
    items = Counter(passage.in_list for passage in found)
    ruling_items = Counter(passage.in_list for passage in found if found[passage])
    for passage in found:
        is_among_rulings = ruling_items[passage.in_list] * 2 >= items[passage.in_list]
        if ruling := found[passage] or _convention(passage, is_among_rulings=is_among_rulings):
            yield _suggestion(file, paths, passage, ruling, packages)


# Finding the ruling


def _least_weight(passage: Passage) -> int:
    """Say how firm a sentence must be to count as a ruling here."""
    if has(_OF_RULINGS, passage.heading) and not passage.is_row:
        return 1
    if passage.is_row or has(_OF_STEPS, passage.heading):
        return rulings.FORBIDDING
    is_numbered = passage.in_list and passage.in_list.is_numbered
    return rulings.FIRM if is_numbered or has(_OF_DESCRIPTIONS, passage.heading) else 1


def _ruling(passage: Passage) -> _Ruling | None:
    """Find the first sentence of a passage that rules."""
    said, least = passage.sentences, _least_weight(passage)
    if not rulings.forbids(said[0]):
        if has(_NEGATES, passage.lead):
            return _Ruling(f"{passage.lead.strip(': ')}: {said[0]}", rulings.FORBIDDING - 4, is_negated=True)
        if passage.text.startswith(("❌", "🚫", "⛔")):
            return _Ruling(f"Avoid: {said[0]}", rulings.FORBIDDING - 4)
    for at, sentence in enumerate(said):
        weight = rulings.weight_of(sentence)
        only_leads_on = sentence[-1] == ":" and (len(sentence.split()) < 7 or has(any_of("following, these"), sentence))
        # Further into a paragraph, a mild wording mostly explains.
        if only_leads_on or weight < max(least, rulings.FIRM if at else 1):
            continue
        if at and rulings.leans_on_more(sentence) and len(said[at - 1] + sentence) < TITLE_CHARS:
            sentence = f"{said[at - 1]} {sentence}"
        elif len(sentence.split()) < 4 and len(" ".join(said[at : at + 2])) < TITLE_CHARS // 2:
            sentence = " ".join(said[at : at + 2])
        return _Ruling(sentence, weight - 6 * bool(at))
    return None


def _convention(passage: Passage, *, is_among_rulings: bool) -> _Ruling | None:
    """Take an item that only states how things are done, if its heading or its neighbours are rulings."""
    first = passage.sentences[0]
    if not passage.in_list or _least_weight(passage) > 1 or first.endswith(":"):
        return None
    is_placed = is_among_rulings or has(_OF_RULINGS, passage.heading)
    return _Ruling(first, _CONVENTION_WEIGHT) if is_placed and rulings.may_be_a_convention(first) else None


# Making a suggestion of it


def _suggestion(
    file: Source, paths: list[str], passage: Passage, ruling: _Ruling, packages: Container[str]
) -> Suggestion:
    is_conditional = has(_CONDITION, passage.lead)
    title = as_title(f"{passage.lead} {ruling.sentence}" if is_conditional else ruling.sentence)
    lead = "" if is_conditional or ruling.is_negated else _topic(passage, title)
    places = _places(file, passage, ruling.sentence)
    rules = [] if is_conditional or places is None else _rules(passage, ruling.sentence, packages, bool(places))
    is_minor = passage.in_list and (passage.in_list.is_numbered or passage.in_list.is_nested)
    weight = ruling.weight + rulings.merit(ruling.sentence, passage.plain) + 8 * bool(rules) - 8 * title.endswith("…")
    weight -= 8 * bool(is_minor) + 4 * (not passage.in_list) + 3 * min(2, _folder(file.path).count("/"))
    body = quotation([passage.lead, passage.text] if is_conditional or ruling.is_negated else [passage.text])
    governed = [*(() if any(place[0] != "!" for place in places or ()) else paths), *(places or ())]
    key = make_key("instruction", title, *paths)
    return Suggestion(key, lead + title, body, file.path, weight, governed, rules, passage.line, lead)


def _topic(passage: Passage, title: str) -> str:
    """Return the heading to put before a title that does not say by itself what it is about."""
    topic = re.sub(r"^[\d.]+ | \(.*|[\s:.!]+$", "", passage.heading) if passage.headings[1:] else ""
    words = set(bare_words(re.sub(f"(?i){_OF_RULINGS}|{_SAYS_NO_TOPIC}", "", topic)).split()) - STOP_WORDS
    is_said = any(word[:4] in title.lower() for word in words) or re.match(r"[^`]{1,30}: ", title)
    is_fit = words and len(topic) <= _LONGEST_TOPIC and not rulings.weight_of(topic)
    return f"{topic}: " if is_fit and not is_said else ""


def _places(file: Source, passage: Passage, sentence: str) -> list[str] | None:
    """Return the paths to which a ruling or what stands above it limits it, or None if one does not exist."""
    above = [*passage.headings[1:], *re.findall(_LEADS_INTO_A_FOLDER, passage.lead)]
    in_headings = [place for text in above for place in re.findall(r"`([\w.@/-]+/)`", text)]
    places = []
    for named in rulings.named_places(sentence) or in_headings[-1:]:
        path = posixpath.join(_folder(file.path), named.removeprefix("!"))
        if not os.path.lexists(file.root / path.partition("*")[0]):
            return None
        places.append("!" * named.startswith("!") + path)
    return places


def _rules(passage: Passage, sentence: str, packages: Container[str], has_places: bool) -> list[str]:
    said = [sentence] if has_places else [sentence, *passage.sentences]
    rules = dict.fromkeys(rule for one in said for rule in rulings.plain_rules(one, passage.plain, packages))
    is_for_a_part = not has_places and has(_OF_A_PART, " ".join(passage.headings[1:]))
    return [rule for rule in rules if REDACTED not in rule and (rule.startswith("no-command") or not is_for_a_part)]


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
