"""The entries in force that may bear on a file, though their `paths` do not say so."""

from __future__ import annotations

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path

from arx_engine import limits
from arx_engine.cache import inversion, naming, postings
from arx_engine.cache.view import View
from arx_engine.check.texts import text_bytes, written_ids
from arx_engine.text import words as analysis
from arx_engine.text.clean import folded
from arx_engine.text.encoding import skimmed
from arx_engine.text.globs import comparable
from arx_engine.text.words import STOP_WORDS

MOST_RELATED = 5

_MOST_STEPS = 12
# Nearly any repository has these in its paths, so they say nothing of a file's subject.
_EVERYWHERE = STOP_WORDS | set(
    """adr app apps base bin cmd com common core default doc docs file files helper helpers impl index init internal
    java js lib libs main misc mod module modules new org package packages pkg py python readme record records
    shared source spec specs src test tests ts type types util utils""".split()
)


def related(view: View, root: Path, paths: Sequence[str], known: Collection[int]) -> list[int]:
    """The surest first: cited by a file, then naming it or its folder, then found by its path's words."""
    paths = [comparable(path) for path in paths]
    found: dict[int, None] = {}
    for find in (
        lambda path: _cited(view, root, path),
        lambda path: _naming(view, path),
        lambda path: _worded(view, path),
    ):
        # Each file gets its best before any gets its second.
        for number in chain.from_iterable(zip_longest(*map(find, paths))):
            if number is not None and number not in known:
                found[number] = None
            if len(found) == MOST_RELATED:
                return list(found)
    return list(found)


def _cited(view: View, root: Path, path: str) -> list[int]:
    """What now holds for each entry that the file cites, or that was imported from it."""
    text = ""
    with suppress(OSError):
        text = skimmed(text_bytes(str(root / path), limits.ENTRY_BYTES))
    content = folded(text)
    numbers = view.having("id", *(id for _, id in written_ids(content)))
    sources = view.column("source")
    if sources:
        from arx_engine.cache.finding import by_record_number
        from arx_engine.text.sources import CITATION, source_file

        files = {number: comparable(source_file(source)) for number, source in sources.items()}
        numbers += [number for number, file in files.items() if file == path or ("/" in file and file in text)]
        citations = dict.fromkeys(CITATION.findall(text)) if "adr" in content else {}
        numbers += [number for citation in islice(citations, 50) for number in by_record_number(view, citation)]
    current = {end for number in numbers for end in view.graph.current(number)}
    return view.in_force(view.newest_first(current))


def _naming(view: View, path: str) -> Iterator[int]:
    names = _names(path)
    candidates = view.in_force(naming.holding(view, {name.rstrip("/").rpartition("/")[2] for name in names}))
    numbers = view.newest_first(candidates)
    texts = [comparable(f"{record.title}\n{record.body}") for record in view.records(numbers)]
    for name in names:
        for number, text in zip(numbers, texts, strict=True):
            if name in text and _holds_name(text, name, is_whole_path=name == path):
                yield number


def _names(path: str) -> list[str]:
    """How a text may name the file, and then its folder; the longest first."""
    steps = path.rstrip("/").split("/")[-_MOST_STEPS:]
    name, stem = steps[-1], posixpath.splitext(steps[-1])[0]
    names = _endings(steps)
    if name == stem and not name.istitle():
        names += [f"{name}/"] if _words(name) else []  # A folder, and perhaps a plain word too.
    elif _words(stem) or (len(steps) == 1 and name != stem):
        is_compound = len(analysis.humps(stem)) > 1 or "_" in stem.strip("_")
        names += [name, stem] if is_compound else [name]  # A class or a module of the same name.
    # A folder such as `src` stands for the one that it is in.
    folder = steps[:-1]
    while folder and not _words(folder[-1]):
        names += _endings(folder) if any(map(_words, folder)) else []
        folder = folder[:-1]
    return [*names, *_endings(folder), *(f"{step}/" for step in folder[-1:])]


def _endings(steps: Sequence[str]) -> list[str]:
    """The path, and each ending of it that has two steps or more."""
    return ["/".join(steps[start:]) for start in range(len(steps) - 1)]


def _holds_name(text: str, name: str, *, is_whole_path: bool) -> bool:
    """As a whole, and not as a part of another path. A web address may end in a file's whole path."""
    before = r"[\w-]" if is_whole_path and "/" in name else r"[\w/-]"
    pattern = rf"(?:(?<!{before})|(?<=\./)|(?<=[\s`]/)){re.escape(name)}(?![\w-]|[./]\w)"
    return re.search(pattern, text) is not None


def _words(step: str) -> list[str]:
    pieces = (piece for token in analysis.tokens(step) for piece in analysis.pieces(token))
    words = (analysis.fold(hump) for piece in pieces for hump in analysis.humps(piece))
    return [word for word in words if len(word) > 1 and not word.isdigit() and word not in _EVERYWHERE]


def _worded(view: View, path: str) -> list[int]:
    """Entries whose title or scope has a word of the file's name, or of its folders a rare one or two."""
    steps = posixpath.splitext(path.rstrip("/"))[0].split("/")[-_MOST_STEPS:]
    own = set(map(analysis.stem, _words(steps[-1])))
    entries = postings.totals(view.db).entries
    scores: defaultdict[int, float] = defaultdict(float)
    clear: set[int] = set()
    for term in {analysis.stem(word) for step in steps for word in _words(step)}:
        codes = dict(zip(*postings.read(view.db, term), strict=True))
        # Such as the project's own name.
        if len(codes) > max(MOST_RELATED, entries * 3 // 4):
            continue
        counts = {number: inversion.unpack(codes[number]) for number in view.in_force(codes)}
        titled = [number for number, one in counts.items() if one.in_title or one.in_scope]
        is_rare = len(titled) <= MOST_RELATED and len(codes) <= max(MOST_RELATED, entries // 4)
        clear.update(titled if is_rare or term in own else scores.keys() & titled)
        for number in titled:
            scores[number] += math.log(1 + entries / len(titled)) * (2 if term in own else 1)
    return sorted(view.newest_first(clear), key=lambda number: -round(scores[number], 6))
